// Vertices that were given one by one, gathered so that few draws serve many primitives.
#pragma once

#include "gallium/pipe/context.hpp"
#include "gl/types.hpp"
#include "util/bits.hpp"
#include "util/lanes.hpp"

#include <cstring>
#include <vector>

namespace tepui::gl {

struct VertexBatch {
    struct Primitive {
        GLenum16 mode;
        uint32_t first;
        uint32_t count;
    };

    bool has(unsigned attribute) const { return (attributes >> attribute & 1) != 0; }
    void clear();
    // The vertices so far get `earlier` for it.
    void add_attribute(unsigned attribute, AttributeValue earlier);
    void begin(GLenum mode) { primitives.push_back({static_cast<GLenum16>(mode), vertex_count, 0}); }
    // Joins the primitive to the one before, if they are lists of one kind.
    void end();

    void set_attributes(uint64_t wanted);
    bool has_room() const { return used < room; }
    void add_vertex(const CurrentValues& current);
    // There is room.
    void append_vertex(Lanes<float, 4> position, const CurrentValues& current) {
        AttributeValue* out = values.data() + used;
        const size_t count = width;
        used += count;
        ++vertex_count;
        std::memcpy(out, &position, sizeof position);
        for (size_t i = 1; i < count; ++i)
            out[i] = current[order[i]];
    }

    uint64_t attributes = 1U << attrib::position; // that each vertex has a value of, in order
    uint32_t vertex_count = 0;
    size_t used = 0, room = 0; // of `values`
    size_t width = 1;          // how many attributes there are, and which
    std::array<uint8_t, attrib::count> order = {};
    std::vector<AttributeValue> values;
    std::vector<Primitive> primitives;
};

// A batch in a display list. Its vertices have moved to a buffer, along with indices that serve most states.
struct StoredBatch {
    StoredBatch(Context& ctx, VertexBatch given);

    VertexBatch batch;
    Ref<pipe::Buffer> buffer;
    std::vector<pipe::Draw> draws; // for each run of points, lines or polygons
};

void draw_batch(Context& ctx, const VertexBatch& batch, const StoredBatch* stored = nullptr);

} // namespace tepui::gl
