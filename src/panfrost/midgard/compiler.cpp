// A core runs four, two or one times 64 threads of a shader with at most 4, 8 or 16 work registers. Each of
// those sizes is tried in turn, with less and less freedom for the scheduler, and only the last may spill.
// The first two are tried again with mediump values in 16 bits.
#include "panfrost/midgard/passes.hpp"

#include "util/debug.hpp"

namespace tepui::mali::compiler {
namespace {

const DebugSwitch print_code("midgard", "Print each shader's Midgard code");
const DebugSwitch always_check("midgard-check", "Check the register allocation of Midgard code");
const DebugSwitch no_halves("midgard-no-halves", "Keep all of Midgard's mediump values in 32 bits");

struct Plan {
    Halves halves;
    Sequence sequence;
};

// Ready to be scheduled, in an order that keeps few cells live.
struct Draft {
    Draft(Program given, const Model& model, bool in_place = true)
        : source(std::move(given)), groups(source), liveness(source),
          routed(route_operands(source, groups, model, in_place)), graph(routed) {
        for (uint32_t index = 0; index < routed.blocks.size(); ++index)
            graph.add(routed.blocks[index], liveness.live_out[index]);
        wide.sequence = order_for_pressure(graph, {}, model);
    }
    Draft(const Draft&) = delete;
    Draft& operator=(const Draft&) = delete;
    ~Draft() = default;

    Program spilled(unsigned cells, bool uses_stack) const {
        Program program = in_sequence(source, graph, wide.sequence);
        spill(program, cells, uses_stack);
        return program;
    }

    const Program source;
    const Groups groups;
    const Liveness liveness;
    const Program routed;
    Graph graph;
    Plan wide;
};

class Finisher {
public:
    Finisher(const nir::Shader& shader, const Options& options, Binary& binary)
        : stage_(shader.stage()), options_(options), model_(*options.model), binary_(binary) {}

    Draft draft(Program program, unsigned uniform_registers) {
        place_uniforms(program, binary_.uniforms, uniform_registers);
        speculate(program);
        return {std::move(program), model_};
    }

    bool fit(const Draft& draft, unsigned registers, bool may_spill) {
        const unsigned cells = 4 * registers, peak = draft.wide.sequence.peak;
        const bool is_last = may_spill || (options_.blend && registers > 4);
        if (peak <= cells && fit_as_it_is(draft, draft.wide, registers, is_last))
            return true;
        if (!may_spill)
            return false;
        if (Program reloading = draft.spilled(cells - registers / 2, false);
            reloading.length() != draft.source.length()) {
            const Draft relieved(std::move(reloading), model_);
            if (relieved.wide.sequence.peak <= cells &&
                fit_as_it_is(relieved, relieved.wide, registers, true))
                return true;
        }
        for (const unsigned eighths : {7, 6, 4, 2, 0}) {
            const Draft spilling(draft.spilled(cells * eighths / 8, true), model_, eighths > 2);
            if (fit_as_it_is(spilling, spilling.wide, registers, true, eighths == 0))
                return true;
        }
        return false;
    }

    // Precision is given up only for threads. It is for one draft, whose plan is kept for the next size.
    bool fit_with_halves(const Draft& draft, unsigned registers) {
        if (!narrow_) {
            narrow_ = {stage_ == nir::Stage::fragment && !no_halves ? find_halves(draft.routed, draft.groups)
                                                                    : Halves(),
                       {}};
            if (!narrow_->halves.empty())
                narrow_->sequence = order_for_pressure(draft.graph, narrow_->halves, model_);
        }
        return !narrow_->halves.empty() && narrow_->sequence.peak <= 3 * registers + 3 &&
               fit_as_it_is(draft, *narrow_, registers, false);
    }

private:
    // Lanes can't all be filled, since vectors stay together, and the scheduler gains little from much more
    // room than its order needs. But the pressure counts some values that never leave their bundle, which
    // matters with the fewest registers.
    bool fit_as_it_is(const Draft& draft, const Plan& plan, unsigned registers, bool is_last_resort,
                      bool one_by_one = false) {
        const unsigned cells = registers == 4 ? 17 : std::min(15 * registers / 4, plan.sequence.peak + 11);
        const auto fits = [&](unsigned limit) { return fit_within(draft, plan, registers, limit); };
        return fits(cells) || fits(cells - std::max(3U, cells / 7)) ||
               (is_last_resort && (fits(cells * 3 / 4) || fits(one_by_one ? 0 : 1)));
    }

