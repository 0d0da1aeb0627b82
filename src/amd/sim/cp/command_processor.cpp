// Fetches packets, checks their form, and sets registers.
#include "amd/sim/cp/command_processor.hpp"

#include "amd/hw/names.hpp"

#include <chrono>
#include <utility>

namespace tepui::amd::sim {
namespace {

constexpr uint32_t any_length = 1 << 14, registers_in_group = 0x400, lone_nop = pm4::NOP.header(0);

// With its header.
uint32_t packet_dwords(uint32_t header) {
    return header == lone_nop ? 1 : desc::HEADER.COUNT.get(header) + 2;
}

} // namespace

uint64_t gpu_timestamp() {
    using Ticks = std::chrono::duration<uint64_t, std::ratio<1, intmax_t{timestamp_kilohertz} * 1000>>;
    return std::chrono::duration_cast<Ticks>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

uint64_t CommandProcessor::Body::address(Field low, uint64_t alignment) const {
    const uint64_t value = uint64_t{words[low.word.index + 1] & 0xffff} << 32 | (*this)[low];
    if (value % alignment != 0)
        fault("address {:#x} is not a multiple of {}", value, alignment);
    return value;
}

CommandProcessor::CommandProcessor(const Chip& chip) : device_(chip) {
    for (const NamedLayout& layout : named_packets()) {
        Handler& handler = handlers_[layout.number];
        handler.name = layout.name;
        handler.known_bits.resize(1);
        for (const auto& [name, field] : layout.fields) {
            handler.known_bits.resize(std::max<size_t>(handler.known_bits.size(), field.word.index + 1));
            handler.known_bits[field.word.index] |= field.mask();
        }
        handler.least_dwords = handler.most_dwords = handler.known_bits.size();
    }
    const auto handle = [&](auto execute, std::initializer_list<Packet> packets, bool has_data = false) {
        for (Packet packet : packets) {
            handlers_[packet.opcode].execute = execute;
            if (has_data)
                handlers_[packet.opcode].most_dwords = any_length;
        }
    };
    using namespace pm4;
    using Self = CommandProcessor;
    handle(&Self::ignore, {NOP}, true);
    handle(&Self::ignore, {CONTEXT_CONTROL});
    handle(&Self::indirect_buffer, {INDIRECT_BUFFER});
    handle(&Self::clear_state, {CLEAR_STATE});
    handle(&Self::set_registers,
           {SET_CONTEXT_REG, SET_SH_REG, SET_SH_REG_INDEX, SET_UCONFIG_REG, SET_UCONFIG_REG_INDEX}, true);
    handle(&Self::load_registers, {LOAD_CONTEXT_REG_INDEX});
    handle(&Self::set_draw_state, {SET_BASE, INDEX_BASE, INDEX_BUFFER_SIZE, NUM_INSTANCES});
    handle(&Self::draw_direct, {DRAW_INDEX_2, DRAW_INDEX_AUTO});
    handle(&Self::draw_indirect,
           {DRAW_INDIRECT, DRAW_INDEX_INDIRECT, DRAW_INDIRECT_MULTI, DRAW_INDEX_INDIRECT_MULTI});
    handle(&Self::dispatch, {DISPATCH_DIRECT, DISPATCH_INDIRECT});
    handle(&Self::set_predication, {SET_PREDICATION});
    handle(&Self::update_streamout, {STRMOUT_BUFFER_UPDATE});
    handle(&Self::write_data, {WRITE_DATA}, true);
    handle(&Self::copy_data, {COPY_DATA});
    handle(&Self::dma_data, {DMA_DATA});
    handle(&Self::event_write, {EVENT_WRITE});
    handle(&Self::release_mem, {RELEASE_MEM});
    handle(&Self::acquire_mem, {ACQUIRE_MEM});
    handle(&Self::wait_reg_mem, {WAIT_REG_MEM});
    handle(&Self::sync_prefetch, {PFP_SYNC_ME});
    handlers_[EVENT_WRITE.opcode].least_dwords = 1;
    handlers_[NOP.opcode].least_dwords = 0;
    handlers_[NOP.opcode].known_bits.clear();
}

void CommandProcessor::run(const std::vector<Mapping>& mappings, std::span<const IndirectBuffer> buffers,
                           bool invalidate_l2) {
    device_.memory.bind(mappings, !invalidate_l2);
    registers_.poison();
    state_ = {};
    for (const IndirectBuffer& buffer : buffers)
        run_buffer(buffer);
}

void CommandProcessor::run_buffer(IndirectBuffer buffer) {
    for (std::optional next = buffer; next; next = std::exchange(state_.chained, {})) {
        buffer = *next;
        if (buffer.address % 32 != 0 || buffer.dwords % 8 != 0 || buffer.dwords == 0)
            fault("the command buffer of {} dwords at {:#x} is not made of aligned groups of 8",
                  buffer.dwords, buffer.address);
        // A copy, for the client can write to it at any time.
        std::vector<uint32_t> words(buffer.dwords);
        std::memcpy(words.data(), device_.memory.read(buffer.address, buffer.dwords * 4, Client::prefetch),
                    buffer.dwords * 4);
        for (uint32_t position = 0; position < buffer.dwords; position += packet_dwords(words[position])) {
            try {
                const uint32_t header = words[position], length = packet_dwords(header);
                if (desc::HEADER.TYPE.get(header) != 3)
                    fault("{:#010x} is not the header of a type 3 packet", header);
                if (length > buffer.dwords - position)
                    fault("the packet runs past the end of the command buffer");
                if (state_.chained)
                    fault("a packet follows the one that chains to the next command buffer");
                run_packet(header, std::span(words).subspan(position + 1, length - 1));
            } catch (Fault& failure) {
                failure.context += describe(buffer, words.data(), position);
                throw;
            }
        }
    }
}

void CommandProcessor::run_packet(uint32_t header, std::span<const uint32_t> words) {
    const uint8_t opcode = desc::HEADER.OPCODE.get(header);
    Handler& handler = handlers_[opcode];
    if (!handler.execute)
        fault("packet {:#04x} is unknown", opcode);
    if (const uint32_t unknown = header & 0xfc)
        fault("bits {:#x} of the header of {} are unknown", unknown, handler.name);
    if (words.size() < handler.least_dwords || words.size() > handler.most_dwords)
        fault("{} can't have {} dwords", handler.name, words.size());
    for (size_t i = 0; i < std::min(words.size(), handler.known_bits.size()); ++i) {
        if (const uint32_t unknown = words[i] & ~handler.known_bits[i])
            fault("bits {:#x} in dword {} of {} are unknown", unknown, i + 1, handler.name);
    }
    ++handler.count;
    device_.watchdog.spend(words.size() + 1);
    device_.memory.next_operation();
    if (!desc::HEADER.PREDICATE.get(header) || state_.predicate.value_or(true))
        (this->*handler.execute)(Body{opcode, words});
}

// The packet at `position`, and a few before it.
std::string CommandProcessor::describe(IndirectBuffer buffer, const uint32_t* words,
                                       uint32_t position) const {
    constexpr size_t shown_packets = 6, shown_dwords = 10;
    std::deque<uint32_t> starts;
    for (uint32_t start = 0; start <= position; start += packet_dwords(words[start])) {
        starts.push_back(start);
        if (starts.size() > shown_packets)
            starts.pop_front();
    }
    std::string text = fmt::format("in the command buffer at {:#x}:\n", buffer.address);
    for (uint32_t start : starts) {
        const char* name = handlers_[desc::HEADER.OPCODE.get(words[start])].name;
        append(text, "{} {:5}  {:22}", start == position ? "=>" : "  ", start, name ? name : "?");
        const auto end = std::min<size_t>(start + packet_dwords(words[start]), buffer.dwords);
        for (size_t i = start; i < std::min(end, start + shown_dwords); ++i)
            append(text, " {:08x}", words[i]);
        text += end > start + shown_dwords ? " ...\n" : "\n";
    }
    return text;
}

void CommandProcessor::indirect_buffer(const Body& body) {
    const auto& packet = pm4::INDIRECT_BUFFER;
    const IndirectBuffer buffer{body.address(packet.ADDRESS_LO, 4), body[packet.IB_SIZE]};
    if (body[packet.CHAIN]) {
        state_.chained = buffer;
        return;
    }
    if (state_.depth++ != 0)
        fault("a command buffer that was called can't call another");
    run_buffer(buffer);
    --state_.depth;
}

void CommandProcessor::clear_state(const Body&) {
    registers_.clear_state();
}

void CommandProcessor::set_registers(const Body& body) {
    const bool is_context = body.opcode == pm4::SET_CONTEXT_REG.opcode;
    const bool is_sh = body.opcode == pm4::SET_SH_REG.opcode || body.opcode == pm4::SET_SH_REG_INDEX.opcode;
    const uint32_t base = is_context ? context_registers : is_sh ? sh_registers : uconfig_registers;
    uint32_t offset = body[pm4::SET_SH_REG.OFFSET];
    for (uint32_t value : body.words.subspan(1)) {
        if (offset >= registers_in_group)
            fault("register offset {:#x} is out of this packet's reach", offset);
        registers_.write(base + offset++, value);
    }
}

void CommandProcessor::load_registers(const Body& body) {
    const auto& packet = pm4::LOAD_CONTEXT_REG_INDEX;
    const uint64_t address = body.address(packet.ADDRESS_LO, 4);
    for (uint32_t i = 0; i < body[packet.NUM_DWORDS]; ++i) {
        registers_.write(context_registers + body[packet.OFFSET] + i,
                         device_.memory.load<uint32_t>(address + i * 4, Client::prefetch));
    }
}

void CommandProcessor::report(Stats& stats) const {
    for (const Handler& handler : handlers_) {
        if (handler.name)
            stats.add("packets", handler.name, handler.count);
    }
    registers_.report(stats);
    shaders_.report(stats);
    device_.memory.report(stats);
}

} // namespace tepui::amd::sim
