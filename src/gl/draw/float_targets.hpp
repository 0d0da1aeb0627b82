// Blending into signed-normalised targets that the GPU can't blend: a draw goes to float copies of them.
#pragma once

#include "gl/context.hpp"

namespace tepui::gl {

class FloatTargets {
public:
    // Puts the copies in the pipe's framebuffer, until the object ends.
    explicit FloatTargets(Context& ctx);
    ~FloatTargets() { ctx_.pipe_dirty |= pipe::Dirty::framebuffer; }

    void write_back() const { copy(ctx_.pipe_state.framebuffer, originals_); }

private:
    void copy(const pipe::Framebuffer& from, const pipe::Framebuffer& to) const;

    Context& ctx_;
    const uint8_t targets_;
    const pipe::Framebuffer originals_;
    const Replaced<pipe::Framebuffer> restored_;
    std::array<Ref<pipe::Texture>, pipe::max_color_targets> copies_;
};

} // namespace tepui::gl
