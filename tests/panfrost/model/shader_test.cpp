// The shader core's results and its rules, through compute jobs.
#include "fixture.hpp"

#include <random>

namespace tepui::mali::sim {
namespace {

using enum AluOp;

constexpr uint8_t constants = reg::constants;

MemoryWord access(MemoryOp op, unsigned number, unsigned base, int32_t offset = 0) {
    return {.opcode = static_cast<uint8_t>(op),
            .reg = number,
            .mask = 15,
            .swizzle = identity_swizzle,
            .base = base,
            .wide = 1,
            .index_type = MemoryWord::u32,
            .index = MemoryWord::zero,
            .offset = offset};
}

class Midgard : public MaliTest {
protected:
    std::string launch(uint64_t pointer) {
        state.shader = pointer;
        desc::Draw draw = blank_draw();
        draw.state = place(state);
        draw.push_uniforms = place(reals(10, 20, 30, 40));
        draw.storage = place(storage);
        job = place(header(desc::JobType::compute), invocation, desc::ComputeParameters{}, draw);
        return run(job);
    }
    std::string launch(const Code& code) { return launch(place_code(code)); }

    // What the code leaves in r0.
    Quadword result_of(Code code) {
        const uint64_t out = allocate(16);
        code.push_back(
            alu({{vmul, move(26, 0)}, {vadd, move(27, constants)}}, Quadword{static_cast<uint32_t>(out)}));
        code.push_back(memory_bundle(access(MemoryOp::st_128, MemoryWord::r26, MemoryWord::r27)));
        EXPECT_EQ(launch(code), "");
        return at<Quadword>(out);
    }
    Quadword result_of(Unit unit, Alu instruction, Quadword r0, Quadword given) {
        return result_of({alu({{vmul, move(0, constants)}}, r0), alu({{unit, instruction}}, given)});
    }
    uint32_t status() { return at<desc::JobHeader>(job).status; }

