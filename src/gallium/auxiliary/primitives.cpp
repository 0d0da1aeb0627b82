#include "gallium/auxiliary/primitives.hpp"

#include <bit>
#include <cstring>

namespace tepui::aux {
namespace {

// Where the next piece goes.
struct Cursor {
    uint32_t* vertices;
    uint8_t* marks;
};

Cursor grow(PrimitiveList& list, size_t pieces) {
    const size_t before = list.size();
    if (pieces > list.vertices.max_size() / list.corners - before)
        throw std::bad_alloc();
    list.vertices.resize((before + pieces) * list.corners);
    list.marks.resize(before + pieces);
    return {list.vertices.data() + before * list.corners, list.marks.data() + before};
}

// `Vertex` gives the index at each place in a run.
template <class Vertex>
class Splitter {
public:
    Splitter(const PrimitiveList& list, Cursor out, PrimitiveList::Rules rules, uint32_t count, Vertex vertex)
        : out_(out), corners_(list.corners), rules_(rules), count_(count), vertex_(vertex) {}

    // All in one function, so that the members stay in registers.
    [[gnu::flatten, gnu::always_inline]] Cursor run(Mode mode) {
        split(mode);
        return out_;
    }

private:
    void split(Mode mode) {
        using enum Mode;
        constexpr uint8_t flagged = mark_flagged;
        const auto each = [&, steps = piece_steps(mode, corners_)](auto action) {
            for (uint32_t i = 0; count_ - i >= steps.first; i += steps.further)
                action(i);
        };
        switch (mode) {
        case points: return each([&](uint32_t i) { emit(0, i); });
        case lines: return each([&](uint32_t i) { emit(0, i, i + 1); });
        case line_loop:
        case line_strip:
            each([&](uint32_t i) { emit(joined(i), i, i + 1); });
            return mode == line_loop && count_ >= 2 ? emit(mark_joined, count_ - 1, 0) : void();
        case triangles: return each([&](uint32_t i) { emit(mark_edges | flagged, i, i + 1, i + 2); });
        case triangle_strip: return each([&](uint32_t i) { strip_triangle(i % 2 != 0, i, i + 1, i + 2); });
        case triangle_fan: return each([&](uint32_t i) { fan_triangle(i); });
        case quads: return each([&](uint32_t i) { quad(flagged, i, i + 1, i + 2, i + 3); });
        case quad_strip: return each([&](uint32_t i) { quad(0, i + 2, i, i + 1, i + 3); });
        case polygon: return each([&](uint32_t i) { polygon_triangle(i); });
        case lines_adjacency: return each([&](uint32_t i) { adjacent_line(0, i); });
        case line_strip_adjacency: return each([&](uint32_t i) { adjacent_line(joined(i), i); });
        case triangles_adjacency: return each([&](uint32_t i) { adjacent_triangle(i); });
        case triangle_strip_adjacency: return each([&](uint32_t i) { adjacent_strip_triangle(i); });
        case patches: return each([&](uint32_t i) { patch(i); });
        }
    }

    template <class... Places>
    void emit(uint8_t marks, Places... places) {
        ((*out_.vertices++ = vertex_(places)), ...);
        *out_.marks++ = marks;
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
        for (uint32_t i = 1; i < corners_; ++i)
            *out_.vertices++ = vertex_(first++);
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

    Cursor out_;
    const uint8_t corners_;
    const PrimitiveList::Rules rules_;
    const uint32_t count_;
    const Vertex vertex_;
};

} // namespace

void PrimitiveList::add(std::span<const Primitive> primitives, Rules rules) {
    size_t pieces = 0;
    for (const Primitive& primitive : primitives)
        pieces += piece_count(static_cast<Mode>(primitive.mode), primitive.count, corners);
    Cursor out = grow(*this, pieces);
    for (const Primitive& primitive : primitives)
        out = Splitter(*this, out, rules, primitive.count, [first = primitive.first](uint32_t i) {
                  return first + i;
              }).run(static_cast<Mode>(primitive.mode));
}

void PrimitiveList::add(Mode mode, const Indices& indices, Rules rules) {
    for_each_run(indices, [&](std::span<const uint32_t> run) {
        const Cursor out = grow(*this, piece_count(mode, run.size(), corners));
        Splitter(*this, out, rules, run.size(), [run](uint32_t i) { return run[i]; }).run(mode);
    });
}

void PrimitiveList::assign(const PrimitiveList& pieces, ListForm form, Rules rules) {
    clear(form == ListForm::corners ? 1 : form == ListForm::faced_edges ? 4 : 2);
    const uint32_t* in = pieces.vertices.data();
    if (form == ListForm::strips) {
        is_strips = true;
        for (const uint8_t given : pieces.marks) {
            if ((given & mark_joined) == 0)
                vertices.insert(vertices.end(), {UINT32_MAX, in[0]});
            vertices.push_back(in[1]);
            in += 2;
        }
        return;
    }
    size_t edges = 0;
    for (const uint8_t given : pieces.marks)
        edges += std::popcount<uint8_t>(given & mark_edges);
    uint32_t* out = grow(*this, edges).vertices;
    for (const uint8_t given : pieces.marks) {
        const auto add_edge = [&](unsigned from, unsigned to) {
            if ((given >> from & 1) == 0)
                return;
            *out++ = in[from];
            if (form != ListForm::corners)
                *out++ = in[to];
            if (form == ListForm::faced_edges) {
                *out++ = in[3 - from - to];
                *out++ = in[rules.first_vertex_provokes ? 0 : 2];
            }
        };
        add_edge(0, 1);
        add_edge(1, 2);
        add_edge(2, 0);
        in += 3;
    }
}

pipe::Topology PrimitiveList::topology() const {
    return is_patches     ? pipe::Topology::patches
           : is_strips    ? pipe::Topology::line_strip
           : corners == 4 ? pipe::Topology::lines_adjacency
           : corners == 6 ? pipe::Topology::triangles_adjacency
                          : list_of(corners);
}

void stream_list(pipe::Context& context, const pipe::Caps& caps, const PrimitiveList& list,
                 pipe::Draw& draw) {
    const size_t bytes = std::span(list.vertices).size_bytes();
    if (bytes > caps.max_buffer_size)
        throw std::bad_alloc();
    const pipe::StreamSlice slice = context.stream(bytes, sizeof(uint32_t));
    std::memcpy(slice.data, list.vertices.data(), bytes);
    draw.topology = list.topology();
    draw.index_size = sizeof(uint32_t);
    draw.primitive_restart = list.is_strips;
    draw.indices = slice.buffer;
    draw.first = static_cast<uint32_t>(slice.offset / sizeof(uint32_t));
    draw.count = list.vertices.size();
}

} // namespace tepui::aux
