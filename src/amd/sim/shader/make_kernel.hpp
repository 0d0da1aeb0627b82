// Turns a lambda for one lane into a kernel. Its parameters' types say how the lanes' bits are read.
#pragma once

#include "amd/sim/shader/kernels.hpp"

#include <cmath>
#include <limits>

namespace tepui::amd::sim {

template <class Function, class Result, class A, class B = void, class C = void>
struct LaneFunction {
    template <class T>
    [[gnu::always_inline]] static T in(uint64_t bits, uint32_t normal_bits) {
        if constexpr (std::is_same_v<T, float>)
            return float_of(flush(static_cast<uint32_t>(bits), normal_bits));
        else if constexpr (std::is_same_v<T, double>)
            return std::bit_cast<double>(bits);
        else
            return static_cast<T>(bits);
    }
    [[gnu::always_inline]] static uint32_t flush(uint32_t bits, uint32_t normal_bits) {
        return (bits & normal_bits) != 0 ? bits : bits & sign_bit;
    }

    template <class Bits>
    [[gnu::always_inline]] static Bits lane(const Bits* a, const Bits* b, const Bits* c, uint32_t normal) {
        Result result;
        if constexpr (std::is_void_v<B>)
            result = Function{}(in<A>(*a, normal));
        else if constexpr (std::is_void_v<C>)
            result = Function{}(in<A>(*a, normal), in<B>(*b, normal));
        else
            result = Function{}(in<A>(*a, normal), in<B>(*b, normal), in<C>(*c, normal));
        if constexpr (std::is_same_v<Result, float>)
            return flush(bits_of(result), normal);
        else if constexpr (std::is_same_v<Result, double>)
            return std::bit_cast<uint64_t>(result);
        else
            return static_cast<Bits>(result);
    }

    [[gnu::flatten]] static void lanes(uint32_t* result, const uint32_t* a, const uint32_t* b,
                                       const uint32_t* c, size_t count, uint32_t normal_bits) {
        for_lanes(count, [=](size_t i) { result[i] = lane(a + i, b + i, c + i, normal_bits); });
    }
    static uint64_t wide(uint64_t a, uint64_t b, uint64_t c) { return lane(&a, &b, &c, ~0U); }
};

template <class Function, class Result, class... Parameters>
LaneFunction<Function, Result, Parameters...> lane_function(Result (Function::*)(Parameters...) const);

template <class Function>
Kernel kernel(Function) {
    return decltype(lane_function(&Function::operator()))::lanes;
}

template <class Function>
WideKernel wide(Function) {
    return decltype(lane_function(&Function::operator()))::wide;
}

// What floats of every size share.

// A NaN loses, and -0 is less than 0.
template <class T>
T minimum(T a, T b) {
    return std::isnan(b) || a < b || (a == b && std::copysign(T{1}, a) < 0) ? a : b;
}

template <class T>
T maximum(T a, T b) {
    return -minimum(-a, -b);
}

template <class T>
T fraction(T value, T below_one) {
    const T part = value - std::floor(value);
    return part > below_one ? below_one : part;
}

template <class T>
T mantissa_of(T value) {
    int exponent = 0;
    return std::frexp(value, &exponent);
}

template <class T>
int exponent_of(T value) {
    return std::isfinite(value) && value != 0 ? std::ilogb(value) + 1 : 0;
}

// Truncates and saturates; a NaN gives 0.
template <class Integer, class T>
Integer to_integer(T value) {
    using Limits = std::numeric_limits<Integer>;
    constexpr T above = static_cast<T>(uint64_t{Limits::max()} + 1), lowest = Limits::min();
    const auto inside = static_cast<Integer>(value > lowest && value < above ? value : 0);
    return value >= above ? Limits::max() : value <= lowest ? Limits::min() : inside;
}

template <class T>
uint32_t relation(T a, T b) {
    return a < b ? 1 : a == b ? 2 : a > b ? 4 : 8;
}

// The bit that v_cmp_class tests for a float of this layout.
inline uint32_t class_bit(uint64_t bits, unsigned exponent_width, unsigned mantissa_width) {
    const uint64_t mantissa = bits & ((uint64_t{1} << mantissa_width) - 1);
    const uint64_t all_ones = (1U << exponent_width) - 1, exponent = bits >> mantissa_width & all_ones;
    if (exponent == all_ones && mantissa != 0)
        return mantissa >> (mantissa_width - 1) != 0 ? 2 : 1;
    const unsigned size = exponent == all_ones ? 3 : exponent != 0 ? 2 : mantissa != 0 ? 1 : 0;
    return (bits >> (exponent_width + mantissa_width) & 1) != 0 ? 32 >> size : 64 << size;
}

} // namespace tepui::amd::sim
