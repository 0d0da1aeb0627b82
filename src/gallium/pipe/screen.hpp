// An opened GPU: what it can do, and the maker of contexts and resources. Safe on any thread.
// Hold a reference to the screen for as long as anything that it made lives.
#pragma once

#include "compiler/nir/stage.hpp"
#include "gallium/pipe/context.hpp"

#include <memory>
#include <string>
#include <vector>

namespace tepui {
class BlobReader;
class BlobWriter;
} // namespace tepui

namespace tepui::pipe {

struct Caps {
    uint32_t max_texture_size = 0;
    uint32_t max_3d_texture_size = 0;
    uint32_t max_cube_size = 0;
    uint32_t max_array_layers = 0;
    uint32_t max_framebuffer_size = 0; // the viewport's too
    uint32_t max_color_targets = 0;
    uint32_t empty_framebuffer_sample_counts = 1; // a mask of counts: 1 | 4 means one or four
    uint32_t subpixel_bits = 0;
    float max_point_size = 1;
    float max_line_width = 1;
    float max_lod_bias = 0;
    float max_anisotropy = 1;
    int32_t min_texel_offset = 0, max_texel_offset = 0;
    int32_t min_gather_offset = 0, max_gather_offset = 0;

    uint32_t max_vertex_attribute_offset = 0;
    uint32_t max_vertex_stride = 0;
    uint32_t max_varying_vectors = 0; // besides the position
    uint32_t max_constants_bytes = 0; // of a whole program
    uint32_t max_program_textures = 64;
    size_t max_buffer_size = 0;
    uint32_t max_uniform_buffer_size = 0;
    uint32_t max_storage_buffer_size = 0;
    uint32_t uniform_buffer_alignment = 0;
    uint32_t storage_buffer_alignment = 0;
    // For each stage. Storage buffers include those that stand for atomic counters.
    uint32_t max_textures = 0;
    uint32_t max_images = 0;
    uint32_t max_uniform_buffers = 0;
    uint32_t max_storage_buffers = 0;

    std::array<uint32_t, 3> max_workgroup_count = {};
    std::array<uint32_t, 3> max_workgroup_size = {};
    uint32_t max_workgroup_invocations = 0;
    uint32_t max_shared_memory = 0;

    bool byte_indices = false;
    bool list_restart = false;
    bool compute = false;       // with storage buffers and images in compute and fragment shaders
    bool vertex_stores = false; // and in vertex shaders
    bool image_atomics = false; // with exchange on floats
    bool formatless_images =
        false; // stores need no format in the shader, and images may have any of desktop GL's
    bool cube_arrays = false;
    bool clip_distances = false; // eight; all that a shader writes are in force
    bool geometry = false; // geometry shaders, layered framebuffers, and the fragment shader's primitive id
    bool tessellation = false;        // with at least the limits that GL asks for
    bool captures_lists_only = false; // stream output takes only lists without indices, for which it has room
    bool depth_clamp = false;
    bool outlines = false;
    bool line_stipple = false; // in single-sampled framebuffers
    bool logic_ops = false;
    bool dual_source_blend = false;
    bool border_color = false;
    bool timestamps = false;
    bool quick_blits = false;      // a blit converts texels sooner than the CPU would
    bool vertex_words = false;     // attributes must be aligned to their size, rounded up, or else to 4 bytes
    bool dma_buf = false;          // and sync files
    bool exports_textures = false; // any, and not only those that were made to be shared
    bool own_swapchains = false;   // without them, src/wsi presents shared textures
};

struct FormatSupport {
    Usages usages;
    uint8_t sample_counts = 0; // a mask of the counts with which it can be drawn to and sampled
};

// The linked stages of a program, compiled for this screen. Immutable.
class Program : public RefCounted {
public:
    // Appends what Screen::load_program needs in order to skip the compile.
    virtual void serialize(BlobWriter& blob) const = 0;
};

struct ProgramSource {
    std::span<const nir::Shader* const> stages; // in pipeline order; not kept
    uint32_t constants_bytes = 0;               // of State::constants; a multiple of 16
    uint32_t patch_vertices = 0;                // of what is drawn, if it has both stages of tessellation
};

struct NativeWindow {
    enum class System : uint8_t { wayland, xcb };
    System system = System::wayland;
    void* connection = nullptr; // wl_display or xcb_connection_t
    uintptr_t window = 0;       // wl_surface* or xcb_window_t
    bool has_32_bits = false;   // of an X11 window
};

struct SwapchainRequest {
    uint32_t width = 0;
    uint32_t height = 0;
    bool vsync = false; // without it, neither call waits for the display
    bool operator==(const SwapchainRequest&) const = default;
};

// The buffers of a window, whose first row is the top one. Used by one thread at a time.
class Swapchain : public RefCounted {
public:
    // The buffer for the next frame; the same one until it has been presented. Its size is the requested
    // one unless the window system dictates another. Null if the window is gone or has no area.
    virtual Ref<Texture> acquire(const SwapchainRequest& request) = 0;
    // Flushes the context and shows the acquired buffer. No damage means all. False if the window is gone.
    virtual bool present(Context& context, std::span<const Rect> damage) = 0;
};

class Screen : public RefCounted {
public:
    const Caps& caps() const { return caps_; }
    // Such as "Zink on llvmpipe (LLVM 15.0.6, 256 bits)".
    const std::string& name() const { return name_; }
    // Differs between any two devices or settings whose serialised programs differ.
    const std::string& program_cache_key() const { return program_cache_key_; }
    // A lost screen stays lost; open the device again for a working one.
    bool is_lost() const { return lost_->load(std::memory_order_relaxed); }

