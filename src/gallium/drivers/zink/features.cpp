#include "gallium/drivers/zink/features.hpp"

#include "util/debug.hpp"
#include "util/text.hpp"

#include <algorithm>

namespace tepui::zink {
namespace {

const DebugSwitch no_libraries("zink-no-libraries", "Zink: build whole pipelines, not pipeline libraries");
const DebugSwitch no_dynamic_state("zink-no-dynamic-state",
                                   "Zink: put blending and vertex input in pipelines");
const DebugSwitch no_push("zink-no-push-descriptors", "Zink: allocate descriptor sets");
const DebugSwitch no_line_modes("zink-no-line-modes",
                                "Zink: do without Vulkan's line stipple and polygon mode");
const DebugSwitch no_index_features("zink-no-index-features",
                                    "Zink: rewrite 8-bit indices and restarted lists");
const DebugSwitch no_geometry("zink-no-geometry", "Zink: run geometry shaders as compute work");
const DebugSwitch as_discrete("zink-discrete",
                              "Zink: treat the device as a discrete GPU, with unmapped memory");
const DebugSwitch minimal("zink-minimal", "Zink: all the other zink- switches at once");

bool allows(const DebugSwitch& mask) {
    return !mask && !minimal;
}

} // namespace

Features::Features(VkPhysicalDevice device, bool instance_has_surfaces) : device_(device) {
    vkGetPhysicalDeviceProperties(device, &properties.properties);
    if (properties.properties.apiVersion < VK_API_VERSION_1_3) {
        missing = "Vulkan 1.3";
        return;
    }
    available_ = enumerate<VkExtensionProperties, 320>(vkEnumerateDeviceExtensionProperties, device, nullptr);
    chain(properties, properties11);
    chain(properties, properties12);
    chain(properties, properties13);
    if (add_extension("VK_EXT_physical_device_drm"))
        chain(properties, nodes);
    vkGetPhysicalDeviceProperties2(device, &properties);

    choose_queue();
    choose_core();
    choose_required_extensions();
    choose_optional_extensions();
    choose_sharing();

    if (instance_has_surfaces)
        choose_presentation();
}

void Features::require(bool present, const char* name) {
    if (!present)
        append(missing, "{}{}", missing.empty() ? "" : ", ", name);
}

bool Features::add_extension(const char* name) {
    const bool present = std::any_of(available_.begin(), available_.end(), [name](const auto& extension) {
        return std::string_view(extension.extensionName) == name;
    });
    if (present)
        extensions.push_back(name);
    return present;
}

// Enables an extension (or with no name, a core structure) with every feature that the device has of it.
// Features are all false if the extension is absent.
template <class Struct>
Struct& Features::add_extension(const char* name, VkStructureType type) {
    Struct& features = *new (structures_.emplace_back(sizeof(Struct) / 8 + 1).data()) Struct{type};
    if (!name || add_extension(name)) {
        VkPhysicalDeviceFeatures2 query{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, &features};
        vkGetPhysicalDeviceFeatures2(device_, &query);
        chain(enabled, features);
    }
    return features;
}

void Features::choose_queue() {
    uint32_t count = 0;
    vkGetPhysicalDeviceQueueFamilyProperties(device_, &count, nullptr);
    std::vector<VkQueueFamilyProperties> families(count);
    vkGetPhysicalDeviceQueueFamilyProperties(device_, &count, families.data());
    constexpr VkQueueFlags wanted = VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT;
    while (queue_family < count && (families[queue_family].queueFlags & wanted) != wanted)
        ++queue_family;
    require(queue_family < count, "a graphics queue");
    if (queue_family < count)
        timestamp_bits = families[queue_family].timestampValidBits;
}

void Features::choose_core() {
    VkPhysicalDeviceFeatures& core = enabled.features;
    vkGetPhysicalDeviceFeatures(device_, &core);
    // Enabling these can cost address space or speed, and Zink has no use for them.
    core.sparseBinding = core.sparseResidencyBuffer = core.sparseResidencyImage2D = VK_FALSE;
    core.sparseResidencyImage3D = core.sparseResidency2Samples = core.sparseResidency4Samples = VK_FALSE;
    core.sparseResidency8Samples = core.sparseResidency16Samples = core.sparseResidencyAliased = VK_FALSE;
    require(core.independentBlend, "independentBlend");
    require(core.fullDrawIndexUint32, "fullDrawIndexUint32");
    require(core.shaderImageGatherExtended, "shaderImageGatherExtended");

    auto& core11 = add_extension<VkPhysicalDeviceVulkan11Features>(
        nullptr, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES);
    core11 = {
        .sType = core11.sType, .pNext = core11.pNext, .shaderDrawParameters = core11.shaderDrawParameters};
    require(core11.shaderDrawParameters, "shaderDrawParameters");

    // Vulkan 1.3 guarantees the features that are set outright.
    auto& core12 = add_extension<VkPhysicalDeviceVulkan12Features>(
        nullptr, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES);
    core12 = {.sType = core12.sType,
              .pNext = core12.pNext,
              .samplerMirrorClampToEdge = core12.samplerMirrorClampToEdge,
              .uniformBufferStandardLayout = VK_TRUE,
              .hostQueryReset = VK_TRUE,
              .timelineSemaphore = VK_TRUE};
    auto& core13 = add_extension<VkPhysicalDeviceVulkan13Features>(
        nullptr, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES);
    core13 = {.sType = core13.sType,
              .pNext = core13.pNext,
              .robustImageAccess = VK_TRUE,
              .shaderDemoteToHelperInvocation = VK_TRUE,
              .shaderTerminateInvocation = VK_TRUE,
              .shaderZeroInitializeWorkgroupMemory = VK_TRUE,
              .dynamicRendering = VK_TRUE,
              .maintenance4 = VK_TRUE};
}

// The features of VK_EXT_<extension>, whose structure and structure type are spelt as given.
#define EXT(extension, Struct, TYPE)                                                                         \
    add_extension<VkPhysicalDevice##Struct##FeaturesEXT>(                                                    \
        "VK_EXT_" #extension, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_##TYPE##_FEATURES_EXT)

void Features::choose_required_extensions() {
    require(EXT(depth_clip_control, DepthClipControl, DEPTH_CLIP_CONTROL).depthClipControl,
            "VK_EXT_depth_clip_control");
    require(EXT(provoking_vertex, ProvokingVertex, PROVOKING_VERTEX).provokingVertexLast,
            "VK_EXT_provoking_vertex");
    const auto& lines = EXT(line_rasterization, LineRasterization, LINE_RASTERIZATION);
    require(lines.bresenhamLines, "VK_EXT_line_rasterization");
    // lavapipe loses pixels of short dashes, and waiting for it costs little.
    has.line_stipple = allows(no_line_modes) && lines.stippledBresenhamLines &&
                       (properties12.driverID != VK_DRIVER_ID_MESA_LLVMPIPE || !allows(as_discrete));
    require(EXT(transform_feedback, TransformFeedback, TRANSFORM_FEEDBACK).transformFeedback,
            "VK_EXT_transform_feedback");
    require(EXT(vertex_attribute_divisor, VertexAttributeDivisor, VERTEX_ATTRIBUTE_DIVISOR)
                .vertexAttributeInstanceRateDivisor,
            "VK_EXT_vertex_attribute_divisor");
    require(EXT(robustness2, Robustness2, ROBUSTNESS_2).nullDescriptor, "VK_EXT_robustness2");
}

void Features::choose_optional_extensions() {
    VkPhysicalDeviceProperties2 query{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2};
    VkPhysicalDevicePushDescriptorPropertiesKHR push{
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PUSH_DESCRIPTOR_PROPERTIES_KHR};
    VkPhysicalDeviceGraphicsPipelineLibraryPropertiesEXT libraries{
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_GRAPHICS_PIPELINE_LIBRARY_PROPERTIES_EXT};
    if (allows(no_push) && add_extension("VK_KHR_push_descriptor"))
        chain(query, push);
    if (allows(no_libraries) && add_extension("VK_KHR_pipeline_library") &&
        EXT(graphics_pipeline_library, GraphicsPipelineLibrary, GRAPHICS_PIPELINE_LIBRARY)
            .graphicsPipelineLibrary)
        chain(query, libraries);
    vkGetPhysicalDeviceProperties2(device_, &query);
    max_push_descriptors = push.maxPushDescriptors;
    has.pipeline_libraries = libraries.graphicsPipelineLibraryFastLinking;

    if (allows(no_dynamic_state)) {
        const auto& state = EXT(extended_dynamic_state3, ExtendedDynamicState3, EXTENDED_DYNAMIC_STATE_3);
        has.dynamic_blend = state.extendedDynamicState3ColorBlendEnable &&
                            state.extendedDynamicState3ColorBlendEquation &&
                            state.extendedDynamicState3ColorWriteMask;
        has.dynamic_vertex_input =
            EXT(vertex_input_dynamic_state, VertexInputDynamicState, VERTEX_INPUT_DYNAMIC_STATE)
                .vertexInputDynamicState;
    }
    if (allows(no_index_features)) {
        has.byte_indices = EXT(index_type_uint8, IndexTypeUint8, INDEX_TYPE_UINT8).indexTypeUint8;
        has.list_restart = EXT(primitive_topology_list_restart, PrimitiveTopologyListRestart,
                               PRIMITIVE_TOPOLOGY_LIST_RESTART)
                               .primitiveTopologyListRestart;
    }
    has.outlines = allows(no_line_modes) && enabled.features.fillModeNonSolid;
    has.geometry = allows(no_geometry) && enabled.features.geometryShader &&
                   enabled.features.shaderTessellationAndGeometryPointSize;
    has.border_color =
        EXT(custom_border_color, CustomBorderColor, CUSTOM_BORDER_COLOR).customBorderColorWithoutFormat &&
        EXT(border_color_swizzle, BorderColorSwizzle, BORDER_COLOR_SWIZZLE).borderColorSwizzleFromImage;
    has.non_seamless_cube =
        EXT(non_seamless_cube_map, NonSeamlessCubeMap, NON_SEAMLESS_CUBE_MAP).nonSeamlessCubeMap;
    has.multi_draw = EXT(multi_draw, MultiDraw, MULTI_DRAW).multiDraw;
    has.slice_images = EXT(image_2d_view_of_3d, Image2DViewOf3D, IMAGE_2D_VIEW_OF_3D).image2DViewOf3D;
    has.float_image_exchange =
        EXT(shader_atomic_float, ShaderAtomicFloat, SHADER_ATOMIC_FLOAT).shaderImageFloat32Atomics;

    const VkPhysicalDeviceType type = properties.properties.deviceType;
    const bool is_cpu = allows(as_discrete) && type == VK_PHYSICAL_DEVICE_TYPE_CPU;
    has.shared_memory = is_cpu || (allows(as_discrete) && type == VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU);
    // A CPU device compiles when it draws, so relinking would only make it compile again.
    has.optimizes_pipelines = !is_cpu;
    has.relaxed_precision = type != VK_PHYSICAL_DEVICE_TYPE_CPU;
}

#undef EXT

void Features::choose_sharing() {
    const VkPhysicalDeviceExternalSemaphoreInfo question{
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_EXTERNAL_SEMAPHORE_INFO, nullptr,
        VK_EXTERNAL_SEMAPHORE_HANDLE_TYPE_SYNC_FD_BIT};
    VkExternalSemaphoreProperties sync_files{VK_STRUCTURE_TYPE_EXTERNAL_SEMAPHORE_PROPERTIES};
    vkGetPhysicalDeviceExternalSemaphoreProperties(device_, &question, &sync_files);
    constexpr VkFlags both_ways =
        VK_EXTERNAL_SEMAPHORE_FEATURE_EXPORTABLE_BIT | VK_EXTERNAL_SEMAPHORE_FEATURE_IMPORTABLE_BIT;
    has.dma_buf =
        (sync_files.externalSemaphoreFeatures & both_ways) == both_ways &&
        add_extension("VK_KHR_external_semaphore_fd") && add_extension("VK_KHR_external_memory_fd") &&
        add_extension("VK_EXT_external_memory_dma_buf") &&
        add_extension("VK_EXT_image_drm_format_modifier") && add_extension("VK_EXT_queue_family_foreign");
}

void Features::choose_presentation() {
    has.swapchain = add_extension("VK_KHR_swapchain");
    has.present_damage = has.swapchain && add_extension("VK_KHR_incremental_present");
    has.mutable_swapchain = has.swapchain && add_extension("VK_KHR_swapchain_mutable_format");
}

} // namespace tepui::zink
