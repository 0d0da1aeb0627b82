// The entry points of shader objects.
#include <cstring>

#include "gl/hooks.hpp"
#include "gl/program/objects.hpp"

namespace tepui::gl {

namespace {

// Null before the first compile.
const CompileJob* finished_compile(Context& ctx, const Shader& shader) {
    if (shader.compile) {
        shader.compile->finish();
        if (shader.compile->ran_out_of_memory())
            ctx.out_of_memory();
    }
    return shader.compile.get();
}

std::optional<GLint> shader_parameter(Context& ctx, const Shader& shader, GLenum pname) {
    switch (ctx.knows(pname) ? pname : GL_NONE) {
    case GL_SHADER_TYPE: return shader.type;
    case GL_DELETE_STATUS: return shader.is_deletion_requested();
    case GL_SHADER_SOURCE_LENGTH: return shader.source ? shader.source->size() + 1 : 0;
    case GL_COMPLETION_STATUS_KHR: return poll_job(ctx, shader.compile.get());
    case GL_COMPILE_STATUS: return finished_compile(ctx, shader) && shader.compile->succeeded;
    case GL_INFO_LOG_LENGTH:
        return finished_compile(ctx, shader) ? length_with_terminator(shader.compile->log) : 0;
    default: return ctx.fail(GL_INVALID_ENUM, "unknown shader parameter");
    }
}

} // namespace

GLuint api::CreateShader(Context& ctx, GLenum type) {
    const std::optional<nir::Stage> stage = stage_of_shader_type(ctx, type);
    if (!stage) {
        ctx.error(GL_INVALID_ENUM, "unknown shader type");
        return 0;
    }
    return ctx.share.programs.insert(make_ref<Shader>(ctx.share.programs.generate(), type, *stage))->name;
}

void api::DeleteShader(Context& ctx, GLuint name) {
    Shader* shader = name != 0 ? find_shader(ctx, name) : nullptr;
    if (!shader)
        return;
    if (shader->compile)
        shader->compile->expect_no_more_links();
    shader->request_deletion(ctx.share);
}

GLboolean api::IsShader(Context& ctx, GLuint name) {
    return find_program_object(ctx, GL_SHADER, name) != nullptr;
}

void api::ShaderSource(Context& ctx, GLuint name, GLsizei count, const GLchar* const* strings,
                       const GLint* lengths) {
    Shader* shader = find_shader(ctx, name);
    if (!shader || !check_not_negative(ctx, count))
        return;
    std::string source;
    for (GLsizei i = 0; i < count; ++i) {
        if (!strings || !strings[i])
            return ctx.error(GL_INVALID_VALUE, "a source string is null");
        // Programs often count the terminator in a length.
        const bool counted = lengths && lengths[i] >= 0;
        source.append(strings[i], counted ? strnlen(strings[i], lengths[i]) : std::strlen(strings[i]));
    }
    shader->source = std::make_shared<std::string>(std::move(source));
}

void api::CompileShader(Context& ctx, GLuint name) {
    Shader* shader = find_shader(ctx, name);
    if (!shader || !shader->source)
        return;
    shader->compile = make_ref<CompileJob>(ctx.device, shader->stage, shader->source);
    schedule_compile(ctx, *shader->compile);
}

void api::GetShaderiv(Context& ctx, GLuint name, GLenum pname, GLint* result) {
    const Shader* shader = find_shader(ctx, name);
    if (const std::optional<GLint> value = shader ? shader_parameter(ctx, *shader, pname) : std::nullopt)
        *result = *value;
}

void api::GetShaderInfoLog(Context& ctx, GLuint name, GLsizei capacity, GLsizei* length, GLchar* out) {
    const Shader* shader = find_shader(ctx, name);
    if (shader && check_not_negative(ctx, capacity))
        return_string(finished_compile(ctx, *shader) ? shader->compile->log : "", capacity, length, out);
}

void api::GetShaderSource(Context& ctx, GLuint name, GLsizei capacity, GLsizei* length, GLchar* out) {
    const Shader* shader = find_shader(ctx, name);
    if (shader && check_not_negative(ctx, capacity))
        return_string(shader->source ? std::string_view(*shader->source) : "", capacity, length, out);
}

void api::GetShaderPrecisionFormat(Context& ctx, GLenum shader_type, GLenum precision_type, GLint* range,
                                   GLint* precision) {
    struct Format {
        GLenum token;
        GLint lowest, highest, precision;
    };
    // Drivers may narrow mediump and lowp arithmetic to 16 bits.
    static constexpr std::array<Format, 6> formats = {{
        {GL_LOW_FLOAT, 15, 15, 10},
        {GL_MEDIUM_FLOAT, 15, 15, 10},
        {GL_HIGH_FLOAT, 127, 127, 23},
        {GL_LOW_INT, 15, 14, 0},
        {GL_MEDIUM_INT, 15, 14, 0},
        {GL_HIGH_INT, 31, 30, 0},
    }};
    if (shader_type != GL_VERTEX_SHADER && shader_type != GL_FRAGMENT_SHADER)
        return ctx.error(GL_INVALID_ENUM, "the shader type is neither vertex nor fragment");
    for (const Format& format : formats) {
        if (format.token == precision_type) {
            range[0] = format.lowest;
            range[1] = format.highest;
            *precision = format.precision;
            return;
        }
    }
    ctx.error(GL_INVALID_ENUM, "unknown precision type");
}

// The compiler keeps nothing between compiles.
void api::ReleaseShaderCompiler(Context& /*ctx*/) {}

void api::ShaderBinary(Context& ctx, GLsizei count, const GLuint* /*shaders*/, GLenum /*format*/,
                       const void* /*binary*/, GLsizei length) {
    if (check_not_negative(ctx, count) && check_not_negative(ctx, length))
        ctx.error(GL_INVALID_ENUM, "there are no shader binary formats");
}

} // namespace tepui::gl
