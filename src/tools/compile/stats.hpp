// The lines of `tepui compile --stats`, and the comparison of two files of them.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace tepui::tools {

struct Statistic {
    std::string name;
    uint64_t value;
};

// One JSON object, without a line end.
std::string stats_line(const std::string& file, std::string_view stage,
                       const std::vector<Statistic>& statistics);

// For each statistic: the shaders helped and hurt, and the totals. Throws FileError.
std::string compare_stats(const std::string& before_path, const std::string& after_path);

} // namespace tepui::tools
