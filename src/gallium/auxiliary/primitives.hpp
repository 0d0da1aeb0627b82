// Takes any kind of primitive apart into separate points, lines or triangles.
#pragma once

#include "gallium/auxiliary/index_rewrite.hpp"

#include <vector>

namespace tepui::aux {

// With GL's numbers.
enum class Mode : uint8_t {
    points,
    lines,
    line_loop,
    line_strip,
    triangles,
    triangle_strip,
    triangle_fan,
    quads,
    quad_strip,
    polygon,
    lines_adjacency,
    line_strip_adjacency,
    triangles_adjacency,
    triangle_strip_adjacency,
    patches,
};

// Of what is drawn: 1 for points, 2 for lines and 3 for polygons.
constexpr unsigned corners_of(Mode mode) {
    using enum Mode;
    const bool is_lines = mode <= line_strip || mode == lines_adjacency || mode == line_strip_adjacency;
    return mode == points ? 1 : is_lines ? 2 : 3;
}

constexpr pipe::Topology list_of(unsigned corners) {
    return corners == 1   ? pipe::Topology::points
           : corners == 2 ? pipe::Topology::lines
                          : pipe::Topology::triangles;
}

// The vertices that a primitive's first piece takes, and that each further one adds.
struct PieceSteps {
    uint8_t first, further;
};

constexpr PieceSteps piece_steps(Mode mode, uint8_t patch_vertices = 0) {
    constexpr PieceSteps steps[] = {{1, 1}, {2, 2}, {2, 1}, {2, 1}, {3, 3}, {3, 1}, {3, 1},
                                    {4, 4}, {4, 2}, {3, 1}, {4, 4}, {4, 1}, {6, 6}, {6, 2}};
    return mode == Mode::patches ? PieceSteps{patch_vertices, patch_vertices}
                                 : steps[static_cast<size_t>(mode)];
}

// A quad is two pieces.
constexpr uint32_t piece_count(Mode mode, uint32_t vertices, uint8_t patch_vertices = 0) {
    const auto [first, further] = piece_steps(mode, patch_vertices);
    if (vertices < first)
        return 0;
    const uint32_t count = (further == 1 ? vertices - first : (vertices - first) / further) + 1;
    return mode == Mode::quads || mode == Mode::quad_strip ? 2 * count : count + (mode == Mode::line_loop);
}

// Vertices in order.
struct Primitive {
    uint16_t mode; // a Mode
    uint32_t first;
    uint32_t count;
};

// What a piece was in its primitive. Bits 0 to 2 say that the edge from that corner of a triangle is on the
// outline.
enum Mark : uint8_t {
    mark_edges = 7,
    mark_flagged = 8,    // its vertices' edge flags apply
    mark_continues = 16, // it is a further triangle of one quad or polygon
    mark_joined = 32,    // it is a line that carries on from the one before
};

enum class ListForm : uint8_t {
    pieces,
    edges,
    corners,
    faced_edges, // each is its two ends, the third corner of its triangle, and the provoking vertex
    strips,      // lines that were joined are so again, with restarts between the others
};

constexpr bool is_outline(ListForm form) {
    return form != ListForm::pieces && form != ListForm::strips;
}

struct PrimitiveList {
    // The provoking vertex of each piece ends up first or last.
    struct Rules {
        bool first_vertex_provokes = false;
        bool keeps_adjacency = false;
    };

    void clear(unsigned new_corners, bool of_patches = false) {
        corners = new_corners;
        is_patches = of_patches;
        is_strips = false;
        vertices.clear();
        marks.clear();
    }
    // All that are added have the same corners_of().
    void add(std::span<const Primitive> primitives, Rules rules);
    void add(Mode mode, const Indices& indices, Rules rules);
    // Replaces the list with one that only draws. Edges and corners are those of triangles' outlines.
    void assign(const PrimitiveList& pieces, ListForm form, Rules rules);
    size_t size() const { return marks.size(); }
    pipe::Topology topology() const;

    unsigned corners = 3; // twice as many, with adjacency
    bool is_patches = false, is_strips = false;
    std::vector<uint32_t> vertices;
    std::vector<uint8_t> marks;
};

// Points the draw at a copy of the list, which isn't empty.
void stream_list(pipe::Context& context, const pipe::Caps& caps, const PrimitiveList& list, pipe::Draw& draw);

} // namespace tepui::aux
