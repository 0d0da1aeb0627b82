#include "gl/legacy/batch.hpp"

#include "gl/context.hpp"
#include "gl/draw/route.hpp"

#include <cstring>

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

void split_run(aux::PrimitiveList& list, BatchPrimitives run, aux::PrimitiveList::Rules rules) {
    list.clear(list_corners(run[0].mode, rules));
    for (const auto& [mode, first, count] : run)
        list.add(static_cast<aux::Mode>(mode), first, count, rules);
}

void bind_batch(Context& ctx, const VertexBatch& batch, const pipe::VertexBuffer& place) {
    pipe::VertexInput& input = borrow_vertex_input(ctx);
    input.buffers[0] = place;
    input.layout.steps[0] = {static_cast<uint32_t>(batch.width * sizeof(AttributeValue))};
    for (const unsigned slot : SetBits(ctx.shaders.attributes)) {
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

// Every list of quads has the same indices, so they are made once.
void draw_quads(Context& ctx, uint32_t first, uint32_t count) {
    constexpr uint32_t most_vertices = 1 << 14;
    Ref<pipe::Buffer>& indices = ctx.legacy.quad_indices;
    if (!indices) {
        aux::PrimitiveList list;
        list.add(aux::Mode::quads, 0, most_vertices, {});
        const std::vector<uint16_t> narrow(list.vertices.begin(), list.vertices.end());
        const Ref<pipe::Buffer> made =
            ctx.screen.create_buffer(std::span(narrow).size_bytes(), pipe::BufferAccess::rare);
        ctx.pipe.write_buffer(*made, 0, made->size, narrow.data());
        indices = made;
    }
    for (uint32_t done = 0; done + 4 <= count; done += most_vertices)
        submit_draw(ctx, {.index_size = sizeof(uint16_t),
                          .count = std::min(count - done, most_vertices) / 4 * 6,
                          .base_vertex = static_cast<int32_t>(first + done),
                          .indices = indices.get()});
}

void draw_run(Context& ctx, BatchPrimitives run, const pipe::Draw* stored) {
    const auto [mode, first, count] = run[0];
    const bool is_direct = (ctx.fast.direct_modes >> list_mode(mode) & 1) != 0;
    if (run.size() == 1 && (ctx.fast.direct_modes >> mode & 1) != 0)
        return submit_draw(ctx, {.topology = topology_of(mode), .first = first, .count = count});
    if (stored && is_direct && !ctx.pipe_state.rasterizer.first_vertex_provokes)
        return stored->count != 0 ? submit_draw(ctx, *stored) : void();
    if (run.size() == 1 && mode == GL_QUADS && is_direct && !ctx.pipe_state.rasterizer.first_vertex_provokes)
        return draw_quads(ctx, first, count);
    split_run(ctx.route.list, run, list_rules(ctx));
    draw_list(ctx, ctx.route.list, {});
}

} // namespace

void VertexBatch::clear() {
    attributes = 1U << attrib::position;
    width = 1;
    vertex_count = 0;
    used = 0;
    primitives.clear();
}

void VertexBatch::set_attributes(uint64_t wanted) {
    attributes = wanted;
    width = 0;
    for (const unsigned attribute : SetBits(attributes))
        order[width++] = attribute;
}

void VertexBatch::add_vertex(const CurrentValues& current) {
    if (!has_room()) {
        values.resize(2 * used + size_t{2} * attrib::count);
        room = values.size() - attrib::count;
    }
    append_vertex(std::bit_cast<Lanes<float, 4>>(current[attrib::position]), current);
}

void VertexBatch::add_attribute(unsigned attribute, AttributeValue earlier) {
    const size_t before = std::popcount(attributes & ((uint64_t{1} << attribute) - 1));
    values.resize(std::max(values.size(), used + vertex_count));
    for (size_t vertex = vertex_count; vertex-- > 0;) {
        const AttributeValue* from = &values[vertex * width];
        AttributeValue* to = &values[vertex * (width + 1)];
        std::memmove(to + before + 1, from + before, (width - before) * sizeof *to);
        std::memmove(to, from, before * sizeof *to);
        to[before] = earlier;
    }
    used += vertex_count;
    set_attributes(attributes | uint64_t{1} << attribute);
}

void VertexBatch::end() {
    Primitive& last = primitives.back();
    last.count = vertex_count - last.first;
    const unsigned size = last.mode == GL_QUADS               ? 4
                          : last.mode == list_mode(last.mode) ? corners_of(last.mode)
                                                              : 0;
    Primitive* previous = primitives.size() > 1 ? &last - 1 : nullptr;
    const bool joins = size != 0 && previous && previous->mode == last.mode && previous->count % size == 0;
    if (joins)
        previous->count += last.count;
    if (joins || last.count == 0)
        primitives.pop_back();
}

StoredBatch::StoredBatch(Context& ctx, VertexBatch given) : batch(std::move(given)) {
    const size_t vertex_bytes = batch.used * sizeof(AttributeValue);
    std::vector<uint32_t> indices;
    aux::PrimitiveList list;
    for (BatchPrimitives rest = batch.primitives; !rest.empty();) {
        split_run(list, take_run(rest), {});
        draws.push_back({.topology = aux::list_of(list.corners),
                         .index_size = sizeof(uint32_t),
                         .first = static_cast<uint32_t>(vertex_bytes / sizeof(uint32_t) + indices.size()),
                         .count = static_cast<uint32_t>(list.vertices.size())});
        indices.insert(indices.end(), list.vertices.begin(), list.vertices.end());
    }
    const size_t index_bytes = std::span(indices).size_bytes();
    batch.values.resize(batch.used + div_round_up(index_bytes, sizeof(AttributeValue)));
    std::ranges::copy(std::as_bytes(std::span(indices)),
                      reinterpret_cast<std::byte*>(batch.values.data() + batch.used));
    buffer = ctx.screen.create_buffer(vertex_bytes + index_bytes, pipe::BufferAccess::rare);
    ctx.pipe.write_buffer(*buffer, 0, buffer->size, batch.values.data());
    batch.values = std::vector<AttributeValue>();
    for (pipe::Draw& draw : draws)
        draw.indices = buffer.get();
}

void draw_batch(Context& ctx, const VertexBatch& batch, const StoredBatch* stored) {
    ctx.set(ctx.legacy.varying_attributes, batch.attributes & attributes_that_choose_variants,
            Dirty::variant);
    size_t index = 0;
    for (BatchPrimitives rest = batch.primitives; !rest.empty(); ++index) {
        const BatchPrimitives run = take_run(rest);
        if (!prepare_primitives(ctx, run[0].mode))
            continue;
        pipe::VertexBuffer place = {stored ? stored->buffer.get() : nullptr};
        if (!stored) {
            // Stream memory lasts for one draw, so each run has its own, numbered as the batch is.
            const size_t width = batch.width, first = run[0].first * width;
            const size_t end = (run.back().first + run.back().count) * width;
            const pipe::StreamSlice slice =
                ctx.pipe.stream(end * sizeof(AttributeValue), sizeof(AttributeValue));
            std::memcpy(slice.data + first * sizeof(AttributeValue), &batch.values[first],
                        (end - first) * sizeof(AttributeValue));
            place = {slice.buffer, slice.offset};
        }
        bind_batch(ctx, batch, place);
        draw_run(ctx, run, stored ? &stored->draws[index] : nullptr);
    }
    ctx.set(ctx.legacy.varying_attributes, 0, Dirty::variant);
}

} // namespace tepui::gl
