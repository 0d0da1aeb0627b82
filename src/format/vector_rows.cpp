#include "format/vector_rows.hpp"

#include "util/bits.hpp"
#include "util/lanes.hpp"

namespace tepui::format {
namespace {

constexpr size_t lanes = 8;
using PixelWords = Lanes<uint32_t, lanes>;

template <class Out, class In>
void rescale_row(std::byte* out, const std::byte* in, size_t width, const UnormRescaler& rescale) {
    transform_lanes<Out, In, lanes>(
        out, in, width, [&](auto texels) { return rescale(__builtin_convertvector(texels, PixelWords)); });
}

void widen_row(std::byte* out, const std::byte* in, size_t width, const UnormRescaler& rescale) {
    using Words = Lanes<uint32_t, 2 * lanes>;
    transform_lanes<uint32_t, uint16_t, 2 * lanes>(out, in, width, [&](Lanes<uint16_t, 2 * lanes> texels) {
        return __builtin_convertvector(rescale.byte_pair(texels, 0), Words) |
               __builtin_convertvector(rescale.byte_pair(texels, 2), Words) << 16;
    });
}

} // namespace

TEPUI_WIDE_LANES void copy_byte_quads(std::byte* out, const std::byte* in, size_t width,
                                      bool swaps_red_and_blue, uint32_t alpha) {
    const uint32_t moved = swaps_red_and_blue ? 0x00ff00ff : 0;
    transform_lanes<uint32_t, uint32_t, lanes>(out, in, width, [&](PixelWords texels) {
        return (texels & ~moved) | ((texels >> 16 | texels << 16) & moved) | alpha;
    });
}

UnormRescaler::UnormRescaler(const Description& to, const Description& from, bool opaque) {
    for (size_t i = 0; i < (opaque ? 3 : 4); ++i) {
        if (const uint32_t mask = low_bits(from.color[i].bits); mask != 0)
            steps_[i] = {from.color[i].shift, mask,
                         ((low_bits(to.color[i].bits) << fraction) + mask / 2) / mask, 1U << (fraction - 1),
                         to.color[i].shift};
    }
    if (steps_[3].mask == 0)
        steps_[3] = {.bias = low_bits(to.color[3].bits) << fraction, .to_shift = to.color[3].shift};

    // By the bits of a channel: the scale and bias with which every value rounds as it should.
    constexpr std::array<std::array<uint16_t, 2>, 7> terms = {
        {{0, 0}, {16320, 0}, {5440, 0}, {2332, 32}, {1088, 0}, {527, 23}, {259, 33}}};
    widens_to_bytes_ = to.block_bytes == 4;
    for (size_t i = 0; i < 4 && widens_to_bytes_; ++i) {
        const Step& step = steps_[i];
        const unsigned bits = std::popcount(step.mask);
        widens_to_bytes_ = to.color[i].bits == 8 && bits < terms.size();
        if (widens_to_bytes_)
            byte_steps_[to.color[i].shift / 8] = {
                static_cast<uint16_t>(step.from_shift), static_cast<uint16_t>(step.mask), terms[bits][0],
                static_cast<uint16_t>(i == 3 && bits == 0 ? 255 << byte_fraction : terms[bits][1])};
    }
}

TEPUI_WIDE_LANES void rescale_unorms(std::byte* out, unsigned out_bytes, const std::byte* in,
                                     unsigned in_bytes, size_t width, UnormRescaler rescale) {
    if (in_bytes == 2 && rescale.widens_to_bytes())
        widen_row(out, in, width, rescale);
    else if (in_bytes == 2)
        out_bytes == 2 ? rescale_row<uint16_t, uint16_t>(out, in, width, rescale)
                       : rescale_row<uint32_t, uint16_t>(out, in, width, rescale);
    else
        out_bytes == 2 ? rescale_row<uint16_t, uint32_t>(out, in, width, rescale)
                       : rescale_row<uint32_t, uint32_t>(out, in, width, rescale);
}

TEPUI_WIDE_LANES void add_stencil(const Description& layout, std::byte* texels, const std::byte* stencil,
                                  size_t width) {
    const auto add = [=, shift = layout.stencil.shift]<class Word>(Word word) {
        for (size_t x = 0; x < width; ++x) {
            std::memcpy(&word, texels + x * sizeof word, sizeof word);
            word |= std::to_integer<Word>(stencil[x]) << shift;
            std::memcpy(texels + x * sizeof word, &word, sizeof word);
        }
    };
    layout.block_bytes == 4 ? add(uint32_t{}) : add(uint64_t{});
}

} // namespace tepui::format
