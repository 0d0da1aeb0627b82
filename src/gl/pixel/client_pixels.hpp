// Pixels that the program supplies or receives, in its own memory or in a pixel buffer.
#pragma once

#include "gl/texture/image.hpp"

namespace tepui::gl {

// The `format` and `type` arguments of a transfer.
struct PixelType {
    GLenum format;
    GLenum type;
    bool operator==(const PixelType&) const = default;
};

// Raises GL_INVALID_ENUM for a token that is no format or no type. They may still not go together.
bool check_pixel_type(Context& ctx, PixelType pixel_type);

// Every byte that these describe is known to lie within the buffer, if there is one.
struct ClientPixels {
    pipe::Format format = pipe::Format::none;
    pipe::Buffer* buffer = nullptr;
    uintptr_t address = 0; // of the first pixel; an offset if there is a buffer
    size_t row_stride = 0;
    size_t layer_stride = 0;
    size_t bytes = 0; // from the first pixel to the end of the last; zero if there is nothing to transfer
};

// Texels or blocks without padding. An image of this size exists, so nothing overflows.
ClientPixels tight_pixels(pipe::Format format, ImageSize size, const void* data);

// These apply the pixel store and the bound pixel buffer, and raise an error if the pixels don't fit.
// The format and type go together, and the size isn't negative.
std::optional<ClientPixels> unpack_source(Context& ctx, PixelType pixel_type, ImageSize size, bool is_volume,
                                          const void* data);
std::optional<ClientPixels> compressed_source(Context& ctx, pipe::Format format, ImageSize size,
                                              GLsizei bytes, const void* data);
// `capacity` limits client memory only.
std::optional<ClientPixels> pack_destination(Context& ctx, PixelType pixel_type, ImageSize size,
                                             size_t capacity, void* data);

} // namespace tepui::gl
