// Sets of the table words that a shader reads, and the temporaries that hold them.
#pragma once

#include "amd/compiler/ir.hpp"

namespace tepui::amd::compiler {

constexpr unsigned source_of(uint32_t word) {
    return word >> 24;
}
constexpr uint32_t index_of(uint32_t word) {
    return word & 0xffffff;
}

// Four words at an aligned place.
struct Quad {
    uint32_t first = 0; // as Value::bits
    uint8_t used = 0;
    bool joined = false; // to the next, in an image descriptor
    std::array<TempId, 4> temps{};

    unsigned source() const { return source_of(first); }
    bool operator<(const Quad& other) const { return first < other.first; }
};

// In order. Neighbouring look-ups mostly ask for the same quad.
class Quads : public std::vector<Quad> {
public:
    Quad* find(uint32_t word) { return seek(word) ? &(*this)[recent_] : nullptr; }
    Quad& add(uint32_t word) {
        if (!seek(word))
            insert(begin() + std::ptrdiff_t(recent_), {word & ~3U});
        (*this)[recent_].used |= 1 << word % 4;
        return (*this)[recent_];
    }
    // Without its handle.
    std::span<Quad> of(unsigned source) {
        return {std::lower_bound(begin(), end(), Quad{source << 24}),
                std::lower_bound(begin(), end(), Quad{source << 24 | handle_word})};
    }

private:
    bool seek(uint32_t word) {
        const auto is_there = [&] { return recent_ < size() && (*this)[recent_].first == (word & ~3U); };
        if (!is_there())
            recent_ = std::lower_bound(begin(), end(), Quad{word & ~3U}) - begin();
        return is_there();
    }

    size_t recent_ = 0;
};

// Chooses what the user SGPRs hold, and starts the program with them. Returns those words, and the handles of
// the other tables.
Quads assign_user_sgprs(Program& program, Quads& wanted);

} // namespace tepui::amd::compiler
