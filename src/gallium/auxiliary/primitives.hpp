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

// What a piece was in its primitive. Bits 0 to 2 say that the edge from that corner of a triangle is on the
// outline.
enum Mark : uint8_t {
    mark_edges = 7,
    mark_flagged = 8,    // its vertices' edge flags apply
    mark_continues = 16, // it is a further triangle of one quad or polygon
    mark_joined = 32,    // it is a line that carries on from the one before
};

struct PrimitiveList {
    // The provoking vertex of each piece ends up first or last.
    struct Rules {
        bool first_vertex_provokes = false;
        bool keeps_adjacency = false;
    };

    void clear(unsigned new_corners, bool of_patches = false) {
        corners = new_corners;
        is_patches = of_patches;
        vertices.clear();
        marks.clear();
    }
    // All that are added have the same corners_of().
    void add(Mode mode, uint32_t first, uint32_t count, Rules rules);
    void add(Mode mode, const Indices& indices, Rules rules);
    // The outlines of triangles, as lines.
    void add_outlines(const PrimitiveList& triangles);
    size_t size() const { return marks.size(); }

    unsigned corners = 3; // twice as many, with adjacency
    bool is_patches = false;
    std::vector<uint32_t> vertices;
    std::vector<uint8_t> marks;
};

// Points the draw at a copy of the list, which isn't empty.
void stream_list(pipe::Context& context, const pipe::Caps& caps, const PrimitiveList& list, pipe::Draw& draw);

} // namespace tepui::aux
