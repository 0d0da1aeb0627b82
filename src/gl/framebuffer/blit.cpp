// glBlitFramebuffer.
#include <cmath>

#include "gl/context.hpp"
#include "gl/framebuffer/framebuffer.hpp"

namespace tepui::gl {
namespace {

// One blit for each draw buffer, and one for depth and stencil.
struct BlitPair {
    const AttachedImage* from = nullptr;
    const AttachedImage* to = nullptr;
    pipe::Aspects aspects;
};
using BlitPairs = std::array<BlitPair, pipe::max_color_targets + 1>;

bool check_blit_pair(Context& ctx, const BlitPair& pair, GLenum filter) {
    const InternalFormat& from = *pair.from->format.gl;
    const InternalFormat& to = *pair.to->format.gl;
    const pipe::Surface& a = pair.from->surface;
    const pipe::Surface& b = pair.to->surface;
    if (!ctx.is_desktop() && a.texture && a.texture == b.texture && a.level == b.level && a.layer == b.layer)
        return ctx.fail(GL_INVALID_OPERATION, "the source and the destination are the same image");
    const bool same_channels = from.color_bits() == to.color_bits() &&
                               from.component_type() == to.component_type() &&
                               from.description().srgb == to.description().srgb;
    const bool same_depths = from.description().depth.bits == to.description().depth.bits ||
                             !pair.aspects.has(pipe::Aspect::depth);
    if (!pair.aspects.has(pipe::Aspect::color))
        return &from == &to || (ctx.is_desktop() && same_depths) ||
               ctx.fail(GL_INVALID_OPERATION, "the depth and stencil formats differ");
    if (pair.from->samples != 0 && !same_channels && !ctx.is_desktop())
        return ctx.fail(GL_INVALID_OPERATION, "a resolve can't change the format");
    if ((from.is_integer_color() || to.is_integer_color()) && from.component_type() != to.component_type())
        return ctx.fail(GL_INVALID_OPERATION, "integers can be copied only to integers of the same sign");
    if (from.is_integer_color() && filter != GL_NEAREST)
        return ctx.fail(GL_INVALID_OPERATION, "integers can't be filtered");
    return true;
}

// Buffers that either framebuffer lacks are ignored.
BlitPairs pair_buffers(const Context& ctx, const Framebuffer::Resolved& read,
                       const Framebuffer::Resolved& draw, GLbitfield mask) {
    BlitPairs pairs;
    const AttachedImage* color = mask & GL_COLOR_BUFFER_BIT ? ctx.framebuffer.read->read_image() : nullptr;
    for (unsigned i = 0; color && i < pipe::max_color_targets; ++i) {
        if (const AttachedImage* to = ctx.framebuffer.draw->draw_image(i))
            pairs[i] = {color, to, pipe::Aspect::color};
    }
    const auto add = [&](GLbitfield bit, unsigned point, pipe::Aspect aspect) {
        if (mask & bit && read.images[point].is_defined() && draw.images[point].is_defined())
            pairs.back() = {&read.images[point], &draw.images[point], pairs.back().aspects | aspect};
    };
    add(GL_DEPTH_BUFFER_BIT, depth_point, pipe::Aspect::depth);
    add(GL_STENCIL_BUFFER_BIT, stencil_point, pipe::Aspect::stencil);
    return pairs;
}

pipe::Corners in_memory(pipe::Corners corners, const Framebuffer::Resolved& framebuffer) {
    const auto flip = [&](int32_t y) {
        return static_cast<int32_t>(std::min<int64_t>(int64_t{framebuffer.pipe.height} - y, INT32_MAX));
    };
    return framebuffer.flipped ? pipe::Corners{corners.x0, flip(corners.y0), corners.x1, flip(corners.y1)}
                               : corners;
}

// Narrows a run of destination pixels to those whose centres lie in the rectangle and come from the source.
void clip_blit_axis(int32_t& start, int32_t& length, std::array<double, 2> from, std::array<double, 2> to,
                    double source_size) {
    const double scale = (to[1] - to[0]) / (from[1] - from[0]);
    const auto edge = [&](double source) {
        const double mapped = to[0] + (std::clamp(source, 0.0, source_size) - from[0]) * scale;
        return static_cast<int32_t>(std::clamp<double>(std::ceil(mapped - 0.5), start, start + length));
    };
    const int32_t first = edge(from[0]);
    const int32_t second = edge(from[1]);
    start = std::min(first, second);
    length = std::abs(second - first);
}

void blit_pair(Context& ctx, const BlitPair& pair, pipe::Blit blit) {
    const pipe::Corners& from = blit.src_corners;
    const pipe::Corners& to = blit.dst_corners;
    const auto ends = [](double first, double second) { return std::array{first, second}; };
    clip_blit_axis(blit.clip.x, blit.clip.width, ends(from.x0, from.x1), ends(to.x0, to.x1),
                   pair.from->size.width);
    clip_blit_axis(blit.clip.y, blit.clip.height, ends(from.y0, from.y1), ends(to.y0, to.y1),
                   pair.from->size.height);
    if (blit.clip.width == 0 || blit.clip.height == 0)
        return;
    blit.src = pair.from->surface;
    blit.dst = pair.to->surface;
    blit.aspects = pair.aspects;
    if (pair.from->format.has_padding_alpha() && !pair.to->format.has_padding_alpha())
        blit.swizzle[3] = pipe::Swizzle::one;
    if (!pair.from->format.is_filterable() || pair.from->samples != 0)
        blit.filter = pipe::Filter::nearest;
    ctx.pipe.blit(blit);
}

bool check_blit_arguments(Context& ctx, GLbitfield mask, GLenum filter) {
    if (filter != GL_NEAREST && filter != GL_LINEAR)
        return ctx.fail(GL_INVALID_ENUM, "invalid filter");
    if (mask & ~(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT | GL_STENCIL_BUFFER_BIT))
        return ctx.fail(GL_INVALID_VALUE, "the mask has an unknown bit");
    if (filter == GL_LINEAR && mask & ~GL_COLOR_BUFFER_BIT)
        return ctx.fail(GL_INVALID_OPERATION, "depth and stencil can't be filtered");
    return true;
}

} // namespace

void api::BlitFramebuffer(Context& ctx, GLint srcX0, GLint srcY0, GLint srcX1, GLint srcY1, GLint dstX0,
                          GLint dstY0, GLint dstX1, GLint dstY1, GLbitfield mask, GLenum filter) {
    // Preparing one framebuffer may gather a texture's images, but never one that the other has attached:
    // that was settled when the other was prepared.
    const Framebuffer::Resolved* read = ctx.framebuffer.read->prepare(ctx);
    const Framebuffer::Resolved* draw = read ? ctx.framebuffer.draw->prepare(ctx) : nullptr;
    if (!draw || !check_blit_arguments(ctx, mask, filter))
        return;
    const pipe::Corners from = {srcX0, srcY0, srcX1, srcY1};
    const pipe::Corners to = {dstX0, dstY0, dstX1, dstY1};
    if (draw->samples != 0 && (!ctx.is_desktop() || (read->samples != 0 && read->samples != draw->samples)))
        return ctx.error(GL_INVALID_OPERATION, "the draw framebuffer is multisampled, and unlike the other");
    const auto extent = [](const pipe::Corners& corners) {
        return std::pair(std::abs(int64_t{corners.x1} - corners.x0),
                         std::abs(int64_t{corners.y1} - corners.y0));
    };
    if (read->samples + draw->samples != 0 && (ctx.is_desktop() ? extent(from) != extent(to) : from != to))
        return ctx.error(GL_INVALID_OPERATION, "a resolve needs equal rectangles");
    const BlitPairs pairs = pair_buffers(ctx, *read, *draw, mask);
    for (const BlitPair& pair : pairs) {
        if (pair.from && !check_blit_pair(ctx, pair, filter))
            return;
    }

    const pipe::Blit blit = {.src_corners = in_memory(from, *read),
                             .dst_corners = in_memory(to, *draw),
                             .clip = scissor_area(ctx.fixed, draw->pipe, draw->flipped),
                             .filter = filter == GL_LINEAR ? pipe::Filter::linear : pipe::Filter::nearest};
    if (ctx.query.skips_drawing || srcX0 == srcX1 || blit.src_corners.y0 == blit.src_corners.y1 ||
        blit.clip.width <= 0 || blit.clip.height <= 0)
        return;
    for (const BlitPair& pair : pairs) {
        if (pair.from)
            blit_pair(ctx, pair, blit);
    }
}

} // namespace tepui::gl