    bool fit_within(const Draft& draft, const Plan& plan, unsigned registers, unsigned cells) {
        const Program program = schedule(draft.routed, draft.graph, plan.sequence, model_, cells);
        const std::optional<Places> places =
            allocate_registers(program, draft.groups, draft.liveness, plan.halves, registers);
        if (!places)
            return false;
        if (options_.check || always_check)
            check_allocation(program, *places);
        emit(program, *places, model_, stage_, binary_);
        return true;
    }

    nir::Stage stage_;
    const Options& options_;
    const Model& model_;
    Binary& binary_;
    std::optional<Plan> narrow_;
};

// Threads that meet at a barrier must all be on the core at once.
unsigned most_registers(const nir::Shader& shader, const Options& options, const Launch& launch) {
    const auto [width, height, depth] = shader.info.compute.local_size;
    const unsigned threads =
        launch.has_barrier && shader.stage() == nir::Stage::compute ? width * height * depth : 1;
    if (threads > resident_threads(8))
        throw Refusal("a workgroup with a barrier can have at most 128 invocations");
    return std::min<unsigned>(options.max_registers,
                              threads > resident_threads(16) || options.blend ? 8 : 16);
}

void translate(const nir::Shader& shader, const Options& options, Binary& binary) {
    const std::unique_ptr<nir::Shader> prepared = prepare(shader, options, binary);
    if (binary.uniforms.size() > max_uniform_words)
        throw Refusal("its uniforms and constant arrays take more than 64 KiB");
    Program program = select_instructions(*prepared, options, binary);
    remove_dead_code(program);
    coalesce(program);
    simplify_branches(program);
    rotate_loops(program);

    const unsigned most = most_registers(shader, options, binary.launch);
    Finisher finisher(shader, options, binary);
    const bool was_loaded = binary.uniforms.is_loaded;
    const Draft draft = finisher.draft(program, 16);
    if (finisher.fit(draft, 4, false) || finisher.fit_with_halves(draft, 4) ||
        finisher.fit(draft, std::min(most, 8U), most <= 8 && !options.blend) ||
        (most > 8 && finisher.fit_with_halves(draft, 8)))
        return;
    // Work registers and uniforms share r8 to r15.
    const unsigned wanted = binary.uniforms.registers();
    const auto fits_many = [&](unsigned registers, bool may_spill) {
        if (wanted + registers <= reg::last_uniform + 1)
            return finisher.fit(draft, registers, may_spill);
        binary.uniforms.is_loaded = was_loaded;
        return finisher.fit(finisher.draft(program, reg::last_uniform + 1 - registers), registers, may_spill);
    };
    if (const unsigned enough = std::max(draft.wide.sequence.peak / 4 + 2, 9U);
        enough < most && wanted + most > reg::last_uniform + 1 && fits_many(enough, false))
        return;
    if (most <= 8 || !fits_many(most, true))
        throw Refusal("its registers can't be allocated");
}

} // namespace

Binary compile(const nir::Shader& shader, const Options& options) {
    Binary binary;
    try {
        translate(shader, options, binary);
    } catch (const Refusal& refusal) {
        return {.error = refusal.what()};
    }
    if (print_code)
        debug_print(disassemble(std::span(binary.code).first(binary.statistics.quadwords)));
    return binary;
}

} // namespace tepui::mali::compiler
