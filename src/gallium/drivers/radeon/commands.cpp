#include "gallium/drivers/radeon/commands.hpp"

#include <algorithm>

namespace tepui::radeon {

void Commands::event(amd::Event::Value type, unsigned index) {
    packet(pm4::EVENT_WRITE, pm4::EVENT_WRITE.EVENT_TYPE(type) | pm4::EVENT_WRITE.EVENT_INDEX(index));
}

void Commands::sample(amd::Event::Value type, unsigned index, uint64_t address) {
    packet(pm4::EVENT_WRITE, pm4::EVENT_WRITE.EVENT_TYPE(type) | pm4::EVENT_WRITE.EVENT_INDEX(index),
           low(address), high(address));
}

void Commands::store_time(uint64_t address) {
    constexpr auto& release = pm4::RELEASE_MEM;
    packet(release, release.EVENT_TYPE(amd::Event::BOTTOM_OF_PIPE_TS) | release.EVENT_INDEX(5),
           release.DATA_SEL(amd::DataSel::TIMESTAMP), low(address), high(address), 0, 0, 0);
}

void Commands::transfer(amd::DmaSource::Value source, uint64_t to, uint64_t from, uint64_t size) {
    constexpr auto& dma = pm4::DMA_DATA;
    constexpr uint64_t most_bytes = dma.BYTE_COUNT.mask() & ~0xffU;
    for (uint64_t done = 0; done < size; done += most_bytes) {
        const uint64_t input = source == amd::DmaSource::DATA ? from : from + done;
        packet(dma,
               dma.SRC_SEL(source) | dma.DST_SEL(amd::DmaTarget::ADDRESS_TC_L2) |
                   dma.CP_SYNC(size - done <= most_bytes),
               low(input), high(input), low(to + done), high(to + done), std::min(size - done, most_bytes));
    }
}

void Commands::copy(uint64_t to, uint64_t from, uint64_t size) {
    transfer(amd::DmaSource::ADDRESS_TC_L2, to, from, size);
}

void Commands::fill_with_zeros(uint64_t to, uint64_t size) {
    transfer(amd::DmaSource::DATA, to, 0, size);
}

void Commands::pad(const uint32_t* start) {
    while ((next - start) % 8 != 0)
        put(pm4::NOP.header(0));
}

} // namespace tepui::radeon
