// The functions of ARB_shader_objects that take a shader or a program alike.
#include "gl/hooks.hpp"
#include "gl/program/objects.hpp"

namespace tepui::gl {

void api::DeleteObject(Context& ctx, GLhandleARB object) {
    (IsProgram(ctx, object) ? DeleteProgram : DeleteShader)(ctx, object);
}

void api::GetInfoLog(Context& ctx, GLhandleARB object, GLsizei capacity, GLsizei* length, GLcharARB* out) {
    (IsProgram(ctx, object) ? GetProgramInfoLog : GetShaderInfoLog)(ctx, object, capacity, length, out);
}

void api::GetAttachedObjects(Context& ctx, GLhandleARB program, GLsizei capacity, GLsizei* count,
                             GLhandleARB* out) {
    GetAttachedShaders(ctx, program, capacity, count, out);
}

GLhandleARB api::GetHandle(Context& ctx, GLenum pname) {
    if (pname != GL_PROGRAM_OBJECT_ARB)
        ctx.error(GL_INVALID_ENUM, "the parameter must be GL_PROGRAM_OBJECT_ARB");
    return pname == GL_PROGRAM_OBJECT_ARB && ctx.program.current ? ctx.program.current->name : 0;
}

void api::GetObjectParameteriv(Context& ctx, GLhandleARB object, GLenum pname, GLint* out) {
    if (pname == GL_OBJECT_TYPE_ARB && ctx.share.programs.find(object))
        *out = IsProgram(ctx, object) ? GL_PROGRAM_OBJECT_ARB : GL_SHADER_OBJECT_ARB;
    else
        (IsProgram(ctx, object) ? GetProgramiv : GetShaderiv)(ctx, object, pname, out);
}

void api::GetObjectParameterfv(Context& ctx, GLhandleARB object, GLenum pname, GLfloat* out) {
    std::array<GLint, 3> values = {};
    const uint32_t errors = ctx.error_count;
    GetObjectParameteriv(ctx, object, pname, values.data());
    if (ctx.error_count == errors)
        *out = static_cast<GLfloat>(values[0]);
}

} // namespace tepui::gl
