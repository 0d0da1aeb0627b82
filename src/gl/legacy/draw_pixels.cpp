// glDrawPixels, glCopyPixels and glBitmap. Colours and depths become a texture on a rectangle, and a bitmap
// small rectangles that carry its bits, which wait for those of the next. Their fragments have the raster
// position's attributes. Stencil values aren't fragments, and are written by the CPU.
#include "gl/draw/derive.hpp"
#include "gl/framebuffer/framebuffer.hpp"
#include "gl/framebuffer/read_source.hpp"
#include "gl/legacy/legacy.hpp"
#include "gl/legacy/reporting.hpp"
#include "gl/pixel/transfer.hpp"
#include "gl/texture/texture.hpp"

#include <cmath>

namespace tepui::gl {
namespace {

class WindowRectangles {
public:
    WindowRectangles(Context& ctx, PixelSource source, size_t count) : ctx_(ctx), source_(source) {
        static_assert(pixel_coord_attribute < pixel_bits_attribute);
        const pipe::Framebuffer& framebuffer = ctx.pipe_state.framebuffer;
        scale_ = {2 / static_cast<float>(framebuffer.width), 2 / static_cast<float>(framebuffer.height), 2,
                  1};
        VertexStream& stream = ctx.legacy.stream;
        stream.open(ctx.screen, ctx.pipe,
                    1U << attrib::position | 1U << pixel_coord_attribute | 1U << pixel_bits_attribute,
                    4 * count);
        stream.batch.begin(GL_QUADS);
    }

    // `extent` is what the pixel coordinates reach.
    void add(std::array<float, 2> from, std::array<float, 2> to, std::array<float, 2> extent,
             const Vec4& bits) {
        const float depth = clamp_to_unit(ctx_.legacy.raster.window[2]);
        const Lanes<float, 4> scale = lanes_of(scale_), shift = {-1, -1, -1, 0}, none = {0, 0, 0, 1};
        const auto low = Lanes<float, 4>{from[0], from[1], depth, 1} * scale + shift,
                   high = Lanes<float, 4>{to[0], to[1], depth, 1} * scale + shift;
        const Lanes<float, 4> whole = {extent[0], extent[1], 0, 1}, tile = lanes_of(bits);
        // The x of one, and the rest of another.
        const auto mix = [](Lanes<float, 4> x, Lanes<float, 4> rest) {
            return __builtin_shufflevector(x, rest, 0, 5, 6, 7);
        };
        // clang-format off
        const Lanes<float, 4> vertices[] = {low,            none,             tile,
                                            mix(high, low), mix(whole, none), tile,
                                            high,           whole,            tile,
                                            mix(low, high), mix(none, whole), tile};
        // clang-format on
        ctx_.legacy.stream.append(std::as_bytes(std::span(vertices)), 4);
    }

