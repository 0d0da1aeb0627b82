// The compositor's linux-dmabuf protocol: which layouts it wants for a surface, and buffers made of them.
#pragma once

#include "gallium/pipe/screen.hpp"
#include "wsi/wayland/event_queue.hpp"

struct zwp_linux_dmabuf_v1;
struct zwp_linux_dmabuf_feedback_v1;

namespace tepui::wsi {

class DmaBufFactory {
public:
    static constexpr std::string_view interface_name = "zwp_linux_dmabuf_v1";
    static constexpr uint32_t oldest_version = 3; // the first with modifiers

    // The compositor's wishes arrive with the next round trip, and may change at any later one.
    DmaBufFactory(wl_registry* registry, uint32_t name, uint32_t version, wl_surface* surface,
                  uint32_t fourcc);

    // Empty if the compositor takes no layout that the screen can make.
    std::optional<uint64_t> best_modifier(const pipe::Screen& screen, pipe::Format format) const;
    // Null if the compositor can't import it.
    wl_buffer* create_buffer(const EventQueue& queue, const pipe::DmaBuf& buffer, uint32_t width,
                             uint32_t height) const;

private:
    struct TableEntry {
        uint32_t fourcc;
        uint32_t padding;
        uint64_t modifier;
    };
    using Tranches = std::vector<std::vector<uint64_t>>; // lists of modifiers, best first

    void listen_to_feedback();
    void read_table(int fd, uint32_t size);
    void add_to_tranche(const wl_array& indices);

    const uint32_t fourcc_;
    const WaylandPtr<zwp_linux_dmabuf_v1> global_;
    WaylandPtr<zwp_linux_dmabuf_feedback_v1> feedback_{nullptr, nullptr};
    std::vector<TableEntry> table_;
    Tranches tranches_ = Tranches(1);
    Tranches arriving_ = Tranches(1);
};

} // namespace tepui::wsi
