// The buffers of a window that a display server takes turns with. The window systems differ only in how they
// tell the server of a buffer, show it, and hear that it is free again.
#pragma once

#include "wsi/window_system.hpp"

#include <chrono>
#include <list>

namespace tepui::wsi {

// How long to wait for a server that may never answer, as for a hidden window.
inline constexpr std::chrono::seconds hidden_frame_time{1};

// The first of the screen's modifiers that the server takes too, or else perhaps the implicit one.
std::optional<uint64_t> common_modifier(const pipe::Screen& screen, pipe::Format format,
                                        std::span<const uint64_t> accepted);

// A texture that a server can import, and the dma-buf to send it.
struct SharedFrame {
    Ref<pipe::Texture> texture;
    pipe::DmaBuf buffer;
};
std::optional<SharedFrame> share_frame(pipe::Screen& screen, const pipe::TextureDescription& description,
                                       uint64_t modifier);

inline pipe::TextureDescription frame_description(const pipe::Screen& screen, pipe::Format format,
                                                  const pipe::SwapchainRequest& request) {
    const uint32_t limit = screen.caps().max_framebuffer_size;
    return {
        .format = format, .width = std::min(request.width, limit), .height = std::min(request.height, limit)};
}

// A `Buffer` has the members `texture`, `is_busy` while the server has it, and `is_stale` if it isn't to be
// drawn to again.
template <class Buffer>
class BufferRing {
public:
    // The buffer for the next frame, the same one until it is taken. `make` adds one and returns whether it
    // could; `wait` handles the server's events until its argument returns true, or gives up.
    template <class Make, class Wait>
    Buffer* acquire(const pipe::TextureDescription& wanted, Make make, Wait wait) {
        if (acquired_)
            return acquired_;
        for (Buffer& buffer : buffers)
            buffer.is_stale |= buffer.texture->description != wanted;
        const auto is_free = [](const Buffer& buffer) { return !buffer.is_busy; };
        wait([&] { return buffers.size() < most_buffers || std::ranges::any_of(buffers, is_free); });
        buffers.remove_if([](const Buffer& buffer) { return buffer.is_stale && !buffer.is_busy; });

        auto found = std::ranges::find_if(buffers, is_free);
        if (found == buffers.end()) {
            // A server that keeps them all loses the oldest.
            if (buffers.size() == most_buffers)
                buffers.pop_front();
            std::list<Buffer> fresh(1);
            if (!make(fresh.front()))
                return nullptr;
            found = fresh.begin();
            buffers.splice(buffers.end(), fresh);
        }
        buffers.splice(buffers.end(), buffers, found);
        return acquired_ = &*found;
    }

    // Hands the acquired buffer to the server. Null if there is none.
    Buffer* take() {
        if (acquired_)
            acquired_->is_busy = true;
        return std::exchange(acquired_, nullptr);
    }

    std::list<Buffer> buffers; // in the order of their last use

private:
    static constexpr size_t most_buffers = 4;

    Buffer* acquired_ = nullptr;
};

} // namespace tepui::wsi
