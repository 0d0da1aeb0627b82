// ASTC, in its 2D low-dynamic-range profile. A block has up to four partitions, each with two endpoint
// colours, and a grid of weights that is stretched over its texels. Anything illegal decodes to magenta.
#include "format/astc_sequence.hpp"
#include "format/decode.hpp"

#include <algorithm>
#include <cstring>
#include <optional>

namespace tepui::format {
namespace {

using AstcColor = std::array<int, 4>;
using Endpoints = std::array<AstcColor, 2>;

constexpr AstcColor astc_error_color = {255, 0, 255, 255};
constexpr unsigned max_astc_weights = 64;
constexpr unsigned max_astc_color_values = 18;

struct WeightGrid {
    unsigned width;
    unsigned height;
    unsigned planes;
    unsigned range;

    unsigned count() const { return width * height * planes; }
    unsigned bits() const { return astc_sequence_bits(range, count()); }
};

// The block mode: the first eleven bits.
std::optional<WeightGrid> read_weight_grid(const AstcBits& bits) {
    const bool short_form = bits(0, 2) != 0;
    const unsigned precision = bits(short_form ? 0 : 2, 2) << 1 | bits(4, 1);
    if (precision < 2)
        return std::nullopt;
    const auto grid = [&](unsigned width, unsigned height) {
        return WeightGrid{width, height, 1 + bits(10, 1), precision - 2 + 6 * bits(9, 1)};
    };
    const unsigned a = bits(5, 2);
    const unsigned b = bits(7, 2);
    switch (short_form ? bits(2, 2) : 4 + b) {
    case 0: return grid(b + 4, a + 2);
    case 1: return grid(b + 8, a + 2);
    case 2: return grid(a + 2, b + 8);
    case 3: return b < 2 ? grid(a + 2, b + 6) : grid(b, a + 2);
    case 4: return grid(12, a + 2);
    case 5: return grid(a + 2, 12);
    case 6: return WeightGrid{a + 6, bits(9, 2) + 6, 1, precision - 2};
    default: return a >= 2 ? std::nullopt : std::optional(a == 0 ? grid(6, 10) : grid(10, 6));
    }
}

// Stored with the blue channel doubled back out of the other two, when the endpoints come in reverse order.
AstcColor contract_blue(const AstcColor& color) {
    return {(color[0] + color[2]) >> 1, (color[1] + color[2]) >> 1, color[2], color[3]};
}

// Values come in pairs, one pair a channel: both endpoints, or a base and a signed offset.
Endpoints paired_endpoints(const uint8_t* values, size_t channels, bool as_offsets) {
    Endpoints ends = {{{0, 0, 0, 255}, {0, 0, 0, 255}}};
    for (size_t c = 0; c < channels; ++c) {
        const int first = values[2 * c];
        const int second = values[2 * c + 1];
        const size_t channel = channels == 2 && c == 1 ? 3 : c;
        ends[0][channel] = as_offsets ? first >> 1 | (second & 0x80) : first;
        ends[1][channel] = as_offsets ? ends[0][channel] + ((second >> 1 & 63) ^ 32) - 32 : second;
    }
    const auto brightness = [](const AstcColor& color) { return color[0] + color[1] + color[2]; };
    if (channels <= 2) {
        for (AstcColor& end : ends)
            end[1] = end[2] = end[0];
    } else if (brightness(ends[1]) < brightness(ends[0])) {
        ends = {contract_blue(ends[1]), contract_blue(ends[0])};
    }
    for (AstcColor& end : ends) {
        for (int& channel : end)
            channel = std::clamp(channel, 0, 255);
    }
    return ends;
}

Endpoints scaled_endpoints(const uint8_t* values, int first_alpha, int second_alpha) {
    const auto scaled = [&](size_t c) { return values[c] * values[3] >> 8; };
    return {
        {{scaled(0), scaled(1), scaled(2), first_alpha}, {values[0], values[1], values[2], second_alpha}}};
}

Endpoints decode_endpoints(unsigned mode, const uint8_t* values) {
    switch (mode) {
    case 0:
    case 4:
    case 8:
    case 12: return paired_endpoints(values, mode / 4 + 1, false);
    case 5:
    case 9:
    case 13: return paired_endpoints(values, mode / 4 + 1, true);
    case 1: {
        const int dark = values[0] >> 2 | (values[1] & 0xc0);
        const int light = std::min(dark + (values[1] & 63), 255);
        return {{{dark, dark, dark, 255}, {light, light, light, 255}}};
    }
    case 6: return scaled_endpoints(values, 255, 255);
    case 10: return scaled_endpoints(values, values[4], values[5]);
    default: return {astc_error_color, astc_error_color}; // high dynamic range
    }
}

// Each partition is a sawtooth ramp made from a hash of the seed; a texel belongs to the highest.
class PartitionPattern {
public:
    PartitionPattern(unsigned seed, unsigned count, bool small_block) : count_(count) {
        const uint32_t random = scramble(seed + (count - 1) * 1024);
        std::array<unsigned, 2> shifts = {count == 3 ? 6U : 5U, seed & 2 ? 4U : 5U};
        if (seed & 1)
            std::swap(shifts[0], shifts[1]);
        for (unsigned i = 0; i < count; ++i) {
            const auto slope = [&](unsigned axis) {
                const unsigned nibble = random >> (8 * i + 4 * axis) & 15;
                return (nibble * nibble >> shifts[axis]) * (small_block ? 2 : 1);
            };
            ramps_[i] = {slope(0), slope(1), random >> (14 - 4 * i)};
        }
    }

