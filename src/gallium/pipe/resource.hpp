// The objects that a driver makes. All belong to the screen and may be used by any of its contexts.
// A driver keeps whatever queued work needs alive, so an object may be released at any time.
//
// Coordinates are in memory order throughout the pipe: y = 0 is a texture's first row.
#pragma once

#include "format/format.hpp"
#include "util/flags.hpp"
#include "util/ref.hpp"
#include "util/unique_fd.hpp"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

namespace tepui::pipe {

using format::Format;

// How the CPU will use a buffer. Any buffer can serve any GPU purpose.
enum class BufferAccess : uint8_t {
    rare,       // written once or seldom
    write,      // rewritten often
    read,       // read back often
    persistent, // mapped, coherently, while the GPU uses it; its address never changes
};

// A buffer is separate from its storage, which the driver replaces when that avoids a wait.
class Buffer : public RefCounted {
public:
    Buffer(size_t size, BufferAccess access) : size(size), access(access) {}

    const size_t size;
    const BufferAccess access;
};

// The range lies within the buffer, but for the rest of its last word. Without a buffer, reads give zero and
// writes are dropped.
struct BufferRange {
    Buffer* buffer = nullptr;
    uint32_t offset = 0;
    uint32_t size = 0;
    bool operator==(const BufferRange&) const = default;
};

enum class Usage : uint8_t {
    sampled,
    filtered,
    color_target,
    blended,
    depth_stencil_target,
    storage_image,
    vertex_attribute,
    blitted, // to and from, without a draw
};
using Usages = Flags<Usage, uint8_t>;

enum class TextureTarget : uint8_t { d1, d2, d3, cube, d1_array, d2_array, cube_array };
enum class Aspect : uint8_t { color, depth, stencil };
using Aspects = Flags<Aspect, uint8_t>;

inline Aspects aspects_of(Format format) {
    const format::Description& description = format::describe(format);
    Aspects aspects;
    aspects.set(Aspect::color, description.is_color());
    aspects.set(Aspect::depth, description.has_depth());
    aspects.set(Aspect::stencil, description.has_stencil());
    return aspects;
}

// Texels of one level; z and depth count slices, layers or cube faces.
struct Box {
    int32_t x = 0, y = 0, z = 0;
    int32_t width = 1, height = 1, depth = 1;
    bool operator==(const Box&) const = default;
};

// Every texture can be sampled, copied, uploaded and downloaded, and drawn to if its format allows that.
struct TextureDescription {
    TextureTarget target = TextureTarget::d2;
    Format format = Format::none;
    uint8_t levels = 1;
    uint8_t samples = 1;
    uint32_t width = 1;
    uint32_t height = 1;
    uint32_t depth = 1;         // slices, layers or cube faces; only slices shrink from level to level
    bool storage_image = false; // may be bound as an image, in any format of its texel size
    bool operator==(const TextureDescription&) const = default;

    Box level_box(unsigned level) const {
        const auto shrunk = [level](uint32_t size) {
            return static_cast<int32_t>(std::max(size >> level, 1U));
        };
        const int32_t slices = target == TextureTarget::d3 ? shrunk(depth) : static_cast<int32_t>(depth);
        return {0, 0, 0, shrunk(width), shrunk(height), slices};
    }
};

enum class Swizzle : uint8_t { red, green, blue, alpha, zero, one };
using Swizzles = std::array<Swizzle, 4>;
inline constexpr Swizzles no_swizzle = {Swizzle::red, Swizzle::green, Swizzle::blue, Swizzle::alpha};

// A view to draw to has one level, no swizzle, all its format's aspects, and the target d2 or d2_array,
// whose layers may be the slices of a 3D texture or the faces of a cube.
// A view to sample has one aspect, and reads depth or stencil as (value, 0, 0, 1) before the swizzle.
// A view to bind as an image has one level and no swizzle; as d2 it may be a slice of a 3D texture.
struct ViewDescription {
    TextureTarget target = TextureTarget::d2;
    Format format = Format::none; // the texture's own, its sRGB or linear twin, or an image's format
    Aspects aspects = Aspect::color;
    uint8_t first_level = 0;
    uint16_t levels = 1;
    Swizzles swizzle = no_swizzle;
    uint16_t first_layer = 0;
    uint16_t layers = 1; // ignored for the target d3
    bool operator==(const ViewDescription&) const = default;
};

class Texture;

struct TextureView {
    Texture* texture;
    ViewDescription description;
};

// A new texture reads as zero.
class Texture : public RefCounted {
public:
    explicit Texture(const TextureDescription& description) : description(description) {}

