// Reads ASTC's integer sequences, and widens their values through tables built at compile time.
#include "format/astc_sequence.hpp"

#include "util/bits.hpp"

#include <algorithm>
#include <cstring>
#include <string_view>

namespace tepui::format {
namespace {

// How the specification widens a value with a digit: `digit * step`, plus the low bits spread as the
// pattern shows ('b' is bit 1), all mirrored if bit 0 is set.
struct Widening {
    unsigned step = 0;
    std::string_view pattern;
};

struct SequenceRange {
    unsigned base; // of the digit; 1 if there is none
    unsigned bits;
    Widening color;
    Widening weight;
};

// clang-format off
constexpr SequenceRange sequence_ranges[astc_range_count] = {
    {1, 1}, {3, 0},
    {1, 2}, {5, 0},                                     {3, 1, {204},             {50}},
    {1, 3}, {5, 1, {113},             {28}},            {3, 2, {93, "b000b0bb0"}, {23, "b000b0b"}},
    {1, 4}, {5, 2, {54, "b0000bb00"}, {13, "b0000b0"}}, {3, 3, {44, "cb000cbcb"}, {11, "cb000cb"}},
    {1, 5}, {5, 3, {26, "cb0000cbc"}},                  {3, 4, {22, "dcb000dcb"}},
    {1, 6}, {5, 4, {13, "dcb0000dc"}},                  {3, 5, {11, "edcb000ed"}},
    {1, 7}, {5, 5, {6, "edcb0000e"}},                   {3, 6, {5, "fedcb000f"}},
    {1, 8},
};
// clang-format on

constexpr unsigned widen_sequence_value(unsigned value, const SequenceRange& range, const Widening& widening,
                                        unsigned width) {
    unsigned result = 0;
    if (range.base == 1) {
        for (unsigned filled = 0; filled < width; filled += range.bits)
            result |= value << width >> (filled + range.bits);
        return result;
    }
    for (const char bit : widening.pattern)
        result = result << 1 | (bit == '0' ? 0 : value >> (bit - 'a') & 1);
    const unsigned mirror = value & 1 ? low_bits(width + 1) : 0;
    result = ((value >> range.bits) * widening.step + result) ^ mirror;
    return (mirror & 1U << (width - 1)) | result >> 2;
}

// The tables of all ranges lie end to end, each indexed by `digit << bits | low bits`.
struct WideningTables {
    std::array<uint16_t, astc_range_count> starts;
    std::array<uint8_t, 1206> colors;
    std::array<uint8_t, 142> weights; // which have only the twelve smallest ranges
};

constexpr WideningTables widening_tables = [] {
    WideningTables tables{};
    size_t next = 0;
    for (size_t index = 0; index < astc_range_count; ++index) {
        const SequenceRange& range = sequence_ranges[index];
        tables.starts[index] = next;
        for (unsigned value = 0; value < range.base << range.bits; ++value, ++next) {
            tables.colors[next] = widen_sequence_value(value, range, range.color, 8);
            if (next >= tables.weights.size())
                continue;
            const unsigned weight = widen_sequence_value(value, range, range.weight, 6);
            tables.weights[next] = range.bits == 0 ? value * 64 / (range.base - 1) : weight + (weight > 32);
        }
    }
    return tables;
}();

using Digits = std::array<unsigned, 5>;

// Five base-3 digits share eight bits.
Digits unpack_trits(unsigned packed) {
    const bool both_high = (packed >> 2 & 7) == 7;
    const unsigned low = both_high ? (packed >> 5) << 2 | (packed & 3) : packed & 31;
    unsigned fourth = both_high ? 2 : packed >> 5 & 3;
    unsigned fifth = both_high ? 2 : packed >> 7;
    if (fourth == 3) {
        fourth = fifth;
        fifth = 2;
    }
    if ((low & 3) == 3)
        return {std::min(low >> 2 & 3, 2U), low >> 4, 2, fourth, fifth};
    if ((low >> 2 & 3) == 3)
        return {low & 3, 2, 2, fourth, fifth};
    return {low & 3, low >> 2 & 3, low >> 4, fourth, fifth};
}

// Three base-5 digits share seven bits.
Digits unpack_quints(unsigned packed) {
    const bool escaped = (packed & 6) == 6;
    if (escaped && packed >> 5 == 0)
        return {4, 4, packed & 1 ? 4 : packed >> 3 & 3};
    const unsigned low = escaped ? (packed & 0x19) | (~packed >> 4 & 6) : packed & 31;
    const unsigned third = escaped ? 4 : packed >> 5;
    return (low & 7) == 5 ? Digits{low >> 3, 4, third} : Digits{low & 7, low >> 3, third};
}

// A group's shared bits are dealt out after its values; a short last group lacks the rest.
void read_sequence(const AstcBits& bits, unsigned position, unsigned range_index, std::span<uint8_t> values,
                   const uint8_t* table) {
    const SequenceRange& range = sequence_ranges[range_index];
    const Digits shares = range.base == 3   ? Digits{2, 2, 1, 2, 1}
                          : range.base == 5 ? Digits{3, 2, 2}
                                            : Digits{};
    const size_t group_size = range.base == 5 ? 3 : 5;
    table += widening_tables.starts[range_index];
    while (!values.empty()) {
        const std::span group = values.first(std::min(group_size, values.size()));
        unsigned packed = 0;
        unsigned packed_bits = 0;
        for (size_t i = 0; i < group.size(); ++i) {
            group[i] = bits(position, range.bits);
            packed |= bits(position + range.bits, shares[i]) << packed_bits;
            packed_bits += shares[i];
            position += range.bits + shares[i];
        }
        const Digits digits = range.base == 5 ? unpack_quints(packed) : unpack_trits(packed);
        for (size_t i = 0; i < group.size(); ++i)
            group[i] = table[digits[i] << range.bits | group[i]];
        values = values.subspan(group.size());
    }
}

uint64_t reverse_word(uint64_t word) {
    word = (word & 0x5555555555555555) << 1 | (word >> 1 & 0x5555555555555555);
    word = (word & 0x3333333333333333) << 2 | (word >> 2 & 0x3333333333333333);
    word = (word & 0x0f0f0f0f0f0f0f0f) << 4 | (word >> 4 & 0x0f0f0f0f0f0f0f0f);
    return __builtin_bswap64(word);
}

} // namespace

AstcBits::AstcBits(const std::byte* block) {
    std::memcpy(words_.data(), block, sizeof words_);
}

unsigned AstcBits::operator()(unsigned first, unsigned count) const {
    const uint64_t from_first =
        first >= 64 ? words_[1] >> (first - 64) : words_[0] >> first | words_[1] << 1 << (63 - first);
    return from_first & low_bits(count);
}

AstcBits AstcBits::reversed() const {
    AstcBits result = *this;
    result.words_ = {reverse_word(words_[1]), reverse_word(words_[0])};
    return result;
}

unsigned astc_sequence_bits(unsigned range, unsigned count) {
    const unsigned base = sequence_ranges[range].base;
    return count * sequence_ranges[range].bits + (base == 3   ? div_round_up(8 * count, 5)
                                                  : base == 5 ? div_round_up(7 * count, 3)
                                                              : 0);
}

void read_astc_colors(const AstcBits& bits, unsigned first, unsigned range, std::span<uint8_t> values) {
    read_sequence(bits, first, range, values, widening_tables.colors.data());
}

void read_astc_weights(const AstcBits& bits, unsigned range, std::span<uint8_t> values) {
    read_sequence(bits.reversed(), 0, range, values, widening_tables.weights.data());
}

} // namespace tepui::format
