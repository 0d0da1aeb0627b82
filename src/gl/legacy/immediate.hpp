// The current values of attributes, and glBegin and glEnd, whose vertices wait in a batch until another kind
// of call comes.
#pragma once

#include "gl/context.hpp"

namespace tepui::gl {

// Each does the whole of a usual call to its namesake in `api`, or nothing, and says which.
namespace quick {

[[gnu::always_inline]] inline bool Attribute(Context& ctx, unsigned attribute, AttributeValue value) {
    VertexStream& stream = ctx.legacy.stream;
    if ((ctx.quick_attributes >> attribute & 1) == 0 || (attribute == attrib::position && !stream.has_room()))
        [[unlikely]]
        return false;
    // As one vector, since the next vertex reads it so, and would otherwise wait for its parts.
    const auto [x, y, z, w] = value.floats();
    const Lanes<float, 4> whole = {x, y, z, w};
    if (attribute == attrib::position)
        stream.append(whole, ctx.vertex.current);
    else
        std::memcpy(&ctx.vertex.current[attribute], &whole, sizeof whole);
    return true;
}

[[gnu::always_inline]] inline bool TextureAttribute(Context& ctx, GLenum texture, AttributeValue value) {
    return texture - GL_TEXTURE0 < legacy_units &&
           Attribute(ctx, attrib::tex_coord0 + texture - GL_TEXTURE0, value);
}

[[gnu::always_inline]] inline bool GenericAttribute(Context& ctx, GLuint index, GLenum type,
                                                    AttributeValue value) {
    return index < pipe::max_vertex_attributes && ctx.vertex.current_types[index] == type &&
           Attribute(ctx, index, value);
}

[[gnu::always_inline]] inline bool Begin(Context& ctx, GLenum mode) {
    if (ctx.quick_mode != mode) [[unlikely]]
        return false;
    ctx.mode = Mode::in_primitive;
    ctx.quick_mode = VertexBatch::no_mode;
    ctx.quick_attributes |= position_bit;
    return true;
}

[[gnu::always_inline]] inline bool End(Context& ctx) {
    VertexStream& stream = ctx.legacy.stream;
    if ((ctx.quick_attributes & position_bit) == 0 || stream.is_nearly_full() || ctx.route.tells_draws_apart)
        [[unlikely]]
        return false;
    stream.batch.end();
    ctx.mode = Mode::batching;
    ctx.quick_mode = stream.batch.continued_mode();
    ctx.quick_attributes &= ~position_bit;
    return true;
}

} // namespace quick

// For a value that came in two registers. The next vertex reads it as one vector, and would wait for halves.
[[gnu::always_inline]] inline void store_whole(AttributeValue& place, AttributeValue value) {
    auto [low, high] = std::bit_cast<std::array<uint64_t, 2>>(value);
    asm("" : "+r"(low), "+r"(high)); // or GCC joins them on the stack
    const Lanes<uint64_t, 2> whole = {low, high};
    std::memcpy(&place, &whole, sizeof whole);
}

// By halves, as a value comes in two registers.
[[gnu::always_inline]] inline bool is_same(AttributeValue a, AttributeValue b) {
    using Halves = std::array<uint64_t, 2>;
    const auto first = std::bit_cast<Halves>(a), second = std::bit_cast<Halves>(b);
    return first[0] == second[0] && first[1] == second[1];
}

constexpr std::array<AttributeValue, 4> rectangle_corners(float x1, float y1, float x2, float y2) {
    return {real_value(x1, y1), real_value(x2, y1), real_value(x2, y2), real_value(x1, y2)};
}

void set_attribute(Context& ctx, unsigned attribute, AttributeValue value);

// Calls a function as the program would have, so that a display list that is being compiled keeps the call.
void call_begin(Context& ctx, GLenum mode);
void call_end(Context& ctx);
void call_attribute(Context& ctx, unsigned attribute, GLenum type, AttributeValue value);

} // namespace tepui::gl
