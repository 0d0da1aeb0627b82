// The values of the GPU's registers: `registers[reg::CB_COLOR_INFO.FORMAT[target]]`.
#pragma once

#include "amd/hw/layouts.hpp"

#include <array>
#include <bit>

namespace tepui::amd::sim {

class Registers {
public:
    static constexpr uint32_t end = uconfig_registers + 0x400;

    uint32_t operator[](Register place) const { return words_[place.index]; }
    uint32_t operator[](Field field) const { return field.read(words_.data()); }
    int32_t get_signed(Field field) const { return field.get_signed((*this)[field.word]); }
    float get_float(Register place) const { return std::bit_cast<float>((*this)[place]); }
    // For arrays such as the user data.
    const uint32_t* data(Register first) const { return &words_[first.index]; }
    // An address that two registers hold in units of 256 bytes.
    uint64_t address(Register low, Register high) const {
        return uint64_t{(*this)[high] & 0xff} << 40 | uint64_t{(*this)[low]} << 8;
    }

    void set(Register place, uint32_t value) { words_[place.index] = value; }
    void set(Field field, uint32_t value) { field.write(words_.data(), value); }

private:
    std::array<uint32_t, end> words_{};
};

} // namespace tepui::amd::sim
