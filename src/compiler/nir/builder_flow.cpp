// The builder's control flow. Each open construct is a frame; a construct whose path is already known, or
// that turns out to be needless, leaves no markers. Jumps only ever leave the innermost loop: one that aims
// further out breaks, and is repeated after the loop under a phi that tells the edges apart.
#include "compiler/nir/builder.hpp"

#include "compiler/nir/locals.hpp"

namespace tepui::nir {

class Builder::Flow {
public:
    explicit Flow(Builder& builder) : b_(builder) {}

    std::span<const Value> forwarded() const { return forward_; }
    bool idle() const { return depth_ == 0; }
    Locals& locals() { return locals_; }

    Local scoped_local(Shape shape) {
        const Local local = locals_.add(shape);
        locals_.state(local) = {{}, clock_, locals_.region_start()}; // as if this region had logged it
        return local;
    }

    Value get(Local local) {
        Locals::State& state = locals_.state(local);
        if (!state.value)
            state.value = b_.undef(locals_.shape(local));
        if (state.time < loop_time_)
            add_header_phis(local);
        return state.value;
    }

    void set(Local local, Value value) {
        assert(b_.shape(value) == locals_.shape(local));
        if (b_.reachable_)
            locals_.write(local, value, clock_);
    }

    void begin_if(Value condition) {
        const Op op = b_.def(condition).op;
        if (b_.reachable_ && op != Op::constant && op != Op::undef) {
            open(push(Kind::branch), Instr(Op::if_begin, {}, {condition}));
            return;
        }
        const bool taken = op == Op::constant && b_.constant_bits(condition);
        push(Kind::unmarked).other_arm_reachable = b_.reachable_ && !taken;
        b_.reachable_ &= taken;
    }

    void begin_else() {
        Frame& frame = top();
        frame.in_second_part = true;
        if (frame.kind == Kind::unmarked) {
            std::swap(b_.reachable_, frame.other_arm_reachable);
            return;
        }
        const bool jumped = !b_.reachable_;
        end_arm(frame);
        add_marker(frame, Op::if_else);
        b_.reachable_ = true;
        if (jumped) {
            // The else arm is all that follows, so it needs no region of its own.
            close(frame, Op::if_end);
            frame.kind = Kind::unmarked;
        }
    }

    void end_if() {
        if (!top().in_second_part)
            begin_else();
        Frame& frame = top();
        if (frame.kind == Kind::unmarked) {
            b_.reachable_ |= frame.other_arm_reachable;
            --depth_;
            return;
        }
        end_arm(frame);
        gather(frame.exits);
        const Value condition = b_.function_[frame.begin].src[0];
        if (frame.has_code)
            close(frame, Op::if_end);
        else
            dissolve(frame);
        --depth_;
        b_.reachable_ = true;
        merge(frame.exits, condition, !frame.has_code);
    }

    Label begin_loop(bool repeats, Unroll unroll) {
        Frame& frame = push(!b_.reachable_ ? Kind::unmarked : repeats ? Kind::loop : Kind::once);
        if (frame.kind != Kind::unmarked) {
            Instr marker(Op::loop_begin);
            marker.flow.unroll = unroll;
            open(frame, marker);
            frame.outer_loop = std::exchange(loop_, depth_ - 1);
            frame.outer_time = loop_time_;
            if (repeats)
                frame.time = loop_time_ = ++clock_;
        }
        return static_cast<Label>(depth_ - 1);
    }

    void begin_continue() {
        Frame& frame = top();
        if (std::exchange(frame.in_second_part, true) || frame.continues.count() == 0)
            return;
        locals_.add_edge(frame.continues, frame.log_start, b_.reachable_ ? Edges::arrives : Edges::untaken);
        locals_.roll_back(frame.log_start);
        hide(frame);
        gather(frame.continues);
        add_marker(frame, Op::loop_continue);
        b_.reachable_ = true;
        merge(frame.continues);
    }

