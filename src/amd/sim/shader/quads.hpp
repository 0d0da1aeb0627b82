// Finds derivatives that are taken outside whole-quad mode.
//
// EXEC's value can't tell: a divergent branch may leave out the same lanes, and is the program's own affair.
// So this follows where masks come from. A mask is narrow if it descends from the pixels' coverage without
// passing through s_wqm, and a VGPR is narrow if it was written under a narrow EXEC.
#pragma once

#include "amd/sim/shader/step.hpp"

namespace tepui::amd::sim {

class QuadTracker {
public:
    void reset();
    // Call it before each instruction of a pixel wave that has helper lanes.
    void follow(const Step& step);

private:
    void check_derivatives(const Instruction& in) const;
    void check_source(Operand code) const;

    RegisterSet narrow_;
};

} // namespace tepui::amd::sim
