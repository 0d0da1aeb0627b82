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

constexpr Format r8 = Format::r8_unorm, rg8 = Format::r8g8_unorm, rgba8 = Format::r8g8b8a8_unorm;
constexpr Format r16 = Format::r16_unorm, rg16 = Format::r16g16_unorm;

constexpr VideoFourcc video_table[] = {
    {DRM_FORMAT_NV12, 2, 2, 2, {{{0, r8, 0}, {1, rg8, 0}, {1, rg8, 1}}}},
    {DRM_FORMAT_NV21, 2, 2, 2, {{{0, r8, 0}, {1, rg8, 1}, {1, rg8, 0}}}},
    {DRM_FORMAT_NV16, 2, 2, 1, {{{0, r8, 0}, {1, rg8, 0}, {1, rg8, 1}}}},
    {DRM_FORMAT_P010, 2, 2, 2, {{{0, r16, 0}, {1, rg16, 0}, {1, rg16, 1}}}},
    {DRM_FORMAT_YUV420, 3, 2, 2, {{{0, r8, 0}, {1, r8, 0}, {2, r8, 0}}}},
    {DRM_FORMAT_YVU420, 3, 2, 2, {{{0, r8, 0}, {2, r8, 0}, {1, r8, 0}}}},
    {DRM_FORMAT_YUV444, 3, 1, 1, {{{0, r8, 0}, {1, r8, 0}, {2, r8, 0}}}},
    {DRM_FORMAT_YUYV, 1, 2, 1, {{{0, rg8, 0}, {0, rgba8, 1}, {0, rgba8, 3}}}},
    {DRM_FORMAT_UYVY, 1, 2, 1, {{{0, rg8, 1}, {0, rgba8, 0}, {0, rgba8, 2}}}},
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

std::span<const VideoFourcc> video_fourccs() {
    return video_table;
}

const VideoFourcc* find_video_fourcc(uint32_t code) {
    const VideoFourcc* found = std::ranges::find(video_table, code, &VideoFourcc::code);
    return found != std::end(video_table) ? found : nullptr;
}

} // namespace tepui::drm
