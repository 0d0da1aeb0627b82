// Drivers rasterise in memory coordinates, where a window may be upside down. What a fragment shader can see
// of that is put right by a vector in the constants, so that one shader serves windows and framebuffer
// objects.
#include "compiler/nir/analysis/variable_uses.hpp"
#include "compiler/nir/passes/lower_access.hpp"

namespace tepui::nir {
namespace {

Value load_window_transform(Builder& b, int32_t transform) {
    Instr::Memory where{};
    where.base = transform;
    return b.memory(Op::load_uniform, 4, where);
}

} // namespace

Value orient_system_value(Builder& b, SystemValue which, Value value, int32_t transform) {
    // Whatever precision the shader reads these with, the window's height needs all 32 bits.
    const uint8_t flags = std::exchange(b.flags, b.flags & ~flag_relaxed);
    const unsigned width = value.components();
    if (transform >= 0 && is_oriented(which)) {
        const Value terms = load_window_transform(b, transform);
        const unsigned scale = which == SystemValue::frag_coord ? 0 : 2;
        Value y = b.fadd(b.fmul(value[1], terms[scale]), terms[scale + 1]);
        if (which == SystemValue::sample_position)
            y = b.fsub(b.imm_float(1), y);
        value = b.blend(value, b.splat(y, width), 0b10);
    }
    if (which == SystemValue::frag_coord && b.shader().info.fragment.pixel_center_integer)
        value = b.blend(value, b.fadd(value, b.imm_float(-0.5F)), 0b11);
    b.flags = flags;
    return value;
}

Value orient_derivative(Builder& b, Value ddy, int32_t transform) {
    return transform >= 0 ? b.fmul(ddy, b.fneg(load_window_transform(b, transform)[2])) : ddy;
}

} // namespace tepui::nir
