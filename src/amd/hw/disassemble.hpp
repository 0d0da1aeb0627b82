// GFX10.3 instructions as text, in the syntax of LLVM's assembler.
#pragma once

#include "amd/hw/instruction.hpp"

#include <string>

namespace tepui::amd {

// Not for literals.
std::string operand_name(Operand code, unsigned dwords);
std::string export_target_name(unsigned target);
std::string to_text(const Instruction& instruction, unsigned wave_size);

// A line for each instruction. A dword that starts none is printed as `.long`.
std::string disassemble(std::span<const uint32_t> code, unsigned wave_size);

} // namespace tepui::amd
