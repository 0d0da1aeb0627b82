// The fixed-function vertex stage, as a shader. Whatever isn't wanted is dead code.
#include "gl/variant/writer.hpp"
#include "util/bits.hpp"

namespace tepui::gl {
namespace {

using nir::Value;

class FixedVertexWriter {
public:
    FixedVertexWriter(nir::Builder& builder, VariantWriter& writer, uint64_t wanted)
        : b(builder), writer_(writer), key_(writer.key), wanted_(wanted) {}

    void write() {
        b.store_output(transform(StateValue::modelview_projection, attribute(attrib::position)),
                       nir::varying_position);
        if (key_.clip_planes != 0)
            b.store_output(eye(), nir::varying_clip_vertex);
        if (key_.has(Emulate::attenuated_points))
            b.store_output(point_size(), nir::varying_point_size);
        if (wants(nir::varying_fog))
            b.store_output(key_.has(Emulate::fog_coordinate) ? b.channel(attribute(attrib::fog), 0)
                                                             : b.fabs(b.channel(eye(), 2)),
                           nir::varying_fog);
        for (const unsigned unit : SetBits(wanted_ >> nir::varying_tex0 & low_bits(legacy_units)))
            b.store_output(texture_coords(unit), nir::varying_tex0 + unit);
        write_colors(0);
        if (key_.has(Emulate::two_sided_colors))
            write_colors(1);
    }

private:
    bool wants(unsigned slot) const { return (wanted_ >> slot & 1) != 0; }
    Value real(float value) { return b.imm_float(value); }
    Value xyz(Value vector) { return b.channels(vector, 0, 3); }
    Value attribute(unsigned which) { return writer_.attribute(b, which); }
    Value unit_length(Value vector) { return b.fmul(vector, b.frsq(b.fdot(vector, vector))); }

    // In the order in which GLSL multiplies, so that ftransform() agrees with it.
    Value transform(StateValue matrix, Value vector, unsigned index = 0) {
        const unsigned size = vector.components();
        const auto term = [&](unsigned i) {
            return b.fmul(writer_.state(b, matrix, index, 0, 4 * i, size), b.channel(vector, i));
        };
        Value sum = term(0);
        for (unsigned i = 1; i < size; ++i)
            sum = b.fadd(sum, term(i));
        return sum;
    }

    Value eye() { return transform(StateValue::modelview, attribute(attrib::position)); }

    Value normal() {
        const Value turned = transform(StateValue::normal_matrix, xyz(attribute(attrib::normal)));
        if (key_.has(Emulate::normalize))
            return unit_length(turned);
        return key_.has(Emulate::rescale_normal)
                   ? b.fmul(turned, writer_.state(b, StateValue::normal_scale, 0, 0, 0, 1))
                   : turned;
    }

    // 1 / (k0 + k1 d + k2 d^2).
    Value attenuation(Value distance, Value constant, Value linear, Value quadratic) {
        return b.frcp(b.ffma(b.ffma(quadratic, distance, linear), distance, constant));
    }

    Value point_size() {
        const Value sizes = writer_.state(b, StateValue::point),
                    terms = writer_.state(b, StateValue::point, 0, 0, 4, 3);
        const Value scale =
            attenuation(b.fsqrt(b.fdot(xyz(eye()), xyz(eye()))), terms[0], terms[1], terms[2]);
        return b.fmin(b.fmax(b.fmul(sizes[0], b.fsqrt(scale)), sizes[1]), sizes[2]);
    }

    Value reflection() {
        const Value incident = unit_length(xyz(eye()));
        return b.fsub(incident, b.fmul(normal(), b.fmul(real(2), b.fdot(normal(), incident))));
    }

