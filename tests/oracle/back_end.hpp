// What the tests of every back end need.
#pragma once

#include "compiler/nir/builder.hpp"
#include "compiler/nir/passes/schedule.hpp"

#include <random>

namespace tepui::oracle {

// Optimised and lowered. Blocks take the slots of their bindings.
std::unique_ptr<nir::Shader> from_glsl(const std::string& source, nir::Stage stage,
                                       const nir::PassOptions& options = {});

// SEEDS=FIRST:COUNT runs others than the few that a test run has time for.
void for_each_seed(uint32_t count, void (*check)(uint32_t));

// Small multiples of a quarter, whose sums and products are exact even in 16 bits.
uint32_t pick_float(std::minstd_rand& random, bool positive);

// A compute shader that stores one ALU operation's results for sources that vary, are uniform or are
// constant.
class OperationCheck {
public:
    static constexpr unsigned lanes = 32, cases = 8;

    OperationCheck(nir::Op op, unsigned bits, uint32_t seed);
    // Fails the test unless the storage buffer is the interpreter's, to within a back end's precision.
    void expect_results(std::span<const uint32_t> got) const;

    nir::Shader shader{nir::Stage::compute};
    std::vector<uint32_t> constants;
    const std::vector<uint32_t> storage = std::vector<uint32_t>(4 * lanes * cases);

private:
    enum class Place : uint8_t { varying, uniform, constant };

    nir::Value load(unsigned source, Place place, const std::vector<std::array<nir::Constant, 4>>& by_lane);
    nir::Value lane_offset();
    void add_case(unsigned index);

    nir::Op op_;
    unsigned bits_;
    std::minstd_rand random_;
    nir::Builder b_{shader};
};

} // namespace tepui::oracle
