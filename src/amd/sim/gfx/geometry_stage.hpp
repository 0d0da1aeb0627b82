// The merged vertex and geometry stage. A wave shades vertices into LDS, and then runs the geometry shader,
// which writes to a ring in memory and sends a message for each vertex and each cut. A subgroup here is one
// wave.
#pragma once

#include "amd/sim/gfx/vertex_stage.hpp"

namespace tepui::amd::sim {

class GeometryStage {
public:
    GeometryStage(const Pipeline& pipeline, VertexStage& copier) : pipeline_(pipeline), copier_(copier) {}

    void begin_draw();
    void add(const Primitive& primitive);
    void flush();

private:
    static constexpr unsigned stream_count = 4;

    // What one invocation sent to one stream.
    struct Output {
        uint32_t vertex_count = 0;
        std::vector<uint32_t> strip_ends;
    };

    void load_registers(Wave& wave) const;
    void receive(uint32_t message, LaneMask lanes);
    void copy_out(unsigned stream, unsigned lane);

    Pipeline pipeline_;
    VertexStage& copier_;
    StageProgram program_;
    Batch batch_; // a primitive for each invocation
    Lanes invocation_ids_{};
    bool done_ = false;
    std::array<std::array<Output, max_lanes>, stream_count> outputs_;
};

} // namespace tepui::amd::sim
