#include "gallium/drivers/panfrost/discovery.hpp"

#include "gallium/drivers/panfrost/screen.hpp"
#include "util/text.hpp"

namespace tepui::panfrost {
namespace {

class NodeDevice final : public pipe::Device {
public:
    NodeDevice(const drm::RenderNode& node, const drm::KernelDriver& kernel, UniqueFd opened) : node_(node) {
        constexpr int oldest_minor = 1; // which brought heaps, and buffers that can't be executed
        const Connection connection(std::move(opened));
        driver = "panfrost";
        name = connection.name;
        details = fmt::format("{}, {} {}.{}", node.path, kernel.name, kernel.major, kernel.minor);
        declined = kernel.major != 1 || kernel.minor < oldest_minor
                       ? fmt::format("its kernel driver is not panfrost 1.{} or later", oldest_minor)
                       : connection.declined;
        render_node = node.path;
        primary_node = node.primary_path;
    }

    // Each screen has a file of its own, and so its own handles and addresses.
    Ref<pipe::Screen> open() override try {
        const auto connection = make_ref<Connection>(node_.open());
        return declined.empty() && connection->model ? make_ref<Screen>(connection) : nullptr;
    } catch (const std::bad_alloc&) {
        return nullptr;
    }

private:
    const drm::RenderNode node_;
};

} // namespace

void find_devices(std::vector<Ref<pipe::Device>>& devices) {
    const size_t others = devices.size();
    for (const drm::RenderNode& node : drm::render_nodes()) {
        UniqueFd opened = node.pci_vendor == 0 ? node.open() : UniqueFd();
        const drm::KernelDriver kernel = opened ? drm::kernel_driver(opened.get()) : drm::KernelDriver();
        if (kernel.name == "panfrost")
            devices.emplace_back(make_ref<NodeDevice>(node, kernel, std::move(opened)));
    }
    if (devices.size() == others)
        devices.emplace_back(
            make_ref<pipe::MissingDevice>("panfrost", "no Mali GPU's render node can be opened"));
}

} // namespace tepui::panfrost
