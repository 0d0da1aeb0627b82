#include "gl/legacy/immediate.hpp"

#include "gl/draw/route.hpp"
#include "gl/legacy/legacy.hpp"
#include "gl/legacy/list.hpp"

namespace tepui::gl {
namespace {

// Call when the mode or the batch's attributes have changed. A batch has all the attributes that the shaders
// read, so only those that need other shaders are news to it.
void note_batch(Context& ctx) {
    const uint64_t news = attributes_that_choose_variants & ~ctx.legacy.stream.batch.attributes;
    ctx.quick_mode = VertexBatch::no_mode;
    ctx.quick_attributes = ctx.mode == Mode::plain || ctx.legacy.recorder ? 0
                           : ctx.mode == Mode::in_primitive               ? ~news
                                                                          : ~news & ~position_bit;
}

uint64_t attributes_read(const ActiveShaders& shaders) {
    uint64_t attributes = position_bit;
    for (const unsigned slot : SetBits(shaders.attributes))
        attributes |= uint64_t{1} << shaders.sources[slot];
    return attributes;
}

[[gnu::noinline]] void set_in_batch(Context& ctx, unsigned attribute, AttributeValue value) {
    VertexStream& stream = ctx.legacy.stream;
    const uint64_t attributes =
        stream.batch.attributes | (attributes_that_choose_variants & uint64_t{1} << attribute);
    const bool is_vertex = attribute == attrib::position && ctx.mode == Mode::in_primitive;
    if (attributes != stream.batch.attributes || (is_vertex && !stream.has_room())) {
        stream.reopen(ctx.screen, ctx.pipe, attributes, ctx.vertex.current);
        note_batch(ctx);
    }
    store_whole(ctx.vertex.current[attribute], value);
    if (is_vertex)
        stream.append(lanes_of(ctx.vertex.current[attribute].floats()), ctx.vertex.current);
}

} // namespace

void set_attribute(Context& ctx, unsigned attribute, AttributeValue value) {
    if (ctx.mode != Mode::plain)
        return set_in_batch(ctx, attribute, value);
    if (is_same(ctx.vertex.current[attribute], value))
        return;
    ctx.vertex.current[attribute] = value;
    ctx.dirty |= Dirty::current_values;
}

void Context::draw_waiting() noexcept {
    if (mode == Mode::in_primitive)
        return;
    const bool are_bitmaps = std::exchange(mode, Mode::plain) == Mode::batching_bitmaps;
    note_batch(*this);
    legacy.batches_ended_by_materials = 0;
    const VertexStream& stream = legacy.stream;
    try {
        if (are_bitmaps)
            return draw_waiting_bitmaps(*this);
        draw_batch(*this, stream.batch, stream.place());
    } catch (const std::bad_alloc&) {
        out_of_memory();
    }
    dirty |= Dirty::current_values;
    if (stream.batch.attributes >> attrib::material0 != 0)
        dirty |= Dirty::state_uniforms;
}

void api::Attribute(Context& ctx, unsigned attribute, AttributeValue value) {
    set_attribute(ctx, attribute, value);
}

void api::GenericAttribute(Context& ctx, GLuint index, GLenum type, AttributeValue value) {
    if (!check_index(ctx, index, pipe::max_vertex_attributes))
        return;
    if (std::exchange(ctx.vertex.current_types[index], type) != type)
        ctx.vertex.batch.attributes = 0;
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
    VertexStream& stream = ctx.legacy.stream;
    // A batch has one kind of primitive, so that it is one draw, and the state is known to suit it.
    if (ctx.mode == Mode::batching &&
        (corners_of(stream.batch.primitives[0].mode) != corners_of(mode) || mode == GL_PATCHES))
        ctx.end_batch();
    if (ctx.mode == Mode::plain) {
        const uint32_t errors = ctx.error_count;
        ctx.set(ctx.legacy.varying_attributes, 0, Dirty::variant);
        if (!prepare_primitives(ctx, mode) && ctx.error_count != errors)
            return;
        stream.open(ctx.screen, ctx.pipe, attributes_read(ctx.shaders));
    }
    stream.batch.begin(mode);
    ctx.mode = Mode::in_primitive;
    note_batch(ctx);
}

void api::End(Context& ctx) {
    if (ctx.mode != Mode::in_primitive)
        return ctx.error(GL_INVALID_OPERATION, "there was no glBegin");
    ctx.legacy.stream.batch.end();
    ctx.mode = Mode::batching;
    note_batch(ctx);
    if (ctx.route.tells_draws_apart || ctx.legacy.stream.is_nearly_full())
        ctx.end_batch();
}

void api::Rect(Context& ctx, GLfloat x1, GLfloat y1, GLfloat x2, GLfloat y2) {
    Begin(ctx, GL_POLYGON);
    if (ctx.mode != Mode::in_primitive)
        return;
    for (const AttributeValue corner : rectangle_corners(x1, y1, x2, y2)) {
        if (!quick::Attribute(ctx, attrib::position, corner))
            set_attribute(ctx, attrib::position, corner);
    }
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
