// Midgard's opcodes, and the units that run each.
#pragma once

#include <array>
#include <cstdint>

namespace tepui::mali {

// In the order of a bundle. The first two form the first stage, whose results the others can read.
enum Unit : uint8_t { vmul, sadd, vadd, smul, lut };
inline constexpr unsigned unit_count = 5;
inline constexpr const char* unit_names[unit_count] = {"vmul", "sadd", "vadd", "smul", "lut"};

constexpr bool is_scalar(Unit unit) {
    return unit == sadd || unit == smul;
}

// X(name, number, units, signature). A signature is the result's type and then each source's: f for a float,
// i or u for an integer, and - for none. A digit after it is the number of lanes that are reduced to one.
// clang-format off
#define TEPUI_MALI_ALU_OPS(X) \
    X(fadd, 0x10, add, "fff") X(fadd_rtz, 0x11, add, "fff") X(fadd_rtn, 0x12, add, "fff") \
    X(fadd_rtp, 0x13, add, "fff") X(fmul, 0x14, mul | table, "fff") X(fmul_rtz, 0x15, mul | table, "fff") \
    X(fmul_rtn, 0x16, mul | table, "fff") X(fmul_rtp, 0x17, mul | table, "fff") X(fmin, 0x28, most, "fff") \
    X(fmin_nan, 0x29, most, "fff") X(fabsmin, 0x2a, most, "fff") X(fabsmin_nan, 0x2b, most, "fff") \
    X(fmax, 0x2c, most, "fff") X(fmax_nan, 0x2d, most, "fff") X(fabsmax, 0x2e, most, "fff") \
    X(fabsmax_nan, 0x2f, most, "fff") X(fmov, 0x30, all, "f-f") X(fmov_rtz, 0x31, all, "f-f") \
    X(fmov_rtn, 0x32, all, "f-f") X(fmov_rtp, 0x33, all, "f-f") X(froundeven, 0x34, add, "ff-") \
    X(ftrunc, 0x35, add, "ff-") X(ffloor, 0x36, add, "ff-") X(fceil, 0x37, add, "ff-") \
    X(ffma, 0x38, table, "fff") X(fdot3, 0x3c, vector & mul, "fff3") X(fdot3r, 0x3d, vector & mul, "fff3") \
    X(fdot4, 0x3e, vector & mul, "fff4") \
    X(iadd, 0x40, most, "iii") X(ishladd, 0x41, mul, "iii") X(isub, 0x46, most, "iii") \
    X(ishlsub, 0x47, mul, "iii") X(iaddsat, 0x48, add, "iii") X(uaddsat, 0x49, add, "uuu") \
    X(isubsat, 0x4e, add, "iii") X(usubsat, 0x4f, add, "uuu") X(imul, 0x58, mul, "iii") \
    X(iwmul, 0x59, vector & mul, "iii") X(uwmul, 0x5a, vector & mul, "uuu") X(iuwmul, 0x5b, vector & mul, "iiu") \
    X(imin, 0x60, most, "iii") X(umin, 0x61, most, "uuu") X(imax, 0x62, most, "iii") X(umax, 0x63, most, "uuu") \
    X(iavg, 0x64, add, "iii") X(uavg, 0x65, add, "uuu") X(iravg, 0x66, add, "iii") X(uravg, 0x67, add, "uuu") \
    X(iasr, 0x68, add, "iii") X(ilsr, 0x69, add, "uuu") X(ishlsat, 0x6c, add, "iii") \
    X(ushlsat, 0x6d, add, "uuu") X(ishl, 0x6e, add, "iii") X(iand, 0x70, most, "uuu") X(ior, 0x71, most, "uuu") \
    X(inand, 0x72, most, "uuu") X(inor, 0x73, most, "uuu") X(iandnot, 0x74, most, "uuu") \
    X(iornot, 0x75, most, "uuu") X(ixor, 0x76, most, "uuu") X(inxor, 0x77, most, "uuu") \
    X(iclz, 0x78, add, "uu-") X(ipopcnt, 0x7a, vector & add, "uu-") X(imov, 0x7b, all, "i-i") \
    X(iabsdiff, 0x7c, add, "iii") X(uabsdiff, 0x7d, add, "uuu") X(ichoose, 0x7e, add, "uuu") \
    X(feq, 0x80, most, "iff") X(fne, 0x81, most, "iff") X(flt, 0x82, most, "iff") X(fle, 0x83, most, "iff") \
    X(fall_eq, 0x88, vector, "iff4") X(fall_ne, 0x89, vector, "iff4") X(fall_lt, 0x8a, vector, "iff4") \
    X(fall_le, 0x8b, vector, "iff4") X(fany_eq, 0x90, vector, "iff4") X(fany_ne, 0x91, vector, "iff4") \
    X(fany_lt, 0x92, vector, "iff4") X(fany_le, 0x93, vector, "iff4") \
    X(f2i_rte, 0x98, add, "if-") X(f2i_rtz, 0x99, add, "if-") X(f2i_rtn, 0x9a, add, "if-") \
    X(f2i_rtp, 0x9b, add, "if-") X(f2u_rte, 0x9c, add, "uf-") X(f2u_rtz, 0x9d, add, "uf-") \
    X(f2u_rtn, 0x9e, add, "uf-") X(f2u_rtp, 0x9f, add, "uf-") \
    X(ieq, 0xa0, most, "iii") X(ine, 0xa1, most, "iii") X(ult, 0xa2, most, "iuu") X(ule, 0xa3, most, "iuu") \
    X(ilt, 0xa4, most, "iii") X(ile, 0xa5, most, "iii") X(iall_eq, 0xa8, vector, "iii4") \
    X(iall_ne, 0xa9, vector, "iii4") X(uall_lt, 0xaa, vector, "iuu4") X(uall_le, 0xab, vector, "iuu4") \
    X(iall_lt, 0xac, vector, "iii4") X(iall_le, 0xad, vector, "iii4") X(iany_eq, 0xb0, vector, "iii4") \
    X(iany_ne, 0xb1, vector, "iii4") X(uany_lt, 0xb2, vector, "iuu4") X(uany_le, 0xb3, vector, "iuu4") \
    X(iany_lt, 0xb4, vector, "iii4") X(iany_le, 0xb5, vector, "iii4") \
    X(i2f_rte, 0xb8, add, "fi-") X(i2f_rtz, 0xb9, add, "fi-") X(i2f_rtn, 0xba, add, "fi-") \
    X(i2f_rtp, 0xbb, add, "fi-") X(u2f_rte, 0xbc, add, "fu-") X(u2f_rtz, 0xbd, add, "fu-") \
    X(u2f_rtn, 0xbe, add, "fu-") X(u2f_rtp, 0xbf, add, "fu-") \
    X(icsel_v, 0xc0, vector & add, "iii") X(icsel, 0xc1, second, "iii") X(fcsel_v, 0xc4, vector & add, "fff") \
    X(fcsel, 0xc5, second, "fff") X(froundaway, 0xc6, add, "ff-") \
    X(fatan2_part2, 0xe8, table, "fff") X(fpow_part1, 0xec, table, "fff") X(frcp, 0xf0, table, "ff-") \
    X(frsqrt, 0xf2, table, "ff-") X(fsqrt, 0xf3, table, "ff-") X(fexp2, 0xf4, table, "ff-") \
    X(flog2, 0xf5, table, "ff-") X(fsinpi, 0xf6, table, "ff-") X(fcospi, 0xf7, table, "ff-") \
    X(fatan2_part1, 0xf9, table, "fff")

// X(name, number, form, bytes or type). The types of a formatted access are in the order of Typed.
#define TEPUI_MALI_TYPED(X, name, number, form) \
    X(name##_f32, number, form, 0) X(name##_f16, number + 1, form, 1) X(name##_u32, number + 2, form, 2) \
    X(name##_i32, number + 3, form, 3)
#define TEPUI_MALI_ATOMIC(X, name, number) X(name, number, atomic, 4) X(name##_64, number + 1, atomic, 8)
#define TEPUI_MALI_MEMORY_OPS(X) \
    X(nop, 0x03, none, 0) X(lea, 0x0c, load, 0) X(lea_image, 0x0d, load_image, 0) X(cubemap, 0x0e, move, 0) \
    X(mov, 0x10, move, 0) X(divide_by_y, 0x11, move, 0) X(divide_by_z, 0x12, move, 0) X(divide_by_w, 0x13, move, 0) \
    TEPUI_MALI_ATOMIC(X, atomic_add, 0x40) TEPUI_MALI_ATOMIC(X, atomic_and, 0x44) \
    TEPUI_MALI_ATOMIC(X, atomic_or, 0x48) TEPUI_MALI_ATOMIC(X, atomic_xor, 0x4c) \
    TEPUI_MALI_ATOMIC(X, atomic_imin, 0x50) TEPUI_MALI_ATOMIC(X, atomic_umin, 0x54) \
    TEPUI_MALI_ATOMIC(X, atomic_imax, 0x58) TEPUI_MALI_ATOMIC(X, atomic_umax, 0x5c) \
    TEPUI_MALI_ATOMIC(X, atomic_swap, 0x60) TEPUI_MALI_ATOMIC(X, atomic_compare_swap, 0x64) \
    X(ld_u8, 0x80, load, 1) X(ld_i8, 0x81, load, 1) X(ld_u16, 0x84, load, 2) X(ld_i16, 0x85, load, 2) \
    X(ld_32, 0x88, load, 4) X(ld_64, 0x8c, load, 8) X(ld_128, 0x90, load, 16) \
    TEPUI_MALI_TYPED(X, ld_attr, 0x94, load_attribute) TEPUI_MALI_TYPED(X, ld_vary, 0x98, load_varying) \
    TEPUI_MALI_TYPED(X, ld_special, 0x9c, load_special) \
    X(ld_ubo_u8, 0xa0, load_uniform, 1) X(ld_ubo_u16, 0xa4, load_uniform, 2) X(ld_ubo_32, 0xa8, load_uniform, 4) \
    X(ld_ubo_64, 0xac, load_uniform, 8) X(ld_ubo_128, 0xb0, load_uniform, 16) \
    TEPUI_MALI_TYPED(X, ld_image, 0xb4, load_image) \
    X(ld_tile_f32, 0xb8, load_tile, 0) X(ld_tile_f16, 0xb9, load_tile, 1) X(ld_tile_raw, 0xba, load_tile, 2) \
    X(st_8, 0xc0, store, 1) X(st_16, 0xc4, store, 2) X(st_32, 0xc8, store, 4) X(st_64, 0xcc, store, 8) \
    X(st_128, 0xd0, store, 16) \
    TEPUI_MALI_TYPED(X, st_vary, 0xd4, store_varying) TEPUI_MALI_TYPED(X, st_image, 0xd8, store_image)
// clang-format on

#define TEPUI_ENUMERATOR(name, number, ...) name = number,
enum class AluOp : uint8_t { TEPUI_MALI_ALU_OPS(TEPUI_ENUMERATOR) };
enum class MemoryOp : uint8_t { TEPUI_MALI_MEMORY_OPS(TEPUI_ENUMERATOR) };
#undef TEPUI_ENUMERATOR

struct AluInfo {
    const char* name = nullptr; // null if there is no such opcode
    uint8_t units = 0;
    char result = '-';
    char sources[2] = {'-', '-'};
    uint8_t reduces = 0;

    bool runs_on(Unit unit) const { return units >> unit & 1; }
    bool reads(unsigned source) const { return sources[source] != '-'; }
    bool reads_floats() const { return sources[0] == 'f' || sources[1] == 'f'; }
};

enum class Typed : uint8_t { f32, f16, u32, i32 };

struct MemoryInfo {
    enum Form : uint8_t {
        none,
        move,
        load,
        atomic,
        load_uniform,
        load_attribute,
        load_varying,
        load_special,
        load_image,
        load_tile,
        store,
        store_varying,
        store_image,
    };

    const char* name = nullptr; // null if there is no such opcode
    Form form = none;
    uint8_t bytes = 0;

    Typed type() const { return Typed(bytes); }
    bool stores() const { return form >= store; }
};

extern const std::array<AluInfo, 256> alu_infos;
inline const AluInfo& info(AluOp op) {
    return alu_infos[static_cast<uint8_t>(op)];
}
const MemoryInfo& info(MemoryOp op);

constexpr bool is_select(AluOp op) {
    return op >= AluOp::icsel_v && op <= AluOp::fcsel;
}
// Its condition is all of r31, from the vector multiplier, and not r31.w from the scalar adder.
constexpr bool is_vector_select(AluOp op) {
    return op == AluOp::icsel_v || op == AluOp::fcsel_v;
}

} // namespace tepui::mali
