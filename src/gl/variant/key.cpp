// Works out the variant key.
#include "gl/draw/derive.hpp"
#include "gl/legacy/legacy.hpp"
#include "gl/program/assembly.hpp"
#include "gl/state/raster.hpp"
#include "gl/texture/derive.hpp"
#include "gl/texture/texture.hpp"
#include "gl/variant/route_choice.hpp"

namespace tepui::gl {
namespace {

using nir::Stage;

constexpr uint32_t color_slots = 3 << nir::varying_color0;

CombinerKey combiner_key(const Combiner& given, unsigned unit) {
    constexpr GLenum16 functions[] = {GL_REPLACE,     GL_MODULATE, GL_ADD,      GL_ADD_SIGNED,
                                      GL_INTERPOLATE, GL_SUBTRACT, GL_DOT3_RGB, GL_DOT3_RGBA};
    // The extension's two forms don't scale.
    const bool is_old = given.function == GL_DOT3_RGB_EXT || given.function == GL_DOT3_RGBA_EXT;
    const GLenum function = is_old ? given.function - GL_DOT3_RGB_EXT + GL_DOT3_RGB : given.function;
    CombinerKey key = {static_cast<CombinerKey::Function>(std::ranges::find(functions, function) - functions),
                       static_cast<uint8_t>(is_old ? 1 : given.scale)};
    for (unsigned i = 0; i < (function == GL_REPLACE ? 1 : function == GL_INTERPOLATE ? 3 : 2); ++i) {
        const GLenum source = given.sources[i];
        key.sources[i] = source == GL_TEXTURE         ? unit
                         : source == GL_PREVIOUS      ? +CombinerKey::previous
                         : source == GL_PRIMARY_COLOR ? +CombinerKey::primary
                         : source == GL_CONSTANT      ? +CombinerKey::constant
                                                      : source - GL_TEXTURE0;
        key.operands[i] = given.operands[i] - GL_SRC_COLOR;
    }
    return key;
}

// The older modes as combiners. They leave alone what the texture's format lacks.
std::array<Combiner, 2> combiners_of(const LegacyUnit& unit, GLenum base_format) {
    if (unit.mode == GL_COMBINE)
        return unit.combiners;
    const auto simple = [](GLenum16 function, GLenum16 operand, GLenum16 first = GL_TEXTURE) {
        return Combiner{function, {first, GL_PREVIOUS, GL_TEXTURE}, {operand, operand, operand}};
    };
    const auto function = [&](GLenum16 mode, GLenum16 operand) {
        return mode == GL_BLEND ? simple(GL_INTERPOLATE, operand, GL_CONSTANT) : simple(mode, operand);
    };
    const bool is_intensity = base_format == GL_INTENSITY;
    const bool has_alpha = is_intensity || base_format == GL_ALPHA || base_format == GL_LUMINANCE_ALPHA ||
                           base_format == GL_RGBA;
    Combiner color = simple(GL_REPLACE, GL_SRC_COLOR, GL_PREVIOUS),
             alpha = simple(GL_REPLACE, GL_SRC_ALPHA, GL_PREVIOUS);
    if (unit.mode == GL_DECAL && base_format == GL_RGBA)
        color = {GL_INTERPOLATE,
                 {GL_TEXTURE, GL_PREVIOUS, GL_TEXTURE},
                 {GL_SRC_COLOR, GL_SRC_COLOR, GL_SRC_ALPHA}};
    else if (unit.mode == GL_DECAL &&
             (base_format == GL_RGB || base_format == GL_RG || base_format == GL_RED))
        color = simple(GL_REPLACE, GL_SRC_COLOR);
    else if (unit.mode != GL_DECAL && base_format != GL_ALPHA)
        color = function(unit.mode, GL_SRC_COLOR);
    if (unit.mode != GL_DECAL && has_alpha)
        alpha = function(unit.mode == GL_REPLACE || is_intensity ? unit.mode : GL_MODULATE, GL_SRC_ALPHA);
    return {color, alpha};
}

Generator generator_of(GLenum mode) {
    constexpr GLenum16 modes[] = {GL_NONE,       GL_OBJECT_LINEAR, GL_EYE_LINEAR,
                                  GL_SPHERE_MAP, GL_NORMAL_MAP,    GL_REFLECTION_MAP};
    return static_cast<Generator>(std::ranges::find(modes, mode) - modes);
}

unsigned depth_channels(GLenum mode) {
    return mode == GL_ALPHA       ? 0b1000
           : mode == GL_INTENSITY ? 0b1111
           : mode == GL_RED       ? 0b0001
                                  : luminance_channels;
}

const SamplerState& sampling_state(const TextureUnit& unit, const Texture& texture) {
    return unit.sampler ? unit.sampler->state : texture.sampler;
}

bool is_usable(const Texture::Sampling& sampling, Demands demands) {
    return sampling.meets.contains((demands - tailoring_demands - Demand::filtering) | Demand::floats);
}

// All that the key takes from a fixed-function unit's texture, in the usual cases. Zero in the others.
uint64_t texture_summary(Context& ctx, unsigned index) {
    const unsigned targets = ctx.legacy.units[index].enabled_targets;
    if (!std::has_single_bit(targets) || ctx.texture.has_met_unfilterable)
        return 0;
    const TextureUnit& unit = ctx.texture.units[index];
    Texture& texture = *unit.textures[std::countr_zero(targets)];
    const SamplerState& state = sampling_state(unit, texture);
    const Texture::Sampling& sampling = texture.settle(ctx);
    return is_usable(sampling, state.demands()) && !state.demands().has(Demand::comparison)
               ? uint64_t{sampling.base_format} << 8 | state.clamped_axes()
               : 0;
}

class KeyMaker {
public:
    explicit KeyMaker(Context& ctx)
        : ctx_(ctx), route_(ctx.route), legacy_(ctx.legacy), is_legacy_(ctx.is_compatibility()) {
        for (const Installation* installed : installations_in_use(ctx)) {
            if (!installed)
                break;
            add_part(*installed);
        }
    }

