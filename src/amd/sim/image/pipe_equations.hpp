// The swizzle modes that follow no short rule: address bits 8 to 15 of a 64 KiB block, each as the exclusive
// or of bits of x, y, z and the sample's number. There is a string for each size of element, from 1 to 16
// bytes.
#pragma once

#include <array>

namespace tepui::amd::sim {

using BySize = std::array<const char*, 5>;

struct PipeEquations {
    std::array<BySize, 4> depth;  // 64KB_Z_X, with 1, 2, 4 and 8 samples
    std::array<BySize, 4> render; // 64KB_R_X, likewise
    BySize volume;                // 64KB_D_X in three dimensions
};

// clang-format off
// With two packers.
inline constexpr PipeEquations four_pipes = {
    .depth = {{
        {"y4^x5^y5 z0^x4^y4 x5 y5 x6^y9 y6^x9 x7^y8 y7^x8",
         "y4^x5^y5 z0^x4^y4 y3 x5 x6^y8 y5^x9 x7^y7 y6^x8",
         "y4^x5^y5 z0^x4^y4 x3 y3 x5^y8 y5^x8 x6^y7 y6^x7",
         "y4^x5^y5 z0^x4^y4 y2 x3 y3^x8 x5^y7 x6^y6 y5^x7",
         "y4^x5^y5 z0^x4^y4 x2 y2 y3^x7 x3^y7 x5^y6 y5^x6"},
        {"y4^x5^y5 z0^x4^y4 y3 x5 y5^x9 y6^x8 x6^y8 x7^y7",
         "y4^x5^y5 z0^x4^y4 x3 y3 x5^y8 y5^x8 x6^y7 y6^x7",
         "y4^x5^y5 z0^x4^y4 x3 y3 y5^x8 x5^y8 y6^x7 y2^x6^y7",
         "y4^x5^y5 z0^x4^y4 x2 x3 y3^x8 x5^y7 y5^x7 y2^x6^y6",
         "y4^x5^y5 z0^x4^y4 x2 y2 y3^x7 x3^y7 y5^x6 y1^x5^y6"},
        {"y4^x5^y5 z0^x4^y4 x3 y3 x5^y8 y5^x8 x6^y7 y6^x7",
         "y4^x5^y5 z0^x4^y4 x3 y3 x5^y8 x6^y7 y5^x8 y2^y6^x7",
         "y4^x5^y5 z0^x4^y4 x3 y3 x5^y8 y5^x8 x2^y6^x7 y2^x6^y7",
         "y4^x5^y5 z0^x4^y4 y2 x3 y3^x8 x5^y7 x2^y5^x7 y1^x6^y6",
         "y4^x5^y5 z0^x4^y4 x2 y2 y3^x7 x3^y7 x1^y5^x6 y1^x5^y6"},
        {"y4^x5^y5 z0^x4^y4 x3 y3 y5^x8 x5^y8 y6^x7 y2^x6^y7",
         "y4^x5^y5 z0^x4^y4 x3 y3 x5^y8 y5^x8 x2^y6^x7 y2^x6^y7",
         "y4^x5^y5 z0^x4^y4 x3 y3 y5^x8 y1^x5^y8 x2^x6^y7 y2^y6^x7",
         "y4^x5^y5 z0^x4^y4 x2 x3 y3^x8 y1^x5^y7 x1^y5^x7 y2^x6^y6",
         "y4^x5^y5 y0^x4^y4 x2 x3 y3^x7 y1^x4^y7 y2^x5^y6 x1^y5^x6"},
    }},
    .render = {{
        {"y4^x5^y5 z0^x4^y4 x5 y5 x6^y9 y6^x9 x7^y8 y7^x8",
         "y4^x5^y5 z0^x4^y4 y3 x5 x6^y8 y5^x9 x7^y7 y6^x8",
         "y4^x5^y5 z0^x4^y4 x3 y3 x5^y8 y5^x8 x6^y7 y6^x7",
         "y4^x5^y5 z0^x4^y4 y2 x3 y3^x8 x5^y7 x6^y6 y5^x7",
         "y4^x5^y5 z0^x4^y4 x2 y2 y3^x7 x3^y7 x5^y6 y5^x6"},
        {"y4^x5^y5 z0^x4^y4 x5 y5 y6^x9 x6^y9 y7^x8 s0^x7^y8",
         "y4^x5^y5 z0^x4^y4 y3 x5 y5^x9 x6^y8 y6^x8 s0^x7^y7",
         "y4^x5^y5 z0^x4^y4 x3 y3 y5^x8 x5^y8 y6^x7 s0^x6^y7",
         "y4^x5^y5 z0^x4^y4 y2 x3 y3^x8 x5^y7 y5^x7 s0^x6^y6",
         "y4^x5^y5 z0^x4^y4 x2 y2 y3^x7 x3^y7 y5^x6 s0^x5^y6"},
        {"y4^x5^y5 z0^x4^y4 x5 y5 x6^y9 y6^x9 s0^x7^y8 s1^y7^x8",
         "y4^x5^y5 z0^x4^y4 y3 x5 x6^y8 y5^x9 s0^x7^y7 s1^y6^x8",
         "y4^x5^y5 z0^x4^y4 x3 y3 x5^y8 y5^x8 s0^x6^y7 s1^y6^x7",
         "y4^x5^y5 z0^x4^y4 y2 x3 y3^x8 x5^y7 s0^x6^y6 s1^y5^x7",
         "y4^x5^y5 z0^x4^y4 x2 y2 y3^x7 x3^y7 s0^x5^y6 s1^y5^x6"},
        {"y4^x5^y5 z0^x4^y4 x5 y5 y6^x9 s0^x6^y9 s1^y7^x8 s2^x7^y8",
         "y4^x5^y5 z0^x4^y4 y3 x5 y5^x9 s0^x6^y8 s1^y6^x8 s2^x7^y7",
         "y4^x5^y5 z0^x4^y4 x3 y3 y5^x8 s0^x5^y8 s1^y6^x7 s2^x6^y7",
         "y4^x5^y5 z0^x4^y4 y2 x3 y3^x8 s0^x5^y7 s1^y5^x7 s2^x6^y6",
         "y4^x5^y5 s2^x4^y4 x2 y2 y3^x6 x3^y7 s0^x4^y6 s1^x5^y5"},
    }},
    .volume = {"y4^x5^y5 x4^y4 y2 z3 y3 x3 z4 x5",
               "y4^x5^y5 x4^y4 y2 z3 y3 x2 z4 x3",
               "y4^x5^y5 x4^y4 y2 z2 y3 x2 z3 x3",
               "z3^y4^x5^y5 x4^y4 y1 z2 y2 x2 y3 x3",
               "z3^y4^x5^y5 y1^x4^y4 x1 z2 y2 x2 y3 x3"},
};

// With sixteen packers.
inline constexpr PipeEquations sixteen_pipes = {
    .depth = {{
        {"y4^x8^y8 z1^x4^y4 z0^y5^x7 x5^y7 x6 x7 y7^x8 x6^y6",
         "y4^x8^y8 z1^x4^y4 z0^y5^x7 x5^y7 y3 x6 x7^y7 x6^y6",
         "y4^x8^y8 z1^x4^y4 z0^y5^x7 x5^y7 x3 y3 x6^y7 x6^y6",
         "y4^x8^y8 z3^x4^y4 z2^y5^x7 z1^x5^y7 y2 x3 y3^x7 z0^x6^y6",
         "y4^x8^y8 z2^x4^y4 z1^y5^x7 z0^x5^y7 x2 x3 y3^x6 y2^x6^y6"},
        {"y4^x8^y8 z1^x4^y4 z0^y5^x7 x5^y7 y3 x6 x7^y7 x6^y6",
         "y4^x8^y8 z1^x4^y4 z0^y5^x7 x5^y7 x3 y3 x6^y7 x6^y6",
         "y4^x8^y8 z1^x4^y4 z0^y5^x7 x5^y7 x3 y3 y2^x6^y7 x6^y6",
         "y4^x8^y8 z2^x4^y4 z1^y5^x7 z0^x5^y7 x3 y3 x2^x6^y7 y2^x6^y6",
         "y4^x8^y8 z1^x4^y4 z0^y5^x7 y1^x5^y7 x3 y3 x2^x6^y7 y2^x6^y6"},
        {"y4^x8^y8 z1^x4^y4 z0^y5^x7 x5^y7 x3 y3 x6^y7 x6^y6",
         "y4^x8^y8 z1^x4^y4 z0^y5^x7 x5^y7 x3 y3 y2^y6^x7 x6^y6",
         "y4^x8^y8 z1^x4^y4 z0^y5^x7 x5^y7 x3 y3 x2^x6^y7 y2^x6^y6",
         "y4^x8^y8 z1^x4^y4 y1^y5^x7 z0^x5^y7 x3 y3 x2^x6^y7 y2^x6^y6",
         "y4^x8^y8 z0^x4^y4 y1^y5^x7 x1^x5^y7 x3 y3 x2^x6^y7 y2^x6^y6"},
        {"y4^x8^y8 z1^x4^y4 z0^y5^x7 x5^y7 x3 y3 y2^x6^y7 x6^y6",
         "y4^x8^y8 z1^x4^y4 z0^y5^x7 x5^y7 x3 y3 x2^x6^y7 y2^x6^y6",
         "y4^x8^y8 z1^x4^y4 z0^y5^x7 y2^x5^y7 x3 y3 y1^x6^y7 x2^x6^y6",
         "y4^x8^y8 z0^x4^y4 y1^y5^x7 x1^x5^y7 x3 y3 x2^x6^y7 y2^x6^y6",
         "y4^x8^y8 y0^x4^y4 y1^y5^x7 x1^x5^y7 x3 y3 x2^x6^y7 y2^x6^y6"},
    }},
    .render = {{
        {"y4^x8^y8 z3^x4^y4 z2^y5^x7 z1^x5^y7 x6 x7 y7^x8 z0^x6^y6",
         "y4^x8^y8 z3^x4^y4 z2^y5^x7 z1^x5^y7 y3 x6 x7^y7 z0^x6^y6",
         "y4^x8^y8 z3^x4^y4 z2^y5^x7 z1^x5^y7 x3 y3 x6^y7 z0^x6^y6",
         "y4^x8^y8 z3^x4^y4 z2^y5^x7 z1^x5^y7 y2 x3 y3^x7 z0^x6^y6",
         "y4^x8^y8 z2^x4^y4 z1^y5^x7 z0^x5^y7 x2 x3 y3^x6 y2^x6^y6"},
        {"y4^x8^y8 z3^x4^y4 z2^y5^x7 z1^x5^y7 x6 y7 s0^x7^y8 z0^x6^y6",
         "y4^x8^y8 z3^x4^y4 z2^y5^x7 z1^x5^y7 y3 x6 s0^x7^y7 z0^x6^y6",
         "y4^x8^y8 z3^x4^y4 z2^y5^x7 z1^x5^y7 x3 y3 s0^x6^y7 z0^x6^y6",
         "y4^x8^y8 z2^x4^y4 z1^y5^x7 z0^x5^y7 y2 x3 y3^x6 s0^x6^y6",
         "y4^x8^y8 z1^x4^y4 z0^y5^x7 s0^x5^y7 x2 x3 y3^x6 y2^x6^y6"},
        {"y4^x8^y8 z2^x4^y4 z1^y5^x7 z0^x5^y7 x6 s0^x7 s1^y7^x8 z3^x6^y6",
         "y4^x8^y8 z2^x4^y4 z1^y5^x7 z0^x5^y7 y3 s0^x7 s1^y6^x8 z3^x6^y6",
         "y4^x8^y8 z2^x4^y4 z1^y5^x7 z0^x5^y7 x3 y3 s0^x6^y7 s1^x6^y6",
         "y4^x8^y8 z1^x4^y4 s1^y5^x7 z0^x5^y7 y2 x3 y3^x6 s0^x6^y6",
         "y4^x8^y8 z0^x4^y4 s1^y5^x7 s0^x5^y7 x2 x3 y3^x6 y2^x6^y6"},
        {"y4^x8^y8 z1^x4^y4 z0^y5^x7 z3^x5^y7 s0^x6 s1^y7 s2^x7^y8 z2^x6^y6",
         "y4^x8^y8 z1^x4^y4 z0^y5^x7 z2^x5^y7 y3 s0^x6 s1^x7^y7 s2^x6^y6",
         "y4^x8^y8 z1^x4^y4 z0^y5^x7 s2^x5^y7 x3 y3 s0^x6^y7 s1^x6^y6",
         "y4^x8^y8 z0^x4^y4 s2^y5^x7 s1^x5^y7 y2 x3 y3^x6 s0^x6^y6",
         "y4^x8^y8 s2^x4^y4 s1^y5^x7 s0^x5^y7 x2 x3 y3^x6 y2^x6^y6"},
    }},
    .volume = {"y4^x8^y8 x4^y4 y2^y5^x7 x5^y7 z3 x3 z4 y3^x6^y6",
               "y4^x8^y8 x4^y4 y2^y5^x7 z3^x5^y7 x2 z4 x3 y3^x6^y6",
               "y4^x8^y8 x4^y4 y2^y5^x7 z2^x5^y7 x2 z3 x3 y3^x6^y6",
               "z3^y4^x8^y8 x4^y4 y1^y5^x7 z2^x5^y7 x2 y3 x3 y2^x6^y6",
               "z3^y4^x8^y8 y1^x4^y4 x1^y5^x7 z2^x5^y7 x2 y3 x3 y2^x6^y6"},
};
// clang-format on

} // namespace tepui::amd::sim
