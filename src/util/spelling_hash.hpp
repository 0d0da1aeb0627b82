// Hashing of names, for open-addressed tables that are laid out at compile time.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <string_view>

namespace tepui {

template <class Integer>
constexpr uint64_t load_bytes(const char* text) {
    std::array<char, sizeof(Integer)> bytes{};
    std::copy_n(text, bytes.size(), bytes.begin());
    return std::bit_cast<Integer>(bytes);
}

// A word at a time, and usable at compile time, which xxHash is not. Never zero.
constexpr uint32_t hash_spelling(std::string_view text) {
    const char* data = text.data();
    const size_t size = text.size();
    uint64_t hash = size;
    const auto mix = [&hash](uint64_t word) { hash = (std::rotl(hash, 29) ^ word) * 0x9e3779b97f4a7c15; };
    if (size >= 8) {
        for (size_t i = 0; i + 8 < size; i += 8)
            mix(load_bytes<uint64_t>(data + i));
        mix(load_bytes<uint64_t>(data + size - 8));
    } else if (size >= 4) {
        mix(load_bytes<uint32_t>(data) << 32 | load_bytes<uint32_t>(data + size - 4));
    } else if (size > 0) {
        mix(load_bytes<uint8_t>(data) << 24 | load_bytes<uint8_t>(data + size / 2) << 16 |
            load_bytes<uint8_t>(data + size - 1) << 8);
    }
    return uint32_t(hash >> 32) | 1;
}

// For names, this takes less time than a call to memcmp.
constexpr bool same_spelling(std::string_view a, std::string_view b) {
    const auto same = [&]<class Word>(Word, size_t at) {
        return load_bytes<Word>(a.data() + at) == load_bytes<Word>(b.data() + at);
    };
    const size_t size = a.size();
    if (size != b.size())
        return false;
    if (size < 4)
        return size == 0 || (a[0] == b[0] && a[size / 2] == b[size / 2] && a[size - 1] == b[size - 1]);
    if (size < 8)
        return same(uint32_t{}, 0) && same(uint32_t{}, size - 4);
    for (size_t i = 0; i + 8 < size; i += 8) {
        if (!same(uint64_t{}, i))
            return false;
    }
    return same(uint64_t{}, size - 8);
}

// The high bits of a product are the well-mixed ones.
constexpr size_t home_slot(uint32_t hash, size_t slot_count) {
    return size_t((uint64_t{hash} * slot_count) >> 32);
}

} // namespace tepui
