// All of a running wave.
#pragma once

#include "amd/sim/shader/core.hpp"
#include "amd/sim/shader/counters.hpp"
#include "amd/sim/shader/quads.hpp"

namespace tepui::amd::sim {

class ImageUnit;

// In registers and LDS that nothing has written: a NaN as a float or as halves, and a wild address.
inline constexpr uint32_t poison = 0x7fd57fd5;

// The MODE register.
struct FloatMode {
    uint32_t bits = 0;

    unsigned rounding_32() const { return bits & 3; }
    unsigned rounding_16() const { return bits >> 2 & 3; } // and 64
    bool flushes_32() const { return (bits >> 4 & 3) != 3; }
    bool flushes_16() const { return (bits >> 6 & 3) != 3; }
    bool clamps_nan() const { return (bits >> 8 & 1) != 0; }
    bool ieee() const { return (bits >> 9 & 1) != 0; }
    uint32_t normal_bits() const { return flushes_32() ? exponent_bits : ~0U; }
    // Faults on the rounding modes that the model lacks.
    void set(uint32_t value);
};

struct WaveState : Wave {
    enum class Status : uint8_t { running, at_barrier, ended };

    WaveState(Device& owner, ImageUnit& image_unit) : device(owner), images(image_unit) {}

    Device& device;
    ImageUnit& images;
    Shader* shader = nullptr;
    const ShaderConfig* config = nullptr;
    std::span<uint8_t> lds;

    const Step* next = nullptr; // null while the wave must not go on
    const Step* after_barrier = nullptr;
    Status status = Status::ended;
    LaneMask all_lanes = 0;
    LaneMask helpers = 0; // the lanes that a pixel wave has only to fill its quads
    bool scc = false;
    bool done = false; // the last export was made
    bool sent_valid_mask = false;
    FloatMode mode;
    uint64_t flat_scratch = 0;
    uint64_t clock = 0;
    WaitCounters counters;
    QuadTracker quads;

    LaneMask active() const { return exec() & all_lanes; }
    uint32_t* row(Operand code) { return vgpr[code - operand::first_vgpr]; }
    const uint32_t* row(Operand code) const { return vgpr[code - operand::first_vgpr]; }

    // Of any operand but a VGPR. A literal is zero-extended.
    uint32_t scalar(Operand code, uint32_t literal = 0) const {
        return operand::is_scalar_register(code) ? sgpr[code] : constant(code, literal, 32);
    }
    uint64_t scalar_pair(Operand code, uint32_t literal = 0) const {
        return operand::is_scalar_register(code) && code != operand::null
                   ? uint64_t{sgpr[code + 1]} << 32 | sgpr[code]
                   : constant(code, literal, 64);
    }
    void set_scalar(Operand code, uint64_t value, bool pair = false) {
        if (code == operand::null)
            return;
        sgpr[code] = static_cast<uint32_t>(value);
        if (pair)
            sgpr[code + 1] = value >> 32;
    }
    LaneMask mask(Operand code, uint32_t literal = 0) const { return scalar_pair(code, literal) & all_lanes; }
    void set_mask(Operand code, LaneMask lanes) { set_scalar(code, lanes, all_lanes >> 32 != 0); }

    // Faults if a store or an atomic would be made for a helper lane.
    void check_store() const {
        if ((active() & helpers) != 0)
            fault("helper lane {} writes to memory", std::countr_zero(active() & helpers));
    }

private:
    uint64_t constant(Operand code, uint32_t literal, unsigned bit_size) const {
        switch (code) {
        case operand::literal: return literal;
        case operand::null: return 0;
        case operand::scc: return scc;
        case operand::vccz: return mask(operand::vcc) == 0;
        case operand::execz: return active() == 0;
        default: return operand::inline_value(code, bit_size);
        }
    }
};

inline Client store_client(ShaderStage stage) {
    return stage == ShaderStage::compute ? Client::compute_store
           : stage == ShaderStage::pixel ? Client::pixel_store
                                         : Client::vertex_store;
}

// Faults unless the wave has made the exports that its stage needs.
void check_exports(const WaveState& wave);

} // namespace tepui::amd::sim