    void end_loop() {
        if (top().kind == Kind::unmarked) {
            --depth_;
            return;
        }
        if (top().kind == Kind::once)
            jump(break_action(depth_ - 1));
        begin_continue();
        Frame& frame = top();
        const bool repeats = b_.reachable_;
        back_edge_.clear();
        locals_.add_edge(back_edge_, frame.log_start, repeats ? Edges::arrives : Edges::untaken);
        locals_.roll_back(frame.log_start);
        // What the back edge changed has changed for a break in a later iteration too.
        for (const Edges::Write& write : back_edge_.writes)
            if (frame.exits.count() > 0)
                frame.exits.writes.push_back({write.local, {}, 0});
        gather(frame.exits);
        finish_header_phis(frame, repeats);

        const bool must_stay = repeats || b_.function_[frame.begin].flow.unroll == Unroll::never;
        if (!must_stay && frame.last == frame.begin && frame.exits.count() == (frame.final_break ? 1 : 0)) {
            b_.function_[frame.final_break] = Instr();
            dissolve(frame);
        } else {
            hide(frame);
            for (const HeaderPhi& phi : frame.phis)
                b_.hidden_[phi.id] = true;
            close(frame, Op::loop_end);
        }
        loop_ = frame.outer_loop;
        loop_time_ = frame.outer_time;
        --depth_;
        b_.reachable_ = frame.exits.count() > 0;
        merge(frame.exits);
        resume_jumps(frame.exits);
    }

    // An action is where a jump is going: the frame of its loop, and whether it continues.
    static uint32_t break_action(uint32_t frame) { return Edges::first_action + frame * 2; }
    static uint32_t continue_action(uint32_t frame) { return break_action(frame) + 1; }

    void jump(uint32_t action) {
        if (!b_.reachable_)
            return;
        Frame& frame = frames_[loop_];
        const bool continues = action == continue_action(loop_);
        assert(!continues || (frame.kind == Kind::loop && !frame.in_second_part));
        Edges& edges = continues ? frame.continues : frame.exits;
        Instr instr(continues ? Op::jump_continue : Op::jump_break);
        instr.flow.link = frame.begin;
        instr.flow.edge = edges.count();
        const Id id = b_.append(instr);
        if (!continues && region_ == frame.begin)
            frame.final_break = id;
        locals_.add_edge(edges, frame.log_start,
                         continues || action == break_action(loop_) ? Edges::arrives : action);
        b_.reachable_ = false;
    }

private:
    enum class Kind : uint8_t { unmarked, branch, loop, once };

    struct HeaderPhi {
        Id id;
        Local local;
        uint32_t outer_time; // of the value that enters the loop
    };

    struct FrameState {
        Kind kind = Kind::unmarked;
        bool in_second_part = false; // the else arm or the continue region
        bool other_arm_reachable = false;
        bool has_code = false;
        Id begin = 0;
        Id last = 0;        // the latest marker
        Id final_break = 0; // a break that isn't in an if
        Id outer_region = 0;
        uint32_t scoped_start = 0;
        uint32_t log_start = 0;
        uint32_t outer_log_start = 0;
        uint32_t time = 0; // when a repeating loop began
        uint32_t outer_time = 0;
        uint32_t outer_loop = 0;
    };

    // Frames are reused, to keep their vectors' memory.
    struct Frame : FrameState {
        Edges exits;
        Edges continues;
        std::vector<HeaderPhi> phis;
    };

    Frame& top() { return frames_[depth_ - 1]; }

    Frame& push(Kind kind) {
        if (depth_++ == frames_.size())
            frames_.emplace_back();
        Frame& frame = top();
        static_cast<FrameState&>(frame) = {.kind = kind};
        frame.exits.clear();
        frame.continues.clear();
        frame.phis.clear();
        return frame;
    }

    void open(Frame& frame, const Instr& marker) {
        frame.begin = frame.last = b_.append(marker);
        frame.outer_region = std::exchange(region_, frame.begin);
        frame.scoped_start = static_cast<uint32_t>(b_.scoped_.size());
        frame.outer_log_start = locals_.begin_region();
        frame.log_start = locals_.region_start();
    }

    void add_marker(Frame& frame, Op op) {
        const Id id = b_.append(Instr(op));
        b_.function_[std::exchange(frame.last, id)].flow.link = id;
        frame.scoped_start = static_cast<uint32_t>(b_.scoped_.size());
    }

    void leave(const Frame& frame) {
        region_ = frame.outer_region;
        locals_.end_region(frame.outer_log_start);
    }

