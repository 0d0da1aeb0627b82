// Writes and compares shader statistics. Only shaders that both files have count towards the totals.
#include "tools/compile/stats.hpp"

#include "tools/compile/input.hpp"
#include "util/text.hpp"

#include <nlohmann/json.hpp>

#include <map>

namespace tepui::tools {
namespace {

// By "file stage", then by the statistic's name.
using StatsFile = std::map<std::string, std::map<std::string, double>>;

StatsFile read_stats(const std::string& path) {
    const std::string text = read_text_file(path);
    StatsFile shaders;
    size_t number = 1;
    for (std::string_view rest = text; !rest.empty(); number++) {
        const std::string_view line = rest.substr(0, rest.find('\n'));
        rest.remove_prefix(std::min(line.size() + 1, rest.size()));
        if (line.find_first_not_of(" \t\r") == std::string_view::npos)
            continue;
        nlohmann::json entry = nlohmann::json::parse(line, nullptr, false);
        const std::string place = fmt::format("{}:{}", path, number);
        if (!entry.is_object() || !entry["file"].is_string() || !entry["stage"].is_string())
            throw FileError(place, "expected a line of 'tepui compile --stats'");
        auto& values = shaders[entry["file"].get<std::string>() + " " + entry["stage"].get<std::string>()];
        for (const auto& [name, value] : entry.items()) {
            if (value.is_number())
                values[name] = value.get<double>();
        }
    }
    return shaders;
}

struct Change {
    double before = 0;
    double after = 0;
    std::string shader;

    std::string describe() const {
        return fmt::format("{} -> {}{}", before, after,
                           before != 0 ? fmt::format(" ({:+.2f}%)", 100 * (after - before) / before) : "");
    }
};

void report_statistic(const std::string& name, std::vector<Change>& changes, std::string& details,
                      std::string& totals) {
    const bool more_is_better = name == "max_waves" || name == "threads";
    std::stable_sort(changes.begin(), changes.end(), [](const Change& a, const Change& b) {
        return (a.after + 1) / (a.before + 1) < (b.after + 1) / (b.before + 1);
    });
    Change total;
    size_t helped = 0;
    size_t hurt = 0;
    for (const Change& change : changes) {
        total.before += change.before;
        total.after += change.after;
        if (change.after == change.before)
            continue;
        const bool better = (change.after > change.before) == more_is_better;
        (better ? helped : hurt)++;
        append(details, "{} {}: {}: {}\n", name, better ? "helped" : "hurt", change.shader,
               change.describe());
    }
    append(totals, "{}: {}, {} helped, {} hurt\n", name, total.describe(), helped, hurt);
}

void list_missing(std::string_view label, const StatsFile& from, const StatsFile& other,
                  std::string& details) {
    for (const auto& [shader, values] : from) {
        if (!other.contains(shader))
            append(details, "{}: {}\n", label, shader);
    }
}

} // namespace

std::string stats_line(const std::string& file, std::string_view stage,
                       const std::vector<Statistic>& statistics) {
    const auto quoted = nlohmann::json(file).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
    std::string line = fmt::format(R"({{"file": {}, "stage": "{}")", quoted, stage);
    for (const Statistic& statistic : statistics)
        append(line, R"(, "{}": {})", statistic.name, statistic.value);
    return line + "}";
}

std::string compare_stats(const std::string& before_path, const std::string& after_path) {
    const StatsFile before = read_stats(before_path);
    const StatsFile after = read_stats(after_path);
    std::map<std::string, std::vector<Change>> changes;
    size_t shared = 0;
    for (const auto& [shader, values] : before) {
        const auto later = after.find(shader);
        if (later == after.end())
            continue;
        shared++;
        for (const auto& [name, value] : values) {
            if (later->second.contains(name) && name != "wave_size")
                changes[name].push_back({value, later->second.at(name), shader});
        }
    }
    if (shared == 0)
        throw FileError(after_path, fmt::format("it has no shader in common with {}", before_path));

    std::string details;
    std::string totals = fmt::format("shaders in both: {}\n", shared);
    for (auto& [name, list] : changes)
        report_statistic(name, list, details, totals);
    list_missing("lost", before, after, details);
    list_missing("gained", after, before, details);
    return details + (details.empty() ? "" : "\n") + totals;
}

} // namespace tepui::tools
