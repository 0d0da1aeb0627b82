// The linker's entry point: compiled shaders in, optimised and lowered NIR with its reflection out.
#pragma once

#include <array>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "compiler/glsl/options.hpp"
#include "compiler/glsl/reflection.hpp"

namespace tepui {
class BlobReader;
class BlobWriter;
} // namespace tepui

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
    bool separable = false;    // stages may be missing, and the outer interfaces are kept whole
    bool for_pipeline = false; // stop short of lowering, which combine() does
};

// Vectors of an output that transform feedback records, said in a way that outlasts the output's placement.
struct Capture {
    uint32_t variable = 0;
    uint32_t first_vector = 0;
    uint32_t vectors = 0;
    uint32_t rows = 0;
    uint32_t buffer = 0;
    uint32_t offset = 0; // bytes
};

struct LinkedProgram {
    LinkedProgram();
    ~LinkedProgram();

    std::array<std::unique_ptr<nir::Shader>, nir::stage_count> shaders; // null for an absent stage
    Reflection reflection;
    std::vector<Capture> captures;
};

struct LinkResult {
    std::unique_ptr<LinkedProgram> program; // null when the link failed
    std::string log;
};

// The shaders are only read, so one shader may be in several links at once.
LinkResult link(std::span<const CompiledShader* const> shaders, const LinkSettings& settings,
                const Options& options);

// A program that was linked for a pipeline, and where its constants and slots begin among the pipeline's.
struct PipelinePart {
    const LinkedProgram* program = nullptr;
    SlotCounts first;
};

// Joins programs, given in pipeline order, as if they had been linked together. The result lists no
// resources.
LinkResult combine(std::span<const PipelinePart> parts, const Options& options);

void serialize(const LinkedProgram& program, BlobWriter& out);
// Null if the bytes aren't a program.
std::unique_ptr<LinkedProgram> deserialize(BlobReader& in);

} // namespace tepui::glsl
