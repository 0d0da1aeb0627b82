#pragma once
// The conversions that programs lean on, several texels at a time.

#include "format/format.hpp"

namespace tepui::format {

// `alpha` is set in each texel.
void copy_byte_quads(std::byte* out, const std::byte* in, size_t width, bool swaps_red_and_blue,
                     uint32_t alpha);

// Between formats of two or four bytes, whose channels have at most ten bits.
class UnormRescaler {
public:
    UnormRescaler() = default;
    UnormRescaler(const Description& to, const Description& from, bool opaque);

    // For a word, or for lanes of them.
    template <class Words>
    Words operator()(Words source) const {
        const auto channel = [&](const Step& step) {
            return ((source >> step.from_shift & step.mask) * step.scale + step.bias) >> fraction
                                                                                             << step.to_shift;
        };
        return channel(steps_[0]) | channel(steps_[1]) | channel(steps_[2]) | channel(steps_[3]);
    }

    // Whether it makes four bytes of channels that have at most six bits.
    bool widens_to_bytes() const { return widens_to_bytes_; }
    // The same in narrower lanes, which are twice as quick: bytes `first` and `first + 1` of the result.
    template <class Halves>
    Halves byte_pair(Halves source, unsigned first) const {
        const auto channel = [&](const ByteStep& step) {
            return ((source >> step.shift & step.mask) * step.scale + step.bias) >> byte_fraction;
        };
        return channel(byte_steps_[first]) | channel(byte_steps_[first + 1]) << 8;
    }

private:
    static constexpr unsigned byte_fraction = 6;
    struct ByteStep {
        uint16_t shift, mask, scale, bias;
    };

    static constexpr unsigned fraction = 21; // enough to round 10-bit channels exactly
    struct Step {
        uint32_t from_shift, mask, scale, bias, to_shift;
    };

    std::array<Step, 4> steps_ = {};
    std::array<ByteStep, 4> byte_steps_ = {};
    bool widens_to_bytes_ = false;
};

// Sizes are those of a texel: two or four bytes.
void rescale_unorms(std::byte* out, unsigned out_bytes, const std::byte* in, unsigned in_bytes, size_t width,
                    UnormRescaler rescale);
// Into texels of depth and stencil, whose stencil bits are zero.
void add_stencil(const Description& layout, std::byte* texels, const std::byte* stencil, size_t width);

} // namespace tepui::format
