// The chips that can be modelled.
#pragma once

#include <cstdint>

namespace tepui::amd::sim {

struct Chip {
    const char* name;
    uint16_t pci_id;
    uint32_t family, external_revision;
    bool is_apu;
    uint32_t shader_engines, arrays_per_engine, units_per_array;
    uint32_t render_backends; // each writes its own occlusion counter
    uint32_t l2_slices;
    uint32_t gb_addr_config; // the pipes and packers that swizzle modes depend on
};

inline constexpr Chip chips[] = {
    {"vangogh", 0x163f, 144, 0x01, true, 1, 1, 8, 2, 4, 0x00000142},
    {"navi21", 0x73bf, 143, 0x29, false, 4, 2, 10, 16, 16, 0x00000444},
};

} // namespace tepui::amd::sim
