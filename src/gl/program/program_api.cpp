// The entry points that make, link, use and store program objects.
#include <algorithm>
#include <cstring>

#include "gl/hooks.hpp"
#include "gl/program/objects.hpp"
#include "gl/program/resources.hpp"

namespace tepui::gl {

namespace {

// Above the range that Khronos hands out. A binary is good only for the build and device that made it.
constexpr GLenum program_binary_format = 0x17e91;

Bytes make_binary(const Context& ctx, const Executable& executable) {
    BlobWriter out;
    executable.serialize(out);
    return seal(device_key(ctx.device), out.bytes());
}

Ref<Executable> load_binary(Context& ctx, std::span<const uint8_t> binary) {
    const std::optional<Bytes> payload = unseal(device_key(ctx.device), binary);
    if (!payload)
        return nullptr;
    BlobReader in(*payload);
    return Executable::deserialize(in, ctx.screen);
}

bool check_replaceable(Context& ctx, const Program& program) {
    return !is_captured_from(ctx, program) ||
           ctx.fail(GL_INVALID_OPERATION, "transform feedback is active with the program");
}

void bind_name(Context& ctx, std::vector<glsl::NameBinding>& bindings, glsl::NameBinding binding) {
    if (binding.name.starts_with("gl_"))
        return ctx.error(GL_INVALID_OPERATION, "names that start with gl_ are reserved");
    std::erase_if(bindings, [&](const glsl::NameBinding& old) { return old.name == binding.name; });
    bindings.push_back(std::move(binding));
}

std::optional<GLint> geometry_parameter(Context& ctx, const Executable* executable, GLenum pname) {
    if (!executable || !executable->reflection.facts.has(nir::Stage::geometry))
        return ctx.fail(GL_INVALID_OPERATION, "the program has no linked geometry shader");
    // By the vertices of one primitive.
    constexpr GLenum16 inputs[] = {
        0, GL_POINTS, GL_LINES, GL_TRIANGLES, GL_LINES_ADJACENCY, 0, GL_TRIANGLES_ADJACENCY};
    constexpr GLenum16 outputs[] = {0, GL_POINTS, GL_LINE_STRIP, GL_TRIANGLE_STRIP};
    const nir::ShaderInfo::Geometry& geometry = executable->reflection.facts.geometry;
    return pname == GL_GEOMETRY_VERTICES_OUT ? geometry.max_vertices
           : pname == GL_GEOMETRY_INPUT_TYPE ? inputs[nir::vertex_count(geometry.input)]
                                             : outputs[nir::vertex_count(geometry.output)];
}

std::optional<GLint> tessellation_parameter(Context& ctx, const Executable* executable, GLenum pname) {
    const bool is_control = pname == GL_TESS_CONTROL_OUTPUT_VERTICES;
    if (!executable ||
        !executable->reflection.facts.has(is_control ? nir::Stage::tess_control : nir::Stage::tess_eval))
        return ctx.fail(GL_INVALID_OPERATION, "the program has no linked shader of that stage");
    constexpr GLenum16 domains[] = {0, GL_TRIANGLES, GL_QUADS, GL_ISOLINES};
    constexpr GLenum16 spacings[] = {0, GL_EQUAL, GL_FRACTIONAL_EVEN, GL_FRACTIONAL_ODD};
    const nir::ShaderInfo::Tessellation& layout = executable->reflection.facts.tessellation;
    switch (pname) {
    case GL_TESS_GEN_MODE: return domains[static_cast<size_t>(layout.domain)];
    case GL_TESS_GEN_SPACING: return spacings[static_cast<size_t>(layout.spacing)];
    case GL_TESS_GEN_VERTEX_ORDER: return layout.winding == nir::Winding::cw ? GL_CW : GL_CCW;
    case GL_TESS_GEN_POINT_MODE: return layout.point_mode;
    default: return layout.vertices;
    }
}

std::optional<GLint> program_parameter(Context& ctx, Program& program, GLenum pname) {
    if (!ctx.knows(pname))
        return ctx.fail(GL_INVALID_ENUM, "unknown program parameter");
    switch (pname) {
    case GL_COMPLETION_STATUS_KHR: return poll_job(ctx, program.link_in_progress(ctx).get());
    case GL_DELETE_STATUS: return program.is_deletion_requested();
    case GL_ATTACHED_SHADERS: return program.shaders.size();
    case GL_PROGRAM_BINARY_RETRIEVABLE_HINT:
        return ctx.is_desktop() ? program.binary_retrievable_hint : program.next_retrievable_hint;
    default: break;
    }
    program.settle(ctx);
    const Executable* executable = program.executable();
    switch (pname) {
    case GL_GEOMETRY_VERTICES_OUT:
    case GL_GEOMETRY_INPUT_TYPE:
    case GL_GEOMETRY_OUTPUT_TYPE: return geometry_parameter(ctx, executable, pname);
    case GL_TESS_CONTROL_OUTPUT_VERTICES:
    case GL_TESS_GEN_MODE:
    case GL_TESS_GEN_SPACING:
    case GL_TESS_GEN_VERTEX_ORDER:
    case GL_TESS_GEN_POINT_MODE: return tessellation_parameter(ctx, executable, pname);
    case GL_LINK_STATUS: return program.linked;
    case GL_VALIDATE_STATUS: return program.validated;
    case GL_INFO_LOG_LENGTH: return length_with_terminator(program.log);
    case GL_PROGRAM_SEPARABLE: return program.settings.separable;
    case GL_PROGRAM_BINARY_LENGTH: return executable ? make_binary(ctx, *executable).size() : 0;
    case GL_TRANSFORM_FEEDBACK_BUFFER_MODE:
        return (executable ? executable->reflection.facts.feedback_interleaved
                           : program.settings.feedback_interleaved)
                   ? GL_INTERLEAVED_ATTRIBS
                   : GL_SEPARATE_ATTRIBS;
    default: return interface_summary(ctx, program, pname);
    }
}

} // namespace

GLuint api::CreateProgram(Context& ctx) {
    return ctx.share.programs.insert(make_ref<Program>(ctx.share.programs.generate()))->name;
}

void api::DeleteProgram(Context& ctx, GLuint name) {
    if (Program* program = name != 0 ? find_unsettled_program(ctx, name) : nullptr)
        program->request_deletion(ctx.share);
}

GLboolean api::IsProgram(Context& ctx, GLuint name) {
    return find_program_object(ctx, GL_PROGRAM, name) != nullptr;
}

void api::AttachShader(Context& ctx, GLuint program_name, GLuint shader_name) {
    Program* program = find_unsettled_program(ctx, program_name);
    Shader* shader = program ? find_shader(ctx, shader_name) : nullptr;
    if (!shader)
        return;
    if (std::ranges::any_of(program->shaders, [&](const Shader* other) {
            return ctx.is_desktop() ? other == shader : other->stage == shader->stage;
        }))
        return ctx.error(GL_INVALID_OPERATION, "the shader, or in ES one of its type, is attached already");
    program->shaders.push_back(shader);
    shader->hold();
}

void api::DetachShader(Context& ctx, GLuint program_name, GLuint shader_name) {
    Program* program = find_unsettled_program(ctx, program_name);
    Shader* shader = program ? find_shader(ctx, shader_name) : nullptr;
    if (!shader)
        return;
    if (std::erase(program->shaders, shader) == 0)
        return ctx.error(GL_INVALID_OPERATION, "the shader is not attached");
    shader->let_go(ctx.share);
}

void api::GetAttachedShaders(Context& ctx, GLuint name, GLsizei capacity, GLsizei* count, GLuint* shaders) {
    const Program* program = find_unsettled_program(ctx, name);
    if (!program || !check_not_negative(ctx, capacity))
        return;
    const GLsizei written = std::min(capacity, static_cast<GLsizei>(program->shaders.size()));
    for (GLsizei i = 0; i < written; ++i)
        shaders[i] = program->shaders[i]->name;
    if (count)
        *count = written;
}

void api::BindAttribLocation(Context& ctx, GLuint name, GLuint index, const GLchar* attribute) {
    Program* program = find_unsettled_program(ctx, name);
    if (!program || !attribute)
        return;
    if (index >= ctx.limits.vertex_attribs)
        return ctx.error(GL_INVALID_VALUE, "the index is not below GL_MAX_VERTEX_ATTRIBS");
    bind_name(ctx, program->settings.attributes, {attribute, index});
}

void api::BindFragDataLocationIndexed(Context& ctx, GLuint name, GLuint color, GLuint index,
                                      const GLchar* output) {
    Program* program = find_unsettled_program(ctx, name);
    if (!program || !output)
        return;
    if (index > 1 || color >= (index == 0 ? ctx.limits.draw_buffers : ctx.limits.dual_source_draw_buffers))
        return ctx.error(GL_INVALID_VALUE, "the colour number or the index is too large");
    bind_name(ctx, program->settings.fragment_outputs, {output, color, index});
}

void api::BindFragDataLocation(Context& ctx, GLuint name, GLuint color, const GLchar* output) {
    BindFragDataLocationIndexed(ctx, name, color, 0, output);
}

void api::TransformFeedbackVaryings(Context& ctx, GLuint name, GLsizei count, const GLchar* const* varyings,
                                    GLenum mode) {
    Program* program = find_unsettled_program(ctx, name);
    if (!program || !check_not_negative(ctx, count))
        return;
    if (mode != GL_INTERLEAVED_ATTRIBS && mode != GL_SEPARATE_ATTRIBS)
        return ctx.error(GL_INVALID_ENUM, "unknown buffer mode");
    if (mode == GL_SEPARATE_ATTRIBS && static_cast<GLuint>(count) > ctx.limits.feedback_buffers)
        return ctx.error(GL_INVALID_VALUE, "more varyings than GL_MAX_TRANSFORM_FEEDBACK_SEPARATE_ATTRIBS");
    program->settings.feedback_varyings.assign(varyings, varyings + count);
    program->settings.feedback_interleaved = mode == GL_INTERLEAVED_ATTRIBS;
}

void api::ProgramParameteri(Context& ctx, GLuint name, GLenum pname, GLint value) {
    Program* program = find_unsettled_program(ctx, name);
    if (!program)
        return;
    if (!ctx.knows(pname) || (pname != GL_PROGRAM_SEPARABLE && pname != GL_PROGRAM_BINARY_RETRIEVABLE_HINT))
        return ctx.error(GL_INVALID_ENUM, "unknown program parameter");
    if (value != GL_FALSE && value != GL_TRUE)
        return ctx.error(GL_INVALID_VALUE, "the value is neither GL_FALSE nor GL_TRUE");
    if (pname == GL_PROGRAM_SEPARABLE)
        program->settings.separable = program->settings.for_pipeline = value == GL_TRUE;
    else
        program->next_retrievable_hint = value == GL_TRUE;
}

void api::LinkProgram(Context& ctx, GLuint name) {
    Program* program = find_program(ctx, name);
    if (program && check_replaceable(ctx, *program))
        program->begin_link(ctx);
}

GLuint api::CreateShaderProgramv(Context& ctx, GLenum type, GLsizei count, const GLchar* const* strings) {
    const GLuint shader_name = check_not_negative(ctx, count) ? CreateShader(ctx, type) : 0;
    if (shader_name == 0)
        return 0;
    const GLuint name = CreateProgram(ctx);
    ShaderSource(ctx, shader_name, count, strings, nullptr);
    CompileShader(ctx, shader_name);
    ProgramParameteri(ctx, name, GL_PROGRAM_SEPARABLE, GL_TRUE);
    AttachShader(ctx, name, shader_name);
    LinkProgram(ctx, name);
    Program& program = *find_program(ctx, name);
    if (const Ref<CompileJob>& compile = program.shaders[0]->compile)
        program.log.insert(0, compile->log);
    DetachShader(ctx, name, shader_name);
    DeleteShader(ctx, shader_name);
    return name;
}

void api::UseProgram(Context& ctx, GLuint name) {
    if (is_capturing(ctx))
        return ctx.error(GL_INVALID_OPERATION, "transform feedback is active");
    Program* program = name != 0 ? find_linked_program(ctx, name) : nullptr;
    // Using a program again is how a context sees what another has set in it.
    if ((name != 0 && !program) || (program == ctx.program.current && ctx.share.has_one_owner()))
        return;
    hold_program(ctx, ctx.program.current, program);
    update_uniform_target(ctx);
    ctx.dirty |= Dirty::program;
}

void api::ValidateProgram(Context& ctx, GLuint name) {
    Program* program = find_program(ctx, name);
    if (!program)
        return;
    program->validated = program->linked && !program->installed->sampler_conflict;
    if (program->linked)
        program->log = program->validated ? "" : "error: samplers of different types use one texture unit\n";
}

void api::GetProgramiv(Context& ctx, GLuint name, GLenum pname, GLint* result) {
    Program* program = find_unsettled_program(ctx, name);
    if (!program)
        return;
    if (pname == GL_COMPUTE_WORK_GROUP_SIZE && ctx.knows(pname)) {
        program->settle(ctx);
        const Executable* executable = program->executable();
        if (!executable || !executable->reflection.facts.has(nir::Stage::compute))
            return ctx.error(GL_INVALID_OPERATION, "the program has no linked compute shader");
        std::ranges::copy(executable->reflection.facts.local_size, result);
    } else if (const std::optional<GLint> value = program_parameter(ctx, *program, pname)) {
        *result = *value;
    }
}

void api::GetProgramInfoLog(Context& ctx, GLuint name, GLsizei capacity, GLsizei* length, GLchar* out) {
    const Program* program = find_program(ctx, name);
    if (program && check_not_negative(ctx, capacity))
        return_string(program->log, capacity, length, out);
}

void api::GetProgramBinary(Context& ctx, GLuint name, GLsizei capacity, GLsizei* length, GLenum* format,
                           void* out) {
    const Program* program = find_linked_program(ctx, name);
    if (!program || !check_not_negative(ctx, capacity))
        return;
    const Bytes binary = make_binary(ctx, *program->executable());
    if (std::ssize(binary) > capacity)
        return ctx.error(GL_INVALID_OPERATION, "the buffer is smaller than GL_PROGRAM_BINARY_LENGTH");
    std::memcpy(out, binary.data(), binary.size());
    if (format)
        *format = program_binary_format;
    if (length)
        *length = static_cast<GLsizei>(binary.size());
}

void api::ProgramBinary(Context& ctx, GLuint name, GLenum format, const void* binary, GLsizei length) {
    Program* program = find_program(ctx, name);
    if (!program || !check_not_negative(ctx, length) || !check_replaceable(ctx, *program))
        return;
    if (format != program_binary_format) {
        program->install(ctx, nullptr, "error: the binary was made by another driver\n");
        return ctx.error(GL_INVALID_ENUM, "unknown binary format");
    }
    const Ref<Executable> executable =
        load_binary(ctx, {static_cast<const uint8_t*>(binary), binary ? static_cast<size_t>(length) : 0});
    program->install(ctx, executable,
                     executable ? "" : "error: the binary is damaged, or is for another build or device\n");
    if (executable)
        program->settings.separable = program->settings.for_pipeline = executable->reflection.facts.separable;
}

bool get_program_state(Context& ctx, GLenum pname, StateWriter& out) {
    switch (pname) {
    case GL_CURRENT_PROGRAM: return out.name(ctx.program.current);
    case GL_PROGRAM_PIPELINE_BINDING: return out.name(ctx.program.pipeline);
    case GL_SHADER_COMPILER: return out(true);
    case GL_NUM_SHADER_BINARY_FORMATS: return out(0);
    case GL_SHADER_BINARY_FORMATS: return true;
    case GL_NUM_PROGRAM_BINARY_FORMATS: return out(1);
    case GL_PROGRAM_BINARY_FORMATS: return out(program_binary_format);
    case GL_MAX_SHADER_COMPILER_THREADS_KHR: return out(static_cast<GLint>(ctx.program.compiler_threads));
    default: return false;
    }
}

} // namespace tepui::gl
