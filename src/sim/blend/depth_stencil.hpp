// The depth and stencil tests of one sample.
#pragma once

#include "sim/texel/texel.hpp"

#include <array>
#include <optional>

namespace tepui::sim {

// unorm24 is the low part of a word.
enum class DepthFormat : uint8_t { unorm16, unorm24, float32 };

enum class StencilAction : uint8_t {
    keep,
    zero,
    ones,
    reference,
    operand,
    add_clamp,
    subtract_clamp,
    invert,
    add_wrap,
    subtract_wrap,
};

struct StencilFace {
    Compare compare = Compare::always;
    StencilAction on_fail = StencilAction::keep;
    StencilAction on_depth_fail = StencilAction::keep;
    StencilAction on_pass = StencilAction::keep;
    uint8_t reference = 0;
    uint8_t operand = 1; // what is added or subtracted
    uint8_t read_mask = 0xff;
    uint8_t write_mask = 0xff;

    bool writes() const;
};

struct DepthTest {
    DepthFormat format = DepthFormat::unorm24;
    Compare compare = Compare::always;
    bool write = false;
    std::optional<std::array<float, 2>> bounds; // that the stored depth must lie in
};

// Tests and updates a sample. A null pointer turns its test off.
bool test_sample(const DepthTest& test, uint8_t* depth, float z, const StencilFace& face, uint8_t* stencil);

} // namespace tepui::sim
