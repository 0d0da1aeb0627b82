// The passes. Each is in the file of its name, and returns whether it changed the shader. All but the first
// see only the entry function, and leave it compact.
#pragma once

#include "compiler/nir/analysis/contents.hpp"
#include "compiler/nir/passes/schedule.hpp"

namespace tepui::nir {

struct PassContext {
    PassContext(Shader& target, const PassOptions& settings)
        : shader(target), options(settings), contents(target.main()) {}

    Shader& shader;
    const PassOptions& options;
    Contents contents; // of the entry function, as the pass starts
    std::string error; // the limit that the shader passes; no pass runs after this is set
};

// The error for passing max_expanded_instrs.
std::string too_large(std::string_view cause);

bool inline_calls(PassContext& pass);
bool spread_exactness(PassContext& pass);
bool shadow_outputs(PassContext& pass);

bool promote_variables(PassContext& pass);
bool split_variables(PassContext& pass);
bool propagate_copies(PassContext& pass);
bool remove_dead_stores(PassContext& pass);
bool remove_dead_variables(PassContext& pass);

bool unroll_loops(PassContext& pass);
bool flatten_wrappers(PassContext& pass);
bool drop_out_of_bounds(PassContext& pass);

bool lower_copies(PassContext& pass);
bool lower_indirect(PassContext& pass);
bool lower_access(PassContext& pass);

bool select_branches(PassContext& pass);
bool fold_ranges(PassContext& pass);
bool narrow_mediump(PassContext& pass);
bool hoist_invariants(PassContext& pass);
bool sink_values(PassContext& pass);
bool rematerialize_derefs(PassContext& pass);

// Runs one pass by its name, as the schedule would. False if there is no such pass.
bool run_pass(std::string_view name, PassContext& pass);

} // namespace tepui::nir
