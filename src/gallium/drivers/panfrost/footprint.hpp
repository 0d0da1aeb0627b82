// A pass loads and stores every tile that its draws might touch, and a scissor says little about that for a
// window or a sprite. So the CPU finds where a draw of a few vertices lands, if its position is plain
// arithmetic.
#pragma once

#include "compiler/nir/instr.hpp"
#include "gallium/pipe/state.hpp"

#include <vector>

namespace tepui::nir {
struct Shader;
}

namespace tepui::panfrost {

// Instructions whose sources are earlier ones, counted from 1. The last stores the position.
using PositionFormula = std::vector<nir::Instr>;

// Empty unless the position is a short sum of products of attributes and uniforms.
PositionFormula position_formula(const nir::Shader& vertex);

// The part of `visible` that holds every triangle between those vertices; all of it, if that can't be told.
pipe::Rect footprint(const PositionFormula& formula, const pipe::State& state, uint32_t first_vertex,
                     uint32_t vertices, const pipe::Rect& visible);

} // namespace tepui::panfrost
