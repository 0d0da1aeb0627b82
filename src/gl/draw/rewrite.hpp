// The slow path of a draw, for all that the pipe can't take as it is.
#pragma once

#include "gallium/auxiliary/index_rewrite.hpp"
#include "gallium/pipe/context.hpp"
#include "gl/types.hpp"
#include "gl/vertex/vertex_array.hpp"

namespace tepui::gl {

struct DrawRequest {
    GLenum mode = GL_POINTS;
    uint32_t count = 0;
    uint32_t instances = 1;
    int32_t first_vertex = 0;      // or the base vertex
    uint8_t index_size = 0;        // zero for a draw without indices
    const void* indices = nullptr; // an offset, if there is an element array buffer
};

// Elements of a vertex array.
struct ElementRange {
    uint64_t first = 0;
    uint64_t count = 0;
};

// The part of the range that the attribute has. Reading past a buffer's end is left out.
aux::VertexSource attribute_source(Context& ctx, const VertexAttribute& attribute,
                                   const VertexBinding& binding, ElementRange range);
// Those past the end of their buffer are left out. They last until another buffer is read.
aux::Indices read_indices(Context& ctx, const DrawRequest& request);

// The request is valid and not empty, and the context's state is derived.
void rewrite_and_draw(Context& ctx, const DrawRequest& request);

} // namespace tepui::gl
