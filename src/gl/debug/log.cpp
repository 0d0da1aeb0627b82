// KHR_debug's messages and groups.
#include "gl/debug/log.hpp"

#include <algorithm>
#include <cstring>

#include "gl/api/dispatch.hpp"
#include "gl/context.hpp"
#include "gl/hooks.hpp"
#include "gl/legacy/legacy.hpp"
#include "util/debug.hpp"

namespace tepui::gl {

namespace {

const DebugSwitch print_gl_errors("errors", "Print each GL error with its cause");

bool is_debug_source(GLenum source) {
    return source >= GL_DEBUG_SOURCE_API && source <= GL_DEBUG_SOURCE_OTHER;
}

bool is_debug_type(GLenum type) {
    return (type >= GL_DEBUG_TYPE_ERROR && type <= GL_DEBUG_TYPE_OTHER) ||
           (type >= GL_DEBUG_TYPE_MARKER && type <= GL_DEBUG_TYPE_POP_GROUP);
}

bool is_debug_severity(GLenum severity) {
    return (severity >= GL_DEBUG_SEVERITY_HIGH && severity <= GL_DEBUG_SEVERITY_LOW) ||
           severity == GL_DEBUG_SEVERITY_NOTIFICATION;
}

std::optional<DebugMessage> program_message(Context& ctx, GLenum source, GLenum type, GLuint id,
                                            GLenum severity, GLsizei length, const GLchar* text) {
    if (source != GL_DEBUG_SOURCE_APPLICATION && source != GL_DEBUG_SOURCE_THIRD_PARTY)
        return ctx.fail(GL_INVALID_ENUM, "the source must be the application or a third party");
    if (!is_debug_type(type) || !is_debug_severity(severity))
        return ctx.fail(GL_INVALID_ENUM, "unknown type or severity");
    const auto checked = limited_text(ctx, length, text, max_debug_message_length);
    if (!checked)
        return std::nullopt;
    return DebugMessage{source, type, id, severity, std::string(*checked)};
}

} // namespace

bool DebugLog::Rule::covers(const Rule& other) const {
    const auto field_covers = [](GLenum mine, GLenum theirs) {
        return mine == GL_DONT_CARE || mine == theirs;
    };
    return field_covers(source, other.source) && field_covers(type, other.type) &&
           field_covers(severity, other.severity) && (!id || id == other.id);
}

void DebugLog::add_rule(const Rule& rule) {
    std::vector<Rule>& rules = groups.back().rules;
    std::erase_if(rules, [&](const Rule& older) { return rule.covers(older); });
    rules.push_back(rule);
}

bool DebugLog::lets_through(const DebugMessage& message) const {
    const Rule exact = {message.source, message.type, message.severity, message.id};
    const std::vector<Rule>& rules = groups.back().rules;
    const auto rule =
        std::find_if(rules.rbegin(), rules.rend(), [&](const Rule& r) { return r.covers(exact); });
    return rule == rules.rend() || rule->enabled;
}

void send_debug_message(Context& ctx, DebugMessage message) {
    DebugLog& log = *ctx.debug;
    if (!ctx.is_enabled(Capability::debug_output) || !log.lets_through(message))
        return;
    message.text.resize(std::min<size_t>(message.text.size(), max_debug_message_length - 1));
    if (log.callback)
        log.callback(message.source, message.type, message.id, message.severity,
                     static_cast<GLsizei>(message.text.size()), message.text.c_str(), log.user_parameter);
    else if (log.messages.size() < max_debug_logged_messages)
        log.messages.push_back(std::move(message));
}

void report_error(Context& ctx, GLenum code, std::string_view why) noexcept {
    if (!print_gl_errors && !ctx.is_enabled(Capability::debug_output))
        return;
    try {
        std::string text = std::string(entry_name(ctx.entry)).append(": ").append(why);
        if (print_gl_errors)
            debug_print(text);
        send_debug_message(ctx,
                           {GL_DEBUG_SOURCE_API, GL_DEBUG_TYPE_ERROR, code, GL_DEBUG_SEVERITY_HIGH, text});
    } catch (const std::bad_alloc&) { // the error itself is on record
    }
}

std::optional<std::string_view> limited_text(Context& ctx, GLsizei length, const GLchar* text,
                                             unsigned limit) {
    if (!text)
        return std::string_view();
    const size_t size = length < 0 ? strnlen(text, limit) : static_cast<size_t>(length);
    if (size >= limit)
        return ctx.fail(GL_INVALID_VALUE, "the text is too long");
    return std::string_view(text, size);
}

bool get_debug_state(Context& ctx, GLenum pname, StateWriter& out) {
    const std::vector<DebugMessage>& messages = ctx.debug->messages;
    switch (pname) {
    case GL_DEBUG_LOGGED_MESSAGES: return out(messages.size());
    case GL_DEBUG_NEXT_LOGGED_MESSAGE_LENGTH: return out(messages.empty() ? 0 : messages[0].text.size() + 1);
    case GL_DEBUG_GROUP_STACK_DEPTH: return out(ctx.debug->groups.size());
    case GL_MAX_DEBUG_MESSAGE_LENGTH: return out(max_debug_message_length);
    case GL_MAX_DEBUG_LOGGED_MESSAGES: return out(max_debug_logged_messages);
    case GL_MAX_DEBUG_GROUP_STACK_DEPTH: return out(max_debug_group_depth);
    case GL_MAX_LABEL_LENGTH: return out(max_label_length);
    default: return false;
    }
}

void api::DebugMessageCallback(Context& ctx, GLDEBUGPROC callback, const void* userParam) {
    ctx.debug->callback = callback;
    ctx.debug->user_parameter = userParam;
}

void api::GetPointerv(Context& ctx, GLenum pname, void** params) {
    if (pname == GL_DEBUG_CALLBACK_FUNCTION)
        *params = reinterpret_cast<void*>(ctx.debug->callback);
    else if (pname == GL_DEBUG_CALLBACK_USER_PARAM)
        *params = const_cast<void*>(ctx.debug->user_parameter);
    else if (!ctx.is_compatibility() || !get_legacy_pointer(ctx, pname, params))
        ctx.error(GL_INVALID_ENUM, "unknown pointer");
}

void api::DebugMessageControl(Context& ctx, GLenum source, GLenum type, GLenum severity, GLsizei count,
                              const GLuint* ids, GLboolean enabled) {
    if ((source != GL_DONT_CARE && !is_debug_source(source)) ||
        (type != GL_DONT_CARE && !is_debug_type(type)) ||
        (severity != GL_DONT_CARE && !is_debug_severity(severity)))
        return ctx.error(GL_INVALID_ENUM, "unknown source, type or severity");
    if (count < 0)
        return ctx.error(GL_INVALID_VALUE, "the number of ids is negative");
    if (count > 0 && (source == GL_DONT_CARE || type == GL_DONT_CARE || severity != GL_DONT_CARE))
        return ctx.error(GL_INVALID_OPERATION, "ids need one source, one type and any severity");

    if (count == 0)
        ctx.debug->add_rule({source, type, severity, std::nullopt, enabled != GL_FALSE});
    for (GLsizei i = 0; ids && i < count; ++i)
        ctx.debug->add_rule({source, type, severity, ids[i], enabled != GL_FALSE});
}

void api::DebugMessageInsert(Context& ctx, GLenum source, GLenum type, GLuint id, GLenum severity,
                             GLsizei length, const GLchar* buf) {
    if (auto message = program_message(ctx, source, type, id, severity, length, buf))
        send_debug_message(ctx, std::move(*message));
}

void api::PushDebugGroup(Context& ctx, GLenum source, GLuint id, GLsizei length, const GLchar* message) {
    const auto pushed = program_message(ctx, source, GL_DEBUG_TYPE_PUSH_GROUP, id,
                                        GL_DEBUG_SEVERITY_NOTIFICATION, length, message);
    if (!pushed)
        return;
    std::vector<DebugLog::Group>& groups = ctx.debug->groups;
    if (groups.size() == max_debug_group_depth)
        return ctx.error(GL_STACK_OVERFLOW, "too many debug groups");
    groups.push_back({*pushed, groups.back().rules});
    send_debug_message(ctx, *pushed);
}

void api::PopDebugGroup(Context& ctx) {
    std::vector<DebugLog::Group>& groups = ctx.debug->groups;
    if (groups.size() == 1)
        return ctx.error(GL_STACK_UNDERFLOW, "no debug group has been pushed");
    DebugMessage message = std::move(groups.back().message);
    groups.pop_back();
    message.type = GL_DEBUG_TYPE_POP_GROUP;
    send_debug_message(ctx, std::move(message));
}

GLuint api::GetDebugMessageLog(Context& ctx, GLuint count, GLsizei bufSize, GLenum* sources, GLenum* types,
                               GLuint* ids, GLenum* severities, GLsizei* lengths, GLchar* messageLog) {
    if (messageLog && bufSize < 0) {
        ctx.error(GL_INVALID_VALUE, "the buffer size is negative");
        return 0;
    }
    std::vector<DebugMessage>& messages = ctx.debug->messages;
    GLuint taken = 0;
    const auto report = [&taken](auto* array, auto value) {
        if (array)
            array[taken] = value;
    };
    for (; taken < count && taken < messages.size(); ++taken) {
        const DebugMessage& message = messages[taken];
        const auto size = static_cast<GLsizei>(message.text.size() + 1);
        if (messageLog) {
            if (size > bufSize)
                break;
            messageLog = std::copy_n(message.text.c_str(), size, messageLog);
            bufSize -= size;
        }
        report(sources, message.source);
        report(types, message.type);
        report(ids, message.id);
        report(severities, message.severity);
        report(lengths, size);
    }
    messages.erase(messages.begin(), messages.begin() + taken);
    return taken;
}

} // namespace tepui::gl
