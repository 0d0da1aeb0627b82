#include "amd/compiler/register_file.hpp"

#include "util/bits.hpp"

namespace tepui::amd::compiler {

bool RegisterSet::has_all(unsigned first, unsigned count) const {
    for (unsigned reg = first; reg < first + count; ++reg)
        if (!has(reg))
            return false;
    return true;
}

bool RegisterSet::has_any(unsigned first, unsigned count) const {
    for (unsigned reg = first; reg < first + count; ++reg)
        if (has(reg))
            return true;
    return false;
}

RegisterSet RegisterSet::without(const RegisterSet& other) const {
    RegisterSet rest;
    for (size_t i = 0; i < words_.size(); ++i)
        rest.words_[i] = words_[i] & ~other.words_[i];
    return rest;
}

unsigned RegisterSet::find(unsigned count, unsigned alignment, unsigned from) const {
    for (unsigned word = from / 64; word < words_.size(); ++word) {
        for (const unsigned bit : SetBits(words_[word])) {
            const unsigned reg = 64 * word + bit;
            if (reg >= from && (reg & (alignment - 1)) == 0 && has_all(reg + 1, count - 1))
                return reg;
        }
    }
    return no_register;
}

unsigned RegisterSet::find_last(unsigned count, unsigned end) const {
    for (; end >= count; --end)
        if (has_all(end - count, count))
            return end - count;
    return no_register;
}

RegisterFile::RegisterFile(const Program& program, Bank bank, unsigned size)
    : program_(program), bank_(bank), size_(size), places_(program.temps.size(), no_register) {
    all_.add(0, size);
    vacant_ = all_;
}

void RegisterFile::clear() {
    std::fill_n(holders_.begin(), high_water_ + (bank_ == scalar), 0);
    vacant_ = all_;
}

void RegisterFile::lift(TempId temp) {
    if (std::ranges::find(moves, temp, &Move::temp) == moves.end())
        moves.push_back({temp, places_[temp]});
    remove(temp);
}

// Puts back what was lifted, as far as there is room.
bool RegisterFile::settle(const RegisterSet& avoided) {
    std::erase_if(lifted_, [&](TempId temp) {
        const unsigned reg = vacant_.without(avoided).find(size_of(temp), size_of(temp));
        if (reg != no_register)
            put(temp, reg);
        return reg != no_register;
    });
    return lifted_.empty();
}

bool RegisterFile::gather(std::span<const Value> run, RegisterSet& locked) {
    const unsigned count = run.size();
    // A member that is elsewhere costs a move, and so does a stranger in its place.
    const auto cost_at = [&](unsigned first) {
        if (first % alignment(count) != 0 || first + count > size_ || locked.has_any(first, count))
            return UINT32_MAX;
        unsigned cost = 0;
        for (unsigned i = 0; i < count; ++i)
            cost += holders_[first + i] == run[i].bits ? 0 : holders_[first + i] == 0 ? 1 : 2;
        return cost;
    };
    unsigned best = places_[run[0].bits];
    unsigned least = cost_at(best);
    for (unsigned first = 0; least != 0 && first < size_; ++first) {
        if (const unsigned cost = cost_at(first); cost < least) {
            least = cost;
            best = first;
        }
    }
    if (least == UINT32_MAX)
        return false;
    locked.add(best, count);
    if (least == 0)
        return true;

    for (unsigned i = 0; i < count; ++i)
        if (places_[run[i].bits] != best + i)
            lift(run[i].bits);
    for (unsigned i = 0; i < count; ++i) {
        if (holders_[best + i] != 0 && holders_[best + i] != run[i].bits)
            lift(lifted_.emplace_back(holders_[best + i]));
        put(run[i].bits, best + i);
    }
    return settle({});
}

unsigned RegisterFile::clear_run(unsigned count, const RegisterSet& dying, const RegisterSet& locked) {
    unsigned best = no_register;
    unsigned least = UINT32_MAX;
    for (unsigned first = 0; first + count <= size_; first += alignment(count)) {
        unsigned cost = 0;
        for (unsigned reg = first; reg < first + count; ++reg)
            cost += holders_[reg] != 0 && !dying.has(reg);
        if (cost < least && !locked.has_any(first, count)) {
            least = cost;
            best = first;
        }
    }
    if (best == no_register)
        return best;
    RegisterSet run;
    run.add(best, count);
    for (unsigned reg = best; reg < best + count; ++reg)
        if (holders_[reg] != 0 && !dying.has(reg))
            lift(lifted_.emplace_back(holders_[reg]));
    if (settle(run))
        return best;

    // Dying sources from elsewhere move into the run, and the others take their places.
    for (unsigned reg = 0; reg < size_; ++reg) {
        const TempId temp = holders_[reg];
        const unsigned inside = vacant_.find(1, 1, best);
        if (temp == 0 || size_of(temp) != 1 || !dying.has(reg) || run.has(reg) || locked.has(reg) ||
            !run.has(inside))
            continue;
        lift(temp);
        put(temp, inside);
        if (settle(run))
            return best;
    }
    return no_register;
}

void RegisterFile::repack(std::span<const Value> sources, unsigned results, bool results_reuse_sources) {
    for (const TempId temp : holders_)
        if (temp != 0)
            lift(lifted_.emplace_back(temp));
    RegisterSet for_results;
    for_results.add(0, results);
    for (const unsigned wanted : {4, 2, 1}) {
        for (size_t i = 0; i < sources.size(); ++i) {
            const unsigned count = sources[i].run;
            if (count < 2 || sources[i].bank != bank_ || alignment(count) != wanted)
                continue;
            const unsigned first = vacant_.without(for_results).find(count, wanted);
            for (unsigned member = 0; member < count && first != no_register; ++member)
                put(sources[i + member].bits, first + member);
        }
    }
    // Pairs go first, while there are aligned places; dying sources fill the results' registers.
    for (const bool wide : {true, false}) {
        for (const Value source : results_reuse_sources ? sources : std::span<const Value>()) {
            const unsigned reg = vacant_.find(source.size(), source.size());
            if (source.is_temp(bank_) && source.dies && source.wide == wide &&
                places_[source.bits] == no_register && reg != no_register)
                put(source.bits, reg);
        }
    }
    std::erase_if(lifted_, [&](TempId temp) { return places_[temp] != no_register; });
    std::ranges::stable_partition(lifted_, [&](TempId temp) { return size_of(temp) == 2; });
    if (!settle(for_results))
        throw Failure{"the allocator ran out of registers"};
}

} // namespace tepui::amd::compiler
