#include "gl/legacy/accumulation.hpp"

#include "gl/context.hpp"
#include "gl/framebuffer/framebuffer.hpp"
#include "gl/framebuffer/read_source.hpp"
#include "gl/pixel/transfer.hpp"

namespace tepui::gl {
namespace {

bool has_accumulation(const Context& ctx) {
    return ctx.framebuffer.draw->is_default() && ctx.draw_drawable &&
           ctx.draw_drawable->config.has_accumulation;
}

pipe::Rect accumulated_area(const Context& ctx) {
    return scissor_area(ctx.fixed, ctx.pipe_state.framebuffer, ctx.target.flipped);
}

// Calls `edit` with each sum within the scissor, and its place in that area.
template <class Edit>
void edit_sums(Context& ctx, Edit edit) {
    const pipe::Framebuffer& framebuffer = ctx.pipe_state.framebuffer;
    std::vector<Vec4>& sums = ctx.draw_drawable->accumulation;
    sums.resize(size_t{framebuffer.width} * framebuffer.height);
    const pipe::Rect area = accumulated_area(ctx);
    size_t place = 0;
    for (GLint y = area.y; y < area.y + area.height; ++y) {
        for (Vec4& sum : std::span(sums).subspan(size_t{framebuffer.width} * y + area.x, area.width))
            edit(sum, place++);
    }
}

// Reads the colours within the scissor, and writes them back if `use` returns true.
template <class Use>
void with_colors(Context& ctx, const AttachedImage& attached, Use use) {
    const pipe::Rect area = accumulated_area(ctx);
    const pipe::Box box = {area.x, area.y, 0, area.width, area.height};
    std::vector<Vec4> colors(static_cast<size_t>(area.width) * area.height);
    const ClientPixels pixels = tight_pixels({GL_RGBA, GL_FLOAT}, size_of(box), colors.data());
    Image image = single_sampled(ctx, attached);
    read_image(ctx, image, box, false, pixels);
    if (!use(colors) || colors.empty())
        return;
    write_image(ctx, image, box, pixels);
    put_back(ctx, attached, image, area);
}

void return_sums(Context& ctx, unsigned draw_buffer, float scale) {
    const AttachedImage* image = ctx.framebuffer.draw->draw_image(draw_buffer);
    if (!image)
        return;
    with_colors(ctx, *image, [&](std::span<Vec4> colors) {
        edit_sums(ctx, [&](const Vec4& sum, size_t place) {
            for (const unsigned channel : SetBits(ctx.fixed.blend[draw_buffer].write_mask))
                colors[place][channel] = sum[channel] * scale;
        });
        return true;
    });
}

} // namespace

void clear_accumulation(Context& ctx) {
    if (has_accumulation(ctx) && ctx.update_framebuffer())
        edit_sums(ctx, [&](Vec4& sum, size_t) { sum = ctx.legacy.clear_accum; });
}

void api::ClearAccum(Context& ctx, GLfloat red, GLfloat green, GLfloat blue, GLfloat alpha) {
    std::ranges::transform(Vec4{red, green, blue, alpha}, ctx.legacy.clear_accum.begin(),
                           [](float value) { return std::clamp(value, -1.0F, 1.0F); });
}

void api::Accum(Context& ctx, GLenum op, GLfloat value) {
    if (op < GL_ACCUM || op > GL_ADD)
        return ctx.error(GL_INVALID_ENUM, "unknown operation");
    if (!has_accumulation(ctx) || ctx.read_drawable != ctx.draw_drawable ||
        !ctx.framebuffer.read->is_default())
        return ctx.error(GL_INVALID_OPERATION, "the framebuffers aren't one, with an accumulation buffer");
    if (!ctx.update_framebuffer() || ctx.query.skips_drawing || ctx.legacy.reporting.mode != GL_RENDER)
        return;
    if (op == GL_ADD || op == GL_MULT) {
        edit_sums(ctx, [&](Vec4& sum, size_t) {
            sum = op == GL_MULT ? sum * value : sum + Vec4{value, value, value, value};
        });
    } else if (op == GL_RETURN) {
        for (unsigned i = 0; i < pipe::max_color_targets; ++i)
            return_sums(ctx, i, value);
    } else if (ctx.framebuffer.read->prepare(ctx) && ctx.framebuffer.read->read_image()) {
        with_colors(ctx, *ctx.framebuffer.read->read_image(), [&](std::span<const Vec4> colors) {
            edit_sums(ctx, [&](Vec4& sum, size_t place) {
                sum = (op == GL_LOAD ? Vec4{} : sum) + colors[place] * value;
            });
            return false;
        });
    }
}

} // namespace tepui::gl
