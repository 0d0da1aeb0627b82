// The back end's IR: machine instructions and a few pseudo-instructions in SSA form, over two flow graphs.
//
// Every temporary is one register (a lane mask of a 64-lane wave is a pair). There are no vectors: an
// instruction asks for a *run* of sources in consecutive registers, and its results are always one. SCC never
// lives from one instruction to the next, because a select or a branch includes its test.
//
// SGPRs follow the *linear* graph, which is the path of the wave. VGPRs follow the *logical* graph, which is
// the path of one lane. So most tables here are indexed by bank.
#pragma once

#include "amd/compiler/compiler.hpp"
#include "amd/hw/instruction.hpp"
#include "util/arena.hpp"
#include "util/flags.hpp"

#include <cassert>

namespace tepui::amd::compiler {

using Reg = amd::Operand;
using TempId = uint32_t; // 0 is none
using BlockId = uint32_t;
inline constexpr BlockId no_block = UINT32_MAX;

enum Bank : uint8_t { scalar, vector };
inline constexpr std::array<Bank, 2> banks = {scalar, vector};
template <class T>
using ByBank = std::array<T, 2>;

inline constexpr unsigned all_vgprs = 256;
inline constexpr unsigned all_sgprs = 100; // those that the allocator hands out, besides VCC
inline constexpr Reg spare_sgprs = 100;    // a pair for use within one pseudo-instruction
inline constexpr Reg live_lanes =
    102; // the pixels that are covered and not discarded; the vertices to stream
inline constexpr Reg discarded_lanes = 104;

// A merged wave's SGPRs, which come before the user's.
enum MergedSgpr : uint8_t {
    merged_ring_offset = 2,
    merged_wave_info,
    merged_scratch_offset = 5,
    merged_sgprs = 8
};

// Where a word that the driver supplies comes from: a Table, a vertex shader's first user SGPRs, or a
// uniform buffer.
inline constexpr unsigned draw_source = table_count;
inline constexpr unsigned first_buffer_source = 16;
// From this index on, a table's words are those of its address or descriptor.
inline constexpr uint32_t handle_word = 0xfffff0;

// A source or a result.
struct Value {
    struct Is { // GCC 12 can't initialise a bit field of a scoped enumeration
        enum Type : uint8_t {
            undef,
            temp,
            constant,
            word,  // of a table; it acts as an SGPR until place_tables() gives it one
            fixed, // a register that the allocator doesn't manage, such as EXEC
        };
    };

    uint32_t bits = 0; // a temporary's id, a constant, or a word's source and index
    Reg reg = 0;
    Is::Type is : 3 = Is::undef;
    Bank bank : 1 = scalar;
    bool wide : 1 = false; // a pair of SGPRs
    bool neg : 1 = false;  // of a lane mask: its complement
    bool abs : 1 = false;
    bool dies : 1 = false; // a temporary's last use (marked once in an instruction), or an unused result
    bool high : 1 = false; // a 16-bit value in the upper half
    uint8_t run : 7 = 0;   // how many sources from this one on must be in consecutive registers

    static constexpr Value constant(uint32_t bits) { return {.bits = bits, .is = Is::constant}; }
    static constexpr Value real(float value) { return constant(std::bit_cast<uint32_t>(value)); }
    static constexpr Value fixed(Reg reg) { return {.bits = reg, .reg = reg, .is = Is::fixed}; }
    static constexpr Value word(unsigned source, uint32_t index) {
        return {.bits = source << 24 | index, .is = Is::word};
    }
    static constexpr Value word(Table table, uint32_t index) { return word(unsigned(table), index); }

    bool is_undef() const { return is == Is::undef; }
    bool is_temp() const { return is == Is::temp; }
    bool is_temp(Bank of) const { return is == Is::temp && bank == of; }
    bool is_vgpr() const { return is_temp(vector); }
    bool is_constant() const { return is == Is::constant; }
    bool is_constant(uint32_t value) const { return is == Is::constant && bits == value; }
    bool is_real(float value) const { return is_constant(std::bit_cast<uint32_t>(value)); }
    bool is_literal() const { return is_constant() && operand::constant(bits) == operand::literal; }
    bool is_modified() const { return neg || abs; }
    unsigned size() const { return 1 + wide; }
    bool same_register(Value other) const { return is == other.is && bits == other.bits; }
    bool operator==(Value other) const {
        return same_register(other) && neg == other.neg && abs == other.abs && high == other.high;
    }

