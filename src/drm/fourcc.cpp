#include "drm/fourcc.hpp"

#include <drm_fourcc.h>

#include <algorithm>

namespace tepui::drm {
namespace {

using format::Format;

constexpr Fourcc fourcc_table[] = {
    {DRM_FORMAT_ARGB8888, Format::b8g8r8a8_unorm, true},
    {DRM_FORMAT_XRGB8888, Format::b8g8r8a8_unorm, false},
    {DRM_FORMAT_ABGR8888, Format::r8g8b8a8_unorm, true},
    {DRM_FORMAT_XBGR8888, Format::r8g8b8a8_unorm, false},
    {DRM_FORMAT_RGB565, Format::r5g6b5_unorm_pack16, false},
    {DRM_FORMAT_ARGB2101010, Format::a2r10g10b10_unorm_pack32, true},
    {DRM_FORMAT_XRGB2101010, Format::a2r10g10b10_unorm_pack32, false},
    {DRM_FORMAT_ABGR2101010, Format::a2b10g10r10_unorm_pack32, true},
    {DRM_FORMAT_XBGR2101010, Format::a2b10g10r10_unorm_pack32, false},
    {DRM_FORMAT_ABGR16161616F, Format::r16g16b16a16_sfloat, true},
    {DRM_FORMAT_XBGR16161616F, Format::r16g16b16a16_sfloat, false},
    // The planes of video frames.
    {DRM_FORMAT_R8, Format::r8_unorm, false},
    {DRM_FORMAT_GR88, Format::r8g8_unorm, false},
    {DRM_FORMAT_R16, Format::r16_unorm, false},
    {DRM_FORMAT_GR1616, Format::r16g16_unorm, false},
};

template <class Predicate>
const Fourcc* first_fourcc(Predicate predicate) {
    const Fourcc* found = std::ranges::find_if(fourcc_table, predicate);
    return found != std::end(fourcc_table) ? found : nullptr;
}

} // namespace

std::span<const Fourcc> fourccs() {
    return fourcc_table;
}

const Fourcc* find_fourcc(uint32_t code) {
    return first_fourcc([&](const Fourcc& row) { return row.code == code; });
}

const Fourcc* find_fourcc(Format format, bool has_alpha) {
    return first_fourcc([&](const Fourcc& row) {
        return row.format == format::to_linear(format) && row.has_alpha == has_alpha;
    });
}

} // namespace tepui::drm
