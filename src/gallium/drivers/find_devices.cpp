// The list of built drivers.
#include "drm/render_node.hpp"
#include "gallium/pipe/screen.hpp"
#include "util/debug.hpp"

#ifdef TEPUI_WITH_PANFROST
#include "gallium/drivers/panfrost/discovery.hpp"
#endif
#ifdef TEPUI_WITH_RADEON
#include "gallium/drivers/radeon/discovery.hpp"
#endif
#ifdef TEPUI_WITH_ZINK
#include "gallium/drivers/zink/discovery.hpp"
#endif

namespace tepui::pipe {
namespace {

struct Driver {
    std::string_view name;
    void (*find_devices)(std::vector<Ref<Device>>&);
};

// Among devices that are otherwise equal, earlier drivers win.
const std::initializer_list<Driver> drivers = {
#ifdef TEPUI_WITH_RADEON
    {"radeon", radeon::find_devices},
#endif
#ifdef TEPUI_WITH_PANFROST
    {"panfrost", panfrost::find_devices},
#endif
#ifdef TEPUI_WITH_ZINK
    {"zink", zink::find_devices},
#endif
};

// Then there is no need to load Vulkan, which is slow to start.
bool covers_every_gpu(const std::vector<Ref<Device>>& devices) {
    const size_t usable =
        std::ranges::count_if(devices, [](const auto& one) { return one->declined.empty(); });
    return usable != 0 && usable == drm::render_nodes().size();
}

} // namespace

std::vector<Ref<Device>> find_devices() {
    const std::string_view wanted = setting("TEPUI_DRIVER");
    std::vector<Ref<Device>> devices;
    for (const Driver& driver : drivers) {
        if (wanted.empty() ? !covers_every_gpu(devices) : wanted == driver.name)
            driver.find_devices(devices);
    }
    if (devices.empty())
        devices.emplace_back(make_ref<MissingDevice>(wanted, "this build of Tepui has no such driver"));
    std::stable_sort(devices.begin(), devices.end(), [](const Ref<Device>& a, const Ref<Device>& b) {
        return std::pair(!a->declined.empty(), a->is_cpu) < std::pair(!b->declined.empty(), b->is_cpu);
    });
    return devices;
}

} // namespace tepui::pipe
