// Questions about deref chains. A chain starts at a variable, a parameter, or a cast of a plain value.
#pragma once

#include "compiler/nir/builder.hpp"

namespace tepui::nir {

// How the memory of one chain lies to that of another.
enum class Overlap : uint8_t { disjoint, may_alias, equal, contains, contained };

// A view of a function, which may be one that a Builder is still writing.
class Derefs {
public:
    Derefs(const Shader& shader, const Function& function) : shader_(shader), function_(function) {}
    explicit Derefs(const Shader& shader) : Derefs(shader, shader.main()) {}
    explicit Derefs(const Builder& builder) : Derefs(builder.shader(), builder.function()) {}

    const Function& function() const { return function_; }
    const Type* type(Value deref) const { return shader_.types[function_.def(deref).deref.type]; }
    Mode mode(Value deref) const { return function_.def(deref).deref.mode; }
    // Takes any value, or none.
    bool is_chain(Value value) const {
        const Instr& instr = function_.def(value);
        return is_deref(instr.op) || (instr.op == Op::param && instr.deref.type != 0);
    }

    // None for a root.
    Value parent(Value deref) const {
        const Value source = function_.def(deref).src[0];
        return is_chain(source) ? source : Value();
    }
    Value root(Value deref) const;
    unsigned depth(Value deref) const; // 0 for a root
    Value ancestor(Value deref, unsigned at_depth) const;

    // The root's variable; null if the root is something else.
    const Variable* variable(Value deref) const;
    std::optional<uint32_t> variable_id(Value deref) const;

    // The index that picks a component, if the last step goes into a vector.
    Value component_index(Value deref) const;
    // The chain without such a step.
    Value whole_vector(Value deref) const { return component_index(deref) ? parent(deref) : deref; }
    // Whether the last step has a constant index past a known length.
    bool steps_out_of_bounds(Value deref) const;

    // `contains` means that `a` holds all of `b`.
    Overlap compare(Value a, Value b) const;

private:
    Overlap compare_roots(Value a, Value b) const;
    Overlap compare_steps(Value a, Value b) const;
    bool is_restrict(Value deref) const;

    const Shader& shader_;
    const Function& function_;
};

// The steps of `deref` below its ancestor `old_base`, taken from `new_base` instead.
Value rebase_deref(Builder& b, Value deref, Value old_base, Value new_base);

// A member of a record, or an element of an array or matrix.
Value child_deref(Builder& b, Value parent, uint32_t index);
inline uint32_t child_count(const Type* type) {
    return type->is_record() ? static_cast<uint32_t>(type->fields.size()) : type->length;
}

// Calls visit(to, from) for each scalar or vector that a copy moves.
template <class Visit>
void for_each_copied_leaf(Builder& b, Value to, Value from, const Visit& visit) {
    const Type* type = b.type_of(to);
    if (type->is_leaf())
        return visit(to, from);
    for (uint32_t i = 0; i < child_count(type); ++i) {
        const Value to_child = child_deref(b, to, i);
        for_each_copied_leaf(b, to_child, child_deref(b, from, i), visit);
    }
}

} // namespace tepui::nir
