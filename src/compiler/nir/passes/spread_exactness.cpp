// Afterwards all that an invariant output depends on is exact, and the builder is free to rewrite the rest.
// Marking too much is harmless, so paths are not told apart: once a choice matters, every branch does, and
// once memory matters, every store that could reach it does.
#include "compiler/nir/analysis/derefs.hpp"
#include "compiler/nir/passes/passes.hpp"

#include <algorithm>

namespace tepui::nir {
namespace {

bool is_invariant_output(const Variable& variable) {
    if (!variable.type || variable.mode != Mode::output)
        return false;
    const std::span<const Field> fields = variable.type->without_arrays()->fields;
    return variable.qualifiers.invariant ||
           std::any_of(fields.begin(), fields.end(), [](const Field& f) { return f.qualifiers.invariant; });
}

class ExactnessSpreader {
public:
    explicit ExactnessSpreader(Shader& shader)
        : shader_(shader), function_(shader.main()), derefs_(shader), marked_(function_.size()),
          writes_(shader.variables.size() + 1) {}

    void run() {
        unsigned depth = 0;
        conditional_.resize(function_.size());
        for (Id id = 1; id < function_.size(); ++id) {
            const Instr& instr = function_[id];
            depth += instr.op == Op::if_begin || instr.op == Op::loop_begin;
            depth -= instr.op == Op::if_end || instr.op == Op::loop_end;
            if (instr.op == Op::if_begin)
                branches_.push_back(id);
            if (instr.op == Op::store_deref || instr.op == Op::copy_deref)
                writes_to(instr.src[0]).push_back(id);
            conditional_[id] = instr.op == Op::phi || (depth > 0 && has_trait(instr.op, op_effect));
        }
        for (size_t i = 0; i < shader_.variables.size(); ++i) {
            if (is_invariant_output(shader_.variables[i]))
                mark_all(writes_[i]);
        }
        while (!pending_.empty()) {
            const Id id = pending_.back();
            pending_.pop_back();
            visit(id);
        }
    }

private:
    std::vector<Id>& writes_to(Value deref) {
        return writes_[derefs_.variable_id(deref).value_or(writes_.size() - 1)];
    }

    void mark(Id id) {
        if (!marked_[id])
            pending_.push_back(id);
        marked_[id] = true;
    }

    void mark_all(std::vector<Id>& ids) {
        for (const Id id : ids)
            mark(id);
        ids.clear();
    }

    void visit(Id id) {
        Instr& instr = function_[id];
        if (is_alu(instr.op))
            instr.flags |= flag_exact;
        for (const Value source : function_.sources(instr))
            mark(source.id());
        if (conditional_[id])
            mark_all(branches_);
        if (instr.op == Op::load_deref || instr.op == Op::copy_deref)
            mark_all(writes_to(instr.src[instr.op == Op::copy_deref]));
    }

    Shader& shader_;
    Function& function_;
    Derefs derefs_;
    std::vector<bool> marked_;
    std::vector<bool> conditional_; // what it gives depends on the path taken
    std::vector<Id> pending_;
    std::vector<Id> branches_;
    std::vector<std::vector<Id>> writes_; // by variable; the last is for chains without one
};

} // namespace

bool spread_exactness(PassContext& pass) {
    Shader& shader = pass.shader;
    if (std::exchange(shader.exactness_known, true) ||
        std::none_of(shader.variables.begin(), shader.variables.end(), is_invariant_output))
        return false;
    ExactnessSpreader(shader).run();
    return true;
}

} // namespace tepui::nir
