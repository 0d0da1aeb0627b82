#include "amd/compiler/ir.hpp"

#include "util/bits.hpp"
#include "util/text.hpp"

namespace tepui::amd::compiler {
namespace {

constexpr unsigned simd_vgprs = 512;
constexpr unsigned simd_waves = 16;

constexpr std::array kind_names = {"",          "shuffle",   "",        "interpolate",  "exp",
                                   "select",    "start",     "keep",    "data_address", "phi",
                                   "copy",      "spill",     "reload",  "branch",       "split_exec",
                                   "swap_exec", "flip_exec", "discard", "removed"};

std::string print_value(Value value) {
    std::string text = value.neg ? "-" : "";
    text += value.abs ? "|" : "";
    switch (value.is) {
    case Value::Is::undef: return "undef";
    case Value::Is::constant: return fmt::format("{:#x}", value.bits);
    case Value::Is::word: append(text, "table{}[{}]", value.bits >> 24, value.bits & 0xffffff); break;
    case Value::Is::fixed: append(text, "r{}", value.reg); break;
    case Value::Is::temp:
        append(text, "%{}:{}{}{}", value.bits, value.bank == vector ? 'v' : 's',
               value.reg % operand::first_vgpr, value.dies ? "!" : "");
    }
    return text + (value.high ? ".h" : "") + (value.abs ? "|" : "");
}

} // namespace

Op Program::mask_op(Op narrow) const {
    if (!wide_masks())
        return narrow;
    switch (narrow) {
    case Op::s_and_saveexec_b32: return Op::s_and_saveexec_b64;
    case Op::s_or_saveexec_b32: return Op::s_or_saveexec_b64;
    case Op::s_andn1_saveexec_b32: return Op::s_andn1_saveexec_b64;
    default: return Op(unsigned(narrow) + 1);
    }
}

Instr* Program::new_instr(const Instr& header, std::span<const Value> defs, std::span<const Value> srcs) {
    const size_t values = defs.size() + std::max<size_t>(srcs.size(), 3);
    auto* instr = new (arena.allocate(sizeof(Instr) + values * sizeof(Value), alignof(Instr))) Instr(header);
    instr->def_count = defs.size();
    instr->src_count = srcs.size();
    Value* out = instr->values();
    for (const Value def : defs) {
        *out++ = def;
        if (def.is_temp())
            temps[def.bits].def = instr;
    }
    for (const Value source : srcs) {
        *out++ = source;
        if (source.is_temp())
            ++temps[source.bits].uses;
    }
    std::fill(out, instr->values() + values, Value());
    return instr;
}

bool fits_constant_bus(std::span<const Value> sources) {
    unsigned reads = 0;
    unsigned literals = 0;
    for (size_t i = 0; i < sources.size(); ++i) {
        const Value source = sources[i];
        if (source.is_vgpr() || (source.is_constant() && !source.is_literal()))
            continue;
        if (std::ranges::any_of(sources.first(i), [&](Value other) { return other.same_register(source); }))
            continue;
        ++reads;
        literals += source.is_constant();
    }
    return reads <= 2 && literals <= 1;
}

unsigned waves_for(const Program& program, unsigned vgprs) {
    return std::min(simd_waves, simd_vgprs / align_up(std::max(vgprs, 1U), vgpr_granule(program)));
}

unsigned vgprs_at_same_occupancy(const Program& program, unsigned vgprs) {
    const unsigned most = simd_vgprs / waves_for(program, std::min(vgprs, all_vgprs));
    return most - most % vgpr_granule(program);
}

std::string print(const Instr& instr) {
    std::string text;
    for (const Value def : instr.defs())
        append(text, "{} ", print_value(def));
    append(text, "{}{}", instr.def_count != 0 ? "= " : "", kind_names[unsigned(instr.kind)]);
    if (instr.op != Op::s_nop)
        append(text, "{}{}", text.empty() || text.ends_with(' ') ? "" : " ", op_info(instr.op).name);
    for (const Value source : instr.srcs())
        append(text, " {}", print_value(source));
    if (instr.imm != 0)
        append(text, " imm={}", instr.imm);
    if (instr.flags)
        append(text, " flags={:#x}", instr.flags.bits());
    return text;
}

std::string print(const Program& program) {
    std::string text;
    for (const Block& block : program.blocks) {
        append(text, "block {}:", &block - program.blocks.data());
        for (const Bank bank : banks) {
            text += bank == scalar ? " linear from" : ", logical from";
            for (const BlockId pred : block.preds[bank])
                append(text, " {}", pred);
        }
        text += '\n';
        for (const auto* list : {&block.phis[scalar], &block.phis[vector], &block.instrs})
            for (const Instr* instr : *list)
                append(text, "    {}\n", print(*instr));
    }
    return text;
}

} // namespace tepui::amd::compiler
