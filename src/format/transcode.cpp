// Channels that only move are shuffled as bytes, and the commonest arrays have loops of their own. Others go
// one channel at a time over a stretch of texels, so that each choice by format is made once and every loop
// is a short one for vectors.
#include "format/transcode.hpp"

#include "format/lane_math.hpp"
#include "format/pack.hpp"
#include "format/word_loops.hpp"
#include "util/bits.hpp"
#include "util/lanes.hpp"

#include <algorithm>
#include <bit>
#include <span>
#include <utility>

namespace tepui::format {
namespace {

using Field = Transcoder::Field;
using Step = Transcoder::Step;

constexpr size_t stretch = 128;

Field field_of(const Description& description, size_t index) {
    if (index == 1 && description.has_stencil())
        return {description.stencil, Numeric::uint};
    return {index == 0 && description.has_depth() ? description.depth : description.color[index],
            description.numeric};
}

// Texels of these sizes are one word, with any bit fields. Those of other sizes have whole channels.
bool is_one_word(unsigned texel_bytes) {
    return texel_bytes == 1 || texel_bytes == 2 || texel_bytes == 4;
}

template <class Use>
void with_word_of(unsigned bytes, Use use) {
    bytes == 1 ? use(uint8_t{}) : bytes == 2 ? use(uint16_t{}) : use(uint32_t{});
}

bool is_signed_fixed(Numeric numeric) {
    return numeric == Numeric::snorm || numeric == Numeric::sscaled || numeric == Numeric::sint;
}

// The raw value that stands for one.
double range_of(Field field) {
    return field.numeric > Numeric::snorm ? 1
                                          : low_bits(field.channel.bits - (field.numeric == Numeric::snorm));
}

// One channel of a stretch. Its loops are plain enough for the compiler to put in vectors.
class Plane { // NOLINT(cppcoreguidelines-pro-type-member-init): each array is written before it is read
public:
    void start(size_t count) { count_ = count; }

    void load(const std::byte* in, unsigned stride, Channel channel) {
        const auto read = [&]<class Word>(Word word, size_t step, size_t offset, unsigned shift) {
            const uint32_t mask = low_bits(channel.bits);
            fill(raw_, [&](size_t i) {
                std::memcpy(&word, in + i * step + offset, sizeof word);
                return uint32_t{word} >> shift & mask;
            });
        };
        if (is_one_word(stride))
            with_word_of(stride, [&](auto word) { read(word, sizeof word, 0, channel.shift); });
        else
            with_word_of(channel.bits / 8, [&](auto word) { read(word, stride, channel.shift / 8, 0); });
    }

    // A word is put together here, since the destination may be slow to read.
    void store(std::byte* out, unsigned stride, Channel channel, bool is_first, bool is_last) {
        const auto write = [&]<class Word>(Word word, const uint32_t* from, size_t step, size_t offset) {
            for (size_t i = 0, count = count_; i < count; ++i) {
                word = from[i];
                std::memcpy(out + i * step + offset, &word, sizeof word);
            }
        };
        if (!is_one_word(stride))
            return with_word_of(channel.bits / 8,
                                [&](auto word) { write(word, raw_.data(), stride, channel.shift / 8); });
        const auto placed = [&, mask = low_bits(channel.bits)](size_t i) {
            return (raw_[i] & mask) << channel.shift;
        };
        if (is_first)
            fill(words_, placed);
        else
            fill(words_, [&](size_t i) { return words_[i] | placed(i); });
        if (is_last)
            with_word_of(stride, [&](auto word) { write(word, words_.data(), sizeof word, 0); });
    }

    void set(double value) { std::fill_n(values_.begin(), count_, value); }

