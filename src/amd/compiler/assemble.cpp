// Lays out the blocks and fills in the distances between them. A branch that can't reach its target becomes
// a computed jump, and the program is written again.
#include "amd/compiler/emitter.hpp"
#include "amd/compiler/passes.hpp"

#include "util/bits.hpp"

namespace tepui::amd::compiler {
namespace {

constexpr size_t cache_line_dwords = 16;
constexpr size_t prefetched_lines = 3; // past the last instruction

class Assembler {
public:
    explicit Assembler(Program& program)
        : program_(program), early_end_(program.blocks.size()), starts_(early_end_ + 1) {
        // Blocks that simplification bypassed are left out.
        std::vector<bool> reached(early_end_);
        for (std::vector<BlockId> stack{0}; !stack.empty();) {
            const BlockId id = stack.back();
            stack.pop_back();
            if (id == no_block || reached[id])
                continue;
            reached[id] = true;
            stack.insert(stack.end(), program.blocks[id].succs[scalar].begin(),
                         program.blocks[id].succs[scalar].end());
        }
        for (BlockId id = 0; id < early_end_; ++id)
            if (reached[id])
                layout_.push_back(id);
    }

    // Returns false if some branches must be made long.
    bool write() {
        Emitter out(program_);
        out.code.reserve(2 * program_.temps.size() + 5 * cache_line_dwords + program_.constant_data.size());
        jump_count_ = 0;
        for (size_t i = 0; i < layout_.size(); ++i)
            write_block(out, layout_[i], i + 1 < layout_.size() ? layout_[i + 1] : no_block);
        starts_[early_end_] = out.code.size();
        if (std::ranges::count(jumps_, early_end_, &Jump::target) != 0)
            out.emit_early_end();
        if (!link(out.code))
            return false;

        Binary& binary = program_.binary;
        binary.statistics.instructions = out.instructions;
        binary.statistics.code_bytes = 4 * out.code.size();
        out.emit_plain(Op::s_code_end);
        out.code.resize(align_up(out.code.size() - 1, cache_line_dwords) +
                            prefetched_lines * cache_line_dwords,
                        out.code.back());
        for (const size_t at : out.data_offsets)
            out.code[at] = 4 * (out.code.size() - (at - 1));
        out.code.insert(out.code.end(), program_.constant_data.begin(), program_.constant_data.end());
        out.code.resize(out.code.size() + !program_.constant_data.empty()); // three words load as four
        binary.code = std::move(out.code);
        return true;
    }

private:
    struct Jump {
        size_t at = 0; // the dword with the distance
        BlockId target = 0;
        bool is_long = false;
    };

    void write_jump(Emitter& out, Op op, BlockId from, BlockId target) {
        jumps_.resize(std::max(jumps_.size(), ++jump_count_));
        Jump& jump = jumps_[jump_count_ - 1];
        jump.target = target;
        if (!jump.is_long) {
            jump.at = out.code.size();
            return out.emit_plain(op);
        }
        constexpr int32_t long_jump_dwords = 5;
        if (op != Op::s_branch)
            out.emit_plain(opposite_branch(op), long_jump_dwords);
        jump.at = out.emit_relative_address(spare_sgprs, target <= from);
        out.emit_simple(Op::s_setpc_b64, 0, Value::fixed(spare_sgprs));
    }

    void write_block(Emitter& out, BlockId id, BlockId following) {
        const Block& block = program_.blocks[id];
        auto [next, taken] = block.succs[scalar];
        starts_[id] = out.code.size();
        for (const Instr* instr : block.instrs) {
            Op jump = out.emit(*instr);
            if (instr->kind == Kind::branch && taken == following) {
                std::swap(next, taken);
                jump = opposite_branch(jump);
            }
            if (jump != Op::s_nop)
                write_jump(out, jump, id, instr->kind == Kind::branch ? taken : early_end_);
        }
        if (next != no_block && next != following)
            write_jump(out, Op::s_branch, id, next);
    }

    bool link(std::vector<uint32_t>& code) {
        bool all_reach = true;
        for (Jump& jump : jumps_) {
            const auto distance = int64_t(starts_[jump.target]) - int64_t(jump.at);
            if (jump.is_long)
                code[jump.at] = 4 * (distance + 1);
            else if (distance - 1 == int16_t(distance - 1))
                code[jump.at] |= uint16_t(distance - 1);
            else
                all_reach = !(jump.is_long = true);
        }
        return all_reach;
    }

    Program& program_;
    BlockId early_end_;
    std::vector<size_t> starts_; // by block
    std::vector<BlockId> layout_;
    std::vector<Jump> jumps_;
    size_t jump_count_ = 0;
};

} // namespace

void assemble(Program& program) {
    for (Assembler assembler(program); !assembler.write();)
        continue;
}

} // namespace tepui::amd::compiler
