// Afterwards each deref chain lies whole in the block that uses it, so no back end sees a pointer cross
// control flow. Uses in one block share their chains. This comes last: a replay would merge the copies again.
#include "compiler/nir/passes/passes.hpp"
#include "compiler/nir/passes/reposition.hpp"

namespace tepui::nir {
namespace {

class Rematerializer {
public:
    explicit Rematerializer(Function& function)
        : function_(function), editor_(function), copies_(function.size()) {}

    bool run() {
        for (Id id = 1; id < copies_.size(); ++id) {
            if (has_trait(function_[id].op, op_flow)) {
                block_ = id;
            } else if (info(function_[id].op).payload != Payload::list) {
                for (unsigned i = 0; i < info(function_[id].op).source_count; ++i) {
                    const Value local = in_block(function_[id].src[i], id - 1);
                    function_[id].src[i] = local;
                }
            }
        }
        return editor_.finish();
    }

private:
    struct Copy {
        Id block = 0;
        Value value{};
    };

    Value in_block(Value value, Id place) {
        if (!is_deref(function_.def(value).op) || (value.id() > block_ && value.id() < copies_.size()))
            return value;
        // The parent of a chain from an earlier block may itself be a copy, made for that block.
        Instr step = function_.def(value);
        const Id original =
            value.id() < copies_.size() ? value.id() : originals_[value.id() - copies_.size()];
        if (copies_[original].block != block_) {
            step.src[0] = in_block(step.src[0], place);
            copies_[original] = {block_, editor_.insert_after(step, place)};
            originals_.push_back(original);
        }
        return copies_[original].value;
    }

    Function& function_;
    Repositioner editor_;
    Id block_ = 0;              // the marker that began the current block
    std::vector<Copy> copies_;  // by original id: the latest
    std::vector<Id> originals_; // of the copies, in the order made
};

} // namespace

bool rematerialize_derefs(PassContext& pass) {
    Function& function = pass.shader.main();
    if (!pass.contents.modes || !pass.contents.has(Op::if_begin, Op::loop_begin) ||
        !Rematerializer(function).run())
        return false;
    compact(function);
    return true;
}

} // namespace tepui::nir
