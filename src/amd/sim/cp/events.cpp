// Events, waits and cache operations. Here they only tell Memory which writes have become safe to read.
#include "amd/sim/cp/command_processor.hpp"

#include <algorithm>

namespace tepui::amd::sim {
namespace {

constexpr uint64_t result_ready = uint64_t{1} << 63;

// The EVENT_INDEX that must come with an event.
uint32_t index_of_event(uint32_t event) {
    switch (event) {
    case Event::ZPASS_DONE: return 1;
    case Event::SAMPLE_PIPELINESTAT: return 2;
    case Event::SAMPLE_STREAMOUTSTATS:
    case Event::SAMPLE_STREAMOUTSTATS1:
    case Event::SAMPLE_STREAMOUTSTATS2:
    case Event::SAMPLE_STREAMOUTSTATS3: return 3;
    case Event::CS_PARTIAL_FLUSH:
    case Event::VS_PARTIAL_FLUSH:
    case Event::PS_PARTIAL_FLUSH: return 4;
    case Event::CACHE_FLUSH_AND_INV_TS_EVENT:
    case Event::BOTTOM_OF_PIPE_TS:
    case Event::FLUSH_AND_INV_CB_DATA_TS:
    case Event::FLUSH_AND_INV_DB_DATA_TS: return 5;
    case Event::CS_DONE:
    case Event::PS_DONE: return 6;
    case Event::VGT_STREAMOUT_SYNC:
    case Event::BREAK_BATCH:
    case Event::FLUSH_DFSM:
    case Event::PIPELINESTAT_START:
    case Event::PIPELINESTAT_STOP:
    case Event::SO_VGTSTREAMOUT_FLUSH:
    case Event::VGT_FLUSH:
    case Event::SQ_NON_EVENT:
    case Event::FLUSH_AND_INV_CB_META:
    case Event::FLUSH_AND_INV_DB_META: return 0;
    default: fault("event {} is unknown", event);
    }
}

bool compare(uint32_t function, uint32_t value, uint32_t reference) {
    switch (function) {
    case WaitFunction::ALWAYS: return true;
    case WaitFunction::LESS: return value < reference;
    case WaitFunction::LEQUAL: return value <= reference;
    case WaitFunction::EQUAL: return value == reference;
    case WaitFunction::NOTEQUAL: return value != reference;
    case WaitFunction::GEQUAL: return value >= reference;
    case WaitFunction::GREATER: return value > reference;
    default: fault("wait function {} is unknown", function);
    }
}

} // namespace

void CommandProcessor::event_write(const Body& body) {
    const auto& packet = pm4::EVENT_WRITE;
    const uint32_t event = body[packet.EVENT_TYPE], index = index_of_event(event);
    const bool samples = index >= 1 && index <= 3;
    if (index > 4 || body[packet.EVENT_INDEX] != index || body.words.size() != (samples ? 3 : 1))
        fault("event {} has the wrong packet, index or length", event);
    if (samples)
        return sample_counters(event, body.address(packet.ADDRESS_LO, 8));
    switch (event) {
    case Event::CS_PARTIAL_FLUSH: return device_.memory.complete(Client::compute_store);
    case Event::PS_PARTIAL_FLUSH: device_.memory.complete(Client::pixel_store); [[fallthrough]];
    case Event::VS_PARTIAL_FLUSH: return device_.memory.complete(Client::vertex_store);
    case Event::PIPELINESTAT_START:
    case Event::PIPELINESTAT_STOP: state_.counting = event == Event::PIPELINESTAT_START; return;
    case Event::SO_VGTSTREAMOUT_FLUSH:
        return device_.registers.set(reg::CP_STRMOUT_CNTL.OFFSET_UPDATE_DONE, 1);
    default: return;
    }
}

void CommandProcessor::sample_counters(uint32_t event, uint64_t address) {
    const GraphicsCounters& counters = graphics_.counters;
    Memory& memory = device_.memory;
    if (event == Event::ZPASS_DONE) {
        // Shared out, so that a driver must add up all the back ends.
        const uint32_t backends = device_.chip.render_backends;
        for (uint32_t i = 0; i < backends; ++i)
            memory.store(address + i * 16, (counters.samples_passed + i) / backends | result_ready,
                         Client::coherent);
    } else if (event == Event::SAMPLE_PIPELINESTAT) {
        const std::array<uint64_t, 11> values{counters.pixel_invocations,
                                              counters.clipper_primitives,
                                              counters.clipper_invocations,
                                              counters.vertex_invocations,
                                              counters.geometry_invocations,
                                              counters.geometry_primitives,
                                              counters.input_primitives,
                                              counters.input_vertices,
                                              0,
                                              0,
                                              compute_invocations_};
        memory.store(address, values, Client::coherent);
    } else {
        const uint32_t stream = event == Event::SAMPLE_STREAMOUTSTATS ? 0 : event;
        memory.store(address,
                     std::array{counters.primitives_needed[stream] | result_ready,
                                counters.primitives_written[stream] | result_ready},
                     Client::coherent);
    }
}

void CommandProcessor::release_mem(const Body& body) {
    const auto& packet = pm4::RELEASE_MEM;
    const uint32_t event = body[packet.EVENT_TYPE], data = body[packet.DATA_SEL];
    if (index_of_event(event) < 5 || body[packet.EVENT_INDEX] != index_of_event(event))
        fault("event {} has the wrong packet or index", event);
    if (data > DataSel::TIMESTAMP)
        fault("data {} is not modelled", data);
    const uint64_t size = data == DataSel::DISCARD ? 0 : data == DataSel::VALUE_32BIT ? 4 : 8;
    const uint64_t address = size ? body.address(packet.ADDRESS_LO, size) : 0;
    const uint64_t value = data == DataSel::TIMESTAMP
                               ? gpu_timestamp()
                               : uint64_t{body[packet.DATA_HI]} << 32 | body[packet.DATA_LO];
    if (size != 0)
        std::memcpy(device_.memory.write(address, size, Client::coherent), &value, size);
    constexpr size_t remembered = 4096; // or a loop of them would fill the memory
    if (state_.releases.size() == remembered)
        state_.releases.pop_front();
    state_.releases.push_back({address, body.words[0], device_.memory.operation()});
}

void CommandProcessor::finish_release(const Release& release) {
    const auto& packet = pm4::RELEASE_MEM;
    const uint32_t event = packet.EVENT_TYPE.get(release.control);
    const auto complete_if = [&](bool condition, Client writer) {
        if (condition)
            device_.memory.complete(writer, release.operation);
    };
    const bool both = event == Event::CACHE_FLUSH_AND_INV_TS_EVENT;
    complete_if(event != Event::CS_DONE, Client::vertex_store);
    complete_if(event != Event::CS_DONE, Client::pixel_store);
    complete_if(event != Event::PS_DONE, Client::compute_store);
    complete_if(both || event == Event::FLUSH_AND_INV_CB_DATA_TS, Client::color);
    complete_if(both || event == Event::FLUSH_AND_INV_DB_DATA_TS, Client::depth);
    if (packet.GLV_INV.get(release.control) && packet.GL1_INV.get(release.control))
        device_.memory.invalidate(Client::vector);
    if (packet.GL2_INV.get(release.control))
        device_.memory.invalidate_l2();
}

void CommandProcessor::wait_reg_mem(const Body& body) {
    const auto& packet = pm4::WAIT_REG_MEM;
    const bool in_memory = body[packet.MEM_SPACE] != 0;
    const uint64_t address = in_memory ? body.address(packet.ADDRESS_LO, 4) : 0;
    const auto satisfied = [&] {
        const uint32_t value = in_memory ? device_.memory.load<uint32_t>(address, Client::coherent)
                                         : registers_.read(body[packet.ADDRESS_LO]);
        return compare(body[packet.FUNCTION], value & body[packet.MASK], body[packet.REFERENCE]);
    };
    // Only the CPU could still change the value.
    while (!satisfied())
        device_.watchdog.spend(1);

    // Events leave the pipeline in order.
    auto& releases = state_.releases;
    const auto end = std::find_if(releases.rbegin(), releases.rend(), [&](const Release& release) {
                         return in_memory && release.address == address;
                     }).base();
    std::for_each(releases.begin(), end, [&](const Release& release) { finish_release(release); });
    releases.erase(releases.begin(), end);
}

void CommandProcessor::acquire_mem(const Body& body) {
    const auto& packet = pm4::ACQUIRE_MEM;
    Memory& memory = device_.memory;
    if (body[packet.GLI_INV])
        memory.invalidate(Client::instruction);
    if (body[packet.GLK_INV])
        memory.invalidate(Client::scalar);
    if (body[packet.GLV_INV] && body[packet.GL1_INV])
        memory.invalidate(Client::vector);
    if (body[packet.GL2_INV])
        memory.invalidate_l2();
    if (body[packet.ENGINE_SEL] == 0)
        sync_prefetch(body);
}

void CommandProcessor::sync_prefetch(const Body&) {
    device_.memory.invalidate(Client::prefetch);
    device_.memory.invalidate(Client::index);
}

} // namespace tepui::amd::sim
