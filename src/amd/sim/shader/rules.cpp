// What can be checked of an instruction without running it. GFX10.3 interlocks nearly all that earlier chips
// left to the compiler, so few of these rules are hazards in the old sense.
#include "amd/sim/shader/shader.hpp"

#include "amd/hw/disassemble.hpp"

namespace tepui::amd::sim {
namespace {

using namespace operand;

void check_operand(Operand first, unsigned count, bool written, unsigned vgpr_count) {
    const unsigned end = first + count;
    if (is_vgpr(first)) {
        if (end > vgpr(vgpr_count))
            fault("{} lies beyond the {} VGPRs that the shader declares", operand_name(first, count),
                  vgpr_count);
        return;
    }
    const bool exists =
        is_scalar_register(first)
            ? end <= vcc + 2 || first == null || (first == m0 && count == 1) ||
                  (first >= exec && end <= exec + 2)
            : !written && (is_inline_constant(first) || first == literal || (first >= vccz && first <= scc));
    if (!exists)
        fault("{} is not a valid operand here", operand_name(first, count));
    if (first != null && is_scalar_register(first) && first % std::min(count, 4U) != 0)
        fault("{} is not aligned", operand_name(first, count));
}

void check_constant_bus(const Instruction& in) {
    const OpInfo& info = in.info();
    const bool is_wide_shift =
        in.op == Op::v_lshlrev_b64 || in.op == Op::v_lshrrev_b64 || in.op == Op::v_ashrrev_i64;
    const unsigned limit = is_wide_shift ? 1 : 2;
    unsigned used = 0;
    for (unsigned i = 0; i < info.sources; ++i) {
        const Operand code = in.src[i];
        used += !is_vgpr(code) && !is_inline_constant(code) && code != null &&
                std::find(in.src, in.src + i, code) == in.src + i;
        if ((info.src[i] == Type::scalar || info.src[i] == Type::mask) && is_vgpr(code))
            fault("source {} must be scalar", i);
        if (code == literal && in.form >= Form::sdwa)
            fault("SDWA and DPP instructions take no literal");
    }
    if (used > limit)
        fault("{} scalar values exceed the constant bus's limit of {}", used, limit);
}

// A wave of 64 runs as two halves, and the second must not read what the first has written.
void check_halves(const Instruction& in) {
    const OpInfo& info = in.info();
    const Operand written = info.carries ? in.carry : info.writes_exec ? exec : in.dst;
    if ((!info.carries && info.encoding != Encoding::vopc) || written == null)
        return;
    for (unsigned i = 0; i < info.sources; ++i)
        if (info.src[i] != Type::mask && in.src[i] == written)
            fault("hazard: the first half of the wave overwrites {}, which the second half reads",
                  operand_name(written, 1));
}

enum class ClauseKind { none, scalar_memory, vector_memory, lds, vector_alu };

ClauseKind clause_kind(const OpInfo& info) {
    return info.encoding == Encoding::smem ? ClauseKind::scalar_memory
           : info.encoding == Encoding::ds ? ClauseKind::lds
           : info.is_vector_memory()       ? ClauseKind::vector_memory
           : info.is_vector_alu()          ? ClauseKind::vector_alu
                                           : ClauseKind::none;
}

// The instruction before the last was checked already, so the search can end at a change of kind.
void check_clause(std::span<const Step> steps) {
    const size_t last = steps.size() - 1;
    if (last == 0 || steps[last].in.op == Op::s_nop)
        return;
    const ClauseKind kind = clause_kind(steps[last].in.info());
    const ClauseKind previous = clause_kind(steps[last - 1].in.info());
    if (kind == previous && kind != ClauseKind::none)
        return;
    size_t start = last - 1;
    while (start > 0 && previous != ClauseKind::none && clause_kind(steps[start].in.info()) == previous)
        --start;
    const Instruction& opener = steps[start].in;
    const bool inside = opener.op == Op::s_clause && last - start <= (opener.imm & 63U) + 1;
    if (inside && (kind == ClauseKind::none || start + 1 != last))
        fault("hazard: a clause holds instructions of more than one kind");
}

// s_denorm_mode must keep three instructions behind a floating-point atomic, or it changes that one's mode.
void check_denorm_mode(std::span<const Step> earlier) {
    int distance = 0;
    for (auto step = earlier.rbegin(); step != earlier.rend() && distance < 3; ++step) {
        const OpInfo& info = step->in.info();
        const std::string_view name = info.name;
        if (info.is_vector_alu() || name.starts_with("s_wait"))
            return;
        if (info.is_atomic() && name.find("_atomic_f") != name.npos)
            fault("hazard: s_denorm_mode follows a floating-point atomic too closely");
        distance += step->in.op == Op::s_nop ? step->in.imm + 1 : 1;
    }
}

} // namespace

void check_rules(std::span<const Step> steps, const Shader& shader) {
    const Instruction& in = steps.back().in;
    const unsigned wave_size = shader.config.wave_size, vgpr_count = shader.vgpr_count();
    if (in.image.nsa_dwords != 0 && in.address_dwords() > 1 + 4U * in.image.nsa_dwords)
        fault("the instruction needs {} address registers, and names fewer", in.address_dwords());
    for_each_operand(in, wave_size, [&](Operand first, unsigned count, bool written) {
        check_operand(first, count, written, vgpr_count);
    });
    if (in.info().is_vector_alu()) {
        check_constant_bus(in);
        if (wave_size == 64)
            check_halves(in);
    }
    check_clause(steps);
    if (in.op == Op::s_denorm_mode)
        check_denorm_mode(steps.first(steps.size() - 1));
}

} // namespace tepui::amd::sim
