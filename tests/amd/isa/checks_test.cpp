// Each strict check, with a program that trips it and its nearest neighbour that doesn't.
#include "fixture.hpp"

#include <random>

namespace tepui::amd::sim {
namespace {

class Checks : public ShaderTest {
protected:
    void trips(const std::string& source, const char* message, LaneMask exec = ~LaneMask{0}) {
        EXPECT_TRUE(mentions(fault_of(source, exec), message)) << source;
    }
    void passes(const std::string& source, LaneMask exec = ~LaneMask{0}) {
        EXPECT_EQ(fault_of(source, exec), "") << source;
    }

    // The opcode with the simplest operands. Returns its dwords.
    std::span<uint32_t> install_plainly(Op op) {
        std::vector<uint32_t> words;
        const Operand v0 = operand::first_vgpr;
        encode({.op = op, .dst = v0, .src = {v0, v0}, .op_sel_hi = 7, .memory = {.address = {v0}, .base = 8}},
               words);
        std::fill_n(std::ranges::copy(words, code.begin()).out, Instruction::max_dwords, end_program);
        return {code.data(), words.size()};
    }

    static constexpr uint32_t end_program = 0xbf810000;
    // s[16:27] is an unbound image and its sampler.
    const std::string unbound = ".irp i,16,18,20,22,24,26; s_mov_b64 s[\\i:\\i+1], 0; .endr;";
    const std::string sample = "image_sample v3, v[1:2], s[16:23], s[24:27] dmask:1 dim:2D;";
};

TEST_F(Checks, VectorLoadsFinishInOrder) {
    const std::string loads = "buffer_load_dword v1, off, s[8:11], 0; buffer_load_dword v2, off, s[8:11], 0;";
    passes(loads + "s_waitcnt vmcnt(1); v_mov_b32 v3, v1");
    trips(loads + "s_waitcnt vmcnt(1); v_mov_b32 v3, v2", "v2 is read before vmcnt");
    trips(loads + "s_waitcnt lgkmcnt(0); v_mov_b32 v1, 0", "v1 is written before vmcnt");
    passes(loads + "buffer_load_dword v1, off, s[8:11], 0");
    passes("s_mov_b64 exec, 1;" + loads + "s_mov_b64 exec, 2; v_mov_b32 v1, 0");
}

TEST_F(Checks, SamplesOvertakeLoadsUnlessOrdered) {
    const std::string source =
        unbound + "buffer_load_dword v4, off, s[8:11], 0;" + sample + "s_waitcnt vmcnt(1); v_mov_b32 v5, v4";
    trips(source, "v4 is read before vmcnt");
    config.rsrc1 |= reg::COMPUTE_PGM_RSRC1.MEM_ORDERED(1);
    passes(source);
}

TEST_F(Checks, ScalarLoadsFinishInAnyOrder) {
    const std::string loads = "s_load_dword s0, s[12:13], 0; ds_read_b32 v1, v0; ds_read_b32 v2, v0;";
    trips(loads + "s_waitcnt lgkmcnt(1); s_mov_b32 s1, s0", "s0 is read before lgkmcnt");
    passes(loads + "s_waitcnt lgkmcnt(1); v_mov_b32 v3, v1");
    trips(loads + "s_waitcnt lgkmcnt(1); v_mov_b32 v3, v2", "v2 is read before lgkmcnt");
    passes(loads + "s_waitcnt lgkmcnt(0); s_mov_b32 s1, s0");
}

TEST_F(Checks, ExportsReadTheirRegistersLate) {
    config.stage = ShaderStage::vertex;
    const std::string position = "exp pos0 v0, v0, v0, v1 done;";
    trips(position + "v_mov_b32 v1, 0", "v1 is written before expcnt");
    trips(position + "s_mov_b64 exec, 0", "exec_lo is written before expcnt");
    passes(position + "v_mov_b32 v2, v1; s_waitcnt expcnt(0); v_mov_b32 v1, 0");
}

TEST_F(Checks, Hazards) {
    trips("v_cmp_lt_u32 s[0:1], s0, v0", "first half of the wave overwrites s0");
    passes("v_cmp_lt_u32 s[0:1], s1, v0");
    const std::string atomic = "buffer_atomic_fmin v0, off, s[8:11], 0;";
    trips(atomic + "s_nop 1; s_denorm_mode 15", "follows a floating-point atomic");
    passes(atomic + "s_nop 2; s_denorm_mode 15");
    const std::string load = "s_load_dword s0, s[12:13], 0;",
                      other = "buffer_load_dword v1, off, s[8:11], 0;";
    trips("s_clause 1;" + load + other, "a clause holds");
    trips("s_clause 2;" + other + other + "s_mov_b32 s0, 0", "a clause holds");
    passes("s_clause 1;" + other + other + load);
}

TEST_F(Checks, ThePrefetcherStaysInsideTheMapping) {
    code[code.size() - 47] = code[code.size() - 48] = end_program;
    config.address = code_address + 4 * (code.size() - 48);
    EXPECT_EQ(fault_of([&] { core.run(start()); }), "");
    config.address += 4;
    EXPECT_TRUE(mentions(fault_of([&] { core.run(start()); }), "prefetcher"));
}

// LLVM refuses to assemble these, so they are given as numbers.
TEST_F(Checks, OperandRules) {
    passes("v_fma_f32 v1, s0, s1, s0");
    trips(".long 0xd54b0001, 0x00080200", "3 scalar values exceed the constant bus's limit of 2");
    trips(".long 0xd6ff0002, 0x00000400", "2 scalar values exceed the constant bus's limit of 1");
    trips(".long 0xbe810480", "s[1:2] is not aligned");
    trips("s_mov_b32 ttmp0, 0", "not a valid operand");
    trips(".long 0", "no instruction");
}

TEST_F(Checks, RegistersBeyondTheDeclaredCount) {
    passes("v_mov_b32 v15, 0");
    trips("v_mov_b32 v16, 0", "v16 lies beyond the 16 VGPRs");
    trips("buffer_load_dwordx2 v[15:16], off, s[8:11], 0", "v[15:16] lies beyond");
    trips("s_mov_b32 m0, 15; v_movreld_b32 v1, v0", "M0 selects v16");
    passes("s_branch over; v_mov_b32 v16, 0; over:");
    config.wave_size = 32;
    passes("v_mov_b32 v31, 0");
}

TEST_F(Checks, MemoryBeyondWhatWasDeclared) {
    passes("ds_write_b32 v0, v0 offset:1020", 1);
    trips("ds_write_b32 v0, v0 offset:1021", "beyond the 1024 bytes", 1);
    trips("scratch_store_dword off, v0, off", "beyond the 0 bytes");
    trips("s_mov_b64 s[0:1], 0; s_load_dword s2, s[0:1], 64", "0x40 is not mapped");
    trips("s_mov_b32 s11, 0; buffer_load_dword v1, off, s[8:11], 0", "no buffer descriptor");
    trips("tbuffer_load_format_x v1, off, s[8:11], 2 format:[BUF_FMT_32_FLOAT]", "not aligned");
}

TEST_F(Checks, DerivativesNeedWholeQuads) {
    config.stage = ShaderStage::pixel;
    const std::string enter = unbound + "s_mov_b64 s[0:1], exec; s_wqm_b64 exec, exec;";
    const std::string leave = "s_and_b64 exec, exec, s[0:1];",
                      compute = "v_mov_b32 v1, v0; v_mov_b32 v2, v0;";
    const std::string difference = "v_sub_f32 v4, v1, v1 quad_perm:[0,0,2,2];";
    passes(enter + compute + leave + sample, 1);
    passes(enter + "s_and_saveexec_b64 s[2:3], 1;" + compute + sample + difference, 1);
    trips(unbound + compute + sample, "v1, which was computed outside whole-quad mode", 1);
    trips(enter + compute + leave + "v_mov_b32 v2, 0;" + sample, "v2, which was computed outside", 1);
    trips(enter + compute + leave + difference, "taken outside whole-quad mode", 1);
}

TEST_F(Checks, HelperLanesDoNotStore) {
    config.stage = ShaderStage::pixel;
    for (const char* store : {"buffer_store_dword v0, off, s[8:11], 0", "global_atomic_or v1, v0, s[12:13]",
                              "image_store v0, v1, s[16:23] dmask:1 dim:1D"}) {
        passes(unbound + "v_mov_b32 v1, 0;" + store, 1);
        trips(unbound + "s_wqm_b64 exec, exec; v_mov_b32 v1, 0;" + store, "helper lane 1 writes", 1);
    }
}

TEST_F(Checks, MissingExports) {
    config.stage = ShaderStage::vertex;
    trips("exp pos0 v0, v0, v0, v0", "without an export marked done");
    trips("exp pos0 v0, v0, v0, v0 done; exp pos1 v0, off, off, off", "follows the one marked done");
    trips("exp mrt0 v0, v0, v0, v0 done", "can't export to mrt0");
    config.stage = ShaderStage::pixel;
    config.required_exports = 3;
    config.needs_done = true;
    trips("exp mrt0 v0, v0, v0, v0 done vm", "without an export to mrt1");
    trips("exp mrt0 v0, v0, v0, v0; exp mrt1 v0, v0, v0, v0 done", "valid mask");
    passes("s_mov_b64 exec, 0; exp null off, off, off, off done vm");
}

TEST_F(Checks, InterpolationNeedsItsAttributeAndM0) {
    config.stage = ShaderStage::pixel;
    trips("s_mov_b32 m0, 0; v_interp_mov_f32 v1, p0, attr0.x", "attribute 0 is interpolated");
    start().attribute_count = 1;
    trips("v_interp_mov_f32 v1, p0, attr0.x", "M0 doesn't hold");
}

TEST_F(Checks, AnEndlessShaderFaultsAndShowsWhere) {
    device->watchdog.start(0.01);
    trips("s_mov_b32 s0, 5; again: s_branch again", "still running");
    EXPECT_TRUE(mentions(context, "0x1000000000: s_mov_b32 s0, 5\n  > 0x1000000004: s_branch"));
    device->watchdog.start(0);
    passes("s_nop 0");
}

TEST_F(Checks, TheModelLacksOnlyTheStepsOfDivision) {
    device->watchdog.start(1e-9);
    std::string lacking;
    for (unsigned number = 0; number < static_cast<unsigned>(Op::count); ++number) {
        install_plainly(static_cast<Op>(number));
        if (fault_of([&] { core.run(start()); }).ends_with("in this form"))
            append(lacking, " {}", op_table.infos[number].name);
    }
    EXPECT_EQ(lacking, " v_div_fixup_f32 v_div_fixup_f64 v_div_scale_f32 v_div_scale_f64 v_div_fmas_f32"
                       " v_div_fmas_f64 v_div_fixup_f16");
}

// Whatever the bits, a wave ends or faults; the sanitizers see to the rest.
TEST_F(Checks, RandomInstructionsAreHarmless) {
    std::mt19937 random(3);
    config.rsrc1 |= reg::COMPUTE_PGM_RSRC1.VGPRS(63);
    device->watchdog.start(1e-9);
    unsigned ended = 0;
    for (unsigned i = 0; i < 20000; ++i) {
        for (uint32_t& word : install_plainly(static_cast<Op>(i % static_cast<unsigned>(Op::count))))
            word ^= random() & random() & random() & random(); // NOLINT(misc-redundant-expression)
        config.stage = static_cast<ShaderStage>(1 + i % 3);
        ended += fault_of([&] { core.run(start(random())); }).empty();
    }
    EXPECT_GT(ended, 5000U);
}

} // namespace
} // namespace tepui::amd::sim
