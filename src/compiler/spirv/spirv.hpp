// Translates linked, lowered NIR with gathered info into a SPIR-V module for Vulkan 1.3. Its entry point is
// "main".
//
// Set 0, binding 0 is the constants blob, unless that is in push constants (from offset 0). Everything else
// is in set 1, one descriptor at its kind's base plus its slot. Vertex inputs are at the location of their
// slot, and colour outputs at that of their draw buffer. Varyings are numbered by what the producer writes.
// Tessellation takes the origin of its domain to be the lower left.
#pragma once

#include "compiler/nir/stage.hpp"

#include <cstdint>
#include <string_view>
#include <vector>

namespace tepui::spirv {

struct Options {
    // The stage that feeds this one. Inputs are declared to match its outputs, and read as 0 if it has none.
    const nir::ShaderInfo* previous = nullptr;
    // The last stage before the rasteriser: captures transform feedback, and writes a point size of 1 if the
    // shader writes none.
    bool feeds_rasterizer = false;

    bool push_constants = false;
    uint32_t constants_bytes =
        0; // the size to declare for the blob; 0 for info.uniform_bytes. Rounded up to 16.

    uint32_t uniform_buffer_base = 0;
    uint32_t storage_buffer_base = 0;
    uint32_t texture_base = 0; // combined image samplers, or uniform texel buffers
    uint32_t image_base = 0;
    uint32_t max_uniform_buffer_bytes = 65536;

    uint32_t broadcast_colors = 1; // outputs that gl_FragColor goes to
    bool relaxed_precision = false;
};

// Why a valid shader can't be translated; empty if it can. What the GLSL linker gives always can.
std::string_view obstacle(const nir::Shader& shader);

// A vertex shader that reads gl_InstanceID needs the shaderDrawParameters feature.
std::vector<uint32_t> translate(const nir::Shader& shader, const Options& options);

} // namespace tepui::spirv