    void run() {
        if (ctx_.program_work == Work::draw)
            describe_draw();
        ctx_.set(ctx_.program.variant_key, key_, Dirty::program);
        DirtyMask& groups = ctx_.program.variant_groups = {Dirty::program, Dirty::feedback};
        groups.set(Dirty::blend, ctx_.target.unblendable != 0);
        groups.set({Dirty::textures, Dirty::images}, reads_textures_);
        const bool has_only_units = key_.has(Emulate::fixed_fragment) && facts_.stages == 0;
        ctx_.program.keyed_units = has_only_units ? enabled_units_ : 0;
        for (const unsigned unit : SetBits(ctx_.program.keyed_units))
            ctx_.program.texture_summaries[unit] = texture_summary(ctx_, unit);
        groups.set({Dirty::vertex_array, Dirty::rasterizer}, route_.watches_edge_flag);
    }

private:
    void describe_draw() {
        const bool draws_pixels = route_.pixels != PixelSource::none;
        set(Emulate::window_space, draws_pixels);
        set(Emulate::pixel_colors, route_.pixels == PixelSource::colors);
        set(Emulate::pixel_depths, route_.pixels == PixelSource::depths);
        set(Emulate::pixel_bits, route_.pixels == PixelSource::bitmap);
        if (is_legacy_ && !facts_.has(Stage::fragment))
            describe_fixed_fragment();
        if (is_legacy_ && !facts_.has(Stage::vertex) && !draws_pixels)
            describe_fixed_vertex();
        if (is_legacy_)
            describe_legacy();
        set(Emulate::alpha_to_one, on(Capability::sample_alpha_to_one) && multisamples(ctx_) &&
                                       !ctx_.target.has_integer_alpha &&
                                       !on(Capability::sample_alpha_to_coverage));
        for (const unsigned target : SetBits(ctx_.target.unblendable))
            key_.signed_results |= ctx_.fixed.blend[target].enabled << target;
        if (!draws_pixels)
            return choose_route(ctx_, facts_, reads_state_, key_);
        route_.direct_corners = 1 << 3;
        route_.geometry_input = route_.geometry_output = route_.tessellated_corners = 0;
        route_.is_staged = route_.pipe_outlines = route_.pipe_stipples = false;
        route_.form = {};
    }

    bool on(Capability capability) const { return ctx_.is_enabled(capability); }
    void set(Emulate what, bool wanted = true) { key_.emulated.set(what, wanted); }