    // The texture owns its views and returns the same one for the same description. This takes a lock,
    // so keep the result rather than asking on every draw.
    virtual TextureView* view(const ViewDescription& wanted) = 0;

    // The view through which one layer of a level is drawn to.
    TextureView* target_view(Format format, unsigned level, unsigned layer) {
        return view({.format = format,
                     .aspects = aspects_of(format),
                     .first_level = static_cast<uint8_t>(level),
                     .first_layer = static_cast<uint16_t>(layer)});
    }

    const TextureDescription description;
    uint32_t shown_frame = 0; // of a window's buffer: the number of the last frame that it held
};

// Where the pixels of a 2D image lie in a dma-buf, which other processes and devices can use.
struct PlaneLayout {
    // DRM_FORMAT_MOD_INVALID: the layout is the one that the kernel has on record for the buffer.
    static constexpr uint64_t implicit = (uint64_t{1} << 56) - 1;
    static constexpr uint64_t linear = 0;

    uint64_t modifier = implicit;
    uint32_t offset = 0;
    uint32_t stride = 0;
};

struct DmaBuf {
    UniqueFd fd;
    PlaneLayout layout;
};

// In GL's order: GL_NEVER + n.
enum class Compare : uint8_t { never, less, equal, less_equal, greater, not_equal, greater_equal, always };
enum class Filter : uint8_t { nearest, linear };
enum class MipFilter : uint8_t { none, nearest, linear };
enum class Wrap : uint8_t { repeat, mirrored_repeat, clamp_to_edge, clamp_to_border, mirror_clamp_to_edge };

// Four floats, signed or unsigned integers, as the format in question reads them.
using ColorBits = std::array<uint32_t, 4>;

struct SamplerDescription {
    Filter min_filter = Filter::nearest;
    Filter mag_filter = Filter::nearest;
    MipFilter mip_filter = MipFilter::none;
    std::array<Wrap, 3> wrap = {};
    bool compare_enabled = false;
    Compare compare = Compare::never;
    bool seamless_cube = true;
    bool integer_border = false;
    uint16_t max_anisotropy = 1;
    float min_lod = -1000;
    float max_lod = 1000;
    float lod_bias = 0;
    ColorBits border = {}; // stands for a texel of the storage format, before the view's swizzle
    bool operator==(const SamplerDescription&) const = default;
};

class Sampler : public RefCounted {};

enum class QueryKind : uint8_t {
    any_samples_passed,
    samples_passed,
    primitives_written,
    time_elapsed, // nanoseconds
    timestamp,    // nanoseconds; ended without being begun
};

// Unlike the other objects, a query belongs to the context that made it.
class Query : public RefCounted {};

// One run of transform feedback, from its beginning to its end: the buffers, and how far they are filled.
class StreamOutput : public RefCounted {};

class Fence : public RefCounted {
public:
    static constexpr uint64_t forever = UINT64_MAX;
    // True when the work before the fence has finished or the device is lost. Safe on any thread.
    virtual bool wait(uint64_t timeout_ns) = 0;
    // With Caps::dma_buf. No descriptor on failure.
    virtual UniqueFd export_sync_file() { return {}; }

    bool is_imported = false; // set by the drivers that need to know
};

} // namespace tepui::pipe
