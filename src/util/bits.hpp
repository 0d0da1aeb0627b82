// Bit masks and alignment.
#pragma once

#include <bit>
#include <cstdint>
#include <type_traits>

namespace tepui {

template <class T>
constexpr T div_round_up(T value, std::type_identity_t<T> divisor) {
    return (value + divisor - 1) / divisor;
}

// `alignment` is a power of two.
template <class T>
constexpr T align_up(T value, std::type_identity_t<T> alignment) {
    return (value + alignment - 1) & ~(alignment - 1);
}

constexpr uint32_t low_bits(unsigned count) {
    return static_cast<uint32_t>((uint64_t{1} << count) - 1);
}

// The positions of a mask's set bits, lowest first: `for (unsigned i : SetBits(mask))`.
template <class Mask>
class SetBits {
public:
    constexpr explicit SetBits(Mask mask) : mask_(mask) {}

    constexpr SetBits begin() const { return *this; }
    constexpr SetBits end() const { return SetBits(0); }
    constexpr unsigned operator*() const { return std::countr_zero(mask_); }
    constexpr void operator++() { mask_ &= mask_ - 1; }
    constexpr bool operator==(const SetBits&) const = default;

private:
    std::make_unsigned_t<Mask> mask_;
};

} // namespace tepui
