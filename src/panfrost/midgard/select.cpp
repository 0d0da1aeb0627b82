// Values, control flow, and the arithmetic that the CPU does once for a draw.
#include "panfrost/midgard/selector.hpp"

#include "util/bits.hpp"

namespace tepui::mali::compiler {
namespace {

using nir::Id;
using nir::Op;
using nir::Value;

// Each costs the CPU from a few to some tens of nanoseconds whenever a uniform changes.
constexpr size_t max_vertex_steps = 96, max_other_steps = 512;

bool is_known_ahead(Cell cell) {
    return cell.kind() == Cell::uniform || cell.kind() == Cell::constant;
}

// The selector makes cells in fours, so that this holds of no more than one value's.
bool share_a_register(Cell a, Cell b) {
    return a.kind() == b.kind() && (a.kind() == Cell::constant || a.index() / 4 == b.index() / 4);
}

} // namespace

Selector::Selector(const nir::Shader& shader, const Options& options, Binary& binary)
    : shader_(shader), f_(shader.main()), options_(options), binary_(binary), results_(f_.size()),
      blocks_(f_.size()) {
    for (const nir::Instr& instr : f_.body) {
        for (const Value source : f_.sources(instr))
            ++results_[source.id()].uses;
    }
}

Program Selector::run() {
    start_block();
    for (Id id = 1; id < f_.size(); ++id) {
        if (f_[id].op == Op::phi)
            define(id);
    }
    for (Id id = 1; id < f_.size(); ++id) {
        results_[id].block = program_.blocks.size() - 1;
        results_[id].first_instr = program_.blocks.back().instrs.size();
        is_relaxed_ = f_[id].relaxed() && nir::is_alu(f_[id].op);
        select(id);
        results_[id].end_instr = program_.blocks.back().instrs.size();
    }
    program_.blocks.emplace_back();
    for (Block& block : program_.blocks) {
        if (block.ends_in_branch())
            block.instrs.back().target = blocks_[block.instrs.back().target];
    }
    program_.stack_bytes = binary_.launch.stack_bytes;
    binary_.launch.has_barrier |= shader_.stage() == nir::Stage::fragment && shader_.info.uses_derivatives;
    program_.clobbered = options_.key.clobbered;
    program_.is_blend = options_.blend.has_value();
    return std::move(program_);
}

Cells Selector::fresh(unsigned lanes) {
    const uint32_t first = std::exchange(program_.temporaries, program_.temporaries + 4);
    const auto cell = [&](unsigned lane) { return Cell(Cell::temporary, first + lane); };
    return keep_lanes({cell(0), cell(1), cell(2), cell(3)}, lanes);
}

Cells Selector::define(Id id) {
    return results_[id].scattered = results_[id].together = fresh(low_bits(f_[id].shape.components));
}

Cell Selector::constant(uint32_t bits) {
    const auto [entry, is_new] = constants_.try_emplace(bits, Cell::constant, program_.constants.size());
    if (is_new)
        program_.constants.push_back(bits);
    return entry->second;
}

Cells Selector::uniform_words(uint32_t first, unsigned count) {
    Cells cells;
    for (unsigned lane = 0; lane < count; ++lane)
        cells[lane] = {Cell::uniform, first + lane};
    return cells;
}

std::span<Instr> Selector::sole_producers(Value value) {
    const Result& result = results_[value.id()];
    if (result.uses != 1 || result.block + 1 != program_.blocks.size() || !nir::is_alu(f_.def(value).op))
        return {};
    return std::span(program_.blocks.back().instrs)
        .subspan(result.first_instr, result.end_instr - result.first_instr);
}

// Constants that can't all be in its bundle go through registers.
void Selector::add(Instr instr) {
    const bool may_overflow =
        instr.form != Instr::plain || first_of(instr.sources[0]).kind() == Cell::constant;
    for (unsigned index = 0; may_overflow && instr.is_alu() && !ConstantPool().add(instr, program_.constants);
         ++index) {
        Cells& source = instr.sources[index];
        if (first_of(source).kind() == Cell::constant) {
            const Cells held = fresh(lanes_of(source));
            add(move(held, std::exchange(source, held)));
        }
    }
    instr.is_relaxed = is_relaxed_;
    program_.blocks.back().instrs.push_back(instr);
}

void Selector::gather(const Cells& dest, const Cells& from) {
    for (unsigned left = lanes_of(from); left != 0;) {
        const Cell first = from[*EachLane(left)];
        unsigned lanes = 0;
        for (const unsigned lane : EachLane(left))
            lanes |= unsigned{share_a_register(first, from[lane])} << lane;
        add(move(dest, keep_lanes(from, lanes)));
        left &= ~lanes;
    }
}

bool Selector::compute_on_cpu(Id id) {
    const nir::Instr& instr = f_[id];
    Uniforms& uniforms = binary_.uniforms;
    const std::span<const Value> sources = f_.sources(instr);
    const size_t limit = shader_.stage() == nir::Stage::vertex ? max_vertex_steps : max_other_steps;
    if (nir::has_trait(instr.op, nir::op_derivative) || uniforms.steps.size() >= limit ||
        uniforms.size() + 32 > max_uniform_words ||
        !std::ranges::all_of(sources, [&](Value v) { return !v || is_known_ahead(together(v)[0]); }))
        return false;
    Uniforms::Step step{.instr = instr};
    for (unsigned index = 0; index < sources.size() && sources[index]; ++index) {
        Cells cells = together(sources[index]);
        if (cells[0].kind() == Cell::constant) {
            nir::Constant bits{};
            for (const unsigned lane : EachLane(lanes_of(cells)))
                bits[lane] = program_.constants[cells[lane].index()];
            cells = uniform_words(uniforms.append(bits), 4);
        }
        for (unsigned lane = 0; lane < 4; ++lane)
            step.sources[index][lane] = (cells[lane] ? cells[lane] : cells[0]).index();
        step.boolean_sources |= (f_.shape(sources[index]).bits == 1) << index;
    }
    for (unsigned lane = 1; lane < sources.size() && instr.op == Op::vec; ++lane)
        step.sources[0][lane] = step.sources[lane][0];
    step.dest = uniforms.append(nir::Constant{});
    uniforms.steps.push_back(step);
    results_[id].scattered = results_[id].together = uniform_words(step.dest, instr.shape.components);
    return true;
}

void Selector::select(Id id) {
    const nir::Instr& instr = f_[id];
    Result& result = results_[id];
    const bool is_arithmetic = nir::is_alu(instr.op) || instr.op == Op::vec;
    if (is_arithmetic && is_known_ahead(results_[instr.src[0].id()].together[instr.src[0].lane(0)]) &&
        compute_on_cpu(id))
        return;
    if (nir::has_trait(instr.op, nir::op_flow))
        return control_flow(id);
    if (nir::info(instr.op).payload == nir::Payload::tex)
        return sample(id);
    if (nir::info(instr.op).payload == nir::Payload::image)
        return access_image(id);
    switch (instr.op) {
    case Op::phi: return;
    case Op::constant:
    case Op::undef:
        for (unsigned lane = 0; lane < instr.shape.components; ++lane) {
            const uint32_t bits = instr.op == Op::undef ? 0 : instr.constant[lane];
            result.scattered[lane] = result.together[lane] =
                constant(instr.shape.bits == 1 ? 0 - bits : bits);
        }
        return;
    case Op::vec:
        define(id);
        for (unsigned lane = 0; lane < instr.shape.components; ++lane)
            result.scattered[lane] = scattered(instr.src[lane])[0];
        return gather(result.together, result.scattered);
    case Op::ddx:
    case Op::ddy: return derivative(id);
    case Op::load_input: return options_.blend ? load_blend_input(id) : load_input(id);
    case Op::load_system_value: return system_value(id);
    case Op::store_output: return store_output(instr);
    case Op::load_uniform:
    case Op::load_ubo: return load_uniforms(id);
    case Op::discard: {
        Instr discard{.form = Instr::discard, .order = Order::writes, .when = Branch::if_true};
        set_test(discard, instr.src[0]);
        binary_.launch.discards = true;
        return add(discard);
    }
    case Op::barrier:
        // A workgroup lives on one core, so without a wait there is only an order to keep.
        if (instr.barrier.control) {
            binary_.launch.has_barrier = true;
            add({.pipe = Pipe::texture, .order = Order::writes, .texture = {.op = TextureWord::barrier}});
        }
        return;
    default: return nir::is_alu(instr.op) ? arithmetic(id) : access_memory(id);
    }
}

void Selector::start_block(Id label) {
    blocks_[label] = program_.blocks.size();
    program_.blocks.push_back({.loop_depth = loop_depth_});
    Id end = label + 1;
    while (end < f_.size() && !nir::has_trait(f_[end].op, nir::op_flow))
        ++end;
    program_.blocks.back().instrs.reserve(end - label);
}

void Selector::jump(Id label) {
    add({.form = Instr::branch, .target = label});
}

// The copies are parallel: a phi that feeds another is saved first.
void Selector::copy_to_phis(Id marker, unsigned edge) {
    const Id end = f_.after_phis(marker);
    if (end == marker + 1)
        return;
    const uint32_t first_cell = results_[marker + 1].together[0].index();
    const auto is_phi = [&](Cell cell) {
        return cell.is_temporary() && cell.index() - first_cell < 4 * (end - marker - 1);
    };
    std::vector<Cells> sources;
    for (Id phi = marker + 1; phi < end; ++phi) {
        Cells& source = sources.emplace_back(scattered(f_.sources(f_[phi])[edge]));
        unsigned endangered = 0;
        for (unsigned lane = 0; lane < 4; ++lane) {
            if (source[lane] == results_[phi].together[lane] ||
                results_[phi].preset >> (4 * edge + lane) % 8 & 1)
                source[lane] = {};
            endangered |= unsigned{is_phi(source[lane])} << lane;
        }
        const Cells saved = endangered != 0 ? fresh(endangered) : Cells();
        gather(saved, keep_lanes(source, endangered));
        for (const unsigned lane : EachLane(endangered))
            source[lane] = saved[lane];
    }
    for (Id phi = marker + 1; phi < end; ++phi)
        gather(results_[phi].together, sources[phi - marker - 1]);
}

// What an empty arm would give its phis from uniforms is put there before the branch, so the arm stays empty.
void Selector::preset_phis(Id if_begin) {
    const Id if_else = f_[if_begin].flow.link, if_end = f_[if_else].flow.link;
    const unsigned edge = if_else + 1 == if_end;
    if (edge == 0 && if_begin + 1 != if_else)
        return;
    for (Id phi = if_end + 1; phi < f_.after_phis(if_end); ++phi) {
        const Cells source = scattered(f_.sources(f_[phi])[edge]);
        unsigned lanes = 0;
        for (unsigned lane = 0; lane < 4; ++lane)
            lanes |= unsigned{is_known_ahead(source[lane])} << lane;
        gather(results_[phi].together, keep_lanes(source, lanes));
        results_[phi].preset = lanes << 4 * edge;
    }
}

void Selector::control_flow(Id id) {
    const nir::Instr& marker = f_[id];
    const Id link = marker.flow.link;
    const auto leave = [&](Id to, unsigned edge, bool jumps) {
        if (!f_.falls_into(id))
            return;
        copy_to_phis(to, edge);
        if (jumps)
            jump(to);
    };
    switch (marker.op) {
    case Op::if_begin: {
        preset_phis(id);
        Instr branch{.form = Instr::branch, .when = Branch::if_false, .target = link};
        set_test(branch, marker.src[0]);
        add(branch);
        break;
    }
    case Op::if_else: leave(link, 0, true); break;
    case Op::if_end: leave(id, 1, false); break;
    case Op::loop_begin:
        leave(id, 0, false);
        ++loop_depth_;
        break;
    case Op::loop_continue: leave(id, f_[id + 1].op == Op::phi ? f_[id + 1].list.count - 1 : 0, false); break;
    case Op::loop_end:
        leave(link, 1, true);
        --loop_depth_;
        break;
    case Op::jump_break: leave(f_.end_of(link), marker.flow.edge, true); break;
    default: leave(f_[link].flow.link, marker.flow.edge, true); break;
    }
    start_block(id);
}

Program select_instructions(const nir::Shader& shader, const Options& options, Binary& binary) {
    return Selector(shader, options, binary).run();
}

} // namespace tepui::mali::compiler
