#include "panfrost/sim/attributes.hpp"

namespace tepui::mali::sim {

using desc::BufferType;

Attribute::Attribute(Gpu& gpu, uint64_t address, uint64_t buffers) : memory_(gpu.memory) {
    const auto attribute = memory_.read<desc::Attribute>(address);
    format = Format(gpu, attribute.format);
    if (format.block || !attribute.has_offset || buffers % 32 != 0)
        bad_data("the Attribute at {:#x} is compressed, has no offset, or has a misaligned table of buffers",
                 address);
    if (format.number == desc::Format::constant)
        return;
    offset_ = attribute.offset;
    const uint64_t record = buffers + attribute.buffer * sizeof(desc::AttributeBuffer);
    buffer_ = memory_.read<desc::AttributeBuffer>(record);
    type = buffer_.type;
    const auto continued = [&]<class Continuation>(Continuation next) {
        next = memory_.read<Continuation>(record + sizeof(desc::AttributeBuffer));
        if (attribute.buffer % 2 != 0 || next.type != BufferType::continuation)
            bad_data("the AttributeBuffer at {:#x} is at an odd place, or lacks its continuation", record);
        return next;
    };
    switch (type) {
    case BufferType::divided: multiplier_ = continued(desc::DivisorContinuation{}).multiplier; break;
    case BufferType::instance_id: multiplier_ = buffer_.stride; break;
    case BufferType::point_coord: flips_point_coord = buffer_.address_by_64 != 0; break;
    case BufferType::linear_image:
    case BufferType::tiled_image: {
        const desc::ImageContinuation size = continued(desc::ImageContinuation{});
        image_ =
            lay_out({0, type == BufferType::tiled_image, buffer_.stride, size.row_stride, size.slice_stride},
                    size.last_x + 1, size.last_y + 1, size.last_z + 1);
        break;
    }
    case BufferType::plain:
    case BufferType::shifted:
    case BufferType::modulus:
    case BufferType::vertex_id:
    case BufferType::frag_coord:
    case BufferType::front_facing: break;
    default: bad_data("the AttributeBuffer at {:#x} has the unknown type {}", record, type);
    }
}

uint32_t Attribute::element(uint32_t vertex) const {
    switch (type) {
    case BufferType::plain: return vertex;
    case BufferType::shifted: return vertex >> buffer_.shift;
    case BufferType::vertex_id:
    case BufferType::modulus: return vertex % (uint64_t{2U * buffer_.odd_or_round + 1} << buffer_.shift);
    case BufferType::instance_id:
    case BufferType::divided:
        return (vertex + uint64_t{buffer_.odd_or_round % 2U}) * (multiplier_ | 1U << 31) >>
               (32 + buffer_.shift);
    default: bad_data("a buffer of type {} has no element for a vertex", type);
    }
}

std::optional<uint64_t> Attribute::within_buffer(uint64_t offset) const {
    if (offset + format.element_bytes > buffer_.size || format.element_bytes == 0)
        return {};
    return buffer_address() + offset;
}

// The sum wraps, since drivers give negative offsets.
std::optional<uint64_t> Attribute::element_address(uint32_t index) const {
    return within_buffer(uint32_t{index * buffer_.stride + offset_});
}

std::optional<uint64_t> Attribute::texel_address(std::array<uint16_t, 4> position) const {
    if (!image_.tiling && format.number != desc::Format::constant)
        bad_data("a buffer of type {} is no image", type);
    if (!image_.contains(position[0], position[1], position[2]))
        return {};
    return within_buffer(image_.address(position[0], position[1], position[2]) +
                         static_cast<uint32_t>(offset_));
}

Texel Attribute::load_at(std::optional<uint64_t> address) const {
    constexpr std::array<uint8_t, 16> zeros{};
    return format.decode(address ? memory_.at(*address, format.element_bytes, Access::read, "an attribute")
                                 : zeros.data());
}

void Attribute::store_at(std::optional<uint64_t> address, Texel value) const {
    if (address)
        format.encode(value, memory_.at(*address, format.element_bytes, Access::write, "an attribute"));
}

Texel Attribute::load(uint32_t vertex, uint32_t first) const {
    if (type == BufferType::vertex_id || type == BufferType::instance_id)
        return Texel{element(vertex) + buffer_.size, 0, 0, 1};
    return load_at(element_address(element(vertex) + first));
}

void Attribute::store(uint32_t vertex, Texel value) const {
    store_at(element_address(element(vertex)), value);
}

const Attribute& AttributeTable::read(uint32_t index) {
    if (index >= count_)
        bad_data("the shader uses attribute or varying {}, and its state has {}", index, count_);
    known_.resize(std::max<size_t>(known_.size(), index + 1));
    known_[index] = std::make_unique<Attribute>(gpu_, address_ + index * sizeof(desc::Attribute), buffers_);
    return *known_[index];
}

std::vector<uint64_t> AttributeTable::buffers_used() const {
    std::vector<uint64_t> addresses;
    for (const auto& attribute : known_) {
        if (attribute)
            addresses.push_back(attribute->buffer_address());
    }
    return addresses;
}

} // namespace tepui::mali::sim
