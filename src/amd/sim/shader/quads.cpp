#include "amd/sim/shader/quads.hpp"

#include "amd/hw/disassemble.hpp"
#include "sim/fault.hpp"

namespace tepui::amd::sim {
namespace {

// clang-format off
bool yields_narrow_mask(Op op, bool first, bool second) {
    using enum Op;
    switch (op) {
    case s_mov_b32: case s_mov_b64: case s_andn2_b32: case s_andn2_b64:
    case s_andn2_saveexec_b32: case s_andn2_saveexec_b64: case s_andn2_wrexec_b32: case s_andn2_wrexec_b64:
        return first;
    case s_andn1_saveexec_b32: case s_andn1_saveexec_b64: case s_andn1_wrexec_b32: case s_andn1_wrexec_b64:
        return second;
    case s_and_b32: case s_and_b64: case s_and_saveexec_b32: case s_and_saveexec_b64:
        return first || second;
    case s_or_b32: case s_or_b64: case s_or_saveexec_b32: case s_or_saveexec_b64:
        return first && second;
    default: return false;
    }
}
// clang-format on

} // namespace

void QuadTracker::reset() {
    narrow_ = {};
    narrow_.add(operand::exec);
}

void QuadTracker::follow(const Step& step) {
    const Instruction& in = step.in;
    const OpInfo& info = in.info();
    const bool exec_narrow = narrow_.has(operand::exec);
    if (info.is_scalar_alu()) {
        const bool second = info.writes_exec ? exec_narrow : narrow_.has(in.src[1]);
        const bool result = yields_narrow_mask(in.op, narrow_.has(in.src[0]), second);
        narrow_ -= step.writes;
        if (result)
            narrow_.add(info.writes_exec ? operand::exec : in.dst);
        if (info.writes_exec && exec_narrow)
            narrow_.add(in.dst);
        return;
    }
    check_derivatives(in);
    narrow_ -= step.writes;
    if (exec_narrow) {
        narrow_.add(operand::exec);
        if (operand::is_vgpr(in.dst))
            narrow_ |= step.writes;
    }
}

void QuadTracker::check_derivatives(const Instruction& in) const {
    const bool permutes_quad = in.form == Form::dpp16 && in.dpp.control < 0x100;
    if (permutes_quad || (in.op == Op::ds_swizzle_b32 && in.imm >> 8 == 0x80)) {
        check_source(permutes_quad ? in.src[0] : in.memory.address[0]);
        if (narrow_.has(operand::exec) && !in.dpp.fetch_inactive)
            tepui::sim::fault("a derivative is taken outside whole-quad mode");
    } else if (in.info().encoding == Encoding::mimg && takes_implicit_derivatives(in.op)) {
        const AddressRange coordinates = in.differentiated_addresses();
        for (unsigned i = 0; i < coordinates.count; ++i)
            check_source(in.address(coordinates.first + i));
    }
}

void QuadTracker::check_source(Operand code) const {
    if (narrow_.has(code))
        tepui::sim::fault("a derivative is taken of {}, which was computed outside whole-quad mode",
                          operand_name(code, 1));
}

} // namespace tepui::amd::sim
