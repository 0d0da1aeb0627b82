// Zink's entry: lists the Vulkan devices.
#pragma once

#include "gallium/pipe/screen.hpp"

namespace tepui::zink {

void find_devices(std::vector<Ref<pipe::Device>>& devices);

} // namespace tepui::zink
