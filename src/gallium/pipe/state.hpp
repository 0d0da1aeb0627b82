// The state block: all that a draw or dispatch depends on, as plain values and borrowed pointers.
//
// The caller owns the block and passes it to every draw, with a mask of the groups that it has changed
// since the last one. A driver may also read clean groups, so each pointer that the program can reach
// must be valid at every draw. Between draws, pointers may dangle.
#pragma once

#include "gallium/pipe/resource.hpp"

namespace tepui::pipe {

inline constexpr unsigned max_color_targets = 8;
inline constexpr unsigned max_vertex_attributes = 16;
inline constexpr unsigned max_vertex_buffers = 16;
inline constexpr unsigned max_stream_output_buffers = 4;
// Slots are numbered across a whole program, from zero.
inline constexpr unsigned max_texture_slots = 96; // see Caps::max_program_textures
inline constexpr unsigned max_image_slots = 32;
inline constexpr unsigned max_uniform_buffer_slots = 64;
inline constexpr unsigned max_storage_buffer_slots = 64;

enum class Dirty : uint8_t {
    program, // implies the next five groups
    constants,
    textures,
    images,
    uniform_buffers,
    storage_buffers,
    vertex_layout,
    vertex_buffers,
    current_attributes,
    framebuffer,
    viewport,
    scissor,
    rasterizer,
    depth_stencil,
    blend,
    blend_color,
    multisample,
    stream_output,
};
using DirtyMask = Flags<Dirty>;

class Program;

struct TextureBinding {
    TextureView* view = nullptr; // complete, and of the kind that the shader declares
    Sampler* sampler = nullptr;
    bool operator==(const TextureBinding&) const = default;
};

// The format has Usage::vertex_attribute. Offsets and strides are multiples of its channel size.
struct VertexAttribute {
    Format format = Format::none;
    uint8_t buffer = 0;
    uint16_t offset = 0;
    bool operator==(const VertexAttribute&) const = default;
};

struct VertexStep {
    uint32_t stride = 0;
    uint32_t divisor = 0; // 0 steps by vertex, n by every n instances
    bool operator==(const VertexStep&) const = default;
};

struct VertexLayout {
    uint32_t enabled = 0; // the other attributes read State::current_attributes
    std::array<VertexAttribute, max_vertex_attributes> attributes = {};
    std::array<VertexStep, max_vertex_buffers> steps = {};
    bool operator==(const VertexLayout&) const = default;
};

// Runs to the end of the buffer. Reads past that, or with no buffer, are harmless.
struct VertexBuffer {
    Buffer* buffer = nullptr;
    size_t offset = 0;
    bool operator==(const VertexBuffer&) const = default;
};

// Apart from the block, so that a vertex array can keep its own and binding it is one store.
struct VertexInput {
    VertexLayout layout;
    std::array<VertexBuffer, max_vertex_buffers> buffers = {};
};

// `colors[n]` receives fragment output n and may be null. No view is smaller than the framebuffer.
struct Framebuffer {
    std::array<TextureView*, max_color_targets> colors = {};
    TextureView* depth_stencil = nullptr;
    uint32_t width = 0;
    uint32_t height = 0;
    uint16_t layers = 1; // more need Caps::geometry
    uint16_t samples = 1;
    bool operator==(const Framebuffer&) const = default;
};

// Attachments of a framebuffer: bit n is colour target n.
using AttachmentMask = uint32_t;
inline constexpr AttachmentMask color_attachments = (1U << max_color_targets) - 1;
inline constexpr AttachmentMask depth_attachment = 1U << max_color_targets;
inline constexpr AttachmentMask stencil_attachment = depth_attachment << 1;

// Clip-space y = -1 lands on `y`, and +1 on `y + height`: a negative height flips the picture.
// Clip-space z runs from -w to w.
struct Viewport {
    float x = 0, y = 0, width = 0, height = 0;
    float near_depth = 0, far_depth = 1;
    bool operator==(const Viewport&) const = default;
};

struct Rect {
    int32_t x = 0, y = 0, width = 0, height = 0;
    bool operator==(const Rect&) const = default;
};

// Empty if they don't overlap. The far edges may lie beyond the range of the type.
constexpr Rect intersection(const Rect& a, const Rect& b) {
    const int32_t x = std::max(a.x, b.x);
    const int32_t y = std::max(a.y, b.y);
    const int64_t width = std::min(int64_t{a.x} + a.width, int64_t{b.x} + b.width) - x;
    const int64_t height = std::min(int64_t{a.y} + a.height, int64_t{b.y} + b.height) - y;
    if (width <= 0 || height <= 0)
        return {};
    return {x, y, static_cast<int32_t>(width), static_cast<int32_t>(height)};
}

enum class Cull : uint8_t { none, front, back, both };

// gl_FragCoord.y and gl_PointCoord.y grow with the row.
struct Rasterizer {
    Cull cull = Cull::none;
    bool front_is_ccw = true; // as GL defines it, with the row as window y
    bool discard = false;
    bool depth_bias = false;
    bool depth_clamp = false; // instead of clipping to the near and far planes
    bool first_vertex_provokes = false;
    bool outlines = false;          // triangles are drawn as their edges; needs Caps::outlines
    uint16_t line_pattern = 0xffff; // any other needs Caps::line_stipple. It runs on along a strip.
    uint16_t line_repeat = 1;
    float depth_bias_factor = 0;
    float depth_bias_units = 0;
    float line_width = 1;
    bool operator==(const Rasterizer&) const = default;
};

enum class StencilOp : uint8_t {
    keep,
    zero,
    replace,
    increment,
    decrement,
    invert,
    increment_wrap,
    decrement_wrap
};

struct StencilFace {
    Compare compare = Compare::always;
    StencilOp fail = StencilOp::keep;
    StencilOp depth_fail = StencilOp::keep;
    StencilOp pass = StencilOp::keep;
    uint8_t reference = 0;
    uint8_t compare_mask = 0xff;
    uint8_t write_mask = 0xff;
    bool operator==(const StencilFace&) const = default;
};

// A test is off when GL's framebuffer has nothing attached for it.
struct DepthStencil {
    bool depth_test = false;
    bool depth_write = false;
    Compare depth_compare = Compare::less;
    bool stencil_test = false;
    StencilFace front;
    StencilFace back;
    bool operator==(const DepthStencil&) const = default;
};

enum class BlendOp : uint8_t { add, subtract, reverse_subtract, min, max };

// clang-format off
enum class BlendFactor : uint8_t {
    zero, one,
    src_color, one_minus_src_color, dst_color, one_minus_dst_color,
    src_alpha, one_minus_src_alpha, dst_alpha, one_minus_dst_alpha,
    constant_color, one_minus_constant_color, constant_alpha, one_minus_constant_alpha,
    src_alpha_saturate,
    src1_color, one_minus_src1_color, src1_alpha, one_minus_src1_alpha,
};
// clang-format on

struct BlendEquation {
    BlendOp op = BlendOp::add;
    BlendFactor src = BlendFactor::one;
    BlendFactor dst = BlendFactor::zero;
    bool operator==(const BlendEquation&) const = default;
};

// Drivers ignore `enabled` for formats that cannot be blended.
struct alignas(8) TargetBlend {
    bool enabled = false;
    uint8_t write_mask = 0xf; // red is bit 0
    BlendEquation color;
    BlendEquation alpha;
    bool operator==(const TargetBlend&) const = default;
};

// A truth table, as in GL's tokens: bit 0 is the result where source and destination are both one, bit 1
// where only the source is, bit 2 where only the destination is, and bit 3 where neither is. Any but `copy`
// comes with blending off, and leaves float and sRGB targets to `copy`.
enum class LogicOp : uint8_t { copy = 3 };

// As for a single-sampled framebuffer, the defaults change nothing. GL's sample coverage is part of the mask.
struct Multisample {
    uint32_t sample_mask = ~0U;
    bool alpha_to_coverage = false;
    bool covers_by_centre = false; // a pixel's samples are covered if its centre is; Vulkan has no such state
    bool operator==(const Multisample&) const = default;
};

struct State {
    Program* program = nullptr;
    const std::byte* constants = nullptr; // the program's blob, copied when a draw uses it
    const VertexInput* vertex_input = nullptr;
    StreamOutput* stream_output = nullptr; // null while paused

    Framebuffer framebuffer;
    Viewport viewport;
    Rect scissor; // always applies, and lies within the framebuffer
    Rasterizer rasterizer;
    DepthStencil depth_stencil;
    Multisample multisample;
    std::array<TargetBlend, max_color_targets> blend = {};
    LogicOp logic_op = LogicOp::copy; // part of Dirty::blend
    std::array<float, 4> blend_color = {};
    bool hidden_from_queries = false; // for draws that the program didn't ask for; fixed for a block

    // Read as the type that the shader declares.
    std::array<ColorBits, max_vertex_attributes> current_attributes = {};
    std::array<TextureBinding, max_texture_slots> textures = {};
    std::array<BufferRange, max_uniform_buffer_slots> uniform_buffers = {};
    std::array<BufferRange, max_storage_buffer_slots> storage_buffers = {};
    std::array<TextureView*, max_image_slots> images = {}; // null reads zero and drops writes
};

} // namespace tepui::pipe
