// A stream of GPU work, used by one thread at a time. Calls take effect in order, and the driver places
// every barrier but those after shaders' own stores (see memory_barrier).
//
// Arguments are valid: ranges lie within their resources and aren't empty. A call that runs out of memory
// throws std::bad_alloc and leaves the context usable. On a lost device, calls return and do nothing useful.
#pragma once

#include "gallium/pipe/state.hpp"

#include <optional>
#include <span>
#include <utility>

namespace tepui::pipe {

// Those with adjacency are for programs with a geometry shader.
enum class Topology : uint8_t {
    points,
    lines,
    line_strip,
    triangles,
    triangle_strip,
    triangle_fan,
    lines_adjacency,
    line_strip_adjacency,
    triangles_adjacency,
    triangle_strip_adjacency,
    patches, // for programs that tessellate, which know their size; never restarted
};

struct Draw {
    Topology topology = Topology::triangles;
    uint8_t index_size = 0;         // 0, 2, 4, or 1 with Caps::byte_indices
    bool primitive_restart = false; // at the all-ones index; lists need Caps::list_restart
    uint32_t first = 0;             // first vertex, or first index
    uint32_t count = 0;
    uint32_t instances = 1;
    int32_t base_vertex = 0;
    Buffer* indices = nullptr;  // indexed from its first byte
    Buffer* indirect = nullptr; // holds GL's command, which replaces the four numbers above
    size_t indirect_offset = 0;
};

// A part of a multi-draw.
struct Run {
    uint32_t first, count;
    int32_t base_vertex;
};
inline constexpr size_t max_runs = 1024;

struct Dispatch {
    std::array<uint32_t, 3> groups = {};
    Buffer* indirect = nullptr;
    size_t indirect_offset = 0;
};

struct Clear {
    AttachmentMask attachments = 0; // only those that the framebuffer has
    Rect area;                      // within the framebuffer
    std::array<ColorBits, max_color_targets> colors = {};
    std::array<uint8_t, max_color_targets> color_write_masks = {0xf, 0xf, 0xf, 0xf, 0xf, 0xf, 0xf, 0xf};
    float depth = 0;
    uint8_t stencil = 0;
    uint8_t stencil_write_mask = 0xff;
};

// The corners of a rectangle, in either order.
struct Corners {
    int32_t x0 = 0, y0 = 0, x1 = 0, y1 = 0;
    bool operator==(const Corners&) const = default;
};

// One layer of one level, read or written in `format`.
struct Surface {
    Texture* texture = nullptr;
    Format format = Format::none;
    uint32_t level = 0;
    uint32_t layer = 0;
};

// Scales, mirrors, converts and resolves. Either rectangle may reach outside its surface: only pixels
// within `clip` are written, and reads clamp to the source's edge.
struct Blit {
    Surface src;
    Surface dst;
    Corners src_corners;
    Corners dst_corners;
    Rect clip; // within the destination
    Aspects aspects = Aspect::color;
    Filter filter = Filter::nearest;
    Swizzles swizzle = no_swizzle; // applied to the source
};

struct TextureRegion {
    Texture* texture = nullptr;
    uint32_t level = 0;
    Box box;
    Aspect aspect = Aspect::color; // ignored by copy_texture, which copies them all
};

// Texels in memory, in transfer_format(). Rows are rows of blocks.
struct Pixels {
    std::byte* data = nullptr;
    size_t row_stride = 0;
    size_t layer_stride = 0;
    bool has_stencil = false; // downloaded depths are in d24_unorm_s8_uint after all
};

// Texels in a buffer, likewise. The offset is a multiple of the block size and of 4, the row stride of the
// block size, and the layer stride of the row stride.
struct BufferPixels {
    Buffer* buffer = nullptr;
    size_t offset = 0;
    size_t row_stride = 0;
    size_t layer_stride = 0;
};

// Depth and stencil travel apart.
constexpr Format transfer_format(Format format, Aspect aspect) {
    if (aspect == Aspect::stencil)
        return Format::s8_uint;
    if (format == Format::d24_unorm_s8_uint)
        return Format::x8_d24_unorm_pack32;
    return format == Format::d32_sfloat_s8_uint ? Format::d32_sfloat : format;
}

enum class Map : uint8_t {
    read,
    write,
    discard_range,  // the range's contents needn't be kept
    unsynchronized, // queued work doesn't touch what the caller will
    explicit_flush, // only what flush_mapped_range names is written
};
using MapFlags = Flags<Map, uint8_t>;

// How far to go for a query's result. Each includes those before.
enum class Effort : uint8_t { look, flush, wait };

struct StreamSlice {
    Buffer* buffer;
    size_t offset;
    std::byte* data;
};

class Context {
public:
    Context() = default;
    Context(const Context&) = delete;
    Context& operator=(const Context&) = delete;
    virtual ~Context() = default; // flushes

