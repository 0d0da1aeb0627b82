#include "gl/legacy/batch.hpp"

#include "gl/context.hpp"
#include "gl/draw/kept_lists.hpp"
#include "gl/legacy/cpu_vertices.hpp"

namespace tepui::gl {
namespace {

using BatchPrimitives = std::span<const VertexBatch::Primitive>;

// Takes those at the front that are all points, all lines or all polygons.
BatchPrimitives take_run(BatchPrimitives& rest) {
    const auto end = std::ranges::find_if(rest, [&](const VertexBatch::Primitive& primitive) {
        return corners_of(primitive.mode) != corners_of(rest[0].mode);
    });
    const BatchPrimitives run = rest.first(end - rest.begin());
    rest = rest.subspan(run.size());
    return run;
}

uint16_t modes_of(BatchPrimitives run) {
    uint16_t modes = 0;
    for (const VertexBatch::Primitive& primitive : run)
        modes |= 1U << primitive.mode;
    return modes;
}

void split_run(const Context& ctx, aux::PrimitiveList& list, BatchPrimitives run,
               aux::PrimitiveList::Rules rules) {
    start_list(ctx, list, run[0].mode, rules);
    list.add(run, rules);
}

[[gnu::noinline]] void lay_out_batch(Context& ctx, const VertexBatch& batch) {
    pipe::VertexInput& input = borrow_vertex_input(ctx);
    ctx.vertex.batch = {.has_input = true, .attributes = batch.attributes};
    input.layout.steps[0] = {static_cast<uint32_t>(std::popcount(batch.attributes) * sizeof(AttributeValue))};
    for (unsigned slot = 0; slot < pipe::max_vertex_attributes; ++slot) {
        const unsigned attribute = ctx.shaders.sources[slot];
        if (!batch.has(attribute))
            continue;
        using enum pipe::Format;
        const GLenum type =
            attribute < pipe::max_vertex_attributes ? ctx.vertex.current_types[attribute] : GL_FLOAT;
        const unsigned before = std::popcount(batch.attributes & ((uint64_t{1} << attribute) - 1));
        input.layout.attributes[slot] = {type == GL_FLOAT ? r32g32b32a32_sfloat
                                         : type == GL_INT ? r32g32b32a32_sint
                                                          : r32g32b32a32_uint,
                                         0, static_cast<uint16_t>(before * sizeof(AttributeValue))};
        input.layout.enabled |= 1U << slot;
    }
}

// `stored` is the batch's serial number, if it has one.
[[gnu::always_inline]] inline bool prepare_batch(Context& ctx, const VertexBatch& batch, uint16_t modes,
                                                 const pipe::VertexBuffer& place, uint64_t stored) {
    ctx.set(ctx.legacy.varying_attributes, batch.attributes & attributes_that_choose_variants,
            Dirty::variant);
    if (!prepare_mixed_primitives(ctx, modes))
        return false;
    if (ctx.vertex.batch.attributes != batch.attributes)
        lay_out_batch(ctx, batch);
    if (std::exchange(ctx.vertex.batch.stored, stored) != stored || stored == 0) {
        ctx.vertex.rewritten.buffers[0] = place;
        ctx.pipe_dirty |= pipe::Dirty::vertex_buffers;
    }
    return true;
}

void select_run(Context& ctx, BatchPrimitives run) {
    split_run(ctx, ctx.route.list, run, list_rules(ctx));
    const uint32_t first = run[0].first, count = run.back().first + run.back().count - first;
    const uint32_t stride = ctx.vertex.rewritten.layout.steps[0].stride;
    const auto [buffer, offset] = ctx.vertex.rewritten.buffers[0];
    if (count != 0)
        select_primitives(
            ctx, ctx.route.list,
            {aux::VertexFormat(),
             ctx.pipe.read_buffer(*buffer, offset + size_t{first} * stride, size_t{count} * stride), stride,
             count},
            first);
}

// `stored` is the batch's serial number, if it has one.
[[gnu::noinline]] void draw_run_as_list(Context& ctx, BatchPrimitives run, uint64_t stored) {
    if (only_selects(ctx))
        return select_run(ctx, run);
    const auto [mode, first, count] = run[0];
    KeptLists& kept = *ctx.route.kept_lists;
    if (run.size() == 1 && kept.draw_in_order(ctx, mode, count, {.base_vertex = static_cast<int32_t>(first)}))
        return;
    const ListSource source = {.contents = stored, .first = first};
    if (stored != 0 && kept.draw_again(ctx, source, {}))
        return;
    split_run(ctx, ctx.route.list, run, list_rules(ctx));
    if (stored != 0)
        kept.draw_and_note(ctx, source, ctx.route.list, {});
    else
        draw_list(ctx, ctx.route.list, {});
}

[[gnu::always_inline]] inline bool draw_run_as_it_is(Context& ctx, BatchPrimitives run) {
    const auto [mode, first, count] = run[0];
    if (run.size() != 1 || (ctx.fast.direct_modes >> mode & 1) == 0)
        return false;
    if (count != 0)
        submit_draw(ctx, {.topology = topology_of(mode), .first = first, .count = count});
    return true;
}

} // namespace

void GatheredBatch::add_vertex(const CurrentValues& current) {
    if (values.capacity() - values.size() < current.size())
        values.reserve(2 * values.size() + current.size()); // so that no vertex is ever half there
    for (const unsigned attribute : SetBits(attributes))
        values.push_back(current[attribute]);
    ++vertex_count;
}

std::vector<AttributeValue> GatheredBatch::take_back(uint32_t count) {
    std::vector<AttributeValue> taken(
        values.end() - static_cast<ptrdiff_t>(count) * std::popcount(attributes), values.end());
    values.resize(values.size() - taken.size());
    vertex_count -= count;
    if (!primitives.empty() && primitives.back().count == 0)
        primitives.pop_back();
    return taken;
}

StoredBatch::StoredBatch(Context& ctx, GatheredBatch given)
    : VertexBatch(given), serial(new_contents_serial()) {
    std::vector<AttributeValue>& values = given.values;
    const size_t value_count = values.size(), vertex_bytes = std::span(values).size_bytes();
    std::vector<uint32_t> indices;
    aux::PrimitiveList list;
    for (BatchPrimitives rest = primitives; !rest.empty();) {
        const BatchPrimitives run = take_run(rest);
        split_run(ctx, list, run, {});
        runs.push_back({run,
                        modes_of(run),
                        {.topology = aux::list_of(list.corners),
                         .index_size = sizeof(uint32_t),
                         .first = static_cast<uint32_t>(vertex_bytes / sizeof(uint32_t) + indices.size()),
                         .count = static_cast<uint32_t>(list.vertices.size())}});
        indices.insert(indices.end(), list.vertices.begin(), list.vertices.end());
    }
    const size_t index_bytes = std::span(indices).size_bytes();
    values.resize(value_count + div_round_up(index_bytes, sizeof(AttributeValue)));
    std::copy_n(std::as_bytes(std::span(indices)).data(), index_bytes,
                reinterpret_cast<std::byte*>(values.data() + value_count));
    buffer = ctx.screen.create_buffer(vertex_bytes + index_bytes, pipe::BufferAccess::rare);
    ctx.pipe.write_buffer(*buffer, 0, buffer->size, values.data());
    for (Run& run : runs)
        run.indexed.indices = buffer.get();
}

void draw_batch(Context& ctx, const VertexBatch& batch, const pipe::VertexBuffer& vertices) {
    for (BatchPrimitives rest = batch.primitives; !rest.empty();) {
        const BatchPrimitives run = take_run(rest);
        if (prepare_batch(ctx, batch, modes_of(run), vertices, 0) && !draw_run_as_it_is(ctx, run))
            draw_run_as_list(ctx, run, 0);
    }
}

void draw_stored(Context& ctx, const StoredBatch* batch) {
    for (const auto& [primitives, modes, indexed] : batch->runs) {
        if (!prepare_batch(ctx, *batch, modes, {batch->buffer.get()}, batch->serial) ||
            draw_run_as_it_is(ctx, primitives))
            continue;
        if ((ctx.fast.direct_modes >> list_mode(primitives[0].mode) & 1) == 0 ||
            ctx.route.form != aux::ListForm::pieces || ctx.pipe_state.rasterizer.first_vertex_provokes)
            draw_run_as_list(ctx, primitives, batch->serial);
        else if (indexed.count != 0)
            submit_draw(ctx, indexed);
    }
}

void draw_batch(Context& ctx, const GatheredBatch& batch) {
    VertexStream& stream = ctx.legacy.stream;
    stream.open(ctx.screen, ctx.pipe, batch.attributes, batch.vertex_count);
    stream.append(std::as_bytes(std::span(batch.values)), batch.vertex_count);
    draw_batch(ctx, batch, stream.place());
}

} // namespace tepui::gl