    void decode(Field from) {
        const unsigned bits = from.channel.bits;
        const double scale = 1 / range_of(from), least = from.numeric == Numeric::snorm ? -1 : INT32_MIN;
        if (from.numeric == Numeric::sfloat && bits == 32) {
            fill(values_, [&](size_t i) { return std::bit_cast<float>(raw_[i]); });
        } else if (from.numeric >= Numeric::sfloat) {
            const unsigned shift = from.numeric == Numeric::ufloat ? 15 - bits : 0;
            fill(values_, [&](size_t i) { return from_half(raw_[i] << shift); });
        } else if (is_signed_fixed(from.numeric)) {
            fill(values_, [&](size_t i) {
                const double value = (static_cast<int32_t>(raw_[i] << (32 - bits)) >> (32 - bits)) * scale;
                return value > least ? value : least;
            });
        } else {
            fill(values_, [&](size_t i) { return from_unsigned(raw_[i]) * scale; });
        }
    }

    void read(const std::byte* in, unsigned stride, Field from) {
        if (from.channel.bits == 64) {
            for (size_t i = 0, count = count_; i < count; ++i)
                std::memcpy(&values_[i], in + i * stride + from.channel.shift / 8, sizeof(double));
        } else if (from.channel.bits == shared_mantissa_bits) {
            load(in, stride, {0, 32});
            fill(values_, [&](size_t i) {
                return static_cast<float>(static_cast<int32_t>(raw_[i] >> from.channel.shift & 511)) *
                       power_of_two(static_cast<int32_t>(raw_[i] >> 27) - shared_exponent_bias);
            });
        } else {
            load(in, stride, from.channel);
            decode(from);
        }
    }

    void store_doubles(std::byte* out, unsigned stride, Channel channel) const {
        for (size_t i = 0, count = count_; i < count; ++i)
            std::memcpy(out + i * stride + channel.shift / 8, &values_[i], sizeof(double));
    }

    void add(const std::byte* in, unsigned stride, Field from) {
        const std::array sums = values_;
        read(in, stride, from);
        fill(values_, [&](size_t i) { return sums[i] + values_[i]; });
    }

    void saturate() {
        fill(values_, [&](size_t i) { return positive(values_[i], 1); });
    }

    void encode(Field to) {
        const unsigned bits = to.channel.bits;
        const double range = range_of(to), most = low_bits(bits - is_signed_fixed(to.numeric));
        if (to.numeric == Numeric::ufloat) {
            fill(raw_, [&](size_t i) { return encode_unsigned_float(values_[i], bits); });
        } else if (to.numeric == Numeric::sfloat && bits == 16) {
            fill(raw_, [&](size_t i) { return to_half(static_cast<float>(values_[i])); });
        } else if (to.numeric == Numeric::sfloat) {
            fill(raw_, [&](size_t i) { return std::bit_cast<uint32_t>(static_cast<float>(values_[i])); });
        } else if (is_signed_fixed(to.numeric)) {
            const double deepest = to.numeric == Numeric::snorm ? most : most + 1;
            fill(raw_, [&](size_t i) {
                const double value = values_[i] * range;
                return static_cast<int32_t>(plus_half(value, most)) +
                       static_cast<int32_t>(-plus_half(-value, deepest));
            });
        } else if (bits < 32) {
            fill(raw_, [&](size_t i) { return static_cast<int32_t>(plus_half(values_[i] * range, most)); });
        } else {
            fill(raw_, [&](size_t i) { return static_cast<uint32_t>(plus_half(values_[i] * range, most)); });
        }
    }

private:
    template <class T, class Make>
    void fill(std::array<T, stretch>& items, Make make) const {
        for (size_t i = 0, count = count_; i < count; ++i)
            items[i] = make(i);
    }

