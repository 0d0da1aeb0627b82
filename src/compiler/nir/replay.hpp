// Copies a function through a Builder, which folds, numbers and prunes it again. A pass derives from Replay
// and overrides the hooks for what it changes:
//
//     struct LowerSub : Replay {
//         using Replay::Replay;
//         Value instr(Id id) override {
//             const Instr& old = source[id];
//             return old.op == Op::fsub ? b.fadd(map(old.src[0]), b.fneg(map(old.src[1]))) : copy(id);
//         }
//     };
//     rewrite<LowerSub>(shader, shader.main());
//
// Phis travel as Locals, so hooks may add, repeat or drop control flow freely.
#pragma once

#include "compiler/nir/builder.hpp"

namespace tepui::nir {

class Replay {
public:
    Replay(Builder& builder, const Function& function);
    virtual ~Replay() = default;

    void run() { range(1, source.size()); }
    // The whole function as the body of a call, whose result it returns.
    Value run_inlined(std::span<const Value> arguments);

protected:
    // Hooks. Each is entered with b.flags set to the old instruction's.
    // Anything but control flow, phis, constants and undefs. Returns what replaces its result, if it has one.
    virtual Value instr(Id id) { return copy(id); }
    // A whole construct, with the phis that follow it.
    virtual void branch(Id if_begin);
    virtual void loop(Id loop_begin) { unroll(loop_begin, 0, true); }
    virtual void jump(Id id);

    Value map(Value old); // the new value for an old one; none for none
    void bind(Id old, Value fresh) { values_[old] = fresh; }
    Instr mapped(Id id); // the old instruction with new sources, to edit and emit
    Value copy(Id id);
    // Replays [first, last), which holds whole constructs and doesn't start with a phi. Stops early where
    // the code becomes unreachable.
    void range(Id first, Id last);

    // Lays out `count` iterations in line, or fewer if one is sure to break. What follows them is the loop
    // itself if `keep_loop`; otherwise the caller vouches that no further iteration starts.
    void unroll(Id loop_begin, unsigned count, bool keep_loop);

    // For hooks that lay out control flow themselves. `marker` is what the phis follow.
    void leave(Id marker, unsigned edge); // on an edge: notes that source of each phi
    void arrive(Id marker);               // where the edges have met: binds the phis

    Builder& b;
    const Function& source;

private:
    struct Targets {
        Id loop;
        Label exit;
        Label next;
        bool unrolled; // `next` is a run-once block, which a continue breaks from
    };

    void iteration(Id loop_begin, Label exit, const Label* repeat);
    void bind_phis(Id marker);
    void release_phis(Id marker);

    std::vector<Value> values_;
    std::vector<Local> locals_; // by phi
    std::vector<Targets> loops_;
    std::span<const Value> arguments_;
    std::optional<Label> return_label_;
    Local result_ = Local::none;
};

// Replaces `function` with its replay through a Pass, which is made from (builder, function, args...).
template <class Pass = Replay, class... Args>
void rewrite(Shader& shader, Function& function, Args&&... args) {
    Builder builder(shader, function.size());
    Pass(builder, function, std::forward<Args>(args)...).run();
    builder.finish(function);
}

} // namespace tepui::nir
