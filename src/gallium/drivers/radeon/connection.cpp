#include "gallium/drivers/radeon/connection.hpp"

#include "util/text.hpp"

#include <system_error>

namespace tepui::radeon {

Connection::Connection(const drm::RenderNode& node) : path(node.path) {
    declined = connect(node);
}

std::string Connection::connect(const drm::RenderNode& node) {
    constexpr int oldest_minor = 42; // Linux 5.15
    const UniqueFd opened = node.open();
    if (!opened)
        return fmt::format("{} can't be opened: {}", path, std::generic_category().message(errno));
    kernel = drm::kernel_driver(opened.get());
    if (kernel.name != "amdgpu" || kernel.major != 3 || kernel.minor < oldest_minor)
        return fmt::format("its kernel driver is not amdgpu 3.{} or later", oldest_minor);

    uint32_t major = 0;
    uint32_t minor = 0;
    amdgpu_device_handle handle = nullptr;
    if (amdgpu_device_initialize(opened.get(), &major, &minor, &handle) != 0)
        return "libdrm_amdgpu can't start on it";
    device_.reset(handle);
    if (const char* product = amdgpu_get_marketing_name(handle))
        name = product;
    return identify(handle, chip);
}

} // namespace tepui::radeon