    void add_part(const Installation& installed) {
        const glsl::ProgramFacts& facts = installed.executable->reflection.facts;
        facts_.stages |= facts.stages;
        if (facts.makes_vertices()) {
            facts_.builtin_outputs = facts.builtin_outputs;
            facts_.geometry = facts.geometry;
        }
        if (facts.has(Stage::tess_eval))
            facts_.tessellation = facts.tessellation;
        facts_.builtin_inputs |= facts.builtin_inputs;
        facts_.has_flat_inputs |= facts.has_flat_inputs;
        facts_.varying_vectors = std::max(facts_.varying_vectors, facts.varying_vectors);
        facts_.reads_facing |= facts.reads_facing;
        facts_.reads_vertex_id |= facts.reads_vertex_id;
        reads_state_ |= !installed.executable->reflection.state.empty();
        for (const UnitSlot& slot : installed.values.samplers)
            add_sampler(target_read_by(slot.type), slot.unit, slot.type.shadow);
        for (const UnitSlot& slot : installed.values.images) {
            uint8_t& entry = key_.images[image_count_++ % key_.images.size()];
            if (slot.type.shape == glsl::TextureShape::buffer)
                entry = note_buffer(buffer_image(ctx_, slot.unit));
        }
    }

    uint8_t note_buffer(const BufferTexels& buffer) {
        ctx_.dirty |= {Dirty::storage_buffers, Dirty::state_uniforms};
        reads_textures_ = true;
        return buffer.format - internal_formats().data() + 1;
    }

    void add_sampler(TextureTarget target, unsigned unit_index, bool compares = false) {
        const TextureUnit& unit = ctx_.texture.units[unit_index];
        Texture& texture = *unit.textures[static_cast<size_t>(target)];
        const SamplerState& state = sampling_state(unit, texture);
        uint8_t& entry = key_.samplers[sampler_count_++ % key_.samplers.size()];
        if (target == TextureTarget::buffer) {
            entry = note_buffer(texture.buffer);
        } else if (is_legacy_ && !cube_targets.has(target)) {
            entry = state.clamped_axes() & low_bits(axis_count(target));
            entry |= compares ? (depth_channels(depth_mode_of(ctx_, texture)) ^ luminance_channels) << 4 : 0;
            reads_textures_ |= compares || ctx_.texture.has_met_clamp;
        }
        if (ctx_.texture.has_met_unfilterable && axis_count(target) <= 2 &&
            !(cube_targets | multisample_targets | TextureTarget::buffer).has(target)) {
            const pipe::SamplerDescription& wanted = state.values().pipe;
            const Demands meets = texture.settle(ctx_).meets;
            if (std::min(wanted.min_filter, wanted.mag_filter) == pipe::Filter::linear &&
                wanted.mip_filter == pipe::MipFilter::none &&
                (state.demands() - meets).has(Demand::filtering) && meets.has(Demand::floats))
                entry |= filtered_by_shader;
            reads_textures_ = true;
        }
    }

    // A unit whose first choice of texture is incomplete tries its next.
    void describe_unit(unsigned index) {
        using enum TextureTarget;
        const LegacyUnit& unit = legacy_.units[index];
        const TextureUnit& bound = ctx_.texture.units[index];
        for (const TextureTarget target : {cube, d3, rectangle, d2, d1}) {
            if (!TextureTargets::from_bits(unit.enabled_targets).has(target))
                continue;
            Texture& texture = *bound.textures[static_cast<size_t>(target)];
            const Texture::Sampling& sampling = texture.settle(ctx_);
            const Demands demands = sampling_state(bound, texture).demands();
            if (!is_usable(sampling, demands))
                continue;
            UnitKey& key = key_.units[index];
            key.target = static_cast<uint8_t>(target) + 1;
            key.compares = demands.has(Demand::comparison) && sampling.meets.has(Demand::shadow);
            key.swizzle = key.compares ? sampling.view->description.swizzle : pipe::Swizzles{};
            const auto [color, alpha] = combiners_of(unit, sampling.base_format);
            key.combiners = {combiner_key(color, index), combiner_key(alpha, index)};
            facts_.builtin_inputs |= 1U << (nir::varying_tex0 + index);
            return add_sampler(target, index);
        }
    }

    void describe_fixed_fragment() {
        set(Emulate::fixed_fragment);
        facts_.builtin_inputs = color_slots;
        for (unsigned index = 0; index < legacy_units; ++index) {
            if (legacy_.units[index].enabled_targets != 0) {
                reads_textures_ = true;
                enabled_units_ |= 1U << index;
                describe_unit(index);
            }
        }
        const bool is_lit = on(Capability::lighting) && !facts_.has(Stage::vertex);
        set(Emulate::color_sum, is_lit ? legacy_.lighting.color_control == GL_SEPARATE_SPECULAR_COLOR
                                       : on(Capability::color_sum));
        set(Emulate::clamped_environments, clamps(ctx_, legacy_.clamp_fragment_color));
        if (on(Capability::fog)) {
            const GLenum mode = legacy_.fog.mode;
            key_.fog = mode == GL_LINEAR ? FogMode::linear
                       : mode == GL_EXP  ? FogMode::exponential
                                         : FogMode::squared;
        }
    }

