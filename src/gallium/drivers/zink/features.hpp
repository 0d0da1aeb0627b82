// What Zink asks of a Vulkan device, and which optional parts it will use.
#pragma once

#include "gallium/drivers/zink/vulkan.hpp"

#include <string>

namespace tepui::zink {

// Those that have a fallback can be masked by a debug switch, so that it is tested.
struct OptionalFeatures {
    bool pipeline_libraries = false;
    bool dynamic_blend = false;
    bool dynamic_vertex_input = false;
    bool byte_indices = false;
    bool list_restart = false;
    bool multi_draw = false;
    bool outlines = false;
    bool line_stipple = false;
    bool geometry = false;
    bool border_color = false;
    bool non_seamless_cube = false;
    bool slice_images = false;
    bool float_image_exchange = false;
    bool dma_buf = false; // and sync files
    bool swapchain = false;
    bool present_damage = false;
    bool mutable_swapchain = false;
    bool shared_memory = false; // the CPU reaches the device's memory as cheaply as its own
    bool optimizes_pipelines = false;
    bool relaxed_precision = false; // mediump is worth passing on
};

// Points into itself, and so stays where it was made.
class Features {
public:
    Features(VkPhysicalDevice device, bool instance_has_surfaces);
    Features(const Features&) = delete;
    Features& operator=(const Features&) = delete;

    const VkPhysicalDeviceLimits& limits() const { return properties.properties.limits; }

    std::string missing; // what the device lacks; if empty, the rest is filled in
    OptionalFeatures has;
    uint32_t queue_family = 0;
    uint32_t timestamp_bits = 0;
    uint32_t max_push_descriptors = 0; // none without the extension
    VkPhysicalDeviceProperties2 properties{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2};
    VkPhysicalDeviceVulkan11Properties properties11{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_PROPERTIES};
    VkPhysicalDeviceVulkan12Properties properties12{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_PROPERTIES};
    VkPhysicalDeviceVulkan13Properties properties13{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_PROPERTIES};

    VkPhysicalDeviceDrmPropertiesEXT nodes{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRM_PROPERTIES_EXT};

    // What to create the device with.
    std::vector<const char*> extensions;
    VkPhysicalDeviceFeatures2 enabled{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2};

private:
    bool add_extension(const char* name);
    template <class Struct>
    Struct& add_extension(const char* name, VkStructureType type);
    void require(bool present, const char* name);
    void choose_queue();
    void choose_core();
    void choose_required_extensions();
    void choose_optional_extensions();
    void choose_sharing();
    void choose_presentation();

    VkPhysicalDevice device_;
    std::vector<VkExtensionProperties> available_;
    std::vector<std::vector<uint64_t>> structures_;
};

} // namespace tepui::zink
