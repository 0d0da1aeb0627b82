// The list of built drivers.
#include "gallium/pipe/screen.hpp"
#include "util/debug.hpp"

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
#ifdef TEPUI_WITH_ZINK
    {"zink", zink::find_devices},
#endif
};

} // namespace

std::vector<Ref<Device>> find_devices() {
    const std::string_view wanted = setting("TEPUI_DRIVER");
    std::vector<Ref<Device>> devices;
    for (const Driver& driver : drivers) {
        if (wanted.empty() || wanted == driver.name)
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
