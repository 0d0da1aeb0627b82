// The opcode table. docs/ir.md gives the arithmetic in full.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

// ALU operations: X(name, signature, traits). A signature is the result's kind, a colon, and the kind of each
// source: f float, i signed, u unsigned, b boolean, x any. Lower case has the instruction's width, and
// upper case a width of its own. All sources but booleans have one bit size, which is also the result's,
// unless that is a boolean or the traits fix it.
// clang-format off
#define TEPUI_NIR_UNARY_OPS(X) \
    X(fneg, "f:f", 0) X(fabs, "f:f", 0) X(fsat, "f:f", 0) X(fsign, "f:f", 0) \
    X(ffloor, "f:f", 0) X(fceil, "f:f", 0) X(ftrunc, "f:f", 0) X(fround_even, "f:f", 0) X(ffract, "f:f", 0) \
    X(frcp, "f:f", 0) X(frsq, "f:f", 0) X(fsqrt, "f:f", 0) X(fexp2, "f:f", 0) X(flog2, "f:f", 0) \
    X(fsin, "f:f", 0) X(fcos, "f:f", 0) X(frexp_sig, "f:f", 0) X(frexp_exp, "i:f", 0) \
    X(ddx, "f:f", op_derivative) X(ddy, "f:f", op_derivative) \
    X(ineg, "i:i", 0) X(iabs, "i:i", 0) X(isign, "i:i", 0) X(inot, "u:u", 0) \
    X(bit_reverse, "u:u", 0) X(bit_count, "u:u", 0) \
    X(find_lsb, "i:u", 0) X(ifind_msb, "i:i", 0) X(ufind_msb, "i:u", 0) \
    X(f2i, "i:f", 0) X(f2u, "u:f", 0) X(i2f, "f:i", 0) X(u2f, "f:u", 0) \
    X(b2f, "f:b", op_to32) X(b2i, "u:b", op_to32) X(f2f16, "f:f", op_to16) X(f2f32, "f:f", op_to32) \
    X(ball, "b:B", 0) X(bany, "b:B", 0) \
    X(pack_half_2x16, "u:F", 0) X(pack_snorm_2x16, "u:F", 0) X(pack_unorm_2x16, "u:F", 0) \
    X(pack_snorm_4x8, "u:F", 0) X(pack_unorm_4x8, "u:F", 0) \
    X(unpack_half_2x16, "f:U", op_wide2) X(unpack_snorm_2x16, "f:U", op_wide2) \
    X(unpack_unorm_2x16, "f:U", op_wide2) \
    X(unpack_snorm_4x8, "f:U", op_wide4) X(unpack_unorm_4x8, "f:U", op_wide4)

#define TEPUI_NIR_BINARY_OPS(X) \
    X(fadd, "f:ff", op_commutes) X(fsub, "f:ff", 0) X(fmul, "f:ff", op_commutes) X(fdiv, "f:ff", 0) \
    X(fmod, "f:ff", 0) X(fmin, "f:ff", op_commutes) X(fmax, "f:ff", op_commutes) X(fpow, "f:ff", 0) \
    X(ldexp, "f:fi", 0) X(fdot, "f:FF", op_commutes) \
    X(iadd, "u:uu", op_commutes) X(isub, "u:uu", 0) X(imul, "u:uu", op_commutes) \
    X(imul_high, "i:ii", op_commutes) X(umul_high, "u:uu", op_commutes) \
    X(idiv, "i:ii", 0) X(udiv, "u:uu", 0) X(irem, "i:ii", 0) X(umod, "u:uu", 0) \
    X(imin, "i:ii", op_commutes) X(imax, "i:ii", op_commutes) \
    X(umin, "u:uu", op_commutes) X(umax, "u:uu", op_commutes) \
    X(iand, "u:uu", op_commutes) X(ior, "u:uu", op_commutes) X(ixor, "u:uu", op_commutes) \
    X(ishl, "u:uu", 0) X(ishr, "i:iu", 0) X(ushr, "u:uu", 0) \
    X(flt, "b:ff", 0) X(fge, "b:ff", 0) X(feq, "b:ff", op_commutes) X(fne, "b:ff", op_commutes) \
    X(ilt, "b:ii", 0) X(ige, "b:ii", 0) X(ult, "b:uu", 0) X(uge, "b:uu", 0) \
    X(ieq, "b:uu", op_commutes) X(ine, "b:uu", op_commutes)