    // The driver remembers dirty groups until it needs them, and takes a different block as all dirty.
    virtual void draw(const State& state, DirtyMask dirty, const Draw& draw) = 0;
    // Like `each`, for each of the runs. There are from one to max_runs, and none is empty. It may change
    // them.
    virtual void draw_runs(const State& state, DirtyMask dirty, Draw each, std::span<Run> runs) {
        for (const Run& run : runs) {
            each.first = run.first;
            each.count = run.count;
            each.base_vertex = run.base_vertex;
            draw(state, std::exchange(dirty, {}), each);
        }
    }
    virtual void dispatch(const State& state, DirtyMask dirty, const Dispatch& dispatch) = 0;
    // Makes what shaders have stored visible to all later work.
    virtual void memory_barrier() = 0;

    // A render pass lasts while clears and draws name the same framebuffer. A whole clear before its first
    // draw, or an invalidation, replaces the load.
    virtual void clear(const Framebuffer& framebuffer, const Clear& clear) = 0;
    virtual void invalidate(const Framebuffer& framebuffer, AttachmentMask attachments) = 0;
    virtual void blit(const Blit& blit) = 0;
    // Fills levels `base + 1` to `last` of every layer. The format can be filtered and drawn to.
    virtual void generate_mipmaps(Texture& texture, unsigned base, unsigned last) = 0;
    // Copies bits between formats of one block size and sample count. `dst` gives only the origin.
    virtual void copy_texture(const TextureRegion& dst, const TextureRegion& src) = 0;

    // Memory that the caller fills with the region's new texels. Its next call is end_upload().
    virtual Pixels upload(const TextureRegion& region) = 0;
    virtual void end_upload(const TextureRegion& /*region*/) {}
    // Waits for the texels of a single-sampled region. They stay valid until the next download.
    virtual Pixels download(const TextureRegion& region) = 0;
    virtual void copy_to_texture(const TextureRegion& dst, const BufferPixels& src) = 0;
    virtual void copy_from_texture(const BufferPixels& dst, const TextureRegion& src) = 0;

    // Orphans: the contents become undefined, and what follows doesn't wait for earlier work.
    virtual void discard_buffer(Buffer& buffer) = 0;
    // Never waits. Writing all of a buffer orphans it first.
    virtual void write_buffer(Buffer& buffer, size_t offset, size_t size, const void* data) = 0;
    // For the front end's own reading, mapped or not. The bytes stay valid until the next read_buffer.
    virtual const std::byte* read_buffer(Buffer& buffer, size_t offset, size_t size) = 0;
    virtual void copy_buffer(Buffer& dst, size_t dst_offset, Buffer& src, size_t src_offset, size_t size) = 0;
    // One mapping at a time for a buffer, which may be released while mapped. A new or just discarded buffer
    // of BufferAccess::write maps in place, without fail, and draws may read it while it is mapped.
    virtual std::byte* map_buffer(Buffer& buffer, size_t offset, size_t size, MapFlags flags) = 0;
    // `offset` counts from the start of the mapping.
    virtual void flush_mapped_range(Buffer& buffer, size_t offset, size_t size) = 0;
    virtual void unmap_buffer(Buffer& buffer) = 0;
    // Memory to fill for the next draw, such as a client array. `alignment` is a power of two up to 256.
    virtual StreamSlice stream(size_t size, size_t alignment) = 0;

    // One query of a kind may be active at a time. Beginning a query again forgets its result.
    virtual Ref<Query> create_query(QueryKind kind) = 0;
    virtual void begin_query(Query& query) = 0;
    virtual void end_query(Query& query) = 0;
    // Empty if it isn't ready.
    virtual std::optional<uint64_t> query_result(Query& query, Effort effort) = 0;
    // The GPU's clock now, in nanoseconds.
    virtual uint64_t timestamp() = 0;

    virtual Ref<StreamOutput> create_stream_output(std::span<const BufferRange> buffers) = 0;

    // Submits all work so far.
    virtual void flush() = 0;
    // Flushes, and returns the fence that follows.
    virtual Ref<Fence> fence() = 0;
    // Makes later work wait for another context's fence, on the GPU.
    virtual void wait_on_gpu(Fence& fence) = 0;
};

} // namespace tepui::pipe
