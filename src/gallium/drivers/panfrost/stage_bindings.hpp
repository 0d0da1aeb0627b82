// Fills the tables that one stage's Draw points to, and adds what they point to to the batch.
#pragma once

#include "gallium/drivers/panfrost/batch.hpp"
#include "gallium/drivers/panfrost/program.hpp"
#include "gallium/drivers/panfrost/texture.hpp"
#include "gallium/native/buffer.hpp"

namespace tepui::panfrost {

using native::Buffer;
using native::downcast;

// What a job's shader is told, besides the state block.
struct JobValues {
    uint32_t first_vertex = 0;
    uint32_t vertices = 0;
    uint32_t instances = 1;
    std::array<uint32_t, 3> groups = {};
    const pipe::BufferRange* stream_buffers = nullptr; // what is left of each
};

class StageBindings {
public:
    StageBindings(Batch& batch, const pipe::State& state, const Shader& shader, const JobValues& job,
                  desc::Draw& draw)
        : batch_(batch), state_(state), shader_(shader), job_(job), draw_(draw) {}

    // Dirty::program stands for all the groups. `words` is room to work in.
    void update(pipe::DirtyMask dirty, std::vector<uint32_t>& words);

private:
    // stage_bindings.cpp
    Place bind(const pipe::BufferRange& range, pipe::Dirty group, bool is_written);
    nir::Constant given(compiler::DriverValue value, unsigned slot);
    const uint32_t* compute_uniforms(std::vector<uint32_t>& words);
    void push_uniforms(const uint32_t* words);
    void bind_uniform_buffers(const uint32_t* words);
    void bind_textures();

    Batch& batch_;
    const pipe::State& state_;
    const Shader& shader_;
    const JobValues& job_;
    desc::Draw& draw_;
};

// attributes.cpp. Vertex inputs, the numbers of the vertex and the instance, and images are one table.
void bind_attributes(Batch& batch, const pipe::State& state, const Shader& shader, const JobValues& job,
                     desc::Draw& draw);

} // namespace tepui::panfrost
