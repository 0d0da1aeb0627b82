// The machine IR. Its unit is the cell, one 32-bit component. Any lane of a register can hold any cell, since
// every result has a mask and every source a swizzle; but the cells of one operand must share a register.
#pragma once

#include "panfrost/midgard/compiler.hpp"

#include <algorithm>
#include <stdexcept>

namespace tepui::mali::compiler {

// Numbered as the registers that arithmetic reads, with the texture pipe's results after them.
inline constexpr unsigned texture_results = 32;

inline constexpr unsigned fixed_work_cells = 12;

// Masks of units.
inline constexpr unsigned first_stage = 1 << vmul | 1 << sadd,
                          second_stage = 1 << vadd | 1 << smul | 1 << lut;

constexpr bool is_table(AluOp op) {
    return op >= AluOp::frcp;
}

class Cell {
public:
    // A temporary may be written several times. A uniform is a word of the Uniforms that has no register yet.
    // Piped cells come in fours, for an operand that is to have one of another pipe's registers.
    enum Kind : uint8_t { none, temporary, fixed, uniform, constant, piped };

    constexpr Cell() = default;
    constexpr Cell(Kind kind, uint32_t index) : word_(index << 3 | kind) {}
    static constexpr Cell in_register(unsigned number, unsigned lane) { return {fixed, 4 * number + lane}; }

    Kind kind() const { return Kind(word_ & 7); }
    uint32_t index() const { return word_ >> 3; }
    bool is_temporary() const { return kind() == temporary; }
    // The hardware passes some values in r0 to r2.
    bool is_fixed_work() const { return kind() == fixed && index() < fixed_work_cells; }
    explicit operator bool() const { return word_ != 0; }
    bool operator==(const Cell&) const = default;

private:
    uint32_t word_ = 0;
};
using Cells = std::array<Cell, 4>;

// Of a mask of four lanes. Arm's scalar unit has no instruction that counts bits.
constexpr unsigned lane_count(unsigned lanes) {
    return 0x4332'3221'3221'2110 >> 4 * lanes & 7;
}

// Those in a mask of four, lowest first.
class EachLane {
public:
    constexpr explicit EachLane(unsigned mask) : mask_(mask) {}

    constexpr EachLane begin() const { return *this; }
    constexpr EachLane end() const { return EachLane(0); }
    constexpr unsigned operator*() const { return 0x1213'1210 >> 2 * mask_ & 3; }
    constexpr void operator++() { mask_ &= mask_ - 1; }
    constexpr bool operator==(const EachLane&) const = default;

private:
    unsigned mask_;
};

// A mask.
[[gnu::always_inline]] inline unsigned lanes_of(const Cells& cells) {
    return bool(cells[0]) | bool(cells[1]) << 1 | bool(cells[2]) << 2 | bool(cells[3]) << 3;
}
[[gnu::always_inline]] inline Cell first_of(const Cells& cells) {
    return cells[0] ? cells[0] : cells[1] ? cells[1] : cells[2] ? cells[2] : cells[3];
}
[[gnu::always_inline]] inline Cells keep_lanes(const Cells& cells, unsigned lanes) {
    return {lanes & 1 ? cells[0] : Cell(), lanes & 2 ? cells[1] : Cell(), lanes & 4 ? cells[2] : Cell(),
            lanes & 8 ? cells[3] : Cell()};
}
Cells whole_register(unsigned number);
Cells splat(Cell cell, unsigned lanes = 15);

enum class Pipe : uint8_t { alu, memory, texture };
// How an instruction may move past others, besides by its cells.
enum class Order : uint8_t { free, reads, writes };

struct Instr {
    enum Form : uint8_t {
        plain,
        select,        // with the test in the bundle's first stage
        pack_halves,   // two lanes to one
        unpack_halves, // one to two
        writeout,      // of r0, which its own bundle must write
        branch,        // ends its block
        discard,
    };
    // Of the load and store pipe: data, and then in one register a 64-bit base, an index and an atomic's
    // data. Of the texture pipe: coordinates, and then three offsets and a level.
    enum Source : uint8_t {
        data = 0,
        address = 1,
        coordinates = 0,
        extras = 1,
        test_a = 2,
        test_b,
        color = 0,
        whole_color = 1, // in its place, if it has to be in one register
        depth = 2,       // and stencil, in the next lane
        second_color,
    };

    Pipe pipe = Pipe::alu;
    Form form = plain;
    Order order = Order::free;
    Cells dest{};
    // Lane for lane with the result, unless the operation is across lanes.
    std::array<Cells, 4> sources{};
    std::array<uint8_t, 4> source_modifiers{};

    AluOp op = AluOp::imov;
    AluOp test = AluOp::imov; // gives the condition
    uint8_t clamp = 0;
    bool is_relaxed = false; // 16 bits are enough for its result
    Branch::Condition when = Branch::always;
    uint32_t target = 0; // a block; or for a writeout, what r1.z gets if it isn't zero
    MemoryWord memory{};
    TextureWord texture{};

    // From route_operands.
    static constexpr uint32_t added = ~0U;
    uint32_t origin = added; // its place in the block before then
    bool joins_next = false; // it fills an operand of one of the next, or its result is moved by the next

