// A function's loops: their exits, their induction variables, and the arrays that those index.
#pragma once

#include "compiler/nir/shader.hpp"

namespace tepui::nir {

// A test that every iteration meets, unless it has left the loop before.
struct LoopExit {
    Value condition{}; // none for a plain break
    bool leaves_if = true;
};

// An integer that is `first` in the first iteration and grows by `step` in each later one.
struct Induction {
    int32_t first = 0;
    int32_t step = 0;
};

// An array that an induction variable walks through.
struct ArrayWalk {
    Id deref = 0;
    uint32_t in_bounds = 0; // for this many iterations, and never again
};

struct Loop {
    Id begin = 0;
    Id body = 0; // the first instruction past its phis
    Id end = 0;
    std::optional<uint32_t> parent{};
    std::vector<LoopExit> exits{};
    std::vector<ArrayWalk> walks{};
};

// Outer loops come before those inside them.
std::vector<Loop> find_loops(const Shader& shader);

std::optional<Induction> find_induction(const Function& function, const Loop& loop, Value value);

// Whether a loop is only a block to break from: nothing in it leads back to its start.
inline bool is_wrapper(const Function& function, Id loop_begin) {
    const Id next = function[loop_begin].flow.link;
    return function[next].op == Op::loop_end && !function.falls_into(next);
}

} // namespace tepui::nir
