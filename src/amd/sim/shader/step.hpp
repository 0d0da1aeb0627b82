// An instruction, decoded once into all that running it needs.
#pragma once

#include "amd/sim/shader/kernels.hpp"

#include <string>

namespace tepui::amd::sim {

// A bit for each scalar register and VGPR.
class RegisterSet {
public:
    void add(Operand first, unsigned count = 1) {
        if (first != operand::null && (operand::is_scalar_register(first) || operand::is_vgpr(first)))
            for (unsigned code = first; code < first + count; ++code)
                words_[word_of(code)] |= uint64_t{1} << code % 64;
    }
    bool has(Operand code) const {
        return (operand::is_scalar_register(code) || operand::is_vgpr(code)) &&
               (words_[word_of(code)] >> code % 64 & 1) != 0;
    }
    bool intersects(const RegisterSet& other) const {
        uint64_t common = 0;
        for (unsigned i = 0; i < word_count; ++i)
            common |= words_[i] & other.words_[i];
        return common != 0;
    }
    // The lowest of those in both; there must be one.
    Operand first_common(const RegisterSet& other) const {
        Operand code = 0;
        while (!has(code) || !other.has(code))
            ++code;
        return code;
    }
    void operator|=(const RegisterSet& other) {
        for (unsigned i = 0; i < word_count; ++i)
            words_[i] |= other.words_[i];
    }
    void operator-=(const RegisterSet& other) {
        for (unsigned i = 0; i < word_count; ++i)
            words_[i] &= ~other.words_[i];
    }

private:
    static constexpr unsigned word_count = 6;
    static unsigned word_of(unsigned code) { return code / 64 - (code >= operand::first_vgpr ? 2 : 0); }

    uint64_t words_[word_count]{};
};

// How an operand of a vector instruction becomes 32-bit lanes: 16-bit floats and integers are widened.
struct LaneSource {
    enum class Origin : uint8_t { none, vgpr, permuted, constant, scalar, mask, lane_index, plane };

    Origin origin = Origin::none;
    bool modified = false; // whether any of the fields after `value` has an effect
    uint32_t value = 0;    // a constant, an operand's code, or which of a plane's three floats
    uint8_t offset = 0;    // of the selected bits
    uint8_t width = 32;
    bool is_signed = false;
    bool is_half = false;
    uint32_t keep = ~0U; // abs
    uint32_t flip = 0;   // neg
};

// And how a kernel's 32-bit lanes become some or all of the bits of a VGPR.
struct LaneResult {
    bool modified = false;
    uint8_t offset = 0;
    uint8_t width = 32;
    SdwaUnused unused = SdwaUnused::pad;
};

struct LanePass {
    LaneSource sources[3];
    LaneResult result;
};

struct WaveState;
struct Step;
using Handler = void (*)(WaveState& wave, const Step& step);

struct Step {
    Handler run = nullptr;
    Kernels kernels;
    LanePass pass;
    Instruction in;
    RegisterSet reads, writes;
    LanePass high_pass; // of a packed instruction
    uint64_t address = 0;
    uint8_t dwords = 0;
    mutable const Step* target = nullptr; // of a branch, once it was taken
    std::string problem;                  // why running it is a fault

    uint64_t next_address() const { return address + 4 * dwords; }
};

// Each returns null for an instruction that the model lacks.
Handler scalar_handler(const Instruction& in);
Handler control_handler(const Instruction& in);
Handler cross_lane_handler(const Instruction& in);
Handler prepare_vector(Step& step);
Handler lds_handler(const Instruction& in);
Handler memory_handler(const Instruction& in);
void run_image(WaveState& wave, const Step& step);
void run_export(WaveState& wave, const Step& step);

// Permutes the first source of a DPP instruction. Returns the lanes that take a result.
LaneMask permute_dpp(const WaveState& wave, const Instruction& in, uint32_t* permuted);

} // namespace tepui::amd::sim