    Value unmodified() const {
        Value plain = *this;
        plain.neg = plain.abs = false;
        return plain;
    }
    // As floats.
    Value negated() const {
        Value result = *this;
        result.neg = !neg;
        return is_constant() ? constant(bits ^ 0x80000000) : result;
    }
    Value absolute() const {
        Value result = unmodified();
        result.abs = true;
        return is_constant() ? constant(bits & 0x7fffffff) : result;
    }
    // As a lane mask.
    Value inverted() const { return is_constant() ? constant(~bits) : negated(); }
};
static_assert(sizeof(Value) == 8);

inline constexpr Value exec_mask = Value::fixed(operand::exec);

enum class Kind : uint8_t {
    alu,         // `op`, with `imm` if it is a SOPP or SOPK
    shuffle,     // a vector `op` whose first source comes from the lanes of its quad that `imm` names
    memory,      // `op`; the sources are `bases`, then `addresses`, then data; `imm` is the offset
    interpolate, // parameter `imm / 4`, channel `imm % 4`; at (i, j), or flat without sources
    exp,         // four sources, which may be undefined, to target `imm`
    select,      // op(a, b) sets SCC ? x : y

    start,        // defines the registers that a wave is launched with, and sets up its modes
    keep,         // only keeps its source in its register
    data_address, // of the constant data after the code
    phi,          // a source for each predecessor in the graph of its bank
    copy,         // parallel: result n is source n; only after allocation
    spill,        // an SGPR goes to the lane of a VGPR that `imm` names; a pair names two, in 16 bits each
    reload,

    branch,     // ends a block: taken if op(a, b) sets SCC, or if `op` is an s_cbranch that would be
    split_exec, // EXEC keeps the lanes of the source; the result is those that it lost
    swap_exec,  // EXEC becomes the source, which has none of its lanes; the result is what it was
    flip_exec,  // EXEC becomes the lanes of the source that it lacks
    discard,    // the result, a fixed mask, loses the lanes of the source; with none left the wave ends
    removed,
};

enum class Flag : uint8_t {
    exact,  // may not be fused
    clamp,  // to [0, 1]
    effect, // stays even if its results are unused, and keeps its place among memory accesses
    // Memory.
    read_only, // nothing in the shader can change what it reads
    coherent,
    indexed,
    unnormalized,
    tied,      // the result takes the register of the first word of data, which must die here
    live_only, // runs only for `live_lanes`
    // Branches.
    inverted,
    optional, // only skips code that no lane runs
    // Exports.
    compressed,
    done,
};

// Where a packed instruction's `imm` has a bit for each source of the low result, then of the high one.
inline constexpr unsigned packed_select = 0, packed_negate = 6;

using InstrFlags = Flags<Flag, uint16_t>;

// Its results and sources follow it in memory.
struct alignas(Value) Instr {
    Kind kind = Kind::alu;
    Op op = Op::s_nop;
    InstrFlags flags{};
    uint8_t omod = 0;
    uint8_t bases = 0; // the words of an address or of a descriptor, and then of any sampler
    uint8_t addresses = 0;
    uint8_t dmask = 0;
    ImageDim dim = ImageDim::d1;
    uint16_t def_count = 0;
    uint32_t src_count = 0;
    uint32_t imm = 0;

    Value* values() { return reinterpret_cast<Value*>(this + 1); }
    const Value* values() const { return reinterpret_cast<const Value*>(this + 1); }
    std::span<Value> defs() { return {values(), def_count}; }
    std::span<const Value> defs() const { return {values(), def_count}; }
    std::span<Value> srcs() { return {values() + def_count, src_count}; }
    std::span<const Value> srcs() const { return {values() + def_count, src_count}; }
    std::span<const Value> all_values() const { return {values(), def_count + src_count}; }
    Value& def() { return values()[0]; }
    Value def() const { return values()[0]; }
    Value& src(unsigned i) { return values()[def_count + i]; }
    Value src(unsigned i) const { return values()[def_count + i]; }
    unsigned first_data() const { return bases + addresses; }

    bool has(Flag flag) const { return flags.has(flag); }
    bool is_alu(Op opcode) const { return kind == Kind::alu && op == opcode; }
    Encoding encoding() const { return op_info(op).encoding; }
    bool is_vector_load() const { return kind == Kind::memory && def_count != 0 && def().bank == vector; }
    // Whether it only computes its results, all of them temporaries.
    bool is_pure() const { return def_count != 0 && def().is_temp() && !has(Flag::effect); }
    // Whether its results must avoid the registers of sources that die here.
    bool outlasts_sources(Bank bank) const {
        // A wave of 64 compares in two halves, and the second reads its SGPRs after the first has written.
        const bool compares_twice =
            kind == Kind::alu && def_count != 0 && def().wide && encoding() == Encoding::vopc;
        return bank == vector ? kind == Kind::interpolate : kind == Kind::memory || compares_twice;
    }
};

struct Temp {
    Instr* def = nullptr;
    uint32_t uses = 0; // until tables are placed
    Bank bank = scalar;
    bool wide = false;

