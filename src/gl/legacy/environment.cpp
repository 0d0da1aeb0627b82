// What each fixed-function texture unit has: its environment, and the generators of its coordinates.
#include "gl/api/arguments.hpp"
#include "gl/legacy/legacy.hpp"

namespace tepui::gl {
namespace {

bool is_among(GLenum token, std::initializer_list<GLenum> tokens) {
    return std::ranges::count(tokens, token) != 0;
}

// Null unless the parameter's value is a token.
GLenum16* environment_token(LegacyUnit& unit, GLenum pname) {
    if (pname == GL_TEXTURE_ENV_MODE)
        return &unit.mode;
    if (pname == GL_COMBINE_RGB || pname == GL_COMBINE_ALPHA)
        return &unit.combiners[pname - GL_COMBINE_RGB].function;
    // Sources and then operands, each for the colour and then for the alpha, eight apart.
    const unsigned place = pname - GL_SRC0_RGB;
    if (place >= 32 || place % 8 >= 3)
        return nullptr;
    Combiner& combiner = unit.combiners[place / 8 % 2];
    return &(place < 16 ? combiner.sources : combiner.operands)[place % 8];
}

bool suits_environment(GLenum pname, GLenum token) {
    if (pname == GL_TEXTURE_ENV_MODE)
        return is_among(token, {GL_REPLACE, GL_MODULATE, GL_DECAL, GL_BLEND, GL_ADD, GL_COMBINE});
    if (pname == GL_COMBINE_RGB || pname == GL_COMBINE_ALPHA)
        return is_among(token,
                        {GL_REPLACE, GL_MODULATE, GL_ADD, GL_ADD_SIGNED, GL_INTERPOLATE, GL_SUBTRACT}) ||
               (pname == GL_COMBINE_RGB &&
                is_among(token, {GL_DOT3_RGB, GL_DOT3_RGBA, GL_DOT3_RGB_EXT, GL_DOT3_RGBA_EXT}));
    if (pname < GL_OPERAND0_RGB)
        return is_among(token, {GL_TEXTURE, GL_CONSTANT, GL_PRIMARY_COLOR, GL_PREVIOUS}) ||
               token - GL_TEXTURE0 < legacy_units;
    return token >= (pname < GL_OPERAND0_ALPHA ? GL_SRC_COLOR : GL_SRC_ALPHA) &&
           token <= GL_ONE_MINUS_SRC_ALPHA;
}

void set_environment(Context& ctx, LegacyUnit& unit, GLenum pname, const Setting& value) {
    if (GLenum16* token = environment_token(unit, pname); token && suits_environment(pname, value.token())) {
        ctx.set(*token, value.token(), Dirty::variant);
    } else if (pname == GL_TEXTURE_ENV_COLOR && value.is_vector != 0) {
        ctx.set(unit.color, value.color, Dirty::state_uniforms);
    } else if (pname != GL_RGB_SCALE && pname != GL_ALPHA_SCALE) {
        ctx.error(GL_INVALID_ENUM, "unknown parameter or value");
    } else if (value.real() == 1 || value.real() == 2 || value.real() == 4) {
        ctx.set(unit.combiners[pname == GL_ALPHA_SCALE].scale, value.token(), Dirty::variant);
    } else {
        ctx.error(GL_INVALID_VALUE, "the scale must be 1, 2 or 4");
    }
}

TexCoordGenerator* find_generator(Context& ctx, GLenum coord) {
    LegacyUnit* unit = active_legacy_unit(ctx);
    if (unit && coord - GL_S >= 4)
        return ctx.fail(GL_INVALID_ENUM, "unknown coordinate");
    return unit ? &unit->generators[coord - GL_S] : nullptr;
}

// The last coordinate that a mode can generate; GL_NONE for an unknown one.
GLenum last_generated(GLenum mode) {
    switch (mode) {
    case GL_OBJECT_LINEAR:
    case GL_EYE_LINEAR: return GL_Q;
    case GL_NORMAL_MAP:
    case GL_REFLECTION_MAP: return GL_R;
    case GL_SPHERE_MAP: return GL_T;
    default: return GL_NONE;
    }
}

} // namespace

LegacyUnit* active_legacy_unit(Context& ctx) {
    if (ctx.texture.active >= legacy_units)
        return ctx.fail(GL_INVALID_OPERATION,
                        "the active unit is beyond those of the fixed-function pipeline");
    return &ctx.legacy.units[ctx.texture.active];
}

// Programs reset the environment of every unit that shaders have, so those beyond the first take it and drop
// it.
void api::TexEnv(Context& ctx, GLenum target, GLenum pname, Setting value) {
    LegacyUnit unused;
    if (target == GL_TEXTURE_ENV) {
        set_environment(ctx,
                        ctx.texture.active < legacy_units ? ctx.legacy.units[ctx.texture.active] : unused,
                        pname, value);
    } else if (target == GL_TEXTURE_FILTER_CONTROL && pname == GL_TEXTURE_LOD_BIAS) {
        ctx.set(ctx.texture.units[ctx.texture.active].lod_bias, value.real(), Dirty::textures);
    } else if (target != GL_POINT_SPRITE || pname != GL_COORD_REPLACE) {
        ctx.error(GL_INVALID_ENUM, "unknown target or parameter");
    } else if (value.token() > GL_TRUE) {
        ctx.error(GL_INVALID_VALUE, "the value is neither GL_FALSE nor GL_TRUE");
    } else if (LegacyUnit* unit = active_legacy_unit(ctx)) {
        ctx.set(unit->replaces_coords, value.token() == GL_TRUE, Dirty::variant);
    }
}

void api::GetTexEnv(Context& ctx, GLenum target, GLenum pname, StateWriter out) {
    LegacyUnit unit = ctx.texture.active < legacy_units ? ctx.legacy.units[ctx.texture.active] : LegacyUnit();
    const GLenum parameter = target == GL_TEXTURE_ENV ? pname : GL_NONE;
    if (const GLenum16* token = environment_token(unit, parameter))
        out(*token);
    else if (parameter == GL_TEXTURE_ENV_COLOR)
        out.normalized(queried_color(ctx, unit.color));
    else if (parameter == GL_RGB_SCALE || parameter == GL_ALPHA_SCALE)
        out(unit.combiners[parameter == GL_ALPHA_SCALE].scale);
    else if (target == GL_TEXTURE_FILTER_CONTROL && pname == GL_TEXTURE_LOD_BIAS)
        out(ctx.texture.units[ctx.texture.active].lod_bias);
    else if (target != GL_POINT_SPRITE || pname != GL_COORD_REPLACE)
        ctx.error(GL_INVALID_ENUM, "unknown target or parameter");
    else if (active_legacy_unit(ctx))
        out(unit.replaces_coords);
}

void api::TexGen(Context& ctx, GLenum coord, GLenum pname, Setting value) {
    TexCoordGenerator* generator = find_generator(ctx, coord);
    if (!generator)
        return;
    if (pname == GL_TEXTURE_GEN_MODE && coord <= last_generated(value.token()))
        ctx.set(generator->mode, value.token(), Dirty::variant);
    else if (pname == GL_OBJECT_PLANE && value.is_vector != 0)
        ctx.set(generator->object_plane, value.values, Dirty::state_uniforms);
    else if (pname == GL_EYE_PLANE && value.is_vector != 0)
        ctx.set(generator->eye_plane, ctx.legacy.modelview.top.move_plane(value.values),
                Dirty::state_uniforms);
    else
        ctx.error(GL_INVALID_ENUM, "unknown parameter, or a mode that can't make this coordinate");
}

void api::GetTexGen(Context& ctx, GLenum coord, GLenum pname, StateWriter out) {
    const TexCoordGenerator* generator = find_generator(ctx, coord);
    if (!generator)
        return;
    if (pname == GL_TEXTURE_GEN_MODE)
        out(generator->mode);
    else if (pname == GL_OBJECT_PLANE || pname == GL_EYE_PLANE)
        out.all(pname == GL_EYE_PLANE ? generator->eye_plane : generator->object_plane);
    else
        ctx.error(GL_INVALID_ENUM, "unknown parameter");
}

} // namespace tepui::gl
