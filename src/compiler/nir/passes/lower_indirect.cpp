// Afterwards every index that picks an I/O slot, a sampler, an image or a buffer is constant, as is each one
// into a private variable small enough for the target to keep in registers. The access is repeated for each
// element, in a binary search on the index; one out of bounds takes the last element.
#include "compiler/nir/analysis/derefs.hpp"
#include "compiler/nir/passes/passes.hpp"
#include "compiler/nir/replay.hpp"

#include <algorithm>

namespace tepui::nir {
namespace {

bool needs_constant_index(const Derefs& derefs, Value link, const PassContext& pass) {
    const Instr& step = derefs.function().def(link);
    if (step.op != Op::deref_array || derefs.function().is_constant(step.src[1]) ||
        derefs.type(step.src[0])->length == 0)
        return false;
    const Mode mode = step.deref.mode;
    if (derefs.component_index(link))
        return mode == Mode::output;
    if (mode == Mode::input || mode == Mode::output)
        return derefs.depth(link) > 1 || !is_per_vertex(pass.shader.stage(), *derefs.variable(link));
    if (private_modes.has(mode)) {
        const Variable* variable = derefs.variable(link);
        return variable && variable->type->slots <= pass.options.max_select_slots;
    }
    return derefs.type(link)->without_arrays()->base == BaseType::block;
}

// The innermost step of an access's chain whose index must become constant; or none.
Value step_to_lower(const Derefs& derefs, const Instr& access, const PassContext& pass) {
    const Payload payload = info(access.op).payload;
    const bool picks_resource = payload == Payload::tex || payload == Payload::image;
    if ((!picks_resource && payload != Payload::memory && access.op != Op::array_length) ||
        !derefs.is_chain(access.src[0]))
        return {};
    for (Value link = access.src[0]; link; link = derefs.parent(link)) {
        const Instr& step = derefs.function().def(link);
        if (picks_resource ? step.op == Op::deref_array && !derefs.function().is_constant(step.src[1])
                           : needs_constant_index(derefs, link, pass))
            return link;
    }
    return {};
}

class IndirectLowering : public Replay {
public:
    IndirectLowering(Builder& builder, const Function& function, const PassContext& pass)
        : Replay(builder, function), derefs_(builder), pass_(pass) {}

private:
    Value instr(Id id) override { return lower(mapped(id)); }

    Value lower(const Instr& access) {
        const Value step = step_to_lower(derefs_, access, pass_);
        return step ? search(access, step, 0, derefs_.type(derefs_.parent(step))->length) : b.emit(access);
    }

    Value search(Instr access, Value step, uint32_t first, uint32_t count) {
        if (count == 1) {
            const Value element = b.deref_array(derefs_.parent(step), b.imm_uint(first));
            access.src[0] = rebase_deref(b, access.src[0], step, element);
            return lower(access);
        }
        const uint32_t half = count / 2;
        const Value index = b.def(step).src[1];
        const Value is_low = b.ult(index, b.imm_uint(first + half));
        const Mode mode = derefs_.mode(step);
        if (access.op == Op::load_deref && (mode == Mode::input || private_modes.has(mode))) {
            const Value low = search(access, step, first, half);
            return b.bcsel(is_low, low, search(access, step, first + half, count - half));
        }

        const Local result = access.shape.components ? b.local(access.shape) : Local::none;
        const auto note = [&](Value value) {
            if (value)
                b.set(result, value);
        };
        b.begin_if(is_low);
        note(search(access, step, first, half));
        b.begin_else();
        note(search(access, step, first + half, count - half));
        b.end_if();
        if (result == Local::none)
            return {};
        const Value value = b.get(result);
        b.release(result);
        return value;
    }

    Derefs derefs_;
    const PassContext& pass_;
};

} // namespace

bool lower_indirect(PassContext& pass) {
    if (!pass.contents.indirect)
        return false;
    const Derefs derefs(pass.shader);
    const std::vector<Instr>& body = pass.shader.main().body;
    if (std::none_of(body.begin(), body.end(),
                     [&](const Instr& instr) { return bool(step_to_lower(derefs, instr, pass)); }))
        return false;
    rewrite<IndirectLowering>(pass.shader, pass.shader.main(), pass);
    return true;
}

} // namespace tepui::nir
