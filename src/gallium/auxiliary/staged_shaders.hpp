// The shaders of a draw that passes through memory between its stages, so that a geometry shader can run as
// compute work, and so that the CPU can see or change primitives.
//
// The outputs of the vertex or evaluation shader are captured by stream output. A table of Corners says which
// vertices make each primitive. The geometry shader reads one such pair of buffers and writes another. Last,
// a vertex shader without attributes replays a pair to the rasteriser.
#pragma once

#include "compiler/nir/shader.hpp"

namespace tepui::aux {

// A vertex is four words for each output that its stage writes, in the order of their slots.
struct VertexRecord {
    uint64_t slots = 0;

    unsigned vectors() const { return std::popcount(slots); }
    uint32_t bytes() const { return 16 * vectors(); }
    bool has(unsigned slot) const { return (slots >> slot & 1) != 0; }
    unsigned index_of(unsigned slot) const { return std::popcount(slots & ((uint64_t{1} << slot) - 1)); }
};

// Of a stage before the rasteriser. There is always a position.
inline VertexRecord record_of(const nir::ShaderInfo& info) {
    return {info.outputs_written | 1U << nir::varying_position};
}

struct Corner {
    static constexpr uint32_t unused = UINT32_MAX;

    uint32_t vertex = unused; // so are all corners of a primitive that a geometry shader didn't emit
    uint32_t primitive_id = 0;
    uint32_t layer = 0;
    uint32_t marks = 0; // aux::Mark
};

// Storage buffers, after those of the program itself.
enum StagedBuffer : uint8_t {
    staged_corners,
    staged_vertices,
    emitted_corners,
    emitted_vertices,
    staged_buffer_count
};

// Constants, after those of the program itself.
struct StagedConstants {
    uint32_t primitives = 0; // that the geometry shader is run for
    uint32_t row_length = 0; // invocations in each row of workgroups
    uint32_t layer = 0;      // only its primitives are replayed
    uint32_t layer_mask = 0; // zero to replay those of every layer
};

struct StagedSlots {
    uint32_t constants = 0; // the offset of the StagedConstants
    uint8_t first_buffer = 0;
};

inline constexpr uint32_t staged_workgroup_size = 64;

// The room that each run of a geometry shader has in the table.
constexpr uint32_t emitted_primitives(const nir::ShaderInfo::Geometry& geometry) {
    const uint32_t corners = nir::vertex_count(geometry.output);
    return geometry.max_vertices >= corners ? geometry.max_vertices - corners + 1 : 0;
}

// These change the shader.
// Gives each vertex its patch's number plus one as its primitive id, so that none is all zeros.
void number_patches(nir::Shader& evaluation);
void capture_outputs(nir::Shader& vertex);
void run_as_compute(nir::Shader& geometry, VertexRecord input, StagedSlots slots, bool first_vertex_provokes);

// Takes over the transform feedback of `last`. The primitive id reaches `fragment` as a plain varying.
std::unique_ptr<nir::Shader> make_replay(const nir::ShaderInfo& last, nir::Shader& fragment,
                                         StagedSlots slots);

} // namespace tepui::aux
