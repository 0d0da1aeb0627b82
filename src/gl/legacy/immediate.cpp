#include "gl/legacy/immediate.hpp"

#include "gl/draw/route.hpp"
#include "gl/legacy/list.hpp"

namespace tepui::gl {
namespace {

// So that the GPU has work meanwhile, and the batch stays in the cache.
constexpr size_t most_waiting_values = 1 << 11;

} // namespace

void flush_vertices(Context& ctx) noexcept {
    if (ctx.mode != Mode::batching)
        return;
    ctx.mode = Mode::plain;
    note_batch(ctx);
    VertexBatch& batch = ctx.legacy.batch;
    try {
        draw_batch(ctx, batch);
    } catch (const std::bad_alloc&) {
        ctx.out_of_memory();
    }
    if (batch.attributes != 1U << attrib::position)
        ctx.dirty |= Dirty::current_values;
    if (batch.attributes >> attrib::material0 != 0)
        ctx.dirty |= Dirty::state_uniforms;
    batch.clear();
}

void api::Attribute(Context& ctx, unsigned attribute, AttributeValue value) {
    set_attribute(ctx, attribute, value);
}

void api::GenericAttribute(Context& ctx, GLuint index, GLenum type, AttributeValue value) {
    if (!check_index(ctx, index, pipe::max_vertex_attributes))
        return;
    ctx.vertex.current_types[index] = type;
    set_attribute(ctx, index, value);
}

void api::TextureAttribute(Context& ctx, GLenum texture, AttributeValue value) {
    if (texture - GL_TEXTURE0 >= legacy_units)
        return ctx.error(GL_INVALID_ENUM, "no such set of texture coordinates");
    set_attribute(ctx, attrib::tex_coord0 + texture - GL_TEXTURE0, value);
}

void api::Begin(Context& ctx, GLenum mode) {
    if (!check_mode(ctx, mode))
        return;
    VertexBatch& batch = ctx.legacy.batch;
    // A batch has one kind of primitive, so that it is one draw, and the state is known to suit it.
    if (ctx.mode == Mode::batching && !batch.primitives.empty() &&
        corners_of(batch.primitives[0].mode) != corners_of(mode))
        flush_vertices(ctx);
    if (ctx.mode == Mode::plain) {
        const uint32_t errors = ctx.error_count;
        if (!prepare_primitives(ctx, mode) && ctx.error_count != errors)
            return;
    }
    batch.begin(mode);
    ctx.mode = Mode::in_primitive;
    note_batch(ctx);
}

void api::End(Context& ctx) {
    if (ctx.mode != Mode::in_primitive)
        return ctx.error(GL_INVALID_OPERATION, "there was no glBegin");
    ctx.legacy.batch.end();
    ctx.mode = Mode::batching;
    note_batch(ctx);
    if (ctx.route.tells_draws_apart || ctx.legacy.batch.used > most_waiting_values)
        flush_vertices(ctx);
}

void api::Rect(Context& ctx, GLfloat x1, GLfloat y1, GLfloat x2, GLfloat y2) {
    Begin(ctx, GL_POLYGON);
    if (ctx.mode != Mode::in_primitive)
        return;
    for (const auto& [x, y] : {std::pair(x1, y1), {x2, y1}, {x2, y2}, {x1, y2}})
        set_attribute(ctx, attrib::position, real_value(x, y));
    End(ctx);
}

void call_begin(Context& ctx, GLenum mode) {
    ctx.entry = Entry::Begin;
    if (!ctx.recorder || ctx.recorder->keep(api::Begin, mode))
        api::Begin(ctx, mode);
}

void call_end(Context& ctx) {
    ctx.entry = Entry::End;
    if (!ctx.recorder || ctx.recorder->keep(api::End))
        api::End(ctx);
}

void call_attribute(Context& ctx, unsigned attribute, GLenum type, AttributeValue value) {
    ctx.entry = Entry::ArrayElement;
    if (attribute >= pipe::max_vertex_attributes) {
        if (!ctx.recorder || ctx.recorder->keep(api::Attribute, attribute, value))
            set_attribute(ctx, attribute, value);
    } else if (!ctx.recorder || ctx.recorder->keep(api::GenericAttribute, attribute, type, value)) {
        api::GenericAttribute(ctx, attribute, type, value);
    }
}

} // namespace tepui::gl