    Value generate(Generator generator, unsigned unit, unsigned coord) {
        switch (generator) {
        case Generator::object:
            return b.fdot(writer_.state(b, StateValue::object_plane, unit, coord),
                          attribute(attrib::position));
        case Generator::eye: return b.fdot(writer_.state(b, StateValue::eye_plane, unit, coord), eye());
        case Generator::normal: return b.channel(normal(), coord);
        case Generator::reflection: return b.channel(reflection(), coord);
        case Generator::sphere: {
            const Value shifted = b.fadd(reflection(), b.vec({real(0), real(0), real(1)}));
            return b.ffma(b.channel(unit_length(shifted), coord), real(0.5F), real(0.5F));
        }
        default: return b.channel(attribute(attrib::tex_coord0 + unit), coord);
        }
    }

    Value texture_coords(unsigned unit) {
        std::array<Value, 4> coords;
        for (unsigned coord = 0; coord < 4; ++coord)
            coords[coord] = generate(key_.generators[unit][coord], unit, coord);
        return key_.texture_matrices >> unit & 1 ? transform(StateValue::texture_matrix, b.vec(coords), unit)
                                                 : b.vec(coords);
    }

    bool varies(unsigned face, MaterialPart part) const {
        return ((key_.color_materials | key_.varying_materials) >>
                    (material_attribute(face, part) - attrib::material0) &
                1) != 0;
    }

    Value material(unsigned face, MaterialPart part) {
        const unsigned which = material_attribute(face, part);
        if (key_.color_materials >> (which - attrib::material0) & 1)
            return attribute(attrib::color);
        const Value uniform = writer_.state(b, StateValue::material_part, static_cast<unsigned>(part), face);
        return varies(face, part) ? writer_.attribute(b, which, uniform) : uniform;
    }

    Value light(unsigned index, size_t member, unsigned components) {
        return writer_.state(b, StateValue::light_vector, index, member / 16, member % 16 / 4, components);
    }

    Value product(unsigned index, unsigned face, MaterialPart part) {
        const unsigned place = 4 * (static_cast<unsigned>(part) - 1);
        return varies(face, part) ? b.fmul(light(index, size_t{4} * place, 3), xyz(material(face, part)))
                                  : writer_.state(b, StateValue::light_product, index, face, place, 3);
    }

    // Zero to the power of zero is one here.
    Value power(Value base, Value exponent) {
        return b.bcsel(b.feq(exponent, real(0)), real(1), b.fpow(b.fmax(base, real(0)), exponent));
    }

    struct Incidence {
        Value direction, half_vector, strength;
    };

    Incidence incidence(unsigned index) {
        const Value position = light(index, offsetof(Light, position), 4);
        const bool is_positional = (key_.positional_lights >> index & 1) != 0;
        const Value path =
            is_positional ? b.fsub(b.fdiv(xyz(position), position[3]), xyz(eye())) : xyz(position);
        Incidence result = {unit_length(path), {}, real(1)};
        if (key_.has(Emulate::local_viewer))
            result.half_vector = unit_length(b.fsub(result.direction, unit_length(xyz(eye()))));
        else if (is_positional)
            result.half_vector = unit_length(b.fadd(result.direction, b.vec({real(0), real(0), real(1)})));
        else
            result.half_vector = light(index, offsetof(Light, half_vector), 3);
        const auto scalar = [&](size_t member, size_t i = 0) { return light(index, member + 4 * i, 1); };
        if (constexpr size_t terms = offsetof(Light, attenuation); key_.attenuated_lights >> index & 1)
            result.strength =
                attenuation(b.fsqrt(b.fdot(path, path)), scalar(terms), scalar(terms, 1), scalar(terms, 2));
        if (key_.spot_lights >> index & 1) {
            const Value cosine = b.fneg(
                b.fdot(result.direction, unit_length(light(index, offsetof(Light, spot_direction), 3))));
            result.strength =
                b.bcsel(b.flt(cosine, scalar(offsetof(Light, spot_cosine))), real(0),
                        b.fmul(result.strength, power(cosine, scalar(offsetof(Light, spot_exponent)))));
        }
        return result;
    }

