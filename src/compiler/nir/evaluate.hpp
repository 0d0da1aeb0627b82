// The arithmetic of ALU operations, shared by the constant folder and the interpreter.
#pragma once

#include "compiler/nir/instr.hpp"

namespace tepui::nir {

// The result of `instr` for sources that are already swizzled. `source_bits` is the bit size of its last
// source. The host's rounding, flushing and trapping modes have no effect, and are left as they were.
Constant evaluate(const Instr& instr, unsigned source_bits, std::span<const Constant> sources);

} // namespace tepui::nir
