// The packets that move data.
#include "amd/sim/cp/command_processor.hpp"

namespace tepui::amd::sim {
namespace {

bool is_memory(uint32_t target) {
    if (target != WriteSel::REGISTER && target != WriteSel::MEMORY_SYNC && target != WriteSel::TC_L2 &&
        target != WriteSel::MEMORY)
        fault("destination {} is not modelled", target);
    return target != WriteSel::REGISTER;
}

} // namespace

void CommandProcessor::put(uint32_t target, const Body& body, Field address, std::span<const uint32_t> values,
                           bool confirm) {
    if (!is_memory(target)) {
        for (uint32_t index = body[address]; uint32_t value : values)
            registers_.write(index++, value);
        return;
    }
    std::memcpy(device_.memory.write(body.address(address, 4), values.size_bytes(), Client::command),
                values.data(), values.size_bytes());
    if (confirm)
        device_.memory.complete(Client::command);
}

void CommandProcessor::write_data(const Body& body) {
    const auto& packet = pm4::WRITE_DATA;
    constexpr uint32_t prefetch_parser = 1;
    put(body[packet.DST_SEL], body, packet.ADDRESS_LO, body.words.subspan(packet.DATA.word.index),
        body[packet.WR_CONFIRM]);
    if (body[packet.ENGINE_SEL] == prefetch_parser)
        sync_prefetch(body);
}

void CommandProcessor::copy_data(const Body& body) {
    const auto& packet = pm4::COPY_DATA;
    const uint32_t count = body[packet.COUNT_SEL] + 1;
    std::array<uint32_t, 2> values{body[packet.SRC_LO], body[packet.SRC_HI]};
    switch (body[packet.SRC_SEL]) {
    case CopySel::IMMEDIATE: break;
    case CopySel::REGISTER:
        for (uint32_t i = 0; i < count; ++i)
            values[i] = registers_.read(body[packet.SRC_LO] + i);
        break;
    case CopySel::MEMORY_SYNC:
    case CopySel::TC_L2:
        std::memcpy(values.data(),
                    device_.memory.read(body.address(packet.SRC_LO, 4), count * 4, Client::command),
                    count * 4);
        break;
    case CopySel::TIMESTAMP: values = std::bit_cast<decltype(values)>(gpu_timestamp()); break;
    default: fault("source {} is not modelled", body[packet.SRC_SEL]);
    }
    put(body[packet.DST_SEL], body, packet.DST_LO, std::span(values).first(count), body[packet.WR_CONFIRM]);
}

void CommandProcessor::dma_data(const Body& body) {
    const auto& packet = pm4::DMA_DATA;
    Memory& memory = device_.memory;
    const uint32_t size = body[packet.BYTE_COUNT], source = body[packet.SRC_SEL],
                   target = body[packet.DST_SEL];
    constexpr uint32_t gds = 1;
    if (source == gds || target == gds)
        fault("GDS is not modelled");
    device_.watchdog.spend(size / 16);
    if (size == 0) {
        // It only waits for earlier transfers.
    } else if (target == DmaTarget::NOWHERE) {
        memory.read(body.address(packet.SRC_LO, 1), size, Client::coherent);
    } else if (source == DmaSource::DATA) {
        if (size % 4 != 0)
            fault("a fill of {} bytes is not whole dwords", size);
        uint8_t* to = memory.write(body.address(packet.DST_LO, 4), size, Client::dma);
        std::fill_n(reinterpret_cast<uint32_t*>(to), size / 4, body[packet.SRC_LO]);
    } else {
        const uint8_t* from = memory.read(body.address(packet.SRC_LO, 1), size, Client::dma);
        std::memmove(memory.write(body.address(packet.DST_LO, 1), size, Client::dma), from, size);
    }
    if (body[packet.CP_SYNC])
        memory.complete(Client::dma);
}

} // namespace tepui::amd::sim