    void describe_lighting() {
        const Lighting& lighting = legacy_.lighting;
        set(Emulate::lighting);
        set(Emulate::local_viewer, lighting.local_viewer);
        set(Emulate::separate_specular, lighting.color_control == GL_SEPARATE_SPECULAR_COLOR);
        key_.color_materials = color_materials(ctx_);
        key_.varying_materials = legacy_.varying_attributes >> attrib::material0;
        key_.lights = enabled_lights(ctx_.fixed);
        for (const unsigned index : SetBits(key_.lights)) {
            const Light& light = lighting.lights[index];
            const bool is_positional = light.position[3] != 0;
            key_.positional_lights |= is_positional << index;
            key_.spot_lights |= (light.spot_cutoff != 180) << index;
            key_.attenuated_lights |= (is_positional && light.attenuation != Light().attenuation) << index;
        }
    }

    void describe_fixed_vertex() {
        set(Emulate::fixed_vertex);
        facts_.builtin_outputs = facts_.makes_primitives() ? facts_.builtin_outputs : color_slots;
        if (on(Capability::lighting))
            describe_lighting();
        set(Emulate::normalize, on(Capability::normalize));
        set(Emulate::rescale_normal, on(Capability::rescale_normal));
        set(Emulate::fog_coordinate, legacy_.fog.source == GL_FOG_COORD);
        const uint32_t wanted =
            legacy_.reporting.mode == GL_RENDER ? facts_.builtin_inputs >> nir::varying_tex0 : 0xff;
        for (const unsigned index : SetBits(wanted)) {
            const LegacyUnit& unit = legacy_.units[index];
            key_.texture_matrices |= (legacy_.texture_matrices[index].top != Matrix()) << index;
            for (const unsigned coord : SetBits(unit.generated_coords))
                key_.generators[index][coord] = generator_of(unit.generators[coord].mode);
        }
    }

    void describe_legacy() {
        if (on(Capability::alpha_test))
            key_.alpha_rejects = GL_ALWAYS - legacy_.alpha_function;
        const bool clamps_results = clamps(ctx_, legacy_.clamp_fragment_color);
        set(Emulate::clamped_results,
            clamps_results && (ctx_.target.has_wide_colors || key_.alpha_rejects != 0));
        if (key_.has(Emulate::window_space))
            return;
        const bool reads_colors = (facts_.builtin_inputs & color_slots) != 0;
        set(Emulate::unclamped_colors, !clamps(ctx_, legacy_.lighting.clamp_vertex_color));
        set(Emulate::flat_colors, reads_colors && legacy_.lighting.shade_model == GL_FLAT);
        set(Emulate::two_sided_colors,
            reads_colors &&
                (facts_.has(Stage::vertex) ? on(Capability::vertex_program_two_side)
                                           : on(Capability::lighting) && legacy_.lighting.two_sided));
        if ((facts_.builtin_outputs >> nir::varying_clip_distance0 & 1) == 0)
            key_.clip_planes = enabled_clip_planes(ctx_.fixed);
    }

    Context& ctx_;
    Route& route_;
    const LegacyState& legacy_;
    const bool is_legacy_;
    VariantKey key_ = {};
    glsl::ProgramFacts facts_; // of all the stages together
    unsigned sampler_count_ = 0, image_count_ = 0;
    bool reads_textures_ = false;
    bool reads_state_ = false;
    uint8_t enabled_units_ = 0;
};

} // namespace

bool may_change_variant(Context& ctx, DirtyMask groups) {
    const ProgramState& state = ctx.program;
    if (state.keyed_units == 0 || groups != Dirty::textures || ctx.dirty.has(Dirty::variant))
        return true;
    for (const unsigned unit : SetBits(state.keyed_units)) {
        if (state.texture_summaries[unit] == 0 || texture_summary(ctx, unit) != state.texture_summaries[unit])
            return true;
    }
    return false;
}

void derive_variant(Context& ctx) {
    if (ctx.is_desktop())
        KeyMaker(ctx).run();
}

} // namespace tepui::gl
