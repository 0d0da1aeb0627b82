// Draws that pass through memory between their stages. gallium/auxiliary/staged_shaders.hpp has their
// shaders.
#include "gl/draw/derive.hpp"
#include "gl/draw/shaded.hpp"
#include "gl/feedback/feedback.hpp"
#include "gl/framebuffer/framebuffer.hpp"
#include "gl/program/assembly.hpp"
#include "gl/query/query.hpp"

#include <cstring>

namespace tepui::gl {
namespace {

using aux::Corner;

// That the geometry shader may write at a time.
constexpr size_t most_emitted_bytes = 32 << 20;

// Primitives in GPU memory.
struct StagedPrimitives {
    Ref<pipe::Buffer> table, vertices;
    unsigned corners = 0;
    uint32_t count = 0;
};

class StagedDraw {
public:
    explicit StagedDraw(Context& ctx) : ctx_(ctx), staging_(*ctx.program.assembly->variant->staging) {}

    void run(const aux::PrimitiveList& list, const pipe::Draw& draw) {
        std::vector<Corner> table;
        const Ref<pipe::Buffer> vertices =
            list.is_patches ? tessellate(list, draw, table) : shade(list, draw, table);
        const unsigned corners = list.is_patches ? ctx_.route.tessellated_corners : list.corners;
        if (table.empty())
            return;
        if (!staging_.geometry)
            return finish(stage(table, corners, vertices));
        const size_t each =
            size_t{staging_.emitted_vertices} * (staging_.replayed.bytes() + 3 * sizeof(Corner));
        for (std::span<const Corner> rest = table; !rest.empty() && staging_.emitted_primitives != 0;) {
            const size_t taken = std::min(rest.size(), most_emitted_bytes / each * corners);
            finish(run_geometry(stage(rest.first(taken), corners, vertices)));
            rest = rest.subspan(taken);
        }
    }

private:
    // These two return the vertices, and fill the table.
    Ref<pipe::Buffer> shade(const aux::PrimitiveList& list, const pipe::Draw& draw,
                            std::vector<Corner>& table) const {
        const auto [first, last] = std::ranges::minmax(list.vertices);
        const int64_t start = int64_t{first} + draw.base_vertex;
        const uint64_t count = uint64_t{last} - first + 1;
        if (start < 0)
            return nullptr;
        Ref<pipe::Buffer> vertices = capture(count * draw.instances, {.topology = pipe::Topology::points,
                                                                      .first = static_cast<uint32_t>(start),
                                                                      .count = static_cast<uint32_t>(count),
                                                                      .instances = draw.instances});
        table.reserve(list.vertices.size() * draw.instances);
        for (uint32_t instance = 0; instance < draw.instances; ++instance) {
            for (uint32_t i = 0, id = 0; i < list.size(); ++i) {
                id += i != 0 && (list.marks[i] & aux::mark_continues) == 0;
                for (const uint32_t vertex :
                     std::span(list.vertices).subspan(size_t{i} * list.corners, list.corners))
                    table.push_back(
                        {static_cast<uint32_t>(vertex - first + instance * count), id, 0, list.marks[i]});
            }
        }
        return vertices;
    }

    // Only the result tells how many vertices there are, so a draw that fills its buffer is run again.
    Ref<pipe::Buffer> tessellate(const aux::PrimitiveList& list, pipe::Draw draw,
                                 std::vector<Corner>& table) const {
        const size_t words = 4 * size_t{staging_.captured.vectors()};
        const size_t id_word = 4 * size_t{staging_.captured.index_of(nir::varying_primitive_id)};
        const uint32_t marks = ctx_.route.tessellated_corners == 3 ? aux::mark_edges : 0;
        draw.topology = pipe::Topology::patches;
        draw.index_size = sizeof(uint32_t);
        draw.count = list.vertices.size();
        const Ref<pipe::Buffer> indices = upload<uint32_t>(list.vertices);
        draw.indices = indices.get();
        for (uint64_t room = 96 * list.size() * draw.instances;; room *= 4) {
            Ref<pipe::Buffer> vertices = capture(room, draw);
            const std::vector<uint32_t> made = download<uint32_t>(*vertices);
            if (made[made.size() - words + id_word] != 0)
                continue;
            for (uint32_t vertex = 0; made[vertex * words + id_word] != 0; ++vertex)
                table.push_back({vertex, made[vertex * words + id_word] - 1, 0, marks});
            return vertices;
        }
    }

