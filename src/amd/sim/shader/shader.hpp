// The code at one address, decoded as far as waves have gone in it.
#pragma once

#include "amd/sim/shader/core.hpp"
#include "amd/sim/shader/step.hpp"

namespace tepui::amd::sim {

inline constexpr const char* shader_stage_names[] = {"vertex", "geometry", "pixel", "compute"};

class Shader {
public:
    Shader(Memory& memory, const ShaderConfig& launch) : config(launch), memory_(memory) {}

    // Whether what was decoded holds for a new draw: memory has the same code, under the same rules.
    bool matches(const ShaderConfig& launch) const;
    const Step& step_at(uint64_t address);
    unsigned vgpr_count() const;
    // The instructions round one, for a fault's report.
    std::string surroundings(const Step& step) const;

    ShaderConfig config;

private:
    // Instructions in a row, of which the last never falls through.
    struct Run {
        std::vector<Step> steps;
        std::vector<uint32_t> code;
    };

    Run decode_run(uint64_t address) const;

    Memory& memory_;
    std::vector<Run> runs_;
    size_t size_ = 0;
};

// Faults if the last of the steps breaks a rule of the instruction set, alone or after those before it.
void check_rules(std::span<const Step> steps, const Shader& shader);

// Calls `visit(first, count, is_written)` for the operands of an instruction, constants included.
template <class Visit>
void for_each_operand(const Instruction& in, unsigned wave_size, Visit visit) {
    const OpInfo& info = in.info();
    const auto operand = [&](Operand first, unsigned count, bool written) {
        if (count != 0)
            visit(first, count, written);
    };
    operand(in.dst, in.dst_dwords(wave_size), true);
    operand(in.dst, info.reads_dst ? in.dst_dwords(wave_size) : 0, false);
    operand(in.carry, info.carries ? wave_size / 32 : 0, true);
    for (unsigned i = 0; i < std::size(in.src); ++i)
        operand(in.src[i], in.src_dwords(i, wave_size), false);
    for (unsigned i = 0, count = in.address_dwords(); i < count; ++i)
        operand(in.address(i), 1, false);
    operand(in.memory.base, in.base_dwords(), false);
    operand(in.memory.soffset, in.base_dwords() != 0, false);
    operand(in.image.sampler, uses_sampler(in.op) ? 4 : 0, false);
}

} // namespace tepui::amd::sim