    desc::RendererState state{.work_registers = 4, .uniform_registers = 1};
    desc::LocalStorage storage;
    desc::Invocation invocation;
    uint64_t job = 0;
};

TEST_F(Midgard, LanesOfEveryWidth) {
    Alu sum = binary(iadd, 0, 0, constants);
    const Quadword ones = {0x00ff00ff, 0xffffffff, 0xffffffff, 0}, step = {0x00010001, 1, 1, 0};
    sum.width = Width::b8;
    EXPECT_EQ(result_of(vadd, sum, ones, step), (Quadword{0, 0xffffff00, 0xffffff00, 0}));
    sum.width = Width::b16;
    EXPECT_EQ(result_of(vadd, sum, ones, step), (Quadword{0x01000100, 0xffff0000, 0xffff0000, 0}));
    sum.width = Width::b64;
    EXPECT_EQ(result_of(vadd, sum, ones, step), (Quadword{0x01000100, 0, 0, 1}));
    EXPECT_EQ(status(), JobStatus::done);
}

TEST_F(Midgard, WideningAndNarrowing) {
    Alu high = binary(imul, 0, 0, constants, 0x0f);
    high.width = Width::b64;
    high.sources[0].expand = high.sources[1].expand = Expand::widen_low;
    high.shrink = Shrink::high;
    high.modifier = modifier::keep_high;
    EXPECT_EQ(result_of(vmul, high, {0x80000000, 5, 6, 7}, {6}), (Quadword{0x80000000, 5, 0xfffffffd, 7}));

    Alu halves = binary(fmul, 0, 0, 0, 0x0f);
    halves.immediate = 0xc000; // -2
    halves.shrink = Shrink::low;
    halves.modifier = modifier::clamp_signed;
    EXPECT_EQ(result_of(vmul, halves, reals(0.25F, -3, 0, 0), {})[0], 0x3c00b800U);
}

TEST_F(Midgard, TheSecondStageSeesTheFirstAndNotItself) {
    const Bundle bundle = alu(
        {{vmul, binary(fmul, 24, 23, 23)}, {vadd, binary(fadd, 0, 24, 0, 0x0f)}, {lut, move(0, 0, 0xf0)}});
    Bundle swapped = bundle;
    swapped.units[lut]->sources[1].swizzle = 0x44;
    EXPECT_EQ(result_of({alu({{vmul, move(0, constants)}}, reals(1, 2, 3, 4)), swapped}),
              reals(101, 402, 1, 2));
}

TEST_F(Midgard, LoopsAndSelects) {
    Alu count = binary(iadd, 0, 0, 0), again = binary(ilt, reg::condition, 0, constants, 0xc0);
    count.immediate = 3;
    const Bundle loop = with_branch(alu({{vmul, count}, {smul, again}}, Quadword{0, 0, 0, 10}),
                                    {.condition = Branch::if_true, .offset = -3});
    const Bundle pick =
        alu({{vmul, binary(ult, reg::condition, 0, constants)}, {vadd, binary(icsel_v, 0, 0, constants)}},
            Quadword{20, 5, 20, 5});
    EXPECT_EQ(result_of({alu({{vmul, move(0, constants)}}, Quadword{}), loop, pick}),
              (Quadword{12, 5, 12, 5}));
}

TEST_F(Midgard, StacksAndSharedMemoryHaveTheSizesThatTheJobGives) {
    const auto round_trip = [](unsigned component, int32_t offset) {
        Code code = {alu({{vmul, move(26, 23)}}),
                     memory_bundle(access(MemoryOp::st_128, 0, MemoryWord::storage, offset)),
                     memory_bundle(access(MemoryOp::ld_128, 0, MemoryWord::storage, offset))};
        code[1].memory[0].base_component = code[2].memory[0].base_component = component;
        return code;
    };
    EXPECT_FAULT(launch(round_trip(0, 0)), "a thread's stack: the 16384 bytes at 0x0");
    storage = {.stack_shift = 1, .shared_shift = 8, .stacks = allocate(32768), .shared = allocate(512)};
    EXPECT_EQ(result_of(round_trip(0, 16)), reals(10, 20, 30, 40));
    EXPECT_EQ(result_of(round_trip(2, 112)), reals(10, 20, 30, 40));
    EXPECT_FAULT(launch(round_trip(0, 20)), "stack has 32 bytes");
    EXPECT_FAULT(launch(round_trip(2, 116)), "memory has 128 bytes");
    EXPECT_EQ(status(), JobStatus::stack_fault);
}

TEST_F(Midgard, EachOpcodeHasItsUnits) {
    EXPECT_FAULT(launch({alu({{vmul, binary(fadd, 0, 0, 0)}})}), "on vmul can't run on that unit");
    EXPECT_EQ(status(), JobStatus::bad_encoding);
    EXPECT_FAULT(launch({alu({{lut, binary(frcp, 0, 0, 0)}})}), "frcp gives one lane only");
    EXPECT_FAULT(launch({alu({{vadd, binary(AluOp(0x05), 0, 0, 0)}})}), "unknown, or not modelled");
}

TEST_F(Midgard, PipelineRegistersLastOneBundle) {
    EXPECT_FAULT(launch({alu({{vmul, move(24, 0)}}), alu({{vadd, move(0, 24)}})}), "vadd reads r24");
    EXPECT_FAULT(launch({alu({{vmul, move(25, 0, 0x0f)}, {vadd, move(0, 25)}})}), "vadd reads r25");
    EXPECT_FAULT(launch({alu({{vadd, move(24, 0)}, {lut, move(0, 24)}})}), "lut reads r24");
    EXPECT_FAULT(launch({alu({{sadd, move(31, 0, 0xc0)}}), alu({{vadd, binary(icsel, 0, 0, 0)}})}),
                 "from sadd");
    EXPECT_FAULT(launch({with_branch(alu({{sadd, move(31, 0, 0xc0)}}), {.condition = Branch::if_true})}),
                 "from smul");
}

TEST_F(Midgard, RegistersServeTheirOwnPipes) {
    EXPECT_FAULT(launch({alu({{vmul, move(0, 27)}})}), "arithmetic can't read r27");
    EXPECT_FAULT(launch({alu({{vmul, move(0, constants)}})}), "without constants");
    EXPECT_FAULT(launch({memory_bundle(access(MemoryOp::st_32, 2, MemoryWord::r26))}), "only r26 and r27");
    EXPECT_FAULT(launch({alu({{vadd, move(0, 1)}, {lut, move(0, 2)}})}), "two units of one stage");
}

TEST_F(Midgard, RegistersFitTheState) {
    EXPECT_FAULT(launch({alu({{vmul, move(4, 0)}})}), "r4 is used");
    EXPECT_FAULT(launch({alu({{vmul, move(0, 22)}})}), "r22 is used");
    EXPECT_FAULT(launch({alu({{vmul, move(23, 0)}})}), "r23 is used");
    state = {.work_registers = 12, .uniform_registers = 13};
    EXPECT_FAULT(launch(Code{}), "don't fit");
}

TEST_F(Midgard, TagsMustMatch) {
    Bundle plain = alu({{vmul, move(0, 0)}}), wrong = plain;
    EXPECT_FAULT(launch(place_code({plain}) + 1), "has the tag 8, and 9 was announced");
    EXPECT_EQ(status(), JobStatus::tag_mismatch);
    wrong.next_tag = tag::memory;
    EXPECT_FAULT(launch({wrong, plain}), "and 5 was announced");
    EXPECT_FAULT(launch({with_branch({}, {.target_tag = tag::texture}), plain}), "and 3 was announced");
    wrong = plain;
    wrong.tag = tag::alu + 2; // room for 256 bits of constants
    EXPECT_FAULT(launch({wrong}), "doesn't give its size");
}

TEST_F(Midgard, UpperTagsAreForWriteoutsAndNotOnT760) {
    Bundle upper = alu({{vmul, move(0, 0)}});
    upper.tag = tag::alu_writeout;
    EXPECT_FAULT(launch({upper}), "upper tags are for writeouts");
    model = &models[0];
    EXPECT_FAULT(launch({upper}), "mali-t760 has no tag 12");
}

TEST_F(Midgard, NothingDependsOnATextureWhileItOverlaps) {
    const Bundle fetch = texture_bundle({.op = TextureWord::fetch,
                                         .mode = TextureWord::plain,
                                         .helpers = TextureWord::run,
                                         .type = TextureWord::real,
                                         .dest = 1,
                                         .overlap = 2},
                                        tag::texture_alone);
    const Bundle other = alu({{vmul, move(0, 28)}});
    EXPECT_FAULT(launch({fetch, other, alu({{vmul, move(0, 29)}})}),
                 "reads a texture's result while it overlaps");
    EXPECT_FAULT(launch({fetch, other, fetch}), "only arithmetic, loads and stores");
    EXPECT_FAULT(launch({fetch, other, other}), "uses texture 0 and sampler 0, and its state has 0");
}

TEST_F(Midgard, CodeIsExecutableAndShortOfASegmentsEnd) {
    const Code code = {alu({{vmul, move(0, 0)}})};
    EXPECT_EQ(launch(place_code(code, 4096 - 32)), "");
    EXPECT_FAULT(launch(place_code(code, 4096 - 16)), "16 MiB boundary");
    EXPECT_FAULT(launch(allocate(16) | tag::alu), "not executable");
    EXPECT_EQ(status(), JobStatus::bad_program_counter);
}

TEST_F(Midgard, AddressesLieInLiveBuffers) {
    const auto load = [&](uint64_t address) {
        return launch({alu({{vmul, move(26, constants)}}, Quadword{static_cast<uint32_t>(address)}),
                       memory_bundle(access(MemoryOp::ld_32, 0, MemoryWord::r26))});
    };
    EXPECT_FAULT(load(purgeable_base), "may be purged");
    EXPECT_FAULT(load(data_base - 2), "ld_32 r0.xyzw");
    EXPECT_EQ(status(), JobStatus::read_fault);
    EXPECT_EQ(at<desc::JobHeader>(job).fault_address, data_base - 2);
}

TEST_F(Midgard, BarriersNeedTheWholeWorkgroupOnOneCore) {
    const Code code = {
        texture_bundle({.op = TextureWord::barrier, .helpers = TextureWord::run}, tag::barrier)};
    invocation = {255, 8, 8, 8, 8, 8, 8};
    EXPECT_FAULT(launch(code), "has a barrier");
    state.has_barrier = 1;
    EXPECT_EQ(launch(code), "");
    state.work_registers = 5;
    EXPECT_FAULT(launch(code), "256 threads of 5 work registers");
    invocation = {3, 2, 2, 2, 2, 2, 1};
    EXPECT_FAULT(launch(code), "doesn't keep a workgroup's threads together");
}

TEST_F(Midgard, AnEndlessShaderIsTerminated) {
    time_limit = 0.05;
    EXPECT_FAULT(launch({with_branch({}, {.offset = -1})}), "branch -1");
    EXPECT_EQ(status(), JobStatus::terminated);
}

TEST_F(Midgard, RandomInstructionsAreHarmless) {
    std::mt19937 random(7);
    const auto bits = [&](unsigned count) { return static_cast<uint8_t>(random() % (1U << count)); };
    unsigned ran = 0;
    for (int round = 0; round < 600; ++round) {
        Code code = {memory_bundle(std::bit_cast<MemoryWord>(uint64_t{random()} << 28 ^ random()))};
        while (round % 4 != 0) {
            const auto source = [&] {
                // NOLINTNEXTLINE(misc-redundant-expression): each call draws afresh
                return Alu::Source{bits(2), bits(8), Expand(bits(3) & bits(3)), bits(2)};
            };
            const Alu instruction{AluOp(bits(8)), Width(bits(2)),      bits(2), bits(8), Shrink(random() % 3),
                                  bits(2),        {source(), source()}};
            code = {alu({{bits(1) ? vadd : vmul, instruction}})};
            if (info(instruction.op).name)
                break;
        }
        ran += launch(code).empty();
    }
    EXPECT_GT(ran, 50U);
}

} // namespace
} // namespace tepui::mali::sim
