// What instruction selection must know ahead of time: which components are used, which differ between the
// lanes of a wave, and which control flow splits a wave.
#pragma once

#include "compiler/nir/shader.hpp"

namespace tepui::amd::compiler {

struct Fact {
    // Masks of components.
    uint8_t used = 0;
    uint8_t divergent = 0;
    uint8_t in_vgprs = 0; // divergent, or computed by the vector ALU

    // A jump that only some of the loop's lanes may take; a divergent branch that holds one; a loop that is
    // left by one; a phi where lanes arrive at different times.
    bool splits : 1 = false;
    // Of a loop_begin.
    bool split_by_continue : 1 = false;
    bool sheds_discarded : 1 = false; // discarded lanes must break out, or they might never finish
};

struct Facts {
    explicit Facts(const nir::Shader& shader);

    const Fact& operator[](nir::Id id) const { return by_id[id]; }
    bool is_divergent(nir::Value value) const { return by_id[value.id()].divergent & value.lane_mask(); }

    std::vector<Fact> by_id;
    // Before this instruction, which is in no branch or loop, EXEC may hold helper and discarded lanes.
    nir::Id masked_end = 0;
    // The scalars whose derivatives are taken within a divergent branch, after the outermost such if_begin.
    std::vector<std::pair<nir::Id, nir::Value>> differentiated;
    bool whole_quads = false;
    bool any_loop_sheds = false;
};

} // namespace tepui::amd::compiler
