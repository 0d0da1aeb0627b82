// Combines a fragment's colour with a stored one.
#pragma once

#include "sim/texel/codec.hpp"

namespace tepui::sim {

struct BlendWeight {
    enum Input : uint8_t { zero, source, second_source, destination, constant, saturated_alpha };

    Input input = zero;
    bool alpha = false; // the input's alpha in every channel
    bool inverted = false;
};

enum class BlendFunction : uint8_t { add, subtract, min, max, reverse_subtract };

struct BlendEquation {
    BlendFunction function = BlendFunction::add;
    BlendWeight source;
    BlendWeight destination;
};

struct BlendState {
    static constexpr uint8_t copy = 0b1100;

    Codec codec;
    std::array<uint8_t, 4> order = {0, 1, 2, 3}; // which of red, green, blue and alpha each stored channel is
    uint8_t write_mask = 0xf;
    uint8_t logic_op = copy; // a truth table, whose index is twice the source's bit plus the destination's
    bool enabled = false;
    bool clamp = false;  // the inputs, to the range of the format
    bool opaque = false; // the stored alpha counts as one
    BlendEquation color;
    BlendEquation alpha;
    Float4 constant{};
};

class Blender {
public:
    Blender() = default;
    explicit Blender(const BlendState& state);

    void write(uint8_t* stored, Texel color, Texel second_color) const {
        if (overwrites_)
            state_.codec.encode(in_stored_order(color), stored);
        else
            combine(stored, color, second_color);
    }
    bool is_integer() const { return state_.codec.is_integer(); }
    // As red, green, blue and alpha.
    Texel read(const uint8_t* stored) const;

private:
    Texel in_stored_order(Texel color) const {
        const auto& order = state_.order;
        return reordered_ ? Texel{color[order[0]], color[order[1]], color[order[2]], color[order[3]]} : color;
    }
    void combine(uint8_t* stored, Texel color, Texel second_color) const;
    Float4 blend(Texel color, Texel second_color, Float4 destination) const;

    BlendState state_;
    Texel written_bits_{};
    bool reordered_ = false;
    bool whole_ = false;
    bool overwrites_ = false;
};

} // namespace tepui::sim
