// Structured control flow becomes blocks and changes of EXEC.
//
// Code that no lane runs is always skipped, so a uniform branch may test a mask against EXEC. A lane that
// jumps just leaves EXEC: a branch that holds such jumps joins what is left of its arms, and the loop brings
// the lane back, at its continue region or after its end.
#include "amd/compiler/select/selector.hpp"

#include "util/bits.hpp"

namespace tepui::amd::compiler {

void Selector::range(nir::Id first, nir::Id last) {
    for (nir::Id id = first; id < last && reachable_; ++id) {
        const nir::Instr& instr = f_[id];
        if (instr.op == nir::Op::if_begin || instr.op == nir::Op::loop_begin) {
            ++depth_;
            instr.op == nir::Op::if_begin ? branch(id) : loop(id);
            --depth_;
            id = f_.after_phis(f_.end_of(id)) - 1;
        } else if (instr.op == nir::Op::jump_break || instr.op == nir::Op::jump_continue) {
            jump(instr.op == nir::Op::jump_break ? loop_->exit : loop_->next, instr.flow.edge,
                 facts_[id].splits);
        } else if (facts_[id].used != 0 || nir::has_trait(instr.op, nir::op_effect) ||
                   instr.op == nir::Op::jump_return) {
            instruction(id);
        }
    }
}

template <class Visitor>
void Selector::for_each_phi_component(nir::Id marker, Visitor visit) {
    for (nir::Id phi = marker + 1; marker != 0 && phi < f_.size() && f_[phi].op == nir::Op::phi; ++phi)
        for (const unsigned component : SetBits(facts_[phi].used))
            visit(phi, component);
}

// Where lanes arrive at different times, a boolean passes through a VGPR as zero or not.
Value Selector::phi_source(nir::Id phi, unsigned component, unsigned edge) {
    if (edge == no_edge)
        return {};
    const nir::Value source = f_.sources(f_[phi])[edge];
    const Value value = values_[source.id()][source.lane(component)];
    if (f_[phi].shape.bits == 16 && !value.is_undef())
        return value.is_vgpr() && !value.high && !value.is_modified() ? value : halves_.pack({value, value});
    if (value.is_undef() || value.is_constant())
        return value;
    if (f_[phi].shape.bits == 1) {
        if (!facts_[phi].splits)
            return b_.plain_mask(value);
        const Instr* def = b_.def_of(value);
        if (!value.neg && def->is_alu(Op::v_cmp_ne_u32) && def->src(0).is_constant(0))
            return def->src(1);
        return b_.in_vgpr(b_.alu(nir::Op::b2i, value));
    }
    if (facts_[phi].in_vgprs >> component & 1)
        return b_.in_vgpr(value);
    const Value uniform = b_.in_sgpr(value);
    return uniform.is == Value::Is::word ? b_.salu(Op::s_mov_b32, uniform) : uniform;
}

// For an empty else arm. Set ahead of the branch, the sources leave that arm nothing to do.
std::vector<Value> Selector::early_phi_sources(nir::Id if_end) {
    std::vector<Value> sources;
    for_each_phi_component(if_end, [&](nir::Id phi, unsigned component) {
        const Value source = phi_source(phi, component, 1);
        const bool in_vgpr =
            f_[phi].shape.bits == 1 ? facts_[phi].splits : facts_[phi].in_vgprs >> component & 1;
        sources.push_back(in_vgpr && source.is_constant() ? b_.in_own_vgpr(source) : source);
    });
    return sources;
}

Instr* Selector::add_phi(nir::Id phi, unsigned component, std::span<const Value> sources) {
    const bool is_bool = f_[phi].shape.bits == 1;
    const Value result = is_bool && !facts_[phi].splits
                             ? b_.new_mask()
                             : program_.new_temp(facts_[phi].in_vgprs >> component & 1 ? vector : scalar);
    values_[phi][component] = result;
    return program_.blocks.back().phis[result.bank].emplace_back(
        program_.new_instr({.kind = Kind::phi}, {&result, 1}, sources));
}

// Once EXEC is right again, booleans come back from their VGPRs.
void Selector::restore_booleans(nir::Id marker) {
    for_each_phi_component(marker, [&](nir::Id phi, unsigned component) {
        if (f_[phi].shape.bits == 1 && facts_[phi].splits)
            values_[phi][component] = b_.alu(nir::Op::ine, values_[phi][component], Value::constant(0));
    });
}

void Selector::leave_logically(Join& join, unsigned edge, std::span<const Value> sources) {
    join.sources.insert(join.sources.end(), sources.begin(), sources.end());
    if (sources.empty())
        for_each_phi_component(join.marker, [&](nir::Id phi, unsigned component) {
            join.sources.push_back(phi_source(phi, component, edge));
        });
    join.logical.push_back(here());
}

void Selector::leave_linearly(Join& join, unsigned place) {
    join.linear.push_back({here(), place, continued_});
}

// Starts the join's block, if the wave can get there. It is reachable if lanes can too.
void Selector::arrive(const Join& join) {
    reachable_ = !join.logical.empty();
    if (join.linear.empty())
        return;
    Block& block = program_.blocks.emplace_back();
    block.loop_depth = loop_depth_;
    std::vector<Value> sources;
    for (const Join::Linear& edge : join.linear) {
        block.preds[scalar].push_back(edge.from);
        program_.blocks[edge.from].succs[scalar][edge.place] = here();
        sources.push_back(edge.continued);
    }
    continued_ = sources[0];
    if (std::ranges::count(sources, continued_) != std::ssize(sources)) {
        continued_ = b_.new_mask();
        block.phis[scalar].push_back(program_.new_instr({.kind = Kind::phi}, {&continued_, 1}, sources));
    }

    block.preds[vector] = join.logical;
    for (const BlockId pred : join.logical) {
        std::array<BlockId, 2>& succs = program_.blocks[pred].succs[vector];
        succs[succs[0] != no_block] = here();
    }
    size_t column = 0;
    for_each_phi_component(reachable_ ? join.marker : 0, [&](nir::Id phi, unsigned component) {
        sources.clear();
        for (size_t at = column++; at < join.sources.size(); at += join.sources.size() / join.logical.size())
            sources.push_back(join.sources[at]);
        add_phi(phi, component, sources);
    });
}

// The current block falls into a new one.
void Selector::start_block(BlockId logical_pred) {
    Join join;
    leave_linearly(join);
    if (logical_pred != no_block)
        join.logical = {logical_pred};
    arrive(join);
}

// Ends the block. The caller starts the one for the case that there are active lanes.
void Selector::skip_if_idle(Join& join, bool optional) {
    b_.add({.kind = Kind::branch, .op = Op::s_cbranch_execz}).flags.set(Flag::optional, optional);
    leave_linearly(join, Block::taken);
}

// GLSL leaves derivatives undefined in a divergent branch, but programs count on those of inputs and of
// values from before it. These stay whole if they are computed ahead of the branch and live past it.
std::vector<Value> Selector::values_for_derivatives(nir::Id if_begin) {
    std::vector<Value> kept;
    for (const auto& [branch, value] : std::ranges::equal_range(facts_.differentiated, if_begin, {},
                                                                &std::pair<nir::Id, nir::Value>::first)) {
        if (f_.def(value).op == nir::Op::load_input)
            load_input(value.id());
        if (get(value).is_vgpr())
            kept.push_back(get(value).unmodified());
    }
    return kept;
}

void Selector::branch(nir::Id begin) {
    const nir::Id middle = f_[begin].flow.link;
    const nir::Id end = f_.end_of(begin);
    const Value condition = get(f_[begin].src[0]);
    const std::vector<Value> kept = values_for_derivatives(begin);
    if (!facts_.is_divergent(f_[begin].src[0])) {
        uniform_branch(begin, condition);
    } else if (f_.falls_into(middle) || middle + 1 != end) {
        divergent_branch(begin, condition);
    } else {
        jumping_branch(condition, [&] { range(begin + 1, middle); });
        for_each_phi_component(end, [&](nir::Id phi, unsigned component) {
            values_[phi][component] = get(f_.sources(f_[phi])[1], component);
        });
    }
    for (const Value value : reachable_ ? kept : std::span<const Value>())
        b_.add({.kind = Kind::keep}, {}, {value});
}

void Selector::uniform_branch(nir::Id begin, Value condition) {
    const std::array<nir::Id, 3> markers = {begin, f_[begin].flow.link, f_.end_of(begin)};
    const std::vector<Value> early =
        markers[1] + 1 == markers[2] ? early_phi_sources(markers[2]) : std::vector<Value>();
    const Test test = b_.test_of(condition);
    b_.add({.kind = Kind::branch, .op = test.op}, {}, {test.a, test.b})
        .flags.set(Flag::inverted, !test.inverted);

    std::array<Join, 2> arms;
    for (const unsigned side : {0, 1}) {
        leave_logically(arms[side], 0);
        leave_linearly(arms[side], side == 0 ? Block::next : Block::taken);
    }
    Join merge{markers[2]};
    for (const unsigned side : {0, 1}) {
        arrive(arms[side]);
        b_.open_scope();
        range(markers[side] + 1, markers[side + 1]);
        if (reachable_) {
            leave_logically(merge, side, side == 1 ? early : std::span<const Value>());
            leave_linearly(merge);
        }
        b_.close_scope();
    }
    arrive(merge);
}

void Selector::divergent_branch(nir::Id begin, Value condition) {
    const std::array<nir::Id, 3> markers = {begin, f_[begin].flow.link, f_.end_of(begin)};
    const std::vector<Value> early =
        markers[1] + 1 == markers[2] ? early_phi_sources(markers[2]) : std::vector<Value>();
    const bool jumps = facts_[begin].splits;
    const BlockId before = here();
    Join flip;
    Join merge{markers[2]};
    const auto run_arm = [&](unsigned side, Join& after) {
        skip_if_idle(after, true);
        start_block(before);
        b_.open_scope();
        Join* const outer = std::exchange(landing_, &after);
        range(markers[side] + 1, markers[side + 1]);
        landing_ = outer;
        if (reachable_) {
            leave_logically(merge, side, side == 1 ? early : std::span<const Value>());
            leave_linearly(after);
        }
        b_.close_scope();
        arrive(after);
    };

    // Without jumps, this is the whole mask throughout; with them, the lanes that wait for the current arm.
    Value saved = b_.new_mask();
    if (jumps)
        b_.add({.kind = Kind::split_exec, .flags = Flag::effect}, {saved}, {condition});
    else
        b_.add({.op = program_.mask_op(condition.neg ? Op::s_andn1_saveexec_b32 : Op::s_and_saveexec_b32),
                .flags = Flag::effect},
               {saved}, {condition.unmodified()});
    run_arm(0, flip);
    if (jumps)
        saved = b_.add({.kind = Kind::swap_exec, .flags = Flag::effect}, {b_.new_mask()}, {saved}).def();
    else
        b_.add({.kind = Kind::flip_exec}, {}, {saved});
    run_arm(1, merge);

    b_.set_mask(operand::exec, jumps ? Op::s_or_b32 : Op::s_mov_b32, saved, exec_mask);
    if (reachable_)
        restore_booleans(merge.marker);
    if (jumps)
        skip_after_jumps();
    else if (!reachable_)
        b_.add({.op = Op::s_endpgm}); // both arms loop for ever
}

// A divergent branch with one arm, which ends in a jump.
template <class Body>
void Selector::jumping_branch(Value condition, Body body) {
    const BlockId before = here();
    const Value others =
        b_.add({.kind = Kind::split_exec, .flags = Flag::effect}, {b_.new_mask()}, {condition}).def();
    Join merge{.logical = {before}, .sets_exec = true};
    skip_if_idle(merge, true);
    start_block(before);
    b_.open_scope();
    Join* const outer = std::exchange(landing_, &merge);
    body();
    landing_ = outer;
    b_.close_scope();
    arrive(merge);
    b_.set_mask(operand::exec, Op::s_mov_b32, others);
    skip_after_jumps();
}

void Selector::skip_after_jumps() {
    if (!reachable_)
        return leave_linearly(*landing_);
    skip_if_idle(*landing_, false);
    start_block(here());
}

void Selector::jump(Join& target, unsigned edge, bool splits) {
    leave_logically(target, edge);
    if (splits && &target == &loop_->next)
        continued_ = b_.mask_alu(Op::s_or_b32, continued_, exec_mask);
    if (splits && !landing_->sets_exec) {
        start_block(no_block); // the edge's copies come first, while its lanes are active
        b_.set_mask(operand::exec, Op::s_mov_b32, Value::constant(0));
    }
    leave_linearly(splits ? *landing_ : target);
    reachable_ = false;
}

void Selector::loop_body(nir::Id begin, Loop& loop) {
    const Fact fact = facts_[begin];
    const nir::Id body_end = f_[begin].flow.link;
    landing_ = &loop.exit;
    if (fact.sheds_discarded)
        jumping_branch(Value::fixed(discarded_lanes), [&] { jump(loop.exit, no_edge, true); });
    if (fact.split_by_continue)
        landing_ = &loop.next;
    b_.open_scope();
    range(f_.after_phis(begin), body_end);
    if (f_[body_end].op != nir::Op::loop_continue)
        return;

    if (reachable_) {
        const bool has_phis = f_[body_end + 1].op == nir::Op::phi;
        leave_logically(loop.next, has_phis ? f_[body_end + 1].list.count - 1 : 0);
        leave_linearly(loop.next);
    }
    b_.close_scope();
    b_.open_scope();
    landing_ = &loop.exit;
    arrive(loop.next);
    if (loop.next.linear.empty())
        return;
    if (fact.split_by_continue)
        b_.set_mask(operand::exec, Op::s_or_b32, std::exchange(continued_, Value::constant(0)), exec_mask);
    if (reachable_)
        restore_booleans(body_end);
    if (fact.split_by_continue && fact.splits)
        skip_after_jumps();
    else if (!reachable_)
        b_.add({.op = Op::s_endpgm}); // the continue follows a loop without end
    range(f_.after_phis(body_end), f_.end_of(begin));
}

void Selector::loop(nir::Id begin) {
    const Value entered = facts_[begin].splits ? b_.mask_alu(Op::s_mov_b32, exec_mask) : Value();
    Join entry{begin};
    leave_logically(entry, 0);
    leave_linearly(entry);
    ++loop_depth_;
    arrive(entry);
    const BlockId header = here();

    Loop loop{.exit = {f_.end_of(begin)}, .next = {f_[begin].flow.link}};
    Loop* const outer_loop = std::exchange(loop_, &loop);
    Join* const outer_landing = landing_;
    const Value outer_continued = std::exchange(continued_, Value::constant(0));
    loop_body(begin, loop);
    if (reachable_)
        close_back_edge(begin, header);
    b_.close_scope();
    --loop_depth_;
    loop_ = outer_loop;
    landing_ = outer_landing;

    for (Join::Linear& edge : loop.exit.linear)
        edge.continued = outer_continued;
    arrive(loop.exit);
    if (reachable_ && facts_[begin].splits)
        b_.set_mask(operand::exec, Op::s_mov_b32, entered);
    if (reachable_)
        restore_booleans(loop.exit.marker);
    else if (!loop.exit.linear.empty())
        b_.add({.op = Op::s_endpgm}); // no lane ever leaves
}

void Selector::close_back_edge(nir::Id begin, BlockId header) {
    for_each_phi_component(begin, [&](nir::Id phi, unsigned component) {
        const Value source = phi_source(phi, component, 1);
        Instr& instr = *program_.temps[values_[phi][component].bits].def;
        instr.src(instr.src_count++) = source;
        if (source.is_temp())
            ++program_.temps[source.bits].uses;
    });
    program_.blocks[header].loop_last = here();
    for (const Bank bank : banks) {
        program_.blocks[header].preds[bank].push_back(here());
        program_.blocks.back().succs[bank][0] = header;
    }
}

// While EXEC holds helpers, a discarded lane runs on as one of them.
void Selector::discard(Value condition) {
    launch_.fragment.discards = true;
    if (depth_ != 0)
        condition = b_.logic(nir::Op::iand, condition, exec_mask);
    if (masked_ && facts_.any_loop_sheds)
        b_.set_mask(discarded_lanes, condition.neg ? Op::s_orn2_b32 : Op::s_or_b32,
                    Value::fixed(discarded_lanes), condition.unmodified());
    b_.add({.kind = Kind::discard}, {masked_ ? Value::fixed(live_lanes) : exec_mask}, {condition});
    if (masked_ && depth_ == 0)
        b_.set_mask(operand::exec, facts_.whole_quads ? Op::s_wqm_b32 : Op::s_mov_b32,
                    Value::fixed(live_lanes));
}

} // namespace tepui::amd::compiler
