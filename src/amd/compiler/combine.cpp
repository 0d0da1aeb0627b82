// Merges an instruction with one that only feeds it, where the hardware has a single instruction for both,
// and removes what is then unused.
#include "amd/compiler/passes.hpp"

#include <ranges>

namespace tepui::amd::compiler {
namespace {

// outer(inner(a, b), c) is merged(a, b, c).
struct Merger {
    Op outer, inner, merged;
    bool swaps = false;       // a and b
    bool second_only = false; // the outer sources don't commute
};

constexpr std::array mergers = std::to_array<Merger>({
    {Op::v_min_f32, Op::v_min_f32, Op::v_min3_f32},
    {Op::v_max_f32, Op::v_max_f32, Op::v_max3_f32},
    {Op::v_min_i32, Op::v_min_i32, Op::v_min3_i32},
    {Op::v_max_i32, Op::v_max_i32, Op::v_max3_i32},
    {Op::v_min_u32, Op::v_min_u32, Op::v_min3_u32},
    {Op::v_max_u32, Op::v_max_u32, Op::v_max3_u32},
    {Op::v_add_nc_u32, Op::v_lshlrev_b32, Op::v_lshl_add_u32, true},
    {Op::v_add_nc_u32, Op::v_mul_u32_u24, Op::v_mad_u32_u24},
    {Op::v_add_nc_u32, Op::v_add_nc_u32, Op::v_add3_u32},
    {Op::v_add_nc_u32, Op::v_xor_b32, Op::v_xad_u32},
    {Op::v_lshlrev_b32, Op::v_add_nc_u32, Op::v_add_lshl_u32, false, true},
    {Op::v_or_b32, Op::v_lshlrev_b32, Op::v_lshl_or_b32, true},
    {Op::v_or_b32, Op::v_and_b32, Op::v_and_or_b32},
    {Op::v_or_b32, Op::v_or_b32, Op::v_or3_b32},
    {Op::v_xor_b32, Op::v_xor_b32, Op::v_xor3_b32},
});

constexpr unsigned max_chain = 16;

bool is_unscaled(const Instr& instr) {
    return instr.omod == 0 && !instr.has(Flag::clamp);
}
bool is_fusable(const Instr* instr, Op op) {
    return instr && instr->is_alu(op) && is_unscaled(*instr) && !instr->has(Flag::exact);
}

class Combiner {
public:
    explicit Combiner(Program& program) : program_(program), notes_(program.temps.size()) {}

    void run() {
        remove_unused();
        for (const Block& block : program_.blocks)
            for (const Instr* instr : block.instrs)
                for (const Value source :
                     is_fusable(instr, Op::v_add_f32) ? instr->srcs() : std::span<const Value>())
                    notes_[source.is_temp() ? source.bits : 0].sums++;
        for (Block& block : program_.blocks) {
            block_start_ = clock_ + 1;
            out_.reserve(block.instrs.size());
            for (Instr* instr : block.instrs) {
                if (instr->kind == Kind::alu && instr->is_pure())
                    combine(*instr);
                put(instr);
            }
            block.instrs.swap(out_);
            out_.clear();
        }
        remove_unused();
    }

private:
    struct Note {
        uint32_t sums = 0; // uses by additions that may fuse
        uint32_t time = 0; // when it is defined
    };

    void put(Instr* instr) {
        out_.push_back(instr);
        ++clock_;
        for (const Value def : instr->defs())
            notes_[def.is_temp() ? def.bits : 0].time = clock_;
    }

    void count(Value value, int change) {
        if (value.is_temp())
            program_.temps[value.bits].uses += change;
    }
    void remove(Instr& instr) {
        for (const Value source : instr.srcs())
            count(source, -1);
        instr.kind = Kind::removed;
    }

    void remove_unused() {
        const auto is_unused = [&](Value def) { return program_.temps[def.bits].uses == 0; };
        for (Block& block : std::views::reverse(program_.blocks)) {
            for (std::vector<Instr*>* list : {&block.instrs, &block.phis[scalar], &block.phis[vector]}) {
                for (Instr* instr : std::views::reverse(*list))
                    if (instr->kind != Kind::removed && instr->is_pure() &&
                        std::ranges::all_of(instr->defs(), is_unused))
                        remove(*instr);
                std::erase_if(*list, [](const Instr* instr) { return instr->kind == Kind::removed; });
            }
        }
    }

