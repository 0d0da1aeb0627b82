// Copies rectangles of texels between formats.
#pragma once

#include "format/format.hpp"

namespace tepui::format {

// Rows of texels or blocks in memory. A negative stride walks up the image. Nothing need be aligned.
template <typename Byte>
struct Rows {
    Format format;
    Byte* data;
    ptrdiff_t stride;
};

enum class Alpha : bool { keep, opaque };

// Each channel keeps its value as `unpack` and `pack` define it, so sRGB is neither decoded nor encoded.
// A compressed source is decoded; a compressed destination has the source's format, or is S3TC or RGTC.
void convert(const Rows<std::byte>& destination, const Rows<const std::byte>& source, uint32_t width,
             uint32_t height, Alpha alpha = Alpha::keep);

} // namespace tepui::format
