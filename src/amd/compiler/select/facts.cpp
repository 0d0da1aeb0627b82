// Use flows backwards and divergence forwards. Each sweep repeats while it changes what a back edge carries.
#include "amd/compiler/select/facts.hpp"

#include "util/bits.hpp"

namespace tepui::amd::compiler {
namespace {

// After this many sweeps the loops' phis are given the safe answer, which keeps the work linear.
constexpr unsigned max_sweeps = 6;

bool is_by_component(nir::Op op) {
    return op == nir::Op::phi || (nir::is_alu(op) && !nir::has_trait(op, nir::op_horizontal));
}

// The components of a result that these components of a view of it are, and the reverse.
unsigned lanes_of(nir::Value view, unsigned components) {
    unsigned lanes = 0;
    for (unsigned i = 0; i < view.components(); ++i)
        lanes |= (components >> i & 1) << view.lane(i);
    return lanes;
}
unsigned components_of(nir::Value view, unsigned lanes) {
    unsigned components = 0;
    for (unsigned i = 0; i < view.components(); ++i)
        components |= (lanes >> view.lane(i) & 1) << i;
    return components;
}

bool sweep_uses(const nir::Function& function, std::vector<Fact>& facts, bool give_up) {
    bool changed = false;
    for (nir::Id id = function.size() - 1; id > 0; --id) {
        const nir::Instr& instr = function[id];
        const unsigned used = give_up ? facts[id].used = low_bits(instr.shape.components) : facts[id].used;
        if (used == 0 && !(nir::info(instr.op).traits & (nir::op_effect | nir::op_flow)))
            continue;
        const bool by_component = is_by_component(instr.op);
        unsigned position = 0;
        for (const nir::Value source : function.sources(instr)) {
            const unsigned wanted = by_component               ? used
                                    : instr.op == nir::Op::vec ? used >> position++ & 1
                                                               : 15;
            const unsigned lanes = lanes_of(source, wanted);
            changed |= source.id() >= id && (lanes & ~facts[source.id()].used) != 0;
            facts[source.id()].used |= lanes;
        }
    }
    return changed;
}

bool is_always_divergent(const nir::Instr& instr, nir::Stage stage) {
    using enum nir::Op;
    switch (instr.op) {
    case load_system_value:
        return stage != nir::Stage::compute ||
               (nir::SystemValue{instr.io.slot} != nir::SystemValue::workgroup_id &&
                nir::SystemValue{instr.io.slot} != nir::SystemValue::num_workgroups);
    case load_deref: return false; // its variable decides
    case deref_var: return instr.deref.mode != nir::Mode::constant;
    case load_input:
    case ddx:
    case ddy: return true;
    case tex_size:
    case image_size: return false;
    default:
        return !nir::has_trait(instr.op, nir::op_numbered) ||
               nir::info(instr.op).payload == nir::Payload::tex;
    }
}

bool needs_vector_alu(nir::Op op) {
    const nir::OpInfo& info = nir::info(op);
    if (op == nir::Op::tex_size || op == nir::Op::image_size)
        return true;
    return op != nir::Op::b2f && (info.result == 'f' || info.sources[0] == 'f' || info.sources[0] == 'F');
}

class DivergenceSweep {
public:
    DivergenceSweep(const nir::Shader& shader, Facts& facts, nir::Id first_discard)
        : shader_(shader), function_(shader.main()), facts_(facts), first_discard_(first_discard) {}

    // Returns whether another sweep is needed.
    bool run(bool give_up) {
        give_up_ = give_up;
        changed_ = false;
        facts_.differentiated.clear();
        for (nir::Id id = 1; id < function_.size(); ++id) {
            const nir::Instr& instr = function_[id];
            if (nir::has_trait(instr.op, nir::op_flow))
                flow(id, instr);
            else if (instr.op == nir::Op::discard)
                last_discard_ = id;
            else if (fact(id).used != 0)
                value(id, instr);
            if (!branches_.empty() && nir::has_trait(instr.op, nir::op_derivative) && fact(id).used != 0)
                note_differentiated(instr.src[nir::is_alu(instr.op) ? 0 : nir::tex_coord]);
        }
        return changed_;
    }

private:
    struct Loop {
        nir::Id begin;
        size_t outer_branches;
        bool lanes_wait = false; // a divergent continue has been passed
    };

    Fact& fact(nir::Id id) { return facts_.by_id[id]; }

    void note_differentiated(nir::Value value) {
        for (unsigned i = 0; i < value.components(); ++i) {
            const nir::Instr& def = function_.def(value);
            facts_.differentiated.emplace_back(branches_[0],
                                               def.op == nir::Op::vec ? def.src[value.lane(i)] : value[i]);
        }
    }

