#include "amd/compiler/select/selector.hpp"

#include "amd/compiler/passes.hpp"
#include "util/bits.hpp"
#include "util/half.hpp"

namespace tepui::amd::compiler {

namespace {

enum Message : uint8_t { geometry_done = 0x03, geometry_cut = 0x12, geometry_emit = 0x22 };

} // namespace

Selector::Selector(Program& program, const nir::Shader& shader, const Options& options)
    : program_(program), launch_(program.binary.launch), shader_(shader), f_(shader.main()),
      options_(options), facts_(shader), b_(program, 3 * f_.size() + 16), values_(f_.size()) {}

void Selector::run() {
    program_.blocks.emplace_back().instrs.reserve(3 * f_.size() + 16);
    program_.masks_lanes = masked_ = facts_.masked_end != 0;
    program_.whole_quads = facts_.whole_quads;
    if (facts_.any_loop_sheds)
        b_.set_mask(discarded_lanes, Op::s_mov_b32, Value::constant(0));
    place_variables();
    if (shader_.stage() == nir::Stage::vertex)
        fetch_attributes();

    if (masked_) {
        range(1, facts_.masked_end);
        if (reachable_)
            b_.set_mask(operand::exec, Op::s_mov_b32, Value::fixed(live_lanes));
        masked_ = false;
    }
    range(std::max(facts_.masked_end, 1U), f_.size());

    b_.exact = false;
    if (reachable_ && shader_.stage() == nir::Stage::vertex)
        export_vertex();
    else if (reachable_ && shader_.stage() == nir::Stage::fragment)
        export_fragment();
    if (program_.is_merged()) {
        wait_for_stores();
        b_.add({.op = Op::s_sendmsg, .imm = geometry_done});
    }
    if (reachable_)
        b_.add({.op = Op::s_endpgm});
    number_arguments();
}

Value Selector::get(nir::Value value, unsigned component) const {
    const Value known = values_[value.id()][value.lane(component)];
    return known.is_undef() ? Value::constant(0) : known;
}

Components Selector::get_all(nir::Value value) const {
    Components all;
    for (unsigned i = 0; value && i < value.components(); ++i)
        all[i] = get(value, i);
    return all;
}

void Selector::alu(nir::Id id) {
    const nir::Instr& instr = f_[id];
    const std::span<const nir::Value> sources = f_.sources(instr);
    if (nir::has_trait(instr.op, nir::op_horizontal)) {
        values_[id] =
            b_.horizontal(instr.op, get_all(sources[0]), get_all(instr.src[1]), sources[0].components());
        return;
    }
    const bool on_masks = instr.shape.bits == 1 && f_.def(sources.back()).shape.bits == 1;
    for (const unsigned i : SetBits(facts_[id].used)) {
        Components in;
        for (size_t s = 0; s < sources.size(); ++s)
            in[s] = get(sources[s], i);
        values_[id][i] =
            on_masks ? b_.logic(instr.op, in[0], in[1], in[2]) : b_.alu(instr.op, in[0], in[1], in[2], in[3]);
    }
}

void Selector::half_alu(nir::Id id) {
    const nir::Instr& instr = f_[id];
    if (instr.op == nir::Op::fdot) {
        values_[id][0] = halves_.dot(get_all(instr.src[0]), get_all(instr.src[1]), instr.src[0].components());
        return;
    }
    if (nir::has_trait(instr.op, nir::op_horizontal))
        throw Failure{"packing takes 32-bit floats"};
    for (unsigned left = facts_[id].used; left != 0;) {
        const unsigned first = std::countr_zero(left), rest = left & (left - 1);
        const unsigned second = rest != 0 ? std::countr_zero(rest) : first;
        left = rest & (rest - 1);
        std::array<Halves::Pair, 4> in;
        for (unsigned s = 0; s < nir::info(instr.op).source_count; ++s)
            in[s] = {get(instr.src[s], first), get(instr.src[s], second)};
        const Halves::Pair result = halves_.alu(instr.op, in[0], in[1], in[2]);
        values_[id][second] = result[1];
        values_[id][first] = result[0];
    }
}

void Selector::constant(nir::Id id) {
    const nir::Instr& instr = f_[id];
    for (unsigned i = 0; i < instr.shape.components; ++i) {
        const uint32_t bits = instr.constant[i];
        values_[id][i] = instr.shape.bits == 16 ? Value::real(half_to_float(bits))
                                                : Value::constant(instr.shape.bits == 1 ? -bits : bits);
    }
}

void Selector::instruction(nir::Id id) {
    using enum nir::Op;
    const nir::Instr& instr = f_[id];
    b_.exact = instr.exact() || !shader_.exactness_known;
    const auto is_half = [&](nir::Value value) { return f_.def(value).shape.bits == 16; };
    const bool has_halves = instr.shape.bits == 16 || std::ranges::any_of(f_.sources(instr), is_half);
    if (nir::is_alu(instr.op))
        return has_halves ? half_alu(id) : alu(id);
    if (has_halves && instr.op > vec)
        throw Failure{"only arithmetic may have 16 bits"};
    switch (instr.op) {
    case undef: break;
    case constant: return this->constant(id);
    case vec:
        for (const unsigned i : SetBits(facts_[id].used))
            values_[id][i] = values_[instr.src[i].id()][instr.src[i].lane(0)];
        break;
    case deref_var:
    case deref_member:
    case deref_array: return step_into(id);
    case load_deref:
    case store_deref: return private_access(id);
    case load_input: return this->load_input(id);
    case store_output:
        if (depth_ != 0)
            throw Failure{"an output is written within a branch or a loop"};
        for (unsigned i = 0; i < instr.src[0].components(); ++i)
            outputs_[instr.io.slot][instr.io.component + i] =
                values_[instr.src[0].id()][instr.src[0].lane(i)];
        break;
    case load_system_value:
        for (const unsigned i : SetBits(facts_[id].used))
            values_[id][i] = system_value(nir::SystemValue{instr.io.slot}, i);
        break;
    case load_uniform:
    case load_ubo: return load_read_only(id);
    case ssbo_size:
        values_[id][0] = Value::word(Table::storage_buffers, instr.memory.slot * buffer_slot_words + 2);
        break;
    case load_ssbo:
    case store_ssbo:
    case atomic_ssbo: return storage_access(id);
    case load_shared:
    case store_shared: return move_shared(id);
    case atomic_shared: return shared_atomic(id);
    case discard: return this->discard(get(instr.src[0]));
    case barrier: return this->barrier(instr.barrier);
    case emit_vertex:
    case end_primitive:
        b_.add({.op = Op::s_sendmsg, .imm = instr.op == emit_vertex ? geometry_emit : geometry_cut});
        break;
    default:
        if (nir::info(instr.op).payload == nir::Payload::tex)
            return texture(id);
        if (nir::info(instr.op).payload == nir::Payload::image)
            return image(id);
        throw Failure{std::string(nir::name(instr.op)) + " is not supported"};
    }
}

void select_instructions(Program& program, const nir::Shader& shader, const Options& options) {
    Selector(program, shader, options).run();
}

} // namespace tepui::amd::compiler
