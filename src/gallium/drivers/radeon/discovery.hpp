#pragma once

#include "gallium/pipe/screen.hpp"

namespace tepui::radeon {

// Appends a device for each AMD GPU that has a render node, or else one that says that there is none.
void find_devices(std::vector<Ref<pipe::Device>>& devices);

} // namespace tepui::radeon
