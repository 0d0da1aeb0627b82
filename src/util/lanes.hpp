#pragma once
// The compiler's own vectors, which become SSE2, AVX2 or NEON instructions.

#include <cstddef>
#include <cstring>

// Gives a function a second body for wider vectors. The sanitizers can't follow the choice at load time.
#if defined(__x86_64__) && !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__) &&                \
    !defined(__clang__)
#define TEPUI_WIDE_LANES [[gnu::target_clones("avx2", "default"), gnu::flatten]]
#else
#define TEPUI_WIDE_LANES
#endif

namespace tepui {

template <class T, size_t count>
struct LanesOf {
    // NOLINTNEXTLINE(modernize-use-using): GCC needs it
    typedef T Type __attribute__((vector_size(sizeof(T) * count)));
};
template <class T, size_t count>
using Lanes = typename LanesOf<T, count>::Type;

// Lane i of the result is lane `indices[i]`.
template <class Vector>
Vector shuffle_lanes(Vector lanes, Vector indices) {
#ifdef __clang__
    return __builtin_shufflevector(lanes, indices);
#else
    return __builtin_shuffle(lanes, indices);
#endif
}

// Calls `change(in)` for each `count` elements of a row, and stores what it returns. Neither row need be
// aligned.
template <class Out, class In, size_t count, class Change>
void transform_lanes(std::byte* out, const std::byte* in, size_t length, Change change) {
    const auto step = [&](size_t taken) {
        Lanes<In, count> given = {};
        std::memcpy(&given, in, taken * sizeof(In));
        const Lanes<Out, count> made = __builtin_convertvector(change(given), Lanes<Out, count>);
        std::memcpy(out, &made, taken * sizeof(Out));
    };
    for (; length >= count; length -= count, in += count * sizeof(In), out += count * sizeof(Out))
        step(count);
    if (length != 0)
        step(length);
}

} // namespace tepui
