// The check itself: a program must leave the same buffer however it is compiled and wherever it runs.
#pragma once

#include "compiler/nir/stage.hpp"
#include "generator.hpp"

#include <functional>

namespace tepui::oracle {

struct Subjects {
    // Runs the program on a driver and returns the buffer. Throws std::runtime_error if it cannot.
    std::function<Words(const Program&)> driver;
    // One more pass, after the optimiser's own.
    std::function<void(nir::Shader&)> extra_pass;
};

struct Fault {
    std::string step; // The first to go wrong; empty if none did.
    std::string detail;
};

// The reference is the interpreter on the front end's output, with no algebraic rule applied.
Fault check(const Program& program, const Subjects& subjects);

// Removes statements for as long as the same step goes wrong.
Program reduce(Program program, const Subjects& subjects);

} // namespace tepui::oracle
