#include "sim/texel/blocks.hpp"

#include <algorithm>
#include <cstring>
#include <limits>

namespace tepui::sim {
namespace {

uint64_t half_block(const uint8_t* bytes) {
    uint64_t bits = 0;
    std::memcpy(&bits, bytes, sizeof bits);
    return bits;
}

Float4 endpoint_565(uint32_t bits) {
    const Texel channels = Texel{bits >> 11, bits >> 5, bits, 1} & Texel{31, 63, 31, 1};
    return __builtin_convertvector(channels, Float4) / Float4{31, 63, 31, 1};
}

Float4 block_color(const uint8_t* bytes, unsigned index, bool may_be_transparent) {
    const uint64_t bits = half_block(bytes);
    const uint32_t first = bits & 0xffff;
    const uint32_t second = bits >> 16 & 0xffff;
    const unsigned code = bits >> (32 + 2 * index) & 3;
    const bool three_colors = may_be_transparent && first <= second;
    if (three_colors && code == 3)
        return Float4{};
    const float weight = code < 2 ? code : three_colors ? 0.5F : static_cast<float>(code - 1) / 3;
    return endpoint_565(first) + (endpoint_565(second) - endpoint_565(first)) * weight;
}

template <class Endpoint>
float block_channel(const uint8_t* bytes, unsigned index) {
    constexpr float most = std::numeric_limits<Endpoint>::max();
    constexpr float least = std::numeric_limits<Endpoint>::is_signed ? -1 : 0;
    const auto first = static_cast<Endpoint>(bytes[0]);
    const auto second = static_cast<Endpoint>(bytes[1]);
    const unsigned code = half_block(bytes) >> (16 + 3 * index) & 7;
    const unsigned steps = first > second ? 7 : 5;
    if (code > steps)
        return code == 6 ? least : 1;
    const float weight = code < 2 ? code : static_cast<float>(code - 1) / steps;
    return std::max(first / most, least) * (1 - weight) + std::max(second / most, least) * weight;
}

} // namespace

Float4 decode_bc1(const uint8_t* block, unsigned index) {
    return block_color(block, index, true);
}

Float4 decode_bc2(const uint8_t* block, unsigned index) {
    Float4 color = block_color(block + 8, index, false);
    color[3] = static_cast<float>(half_block(block) >> 4 * index & 15) / 15;
    return color;
}

Float4 decode_bc3(const uint8_t* block, unsigned index) {
    Float4 color = block_color(block + 8, index, false);
    color[3] = block_channel<uint8_t>(block, index);
    return color;
}

Float4 decode_bc4_unorm(const uint8_t* block, unsigned index) {
    return Float4{block_channel<uint8_t>(block, index), 0, 0, 1};
}

Float4 decode_bc4_snorm(const uint8_t* block, unsigned index) {
    return Float4{block_channel<int8_t>(block, index), 0, 0, 1};
}

Float4 decode_bc5_unorm(const uint8_t* block, unsigned index) {
    return Float4{block_channel<uint8_t>(block, index), block_channel<uint8_t>(block + 8, index), 0, 1};
}

Float4 decode_bc5_snorm(const uint8_t* block, unsigned index) {
    return Float4{block_channel<int8_t>(block, index), block_channel<int8_t>(block + 8, index), 0, 1};
}

} // namespace tepui::sim
