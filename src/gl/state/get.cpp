// glGet* and glGetString*. Each topic answers for its own state.
#include "gl/context.hpp"
#include "gl/hooks.hpp"
#include "gl/legacy/legacy.hpp"

namespace tepui::gl {

namespace {

// The last six are the compatibility profile's.
constexpr std::array topics = {get_capability_state,    get_raster_state,
                               get_depth_stencil_state, get_blend_state,
                               get_buffer_state,        get_program_state,
                               get_texture_state,       get_framebuffer_state,
                               get_pixel_state,         get_limit,
                               get_debug_state,         get_transform_state,
                               get_lighting_state,      get_client_array_state,
                               get_evaluator_state,     get_reporting_state,
                               get_stack_state,         get_legacy_state};

void get_state(Context& ctx, GLenum pname, StateWriter out) {
    Context::Answerer& known = ctx.answerers[(pname ^ pname >> 7) % ctx.answerers.size()];
    if (known.pname == pname && topics[known.topic](ctx, pname, out)) [[likely]]
        return;
    for (size_t topic = 0; ctx.knows(pname) && topic < topics.size() - (ctx.is_compatibility() ? 0 : 6);
         ++topic) {
        if (topics[topic](ctx, pname, out)) {
            known = {static_cast<GLenum16>(pname), static_cast<uint8_t>(topic)};
            return;
        }
    }
    ctx.error(GL_INVALID_ENUM, "unknown state");
}

void get_indexed_state(Context& ctx, GLenum pname, GLuint index, StateWriter out) {
    if (ctx.knows(pname)) {
        for (const auto topic : {get_indexed_buffer_state, get_indexed_vertex_state, get_indexed_blend_state,
                                 get_indexed_image_state, get_indexed_limit}) {
            if (topic(ctx, pname, index, out))
                return;
        }
    }
    ctx.error(GL_INVALID_ENUM, "unknown indexed state");
}

const char* find_string(Context& ctx, GLenum name) {
    const unsigned version = ctx.device.es_version;
    switch (name) {
    case GL_VENDOR: return "Tepui";
    case GL_RENDERER: return ctx.device.renderer.c_str();
    case GL_EXTENSIONS:
        return ctx.api != Api::core
                   ? ctx.device.extension_string.c_str()
                   : ctx.fail(GL_INVALID_ENUM, "the core profile lists extensions with glGetStringi");
    case GL_VERSION:
        if (ctx.is_desktop())
            return ctx.is_compatibility() ? "3.3 (Compatibility Profile) Tepui " TEPUI_VERSION
                                          : "3.3 (Core Profile) Tepui " TEPUI_VERSION;
        return version == 31   ? "OpenGL ES 3.1 Tepui " TEPUI_VERSION
               : version == 30 ? "OpenGL ES 3.0 Tepui " TEPUI_VERSION
                               : "OpenGL ES 2.0 Tepui " TEPUI_VERSION;
    case GL_SHADING_LANGUAGE_VERSION:
        if (ctx.is_desktop())
            return "3.30";
        return version == 31   ? "OpenGL ES GLSL ES 3.10"
               : version == 30 ? "OpenGL ES GLSL ES 3.00"
                               : "OpenGL ES GLSL ES 1.00";
    default: return ctx.fail(GL_INVALID_ENUM, "unknown string");
    }
}

} // namespace

void api::GetBooleanv(Context& ctx, GLenum pname, GLboolean* data) {
    get_state(ctx, pname, StateWriter(data));
}

void api::GetIntegerv(Context& ctx, GLenum pname, GLint* data) {
    get_state(ctx, pname, StateWriter(data));
}

void api::GetInteger64v(Context& ctx, GLenum pname, GLint64* data) {
    get_state(ctx, pname, StateWriter(data));
}

void api::GetFloatv(Context& ctx, GLenum pname, GLfloat* data) {
    get_state(ctx, pname, StateWriter(data));
}

void api::GetDoublev(Context& ctx, GLenum pname, GLdouble* data) {
    get_state(ctx, pname, StateWriter(data));
}

void api::GetBooleani_v(Context& ctx, GLenum target, GLuint index, GLboolean* data) {
    get_indexed_state(ctx, target, index, StateWriter(data));
}

void api::GetIntegeri_v(Context& ctx, GLenum target, GLuint index, GLint* data) {
    get_indexed_state(ctx, target, index, StateWriter(data));
}

void api::GetInteger64i_v(Context& ctx, GLenum target, GLuint index, GLint64* data) {
    get_indexed_state(ctx, target, index, StateWriter(data));
}

const GLubyte* api::GetString(Context& ctx, GLenum name) {
    return reinterpret_cast<const GLubyte*>(find_string(ctx, name));
}

const GLubyte* api::GetStringi(Context& ctx, GLenum name, GLuint index) {
    if (name != GL_EXTENSIONS)
        return ctx.fail(GL_INVALID_ENUM, "unknown string");
    if (index >= ctx.device.extensions.size())
        return ctx.fail(GL_INVALID_VALUE, "the index is not below GL_NUM_EXTENSIONS");
    return reinterpret_cast<const GLubyte*>(ctx.device.extensions[index]);
}

} // namespace tepui::gl
