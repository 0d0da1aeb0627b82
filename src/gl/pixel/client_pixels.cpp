// Turns a transfer's arguments into addresses, with arithmetic that can't overflow.
#include "gl/pixel/client_pixels.hpp"

#include "gl/context.hpp"
#include "gl/pixel/transfer.hpp"
#include "util/bits.hpp"

namespace tepui::gl {
namespace {

// `base + count * stride`, which sticks at a size that nothing has.
uint64_t advance_saturating(uint64_t base, uint64_t count, uint64_t stride) {
    uint64_t sum = 0;
    if (__builtin_mul_overflow(count, stride, &sum) || __builtin_add_overflow(base, sum, &sum))
        return UINT64_MAX;
    return sum;
}

struct PixelSpan {
    PixelLayout layout;
    uint64_t row_stride;
    uint64_t layer_stride;
    uint64_t begin; // both count from the program's pointer
    uint64_t end;
};

PixelSpan pixel_span(const PixelLayout& layout, ImageSize size, const PixelStore& store,
                     bool is_volume = true) {
    const format::Description& description = layout.bits;
    const auto row_bytes = [&](uint64_t width) {
        return div_round_up(width, description.block_width) * description.block_bytes;
    };
    PixelSpan span = {layout};
    span.row_stride =
        align_up(row_bytes(store.row_length != 0 ? store.row_length : size.width), store.alignment);
    span.layer_stride = advance_saturating(
        0, description.block_rows(is_volume && store.image_height != 0 ? store.image_height : size.height),
        span.row_stride);
    if (size.is_empty())
        return span;
    const GLint odd_pixels = store.skip_pixels % description.block_width;
    span.begin =
        advance_saturating(row_bytes(store.skip_pixels - odd_pixels), store.skip_rows, span.row_stride);
    span.begin = advance_saturating(span.begin, is_volume ? store.skip_images : 0, span.layer_stride);
    span.end = advance_saturating(span.begin, size.depth - 1, span.layer_stride);
    span.end = advance_saturating(span.end, description.block_rows(size.height) - 1, span.row_stride);
    span.end = advance_saturating(span.end, 1, row_bytes(uint64_t{1} * size.width + odd_pixels));
    return span;
}

ClientPixels pixels_at(const PixelSpan& span, pipe::Buffer* buffer, uintptr_t address) {
    return {.layout = span.layout,
            .buffer = buffer,
            .address = static_cast<uintptr_t>(address + span.begin),
            .row_stride = static_cast<size_t>(span.row_stride),
            .layer_stride = static_cast<size_t>(span.layer_stride),
            .bytes = buffer || address != 0 ? static_cast<size_t>(span.end - span.begin) : 0};
}

std::optional<ClientPixels> locate_pixels(Context& ctx, const PixelSpan& span, const Buffer* buffer,
                                          const void* data, size_t capacity) {
    const auto address = std::bit_cast<uintptr_t>(data);
    if (!buffer) {
        if (span.end > std::min<size_t>(capacity, PTRDIFF_MAX))
            return ctx.fail(GL_INVALID_OPERATION, "the pixels don't fit in the memory given");
        return pixels_at(span, nullptr, address);
    }
    if (buffer->is_locked())
        return ctx.fail(GL_INVALID_OPERATION, "the pixel buffer is mapped");
    if (address % span.layout.datum_bytes != 0)
        return ctx.fail(GL_INVALID_OPERATION, "the offset isn't a multiple of the type's size");
    if (span.end != 0 && advance_saturating(address, 1, span.end) > buffer->size)
        return ctx.fail(GL_INVALID_OPERATION, "the pixels reach past the end of the pixel buffer");
    return pixels_at(span, buffer->storage.get(), address);
}

constexpr PixelStore tight_store = {.alignment = 1};

PixelSpan tight_span(pipe::Format format, ImageSize size) {
    return pixel_span({.bits = describe(format), .plain = format}, size, tight_store);
}

std::optional<ClientPixels> stored_pixels(Context& ctx, PixelType pixel_type, ImageSize size, bool is_volume,
                                          const PixelStore& store, const Buffer* buffer, const void* data,
                                          size_t capacity) {
    const std::optional<PixelLayout> layout = layout_of(pixel_type);
    if (!layout) {
        ctx.fail(GL_INVALID_OPERATION, "the format and the type don't go together");
        return std::nullopt;
    }
    auto pixels = locate_pixels(ctx, pixel_span(*layout, size, store, is_volume), buffer, data, capacity);
    if (pixels) {
        pixels->type = pixel_type;
        pixels->first_bit = store.skip_pixels % pixels->layout.bits.block_width;
        pixels->lsb_first = store.lsb_first != 0;
        pixels->swaps_bytes = store.swaps_bytes != 0 && pixels->layout.datum_bytes > 1;
        pixels->transfers = changes_pixels(ctx, pixel_type.format);
    }
    return pixels;
}

} // namespace

ClientPixels ClientPixels::from(GLint x, GLint y, GLint z) const {
    ClientPixels rest = *this;
    const size_t across = static_cast<size_t>(x) + first_bit;
    const size_t skipped =
        z * layer_stride + y * row_stride + across / layout.bits.block_width * layout.bits.block_bytes;
    rest.first_bit = across % layout.bits.block_width;
    rest.address += skipped;
    rest.bytes -= std::min(skipped, bytes);
    return rest;
}

ClientPixels tight_pixels(pipe::Format format, ImageSize size, const void* data) {
    return pixels_at(tight_span(format, size), nullptr, std::bit_cast<uintptr_t>(data));
}

ClientPixels tight_pixels(PixelType pixel_type, ImageSize size, const void* data) {
    ClientPixels pixels = pixels_at(pixel_span(*layout_of(pixel_type), size, tight_store), nullptr,
                                    std::bit_cast<uintptr_t>(data));
    pixels.type = pixel_type;
    return pixels;
}

uint64_t unpacked_bytes(const Context& ctx, PixelType pixel_type, ImageSize size, bool is_volume) {
    const std::optional<PixelLayout> layout = layout_of(pixel_type);
    return layout && !size.is_negative() ? pixel_span(*layout, size, ctx.pixel.unpack, is_volume).end : 0;
}

std::optional<ClientPixels> unpack_source(Context& ctx, PixelType pixel_type, ImageSize size, bool is_volume,
                                          const void* data) {
    return stored_pixels(ctx, pixel_type, size, is_volume, ctx.pixel.unpack, ctx.buffers.pixel_unpack.get(),
                         data, SIZE_MAX);
}

std::optional<ClientPixels> pack_destination(Context& ctx, PixelType pixel_type, ImageSize size,
                                             bool is_volume, size_t capacity, void* data) {
    return stored_pixels(ctx, pixel_type, size, is_volume, ctx.pixel.pack, ctx.buffers.pixel_pack.get(), data,
                         capacity);
}

std::optional<ClientPixels> plain_source(Context& ctx, pipe::Format format, ImageSize size,
                                         const void* data) {
    return locate_pixels(ctx, tight_span(format, size), ctx.buffers.pixel_unpack.get(), data, SIZE_MAX);
}

std::optional<ClientPixels> plain_destination(Context& ctx, pipe::Format format, ImageSize size,
                                              size_t capacity, void* data) {
    return locate_pixels(ctx, tight_span(format, size), ctx.buffers.pixel_pack.get(), data, capacity);
}

std::optional<ClientPixels> compressed_source(Context& ctx, pipe::Format format, ImageSize size,
                                              GLsizei bytes, const void* data) {
    if (bytes < 0 || tight_span(format, size).end != static_cast<uint64_t>(bytes))
        return ctx.fail(GL_INVALID_VALUE, "imageSize doesn't match the format and the dimensions");
    return plain_source(ctx, format, size, data);
}

} // namespace tepui::gl
