// Copies client arrays, and whatever else the screen can't fetch, into stream memory for one draw.
#include "gl/draw/rewrite.hpp"

#include <new>

#include "gallium/auxiliary/index_rewrite.hpp"
#include "gl/context.hpp"
#include "gl/draw/kept_arrays.hpp"
#include "gl/draw/kept_lists.hpp"
#include "gl/legacy/cpu_vertices.hpp"
#include "gl/vertex/vertex_array.hpp"
#include "util/bits.hpp"

#include <numeric>

namespace tepui::gl {

namespace {

// Places within a range of elements, which are to be copied one after another. If none, the whole range is.
using Picks = std::span<const uint32_t>;

void lay_out_copy(pipe::VertexInput& input, unsigned index, const ConvertedFormat& converted,
                  const VertexBinding& binding) {
    input.layout.attributes[index] = {converted.format, static_cast<uint8_t>(index), 0};
    input.layout.steps[index] = {binding.stride ? converted.bytes : 0, binding.divisor};
}

// Gives the attribute a copy of its elements, in which element `origin` is number zero.
void stream_attribute(Context& ctx, unsigned index, ElementRange range, uint64_t origin, Picks picks = {}) {
    const VertexAttribute& attribute = ctx.vertex.array->feeding(index);
    const VertexBinding& binding = ctx.vertex.array->bindings[attribute.binding];
    const ConvertedFormat converted(attribute, ctx.caps);
    const uint32_t bytes = converted.bytes, stride = binding.stride ? bytes : 0;
    pipe::VertexInput& input = ctx.vertex.rewritten;
    lay_out_copy(input, index, converted, binding);
    input.buffers[index] = {};

    if (binding.buffer)
        ctx.route.kept_arrays->note_conversion(ctx, attribute, binding,
                                               picks.empty() ? range.count : picks.size());
    const aux::VertexSource source = attribute_source(ctx, attribute, binding, range);
    if (source.count == 0)
        return;
    const uint64_t gap = (range.first - origin) * stride;
    const uint64_t size = gap + uint64_t{picks.empty() ? source.count : picks.size()} * bytes;
    if (size > ctx.caps.max_buffer_size)
        throw std::bad_alloc();
    const pipe::StreamSlice slice = ctx.pipe.stream(size, 4);
    if (picks.empty())
        converted.convert(slice.data + gap, source);
    for (size_t i = 0; i < picks.size(); ++i) {
        const size_t element = std::min<size_t>(picks[i], source.count - 1);
        converted.convert(slice.data + i * bytes,
                          {source.format, source.data + element * source.stride, source.stride, 1});
    }
    input.buffers[index] = {slice.buffer, slice.offset};
}

// Gives the attribute its own binding to its buffer, in which element `origin` is number zero.
void keep_attribute(Context& ctx, unsigned index, uint64_t origin) {
    const pipe::VertexInput& original = ctx.vertex.array->input;
    const pipe::VertexAttribute& attribute = original.layout.attributes[index];
    const pipe::VertexStep& step = original.layout.steps[attribute.buffer];
    const pipe::VertexBuffer& buffer = original.buffers[attribute.buffer];
    const uint64_t offset = buffer.offset + origin * step.stride;

    pipe::VertexInput& input = ctx.vertex.rewritten;
    input.layout.attributes[index] = {attribute.format, static_cast<uint8_t>(index), attribute.offset};
    input.layout.steps[index] = step;
    input.buffers[index] = buffer.buffer && offset < buffer.buffer->size
                               ? pipe::VertexBuffer{buffer.buffer, static_cast<size_t>(offset)}
                               : pipe::VertexBuffer{};
}

// False, with nothing done, unless every array that the screen can't fetch has a copy.
bool use_kept_arrays(Context& ctx) {
    const VertexArray& array = *ctx.vertex.array;
    if (array.lacks_buffer())
        return false;
    std::array<pipe::VertexBuffer, pipe::max_vertex_attributes> copies;
    for (const unsigned i : SetBits(array.unfetchable & ctx.shaders.attributes)) {
        const VertexBinding& binding = array.bindings[array.feeding(i).binding];
        const auto copy = ctx.route.kept_arrays->find(ctx, array.feeding(i), binding);
        if (!copy)
            return false;
        copies[i] = *copy;
    }
    pipe::VertexInput& input = borrow_vertex_input(ctx);
    input.layout.enabled = array.slots & ctx.shaders.attributes;
    for (const unsigned i : SetBits(input.layout.enabled & ~array.unfetchable))
        keep_attribute(ctx, i, 0);
    for (const unsigned i : SetBits(input.layout.enabled & array.unfetchable)) {
        lay_out_copy(input, i, {array.feeding(i), ctx.caps}, array.bindings[array.feeding(i).binding]);
        input.buffers[i] = copies[i];
    }
    return true;
}

void stream_vertices(Context& ctx, ElementRange vertices, pipe::Draw& draw, Picks picks) {
    const VertexArray& array = *ctx.vertex.array;
    // Unless the shader would notice, renumber the vertices from the first one that is used.
    const bool can_renumber = !ctx.shaders.reads_vertex_id &&
                              int64_t{draw.base_vertex} - static_cast<int64_t>(vertices.first) >= INT32_MIN;
    const uint64_t origin = can_renumber || !picks.empty() ? vertices.first : 0;
    if (!picks.empty())
        draw.base_vertex = 0;
    else if (draw.index_size)
        draw.base_vertex = static_cast<int32_t>(draw.base_vertex - static_cast<int64_t>(origin));
    else
        draw.first -= static_cast<uint32_t>(origin);

    borrow_vertex_input(ctx).layout.enabled = array.slots & ctx.shaders.attributes;
    for (const unsigned i : SetBits(ctx.vertex.rewritten.layout.enabled)) {
        const uint32_t divisor = array.bindings[array.feeding(i).binding].divisor;
        if (!(array.unfetchable >> i & 1))
            keep_attribute(ctx, i, divisor ? 0 : origin);
        else if (divisor)
            stream_attribute(ctx, i, {0, (draw.instances - 1) / divisor + 1}, 0);
        else
            stream_attribute(ctx, i, vertices, origin, picks);
    }
}

// Where they are in a buffer, their data is left for the caller to read.
aux::Indices describe_indices(const Context& ctx, const DrawRequest& request) {
    aux::Indices indices = {static_cast<const std::byte*>(request.indices), request.count, request.index_size,
                            ctx.is_enabled(Capability::primitive_restart)};
    const uint32_t all_ones = UINT32_MAX >> (32 - 8 * indices.size);
    if (!indices.restart && ctx.is_enabled(Capability::restart_at_index)) {
        indices.restart = ctx.fixed.restart_index <= all_ones;
        indices.restart_index = ctx.fixed.restart_index < all_ones ? ctx.fixed.restart_index : UINT32_MAX;
    }
    if (const Buffer* buffer = ctx.vertex.array->indices.get()) {
        const size_t offset = std::min(reinterpret_cast<uintptr_t>(request.indices), buffer->size);
        indices.count = std::min<size_t>(indices.count, (buffer->size - offset) / indices.size);
    } else if (!indices.data) {
        indices.count = 0;
    }
    return indices;
}

// Fills in the draw's indices. If `must_read`, returns their values too.
aux::Indices provide_indices(Context& ctx, const DrawRequest& request, bool must_read, pipe::Draw& draw) {
    aux::Indices indices = describe_indices(ctx, request);
    const bool is_loop = request.mode == GL_LINE_LOOP;
    if (const Buffer* buffer = ctx.vertex.array->indices.get(); buffer && indices.count > 0) {
        const auto offset = reinterpret_cast<uintptr_t>(request.indices);
        const bool is_usable = !is_loop && offset % indices.size == 0 &&
                               (indices.size > 1 || ctx.caps.byte_indices) &&
                               (!indices.restart || ctx.caps.list_restart || !aux::is_list(draw.topology));
        if (must_read || !is_usable)
            indices = read_indices(ctx, request);
        if (is_usable) {
            draw.indices = buffer->storage.get();
            draw.index_size = indices.size;
            draw.primitive_restart = indices.restart;
            draw.first = static_cast<uint32_t>(offset / indices.size);
            draw.count = indices.count;
            return indices;
        }
    }
    if (indices.data && indices.count > 0)
        aux::stream_indices(ctx.pipe, ctx.caps, indices, is_loop, draw);
    return indices;
}

ElementRange indexed_vertices(const aux::Indices& indices, int32_t base_vertex) {
    const aux::IndexRange range = aux::index_range(indices);
    const int64_t first = std::max<int64_t>(int64_t{range.first} + base_vertex, 0);
    const int64_t last = int64_t{range.last} + base_vertex;
    return {static_cast<uint64_t>(first), static_cast<uint64_t>(std::max<int64_t>(last - first + 1, 0))};
}

// For a draw that uses few of the vertices in its range. Empty for others, or if they can't be renumbered.
std::vector<uint32_t> pick_vertices(const Context& ctx, const aux::Indices& indices, int32_t base_vertex,
                                    ElementRange vertices) {
    constexpr uint64_t copies_for_a_pick = 8;
    const VertexArray& array = *ctx.vertex.array;
    std::vector<uint32_t> picks;
    if (vertices.count <= indices.count * copies_for_a_pick || indices.restart || ctx.shaders.reads_vertex_id)
        return picks;
    for (const unsigned i : SetBits(array.slots & ctx.shaders.attributes & ~array.unfetchable)) {
        if (array.bindings[array.feeding(i).binding].divisor == 0)
            return picks;
    }
    aux::for_each_run(indices, [&](std::span<const uint32_t> run) { picks.assign(run.begin(), run.end()); });
    for (uint32_t& pick : picks)
        pick += base_vertex - vertices.first;
    return picks;
}

bool is_direct(const Context& ctx, const DrawRequest& request) {
    const aux::Indices indices = request.index_size ? describe_indices(ctx, request) : aux::Indices{};
    return (ctx.fast.direct_modes >> (request.mode == GL_LINE_LOOP ? GL_LINE_STRIP : request.mode) & 1) !=
               0 &&
           indices.restart_index == UINT32_MAX && !(indices.restart && request.mode >= GL_LINES_ADJACENCY);
}

// Nothing for indices that may differ next time.
std::optional<ListSource> source_of(const Context& ctx, const DrawRequest& request) {
    if (request.index_size == 0)
        return ListSource{.count = request.count, .mode = request.mode};
    Buffer* buffer = ctx.vertex.array->indices.get();
    const uint64_t contents = buffer ? buffer->contents_serial() : 0;
    if (contents == 0)
        return std::nullopt;
    const aux::Indices indices = describe_indices(ctx, request);
    return ListSource{contents,       std::bit_cast<uintptr_t>(request.indices),
                      indices.count,  indices.restart_index,
                      request.mode,   indices.size,
                      indices.restart};
}

aux::PrimitiveList& make_list(Context& ctx, const DrawRequest& request) {
    aux::PrimitiveList& list = ctx.route.list;
    const aux::PrimitiveList::Rules rules = list_rules(ctx);
    start_list(ctx, list, request.mode, rules);
    if (request.index_size)
        list.add(static_cast<aux::Mode>(request.mode), read_indices(ctx, request), rules);
    else
        list.add(std::array{aux::Primitive{static_cast<uint16_t>(request.mode), 0, request.count}}, rules);
    return list;
}

aux::Indices indices_of(const aux::PrimitiveList& list) {
    return {std::as_bytes(std::span(list.vertices)).data(), static_cast<uint32_t>(list.vertices.size()),
            sizeof(uint32_t)};
}

// False if it is left to the GPU.
bool select_on_cpu(Context& ctx, const DrawRequest& request) {
    const VertexArray& array = *ctx.vertex.array;
    const VertexAttribute& attribute = array.feeding(0);
    const VertexBinding& binding = array.bindings[attribute.binding];
    if (!only_selects(ctx) || (array.slots & 1) == 0 || binding.divisor != 0 || attribute.type.integer)
        return false;
    const aux::PrimitiveList& list = make_list(ctx, request);
    const aux::IndexRange range = aux::index_range(indices_of(list));
    const int64_t first = int64_t{range.first} + request.first_vertex;
    if (list.size() == 0 || first < 0)
        return true;
    const uint64_t count = uint64_t{range.last} - range.first + 1;
    const aux::VertexSource positions =
        attribute_source(ctx, attribute, binding, {static_cast<uint64_t>(first), count});
    if (positions.count == count)
        select_primitives(ctx, list, positions, range.first);
    return positions.count == count;
}

void draw_as_list(Context& ctx, const DrawRequest& request, bool streams_vertices) {
    if (aux::piece_count(static_cast<aux::Mode>(request.mode), request.count, ctx.fixed.patch_vertices) ==
            0 ||
        select_on_cpu(ctx, request))
        return;
    pipe::Draw draw = {
        .index_size = sizeof(uint32_t), .instances = request.instances, .base_vertex = request.first_vertex};
    KeptLists& kept = *ctx.route.kept_lists;
    if (request.index_size == 0) {
        if (std::exchange(streams_vertices, false))
            stream_vertices(ctx, {static_cast<uint32_t>(request.first_vertex), request.count}, draw, {});
        if (kept.draw_in_order(ctx, request.mode, request.count, draw))
            return;
    }
    const std::optional<ListSource> source = streams_vertices ? std::nullopt : source_of(ctx, request);
    if (source && kept.draw_again(ctx, *source, draw))
        return;
    aux::PrimitiveList& list = make_list(ctx, request);
    if (source)
        return kept.draw_and_note(ctx, *source, list, draw);
    if (streams_vertices && list.size() != 0) {
        const aux::Indices indices = indices_of(list);
        const ElementRange vertices = indexed_vertices(indices, draw.base_vertex);
        if (vertices.count == 0)
            return;
        const std::vector<uint32_t> picks = pick_vertices(ctx, indices, draw.base_vertex, vertices);
        if (!picks.empty())
            std::iota(list.vertices.begin(), list.vertices.end(), 0);
        stream_vertices(ctx, vertices, draw, picks);
    }
    draw_list(ctx, list, draw);
}

} // namespace

aux::VertexSource attribute_source(Context& ctx, const VertexAttribute& attribute,
                                   const VertexBinding& binding, ElementRange range) {
    aux::VertexSource source = {attribute.format, nullptr, binding.stride, 0};
    const uint64_t start = attribute.relative_offset + range.first * binding.stride;
    if (binding.client_memory) {
        source.data = binding.client_memory + start;
        source.count = range.count;
        return source;
    }
    const Buffer* buffer = binding.buffer.get();
    const size_t bytes = attribute.format.bytes();
    if (!buffer || !buffer->contains(binding.offset, start + bytes))
        return source;
    const size_t offset = binding.offset + start;
    source.count = binding.stride
                       ? std::min<uint64_t>(range.count, (buffer->size - offset - bytes) / binding.stride + 1)
                       : 1;
    source.data = ctx.pipe.read_buffer(*buffer->storage, offset, (source.count - 1) * binding.stride + bytes);
    return source;
}

aux::Indices read_indices(Context& ctx, const DrawRequest& request) {
    aux::Indices indices = describe_indices(ctx, request);
    if (const Buffer* buffer = ctx.vertex.array->indices.get(); buffer && indices.count > 0)
        indices.data = ctx.pipe.read_buffer(*buffer->storage, reinterpret_cast<uintptr_t>(request.indices),
                                            size_t{indices.count} * indices.size);
    return indices;
}

void rewrite_and_draw(Context& ctx, const DrawRequest& request) {
    const bool streams_vertices =
        (ctx.vertex.array->unfetchable & ctx.shaders.attributes) != 0 && !use_kept_arrays(ctx);
    if (!is_direct(ctx, request) || (request.mode == GL_LINE_LOOP && request.index_size != 0 &&
                                     !streams_vertices && source_of(ctx, request)))
        return draw_as_list(ctx, request, streams_vertices);
    pipe::Draw draw = {.topology = topology_of(request.mode), .instances = request.instances};
    ElementRange vertices = {static_cast<uint32_t>(request.first_vertex), request.count};
    std::vector<uint32_t> picks;
    if (request.index_size) {
        draw.base_vertex = request.first_vertex;
        const aux::Indices indices = provide_indices(ctx, request, streams_vertices, draw);
        if (streams_vertices && draw.count > 0) {
            vertices = indexed_vertices(indices, draw.base_vertex);
            picks = pick_vertices(ctx, indices, draw.base_vertex, vertices);
        }
        if (!picks.empty() && request.mode == GL_LINE_LOOP)
            picks.push_back(picks[0]);
        if (!picks.empty())
            draw = {.topology = draw.topology,
                    .count = static_cast<uint32_t>(picks.size()),
                    .instances = draw.instances};
    } else if (request.mode == GL_LINE_LOOP) {
        draw.base_vertex = request.first_vertex;
        aux::stream_indices(ctx.pipe, ctx.caps, {.count = request.count}, true, draw);
    } else {
        draw.first = request.first_vertex;
        draw.count = request.count;
    }
    if (draw.count == 0 || vertices.count == 0)
        return;
    if (streams_vertices)
        stream_vertices(ctx, vertices, draw, picks);
    submit_draw(ctx, draw);
}

} // namespace tepui::gl