    void close(Frame& frame, Op op) {
        add_marker(frame, op);
        b_.function_[frame.last].flow.link = frame.begin;
        leave(frame);
    }

    void dissolve(const Frame& frame) {
        b_.function_[frame.begin] = b_.function_[frame.last] = Instr();
        while (!b_.scoped_.empty() && b_.function_[b_.scoped_.back()].op == Op::nop)
            b_.scoped_.pop_back();
        leave(frame);
    }

    void hide(const Frame& frame) {
        for (; b_.scoped_.size() > frame.scoped_start; b_.scoped_.pop_back())
            b_.hidden_[b_.scoped_.back()] = true;
    }

    void end_arm(Frame& frame) {
        frame.has_code |= b_.scoped_.size() > frame.scoped_start;
        locals_.add_edge(frame.exits, frame.log_start, b_.reachable_ ? Edges::arrives : Edges::untaken);
        locals_.roll_back(frame.log_start);
        hide(frame);
    }

    Value add_phi(std::span<const Value> sources, Id home = 0) {
        std::vector<Value>& lists = b_.function_.lists;
        Instr phi(Op::phi, b_.shape(sources[0]));
        phi.home = home;
        phi.list = {static_cast<uint32_t>(lists.size()), static_cast<uint32_t>(sources.size())};
        lists.insert(lists.end(), sources.begin(), sources.end());
        return b_.function_.value(b_.append(phi));
    }

    Value& back_source(Id phi) { return b_.function_.lists[b_.function_[phi].list.first + 1]; }

    // The local was not written in these loops on this path, so the log has nothing to undo within them.
    void add_header_phis(Local local) {
        Locals::State& state = locals_.state(local);
        for (Frame& frame : std::span(frames_).first(depth_)) {
            if (frame.time <= state.time)
                continue;
            state.value = add_phi(std::array{state.value, state.value}, frame.begin);
            back_source(state.value.id()) = state.value;
            frame.phis.push_back({state.value.id(), local, std::exchange(state.time, frame.time)});
        }
    }

    Value resolve(Value value) const {
        while (value.id() < forward_.size() && forward_[value.id()])
            value = forward_[value.id()].through(value);
        return value;
    }

    void finish_header_phis(const Frame& frame, bool repeats) {
        if (frame.phis.empty())
            return;
        for (const Edges::Write& write : back_edge_.writes)
            if (locals_.state(write.local).time == frame.time)
                back_source(locals_.state(write.local).value.id()) = resolve(write.value);
        forward_.resize(b_.size());
        for (const HeaderPhi& phi : frame.phis) {
            const std::span<Value> sources = b_.function_.sources(b_.function_[phi.id]);
            sources[0] = resolve(sources[0]);
            if (!repeats || sources[1] == b_.function_.value(phi.id) || sources[1] == sources[0])
                forward_[phi.id] = sources[0];
            locals_.state(phi.local).value = sources[0];
            locals_.state(phi.local).time = phi.outer_time;
        }
    }

    // Tabulates the value on each edge of each local that some edge changed. Call after rolling back.
    void gather(const Edges& edges) {
        locals_.tabulate(edges, merged_, table_);
        for (size_t i = 0; i < table_.size(); ++i) {
            const Local local = merged_[i / edges.count()];
            if (!table_[i])
                table_[i] = edges.actions[i % edges.count()] == Edges::untaken
                                ? b_.undef(locals_.shape(local))
                                : get(local);
        }
    }

    // The one value that all edges bring, if it can be used where they meet.
    Value common_value(std::span<Value> sources) const {
        Value common;
        bool differ = false;
        for (Value& source : sources) {
            source = resolve(source);
            if (b_.def(source).op == Op::undef)
                continue;
            differ |= common && source != common;
            common = source;
        }
        return !common ? sources[0] : differ || b_.hidden_[common.id()] ? Value() : common;
    }

