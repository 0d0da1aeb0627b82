// Copies vertex attributes that a screen can't fetch as they are into a form that every screen can.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>

#include "format/format.hpp"

namespace tepui::aux {

// An attribute in a program's terms, which include some that format::Format has no name for.
struct VertexFormat {
    static constexpr uint8_t packed = 10; // as `bits`: three channels of ten bits and one of two

    format::Numeric numeric = format::Numeric::sfloat;
    uint8_t bits = 32; // 64 for doubles
    uint8_t channels = 4;
    bool fixed_point = false; // 16.16; `numeric` is sscaled
    bool bgra = false;        // blue comes first
    bool operator==(const VertexFormat&) const = default;

    // `in_words` is Caps::vertex_words.
    unsigned alignment(bool in_words) const {
        return in_words || bits == packed ? std::min(std::bit_ceil(bytes()), 4U) : std::min(bits / 8, 4);
    }
    unsigned bytes() const { return bits == packed ? 4 : bits / 8 * channels; }
    // The same bits as a Format, or `none`.
    format::Format exact() const;
    // The same values in 32-bit channels.
    format::Format widened() const;
};

struct VertexSource {
    VertexFormat format;
    const std::byte* data = nullptr; // of any alignment
    size_t stride = 0;
    size_t count = 0;
};

// Both write the elements with no gap between them.
void pack_vertices(std::byte* out, const VertexSource& source);
void widen_vertices(std::byte* out, const VertexSource& source);

} // namespace tepui::aux