    void draw() {
        VertexStream& stream = ctx_.legacy.stream;
        stream.batch.end();
        const Override<CurrentValues> values(ctx_, ctx_.vertex.current, ctx_.legacy.raster.values,
                                             Dirty::current_values);
        const Override<PixelSource> pixels(
            ctx_, ctx_.route.pixels, source_,
            {Dirty::variant, Dirty::textures, Dirty::viewport, Dirty::rasterizer, Dirty::feedback});
        draw_batch(ctx_, stream.batch, stream.place());
    }

private:
    Context& ctx_;
    const PixelSource source_;
    Vec4 scale_;
};

// False if nothing is to be drawn.
bool prepare_pixels(Context& ctx, GLenum feedback_token) {
    if (!ctx.update_framebuffer() || !ctx.legacy.raster.is_valid)
        return false;
    report_raster_position(ctx, feedback_token);
    return ctx.legacy.reporting.mode == GL_RENDER && !ctx.query.skips_drawing &&
           !ctx.is_enabled(Capability::rasterizer_discard);
}

// Where the far corner of this many pixels lands.
std::array<float, 2> zoomed(const Context& ctx, GLint x, GLint y) {
    const Vec4& origin = ctx.legacy.raster.window;
    const auto [across, up] = ctx.pixel.transfer.zoom;
    return {origin[0] + static_cast<float>(x) * across, origin[1] + static_cast<float>(y) * up};
}

Image& scratch_image(Context& ctx, GLenum sized, ImageSize size) {
    Ref<Texture>& texture = ctx.texture.units[pixel_unit].textures[static_cast<size_t>(TextureTarget::d2)];
    texture = make_ref<Texture>(0, TextureTarget::d2);
    texture->sampler.set(ctx, {.pipe = {.wrap = {pipe::Wrap::clamp_to_edge, pipe::Wrap::clamp_to_edge}}});
    return texture->define(
        ctx, 0, 0,
        {choose_storage(ctx.device, *find_sized_format(sized)), static_cast<GLenum16>(sized), size});
}

void draw_scratch_image(Context& ctx, const pipe::Rect& area, PixelSource source) {
    WindowRectangles rectangle(ctx, source, 1);
    rectangle.add(zoomed(ctx, area.x, area.y), zoomed(ctx, area.x + area.width, area.y + area.height), {1, 1},
                  {});
    rectangle.draw();
}

// `area` is the pixels' place among those of the call. Large images go in pieces that fit a texture.
void draw_as_fragments(Context& ctx, const pipe::Rect& area, const ClientPixels& pixels) {
    const bool is_depth = pixels.type.format == GL_DEPTH_COMPONENT;
    const bool is_bytes = pixels.type.type == GL_UNSIGNED_BYTE && !pixels.transfers;
    const auto most = static_cast<GLint>(std::min(ctx.caps.max_texture_size, 2048U));
    for (GLint y = 0; y < area.height; y += most) {
        for (GLint x = 0; x < area.width; x += most) {
            const ImageSize size = {std::min(area.width - x, most), std::min(area.height - y, most)};
            write_image(ctx,
                        scratch_image(ctx,
                                      is_depth   ? GL_DEPTH_COMPONENT32F
                                      : is_bytes ? GL_RGBA8
                                                 : GL_RGBA32F,
                                      size),
                        size.box(), pixels.from(x, y));
            draw_scratch_image(ctx, {area.x + x, area.y + y, size.width, size.height},
                               is_depth ? PixelSource::depths : PixelSource::colors);
        }
    }
}

// Those that a rectangle in the window touches, in memory coordinates.
pipe::Rect pixels_around(const Framebuffer::Resolved& target, std::array<float, 2> from,
                         std::array<float, 2> to) {
    const auto within = [](float edge, uint32_t size) {
        return static_cast<int32_t>(std::fmin(std::fmax(edge, 0.0F), static_cast<float>(size)));
    };
    const uint32_t width = target.pipe.width, height = target.pipe.height;
    const int32_t left = within(std::min(from[0], to[0]), width),
                  right = within(std::max(from[0], to[0]) + 1, width);
    const int32_t bottom = within(std::min(from[1], to[1]), height),
                  top = within(std::max(from[1], to[1]) + 1, height);
    return {left, target.flipped ? static_cast<int32_t>(height) - top : bottom, right - left, top - bottom};
}

void write_depth_stencil(Context& ctx, const pipe::Rect& area, const ClientPixels& pixels) {
    const ImageSize size = {area.width, area.height};
    std::vector<DepthAndStencil> given(static_cast<size_t>(size.width) * size.height);
    convert_pixels(ctx, tight_pixels(depth_and_stencil_type, size, given.data()), pixels, size);

    const Framebuffer::Resolved& target = *ctx.framebuffer.draw->prepare(ctx);
    const auto [left, bottom] = zoomed(ctx, area.x, area.y);
    const pipe::Rect clip = pipe::intersection(
        scissor_area(ctx.fixed, target.pipe, target.flipped),
        pixels_around(target, {left, bottom}, zoomed(ctx, area.x + area.width, area.y + area.height)));
    if (clip.width == 0 || clip.height == 0)
        return;
    Image image = single_sampled(ctx, target.images[stencil_point]);
    const pipe::Box box = {clip.x, clip.y, 0, clip.width, clip.height};
    std::vector<DepthAndStencil> stored(static_cast<size_t>(clip.width) * clip.height);
    const ClientPixels all = tight_pixels(depth_and_stencil_type, size_of(box), stored.data());
    read_image(ctx, image, box, false, all);

    const auto [across, up] = ctx.pixel.transfer.zoom;
    const bool writes_depth = pixels.type.format == GL_DEPTH_STENCIL && ctx.fixed.depth_write;
    for (GLint row = 0; row < clip.height; ++row) {
        const GLint y = target.flipped ? image.size.height - 1 - (clip.y + row) : clip.y + row;
        const float v = (static_cast<float>(y) + 0.5F - bottom) / up;
        for (GLint column = 0; v >= 0 && v < static_cast<float>(size.height) && column < clip.width;
             ++column) {
            const float u = (static_cast<float>(clip.x + column) + 0.5F - left) / across;
            if (!(u >= 0 && u < static_cast<float>(size.width)))
                continue;
            const DepthAndStencil& from = given[static_cast<size_t>(v) * size.width + static_cast<size_t>(u)];
            DepthAndStencil& to = stored[static_cast<size_t>(row) * clip.width + column];
            to.stencil ^= (to.stencil ^ from.stencil) & ctx.fixed.stencil_front.write_mask;
            to.depth = writes_depth ? from.depth : to.depth;
        }
    }
    write_image(ctx, image, box, all);
    put_back(ctx, target.images[stencil_point], image, clip);
}

bool check_pixel_target(Context& ctx, GLenum format) {
    const bool needs_depth = format == GL_DEPTH_COMPONENT || format == GL_DEPTH_STENCIL;
    const bool needs_stencil = format == GL_STENCIL_INDEX || format == GL_DEPTH_STENCIL;
    if (!ctx.update_framebuffer())
        return false;
    return ((!needs_depth || ctx.target.has_depth) && (!needs_stencil || ctx.target.has_stencil)) ||
           ctx.fail(GL_INVALID_OPERATION, "the framebuffer has no buffer for these pixels");
}

void draw_pixels(Context& ctx, const pipe::Rect& area, const ClientPixels& pixels) {
    if (pixels.bytes == 0)
        return;
    if (pixels.type.format == GL_STENCIL_INDEX || pixels.type.format == GL_DEPTH_STENCIL)
        write_depth_stencil(ctx, area, pixels);
    else
        draw_as_fragments(ctx, area, pixels);
}

void add_bitmap(Context& ctx, ImageSize size, float left, float bottom, std::span<const uint8_t> bits) {
    constexpr size_t most_waiting_tiles = 1024;
    const unsigned width = size.width, height = size.height, row_bytes = bits.size() / height;
    for (unsigned y = 0; y < height; y += bitmap_tile_height) {
        const unsigned rows = std::min(height - y, bitmap_tile_height);
        for (unsigned x = 0; x < width; x += bitmap_tile_width) {
            std::array<int32_t, 4> words = {};
            for (unsigned row = 0; row < rows; ++row)
                words[row % 4] |= bits[size_t{y + row} * row_bytes + x / 8] << row / 4 * 8;
            if ((words[0] | words[1] | words[2] | words[3]) == 0)
                continue;
            if (ctx.legacy.waiting_tiles.size() == most_waiting_tiles)
                ctx.end_batch();
            const auto real = [](auto whole) { return static_cast<float>(whole); };
            ctx.legacy.waiting_tiles.push_back(
                {{left + real(x), bottom + real(y)},
                 {real(std::min(width - x, bitmap_tile_width)), real(rows)},
                 {real(words[0]), real(words[1]), real(words[2]), real(words[3])}});
            ctx.mode = Mode::batching_bitmaps;
        }
    }
}

} // namespace

void draw_waiting_bitmaps(Context& ctx) {
    std::vector<BitmapTile> tiles = std::exchange(ctx.legacy.waiting_tiles, {});
    if (!ctx.update_framebuffer())
        return;
    WindowRectangles rectangles(ctx, PixelSource::bitmap, tiles.size());
    for (const auto& [place, size, rows] : tiles)
        rectangles.add(place, {place[0] + size[0], place[1] + size[1]}, size, rows);
    tiles.clear();
    ctx.legacy.waiting_tiles = std::move(tiles); // for its memory
    rectangles.draw();
}

void api::DrawPixels(Context& ctx, GLsizei width, GLsizei height, GLenum format, GLenum type,
                     const void* pixels) {
    if (width < 0 || height < 0)
        return ctx.error(GL_INVALID_VALUE, "the size is negative");
    if (is_integer_format(format))
        return ctx.error(GL_INVALID_OPERATION, "integers can't be drawn");
    if (!check_pixel_type(ctx, {format, type}) || !check_pixel_target(ctx, format))
        return;
    const auto source = unpack_source(ctx, {format, type}, {width, height}, false, pixels);
    if (source && prepare_pixels(ctx, GL_DRAW_PIXEL_TOKEN))
        draw_pixels(ctx, {0, 0, width, height}, *source);
}

void api::CopyPixels(Context& ctx, GLint x, GLint y, GLsizei width, GLsizei height, GLenum type) {
    if (width < 0 || height < 0)
        return ctx.error(GL_INVALID_VALUE, "the size is negative");
    if (type != GL_COLOR && type != GL_DEPTH && type != GL_STENCIL && type != GL_DEPTH_STENCIL)
        return ctx.error(GL_INVALID_ENUM, "unknown kind of pixels");
    const PixelType pixel_type = type == GL_COLOR     ? PixelType{GL_RGBA, GL_FLOAT}
                                 : type == GL_DEPTH   ? PixelType{GL_DEPTH_COMPONENT, GL_FLOAT}
                                 : type == GL_STENCIL ? PixelType{GL_STENCIL_INDEX, GL_UNSIGNED_BYTE}
                                                      : depth_and_stencil_type;
    if (!check_pixel_target(ctx, pixel_type.format))
        return;
    const auto source = read_source(ctx, {x, y, width, height}, pixel_type.format);
    if (!source || !prepare_pixels(ctx, GL_COPY_PIXEL_TOKEN) || size_of(source->box).is_empty())
        return;
    const InternalFormat& format = *source->image.format.gl;
    if (format.is_integer_color())
        return ctx.error(GL_INVALID_OPERATION, "integers can't be drawn");
    const ImageSize size = size_of(source->box);
    const pipe::Rect area = {source->skipped_x, source->skipped_y, size.width, size.height};
    if (type == GL_COLOR && !changes_pixels(ctx, GL_RGBA)) {
        const bool is_bytes =
            format.component_type() == GL_UNSIGNED_NORMALIZED && format.color_bits()[0] == 8;
        copy_from_read_buffer(ctx, scratch_image(ctx, is_bytes ? GL_RGBA8 : GL_RGBA32F, size), size.box(),
                              *source);
        return draw_scratch_image(ctx, area, PixelSource::colors);
    }
    std::vector<std::byte> memory;
    draw_pixels(ctx, area, read_for_transfer(ctx, *source, pixel_type, memory));
}

void api::Bitmap(Context& ctx, GLsizei width, GLsizei height, GLfloat xorig, GLfloat yorig, GLfloat xmove,
                 GLfloat ymove, const GLubyte* bitmap) {
    const ImageSize size = {width, height};
    if (size.is_negative())
        return ctx.error(GL_INVALID_VALUE, "the size is negative");
    const auto source = unpack_source(ctx, {GL_COLOR_INDEX, GL_BITMAP}, size, false, bitmap);
    Vec4& place = ctx.legacy.raster.window;
    // A position that should be whole may have come out just under.
    constexpr float slack = 1.0F / 1024;
    if (source && prepare_pixels(ctx, GL_BITMAP_TOKEN) && source->bytes != 0)
        add_bitmap(ctx, size, std::floor(place[0] - xorig + slack), std::floor(place[1] - yorig + slack),
                   unpack_bitmap(ctx, *source, size));
    if (source && ctx.legacy.raster.is_valid)
        place = place + Vec4{xmove, ymove};
}

} // namespace tepui::gl
