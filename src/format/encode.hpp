// Compresses texels, for the formats that GL lets a program fill with uncompressed pixels: S3TC and RGTC.
#pragma once

#include "format/decode.hpp"

namespace tepui::format {

// `tile` is laid out as decode_block gives it.
void encode_block(Format compressed, const Tile& tile, std::byte* block);

} // namespace tepui::format
