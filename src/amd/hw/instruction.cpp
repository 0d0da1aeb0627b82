#include "amd/hw/instruction.hpp"

#include "util/bits.hpp"

namespace tepui::amd {
namespace {

// By bit size (16, 32, 64): 0.5, 1, 2, 4 and 1 / 2 pi.
constexpr uint64_t inline_floats[3][5] = {
    {0x3800, 0x3c00, 0x4000, 0x4400, 0x3118},
    {0x3f000000, 0x3f800000, 0x40000000, 0x40800000, 0x3e22f983},
    {0x3fe0ULL << 48, 0x3ff0ULL << 48, 0x4000ULL << 48, 0x4010ULL << 48, 0x3fc45f306dc9c882},
};

// The low bits of the number of a sample or gather.
enum class LevelMode { implicit, clamp, gradients, gradients_clamp, level, bias, bias_clamp, zero };

LevelMode level_mode(Op op) {
    return static_cast<LevelMode>(op_info(op).number & 7);
}

bool is_gather(Op op) {
    return op_info(op).number >> 5 == 2;
}

unsigned image_data_dwords(const Instruction& in) {
    const unsigned channels = is_gather(in.op) ? 4 : std::max(std::popcount(in.image.dmask), 1);
    return (in.image.d16 ? div_round_up(channels, 2) : channels) + in.memory.tfe;
}

// By ImageDim.
constexpr uint8_t coordinates_of[] = {1, 2, 3, 3, 2, 3, 3, 4};
constexpr uint8_t gradients_of[] = {1, 2, 3, 2, 1, 2, 2, 2};

// An offset, a bias and a value to compare with come before a sample's other addresses.
unsigned leading_addresses(Op op) {
    const LevelMode mode = level_mode(op);
    return std::popcount(op_info(op).number & 24U) +
           (mode == LevelMode::bias || mode == LevelMode::bias_clamp);
}

unsigned image_address_dwords(const Instruction& in) {
    if (in.op == Op::image_get_resinfo)
        return 1;
    const auto dim = static_cast<unsigned>(in.image.dim);
    unsigned coordinates =
        coordinates_of[dim] + (in.op == Op::image_load_mip || in.op == Op::image_store_mip);
    unsigned others = 0;
    if (uses_sampler(in.op)) {
        using enum LevelMode;
        const LevelMode mode = level_mode(in.op);
        coordinates += mode == clamp || mode == gradients_clamp || mode == level || mode == bias_clamp;
        others = leading_addresses(in.op);
        const bool g16 = in.info().number >= 128;
        if (mode == gradients || mode == gradients_clamp)
            others += 2 * (g16 ? div_round_up<unsigned>(gradients_of[dim], 2) : gradients_of[dim]);
    }
    return others + (in.image.a16 ? div_round_up(coordinates, 2) : coordinates);
}

} // namespace

uint64_t operand::inline_value(Operand code, unsigned bit_size) {
    if (is_inline_integer(code))
        return code <= integer(64) ? code - zero : int64_t{integer(64)} - code;
    const unsigned index = code - first_float;
    return inline_floats[bit_size / 32][index / 2] | uint64_t{index % 2} << (bit_size - 1);
}

Operand operand::constant(uint32_t bits, unsigned bit_size) {
    const int value = bit_size == 16 ? static_cast<int16_t>(bits) : static_cast<int32_t>(bits);
    if (value >= -16 && value <= 64)
        return integer(value);
    for (Operand code = first_float; is_inline_float(code); ++code)
        if (inline_value(code, bit_size) == bits)
            return code;
    return literal;
}

bool uses_sampler(Op op) {
    return op_info(op).encoding == Encoding::mimg && op_info(op).number >= 32;
}

bool takes_implicit_derivatives(Op op) {
    using enum LevelMode;
    const LevelMode mode = level_mode(op);
    return uses_sampler(op) && (mode == implicit || mode == clamp || mode == bias || mode == bias_clamp);
}

bool is_branch(Op op) {
    return op >= Op::s_branch && op <= Op::s_cbranch_execnz;
}

bool is_vop3_interpolation(Op op) {
    return op == Op::v_interp_p1ll_f16 || op == Op::v_interp_p1lv_f16 || op == Op::v_interp_p2_f16;
}

bool Instruction::has_literal() const {
    for (unsigned i = 0; i < info().sources; ++i)
        if (src[i] == operand::literal || info().src[i] == Type::literal)
            return true;
    return false;
}

unsigned Instruction::dst_dwords(unsigned wave_size) const {
    if (info().dst == Type::none || (info().is_atomic() && !memory.glc))
        return 0;
    if (info().encoding == Encoding::mimg)
        return image_data_dwords(*this) / (op == Op::image_atomic_cmpswap ? 2 : 1);
    return dwords_of(info().dst, wave_size) + memory.tfe;
}

unsigned Instruction::src_dwords(unsigned index, unsigned wave_size) const {
    if (op == Op::exp)
        return (exp.compressed ? exp.enable >> 2 * index & 3 : exp.enable >> index & 1) != 0;
    if (index >= info().sources)
        return 0;
    return info().encoding == Encoding::mimg ? image_data_dwords(*this)
                                             : dwords_of(info().src[index], wave_size);
}

unsigned Instruction::address_dwords() const {
    switch (info().encoding) {
    case Encoding::ds:
        return op != Op::ds_read_addtid_b32 && op != Op::ds_write_addtid_b32 && op != Op::ds_consume &&
               op != Op::ds_append;
    case Encoding::mubuf:
    case Encoding::mtbuf: return memory.idxen + memory.offen;
    case Encoding::global: return memory.base == operand::null ? 2 : 1;
    case Encoding::scratch: return memory.base == operand::null;
    case Encoding::mimg: return image_address_dwords(*this);
    default: return 0;
    }
}

AddressRange Instruction::differentiated_addresses() const {
    const unsigned count = gradients_of[static_cast<unsigned>(image.dim)];
    return {leading_addresses(op), image.a16 ? div_round_up(count, 2) : count};
}

unsigned Instruction::base_dwords() const {
    switch (info().encoding) {
    case Encoding::smem: return op <= Op::s_load_dwordx16 ? 2 : op <= Op::s_buffer_load_dwordx16 ? 4 : 0;
    case Encoding::mubuf: return op == Op::buffer_gl0_inv || op == Op::buffer_gl1_inv ? 0 : 4;
    case Encoding::mtbuf: return 4;
    case Encoding::global: return memory.base == operand::null ? 0 : 2;
    case Encoding::scratch: return memory.base != operand::null && memory.base != no_scratch_address;
    case Encoding::mimg: return image.r128 ? 4 : 8;
    default: return 0;
    }
}

} // namespace tepui::amd
