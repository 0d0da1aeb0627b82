// Reads the address registers of an image instruction, and moves its data, for one lane at a time.
#pragma once

#include "amd/sim/image/image_unit.hpp"
#include "sim/texel/codec.hpp"
#include "util/bits.hpp"

namespace tepui::amd::sim {

// One number in each lane of a register. An absent one reads as zero.
class LaneValues {
public:
    LaneValues() = default;
    LaneValues(const uint32_t* row, bool half, unsigned shift) : row_(row), half_(half), shift_(shift) {}

    uint32_t integer(unsigned lane) const { return half_ ? row_[lane] >> shift_ & 0xffff : row_[lane]; }
    float real(unsigned lane) const {
        return half_ ? widen_halves(Texel{row_[lane] >> shift_})[0] : std::bit_cast<float>(row_[lane]);
    }

private:
    static constexpr std::array<uint32_t, ImageInstruction::row_length> zeros{};

    const uint32_t* row_ = zeros.data();
    bool half_ = false;
    uint8_t shift_ = 0;
};

// Hands out an instruction's address in order. Consecutive 16-bit parts share a register.
class AddressReader {
public:
    explicit AddressReader(const ImageInstruction& instruction) : instruction_(instruction) {}

    LaneValues next(bool half);
    // Skips the rest of a half-used register.
    void align() { position_ += position_ % 2; }

private:
    const ImageInstruction& instruction_;
    unsigned position_ = 0; // in halves
};

struct Coordinates {
    // Takes those that the instruction's DIM calls for.
    Coordinates(AddressReader& reader, const ImageInstruction& instruction);

    LaneValues x, y, z; // z is also the layer or face
    LaneValues sample;
};

// How many coordinates of a DIM have gradients.
unsigned gradient_count(unsigned dim);

// Packs the channels of `mask` into the data registers; as 16-bit values if the instruction says so.
inline void put_data(const ImageInstruction& instruction, unsigned lane, Texel value, unsigned mask,
                     bool integer) {
    uint32_t* word = instruction.data + lane;
    if (instruction.d16)
        value = integer ? value & 0xffff : narrow_to_halves(as_floats(value));
    bool high = false;
    for (unsigned channel : SetBits(mask)) {
        *word = high ? *word | value[channel] << 16 : value[channel];
        high = instruction.d16 && !high;
        word += high ? 0 : ImageInstruction::row_length;
    }
}

// The data of a store, in the image's stored channels: the reverse of the selects that a load goes through.
class StoreData {
public:
    StoreData(const ImageInstruction& instruction, const std::array<uint8_t, 4>& selects, Number number);

    Texel at(unsigned lane) const {
        const Texel value = {parts_[0].integer(lane), parts_[1].integer(lane), parts_[2].integer(lane),
                             parts_[3].integer(lane)};
        if (!halves_ || number_ == Number::uint)
            return value;
        return number_ == Number::sint ? (value ^ 0x8000) - 0x8000 : as_texel(widen_halves(value));
    }

private:
    std::array<LaneValues, 4> parts_;
    bool halves_;
    Number number_;
};

} // namespace tepui::amd::sim
