// How far a deref chain reaches from its root, or from another of its links. Casts add nothing.
#pragma once

#include "compiler/nir/analysis/derefs.hpp"

namespace tepui::nir {

enum class Unit : uint8_t {
    bytes,      // under a Layout
    scalars,    // packed, as in an initialiser
    components, // of I/O, where each vector takes a slot of four
    resources,  // samplers, images or blocks
};

struct Measure {
    Unit unit = Unit::bytes;
    Layout layout{}; // at `from`
    Value from{};    // the root, if none
};

struct Offset {
    uint32_t constant = 0;
    Value dynamic{};               // to be added; none if every index is constant
    uint32_t strides = 0;          // of the dynamic part, or-ed together: this gives its alignment
    Layout layout{};               // of what the chain reaches
    uint32_t component_stride = 4; // in bytes; greater in a column of a row-major matrix
};

// In units other than bytes, a constant index out of bounds counts as the last element.

// Empty if an index is not constant.
std::optional<uint32_t> constant_offset(const Derefs& derefs, Value deref, const Measure& measure);
// `deref` is one of the builder's values.
Offset build_offset(Builder& b, Value deref, const Measure& measure);

} // namespace tepui::nir
