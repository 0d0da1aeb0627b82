// KHR_debug's messages: their filters, groups, callback and log.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "gl/types.hpp"

namespace tepui::gl {

inline constexpr unsigned max_debug_message_length = 4096; // like GL's other lengths, with the terminator
inline constexpr unsigned max_debug_logged_messages = 128;
inline constexpr unsigned max_debug_group_depth = 64;
inline constexpr unsigned max_label_length = 256;

struct DebugMessage {
    GLenum source;
    GLenum type;
    GLuint id;
    GLenum severity;
    std::string text;
};

class DebugLog {
public:
    // One glDebugMessageControl. GL_DONT_CARE, or no id, matches anything.
    struct Rule {
        GLenum source = GL_DONT_CARE;
        GLenum type = GL_DONT_CARE;
        GLenum severity = GL_DONT_CARE;
        std::optional<GLuint> id;
        bool enabled = false;

        bool covers(const Rule& other) const;
    };

    struct Group {
        DebugMessage message;
        std::vector<Rule> rules; // the last one that matches decides
    };

    void add_rule(const Rule& rule);
    bool lets_through(const DebugMessage& message) const;

    std::vector<Group> groups = {Group{.rules = {Rule{.severity = GL_DEBUG_SEVERITY_LOW}}}};
    std::vector<DebugMessage> messages; // oldest first
    GLDEBUGPROC callback = nullptr;
    const void* user_parameter = nullptr;
};

// Hands a message to the callback or the log, if debug output is on and wants it. Long text is cut.
void send_debug_message(Context& ctx, DebugMessage message);
void report_error(Context& ctx, GLenum code, std::string_view why) noexcept;

// Text that the program passed, terminated if `length` is negative. Raises an error at `limit` characters.
std::optional<std::string_view> limited_text(Context& ctx, GLsizei length, const GLchar* text,
                                             unsigned limit);

} // namespace tepui::gl
