// The compute programs that copy elements between buffers and images, built on first use. Image slot 0 is
// the source and slot 1 the destination, both in integer formats.
#pragma once

#include "gallium/drivers/radeon/program.hpp"

#include <map>

namespace tepui::radeon {

inline constexpr uint32_t copy_group_size = 8; // across and down

// Of the source and the destination: an image's origin, or a buffer's strides across, down and by layer.
struct CopyConstants {
    std::array<uint32_t, 3> src;
    uint32_t width;
    std::array<uint32_t, 3> dst;
    uint32_t height;
    uint32_t samples_log2; // the workgroup's z counts samples, then layers
    std::array<uint32_t, 3> padding;
};

enum class CopyEnd : uint8_t { buffer, d2, d2_array, d3, multisample, multisample_array };

// Safe on any thread.
class CopyPrograms {
public:
    const Pipeline& get(Queue& queue, CopyEnd src, CopyEnd dst);

private:
    std::mutex mutex_;
    std::map<std::pair<CopyEnd, CopyEnd>, Ref<Program>> programs_;
};

} // namespace tepui::radeon
