#include "amd/sim/device.hpp"

#include <gmock/gmock.h>

namespace tepui::amd::sim {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

class MemoryTest : public testing::Test {
protected:
    MemoryTest() {
        memory.bind({{0x1000, 0x1000, bytes.data()},
                     {0x3000, 0x1000, bytes.data(), true, false, false},
                     {0x5000, 0x1000, bytes.data(), true, true, true, false}});
    }

    void write(uint64_t address, uint64_t size, Client client) {
        memory.write(address, size, client);
        memory.next_operation();
    }
    std::string fault_of_read(uint64_t address, Client client, uint64_t size = 4) {
        try {
            memory.read(address, size, client);
            return "";
        } catch (const Fault& fault) {
            return fault.message;
        }
    }

    std::vector<uint8_t> bytes = std::vector<uint8_t>(0x1000);
    Memory memory;
};

TEST_F(MemoryTest, RefusesWhatIsNotTheJobs) {
    EXPECT_EQ(memory.read(0xffff'0000'0000'1ffc, 4, Client::vector), &bytes[0xffc]);
    EXPECT_THAT(fault_of_read(0x2000, Client::vector), HasSubstr("not mapped"));
    EXPECT_THAT(fault_of_read(0, Client::vector), HasSubstr("not mapped"));
    EXPECT_THAT(fault_of_read(0x1ffd, Client::vector), HasSubstr("past the end"));
    EXPECT_THAT(fault_of_read(0x1004, Client::vector, ~uint64_t{0}), HasSubstr("past the end"));
    EXPECT_THAT(fault_of_read(0x5000, Client::vector), HasSubstr("buffer list"));
    EXPECT_THAT(fault_of_read(0x3000, Client::instruction), HasSubstr("closed to the instruction fetch"));
    EXPECT_THAT([&] { write(0x3000, 4, Client::dma); }, ThrowsMessage<Fault>(HasSubstr("read-only")));
    EXPECT_EQ(memory.try_read(0x5000, 4, Client::vector), nullptr);
}

TEST_F(MemoryTest, SamplingNeedsAFlushAndThenAnInvalidate) {
    memory.invalidate(Client::vector);
    write(0x1000, 4, Client::color);
    EXPECT_EQ(fault_of_read(0x1000, Client::color), "");
    EXPECT_THAT(fault_of_read(0x1000, Client::vector), HasSubstr("CB flush"));
    memory.invalidate(Client::vector);
    memory.complete(Client::color);
    EXPECT_THAT(fault_of_read(0x1000, Client::vector), HasSubstr("GLV_INV"));
    EXPECT_EQ(memory.try_read(0x1000, 64, Client::vector), nullptr);
    memory.invalidate(Client::vector);
    EXPECT_EQ(memory.try_read(0x1000, 64, Client::vector), bytes.data());
    EXPECT_THAT(fault_of_read(0x1000, Client::scalar), HasSubstr("GLK_INV"));
    EXPECT_THAT(fault_of_read(0x1000, Client::index), HasSubstr("PFP_SYNC_ME"));
}

TEST_F(MemoryTest, ChecksOnlyTheBytesThatWereWritten) {
    write(0x103e, 3, Client::compute_store);
    for (uint64_t address = 0x1030; address < 0x1050; ++address)
        EXPECT_EQ(fault_of_read(address, Client::vector, 1).empty(), address < 0x103e || address > 0x1040);
}

TEST_F(MemoryTest, RefusesToOverwriteWhatIsStillBeingWritten) {
    write(0x1000, 4, Client::compute_store);
    EXPECT_THAT([&] { write(0x1000, 4, Client::depth); },
                ThrowsMessage<Fault>(HasSubstr("CS_PARTIAL_FLUSH")));
    memory.complete(Client::compute_store);
    EXPECT_NO_THROW(write(0x1000, 4, Client::depth));
}

} // namespace
} // namespace tepui::amd::sim
