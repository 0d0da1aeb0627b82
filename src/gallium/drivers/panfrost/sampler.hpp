#pragma once

#include "gallium/drivers/panfrost/formats.hpp"

namespace tepui::panfrost {

class Sampler final : public pipe::Sampler {
public:
    explicit Sampler(const pipe::SamplerDescription& description);

    const desc::Sampler descriptor;
};

} // namespace tepui::panfrost
