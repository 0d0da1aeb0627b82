// Linux's panfrost driver, over the model.
#pragma once

#include "panfrost/hw/models.hpp"
#include "sim/server/kernel.hpp"

namespace tepui::mali::sim {

std::unique_ptr<tepui::sim::Kernel> make_panfrost(const Model& model, tepui::sim::Options options);

} // namespace tepui::mali::sim
