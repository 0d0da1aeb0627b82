// What the jobs of one chain share, and the jobs themselves.
#pragma once

#include "panfrost/hw/models.hpp"
#include "panfrost/sim/memory.hpp"
#include "panfrost/sim/shader/program.hpp"
#include "sim/texel/port.hpp"
#include "sim/watchdog.hpp"

namespace tepui::mali::sim {

inline constexpr unsigned core_count = 4;

// Nobody knows the format of a polygon list, so the model keeps them beside the tiler's heaps.
struct PolygonList {
    struct Primitive {
        std::array<uint32_t, 3> vertices; // places in the varying buffers
        uint8_t count;
        uint8_t provoking;
    };
    struct Draw {
        uint64_t address; // of the descriptor, which the fragment job reads again
        desc::Primitive how;
        desc::PrimitiveSize size;
        std::vector<Primitive> primitives{};
    };

    uint64_t serial = 0; // also at the start of the list in memory
    std::vector<Draw> draws;
};
using PolygonLists = std::map<uint64_t, PolygonList>; // by heap

// Textures are checked whole when they are first used, and are then known by their host addresses.
class HostPort final : public Port {
    uint8_t* reach(uint64_t address) override { return reinterpret_cast<uint8_t*>(address); }
};

struct Gpu {
    const Model& model;
    Usage& usage;
    PolygonLists& polygon_lists;
    Memory memory;
    Watchdog watchdog{};
    HostPort texels{};
    std::map<uint64_t, Program> programs{}; // by address and tag
};

// The places of a job's parts.
inline constexpr unsigned payload_offset = 32, primitive_offset = 40, draw_offset = 64,
                          primitive_size_offset = 184;
// Those of a framebuffer's.
inline constexpr unsigned parameters_offset = 32, tiler_offset = 56, weights_offset = 96,
                          extension_offset = 128;

struct Grid {
    explicit Grid(const desc::Invocation& invocation);

    std::array<uint64_t, 3> size;
    std::array<uint64_t, 3> groups;
};

inline uint32_t instance_stride(const desc::Draw& draw) {
    return (2U * draw.instance_odd + 1) << draw.instance_shift;
}

desc::Draw read_draw(Memory& memory, uint64_t address);

// Runs the jobs in their order, and writes the status of each. Throws a Fault at the first that fails.
void run_chain(Gpu& gpu, uint64_t first_job, bool is_fragment_slot);

// Returns the addresses of the varying buffers that it wrote.
std::vector<uint64_t> run_compute_job(Gpu& gpu, uint64_t job, bool is_vertex);
// Returns the address of the positions.
uint64_t run_tiler_job(Gpu& gpu, uint64_t job);
void run_fragment_job(Gpu& gpu, uint64_t job);

} // namespace tepui::mali::sim
