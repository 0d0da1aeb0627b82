#include "gallium/drivers/radeon/descriptors.hpp"

namespace tepui::radeon {
namespace {

// The border colour is in RGBA order, and must reach the selects in the order of the format's channels.
amd::BcSwizzle::Value border_order(const HardwareFormat& format) {
    switch (format.selects[0]) {
    case amd::DstSel::Y: return amd::BcSwizzle::WXYZ;
    case amd::DstSel::Z: return amd::BcSwizzle::ZYXW;
    case amd::DstSel::W: return amd::BcSwizzle::WZYX;
    default: return amd::BcSwizzle::XYZW;
    }
}

} // namespace

ImageDescriptor Image::descriptor() const {
    constexpr auto& image = desc::IMG_RSRC;
    const HardwareFormat& hardware = hardware_format(format);
    // A multisampled image has no levels, and their fields count its samples instead.
    const unsigned samples_log2 = std::countr_zero(samples);
    const uint32_t depth = pitch != 0 ? image.DEPTH(pitch - 1) | image.PITCH_MSB((pitch - 1) >> 13)
                                      : image.DEPTH(last_layer) | image.BASE_ARRAY(first_layer);
    return {low_256(address),
            image.BASE_ADDRESS_HI(high_256(address)) | image.FORMAT(hardware.image) |
                image.WIDTH_LO(extent.width - 1),
            image.WIDTH_HI((extent.width - 1) >> 2) | image.HEIGHT(extent.height - 1) |
                image.RESOURCE_LEVEL(1),
            select_bits(hardware, swizzle) | image.BASE_LEVEL(first_level) |
                image.LAST_LEVEL(last_level + samples_log2) | image.SW_MODE(static_cast<uint32_t>(tiling)) |
                image.BC_SWIZZLE(border_order(hardware)) | image.TYPE(type),
            depth,
            image.ARRAY_PITCH(is_sliced) | image.MAX_MIP(levels - 1 + samples_log2) | image.PERF_MOD(4)};
}

} // namespace tepui::radeon
