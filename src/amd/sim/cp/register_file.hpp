// The command processor's way to the registers. It refuses unknown ones and unknown bits, and keeps a record
// of the fields that were set.
#pragma once

#include "amd/sim/device.hpp"

namespace tepui::amd::sim {

class RegisterFile {
public:
    explicit RegisterFile(Registers& registers);

    void write(uint32_t index, uint32_t value);
    uint32_t read(uint32_t index) const;

    // What another process's job may have left.
    void poison();
    void clear_state();

    void report(Stats& stats) const;
    // ` NAME[i].FIELD=value` for each field that isn't zero, and ` NAME[i]=unset` for a poisoned register.
    std::string describe() const;

private:
    struct Entry {
        const char* name = nullptr;
        uint32_t known_bits = 0, bits_set = 0;
        uint64_t writes = 0;
    };

    const Entry& entry(uint32_t index) const;

    Registers& registers_;
    std::vector<Entry> entries_;
    std::vector<Register> known_;
};

} // namespace tepui::amd::sim
