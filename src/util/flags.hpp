// A typed set of enumerators. The enumerators count from zero; they are positions, not masks.
#pragma once

#include <cstdint>
#include <initializer_list>

namespace tepui {

template <class Enum, class Bits = uint32_t>
class Flags {
public:
    constexpr Flags() = default;
    constexpr Flags(Enum flag) : bits_(static_cast<Bits>(Bits{1} << static_cast<unsigned>(flag))) {}
    constexpr Flags(std::initializer_list<Enum> flags) {
        for (Enum flag : flags)
            *this |= flag;
    }

    static constexpr Flags from_bits(Bits bits) {
        Flags flags;
        flags.bits_ = bits;
        return flags;
    }
    static constexpr Flags all() { return from_bits(static_cast<Bits>(~Bits{0})); }

    constexpr Bits bits() const { return bits_; }
    constexpr explicit operator bool() const { return bits_ != 0; }
    constexpr bool has(Enum flag) const { return any(flag); }
    constexpr bool any(Flags other) const { return (bits_ & other.bits_) != 0; }
    constexpr bool contains(Flags other) const { return (bits_ & other.bits_) == other.bits_; }
    constexpr void set(Flags other, bool on) { *this = on ? *this | other : *this - other; }

    constexpr Flags operator|(Flags other) const { return from_bits(bits_ | other.bits_); }
    constexpr Flags operator&(Flags other) const { return from_bits(bits_ & other.bits_); }
    constexpr Flags operator-(Flags other) const { return from_bits(bits_ & ~other.bits_); }
    constexpr Flags& operator|=(Flags other) { return *this = *this | other; }
    constexpr Flags& operator&=(Flags other) { return *this = *this & other; }
    constexpr Flags& operator-=(Flags other) { return *this = *this - other; }
    constexpr bool operator==(const Flags&) const = default;

private:
    Bits bits_ = 0;
};

} // namespace tepui