    // Gives the gathered locals their phis. After an if, its condition selects instead between constant
    // booleans, or between anything if the if is gone. Those come last, since phis must follow their marker.
    void merge(const Edges& edges, Value condition = {}, bool dissolved = false) {
        const auto is_flag = [&](Value value) { return b_.is_constant(value) && b_.shape(value).bits == 1; };
        for (size_t i = 0; i < merged_.size(); ++i) {
            const std::span<Value> sources = std::span(table_).subspan(i * edges.count(), edges.count());
            Value value = common_value(sources);
            if (!value && !dissolved && !(condition && is_flag(sources[0]) && is_flag(sources[1])))
                value = add_phi(sources);
            if (value)
                set(std::exchange(merged_[i], Local::none), value);
        }
        const uint8_t flags = std::exchange(b_.flags, 0);
        for (size_t i = 0; i < merged_.size(); ++i)
            if (merged_[i] != Local::none)
                set(merged_[i], b_.bcsel(condition, table_[2 * i], table_[2 * i + 1]));
        b_.flags = flags;
    }

    // After a loop, sends on the jumps that were aimed further out.
    void resume_jumps(const Edges& exits) {
        std::vector<std::pair<uint32_t, Value>> pending;
        for (const uint32_t action : exits.actions) {
            const auto is_this = [&](const auto& entry) { return entry.first == action; };
            if (action == Edges::arrives || std::any_of(pending.begin(), pending.end(), is_this))
                continue;
            table_.clear();
            for (const uint32_t other : exits.actions)
                table_.push_back(b_.imm_bool(other == action));
            const Value common = common_value(table_);
            pending.emplace_back(action, common ? common : add_phi(table_));
        }
        const bool all_jump =
            std::find(exits.actions.begin(), exits.actions.end(), Edges::arrives) == exits.actions.end();
        for (const auto& [action, wanted] : pending) {
            begin_if(all_jump && action == pending.back().first ? b_.imm_bool(true) : wanted);
            jump(action);
            end_if();
        }
    }

    Builder& b_;
    Locals locals_;
    std::vector<Frame> frames_;
    uint32_t depth_ = 0;         // frames in use
    uint32_t loop_ = 0;          // the frame of the innermost loop or run-once block
    Id region_ = 0;              // the beginning of the innermost construct with markers
    uint32_t clock_ = 0;         // repeating loops begun so far
    uint32_t loop_time_ = 0;     // when the innermost one began
    std::vector<Value> forward_; // by id: what replaces a header phi that proved needless
    Edges back_edge_;
    std::vector<Local> merged_;
    std::vector<Value> table_; // a row for each of merged_, a column for each edge
};

void Builder::FlowDeleter::operator()(Flow* flow) const {
    std::default_delete<Flow>()(flow);
}

Builder::Flow& Builder::flow() {
    if (!flow_)
        flow_.reset(std::make_unique<Flow>(*this).release());
    return *flow_;
}

void Builder::finish(Function& function) {
    assert(!flow_ || flow_->idle());
    compact_into(function, function_, flow_ ? flow_->forwarded() : std::span<const Value>());
    flow_.reset();
    start(0);
}

Local Builder::local(Shape shape) {
    return flow().locals().add(shape);
}
Local Builder::scoped_local(Shape shape) {
    return flow().scoped_local(shape);
}
Value Builder::get(Local local) {
    return flow_->get(local);
}
void Builder::set(Local local, Value value) {
    flow_->set(local, value);
}
void Builder::release(Local local) {
    flow_->locals().release(local);
}
void Builder::begin_if(Value condition) {
    flow().begin_if(condition);
}
void Builder::begin_else() {
    flow_->begin_else();
}
void Builder::end_if() {
    flow_->end_if();
}
Label Builder::begin_loop(Unroll unroll) {
    return flow().begin_loop(true, unroll);
}
void Builder::begin_continue() {
    flow_->begin_continue();
}
void Builder::end_loop() {
    flow_->end_loop();
}
Label Builder::begin_once() {
    return flow().begin_loop(false, Unroll::automatic);
}
void Builder::end_once() {
    flow_->end_loop();
}
void Builder::break_to(Label label) {
    flow_->jump(Flow::break_action(static_cast<uint32_t>(label)));
}
void Builder::continue_to(Label loop) {
    flow_->jump(Flow::continue_action(static_cast<uint32_t>(loop)));
}

void Builder::ret(Value value) {
    if (std::exchange(reachable_, false))
        append(Instr(Op::jump_return, {}, {value}));
}

} // namespace tepui::nir
