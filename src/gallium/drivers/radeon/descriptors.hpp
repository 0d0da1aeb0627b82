// The descriptors through which shaders reach buffers and images.
#pragma once

#include "gallium/drivers/radeon/commands.hpp"
#include "gallium/drivers/radeon/formats.hpp"
#include "gallium/drivers/radeon/layout.hpp"

namespace tepui::radeon {

// With all zeros, either reads as zero and drops writes.
using BufferDescriptor = std::array<uint32_t, 4>;
using ImageDescriptor = std::array<uint32_t, 8>;

// Addressed, and checked, by byte.
constexpr BufferDescriptor raw_buffer(uint64_t address, uint32_t bytes) {
    constexpr auto& buffer = desc::BUF_RSRC;
    return {low(address), buffer.BASE_ADDRESS_HI(high(address)), bytes,
            buffer.DST_SEL_X(amd::DstSel::X) | buffer.DST_SEL_Y(amd::DstSel::Y) |
                buffer.DST_SEL_Z(amd::DstSel::Z) | buffer.DST_SEL_W(amd::DstSel::W) |
                buffer.FORMAT(amd::ImageFormat::FMT_32_FLOAT) | buffer.RESOURCE_LEVEL(1) |
                buffer.OOB_SELECT(amd::OobSelect::RAW)};
}

// The elements that lie wholly within `bytes`, of which there is at least one.
inline BufferDescriptor element_buffer(uint64_t address, uint32_t bytes, const HardwareFormat& format,
                                       uint32_t stride) {
    constexpr auto& buffer = desc::BUF_RSRC;
    const uint32_t address_high = buffer.BASE_ADDRESS_HI(high(address));
    if (stride == 0)
        return {low(address), address_high, bytes,
                format.buffer_word | buffer.OOB_SELECT(amd::OobSelect::RAW)};
    return {low(address), address_high | buffer.STRIDE(stride), (bytes - format.bytes) / stride + 1,
            format.buffer_word | buffer.OOB_SELECT(amd::OobSelect::STRUCTURED)};
}

// A whole surface, and the part of it that a shader sees.
struct Image {
    uint64_t address = 0;
    Tiling tiling = Tiling::linear;
    amd::ImageType::Value type = amd::ImageType::IMG_2D;
    Extent extent;      // in texels
    uint32_t pitch = 0; // in texels, of a linear IMG_2D whose rows have more than the usual padding
    unsigned levels = 1;
    unsigned samples = 1;

    pipe::Format format = pipe::Format::none;
    pipe::Swizzles swizzle = pipe::no_swizzle;
    unsigned first_level = 0;
    unsigned last_level = 0;
    unsigned first_layer = 0;
    unsigned last_layer = 0;
    bool is_sliced = false; // of IMG_3D: the layers are slices of the one level, not all of level 0's

    ImageDescriptor descriptor() const;
};

} // namespace tepui::radeon
