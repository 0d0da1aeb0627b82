// What a driver needs to know of a shader without reading its code: slots, resources and stage settings.
// Plain data. Fields marked "gathered" are set by gather_info(), the rest by the front end and the linker.
#pragma once

#include "compiler/nir/stage.hpp"

#include <array>
#include <bitset>
#include <cstdint>
#include <vector>

namespace tepui::nir {

enum class BaseType : uint8_t {
    float32,
    int32,
    uint32,
    boolean, // scalars, vectors and (float32 only) matrices
    void_type,
    sampler,
    image,
    atomic_counter,
    array,
    structure,
    block,
};

enum class Dim : uint8_t { d1, d2, d3, cube, rect, buffer, multisample, external };

// The kind of a sampler or an image.
struct SamplerKind {
    Dim dim = Dim::d1;
    bool arrayed : 4 = false; // the two fill one byte, so that instructions stay small
    bool shadow : 4 = false;
    BaseType result = BaseType::float32; // float32, int32 or uint32

    // Coordinates within one layer: the width of a gradient, and (but for cubes) of an offset.
    constexpr unsigned axes() const {
        return dim == Dim::d1 || dim == Dim::buffer ? 1 : dim == Dim::d3 || dim == Dim::cube ? 3 : 2;
    }
    constexpr unsigned texture_coords() const { return axes() + arrayed; }
    constexpr unsigned image_coords() const { return dim == Dim::cube ? 3 : texture_coords(); }
    constexpr unsigned size_components() const { return (dim == Dim::cube ? 2 : axes()) + arrayed; }
    bool operator==(const SamplerKind&) const = default;
};

// Numbered as in SPIR-V.
// clang-format off
enum class ImageFormat : uint8_t {
    none, rgba32f, rgba16f, r32f, rgba8, rgba8_snorm, rg32f, rg16f, r11f_g11f_b10f, r16f, rgba16, rgb10_a2,
    rg16, rg8, r16, r8, rgba16_snorm, rg16_snorm, rg8_snorm, r16_snorm, r8_snorm, rgba32i, rgba16i, rgba8i,
    r32i, rg32i, rg16i, rg8i, r16i, r8i, rgba32ui, rgba16ui, rgba8ui, r32ui, rgb10_a2ui, rg32ui, rg16ui,
    rg8ui, r16ui, r8ui,
};
// clang-format on

// One that GLSL ES lacks, and that SPIR-V needs a capability for.
constexpr bool is_extended(ImageFormat format) {
    using enum ImageFormat;
    return (format > rgba8_snorm && format < rgba32i) || (format > r32i && format < rgba32ui) ||
           format > r32ui;
}

// As the component of a tex_size, this asks instead for a mask of the channels that show a depth texture's
// value. GL answers it before a driver sees the shader.
inline constexpr uint8_t query_depth_channels = 1;

// Memory qualifiers, as a mask.
enum Access : uint8_t {
    access_coherent = 1,
    access_volatile = 2,
    access_restrict = 4,
    access_readonly = 8,
    access_writeonly = 16,
};

// `none` is smooth, except that the legacy colours then follow the shade model.
enum class Interpolation : uint8_t { none, smooth, flat, noperspective };
enum class Sampling : uint8_t { center, centroid, sample };

// A slot is four 32-bit components. Its meaning depends on the stage and the direction.
inline constexpr unsigned max_io_slots = 64;

// Vertex inputs.
enum AttribSlot : uint8_t {
    attrib_generic0 = 0, // to 15
    attrib_position = 16,
    attrib_normal,
    attrib_color0,
    attrib_color1,
    attrib_fog,
    attrib_edge_flag,
    attrib_tex0 = 24, // to 31
};

// Between stages. Clip distances are packed four to a slot.
enum VaryingSlot : uint8_t {
    varying_position,
    varying_point_size,
    varying_clip_distance0,
    varying_clip_distance1,
    varying_layer,
    varying_viewport,
    varying_primitive_id,
    varying_clip_vertex,
    varying_outer_levels, // these two are a patch's, whose slots lie apart from those of its vertices
    varying_inner_levels,
    varying_color0 = 16, // this and all later slots mean nothing to the rasteriser
    varying_color1,
    varying_back_color0,
    varying_back_color1,
    varying_fog,
    varying_tex0 = 24,     // to 31
    varying_generic0 = 32, // to 63
};

// Fragment outputs.
enum ResultSlot : uint8_t {
    result_color0 = 0,      // to 7
    result_dual_source = 8, // the second source of colour 0
    result_depth,
    result_sample_mask,
    result_stencil, // only in drivers' own shaders
};

enum class SystemValue : uint8_t {
    vertex_id,    // includes the first or base vertex
    instance_id,  // excludes the base instance
    primitive_id, // the geometry stage's gl_PrimitiveIDIn; the fragment stage reads varying_primitive_id
    invocation_id,
    frag_coord,
    front_facing,
    point_coord,
    sample_id,
    sample_position,
    sample_mask_in,
    helper_invocation,
    local_invocation_id,
    local_invocation_index,
    workgroup_id,
    num_workgroups,
    global_invocation_id,
    tess_coord,
    patch_vertices,
};
inline constexpr unsigned system_value_count = 18;

enum class Primitive : uint8_t {
    none,
    points,
    lines,
    lines_adjacency,
    triangles,
    triangles_adjacency,
    line_strip,
    triangle_strip,
};

constexpr unsigned vertex_count(Primitive input) {
    constexpr std::array<uint8_t, 8> counts = {0, 1, 2, 4, 3, 6, 2, 3};
    return counts[static_cast<unsigned>(input)];
}

inline constexpr unsigned max_patch_vertices = 32;
enum class Domain : uint8_t { none, triangles, quads, isolines };
enum class PointSpacing : uint8_t { none, equal, fractional_even, fractional_odd };
enum class Winding : uint8_t { none, ccw, cw };

struct IoSlot {
    uint8_t components = 0;            // gathered: mask of those read or written
    BaseType type = BaseType::float32; // float32, int32 or uint32; a flat slot of mixed types is uint32
    Interpolation interpolation = Interpolation::none;
    Sampling sampling = Sampling::center;
    bool invariant = false;
    bool relaxed = false;
};

// A run of components of one slot that transform feedback captures.
struct XfbOutput {
    uint8_t slot = 0;
    uint8_t component = 0;
    uint8_t count = 0;
    uint8_t buffer = 0;
    uint32_t offset = 0; // bytes
};

struct ImageSlot {
    SamplerKind kind;                       // gathered
    ImageFormat format = ImageFormat::none; // gathered
    uint8_t access = 0;                     // gathered
};

// Program-wide resource slots.
inline constexpr unsigned max_texture_slots = 96;
using TextureMask = std::bitset<128>;
inline constexpr unsigned max_image_slots = 32;
inline constexpr unsigned max_buffer_slots = 64;
inline constexpr unsigned max_xfb_buffers = 4;

struct ShaderInfo {
    Stage stage = Stage::vertex;

