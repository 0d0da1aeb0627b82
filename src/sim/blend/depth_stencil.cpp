#include "sim/blend/depth_stencil.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace tepui::sim {
namespace {

uint8_t after_action(StencilAction action, const StencilFace& face, uint8_t value) {
    switch (action) {
    case StencilAction::keep: return value;
    case StencilAction::zero: return 0;
    case StencilAction::ones: return 0xff;
    case StencilAction::reference: return face.reference;
    case StencilAction::operand: return face.operand;
    case StencilAction::add_clamp: return std::min(value + face.operand, 0xff);
    case StencilAction::subtract_clamp: return std::max(value - face.operand, 0);
    case StencilAction::invert: return ~value;
    case StencilAction::add_wrap: return value + face.operand;
    default: return value - face.operand;
    }
}

bool test_stencil(const StencilFace& face, uint8_t& value, bool depth_passes) {
    const bool passes = holds(face.compare, face.reference & face.read_mask, value & face.read_mask);
    const StencilAction action = !passes ? face.on_fail : depth_passes ? face.on_pass : face.on_depth_fail;
    const uint8_t changed = (after_action(action, face, value) ^ value) & face.write_mask;
    if (changed)
        value ^= changed;
    return passes;
}

// `Most` stands for 1.0; it is zero for floats.
template <class Stored, uint32_t Most>
bool test_as(const DepthTest& test, uint8_t* depth, float z, const StencilFace& face, uint8_t* stencil) {
    const auto quantize = [](float value) {
        return Most ? static_cast<Stored>(std::lrint(saturate<double>(value, 0, 1) * Most))
                    : static_cast<Stored>(value);
    };
    Stored stored{};
    std::memcpy(&stored, depth, sizeof stored);
    if constexpr (Most != 0)
        stored &= Most;
    if (test.bounds && (stored < quantize((*test.bounds)[0]) || stored > quantize((*test.bounds)[1])))
        return false;
    const Stored incoming = quantize(z);
    const bool passes = holds(test.compare, incoming, stored);
    if ((stencil && !test_stencil(face, *stencil, passes)) || !passes)
        return false;
    if (test.write)
        std::memcpy(depth, &incoming, sizeof incoming);
    return true;
}

} // namespace

bool StencilFace::writes() const {
    constexpr auto keep = StencilAction::keep;
    return write_mask && (on_fail != keep || on_depth_fail != keep || on_pass != keep);
}

bool test_sample(const DepthTest& test, uint8_t* depth, float z, const StencilFace& face, uint8_t* stencil) {
    if (!depth)
        return !stencil || test_stencil(face, *stencil, true);
    switch (test.format) {
    case DepthFormat::unorm16: return test_as<uint16_t, 0xffff>(test, depth, z, face, stencil);
    case DepthFormat::unorm24: return test_as<uint32_t, 0xffffff>(test, depth, z, face, stencil);
    default: return test_as<float, 0>(test, depth, z, face, stencil);
    }
}

} // namespace tepui::sim
