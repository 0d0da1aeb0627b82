#include "format/word_loops.hpp"

#include "format/lane_math.hpp"
#include "util/lanes.hpp"

#include <algorithm>

namespace tepui::format {
namespace {

template <unsigned bits>
using Word = std::conditional_t<bits == 8, uint8_t, std::conditional_t<bits == 16, uint16_t, uint32_t>>;

template <unsigned bits>
constexpr uint32_t most = UINT32_MAX >> (32 - bits);

template <unsigned bits>
float unorm_to_float(Word<bits> given) {
    return static_cast<float>(static_cast<int32_t>(given & most<bits>)) / most<bits>;
}

template <unsigned bits>
Word<bits> float_to_unorm(float given) {
    return static_cast<int32_t>(plus_half(given * double{most<bits>}, most<bits>));
}

template <unsigned to, unsigned from>
Word<to> rescale(Word<from> given) {
    if constexpr (to % from == 0)
        return given * (most<to> / most<from>);
    else if constexpr (from == 16 && to == 8)
        return (given * 255U + 32895) >> 16;
    else // the sum's low bits are the nearest whole number, and there are no ties
        return std::bit_cast<uint64_t>(from_unsigned(given & most<from>) *
                                       (double{most<to>} / most<from>)+0x1p52);
}

template <unsigned to, unsigned from>
Word<to> resize(Word<from> given) {
    return std::min<uint32_t>(given, most<to>);
}

uint16_t narrow(float given) {
    return to_half(given);
}

float widen(uint16_t given) {
    return from_half(given);
}

float clamp_float(float given) {
    return given > 0 ? std::min(given, 1.0F) : 0;
}

template <int bits>
uint32_t rotate(uint32_t given) {
    return std::rotl(given, bits);
}

template <auto change, class Out, class In>
TEPUI_WIDE_LANES void change_words(std::byte* out, const std::byte* in, size_t count) {
    for (size_t i = 0; i < count; ++i) {
        In given;
        std::memcpy(&given, in + i * sizeof given, sizeof given);
        const Out made = change(given);
        std::memcpy(out + i * sizeof made, &made, sizeof made);
    }
}

template <auto change, class Out, class In>
constexpr WordLoop loop_of(Out (* /*change*/)(In)) {
    return change_words<change, Out, In>;
}

template <auto change>
constexpr WordLoop loop = loop_of<change>(change);

template <bool reverses>
TEPUI_WIDE_LANES void drop_fourth_bytes(std::byte* out, const std::byte* in, size_t count) {
    for (; count > 0; --count, out += 3, in += 4) {
        out[0] = in[reverses ? 2 : 0];
        out[1] = in[1];
        out[2] = in[reverses ? 0 : 2];
    }
}

// Red and blue may be either way round.
bool starts_with_three_bytes(const Description& layout) {
    const auto [red, green, blue, alpha] = layout.color;
    return layout.numeric == Numeric::unorm && green == Channel{8, 8} && red.bits == 8 && blue.bits == 8 &&
           red.shift + blue.shift == 16 && red != blue;
}

struct Number {
    Numeric numeric;
    unsigned bits;
    bool operator==(const Number&) const = default;
};

struct Row {
    Number to, from;
    WordLoop loop;
};

using enum Numeric;

constexpr Row rows[] = {
    {{sfloat, 32}, {unorm, 8}, loop<unorm_to_float<8>>},
    {{sfloat, 32}, {unorm, 16}, loop<unorm_to_float<16>>},
    {{sfloat, 32}, {unorm, 24}, loop<unorm_to_float<24>>},
    {{unorm, 8}, {sfloat, 32}, loop<float_to_unorm<8>>},
    {{unorm, 16}, {sfloat, 32}, loop<float_to_unorm<16>>},
    {{unorm, 24}, {sfloat, 32}, loop<float_to_unorm<24>>},
    {{unorm, 8}, {unorm, 16}, loop<rescale<8, 16>>},
    {{unorm, 16}, {unorm, 8}, loop<rescale<16, 8>>},
    {{unorm, 16}, {unorm, 24}, loop<rescale<16, 24>>},
    {{unorm, 24}, {unorm, 32}, loop<rescale<24, 32>>},
    {{unorm, 32}, {unorm, 24}, loop<rescale<32, 24>>},
    {{uint, 8}, {uint, 32}, loop<resize<8, 32>>},
    {{uint, 16}, {uint, 32}, loop<resize<16, 32>>},
    {{uint, 32}, {uint, 8}, loop<resize<32, 8>>},
    {{uint, 32}, {uint, 16}, loop<resize<32, 16>>},
    {{sfloat, 16}, {sfloat, 32}, loop<narrow>},
    {{sfloat, 32}, {sfloat, 16}, loop<widen>},
    {{sfloat, 32}, {sfloat, 32}, loop<clamp_float>},
};

} // namespace

WordLoop find_word_loop(const Transcoder::Step& step, unsigned out_bytes, unsigned in_bytes) {
    const Number to = {step.to.numeric, step.to.channel.bits},
                 from = {step.from.numeric, step.from.channel.bits};
    const auto fills = [](Channel channel, unsigned bytes) {
        return channel.shift == 0 && std::bit_ceil(channel.bits) == 8 * bytes;
    };
    // A fraction needs no clamping, and clamping is all that the loop between equal numbers does.
    const bool clamps_rightly =
        to.numeric == unorm || from.numeric == unorm || step.saturates == (to == from);
    const Row* row =
        std::ranges::find_if(rows, [&](const Row& one) { return one.to == to && one.from == from; });
    return row != std::end(rows) && fills(step.to.channel, out_bytes) && fills(step.from.channel, in_bytes) &&
                   step.addends[0].bits == 0 && clamps_rightly
               ? row->loop
               : nullptr;
}

WordLoop find_texel_loop(const Description& to, const Description& from) {
    if (from.block_bytes != 4)
        return nullptr;
    if (to.block_bytes == 4 && to.has_stencil() && from.has_stencil() && to.depth != from.depth)
        return to.depth.shift != 0 ? loop<rotate<8>> : loop<rotate<24>>;
    if (to.block_bytes == 3 && starts_with_three_bytes(to) && starts_with_three_bytes(from))
        return to.color[0] != from.color[0] ? drop_fourth_bytes<true> : drop_fourth_bytes<false>;
    return nullptr;
}

} // namespace tepui::format