#define TEPUI_NIR_TERNARY_OPS(X) \
    X(ffma, "f:fff", op_commutes) X(flrp, "f:fff", 0) /* a, b, t */ X(bcsel, "x:bxx", 0) \
    X(ubfe, "u:uuu", 0) X(ibfe, "i:iuu", 0) /* value, offset, bits */

// Everything else: X(name, sources, payload, traits). `sources` has a character for each, `?` if optional.
#define TEPUI_NIR_OTHER_OPS(X) \
    X(constant, "", constant, op_pure) X(undef, "", none, op_pure) \
    X(vec, "xx??", none, op_pure) /* a scalar for each component */ \
    X(phi, "", list, op_result) \
    X(param, "", deref, op_pure) /* deref.index; a deref unless deref.type is 0 (void) */ \
    X(call, "", list, op_effect) /* Instr::callee; has a result if the function has */ \
    /* Control flow: see Instr::Flow. */ \
    X(if_begin, "x", flow, op_flow) X(if_else, "", flow, op_flow) X(if_end, "", flow, op_flow) \
    X(loop_begin, "", flow, op_flow) X(loop_continue, "", flow, op_flow) X(loop_end, "", flow, op_flow) \
    X(jump_break, "", flow, op_flow) X(jump_continue, "", flow, op_flow) X(jump_return, "?", flow, op_flow) \
    /* Deref chains. */ \
    X(deref_var, "", deref, op_pure) /* deref.index is the variable */ \
    X(deref_member, "x", deref, op_pure) /* parent; deref.index is the field */ \
    X(deref_array, "xx", deref, op_pure) /* parent (array, matrix or vector), index */ \
    X(deref_ptr_array, "xx", deref, op_pure) /* parent, index: steps over objects of the parent's type */ \
    X(deref_cast, "x", deref, op_pure) /* a deref, or any value such as a buffer's slot */ \
    X(load_deref, "x", memory, op_result) \
    X(store_deref, "xx", memory, op_effect) /* deref, a value of its full width; memory.write_mask */ \
    X(copy_deref, "xx", memory, op_effect) /* to, from */ \
    X(atomic_deref, "xx?", memory, op_result | op_effect) /* deref, data, compare; also atomic counters */ \
    X(array_length, "x", none, op_pure) /* deref of an unsized array */ \
    /* Lowered I/O, at constant slots. Values are the components from io.component on. */ \
    X(load_input, "?", io, op_pure) /* the vertex, in a stage that reads several */ \
    X(store_output, "x", io, op_effect) /* a control stage writes its own vertex */ \
    X(load_output, "x", io, op_result) /* and may read any */ \
    X(load_patch, "", io, op_result) X(store_patch, "x", io, op_effect) \
    X(load_system_value, "", io, op_pure) /* io.slot is the SystemValue */ \
    /* Lowered memory: (offset, value, compare). The address is memory.base plus the offset, in bytes. */ \
    X(load_uniform, "?", memory, op_pure) X(load_ubo, "?", memory, op_pure) \
    X(load_ssbo, "?", memory, op_result) X(store_ssbo, "?x", memory, op_effect) \
    X(atomic_ssbo, "?x?", memory, op_result | op_effect) X(ssbo_size, "", memory, op_pure) /* bytes */ \
    X(load_shared, "?", memory, op_result) X(store_shared, "?x", memory, op_effect) \
    X(atomic_shared, "?x?", memory, op_result | op_effect) \
    /* Textures: see TexSource. */ \
    X(tex, "?x?", tex, op_pure | op_derivative) X(tex_bias, "?x?x", tex, op_pure | op_derivative) \
    X(tex_lod, "?x?x", tex, op_pure) X(tex_grad, "?x?xx", tex, op_pure) \
    X(tex_fetch, "?x??", tex, op_pure) X(tex_gather, "?x??", tex, op_pure) X(tex_size, "????", tex, op_pure) \
    /* Images: see ImageSource. */ \
    X(image_load, "?x?", image, op_result) X(image_store, "?x?x", image, op_effect) \
    X(image_atomic, "?x?x?", image, op_result | op_effect) X(image_size, "?", image, op_pure) \
    X(discard, "x", none, op_effect) /* ends the invocation if the source is true */ \
    X(barrier, "", barrier, op_effect) \
    X(emit_vertex, "", none, op_effect) X(end_primitive, "", none, op_effect)

