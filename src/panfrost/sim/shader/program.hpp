// A shader, decoded into steps as far as any path through it goes.
#pragma once

#include "panfrost/hw/bundle.hpp"
#include "panfrost/hw/descriptors.hpp"
#include "sim/texel/texel.hpp"

#include <deque>

namespace tepui::mali::sim {

struct Gpu;
using tepui::sim::Texel;

// The texture pipe's results come after the 32 registers that can be named.
inline constexpr unsigned texture_results = 32;
using Registers = std::array<Texel, texture_results + 2>;

// Up to four lanes of an arithmetic instruction.
struct Operation {
    struct Operand {
        Texel constant{};
        bool is_constant = true;
        uint8_t reg = 0;
        uint8_t bytes = 4; // of an element
        uint8_t modifier = 0;
        std::array<uint8_t, 4> elements{};
        uint16_t bytes_read = 0;
    };

    std::array<Operand, 3> sources{}; // the third is a select's condition
    Texel write_mask{};
    Texel (*compute)(const Operation&, const Registers&) = nullptr; // in the destination's layout
    uint16_t bytes_written = 0;
    Unit unit = vmul;
    AluOp op = AluOp::imov;
    uint8_t lane_bytes = 4;
    uint8_t dest = 0;
    uint8_t dest_bytes = 4;
    uint8_t dest_offset = 0; // of the first lane, in bytes
    uint8_t modifier = 0;
};

struct Step {
    Bundle bundle;
    uint64_t address = 0;
    const Step* next = nullptr; // null where the thread ends
    const Step* target = nullptr;

    std::vector<Operation> operations;
    uint8_t first_stage = 0; // how many of them are in it
    uint32_t reads = 0;      // masks of registers
    uint32_t writes = 0;
    uint16_t r1_bytes = 0; // a writeout takes its depth, stencil and target only from its own bundle
    bool waits = false;    // for the other threads of its quad or workgroup
    mutable uint64_t runs = 0;

    uint64_t next_address() const { return address + sizeof(Quadword) * quadwords_of(bundle.tag); }
    // For a fault's context.
    std::string describe() const;
};

struct Program {
    // `pointer` holds the first tag in its lowest bits.
    static const Program& at(Gpu& gpu, uint64_t pointer);

    const Step* entry() const { return steps.empty() ? nullptr : &steps.front(); }

    std::deque<Step> steps;
    bool has_barrier = false;
    bool needs_helpers = false;
};

// arithmetic.cpp
void add_operations(Step& step, Unit unit, const Alu& alu);

// rules.cpp. These throw at the first rule that is broken.
void check_bundle(const Gpu& gpu, Step& step);
void check_overlap(const Step& step);
enum class Role : uint8_t { compute, fragment, blend };
void check_state(const Program& program, const desc::RendererState& state, Role role);

} // namespace tepui::mali::sim
