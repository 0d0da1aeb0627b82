// The BC, ETC2 and EAC formats, a texel at a time.
#pragma once

#include "sim/texel/texel.hpp"

namespace tepui::sim {

// Returns texel `index` (x + 4y) of a 4x4 block, as floats.
using BlockDecoder = Float4 (*)(const uint8_t* block, unsigned index);

Float4 decode_bc1(const uint8_t* block, unsigned index);
Float4 decode_bc2(const uint8_t* block, unsigned index);
Float4 decode_bc3(const uint8_t* block, unsigned index);
Float4 decode_bc4_unorm(const uint8_t* block, unsigned index);
Float4 decode_bc4_snorm(const uint8_t* block, unsigned index);
Float4 decode_bc5_unorm(const uint8_t* block, unsigned index);
Float4 decode_bc5_snorm(const uint8_t* block, unsigned index);
Float4 decode_bc6_unsigned(const uint8_t* block, unsigned index);
Float4 decode_bc6_signed(const uint8_t* block, unsigned index);
Float4 decode_bc7(const uint8_t* block, unsigned index);

Float4 decode_etc2_rgb8(const uint8_t* block, unsigned index);
Float4 decode_etc2_rgb8a1(const uint8_t* block, unsigned index);
Float4 decode_etc2_rgba8(const uint8_t* block, unsigned index);
Float4 decode_eac_r11(const uint8_t* block, unsigned index);
Float4 decode_eac_r11_snorm(const uint8_t* block, unsigned index);
Float4 decode_eac_rg11(const uint8_t* block, unsigned index);
Float4 decode_eac_rg11_snorm(const uint8_t* block, unsigned index);

} // namespace tepui::sim
