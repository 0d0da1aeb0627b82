// The geometry shader that draws polygons as their edges or corners, where those depend on the polygon.
// It takes an aux::ListForm::faced_edges.
#include "gl/variant/writer.hpp"
#include "util/bits.hpp"

namespace tepui::gl {

void write_outline(nir::Builder& b, const VariantKey& key, const nir::ShaderInfo& vertex) {
    using nir::Value;
    constexpr unsigned provoking = 3;
    const unsigned corners = key.outline.has(Outline::points) ? 1 : 2;
    nir::ShaderInfo& info = b.shader().info;
    info.geometry = {nir::Primitive::lines_adjacency,
                     corners == 1 ? nir::Primitive::points : nir::Primitive::line_strip,
                     static_cast<uint16_t>(corners)};
    info.clip_distances = vertex.clip_distances;
    info.inputs = info.outputs = vertex.outputs;

    const auto position = [&](unsigned i) {
        return b.load_input(4, nir::varying_position, 0, b.imm_uint(i));
    };
    const auto term = [&](unsigned i) {
        const Value next = position((i + 1) % 3), last = position((i + 2) % 3);
        return b.fmul(position(i)[3], b.fsub(b.fmul(next[0], last[1]), b.fmul(next[1], last[0])));
    };
    const Value is_ccw = b.flt(b.imm_float(0), b.fadd(b.fadd(term(0), term(1)), term(2)));
    const Value is_front = key.outline.has(Outline::front_is_cw) ? b.inot(is_ccw) : is_ccw;
    b.begin_if(b.bcsel(is_front, b.imm_bool(key.outline.has(Outline::fronts)),
                       b.imm_bool(key.outline.has(Outline::backs))));
    for (unsigned corner = 0; corner < corners; ++corner) {
        for (const unsigned slot : SetBits(vertex.outputs_written)) {
            const nir::IoSlot& output = vertex.outputs[slot];
            Value value = b.load_input(std::bit_width(output.components), slot, 0,
                                       b.imm_uint(is_flat(output) ? provoking : corner));
            if (slot == varying_primitive_data && key.has(Emulate::polygon_facing))
                value = b.vec({b.channels(value, 0, 3), b.bcsel(is_front, b.imm_float(1), b.imm_float(0))});
            b.store_output(value, slot);
        }
        b.emit(nir::Instr(nir::Op::emit_vertex, {}, {}));
    }
    b.end_if();
}

} // namespace tepui::gl
