// Textures and their views.
#pragma once

#include "gallium/drivers/radeon/descriptors.hpp"
#include "gallium/drivers/radeon/memory.hpp"
#include "util/hash.hpp"

#include <tsl/robin_map.h>

namespace tepui::radeon {

// Where a texture's texels are. Depth and stencil have a plane each.
struct Backing {
    // Lays the planes out, and leaves `storage` to the caller.
    Backing(const pipe::TextureDescription& texture, Tiling tiling);

    const Plane& plane(pipe::Aspect aspect) const { return aspect == pipe::Aspect::stencil ? stencil : main; }
    uint64_t address(const Plane& of) const { return storage->address + of.offset; }

    Ref<Storage> storage;
    Plane main; // colour or depth; with stencil alone, the same as that
    Plane stencil;
    uint64_t size = 0;
    uint32_t pitch = 0; // in texels, if imported rows have more than the usual padding
};

// A view doesn't say what it is for, so it is ready for each use.
struct TextureView final : pipe::TextureView {
    Storage* storage = nullptr;
    ImageDescriptor sampled = {};
    ImageDescriptor stored = {};
};

class Texture final : public pipe::Texture {
public:
    Texture(const pipe::TextureDescription& description, Backing backing)
        : pipe::Texture(description), backing_(std::move(backing)) {}

    pipe::TextureView* view(const pipe::ViewDescription& wanted) override;

    const Backing& backing() const { return backing_; }
    // Takes over the backing of another texture of the same description. Views follow.
    void move_to(const Texture& other);
    // All of one plane, as a 2D or 3D image with layers if it has more than one.
    Image image(pipe::Aspect aspect, pipe::Format format) const;

    aux::UseStamp attached;

private:
    void fill(TextureView& view) const;

    Backing backing_;
    std::mutex mutex_;
    tsl::robin_map<pipe::ViewDescription, std::unique_ptr<TextureView>, BytewiseHash> views_;
};

inline Texture& downcast(pipe::Texture& texture) {
    return static_cast<Texture&>(texture);
}

inline const TextureView& downcast(const pipe::TextureView& view) {
    return static_cast<const TextureView&>(view);
}

} // namespace tepui::radeon
