// The kernel's render nodes, whichever driver they belong to.
#pragma once

#include "util/unique_fd.hpp"

#include <string>
#include <vector>

namespace tepui::drm {

struct RenderNode {
    std::string path;
    std::string primary_path; // of the same GPU's node for displays; empty if it has none
    uint16_t pci_vendor = 0;  // 0 on another bus

    // Fails with errno set.
    UniqueFd open() const;
};

// Opens no node, since that would wake a sleeping GPU.
std::vector<RenderNode> render_nodes();

struct KernelDriver {
    std::string name; // empty if `fd` is no DRM node
    int major = 0;
    int minor = 0;
};

KernelDriver kernel_driver(int fd);

} // namespace tepui::drm