    Ref<pipe::Buffer> new_buffer(uint64_t bytes) const {
        if (bytes > ctx_.caps.max_storage_buffer_size)
            throw std::bad_alloc();
        return ctx_.screen.create_buffer(bytes, pipe::BufferAccess::rare);
    }

    template <class T>
    Ref<pipe::Buffer> upload(std::span<const T> values) const {
        Ref<pipe::Buffer> buffer = new_buffer(values.size_bytes());
        ctx_.pipe.write_buffer(*buffer, 0, buffer->size, values.data());
        return buffer;
    }

    template <class T>
    std::vector<T> download(pipe::Buffer& buffer) const {
        std::vector<T> values(buffer.size / sizeof(T));
        std::memcpy(values.data(), ctx_.pipe.read_buffer(buffer, 0, buffer.size), buffer.size);
        return values;
    }

    static pipe::BufferRange whole(const Ref<pipe::Buffer>& buffer) {
        return {buffer.get(), 0, static_cast<uint32_t>(buffer->size)};
    }

    StagedPrimitives stage(std::span<const Corner> table, unsigned corners,
                           const Ref<pipe::Buffer>& vertices) const {
        return {upload(table), vertices, corners, static_cast<uint32_t>(table.size() / corners)};
    }

    // The context's state, with the primitives bound.
    pipe::State state_for(const StagedPrimitives& primitives, const aux::StagedConstants& constants) const {
        Assembly& assembly = *ctx_.program.assembly;
        const aux::StagedSlots slots = assembly.variant->staging->slots;
        std::memcpy(&assembly.values.constants[slots.constants / 4], &constants, sizeof constants);
        pipe::State state = ctx_.pipe_state;
        state.vertex_input = &no_attributes_;
        state.stream_output = nullptr;
        state.storage_buffers[slots.first_buffer + aux::staged_corners] = whole(primitives.table);
        state.storage_buffers[slots.first_buffer + aux::staged_vertices] = whole(primitives.vertices);
        return state;
    }

    Ref<pipe::Buffer> capture(uint64_t room, const pipe::Draw& draw) const {
        Ref<pipe::Buffer> vertices =
            new_buffer(std::min<uint64_t>(room, UINT32_MAX) * staging_.captured.bytes());
        const Ref<pipe::StreamOutput> output = ctx_.pipe.create_stream_output(std::array{whole(vertices)});
        pipe::State state = ctx_.pipe_state;
        state.program = staging_.capture.get();
        state.stream_output = output.get();
        state.rasterizer.discard = state.hidden_from_queries = true;
        ctx_.pipe.draw(state, pipe::DirtyMask::all(), draw);
        return vertices;
    }

    StagedPrimitives run_geometry(const StagedPrimitives& input) const {
        const unsigned corners = ctx_.route.geometry_output;
        const uint32_t count = input.count * staging_.emitted_primitives;
        StagedPrimitives output = {
            new_buffer(uint64_t{count} * corners * sizeof(Corner)),
            new_buffer(uint64_t{input.count} * staging_.emitted_vertices * staging_.replayed.bytes()),
            corners, count};
        const uint32_t groups = div_round_up(input.count, aux::staged_workgroup_size),
                       row = std::min(groups, 1U << 12);
        pipe::State state = state_for(input, {input.count, row * aux::staged_workgroup_size});
        state.program = staging_.geometry.get();
        state.storage_buffers[staging_.slots.first_buffer + aux::emitted_corners] = whole(output.table);
        state.storage_buffers[staging_.slots.first_buffer + aux::emitted_vertices] = whole(output.vertices);
        ctx_.pipe.dispatch(state, pipe::DirtyMask::all(), {.groups = {row, div_round_up(groups, row), 1}});
        ctx_.pipe.memory_barrier();
        return output;
    }

