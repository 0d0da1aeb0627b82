// Pixels that the program supplies or receives, in its own memory or in a pixel buffer.
#pragma once

#include "gl/pixel/layout.hpp"
#include "gl/texture/image.hpp"

namespace tepui::gl {

// Every byte that these describe is known to lie within the buffer, if there is one.
struct ClientPixels {
    // Those from a pixel on.
    ClientPixels from(GLint x, GLint y, GLint z = 0) const;
    // Whether they are just texels of `layout.plain`, to which nothing is to be done.
    bool are_raw() const {
        return layout.plain != pipe::Format::none && !transfers && !swaps_bytes && !clamps;
    }

    PixelType type = {}; // zero for texels or blocks in an image's own layout
    PixelLayout layout;
    pipe::Buffer* buffer = nullptr;
    uintptr_t address = 0; // of the first pixel; an offset if there is a buffer
    size_t row_stride = 0;
    size_t layer_stride = 0;
    size_t bytes = 0; // from the first pixel to the end of the last; zero if there is nothing to transfer
    uint8_t first_bit = 0; // of a bitmap
    bool lsb_first = false;
    bool swaps_bytes = false;
    bool transfers = false; // glPixelTransfer changes them
    // As a destination.
    bool clamps = false;
    bool sums_luminance = false;
};

// Texels or blocks without padding. An image of this size exists, so nothing overflows.
ClientPixels tight_pixels(pipe::Format format, ImageSize size, const void* data);
ClientPixels tight_pixels(PixelType pixel_type, ImageSize size, const void* data);
// How far an unpack reads. Zero if its arguments are bad.
uint64_t unpacked_bytes(const Context& ctx, PixelType pixel_type, ImageSize size, bool is_volume);

// These apply the pixel store and the bound pixel buffer, and raise an error if the pixels don't fit.
// The format and type go together, and the size isn't negative.
std::optional<ClientPixels> unpack_source(Context& ctx, PixelType pixel_type, ImageSize size, bool is_volume,
                                          const void* data);
std::optional<ClientPixels> compressed_source(Context& ctx, pipe::Format format, ImageSize size,
                                              GLsizei bytes, const void* data);
// `capacity` limits client memory only.
std::optional<ClientPixels> pack_destination(Context& ctx, PixelType pixel_type, ImageSize size,
                                             bool is_volume, size_t capacity, void* data);
// These two ignore the pixel store.
std::optional<ClientPixels> plain_source(Context& ctx, pipe::Format format, ImageSize size, const void* data);
std::optional<ClientPixels> plain_destination(Context& ctx, pipe::Format format, ImageSize size,
                                              size_t capacity, void* data);

} // namespace tepui::gl
