// Afterwards memory is reached only a scalar or a vector at a time. A long array is copied by a loop.
#include "compiler/nir/analysis/derefs.hpp"
#include "compiler/nir/passes/passes.hpp"
#include "compiler/nir/replay.hpp"

namespace tepui::nir {
namespace {

class CopyLowering : public Replay {
public:
    using Replay::Replay;

private:
    Value instr(Id id) override {
        const Instr& old = source[id];
        if (old.op != Op::copy_deref)
            return copy(id);
        expand(map(old.src[0]), map(old.src[1]), old.memory.access);
        return {};
    }

    void expand(Value to, Value from, uint8_t access) {
        const Type* type = b.type_of(to);
        if (type->is_leaf())
            return b.store(to, b.load(from, access), 0xf, access);
        if (type->slots > max_expanded_copy && type->is_array())
            return expand_in_loop(to, from, access);
        for (uint32_t i = 0; i < child_count(type); ++i) {
            const Value to_child = child_deref(b, to, i);
            expand(to_child, child_deref(b, from, i), access);
        }
    }

    void expand_in_loop(Value to, Value from, uint8_t access) {
        const Local counter = b.local(1);
        b.set(counter, b.imm_uint(0));
        const Label repeat = b.begin_loop();
        const Value index = b.get(counter);
        b.begin_if(b.uge(index, b.imm_uint(b.type_of(to)->length)));
        b.break_to(repeat);
        b.end_if();
        const Value to_element = b.deref_array(to, index);
        expand(to_element, b.deref_array(from, index), access);
        b.set(counter, b.iadd(index, b.imm_uint(1)));
        b.end_loop();
        b.release(counter);
    }
};

} // namespace

bool lower_copies(PassContext& pass) {
    if (!pass.contents.has(Op::copy_deref))
        return false;
    rewrite<CopyLowering>(pass.shader, pass.shader.main());
    return true;
}

} // namespace tepui::nir
