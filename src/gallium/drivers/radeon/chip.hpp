// Which chips the driver knows, and the shape of one, as the kernel reports it.
#pragma once

#include <amdgpu.h>

#include <cstdint>
#include <string>

namespace tepui::radeon {

// What the kernel doesn't say of a design.
struct Design {
    const char* name;
    uint32_t family; // AMDGPU_FAMILY_*
    uint32_t first_revision;
    uint32_t end_revision;
    uint32_t parameter_cache_lines;
    bool flush_vgt_first = false; // it hangs if its last user ran primitive shaders
};

struct Chip {
    const Design* design = nullptr;
    uint32_t shader_engines = 0;
    uint32_t compute_units = 0;
    uint32_t fewest_units_in_array = 0; // arrays differ where units have been fused off
    uint32_t render_backends = 0;
    uint32_t enabled_backends = 0; // a mask
    uint32_t clock_khz = 0;        // of timestamps
    uint32_t address_config = 0;   // GB_ADDR_CONFIG
    uint64_t max_allocation = 0;
    bool is_integrated = false;
    bool is_vram_mappable = false;     // all of it
    bool targets_bypass_cache = false; // what is drawn isn't coherent with the L2 cache
};

// Returns why the chip is declined; nothing if `chip` has been filled in.
std::string identify(amdgpu_device_handle device, Chip& chip);

} // namespace tepui::radeon
