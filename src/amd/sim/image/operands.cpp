#include "amd/sim/image/operands.hpp"

#include "sim/fault.hpp"
#include "util/bits.hpp"

namespace tepui::amd::sim {
namespace {

enum ImageDim : uint8_t {
    dim_1d,
    dim_2d,
    dim_3d,
    dim_cube,
    dim_1d_array,
    dim_2d_array,
    dim_msaa,
    dim_msaa_array
};

uint32_t& data_word(const ImageInstruction& instruction, unsigned row, unsigned lane) {
    return instruction.data[row * ImageInstruction::row_length + lane];
}

} // namespace

AddressPart AddressReader::next(bool half) {
    if (!half)
        align();
    const unsigned row = position_ / 2;
    if (row >= instruction_.addresses.size() || !instruction_.addresses[row])
        fault("the instruction needs more than {} address registers", row);
    const AddressPart part(instruction_.addresses[row], half, position_ % 2 * 16);
    position_ += half ? 1 : 2;
    return part;
}

Coordinates::Coordinates(AddressReader& reader, const ImageInstruction& instruction) {
    const unsigned dim = instruction.dim;
    reader.align();
    x = reader.next(instruction.a16);
    if (gradient_count(dim) > 1)
        y = reader.next(instruction.a16);
    if (dim != dim_1d && dim != dim_2d && dim != dim_msaa)
        z = reader.next(instruction.a16);
    if (dim >= dim_msaa)
        sample = reader.next(instruction.a16);
}

unsigned gradient_count(unsigned dim) {
    return dim == dim_1d || dim == dim_1d_array ? 1 : dim == dim_3d ? 3 : 2;
}

void put_data(const ImageInstruction& instruction, unsigned lane, Texel value, unsigned mask, bool integer) {
    unsigned count = 0;
    for (unsigned channel : SetBits(mask)) {
        if (instruction.d16) {
            const uint32_t half =
                integer ? value[channel] & 0xffff : narrow_to_half(as_floats(value)[channel]);
            uint32_t& word = data_word(instruction, count / 2, lane);
            word = count % 2 ? word | half << 16 : half;
        } else {
            data_word(instruction, count, lane) = value[channel];
        }
        ++count;
    }
}

Texel get_data(const ImageInstruction& instruction, unsigned lane, Number number) {
    std::array<uint32_t, 4> words{};
    unsigned count = 0;
    for (unsigned channel : SetBits(instruction.dmask & 0xfU)) {
        words[channel] = instruction.d16 ? data_word(instruction, count / 2, lane) >> count % 2 * 16 & 0xffff
                                         : data_word(instruction, count, lane);
        ++count;
    }
    const Texel value = {words[0], words[1], words[2], words[3]};
    if (!instruction.d16 || number == Number::uint)
        return value;
    return number == Number::sint ? (value ^ 0x8000) - 0x8000 : as_texel(widen_halves(value));
}

} // namespace tepui::amd::sim
