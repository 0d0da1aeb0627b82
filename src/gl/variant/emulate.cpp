// What GL does just after the last vertex stage, and just before and after a fragment shader, done in those
// shaders.
#include "compiler/nir/output_replay.hpp"
#include "gl/texture/state.hpp"
#include "gl/variant/writer.hpp"
#include "util/bits.hpp"

namespace tepui::gl {
namespace {

using nir::SystemValue;
using nir::Value;

void flatten_colors(std::array<nir::IoSlot, nir::max_io_slots>& slots) {
    for (nir::IoSlot& color : std::span(slots).subspan(nir::varying_color0, 4)) {
        if (color.interpolation == nir::Interpolation::none)
            color.interpolation = nir::Interpolation::flat;
    }
}

class VertexEmulator : public nir::OutputReplay {
public:
    VertexEmulator(nir::Builder& builder, const nir::Function& function, VariantWriter& writer,
                   uint64_t wanted)
        : OutputReplay(builder, function), writer_(writer), key_(writer.key),
          kept_(wanted | low_bits(nir::varying_clip_vertex) | 1U << varying_edge_flag |
                1U << varying_primitive_data) {
        for (const nir::XfbOutput& captured : info.xfb)
            kept_ |= uint64_t{1} << captured.slot;
        if (key_.has(Emulate::flat_colors))
            flatten_colors(info.outputs);
    }

private:
    void leave_outputs() override {
        for (unsigned slot = nir::varying_color0; slot <= nir::varying_back_color1; ++slot) {
            if (has_output(slot) && !key_.has(Emulate::unclamped_colors))
                set_output(slot, b.fsat(output(slot)));
        }
        if (key_.clip_planes != 0)
            clip_to_planes();
        if (key_.has(Emulate::point_size))
            set_output(nir::varying_point_size, writer_.state(b, StateValue::point_size, 0, 0, 0, 1));
        if (key_.has(Emulate::whole_point_size))
            set_output(nir::varying_point_size,
                       b.fmax(b.fround_even(output(nir::varying_point_size)[0]), b.imm_float(1)));
        if (key_.has(Emulate::edge_flags))
            set_output(varying_edge_flag, b.channel(writer_.attribute(b, attrib::edge_flag), 0));
        if (key_.has(Emulate::primitive_data)) {
            const Value position = output(nir::varying_position);
            set_output(varying_primitive_data,
                       b.vec({position[0], position[1], position[3], b.imm_float(1)}));
        }
        for (const unsigned slot : SetBits(~kept_))
            drop_output(slot);
        store_outputs();
    }

    void clip_to_planes() {
        const Value vertex =
            output(has_output(nir::varying_clip_vertex) ? nir::varying_clip_vertex : nir::varying_position);
        std::vector<Value> distances;
        for (const unsigned plane : SetBits(key_.clip_planes))
            distances.push_back(b.fdot(vertex, writer_.state(b, StateValue::clip_plane, plane)));
        info.clip_distances = distances.size();
        for (size_t first = 0; first < distances.size(); first += 4)
            set_output(
                nir::varying_clip_distance0 + first / 4,
                b.vec(std::span(distances).subspan(first, std::min<size_t>(distances.size() - first, 4))));
    }

    VariantWriter& writer_;
    const VariantKey& key_;
    uint64_t kept_;
};

class FragmentEmulator : public nir::OutputReplay {
public:
    FragmentEmulator(nir::Builder& builder, const nir::Function& function, VariantWriter& writer)
        : OutputReplay(builder, function), writer_(writer), key_(writer.key) {
        for (const unsigned which : {0, 1})
            info.inputs[nir::varying_back_color0 + which] = info.inputs[nir::varying_color0 + which];
        if (key_.has(Emulate::flat_colors))
            flatten_colors(info.inputs);
    }

private:
    Value real(float value) { return b.imm_float(value); }

