// Replays control flow. Each old phi becomes a local, which its edges write and its place reads.
#include "compiler/nir/replay.hpp"

namespace tepui::nir {

Replay::Replay(Builder& builder, const Function& function)
    : b(builder), source(function), values_(function.size()) {}

Value Replay::run_inlined(std::span<const Value> arguments) {
    const uint8_t flags = b.flags;
    arguments_ = arguments;
    result_ = source.result.components ? b.local(source.result) : Local::none;
    return_label_ = b.begin_once();
    run();
    b.end_once();
    b.flags = flags;
    if (result_ == Local::none)
        return {};
    const Value result = b.get(result_);
    b.release(result_);
    return result;
}

Value Replay::map(Value old) {
    if (!old)
        return {};
    assert(values_[old.id()]);
    return b.select(values_[old.id()], old);
}

Instr Replay::mapped(Id id) {
    Instr instr = source[id];
    for (unsigned i = 0; i < info(instr.op).source_count; ++i)
        instr.src[i] = map(instr.src[i]);
    return instr;
}

Value Replay::copy(Id id) {
    const Instr& old = source[id];
    if (old.op == Op::param && return_label_)
        return arguments_[old.deref.index];
    if (old.op != Op::call)
        return b.emit(mapped(id));
    std::vector<Value> arguments;
    for (const Value argument : source.sources(old))
        arguments.push_back(map(argument));
    return b.call(old.callee, arguments);
}

void Replay::range(Id first, Id last) {
    for (Id id = first; id < last && b.reachable(); ++id) {
        const Instr& old = source[id];
        b.flags = old.flags;
        switch (old.op) {
        case Op::nop: break;
        case Op::constant:
        case Op::undef: values_[id] = b.emit(old); break;
        case Op::if_begin:
            branch(id);
            id = source.after_phis(source.end_of(id)) - 1;
            break;
        case Op::loop_begin:
            loop(id);
            id = source.after_phis(source.end_of(id)) - 1;
            break;
        case Op::jump_break:
        case Op::jump_continue:
        case Op::jump_return: jump(id); break;
        default: values_[id] = instr(id);
        }
    }
}

void Replay::leave(Id marker, unsigned edge) {
    for (Id id = marker + 1; id < source.size() && source[id].op == Op::phi && b.reachable(); ++id) {
        const Value value = map(source.sources(source[id])[edge]);
        locals_.resize(source.size());
        if (locals_[id] == Local::none)
            locals_[id] = b.local(source[id].shape);
        b.set(locals_[id], value);
    }
}

void Replay::bind_phis(Id marker) {
    for (Id id = marker + 1; id < source.size() && source[id].op == Op::phi; ++id) {
        const bool written = !locals_.empty() && locals_[id] != Local::none;
        values_[id] = written ? b.get(locals_[id]) : b.undef(source[id].shape);
    }
}

void Replay::release_phis(Id marker) {
    for (Id id = marker + 1; id < locals_.size() && source[id].op == Op::phi; ++id)
        if (locals_[id] != Local::none)
            b.release(std::exchange(locals_[id], Local::none));
}

void Replay::arrive(Id marker) {
    bind_phis(marker);
    release_phis(marker);
}

void Replay::branch(Id if_begin) {
    const Id if_else = source[if_begin].flow.link;
    const Id if_end = source[if_else].flow.link;
    const auto arm = [&](bool second) {
        range((second ? if_else : if_begin) + 1, second ? if_end : if_else);
        leave(if_end, second);
    };
    // With the jumping arm first, the builder lifts the other one out of the if.
    const bool swap = source.falls_into(if_else) && !source.falls_into(if_end);
    const Value condition = map(source[if_begin].src[0]);
    b.begin_if(swap ? b.inot(condition) : condition);
    arm(swap);
    b.begin_else();
    arm(!swap);
    b.end_if();
    arrive(if_end);
}

void Replay::jump(Id id) {
    const Instr& old = source[id];
    if (old.op == Op::jump_return) {
        if (!return_label_)
            return b.ret(map(old.src[0]));
        if (old.src[0])
            b.set(result_, map(old.src[0]));
        return b.break_to(*return_label_);
    }
    const Targets& targets = loops_.back();
    assert(targets.loop == old.flow.link);
    const bool breaks = old.op == Op::jump_break;
    leave(breaks ? source.end_of(targets.loop) : source[targets.loop].flow.link, old.flow.edge);
    if (breaks || targets.unrolled)
        b.break_to(breaks ? targets.exit : targets.next);
    else
        b.continue_to(targets.next);
}

// One pass over the body and the continue region: of the loop `repeat` or, without one, in line.
void Replay::iteration(Id loop_begin, Label exit, const Label* repeat) {
    const Id body_end = source[loop_begin].flow.link;
    const bool has_continue = source[body_end].op == Op::loop_continue;
    bind_phis(loop_begin);
    // In line, each iteration writes new locals: a constant counter then stays one past any breaks.
    if (!repeat)
        release_phis(loop_begin);
    loops_.push_back({loop_begin, exit, repeat ? *repeat : has_continue ? b.begin_once() : exit, !repeat});
    range(source.after_phis(loop_begin), body_end);
    if (has_continue) {
        if (source[body_end + 1].op == Op::phi)
            leave(body_end, source[body_end + 1].list.count - 1);
        if (repeat)
            b.begin_continue();
        else
            b.end_once();
        arrive(body_end);
        range(source.after_phis(body_end), source[body_end].flow.link);
    }
    leave(loop_begin, 1);
    loops_.pop_back();
}

void Replay::unroll(Id loop_begin, unsigned count, bool keep_loop) {
    leave(loop_begin, 0);
    const Label outer = count > 0 ? b.begin_once() : Label();
    // Each break nests what follows it once the blocks become branches, so a long run goes in groups.
    const unsigned group = count <= 33 ? count : 1U << std::bit_width(count) / 2;
    for (unsigned first = 0; first < count && b.reachable(); first += group) {
        if (group < count)
            b.begin_once();
        for (unsigned i = first; i < std::min(first + group, count) && b.reachable(); ++i)
            iteration(loop_begin, outer, nullptr);
        if (group < count)
            b.end_once();
    }
    if (keep_loop) {
        const Label repeat = b.begin_loop(source[loop_begin].flow.unroll);
        iteration(loop_begin, repeat, &repeat);
        b.end_loop();
    }
    release_phis(loop_begin);
    if (count > 0)
        b.end_once();
    arrive(source.end_of(loop_begin));
}

} // namespace tepui::nir
