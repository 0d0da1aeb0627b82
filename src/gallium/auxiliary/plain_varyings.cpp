#include "gallium/auxiliary/plain_varyings.hpp"

#include "compiler/nir/output_replay.hpp"
#include "util/bits.hpp"

namespace tepui::aux {
namespace {

using nir::Value;

constexpr uint64_t clip_slots = 3 << nir::varying_clip_distance0;

uint64_t slots_without_perspective(const nir::ShaderInfo& fragment) {
    uint64_t slots = 0;
    for (const unsigned slot : SetBits(fragment.inputs_read))
        slots |= uint64_t{fragment.inputs[slot].interpolation == nir::Interpolation::noperspective} << slot;
    return slots;
}

class WeighOutputs : public nir::OutputReplay {
public:
    WeighOutputs(nir::Builder& builder, const nir::Function& function, uint64_t slots)
        : OutputReplay(builder, function), slots_(slots) {}

private:
    void leave_outputs() override {
        for (const unsigned slot : SetBits(slots_ & info.outputs_written))
            set_output(slot, b.fmul(output(slot), b.channel(output(nir::varying_position), 3)));
        store_outputs();
    }

    const uint64_t slots_;
};

class ClipAndUnweigh : public nir::OutputReplay {
public:
    ClipAndUnweigh(nir::Builder& builder, const nir::Function& function, const nir::ShaderInfo& vertex)
        : OutputReplay(builder, function), vertex_(vertex), weighed_(slots_without_perspective(info)) {
        for (const unsigned slot : SetBits(weighed_))
            info.inputs[slot].interpolation = nir::Interpolation::smooth;
    }

private:
    void begin() override {
        for (const unsigned slot : SetBits(vertex_.outputs_written & clip_slots)) {
            const unsigned written = vertex_.outputs[slot].components;
            const Value distances = b.load_input(std::bit_width(written), slot);
            Value least = b.channel(distances, std::countr_zero(written));
            for (const unsigned lane : SetBits(written & (written - 1)))
                least = b.fmin(least, b.channel(distances, lane));
            b.discard(b.flt(least, b.imm_float(0)));
        }
    }

    Value instr(nir::Id id) override {
        const Value value = OutputReplay::instr(id);
        if (source[id].op != nir::Op::load_input || (weighed_ >> source[id].io.slot & 1) == 0)
            return value;
        return b.fmul(value, b.load_system_value(nir::SystemValue::frag_coord)[3]);
    }

    const nir::ShaderInfo& vertex_;
    const uint64_t weighed_;
};

} // namespace

bool has_plain_varyings(const nir::ShaderInfo& vertex, const nir::ShaderInfo& fragment) {
    return (vertex.outputs_written & clip_slots) == 0 && slots_without_perspective(fragment) == 0;
}

void make_varyings_plain(nir::Shader& vertex, nir::Shader& fragment) {
    nir::rewrite_lowered<WeighOutputs>(vertex, slots_without_perspective(fragment.info));
    nir::rewrite_lowered<ClipAndUnweigh>(fragment, vertex.info);
}

} // namespace tepui::aux