    void begin() override {
        if (key_.emulated.any({Emulate::pixel_colors, Emulate::pixel_depths})) {
            const uint8_t slot = writer_.add_sampler(
                {.kind = glsl::ValueKind::sampler, .shape = glsl::TextureShape::d2}, pixel_unit);
            pixel_ = b.texture(nir::Op::tex_lod, {.slot = slot, .kind = {.dim = nir::Dim::d2}},
                               {Value(), b.load_input(2, varying_pixel_coord), Value(), real(0)});
        }
        if (key_.has(Emulate::smooth_points)) {
            const Value place = b.fsub(b.load_system_value(SystemValue::point_coord), real(0.5F));
            const Value inside = b.fsub(real(0.5F), b.fsqrt(b.fdot(place, place)));
            coverage_ = b.fsat(b.fadd(b.fdiv(inside, b.fabs(b.ddx(b.channel(place, 0)))), real(0.5F)));
        }
        if (key_.has(Emulate::smooth_lines))
            coverage_ = line_coverage();
    }

    // Every fragment of a wide line gets the position of a point on its axis, which its neighbours' extend.
    Value line_coverage() {
        const Value clip = b.load_input(3, varying_primitive_data);
        const Value viewport = writer_.state(b, StateValue::viewport);
        const Value on_axis = b.ffma(b.fdiv(b.channels(clip, 0, 2), clip[2]), b.channels(viewport, 0, 2),
                                     b.channels(viewport, 2, 2));
        const Value by_x = b.ddx(on_axis), by_y = b.ddy(on_axis);
        const Value along = b.bcsel(b.flt(b.fdot(by_x, by_x), b.fdot(by_y, by_y)), by_y, by_x);
        const Value away = b.fsub(b.channels(b.load_system_value(SystemValue::frag_coord), 0, 2), on_axis);
        const Value distance = b.fmul(b.fsub(b.fmul(away[0], along[1]), b.fmul(away[1], along[0])),
                                      b.frsq(b.fdot(along, along)));
        const Value half_width = writer_.state(b, StateValue::half_line_width, 0, 0, 0, 1);
        const Value middle = b.fadd(distance, real(0.5F));
        return b.fsub(b.fsat(b.fadd(middle, half_width)), b.fsat(b.fsub(middle, half_width)));
    }

    Value faces_front() {
        return key_.has(Emulate::polygon_facing)
                   ? b.flt(real(0.5F), b.load_input(4, varying_primitive_data)[3])
                   : b.load_system_value(SystemValue::front_facing);
    }

    Value point_coord(Value given) {
        return key_.has(Emulate::upside_down_points) ? b.vec({given[0], b.fsub(real(1), given[1])}) : given;
    }

    // Nothing if it is left as it is.
    Value replaced_input(unsigned slot) {
        if (slot == nir::varying_color0 && key_.has(Emulate::pixel_colors))
            return pixel_;
        if ((slot == nir::varying_color0 || slot == nir::varying_color1) &&
            key_.has(Emulate::two_sided_colors))
            return b.bcsel(faces_front(), b.load_input(4, slot), b.load_input(4, slot + 2));
        if (slot - nir::varying_tex0 >= legacy_units ||
            (key_.sprite_coords >> (slot - nir::varying_tex0) & 1) == 0)
            return {};
        const Value given = point_coord(b.load_system_value(SystemValue::point_coord));
        const Value terms = writer_.state(b, StateValue::window_transform);
        return b.vec(
            {b.channel(given, 0), b.ffma(b.channel(given, 1), terms[2], terms[3]), real(0), real(1)});
    }

    Value instr(nir::Id id) override {
        const nir::Instr& old = source[id];
        if (const Value whole = old.op == nir::Op::load_input ? replaced_input(old.io.slot) : Value())
            return b.channels(whole, old.io.component, old.shape.components);
        const auto loads = [&](SystemValue value) {
            return old.op == nir::Op::load_system_value && SystemValue{old.io.slot} == value;
        };
        if (loads(SystemValue::front_facing))
            return faces_front();
        const Value value = OutputReplay::instr(id);
        return loads(SystemValue::point_coord) ? point_coord(value) : value;
    }

