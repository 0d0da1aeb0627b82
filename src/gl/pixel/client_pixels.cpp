// Turns a transfer's arguments into addresses, with arithmetic that can't overflow.
#include "gl/pixel/client_pixels.hpp"

#include "gl/context.hpp"
#include "util/bits.hpp"

namespace tepui::gl {
namespace {

struct PixelTypeInfo {
    GLenum16 type;
    uint8_t bytes;           // of one datum
    format::Numeric numeric; // unless the format is an integer one
    pipe::Format packed = pipe::Format::none;
};

const PixelTypeInfo* find_pixel_type(GLenum type) {
    using enum pipe::Format;
    using enum format::Numeric;
    static constexpr PixelTypeInfo types[] = {
        {GL_UNSIGNED_BYTE, 1, unorm},
        {GL_BYTE, 1, snorm},
        {GL_UNSIGNED_SHORT, 2, unorm},
        {GL_SHORT, 2, snorm},
        {GL_UNSIGNED_INT, 4, unorm},
        {GL_INT, 4, snorm},
        {GL_HALF_FLOAT, 2, sfloat},
        {GL_HALF_FLOAT_OES, 2, sfloat},
        {GL_FLOAT, 4, sfloat},
        {GL_UNSIGNED_SHORT_5_6_5, 2, unorm, r5g6b5_unorm_pack16},
        {GL_UNSIGNED_SHORT_4_4_4_4, 2, unorm, r4g4b4a4_unorm_pack16},
        {GL_UNSIGNED_SHORT_5_5_5_1, 2, unorm, r5g5b5a1_unorm_pack16},
        {GL_UNSIGNED_SHORT_4_4_4_4_REV_EXT, 2, unorm, a4r4g4b4_unorm_pack16}, // only ever with GL_BGRA
        {GL_UNSIGNED_SHORT_1_5_5_5_REV_EXT, 2, unorm, a1r5g5b5_unorm_pack16}, // likewise
        {GL_UNSIGNED_INT_2_10_10_10_REV, 4, unorm, a2b10g10r10_unorm_pack32},
        {GL_UNSIGNED_INT_10F_11F_11F_REV, 4, ufloat, b10g11r11_ufloat_pack32},
        {GL_UNSIGNED_INT_5_9_9_9_REV, 4, ufloat, e5b9g9r9_ufloat_pack32},
        {GL_UNSIGNED_INT_24_8, 4, unorm, d24_unorm_s8_uint_pack32},
        {GL_FLOAT_32_UNSIGNED_INT_24_8_REV, 4, sfloat, d32_sfloat_s8_uint},
    };
    const auto* found = std::find_if(std::begin(types), std::end(types),
                                     [&](const PixelTypeInfo& info) { return info.type == type; });
    return found == std::end(types) ? nullptr : found;
}

// An internal format whose pixels come in this format, and so have its channels.
const InternalFormat* pixel_format_example(GLenum format) {
    for (const InternalFormat& row : internal_formats()) {
        if (row.client_format == format || (row.unsized == format && format != GL_NONE))
            return &row;
    }
    return nullptr;
}

pipe::Format memory_format(PixelType pixel_type) {
    using enum pipe::Format;
    const PixelTypeInfo& type = *find_pixel_type(pixel_type.type);
    const InternalFormat& example = *pixel_format_example(pixel_type.format);
    const format::Description& channels = example.description();
    if (type.packed != none)
        return channels.is_integer() ? a2b10g10r10_uint_pack32 : type.packed;
    if (channels.has_depth())
        return type.bytes == 2 ? d16_unorm : type.type == GL_FLOAT ? d32_sfloat : d32_unorm;
    if (channels.has_stencil() || pixel_type.format == GL_BGRA_EXT)
        return example.layout;
    format::Numeric numeric = type.numeric;
    if (channels.is_integer())
        numeric = numeric == format::Numeric::snorm ? format::Numeric::sint : format::Numeric::uint;
    return format::array_format(channels.channel_count(), 8 * type.bytes, numeric);
}

// `base + count * stride`, which sticks at a size that nothing has.
uint64_t advance_saturating(uint64_t base, uint64_t count, uint64_t stride) {
    uint64_t sum = 0;
    if (__builtin_mul_overflow(count, stride, &sum) || __builtin_add_overflow(base, sum, &sum))
        return UINT64_MAX;
    return sum;
}

struct PixelSpan {
    pipe::Format format;
    uint64_t row_stride;
    uint64_t layer_stride;
    uint64_t begin; // both count from the program's pointer
    uint64_t end;
};

PixelSpan pixel_span(pipe::Format format, ImageSize size, const PixelStore& store) {
    const format::Description& description = format::describe(format);
    const auto row_bytes = [&](uint64_t width) {
        return div_round_up(width, description.block_width) * description.block_bytes;
    };
    PixelSpan span = {format};
    span.row_stride =
        align_up(row_bytes(store.row_length != 0 ? store.row_length : size.width), store.alignment);
    span.layer_stride = advance_saturating(
        0, description.block_rows(store.image_height != 0 ? store.image_height : size.height),
        span.row_stride);
    if (size.is_empty())
        return span;
    span.begin = advance_saturating(row_bytes(store.skip_pixels), store.skip_rows, span.row_stride);
    span.begin = advance_saturating(span.begin, store.skip_images, span.layer_stride);
    span.end = advance_saturating(span.begin, size.depth - 1, span.layer_stride);
    span.end = advance_saturating(span.end, description.block_rows(size.height) - 1, span.row_stride);
    span.end = advance_saturating(span.end, 1, row_bytes(size.width));
    return span;
}

ClientPixels pixels_at(const PixelSpan& span, pipe::Buffer* buffer, uintptr_t address) {
    return {.format = span.format,
            .buffer = buffer,
            .address = static_cast<uintptr_t>(address + span.begin),
            .row_stride = static_cast<size_t>(span.row_stride),
            .layer_stride = static_cast<size_t>(span.layer_stride),
            .bytes = buffer || address != 0 ? static_cast<size_t>(span.end - span.begin) : 0};
}

std::optional<ClientPixels> locate_pixels(Context& ctx, const PixelSpan& span, const Buffer* buffer,
                                          const void* data, size_t datum_bytes, size_t capacity) {
    const auto address = std::bit_cast<uintptr_t>(data);
    if (!buffer) {
        if (span.end > std::min<size_t>(capacity, PTRDIFF_MAX))
            return ctx.fail(GL_INVALID_OPERATION, "the pixels don't fit in the memory given");
        return pixels_at(span, nullptr, address);
    }
    if (buffer->is_locked())
        return ctx.fail(GL_INVALID_OPERATION, "the pixel buffer is mapped");
    if (address % datum_bytes != 0)
        return ctx.fail(GL_INVALID_OPERATION, "the offset isn't a multiple of the type's size");
    if (span.end != 0 && advance_saturating(address, 1, span.end) > buffer->size)
        return ctx.fail(GL_INVALID_OPERATION, "the pixels reach past the end of the pixel buffer");
    return pixels_at(span, buffer->storage.get(), address);
}

constexpr PixelStore tight_store = {.alignment = 1};

} // namespace

bool check_pixel_type(Context& ctx, PixelType pixel_type) {
    if (!ctx.knows(pixel_type.format) || !pixel_format_example(pixel_type.format))
        return ctx.fail(GL_INVALID_ENUM, "invalid pixel format");
    if (!ctx.knows(pixel_type.type) || !find_pixel_type(pixel_type.type))
        return ctx.fail(GL_INVALID_ENUM, "invalid pixel type");
    return true;
}

ClientPixels tight_pixels(pipe::Format format, ImageSize size, const void* data) {
    return pixels_at(pixel_span(format, size, tight_store), nullptr, std::bit_cast<uintptr_t>(data));
}

std::optional<ClientPixels> unpack_source(Context& ctx, PixelType pixel_type, ImageSize size, bool is_volume,
                                          const void* data) {
    PixelStore store = ctx.pixel.unpack;
    if (!is_volume)
        store.image_height = store.skip_images = 0;
    return locate_pixels(ctx, pixel_span(memory_format(pixel_type), size, store),
                         ctx.buffers.pixel_unpack.get(), data, find_pixel_type(pixel_type.type)->bytes,
                         SIZE_MAX);
}

std::optional<ClientPixels> compressed_source(Context& ctx, pipe::Format format, ImageSize size,
                                              GLsizei bytes, const void* data) {
    const PixelSpan span = pixel_span(format, size, tight_store);
    if (bytes < 0 || span.end != static_cast<uint64_t>(bytes))
        return ctx.fail(GL_INVALID_VALUE, "imageSize doesn't match the format and the dimensions");
    return locate_pixels(ctx, span, ctx.buffers.pixel_unpack.get(), data, 1, SIZE_MAX);
}

std::optional<ClientPixels> pack_destination(Context& ctx, PixelType pixel_type, ImageSize size,
                                             size_t capacity, void* data) {
    return locate_pixels(ctx, pixel_span(memory_format(pixel_type), size, ctx.pixel.pack),
                         ctx.buffers.pixel_pack.get(), data, find_pixel_type(pixel_type.type)->bytes,
                         capacity);
}

} // namespace tepui::gl
