// Transform feedback. ES allows only draws whose size is known, so room is counted here, on the CPU.
#include "gl/feedback/feedback.hpp"

#include "gl/context.hpp"
#include "gl/draw/derive.hpp"
#include "gl/draw/rewrite.hpp"
#include "gl/hooks.hpp"

namespace tepui::gl {

bool is_capturing(const Context& ctx) {
    return ctx.feedback.object->is_active() && !ctx.feedback.object->paused;
}

bool is_captured_from(const Context& ctx, const Object& program) {
    return std::ranges::any_of(ctx.feedback.active,
                               [&](const TransformFeedback* object) { return object->program == &program; });
}

bool reserve_capture(Context& ctx, const DrawRequest& request) {
    TransformFeedback& feedback = *ctx.feedback.object;
    if (request.index_size || request.mode != feedback.mode)
        return ctx.fail(GL_INVALID_OPERATION,
                        "transform feedback needs a draw of its own mode, without indices");
    const uint32_t primitive_size = feedback.mode == GL_TRIANGLES ? 3 : feedback.mode == GL_LINES ? 2 : 1;
    const uint64_t vertices = uint64_t{request.count - request.count % primitive_size} * request.instances;
    if (vertices > feedback.vertices_left)
        return ctx.fail(GL_INVALID_OPERATION, "the transform feedback buffers have no room for the draw");
    feedback.vertices_left -= vertices;
    return true;
}

void derive_feedback(Context& ctx) {
    ctx.pipe_state.stream_output = is_capturing(ctx) && ctx.route.pixels == PixelSource::none
                                       ? ctx.feedback.object->output.get()
                                       : nullptr;
}

void api::GenTransformFeedbacks(Context& ctx, GLsizei n, GLuint* ids) {
    ctx.feedback.objects.generate(ctx, n, ids);
}

void api::DeleteTransformFeedbacks(Context& ctx, GLsizei n, const GLuint* ids) {
    for (GLsizei i = 0; i < n; ++i) {
        const TransformFeedback* object = ctx.feedback.objects.find(ids[i]);
        if (object && object->is_active())
            return ctx.error(GL_INVALID_OPERATION, "one of the objects is active");
    }
    ctx.feedback.objects.remove(ctx, n, ids, [&](TransformFeedback& object) {
        if (ctx.feedback.object == &object)
            ctx.feedback.object = ctx.feedback.default_object.get();
    });
}

GLboolean api::IsTransformFeedback(Context& ctx, GLuint id) {
    return ctx.feedback.objects.find(id) != nullptr;
}

void api::BindTransformFeedback(Context& ctx, GLenum target, GLuint id) {
    if (target != GL_TRANSFORM_FEEDBACK)
        return ctx.error(GL_INVALID_ENUM, "unknown target");
    if (is_capturing(ctx))
        return ctx.error(GL_INVALID_OPERATION, "the bound object is active and not paused");
    if (id != 0 && !ctx.feedback.objects.is_in_use(id))
        return ctx.error(GL_INVALID_OPERATION, "the name was not generated, or has been deleted");
    ctx.feedback.object = id ? ctx.feedback.objects.find_or_create(id) : ctx.feedback.default_object.get();
}

void api::BeginTransformFeedback(Context& ctx, GLenum primitiveMode) {
    TransformFeedback& feedback = *ctx.feedback.object;
    if (primitiveMode != GL_POINTS && primitiveMode != GL_LINES && primitiveMode != GL_TRIANGLES)
        return ctx.error(GL_INVALID_ENUM, "the mode is not points, lines or triangles");
    if (feedback.is_active())
        return ctx.error(GL_INVALID_OPERATION, "transform feedback is already active");
    const FeedbackLayout layout = feedback_layout(ctx);
    if (!layout.program || layout.strides[0] == 0)
        return ctx.error(GL_INVALID_OPERATION, "no program that captures varyings is in use");

    std::array<pipe::BufferRange, pipe::max_stream_output_buffers> ranges = {};
    uint64_t room = UINT64_MAX;
    size_t count = 0;
    for (; count < ranges.size() && layout.strides[count] != 0; ++count) {
        const IndexedBuffer& bound = feedback.ranges[count];
        if (!bound.buffer || bound.buffer->is_locked())
            return ctx.error(GL_INVALID_OPERATION, "a buffer to capture into is missing or mapped");
        ranges[count] = bound.range();
        room = std::min<uint64_t>(room, ranges[count].size / layout.strides[count]);
    }
    Ref<pipe::StreamOutput> output = ctx.pipe.create_stream_output(std::span(ranges).first(count));
    ctx.feedback.active.push_back(&feedback);
    feedback.output = std::move(output);
    feedback.program = layout.program;
    feedback.vertices_left = room;
    feedback.mode = primitiveMode;
    ctx.dirty |= Dirty::feedback;
}

void api::EndTransformFeedback(Context& ctx) {
    TransformFeedback& feedback = *ctx.feedback.object;
    if (!feedback.is_active())
        return ctx.error(GL_INVALID_OPERATION, "transform feedback is not active");
    std::erase(ctx.feedback.active, &feedback);
    feedback.output = nullptr;
    feedback.program = nullptr;
    feedback.paused = false;
    ctx.pipe_state.stream_output = nullptr;
    ctx.dirty |= Dirty::feedback;
}

void api::PauseTransformFeedback(Context& ctx) {
    if (!is_capturing(ctx))
        return ctx.error(GL_INVALID_OPERATION, "transform feedback is paused or not active");
    ctx.set(ctx.feedback.object->paused, true, Dirty::feedback);
}

void api::ResumeTransformFeedback(Context& ctx) {
    TransformFeedback& feedback = *ctx.feedback.object;
    if (!feedback.paused)
        return ctx.error(GL_INVALID_OPERATION, "transform feedback is not paused");
    if (feedback.program != feedback_layout(ctx).program)
        return ctx.error(GL_INVALID_OPERATION, "transform feedback began with another program");
    ctx.set(feedback.paused, false, Dirty::feedback);
}

} // namespace tepui::gl
