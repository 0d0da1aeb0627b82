// What a linked program shows of itself. The shape is that of the program interface queries: one list of
// resources for each interface. Every older query (glGetActiveUniform and the like) is a view of these lists.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/nir/info.hpp"

namespace tepui::glsl {

enum class ValueKind : uint8_t { float32, int32, uint32, boolean, sampler, image, atomic_counter };
enum class TextureShape : uint8_t { d1, d2, d3, cube, rect, buffer, multisample, external };

// A type that is neither an array nor a structure.
struct ValueType {
    ValueKind kind = ValueKind::float32;
    uint8_t rows = 1;
    uint8_t columns = 1;
    // Samplers and images only.
    ValueKind texel = ValueKind::float32;
    TextureShape shape = TextureShape::d1;
    bool arrayed = false;
    bool shadow = false;

    bool is_opaque() const { return kind >= ValueKind::sampler; }
    bool operator==(const ValueType&) const = default;
};

enum class Interface : uint8_t {
    uniform,
    uniform_block,
    atomic_counter_buffer,
    input,
    output,
    feedback_varying,
    buffer_variable,
    storage_block,
};
inline constexpr size_t interface_count = 8;

// A run of one of the reflection's pools.
struct Range {
    uint32_t first = 0;
    uint32_t count = 0;
};

// A variable or block. Properties hold the values that GL reports: -1 where one does not apply.
struct Resource {
    Range name; // an array's ends in "[0]"
    ValueType type;
    bool is_array = false;
    bool row_major = false;
    bool is_per_patch = false;
    uint8_t stages = 0;       // bit N: stage N refers to it
    bool has_binding = false; // without one, every sampler or image of an array starts at unit 0
    uint8_t blend_index = 0;  // fragment outputs: the dual-source index
    uint32_t array_size = 1;  // 0 for a buffer variable of unsized length
    int32_t location = -1;

    // Members of blocks, atomic counters and captured varyings.
    int32_t block = -1; // index of the block, atomic counter buffer or feedback buffer
    int32_t offset = -1;
    int32_t array_stride = -1;
    int32_t matrix_stride = -1;
    uint32_t top_level_array_size = 1;
    uint32_t top_level_array_stride = 0;

    // Blocks and atomic counter buffers. Samplers and images have a binding too: their first unit.
    uint32_t binding = 0;

    uint32_t data_size = 0;
    Range members;

    // Where the shaders find it. A plain uniform: its byte offset in the constants, with a stride of 16 for
    // columns and elements. A sampler, image or buffer: its first slot.
    uint32_t storage = 0;
};

// GL state that shaders read as uniforms. The GL layer keeps each at its offset in the constants.
enum class StateKind : uint32_t {
    depth_range,      // vec4(near, far, far - near, 0)
    window_transform, // vec4 t: gl_FragCoord.y is y * t.x + t.y, and gl_PointCoord.y is y * t.z + t.w
    window_from_top,  // likewise, for a gl_FragCoord whose origin is the upper left
    clip_enables,     // vec4 whose x is a whole number, with a bit for each clip distance that is enabled
    compatibility,    // the built-in uniform of that name
};

struct StateUniform {
    StateKind kind = StateKind::depth_range;
    uint32_t offset = 0;
    Range name;
};

// How much of each kind of storage a program takes.
struct SlotCounts {
    uint32_t constants = 0; // bytes, a multiple of 16
    uint32_t samplers = 0;
    uint32_t images = 0;
    uint32_t uniform_buffers = 0;
    uint32_t storage_buffers = 0; // the storage blocks, then the atomic counter buffers
};

// For each location that a vertex shader reads, the nir::AttribSlot that feeds it.
using AttributeSources = std::array<uint8_t, 16>;
inline constexpr AttributeSources generic_sources = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};

struct ProgramFacts {
    uint32_t stages = 0;            // bit N: it has stage N
    uint32_t attributes = 0;        // the locations that the vertex shader reads
    nir::TextureMask samplers_used; // by slot; an active array or structure may hold others
    AttributeSources attribute_sources = generic_sources;
    uint32_t builtin_outputs = 0; // the nir::VaryingSlots that the last stage before the rasteriser writes
    uint32_t builtin_inputs = 0;  // and those that the fragment shader reads
    nir::ShaderInfo::Geometry geometry;
    nir::ShaderInfo::Tessellation tessellation;
    SlotCounts slots;
    std::array<uint32_t, 3> local_size = {};
    std::array<uint32_t, 4> feedback_strides = {}; // bytes; zero for an unused buffer
    uint8_t varying_vectors = 0; // at most, between any two stages, without the built-in ones
    bool feedback_interleaved = true;
    bool separable = false;
    bool reads_vertex_id = false;
    bool has_flat_inputs = false;
    bool reads_facing = false;

    bool has(nir::Stage stage) const { return stages >> static_cast<unsigned>(stage) & 1; }
    bool makes_primitives() const { return has(nir::Stage::geometry) || has(nir::Stage::tess_eval); }
    bool makes_vertices() const {
        return has(nir::Stage::vertex) || has(nir::Stage::tess_eval) || has(nir::Stage::geometry);
    }
};

struct Reflection {
    ProgramFacts facts;
    std::array<std::vector<Resource>, interface_count> interfaces;
    std::string names;
    std::vector<uint32_t> members; // indices into the uniforms or the buffer variables

    std::vector<uint32_t> constants; // the default block's first contents; true is 1
    std::vector<StateUniform> state;
    std::vector<Range> idle_locations; // those that the source gives to inactive uniforms

    std::vector<Resource>& list(Interface interface) { return interfaces[static_cast<size_t>(interface)]; }
    const std::vector<Resource>& list(Interface interface) const {
        return interfaces[static_cast<size_t>(interface)];
    }
    std::string_view text(Range range) const { return {names.data() + range.first, range.count}; }
    std::span<const uint32_t> members_of(const Resource& block) const {
        return {members.data() + block.members.first, block.members.count};
    }
};

} // namespace tepui::glsl
