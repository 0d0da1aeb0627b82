// The linker's entry point: compiled shaders in, optimised and lowered NIR with its reflection out.
#pragma once

#include <array>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "compiler/glsl/options.hpp"
#include "compiler/glsl/reflection.hpp"

namespace tepui::nir {
class Shader;
}

namespace tepui::glsl {

struct CompiledShader;

// A location that the application chose before the link.
struct NameBinding {
    std::string name;
    uint32_t location = 0;
    uint32_t blend_index = 0;
};

// The state of a program object that a link reads.
struct LinkSettings {
    std::vector<NameBinding> attributes;
    std::vector<NameBinding> fragment_outputs;
    std::vector<std::string> feedback_varyings;
    bool feedback_interleaved = true;
    bool separable = false;
};

struct LinkedProgram {
    LinkedProgram();
    ~LinkedProgram();

    std::array<std::unique_ptr<nir::Shader>, nir::stage_count> shaders; // null for an absent stage
    Reflection reflection;
};

struct LinkResult {
    std::unique_ptr<LinkedProgram> program; // null when the link failed
    std::string log;
};

// The shaders are only read, so one shader may be in several links at once.
LinkResult link(std::span<const CompiledShader* const> shaders, const LinkSettings& settings,
                const Options& options);

} // namespace tepui::glsl
