#include "wsi/buffer_ring.hpp"

namespace tepui::wsi {

std::optional<uint64_t> common_modifier(const pipe::Screen& screen, pipe::Format format,
                                        std::span<const uint64_t> accepted) {
    const std::span<const uint64_t> ours = screen.modifiers(format);
    if (const auto common = std::ranges::find_first_of(ours, accepted); common != ours.end())
        return *common;
    if (std::ranges::count(accepted, pipe::PlaneLayout::implicit) != 0)
        return pipe::PlaneLayout::implicit;
    return std::nullopt;
}

std::optional<SharedFrame> share_frame(pipe::Screen& screen, const pipe::TextureDescription& description,
                                       uint64_t modifier) {
    const Ref<pipe::Texture> texture = screen.create_shared_texture(description, modifier);
    std::optional<pipe::DmaBuf> buffer = screen.export_texture({texture.get(), description.format}, nullptr);
    if (!buffer)
        return std::nullopt;
    buffer->layout.modifier = modifier;
    return SharedFrame{texture, std::move(*buffer)};
}

} // namespace tepui::wsi
