// The graphics pipeline without NGG or tessellation: from indices to colour and depth buffers.
#pragma once

#include <array>
#include <cstdint>
#include <memory>

namespace tepui::amd::sim {

struct Device;
class ShaderCore;

// What a draw packet says. Everything else comes from registers.
struct DrawCall {
    uint32_t count = 0;
    uint32_t instances = 1;
    uint32_t index_bytes = 0; // 1, 2 or 4; 0 counts up from zero instead
    uint64_t index_address = 0;
    uint32_t readable_indices = 0; // those beyond read as zero
};

// Running totals, which events copy to memory.
struct GraphicsCounters {
    uint64_t samples_passed = 0;

    uint64_t input_vertices = 0;
    uint64_t input_primitives = 0;
    uint64_t vertex_invocations = 0;
    uint64_t geometry_invocations = 0;
    uint64_t geometry_primitives = 0;
    uint64_t clipper_invocations = 0;
    uint64_t clipper_primitives = 0;
    uint64_t pixel_invocations = 0;

    std::array<uint64_t, 4> primitives_written{}; // by stream
    std::array<uint64_t, 4> primitives_needed{};
    std::array<uint32_t, 4>
        streamout_offsets{}; // by buffer, in dwords; STRMOUT_BUFFER_UPDATE sets and reads them
};

class Graphics {
public:
    Graphics(Device& device, ShaderCore& core);
    ~Graphics();

    void draw(const DrawCall& call);

    GraphicsCounters counters;

private:
    struct Stages;
    std::unique_ptr<Stages> stages_;
};

} // namespace tepui::amd::sim
