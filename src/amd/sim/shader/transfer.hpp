// What LDS, buffer, global and scratch instructions share: how bytes move between memory and a lane's
// registers, and the arithmetic of atomics.
#pragma once

#include "amd/sim/shader/make_kernel.hpp"

namespace tepui::amd::sim {

// A load or store of a byte or a short, or of whole dwords.
struct Transfer {
    enum class Half : uint8_t { whole, low, high }; // of the register; a load keeps the other half

    uint8_t bytes = 4;
    bool is_signed = false;
    Half half = Half::whole;

    // These move at most a dword.
    void load(uint32_t& lane, const uint8_t* memory) const {
        if (bytes >= 4)
            return static_cast<void>(std::memcpy(&lane, memory, 4));
        const unsigned unused = 32 - 8 * bytes;
        uint32_t value = memory[0] | (bytes == 2 ? memory[1] << 8 : 0);
        if (is_signed)
            value = static_cast<int32_t>(value << unused) >> unused;
        lane = half == Half::whole ? value
               : half == Half::low ? (lane & 0xffff0000) | (value & 0xffff)
                                   : (lane & 0xffff) | value << 16;
    }
    void store(uint32_t lane, uint8_t* memory) const {
        if (bytes >= 4)
            return static_cast<void>(std::memcpy(memory, &lane, 4));
        lane >>= half == Half::high ? 16 : 0;
        std::memcpy(memory, &lane, bytes);
    }
};

// What an out-of-range load reads.
inline constexpr uint8_t zero_bytes[16]{};

// clang-format off
enum class Atomic : uint8_t {
    swap, cmpswap, add, sub, rsub, smin, umin, smax, umax, bit_and, bit_or, bit_xor, inc, dec,
    fcmpswap, fmin, fmax, fadd, mask_or,
};
// clang-format on

// Returns what memory held. `other` is the value to compare with, or the bits that mask_or sets.
template <class Bits>
Bits apply_atomic(Atomic atomic, uint8_t* memory, Bits data, Bits other) {
    using Signed = std::make_signed_t<Bits>;
    using Real = std::conditional_t<sizeof(Bits) == 4, float, double>;
    const auto real = [](Bits bits) { return std::bit_cast<Real>(bits); };
    Bits old = 0;
    std::memcpy(&old, memory, sizeof old);
    Bits result = data;
    switch (atomic) {
    case Atomic::swap: break;
    case Atomic::cmpswap: result = old == other ? data : old; break;
    case Atomic::add: result = old + data; break;
    case Atomic::sub: result = old - data; break;
    case Atomic::rsub: result = data - old; break;
    case Atomic::smin: result = std::min<Signed>(old, data); break;
    case Atomic::umin: result = std::min(old, data); break;
    case Atomic::smax: result = std::max<Signed>(old, data); break;
    case Atomic::umax: result = std::max(old, data); break;
    case Atomic::bit_and: result = old & data; break;
    case Atomic::bit_or: result = old | data; break;
    case Atomic::bit_xor: result = old ^ data; break;
    case Atomic::inc: result = old >= data ? 0 : old + 1; break;
    case Atomic::dec: result = old == 0 || old > data ? data : old - 1; break;
    case Atomic::fcmpswap: result = real(old) == real(other) ? data : old; break;
    case Atomic::fmin: result = std::bit_cast<Bits>(minimum(real(old), real(data))); break;
    case Atomic::fmax: result = std::bit_cast<Bits>(maximum(real(old), real(data))); break;
    case Atomic::fadd: result = std::bit_cast<Bits>(real(old) + real(data)); break;
    case Atomic::mask_or: result = (old & ~data) | other; break;
    }
    std::memcpy(memory, &result, sizeof result);
    return old;
}

} // namespace tepui::amd::sim
