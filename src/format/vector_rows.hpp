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
        Words result = (source & 0) | alpha_;
#pragma GCC unroll 4
        for (const Step& step : steps_)
            result |= ((source >> step.from_shift & step.mask) * step.scale + (1U << (fraction - 1))) >>
                      fraction << step.to_shift;
        return result;
    }

private:
    static constexpr unsigned fraction = 21; // enough to round 10-bit channels exactly
    struct Step {
        uint32_t from_shift, mask, scale, to_shift;
    };

    std::array<Step, 4> steps_ = {};
    uint32_t alpha_ = 0;
};

// Sizes are those of a texel: two or four bytes.
void rescale_unorms(std::byte* out, unsigned out_bytes, const std::byte* in, unsigned in_bytes, size_t width,
                    UnormRescaler rescale);
void floats_to_halves(std::byte* out, const std::byte* in, size_t count);

} // namespace tepui::format
