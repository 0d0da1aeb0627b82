#include "amd/sim/gfx/topology.hpp"

#include "amd/hw/layouts.hpp"
#include "sim/fault.hpp"

namespace tepui::amd::sim {
namespace {

Primitive triangle(uint32_t a, uint32_t b, uint32_t c, unsigned edges = 7) {
    return {{a, b, c}, 3, static_cast<uint8_t>(edges)};
}

} // namespace

Topology::Topology(uint32_t type, bool provoking_last, bool to_geometry_shader)
    : type_(type), provoking_last_(provoking_last), to_geometry_shader_(to_geometry_shader) {}

uint32_t Topology::count(uint32_t run_length) const {
    const auto fitting = [&](uint32_t size, uint32_t step) {
        return run_length < size ? 0 : (run_length - size) / step + 1;
    };
    switch (type_) {
    case PrimType::POINTLIST: return run_length;
    case PrimType::LINELIST: return fitting(2, 2);
    case PrimType::LINESTRIP: return fitting(2, 1);
    case PrimType::LINELOOP: return run_length < 2 ? 0 : run_length;
    case PrimType::TRILIST:
    case PrimType::RECTLIST: return fitting(3, 3);
    case PrimType::TRIFAN:
    case PrimType::TRISTRIP:
    case PrimType::POLYGON: return fitting(3, 1);
    case PrimType::LINELIST_ADJ: return fitting(4, 4);
    case PrimType::LINESTRIP_ADJ: return fitting(4, 1);
    case PrimType::TRILIST_ADJ: return fitting(6, 6);
    case PrimType::TRISTRIP_ADJ: return fitting(6, 2);
    case PrimType::QUADLIST: return fitting(4, 4) * 2;
    case PrimType::QUADSTRIP: return fitting(4, 2) * 2;
    default: tepui::sim::fault("the model can't draw primitive type {}", type_);
    }
}

Primitive Topology::at(uint32_t index, uint32_t run_length) const {
    const uint32_t i = index;
    switch (type_) {
    case PrimType::POINTLIST: return {{i}, 1};
    case PrimType::LINELIST: return {{2 * i, 2 * i + 1}, 2};
    case PrimType::LINESTRIP:
    case PrimType::LINELOOP: return {{i, (i + 1) % run_length}, 2};
    case PrimType::TRILIST:
    case PrimType::RECTLIST: return triangle(3 * i, 3 * i + 1, 3 * i + 2);
    case PrimType::TRIFAN: return provoking_last_ ? triangle(0, i + 1, i + 2) : triangle(i + 1, i + 2, 0);
    case PrimType::TRISTRIP:
        return i % 2 == 0        ? triangle(i, i + 1, i + 2)
               : provoking_last_ ? triangle(i + 1, i, i + 2)
                                 : triangle(i, i + 2, i + 1);
    case PrimType::POLYGON: {
        const unsigned opens = i == 0;
        const unsigned closes = i + 3 == run_length;
        return provoking_last_ ? triangle(i + 1, i + 2, 0, 1 | closes << 1 | opens << 2)
                               : triangle(0, i + 1, i + 2, opens | 2 | closes << 2);
    }
    case PrimType::QUADLIST:
    case PrimType::QUADSTRIP: return half_of_quad(i);
    default: break;
    }
    const Primitive whole = with_adjacency(i, run_length);
    const auto& v = whole.vertices;
    if (to_geometry_shader_)
        return whole;
    if (whole.size == 4)
        return {{v[1], v[2]}, 2};
    const bool turned = type_ == PrimType::TRISTRIP_ADJ && i % 2 && provoking_last_;
    return turned ? triangle(v[4], v[0], v[2]) : triangle(v[0], v[2], v[4]);
}

// Both halves share the provoking vertex.
Primitive Topology::half_of_quad(uint32_t index) const {
    const uint32_t i = index / 2 * (type_ == PrimType::QUADLIST ? 4 : 2);
    const std::array<uint32_t, 4> ring = type_ == PrimType::QUADLIST ? std::array{i, i + 1, i + 2, i + 3}
                                         : provoking_last_           ? std::array{i + 2, i, i + 1, i + 3}
                                                                     : std::array{i, i + 1, i + 3, i + 2};
    if (provoking_last_)
        return index % 2 ? triangle(ring[1], ring[2], ring[3], 0b011)
                         : triangle(ring[0], ring[1], ring[3], 0b101);
    return index % 2 ? triangle(ring[0], ring[2], ring[3], 0b110)
                     : triangle(ring[0], ring[1], ring[2], 0b011);
}

Primitive Topology::with_adjacency(uint32_t index, uint32_t run_length) const {
    if (type_ != PrimType::TRISTRIP_ADJ) {
        const uint8_t size = type_ == PrimType::TRILIST_ADJ ? 6 : 4;
        const uint32_t i = index * (type_ == PrimType::LINESTRIP_ADJ ? 1 : size);
        return {{i, i + 1, i + 2, i + 3, i + 4, i + 5}, size};
    }
    // A geometry shader gets the odd triangles starting from their earliest vertex, which is not OpenGL's
    // order.
    const uint32_t i = 2 * index;
    const uint32_t before = index ? i - 2 : 1;
    const uint32_t after = index + 1 == count(run_length) ? i + 5 : i + 6;
    if (index % 2)
        return {{i, i + 3, i + 4, after, i + 2, before}, 6};
    return {{i, before, i + 2, after, i + 4, i + 3}, 6};
}

} // namespace tepui::amd::sim
