// ASTC's integer sequences, in which each value is some low bits and perhaps a base-3 or base-5 digit.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

namespace tepui::format {

// The 128 bits of a block, numbered from the lowest of its first byte.
class AstcBits {
public:
    explicit AstcBits(const std::byte* block);

    // Up to 32 bits.
    unsigned operator()(unsigned first, unsigned count) const;
    // Weights are stored downwards from the top.
    AstcBits reversed() const;

private:
    std::array<uint64_t, 2> words_;
};

// Ranges are numbered by size: 2, 3, 4, 5, 6, 8, 10, 12, 16, 20 and so on up to 256 values.
inline constexpr unsigned astc_range_count = 21;

unsigned astc_sequence_bits(unsigned range, unsigned count);

// Each fills `values` from a sequence: colours widened to [0, 255], and weights to [0, 64].
void read_astc_colors(const AstcBits& bits, unsigned first, unsigned range, std::span<uint8_t> values);
void read_astc_weights(const AstcBits& bits, unsigned range, std::span<uint8_t> values);

} // namespace tepui::format
