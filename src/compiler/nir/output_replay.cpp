#include "compiler/nir/output_replay.hpp"

#include "util/bits.hpp"

namespace tepui::nir {

OutputReplay::OutputReplay(Builder& builder, const Function& function)
    : Replay(builder, function), info(builder.shader().info) {
    for (const unsigned slot : SetBits(info.outputs_written)) {
        own_widths_[slot] = std::bit_width(info.outputs[slot].components);
        held_[slot] = b.local(4);
        b.set(held_[slot], b.vec({b.zero(3), b.imm_float(1)}));
    }
    widths_ = own_widths_;
}

void OutputReplay::run() {
    begin();
    run_inlined({});
    b.flags = 0;
    if (info.stage != Stage::geometry)
        leave_outputs();
}

Value OutputReplay::instr(Id id) {
    const Instr& old = source[id];
    if (old.op == Op::store_output) {
        hold(old.io.slot, map(old.src[0]), old.io.component);
        return {};
    }
    if (old.op == Op::emit_vertex) {
        leave_outputs();
        widths_ = own_widths_;
    }
    return copy(id);
}

Value OutputReplay::output(unsigned slot) {
    return has_output(slot) ? b.get(held_[slot]) : b.vec({b.zero(3), b.imm_float(1)});
}

void OutputReplay::hold(unsigned slot, Value value, unsigned first) {
    const Value old = output(slot);
    std::array<Value, 4> parts;
    for (unsigned lane = 0; lane < 4; ++lane)
        parts[lane] =
            lane - first < value.components() ? b.channel(value, lane - first) : b.channel(old, lane);
    b.set(held_[slot], b.vec(parts));
}

void OutputReplay::set_output(unsigned slot, Value value) {
    if (held_[slot] == Local::none)
        held_[slot] = b.local(4);
    hold(slot, value, 0);
    widths_[slot] = value.components();
}

void OutputReplay::store_outputs() {
    for (unsigned slot = 0; slot < max_io_slots; ++slot) {
        if (has_output(slot))
            b.store_output(b.channels(output(slot), 0, widths_[slot]), slot);
    }
}

} // namespace tepui::nir
