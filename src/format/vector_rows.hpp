#pragma once
// The conversions that programs lean on, several texels at a time.

#include "format/format.hpp"

namespace tepui::format {

// `alpha` is set in each texel.
void copy_byte_quads(std::byte* out, const std::byte* in, size_t width, bool swaps_red_and_blue,
                     uint32_t alpha);

// Between formats of up to four bytes, whose channels have at most ten bits.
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

private:
    static constexpr unsigned fraction = 21; // enough to round 10-bit channels exactly
    struct Step {
        uint32_t from_shift, mask, scale, bias, to_shift;
    };

    std::array<Step, 4> steps_ = {};
};

// Sizes are those of a texel: two or four bytes.
void rescale_unorms(std::byte* out, unsigned out_bytes, const std::byte* in, unsigned in_bytes, size_t width,
                    UnormRescaler rescale);
void floats_to_halves(std::byte* out, const std::byte* in, size_t count);

} // namespace tepui::format
