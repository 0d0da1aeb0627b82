// A tiler job reads indices, and adds the primitives that they make to its framebuffer's polygon list.
#include "panfrost/sim/gpu.hpp"

#include "util/bits.hpp"

namespace tepui::mali::sim {
namespace {

using desc::DrawMode;

constexpr size_t most_primitives = 1 << 25; // of a draw: more would fill any heap

// Takes vertices one at a time.
class Assembler {
public:
    Assembler(PolygonList::Draw& draw, bool line_end_provokes)
        : draw_(draw), first_provokes_(draw.how.first_provokes), line_end_provokes_(line_end_provokes) {}

    void add(uint32_t vertex) {
        const auto [a, b, c] = recent_;
        const unsigned before = count_++;
        first_ = before == 0 ? vertex : first_;
        recent_ = {b, c, vertex};
        switch (draw_.how.mode) {
        case DrawMode::points: return emit({{vertex}, 1, 0});
        case DrawMode::lines: return line(before % 2 == 1, c, vertex);
        case DrawMode::line_strip:
        case DrawMode::line_loop: return line(before >= 1, c, vertex);
        case DrawMode::triangles: return triangle(before % 3 == 2, {b, c, vertex}, 0);
        case DrawMode::triangle_strip:
            return before % 2 == 0 ? triangle(before >= 2, {b, c, vertex}, 0)
                                   : triangle(before >= 2, {c, b, vertex}, 1);
        case DrawMode::triangle_fan: return triangle(before >= 2, {first_, c, vertex}, 1);
        case DrawMode::polygon: return triangle(before >= 2, {c, vertex, first_}, 2);
        case DrawMode::quads: return quad(before % 4 == 3, {a, b, c, vertex});
        case DrawMode::quad_strip: return quad(before >= 3 && before % 2 == 1, {c, a, b, vertex});
        default: bad_data("the draw mode {} is not modelled", draw_.how.mode);
        }
    }

    void restart() {
        line(draw_.how.mode == DrawMode::line_loop && count_ >= 2, recent_[2], first_);
        count_ = 0;
    }

private:
    void emit(const PolygonList::Primitive& primitive) {
        if (draw_.primitives.size() == most_primitives)
            bad_data("a draw has more than {} primitives", most_primitives);
        draw_.primitives.push_back(primitive);
    }
    void line(bool is_complete, uint32_t from, uint32_t to) {
        if (is_complete)
            emit({{from, to}, 2, line_end_provokes_});
    }
    void triangle(bool is_complete, std::array<uint32_t, 3> vertices, uint8_t first) {
        if (is_complete)
            emit({vertices, 3, first_provokes_ ? first : uint8_t{2}});
    }
    // The last corner provokes.
    void quad(bool is_complete, std::array<uint32_t, 4> corners) {
        triangle(is_complete, {corners[0], corners[1], corners[3]}, 2);
        triangle(is_complete, {corners[1], corners[2], corners[3]}, 2);
    }

    PolygonList::Draw& draw_;
    bool first_provokes_, line_end_provokes_;
    unsigned count_ = 0;
    uint32_t first_ = 0;
    std::array<uint32_t, 3> recent_{};
};

bool has_bins(const Model& model, unsigned hierarchy) {
    return model.has_flat_tiler ? (hierarchy & ~0707U) == 0 : hierarchy != 0 && hierarchy < 1 << 9;
}

PolygonList& open_list(Gpu& gpu, uint64_t tagged_framebuffer) {
    const auto pointer = gpu.memory.unpack<desc::FramebufferPointer>(tagged_framebuffer);
    const auto tiler = gpu.memory.read<desc::Tiler>(uint64_t{pointer.address_by_64} * 64 + tiler_offset);
    if (!pointer.multiple_targets || tiler.disabled || !has_bins(gpu.model, tiler.hierarchy) ||
        tiler.heap_end <= tiler.heap_start)
        bad_data("the tiler job's framebuffer has no tag, no level of tiling or no heap");
    gpu.memory.at(tiler.heap_start, tiler.heap_end - tiler.heap_start, Access::write, "the tiler's heap");
    gpu.memory.at(tiler.list, tiler.list_size, Access::write, "the polygon list");
    PolygonList& list = gpu.polygon_lists[tiler.heap_start];
    const auto serial = gpu.memory.load<uint64_t>(tiler.list, "the polygon list");
    if (serial == 0) {
        list = {list.serial + 1, {}};
        gpu.memory.store(tiler.list, list.serial, "the polygon list");
    } else if (serial != list.serial) {
        bad_data("the polygon list at {:#x} was not cleared", tiler.list);
    }
    return list;
}

} // namespace

uint64_t run_tiler_job(Gpu& gpu, uint64_t job) {
    const Grid grid(gpu.memory.read<desc::Invocation>(job + payload_offset));
    const auto how = gpu.memory.read<desc::Primitive>(job + primitive_offset);
    const desc::Draw descriptor = read_draw(gpu.memory, job + draw_offset);
    const auto size = gpu.memory.read<desc::PrimitiveSize>(job + primitive_size_offset);
    if (how.index_type > 3 || how.restart == 1 || how.point_sizes == 1)
        bad_data("the Primitive has a reserved value");
    const unsigned index_bytes = (1U << how.index_type) / 2;
    const uint64_t count = uint64_t{how.last_index} + 1;
    if (index_bytes != 0 && how.indices % index_bytes != 0)
        bad_data("the indices at {:#x} are misaligned", how.indices);
    const uint8_t* indices =
        index_bytes != 0 ? gpu.memory.at(how.indices, count * index_bytes, Access::read, "the indices")
                         : nullptr;
    const uint32_t restart =
        how.restart == desc::Restart::given ? how.restart_index : low_bits(8 * index_bytes);

    PolygonList::Draw& draw = open_list(gpu, descriptor.storage)
                                  .draws.emplace_back(PolygonList::Draw{job + draw_offset, how, size});
    Assembler assembler(draw, descriptor.line_end_provokes);
    for (uint64_t instance = 0; instance < grid.groups[2]; ++instance) {
        for (uint64_t place = 0; place < count; ++place) {
            gpu.watchdog.spend(1);
            uint32_t index = indices ? 0 : place;
            if (indices)
                std::memcpy(&index, indices + place * index_bytes, index_bytes);
            if (indices && how.restart != desc::Restart::none && index == restart) {
                assembler.restart();
                continue;
            }
            index += how.index_bias;
            if (index >= grid.groups[1])
                bad_data("an index names vertex {}, and the Invocation has {}", index, grid.groups[1]);
            assembler.add(instance * instance_stride(descriptor) + index);
        }
        assembler.restart();
    }
    return descriptor.positions;
}

} // namespace tepui::mali::sim