    size_t count_ = 0;
    std::array<uint32_t, stretch> raw_, words_;
    std::array<double, stretch> values_;
};

TEPUI_WIDE_LANES void convert_channels(std::byte* out, unsigned out_bytes, const std::byte* in,
                                       unsigned in_bytes, size_t width, std::span<const Step> steps) {
    unsigned bits = 0;
    for (const Step& step : steps)
        bits += step.to.channel.bits;
    if (!is_one_word(out_bytes) && bits != 8 * out_bytes)
        std::memset(out, 0, width * out_bytes);
    Plane plane;
    for (size_t x = 0; x < width; x += stretch) {
        plane.start(std::min(stretch, width - x));
        for (const Step& step : steps) {
            if (step.keeps_bits()) {
                plane.load(in + x * in_bytes, in_bytes, step.from.channel);
            } else {
                step.from.channel.bits != 0 ? plane.read(in + x * in_bytes, in_bytes, step.from)
                                            : plane.set(step.is_one ? 1 : 0);
                for (const Channel addend : step.addends) {
                    if (addend.bits != 0)
                        plane.add(in + x * in_bytes, in_bytes, {addend, step.from.numeric});
                }
                if (step.saturates)
                    plane.saturate();
                if (step.to.channel.bits == 64) {
                    plane.store_doubles(out + x * out_bytes, out_bytes, step.to.channel);
                    continue;
                }
                plane.encode(step.to);
            }
            plane.store(out + x * out_bytes, out_bytes, step.to.channel, &step == &steps.front(),
                        &step == &steps.back());
        }
    }
}

TEPUI_WIDE_LANES void share_exponents(std::byte* out, std::span<const Texel> texels) {
    for (size_t i = 0; i < texels.size(); ++i) {
        const auto channel = [&](size_t c) { return positive(texels[i][c], 511 * 128); };
        const double red = channel(0), green = channel(1), blue = channel(2);
        const double brightest = std::max(red, std::max(green, blue));
        // Rounding to nine bits may carry into the exponent.
        const auto rounded = static_cast<int64_t>((std::bit_cast<uint64_t>(brightest) + (1ULL << 43)) >> 52);
        const auto exponent = static_cast<int32_t>(std::max<int64_t>(rounded - 1023 + 16, 0));
        const double scale = power_of_two(shared_exponent_bias - exponent);
        const auto mantissa = [&](double value) {
            return static_cast<int32_t>(plus_half(value * scale, 511));
        };
        const uint32_t word = mantissa(red) | mantissa(green) << 9 | mantissa(blue) << 18 |
                              static_cast<uint32_t>(exponent) << 27;
        std::memcpy(out + i * sizeof word, &word, sizeof word);
    }
}

using ByteLanes = Lanes<uint8_t, 16>;

TEPUI_WIDE_LANES void shuffle_texels(std::byte* out, unsigned out_bytes, const std::byte* in,
                                     unsigned in_bytes, size_t width, ByteLanes sources, ByteLanes kept,
                                     ByteLanes fill) {
    const auto step = [&](size_t loaded, size_t stored) {
        ByteLanes bytes = {};
        std::memcpy(&bytes, in, loaded);
        bytes = (shuffle_lanes(bytes, sources) & kept) | fill;
        std::memcpy(out, &bytes, stored);
    };
    const size_t each = 16 / std::max(in_bytes, out_bytes);
    const size_t reach = div_round_up(16U, std::min(in_bytes, out_bytes)); // of a whole load and store
    for (; width >= reach; width -= each, in += each * in_bytes, out += each * out_bytes)
        step(16, 16);
    for (size_t taken = 0; width > 0; width -= taken, in += taken * in_bytes, out += taken * out_bytes) {
        taken = std::min(each, width);
        step(taken * in_bytes, taken * out_bytes);
    }
}

} // namespace

Transcoder::Transcoder(const Description& to, const Description& from, Options options)
    : to_(has_shared_exponent(to) ? texel_layout : to), from_(from) {
    for (size_t i = 0; i < 4; ++i) {
        const Step step = {field_of(to_, i), i == 3 && options.opaque ? Field{} : field_of(from, i),
                           options.saturates || (i == 0 && to.has_depth()), i == 3,
                           i == 0 && options.sums ? std::array{from.color[1], from.color[2]}
                                                  : std::array<Channel, 2>{}};
        if (field_of(to, i).channel.bits != 0)
            steps_[step_count_++] = step;
    }
    word_loop_ = options.saturates || options.sums ? nullptr : find_texel_loop(to, from);
    if (has_shared_exponent(to))
        way_ = Way::to_shared_exponent;
    else if (!word_loop_ && !try_shuffling())
        try_flattening();
    if (way_ == Way::by_channel && step_count_ == 1)
        word_loop_ =
            find_word_loop(steps_[0], to.block_bytes / texel_parts_, from.block_bytes / texel_parts_);
}

bool Transcoder::try_shuffling() {
    const auto only_moves = [](const Step& step) {
        return (step.to.channel.shift | step.to.channel.bits | step.from.channel.shift) % 8 == 0 &&
               (step.from.channel.bits == 0 || step.keeps_bits());
    };
    if (!std::all_of(steps_.begin(), steps_.begin() + step_count_, only_moves))
        return false;
    way_ = Way::by_byte;
    pack(to_, {0, 0, 0, 1}, fill_.data());
    for (const auto& [to, from, saturates, is_one, addends] : std::span(steps_).first(step_count_)) {
        for (unsigned byte = 0; byte < from.channel.bits / 8U; ++byte) {
            const unsigned place = to.channel.shift / 8 + byte;
            sources_[place] = from.channel.shift / 8 + byte;
            kept_[place] = 0xff;
            fill_[place] = 0;
        }
    }
    for (unsigned place = to_.block_bytes; place < sources_.size(); ++place) {
        sources_[place] = (sources_[place - to_.block_bytes] + from_.block_bytes) % sources_.size();
        kept_[place] = kept_[place - to_.block_bytes];
        fill_[place] = fill_[place - to_.block_bytes];
    }
    return true;
}

// Arrays of the same channels in the same order are just longer rows of one channel.
void Transcoder::try_flattening() {
    const Step first = steps_[0];
    const unsigned out_bits = first.to.channel.bits, in_bits = first.from.channel.bits;
    const auto is_alike = [&](const Step& step) {
        return step.to.channel.bits == out_bits && step.from.channel.bits == in_bits &&
               step.addends[0].bits == 0 &&
               step.to.channel.shift * in_bits == step.from.channel.shift * out_bits;
    };
    if ((out_bits | in_bits) % 8 != 0 || out_bits * step_count_ != 8U * to_.block_bytes ||
        in_bits * step_count_ != 8U * from_.block_bytes ||
        !std::all_of(steps_.begin(), steps_.begin() + step_count_, is_alike))
        return;
    texel_parts_ = std::exchange(step_count_, 1);
    steps_[0].to.channel.shift = steps_[0].from.channel.shift = 0;
}

void Transcoder::operator()(std::byte* out, const std::byte* in, size_t width) const {
    if (way_ == Way::by_byte)
        return shuffle_texels(out, to_.block_bytes, in, from_.block_bytes, width,
                              std::bit_cast<ByteLanes>(sources_), std::bit_cast<ByteLanes>(kept_),
                              std::bit_cast<ByteLanes>(fill_));
    const unsigned out_bytes = to_.block_bytes / texel_parts_, in_bytes = from_.block_bytes / texel_parts_;
    const std::span steps = std::span(steps_).first(step_count_);
    if (word_loop_)
        return word_loop_(out, in, width * texel_parts_);
    if (way_ == Way::by_channel)
        return convert_channels(out, out_bytes, in, in_bytes, width * texel_parts_, steps);
    std::array<Texel, stretch> texels; // NOLINT(cppcoreguidelines-pro-type-member-init)
    for (size_t x = 0; x < width; x += stretch) {
        const size_t count = std::min(stretch, width - x);
        convert_channels(reinterpret_cast<std::byte*>(texels.data()), out_bytes, in + x * in_bytes, in_bytes,
                         count, steps);
        share_exponents(out + x * sizeof(uint32_t), std::span(texels).first(count));
    }
}

} // namespace tepui::format
