// Seeded programs of nested ifs, loops, run-once blocks and far jumps over a few integers. Each can be run
// directly or built as a vertex shader, which tests everything that handles control flow against plain C++.
#pragma once

#include "compiler/nir/builder.hpp"

#include <random>

namespace tepui::nir {

class RandomProgram {
public:
    static constexpr unsigned variable_count = 4;

    explicit RandomProgram(uint32_t seed);

    // The variables start as generic attribute 0, and end in the first generic varying.
    Constant run(const Constant& input) const;
    std::unique_ptr<Shader> build() const;

private:
    enum class Kind : uint8_t { assign, branch, loop, once, break_out, continue_on, leave };
    struct Statement {
        Kind kind = Kind::assign;
        unsigned target = 0; // a variable, or the depth of the loop that a jump names
        unsigned left = 0;   // a variable; past the last, the constant `number`
        unsigned right = 0;
        uint32_t number = 0;
        std::vector<Statement> first{};
        std::vector<Statement> second{}; // the else arm or the continue region
    };
    struct Runner;
    struct Emitter;

    std::vector<Statement> block(unsigned depth);
    Statement statement(unsigned depth);
    unsigned below(size_t limit) { return static_cast<unsigned>(random_() % limit); }

    std::minstd_rand random_;
    std::vector<bool> may_continue_; // for each open loop or block
    std::vector<Statement> body_;
};

} // namespace tepui::nir