#define TEPUI_NIR_ALU_OPS(X) \
    TEPUI_NIR_UNARY_OPS(X) TEPUI_NIR_BINARY_OPS(X) TEPUI_NIR_TERNARY_OPS(X) \
    X(bfi, "u:uuuu", 0) /* base, insert, offset, bits */
// clang-format on

namespace tepui::nir {

enum class Op : uint8_t {
    nop,
#define TEPUI_NIR_ENUMERATOR(name, ...) name,
    TEPUI_NIR_ALU_OPS(TEPUI_NIR_ENUMERATOR) TEPUI_NIR_OTHER_OPS(TEPUI_NIR_ENUMERATOR)
#undef TEPUI_NIR_ENUMERATOR
};
inline constexpr unsigned op_count = static_cast<unsigned>(Op::end_primitive) + 1;

enum OpTrait : uint16_t {
    op_result = 1,
    op_numbered = 2, // the same sources give the same result
    op_pure = op_result | op_numbered,
    op_effect = 4, // kept even if unused
    op_flow = 8,
    op_derivative = 16, // reads neighbouring fragments: must not move into a branch
    op_commutes = 32,   // in the first two sources
    op_to16 = 64,
    op_to32 = 128,
    op_wide2 = 256,
    op_wide4 = 512,
    op_horizontal = 1024, // an ALU operation that does not work component by component
};

// Which member of Instr's union an opcode uses.
enum class Payload : uint8_t { none, constant, list, flow, deref, memory, io, tex, image, barrier };

struct OpInfo {
    std::array<char, 18> name{};
    std::array<char, 6> sources{}; // as in the tables above
    char result = 0;               // the kind of an ALU operation's result
    uint8_t name_length = 0;
    uint8_t source_count = 0;
    Payload payload = Payload::none;
    uint16_t traits = 0;

    constexpr OpInfo(std::string_view op, std::string_view signature, Payload member, unsigned op_traits)
        : payload(member), traits(static_cast<uint16_t>(op_traits)) {
        name_length = static_cast<uint8_t>(op.copy(name.data(), op.size()));
        if (signature.find(':') == 1) {
            result = signature[0];
            signature.remove_prefix(2);
            traits |= signature[0] < 'a' ? op_horizontal : 0;
        }
        source_count = static_cast<uint8_t>(signature.copy(sources.data(), signature.size()));
    }
};

inline constexpr std::array<OpInfo, op_count> op_table = {{{"nop", "", Payload::none, 0},
#define TEPUI_NIR_ALU_ROW(name, signature, traits) {#name, signature, Payload::none, op_pure | (traits)},
#define TEPUI_NIR_OTHER_ROW(name, sources, payload, traits) {#name, sources, Payload::payload, traits},
                                                           TEPUI_NIR_ALU_OPS(TEPUI_NIR_ALU_ROW)
                                                               TEPUI_NIR_OTHER_OPS(TEPUI_NIR_OTHER_ROW)
#undef TEPUI_NIR_ALU_ROW
#undef TEPUI_NIR_OTHER_ROW
}};

constexpr const OpInfo& info(Op op) {
    return op_table[static_cast<unsigned>(op)];
}
constexpr std::string_view name(Op op) {
    return {info(op).name.data(), info(op).name_length};
}
constexpr bool has_trait(Op op, OpTrait trait) {
    return (info(op).traits & trait) == trait;
}
constexpr bool is_alu(Op op) {
    return op > Op::nop && op <= Op::bfi;
}
constexpr bool is_jump(Op op) {
    return op >= Op::jump_break && op <= Op::jump_return;
}
constexpr bool is_deref(Op op) {
    return op >= Op::deref_var && op <= Op::deref_cast;
}

} // namespace tepui::nir
