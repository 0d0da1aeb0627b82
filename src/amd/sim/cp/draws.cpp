// The packets that start work, and those that steer them.
#include "amd/sim/cp/command_processor.hpp"

#include "util/debug.hpp"

namespace tepui::amd::sim {
namespace {

const DebugSwitch print_registers("sim-registers", "Have the model print its registers at each draw");

uint32_t index_bytes(const Registers& registers) {
    switch (registers[reg::VGT_INDEX_TYPE.INDEX_TYPE]) {
    case IndexType::INDEX_8: return 1;
    case IndexType::INDEX_16: return 2;
    case IndexType::INDEX_32: return 4;
    default: fault("VGT_INDEX_TYPE is not set");
    }
}

// The vertices that streamout left in a buffer.
uint32_t opaque_count(const Registers& registers) {
    const uint32_t stride = registers[reg::VGT_STRMOUT_DRAW_OPAQUE_VERTEX_STRIDE.VERTEX_STRIDE] * 4;
    const uint32_t filled = registers[reg::VGT_STRMOUT_DRAW_OPAQUE_BUFFER_FILLED_SIZE];
    return stride ? (filled - std::min(filled, registers[reg::VGT_STRMOUT_DRAW_OPAQUE_OFFSET])) / stride : 0;
}

// Whether a query's begin and end counters show a sample that passed, or no streamout overflow.
bool is_visible(Device& device, uint32_t operation, uint64_t address) {
    const auto growth = [&](uint64_t begin, uint64_t end) {
        return device.memory.load<uint64_t>(address + end, Client::coherent) -
               device.memory.load<uint64_t>(address + begin, Client::coherent);
    };
    switch (operation) {
    case PredicateOp::ZPASS: {
        uint64_t samples = 0;
        for (uint32_t backend = 0; backend < device.chip.render_backends; ++backend)
            samples += growth(backend * 16, backend * 16 + 8);
        return samples != 0;
    }
    case PredicateOp::PRIMCOUNT: return growth(0, 16) == growth(8, 24);
    case PredicateOp::BOOL64: return device.memory.load<uint64_t>(address, Client::prefetch) != 0;
    case PredicateOp::BOOL32: return device.memory.load<uint32_t>(address, Client::prefetch) != 0;
    default: fault("predicate operation {} is unknown", operation);
    }
}

} // namespace

void CommandProcessor::set_draw_state(const Body& body) {
    switch (body.opcode) {
    case pm4::SET_BASE.opcode:
        if (body[pm4::SET_BASE.BASE_INDEX] != 1)
            fault("only base 1, that of indirect arguments, is modelled");
        state_.indirect_base = body.address(pm4::SET_BASE.ADDRESS_LO, 4);
        break;
    case pm4::INDEX_BASE.opcode: state_.index_base = body.address(pm4::INDEX_BASE.ADDRESS_LO, 1); break;
    case pm4::INDEX_BUFFER_SIZE.opcode: state_.index_count = body[pm4::INDEX_BUFFER_SIZE.SIZE]; break;
    default: state_.instances = std::max(1u, body[pm4::NUM_INSTANCES.COUNT]);
    }
}

void CommandProcessor::draw(DrawCall call, uint32_t initiator, bool indexed) {
    const auto& fields = desc::DRAW_INITIATOR;
    if ((initiator & ~(fields.NOT_EOP.mask() | fields.USE_OPAQUE.mask())) !=
        fields.SOURCE_SELECT(indexed ? DrawSource::DMA : DrawSource::AUTO_INDEX))
        fault("draw initiator {:#x} doesn't suit the packet", initiator);
    if (fields.USE_OPAQUE.get(initiator))
        call.count = opaque_count(device_.registers);
    if (indexed && call.index_address % call.index_bytes != 0)
        fault("the indices at {:#x} are not aligned", call.index_address);
    if (call.count == 0 || call.instances == 0)
        return;

    if (print_registers)
        debug_print(fmt::format("draw {}{}", call.count, registers_.describe()));
    GraphicsCounters before = graphics_.counters;
    graphics_.draw(call);
    if (!state_.counting) {
        before.samples_passed = graphics_.counters.samples_passed;
        before.streamout_offsets = graphics_.counters.streamout_offsets;
        graphics_.counters = before;
    }
}

void CommandProcessor::draw_direct(const Body& body) {
    if (!state_.instances)
        fault("the job has not set NUM_INSTANCES");
    if (body.opcode == pm4::DRAW_INDEX_AUTO.opcode) {
        const auto& packet = pm4::DRAW_INDEX_AUTO;
        return draw({body[packet.INDEX_COUNT], *state_.instances}, body[packet.INITIATOR], false);
    }
    const auto& packet = pm4::DRAW_INDEX_2;
    state_.index_base = state_.index_count = 0; // silicon keeps this packet's in the same place
    draw({body[packet.INDEX_COUNT], *state_.instances, index_bytes(device_.registers),
          body.address(packet.ADDRESS_LO, 1), body[packet.MAX_SIZE]},
         body[packet.INITIATOR], true);
}

void CommandProcessor::draw_indirect(const Body& body) {
    const auto& packet = pm4::DRAW_INDIRECT_MULTI; // the other three begin alike
    const bool indexed = body.opcode == pm4::DRAW_INDEX_INDIRECT.opcode ||
                         body.opcode == pm4::DRAW_INDEX_INDIRECT_MULTI.opcode;
    const bool multiple =
        body.opcode == packet.opcode || body.opcode == pm4::DRAW_INDEX_INDIRECT_MULTI.opcode;
    uint32_t draws = multiple ? body[packet.COUNT] : 1;
    if (multiple && body[packet.COUNT_INDIRECT_ENABLE])
        draws = std::min(
            draws, device_.memory.load<uint32_t>(body.address(packet.COUNT_ADDR_LO, 4), Client::prefetch));

    for (uint32_t number = 0; number < draws; ++number) {
        uint64_t address = state_.indirect_base + body[packet.DATA_OFFSET] +
                           (multiple ? uint64_t{number} * body[packet.STRIDE] : 0);
        const auto next = [&] { return device_.memory.load<uint32_t>((address += 4) - 4, Client::prefetch); };
        DrawCall call{next(), next()};
        if (indexed) {
            const uint32_t first = next();
            call.index_bytes = index_bytes(device_.registers);
            call.index_address = state_.index_base + uint64_t{first} * call.index_bytes;
            call.readable_indices = state_.index_count - std::min(first, state_.index_count);
        }
        registers_.write(sh_registers + body[packet.BASE_VTX_LOC], next());
        registers_.write(sh_registers + body[packet.START_INST_LOC], next());
        if (multiple && body[packet.DRAW_INDEX_ENABLE])
            registers_.write(sh_registers + body[packet.DRAW_INDEX_LOC], number);
        state_.instances = call.instances;
        device_.watchdog.spend(16);
        draw(call, body.words.back(), indexed);
    }
}

void CommandProcessor::dispatch(const Body& body) {
    using Size = std::array<uint32_t, 3>;
    const Size size =
        body.opcode == pm4::DISPATCH_DIRECT.opcode
            ? Size{body.words[0], body.words[1], body.words[2]}
            : device_.memory.load<Size>(state_.indirect_base + body[pm4::DISPATCH_INDIRECT.DATA_OFFSET],
                                        Client::prefetch);
    registers_.write(reg::COMPUTE_DISPATCH_INITIATOR.index, body.words.back());
    const uint64_t invocations = shaders_.dispatch(size, body.words.back());
    compute_invocations_ += state_.counting ? invocations : 0;
}

void CommandProcessor::set_predication(const Body& body) {
    const auto& packet = pm4::SET_PREDICATION;
    const uint32_t operation = body[packet.PRED_OP];
    if (operation == PredicateOp::CLEAR)
        return state_.predicate.reset();
    const bool visible = is_visible(device_, operation, body.address(packet.ADDRESS_LO, 4));
    // One passed sample anywhere makes it visible; one overflow anywhere makes it not.
    state_.visible = !body[packet.CONTINUE]                ? visible
                     : operation == PredicateOp::PRIMCOUNT ? state_.visible && visible
                                                           : state_.visible || visible;
    state_.predicate = state_.visible == (body[packet.DRAW_VISIBLE] != 0);
}

void CommandProcessor::update_streamout(const Body& body) {
    const auto& packet = pm4::STRMOUT_BUFFER_UPDATE;
    uint32_t& offset = graphics_.counters.streamout_offsets[body[packet.BUFFER_SELECT]];
    if (body[packet.UPDATE_MEMORY])
        device_.memory.store(body.address(packet.DST_ADDRESS_LO, 4), offset * 4, Client::coherent);
    if (body[packet.SOURCE_SELECT] == StreamoutOffset::FROM_PACKET)
        offset = body[packet.OFFSET_OR_ADDRESS_LO];
    else if (body[packet.SOURCE_SELECT] == StreamoutOffset::FROM_MEMORY)
        offset =
            device_.memory.load<uint32_t>(body.address(packet.OFFSET_OR_ADDRESS_LO, 4), Client::command) / 4;
}

} // namespace tepui::amd::sim
