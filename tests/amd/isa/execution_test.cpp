// Programs of a few instructions: control flow, lanes, memory, interpolation and dispatch.
#include "fixture.hpp"

namespace tepui::amd::sim {
namespace {

using Words = std::vector<uint32_t>;

Words first(const uint32_t* words, size_t count) {
    return {words, words + count};
}

class Execution : public ShaderTest {};

TEST_F(Execution, LoopsUntilEveryLaneLeaves) {
    config.wave_size = 32;
    const Wave& wave = run("v_mov_b32 v1, 0; v_cmpx_ne_u32 0, v0;"
                           "again: v_add_nc_u32 v1, v0, v1; v_subrev_nc_u32 v0, 1, v0;"
                           "v_cmpx_ne_u32 0, v0; s_cbranch_execnz again");
    for (unsigned lane = 0; lane < 32; ++lane)
        EXPECT_EQ(wave.vgpr[1][lane], lane * (lane + 1) / 2);
}

TEST_F(Execution, CallsAndReturns) {
    const Wave& wave = run("s_call_b64 s[2:3], callee; s_add_u32 s0, s0, 1; s_endpgm;"
                           "callee: s_mov_b32 s0, 6; s_setpc_b64 s[2:3]");
    EXPECT_EQ(wave.sgpr[0], 7U);
}

TEST_F(Execution, SeesNewCodeAtAnOldAddress) {
    EXPECT_EQ(run("s_mov_b32 s0, 1").sgpr[0], 1U);
    EXPECT_EQ(run("s_mov_b32 s0, 2").sgpr[0], 2U);
}

TEST_F(Execution, PoisonsRegistersAndLds) {
    run("v_mov_b32 v5, 0; s_mov_b32 s5, 0; ds_write_b32 v5, v5");
    const Wave& wave = run("v_mov_b32 v1, 0; ds_read_b32 v2, v1; s_waitcnt 0");
    EXPECT_NE(wave.vgpr[5][0], 0U);
    EXPECT_NE(wave.vgpr[2][0], 0U);
    EXPECT_NE(wave.sgpr[5], 0U);
}

TEST_F(Execution, MovesValuesBetweenLanes) {
    const Wave& wave = run("v_mov_b32 v1, v0 quad_perm:[1,0,3,3];"
                           "v_mov_b32 v2, 99; v_mov_b32 v2, v0 row_shr:2 bank_mask:0xd;"
                           "v_add_nc_u32 v3, v0, v0 row_shl:15 bound_ctrl:1;"
                           "v_mov_b32 v4, v0 dpp8:[7,6,5,4,3,2,1,0];"
                           "v_permlanex16_b32 v5, v0, 0x21, 0;"
                           "ds_swizzle_b32 v6, v0 offset:swizzle(SWAP,4);"
                           "v_lshlrev_b32 v7, 3, v0; ds_bpermute_b32 v7, v7, v0; s_waitcnt 0;"
                           "v_readlane_b32 s0, v0, 41; v_writelane_b32 v0, s0, 1;"
                           "s_mov_b64 exec, 0x30; v_readfirstlane_b32 s1, v0");
    EXPECT_EQ(first(wave.vgpr[1] + 4, 4), (Words{5, 4, 7, 7}));
    EXPECT_EQ(first(wave.vgpr[2] + 16, 9), (Words{99, 99, 16, 17, 99, 99, 99, 99, 22}));
    EXPECT_EQ(first(wave.vgpr[3], 3), (Words{15, 1, 2}));
    EXPECT_EQ(first(wave.vgpr[4] + 8, 2), (Words{15, 14}));
    EXPECT_EQ(first(wave.vgpr[5] + 32, 3), (Words{49, 50, 48}));
    EXPECT_EQ(first(wave.vgpr[6] + 3, 2), (Words{7, 0}));
    EXPECT_EQ(first(wave.vgpr[7] + 47, 2), (Words{62, 32}));
    EXPECT_EQ(wave.vgpr[0][1], 41U);
    EXPECT_EQ(wave.sgpr[1], 4U);
}

TEST_F(Execution, ChecksEachDwordAgainstABuffersEnd) {
    std::iota(data.begin(), data.end(), 100);
    const Wave& wave =
        run("s_mov_b32 s10, 20; s_buffer_load_dwordx4 s[0:3], s[8:11], 12;"
            "v_lshlrev_b32 v1, 3, v0; buffer_load_dwordx2 v[2:3], v1, s[8:11], 4 offen offset:4;"
            "s_waitcnt 0; buffer_store_dword v0, v1, s[8:11], 0 offen");
    EXPECT_EQ(first(wave.sgpr, 4), (Words{103, 104, 0, 0}));
    EXPECT_EQ(first(wave.vgpr[2], 3), (Words{102, 104, 0}));
    EXPECT_EQ(first(wave.vgpr[3], 3), (Words{103, 0, 0}));
    EXPECT_EQ(first(data.data(), 7), (Words{0, 101, 1, 103, 2, 105, 106}));
}

TEST_F(Execution, ConvertsFormattedBuffers) {
    constexpr unsigned rg8_unorm = 14;
    const auto& fields = desc::BUF_RSRC;
    data[1] = 0xff00;
    install("buffer_load_format_xyzw v[1:4], v0, s[0:3], 0 idxen;"
            "tbuffer_load_format_x v5, v0, s[0:3], 0 format:[BUF_FMT_16_SINT] idxen;"
            "buffer_load_format_d16_xy v6, v0, s[0:3], 0 idxen; s_waitcnt 0;"
            "tbuffer_store_format_x v1, v0, s[0:3], 0 format:[BUF_FMT_16_FLOAT] idxen offset:2");
    Wave& wave = start();
    describe_buffer(wave.sgpr, 4, 2,
                    fields.FORMAT(rg8_unorm) | fields.OOB_SELECT(OobSelect::STRUCTURED) |
                        fields.DST_SEL_X(DstSel::Y) | fields.DST_SEL_Y(DstSel::X) |
                        fields.DST_SEL_W(DstSel::ONE));
    core.run(wave);
    EXPECT_EQ(first(wave.vgpr[1], 3), (Words{0, as_bits(1), 0}));
    EXPECT_EQ(wave.vgpr[4][2], as_bits(1));
    EXPECT_EQ(wave.vgpr[5][1], 0xffffff00);
    EXPECT_EQ(wave.vgpr[6][1], 0x3c00U);
    EXPECT_EQ(data[1], 0x3c00ff00U);
}

TEST_F(Execution, InterleavesSwizzledBuffersAndScratch) {
    const auto& fields = desc::BUF_RSRC;
    config.scratch_bytes = 1024;
    install("s_add_u32 s12, s12, 4096; s_setreg_b32 hwreg(HW_REG_FLAT_SCR_LO), s12;"
            "s_setreg_b32 hwreg(HW_REG_FLAT_SCR_HI), s13; scratch_store_dword off, v0, off offset:8;"
            "v_mov_b32 v1, 4; scratch_load_ubyte v2, v1, off offset:4;"
            "buffer_store_dword v0, off, s[0:3], 0 offset:4");
    Wave& wave = start();
    describe_buffer(wave.sgpr, 8, 64,
                    fields.ADD_TID_ENABLE(1) | fields.INDEX_STRIDE(1) |
                        fields.OOB_SELECT(OobSelect::DISABLED));
    wave.sgpr[1] |= fields.SWIZZLE_ENABLE(1);
    core.run(wave);
    EXPECT_EQ(data[1024 + 2 * 64 + 9], 9U);
    EXPECT_EQ(wave.vgpr[2][9], 9U);
    EXPECT_EQ(data[16 + 3], 3U);
    EXPECT_EQ(data[32 + 16 + 3], 19U);
}

TEST_F(Execution, AppliesAtomicsLaneByLane) {
    data[1] = 2;
    data[2] = ~0U;
    const Wave& wave =
        run("v_mov_b32 v1, 0; global_atomic_add v2, v1, v0, s[12:13] glc;"
            "v_add_nc_u32 v3, 1, v0; v_mov_b32 v4, v0;"
            "buffer_atomic_cmpswap v[3:4], off, s[8:11], 0 offset:4;"
            "v_mov_b32 v5, 1; v_mov_b32 v6, 0; global_atomic_add_x2 v1, v[5:6], s[12:13] offset:8;"
            "ds_write_b32 v1, v1; ds_cmpst_rtn_b32 v7, v1, v0, v3; ds_inc_u32 v1, v5;"
            "ds_read_b32 v8, v1",
            0x1f);
    EXPECT_EQ(first(wave.vgpr[2], 5), (Words{0, 0, 1, 3, 6}));
    EXPECT_EQ(first(data.data(), 4), (Words{10, 5, 4, 1}));
    EXPECT_EQ(first(wave.vgpr[7], 5), (Words{0, 1, 2, 3, 4}));
    EXPECT_EQ(wave.vgpr[8][0], 0U);
}

TEST_F(Execution, CountsLanesInLds) {
    const Wave& wave = run("v_mov_b32 v1, 8; ds_write_b32 v1, v1; ds_append v2 offset:8; s_mov_b64 exec, 1;"
                           "ds_consume v3 offset:8; ds_read_b32 v4, v1",
                           7);
    EXPECT_EQ(first(wave.vgpr[2], 3), (Words{8, 8, 8}));
    EXPECT_EQ(wave.vgpr[3][0], 11U);
    EXPECT_EQ(wave.vgpr[4][0], 10U);
}

TEST_F(Execution, MovesPartsOfDwords) {
    const Wave& wave = run("v_mov_b32 v1, 0x80c0e0f0; v_mov_b32 v2, 7; v_mov_b32 v3, 7;"
                           "ds_write2st64_b32 v0, v1, v2 offset1:1; ds_read_i8 v4, v0 offset:3;"
                           "ds_read_u16_d16_hi v3, v0; ds_read2_b32 v[5:6], v0 offset0:64 offset1:0;"
                           "global_store_short_d16_hi v0, v1, s[12:13] offset:2;"
                           "global_load_sbyte_d16 v1, v0, s[12:13] offset:2",
                           1);
    EXPECT_EQ(wave.vgpr[4][0], 0xffffff80);
    EXPECT_EQ(wave.vgpr[3][0], 0xe0f00007);
    EXPECT_EQ(wave.vgpr[5][0], 7U);
    EXPECT_EQ(data[0], 0x80c00000);
    EXPECT_EQ(wave.vgpr[1][0], 0x80c0ffc0);
}

TEST_F(Execution, InterpolatesEachQuadFromItsOwnPrimitive) {
    const Plane planes[2][4] = {{{}, {1, 2, 4}}, {{}, {10, 20, 40}}};
    config.stage = ShaderStage::pixel;
    install("s_mov_b32 m0, 0; v_mov_b32 v1, 0.5; v_interp_p1_f32 v2, v1, attr0.y; v_interp_p2_f32 v2, v1, "
            "attr0.y;"
            "v_interp_mov_f32 v3, p0, attr0.y; s_bitset0_b32 exec_lo, 0; exp mrt1 v2, v3, off, off done vm");
    Wave& wave = start(0x31);
    wave.planes = {planes[0], planes[1]};
    wave.attribute_count = 1;
    core.run(wave);
    EXPECT_EQ(wave.vgpr[2][0], as_bits(4));
    EXPECT_EQ(wave.exported, 2U);
    EXPECT_EQ(wave.valid, 0x30U);
    EXPECT_EQ(wave.exports[1].channels[0][4], as_bits(40));
    EXPECT_EQ(wave.exports[1].channels[1][5], as_bits(10));
}

class Dispatch : public ShaderTest {
protected:
    // The shader finds the buffer in s[0:3], its workgroup's x and y in s4 and s5, its own in v0 and v1,
    // and its wave's place in s6.
    uint64_t dispatch(const std::string& source, std::array<uint32_t, 3> groups, std::array<uint32_t, 3> size,
                      uint32_t flags = 0) {
        const auto& rsrc2 = reg::COMPUTE_PGM_RSRC2;
        Registers& registers = device->registers;
        uint32_t buffer[4];
        config.wave_size = 32;
        install(source);
        describe_buffer(buffer, 0, data_words * 4, raw);
        for (unsigned i = 0; i < 4; ++i)
            registers.set(reg::COMPUTE_USER_DATA[i], buffer[i]);
        for (unsigned axis = 0; axis < 3; ++axis)
            registers.set(reg::COMPUTE_NUM_THREAD[axis], size[axis]);
        registers.set(reg::COMPUTE_PGM_LO, code_address >> 8);
        registers.set(reg::COMPUTE_PGM_RSRC1, config.rsrc1);
        registers.set(rsrc2, rsrc2.USER_SGPR(4) | rsrc2.TGID_X_EN(1) | rsrc2.TGID_Y_EN(1) |
                                 rsrc2.TIDIG_COMP_CNT(1) | rsrc2.TG_SIZE_EN(1) | rsrc2.LDS_SIZE(1));
        return core.dispatch(groups, initiator.COMPUTE_SHADER_EN(1) | initiator.CS_W32_EN(1) | flags);
    }