    void finish(StagedPrimitives primitives) const {
        const unsigned corners = primitives.corners;
        Query* generated = staging_.geometry || ctx_.route.tessellated_corners != 0
                               ? ctx_.query.primitives_generated.get()
                               : nullptr;
        const bool has_cpu_stages = needs_primitive_stages(ctx_, corners);
        std::vector<Corner> table;
        if (has_cpu_stages || generated || (staging_.geometry && ctx_.pipe_state.stream_output)) {
            table = download<Corner>(*primitives.table);
            std::erase_if(table, [](const Corner& corner) { return corner.vertex == Corner::unused; });
            if (table.empty())
                return;
            primitives = stage(table, corners, primitives.vertices);
        }
        if (generated)
            generated->count += primitives.count;
        if (ctx_.pipe_state.stream_output)
            feed_back(primitives);
        if (ctx_.pipe_state.rasterizer.discard)
            return;
        if (!has_cpu_stages)
            return rasterize(primitives);

        ShadedVertices vertices = {staging_.replayed, staging_.flat_slots, staging_.linear_slots,
                                   download<Vec4>(*primitives.vertices)};
        std::vector<std::pair<unsigned, std::vector<Corner>>> runs;
        run_primitive_stages(ctx_, vertices, corners, table, [&](unsigned kind, std::span<const Corner> run) {
            runs.emplace_back(kind, std::vector(run.begin(), run.end()));
        });
        const Ref<pipe::Buffer> changed = runs.empty() ? nullptr : upload<Vec4>(vertices.values);
        for (const auto& [kind, run] : runs) {
            const Override<uint8_t> replayed(ctx_, ctx_.route.replayed_corners, kind, Dirty::variant);
            if (derive_dirty_state(ctx_, Work::draw))
                rasterize(stage(run, kind, changed));
        }
        derive_dirty_state(ctx_, Work::draw);
    }

    void replay(const pipe::State& state, const StagedPrimitives& primitives, uint32_t count) const {
        ctx_.pipe.draw(state, pipe::DirtyMask::all(),
                       {.topology = aux::list_of(primitives.corners), .count = count * primitives.corners});
    }

    void feed_back(const StagedPrimitives& primitives) const {
        uint64_t& room = ctx_.feedback.object->vertices_left;
        const uint32_t count = std::min<uint64_t>(primitives.count, room / primitives.corners);
        room -= uint64_t{count} * primitives.corners;
        pipe::State state = state_for(primitives, {});
        state.stream_output = ctx_.pipe_state.stream_output;
        state.rasterizer.discard = true;
        if (count != 0)
            replay(state, primitives, count);
    }

    void rasterize(const StagedPrimitives& primitives) const {
        if (ctx_.target.layers == 1 || !staging_.replayed.has(nir::varying_layer))
            return replay(state_for(primitives, {}), primitives, primitives.count);
        for (uint32_t layer = 0; layer < ctx_.target.layers; ++layer) {
            pipe::State state = state_for(primitives, {.layer = layer, .layer_mask = ~0U});
            state.framebuffer = ctx_.framebuffer.draw->layer(layer);
            replay(state, primitives, primitives.count);
        }
    }

    Context& ctx_;
    const Staging staging_;
    const pipe::VertexInput no_attributes_ = {};
};

} // namespace

void draw_staged(Context& ctx, const aux::PrimitiveList& list, const pipe::Draw& draw) {
    StagedDraw(ctx).run(list, draw);
    ctx.pipe_dirty = pipe::DirtyMask::all();
}

} // namespace tepui::gl
