// The devices of this process, found on first need, and EGL_EXT_device_base.
#include "egl/api.hpp"
#include "util/debug.hpp"

namespace tepui::egl {
namespace {

using DeviceList = std::vector<Ref<pipe::Device>>;
constinit std::atomic<const DeviceList*> found_devices = nullptr;

// A Vulkan layer or driver may itself use EGL as it starts. So no lock is held meanwhile, and a call that
// comes back into EGL finds no device.
class DriverCall {
public:
    DriverCall() : is_nested(std::exchange(this_thread.is_in_driver, true)) {}
    DriverCall(const DriverCall&) = delete;
    DriverCall& operator=(const DriverCall&) = delete;
    ~DriverCall() { this_thread.is_in_driver = is_nested; }

    const bool is_nested;
};

} // namespace

std::span<const Ref<pipe::Device>> usable_devices() {
    const DriverCall call;
    if (call.is_nested)
        return {};
    if (!found_devices) {
        DebugSwitch::list_if_asked();
        auto devices = std::make_unique<DeviceList>(pipe::find_devices());
        std::erase_if(*devices, [](const Ref<pipe::Device>& device) { return !device->declined.empty(); });
        if (const DeviceList* none = nullptr; found_devices.compare_exchange_strong(none, devices.get()))
            return *devices.release();
    }
    return *found_devices;
}

Ref<gl::Device> open_device(pipe::Device& device) {
    const DriverCall call;
    const Ref<pipe::Screen> screen = call.is_nested ? nullptr : device.open();
    if (!screen)
        return nullptr;
    const auto opened = make_ref<gl::Device>(screen);
    opened->find_shared_image = find_shared_image;
    return opened->es_version != 0 ? opened : nullptr;
}

pipe::Device* find_device(EGLDeviceEXT handle) {
    for (const Ref<pipe::Device>& device : usable_devices()) {
        if (device.get() == handle)
            return device.get();
    }
    return fail(EGL_BAD_DEVICE_EXT, "not a device");
}

EGLBoolean query_devices(EGLint capacity, EGLDeviceEXT* devices, EGLint* count) {
    if (devices && capacity <= 0)
        return fail(EGL_BAD_PARAMETER, "there is no room for any device");
    std::span<const Ref<pipe::Device>> found = usable_devices();
    if (devices) {
        found = found.first(std::min<size_t>(found.size(), capacity));
        std::ranges::transform(found, devices, &Ref<pipe::Device>::get);
    }
    return answer(count, std::ssize(found));
}

EGLBoolean query_device_attrib(EGLDeviceEXT handle, EGLint /*attribute*/, EGLAttrib* /*value*/) {
    return find_device(handle) ? fail(EGL_BAD_ATTRIBUTE, "devices have no attributes") : Failure{};
}

const char* query_device_string(EGLDeviceEXT handle, EGLint name) {
    const pipe::Device* device = find_device(handle);
    if (!device)
        return nullptr;
    switch (name) {
    case EGL_VENDOR: return "Tepui";
    case EGL_RENDERER_EXT: return device->name.c_str();
    case EGL_DRM_DEVICE_FILE_EXT:
    case EGL_DRM_RENDER_NODE_FILE_EXT: {
        if (device->render_node.empty())
            return fail(EGL_BAD_PARAMETER, "the device has no DRM node");
        const std::string& path =
            name == EGL_DRM_DEVICE_FILE_EXT ? device->primary_node : device->render_node;
        return path.empty() ? nullptr : path.c_str();
    }
    case EGL_EXTENSIONS:
        if (!device->render_node.empty())
            return "EGL_EXT_device_drm EGL_EXT_device_drm_render_node EGL_EXT_device_query_name";
        return device->is_cpu ? "EGL_EXT_device_query_name EGL_MESA_device_software"
                              : "EGL_EXT_device_query_name";
    default: return fail(EGL_BAD_PARAMETER, "not a string of a device");
    }
}

} // namespace tepui::egl