    static constexpr auto& initiator = reg::COMPUTE_DISPATCH_INITIATOR;
};

TEST_F(Dispatch, CoversTheGridWithPartialWorkgroups) {
    const uint64_t invocations =
        dispatch("v_mad_u32_u24 v0, s4, 8, v0; v_mad_u32_u24 v1, s5, 5, v1; v_lshl_add_u32 v0, v1, 5, v0;"
                 "v_lshlrev_b32 v0, 2, v0; v_mov_b32 v1, 1; buffer_atomic_add v1, v0, s[0:3], 0 offen",
                 {3, 2, 1}, {8 | 3 << 16, 5, 1}, initiator.PARTIAL_TG_EN(1));
    EXPECT_EQ(invocations, 19U * 10);
    for (unsigned i = 0; i < 32 * 12; ++i)
        EXPECT_EQ(data[i], i % 32 < 19 && i / 32 < 10) << i;
}

TEST_F(Dispatch, TellsEachWaveItsPlace) {
    dispatch("v_lshlrev_b32 v0, 2, v0; v_mov_b32 v1, s6; buffer_store_dword v1, v0, s[0:3], 0 offen",
             {1, 1, 1}, {65, 1, 1});
    EXPECT_EQ(data[0], 0x80000003);
    EXPECT_EQ(data[64], 0x00200083U);
}

TEST_F(Dispatch, HoldsWavesAtABarrier) {
    dispatch("v_lshlrev_b32 v1, 2, v0; ds_write_b32 v1, v0; s_waitcnt 0; s_barrier; v_sub_nc_u32 v2, 396, v1;"
             "ds_read_b32 v2, v2; s_waitcnt 0; buffer_store_dword v2, v1, s[0:3], 0 offen",
             {1, 1, 1}, {100, 1, 1});
    for (unsigned i = 0; i < 100; ++i)
        EXPECT_EQ(data[i], 99 - i);
    Stats stats;
    core.report(stats);
    EXPECT_EQ(stats.get("waves", "compute"), 4U);
    EXPECT_EQ(stats.get("instructions", "lds"), 8U);
    EXPECT_EQ(stats.get("opcodes", "s_barrier"), 4U);
}

TEST_F(Dispatch, LetsOneWaveWaitForAnother) {
    dispatch("v_cmp_eq_u32 vcc_lo, 0, v0; s_cbranch_vccz later;"
             "spin: buffer_load_dword v1, off, s[0:3], 0 glc; s_waitcnt 0; v_cmp_eq_u32 vcc_lo, 0, v1;"
             "s_cbranch_vccnz spin; buffer_store_dword v1, off, s[0:3], 0 offset:4; s_endpgm;"
             "later: buffer_store_dword v0, off, s[0:3], 0",
             {1, 1, 1}, {33, 1, 1});
    EXPECT_EQ(data[1], 32U);
}

TEST_F(Dispatch, RefusesImpossibleWorkgroups) {
    EXPECT_TRUE(mentions(fault_of([&] { dispatch("", {1, 1, 1}, {33, 32, 1}); }), "too large"));
    EXPECT_TRUE(mentions(fault_of([&] { dispatch("", {1, 1, 1}, {1, 0, 1}); }), "no invocations"));
    EXPECT_EQ(dispatch("", {~0U, ~0U, 0}, {1, 1, 1}), 0U);
}

} // namespace
} // namespace tepui::amd::sim
