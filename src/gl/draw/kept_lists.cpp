#include "gl/draw/kept_lists.hpp"

#include "gl/context.hpp"

namespace tepui::gl {
namespace {

constexpr uint32_t shortest_sequence = 1 << 8, longest_sequence = 1 << 20;
// Lists don't know when their sources change or go, so all are forgotten at either limit.
constexpr size_t most_lists = 1 << 14, most_list_bytes = 64 << 20;

uint16_t list_shape(const Context& ctx) {
    const aux::PrimitiveList::Rules rules = list_rules(ctx);
    return ctx.fixed.patch_vertices << 5 | static_cast<int>(ctx.route.form) << 2 |
           rules.keeps_adjacency << 1 | static_cast<int>(rules.first_vertex_provokes);
}

} // namespace

uint64_t new_contents_serial() {
    static constinit std::atomic<uint64_t> last = 0;
    return ++last;
}

KeptLists::Kept::Kept(Context& ctx, const aux::PrimitiveList& given) {
    const aux::PrimitiveList& list = in_route_form(ctx, given);
    std::vector<uint16_t> narrow;
    if (std::ranges::max(list.vertices) < UINT16_MAX)
        narrow.assign(list.vertices.begin(), list.vertices.end());
    count = list.vertices.size();
    topology = list.topology();
    index_size = narrow.empty() ? sizeof(uint32_t) : sizeof(uint16_t);
    buffer = ctx.screen.create_buffer(size_t{count} * index_size, pipe::BufferAccess::rare);
    ctx.pipe.write_buffer(*buffer, 0, buffer->size,
                          narrow.empty() ? static_cast<const void*>(list.vertices.data()) : narrow.data());
}

void KeptLists::Kept::submit(Context& ctx, uint32_t indices, pipe::Draw draw) const {
    draw.topology = topology;
    draw.index_size = index_size;
    draw.primitive_restart = topology == pipe::Topology::line_strip;
    draw.count = indices;
    draw.indices = buffer.get();
    submit_draw(ctx, draw);
}

bool KeptLists::draw_in_order(Context& ctx, GLenum mode, uint32_t count, const pipe::Draw& draw) {
    const bool outlines = is_outline(ctx.route.form);
    if (mode < GL_TRIANGLES || mode > (outlines ? GL_QUAD_STRIP : GL_POLYGON) || count > longest_sequence ||
        works_on_pieces(ctx))
        return false;
    const auto kind = static_cast<aux::Mode>(mode);
    Sequence& sequence = sequences_[outlines][mode - GL_TRIANGLES];
    if (sequence.vertices < count || sequence.shape != list_shape(ctx)) [[unlikely]] {
        const uint32_t vertices = std::bit_ceil(std::max(count, shortest_sequence));
        aux::PrimitiveList list;
        list.add(std::array{aux::Primitive{static_cast<uint16_t>(mode), 0, vertices}}, list_rules(ctx));
        const Kept kept(ctx, list);
        sequence = {kept, vertices, static_cast<uint32_t>(kept.count / list.size()), list_shape(ctx)};
    }
    if (const uint32_t pieces = aux::piece_count(kind, count); pieces != 0)
        sequence.kept.submit(ctx, pieces * sequence.indices_per_piece, draw);
    return true;
}

bool KeptLists::draw_again(Context& ctx, ListSource source, const pipe::Draw& draw) {
    source.shape = list_shape(ctx);
    const auto found = works_on_pieces(ctx) ? lists_.end() : lists_.find(source);
    if (found == lists_.end() || !found->second.buffer)
        return false;
    found->second.submit(ctx, found->second.count, draw);
    return true;
}

void KeptLists::draw_and_note(Context& ctx, ListSource source, const aux::PrimitiveList& list,
                              const pipe::Draw& draw) {
    if (works_on_pieces(ctx) || list.size() == 0 ||
        std::span(list.vertices).size_bytes() > most_list_bytes / 2)
        return draw_list(ctx, list, draw);
    if (lists_.size() >= most_lists || bytes_ >= most_list_bytes) {
        lists_.clear();
        bytes_ = 0;
    }
    source.shape = list_shape(ctx);
    const auto [entry, is_new] = lists_.try_emplace(source);
    if (is_new)
        return draw_list(ctx, list, draw);
    const Kept& kept = entry.value() = Kept(ctx, list);
    bytes_ += kept.buffer->size;
    kept.submit(ctx, kept.count, draw);
}

} // namespace tepui::gl
