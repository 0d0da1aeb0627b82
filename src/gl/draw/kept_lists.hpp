// Lists of indices that stay in GPU memory, so that quads, polygons and outlines aren't taken apart again at
// every draw. Only the plainest route can use them, since the others work on each piece.
#pragma once

#include "gl/draw/kept.hpp"
#include "gl/draw/route.hpp"

namespace tepui::gl {

// All that decides a list's indices.
struct ListSource {
    uint64_t contents = 0; // from new_contents_serial(); zero for vertices in order
    uint64_t first = 0;    // a place in the contents
    uint32_t count = 0;
    uint32_t restart_index = 0;
    uint32_t mode = 0;
    uint8_t index_size = 0;
    uint8_t restarts = 0;
    uint16_t shape = 0; // filled in from the context's state
    bool operator==(const ListSource&) const = default;
};

struct KeptList {
    KeptList() = default;
    KeptList(Context& ctx, const aux::PrimitiveList& given);
    void submit(Context& ctx, uint32_t indices, pipe::Draw draw) const;

    Ref<pipe::Buffer> buffer;
    uint32_t count = 0;
    pipe::Topology topology = {};
    uint8_t index_size = 0;
};

// In each function, `draw` gives the instances and the base vertex.
class KeptLists {
public:
    // These two do nothing, and return false, if the caller has to make the list.
    bool draw_in_order(Context& ctx, GLenum mode, uint32_t count, const pipe::Draw& draw);
    bool draw_again(Context& ctx, ListSource source, const pipe::Draw& draw);
    // Keeps a list that has come several times.
    void draw_and_note(Context& ctx, ListSource source, const aux::PrimitiveList& list,
                       const pipe::Draw& draw);

private:
    // The list for any shorter run of vertices is the start of this one.
    struct Sequence {
        KeptList kept;
        uint32_t vertices = 0, indices_per_piece = 0;
        uint16_t shape = 0;
    };

    std::array<std::array<Sequence, GL_POLYGON - GL_TRIANGLES + 1>, 2> sequences_; // filled, and outlined
    KeptMap<ListSource, KeptList> lists_;
};

} // namespace tepui::gl
