// Decoders for the compressed formats, a block at a time.
#pragma once

#include "format/format.hpp"

namespace tepui::format {

// A block's texels in its decoded format, row by row without padding.
using Tile = std::array<uint8_t, 12 * 12 * 4>;

// The smallest uncompressed format that holds a compressed one's texels, with the same sRGB encoding.
Format decoded_format(Format compressed);

Tile decode_block(Format compressed, const std::byte* block);

// The families behind decode_block.
Tile decode_astc_block(Format compressed, const std::byte* data);
Tile decode_etc_block(Format compressed, const std::byte* block);
Tile decode_bc_block(Format compressed, const std::byte* block);

} // namespace tepui::format
