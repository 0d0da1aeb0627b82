#include "gl/pixel/relay.hpp"

#include "gl/context.hpp"
#include "gl/pixel/plain_transfer.hpp"

namespace tepui::gl {
namespace {

// The CPU converts fewer in the time that it takes to record a blit.
constexpr int64_t fewest_relayed_texels = int64_t{64} * 64;
// A context keeps its relays, so a larger transfer goes in bands.
constexpr size_t most_relay_bytes = 8 << 20;

bool have_same_channels(const format::Description& one, const format::Description& other) {
    return one.numeric == other.numeric &&
           std::ranges::equal(one.color, other.color, {}, &format::Channel::bits, &format::Channel::bits);
}

// A GPU needn't clamp an integer that doesn't fit.
bool can_blit(const format::Description& to, const format::Description& from) {
    const auto fits = [](format::Channel made, format::Channel given) {
        return made.bits == 0 || made.bits >= given.bits;
    };
    return !from.is_integer() ||
           (to.numeric == from.numeric && std::ranges::equal(to.color, from.color, fits));
}

// A GPU may round to the other neighbour. In such a format, that would show at the edge of a small upload.
bool is_coarse(const format::Description& stored) {
    return stored.numeric == format::Numeric::ufloat ||
           std::ranges::any_of(stored.color,
                               [](format::Channel one) { return one.bits != 0 && one.bits < 8; });
}

// None unless a relay would spare the CPU a wait for a pixel buffer, or much more work than a copy.
pipe::Format relay_format(const Context& ctx, const Image& image, const ClientPixels& pixels, ImageSize size,
                          pipe::Usage usage) {
    const bool is_large = int64_t{size.width} * size.height >= fewest_relayed_texels;
    const InternalFormat& format = *image.format.gl;
    if ((!is_large && !pixels.buffer) || !ctx.screen.caps().quick_blits || pixels.layout.channels.empty() ||
        !pixels.are_raw() || !format.description().is_color() || format.is_compressed() || format.is_legacy())
        return pipe::Format::none;
    const pipe::Format padded = padded_to_four_channels(pixels.layout.plain);
    const bool spares_work = is_large && !have_same_channels(describe(padded), describe(image.format.stored));
    return (spares_work || as_buffer_pixels(pixels, padded, size)) &&
                   ctx.screen.format_support(padded).usages.has(usage)
               ? padded
               : pipe::Format::none;
}

Image relay_image(Context& ctx, pipe::Format format, ImageSize size) {
    // Plain transfers ask of the GL format only that it is colour, with no padding.
    Image relay = {{.format = {find_sized_format(GL_RGBA8), format}, .size = size}};
    Ref<pipe::Texture>& kept = ctx.pixel.relays[format];
    if (!kept || !size_of(kept->description.level_box(0)).contains(size.box()))
        kept = ctx.screen.create_texture(relay.storage(pipe::TextureTarget::d2));
    relay.texture = kept;
    return relay;
}

// Calls `move(relay, y, z)` for each band of rows, which has the relay's size and starts there in the box.
template <class Move>
void for_each_band(Context& ctx, pipe::Format format, ImageSize size, Move move) {
    const auto rows = static_cast<int32_t>(most_relay_bytes / describe(format).row_bytes(size.width));
    for (int32_t z = 0; z < size.depth; ++z) {
        for (int32_t y = 0; y < size.height; y += rows) {
            Image relay = relay_image(ctx, format, {size.width, std::min(rows, size.height - y)});
            move(relay, y, z);
        }
    }
}

pipe::Swizzles swizzle_of(const PixelLayout& layout) {
    using enum pipe::Swizzle;
    return layout.channels == "l"    ? pipe::Swizzles{red, red, red, one}
           : layout.channels == "la" ? pipe::Swizzles{red, red, red, green}
           : layout.channels == "a"  ? pipe::Swizzles{zero, zero, zero, red}
                                     : pipe::no_swizzle;
}

} // namespace

bool write_by_relay(Context& ctx, Image& image, const pipe::Box& box, const ClientPixels& source) {
    const pipe::Format format = relay_format(ctx, image, source, size_of(box), pipe::Usage::sampled);
    if (format == pipe::Format::none || format == format::to_linear(image.format.stored) ||
        !image.format.usages.has(pipe::Usage::color_target) || is_coarse(describe(image.format.stored)) ||
        !can_blit(describe(image.format.stored), describe(format)))
        return false;
    for_each_band(ctx, format, size_of(box), [&](Image& relay, int32_t y, int32_t z) {
        const auto [width, height, depth] = relay.size;
        write_plainly(ctx, relay, relay.size.box(), source.from(0, y, z));
        pipe::Blit blit = blit_between(image.surface(box.z + z), {box.x, box.y + y, width, height},
                                       relay.surface(), {0, 0, width, height});
        blit.swizzle = swizzle_of(source.layout);
        ctx.pipe.blit(blit);
    });
    return true;
}

bool read_by_relay(Context& ctx, const Image& image, const pipe::Box& box, bool bottom_up,
                   const ClientPixels& destination) {
    const pipe::Format format =
        relay_format(ctx, image, destination, size_of(box), pipe::Usage::color_target);
    const bool is_padded = image.format.has_padding_alpha();
    if (format == pipe::Format::none || swizzle_of(destination.layout) != pipe::no_swizzle ||
        (format == format::to_linear(image.format.stored) && !bottom_up && !is_padded) ||
        !can_blit(describe(format), describe(image.format.stored)))
        return false;
    for_each_band(ctx, format, size_of(box), [&](const Image& relay, int32_t y, int32_t z) {
        const auto [width, height, depth] = relay.size;
        const int32_t top = box.y + (bottom_up ? box.height - y - height : y);
        pipe::Blit blit = blit_between(relay.surface(), {0, 0, width, height}, image.surface(box.z + z),
                                       {box.x, top, width, height});
        if (bottom_up)
            std::swap(blit.src_corners.y0, blit.src_corners.y1);
        if (is_padded)
            blit.swizzle[3] = pipe::Swizzle::one;
        ctx.pipe.blit(blit);
        read_plainly(ctx, relay, relay.size.box(), false, destination.from(0, y, z));
    });
    return true;
}

} // namespace tepui::gl
