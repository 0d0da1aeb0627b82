#include "sim/stats.hpp"

#include "util/text.hpp"

namespace tepui::sim {

void Stats::add(std::string_view group, std::string_view name, uint64_t count) {
    if (count != 0)
        groups_[std::string(group)][std::string(name)] += count;
}

uint64_t Stats::get(std::string_view group, std::string_view name) const {
    const auto counters = groups_.find(std::string(group));
    if (counters == groups_.end())
        return 0;
    const auto counter = counters->second.find(std::string(name));
    return counter == counters->second.end() ? 0 : counter->second;
}

std::string Stats::json() const {
    std::string text = "{";
    for (const auto& [group, counters] : groups_) {
        append(text, "{}\"{}\": {{", text.back() == '{' ? "" : ", ", group);
        for (const auto& [name, count] : counters)
            append(text, "{}\"{}\": {}", text.back() == '{' ? "" : ", ", name, count);
        text += '}';
    }
    return text + '}';
}

} // namespace tepui::sim
