// The current values of attributes, and glBegin and glEnd, whose vertices wait in a batch until another kind
// of call comes.
#pragma once

#include "gl/context.hpp"

namespace tepui::gl {

inline void set_attribute(Context& ctx, unsigned attribute, AttributeValue value) {
    VertexBatch& batch = ctx.legacy.batch;
    AttributeValue& current = ctx.vertex.current[attribute];
    if (ctx.mode == Mode::plain)
        ctx.dirty |= Dirty::current_values;
    else if (!batch.has(attribute)) [[unlikely]]
        batch.add_attribute(attribute, current);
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
