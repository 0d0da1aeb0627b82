// The arithmetic of vector instructions, apart from how operands are selected, modified and stored.
#pragma once

#include "amd/sim/shader/lanes.hpp"

namespace tepui::amd::sim {

// `normal_bits` tells subnormal floats: a float with none of them set counts as zero.
using Kernel = void (*)(uint32_t* result, const uint32_t* a, const uint32_t* b, const uint32_t* c,
                        size_t count, uint32_t normal_bits);
// For one lane of an instruction with 64-bit operands.
using WideKernel = uint64_t (*)(uint64_t a, uint64_t b, uint64_t c);

// A comparison gets its relations as a third source, and a lane is true if its result is not zero.
struct Kernels {
    Kernel value = nullptr;
    Kernel carry = nullptr;
    WideKernel wide_value = nullptr;
    WideKernel wide_carry = nullptr;
};

// A 16-bit instruction shares the 32-bit one's kernel wherever it can. These return null if they have none.
Kernel float_kernel(Op op);
Kernel integer_kernel(Op op, bool saturate);
Kernel carry_kernel(Op op);
Kernel comparison_kernel(const OpInfo& info);
WideKernel wide_kernel(Op op);
WideKernel wide_carry_kernel(Op op);

// The bits for less, equal, greater and unordered that make a comparison true.
uint32_t relations_of(const OpInfo& info);
inline bool tests_class(const OpInfo& info) {
    return info.encoding == Encoding::vopc && info.src[0] != info.src[1];
}

} // namespace tepui::amd::sim
