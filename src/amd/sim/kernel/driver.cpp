// What the device says of itself, and the way to each ioctl.
#include "amd/sim/kernel/driver.hpp"

#include "amd/sim/kernel/amdgpu.hpp"

namespace tepui::amd::sim {
namespace {

constexpr uint32_t pci_revision = 0xc1, gb_addr_config_register = 0x263e;
constexpr uint64_t gibibyte = uint64_t{1} << 30;

Identity identify(const Chip& chip) {
    const std::string slot = "0000:03:00.0";
    return {
        "amdgpu",
        "AMD GPU",
        3,
        49,
        "pci",
        slot,
        {{"vendor", "0x1002"},
         {"device", fmt::format("{:#06x}", chip.pci_id)},
         {"subsystem_vendor", "0x1002"},
         {"subsystem_device", "0x0123"},
         {"revision", fmt::format("{:#04x}", pci_revision)},
         {"uevent", fmt::format("DRIVER=amdgpu\nPCI_ID=1002:{:04X}\nPCI_SLOT_NAME={}", chip.pci_id, slot)}}};
}

drm_amdgpu_info_device describe(const Chip& chip) {
    drm_amdgpu_info_device device{
        .device_id = chip.pci_id,
        .external_rev = chip.external_revision,
        .pci_rev = pci_revision,
        .family = chip.family,
        .num_shader_engines = chip.shader_engines,
        .num_shader_arrays_per_engine = chip.arrays_per_engine,
        .gpu_counter_freq = timestamp_kilohertz,
        .max_engine_clock = 1'600'000,
        .max_memory_clock = 800'000,
        .cu_active_number = chip.shader_engines * chip.arrays_per_engine * chip.units_per_array,
        .enabled_rb_pipes_mask = low_bits(chip.render_backends),
        .num_rb_pipes = chip.render_backends,
        .num_hw_gfx_contexts = 8,
        .ids_flags = chip.is_apu ? AMDGPU_IDS_FLAGS_FUSION : 0u,
        .virtual_address_offset = reserved_addresses,
        .virtual_address_max = hole_start,
        .virtual_address_alignment = gpu_page_size,
        .pte_fragment_size = 2 << 20,
        .gart_page_size = gpu_page_size,
        .vram_type = static_cast<uint32_t>(chip.is_apu ? AMDGPU_VRAM_TYPE_DDR5 : AMDGPU_VRAM_TYPE_GDDR6),
        .vram_bit_width = 256,
        .gc_double_offchip_lds_buf = 1,
        .wave_front_size = 32,
        .num_shader_visible_vgprs = 1024,
        .num_cu_per_sh = chip.units_per_array,
        .num_tcc_blocks = chip.l2_slices,
        .gs_vgt_table_depth = 32,
        .gs_prim_buffer_depth = 1792,
        .max_gs_waves_per_vgt = 32,
        .high_va_offset = hole_end,
        .high_va_max = -reserved_addresses,
    };
    for (unsigned engine = 0; engine < chip.shader_engines; ++engine)
        std::fill_n(device.cu_bitmap[engine], chip.arrays_per_engine, low_bits(chip.units_per_array));
    return device;
}

drm_amdgpu_heap_info describe(const Heap& heap) {
    return {heap.size, heap.size, heap.used, heap.size / 4 * 3};
}

drm_amdgpu_info_firmware firmware(const drm_amdgpu_query_fw& query) {
    require(query.ip_instance == 0);
    switch (query.fw_type) {
    case AMDGPU_INFO_FW_GFX_ME: return {64, 41};
    case AMDGPU_INFO_FW_GFX_PFP: return {95, 41};
    case AMDGPU_INFO_FW_GFX_MEC: return {98, 41};
    default: require(query.fw_type <= AMDGPU_INFO_FW_TOC); return {};
    }
}

} // namespace

Driver::Driver(const Chip& model, Options switches)
    : Kernel(identify(model), std::move(switches)), chip(model),
      vram(std::make_shared<Heap>(Heap{chip.is_apu ? gibibyte : 16 * gibibyte})),
      gtt(std::make_shared<Heap>(Heap{8 * gibibyte})), processor(model) {}

Driver::~Driver() {
    scheduler.stop(true); // before the processor goes
}

std::shared_ptr<File> Driver::open() {
    return std::make_shared<DriverFile>(*this);
}

void Driver::info(Call& call) {
    const auto& info = call.argument<drm_amdgpu_info>();
    require(info.return_size != 0 && info.return_pointer != 0);
    const auto give = [&](const auto& value) {
        call.copy_out(info.return_pointer, &value, std::min<size_t>(info.return_size, sizeof value));
    };
    const bool is_graphics = info.query_hw_ip.type == AMDGPU_HW_IP_GFX;
    exports.forget_closed();
    switch (info.query) {
    case AMDGPU_INFO_ACCEL_WORKING: return give(uint32_t{1});
    case AMDGPU_INFO_HW_IP_INFO:
        require(info.query_hw_ip.type < AMDGPU_HW_IP_NUM && info.query_hw_ip.ip_instance == 0);
        return give(is_graphics ? drm_amdgpu_info_hw_ip{10, 0, 0, 32, 32, 1} : drm_amdgpu_info_hw_ip{});
    case AMDGPU_INFO_HW_IP_COUNT:
        require(info.query_hw_ip.type < AMDGPU_HW_IP_NUM);
        return give(uint32_t{is_graphics});
    case AMDGPU_INFO_TIMESTAMP: return give(gpu_timestamp());
    case AMDGPU_INFO_FW_VERSION: return give(firmware(info.query_fw));
    case AMDGPU_INFO_NUM_BYTES_MOVED:
    case AMDGPU_INFO_NUM_EVICTIONS:
    case AMDGPU_INFO_NUM_VRAM_CPU_PAGE_FAULTS: return give(uint64_t{0});
    case AMDGPU_INFO_VRAM_USAGE:
    case AMDGPU_INFO_VIS_VRAM_USAGE: return give(vram->used);
    case AMDGPU_INFO_GTT_USAGE: return give(gtt->used);
    case AMDGPU_INFO_VRAM_GTT: return give(drm_amdgpu_info_vram_gtt{vram->size, vram->size, gtt->size});
    case AMDGPU_INFO_MEMORY:
        return give(drm_amdgpu_memory_info{describe(*vram), describe(*vram), describe(*gtt)});
    case AMDGPU_INFO_READ_MMR_REG:
        require(info.read_mmr_reg.dword_offset == gb_addr_config_register && info.read_mmr_reg.count == 1,
                EFAULT);
        return give(chip.gb_addr_config);
    case AMDGPU_INFO_DEV_INFO: return give(describe(chip));
    case AMDGPU_INFO_VRAM_LOST_COUNTER: return give(scheduler.resets());
    default: throw Refusal{EINVAL};
    }
}

void DriverFile::driver_ioctl(unsigned number, Call& call) {
    switch (number) {
    case DRM_AMDGPU_INFO: return driver_.info(call);
    case DRM_AMDGPU_GEM_CREATE: return create_buffer(call.argument<drm_amdgpu_gem_create>());
    case DRM_AMDGPU_GEM_MMAP: {
        auto& map = call.argument<drm_amdgpu_gem_mmap>();
        map.out = {map_offset(map.in.handle)};
        return;
    }
    case DRM_AMDGPU_GEM_METADATA: return buffer_metadata(call.argument<drm_amdgpu_gem_metadata>());
    case DRM_AMDGPU_GEM_OP: return buffer_operation(call);
    case DRM_AMDGPU_GEM_WAIT_IDLE: return wait_for_buffer(call);
    case DRM_AMDGPU_GEM_VA: return change_addresses(call.argument<drm_amdgpu_gem_va>());
    case DRM_AMDGPU_GEM_USERPTR: throw Refusal{ENODEV}; // as a kernel built without it says
    case DRM_AMDGPU_CTX: return context_operation(call.argument<drm_amdgpu_ctx>());
    case DRM_AMDGPU_BO_LIST: return list_operation(call);
    case DRM_AMDGPU_CS: return submit(call);
    case DRM_AMDGPU_WAIT_CS: return wait_for_submission(call);
    case DRM_AMDGPU_WAIT_FENCES: return wait_for_fences(call);
    case DRM_AMDGPU_FENCE_TO_HANDLE: return export_fence(call);
    default: throw Refusal{EINVAL};
    }
}

std::unique_ptr<Kernel> make_amdgpu(const Chip& chip, Options options) {
    return std::make_unique<Driver>(chip, std::move(options));
}

} // namespace tepui::amd::sim
