// Programs, and the code and tables that they turn into for each state that they depend on.
#pragma once

#include "gallium/drivers/panfrost/footprint.hpp"
#include "gallium/drivers/panfrost/formats.hpp"
#include "gallium/drivers/panfrost/queue.hpp"
#include "panfrost/midgard/compiler.hpp"
#include "util/blob.hpp"

#include <list>

namespace tepui::panfrost {

namespace compiler = mali::compiler;
using compiler::FragmentKey;

// What the driver needs of a stage's info.
struct StageInterface {
    uint64_t inputs = 0;
    uint64_t outputs = 0;
    uint64_t textures = 0; // a mask of slots
    uint64_t storage_buffers_written = 0;
    uint32_t images_written = 0;
    std::array<uint32_t, pipe::max_stream_output_buffers> stream_strides = {};
    nir::ShaderInfo::Compute compute;
    nir::ShaderInfo::Fragment fragment;
    nir::Stage stage = nir::Stage::vertex;
    bool per_sample = false;
};

// One stage, compiled for one key and placed in GPU memory.
struct Shader {
    Shader(Queue& queue, const StageInterface& stage, compiler::Binary compiled);
    // A shader that passes one of the hardware's limits is reported as a lack of memory.
    static Shader compile(Queue& queue, const nir::Shader& shader, compiler::Options options);

    StageInterface interface;
    compiler::Binary binary;
    Ref<Storage> code;
    desc::RendererState state;      // the fields that the code settles
    uint64_t idle_buffers = 0;      // a table of one, since pushed uniforms aren't known to work with none
    pipe::DirtyMask uniform_groups; // those that its Uniforms come from
    bool reads_vertices = false;    // they depend on the draw, too
    bool reads_only_blob = false;
};

// The records of a draw's varying buffers. Special inputs follow those that are present of these.
enum VaryingBuffer : uint8_t { general_varyings, positions, point_sizes };

// A vertex and a fragment shader, and where their varyings lie. Immutable.
struct Pipeline {
    Pipeline(Queue& queue, const Shader& first, const Shader& last, FragmentKey state);

    const Shader& vertex;
    const Shader& fragment;
    FragmentKey key;
    Ref<Storage> tables; // the vertex shader's RendererState, and each stage's varyings
    uint64_t vertex_varyings = 0, fragment_varyings = 0;
    uint32_t stride = 0; // of the general varyings
    uint32_t stack_bytes = 0;
    bool has_point_sizes = false;
    bool only_colors = false; // the fragment shader does nothing else
    uint8_t buffer_count = 0;
    std::array<desc::AttributeBuffer, 6> buffers{}; // without their addresses and sizes
    const Pipeline* next = nullptr;                 // of the same program
};

// The record that a fragment shader's special input comes from, and its format.
std::pair<desc::AttributeBuffer, uint32_t> special_input(nir::SystemValue value);

class Program final : public pipe::Program {
public:
    // Both leave the likeliest pipeline ready.
    Program(Queue& queue, const pipe::ProgramSource& source);
    Program(Queue& queue, BlobReader& blob);

    void serialize(BlobWriter& blob) const override;

    // Compiles what is missing. Safe on any thread.
    const Pipeline& pipeline(Queue& queue, FragmentKey key) {
        key.dual_source &= has_second_source_;
        for (const Pipeline* known = pipelines_.load(std::memory_order_acquire); known; known = known->next) {
            if (known->key == key)
                return *known;
        }
        return add_pipeline(queue, key);
    }
    const Shader& compute() const { return shaders_.front(); }
    // Null if it has no transform feedback.
    const Shader* capture() const { return capture_; }
    // The targets that it gives a colour.
    uint8_t colors() const { return colors_; }
    const PositionFormula& position() const { return position_; }

private:
    void finish(Queue& queue);
    const Pipeline& add_pipeline(Queue& queue, FragmentKey key);

    std::atomic<const Pipeline*> pipelines_ = nullptr;
    uint8_t colors_ = 0;
    bool has_second_source_ = false;
    const Shader* capture_ = nullptr;
    PositionFormula position_;
    Bytes fragment_source_;      // serialised, for later keys
    uint8_t linked_shaders_ = 0; // the first stage, the likeliest fragment shader, and the capturing one
    mutable std::mutex mutex_;   // guards the rest
    std::list<Shader> shaders_;
    std::list<Pipeline> owned_pipelines_;
};

} // namespace tepui::panfrost
