// The hardware's vertex stage, which runs the vertex shader or, after a geometry shader, the copy shader. It
// tells waves where to stream out, and hands their primitives to the rasteriser.
#pragma once

#include "amd/sim/gfx/batch.hpp"
#include "amd/sim/gfx/pixel_stage.hpp"

namespace tepui::amd::sim {

class VertexStage {
public:
    VertexStage(const Pipeline& pipeline, PixelStage& pixels) : pipeline_(pipeline), pixels_(pixels) {}

    void begin_draw(bool copies, bool rectangles);
    void add(const Primitive& primitive, unsigned stream = 0);
    void flush();

private:
    bool streams_out() const;
    uint32_t streamout_buffers() const;
    unsigned reserve_streamout();
    unsigned load_streamout_sgprs(Wave& wave);
    void read_positions(const Wave& wave);
    void emit(const Wave& wave, const Primitive& primitive);

    Pipeline pipeline_;
    PixelStage& pixels_;
    StageProgram program_;
    bool copies_ = false;
    bool rasterizes_ = false;
    unsigned stream_ = 0;
    std::array<uint32_t, 4> first_offsets_{};    // by buffer, as the draw began
    std::array<uint32_t, 4> vertices_written_{}; // by stream, since then
    Batch batch_;
    std::array<ClipVertex, max_lanes> vertices_;
};

} // namespace tepui::amd::sim
