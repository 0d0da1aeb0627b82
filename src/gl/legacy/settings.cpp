// The compatibility profile's smaller settings: fog, stipples, the alpha test and its own switches, and the
// queries that no other topic answers.
#include "gl/api/arguments.hpp"
#include "gl/legacy/evaluators.hpp"
#include "gl/legacy/legacy.hpp"
#include "gl/legacy/list.hpp"
#include "gl/pixel/transfer.hpp"
#include "gl/texture/target.hpp"

namespace tepui::gl {
namespace {

constexpr PixelType bitmap_type = {GL_COLOR_INDEX, GL_BITMAP};

// Calls `use` with the mask that a switch is in, and its bit there. False if there is no such switch.
template <class Use>
bool with_switch(Context& ctx, GLenum token, Use use) {
    if (!ctx.is_compatibility())
        return false;
    if (const std::optional<unsigned> map = map_index(token)) {
        use(ctx.legacy.evaluation.enabled, 1U << *map);
        return true;
    }
    const std::optional<TextureTarget> target = find_texture_target(ctx, token);
    const bool is_target = target && fixed_function_targets.has(*target);
    if (!is_target && token - GL_TEXTURE_GEN_S >= 4)
        return false;
    LegacyUnit* unit = active_legacy_unit(ctx);
    if (unit && is_target)
        use(unit->enabled_targets, TextureTargets(*target).bits());
    else if (unit)
        use(unit->generated_coords, 1U << (token - GL_TEXTURE_GEN_S));
    return true;
}

bool get_current_value(Context& ctx, GLenum pname, StateWriter& out) {
    const CurrentValues& current = ctx.vertex.current;
    const RasterPosition& raster = ctx.legacy.raster;
    const auto coords = [&] {
        return attrib::tex_coord0 + (active_legacy_unit(ctx) ? ctx.texture.active : 0);
    };
    switch (pname) {
    case GL_CURRENT_COLOR: return out.normalized(current[attrib::color].floats());
    case GL_CURRENT_SECONDARY_COLOR: return out.normalized(current[attrib::secondary_color].floats());
    case GL_CURRENT_NORMAL:
        return out.normalized(std::span<const float>(current[attrib::normal].floats().data(), 3));
    case GL_CURRENT_FOG_COORD: return out(current[attrib::fog].floats()[0]);
    case GL_CURRENT_INDEX: return out(current[attrib::index].floats()[0]);
    case GL_EDGE_FLAG: return out(current[attrib::edge_flag].floats()[0] != 0);
    case GL_CURRENT_TEXTURE_COORDS: return out.all(current[coords()].floats());
    case GL_CURRENT_RASTER_POSITION: return out.all(raster.window);
    case GL_CURRENT_RASTER_POSITION_VALID: return out(raster.is_valid);
    case GL_CURRENT_RASTER_COLOR: return out.normalized(raster.values[attrib::color].floats());
    case GL_CURRENT_RASTER_SECONDARY_COLOR:
        return out.normalized(raster.values[attrib::secondary_color].floats());
    case GL_CURRENT_RASTER_DISTANCE: return out(raster.values[attrib::fog].floats()[0]);
    case GL_CURRENT_RASTER_INDEX: return out(raster.values[attrib::index].floats()[0]);
    case GL_CURRENT_RASTER_TEXTURE_COORDS: return out.all(raster.values[coords()].floats());
    default: return false;
    }
}

bool get_list_state(const Context& ctx, GLenum pname, StateWriter& out) {
    const ListRecorder* recorder = ctx.recorder;
    switch (pname) {
    case GL_LIST_BASE: return out(ctx.legacy.list_base);
    case GL_LIST_INDEX: return out(recorder ? recorder->list->name : 0);
    case GL_LIST_MODE: return out(!recorder ? 0 : recorder->executes ? GL_COMPILE_AND_EXECUTE : GL_COMPILE);
    case GL_MAX_LIST_NESTING: return out(max_list_nesting);
    default: return false;
    }
}

} // namespace

void init_legacy_state(Context& ctx) {
    CurrentValues& current = ctx.vertex.current;
    current.fill(real_value(0));
    current[attrib::normal] = real_value(0, 0, 1);
    current[attrib::color] = real_value(1, 1, 1);
    current[attrib::index] = current[attrib::edge_flag] = real_value(1);
    for (const unsigned face : {0, 1}) {
        current[material_attribute(face, MaterialPart::ambient)] = real_value(0.2F, 0.2F, 0.2F);
        current[material_attribute(face, MaterialPart::diffuse)] = real_value(0.8F, 0.8F, 0.8F);
        current[material_attribute(face, MaterialPart::color_indexes)] = real_value(0, 1, 1);
    }
    ctx.legacy.raster.values = current;
    ctx.legacy.polygon_stipple.fill(~0U);
    ctx.legacy.clamp_fragment_color = ctx.is_compatibility() ? GL_FIXED_ONLY : GL_FALSE;
}

std::optional<bool> is_legacy_enabled(Context& ctx, GLenum token) {
    bool is_on = false;
    if (with_switch(ctx, token, [&](auto mask, unsigned bit) { is_on = (mask & bit) != 0; }))
        return is_on;
    return is_client_array_enabled(ctx, token);
}

bool set_legacy_enabled(Context& ctx, GLenum token, bool on) {
    const auto set = [&](auto& mask, unsigned bit) {
        ctx.set_after_batch(mask, on ? mask | bit : mask & ~bit, Dirty::variant);
    };
    return with_switch(ctx, token, set) || set_client_array_enabled(ctx, token, on);
}

bool get_legacy_state(Context& ctx, GLenum pname, StateWriter& out) {
    const LegacyState& state = ctx.legacy;
    switch (pname) {
    case GL_FOG_COLOR: return out.normalized(queried_color(ctx, state.fog.color));
    case GL_FOG_DENSITY: return out(state.fog.density);
    case GL_FOG_START: return out(state.fog.start);
    case GL_FOG_END: return out(state.fog.end);
    case GL_FOG_INDEX: return out(state.fog.index);
    case GL_FOG_MODE: return out(state.fog.mode);
    case GL_FOG_COORD_SRC: return out(state.fog.source);
    case GL_LINE_STIPPLE_PATTERN: return out(state.line_pattern);
    case GL_LINE_STIPPLE_REPEAT: return out(state.line_repeat);
    case GL_ALPHA_TEST_FUNC: return out(state.alpha_function);
    case GL_ALPHA_TEST_REF: return out.normalized(std::array{queried_color(ctx, {state.alpha_reference})[0]});
    case GL_CLAMP_FRAGMENT_COLOR: return out(state.clamp_fragment_color);
    case GL_ACCUM_CLEAR_VALUE: return out.normalized(state.clear_accum);
    case GL_INDEX_CLEAR_VALUE: return out(state.clear_index);
    case GL_INDEX_WRITEMASK: return out(static_cast<GLint>(state.index_mask));
    case GL_MAX_TEXTURE_UNITS:
    case GL_MAX_TEXTURE_COORDS: return out(legacy_units);
    case GL_RGBA_MODE: return out(true);
    case GL_INDEX_MODE:
    case GL_INDEX_BITS:
    case GL_AUX_BUFFERS: return out(0);
    default: return get_current_value(ctx, pname, out) || get_list_state(ctx, pname, out);
    }
}

void api::Fog(Context& ctx, GLenum pname, Setting value) {
    FogParameters& fog = ctx.legacy.fog;
    const GLenum token = value.token();
    if (pname == GL_FOG_MODE && (token == GL_LINEAR || token == GL_EXP || token == GL_EXP2))
        return ctx.set(fog.mode, token, Dirty::variant);
    if (pname == GL_FOG_COORD_SRC && (token == GL_FOG_COORD || token == GL_FRAGMENT_DEPTH))
        return ctx.set(fog.source, token, Dirty::variant);
    switch (value.suits(pname) ? pname : GL_NONE) {
    case GL_FOG_COLOR: return ctx.set(fog.color, value.color, Dirty::state_uniforms);
    case GL_FOG_START: return ctx.set(fog.start, value.real(), Dirty::state_uniforms);
    case GL_FOG_END: return ctx.set(fog.end, value.real(), Dirty::state_uniforms);
    case GL_FOG_INDEX: return ctx.set(fog.index, value.real(), {});
    case GL_FOG_DENSITY:
        return value.real() < 0 ? ctx.error(GL_INVALID_VALUE, "the density is negative")
                                : ctx.set(fog.density, value.real(), Dirty::state_uniforms);
    default: ctx.error(GL_INVALID_ENUM, "unknown parameter or value");
    }
}

void api::AlphaFunc(Context& ctx, GLenum func, GLfloat ref) {
    if (func < GL_NEVER || func > GL_ALWAYS)
        return ctx.error(GL_INVALID_ENUM, "unknown comparison");
    ctx.set_after_batch(ctx.legacy.alpha_function, func, Dirty::variant);
    ctx.set_after_batch(ctx.legacy.alpha_reference, ref, Dirty::state_uniforms);
}

void api::ClampColor(Context& ctx, GLenum target, GLenum clamp) {
    GLenum16* setting = target == GL_CLAMP_READ_COLOR       ? &ctx.fixed.clamp_read_color
                        : target == GL_CLAMP_VERTEX_COLOR   ? &ctx.legacy.lighting.clamp_vertex_color
                        : target == GL_CLAMP_FRAGMENT_COLOR ? &ctx.legacy.clamp_fragment_color
                                                            : nullptr;
    if (!setting || !ctx.knows(target) || (clamp > GL_TRUE && clamp != GL_FIXED_ONLY))
        return ctx.error(GL_INVALID_ENUM, "unknown target or value");
    ctx.set(*setting, clamp, {Dirty::variant, Dirty::state_uniforms, Dirty::blend_color});
}

void api::LineStipple(Context& ctx, GLint factor, GLushort pattern) {
    ctx.set(ctx.legacy.line_repeat, std::clamp(factor, 1, 256), Dirty::rasterizer);
    ctx.set(ctx.legacy.line_pattern, pattern, {Dirty::variant, Dirty::rasterizer});
}

void api::PolygonStipple(Context& ctx, const GLubyte* mask) {
    const auto source = unpack_source(ctx, bitmap_type, {32, 32}, false, mask);
    if (!source || source->bytes == 0)
        return;
    const std::vector<uint8_t> bits = unpack_bitmap(ctx, *source, {32, 32});
    ctx.legacy.polygon_stipple = {};
    for (unsigned i = 0; i < bits.size(); ++i)
        ctx.legacy.polygon_stipple[i / 4] |= uint32_t{bits[i]} << i % 4 * 8;
    ctx.dirty |= Dirty::state_uniforms;
}

void api::GetnPolygonStipple(Context& ctx, GLsizei bufSize, GLubyte* pattern) {
    std::vector<uint8_t> bits(size_t{32} * 32);
    for (unsigned i = 0; i < bits.size(); ++i)
        bits[i] = ctx.legacy.polygon_stipple[i / 32] >> i % 32 & 1;
    if (const auto destination =
            pack_destination(ctx, bitmap_type, {32, 32}, false, std::max(bufSize, 0), pattern))
        pack_bitmap(ctx, bits, {32, 32}, *destination);
}

void api::GetPolygonStipple(Context& ctx, GLubyte* mask) {
    GetnPolygonStipple(ctx, INT32_MAX, mask);
}

void api::ClearIndex(Context& ctx, GLfloat c) {
    ctx.legacy.clear_index = c;
}

void api::IndexMask(Context& ctx, GLuint mask) {
    ctx.legacy.index_mask = mask;
}

} // namespace tepui::gl
