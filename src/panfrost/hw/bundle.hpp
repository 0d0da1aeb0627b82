// Midgard code is a run of bundles, each of one to four 16-byte quadwords for one pipe: arithmetic, load and
// store, or texture. A bundle holds its own tag and that of the next, and a branch that of its target.
#pragma once

#include "panfrost/hw/opcodes.hpp"

#include <array>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace tepui::mali {

using Quadword = std::array<uint32_t, 4>;

namespace tag {
inline constexpr uint8_t end = 1, texture_alone = 2, texture = 3, barrier = 4, memory = 5;
inline constexpr uint8_t alu = 8, alu_writeout = 12; // plus the number of quadwords, less one
} // namespace tag

constexpr unsigned quadwords_of(uint8_t bundle_tag) {
    return bundle_tag >= tag::alu ? bundle_tag % 4 + 1 : 1;
}

namespace reg {
inline constexpr uint8_t last_uniform = 23; // uniforms count down from here, and work registers up from 0
inline constexpr uint8_t pipeline = 24;     // two, from a bundle's first stage to its second
inline constexpr uint8_t constants = 26;    // as a source of arithmetic
inline constexpr uint8_t memory = 26;       // two, which the load and store pipe reads
inline constexpr uint8_t texture = 28;      // two: written, the texture pipe's sources; read, its results
inline constexpr uint8_t condition = 31;    // read, the program counter
} // namespace reg

inline constexpr uint8_t identity_swizzle = 0xe4;

constexpr unsigned swizzled(uint8_t swizzle, unsigned lane) {
    return swizzle >> 2 * lane & 3;
}

enum class Width : uint8_t { b8, b16, b32, b64 };
// Where a source's lower and upper four lanes come from. The `widen` modes read lanes of half the width.
enum class Expand : uint8_t { none, low, high, swap, widen_low, widen_high, widen_low_swap, widen_high_swap };
// A result can be narrowed to half the width, into one half of its register.
enum class Shrink : uint8_t { low, high, none };

namespace modifier {
inline constexpr uint8_t abs = 1, negate = 2;                                        // of a float source
inline constexpr uint8_t sign_extend = 0, zero_extend = 1, repeat = 2, shift_up = 3; // of a widened integer
inline constexpr uint8_t clamp_positive = 1, clamp_signed = 2, clamp_unit = 3;       // of a float result
inline constexpr uint8_t saturate_signed = 0, saturate_unsigned = 1, keep_low = 2, keep_high = 3;
} // namespace modifier

// The scalar units' instructions are given as the vector ones that would do the same.
struct Alu {
    struct Source {
        uint8_t reg = reg::pipeline;
        uint8_t swizzle = identity_swizzle;
        Expand expand = Expand::none;
        uint8_t modifier = 0;

        bool widens() const { return expand >= Expand::widen_low; }
    };

    AluOp op = AluOp::imov;
    Width width = Width::b32;
    uint8_t dest = reg::pipeline;
    uint8_t mask = 0xff; // a bit for each 16 bits, before any narrowing
    Shrink shrink = Shrink::none;
    uint8_t modifier = 0;
    std::array<Source, 2> sources{};
    std::optional<uint16_t> immediate{}; // in place of the second source

    unsigned lane_bytes() const { return 1U << static_cast<unsigned>(width); }
    unsigned lanes() const { return 16 / lane_bytes(); }
    bool writes_lane(unsigned lane) const { return mask >> lane * lane_bytes() / 2 & 1; }
    // Which of its register's elements a source gives to a lane.
    unsigned element(const Source& source, unsigned lane) const;
};

struct Branch {
    enum Op : uint8_t { jump = 1, conditional = 2, discard = 4, wait_for_tile = 6, writeout = 7 };
    // Truth tables over r31.w, from the scalar multiplier.
    enum Condition : uint16_t { if_false = 0x5555, if_true = 0xaaaa, always = 0xffff };

    Op op = conditional;
    uint16_t condition = always;
    uint8_t target_tag = 0;
    int32_t offset = 0; // in quadwords, from the next bundle
    uint8_t call_mode = 0;
    bool compact = false; // with seven bits of offset
};

