#pragma once

#include "gallium/pipe/screen.hpp"

namespace tepui::panfrost {

// Appends a device for each node of the panfrost kernel driver, or else one that says that there is none.
void find_devices(std::vector<Ref<pipe::Device>>& devices);

} // namespace tepui::panfrost
