// KHR_debug's object labels.
#include "gl/context.hpp"
#include "gl/debug/log.hpp"
#include "gl/feedback/feedback.hpp"
#include "gl/hooks.hpp"
#include "gl/legacy/list.hpp"
#include "gl/query/query.hpp"
#include "gl/query/sync.hpp"
#include "gl/vertex/vertex_array.hpp"

namespace tepui::gl {

namespace {

Object* labelled_object(Context& ctx, GLenum identifier, GLuint name) {
    Object* object = nullptr;
    switch (identifier) {
    case GL_BUFFER: object = ctx.share.buffers.find(name); break;
    case GL_VERTEX_ARRAY: object = ctx.vertex.arrays.find(name); break;

    case GL_QUERY: object = ctx.query.queries.find(name); break;
    case GL_TRANSFORM_FEEDBACK: object = ctx.feedback.objects.find(name); break;
    case GL_SHADER:
    case GL_PROGRAM:
    case GL_PROGRAM_PIPELINE: object = find_program_object(ctx, identifier, name); break;
    case GL_TEXTURE:
    case GL_SAMPLER:
    case GL_RENDERBUFFER:
    case GL_FRAMEBUFFER: object = find_image_object(ctx, identifier, name); break;
    default:
        if (identifier != GL_DISPLAY_LIST || !ctx.is_compatibility())
            return ctx.fail(GL_INVALID_ENUM, "unknown kind of object");
        object = ctx.share.lists.find(name);
    }
    return object ? object : ctx.fail(GL_INVALID_VALUE, "no object of that kind has the name");
}

void set_label(Context& ctx, Object* object, GLsizei length, const GLchar* label) {
    if (!object)
        return;
    if (const auto text = limited_text(ctx, length, label, max_label_length)) {
        const std::scoped_lock lock(ctx.share.mutex);
        object->label = *text;
    }
}

void get_label(Context& ctx, const Object* object, GLsizei capacity, GLsizei* length, GLchar* label) {
    if (!object)
        return;
    if (capacity < 0)
        return ctx.error(GL_INVALID_VALUE, "the buffer size is negative");
    const std::scoped_lock lock(ctx.share.mutex);
    if (label && capacity > 0)
        return_string(object->label, capacity, length, label);
    else if (length)
        *length = static_cast<GLsizei>(object->label.size());
}

} // namespace

void api::ObjectLabel(Context& ctx, GLenum identifier, GLuint name, GLsizei length, const GLchar* label) {
    set_label(ctx, labelled_object(ctx, identifier, name), length, label);
}

void api::ObjectPtrLabel(Context& ctx, const void* ptr, GLsizei length, const GLchar* label) {
    set_label(ctx, checked_sync(ctx, ptr).get(), length, label);
}

void api::GetObjectLabel(Context& ctx, GLenum identifier, GLuint name, GLsizei bufSize, GLsizei* length,
                         GLchar* label) {
    get_label(ctx, labelled_object(ctx, identifier, name), bufSize, length, label);
}

void api::GetObjectPtrLabel(Context& ctx, const void* ptr, GLsizei bufSize, GLsizei* length, GLchar* label) {
    get_label(ctx, checked_sync(ctx, ptr).get(), bufSize, length, label);
}

} // namespace tepui::gl
