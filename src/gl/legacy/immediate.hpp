// The current values of attributes, and glBegin and glEnd, whose vertices wait in a batch until another kind
// of call comes.
#pragma once

#include "gl/context.hpp"

namespace tepui::gl {

// Call when the mode or the batch's attributes have changed.
inline void note_batch(Context& ctx) {
    const uint64_t position = ctx.mode == Mode::in_primitive ? 0 : 1U << attrib::position;
    ctx.batched_attributes =
        ctx.mode == Mode::plain || ctx.legacy.recorder ? 0 : ctx.legacy.batch.attributes & ~position;
}

// The whole of most calls between glBegin and glEnd. False if the call needs set_attribute().
[[gnu::always_inline]] inline bool store_in_batch(Context& ctx, unsigned attribute, AttributeValue value) {
    if ((ctx.batched_attributes >> attribute & 1) == 0 ||
        (attribute == attrib::position && !ctx.legacy.batch.has_room())) [[unlikely]]
        return false;
    // As one vector, since the next vertex reads it so, and would otherwise wait for its parts.
    const auto [x, y, z, w] = value.floats();
    const Lanes<float, 4> whole = {x, y, z, w};
    if (attribute == attrib::position)
        ctx.legacy.batch.append_vertex(whole, ctx.vertex.current);
    else
        std::memcpy(&ctx.vertex.current[attribute], &whole, sizeof whole);
    return true;
}

inline void set_attribute(Context& ctx, unsigned attribute, AttributeValue value) {
    VertexBatch& batch = ctx.legacy.batch;
    AttributeValue& current = ctx.vertex.current[attribute];
    if (ctx.mode == Mode::plain) {
        ctx.dirty |= Dirty::current_values;
    } else if (!batch.has(attribute)) [[unlikely]] {
        batch.add_attribute(attribute, current);
        note_batch(ctx);
    }
    current = value;
    if (attribute == attrib::position && ctx.mode == Mode::in_primitive)
        batch.add_vertex(ctx.vertex.current);
}

// Draws what is waiting. Does nothing between glBegin and glEnd.
void flush_vertices(Context& ctx) noexcept;

// Calls a function as the program would have, so that a display list that is being compiled keeps the call.
void call_begin(Context& ctx, GLenum mode);
void call_end(Context& ctx);
void call_attribute(Context& ctx, unsigned attribute, GLenum type, AttributeValue value);

} // namespace tepui::gl
