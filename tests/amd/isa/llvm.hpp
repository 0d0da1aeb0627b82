// LLVM's assembler and disassembler, as an independent reading of the instruction set.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace tepui::amd::llvm {

using Code = std::vector<uint32_t>;

// These throw std::runtime_error if llvm-mc fails.
Code assemble(const std::string& source, unsigned wave_size);
// The text of each instruction; empty for those that LLVM rejects.
std::vector<std::string> disassemble(const std::vector<Code>& instructions, unsigned wave_size);

// A line for each of the instructions that Tepui and LLVM print differently.
std::string disagreements(const std::vector<Code>& instructions, unsigned wave_size);

} // namespace tepui::amd::llvm
