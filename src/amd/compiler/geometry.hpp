#pragma once
// Geometry shaders, as the hardware runs them without primitive shaders. One wave shades some vertices into
// shared memory, and then runs the geometry shader for their primitives. That writes to a ring in memory,
// from which a shader in the vertex stage copies each emitted vertex to the rasteriser.

#include "amd/compiler/compiler.hpp"
#include "compiler/nir/shader.hpp"

#include <memory>

namespace tepui::amd::compiler {

// What the waves are launched with, which these shaders read as inputs.
enum LaunchInput : uint8_t {
    launch_lane = 32,
    launch_wave_info, // the vertices in byte 0, the primitives in byte 1
    launch_ring_offset,
    launch_corners, // where each of the primitive's vertices is in shared memory: six halves, in words
    launch_primitive_id,
    launch_copied_word, // where the vertex to copy starts in the ring
};

// The storage buffer that stands for Table::ring. No program has as many.
inline constexpr uint8_t ring_slot = nir::max_buffer_slots - 1;

// Fills in `layout` too.
std::unique_ptr<nir::Shader> merge_stages(const nir::Shader& vertex, const nir::Shader& geometry,
                                          Launch::Geometry& layout);
std::unique_ptr<nir::Shader> make_copy_shader(const nir::ShaderInfo& geometry);

} // namespace tepui::amd::compiler
