// Bounds on every 32-bit value, read as a float and as a signed integer. One bound covers all components.
// Nothing is assumed: NaN, infinity, flushed denormals and wrapping are all allowed for.
#pragma once

#include "compiler/nir/shader.hpp"

#include <limits>

namespace tepui::nir {

struct FloatRange {
    float low = -std::numeric_limits<float>::infinity();
    float high = std::numeric_limits<float>::infinity();
    bool maybe_nan = true; // the other fields describe what is not NaN
    bool integral = false;

    static FloatRange of(uint32_t bits);
    bool operator==(const FloatRange&) const = default;
};

struct IntRange {
    int32_t low = std::numeric_limits<int32_t>::min();
    int32_t high = std::numeric_limits<int32_t>::max();

    static IntRange of(uint32_t bits) { return {static_cast<int32_t>(bits), static_cast<int32_t>(bits)}; }
    bool operator==(const IntRange&) const = default;
};

class Ranges {
public:
    explicit Ranges(const Function& function);

    FloatRange as_float(Value value) const;
    IntRange as_int(Value value) const;

private:
    template <class Range>
    Range lookup(Value value, const std::vector<Range>& table) const;
    void join(Id id, std::span<const Value> values);
    FloatRange float_result(const Instr& instr) const;
    IntRange int_result(const Instr& instr) const;

    const Function& function_;
    std::vector<FloatRange> floats_;
    std::vector<IntRange> ints_;
};

// The result of a comparison, if the ranges settle it. Other opcodes give nothing.
std::optional<bool> decide(Op comparison, FloatRange a, FloatRange b);
std::optional<bool> decide(Op comparison, IntRange a, IntRange b);

} // namespace tepui::nir
