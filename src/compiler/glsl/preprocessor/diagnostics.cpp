// Turns byte offsets into lines and columns, through line continuations and #line directives.
#include "compiler/glsl/preprocessor/diagnostics.hpp"

#include "compiler/glsl/preprocessor/characters.hpp"
#include "util/text.hpp"

#include <algorithm>

namespace tepui::glsl {
namespace {

constexpr size_t max_warnings = 20;

std::vector<Location> find_line_starts(std::string_view text) {
    std::vector<Location> starts = {0};
    for (Location i = 0; i < text.size(); i++) {
        if (!is_line_end(text[i]))
            continue;
        if (i + 1 < text.size() && is_line_end_pair(text[i], text[i + 1]))
            i++;
        starts.push_back(i + 1);
    }
    return starts;
}

size_t start_of_line(std::string_view text, Location offset) {
    const size_t line_end = text.substr(0, offset).find_last_of("\r\n");
    if (line_end != std::string_view::npos)
        return line_end + 1;
    return text.substr(0, offset).starts_with(byte_order_mark) ? byte_order_mark.size() : 0;
}

uint32_t column_of(std::string_view text, Location offset) {
    const std::string_view before = text.substr(0, offset).substr(start_of_line(text, offset));
    const auto starts_character = [](char c) { return (c & 0xc0) != 0x80; };
    return 1 + uint32_t(std::count_if(before.begin(), before.end(), starts_character));
}

} // namespace

Position position_of(std::string_view text, Location offset) {
    return {uint32_t(find_line_starts(text.substr(0, offset)).size()), column_of(text, offset)};
}

std::string_view source_line(std::string_view text, Location offset) {
    const std::string_view rest = text.substr(start_of_line(text, offset));
    return rest.substr(0, rest.find_first_of("\r\n"));
}

std::string info_log(std::span<const Diagnostic> diagnostics) {
    std::string log;
    for (const Diagnostic& entry : diagnostics) {
        append(log, "{}:{}:{}: {}: {}\n", entry.source_string, entry.line, entry.column,
               entry.severity == Severity::error ? "error" : "warning", entry.message);
    }
    return log;
}

void Diagnostics::add(Severity severity, Location at, std::string message) {
    if (failed_ || (severity == Severity::warning && messages_.size() >= max_warnings))
        return;
    failed_ = severity == Severity::error;
    const Location offset = original_offset(at);
    const LogicalLine logical = logical_line(at);
    messages_.push_back({severity, offset, logical.source_string, logical.line, column_of(text_, offset),
                         std::move(message)});
}

Location Diagnostics::original_offset(Location at) const {
    const auto after = std::partition_point(splices_.begin(), splices_.end(),
                                            [at](const Splice& splice) { return splice.at <= at; });
    return at + (after == splices_.begin() ? 0 : after[-1].removed);
}

uint32_t Diagnostics::physical_line(Location at) {
    if (line_starts_.empty())
        line_starts_ = find_line_starts(text_);
    return uint32_t(std::upper_bound(line_starts_.begin(), line_starts_.end(), original_offset(at)) -
                    line_starts_.begin());
}

void Diagnostics::note_line_directive(Location next_line, uint32_t line,
                                      std::optional<uint32_t> source_string) {
    const uint32_t current = line_directives_.empty() ? 0 : line_directives_.back().source_string;
    line_directives_.push_back({next_line, line, source_string.value_or(current)});
}

Diagnostics::LogicalLine Diagnostics::logical_line(Location at) {
    const auto after =
        std::partition_point(line_directives_.begin(), line_directives_.end(),
                             [at](const LineDirective& entry) { return entry.next_line <= at; });
    if (after == line_directives_.begin())
        return {0, physical_line(at)};
    const LineDirective& directive = after[-1];
    return {directive.source_string, directive.line + physical_line(at) - physical_line(directive.next_line)};
}

} // namespace tepui::glsl
