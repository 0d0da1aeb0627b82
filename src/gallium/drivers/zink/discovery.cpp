#include "gallium/drivers/zink/discovery.hpp"

#include "drm/render_node.hpp"
#include "gallium/drivers/zink/screen.hpp"
#include "util/text.hpp"

#include <sys/stat.h>
#include <sys/sysmacros.h>

namespace tepui::zink {

namespace {

class VulkanDevice final : public pipe::Device {
public:
    VulkanDevice(Ref<Instance> instance, VkPhysicalDevice handle)
        : instance_(std::move(instance)), handle_(handle),
          features_(std::make_shared<Features>(handle, instance_->has_wayland || instance_->has_xcb)) {
        const Features& features = *features_;
        const VkPhysicalDeviceProperties& properties = features.properties.properties;
        driver = "zink";
        name = properties.deviceName;
        details = fmt::format("Vulkan {}.{}.{}, {} {}", VK_API_VERSION_MAJOR(properties.apiVersion),
                              VK_API_VERSION_MINOR(properties.apiVersion),
                              VK_API_VERSION_PATCH(properties.apiVersion), features.properties12.driverName,
                              features.properties12.driverInfo);
        if (!features.missing.empty())
            declined = "it lacks " + features.missing;
        for (const drm::RenderNode& node :
             features.nodes.hasRender ? drm::render_nodes() : std::vector<drm::RenderNode>()) {
            if (struct stat file = {};
                stat(node.path.c_str(), &file) == 0 &&
                file.st_rdev == makedev(features.nodes.renderMajor, features.nodes.renderMinor)) {
                render_node = node.path;
                primary_node = node.primary_path;
            }
        }
        is_cpu = properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU;
    }

    Ref<pipe::Screen> open() override try {
        return declined.empty() ? make_ref<Screen>(make_ref<Gpu>(instance_, handle_, features_)) : nullptr;
    } catch (const std::bad_alloc&) {
        return nullptr;
    }

private:
    Ref<Instance> instance_;
    VkPhysicalDevice handle_;
    std::shared_ptr<const Features> features_;
};

} // namespace

// GPUs keep the loader's order, which follows the user's choice of device.
void find_devices(std::vector<Ref<pipe::Device>>& devices) {
    const auto report = [&](std::string_view reason) {
        devices.emplace_back(make_ref<pipe::MissingDevice>("zink", reason));
    };
    const auto instance = make_ref<Instance>();
    if (instance->result == VK_ERROR_INCOMPATIBLE_DRIVER)
        return report("the Vulkan loader found no driver; install one for this GPU, or lavapipe");
    if (instance->result != VK_SUCCESS)
        return report(fmt::format("vkCreateInstance failed with VkResult {}", int{instance->result}));
    const auto handles = enumerate<VkPhysicalDevice>(vkEnumeratePhysicalDevices, instance->handle);
    if (handles.empty())
        return report("no installed Vulkan driver found a device");
    for (VkPhysicalDevice handle : handles)
        devices.emplace_back(make_ref<VulkanDevice>(instance, handle));
}

} // namespace tepui::zink
