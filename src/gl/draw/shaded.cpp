#include "gl/draw/shaded.hpp"

#include "gl/context.hpp"

#include <cmath>

namespace tepui::gl {

uint32_t ShadedVertices::copy(uint32_t vertex, uint32_t provoking) {
    const uint32_t added = values.size() / record.vectors();
    for (const unsigned slot : SetBits(record.slots))
        values.push_back(get(flat_slots >> slot & 1 ? provoking : vertex, slot));
    return added;
}

uint32_t ShadedVertices::between(uint32_t from, uint32_t to, float t) {
    const uint32_t added = copy(from, from);
    const float far_w = get(to, nir::varying_position)[3];
    const float w = std::lerp(get(from, nir::varying_position)[3], far_w, t);
    for (const unsigned slot : SetBits(record.slots & ~flat_slots)) {
        const float share = linear_slots >> slot & 1 && w != 0 ? t * far_w / w : t;
        at(added, slot) = get(from, slot) * (1 - share) + get(to, slot) * share;
    }
    return added;
}

void ShadedVertices::clip(std::vector<uint32_t>& corners, bool clamps_depth) {
    constexpr unsigned view_planes = 6;
    const auto distance = [&](uint32_t vertex, unsigned plane) {
        const Vec4 position = get(vertex, nir::varying_position);
        if (plane >= view_planes)
            return get(vertex,
                       nir::varying_clip_distance0 + (plane - view_planes) / 4)[(plane - view_planes) % 4];
        return plane >= 4 && clamps_depth
                   ? 0
                   : position[3] + position[plane / 2] * (plane % 2 != 0 ? -1.0F : 1.0F);
    };
    const size_t open_ends = corners.size() < 3 ? 1 : 0;
    const unsigned planes = view_planes + (record.has(nir::varying_clip_distance0) ? max_clip_planes : 0);
    for (unsigned plane = 0; plane < planes && !corners.empty(); ++plane) {
        if (std::ranges::all_of(corners, [&](uint32_t corner) { return distance(corner, plane) >= 0; }))
            continue;
        std::vector<uint32_t> kept;
        for (size_t i = 0; i < corners.size(); ++i) {
            const uint32_t from = corners[i], to = corners[(i + 1) % corners.size()];
            const float start = distance(from, plane), end = distance(to, plane);
            if (start >= 0)
                kept.push_back(from);
            if ((start >= 0) != (end >= 0) && i + open_ends < corners.size())
                kept.push_back(between(from, to, start / (start - end)));
        }
        corners = std::move(kept);
    }
}

Vec4 window_position(const Context& ctx, const Vec4& clip) {
    const pipe::Rect& box = ctx.fixed.viewport;
    const auto [near, far] = ctx.fixed.depth_range;
    const Vec4 unit = clip * (0.5F / clip[3]) + Vec4{0.5F, 0.5F, 0.5F};
    return {static_cast<float>(box.x) + unit[0] * static_cast<float>(box.width),
            static_cast<float>(box.y) + unit[1] * static_cast<float>(box.height),
            std::lerp(near, far, clamp_to_unit(unit[2])), clip[3]};
}

} // namespace tepui::gl