// One of a load and store bundle's two instructions.
struct MemoryWord {
    // What `base` and `index` can name.
    enum Source : uint8_t { r26, r27, program_counter, storage, local_id, group_id, global_id, zero };
    // For the forms with an address.
    enum IndexType : uint8_t { u64 = 1, u32, i32 };
    // In `index_type`, for those with an attribute table.
    static constexpr uint8_t typed_by_format = 1, varying_table = 2;
    // In the offset of a varying, whose lowest three bits may name a component to divide by.
    static constexpr int32_t flat = 8, perspective = 16, at_sample = 64;
    static constexpr unsigned slot_shift = 9;    // of an attribute, an image or a special value
    static constexpr unsigned uniform_shift = 2; // of a uniform's offset in bytes
    static constexpr int32_t coverage_slot = 96, sample_slot = 97;
    static constexpr unsigned stencil_target = 30, depth_target = 31;

    uint64_t opcode : 8 = static_cast<uint8_t>(MemoryOp::nop);
    uint64_t reg : 5 = 0; // the result, or the Source that is stored
    uint64_t mask : 4 = 0;
    uint64_t swizzle : 8 = 0;
    uint64_t base_component : 2 = 0;
    uint64_t base : 3 = 0;
    uint64_t wide : 1 = 0;
    uint64_t index_type : 2 = 0;
    uint64_t index_component : 2 = 0;
    uint64_t index : 3 = 0;
    uint64_t index_shift : 4 = 0;
    int64_t offset : 18 = 0;
    uint64_t unused : 4 = 0;

    MemoryOp op() const { return MemoryOp(opcode); }
    // Immediates, in the bits of other fields.
    unsigned uniform_buffer() const { return base_component | base << 2 | wide << 5 | index_type << 6; }
    unsigned tile_target() const { return index_component | index << 2; }
    unsigned tile_sample() const { return base_component | base << 2; }
};

struct TextureWord {
    enum Op : uint8_t { implicit_lod = 1, explicit_lod = 2, fetch = 4, barrier = 11, derivative = 13 };
    enum Mode : uint8_t { along_x, plain = 1, shadow = 5, gather_shadow = 6, gather_x = 8 };
    // What a helper invocation does.
    enum Helpers : uint8_t { skip = 1, end = 2, run = 3 };
    enum Type : uint8_t { real = 1, unsigned_integer, signed_integer };

    uint64_t tags : 8 = 0;
    uint64_t op : 4 = 0;
    uint64_t mode : 4 = 0;
    uint64_t helpers : 2 = 0;
    uint64_t dimension : 2 = 0;
    uint64_t sampler_in_register : 1 = 0;
    uint64_t texture_in_register : 1 = 0;
    uint64_t lod_in_register : 1 = 0;
    uint64_t offset_in_register : 1 = 0;
    uint64_t source_full : 1 = 0;
    uint64_t source : 1 = 0;
    uint64_t source_upper : 1 = 0;
    uint64_t source_swizzle : 8 = 0;
    uint64_t zero_35 : 2 = 0;
    uint64_t dest_full : 1 = 0;
    uint64_t type : 2 = 0;
    uint64_t dest : 1 = 0;
    uint64_t dest_upper : 1 = 0;
    uint64_t mask : 4 = 0;
    uint64_t modifier : 2 = 0;
    uint64_t swizzle : 8 = 0;
    uint64_t overlap : 4 = 0; // how many of the next bundles may run before it ends
    uint64_t zero_60 : 4 = 0;

    uint64_t zero_64 : 4 = 0;
    uint64_t offset : 12 = 0; // three immediates; or full, register, upper and a swizzle
    int64_t lod : 16 = 0;     // with eight fractional bits; or full, register, upper and a component
    uint64_t sampler : 16 = 0;
    uint64_t texture : 16 = 0;
};

struct Bundle {
    uint8_t tag = 0;
    uint8_t next_tag = 0;

    std::array<std::optional<Alu>, unit_count> units{};
    std::optional<Branch> branch{};
    std::optional<Quadword> constants{};
    std::array<MemoryWord, 2> memory{};
    TextureWord texture{};

    bool is_alu() const { return tag >= tag::alu; }
    // Of an ALU bundle, from what it holds.
    unsigned alu_quadwords() const;
};

// Takes as many quadwords as the tag says. Returns what is wrong with them, or null.
const char* decode(std::span<const Quadword> code, Bundle& bundle);
void encode(const Bundle& bundle, std::vector<Quadword>& code);

// A line for each instruction.
std::string disassemble(const Bundle& bundle);
std::string disassemble(std::span<const Quadword> code);

} // namespace tepui::mali
