// Where each lane of a buffer, global or scratch instruction points. The three classes have one interface.
#pragma once

#include "amd/sim/shader/wave_state.hpp"

namespace tepui::amd::sim {

// Where the bytes that follow a lane's address by `extra` are. It is `out_of_range` for those that a buffer
// descriptor leaves out, which read as zero and drop writes.
inline constexpr uint64_t out_of_range = ~uint64_t{0};

inline uint64_t base_address(const uint32_t* descriptor) {
    return uint64_t{desc::BUF_RSRC.BASE_ADDRESS_HI.read(descriptor)} << 32 | descriptor[0];
}

class BufferAddressing {
public:
    struct Position {
        uint32_t index, offset;
    };

    BufferAddressing(const WaveState& wave, const Instruction& in) {
        const auto& fields = desc::BUF_RSRC;
        const uint32_t* words = &wave.sgpr[in.memory.base];
        indices_ = in.memory.idxen ? wave.row(in.memory.address[0]) : zeros;
        offsets_ = in.memory.offen ? wave.row(in.memory.address[0] + in.memory.idxen) : zeros;
        constant_ = in.imm;
        scalar_offset_ = wave.scalar(in.memory.soffset);
        base_ = base_address(words) + scalar_offset_;
        stride_ = fields.STRIDE.read(words);
        records_ = fields.NUM_RECORDS.read(words);
        bounds_ = fields.OOB_SELECT.read(words);
        adds_lane_ = fields.ADD_TID_ENABLE.read(words) != 0;
        interleave_ = fields.SWIZZLE_ENABLE.read(words) != 0 ? 8 << fields.INDEX_STRIDE.read(words) : 0;
        if (records_ != 0 && wave.active() != 0 &&
            (fields.TYPE.read(words) != 0 || fields.RESOURCE_LEVEL.read(words) != 1))
            fault("s[{}:{}] is no buffer descriptor: its last word is {:#010x}", in.memory.base,
                  in.memory.base + 3, words[3]);
    }

    // Memory that is interleaved by lane belongs to the wave: scratch, and the rings between stages.
    bool is_private() const { return interleave_ != 0; }
    Position position(unsigned lane) const {
        return {indices_[lane] + (adds_lane_ ? lane : 0), offsets_[lane] + constant_};
    }
    uint64_t address(Position at, uint32_t extra) const {
        const uint64_t offset = uint64_t{at.offset} + extra;
        uint64_t place = uint64_t{at.index} * stride_ + offset;
        if (interleave_ != 0)
            place = (uint64_t{at.index / interleave_} * stride_ + (offset & ~3ULL)) * interleave_ +
                    at.index % interleave_ * 4 + offset % 4;
        bool inside = records_ != 0;
        if (bounds_ == OobSelect::RAW)
            inside = (interleave_ != 0 ? place : offset) + scalar_offset_ < records_;
        else if (bounds_ != OobSelect::DISABLED)
            inside = at.index < records_ && (bounds_ == OobSelect::STRUCTURED || offset < stride_);
        return inside ? base_ + place : out_of_range;
    }

private:
    static constexpr Lanes zeros{};

    const uint32_t* indices_;
    const uint32_t* offsets_;
    uint64_t base_;
    uint32_t constant_, scalar_offset_, stride_, records_, bounds_, interleave_;
    bool adds_lane_;
};

class GlobalAddressing {
public:
    GlobalAddressing(const WaveState& wave, const Instruction& in)
        : low_(wave.row(in.memory.address[0])),
          high_(in.memory.base == operand::null ? wave.row(in.memory.address[0] + 1) : nullptr),
          base_(wave.scalar_pair(in.memory.base) + in.imm) {}

    static bool is_private() { return false; }
    uint64_t position(unsigned lane) const {
        return base_ + low_[lane] + (high_ ? uint64_t{high_[lane]} << 32 : 0);
    }
    static uint64_t address(uint64_t at, uint32_t extra) { return (at + extra) & first_lanes(48); }

private:
    const uint32_t* low_;
    const uint32_t* high_;
    uint64_t base_;
};

// The lanes' dwords are interleaved.
class ScratchAddressing {
public:
    struct Position {
        uint32_t lane, offset;
    };

    ScratchAddressing(const WaveState& wave, const Instruction& in)
        : wave_(wave), offsets_(in.address_dwords() != 0 ? wave.row(in.memory.address[0]) : nullptr),
          constant_(in.imm + (in.base_dwords() != 0 ? wave.sgpr[in.memory.base] : 0)) {}

    static bool is_private() { return true; }
    Position position(unsigned lane) const { return {lane, constant_ + (offsets_ ? offsets_[lane] : 0)}; }
    uint64_t address(Position at, uint32_t extra) const {
        const uint64_t offset = uint64_t{at.offset} + extra;
        const uint64_t place = (offset & ~3ULL) * wave_.config->wave_size + at.lane * 4 + offset % 4;
        if (place >= wave_.config->scratch_bytes)
            fault("scratch offset {:#x} lies beyond the {} bytes that a lane has", offset,
                  wave_.config->scratch_bytes / wave_.config->wave_size);
        return (wave_.flat_scratch + place) & first_lanes(48);
    }

private:
    const WaveState& wave_;
    const uint32_t* offsets_;
    uint32_t constant_;
};

} // namespace tepui::amd::sim
