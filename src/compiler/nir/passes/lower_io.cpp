// Inputs and outputs become slots and components. Each vector of a variable takes one slot, from the
// variable's own component on; clip distances and tight varyings are packed four scalars to a slot.
#include "compiler/nir/analysis/offsets.hpp"
#include "compiler/nir/passes/lower_access.hpp"

namespace tepui::nir {
namespace {

// The members of a built-in block each have a slot of their own.
bool is_builtin_block(const Variable& variable) {
    return variable.builtin && variable.type->without_arrays()->base == BaseType::block;
}

bool is_clip_distance(const Shader& shader, Mode mode, int slot) {
    const Stage other_side = mode == Mode::input ? Stage::vertex : Stage::fragment;
    return slot == varying_clip_distance0 && shader.stage() != other_side;
}

Qualifiers member_qualifiers(const Field& field, const Qualifiers& outer) {
    Qualifiers member = field.qualifiers;
    if (member.interpolation == Interpolation::none)
        member.interpolation = outer.interpolation;
    if (member.sampling == Sampling::center)
        member.sampling = outer.sampling;
    member.invariant |= outer.invariant;
    return member;
}

class SlotDescriber {
public:
    SlotDescriber(Shader& shader, Mode mode)
        : shader_(shader), mode_(mode),
          slots_(mode == Mode::input ? shader.info.inputs : shader.info.outputs) {}

    void run() {
        for (const Variable& variable : shader_.variables) {
            if (!variable.type || variable.mode != mode_ || variable.qualifiers.patch)
                continue;
            const Type* type = vertex_type(shader_.stage(), variable);
            if (variable.is_tight && variable.slot >= 0) {
                describe_tight(variable, type);
                continue;
            }
            if (!is_builtin_block(variable)) {
                describe_from(variable.slot, type, variable.qualifiers);
                continue;
            }
            for (const Field& field : type->fields)
                describe_from(field.qualifiers.location, field.type, field.qualifiers);
        }
    }

private:
    // All its vectors are alike.
    void describe_tight(const Variable& variable, const Type* type) {
        const unsigned end = variable.slot + div_round_up(variable.component + type->scalars, 4U);
        Qualifiers qualifiers = variable.qualifiers;
        for (type = type->without_arrays(); type->is_record(); type = type->fields[0].type->without_arrays())
            qualifiers = member_qualifiers(type->fields[0], qualifiers);
        for (next_ = variable.slot; next_ < std::min(end, max_io_slots);)
            describe_slot(type->base, qualifiers);
    }

    void describe_from(int first, const Type* type, const Qualifiers& qualifiers) {
        next_ = first;
        if (is_clip_distance(shader_, mode_, first))
            shader_.info.clip_distances = std::max<uint32_t>(shader_.info.clip_distances, type->length);
        else if (first >= 0)
            describe(type, qualifiers);
    }

    void describe(const Type* type, const Qualifiers& qualifiers) {
        if (type->is_leaf())
            return describe_slot(type->base, qualifiers);
        for (uint32_t i = 0; i < type->length && next_ < max_io_slots; ++i)
            describe(type->element, qualifiers);
        for (const Field& field : type->fields)
            describe(field.type, member_qualifiers(field, qualifiers));
    }

    void describe_slot(BaseType base, const Qualifiers& qualifiers) {
        if (next_ >= max_io_slots)
            return;
        IoSlot& slot = slots_[next_];
        const bool shared = std::exchange(described_[next_++], true);
        slot.type = shared && slot.type != base ? BaseType::uint32 : base;
        slot.interpolation = qualifiers.interpolation;
        slot.sampling = qualifiers.sampling;
        slot.invariant = qualifiers.invariant || (shared && slot.invariant);
        slot.relaxed = qualifiers.relaxed() && (!shared || slot.relaxed);
    }

