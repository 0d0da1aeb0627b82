#include "amd/hw/names.hpp"
#include "amd/sim/cp/command_processor.hpp"
#include "sim/stream.hpp"

#include <gmock/gmock.h>

#include <random>

namespace tepui::amd::sim {
namespace {

using testing::AllOf;
using testing::HasSubstr;

constexpr uint32_t base = 0x10000, second_buffer = 0x11000, store_code = 0x12000, load_code = 0x12400;
constexpr uint32_t data = 0x13000, fence = 0x13800;

class Commands : public testing::Test {
protected:
    Commands() {
        // v_mov_b32 v0, 0; v_mov_b32 v1, 7; global_store_dword v0, v1, s[0:1]; s_endpgm
        place(store_code, {0x7e000280, 0x7e020287, 0xdc708000, 0x00000100, 0xbf810000});
        // s_load_dword s2, s[0:1], null; s_waitcnt 0; s_endpgm
        place(load_code, {0xf4000080, 0xfa000000, 0xbf8c0000, 0xbf810000});
    }

    uint32_t& at(uint32_t address) { return words[(address - base) / 4]; }
    void place(uint32_t address, const std::vector<uint32_t>& values) {
        std::ranges::copy(values, &at(address));
    }
    // The fault's text; empty for none.
    std::string run(const Stream& stream, bool invalidate_l2 = true) {
        place(base, stream.padded());
        const IndirectBuffer buffer{base, static_cast<uint32_t>(stream.padded().size())};
        try {
            processor.device().watchdog.start(0.01);
            processor.run({{base, words.size() * 4, reinterpret_cast<uint8_t*>(words.data())}}, {&buffer, 1},
                          invalidate_l2);
            return "";
        } catch (const Fault& fault) {
            return fault.message + "\n" + fault.context;
        }
    }

