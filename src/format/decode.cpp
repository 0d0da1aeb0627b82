// Sends each compressed format to its family's decoder.
#include "format/decode.hpp"

namespace tepui::format {

Format decoded_format(Format compressed) {
    const Description& description = describe(compressed);
    if (description.channel_count() >= 3)
        return description.srgb ? Format::r8g8b8a8_srgb : Format::r8g8b8a8_unorm;
    return array_format(description.channel_count(), description.color[0].bits > 8 ? 16 : 8,
                        description.numeric);
}

Tile decode_block(Format compressed, const std::byte* block) {
    if (compressed >= Format::astc_4x4_unorm_block)
        return decode_astc_block(compressed, block);
    return compressed >= Format::etc2_r8g8b8_unorm_block ? decode_etc_block(compressed, block)
                                                         : decode_bc_block(compressed, block);
}

} // namespace tepui::format
