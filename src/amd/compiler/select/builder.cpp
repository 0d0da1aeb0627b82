#include "amd/compiler/select/builder.hpp"

namespace tepui::amd::compiler {
namespace {

constexpr uint32_t sign_bit = 0x80000000;

// The comparison that is true where `op` is false. The opcodes of a type mirror each other.
Op opposite_comparison(Op op) {
    const OpInfo& info = op_info(op);
    const unsigned mirror = is_float(info.src[0]) ? 15 : 7;
    return find_op(Encoding::vopc, info.number ^ mirror).value_or(op);
}

} // namespace

Builder::Builder(Program& target, size_t expected_size)
    : program(target), numbers_(std::bit_ceil(2 * expected_size)) {
    program.temps.reserve(expected_size);
}

Instr& Builder::add(const Instr& header, std::span<const Value> defs, std::span<const Value> srcs) {
    return *program.blocks.back().instrs.emplace_back(program.new_instr(header, defs, srcs));
}

void Builder::grow_numbers() {
    const std::vector<Numbered> old = std::exchange(numbers_, std::vector<Numbered>(4 * numbers_.size()));
    for (const Numbered& entry : old) {
        size_t at = entry.hash & (numbers_.size() - 1);
        while (entry.instr && numbers_[at].instr)
            at = (at + 1) & (numbers_.size() - 1);
        if (entry.instr)
            numbers_[at] = entry;
    }
}

Value Builder::number(const Instr& header, Bank bank, bool wide, std::span<const Value> srcs) {
    uint64_t mixed = unsigned(header.op);
    for (const Value source : srcs)
        mixed = (mixed + source.bits + (uint64_t{source.neg} << 32)) * 0x9e3779b97f4a7c15;
    const auto hash = uint32_t(mixed >> 32);
    if (2 * numbered_ >= numbers_.size())
        grow_numbers();

    size_t at = hash & (numbers_.size() - 1);
    for (; numbers_[at].instr; at = (at + 1) & (numbers_.size() - 1)) {
        const Instr& other = *numbers_[at].instr;
        if (numbers_[at].hash != hash || other.op != header.op || other.kind != header.kind ||
            other.flags != header.flags || other.imm != header.imm || other.def().wide != wide ||
            !std::ranges::equal(other.srcs(), srcs))
            continue;
        if (scope_is_open_[numbers_[at].scope])
            return other.def();
        break;
    }
    numbered_ += !numbers_[at].instr;
    const Value result = program.new_temp(bank, wide);
    numbers_[at] = {&add(header, {&result, 1}, srcs), hash, scopes_.back()};
    return result;
}

Value Builder::valu(Op op, Value a, Value b, Value c) {
    return valu({.op = op, .flags = exact && is_float(op_info(op).dst) ? Flag::exact : InstrFlags()},
                {a, b, c});
}

Value Builder::valu(const Instr& header, std::array<Value, 3> sources) {
    const OpInfo& info = op_info(header.op);
    const std::span<Value> srcs(sources.data(), info.sources);
    unsigned vgprs = 0;
    for (unsigned i = 0; i < info.sources; ++i) {
        if (srcs[i].is_modified() && !is_float(info.src[i]) && !info.float_modifiers)
            srcs[i] = plain(srcs[i]);
        vgprs += srcs[i].is_vgpr();
    }
    // Literals go first, since a copy of one can serve many instructions.
    for (unsigned tries = 0; vgprs + 2 <= srcs.size() && !fits_constant_bus(srcs); ++tries) {
        Value& source = srcs[tries % srcs.size()];
        if (source.is_literal() || (tries >= srcs.size() && !source.is_constant())) {
            const Value copy = in_vgpr(source.unmodified());
            source = {.bits = copy.bits, .is = copy.is, .bank = vector, .neg = source.neg, .abs = source.abs};
        }
    }
    const bool is_mask = info.dst == Type::mask;
    return number(header, is_mask || info.dst == Type::scalar ? scalar : vector,
                  is_mask && program.wide_masks(), srcs);
}

void Builder::keep_one_literal(Value& a, Value b) {
    if (a.is_literal() && b.is_literal() && a != b)
        a = salu(Op::s_mov_b32, a);
}

Value Builder::salu(Op op, Value a, Value b) {
    std::array sources = {plain(a), plain(b)};
    keep_one_literal(sources[0], sources[1]);
    return number({.op = op}, scalar, false, std::span(sources).first(op_info(op).sources));
}

Value Builder::saturate(Value value) {
    Instr header{.op = Op::v_mul_f32, .flags = Flag::clamp};
    header.flags.set(Flag::exact, exact);
    return number(header, vector, false, std::array{Value::real(1), value});
}

Value Builder::select(const Test& test, Value if_true, Value if_false, bool is_mask) {
    if (test.inverted)
        std::swap(if_true, if_false);
    std::array sources = {test.a, test.b, if_true, if_false};
    keep_one_literal(sources[2], sources[3]);
    return number({.kind = Kind::select, .op = test.op}, scalar, is_mask && program.wide_masks(), sources);
}

Value Builder::mask_alu(Op op, Value a, Value b) {
    const std::array sources = {a, b};
    const auto srcs = std::span(sources).first(op_info(op).sources);
    const Instr header{.op = program.mask_op(op)};
    if (a.is != Value::Is::fixed && b.is != Value::Is::fixed)
        return number(header, scalar, program.wide_masks(), srcs);
    return add(header, std::array{new_mask()}, srcs).def();
}

void Builder::set_mask(Reg target, Op op, Value a, Value b) {
    const std::array sources = {a, b};
    add({.op = program.mask_op(op)}, std::array{Value::fixed(target)},
        std::span(sources).first(op_info(op).sources));
}

Value Builder::plain(Value value) {
    if (!value.is_modified())
        return value;
    if (value.is_vgpr())
        return valu(Op::v_mul_f32, Value::real(1), value);
    if (!value.neg)
        return salu(Op::s_and_b32, value.unmodified(), Value::constant(~sign_bit));
    return salu(value.abs ? Op::s_or_b32 : Op::s_xor_b32, value.unmodified(), Value::constant(sign_bit));
}

Value Builder::plain_mask(Value mask) {
    if (!mask.neg)
        return mask;
    const Instr* def = def_of(mask);
    if (def && def->kind == Kind::alu && def->encoding() == Encoding::vopc)
        return valu(opposite_comparison(def->op), def->src(0), def->src(1));
    if (def && def->kind == Kind::select && def->src(2).is_constant() && def->src(3).is_constant())
        return select({def->op, def->src(0), def->src(1)}, def->src(2).inverted(), def->src(3).inverted(),
                      true);
    return mask_alu(Op::s_not_b32, mask.unmodified());
}

Value Builder::in_vgpr(Value value) {
    if (value.is_modified())
        return valu(Op::v_mul_f32, Value::real(1), value);
    return value.is_vgpr() ? value : valu(Op::v_mov_b32, value);
}

Value Builder::in_own_vgpr(Value value) {
    const Value source = plain(value);
    return add({.op = Op::v_mov_b32}, {program.new_temp(vector)}, {source}).def();
}

Value Builder::in_sgpr(Value uniform) {
    return uniform.is_vgpr() ? valu(Op::v_readfirstlane_b32, uniform) : plain(uniform);
}

Test Builder::test_of(Value uniform_mask) const {
    const Instr* def = def_of(uniform_mask);
    if (def && def->kind == Kind::select && def->src(2).is_constant() &&
        def->src(2).inverted() == def->src(3))
        return {def->op, def->src(0), def->src(1), uniform_mask.neg != def->src(2).is_constant(0)};
    return {program.mask_op(Op::s_and_b32), uniform_mask.unmodified(), exec_mask, uniform_mask.neg};
}

void Builder::open_scope() {
    scopes_.push_back(scope_is_open_.size());
    scope_is_open_.push_back(true);
}

void Builder::close_scope() {
    scope_is_open_[scopes_.back()] = false;
    scopes_.pop_back();
}

} // namespace tepui::amd::compiler