    // The primary and the secondary colour.
    std::array<Value, 2> lit_colors(unsigned face) {
        using enum MaterialPart;
        const Value facing = face == 0 ? normal() : b.fneg(normal());
        Value color = varies(face, emission) || varies(face, ambient)
                          ? xyz(b.ffma(material(face, ambient), writer_.state(b, StateValue::light_model),
                                       material(face, emission)))
                          : writer_.state(b, StateValue::scene_color, 0, face, 0, 3);
        Value highlight = b.zero(3);
        for (const unsigned index : SetBits(key_.lights)) {
            const auto [direction, half_vector, strength] = incidence(index);
            const Value cosine = b.fdot(facing, direction);
            const Value shine = power(b.fdot(facing, half_vector), b.channel(material(face, shininess), 0));
            color = b.ffma(
                b.ffma(product(index, face, diffuse), b.fmax(cosine, real(0)), product(index, face, ambient)),
                strength, color);
            highlight = b.ffma(product(index, face, specular),
                               b.bcsel(b.flt(real(0), cosine), b.fmul(shine, strength), real(0)), highlight);
        }
        const Value alpha = b.channel(material(face, diffuse), 3);
        if (key_.has(Emulate::separate_specular))
            return {b.vec({color, alpha}), b.vec({highlight, real(1)})};
        return {b.vec({b.fadd(color, highlight), alpha}), b.vec({b.zero(3), real(1)})};
    }

    void write_colors(unsigned face) {
        for (const unsigned which : SetBits(wanted_ >> nir::varying_color0 & 3))
            b.store_output(key_.has(Emulate::lighting) ? lit_colors(face)[which]
                                                       : attribute(attrib::color + which),
                           nir::varying_color0 + 2 * face + which);
    }

    nir::Builder& b;
    VariantWriter& writer_;
    const VariantKey& key_;
    const uint64_t wanted_;
};

} // namespace

void write_fixed_vertex(nir::Builder& b, VariantWriter& writer, uint64_t wanted) {
    FixedVertexWriter(b, writer, wanted).write();
}

void write_window_vertex(nir::Builder& b, VariantWriter& writer, uint64_t wanted) {
    const auto pass = [&](unsigned attribute, unsigned slot) {
        if (slot == nir::varying_position || (wanted >> slot & 1) != 0)
            b.store_output(writer.attribute(b, attribute), slot);
    };
    pass(attrib::position, nir::varying_position);
    pass(attrib::color, nir::varying_color0);
    pass(attrib::secondary_color, nir::varying_color1);
    pass(attrib::fog, nir::varying_fog);
    pass(pixel_coord_attribute, varying_pixel_coord);
    pass(pixel_bits_attribute, varying_pixel_bits);
    b.shader().info.outputs[varying_pixel_bits].interpolation = nir::Interpolation::flat;
    for (unsigned unit = 0; unit < legacy_units; ++unit)
        pass(attrib::tex_coord0 + unit, nir::varying_tex0 + unit);
}

void write_default_control(nir::Builder& b, VariantWriter& writer, const nir::ShaderInfo& vertex) {
    nir::ShaderInfo& info = b.shader().info;
    info.tessellation.vertices = writer.key.last_patch_vertex + 1;
    info.clip_distances = vertex.clip_distances;
    const Value own = b.load_system_value(nir::SystemValue::invocation_id);
    for (const unsigned slot : SetBits(vertex.outputs_written)) {
        info.inputs[slot] = info.outputs[slot] = vertex.outputs[slot];
        b.store_output(b.load_input(std::bit_width(vertex.outputs[slot].components), slot, 0, own), slot);
    }
    b.io(nir::Op::store_patch, {}, nir::varying_outer_levels, 0, writer.state(b, StateValue::default_levels));
    b.io(nir::Op::store_patch, {}, nir::varying_inner_levels, 0,
         writer.state(b, StateValue::default_levels, 0, 0, 4, 2));
}

} // namespace tepui::gl
