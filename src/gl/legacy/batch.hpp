// Vertices that were given one by one, gathered so that few draws serve many primitives.
#pragma once

#include "gallium/auxiliary/primitives.hpp"
#include "gl/types.hpp"
#include "util/bits.hpp"

#include <vector>

namespace tepui::gl {

inline constexpr uint64_t position_bit = 1U << attrib::position;

// How some vertices are laid out and grouped. The vertices themselves are elsewhere.
struct VertexBatch {
    using Primitive = aux::Primitive;
    static constexpr int64_t no_mode = -1;

    bool has(unsigned attribute) const { return (attributes >> attribute & 1) != 0; }
    // The mode of the last primitive, if that is a list which a later one can simply lengthen.
    int64_t continued_mode() const {
        // Bit n: a count that is n modulo 12 makes whole primitives.
        static constexpr uint16_t whole_counts[GL_PATCHES + 1] = {0xfff, 0x555, 0, 0, 0x249, 0, 0, 0x111};
        const Primitive& last = primitives.back();
        return (whole_counts[last.mode] >> last.count % 12 & 1) != 0 ? last.mode : no_mode;
    }
    void begin(GLenum mode) {
        if (primitives.empty() || continued_mode() != mode)
            primitives.push_back({static_cast<GLenum16>(mode), vertex_count, 0});
    }
    void end() { primitives.back().count = vertex_count - primitives.back().first; }

    uint64_t attributes = position_bit; // that each vertex has a value of, in order
    uint32_t vertex_count = 0;
    std::vector<Primitive> primitives;
};

// A batch whose vertices are in ordinary memory.
struct GatheredBatch : VertexBatch {
    void add_vertex(const CurrentValues& current);
    // Removes the vertices that were added since begin(), with no end().
    std::vector<AttributeValue> take_back(uint32_t count);

    std::vector<AttributeValue> values;
};

// A batch in a display list. Its vertices have moved to a buffer, along with indices that serve most states.
struct StoredBatch : VertexBatch {
    // All points, all lines or all polygons.
    struct Run {
        std::span<const Primitive> primitives;
        uint16_t modes; // a mask
        pipe::Draw indexed;
    };

    StoredBatch(Context& ctx, GatheredBatch given);
    StoredBatch(const StoredBatch&) = delete;
    StoredBatch& operator=(const StoredBatch&) = delete;

    const uint64_t serial; // from new_contents_serial()
    Ref<pipe::Buffer> buffer;
    std::vector<Run> runs;
};

void draw_batch(Context& ctx, const VertexBatch& batch, const pipe::VertexBuffer& vertices);
void draw_stored(Context& ctx, const StoredBatch* batch);
void draw_batch(Context& ctx, const GatheredBatch& batch);

} // namespace tepui::gl