    Instr* def_of(Value value) const { return value.is_temp() ? program_.temps[value.bits].def : nullptr; }
    // The ALU instruction that computes a value for one use.
    Instr* feeder(Value value) const {
        Instr* def = def_of(value);
        return def && def->kind == Kind::alu && def->is_pure() && program_.temps[value.bits].uses == 1
                   ? def
                   : nullptr;
    }

    // Returns false, and changes nothing, if a vector instruction can't read these.
    bool rewrite(Instr& instr, Op op, std::initializer_list<Value> sources) {
        if (!fits_constant_bus(sources))
            return false;
        const std::array old = {instr.src(0), instr.src(1), instr.src_count > 2 ? instr.src(2) : Value()};
        instr.op = op;
        instr.src_count = 0;
        for (const Value source : sources)
            count(instr.src(instr.src_count++) = source, 1);
        for (const Value source : old) {
            count(source, -1);
            if (Instr* def = def_of(source);
                def && def->kind == Kind::alu && def->is_pure() && program_.temps[source.bits].uses == 0)
                remove(*def);
        }
        return true;
    }

    // `instr` goes, and its feeder defines its result.
    void hand_over(Instr& instr, Instr& feeder) {
        remove(instr);
        feeder.def() = instr.def();
        program_.temps[instr.def().bits].def = &feeder;
    }

    void combine(Instr& instr) {
        switch (instr.op) {
        case Op::v_add_f32: return fuse(instr);
        case Op::v_mul_f32: return fold_factor(instr);
        case Op::v_cvt_i32_f32:
            if (const Instr* floor = feeder(instr.src(0));
                is_fusable(floor, Op::v_floor_f32) && !instr.src(0).is_modified())
                rewrite(instr, Op::v_cvt_flr_i32_f32, {floor->src(0)});
            return;
        case Op::s_add_i32: return fold_scalar_shift(instr);
        default:
            if (instr.encoding() == Encoding::vop2 && !merge(instr))
                find_median(instr);
        }
    }

    bool merge(Instr& instr) {
        for (const Merger& merger : mergers) {
            for (unsigned side = merger.second_only; merger.outer == instr.op && side < 2; ++side) {
                const Instr* inner = feeder(instr.src(side));
                if (inner && inner->op == merger.inner && is_unscaled(*inner) &&
                    !instr.src(side).is_modified() &&
                    rewrite(instr, merger.merged,
                            {inner->src(merger.swaps), inner->src(!merger.swaps), instr.src(!side)}))
                    return true;
            }
        }
        return false;
    }

    // min(high, max(low, x)), with constant bounds in order.
    void find_median(Instr& instr) {
        const Instr* inner = feeder(instr.src(1));
        if (!inner || inner->op != Op(unsigned(instr.op) + 1) || !is_unscaled(*inner) ||
            instr.src(1).is_modified() || !instr.src(0).is_constant() || !inner->src(0).is_constant())
            return;
        const uint32_t low = inner->src(0).bits;
        const uint32_t high = instr.src(0).bits;
        const auto clamp = [&](Op op) { rewrite(instr, op, {inner->src(1), inner->src(0), instr.src(0)}); };
        if (instr.op == Op::v_min_f32 && std::bit_cast<float>(low) <= std::bit_cast<float>(high))
            clamp(Op::v_med3_f32);
        else if (instr.op == Op::v_min_i32 && int32_t(low) <= int32_t(high))
            clamp(Op::v_med3_i32);
        else if (instr.op == Op::v_min_u32 && low <= high)
            clamp(Op::v_med3_u32);
    }

    void fold_scalar_shift(Instr& instr) {
        for (const unsigned side : {0, 1}) {
            const Instr* shift = feeder(instr.src(side));
            if (shift && shift->op == Op::s_lshl_b32 && shift->src(1).is_constant() &&
                shift->src(1).bits - 1 < 4 &&
                rewrite(instr, Op(unsigned(Op::s_lshl1_add_u32) + shift->src(1).bits - 1),
                        {shift->src(0), instr.src(!side)}))
                return;
        }
    }

    // A product with other uses is worth fusing only if they all fuse. One with no other is the first choice.
    void fuse(Instr& sum) {
        if (sum.has(Flag::exact))
            return;
        for (const bool shared : {false, true}) {
            for (const unsigned side : {1, 0}) {
                const Value term = sum.src(side);
                const Instr* product = shared ? def_of(term) : feeder(term);
                if (!is_fusable(product, Op::v_mul_f32) ||
                    notes_[term.bits].sums < program_.temps[term.bits].uses)
                    continue;
                const Value a = term.abs ? product->src(0).absolute() : product->src(0);
                const Value b = term.abs ? product->src(1).absolute() : product->src(1);
                if (rewrite(sum, Op::v_fma_f32, {term.neg ? a.negated() : a, b, sum.src(!side)}))
                    return;
            }
        }
        if (!fuse_into_chain(sum, 1))
            fuse_into_chain(sum, 0);
    }

