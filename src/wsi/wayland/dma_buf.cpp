#include "wsi/wayland/dma_buf.hpp"

#include "wsi/buffer_ring.hpp"

#include <linux-dmabuf-unstable-v1.h>

namespace tepui::wsi {
namespace {

// Exceptions mustn't pass through libwayland. A wish that is lost for lack of memory costs only speed.
template <class Body>
void handle(void* factory, Body body) try {
    body(*static_cast<DmaBufFactory*>(factory));
} catch (const std::bad_alloc&) {
}

} // namespace

DmaBufFactory::DmaBufFactory(wl_registry* registry, uint32_t name, uint32_t version, wl_surface* surface,
                             uint32_t fourcc)
    : fourcc_(fourcc),
      global_(own(static_cast<zwp_linux_dmabuf_v1*>(wl_registry_bind(
                      registry, name, &zwp_linux_dmabuf_v1_interface, std::min(version, 4U))),
                  zwp_linux_dmabuf_v1_destroy)) {
    static constexpr zwp_linux_dmabuf_v1_listener listener = {
        .format = [](void*, zwp_linux_dmabuf_v1*, uint32_t) {},
        .modifier =
            [](void* data, zwp_linux_dmabuf_v1*, uint32_t format, uint32_t high, uint32_t low) {
                handle(data, [&](DmaBufFactory& self) {
                    if (format == self.fourcc_)
                        self.tranches_.back().push_back(uint64_t{high} << 32 | low);
                });
            }};
    zwp_linux_dmabuf_v1_add_listener(global_.get(), &listener, this);
    if (version >= ZWP_LINUX_DMABUF_V1_GET_SURFACE_FEEDBACK_SINCE_VERSION) {
        feedback_ = own(zwp_linux_dmabuf_v1_get_surface_feedback(global_.get(), surface),
                        zwp_linux_dmabuf_feedback_v1_destroy);
        listen_to_feedback();
    }
}

// Which device a tranche is for doesn't matter: a modifier names the same layout on all.
void DmaBufFactory::listen_to_feedback() {
    using Feedback = zwp_linux_dmabuf_feedback_v1;
    static constexpr zwp_linux_dmabuf_feedback_v1_listener listener = {
        .done =
            [](void* data, Feedback*) {
                handle(data, [](DmaBufFactory& self) {
                    self.tranches_ = std::exchange(self.arriving_, Tranches(1));
                });
            },
        .format_table =
            [](void* data, Feedback*, int32_t fd, uint32_t size) {
                const UniqueFd file(fd);
                handle(data, [&](DmaBufFactory& self) { self.read_table(fd, size); });
            },
        .main_device = [](void*, Feedback*, wl_array*) {},
        .tranche_done =
            [](void* data, Feedback*) {
                handle(data, [](DmaBufFactory& self) { self.arriving_.emplace_back(); });
            },
        .tranche_target_device = [](void*, Feedback*, wl_array*) {},
        .tranche_formats =
            [](void* data, Feedback*, wl_array* indices) {
                handle(data, [&](DmaBufFactory& self) { self.add_to_tranche(*indices); });
            },
        .tranche_flags = [](void*, Feedback*, uint32_t) {}};
    zwp_linux_dmabuf_feedback_v1_add_listener(feedback_.get(), &listener, this);
}

void DmaBufFactory::read_table(int fd, uint32_t size) {
    table_.assign(size / sizeof(TableEntry), {});
    const auto bytes = static_cast<ssize_t>(table_.size() * sizeof(TableEntry));
    if (pread(fd, table_.data(), bytes, 0) != bytes)
        table_.clear();
}

void DmaBufFactory::add_to_tranche(const wl_array& indices) {
    for (const uint16_t index :
         std::span(static_cast<uint16_t*>(indices.data), indices.size / sizeof(uint16_t))) {
        if (index < table_.size() && table_[index].fourcc == fourcc_)
            arriving_.back().push_back(table_[index].modifier);
    }
}

std::optional<uint64_t> DmaBufFactory::best_modifier(const pipe::Screen& screen, pipe::Format format) const {
    for (const std::vector<uint64_t>& tranche : tranches_) {
        if (const std::optional<uint64_t> modifier = common_modifier(screen, format, tranche))
            return modifier;
    }
    return std::nullopt;
}

// Waits for the answer, since a buffer that is made at once and then refused ends the connection.
wl_buffer* DmaBufFactory::create_buffer(const EventQueue& queue, const pipe::DmaBuf& buffer, uint32_t width,
                                        uint32_t height) const {
    using Parameters = zwp_linux_buffer_params_v1;
    static constexpr zwp_linux_buffer_params_v1_listener listener = {
        .created = [](void* data, Parameters*,
                      wl_buffer* made) { *static_cast<std::optional<wl_buffer*>*>(data) = made; },
        .failed = [](void* data, Parameters*) { *static_cast<std::optional<wl_buffer*>*>(data) = nullptr; }};
    std::optional<wl_buffer*> answer;
    const auto parameters =
        own(zwp_linux_dmabuf_v1_create_params(global_.get()), zwp_linux_buffer_params_v1_destroy);
    zwp_linux_buffer_params_v1_add_listener(parameters.get(), &listener, &answer);
    const pipe::PlaneLayout& layout = buffer.layout;
    zwp_linux_buffer_params_v1_add(parameters.get(), buffer.fd.get(), 0, layout.offset, layout.stride,
                                   layout.modifier >> 32, static_cast<uint32_t>(layout.modifier));
    zwp_linux_buffer_params_v1_create(parameters.get(), static_cast<int32_t>(width),
                                      static_cast<int32_t>(height), fourcc_, 0);
    queue.dispatch_until([&] { return answer.has_value(); }, 10 * hidden_frame_time);
    return answer.value_or(nullptr);
}

} // namespace tepui::wsi
