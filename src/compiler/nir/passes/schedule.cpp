// The order of the passes. It is fixed: the builder has already folded whatever a pass exposes, so only
// loops that bound other loops call for a repeat.
#include "compiler/nir/passes/schedule.hpp"

#include "compiler/nir/passes/passes.hpp"
#include "compiler/nir/text.hpp"
#include "compiler/nir/validate.hpp"
#include "util/debug.hpp"
#include "util/text.hpp"

#include <algorithm>

namespace tepui::nir {
namespace {

using PassFunction = bool (*)(PassContext&);

constexpr unsigned max_loop_rounds = 4;

const DebugSwitch dump_results("nir", "Print each shader's IR before and after the optimiser");
const DebugSwitch dump_passes("nir-passes", "Print the IR after each pass that changes it");
const DebugSwitch validate_passes("nir-validate", "Validate the IR after each pass");

struct PassRow {
    PassFunction run;
    std::string_view name;
    std::optional<DebugSwitch> off{}; // none for a pass that drivers rely on

    PassRow(PassFunction function, const char* pass_name) noexcept : run(function), name(pass_name) {}
    // The switch is named "no-" and the pass's name.
    PassRow(PassFunction function, const char* switch_name, const char* help) noexcept
        : run(function), name(switch_name + 3), off(std::in_place, switch_name, help) {}
};

const PassRow pass_rows[] = {
    // NOLINT(modernize-avoid-c-arrays): rows can't move, so to_array won't do
    {inline_calls, "inline-calls"},
    {spread_exactness, "spread-exactness"},
    {shadow_outputs, "shadow-outputs"},
    {promote_variables, "promote-variables"},
    {split_variables, "no-split-variables", "Don't split structs and arrays"},
    {propagate_copies, "no-propagate-copies", "Don't forward values and copies through memory"},
    {remove_dead_stores, "no-remove-dead-stores", "Keep stores that nothing reads"},
    {remove_dead_variables, "remove-dead-variables"},
    {unroll_loops, "no-unroll-loops", "Don't unroll loops"},
    {flatten_wrappers, "no-flatten-wrappers", "Keep loops that run only once"},
    {drop_out_of_bounds, "no-drop-out-of-bounds", "Keep accesses that are always out of bounds"},
    {lower_copies, "lower-copies"},
    {lower_indirect, "lower-indirect"},
    {lower_access, "lower-access"},
    {select_branches, "no-select-branches", "Don't turn short branches into selections"},
    {fold_ranges, "no-fold-ranges", "Don't simplify by the ranges of values"},
    {narrow_mediump, "no-narrow-mediump", "Compute mediump values with 32 bits"},
    {hoist_invariants, "no-hoist-invariants", "Don't move code out of loops"},
    {sink_values, "no-sink-values", "Don't move code into branches"},
    {rematerialize_derefs, "no-rematerialize-derefs", "Share deref chains between blocks"},
};

void dump(std::string_view when, const Shader& shader) {
    debug_print(fmt::format("// {}\n{}", when, print(shader)));
}

bool run_row(const PassRow& row, PassContext& pass) {
    if (!pass.error.empty() || (row.off && *row.off) || !row.run(pass))
        return false;
    pass.contents = Contents(pass.shader.main());
    if (dump_passes)
        dump(fmt::format("after {}", row.name), pass.shader);
    if (validate_passes) {
        if (const std::string fault = validate(pass.shader); !fault.empty())
            dump(fmt::format("invalid after {}: {}", row.name, fault), pass.shader);
    }
    if (pass.options.observer)
        pass.options.observer->after_pass(row.name, pass.shader);
    return true;
}

bool run(PassFunction function, PassContext& pass) {
    const auto is_it = [&](const PassRow& row) { return row.run == function; };
    return run_row(*std::find_if(std::begin(pass_rows), std::end(pass_rows), is_it), pass);
}

void optimize_loops(PassContext& pass) {
    for (unsigned round = 0; round < max_loop_rounds; ++round) {
        run(flatten_wrappers, pass);
        const bool unrolled = run(unroll_loops, pass);
        run(drop_out_of_bounds, pass);
        if (!run(promote_variables, pass) && !unrolled)
            return;
    }
    run(flatten_wrappers, pass);
}

void optimize_memory(PassContext& pass) {
    if (run(split_variables, pass) && run(promote_variables, pass))
        optimize_loops(pass);
    const bool propagated = run(propagate_copies, pass);
    if (run(remove_dead_stores, pass) || propagated)
        run(promote_variables, pass);
}

} // namespace

std::string too_large(std::string_view cause) {
    return fmt::format("{}, the shader exceeds the limit of {} instructions", cause, max_expanded_instrs);
}

bool run_pass(std::string_view name, PassContext& pass) {
    for (const PassRow& row : pass_rows) {
        if (row.name == name) {
            run_row(row, pass);
            return true;
        }
    }
    return false;
}

std::string optimize(Shader& shader, const PassOptions& options) {
    if (dump_results)
        dump("from the front end", shader);
    PassContext pass(shader, options);
    run(inline_calls, pass);
    run(spread_exactness, pass);
    run(shadow_outputs, pass);
    run(promote_variables, pass);
    optimize_loops(pass);
    optimize_memory(pass);
    return std::move(pass.error);
}

void lower(Shader& shader, const PassOptions& options) {
    PassContext pass(shader, options);
    run(lower_copies, pass);
    if (run(lower_indirect, pass))
        run(promote_variables, pass);
    run(lower_access, pass);
    run(remove_dead_stores, pass);
    run(select_branches, pass);
    run(fold_ranges, pass);
    run(narrow_mediump, pass);
    run(hoist_invariants, pass);
    run(sink_values, pass);
    run(rematerialize_derefs, pass);
    run(remove_dead_variables, pass);
    gather_info(shader);
    if (dump_results)
        dump("for the driver", shader);
}

} // namespace tepui::nir