    // Gathered masks of what the code uses.
    uint64_t inputs_read = 0;
    uint64_t outputs_written = 0;
    uint64_t patch_slots = 0; // read or written
    TextureMask textures_used;
    uint64_t uniform_buffers_used = 0;
    uint64_t storage_buffers_used = 0;
    uint64_t storage_buffers_written = 0;
    uint32_t images_used = 0;
    uint32_t images_written = 0;
    uint32_t system_values_read = 0;
    uint32_t uniform_bytes = 0;    // of the constants blob; gathering raises it to cover reads
    bool indexes_uniforms = false; // gathered: the blob is read at an offset that is not constant
    bool discards = false;         // gathered
    bool uses_derivatives = false; // gathered; implicit levels of detail count

    std::array<IoSlot, max_io_slots> inputs{};
    std::array<IoSlot, max_io_slots> outputs{};
    std::array<SamplerKind, max_texture_slots> textures{}; // gathered
    std::array<ImageSlot, max_image_slots> images{};

    uint8_t clip_distances = 0; // the length of gl_ClipDistance
    std::array<uint32_t, max_xfb_buffers> xfb_strides{};
    std::vector<XfbOutput> xfb;

    struct Geometry {
        Primitive input = Primitive::none;
        Primitive output = Primitive::none;
        uint16_t max_vertices = 0;
        uint16_t invocations = 1;
    } geometry;

    struct Tessellation {
        uint8_t vertices = 0; // that the control stage gives a patch; the rest are the evaluation stage's
        Domain domain = Domain::none;
        PointSpacing spacing = PointSpacing::none;
        Winding winding = Winding::none;
        bool point_mode = false;

        // Of the primitives that it makes.
        unsigned corners() const { return point_mode ? 1 : domain == Domain::isolines ? 2 : 3; }
    } tessellation;

    struct Fragment {
        bool broadcast_color = false; // gl_FragColor: result_color0 goes to every draw buffer
        bool early_tests = false;
        bool origin_upper_left = false;    // for the linker: drivers always work in memory coordinates
        bool pixel_center_integer = false; // likewise
    } fragment;

    struct Compute {
        std::array<uint32_t, 3> local_size{};
        uint32_t shared_bytes = 0;
    } compute;

    // The length of the arrays over vertices that the stage has for its inputs, or its outputs. Zero if it
    // has none, or hasn't said.
    unsigned vertices(bool of_outputs) const {
        if (of_outputs)
            return tessellation.vertices;
        return is_tessellation(stage) ? max_patch_vertices : vertex_count(geometry.input);
    }
    bool reads(SystemValue value) const { return system_values_read >> static_cast<unsigned>(value) & 1; }
};

} // namespace tepui::nir
