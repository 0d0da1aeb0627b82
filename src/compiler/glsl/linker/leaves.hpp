// GL lists a variable by its leaves: each basic or opaque member, or array of such, under its full name.
#pragma once

#include "compiler/nir/type.hpp"
#include "util/text.hpp"

namespace tepui::glsl {

struct Leaf {
    const nir::Type* type;
    nir::Layout layout = {};
    uint32_t offset = 0; // bytes, in that layout

    const nir::Type* element() const { return type->without_arrays(); }
    uint32_t elements() const { return type->is_array() ? type->length : 1; }
};

inline bool is_array_of_aggregates(const nir::Type* type) {
    return type->is_array() && (type->element->is_array() || type->element->is_record());
}

// Calls `visit(leaf)` in declaration order, with `name` extended to the leaf's. Stops if that returns false.
template <class Visit>
bool for_each_leaf(std::string& name, const Leaf& part, const Visit& visit) {
    const size_t length = name.size();
    const auto descend = [&](const Leaf& inner) {
        const bool go_on = for_each_leaf(name, inner, visit);
        name.resize(length);
        return go_on;
    };
    if (is_array_of_aggregates(part.type)) {
        for (uint32_t i = 0; i < part.type->length; ++i) {
            append(name, "[{}]", i);
            if (!descend({part.type->element, part.layout, part.offset + i * part.type->stride(part.layout)}))
                return false;
        }
        return true;
    }
    for (const nir::Field& field : part.type->fields) {
        name.append(length > 0 ? "." : "").append(field.name);
        if (!descend({field.type, field.layout(part.layout), part.offset + field.offset(part.layout)}))
            return false;
    }
    return part.type->is_record() || visit(part);
}

// The product of an array's lengths; 1 for any other type.
inline uint64_t count_elements(const nir::Type* type) {
    return type->is_array() ? type->length * count_elements(type->element) : 1;
}

} // namespace tepui::glsl
