// The shader opcodes of GFX10.3, and the operands that each takes.
#pragma once

#include "amd/hw/opcode_table.hpp"

#include <cstdint>
#include <optional>
#include <string_view>

namespace tepui::amd {

#define TEPUI_AMD_NAME(name, ...) name,
#define TEPUI_AMD_NAMES(encoding, list) list(TEPUI_AMD_NAME)
enum class Encoding : uint8_t { TEPUI_AMD_ENCODINGS(TEPUI_AMD_NAME) count };
enum class Op : uint16_t { TEPUI_AMD_ENCODINGS(TEPUI_AMD_NAMES) count };
#undef TEPUI_AMD_NAMES
#undef TEPUI_AMD_NAME

// The values are the letters of signatures. Memory instructions give a count of dwords instead ('G' is 16).
enum class Type : char {
    none = 0,
    f16 = 'h',
    f32 = 'f',
    f64 = 'd',
    i16 = 'x',
    u16 = 'w',
    i32 = 'i',
    u32 = 'u',
    i64 = 'L',
    u64 = 'l',
    mask = 'm',    // a bit for each lane, in one or two SGPRs
    scalar = 's',  // a dword that is no VGPR, in a vector instruction
    literal = 'k', // always in the dword after the instruction
};

constexpr bool is_float(Type type) {
    return type == Type::f16 || type == Type::f32 || type == Type::f64;
}
constexpr bool is_16_bit(Type type) {
    return type == Type::f16 || type == Type::i16 || type == Type::u16;
}
unsigned dwords_of(Type type, unsigned wave_size);

// A signature is the result's type, a colon, the types of the sources (of a memory instruction: its data),
// and after a space the letters of any traits.
struct OpInfo {
    const char* name = nullptr;
    Encoding encoding{}; // the shortest one
    uint16_t number = 0; // in that encoding
    Type dst{};
    Type src[3]{};
    uint8_t sources = 0;
    bool reads_dst = false;       // +
    bool carries = false;         // c: a second result, a lane mask
    bool writes_exec = false;     // e
    bool float_modifiers = false; // n: the sources take abs and neg although they are not floats
    bool lacks_vop3 = false;      // !

    bool is_scalar_alu() const { return encoding <= Encoding::sopp; }
    bool is_vector_alu() const { return encoding >= Encoding::vop2 && encoding <= Encoding::vintrp; }
    bool is_vector_memory() const { return encoding >= Encoding::mubuf && encoding <= Encoding::mimg; }
    bool is_atomic() const { return is_vector_memory() && dst != Type::none && sources != 0; }
};

struct OpTable {
    OpInfo infos[static_cast<unsigned>(Op::count)];
};
extern const OpTable op_table;

inline const OpInfo& op_info(Op op) {
    return op_table.infos[static_cast<unsigned>(op)];
}
std::optional<Op> find_op(Encoding encoding, unsigned number);
std::optional<Op> find_op(std::string_view name);

} // namespace tepui::amd
