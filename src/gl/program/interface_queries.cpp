// The program interface queries of ES 3.1.
#include <algorithm>

#include "gl/program/resources.hpp"

namespace tepui::gl {

using glsl::Interface;

namespace {

// In the order of glsl::Interface.
constexpr std::array<GLenum, glsl::interface_count> interface_tokens = {
    GL_UNIFORM,         GL_UNIFORM_BLOCK,        GL_ATOMIC_COUNTER_BUFFER,
    GL_PROGRAM_INPUT,   GL_PROGRAM_OUTPUT,       GL_TRANSFORM_FEEDBACK_VARYING,
    GL_BUFFER_VARIABLE, GL_SHADER_STORAGE_BLOCK,
};

using Interfaces = Flags<Interface>;
constexpr Interfaces all_interfaces = Interfaces::all();
constexpr Interfaces named_interfaces = all_interfaces - Interface::atomic_counter_buffer;
constexpr Interfaces buffer_interfaces = {Interface::uniform_block, Interface::atomic_counter_buffer,
                                          Interface::storage_block};
constexpr Interfaces member_interfaces = {Interface::uniform, Interface::buffer_variable};
constexpr Interfaces located_interfaces = {Interface::uniform, Interface::input, Interface::output};

// Empty for a token that is no property.
Interfaces interfaces_with(GLenum property) {
    switch (property) {
    case GL_NAME_LENGTH: return named_interfaces;
    case GL_TYPE:
    case GL_ARRAY_SIZE: return all_interfaces - buffer_interfaces;
    case GL_OFFSET:
    case GL_BLOCK_INDEX:
    case GL_ARRAY_STRIDE:
    case GL_MATRIX_STRIDE:
    case GL_IS_ROW_MAJOR: return member_interfaces;
    case GL_ATOMIC_COUNTER_BUFFER_INDEX: return Interface::uniform;
    case GL_BUFFER_BINDING:
    case GL_BUFFER_DATA_SIZE:
    case GL_NUM_ACTIVE_VARIABLES:
    case GL_ACTIVE_VARIABLES: return buffer_interfaces;
    case GL_TOP_LEVEL_ARRAY_SIZE:
    case GL_TOP_LEVEL_ARRAY_STRIDE: return Interface::buffer_variable;
    case GL_LOCATION: return located_interfaces;
    case GL_IS_PER_PATCH: return {Interface::input, Interface::output};
    case GL_LOCATION_INDEX_EXT: return Interface::output;
    default:
        return std::ranges::count(stage_tokens, property, &StageTokens::referenced_by) != 0
                   ? all_interfaces - Interface::feedback_varying
                   : Interfaces();
    }
}

bool check_property(Context& ctx, Interface interface, GLenum property) {
    const Interfaces interfaces = ctx.knows(property) ? interfaces_with(property) : Interfaces();
    if (!interfaces)
        return ctx.fail(GL_INVALID_ENUM, "unknown property");
    return interfaces.has(interface) || ctx.fail(GL_INVALID_OPERATION, "the interface lacks this property");
}

struct OpenInterface {
    Interface interface;
    ResourceList list;
};

// `program` is null if its error has been raised.
std::optional<OpenInterface> open_interface(Context& ctx, const Program* program, GLenum token,
                                            Interfaces allowed) {
    if (!program)
        return std::nullopt;
    const auto* found = std::ranges::find(interface_tokens, token);
    const auto interface = static_cast<Interface>(found - interface_tokens.begin());
    if (found == interface_tokens.end() || !allowed.has(interface))
        return ctx.fail(GL_INVALID_ENUM, "this query has no such interface");
    return OpenInterface{interface, ResourceList(*program, interface)};
}

} // namespace

void api::GetProgramInterfaceiv(Context& ctx, GLuint program, GLenum token, GLenum pname, GLint* result) {
    const auto open = open_interface(ctx, find_program(ctx, program), token, all_interfaces);
    if (!open)
        return;
    switch (pname) {
    case GL_ACTIVE_RESOURCES: *result = open->list.count(); break;
    case GL_MAX_NAME_LENGTH:
        if (check_property(ctx, open->interface, GL_NAME_LENGTH))
            *result = open->list.longest_name();
        break;
    case GL_MAX_NUM_ACTIVE_VARIABLES:
        if (check_property(ctx, open->interface, GL_NUM_ACTIVE_VARIABLES))
            *result = open->list.most_members();
        break;
    default: ctx.error(GL_INVALID_ENUM, "unknown interface parameter");
    }
}

GLuint api::GetProgramResourceIndex(Context& ctx, GLuint program, GLenum token, const GLchar* name) {
    const auto open = open_interface(ctx, find_program(ctx, program), token, named_interfaces);
    return open ? open->list.index_of(name) : GL_INVALID_INDEX;
}

void api::GetProgramResourceName(Context& ctx, GLuint program, GLenum token, GLuint index, GLsizei capacity,
                                 GLsizei* length, GLchar* out) {
    const auto open = open_interface(ctx, find_program(ctx, program), token, named_interfaces);
    if (open && open->list.check_index(ctx, index) && check_not_negative(ctx, capacity))
        return_string(open->list.name(index), capacity, length, out);
}

void api::GetProgramResourceiv(Context& ctx, GLuint program, GLenum token, GLuint index, GLsizei count,
                               const GLenum* properties, GLsizei capacity, GLsizei* length, GLint* out) {
    const auto open = open_interface(ctx, find_program(ctx, program), token, all_interfaces);
    if (!open || !check_not_negative(ctx, capacity))
        return;
    if (count <= 0)
        return ctx.error(GL_INVALID_VALUE, "no property is asked for");
    const std::span wanted(properties, count);
    if (!open->list.check_index(ctx, index) || !std::ranges::all_of(wanted, [&](GLenum property) {
            return check_property(ctx, open->interface, property);
        }))
        return;
    GLsizei written = 0;
    const auto put = [&](GLint value) {
        if (written < capacity)
            out[written++] = value;
    };
    for (const GLenum property : wanted) {
        if (property == GL_ACTIVE_VARIABLES)
            std::ranges::for_each(open->list.members(index), put);
        else
            put(open->list.property(index, property));
    }
    if (length)
        *length = written;
}

GLint api::GetProgramResourceLocation(Context& ctx, GLuint program, GLenum token, const GLchar* name) {
    const auto open = open_interface(ctx, find_linked_program(ctx, program), token, located_interfaces);
    return open ? open->list.location_of(name) : -1;
}

GLint api::GetProgramResourceLocationIndex(Context& ctx, GLuint program, GLenum token, const GLchar* name) {
    const auto open = open_interface(ctx, find_linked_program(ctx, program), token, Interface::output);
    return open ? open->list.blend_index_of(name) : -1;
}

} // namespace tepui::gl
