// Reads the address registers of an image instruction, and moves its data, for one lane at a time.
#pragma once

#include "amd/sim/image/image_unit.hpp"
#include "sim/texel/codec.hpp"

namespace tepui::amd::sim {

// One number of an address. An absent one reads as zero.
class AddressPart {
public:
    AddressPart() = default;
    AddressPart(const uint32_t* row, bool half, unsigned shift) : row_(row), half_(half), shift_(shift) {}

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

    AddressPart next(bool half);
    // Skips the rest of a half-used register.
    void align() { position_ += position_ % 2; }

private:
    const ImageInstruction& instruction_;
    unsigned position_ = 0; // in halves
};

struct Coordinates {
    // Takes those that the instruction's DIM calls for.
    Coordinates(AddressReader& reader, const ImageInstruction& instruction);

    AddressPart x, y, z; // z is also the layer or face
    AddressPart sample;
};

// How many coordinates of a DIM have gradients.
unsigned gradient_count(unsigned dim);

// The channels of `mask`, packed into the data registers; as 16-bit values if the instruction says so.
void put_data(const ImageInstruction& instruction, unsigned lane, Texel value, unsigned mask, bool integer);
Texel get_data(const ImageInstruction& instruction, unsigned lane, Number number);

} // namespace tepui::amd::sim
