#include "compiler/nir/analysis/derefs.hpp"

namespace tepui::nir {
namespace {

// After such a step, types no longer say which bytes a chain covers.
bool reinterprets(const Instr& step) {
    return step.op == Op::deref_cast || step.op == Op::deref_ptr_array;
}

} // namespace

Value Derefs::root(Value deref) const {
    while (const Value up = parent(deref))
        deref = up;
    return deref;
}

unsigned Derefs::depth(Value deref) const {
    unsigned steps = 0;
    while ((deref = parent(deref)))
        ++steps;
    return steps;
}

Value Derefs::ancestor(Value deref, unsigned at_depth) const {
    for (unsigned steps = depth(deref); steps > at_depth; --steps)
        deref = parent(deref);
    return deref;
}

std::optional<uint32_t> Derefs::variable_id(Value deref) const {
    const Instr& first = function_.def(root(deref));
    return first.op == Op::deref_var ? std::optional(uint32_t{first.deref.index}) : std::nullopt;
}

const Variable* Derefs::variable(Value deref) const {
    const std::optional<uint32_t> id = variable_id(deref);
    return id ? &shader_.variables[*id] : nullptr;
}

Value Derefs::component_index(Value deref) const {
    const Instr& step = function_.def(deref);
    return step.op == Op::deref_array && type(step.src[0])->is_leaf() ? step.src[1] : Value();
}

bool Derefs::steps_out_of_bounds(Value deref) const {
    const Instr& step = function_.def(deref);
    if (step.op != Op::deref_array || !function_.is_constant(step.src[1]))
        return false;
    const uint32_t length = type(step.src[0])->length;
    return length != 0 && function_.constant(step.src[1]) >= length;
}

bool Derefs::is_restrict(Value deref) const {
    const Variable* declared = variable(deref);
    return declared && (declared->qualifiers.access & access_restrict);
}

Overlap Derefs::compare_roots(Value a, Value b) const {
    const Instr& first = function_.def(a);
    const Instr& second = function_.def(b);
    if (first.op == second.op && first.payload == second.payload && first.src[0] == second.src[0])
        return Overlap::equal;
    if (first.op == Op::param || second.op == Op::param)
        return Overlap::may_alias;
    if (mode(a) != mode(b))
        return Overlap::disjoint;
    if (first.op != Op::deref_var || second.op != Op::deref_var)
        return Overlap::may_alias;
    // One buffer may be bound to two blocks.
    const bool may_share = mode(a) == Mode::storage_buffer && !is_restrict(a) && !is_restrict(b);
    return may_share ? Overlap::may_alias : Overlap::disjoint;
}

// As if both steps had the same parent.
Overlap Derefs::compare_steps(Value a, Value b) const {
    const Instr& first = function_.def(a);
    const Instr& second = function_.def(b);
    if (first.op != second.op)
        return Overlap::may_alias;
    if (first.op == Op::deref_cast)
        return first.payload == second.payload ? Overlap::equal : Overlap::may_alias;
    if (first.op == Op::deref_member)
        return first.deref.index == second.deref.index ? Overlap::equal : Overlap::disjoint;
    if (first.src[1] == second.src[1])
        return Overlap::equal;
    if (!function_.is_constant(first.src[1]) || !function_.is_constant(second.src[1]))
        return Overlap::may_alias;
    return function_.constant(first.src[1]) == function_.constant(second.src[1]) ? Overlap::equal
                                                                                 : Overlap::disjoint;
}

Overlap Derefs::compare(Value a, Value b) const {
    const unsigned depth_a = depth(a);
    const unsigned depth_b = depth(b);

    // The walk goes from the leaves up, so the last difference that it meets ends the common prefix.
    bool reinterpreted = false;
    for (unsigned steps = depth_a; steps > depth_b; --steps, a = parent(a))
        reinterpreted |= reinterprets(function_.def(a));
    for (unsigned steps = depth_b; steps > depth_a; --steps, b = parent(b))
        reinterpreted |= reinterprets(function_.def(b));

    bool reinterpreted_past_prefix = reinterpreted;
    bool apart = false;
    bool unsure = false;
    for (; a != b && parent(a); a = parent(a), b = parent(b)) {
        reinterpreted |= reinterprets(function_.def(a)) || reinterprets(function_.def(b));
        const Overlap step = compare_steps(a, b);
        if (step == Overlap::equal)
            continue;
        // Each element of an array of blocks is a binding of its own, at any offset of any buffer.
        const bool picks_buffer = mode(a) == Mode::storage_buffer && !is_restrict(a) &&
                                  type(a)->without_arrays()->base == BaseType::block;
        reinterpreted_past_prefix = reinterpreted || picks_buffer;
        (step == Overlap::disjoint ? apart : unsure) = true;
    }

    if (const Overlap roots = compare_roots(a, b); roots != Overlap::equal)
        return roots;
    if (reinterpreted_past_prefix)
        return Overlap::may_alias;
    if (apart || unsure)
        return apart ? Overlap::disjoint : Overlap::may_alias;
    if (depth_a == depth_b)
        return Overlap::equal;
    return depth_a < depth_b ? Overlap::contains : Overlap::contained;
}

Value rebase_deref(Builder& b, Value deref, Value old_base, Value new_base) {
    if (deref == old_base)
        return new_base;
    const Instr step = b.def(deref);
    const Value parent = rebase_deref(b, step.src[0], old_base, new_base);
    switch (step.op) {
    case Op::deref_member: return b.deref_member(parent, step.deref.index);
    case Op::deref_array: return b.deref_array(parent, step.src[1]);
    case Op::deref_ptr_array: return b.deref_ptr_array(parent, step.src[1]);
    default: return b.deref_cast(parent, b.type_of(deref), b.mode_of(parent));
    }
}

Value child_deref(Builder& b, Value parent, uint32_t index) {
    return b.type_of(parent)->is_record() ? b.deref_member(parent, index)
                                          : b.deref_array(parent, b.imm_uint(index));
}

} // namespace tepui::nir
