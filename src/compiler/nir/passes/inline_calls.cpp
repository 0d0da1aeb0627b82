// Afterwards the shader is one function, with no call and no return. The result's size and depth are worked
// out from the call graph first, so a shader past the limits is refused before anything is built.
#include "compiler/nir/passes/passes.hpp"
#include "compiler/nir/replay.hpp"
#include "util/text.hpp"

namespace tepui::nir {
namespace {

class CallGraphCheck {
public:
    explicit CallGraphCheck(const Shader& shader) : shader_(shader), extents_(shader.functions.size()) {}

    std::string run() {
        measure(shader_.entry, 0);
        return std::move(error_);
    }

private:
    struct Extent {
        uint32_t size = 0;
        uint32_t depth = 0;
        bool started = false;
        bool finished = false;
    };

    const Extent& measure(uint32_t index, uint32_t outer_depth) {
        Extent& extent = extents_[index];
        const Function& function = shader_.functions[index];
        if (extent.finished)
            return extent;
        if (function.body.empty())
            error_ = fmt::format("function '{}' has no body", function.name);
        else if (std::exchange(extent.started, true))
            error_ = fmt::format("function '{}' is recursive", function.name);

        uint32_t depth = 0;
        for (Id id = 1; id < function.size() && within_limits(extent.size, outer_depth + extent.depth);
             ++id) {
            const Instr& instr = function[id];
            depth += instr.op == Op::if_begin || instr.op == Op::loop_begin;
            depth -= instr.op == Op::if_end || instr.op == Op::loop_end;
            extent.size += expanded_size(shader_, function, instr);
            extent.depth = std::max(extent.depth, depth);
            if (instr.op == Op::call && within_limits(0, outer_depth + depth + 1)) {
                const Extent& callee = measure(instr.callee, outer_depth + depth + 1);
                extent.size += callee.size;
                extent.depth = std::max(extent.depth, depth + 1 + callee.depth);
            }
        }
        within_limits(extent.size, outer_depth + extent.depth);
        extent.finished = true;
        return extent;
    }

    bool within_limits(uint32_t size, uint32_t depth) {
        if (error_.empty() && size > max_expanded_instrs)
            error_ = too_large("with its calls inlined");
        if (error_.empty() && depth > max_expanded_depth)
            error_ =
                fmt::format("calls, branches and loops exceed the nesting limit of {}", max_expanded_depth);
        return error_.empty();
    }

    const Shader& shader_;
    std::vector<Extent> extents_;
    std::string error_;
};

class Inliner : public Replay {
public:
    using Replay::Replay;

private:
    Value instr(Id id) override {
        const Instr& old = source[id];
        if (old.op != Op::call)
            return copy(id);
        std::vector<Value> arguments;
        arguments.reserve(old.list.count);
        for (const Value argument : source.sources(old))
            arguments.push_back(map(argument));
        return Inliner(b, b.shader().functions[old.callee]).run_inlined(arguments);
    }
};

} // namespace

bool inline_calls(PassContext& pass) {
    Shader& shader = pass.shader;
    pass.error = CallGraphCheck(shader).run();
    const bool calls_or_returns = pass.contents.has(Op::call, Op::jump_return);
    if (!pass.error.empty() || (!calls_or_returns && shader.functions.size() == 1))
        return false;

    if (calls_or_returns) {
        Builder builder(shader, shader.main().size());
        Inliner(builder, shader.main()).run_inlined({});
        builder.finish(shader.main());
    }
    std::swap(shader.functions[0], shader.main());
    shader.functions.resize(1);
    shader.entry = 0;
    return true;
}

} // namespace tepui::nir
