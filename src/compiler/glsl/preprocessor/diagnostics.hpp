// Errors and warnings of one compile.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace tepui::glsl {

// A byte offset in the source. Nothing counts lines until a message needs them.
using Location = uint32_t;

enum class Severity : uint8_t { warning, error };

struct Diagnostic {
    Severity severity = Severity::error;
    Location offset = 0;        // In the text as it was given: see position_of and source_line.
    uint32_t source_string = 0; // The source string and line as #line directives set them.
    uint32_t line = 0;
    uint32_t column = 0; // From 1, in characters.
    std::string message;
};

struct Position {
    uint32_t line;
    uint32_t column;
};

// Where an offset lies in a text, whatever #line says.
Position position_of(std::string_view text, Location offset);
// The line that holds the offset, without its line end.
std::string_view source_line(std::string_view text, Location offset);
// One line a message, as "0:12:5: error: cause".
std::string info_log(std::span<const Diagnostic> diagnostics);

// Collects messages. It drops those that follow the first error, which are nearly always its echo.
class Diagnostics {
public:
    // The text must outlive this object.
    explicit Diagnostics(std::string_view text) : text_(text) {}

    void error(Location at, std::string message) { add(Severity::error, at, std::move(message)); }
    void warning(Location at, std::string message) { add(Severity::warning, at, std::move(message)); }

    bool failed() const { return failed_; }
    std::span<const Diagnostic> messages() const { return messages_; }
    std::vector<Diagnostic> take() { return std::move(messages_); }

    // The preprocessor describes here how its locations relate to lines. Both come in rising order.
    // `removed` counts all the bytes of line continuations that it has cut out before `at`.
    void note_splice(Location at, uint32_t removed) { splices_.push_back({at, removed}); }
    void note_line_directive(Location next_line, uint32_t line, std::optional<uint32_t> source_string);

    struct LogicalLine {
        uint32_t source_string;
        uint32_t line;
    };
    LogicalLine logical_line(Location at);

private:
    struct Splice {
        Location at;
        uint32_t removed;
    };
    struct LineDirective {
        Location next_line;
        uint32_t line;
        uint32_t source_string;
    };

    void add(Severity severity, Location at, std::string message);
    Location original_offset(Location at) const;
    uint32_t physical_line(Location at);

    std::string_view text_;
    std::vector<Diagnostic> messages_;
    std::vector<Splice> splices_;
    std::vector<LineDirective> line_directives_;
    std::vector<Location> line_starts_; // Found when the first line number is asked for.
    bool failed_ = false;
};

} // namespace tepui::glsl
