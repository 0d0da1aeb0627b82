// The passes, in the order that they run.
#pragma once

#include "compiler/nir/builder.hpp"
#include "panfrost/midgard/liveness.hpp"

namespace tepui::mali::compiler {

// On the shared IR. After prepare(), memory and texture operations have the meanings below.
//
//   load_ssbo, store_ssbo, atomic_ssbo   the offset is in bounds; the address is the slot's DriverValue
//   load_shared, store_shared            likewise in bounds; with `stack_slot`, they reach the thread's stack
//   tex_grad, tex_size                   are gone
//   image_*                              the coordinate is two words of 16-bit numbers
//   store_output                         comes once for each slot, from x on, at the end
inline constexpr uint8_t stack_slot = 1;
void prepare(nir::Shader& shader, const Options& options, Binary& binary);
uint32_t word_of(Uniforms& uniforms, DriverValue value, unsigned slot = 0);
// In operations that the hardware has; none if it has this one.
nir::Value expand_arithmetic(nir::Builder& b, const nir::Instr& instr);

Program select_instructions(const nir::Shader& shader, const Options& options, Binary& binary);
void remove_dead_code(Program& program);
// Gives the two sides of a move the same cells, where they can share them.
void coalesce(Program& program);
void simplify_branches(Program& program);

// Pushes the most used words into at most that many registers, and loads the others where they are used.
void place_uniforms(Program& program, Uniforms& uniforms, unsigned registers);
// Moves a little work from after conditional branches to before them.
void speculate(Program& program);
// Orders each block so that few cells are live. Returns the most that then are.
unsigned order_for_pressure(Program& program, const Liveness& liveness);
// Lowers the pressure towards `cells`, by loading again what can be, and then if allowed through the stack.
void spill(Program& program, unsigned cells, bool uses_stack);
// Gives the other pipes their registers, r26 to r29.
void bind_pipes(Program& program, const Model& model);
// Forms bundles, and moves nothing that would make more than `cells` live. With 0, nothing shares a bundle.
void schedule(Program& program, const Liveness& liveness, unsigned cells);

// By temporary, four times its register plus its lane.
using Places = std::vector<uint8_t>;
std::optional<Places> allocate_registers(const Program& program, const Liveness& liveness,
                                         unsigned registers);
// Throws unless each source's lane holds its cell.
void check_allocation(const Program& program, const Places& places);
void emit(const Program& program, const Places& places, const Model& model, nir::Stage stage, Binary& binary);

} // namespace tepui::mali::compiler
