// What one bank's registers hold at a point of the program, and the moves that make room in it.
#pragma once

#include "amd/compiler/ir.hpp"

namespace tepui::amd::compiler {

// Registers count from 0 within their bank.
inline constexpr unsigned no_register = UINT16_MAX;

class RegisterSet {
public:
    void add(unsigned first, unsigned count) {
        words_[first / 64] |= mask(first, count);
        if (first % 64 + count > 64)
            add(first / 64 * 64 + 64, first % 64 + count - 64);
    }
    // One register, or an aligned pair.
    void remove(unsigned first, unsigned count) { words_[first / 64] &= ~mask(first, count); }
    bool has(unsigned reg) const { return reg < all_vgprs && (words_[reg / 64] >> reg % 64 & 1); }
    bool has_all(unsigned first, unsigned count) const;
    bool has_any(unsigned first, unsigned count) const;
    RegisterSet without(const RegisterSet& other) const;
    // The first or the last run that the set has, or no_register.
    unsigned find(unsigned count, unsigned alignment, unsigned from = 0) const;
    unsigned find_last(unsigned count, unsigned end) const;

private:
    static uint64_t mask(unsigned first, unsigned count) {
        return (count < 64 ? (uint64_t{1} << count) - 1 : ~uint64_t{0}) << first % 64;
    }

    std::array<uint64_t, all_vgprs / 64> words_{};
};

class RegisterFile {
public:
    struct Move {
        TempId temp;
        unsigned from;
    };

    RegisterFile(const Program& program, Bank bank, unsigned size);

    unsigned size() const { return size_; }
    unsigned high_water() const { return high_water_; }
    const RegisterSet& vacant() const { return vacant_; }
    unsigned alignment(unsigned count) const {
        return bank_ == vector ? 1 : std::min(std::bit_ceil(count), 4U);
    }
    unsigned where(TempId temp) const { return places_[temp]; }
    TempId holder(unsigned reg) const { return holders_[reg]; }
    bool has_room(unsigned reg, unsigned count) const {
        return vacant_.has_all(reg, count) && (reg & (alignment(count) - 1)) == 0;
    }

    // VCC and the registers of a launch may lie past the size; they are never vacant.
    void put(TempId temp, unsigned reg) {
        const unsigned size = size_of(temp);
        places_[temp] = reg;
        holders_[reg] = holders_[reg + size - 1] = temp;
        vacant_.remove(reg, size);
        high_water_ = std::max(high_water_, reg + 1);
    }
    void remove(TempId temp) {
        const unsigned size = size_of(temp);
        const unsigned reg = std::exchange(places_[temp], no_register);
        holders_[reg] = holders_[reg + size - 1] = 0;
        if (reg < size_)
            vacant_.add(reg, size);
    }
    // Afterwards where() means nothing for what the file held.
    void clear();

    // The rest prepares for one instruction, and notes the moves in `moves`. They happen all at once.
    std::vector<Move> moves;

    // Puts these sources in consecutive registers, where that moves least. Runs that are already in place are
    // listed in `locked`, to which this one is added. False if there is no room.
    bool gather(std::span<const Value> run, RegisterSet& locked);
    // Clears a run of all but `dying` values, and returns it or no_register. The `locked` ones stay put.
    unsigned clear_run(unsigned count, const RegisterSet& dying, const RegisterSet& locked);
    // The last resort, which succeeds whenever the demand fits: lays everything out afresh, with the
    // instruction's runs in place and room for `results` at register 0.
    void repack(std::span<const Value> sources, unsigned results, bool results_reuse_sources);

private:
    void lift(TempId temp);
    bool settle(const RegisterSet& avoided);
    unsigned size_of(TempId temp) const { return program_.temps[temp].size(); }

    const Program& program_;
    Bank bank_;
    unsigned size_;
    unsigned high_water_ = 0;
    RegisterSet all_;
    RegisterSet vacant_;
    std::array<TempId, all_vgprs> holders_{};
    std::vector<uint16_t> places_; // by temporary
    std::vector<TempId> lifted_;   // taken from their registers and not yet put back
};

} // namespace tepui::amd::compiler
