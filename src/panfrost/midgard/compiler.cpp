// A core runs four, two or one times 64 threads of a shader with at most 4, 8 or 16 work registers. Each of
// those sizes is tried in turn, with less and less freedom for the scheduler, and only the last may spill.
#include "panfrost/midgard/passes.hpp"

#include "util/debug.hpp"

namespace tepui::mali::compiler {
namespace {

const DebugSwitch print_code("midgard", "Print each shader's Midgard code");
const DebugSwitch always_check("midgard-check", "Check the register allocation of Midgard code");

// With its uniforms placed, and in an order that keeps few cells live.
struct Draft {
    Draft(const Program& selected, const Uniforms& given, unsigned uniform_registers)
        : program(selected), uniforms(given) {
        place_uniforms(program, uniforms, uniform_registers);
        speculate(program);
        liveness = Liveness(program);
        pressure = order_for_pressure(program, liveness);
    }

    void relieve(unsigned cells) {
        spill(program, cells, false);
        liveness = Liveness(program);
        pressure = order_for_pressure(program, liveness);
    }

    Program program;
    Uniforms uniforms;
    Liveness liveness;
    unsigned pressure = 0;
};

size_t length(const Program& program) {
    size_t count = 0;
    for (const Block& block : program.blocks)
        count += block.instrs.size();
    return count;
}

// More often than each has registers.
bool uses_pipes_often(const Program& program) {
    std::array<unsigned, 3> counts{};
    for (const Block& block : program.blocks) {
        for (const Instr& instr : block.instrs)
            counts[static_cast<size_t>(instr.pipe)] += !instr.is_alu() && !instr.is_repeatable();
    }
    return std::ranges::max(counts) > 2;
}

class Finisher {
public:
    Finisher(const nir::Shader& shader, const Options& options, Binary& binary)
        : stage_(shader.stage()), options_(options), binary_(binary) {}

    bool fit(const Draft& draft, unsigned registers, bool may_spill) {
        const unsigned cells = 4 * registers;
        if (draft.pressure <= cells && fit_as_it_is(draft, registers, may_spill))
            return true;
        if (draft.pressure > 2 * cells && !may_spill)
            return false;
        Draft reloading = draft;
        reloading.relieve(cells - registers / 2);
        // More threads don't repay many more loads.
        const size_t before = length(draft.program), added = length(reloading.program) - before;
        if (added != 0 && (may_spill || added <= before / 16) && reloading.pressure <= cells &&
            fit_as_it_is(reloading, registers, may_spill))
            return true;
        if (!may_spill)
            return false;
        for (const unsigned eighths : {7, 6, 4, 2, 0}) {
            Draft spilling = draft;
            spill(spilling.program, cells * eighths / 8, true);
            spilling.liveness = Liveness(spilling.program);
            if (fit_as_it_is(spilling, registers, true, eighths == 0))
                return true;
        }
        return false;
    }

private:
    // Lanes can't all be filled, since vectors stay together.
    bool fit_as_it_is(const Draft& draft, unsigned registers, bool is_last_resort, bool one_by_one = false) {
        return fit_within(draft, registers, 15 * registers / 4, true) ||
               fit_within(draft, registers, 13 * registers / 4, true) ||
               fit_within(draft, registers, 3 * registers, false) ||
               (is_last_resort && (fit_within(draft, registers, 11 * registers / 4, false) ||
                                   fit_within(draft, registers, one_by_one ? 0 : 1, false)));
    }

    // After a rehearsal, the other pipes' registers are handed out in the order that the bundles will have.
    bool fit_within(const Draft& draft, unsigned registers, unsigned cells, bool rehearses) {
        Program program = draft.program;
        if (rehearses && uses_pipes_often(program))
            schedule(program, draft.liveness, cells);
        bind_pipes(program, *options_.model);
        schedule(program, draft.liveness, cells);
        const std::optional<Places> places = allocate_registers(program, draft.liveness, registers);
        if (!places)
            return false;
        if (options_.check || always_check)
            check_allocation(program, *places);
        binary_.uniforms = draft.uniforms;
        emit(program, *places, *options_.model, stage_, binary_);
        return true;
    }

    nir::Stage stage_;
    const Options& options_;
    Binary& binary_;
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
    const std::unique_ptr<nir::Shader> prepared = shader.clone();
    prepare(*prepared, options, binary);
    if (binary.uniforms.size() > max_uniform_words)
        throw Refusal("its uniforms and constant arrays take more than 64 KiB");
    Program program = select_instructions(*prepared, options, binary);
    remove_dead_code(program);
    coalesce(program);
    simplify_branches(program);

    const unsigned most = most_registers(shader, options, binary.launch);
    Finisher finisher(shader, options, binary);
    const Draft draft(program, binary.uniforms, 16);
    if (finisher.fit(draft, 4, false) || finisher.fit(draft, std::min(most, 8U), most <= 8 && !options.blend))
        return;
    // Work registers and uniforms share r8 to r15.
    if (const unsigned enough = std::max(draft.pressure / 4 + 2, 9U);
        enough < most && draft.uniforms.registers() > reg::last_uniform + 1 - most &&
        finisher.fit(Draft(program, binary.uniforms, reg::last_uniform + 1 - enough), enough, false))
        return;
    if (most <= 8 || !finisher.fit(Draft(program, binary.uniforms, reg::last_uniform + 1 - most), most, true))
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
