// Dirty groups, and what the topics tell each other when they derive their part of a draw.
#pragma once

#include <span>

#include "compiler/glsl/reflection.hpp"
#include "gallium/pipe/state.hpp"
#include "gl/types.hpp"

namespace tepui::gl {

// Groups of GL state that have changed since the pipe's state was derived from them. A group that can't be
// drawn with stays dirty, so a draw with no dirty group needs no validation.
enum class Dirty : uint8_t {
    framebuffer, // implies all that depends on DrawTarget
    variant,     // the state that goes into shaders
    program,     // implies all that depends on ActiveShaders
    current_values,
    state_uniforms, // the state that shaders read
    modelview,      // a part of it
    textures,
    images,
    uniform_buffers,
    storage_buffers,
    vertex_array,
    feedback,
    viewport,
    scissor,
    rasterizer,
    depth_stencil,
    blend,
    blend_color,
    multisample,
    fast_draw,
    count,
};
using DirtyMask = Flags<Dirty>;
inline constexpr DirtyMask all_dirty = DirtyMask::from_bits((1U << static_cast<unsigned>(Dirty::count)) - 1);

enum class Work : uint8_t { draw, dispatch };

// The draw framebuffer, beyond what pipe::Framebuffer says.
struct DrawTarget {
    bool flipped = false; // GL's row 0 is the last in memory
    bool has_depth = false;
    bool has_stencil = false;
    bool multisampled = false;
    bool converts_srgb = false;
    bool has_wide_colors = false; // beyond zero to one
    bool has_float_colors = false;
    bool has_integer_alpha = false; // in draw buffer 0, so that it says nothing of coverage
    uint16_t layers = 1;
    uint8_t padded_alpha = 0; // bit n: colour target n stores an alpha that GL's format lacks
    uint8_t unblendable = 0;  // likewise: it holds signed-normalised values, which the GPU can't blend
    bool operator==(const DrawTarget&) const = default;
};

// A sampler or image uniform.
struct UnitSlot {
    glsl::ValueType type;
    uint8_t unit = 0;
    bool is_used = true; // an active array or structure may hold others
};

// A uniform block, storage block or atomic counter buffer.
struct BlockSlot {
    uint16_t binding = 0;
    bool atomic_counters = false;
    uint32_t size = 0;
};

// The program or pipeline in use. The spans are indexed by pipe slot, and point into the program.
struct ActiveShaders {
    uint32_t attributes = 0; // the locations that the vertex shader reads
    bool reads_vertex_id = true;
    glsl::AttributeSources sources = glsl::generic_sources;
    std::span<const UnitSlot> samplers;
    std::span<const UnitSlot> images;
    std::span<const BlockSlot> uniform_blocks;
    std::span<const BlockSlot> storage_blocks;
    std::span<const uint8_t> buffer_textures; // what further storage buffers stand for: see buffer_in_slot()
};

// What transform feedback captures from the vertex stage in use.
struct FeedbackLayout {
    Object* program = nullptr;
    std::array<uint32_t, pipe::max_stream_output_buffers> strides = {}; // bytes; zero for an unused buffer
};

// What a draw may do without the slow path. Valid while no group is dirty.
struct FastDraw {
    uint16_t direct_modes = 0;                  // that the pipe takes as they are
    uint16_t array_modes = 0;                   // bit n: mode n
    std::array<uint16_t, 3> element_modes = {}; // likewise, for indices of one, two and four bytes
    bool restart = false;
    pipe::Buffer* indices = nullptr;
    size_t index_bytes = 0;
};

} // namespace tepui::gl
