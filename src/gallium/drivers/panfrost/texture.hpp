// Textures and their views.
#pragma once

#include "gallium/drivers/panfrost/formats.hpp"
#include "gallium/drivers/panfrost/queue.hpp"
#include "gallium/drivers/panfrost/tiling.hpp"
#include "util/hash.hpp"

#include <tsl/robin_map.h>

namespace tepui::panfrost {

inline constexpr unsigned max_levels = 14;
inline constexpr unsigned surface_alignment = 64;

// Level after level, each with a surface for every sample of every layer.
struct Plane {
    struct Level {
        uint32_t offset = 0;
        uint32_t row_stride = 0;
        uint32_t surface_bytes = 0;
    };

    Plane() = default;
    // Throws std::bad_alloc if it would end past 2 GiB.
    Plane(const pipe::TextureDescription& texture, pipe::Format format, bool tiled, uint32_t start = 0);

    uint32_t offset_of(unsigned level, unsigned layer, unsigned sample = 0) const {
        return levels[level].offset + (layer * samples + sample) * levels[level].surface_bytes;
    }
    bool is_tiled() const { return tile_shift != 0; }

    std::array<Level, max_levels> levels{};
    uint32_t end = 0;
    uint8_t element_bytes = 0;
    uint8_t tile_shift = 0;
    uint8_t samples = 1;
};

// Where a texture's texels are. Stencil shares its words with 24 bits of depth, and is apart from 32.
struct Backing {
    // Lays the planes out, and leaves `storage` to the caller.
    Backing(const pipe::TextureDescription& texture, bool tiled);

    const Plane& plane(pipe::Aspect aspect) const { return aspect == pipe::Aspect::stencil ? stencil : main; }
    bool has_stencil_apart() const { return stencil.end != main.end; }
    uint32_t size() const { return stencil.end; }
    ElementSurface surface(const Plane& of, unsigned level, unsigned layer, unsigned sample = 0) const {
        return {storage->data + of.offset_of(level, layer, sample), of.levels[level].row_stride,
                of.element_bytes, of.tile_shift};
    }

    Ref<Storage> storage;
    Plane main;
    Plane stencil; // the same as `main`, unless it is apart
};

struct TextureView final : pipe::TextureView {
    Storage* storage = nullptr;
    Ref<Storage> descriptor;           // a Texture, and its Surfaces
    std::array<uint32_t, 4> size = {}; // as textureSize gives it
};

class Texture final : public pipe::Texture {
public:
    Texture(Queue& queue, const pipe::TextureDescription& description, Backing backing);

    pipe::TextureView* view(const pipe::ViewDescription& wanted) override;
    const Backing& backing() const { return backing_; }
    // Takes another backing of the same description. Views follow.
    void move_to(Backing backing);

    // A level without contents is zero or undefined, so a pass need not load it.
    bool has_contents(pipe::Aspect aspect, unsigned level) const {
        return (contents_.load(std::memory_order_relaxed) & bit(aspect, level)) != 0;
    }
    void add_contents(pipe::Aspect aspect, unsigned level) {
        contents_.fetch_or(bit(aspect, level), std::memory_order_relaxed);
    }
    void drop_contents(pipe::Aspect aspect, unsigned level) {
        if (description.depth == 1 && !backing_.storage->is_shareable())
            contents_.fetch_and(~bit(aspect, level), std::memory_order_relaxed);
    }

    std::atomic<uint32_t> large_transfers = 0; // by the CPU

private:
    static uint32_t bit(pipe::Aspect aspect, unsigned level) {
        return 1U << (level + (aspect == pipe::Aspect::stencil ? max_levels : 0));
    }
    Ref<Storage> describe_view(const pipe::ViewDescription& view, const Backing& backing) const;

    const Ref<Queue> queue_;
    Backing backing_;
    std::atomic<uint32_t> contents_;
    std::mutex mutex_;
    tsl::robin_map<pipe::ViewDescription, std::unique_ptr<TextureView>, BytewiseHash> views_;
};

inline Texture& downcast(pipe::Texture& texture) {
    return static_cast<Texture&>(texture);
}

inline const TextureView& downcast(const pipe::TextureView& view) {
    return static_cast<const TextureView&>(view);
}

} // namespace tepui::panfrost
