// The names and places of a descriptor's fields, for tools. descriptors.hpp has one for each structure.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>

namespace tepui::mali {

struct Layout {
    using Words = std::array<uint32_t, 30>;

    struct Field {
        const char* name;
        uint16_t bit;
        uint8_t width;
        bool is_float;

        uint64_t read(const Words& words) const;
    };

    const char* name;
    uint8_t index; // among all layouts
    uint8_t bytes;
    uint8_t alignment;
    std::span<const Field> fields;
    Words known_bits;

    // One line, with the fields that aren't zero.
    std::string describe(const Words& words) const;
};

} // namespace tepui::mali
