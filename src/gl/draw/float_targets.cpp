#include "gl/draw/float_targets.hpp"

namespace tepui::gl {

FloatTargets::FloatTargets(Context& ctx)
    : ctx_(ctx), targets_(ctx.program.variant_key.signed_results), originals_(ctx.pipe_state.framebuffer),
      restored_(ctx.pipe_state.framebuffer, originals_) {
    constexpr pipe::Format format = pipe::Format::r32g32b32a32_sfloat;
    const pipe::TextureTarget shape =
        originals_.layers > 1 ? pipe::TextureTarget::d2_array : pipe::TextureTarget::d2;
    for (const unsigned i : SetBits(targets_)) {
        copies_[i] = ctx.screen.create_texture({.target = shape,
                                                .format = format,
                                                .samples = static_cast<uint8_t>(originals_.samples),
                                                .width = originals_.width,
                                                .height = originals_.height,
                                                .depth = originals_.layers});
        ctx.pipe_state.framebuffer.colors[i] =
            copies_[i]->view({.target = shape, .format = format, .layers = originals_.layers});
    }
    ctx.pipe_dirty |= pipe::Dirty::framebuffer;
    copy(originals_, ctx.pipe_state.framebuffer);
}

void FloatTargets::copy(const pipe::Framebuffer& from, const pipe::Framebuffer& to) const {
    const pipe::Corners all = {0, 0, static_cast<int32_t>(from.width), static_cast<int32_t>(from.height)};
    for (const unsigned i : SetBits(targets_)) {
        for (uint32_t layer = 0; layer < from.layers && ctx_.pipe_state.scissor.width != 0; ++layer) {
            const auto surface = [&](const pipe::TextureView& view) {
                const pipe::ViewDescription& part = view.description;
                return pipe::Surface{view.texture, part.format, part.first_level, part.first_layer + layer};
            };
            ctx_.pipe.blit(
                {surface(*from.colors[i]), surface(*to.colors[i]), all, all, ctx_.pipe_state.scissor});
        }
    }
}

} // namespace tepui::gl
