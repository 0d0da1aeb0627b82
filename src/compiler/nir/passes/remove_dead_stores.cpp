// Removes writes that nothing can see: those to a private or shared variable that is never read, and those
// that are overwritten in the same block before any read, barrier or discard.
#include "compiler/nir/analysis/derefs.hpp"
#include "compiler/nir/analysis/variable_uses.hpp"
#include "compiler/nir/passes/passes.hpp"

namespace tepui::nir {
namespace {

constexpr size_t max_unread_writes = 32;
constexpr Flags<Mode> modes_shader_owns = private_modes | Mode::shared;

class DeadStoreRemover {
public:
    explicit DeadStoreRemover(Shader& shader)
        : function_(shader.main()), derefs_(shader), uses_(find_variable_uses(shader)) {}

    bool run() {
        for (Id id = 1; id < function_.size(); ++id) {
            const Instr& instr = function_[id];
            if (instr.op == Op::load_deref || instr.op == Op::copy_deref)
                read(instr.src[instr.op == Op::copy_deref]);
            if (instr.op == Op::store_deref || instr.op == Op::copy_deref)
                write(id);
            else if (instr.op != Op::load_deref && !has_trait(instr.op, op_numbered))
                unread_.clear();
        }
        return changed_;
    }

private:
    void read(Value deref) {
        std::erase_if(unread_, [&](Id id) {
            return derefs_.compare(function_[id].src[0], deref) != Overlap::disjoint;
        });
    }

    void write(Id id) {
        const Instr& instr = function_[id];
        const std::optional<uint32_t> variable = derefs_.variable_id(instr.src[0]);
        if (variable && modes_shader_owns.has(derefs_.mode(instr.src[0])) && !uses_[*variable].read)
            return remove(function_[id]);
        if (instr.memory.access & access_volatile)
            return;
        for (const Id earlier : unread_)
            cover(function_[earlier], instr);
        std::erase_if(unread_, [&](Id earlier) { return function_[earlier].op == Op::nop; });
        if (unread_.size() == max_unread_writes)
            unread_.erase(unread_.begin());
        unread_.push_back(id);
    }

    void cover(Instr& earlier, const Instr& later) {
        const Overlap overlap = derefs_.compare(later.src[0], earlier.src[0]);
        if (overlap != Overlap::equal && overlap != Overlap::contains)
            return;
        const unsigned mask = later.memory.write_mask;
        if (later.op == Op::copy_deref || std::popcount(mask) == static_cast<int>(later.src[1].components()))
            return remove(earlier);
        if (overlap != Overlap::equal || earlier.op != Op::store_deref || !(earlier.memory.write_mask & mask))
            return;
        earlier.memory.write_mask &= ~mask;
        changed_ = true;
        if (!earlier.memory.write_mask)
            remove(earlier);
    }

    void remove(Instr& instr) {
        instr = Instr();
        changed_ = true;
    }

    Function& function_;
    Derefs derefs_;
    std::vector<VariableUse> uses_;
    std::vector<Id> unread_;
    bool changed_ = false;
};

} // namespace

bool remove_dead_stores(PassContext& pass) {
    if (!pass.contents.modes.any(modes_shader_owns | Mode::storage_buffer) ||
        !DeadStoreRemover(pass.shader).run())
        return false;
    compact(pass.shader.main());
    return true;
}

} // namespace tepui::nir
