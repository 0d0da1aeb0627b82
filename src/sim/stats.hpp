// What a run did, for --stats: counters, in named groups.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

namespace tepui::sim {

class Stats {
public:
    // Slow: hot code counts in its own variables, and adds them here at the end. Zeros are left out.
    void add(std::string_view group, std::string_view name, uint64_t count);
    uint64_t get(std::string_view group, std::string_view name) const;
    // One line.
    std::string json() const;

private:
    std::map<std::string, std::map<std::string, uint64_t>> groups_;
};

} // namespace tepui::sim