    void apply_stipple() {
        const Value place = b.load_system_value(SystemValue::frag_coord);
        const Value terms = writer_.state(b, StateValue::window_transform);
        const Value pixel =
            b.iand(b.f2u(b.vec({place[0], b.ffma(place[1], terms[0], terms[1])})), b.imm_uint(31));
        const Value y = b.channel(pixel, 1);
        // Arrays of uniforms have a stride of a whole vector.
        const Value rows =
            b.memory(nir::Op::load_uniform, 4,
                     {.base = writer_.variant.reads.offset_of(StateValue::polygon_stipple), .align_log2 = 4},
                     b.ishl(b.ushr(y, b.imm_uint(2)), b.imm_uint(4)));
        discard_unless_set(b.extract(rows, b.iand(y, b.imm_uint(3))), pixel[0]);
    }

    void apply_bitmap() {
        info.inputs[varying_pixel_bits].interpolation = nir::Interpolation::flat;
        const Value pixel = b.f2u(b.load_input(2, varying_pixel_coord)), y = pixel[1];
        const Value rows = b.f2u(b.extract(b.load_input(4, varying_pixel_bits), b.iand(y, b.imm_uint(3))));
        discard_unless_set(rows, b.iadd(pixel[0], b.ishl(b.ushr(y, b.imm_uint(2)), b.imm_uint(3))));
    }

    void discard_unless_set(Value word, Value bit) {
        b.discard(b.ieq(b.iand(b.ushr(word, bit), b.imm_uint(1)), b.imm_uint(0)));
    }

    void test_alpha(Value alpha) {
        const Value reference = writer_.state(b, StateValue::alpha_reference, 0, 0, 0, 1);
        const std::array rejections = {b.imm_bool(false),       b.flt(alpha, reference),
                                       b.feq(alpha, reference), b.fge(reference, alpha),
                                       b.flt(reference, alpha), b.fne(alpha, reference),
                                       b.fge(alpha, reference), b.imm_bool(true)};
        b.discard(rejections[key_.alpha_rejects]);
    }

    void leave_outputs() override {
        if (key_.has(Emulate::polygon_stipple))
            apply_stipple();
        if (key_.has(Emulate::pixel_bits))
            apply_bitmap();
        if (coverage_)
            b.discard(b.feq(coverage_, real(0)));
        for (unsigned slot = nir::result_color0; slot <= nir::result_dual_source; ++slot) {
            if (!has_output(slot) || info.outputs[slot].type != nir::BaseType::float32)
                continue;
            Value color = key_.has(Emulate::clamped_results) ? b.fsat(output(slot)) : output(slot);
            if (key_.signed_results >> slot % nir::result_dual_source & 1)
                color = b.fmin(b.fmax(color, real(-1)), real(1));
            Value alpha = coverage_ ? b.fmul(b.channel(color, 3), coverage_) : b.channel(color, 3);
            alpha = key_.has(Emulate::alpha_to_one) ? real(1) : alpha;
            if (slot == nir::result_color0 && key_.alpha_rejects != 0)
                test_alpha(alpha);
            set_output(slot, b.vec({b.channels(color, 0, 3), alpha}));
        }
        if (key_.has(Emulate::pixel_depths) && !has_output(nir::result_depth))
            set_output(nir::result_depth, b.channel(pixel_, 0));
        store_outputs();
    }

    VariantWriter& writer_;
    const VariantKey& key_;
    Value pixel_, coverage_;
};

} // namespace

void emulate_for_vertices(nir::Shader& shader, VariantWriter& writer, uint64_t wanted) {
    nir::rewrite_lowered<VertexEmulator>(shader, writer, wanted);
}

void emulate_for_fragments(nir::Shader& shader, VariantWriter& writer) {
    nir::rewrite_lowered<FragmentEmulator>(shader, writer);
}

} // namespace tepui::gl
