// Afterwards derefs reach only private and constant variables. All else is reached by constant slots and by
// byte offsets. Copies and the indices that pick slots have been lowered before.
#include "compiler/nir/passes/lower_access.hpp"

#include "compiler/nir/analysis/offsets.hpp"
#include "compiler/nir/passes/passes.hpp"
#include "compiler/nir/replay.hpp"

namespace tepui::nir {
namespace {

class AccessLowering : public Replay {
public:
    AccessLowering(Builder& builder, const Function& function, const PassOptions& options)
        : Replay(builder, function), derefs_(builder), options_(options) {}

private:
    Value instr(Id id) override {
        Instr access = mapped(id);
        if (access.op == Op::ddy)
            return orient_derivative(b, b.emit(access), options_.window_transform);
        if (is_alu(access.op) || is_deref(access.op) || !derefs_.is_chain(access.src[0]))
            return b.emit(access);

        const Payload payload = info(access.op).payload;
        if (payload == Payload::tex || payload == Payload::image) {
            const auto slot = resource_slot(std::exchange(access.src[0], {}));
            if (payload == Payload::tex)
                access.tex.slot = slot;
            else
                access.image.slot = slot;
            return b.emit(access);
        }
        switch (derefs_.mode(access.src[0])) {
        case Mode::local:
        case Mode::global:
        case Mode::constant: return b.emit(access);
        case Mode::input:
        case Mode::output: return lower_io(b, access, options_.clip_enables);
        case Mode::system_value: return system_value(access.src[0]);
        default: return lower_memory(b, access);
        }
    }

    uint8_t resource_slot(Value deref) const {
        const Variable& variable = *derefs_.variable(deref);
        const int32_t first =
            variable.type->without_arrays()->is_opaque() ? variable.slot : variable.sampler_slot;
        return static_cast<uint8_t>(first + constant_offset(derefs_, deref, {Unit::resources}).value_or(0));
    }

    Value system_value(Value deref) {
        const auto which = static_cast<SystemValue>(derefs_.variable(deref)->slot);
        const Value whole =
            orient_system_value(b, which, b.load_system_value(which), options_.window_transform);
        const Value index = derefs_.component_index(deref);
        return index ? b.extract(whole, index) : whole;
    }

    Derefs derefs_;
    const PassOptions& options_;
};

} // namespace

bool lower_access(PassContext& pass) {
    Shader& shader = pass.shader;
    describe_io_slots(shader);
    if (pass.contents.modes.has(Mode::shared))
        place_shared_variables(shader);
    rewrite<AccessLowering>(shader, shader.main(), pass.options);
    return true;
}

} // namespace tepui::nir
