// For a rasteriser that clips to the view volume alone, and always corrects for perspective. The fragment
// shader discards what a clip distance cuts off, and a varying without perspective travels multiplied by w.
#pragma once

#include "compiler/nir/shader.hpp"

namespace tepui::aux {

bool has_plain_varyings(const nir::ShaderInfo& vertex, const nir::ShaderInfo& fragment);
void make_varyings_plain(nir::Shader& vertex, nir::Shader& fragment);

} // namespace tepui::aux
