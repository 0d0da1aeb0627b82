// A context's programs: the one in use, its pipelines, and what was derived from them for the last draw.
#pragma once

#include <memory>

#include "gl/draw/derived.hpp"
#include "gl/object.hpp"
#include "gl/variant/key.hpp"
#include "util/worker_pool.hpp"

namespace tepui::gl {

class Assembly;
class Pipeline;
class Program;

struct ProgramState {
    ProgramState();
    ~ProgramState();

    Program* current = nullptr;        // held, as ShaderObject describes
    Pipeline* pipeline = nullptr;      // the bound one; deleting it unbinds it
    Program* uniform_target = nullptr; // of glUniform*: the current program, or the pipeline's active one
    NameTable<Pipeline> pipelines;
    GLuint last_pipeline = 0; // the highest name yet generated

    VariantKey variant_key = {};
    DirtyMask variant_groups; // those that the key depends on, besides its own
    // Without shaders: the units whose textures the key depends on, and what it took from them.
    uint8_t keyed_units = 0;
    std::array<uint64_t, legacy_units> texture_summaries = {};

    bool assembled = false; // the pipe state points into `assembly`, not into a program
    std::unique_ptr<Assembly> assembly;

    Ref<Job> held_back; // the latest link, not yet offered to the workers
    GLuint compiler_threads = ~0U;
    bool asked_for_threads = false;
};

} // namespace tepui::gl
