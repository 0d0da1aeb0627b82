// Converts rows between any two layouts of texel, with the result of unpacking and packing each.
#pragma once

#include "format/format.hpp"

namespace tepui::format {

// That of a Texel.
inline constexpr Description texel_layout = {
    .block_bytes = 32, .numeric = Numeric::sfloat, .color = {{{0, 64}, {64, 64}, {128, 64}, {192, 64}}}};

using WordLoop = void (*)(std::byte* out, const std::byte* in, size_t count);

class Transcoder {
public:
    struct Options {
        bool opaque = false;    // the source's alpha is taken as one
        bool saturates = false; // values are clamped to [0, 1]
        bool sums = false;      // green and blue are added to red, to make luminance
    };

    // Channels of the source may share their bits, as luminance's do.
    Transcoder(const Description& to, const Description& from, Options options);

    void operator()(std::byte* out, const std::byte* in, size_t width) const;

    struct Field {
        Channel channel;
        Numeric numeric;
    };
    // Makes one channel of the destination.
    struct Step {
        Field to, from;
        bool saturates;
        bool is_one; // otherwise zero, if the source lacks it
        std::array<Channel, 2> addends;

        bool keeps_bits() const {
            return to.channel.bits == from.channel.bits && to.numeric == from.numeric &&
                   to.channel.bits != 64 && addends[0].bits == 0 &&
                   (!saturates || to.numeric == Numeric::unorm);
        }
    };

private:
    bool try_shuffling();
    void try_flattening();

    enum class Way : uint8_t { by_channel, by_byte, to_shared_exponent };

    Description to_, from_;
    Way way_ = Way::by_channel;
    std::array<Step, 4> steps_ = {};
    WordLoop word_loop_ = nullptr; // does it all, if there is one
    unsigned step_count_ = 0;
    unsigned texel_parts_ = 1; // more if each channel is taken as a texel of its own
    // For each byte of as many texels as fit: which byte it comes from, whether it does, and what else it is.
    std::array<uint8_t, 16> sources_ = {}, kept_ = {}, fill_ = {};
};

} // namespace tepui::format
