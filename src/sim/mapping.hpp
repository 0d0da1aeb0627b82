// A range of GPU addresses, as one job sees it.
#pragma once

#include <cstdint>

namespace tepui::sim {

struct Mapping {
    uint64_t address = 0, size = 0;
    uint8_t* data = nullptr;
    bool readable = true, writable = true, executable = true;
    bool listed = true; // in the job's list of buffers

    bool holds(uint64_t start, uint64_t length) const {
        return start - address < size && length <= size - (start - address);
    }
};

} // namespace tepui::sim
