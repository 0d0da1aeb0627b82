#include "wsi/wayland/swapchain.hpp"

#include "drm/fourcc.hpp"
#include "wsi/buffer_ring.hpp"
#include "wsi/wayland/dma_buf.hpp"

#include <sys/mman.h>

namespace tepui::wsi {
namespace {

struct WaylandBuffer {
    Ref<pipe::Texture> texture;
    bool is_busy = false;
    bool is_stale = false;
    std::optional<uint64_t> modifier; // none if the texture is copied to `memory`
    UniqueFd memory;
    WaylandPtr<wl_buffer> proxy{nullptr, wl_buffer_destroy};
};

struct Global {
    uint32_t name = 0;
    uint32_t version = 0; // 0 if the compositor lacks it
};

struct Globals {
    Global shm;
    Global dma_buf;
};

constexpr wl_registry_listener note_globals = {
    .global =
        [](void* data, wl_registry*, uint32_t name, const char* interface, uint32_t version) {
            if (interface == std::string_view(wl_shm_interface.name))
                static_cast<Globals*>(data)->shm = {name, version};
            else if (interface == DmaBufFactory::interface_name)
                static_cast<Globals*>(data)->dma_buf = {name, version};
        },
    .global_remove = [](void*, wl_registry*, uint32_t) {}};

class WaylandSwapchain final : public pipe::Swapchain {
public:
    WaylandSwapchain(pipe::Screen& screen, wl_display* display, wl_surface* surface, pipe::Format format,
                     bool opaque)
        : screen_(screen), queue_(display), surface_(surface), format_(format), opaque_(opaque) {}

    bool connect() {
        Globals globals;
        const auto registry =
            own(wl_display_get_registry(queue_.wrap(queue_.display).get()), wl_registry_destroy);
        wl_registry_add_listener(registry.get(), &note_globals, &globals);
        if (!queue_.roundtrip() || globals.shm.version == 0)
            return false;
        shm_ = own(
            static_cast<wl_shm*>(wl_registry_bind(registry.get(), globals.shm.name, &wl_shm_interface, 1)),
            wl_shm_destroy);
        if (globals.dma_buf.version < DmaBufFactory::oldest_version)
            return true;
        dma_buf_.emplace(registry.get(), globals.dma_buf.name, globals.dma_buf.version, surface_,
                         drm::find_fourcc(format_, !opaque_)->code);
        return queue_.roundtrip();
    }

    Ref<pipe::Texture> acquire(const pipe::SwapchainRequest& request) override {
        if (request.width == 0 || request.height == 0 || !queue_.dispatch_until([] { return false; }, {}))
            return nullptr;
        const std::optional<uint64_t> modifier =
            dma_buf_ ? dma_buf_->best_modifier(screen_, format_) : std::nullopt;
        for (WaylandBuffer& buffer : ring_.buffers)
            buffer.is_stale |= buffer.modifier != modifier;

        const pipe::TextureDescription wanted = frame_description(screen_, format_, request);
        const WaylandBuffer* acquired = ring_.acquire(
            wanted, [&](WaylandBuffer& fresh) { return make_buffer(fresh, wanted, modifier); },
            [&](const auto& is_done) { queue_.dispatch_until(is_done, hidden_frame_time); });
        return acquired ? acquired->texture : nullptr;
    }

    bool present(pipe::Context& context, std::span<const pipe::Rect> damage) override {
        const WaylandBuffer* buffer = ring_.take();
        if (!buffer || (buffer->memory && !copy_to_memory(context, *buffer)))
            return false;
        context.flush();
        wl_surface_attach(surface_, buffer->proxy.get(), 0, 0);
        if (wl_surface_get_version(surface_) < WL_SURFACE_DAMAGE_BUFFER_SINCE_VERSION)
            damage = {};
        if (damage.empty())
            wl_surface_damage(surface_, 0, 0, INT32_MAX, INT32_MAX);
        for (const pipe::Rect& rect : damage)
            wl_surface_damage_buffer(surface_, rect.x, rect.y, rect.width, rect.height);
        wl_surface_commit(surface_);
        return wl_display_flush(queue_.display) >= 0 || errno == EAGAIN;
    }

private:
    bool make_buffer(WaylandBuffer& buffer, const pipe::TextureDescription& size,
                     std::optional<uint64_t> modifier) {
        if (const std::optional<SharedFrame> frame =
                modifier ? share_frame(screen_, size, *modifier) : std::nullopt) {
            buffer.proxy.reset(dma_buf_->create_buffer(queue_, frame->buffer, size.width, size.height));
            buffer.texture = frame->texture;
        }
        if (buffer.proxy) {
            buffer.modifier = modifier;
        } else {
            if (modifier)
                dma_buf_.reset(); // the compositor would refuse the next one too
            if (!make_copied_buffer(buffer, size))
                return false;
        }
        static constexpr wl_buffer_listener listener = {
            [](void* data, wl_buffer*) { static_cast<WaylandBuffer*>(data)->is_busy = false; }};
        wl_buffer_add_listener(buffer.proxy.get(), &listener, &buffer);
        return true;
    }

    bool make_copied_buffer(WaylandBuffer& buffer, const pipe::TextureDescription& size) {
        const pipe::Box box = size.level_box(0);
        const int32_t stride = box.width * 4;
        buffer.texture = screen_.create_texture(size);
        buffer.memory = UniqueFd(memfd_create("tepui-frame", MFD_CLOEXEC));
        if (!buffer.memory || ftruncate(buffer.memory.get(), off_t{stride} * box.height) != 0)
            return false;
        const auto pool = own(wl_shm_create_pool(shm_.get(), buffer.memory.get(), stride * box.height),
                              wl_shm_pool_destroy);
        buffer.proxy =
            own(wl_shm_pool_create_buffer(pool.get(), 0, box.width, box.height, stride,
                                          opaque_ ? WL_SHM_FORMAT_XRGB8888 : WL_SHM_FORMAT_ARGB8888),
                wl_buffer_destroy);
        return true;
    }

    static bool copy_to_memory(pipe::Context& context, const WaylandBuffer& buffer) {
        const pipe::Box box = buffer.texture->description.level_box(0);
        const pipe::Pixels pixels = context.download({.texture = buffer.texture.get(), .box = box});
        const ssize_t row_bytes = ssize_t{box.width} * 4;
        const int32_t rows = static_cast<ssize_t>(pixels.row_stride) == row_bytes ? box.height : 1;
        for (int32_t y = 0; y < box.height; y += rows) {
            if (pwrite(buffer.memory.get(), pixels.data + y * pixels.row_stride, rows * row_bytes,
                       y * row_bytes) != rows * row_bytes)
                return false;
        }
        return true;
    }

    pipe::Screen& screen_;
    const EventQueue queue_;
    wl_surface* const surface_;
    const pipe::Format format_;
    const bool opaque_;
    WaylandPtr<wl_shm> shm_{nullptr, nullptr};
    std::optional<DmaBufFactory> dma_buf_;
    BufferRing<WaylandBuffer> ring_;
};

} // namespace

Ref<pipe::Swapchain> make_wayland_swapchain(pipe::Screen& screen, wl_display* display, wl_surface* surface,
                                            pipe::Format format, bool opaque) {
    const auto swapchain = make_ref<WaylandSwapchain>(screen, display, surface, format, opaque);
    return swapchain->connect() ? swapchain : nullptr;
}

} // namespace tepui::wsi
