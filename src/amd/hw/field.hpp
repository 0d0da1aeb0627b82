// What layouts.hpp is made of. That header is generated from registers.txt, packets.txt and values.txt:
//
//     uint32_t word = reg::DB_DEPTH_CONTROL.Z_ENABLE(1) | reg::DB_DEPTH_CONTROL.ZFUNC(CompareFunc::LESS);
//     Register third = reg::CB_COLOR_INFO[2];
//     uint32_t stride = desc::BUF_RSRC.STRIDE.read(descriptor);
#pragma once

#include "util/bits.hpp"

namespace tepui::amd {

// Where the registers of SET_SH_REG, SET_CONTEXT_REG and SET_UCONFIG_REG start, in dwords.
inline constexpr uint32_t sh_registers = 0x2c00, context_registers = 0xa000, uconfig_registers = 0xc000;

struct Register {
    uint16_t index; // in dwords: a register's address, or a place in a packet's body or in a descriptor
    uint16_t stride;

    constexpr Register operator[](unsigned element) const {
        return {static_cast<uint16_t>(index + element * stride), stride};
    }
};

struct Field {
    Register word;
    uint8_t shift, width;

    constexpr uint32_t mask() const { return low_bits(width) << shift; }
    // The value in its place. Bits that don't fit are dropped, which suits signed fields.
    constexpr uint32_t operator()(uint32_t value) const { return (value << shift) & mask(); }
    constexpr uint32_t get(uint32_t bits) const { return (bits & mask()) >> shift; }
    constexpr int32_t get_signed(uint32_t bits) const {
        return static_cast<int32_t>(bits << (32 - shift - width)) >> (32 - width);
    }
    constexpr uint32_t read(const uint32_t* words) const { return get(words[word.index]); }
    constexpr void write(uint32_t* words, uint32_t value) const {
        words[word.index] = (words[word.index] & ~mask()) | (*this)(value);
    }
    // The same field in another register of an array.
    constexpr Field operator[](unsigned element) const { return {word[element], shift, width}; }
};

struct Packet {
    uint8_t opcode;

    constexpr uint32_t header(uint32_t body_dwords) const {
        return 3u << 30 | ((body_dwords - 1) & 0x3fff) << 16 | uint32_t{opcode} << 8;
    }
};

} // namespace tepui::amd
