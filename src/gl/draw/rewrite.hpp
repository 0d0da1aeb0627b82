// The slow path of a draw, for all that the pipe can't take as it is.
#pragma once

#include "gallium/pipe/context.hpp"
#include "gl/types.hpp"

namespace tepui::gl {

struct DrawRequest {
    GLenum mode = GL_POINTS;
    uint32_t count = 0;
    uint32_t instances = 1;
    int32_t first_vertex = 0;      // or the base vertex
    uint8_t index_size = 0;        // zero for a draw without indices
    const void* indices = nullptr; // an offset, if there is an element array buffer
};

// A line loop becomes a strip.
constexpr pipe::Topology topology_of(GLenum mode) {
    return static_cast<pipe::Topology>(mode > GL_LINE_LOOP ? mode - 1 : mode);
}
static_assert(topology_of(GL_LINE_LOOP) == pipe::Topology::line_strip &&
              topology_of(GL_TRIANGLE_FAN) == pipe::Topology::triangle_fan);

// The request is valid and not empty, and the context's state is derived.
void rewrite_and_draw(Context& ctx, const DrawRequest& request);

} // namespace tepui::gl
