#include "gallium/drivers/radeon/chip.hpp"

#include "util/text.hpp"

#include <amdgpu_drm.h>

#include <algorithm>
#include <bit>

namespace tepui::radeon {
namespace {

// All are GFX10.3.
constexpr Design designs[] = {
    {"navi21", AMDGPU_FAMILY_NV, 0x28, 0x32, 1024, true},
    {"navi22", AMDGPU_FAMILY_NV, 0x32, 0x3c, 1024},
    {"navi23", AMDGPU_FAMILY_NV, 0x3c, 0x46, 1024},
    {"navi24", AMDGPU_FAMILY_NV, 0x46, 0x50, 512},
    {"vangogh", AMDGPU_FAMILY_VGH, 0x01, 0xff, 256},
    {"rembrandt", AMDGPU_FAMILY_YC, 0x01, 0xff, 256},
    {"raphael", 149, 0x01, 0xff, 256}, // these two families are newer than libdrm 2.4.114
    {"mendocino", 151, 0x01, 0xff, 256},
};

uint32_t fewest_units_in_array(const drm_amdgpu_info_device& info) {
    uint32_t fewest = 32;
    for (const auto& engine : info.cu_bitmap) {
        for (const uint32_t units : engine)
            fewest = units != 0 ? std::min<uint32_t>(fewest, std::popcount(units)) : fewest;
    }
    return fewest;
}

} // namespace

std::string identify(amdgpu_device_handle device, Chip& chip) {
    drm_amdgpu_info_device info = {};
    drm_amdgpu_memory_info memory = {};
    drm_amdgpu_info_hw_ip graphics = {};
    amdgpu_gpu_info registers = {};
    if (amdgpu_query_info(device, AMDGPU_INFO_DEV_INFO, sizeof info, &info) != 0 ||
        amdgpu_query_info(device, AMDGPU_INFO_MEMORY, sizeof memory, &memory) != 0 ||
        amdgpu_query_hw_ip_info(device, AMDGPU_HW_IP_GFX, 0, &graphics) != 0 ||
        amdgpu_query_gpu_info(device, &registers) != 0)
        return "the kernel would not describe it";

    const Design* design = std::ranges::find_if(designs, [&](const Design& row) {
        return row.family == info.family && info.external_rev >= row.first_revision &&
               info.external_rev < row.end_revision;
    });
    if (design == std::end(designs))
        return fmt::format("only GFX10.3 (RDNA2) is supported, and this is family {}, revision {:#x}",
                           info.family, info.external_rev);
    if (graphics.available_rings == 0 || info.gpu_counter_freq == 0)
        return "it has no graphics queue";

    const uint32_t cache_slices = info.num_tcc_blocks - std::popcount(uint64_t{info.tcc_disabled_mask});
    chip = {.design = design,
            .shader_engines = info.num_shader_engines,
            .compute_units = info.cu_active_number,
            .fewest_units_in_array = fewest_units_in_array(info),
            .render_backends = info.num_rb_pipes,
            .enabled_backends = info.enabled_rb_pipes_mask,
            .clock_khz = info.gpu_counter_freq,
            .address_config = registers.gb_addr_cfg,
            .max_allocation = std::max<uint64_t>(memory.vram.max_allocation, memory.gtt.max_allocation),
            .is_integrated = (info.ids_flags & AMDGPU_IDS_FLAGS_FUSION) != 0,
            .is_vram_mappable =
                memory.cpu_accessible_vram.total_heap_size >= memory.vram.total_heap_size / 10 * 9,
            .targets_bypass_cache = !std::has_single_bit(cache_slices)};
    return {};
}

} // namespace tepui::radeon
