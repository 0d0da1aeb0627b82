// For a back end that narrows values by itself, in place of the pass.
#pragma once

#include "compiler/nir/shader.hpp"

namespace tepui::nir {

// By id: the results for which 16 bits are both allowed and safe.
std::vector<bool> find_narrow_instrs(const Function& function);

} // namespace tepui::nir