    std::vector<uint32_t> words = std::vector<uint32_t>(0x1000);
    CommandProcessor processor{chips[0]};
};

Stream event(Stream stream, uint32_t type, uint32_t index) {
    return stream.add(pm4::EVENT_WRITE,
                      {pm4::EVENT_WRITE.EVENT_TYPE(type) | pm4::EVENT_WRITE.EVENT_INDEX(index)});
}

Stream acquire(Stream stream, uint32_t caches) {
    return stream.add(pm4::ACQUIRE_MEM, {pm4::ACQUIRE_MEM.ENGINE_SEL(1), ~0u, 0xffffff, 0, 0, 10, caches});
}

Stream fill(uint32_t address, uint32_t value, uint32_t size, bool sync) {
    const auto& packet = pm4::DMA_DATA;
    return Stream().add(packet,
                        {packet.SRC_SEL(DmaSource::DATA) | packet.CP_SYNC(sync), value, 0, address, 0, size});
}

TEST_F(Commands, MovesData) {
    Stream stream = fill(data, 5, 8, true).write(data + 8, 6).copy(data + 12, data + 4);
    ASSERT_EQ(run(stream.add(pm4::DMA_DATA, {0, data, 0, data + 16, 0, 16})), "");
    EXPECT_THAT(std::vector(&at(data), &at(data + 36)), testing::ElementsAre(5, 5, 6, 5, 5, 5, 6, 5, 0));
}

TEST_F(Commands, FollowsCallsAndChains) {
    const auto& packet = pm4::INDIRECT_BUFFER;
    place(second_buffer, Stream().copy(data + 4, data).padded());
    Stream calling = Stream().write(data, 1).add(packet, {second_buffer, 0, 8}).write(data, 2);
    ASSERT_EQ(run(calling), "");
    EXPECT_EQ(at(data + 4), 1u);
    ASSERT_EQ(run(Stream().add(pm4::NOP, {0, 0, 0}).add(packet, {second_buffer, 0, 8 | packet.CHAIN(1)})),
              "");
    EXPECT_EQ(at(data + 4), 2u);

    EXPECT_THAT(run(Stream().add(packet, {base, 0, 8})), HasSubstr("can't call another"));
    EXPECT_THAT(run(Stream().add(pm4::NOP, {0, 0, 0}).add(packet, {base, 0, 8 | packet.CHAIN(1)})),
                HasSubstr("still running"));
}

TEST_F(Commands, NamesTheBadPacketAndThoseBeforeIt) {
    EXPECT_THAT(run(Stream().write(data, 1).write(0x40, 1)),
                AllOf(HasSubstr("0x40 is not mapped"), HasSubstr("   0  WRITE_DATA"),
                      HasSubstr("=>     5  WRITE_DATA")));
}

TEST_F(Commands, RefusesMalformedPackets) {
    EXPECT_THAT(run(Stream().raw({0x12345678})), HasSubstr("type 3"));
    EXPECT_THAT(run(Stream().add(Packet{0xfe}, {0})), HasSubstr("packet 0xfe is unknown"));
    EXPECT_THAT(run(Stream().raw({pm4::NOP.header(100)})), HasSubstr("past the end"));
    EXPECT_THAT(run(Stream().add(pm4::DMA_DATA, {0})), HasSubstr("can't have 1 dwords"));
    EXPECT_THAT(run(Stream().add(pm4::PFP_SYNC_ME, {1})), HasSubstr("bits 0x1 in dword 1"));
    EXPECT_THAT(run(Stream().write(data + 2, 0)), HasSubstr("not a multiple of 4"));
    EXPECT_THAT(run(event({}, Event::CS_PARTIAL_FLUSH, 0)), HasSubstr("wrong packet, index or length"));
    EXPECT_THAT(run(Stream().set(Register{sh_registers}, {0})), HasSubstr("register 0xb000 is unknown"));
    EXPECT_THAT(run(Stream().set(reg::COMPUTE_PGM_HI, {0x1000000})),
                HasSubstr("bits 0x1000000 of COMPUTE_PGM_HI"));
    EXPECT_THAT(run(Stream().wait(data, 1)), AllOf(HasSubstr("still running"), HasSubstr("WAIT_REG_MEM")));
}

TEST_F(Commands, KeepsNoRegisterFromAnEarlierJob) {
    ASSERT_EQ(run(Stream().add(pm4::CLEAR_STATE, {0}).set(reg::COMPUTE_PGM_LO, {3})), "");
    const Registers& registers = processor.device().registers;
    EXPECT_EQ(registers[reg::COMPUTE_PGM_LO], 3u);
    EXPECT_EQ(registers.get_float(reg::PA_SC_VPORT_ZMAX[15]), 1.0f);
    ASSERT_EQ(run(Stream().write(data, 0)), "");
    EXPECT_NE(registers[reg::COMPUTE_PGM_LO], 3u);
}

TEST_F(Commands, NeedsL2InvalidatedInEachJob) {
    EXPECT_THAT(run(Stream().dispatch(load_code, data), false), HasSubstr("GL2_INV is missing"));
    EXPECT_EQ(run(acquire({}, pm4::ACQUIRE_MEM.GL2_INV(1)).dispatch(load_code, data), false), "");
}

TEST_F(Commands, NeedsAWaitAndAnInvalidateBetweenDispatches) {
    const Stream stored = Stream().dispatch(store_code, data),
                 waited = event(stored, Event::CS_PARTIAL_FLUSH, 4);
    const uint32_t scalar_cache = pm4::ACQUIRE_MEM.GLK_INV(1);
    EXPECT_THAT(run(acquire(stored, scalar_cache).dispatch(load_code, data)),
                HasSubstr("CS_PARTIAL_FLUSH is"));
    EXPECT_THAT(run(Stream(waited).dispatch(load_code, data)), HasSubstr("GLK_INV is missing"));
    EXPECT_EQ(run(acquire(waited, scalar_cache).dispatch(load_code, data)), "");
    EXPECT_EQ(at(data), 7u);
}

TEST_F(Commands, CountsAReleaseOnlyOnceItIsWaitedFor) {
    const auto& packet = pm4::RELEASE_MEM;
    Stream stream = Stream().dispatch(store_code, data);
    stream.add(packet, {packet.EVENT_TYPE(Event::BOTTOM_OF_PIPE_TS) | packet.EVENT_INDEX(5),
                        packet.DATA_SEL(DataSel::VALUE_32BIT), fence, 0, 9, 0, 0});
    EXPECT_THAT(run(Stream(stream).copy(data + 4, data)), HasSubstr("CS_PARTIAL_FLUSH is missing"));
    EXPECT_EQ(run(stream.wait(fence, 9).copy(data + 4, data)), "");
    EXPECT_EQ(at(data + 4), 7u);
}

TEST_F(Commands, NeedsSyncsBeforeIndirectArguments) {
    const auto dispatch = [](Stream stream) {
        return stream.add(pm4::SET_BASE, {1, data, 0}).add(pm4::DISPATCH_INDIRECT, {0, 1});
    };
    EXPECT_THAT(run(dispatch(fill(data, 1, 12, false))), HasSubstr("CP_SYNC is missing"));
    EXPECT_THAT(run(dispatch(fill(data, 1, 12, true))), HasSubstr("PFP_SYNC_ME is missing"));
}

TEST_F(Commands, SkipsPredicatedPackets) {
    const auto& packet = pm4::SET_PREDICATION;
    for (uint32_t value : {0, 1}) {
        at(fence) = value;
        Stream stream =
            Stream().add(packet, {packet.PRED_OP(PredicateOp::BOOL32) | packet.DRAW_VISIBLE(1), fence, 0});
        stream.raw({pm4::WRITE_DATA.header(4) | 1, pm4::WRITE_DATA.DST_SEL(WriteSel::MEMORY), data, 0, 1});
        ASSERT_EQ(run(stream), "");
        EXPECT_EQ(at(data), value);
    }
}

TEST_F(Commands, ReportsWhatWasUsed) {
    ASSERT_EQ(run(Stream().dispatch(store_code, data)), "");
    Stats stats;
    processor.report(stats);
    EXPECT_EQ(stats.get("packets", "DISPATCH_DIRECT"), 1u);
    EXPECT_EQ(stats.get("fields", "COMPUTE_PGM_RSRC2.USER_SGPR"), 1u);
    EXPECT_EQ(stats.get("fields", "COMPUTE_PGM_RSRC2.SCRATCH_EN"), 0u);
    EXPECT_EQ(stats.get("bytes_written", "compute stage"), 4u);
}

// Well-formed packets with wild values. The sanitizers see any stray access.
TEST_F(Commands, SurvivesRandomPackets) {
    std::mt19937 random(1);
    unsigned faults = 0;
    constexpr unsigned rounds = 1500;
    for (unsigned round = 0; round < rounds; ++round) {
        const NamedLayout& layout = named_packets()[random() % named_packets().size()];
        std::vector<uint32_t> body(1);
        for (const auto& [name, field] : layout.fields) {
            const uint32_t any = random(), values[] = {0, 0, any % 8, any, base + any % 0x1010 * 4};
            body.resize(std::max<size_t>(body.size(), field.word.index + 1));
            field.write(body.data(), values[random() % std::size(values)]);
        }
        Stream stream = Stream().add(pm4::CLEAR_STATE, {0}).add(pm4::NUM_INSTANCES, {1});
        stream.raw({Packet{static_cast<uint8_t>(layout.number)}.header(body.size())});
        for (uint32_t word : body)
            stream.raw({word});
        faults += !run(stream).empty();
    }
    EXPECT_GT(faults, rounds / 10);
    EXPECT_LT(faults, rounds * 9 / 10);
}

} // namespace
} // namespace tepui::amd::sim
