#include "gl/draw/kept_lists.hpp"

#include "gl/context.hpp"

namespace tepui::gl {
namespace {

constexpr uint32_t shortest_sequence = 1 << 8, longest_sequence = 1 << 20;

uint16_t list_shape(const Context& ctx) {
    const aux::PrimitiveList::Rules rules = list_rules(ctx);
    return ctx.fixed.patch_vertices << 5 | static_cast<int>(ctx.route.form) << 2 |
           rules.keeps_adjacency << 1 | static_cast<int>(rules.first_vertex_provokes);
}

} // namespace

KeptList::KeptList(Context& ctx, const aux::PrimitiveList& given) {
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

void KeptList::submit(Context& ctx, uint32_t indices, pipe::Draw draw) const {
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
        const KeptList kept(ctx, list);
        sequence = {kept, vertices, static_cast<uint32_t>(kept.count / list.size()), list_shape(ctx)};
    }
    if (const uint32_t pieces = aux::piece_count(kind, count); pieces != 0)
        sequence.kept.submit(ctx, pieces * sequence.indices_per_piece, draw);
    return true;
}

bool KeptLists::draw_again(Context& ctx, ListSource source, const pipe::Draw& draw) {
    source.shape = list_shape(ctx);
    const KeptList* kept = works_on_pieces(ctx) ? nullptr : lists_.find(source);
    if (kept)
        kept->submit(ctx, kept->count, draw);
    return kept != nullptr;
}

void KeptLists::draw_and_note(Context& ctx, ListSource source, const aux::PrimitiveList& list,
                              const pipe::Draw& draw) {
    constexpr size_t most_growth = 4; // from one form of a list to another
    source.shape = list_shape(ctx);
    if (works_on_pieces(ctx) || list.size() == 0 ||
        std::span(list.vertices).size_bytes() > lists_.largest_buffer / most_growth ||
        !lists_.note_work(source, 1, 1))
        return draw_list(ctx, list, draw);
    const KeptList& kept = lists_.keep(source, KeptList(ctx, list));
    kept.submit(ctx, kept.count, draw);
}

} // namespace tepui::gl