    // fma(a, b, ... c * d) + x starts from fma(c, d, x) instead. If x comes later, the chain moves here.
    bool fuse_into_chain(Instr& sum, unsigned side) {
        const Value term = sum.src(side);
        const Value addend = sum.src(!side);
        std::array<Instr*, max_chain> chain{feeder(term)};
        unsigned length = 1;
        for (; length < max_chain && is_fusable(chain[length - 1], Op::v_fma_f32) &&
               !chain[length - 1]->src(2).is_modified();
             ++length)
            chain[length] = feeder(chain[length - 1]->src(2));
        Instr* head = chain[length - 1];
        if (length == 1 || term.abs || !is_fusable(head, Op::v_mul_f32) ||
            notes_[head->def().bits].time < block_start_ ||
            !rewrite(*head, Op::v_fma_f32, {head->src(0), head->src(1), addend}))
            return false;

        const bool moves = addend.is_temp() && notes_[addend.bits].time > notes_[head->def().bits].time;
        for (Instr*& link : std::views::reverse(std::span(chain).first(length))) {
            if (term.neg)
                link->src(0) = link->src(0).negated();
            if (moves) {
                Instr* old = std::exchange(link, program_.new_instr(*link, link->defs(), link->srcs()));
                remove(*old);
                put(link);
            }
        }
        hand_over(sum, *chain[0]);
        return true;
    }

    // A product by a constant, perhaps clamped, may be a modifier of the instruction before.
    void fold_factor(Instr& instr) {
        const Value factor = instr.src(0);
        const Value source = instr.src(1);
        Instr* inner = feeder(source);
        if (!instr.has(Flag::exact) && is_unscaled(instr) &&
            (select_factor(instr, 0) || select_factor(instr, 1)))
            return;
        if (!inner || !factor.is_constant() || source.abs || op_info(inner->op).dst != Type::f32 ||
            inner->has(Flag::clamp))
            return;
        const bool negates = source.neg != bool(factor.bits >> 31);
        const bool inexact = !instr.has(Flag::exact) && !inner->has(Flag::exact);
        const Value size = factor.absolute();
        const unsigned omod = size.is_real(2) ? 1 : size.is_real(4) ? 2 : size.is_real(0.5F) ? 3 : 0;
        if (omod != 0 ? !inexact || inner->omod != 0 || notes_[instr.def().bits].sums != 0 : !size.is_real(1))
            return;
        if (negates && !(inexact && negate(*inner)))
            return;
        inner->omod |= omod;
        inner->flags.set(Flag::clamp, instr.has(Flag::clamp));
        hand_over(instr, *inner);
    }

    static bool negate(Instr& instr) {
        if (instr.op != Op::v_mul_f32 && instr.op != Op::v_add_f32 && instr.op != Op::v_fma_f32)
            return false;
        std::array sources = {instr.src(0).negated(), instr.src(1), instr.src(2)};
        if (instr.op != Op::v_mul_f32)
            sources[instr.src_count - 1] = sources[instr.src_count - 1].negated();
        const auto negated = std::span(sources).first(instr.src_count);
        if (fits_constant_bus(negated))
            std::ranges::copy(negated, instr.srcs().begin());
        return fits_constant_bus(negated);
    }

    // x times 0 or 1 is a selection.
    bool select_factor(Instr& instr, unsigned side) {
        const Instr* choice = feeder(instr.src(side));
        if (!choice || choice->op != Op::v_cndmask_b32 || instr.src(side).is_modified())
            return false;
        const bool one_if_true = choice->src(1).is_real(1);
        if (!choice->src(one_if_true).is_real(1) || !choice->src(!one_if_true).is_real(0))
            return false;
        const Value x = instr.src(!side);
        return rewrite(instr, Op::v_cndmask_b32,
                       {one_if_true ? Value::real(0) : x, one_if_true ? x : Value::real(0), choice->src(2)});
    }

    Program& program_;
    std::vector<Note> notes_; // by temporary
    std::vector<Instr*> out_;
    uint32_t clock_ = 0;
    uint32_t block_start_ = 0;
};

} // namespace

void combine(Program& program) {
    Combiner(program).run();
}

} // namespace tepui::amd::compiler
