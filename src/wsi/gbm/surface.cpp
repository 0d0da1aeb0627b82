// GBM's surfaces, as windows of EGL's. The program itself shows their buffers, and says when they are free.
#include "wsi/gbm/gbm.hpp"
#include "wsi/gbm/objects.hpp"

namespace tepui::wsi {
namespace gbm {
namespace {

constexpr size_t most_buffers = 4;

class Surface final : public Window, public gbm_surface {
public:
    Surface(Device& owner, BufferRequest request)
        : gbm_surface{&owner, request.width, request.height, request.format, request.usage}, owner_(&owner),
          request_(std::move(request)) {}

    std::optional<Size> size() override {
        return is_destroyed_ ? std::nullopt : std::optional(Size{width, height});
    }
    Ref<pipe::Swapchain> create_swapchain(pipe::Screen& screen, pipe::Format format, bool opaque) override;
    bool swapchain_paces() const override { return false; }
    bool prepare_present(Size, unsigned) override { return !is_destroyed_; }

    // The texture through which `screen` draws to the next frame's buffer. Null if the program holds them
    // all.
    Ref<pipe::Texture> acquire(pipe::Screen& screen, pipe::Format color) {
        const std::lock_guard lock(mutex_);
        Slot* slot = find(State::back);
        for (const State spare : {State::free, State::front})
            slot = slot ? slot : find(spare);
        if (!slot || is_destroyed_)
            return nullptr;
        if (!slot->buffer && !(slot->buffer = Buffer::create(*owner_, request_)))
            return nullptr;
        if (const pipe::DmaBuf& memory = slot->buffer->memory; !slot->texture)
            slot->texture = screen.import_texture({.format = color, .width = width, .height = height},
                                                  memory.fd.get(), memory.layout);
        slot->state = State::back;
        return slot->texture;
    }

    bool present() {
        const std::lock_guard lock(mutex_);
        Slot* back = find(State::back);
        if (Slot* unseen = find(State::front); unseen && back)
            unseen->state = State::free;
        if (back)
            back->state = State::front;
        return back != nullptr;
    }

    void forget_textures() {
        const std::lock_guard lock(mutex_);
        for (Slot& slot : slots_)
            slot.texture = nullptr;
    }

    gbm_bo* lock_front() {
        const std::lock_guard lock(mutex_);
        Slot* front = find(State::front);
        if (!front)
            return refuse(EINVAL);
        front->state = State::locked;
        return front->buffer.get();
    }

    void unlock(const gbm_bo* buffer) {
        const std::lock_guard lock(mutex_);
        for (Slot& slot : slots_) {
            if (slot.buffer.get() == buffer && slot.state == State::locked)
                slot.state = State::free;
        }
    }

    bool has_free() {
        const std::lock_guard lock(mutex_);
        return std::ranges::any_of(slots_, [](const Slot& slot) { return slot.state != State::locked; });
    }

    // The program's descriptor may be closed next, so the buffers go now, though EGL may hold the window.
    void destroy() {
        std::unique_lock lock(mutex_);
        is_destroyed_ = true;
        const std::array<Slot, most_buffers> ended = std::exchange(slots_, {});
        lock.unlock();
        for (const Slot& slot : ended) {
            if (Buffer* buffer = slot.buffer.get(); buffer && buffer->destroy_user_data)
                buffer->destroy_user_data(buffer, buffer->user_data);
        }
    }

private:
    enum class State : uint8_t { free, back, front, locked };
    struct Slot {
        std::unique_ptr<Buffer> buffer;
        Ref<pipe::Texture> texture;
        State state = State::free;
    };

    Slot* find(State state) {
        const auto found = std::ranges::find(slots_, state, &Slot::state);
        return found != slots_.end() ? &*found : nullptr;
    }

    const Ref<Device> owner_;
    const BufferRequest request_;
    std::atomic<bool> is_destroyed_ = false;
    std::mutex mutex_;
    std::array<Slot, most_buffers> slots_;
};

class SurfaceChain final : public pipe::Swapchain {
public:
    SurfaceChain(Surface& surface, pipe::Screen& screen, pipe::Format format)
        : screen_(&screen), surface_(&surface), format_(format) {}
    ~SurfaceChain() override { surface_->forget_textures(); }

    Ref<pipe::Texture> acquire(const pipe::SwapchainRequest&) override {
        return surface_->acquire(*screen_, format_);
    }
    bool present(pipe::Context& context, std::span<const pipe::Rect>) override {
        context.flush();
        return surface_->present();
    }

private:
    const Ref<pipe::Screen> screen_;
    const Ref<Surface> surface_;
    const pipe::Format format_;
};

Ref<pipe::Swapchain> Surface::create_swapchain(pipe::Screen& screen, pipe::Format color, bool /*opaque*/) {
    return find_format(*owner_, format)->format == format::to_linear(color)
               ? make_ref<SurfaceChain>(*this, screen, color)
               : nullptr;
}

class GbmConnection final : public Connection {
    Visuals visuals() const override { return {GBM_FORMAT_XRGB8888, GBM_FORMAT_ARGB8888}; }
    uintptr_t window_handle(void* platform_window) const override {
        return std::bit_cast<uintptr_t>(platform_window);
    }
    Ref<Window> open_window(uintptr_t handle) override {
        auto* surface = std::bit_cast<gbm_surface*>(handle);
        return Device::from(surface->device) ? static_cast<Surface*>(surface) : nullptr;
    }
};

} // namespace

gbm_surface* create_surface(Device& device, BufferRequest request) {
    if (!choose_modifier(device, request))
        return refuse(EINVAL);
    const auto surface = make_ref<Surface>(device, std::move(request));
    surface->retain();
    return surface.get();
}

gbm_bo* lock_front_buffer(gbm_surface* surface) {
    return static_cast<Surface*>(surface)->lock_front();
}

void release_buffer(gbm_surface* surface, gbm_bo* buffer) {
    static_cast<Surface*>(surface)->unlock(buffer);
}

int has_free_buffers(gbm_surface* surface) {
    return static_cast<Surface*>(surface)->has_free();
}

void destroy_surface(gbm_surface* surface) {
    static_cast<Surface*>(surface)->destroy();
    static_cast<Surface*>(surface)->release();
}

} // namespace gbm

Ref<Connection> connect_gbm() {
    return make_ref<gbm::GbmConnection>();
}

} // namespace tepui::wsi
