#include "drm/render_node.hpp"

#include <fcntl.h>
#include <xf86drm.h>

#include <algorithm>
#include <array>
#include <memory>

namespace tepui::drm {
namespace {

const char* node_path(const drmDevice& device, int type) {
    return (device.available_nodes >> type & 1) != 0 ? device.nodes[type] : "";
}

} // namespace

UniqueFd RenderNode::open() const {
    return UniqueFd(::open(path.c_str(), O_RDWR | O_CLOEXEC));
}

std::vector<RenderNode> render_nodes() {
    std::array<drmDevicePtr, 64> devices = {};
    const int count = std::clamp<int>(drmGetDevices2(0, devices.data(), devices.size()), 0, devices.size());
    const auto free_devices = [count](drmDevicePtr* list) { drmFreeDevices(list, count); };
    const std::unique_ptr<drmDevicePtr, decltype(free_devices)> owner(devices.data(), free_devices);

    std::vector<RenderNode> nodes;
    for (int i = 0; i < count; ++i) {
        const drmDevice& device = *devices[i];
        nodes.push_back({node_path(device, DRM_NODE_RENDER), node_path(device, DRM_NODE_PRIMARY),
                         device.bustype == DRM_BUS_PCI ? device.deviceinfo.pci->vendor_id : uint16_t{0}});
    }
    std::erase_if(nodes, [](const RenderNode& node) { return node.path.empty(); });
    std::ranges::sort(nodes, {}, &RenderNode::path);
    return nodes;
}

KernelDriver kernel_driver(int fd) {
    const std::unique_ptr<drmVersion, decltype(&drmFreeVersion)> version(drmGetVersion(fd), drmFreeVersion);
    return version ? KernelDriver{version->name, version->version_major, version->version_minor}
                   : KernelDriver{};
}

} // namespace tepui::drm
