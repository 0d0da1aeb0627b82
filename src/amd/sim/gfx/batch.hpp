// Whole primitives, and the vertices of theirs that one wave will shade.
#pragma once

#include "amd/sim/gfx/topology.hpp"
#include "amd/sim/shader/wave.hpp"

#include <algorithm>
#include <vector>

namespace tepui::amd::sim {

struct Batch {
    std::vector<Primitive> primitives; // their vertices are lanes
    unsigned vertex_count = 0;
    Lanes indices{}, instances{}, primitive_ids{};

    // There must be room for all of its vertices. With `reuse`, one that is here already is shaded once.
    void add(Primitive primitive, bool reuse) {
        for (unsigned i = 0; i < primitive.size; ++i) {
            const uint32_t index = primitive.vertices[i];
            unsigned lane = reuse ? 0 : vertex_count;
            while (lane < vertex_count && (indices[lane] != index || instances[lane] != primitive.instance))
                ++lane;
            vertex_count = std::max(vertex_count, lane + 1);
            indices[lane] = index;
            instances[lane] = primitive.instance;
            primitive_ids[lane] = primitive.id;
            primitive.vertices[i] = lane;
        }
        primitives.push_back(primitive);
    }

    void clear() {
        primitives.clear();
        vertex_count = 0;
    }

    // The vertex shader's four registers, of which the hardware fills those up to `last_filled`.
    void load_inputs(Lanes* rows, unsigned last_filled, bool with_primitive_ids) const {
        std::copy_n(indices, vertex_count, rows[0]);
        if (last_filled >= 2 && with_primitive_ids)
            std::copy_n(primitive_ids, vertex_count, rows[2]);
        if (last_filled >= 3)
            std::copy_n(instances, vertex_count, rows[3]);
    }
};

} // namespace tepui::amd::sim
