// Relaxed floating-point arithmetic is done in 16 bits, with conversions only where it meets 32-bit code.
// Shaders tested on 32-bit hardware often overflow 16, so three things stay wide: what feeds a texture
// coordinate, a squared length with what is computed from it, and any use of a constant beyond the range.
#include "compiler/nir/passes/narrow_mediump.hpp"

#include "compiler/nir/passes/passes.hpp"
#include "compiler/nir/replay.hpp"

#include <algorithm>

namespace tepui::nir {
namespace {

bool has_16_bit_form(Op op) {
    return (op >= Op::fneg && op <= Op::fcos) || (op >= Op::fadd && op <= Op::fpow) || op == Op::fdot ||
           op == Op::ffma || op == Op::flrp;
}

// Zero, or normal in 16 bits.
bool fits_16_bits(const Function& function, Value constant) {
    constexpr uint32_t least = std::bit_cast<uint32_t>(0x1p-14F);
    constexpr uint32_t greatest = std::bit_cast<uint32_t>(65504.0F);
    for (unsigned i = 0; i < constant.components(); ++i) {
        const uint32_t magnitude = function.constant(constant, i) & 0x7fffffff;
        if (magnitude != 0 && (magnitude < least || magnitude > greatest))
            return false;
    }
    return true;
}

std::vector<bool> find_coordinate_inputs(const Function& function) {
    std::vector<bool> feeds(function.size());
    for (Id id = function.size() - 1; id > 0; --id) {
        const Instr& instr = function[id];
        if (info(instr.op).payload == Payload::tex) {
            feeds[instr.src[tex_coord].id()] = true;
        } else if (feeds[id]) {
            for (const Value source : function.sources(instr))
                feeds[source.id()] = true;
        }
    }
    return feeds;
}

class Narrower : public Replay {
public:
    Narrower(Builder& builder, const Function& function, const std::vector<bool>& narrow)
        : Replay(builder, function), narrow_(narrow), halves_(function.size()) {}

private:
    Value instr(Id id) override {
        if (!narrow_[id])
            return copy(id);
        Instr now = mapped(id);
        now.shape.bits = 16;
        for (unsigned i = now.op == Op::bcsel; i < info(now.op).source_count && now.src[i]; ++i) {
            const Value old = source[id].src[i];
            now.src[i] = narrow_[old.id()] ? b.select(halves_[old.id()], old) : b.f2f16(now.src[i]);
        }
        halves_[id] = b.emit(now);
        return b.f2f32(halves_[id]);
    }

    const std::vector<bool>& narrow_;
    std::vector<Value> halves_;
};

} // namespace

std::vector<bool> find_narrow_instrs(const Function& function) {
    const std::vector<bool> feeds_coordinate = find_coordinate_inputs(function);
    std::vector<bool> narrow(function.size());
    std::vector<bool> large(function.size());
    const auto is_large = [&](Value v) {
        return function.is_constant(v) ? !fits_16_bits(function, v) : bool(large[v.id()]);
    };
    const auto is_narrow = [&](Value v) { return !v || narrow[v.id()]; };

    for (Id id = 1; id < function.size(); ++id) {
        const Instr& instr = function[id];
        const bool moves = instr.op == Op::vec || instr.op == Op::bcsel;
        if (instr.shape.bits != 32 || (!moves && !has_16_bit_form(instr.op)))
            continue;
        const std::span<const Value> sources = function.sources(instr).subspan(instr.op == Op::bcsel);
        if (std::any_of(sources.begin(), sources.end(), is_large) ||
            (instr.op == Op::fdot && sources[0] == sources[1])) {
            large[id] = instr.op != Op::fsqrt && instr.op != Op::frsq && instr.op != Op::fsat;
        } else if (moves) {
            narrow[id] = std::all_of(sources.begin(), sources.end(), is_narrow);
        } else {
            narrow[id] = instr.relaxed() && !instr.exact() && !feeds_coordinate[id];
        }
    }
    return narrow;
}

bool narrow_mediump(PassContext& pass) {
    if (!pass.options.narrow_mediump)
        return false;
    const std::vector<bool> narrow = find_narrow_instrs(pass.shader.main());
    if (std::find(narrow.begin(), narrow.end(), true) == narrow.end())
        return false;
    rewrite<Narrower>(pass.shader, pass.shader.main(), narrow);
    return true;
}

} // namespace tepui::nir
