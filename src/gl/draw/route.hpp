// The ways in which primitives reach the rasteriser. Most go straight to the pipe. Others are taken apart
// into lists first, and some of those are staged: shaded into memory, worked on there, and replayed.
#pragma once

#include "gallium/auxiliary/primitives.hpp"
#include "gl/types.hpp"

namespace tepui::gl {

class KeptArrays;
class KeptLists;

enum class PixelSource : uint8_t { none, colors, depths, bitmap };

struct Route {
    // What is being drawn.
    uint8_t corners = 3;
    uint16_t modes = 0;           // a mask
    uint8_t replayed_corners = 0; // if staging has made primitives of another kind
    PixelSource pixels = PixelSource::none;

    // From derive_variant().
    uint8_t direct_corners = 0b1110;                 // bit n: those with n corners go straight to the pipe
    uint8_t geometry_input = 0, geometry_output = 0; // vertices of a primitive; zero without the stage
    uint8_t tessellated_corners = 0;                 // likewise
    bool is_staged = false;
    aux::ListForm form = {};
    bool pipe_outlines = false, pipe_stipples = false;
    bool tells_draws_apart = false; // so glBegin and glEnd can't be batched
    bool watches_edge_flag = false;
    bool watches_modes = false;
    bool smooths_lines = false;

    aux::PrimitiveList list, formed; // kept for their memory
    std::unique_ptr<KeptArrays> kept_arrays;
    std::unique_ptr<KeptLists> kept_lists;
};

constexpr unsigned corners_of(GLenum mode) {
    return aux::corners_of(static_cast<aux::Mode>(mode));
}

constexpr GLenum list_mode(GLenum mode) {
    return corners_of(mode) == 1 ? GL_POINTS : corners_of(mode) == 2 ? GL_LINES : GL_TRIANGLES;
}

// Masks of modes: those with more triangles than primitives, and those that obey edge flags.
inline constexpr uint16_t split_modes = 1 << GL_QUADS | 1 << GL_QUAD_STRIP | 1 << GL_POLYGON;
inline constexpr uint16_t flagged_modes = 1 << GL_TRIANGLES | 1 << GL_QUADS | 1 << GL_POLYGON;

// A line loop becomes a strip. Quads and polygons have none.
constexpr pipe::Topology topology_of(GLenum mode) {
    return static_cast<pipe::Topology>(mode - (mode > GL_POLYGON ? 4 : mode > GL_LINE_LOOP ? 1 : 0));
}
static_assert(topology_of(GL_LINE_LOOP) == pipe::Topology::line_strip &&
              topology_of(GL_TRIANGLE_FAN) == pipe::Topology::triangle_fan &&
              topology_of(GL_LINES_ADJACENCY) == pipe::Topology::lines_adjacency &&
              topology_of(GL_PATCHES) == pipe::Topology::patches);

// Raises the error for a mode that the context lacks.
bool check_mode(Context& ctx, GLenum mode);
// Derives the state for primitives of this mode. False if they aren't to be drawn.
bool prepare_primitives(Context& ctx, GLenum mode);
// For a mask of modes that all have the same corners.
bool prepare_mixed_primitives(Context& ctx, uint16_t modes);
// A mask of the modes that the pipe can take under the derived state.
uint16_t direct_modes(const Context& ctx);
aux::PrimitiveList::Rules list_rules(const Context& ctx);
// Empties a list, for the pieces of primitives of this mode.
void start_list(const Context& ctx, aux::PrimitiveList& list, GLenum mode, aux::PrimitiveList::Rules rules);
bool stipples_lines(const Context& ctx);
// Whether draw_list() does more than give the pipe the result of in_route_form().
bool works_on_pieces(const Context& ctx);
const aux::PrimitiveList& in_route_form(Context& ctx, const aux::PrimitiveList& list);

// The vertex input of one draw, with no attribute enabled.
pipe::VertexInput& borrow_vertex_input(Context& ctx);
void submit_draw(Context& ctx, const pipe::Draw& draw);
// `draw` gives the instances and the base vertex.
void draw_list(Context& ctx, const aux::PrimitiveList& list, const pipe::Draw& draw);
void draw_staged(Context& ctx, const aux::PrimitiveList& list, const pipe::Draw& draw);

} // namespace tepui::gl
