// A wave, as those who launch it see it: its registers on the way in, and its exports on the way out.
#pragma once

#include "amd/hw/instruction.hpp"

#include <array>
#include <cstring>
#include <functional>

namespace tepui::amd::sim {

inline constexpr unsigned max_lanes = 64;
using LaneMask = uint64_t;
using Lanes = uint32_t[max_lanes]; // one VGPR

enum class ShaderStage : uint8_t { vertex, geometry, pixel, compute };

// A channel of an attribute at a primitive's first vertex, and its differences to the other two.
struct Plane {
    float p0, p10, p20;
};

struct ExportedData {
    alignas(64) Lanes channels[4]; // if compressed, the first two hold two halves each
    LaneMask lanes;
    uint8_t enable; // of all exports to this target
    bool compressed;
};

struct Wave {
    alignas(64) Lanes vgpr[256];
    uint32_t sgpr[operand::zero]; // by operand code, so with VCC, M0 and EXEC

    // Pixel shaders. Each quad has four planes for each attribute; M0 must hold `primitive_mask`.
    std::array<const Plane*, max_lanes / 4> planes{};
    unsigned attribute_count = 0;
    uint32_t primitive_mask = 0;

    // Geometry shaders: called with the constant of each s_sendmsg.
    std::function<void(uint32_t message)> on_message;

    uint64_t exported = 0; // a bit for each target
    LaneMask valid = 0;    // the pixels that were not discarded
    ExportedData exports[export_target::count];

    LaneMask exec() const {
        LaneMask lanes = 0;
        std::memcpy(&lanes, &sgpr[operand::exec], sizeof lanes);
        return lanes;
    }
};

} // namespace tepui::amd::sim
