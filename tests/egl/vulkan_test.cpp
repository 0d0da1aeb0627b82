// EGL when the Vulkan underneath misbehaves. This program stands between Tepui and the Vulkan loader by
// defining some of the loader's functions itself.
#include "egl/fixture.hpp"

#include <dlfcn.h>
#include <vulkan/vulkan_core.h>

#include <algorithm>
#include <atomic>
#include <span>

namespace {

std::atomic<bool> device_is_lost = false;
std::atomic<int> nested_displays = 0;
std::atomic<int> instances = 0;

// As a loader that was built without it does.
bool lacks(const char* extension) {
    const char* lacking = secure_getenv("LOADER_LACKS");
    return lacking && std::string_view(lacking) == extension;
}

template <class Function>
Function* real(Function* /*ours*/, const char* name) {
    return reinterpret_cast<Function*>(dlsym(dlopen("libvulkan.so.1", RTLD_NOW | RTLD_NOLOAD), name));
}

} // namespace

// NOLINTBEGIN(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
// As some layers and overlays do, this one uses EGL while Vulkan starts.
[[gnu::visibility("default")]] VkResult vkCreateInstance(const VkInstanceCreateInfo* info,
                                                         const VkAllocationCallbacks* allocator,
                                                         VkInstance* instance) {
    if (std::ranges::any_of(std::span(info->ppEnabledExtensionNames, info->enabledExtensionCount), lacks))
        return VK_ERROR_EXTENSION_NOT_PRESENT;
    ++instances;
    nested_displays += eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, nullptr, nullptr) ? 1 : 0;
    return real(vkCreateInstance, __func__)(info, allocator, instance);
}

[[gnu::visibility("default")]] VkResult
vkEnumerateInstanceExtensionProperties(const char* layer, uint32_t* count, VkExtensionProperties* list) {
    const VkResult result = real(vkEnumerateInstanceExtensionProperties, __func__)(layer, count, list);
    for (VkExtensionProperties& extension : std::span(list, list ? *count : 0)) {
        if (lacks(extension.extensionName))
            extension = {"VK_EXT_other"};
    }
    return result;
}

[[gnu::visibility("default")]] VkResult vkQueueSubmit(VkQueue queue, uint32_t count,
                                                      const VkSubmitInfo* submits, VkFence fence) {
    return device_is_lost ? VK_ERROR_DEVICE_LOST
                          : real(vkQueueSubmit, __func__)(queue, count, submits, fence);
}
// NOLINTEND(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)

namespace tepui::test {
namespace {

using EglOverVulkan = SurfacelessTest;

TEST_F(EglOverVulkan, ALayerThatUsesEglAsItStartsFindsNoDisplay) {
    SKIP_UNLESS(instances > 0);
    EXPECT_EQ(nested_displays, 0);
}

TEST_F(EglOverVulkan, AResetReachesEveryContextAndNewOnesWork) {
    SKIP_UNLESS(instances > 0);
    const EGLint robust[] = {EGL_CONTEXT_MAJOR_VERSION, 2, EGL_CONTEXT_OPENGL_RESET_NOTIFICATION_STRATEGY,
                             EGL_LOSE_CONTEXT_ON_RESET, EGL_NONE};
    EGLContext bystander = eglCreateContext(display, config, EGL_NO_CONTEXT, robust);
    device_is_lost = true;
    clear_to(red);
    glFinish();
    device_is_lost = false;
    EXPECT_EGL_ERROR(EGL_CONTEXT_LOST, eglSwapBuffers(display, pbuffer));

    ASSERT_TRUE(eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, bystander));
    EXPECT_NE(proc<PFNGLGETGRAPHICSRESETSTATUSKHRPROC>("glGetGraphicsResetStatusKHR")(), GLenum{GL_NO_ERROR});

    context = eglCreateContext(display, config, EGL_NO_CONTEXT, robust);
    ASSERT_TRUE(use(pbuffer));
    clear_to(green);
    EXPECT_EQ(pixel(), green);
}

} // namespace
} // namespace tepui::test
