// Channels that only move are shuffled as bytes. Others go one channel at a time over a stretch of texels, so
// that each choice by format is made once and every loop is a short one for vectors.
#include "format/transcode.hpp"

#include "format/pack.hpp"
#include "format/vector_rows.hpp"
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

// At most `high`. NaN becomes zero.
double positive(double value, double high) {
    value = value > 0 ? value : 0;
    return value < high ? value : high;
}

// The same, ready to be rounded by truncation.
double plus_half(double value, double high) {
    return positive(value, high) + 0.5;
}

// A subnormal is a whole number of the smallest steps.
float from_half(uint32_t half) {
    const uint32_t size = half & 0x7fff;
    const auto subnormal = std::bit_cast<uint32_t>(static_cast<float>(static_cast<int32_t>(size)) * 0x1p-24F);
    const uint32_t normal = (size << 13) + ((size < 0x7c00 ? 112 : 224) << 23);
    return std::bit_cast<float>((size < 0x400 ? subnormal : normal) | (half & 0x8000) << 16);
}

// One channel of a stretch. Its loops are plain enough for the compiler to put in vectors, which convert
// only to and from signed words.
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
            fill(values_,
                 [&](size_t i) { return (static_cast<int32_t>(raw_[i] ^ 1U << 31) + 0x1p31) * scale; });
        }
    }

    void saturate() {
        fill(values_, [&](size_t i) { return positive(values_[i], 1); });
    }

    void encode(Field to) {
        const unsigned bits = to.channel.bits;
        const double range = range_of(to), most = low_bits(bits - is_signed_fixed(to.numeric));
        if (to.numeric == Numeric::ufloat) {
            fill(raw_, [&](size_t i) { return encode_unsigned_float(values_[i], bits); });
        } else if (to.numeric == Numeric::sfloat) {
            fill(raw_, [&](size_t i) { return std::bit_cast<uint32_t>(static_cast<float>(values_[i])); });
            if (bits == 16)
                narrow_to_halves();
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

    void narrow_to_halves() {
        std::array<uint16_t, stretch> halves; // NOLINT(cppcoreguidelines-pro-type-member-init)
        floats_to_halves(reinterpret_cast<std::byte*>(halves.data()),
                         reinterpret_cast<const std::byte*>(raw_.data()), count_);
        fill(raw_, [&](size_t i) { return halves[i]; });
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
            if (step.from.channel.bits != 0)
                plane.load(in + x * in_bytes, in_bytes, step.from.channel);
            if (!step.keeps_bits()) {
                step.from.channel.bits != 0 ? plane.decode(step.from) : plane.set(step.is_one ? 1 : 0);
                if (step.saturates)
                    plane.saturate();
                plane.encode(step.to);
            }
            plane.store(out + x * out_bytes, out_bytes, step.to.channel, &step == &steps.front(),
                        &step == &steps.back());
        }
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
    : to_(to), from_(from), options_(options) {
    if (has_shared_exponent(to) || has_shared_exponent(from)) {
        way_ = Way::by_texel;
        return;
    }
    for (size_t i = 0; i < 4; ++i) {
        const Step step = {field_of(to, i), i == 3 && options.opaque ? Field{} : field_of(from, i),
                           options.saturates || (i == 0 && to.has_depth()), i == 3};
        if (step.to.channel.bits != 0)
            steps_[step_count_++] = step;
    }
    try_shuffling();
    if (way_ == Way::by_channel)
        try_flattening();
}

void Transcoder::try_shuffling() {
    const auto only_moves = [](const Step& step) {
        return (step.to.channel.shift | step.to.channel.bits | step.from.channel.shift) % 8 == 0 &&
               (step.from.channel.bits == 0 || step.keeps_bits());
    };
    if (!std::all_of(steps_.begin(), steps_.begin() + step_count_, only_moves))
        return;
    way_ = Way::by_byte;
    pack(to_, {0, 0, 0, 1}, fill_.data());
    for (const auto& [to, from, saturates, is_one] : std::span(steps_).first(step_count_)) {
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
}

// Arrays of the same channels in the same order are just longer rows of one channel.
void Transcoder::try_flattening() {
    const Step first = steps_[0];
    const unsigned out_bits = first.to.channel.bits, in_bits = first.from.channel.bits;
    const auto is_alike = [&](const Step& step) {
        return step.to.channel.bits == out_bits && step.from.channel.bits == in_bits &&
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
    if (way_ == Way::by_channel)
        return convert_channels(out, to_.block_bytes / texel_parts_, in, from_.block_bytes / texel_parts_,
                                width * texel_parts_, std::span(steps_).first(step_count_));
    for (; width > 0; --width, in += from_.block_bytes, out += to_.block_bytes) {
        Texel texel = unpack(from_, in);
        texel[3] = options_.opaque ? 1 : texel[3];
        for (double& value : texel)
            value = options_.saturates ? positive(value, 1) : value;
        pack(to_, texel, out);
    }
}

} // namespace tepui::format
