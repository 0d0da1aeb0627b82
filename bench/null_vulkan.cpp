// A Vulkan driver that executes nothing, so that a GL stack's own cost can be timed. It is lavapipe, loaded
// from $TEPUI_BENCH_LAVAPIPE, except that every vkCmd* call is dropped and no shader is compiled. That takes
// views, samplers and descriptors that are dummies too, since lavapipe compiles code for each kind of them.
#include <dlfcn.h>
#include <vulkan/vulkan_core.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstdlib>
#include <string_view>

namespace {

template <class Function>
Function lavapipe(const char* name) {
    static void* const library = [] {
        const char* path = secure_getenv("TEPUI_BENCH_LAVAPIPE");
        return path ? dlopen(path, RTLD_NOW) : nullptr;
    }();
    return library ? reinterpret_cast<Function>(dlsym(library, name)) : nullptr;
}

std::atomic<PFN_vkGetDeviceProcAddr> lavapipe_device_proc;

// Stands for any function without a result: on the ABIs that Tepui runs on, the caller clears its arguments.
void do_nothing() {}

VkResult create_dummies(uint32_t count, uint64_t* handles) {
    static std::atomic<uint64_t> last = 0;
    std::generate_n(handles, count, [] { return last += 16; });
    return VK_SUCCESS;
}

VkResult create_pipelines(VkDevice /*device*/, uint64_t /*cache*/, uint32_t count, const void* /*infos*/,
                          const void* /*allocator*/, uint64_t* pipelines) {
    return create_dummies(count, pipelines);
}

VkResult create_shaders(VkDevice /*device*/, uint32_t count, const void* /*infos*/, const void* /*allocator*/,
                        uint64_t* shaders) {
    return create_dummies(count, shaders);
}

VkResult create_one(VkDevice /*device*/, const void* /*info*/, const void* /*allocator*/, uint64_t* handle) {
    return create_dummies(1, handle);
}

constexpr std::string_view dropped[] = {"vkCmd",
                                        "vkDestroyShaderEXT",
                                        "vkDestroyImageView",
                                        "vkDestroyBufferView",
                                        "vkUpdateDescriptorSet",
                                        "vkGetDescriptorEXT"};

PFN_vkVoidFunction device_proc(VkDevice device, const char* name);

PFN_vkVoidFunction replaced(std::string_view name, PFN_vkVoidFunction real) {
    if (!real)
        return nullptr;
    if (name == "vkDestroyPipeline" || name == "vkDestroySampler" ||
        std::ranges::any_of(dropped, [&](std::string_view start) { return name.starts_with(start); }))
        return do_nothing;
    if (name == "vkCreateImageView" || name == "vkCreateBufferView" || name == "vkCreateSampler")
        return reinterpret_cast<PFN_vkVoidFunction>(create_one);
    if (name == "vkCreateGraphicsPipelines" || name == "vkCreateComputePipelines")
        return reinterpret_cast<PFN_vkVoidFunction>(create_pipelines);
    if (name == "vkCreateShadersEXT")
        return reinterpret_cast<PFN_vkVoidFunction>(create_shaders);
    if (name != "vkGetDeviceProcAddr")
        return real;
    lavapipe_device_proc = reinterpret_cast<PFN_vkGetDeviceProcAddr>(real);
    return reinterpret_cast<PFN_vkVoidFunction>(device_proc);
}

PFN_vkVoidFunction device_proc(VkDevice device, const char* name) {
    return replaced(name, lavapipe_device_proc.load()(device, name));
}

} // namespace

// NOLINTBEGIN(readability-identifier-naming): the Vulkan loader names these
#pragma GCC visibility push(default)
extern "C" {

VkResult vk_icdNegotiateLoaderICDInterfaceVersion(uint32_t* version) {
    const auto negotiate = lavapipe<VkResult (*)(uint32_t*)>(__func__);
    *version = std::min(*version, 6U); // from 7, the loader would ask lavapipe for these three functions
    return negotiate ? negotiate(version) : VK_ERROR_INCOMPATIBLE_DRIVER;
}

PFN_vkVoidFunction vk_icdGetInstanceProcAddr(VkInstance instance, const char* name) {
    static const auto real = lavapipe<PFN_vkGetInstanceProcAddr>(__func__);
    return real && !std::string_view(name).starts_with("vk_icd") ? replaced(name, real(instance, name))
                                                                 : nullptr;
}

PFN_vkVoidFunction vk_icdGetPhysicalDeviceProcAddr(VkInstance instance, const char* name) {
    static const auto real = lavapipe<PFN_vkGetInstanceProcAddr>(__func__);
    return real ? real(instance, name) : nullptr;
}
}
#pragma GCC visibility pop
// NOLINTEND(readability-identifier-naming)
