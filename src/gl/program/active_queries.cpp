// The queries that came before the program interfaces. Each is a view of one interface.
#include <algorithm>

#include "gl/program/resources.hpp"

namespace tepui::gl {

using glsl::Interface;

namespace {

struct PropertyAlias {
    GLenum pname;
    GLenum property;
};

constexpr std::array<PropertyAlias, 9> uniform_properties = {{
    {GL_UNIFORM_TYPE, GL_TYPE},
    {GL_UNIFORM_SIZE, GL_ARRAY_SIZE},
    {GL_UNIFORM_NAME_LENGTH, GL_NAME_LENGTH},
    {GL_UNIFORM_BLOCK_INDEX, GL_BLOCK_INDEX},
    {GL_UNIFORM_OFFSET, GL_OFFSET},
    {GL_UNIFORM_ARRAY_STRIDE, GL_ARRAY_STRIDE},
    {GL_UNIFORM_MATRIX_STRIDE, GL_MATRIX_STRIDE},
    {GL_UNIFORM_IS_ROW_MAJOR, GL_IS_ROW_MAJOR},
    {GL_UNIFORM_ATOMIC_COUNTER_BUFFER_INDEX, GL_ATOMIC_COUNTER_BUFFER_INDEX},
}};

constexpr std::array<PropertyAlias, 11> uniform_block_properties = {{
    {GL_UNIFORM_BLOCK_BINDING, GL_BUFFER_BINDING},
    {GL_UNIFORM_BLOCK_DATA_SIZE, GL_BUFFER_DATA_SIZE},
    {GL_UNIFORM_BLOCK_NAME_LENGTH, GL_NAME_LENGTH},
    {GL_UNIFORM_BLOCK_ACTIVE_UNIFORMS, GL_NUM_ACTIVE_VARIABLES},
    {GL_UNIFORM_BLOCK_ACTIVE_UNIFORM_INDICES, GL_ACTIVE_VARIABLES},
    {GL_UNIFORM_BLOCK_REFERENCED_BY_VERTEX_SHADER, GL_REFERENCED_BY_VERTEX_SHADER},
    {GL_UNIFORM_BLOCK_REFERENCED_BY_FRAGMENT_SHADER, GL_REFERENCED_BY_FRAGMENT_SHADER},
    {GL_UNIFORM_BLOCK_REFERENCED_BY_TESS_CONTROL_SHADER, GL_REFERENCED_BY_TESS_CONTROL_SHADER},
    {GL_UNIFORM_BLOCK_REFERENCED_BY_TESS_EVALUATION_SHADER, GL_REFERENCED_BY_TESS_EVALUATION_SHADER},
    {GL_UNIFORM_BLOCK_REFERENCED_BY_GEOMETRY_SHADER, GL_REFERENCED_BY_GEOMETRY_SHADER},
    {GL_UNIFORM_BLOCK_REFERENCED_BY_COMPUTE_SHADER, GL_REFERENCED_BY_COMPUTE_SHADER},
}};

constexpr std::array<PropertyAlias, 10> counter_buffer_properties = {{
    {GL_ATOMIC_COUNTER_BUFFER_BINDING, GL_BUFFER_BINDING},
    {GL_ATOMIC_COUNTER_BUFFER_DATA_SIZE, GL_BUFFER_DATA_SIZE},
    {GL_ATOMIC_COUNTER_BUFFER_ACTIVE_ATOMIC_COUNTERS, GL_NUM_ACTIVE_VARIABLES},
    {GL_ATOMIC_COUNTER_BUFFER_ACTIVE_ATOMIC_COUNTER_INDICES, GL_ACTIVE_VARIABLES},
    {GL_ATOMIC_COUNTER_BUFFER_REFERENCED_BY_VERTEX_SHADER, GL_REFERENCED_BY_VERTEX_SHADER},
    {GL_ATOMIC_COUNTER_BUFFER_REFERENCED_BY_TESS_CONTROL_SHADER, GL_REFERENCED_BY_TESS_CONTROL_SHADER},
    {GL_ATOMIC_COUNTER_BUFFER_REFERENCED_BY_TESS_EVALUATION_SHADER, GL_REFERENCED_BY_TESS_EVALUATION_SHADER},
    {GL_ATOMIC_COUNTER_BUFFER_REFERENCED_BY_GEOMETRY_SHADER, GL_REFERENCED_BY_GEOMETRY_SHADER},
    {GL_ATOMIC_COUNTER_BUFFER_REFERENCED_BY_FRAGMENT_SHADER, GL_REFERENCED_BY_FRAGMENT_SHADER},
    {GL_ATOMIC_COUNTER_BUFFER_REFERENCED_BY_COMPUTE_SHADER, GL_REFERENCED_BY_COMPUTE_SHADER},
}};

std::optional<GLenum> property_for(Context& ctx, std::span<const PropertyAlias> aliases, GLenum pname) {
    const auto alias = std::ranges::find(aliases, pname, &PropertyAlias::pname);
    if (alias == aliases.end() || !ctx.knows(pname))
        return ctx.fail(GL_INVALID_ENUM, "unknown parameter");
    return alias->property;
}

// A separable program's inputs are attributes only if it has a vertex shader, and so on.
bool has_stage(const Program& program, nir::Stage stage) {
    return program.linked && program.executable()->reflection.facts.has(stage);
}

// Where glGetActiveUniform and its like put their answers. Any may be null.
struct Description {
    GLsizei capacity;
    GLsizei* length;
    GLint* size;
    GLenum* type;
    GLchar* name;
};

void describe(Context& ctx, GLuint program_name, Interface interface, GLuint index, const Description& out) {
    const Program* program = find_program(ctx, program_name);
    if (!program)
        return;
    if (interface == Interface::input && !has_stage(*program, nir::Stage::vertex))
        return ctx.error(GL_INVALID_VALUE, "the program has no active attributes");
    const ResourceList list(*program, interface);
    if (!list.check_index(ctx, index) || !check_not_negative(ctx, out.capacity))
        return;
    return_string(list.name(index), out.capacity, out.length, out.name);
    if (out.size)
        *out.size = list.property(index, GL_ARRAY_SIZE);
    if (out.type)
        *out.type = list.property(index, GL_TYPE);
}

void describe_block(Context& ctx, GLuint program_name, Interface interface, GLuint index, GLenum pname,
                    GLint* out) {
    const Program* program = find_program(ctx, program_name);
    if (!program)
        return;
    const ResourceList blocks(*program, interface);
    const std::optional<GLenum> property = interface == Interface::uniform_block
                                               ? property_for(ctx, uniform_block_properties, pname)
                                               : property_for(ctx, counter_buffer_properties, pname);
    if (!property || !blocks.check_index(ctx, index))
        return;
    if (*property == GL_ACTIVE_VARIABLES)
        std::ranges::copy(blocks.members(index), out);
    else
        *out = blocks.property(index, *property);
}

} // namespace

void api::GetActiveAttrib(Context& ctx, GLuint program, GLuint index, GLsizei capacity, GLsizei* length,
                          GLint* size, GLenum* type, GLchar* name) {
    describe(ctx, program, Interface::input, index, {capacity, length, size, type, name});
}

void api::GetActiveUniform(Context& ctx, GLuint program, GLuint index, GLsizei capacity, GLsizei* length,
                           GLint* size, GLenum* type, GLchar* name) {
    describe(ctx, program, Interface::uniform, index, {capacity, length, size, type, name});
}

void api::GetTransformFeedbackVarying(Context& ctx, GLuint program, GLuint index, GLsizei capacity,
                                      GLsizei* length, GLsizei* size, GLenum* type, GLchar* name) {
    describe(ctx, program, Interface::feedback_varying, index, {capacity, length, size, type, name});
}

void api::GetActiveUniformBlockName(Context& ctx, GLuint program, GLuint index, GLsizei capacity,
                                    GLsizei* length, GLchar* name) {
    describe(ctx, program, Interface::uniform_block, index, {capacity, length, nullptr, nullptr, name});
}

GLint api::GetAttribLocation(Context& ctx, GLuint program_name, const GLchar* name) {
    const Program* program = find_linked_program(ctx, program_name);
    return program && has_stage(*program, nir::Stage::vertex)
               ? ResourceList(*program, Interface::input).location_of(name)
               : -1;
}

GLint api::GetFragDataLocation(Context& ctx, GLuint program_name, const GLchar* name) {
    const Program* program = find_linked_program(ctx, program_name);
    return program && has_stage(*program, nir::Stage::fragment)
               ? ResourceList(*program, Interface::output).location_of(name)
               : -1;
}

GLint api::GetFragDataIndex(Context& ctx, GLuint program, const GLchar* name) {
    return GetProgramResourceLocationIndex(ctx, program, GL_PROGRAM_OUTPUT, name);
}

GLint api::GetUniformLocation(Context& ctx, GLuint program, const GLchar* name) {
    const Program* linked = find_linked_program(ctx, program);
    return linked ? ResourceList(*linked, Interface::uniform).location_of(name) : -1;
}

GLuint api::GetUniformBlockIndex(Context& ctx, GLuint program, const GLchar* name) {
    return GetProgramResourceIndex(ctx, program, GL_UNIFORM_BLOCK, name);
}

void api::GetUniformIndices(Context& ctx, GLuint program_name, GLsizei count, const GLchar* const* names,
                            GLuint* indices) {
    const Program* program = find_program(ctx, program_name);
    if (!program || !check_not_negative(ctx, count))
        return;
    const ResourceList uniforms(*program, Interface::uniform);
    for (GLsizei i = 0; i < count; ++i)
        indices[i] = uniforms.index_of(names[i]);
}

void api::GetActiveUniformsiv(Context& ctx, GLuint program_name, GLsizei count, const GLuint* indices,
                              GLenum pname, GLint* out) {
    const Program* program = find_program(ctx, program_name);
    if (!program || !check_not_negative(ctx, count))
        return;
    const ResourceList uniforms(*program, Interface::uniform);
    const std::span wanted(indices, count);
    const std::optional<GLenum> property = property_for(ctx, uniform_properties, pname);
    if (!property ||
        !std::ranges::all_of(wanted, [&](GLuint index) { return uniforms.check_index(ctx, index); }))
        return;
    for (const GLuint index : wanted)
        *out++ = uniforms.property(index, *property);
}

void api::GetActiveUniformBlockiv(Context& ctx, GLuint program, GLuint index, GLenum pname, GLint* out) {
    describe_block(ctx, program, Interface::uniform_block, index, pname, out);
}

void api::GetActiveAtomicCounterBufferiv(Context& ctx, GLuint program, GLuint index, GLenum pname,
                                         GLint* out) {
    describe_block(ctx, program, Interface::atomic_counter_buffer, index, pname, out);
}

void api::GetActiveUniformName(Context& ctx, GLuint program, GLuint index, GLsizei capacity, GLsizei* length,
                               GLchar* name) {
    describe(ctx, program, Interface::uniform, index, {capacity, length, nullptr, nullptr, name});
}

} // namespace tepui::gl