    // Returns whether it learned something.
    bool value(nir::Id id, const nir::Instr& instr) {
        const bool is_phi = instr.op == nir::Op::phi;
        const bool by_component = is_by_component(instr.op);
        Fact& known = fact(id);
        known.splits |= is_phi && phis_split_;
        unsigned divergent =
            (is_phi ? known.splits || give_up_ : is_always_divergent(instr, shader_.stage())) * 15;
        unsigned in_vgprs = (needs_vector_alu(instr.op) || instr.shape.bits == 16) * 15;
        unsigned position = 0;
        for (const nir::Value source : function_.sources(instr)) {
            const auto spread = [&](unsigned lanes) {
                const unsigned components = lanes != 0 ? components_of(source, lanes) : 0;
                return by_component               ? components
                       : instr.op == nir::Op::vec ? components << position
                                                  : (components != 0) * 15;
            };
            divergent |= spread(fact(source.id()).divergent);
            if (by_component || instr.op == nir::Op::vec || nir::is_alu(instr.op))
                in_vgprs |= spread(fact(source.id()).in_vgprs);
            ++position;
        }
        in_vgprs |= divergent;
        const bool learned = (divergent & ~known.divergent) != 0 || (in_vgprs & ~known.in_vgprs) != 0;
        known.divergent |= divergent;
        known.in_vgprs |= in_vgprs;
        return learned;
    }

    void flow(nir::Id id, const nir::Instr& instr) {
        phis_split_ = false;
        switch (instr.op) {
        case nir::Op::if_begin:
            if (facts_.is_divergent(instr.src[0]))
                branches_.push_back(id);
            break;
        case nir::Op::if_end:
            phis_split_ = !branches_.empty() && branches_.back() == instr.flow.link;
            if (phis_split_)
                branches_.pop_back();
            break;
        case nir::Op::loop_begin: loops_.push_back({id, branches_.size()}); break;
        case nir::Op::loop_continue: phis_split_ = std::exchange(loops_.back().lanes_wait, false); break;
        case nir::Op::loop_end: end_loop(id, instr.flow.link); break;
        case nir::Op::jump_break:
        case nir::Op::jump_continue: jump(id, instr.op == nir::Op::jump_break); break;
        default: break;
        }
    }

    void jump(nir::Id id, bool breaks) {
        Loop& loop = loops_.back();
        if (branches_.size() == loop.outer_branches && !(breaks && loop.lanes_wait))
            return;
        fact(id).splits = true;
        for (size_t i = loop.outer_branches; i < branches_.size(); ++i)
            fact(branches_[i]).splits = true;
        if (breaks)
            fact(loop.begin).splits = true;
        else
            fact(loop.begin).split_by_continue = loop.lanes_wait = true;
    }

    void end_loop(nir::Id end, nir::Id begin) {
        loops_.pop_back();
        Fact& loop = fact(begin);
        const bool discards = last_discard_ > begin && last_discard_ < end;
        if (end < facts_.masked_end && first_discard_ < end && (loop.splits || discards))
            loop.splits = loop.sheds_discarded = facts_.any_loop_sheds = true;
        for (nir::Id phi = begin + 1; function_[phi].op == nir::Op::phi; ++phi)
            changed_ |= fact(phi).used != 0 && value(phi, function_[phi]);
        phis_split_ = loop.splits;
    }

    const nir::Shader& shader_;
    const nir::Function& function_;
    Facts& facts_;
    nir::Id first_discard_;
    nir::Id last_discard_ = 0;
    std::vector<nir::Id> branches_; // the open divergent ones
    std::vector<Loop> loops_;
    bool phis_split_ = false;
    bool give_up_ = false;
    bool changed_ = false;
};

// Returns the first discard.
nir::Id find_masked_code(const nir::Function& function, Facts& facts) {
    nir::Id first_discard = nir::max_instrs;
    unsigned depth = 0;
    bool extends = false;
    for (nir::Id id = 1; id < function.size(); ++id) {
        const nir::Op op = function[id].op;
        depth += op == nir::Op::if_begin || op == nir::Op::loop_begin;
        depth -= op == nir::Op::if_end || op == nir::Op::loop_end;
        const bool derives = nir::has_trait(op, nir::op_derivative) && facts[id].used != 0;
        facts.whole_quads |= derives;
        extends |= derives || (op == nir::Op::discard && depth > 0);
        if (op == nir::Op::discard)
            first_discard = std::min(first_discard, id);
        if (depth == 0 && std::exchange(extends, false))
            facts.masked_end = function.after_phis(id);
    }
    return first_discard;
}

} // namespace

Facts::Facts(const nir::Shader& shader) : by_id(shader.main().size()) {
    const nir::Function& function = shader.main();
    for (unsigned sweeps = 1; sweep_uses(function, by_id, sweeps > max_sweeps) && sweeps <= max_sweeps;)
        ++sweeps;
    const nir::Id first_discard =
        shader.stage() == nir::Stage::fragment ? find_masked_code(function, *this) : nir::max_instrs;
    DivergenceSweep sweep(shader, *this, first_discard);
    for (unsigned sweeps = 1; sweep.run(sweeps > max_sweeps);)
        ++sweeps;
}

} // namespace tepui::amd::compiler
