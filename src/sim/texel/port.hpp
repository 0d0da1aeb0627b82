// A unit's way to memory. It remembers which lines it has reached, so that the checks on an access are made
// once a line rather than once a texel.
#pragma once

#include <array>
#include <cstdint>

namespace tepui::sim {

class Port {
public:
    static constexpr unsigned line_bytes = 256;

    // The pointer is good up to the end of the line.
    uint8_t* at(uint64_t address) {
        const uint64_t line = address / line_bytes;
        Entry& entry = entries_[static_cast<uint32_t>(line) * 0x9e3779b1U >> 24];
        if (entry.line != line || entry.epoch != epoch_) [[unlikely]]
            entry = {line, epoch_, reach(line * line_bytes)};
        return entry.bytes + address % line_bytes;
    }

    void forget() { ++epoch_; }

protected:
    ~Port() = default;

private:
    // Returns a whole line, or throws a fault.
    virtual uint8_t* reach(uint64_t address) = 0;

    struct Entry {
        uint64_t line = 0;
        uint64_t epoch = 0;
        uint8_t* bytes = nullptr;
    };
    std::array<Entry, 256> entries_{};
    uint64_t epoch_ = 1;
};

} // namespace tepui::sim
