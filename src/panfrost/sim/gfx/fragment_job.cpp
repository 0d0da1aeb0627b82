// A fragment job draws a polygon list into each tile of a rectangle, and writes the tiles back.
#include "panfrost/sim/gfx/pixels.hpp"

namespace tepui::mali::sim {
namespace {

constexpr unsigned tile_map_pixels = 32;

std::span<const PolygonList::Draw> find_draws(Gpu& gpu, uint64_t framebuffer) {
    const auto tiler = gpu.memory.read<desc::Tiler>(framebuffer + tiler_offset);
    if (gpu.memory.load<std::array<uint64_t, 4>>(framebuffer + weights_offset, "a framebuffer") !=
        std::array<uint64_t, 4>{})
        bad_data("the tiler's weights are not zero");
    constexpr uint32_t written_by_cpu = 0xfff, end_of_list = 0xa0000000;
    if (gpu.model.has_flat_tiler && (tiler.disabled || tiler.hierarchy == written_by_cpu)) {
        if (tiler.disabled || gpu.memory.load<uint32_t>(tiler.list_body, "the polygon list") != end_of_list)
            bad_data("a flat tiler can't be turned off, and a list of the CPU's must be empty");
        return {};
    }
    const auto serial = gpu.memory.load<uint64_t>(tiler.list, "the polygon list");
    if (serial == 0)
        return {};
    gpu.memory.at(tiler.heap_start, 1, Access::read, "the tiler's heap");
    const PolygonList& list = gpu.polygon_lists[tiler.heap_start];
    if (serial != list.serial)
        bad_data("the polygon list at {:#x} was not cleared, or another has since taken its heap",
                 tiler.list);
    return list.draws;
}

TileMask enabled_tiles(Gpu& gpu, const desc::FragmentJob& job, const TileBuffer& tiles, const Box& bin) {
    TileMask mask = 0;
    for (int y = bin.top; y < bin.bottom; y += tile_size) {
        for (int x = bin.left; x < bin.right; x += tile_size) {
            const unsigned column = x / tile_map_pixels;
            const uint64_t byte = job.tile_map + y / tile_map_pixels * job.tile_map_stride + column / 8;
            if (!job.has_tile_map || gpu.memory.load<uint8_t>(byte, "the tile map") >> column % 8 & 1)
                mask |= tiles.tile_of(x, y);
        }
    }
    return mask;
}

} // namespace

void run_fragment_job(Gpu& gpu, uint64_t address) {
    const auto job = gpu.memory.read<desc::FragmentJob>(address + payload_offset);
    TileBuffer tiles(gpu, job.framebuffer);
    const desc::Framebuffer& framebuffer = tiles.framebuffer;
    if (job.min_x > job.max_x || job.min_y > job.max_y || job.max_x > framebuffer.last_x / tile_size ||
        job.max_y > framebuffer.last_y / tile_size)
        refuse(JobStatus::bad_tile_range, "the fragment job's tiles are not within its framebuffer");
    constexpr int tile = tile_size;
    const Box area = Box{job.min_x * tile, job.min_y * tile, (job.max_x + 1) * tile, (job.max_y + 1) * tile} &
                     Box{0, 0, framebuffer.last_x + 1, framebuffer.last_y + 1} &
                     Box{0, 0, framebuffer.bound_max_x + 1, framebuffer.bound_max_y + 1};

    std::array<Thread, 4> quad;
    std::deque<Pixels> draws;
    uint64_t current = 0;
    try {
        const std::span<const PolygonList::Draw> listed = find_draws(gpu, tiles.address);
        for (const PolygonList::Draw& draw : listed) {
            current = draw.address;
            draws.emplace_back(gpu, draw, tiles, quad);
        }
        for (int y = area.top / bin_size * bin_size; y < area.bottom; y += bin_size) {
            for (int x = area.left / bin_size * bin_size; x < area.right; x += bin_size) {
                const Box bin = area & Box{x, y, x + bin_size, y + bin_size};
                if (bin.empty())
                    continue;
                gpu.watchdog.spend(bin_size * bin_size);
                tiles.start_bin(bin, enabled_tiles(gpu, job, tiles, bin));
                for (size_t index = 0; index < draws.size(); ++index) {
                    current = listed[index].address;
                    draws[index].draw_bin();
                }
                tiles.write_back();
            }
        }
    } catch (Fault& fault) {
        if (current != 0)
            append(fault.context, "in the Draw at {:#x}\n", current);
        throw;
    }
}

} // namespace tepui::mali::sim
