#include "gallium/drivers/zink/instance.hpp"

#include "util/debug.hpp"

#include <cstdlib>

namespace tepui::zink {
namespace {

const DebugSwitch validate("zink-validate", "Zink: run under the validation layer, with synchronisation "
                                            "validation, and abort on its first error");

VkBool32 on_validation_error(VkDebugUtilsMessageSeverityFlagBitsEXT /*severity*/,
                             VkDebugUtilsMessageTypeFlagsEXT /*types*/,
                             const VkDebugUtilsMessengerCallbackDataEXT* message, void* /*user*/) {
    debug_print(message->pMessage);
    std::abort();
}

template <class Function>
Function instance_function(VkInstance instance, const char* name) {
    return reinterpret_cast<Function>(vkGetInstanceProcAddr(instance, name));
}

} // namespace

// Nearly every loader has both window systems, and asking costs as much as making an instance.
Instance::Instance() {
    create();
    if (result != VK_ERROR_EXTENSION_NOT_PRESENT)
        return;
    has_wayland = has_xcb = false;
    for (const auto& extension :
         enumerate<VkExtensionProperties, 64>(vkEnumerateInstanceExtensionProperties, nullptr)) {
        has_wayland |= std::string_view(extension.extensionName) == "VK_KHR_wayland_surface";
        has_xcb |= std::string_view(extension.extensionName) == "VK_KHR_xcb_surface";
    }
    create();
}

void Instance::create() {
    std::vector<const char*> extensions;
    if (has_wayland)
        extensions.push_back("VK_KHR_wayland_surface");
    if (has_xcb)
        extensions.push_back("VK_KHR_xcb_surface");
    if (!extensions.empty())
        extensions.push_back("VK_KHR_surface");

    const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                        .pEngineName = "Tepui",
                                        .apiVersion = VK_API_VERSION_1_3};
    VkInstanceCreateInfo info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                              .pApplicationInfo = &application};
    const char* const layer = "VK_LAYER_KHRONOS_validation";
    const auto synchronization = VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT;
    const VkValidationFeaturesEXT validation{VK_STRUCTURE_TYPE_VALIDATION_FEATURES_EXT, nullptr, 1,
                                             &synchronization};
    if (validate) {
        extensions.insert(extensions.end(), {"VK_EXT_debug_utils", "VK_EXT_validation_features"});
        info.pNext = &validation;
        info.enabledLayerCount = 1;
        info.ppEnabledLayerNames = &layer;
    }
    info.enabledExtensionCount = extensions.size();
    info.ppEnabledExtensionNames = extensions.data();
    result = vkCreateInstance(&info, nullptr, &handle);

    if (result == VK_SUCCESS && validate) {
        const VkDebugUtilsMessengerCreateInfoEXT messenger{
            .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
            .messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
            .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT,
            .pfnUserCallback = on_validation_error};
        instance_function<PFN_vkCreateDebugUtilsMessengerEXT>(handle, "vkCreateDebugUtilsMessengerEXT")(
            handle, &messenger, nullptr, &messenger_);
    }
}

Instance::~Instance() {
    if (messenger_) {
        instance_function<PFN_vkDestroyDebugUtilsMessengerEXT>(handle, "vkDestroyDebugUtilsMessengerEXT")(
            handle, messenger_, nullptr);
    }
    if (result == VK_SUCCESS)
        vkDestroyInstance(handle, nullptr);
}

} // namespace tepui::zink
