// An open render node of the amdgpu kernel driver, and the chip behind it.
#pragma once

#include "drm/render_node.hpp"
#include "gallium/drivers/radeon/chip.hpp"
#include "util/ref.hpp"

#include <memory>

namespace tepui::radeon {

// Owns a handle of libdrm_amdgpu.
template <class Handle, auto destroy>
using Owned =
    std::unique_ptr<std::remove_pointer_t<Handle>, std::integral_constant<decltype(destroy), destroy>>;

class Connection final : public RefCounted {
public:
    explicit Connection(const drm::RenderNode& node);

    amdgpu_device_handle device() const { return device_.get(); }
    // libdrm_amdgpu keeps one descriptor for each GPU in a process, to which all handles belong.
    int fd() const { return amdgpu_device_get_fd(device()); }

    const std::string path;
    drm::KernelDriver kernel;
    Chip chip;
    std::string name = "AMD GPU";
    std::string declined; // if not empty, there may be no device or chip

private:
    std::string connect(const drm::RenderNode& node);

    Owned<amdgpu_device_handle, amdgpu_device_deinitialize> device_;
};

} // namespace tepui::radeon