    virtual FormatSupport format_support(Format format) const = 0;

    // These throw std::bad_alloc when memory runs out. A new buffer never shows another program's data.
    virtual std::unique_ptr<Context> create_context() = 0;
    virtual Ref<Buffer> create_buffer(size_t size, BufferAccess access) = 0;
    virtual Ref<Texture> create_texture(const TextureDescription& description) = 0;
    virtual Ref<Sampler> create_sampler(const SamplerDescription& description) = 0;
    // Compiles on this thread, and may leave the rest to the worker pool.
    virtual Ref<Program> create_program(const ProgramSource& source) = 0;
    // The bytes passed a checksum and come from this build and program_cache_key().
    virtual Ref<Program> load_program(BlobReader& blob) = 0;

    // Null if the window can't be drawn to in this format. b8g8r8a8, unorm and sRGB, is the common one.

    virtual Ref<Swapchain> create_swapchain(const NativeWindow&, Format, bool /*opaque*/) { return nullptr; }

    // With Caps::dma_buf. A shared texture is 2D, with one level and one sample. Work on it is ordered with
    // that of other processes from the flush on.
    // The DRM format modifiers with which a format can be shared, best first.
    virtual std::span<const uint64_t> modifiers(Format) const { return {}; }
    virtual Ref<Texture> create_shared_texture(const TextureDescription&, uint64_t /*modifier*/) {
        return {};
    }
    // Null if the layout isn't supported, or doesn't fit the buffer.
    virtual Ref<Texture> import_texture(const TextureDescription&, int /*fd*/, const PlaneLayout&) {
        return {};
    }
    // Shares one layer of a single-sampled colour texture, which may first have to move. Flushes `user`, the
    // context on this thread, if there is one. Empty on failure.
    virtual std::optional<DmaBuf> export_texture(const Surface&, Context* /*user*/) { return std::nullopt; }
    // Null if `fd` is no sync file.
    virtual Ref<Fence> import_sync_file(int /*fd*/) { return {}; }

protected:
    Caps caps_;
    std::string name_;
    std::string program_cache_key_;
    const std::atomic<bool>* lost_ = nullptr;
};

class Device : public RefCounted {
public:
    // Null if the device fails to open, or was declined.
    virtual Ref<Screen> open() = 0;

    std::string driver; // as TEPUI_DRIVER names it
    std::string name;
    std::string details;     // the API and driver underneath, with versions
    std::string declined;    // why it can't be used; empty if it can
    std::string render_node; // the paths of its DRM nodes, where they are known
    std::string primary_node;
    bool is_cpu = false;
};

// A driver's report that it found no device, and why.
class MissingDevice final : public Device {
public:
    MissingDevice(std::string_view driver_name, std::string_view reason) {
        driver = driver_name;
        name = "no device";
        declined = reason;
    }
    Ref<Screen> open() override { return nullptr; }
};

// Every device of every built driver that TEPUI_DRIVER allows, best first and declined ones last.
// Prints nothing.
std::vector<Ref<Device>> find_devices();

} // namespace tepui::pipe
