// Which vertices of a run make each primitive.
#pragma once

#include <array>
#include <cstdint>

namespace tepui::amd::sim {

// The provoking vertex is the first or the last, as the draw says. Adjacent vertices alternate with the
// others.
struct Primitive {
    std::array<uint32_t, 6> vertices{};
    uint8_t size = 0;
    uint8_t edges = 7; // of a triangle: those that are not inside a quad or a polygon
    uint32_t id = 0;
    uint32_t instance = 0;
};

class Topology {
public:
    // `type` is a PrimType. Adjacent vertices are dropped unless a geometry shader follows.
    Topology(uint32_t type, bool provoking_last, bool to_geometry_shader);

    uint32_t count(uint32_t run_length) const;
    // Its vertices are positions in the run.
    Primitive at(uint32_t index, uint32_t run_length) const;

private:
    Primitive with_adjacency(uint32_t index, uint32_t run_length) const;
    Primitive half_of_quad(uint32_t index) const;

    uint32_t type_;
    bool provoking_last_;
    bool to_geometry_shader_;
};

} // namespace tepui::amd::sim
