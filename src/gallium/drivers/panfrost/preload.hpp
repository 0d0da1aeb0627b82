// Midgard starts each tile cleared. What a pass keeps of its attachments is put back by a draw that comes
// first.
#pragma once

#include "gallium/drivers/panfrost/blend.hpp"

#include <map>

namespace tepui::panfrost {

class Preloader {
public:
    // Returns a tiler job that covers `area`, but for its header and its framebuffer.
    TilerJob job(Batch& batch, const pipe::Framebuffer& framebuffer, pipe::AttachmentMask loads,
                 const pipe::Rect& area);

    Blender blender;

private:
    struct Key {
        pipe::AttachmentMask loads;
        uint8_t integers; // a mask of targets
        uint8_t clobbered;
        bool is_multisampled;
        auto operator<=>(const Key&) const = default;
    };

    const Shader& shader_for(Queue& queue, const Key& key);

    std::map<Key, Shader> shaders_;
};

// The attachment of one bit of a mask.
inline pipe::TextureView* attachment(const pipe::Framebuffer& framebuffer, unsigned index) {
    return index < pipe::max_color_targets ? framebuffer.colors[index] : framebuffer.depth_stencil;
}

inline pipe::Aspect attachment_aspect(unsigned index) {
    return pipe::Aspect(std::max(index + 1, pipe::max_color_targets) - pipe::max_color_targets);
}

// The tile buffer always has the first, if only to be thrown away.
inline unsigned target_count(const pipe::Framebuffer& framebuffer) {
    unsigned count = pipe::max_color_targets;
    while (count > 1 && !framebuffer.colors[count - 1])
        --count;
    return count;
}

} // namespace tepui::panfrost
