// The passes, in the order that they run.
#pragma once

#include "compiler/nir/builder.hpp"
#include "panfrost/midgard/graph.hpp"
#include "panfrost/midgard/liveness.hpp"

namespace tepui::mali::compiler {

// On the shared IR. After prepare(), memory and texture operations have the meanings below.
//
//   load_ssbo, store_ssbo, atomic_ssbo   the offset is in bounds; the address is the slot's DriverValue
//   load_shared, store_shared            likewise in bounds; with `stack_slot`, they reach the thread's stack
//   tex_grad, tex_size                   are gone
//   image_*                              the coordinate is two words of 16-bit numbers
//   store_output                         comes once for each slot, from x on, at the end
//
// Arithmetic is `relaxed` only where its result may safely be kept in 16 bits.
inline constexpr uint8_t stack_slot = 1;
std::unique_ptr<nir::Shader> prepare(const nir::Shader& shader, const Options& options, Binary& binary);
uint32_t word_of(Uniforms& uniforms, DriverValue value, unsigned slot = 0);
// In operations that the hardware has; none if it has this one.
nir::Value expand_arithmetic(nir::Builder& b, const nir::Instr& instr);
// The sums of pairs that are better done by add_lane_by_lane.
std::vector<nir::Id> coordinates_to_split(const nir::Function& function);
nir::Value add_lane_by_lane(nir::Builder& b, nir::Value x, nir::Value y);

Program select_instructions(const nir::Shader& shader, const Options& options, Binary& binary);
void remove_dead_code(Program& program);
// Gives the two sides of a move the same cells, where they can share them.
void coalesce(Program& program);
void simplify_branches(Program& program);
void rotate_loops(Program& program);

// Pushes the most used words into at most that many registers, and loads the others where they are used.
void place_uniforms(Program& program, Uniforms& uniforms, unsigned registers);
// Moves a little work from after conditional branches to before them.
void speculate(Program& program);
// Lowers the pressure towards `cells`, by loading again what can be, and then if allowed through the stack.
void spill(Program& program, unsigned cells, bool uses_stack);
// Gives a colour and the other pipes' operands cells of their own. The groups and the liveness stay true.
Program route_operands(const Program& program, const Groups& groups, const Model& model, bool in_place);

// By temporary, whether it has 16 bits; or empty if none has.
using Halves = std::vector<uint8_t>;
Halves find_halves(const Program& program, const Groups& groups);

// What live values need: cells, and halves of registers for those that have several cells. Either may run out
// first. They share a number, so that one addition serves both.
using Pressure = int64_t;
constexpr Pressure pressure_of(unsigned cells, unsigned halves) {
    return Pressure{halves} << 32 | cells;
}
// Not zero if either part is above the limit's. The result has a bit for each.
constexpr uint64_t excess(Pressure pressure, Pressure limit) {
    return (uint64_t(pressure - limit) + 0x7fff'ffff'7fff'ffff) & 0x8000'0000'8000'0000;
}

// An order of each block's clusters, and what follows from it.
struct Sequence {
    struct Turn {
        uint32_t leader;
        Pressure pressure; // after it
    };
    struct Note {
        uint32_t turn = 0;                   // of a leader
        std::array<uint32_t, 4> last_read{}; // turns, by lane of its result
        uint32_t depth = 0;                  // of the longest chain that ends in it, in stages
        uint32_t gate = Graph::none;         // at most this many of the block's samples may precede it
        uint8_t cells = 0;                   // the lanes that each count as a cell
        uint8_t halves = 0;                  // the lanes that each count as half a register
        uint8_t held = 0;                    // the lanes of its result that take work registers
        bool is_elided = false; // it would move a sample's result, which is read in place instead

        Pressure weigh(unsigned lanes) const {
            return pressure_of(lane_count(lanes & cells), lane_count(lanes & halves));
        }
    };

    std::vector<Turn> turns;
    std::vector<uint32_t> ends; // of each block's turns
    std::vector<Note> notes;    // by node
    unsigned peak = 0;          // in cells
};
// One that keeps few cells live.
Sequence order_for_pressure(const Graph& graph, const Halves& halves, const Model& model);
// The program that was routed, in that order.
Program in_sequence(const Program& program, const Graph& graph, const Sequence& sequence);
// Forms bundles and hands out r26 to r29. It moves nothing that would make more than `cells` live; with 0,
// nothing shares a bundle.
Program schedule(const Program& program, const Graph& graph, const Sequence& sequence, const Model& model,
                 unsigned cells);

struct Place {
    uint8_t number = 0, lane = 0;
    Shrink half = Shrink::none; // for 16 bits: the half of the register in which it is that lane

    // A mask of the register's eight parts of 16 bits.
    unsigned parts() const {
        return half == Shrink::none ? 3 << 2 * lane : 1 << (lane + (half == Shrink::high ? 4 : 0));
    }
};
using Places = std::vector<Place>; // by temporary
// With halves, there may be at most eight registers.
std::optional<Places> allocate_registers(const Program& program, const Groups& groups,
                                         const Liveness& liveness, const Halves& halves, unsigned registers);
// Throws unless each source's lane holds its cell.
void check_allocation(const Program& program, const Places& places);
void emit(const Program& program, const Places& places, const Model& model, nir::Stage stage, Binary& binary);

} // namespace tepui::mali::compiler