    Shader& shader_;
    Mode mode_;
    std::array<IoSlot, max_io_slots>& slots_;
    std::array<bool, max_io_slots> described_{};
    unsigned next_ = 0;
};

struct IoPlace {
    int slot = -1; // none, if negative
    unsigned component = 0;
    Value vertex{};
    Value start{}; // the link of the chain that is at the variable's or member's first slot
};

IoPlace locate_io(const Builder& b, Value deref) {
    const Derefs derefs(b);
    const Variable& variable = *derefs.variable(deref);
    IoPlace place{.slot = variable.slot};
    unsigned depth = 0;
    if (is_per_vertex(b.shader().stage(), variable))
        place.vertex = b.def(derefs.ancestor(deref, ++depth)).src[1];
    if (is_builtin_block(variable)) {
        const Instr& member = b.def(derefs.ancestor(deref, ++depth));
        place.slot = derefs.type(member.src[0])->fields[member.deref.index].qualifiers.location;
    }
    place.start = derefs.ancestor(deref, depth);
    if (place.slot < 0)
        return place;

    const Unit unit = variable.is_tight || is_clip_distance(b.shader(), variable.mode, place.slot)
                          ? Unit::scalars
                          : Unit::components;
    const uint32_t offset =
        variable.component + constant_offset(derefs, deref, {.unit = unit, .from = place.start}).value_or(0);
    place.slot += static_cast<int>(offset / 4);
    place.component = offset % 4;
    return place;
}

Value load_vector(Builder& b, Value deref) {
    const Derefs derefs(b);
    const IoPlace place = locate_io(b, deref);
    const Shape shape = shape_of(derefs.type(deref));
    const Variable& variable = *derefs.variable(deref);
    const Op op = variable.qualifiers.patch      ? Op::load_patch
                  : variable.mode == Mode::input ? Op::load_input
                                                 : Op::load_output;
    if (const unsigned room = 4 - place.component; place.slot >= 0 && shape.components > room)
        return b.vec({b.io(op, room, place.slot, place.component, place.vertex),
                      b.io(op, shape.components - room, place.slot + 1, 0, place.vertex)});
    if (place.slot >= 0)
        return b.io(op, shape, place.slot, place.component, place.vertex);

    const std::span<const uint32_t> words = variable.initializer;
    const uint32_t first =
        constant_offset(derefs, deref, {.unit = Unit::scalars, .from = place.start}).value_or(0);
    Constant bits{};
    if (first + shape.components <= words.size())
        std::copy_n(&words[first], shape.components, bits.begin());
    return b.constant(shape, bits);
}

Value mask_clip_distance(Builder& b, Value distance, unsigned index, int32_t clip_enables) {
    Instr::Memory where{};
    where.base = clip_enables;
    const Value bit = b.iand(b.f2u(b.memory(Op::load_uniform, 1, where)), b.imm_uint(1U << index));
    return b.bcsel(b.ine(bit, b.imm_uint(0)), distance, b.imm_float(0));
}

} // namespace

void describe_io_slots(Shader& shader) {
    SlotDescriber(shader, Mode::input).run();
    SlotDescriber(shader, Mode::output).run();
}

Value lower_io(Builder& b, const Instr& access, int32_t clip_enables) {
    const Derefs derefs(b);
    const Value deref = access.src[0];
    if (access.op == Op::load_deref) {
        const Value whole = load_vector(b, derefs.whole_vector(deref));
        const Value index = derefs.component_index(deref);
        return index ? b.extract(whole, index) : whole;
    }
    const IoPlace place = locate_io(b, deref);
    if (place.slot < 0)
        return {};
    Value value = access.src[1];
    if (clip_enables >= 0 && (place.slot == varying_clip_distance0 || place.slot == varying_clip_distance1)) {
        const unsigned index = (place.slot - varying_clip_distance0) * 4 + place.component;
        if (const int32_t copy = derefs.variable(deref)->captured_slot; copy >= 0)
            b.store_output(value, copy + index / 4, index % 4);
        value = mask_clip_distance(b, value, index, clip_enables);
    }
    const Op op = derefs.variable(deref)->qualifiers.patch ? Op::store_patch : Op::store_output;
    for_each_run(access.memory.write_mask, [&](unsigned first, unsigned count) {
        const unsigned start = place.component + first, here = std::min(count, 4 - start % 4);
        b.io(op, {}, place.slot + start / 4, start % 4, b.channels(value, first, here));
        if (here < count)
            b.io(op, {}, place.slot + 1, 0, b.channels(value, first + here, count - here));
    });
    return {};
}

} // namespace tepui::nir