    size_t operator()(unsigned x, unsigned y) const {
        const auto height = [&](size_t i) {
            return (ramps_[i].x * x + ramps_[i].y * y + ramps_[i].start) & 63;
        };
        size_t highest = 0;
        for (size_t i = 1; i < count_; ++i) {
            if (height(i) > height(highest))
                highest = i;
        }
        return highest;
    }

private:
    struct Ramp {
        unsigned x, y, start;
    };

    // The hash that the format defines.
    static uint32_t scramble(uint32_t value) {
        value = (value ^ value >> 15) * 0xeede0891;
        value = (value ^ value >> 5) * 0x10001;
        value ^= value >> 7;
        value ^= value >> 3;
        value ^= value << 6;
        return value ^ value >> 17;
    }

    unsigned count_;
    std::array<Ramp, 4> ramps_ = {};
};

struct AstcBlock {
    WeightGrid grid;
    unsigned partitions;
    unsigned second_plane_channel; // 4 if there is one plane
    std::array<Endpoints, 4> endpoints;
    // Interpolation reads a row and a column past the grid, and gives them no weight.
    std::array<uint8_t, max_astc_weights + 2 * 13> weights;
};

// Each partition's endpoint mode. Modes that differ overflow into bits below the weights, and lower `top`.
std::array<unsigned, 4> read_endpoint_modes(const AstcBits& bits, unsigned partitions, unsigned& top) {
    std::array<unsigned, 4> modes;
    modes.fill(bits(partitions == 1 ? 13 : 25, 4));
    if (partitions == 1 || bits(23, 2) == 0)
        return modes;
    const unsigned overflow = 3 * partitions - 4;
    top -= overflow;
    const unsigned fields = bits(25, 4) | bits(top, overflow) << 4;
    for (unsigned i = 0; i < partitions; ++i)
        modes[i] = (bits(23, 2) - 1 + (fields >> i & 1)) << 2 | (fields >> (partitions + 2 * i) & 3);
    return modes;
}

bool read_endpoints(const AstcBits& bits, AstcBlock& block) {
    unsigned top = 128 - block.grid.bits();
    const std::array<unsigned, 4> modes = read_endpoint_modes(bits, block.partitions, top);
    if (block.grid.planes == 2) {
        top -= 2;
        block.second_plane_channel = bits(top, 2);
    }
    std::array<unsigned, 5> starts = {};
    for (unsigned i = 0; i < block.partitions; ++i)
        starts[i + 1] = starts[i] + 2 * (modes[i] / 4 + 1);
    const unsigned count = starts[block.partitions];

    // Colours take the largest range that fits, which must have at least six values.
    constexpr unsigned smallest_range = 4;
    const unsigned first = block.partitions == 1 ? 17 : 29;
    unsigned range = astc_range_count - 1;
    while (range >= smallest_range && first + astc_sequence_bits(range, count) > top)
        --range;
    if (count > max_astc_color_values || range < smallest_range)
        return false;
    std::array<uint8_t, max_astc_color_values> values;
    read_astc_colors(bits, first, range, std::span(values).first(count));
    for (unsigned i = 0; i < block.partitions; ++i)
        block.endpoints[i] = decode_endpoints(modes[i], &values[starts[i]]);
    return true;
}

std::optional<AstcBlock> read_astc_block(const AstcBits& bits, const Description& format) {
    const std::optional<WeightGrid> grid = read_weight_grid(bits);
    if (!grid || grid->width > format.block_width || grid->height > format.block_height ||
        grid->count() > max_astc_weights || grid->bits() < 24 || grid->bits() > 96)
        return std::nullopt;
    AstcBlock block = {.grid = *grid, .partitions = bits(11, 2) + 1, .second_plane_channel = 4};
    if ((block.partitions == 4 && grid->planes == 2) || !read_endpoints(bits, block))
        return std::nullopt;
    read_astc_weights(bits, grid->range, std::span(block.weights).first(grid->count()));
    return block;
}

// A texel's place on one axis of the weight grid, in sixteenths.
unsigned grid_position(unsigned texel, unsigned block_size, unsigned grid_size) {
    return ((1024 + block_size / 2) / (block_size - 1) * texel * (grid_size - 1) + 32) >> 6;
}

int interpolate_weight(const AstcBlock& block, unsigned plane, unsigned x, unsigned y) {
    const auto at = [&](unsigned right, unsigned down) {
        return block
            .weights[((y / 16 + down) * block.grid.width + x / 16 + right) * block.grid.planes + plane];
    };
    const unsigned both = (x % 16 * (y % 16) + 8) >> 4;
    return static_cast<int>((at(0, 0) * (16 - x % 16 - y % 16 + both) + at(1, 0) * (x % 16 - both) +
                             at(0, 1) * (y % 16 - both) + at(1, 1) * both + 8) >>
                            4);
}

void paint_astc_block(Tile& tile, const AstcBlock& block, unsigned seed, const Description& format) {
    const PartitionPattern pattern(seed, block.partitions, format.block_width * format.block_height < 31);
    std::array<unsigned, 12> columns;
    for (unsigned x = 0; x < format.block_width; ++x)
        columns[x] = grid_position(x, format.block_width, block.grid.width);
    // Endpoints are interpolated at 16 bits.
    const auto widen = [&](int channel) { return channel << 8 | (format.srgb ? 0x80 : channel); };
    uint8_t* out = tile.data();
    for (unsigned y = 0; y < format.block_height; ++y) {
        const unsigned row = grid_position(y, format.block_height, block.grid.height);
        for (unsigned x = 0; x < format.block_width; ++x) {
            const Endpoints& ends = block.endpoints[pattern(x, y)];
            const int first_weight = interpolate_weight(block, 0, columns[x], row);
            for (size_t c = 0; c < 4; ++c) {
                const int weight = c == block.second_plane_channel
                                       ? interpolate_weight(block, 1, columns[x], row)
                                       : first_weight;
                *out++ = (widen(ends[0][c]) * (64 - weight) + widen(ends[1][c]) * weight + 32) >> 14;
            }
        }
    }
}

// A block of one colour, which also says how far that colour extends.
AstcColor void_extent_color(const AstcBits& bits) {
    const bool has_extent = bits(12, 26) != 0x3ffffff || bits(38, 26) != 0x3ffffff;
    const bool is_empty = bits(12, 13) >= bits(25, 13) || bits(38, 13) >= bits(51, 13);
    if (bits(9, 3) != 6 || (has_extent && is_empty))
        return astc_error_color;
    const auto channel = [&](unsigned c) { return static_cast<int>(bits(72 + 16 * c, 8)); };
    return {channel(0), channel(1), channel(2), channel(3)};
}

} // namespace

Tile decode_astc_block(Format compressed, const std::byte* data) {
    const Description& format = describe(compressed);
    const AstcBits bits(data);
    Tile tile;
    if (const std::optional<AstcBlock> block = read_astc_block(bits, format)) {
        paint_astc_block(tile, *block, bits(13, 10), format);
        return tile;
    }
    const AstcColor color = bits(0, 9) == 0x1fc ? void_extent_color(bits) : astc_error_color;
    for (size_t i = 0; i < size_t{4} * format.block_width * format.block_height; ++i)
        tile[i] = color[i % 4];
    return tile;
}

} // namespace tepui::format