    // From the scheduler.
    Unit unit = vmul, test_unit = sadd;
    uint32_t bundle = 0;
    // Positions on the line along which cells are live.
    uint32_t reads_at = 0, writes_at = 0;

    bool is_alu() const { return pipe == Pipe::alu; }
    bool is_move() const { return is_alu() && form == plain && op == AluOp::imov; }
    bool is_lane_for_lane() const { return is_alu() && form <= select && !info(op).reduces; }
    // The lanes of r1 that a writeout fills.
    unsigned writeout_lanes() const { return lanes_of(sources[depth]) | (target != 0 ? 4 : 0) | 8; }
    // Those that write them.
    unsigned writeout_units() const {
        return 1 << smul | (target != 0 ? 1 << sadd : 0) | (first_of(sources[depth]) ? 1 << vadd : 0);
    }
    // A mask of those that can run it.
    [[gnu::always_inline]] unsigned units() const {
        if (!is_alu() || form >= writeout)
            return is_alu() ? 1 << smul : 0;
        const bool is_scalar = form <= select && lane_count(lanes_of(dest)) == 1;
        return info(op).units & (is_scalar ? ~0U : 1 << vmul | 1 << vadd | 1 << lut) &
               (form == plain ? ~0U : second_stage);
    }
    unsigned source_count() const { return form == plain ? 2 : 4; }
    bool is_jump() const { return form == branch && when == Branch::always; }
    bool has_effect() const { return order == Order::writes || form == branch || !first_of(dest); }
    // It needs no register and always gives the same.
    bool is_repeatable() const;
    // Its result can't be swizzled.
    bool keeps_lanes() const { return pipe == Pipe::memory && memory.op() == MemoryOp::cubemap; }
    // The 16 bits that can stand for the second source of the operation or of the test.
    std::optional<uint16_t> immediate(std::span<const uint32_t> constants, unsigned source) const;

    template <class Visit>
    void for_each_source(Visit visit) const {
        for (unsigned index = 0; index < source_count(); ++index)
            for_each_temporary(sources[index], visit);
    }
    template <class Visit>
    void for_each_dest(Visit visit) const {
        for_each_temporary(dest, visit);
    }

private:
    template <class Visit>
    static void for_each_temporary(const Cells& cells, Visit& visit) {
#pragma GCC unroll 4
        for (const Cell cell : cells) {
            if (cell.is_temporary())
                visit(cell.index());
        }
    }
};

Instr move(const Cells& dest, const Cells& source);
// For all but the forms with an address, which set a base.
Instr memory_access(MemoryOp op, int32_t offset = 0, unsigned base = MemoryWord::zero);
Instr load_uniform(unsigned buffer, uint32_t byte_offset, const Cells& dest);
MemoryOp sized(MemoryOp of_32_bits, unsigned lanes);

// The 128 bits of constants that one bundle can hold.
struct ConstantPool {
    Quadword words{};
    unsigned count = 0;

    // Leaves the pool in disorder if it returns false.
    bool add(const Instr& instr, std::span<const uint32_t> constants);
    bool add(uint32_t word);
    unsigned lane_of(uint32_t word) const {
        return words[0] == word ? 0 : words[1] == word ? 1 : words[2] == word ? 2 : words[3] == word ? 3 : 4;
    }
};

// Control falls into the next block unless the last instruction jumps.
struct Block {
    std::vector<Instr> instrs;
    uint32_t begins_at = 0, ends_at = 0;
    uint8_t loop_depth = 0;

    bool ends_in_branch() const { return !instrs.empty() && instrs.back().form == Instr::branch; }
    void drop_blanks(); // moves of nothing
    bool falls_through() const { return instrs.empty() || !instrs.back().is_jump(); }
};

struct Program {
    std::vector<Block> blocks; // the last is empty, and ends the shader
    std::vector<uint32_t> constants;
    std::vector<uint8_t> fills; // by piped operand: how many instructions write it
    uint32_t temporaries = 0;
    uint32_t stack_bytes = 0;
    uint32_t spills = 0;
    uint8_t clobbered = 0; // registers, by each writeout but the last
    bool is_blend = false; // r1.w holds its return address

    Cells fresh(unsigned lanes);
    size_t length() const;
    Program without_code() const;
    // Gives each instruction positions of its own, in the order of the code.
    void number();
};

// The sets of temporaries that must share a register. None has more than four.
class Groups {
public:
    explicit Groups(const Program& program);

    // Each is named by one of its cells.
    uint32_t of(uint32_t cell) const { return group_[cell]; }
    uint32_t next(uint32_t cell) const { return next_[cell]; } // round a ring
    unsigned size(uint32_t cell) const;
    void join(uint32_t a, uint32_t b);
    void remove(uint32_t cell);

private:
    std::vector<uint32_t> group_, next_;
};

// How often each temporary is written, and by how many lanes of sources it is read.
struct Counts {
    explicit Counts(const Program& program);

    std::vector<uint32_t> writes, reads;
};

struct Refusal : std::runtime_error {
    using runtime_error::runtime_error;
};

} // namespace tepui::mali::compiler
