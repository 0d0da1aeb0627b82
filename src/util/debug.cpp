#include "util/debug.hpp"

#include "util/text.hpp"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <utility>
#include <vector>

namespace tepui {
namespace {

const DebugSwitch* first_switch = nullptr;

bool is_requested(std::string_view name) {
    for (std::string_view list = setting("TEPUI_DEBUG"); !list.empty();) {
        const std::string_view item = list.substr(0, list.find(','));
        if (item == name)
            return true;
        list.remove_prefix(std::min(item.size() + 1, list.size()));
    }
    return false;
}

} // namespace

DebugSwitch::DebugSwitch(const char* name, const char* help) noexcept
    : name_(name), help_(help), next_(std::exchange(first_switch, this)), on_(is_requested(name)) {}

void DebugSwitch::list_if_asked() {
    if (!is_requested("help"))
        return;
    std::vector<std::pair<std::string_view, std::string_view>> rows;
    for (const DebugSwitch* entry = first_switch; entry; entry = entry->next_)
        rows.emplace_back(entry->name_, entry->help_);
    std::sort(rows.begin(), rows.end());
    std::string text = "TEPUI_DEBUG takes a comma-separated list of:";
    for (const auto& [name, help] : rows)
        append(text, "\n  {:<28} {}", name, help);
    debug_print(text);
}

void debug_print(std::string_view text) {
    std::fprintf(stderr, "%.*s\n", static_cast<int>(text.size()), text.data());
}

std::string_view setting(const char* name) {
    const char* value = secure_getenv(name);
    return value ? value : "";
}

} // namespace tepui
