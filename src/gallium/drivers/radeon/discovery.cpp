#include "gallium/drivers/radeon/discovery.hpp"

#include "gallium/drivers/radeon/screen.hpp"
#include "util/text.hpp"

namespace tepui::radeon {
namespace {

constexpr uint16_t amd_pci_vendor = 0x1002;

class NodeDevice final : public pipe::Device {
public:
    explicit NodeDevice(const drm::RenderNode& node) : connection_(make_ref<Connection>(node)) {
        const drm::KernelDriver& kernel = connection_->kernel;
        driver = "radeon";
        name = connection_->name;
        details = kernel.name.empty()
                      ? node.path
                      : fmt::format("{}, {} {}.{}", node.path, kernel.name, kernel.major, kernel.minor);
        declined = connection_->declined;
        render_node = node.path;
        primary_node = node.primary_path;
    }

    Ref<pipe::Screen> open() override try {
        return declined.empty() ? make_ref<Screen>(connection_) : nullptr;
    } catch (const std::bad_alloc&) {
        return nullptr;
    }

private:
    const Ref<Connection> connection_;
};

} // namespace

void find_devices(std::vector<Ref<pipe::Device>>& devices) {
    const size_t others = devices.size();
    for (const drm::RenderNode& node : drm::render_nodes()) {
        if (node.pci_vendor == amd_pci_vendor)
            devices.emplace_back(make_ref<NodeDevice>(node));
    }
    if (devices.size() == others)
        devices.emplace_back(make_ref<pipe::MissingDevice>("radeon", "no AMD GPU has a render node"));
}

} // namespace tepui::radeon
