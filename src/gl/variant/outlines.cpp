// The geometry shader that draws polygons as their edges or corners, where those depend on the polygon.
// It takes an aux::ListForm::faced_edges, and does what draw/primitive_stages.cpp does on the CPU.
#include "gl/variant/writer.hpp"
#include "util/bits.hpp"

namespace tepui::gl {
namespace {

using nir::Value;

class OutlineWriter {
public:
    OutlineWriter(nir::Builder& builder, VariantWriter& writer, const nir::ShaderInfo& vertex)
        : b(builder), writer_(writer), key_(writer.key), vertex_(vertex) {}

    void write() {
        const uint16_t corners = has(Outline::points) ? 1 : 2;
        nir::ShaderInfo& info = b.shader().info;
        info.geometry = {nir::Primitive::lines_adjacency,
                         corners == 1 ? nir::Primitive::points : nir::Primitive::line_strip, corners};
        info.clip_distances = vertex_.clip_distances;
        info.inputs = info.outputs = vertex_.outputs;

        const Value front = is_front();
        Value is_shown = b.bcsel(front, b.imm_bool(has(Outline::fronts)), b.imm_bool(has(Outline::backs)));
        if (key_.has(Emulate::edge_flags))
            is_shown = b.iand(is_shown, b.fne(input(varying_edge_flag, 0), real(0)));
        b.begin_if(is_shown);
        const Value offset = has(Outline::offset) ? depth_offset() : Value();
        for (unsigned corner = 0; corner < corners; ++corner)
            emit_corner(corner, front, offset);
        b.end_if();
    }

private:
    bool has(Outline what) const { return key_.outline.has(what); }
    Value real(float value) { return b.imm_float(value); }
    Value position(unsigned corner) { return b.load_input(4, nir::varying_position, 0, b.imm_uint(corner)); }

    Value input(unsigned slot, unsigned corner) {
        return b.load_input(std::bit_width(vertex_.outputs[slot].components), slot, 0, b.imm_uint(corner));
    }

    Value cross(Value u, Value v) {
        const auto turned = [&](Value w) { return b.vec({w[1], w[2], w[0]}); };
        return turned(b.fsub(b.fmul(u, turned(v)), b.fmul(turned(u), v)));
    }

    Value is_front() {
        const auto flat = [&](unsigned i) { return b.vec({position(i)[0], position(i)[1], position(i)[3]}); };
        const Value is_ccw = b.flt(real(0), b.fdot(cross(flat(0), flat(1)), flat(2)));
        return has(Outline::front_is_cw) ? b.inot(is_ccw) : is_ccw;
    }

    Value depth_offset() {
        const auto projected = [&](unsigned i) {
            return b.fdiv(b.channels(position(i), 0, 3), position(i)[3]);
        };
        const Value normal =
            b.fabs(cross(b.fsub(projected(1), projected(0)), b.fsub(projected(2), projected(0))));
        const Value terms = writer_.state(b, StateValue::outline_offset);
        const Value slope =
            b.fdiv(b.fmax(b.fmul(normal[0], terms[0]), b.fmul(normal[1], terms[1])), normal[2]);
        return b.ffma(b.bcsel(b.flt(real(0), normal[2]), slope, real(0)), terms[2], terms[3]);
    }

    void emit_corner(unsigned corner, Value front, Value offset) {
        constexpr unsigned provoking = 3;
        for (const unsigned slot : SetBits(vertex_.outputs_written & ~(uint64_t{1} << varying_edge_flag))) {
            Value value = input(slot, is_flat(vertex_.outputs[slot]) ? provoking : corner);
            if (slot == nir::varying_position && offset) {
                const Value whole = position(corner);
                value = b.vec({whole[0], whole[1], b.ffma(offset, whole[3], whole[2]), whole[3]});
            }
            if (slot == varying_primitive_data && key_.has(Emulate::polygon_facing))
                value = b.vec({b.channels(value, 0, 3), b.bcsel(front, real(1), real(0))});
            b.store_output(value, slot);
        }
        b.emit(nir::Instr(nir::Op::emit_vertex, {}, {}));
    }

    nir::Builder& b;
    VariantWriter& writer_;
    const VariantKey& key_;
    const nir::ShaderInfo& vertex_;
};

} // namespace

void write_outline(nir::Builder& b, VariantWriter& writer, const nir::ShaderInfo& vertex) {
    OutlineWriter(b, writer, vertex).write();
}

} // namespace tepui::gl
