#include "amd/sim/image/operands.hpp"

#include "amd/hw/layouts.hpp"
#include "sim/fault.hpp"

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

} // namespace

LaneValues AddressReader::next(bool half) {
    if (!half)
        align();
    const unsigned row = position_ / 2;
    if (row >= instruction_.addresses.size() || !instruction_.addresses[row])
        fault("the instruction needs more than {} address registers", row);
    const LaneValues part(instruction_.addresses[row], half, position_ % 2 * 16);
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

StoreData::StoreData(const ImageInstruction& instruction, const std::array<uint8_t, 4>& selects,
                     Number number)
    : halves_(instruction.d16), number_(number) {
    // Where several channels select the same one, the first wins.
    for (unsigned channel = 4; channel-- > 0;) {
        if (selects[channel] < DstSel::X || !(instruction.dmask >> channel & 1))
            continue;
        const unsigned place = std::popcount(instruction.dmask & low_bits(channel));
        const uint32_t* row = instruction.data + (halves_ ? place / 2 : place) * ImageInstruction::row_length;
        parts_[selects[channel] - DstSel::X] = LaneValues(row, halves_, place % 2 * 16);
    }
}

} // namespace tepui::amd::sim
