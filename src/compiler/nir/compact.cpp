// Dead code and dead control flow, in three linear sweeps. An instruction lives if it has an effect or
// something live uses it; an if or a loop lives if anything in it does, its phis included; and a live loop
// keeps all its jumps.
#include "compiler/nir/shader.hpp"

namespace tepui::nir {
namespace {

class Compactor {
public:
    Compactor(Function& function, std::span<const Value> forward, Function& target)
        : function_(function), forward_(forward), notes_(function.size()), body_(target.body),
          lists_(target.lists) {}

    void run() {
        find_owners();
        mark_live();
        copy_live();
    }

private:
    struct Note {
        Id owner = 0; // the if_begin or loop_begin that this needs
        Id chain = 0; // from a loop_begin, its jumps and misplaced phis, last first
        Id fresh = 0; // nonzero if live; in the end, the new id
    };

    static bool is_global(Op op) { return op == Op::constant || op == Op::undef; }

    void chain_to(Id loop, Id id) { notes_[id].chain = std::exchange(notes_[loop].chain, id); }

    void find_owners() {
        Id open = 0;
        Id merged = 0; // the construct of the last marker, whose phis may follow
        for (Id id = 1; id < function_.size(); ++id) {
            const Instr& instr = function_[id];
            notes_[id].owner = is_global(instr.op) ? 0 : open;
            switch (instr.op) {
            case Op::if_begin:
            case Op::loop_begin: merged = open = id; break;
            case Op::loop_continue: merged = open; break;
            case Op::if_end:
            case Op::loop_end: merged = std::exchange(open, notes_[open].owner); break;
            case Op::jump_break:
            case Op::jump_continue: chain_to(instr.flow.link, id); break;
            case Op::phi:
                notes_[id].owner = instr.home ? instr.home : merged;
                if (instr.home)
                    chain_to(instr.home, id);
                break;
            default: break;
            }
        }
    }

    void mark(Id id) {
        if (std::exchange(notes_[id].fresh, 1) == 0 && id > cursor_)
            missed_.push_back(id);
    }

    void mark_needs(Id id) {
        ++live_count_;
        Instr& instr = function_[id];
        for (Value& source : function_.sources(instr)) {
            while (source.id() < forward_.size() && forward_[source.id()])
                source = forward_[source.id()].through(source);
            mark(source.id());
        }
        mark(notes_[id].owner);
        if (is_global(instr.op))
            notes_[id].chain = std::exchange(globals_, id);
        if (instr.op == Op::if_begin || instr.op == Op::loop_begin) {
            mark(instr.flow.link);
            mark(function_.end_of(id));
            for (Id next = notes_[id].chain; next; next = notes_[next].chain)
                if (function_[next].op != Op::phi)
                    mark(next);
        }
    }

    bool is_root(Id id) const {
        const Instr& instr = function_[id];
        if (instr.op == Op::jump_return)
            return instr.src[0] || notes_[id].owner;
        return has_trait(instr.op, op_effect);
    }

    void mark_live() {
        for (cursor_ = function_.size() - 1; cursor_ > 0; --cursor_) {
            if (!notes_[cursor_].fresh && !is_root(cursor_))
                continue;
            notes_[cursor_].fresh = 1;
            mark_needs(cursor_);
            while (!missed_.empty()) {
                const Id id = missed_.back();
                missed_.pop_back();
                mark_needs(id);
            }
        }
        notes_[0].fresh = 0;
    }

    void place(Id id) {
        notes_[id].fresh = static_cast<Id>(body_.size());
        body_.emplace_back(function_[id]);
    }

    void place_header_phis(Id loop) {
        for (Id next = notes_[loop].chain; next; next = notes_[next].chain)
            if (function_[next].op == Op::phi && notes_[next].fresh)
                missed_.push_back(next);
        for (; !missed_.empty(); missed_.pop_back()) {
            place(missed_.back());
            body_.back().home = 0;
        }
    }

    void copy_live() {
        body_.clear();
        lists_.clear();
        body_.reserve(live_count_ + 1);
        body_.emplace_back();
        for (Id id = globals_; id; id = notes_[id].chain)
            place(id);
        for (Id id = 1; id < function_.size(); ++id) {
            const Instr& instr = function_[id];
            if (!notes_[id].fresh || is_global(instr.op) || (instr.op == Op::phi && instr.home))
                continue;
            place(id);
            if (instr.op == Op::loop_begin)
                place_header_phis(id);
        }

        for (Instr& instr : body_) {
            renumber(function_, instr, [&](Id id) { return notes_[id].fresh; });
            if (info(instr.op).payload == Payload::list) {
                const std::span<Value> sources = function_.sources(instr);
                instr.list.first = static_cast<uint32_t>(lists_.size());
                lists_.insert(lists_.end(), sources.begin(), sources.end());
            }
        }
    }

    Function& function_;
    std::span<const Value> forward_;
    std::vector<Note> notes_;
    std::vector<Id> missed_; // found live after the backward sweep had passed them
    std::vector<Instr>& body_;
    std::vector<Value>& lists_;
    Id globals_ = 0; // the first of a chain of the live constants and undefs
    Id cursor_ = 0;
    Id live_count_ = 0;
};

} // namespace

void compact_into(Function& target, Function& source, std::span<const Value> forward) {
    Compactor(source, forward, target).run();
}

void compact(Function& function, std::span<const Value> forward) {
    if (function.body.empty())
        return;
    Function source{{}, {}, std::exchange(function.body, {}), std::exchange(function.lists, {})};
    compact_into(function, source, forward);
}

} // namespace tepui::nir