    unsigned size() const { return 1 + wide; }
};

// Blocks are in program order, so only a loop's last block has an earlier successor. No edge of the logical
// graph is critical.
struct Block {
    static constexpr unsigned next = 0, taken = 1; // the places of linear successors

    ByBank<std::vector<Instr*>> phis;
    std::vector<Instr*> instrs;
    ByBank<std::vector<BlockId>> preds;
    ByBank<std::array<BlockId, 2>> succs{{{no_block, no_block}, {no_block, no_block}}};
    uint32_t loop_depth = 0;
    BlockId loop_last = 0; // of a loop's header: the block with the back edge

    ByBank<std::vector<TempId>> live_in; // without the phis
    ByBank<uint32_t> demand{};           // the most registers in use at once

    bool has_branch() const { return !instrs.empty() && instrs.back()->kind == Kind::branch; }
    // Before any branch.
    void append(Instr* instr) { instrs.insert(instrs.end() - has_branch(), instr); }
    unsigned pred_index(Bank bank, BlockId pred) const {
        return std::find(preds[bank].begin(), preds[bank].end(), pred) - preds[bank].begin();
    }
};

// Thrown where a shader passes a limit or a checker finds a fault; compile() reports it.
struct Failure {
    std::string reason;
};

struct Program {
    Program(nir::Stage shader_stage, Binary& result) : stage(shader_stage), binary(result) {}

    nir::Stage stage;
    Binary& binary;
    uint32_t workgroup_size = 0;
    Arena arena;
    std::vector<Block> blocks;
    std::vector<Temp> temps{1};
    std::vector<uint32_t> constant_data;

    // What the wave is launched with. SGPRs count from the last user SGPR until tables are placed,
    // but for those of a merged wave.
    std::vector<Value> arguments;
    unsigned system_sgprs = 0; // the scratch offset would follow these
    unsigned launch_vgprs = 0;
    bool interpolates = false;
    bool masks_lanes = false; // `live_lanes` starts as EXEC
    bool whole_quads = false;
    bool has_scratch = false; // the wave is launched with the ring's address and its own offset
    uint32_t lane_scratch_bytes = 0;

    ByBank<uint32_t> limits{all_sgprs, all_vgprs};
    ByBank<uint32_t> demand{};
    uint32_t allocated_vgprs = 0; // those that hold spilled SGPRs come next
    uint32_t spill_vgprs = 0;

    unsigned wave_size() const { return binary.launch.wave_size; }
    bool wide_masks() const { return wave_size() == 64; }
    bool is_merged() const { return stage == nir::Stage::geometry; }
    unsigned first_user_sgpr() const { return is_merged() ? merged_sgprs : 0; }
    // The form for this wave size of a 32-bit scalar operation on lane masks.
    Op mask_op(Op narrow) const;

    Value new_temp(Bank bank, bool wide = false) {
        temps.push_back({.bank = bank, .wide = wide});
        return value_of(temps.size() - 1);
    }
    Value value_of(TempId id) const {
        return {.bits = id, .is = Value::Is::temp, .bank = temps[id].bank, .wide = temps[id].wide};
    }
    // It has room for three sources at least, the spare ones undefined, and is in no block yet.
    Instr* new_instr(const Instr& header, std::span<const Value> defs, std::span<const Value> srcs);
    Instr* new_instr(const Instr& header, std::initializer_list<Value> defs = {},
                     std::initializer_list<Value> srcs = {}) {
        return new_instr(header, std::span(defs.begin(), defs.size()), std::span(srcs.begin(), srcs.size()));
    }
};

// Whether a vector instruction can read these: two SGPRs and literals at most, and one literal.
bool fits_constant_bus(std::span<const Value> sources);

// How many waves of 64 a SIMD holds, and the most VGPRs that allow as many as these do.
unsigned waves_for(const Program& program, unsigned vgprs);
unsigned vgprs_at_same_occupancy(const Program& program, unsigned vgprs);
inline unsigned vgpr_granule(const Program& program) {
    return program.wide_masks() ? 8 : 16;
}

std::string print(const Instr& instr);
std::string print(const Program& program);

} // namespace tepui::amd::compiler
