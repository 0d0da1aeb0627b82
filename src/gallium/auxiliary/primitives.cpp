#include "gallium/auxiliary/primitives.hpp"

#include <cstring>

namespace tepui::aux {
namespace {

// `Vertex` gives the index at each place in a run.
template <class Vertex>
class Splitter {
public:
    Splitter(PrimitiveList& list, PrimitiveList::Rules rules, uint32_t count, Vertex vertex)
        : list_(list), rules_(rules), count_(count), vertex_(vertex) {}

    void run(Mode mode) {
        using enum Mode;
        constexpr uint8_t flagged = mark_flagged;
        switch (mode) {
        case points: return each(1, 1, [&](uint32_t i) { emit(0, i); });
        case lines: return each(2, 2, [&](uint32_t i) { emit(0, i, i + 1); });
        case line_loop:
        case line_strip:
            each(2, 1, [&](uint32_t i) { emit(joined(i), i, i + 1); });
            return mode == line_loop && count_ >= 2 ? emit(mark_joined, count_ - 1, 0) : void();
        case triangles: return each(3, 3, [&](uint32_t i) { emit(mark_edges | flagged, i, i + 1, i + 2); });
        case triangle_strip:
            return each(3, 1, [&](uint32_t i) { strip_triangle(i % 2 != 0, i, i + 1, i + 2); });
        case triangle_fan: return each(3, 1, [&](uint32_t i) { fan_triangle(i); });
        case quads: return each(4, 4, [&](uint32_t i) { quad(flagged, i, i + 1, i + 2, i + 3); });
        case quad_strip: return each(4, 2, [&](uint32_t i) { quad(0, i + 2, i, i + 1, i + 3); });
        case polygon: return each(3, 1, [&](uint32_t i) { polygon_triangle(i); });
        case lines_adjacency: return each(4, 4, [&](uint32_t i) { adjacent_line(0, i); });
        case line_strip_adjacency: return each(4, 1, [&](uint32_t i) { adjacent_line(joined(i), i); });
        case triangles_adjacency: return each(6, 6, [&](uint32_t i) { adjacent_triangle(i); });
        case triangle_strip_adjacency: return each(6, 2, [&](uint32_t i) { adjacent_strip_triangle(i); });
        case patches: return each(list_.corners, list_.corners, [&](uint32_t i) { patch(i); });
        }
    }

private:
    template <class Action>
    void each(uint32_t needed, uint32_t step, Action action) {
        for (uint32_t i = 0; count_ - i >= needed; i += step)
            action(i);
    }

    template <class... Places>
    void emit(uint8_t marks, Places... places) {
        (list_.vertices.push_back(vertex_(places)), ...);
        list_.marks.push_back(marks);
    }

    static uint8_t joined(uint32_t i) { return i > 0 ? mark_joined : 0; }

    // `c` provokes under either convention.
    void provoked_by_last(uint8_t marks, uint32_t a, uint32_t b, uint32_t c) {
        if (rules_.first_vertex_provokes)
            emit((marks & ~mark_edges) | (marks & 3) << 1 | (marks >> 2 & 1), c, a, b);
        else
            emit(marks, a, b, c);
    }

    void strip_triangle(bool is_odd, uint32_t a, uint32_t b, uint32_t c) {
        if (!is_odd)
            emit(mark_edges, a, b, c);
        else if (rules_.first_vertex_provokes)
            emit(mark_edges, a, c, b);
        else
            emit(mark_edges, b, a, c);
    }

    void fan_triangle(uint32_t i) {
        if (rules_.first_vertex_provokes)
            emit(mark_edges, i + 1, i + 2, 0);
        else
            emit(mark_edges, 0, i + 1, i + 2);
    }

    void quad(uint8_t marks, uint32_t a, uint32_t b, uint32_t c, uint32_t d) {
        provoked_by_last(marks | 0b101, a, b, d);
        provoked_by_last(marks | 0b011 | mark_continues, b, c, d);
    }

    void polygon_triangle(uint32_t i) {
        const unsigned edges = 1 | (i + 3 == count_ ? 2 : 0) | (i == 0 ? 4 : mark_continues);
        provoked_by_last(mark_flagged | edges, i + 1, i + 2, 0);
    }

    void patch(uint32_t first) {
        for (uint32_t i = 1; i < list_.corners; ++i)
            list_.vertices.push_back(vertex_(first++));
        emit(0, first);
    }

    void adjacent_line(uint8_t marks, uint32_t i) {
        if (rules_.keeps_adjacency)
            emit(marks, i, i + 1, i + 2, i + 3);
        else
            emit(marks, i + 1, i + 2);
    }

    void adjacent_triangle(uint32_t i) {
        if (rules_.keeps_adjacency)
            emit(mark_edges, i, i + 1, i + 2, i + 3, i + 4, i + 5);
        else
            emit(mark_edges, i, i + 2, i + 4);
    }

    void adjacent_strip_triangle(uint32_t i) {
        const bool is_odd = i % 4 != 0;
        const uint32_t before = i == 0 ? 1 : i - 2, after = count_ - i < 8 ? i + 5 : i + 6;
        if (!rules_.keeps_adjacency)
            strip_triangle(is_odd, i, i + 2, i + 4);
        else if (is_odd)
            emit(mark_edges, i + 2, before, i, i + 3, i + 4, after);
        else
            emit(mark_edges, i, before, i + 2, after, i + 4, i + 3);
    }

    PrimitiveList& list_;
    const PrimitiveList::Rules rules_;
    const uint32_t count_;
    const Vertex vertex_;
};

} // namespace

void PrimitiveList::add(Mode mode, uint32_t first, uint32_t count, Rules rules) {
    Splitter(*this, rules, count, [first](uint32_t i) { return first + i; }).run(mode);
}

void PrimitiveList::add(Mode mode, const Indices& indices, Rules rules) {
    for_each_run(indices, [&](std::span<const uint32_t> run) {
        Splitter(*this, rules, run.size(), [run](uint32_t i) { return run[i]; }).run(mode);
    });
}

void PrimitiveList::add_outlines(const PrimitiveList& triangles) {
    for (size_t i = 0; i < triangles.size(); ++i) {
        for (unsigned corner = 0; corner < 3; ++corner) {
            if ((triangles.marks[i] >> corner & 1) == 0)
                continue;
            vertices.insert(vertices.end(), {triangles.vertices[3 * i + corner],
                                             triangles.vertices[3 * i + (corner + 1) % 3]});
            marks.push_back(0);
        }
    }
}

void stream_list(pipe::Context& context, const pipe::Caps& caps, const PrimitiveList& list,
                 pipe::Draw& draw) {
    const size_t bytes = std::span(list.vertices).size_bytes();
    if (bytes > caps.max_buffer_size)
        throw std::bad_alloc();
    const pipe::StreamSlice slice = context.stream(bytes, sizeof(uint32_t));
    std::memcpy(slice.data, list.vertices.data(), bytes);
    draw.topology = list.is_patches     ? pipe::Topology::patches
                    : list.corners == 4 ? pipe::Topology::lines_adjacency
                    : list.corners == 6 ? pipe::Topology::triangles_adjacency
                                        : list_of(list.corners);
    draw.index_size = sizeof(uint32_t);
    draw.primitive_restart = false;
    draw.indices = slice.buffer;
    draw.first = static_cast<uint32_t>(slice.offset / sizeof(uint32_t));
    draw.count = list.vertices.size();
}

} // namespace tepui::aux
