// Blending and the colour write masks, which are kept for each draw buffer.
#include <cstring>

#include "gl/draw/derive.hpp"
#include "gl/hooks.hpp"
#include "gl/state/token_list.hpp"
#include "util/bits.hpp"

namespace tepui::gl {

namespace {

using pipe::BlendFactor;
using pipe::TargetBlend;

constexpr TokenList<pipe::BlendOp, 5> blend_ops = {
    "unknown blend equation", {GL_FUNC_ADD, GL_FUNC_SUBTRACT, GL_FUNC_REVERSE_SUBTRACT, GL_MIN, GL_MAX}};

constexpr TokenList<BlendFactor, 19> blend_factors = {
    "unknown blend factor",
    {GL_ZERO, GL_ONE, GL_SRC_COLOR, GL_ONE_MINUS_SRC_COLOR, GL_DST_COLOR, GL_ONE_MINUS_DST_COLOR,
     GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA, GL_DST_ALPHA, GL_ONE_MINUS_DST_ALPHA, GL_CONSTANT_COLOR,
     GL_ONE_MINUS_CONSTANT_COLOR, GL_CONSTANT_ALPHA, GL_ONE_MINUS_CONSTANT_ALPHA, GL_SRC_ALPHA_SATURATE,
     GL_SRC1_COLOR_EXT, GL_ONE_MINUS_SRC1_COLOR_EXT, GL_SRC1_ALPHA_EXT, GL_ONE_MINUS_SRC1_ALPHA_EXT}};

// Which draw buffer a call is about; none means all.
using DrawBufferChoice = std::optional<GLuint>;

template <class Edit>
void edit_blend(Context& ctx, DrawBufferChoice buffer, Edit edit) {
    auto edited = ctx.fixed.blend;
    if (!buffer)
        std::ranges::for_each(edited, edit);
    else if (check_index(ctx, *buffer, ctx.limits.draw_buffers))
        edit(edited[*buffer]);
    static_assert(std::has_unique_object_representations_v<pipe::BlendEquation> && sizeof(TargetBlend) == 8);
    if (std::memcmp(&edited, &ctx.fixed.blend, sizeof edited) != 0) {
        ctx.end_batch();
        ctx.fixed.blend = edited;
        ctx.dirty |= Dirty::blend;
    }
}

void set_blend_equations(Context& ctx, DrawBufferChoice buffer, GLenum color, GLenum alpha) {
    const auto color_op = blend_ops.parse(ctx, color);
    const auto alpha_op = color_op ? blend_ops.parse(ctx, alpha) : std::nullopt;
    if (!alpha_op)
        return;
    edit_blend(ctx, buffer, [&](TargetBlend& blend) {
        blend.color.op = *color_op;
        blend.alpha.op = *alpha_op;
    });
}

// The order is source and destination of the colour, then of the alpha.
void set_blend_factors(Context& ctx, DrawBufferChoice buffer, const std::array<GLenum, 4>& tokens) {
    std::array<BlendFactor, 4> factors = {};
    for (size_t i = 0; i < tokens.size(); ++i) {
        const auto factor = blend_factors.parse(ctx, tokens[i]);
        if (!factor)
            return;
        factors[i] = *factor;
    }
    edit_blend(ctx, buffer, [&](TargetBlend& blend) {
        blend.color.src = factors[0];
        blend.color.dst = factors[1];
        blend.alpha.src = factors[2];
        blend.alpha.dst = factors[3];
    });
}

void set_color_mask(Context& ctx, DrawBufferChoice buffer, bool red, bool green, bool blue, bool alpha) {
    const auto mask =
        static_cast<uint8_t>((red ? 1 : 0) | (green ? 2 : 0) | (blue ? 4 : 0) | (alpha ? 8 : 0));
    edit_blend(ctx, buffer, [mask](TargetBlend& blend) { blend.write_mask = mask; });
}

bool get_target_blend(const TargetBlend& blend, GLenum pname, StateWriter& out) {
    const unsigned mask = blend.write_mask;
    switch (pname) {
    case GL_BLEND: return out(blend.enabled);
    case GL_BLEND_EQUATION_RGB: return out(blend_ops[blend.color.op]);
    case GL_BLEND_EQUATION_ALPHA: return out(blend_ops[blend.alpha.op]);
    case GL_BLEND_SRC:
    case GL_BLEND_SRC_RGB: return out(blend_factors[blend.color.src]);
    case GL_BLEND_DST:
    case GL_BLEND_DST_RGB: return out(blend_factors[blend.color.dst]);
    case GL_BLEND_SRC_ALPHA: return out(blend_factors[blend.alpha.src]);
    case GL_BLEND_DST_ALPHA: return out(blend_factors[blend.alpha.dst]);
    case GL_COLOR_WRITEMASK: return out(mask & 1, mask >> 1 & 1, mask >> 2 & 1, mask >> 3);
    default: return false;
    }
}

BlendFactor with_opaque_destination(BlendFactor factor) {
    switch (factor) {
    case BlendFactor::dst_alpha: return BlendFactor::one;
    case BlendFactor::one_minus_dst_alpha:
    case BlendFactor::src_alpha_saturate: return BlendFactor::zero;
    default: return factor;
    }
}

bool is_dual_source(const TargetBlend& blend) {
    return blend.enabled && std::max({blend.color.src, blend.color.dst, blend.alpha.src, blend.alpha.dst}) >=
                                BlendFactor::src1_color;
}

} // namespace

void set_blending(Context& ctx, std::optional<GLuint> buffer, bool enabled) {
    edit_blend(ctx, buffer, [enabled](TargetBlend& blend) { blend.enabled = enabled; });
}

bool derive_blend(Context& ctx) {
    auto& blends = ctx.pipe_state.blend;
    blends = ctx.fixed.blend;
    for (const unsigned i : SetBits(ctx.target.padded_alpha)) {
        blends[i].color.src = with_opaque_destination(blends[i].color.src);
        blends[i].color.dst = with_opaque_destination(blends[i].color.dst);
    }
    const bool is_logical = ctx.is_enabled(Capability::color_logic_op);
    ctx.pipe_state.logic_op =
        is_logical ? static_cast<pipe::LogicOp>(ctx.fixed.logic_op - GL_CLEAR) : pipe::LogicOp::copy;
    for (unsigned i = 0; is_logical && i < blends.size(); ++i)
        blends[i].enabled = false;
    const auto& colors = ctx.pipe_state.framebuffer.colors;
    for (unsigned i = 1; i < colors.size(); ++i) {
        if (colors[i] && (is_dual_source(blends[0]) || is_dual_source(blends[i])))
            return ctx.fail(GL_INVALID_OPERATION, "dual-source blending allows one draw buffer");
    }
    return true;
}

void derive_blend_color(Context& ctx) {
    ctx.pipe_state.blend_color =
        ctx.target.has_wide_colors ? ctx.fixed.blend_color : clamp_to_unit(ctx.fixed.blend_color);
    for (float& channel : std::span(ctx.pipe_state.blend_color).first(ctx.target.unblendable != 0 ? 4 : 0))
        channel = std::clamp(channel, -1.0F, 1.0F);
}

bool get_blend_state(Context& ctx, GLenum pname, StateWriter& out) {
    if (pname == GL_BLEND_COLOR)
        return out.normalized(queried_color(ctx, ctx.fixed.blend_color));
    if (pname == GL_LOGIC_OP_MODE)
        return out(ctx.fixed.logic_op);
    if (pname == GL_CLAMP_READ_COLOR)
        return out(ctx.fixed.clamp_read_color);
    return get_target_blend(ctx.fixed.blend[0], pname, out);
}

bool get_indexed_blend_state(Context& ctx, GLenum pname, GLuint index, StateWriter& out) {
    if (pname == GL_SAMPLE_MASK_VALUE)
        return !check_index(ctx, index, 1) || out(static_cast<GLint>(ctx.fixed.sample_mask));
    StateWriter nowhere(static_cast<GLint*>(nullptr));
    if (!ctx.has(Feature::OES_draw_buffers_indexed) || !get_target_blend({}, pname, nowhere))
        return false;
    return !check_index(ctx, index, ctx.limits.draw_buffers) ||
           get_target_blend(ctx.fixed.blend[index], pname, out);
}

void api::BlendColor(Context& ctx, GLfloat red, GLfloat green, GLfloat blue, GLfloat alpha) {
    ctx.set(ctx.fixed.blend_color, {red, green, blue, alpha}, Dirty::blend_color);
}

void api::BlendEquation(Context& ctx, GLenum mode) {
    set_blend_equations(ctx, {}, mode, mode);
}

void api::BlendEquationi(Context& ctx, GLuint buf, GLenum mode) {
    set_blend_equations(ctx, buf, mode, mode);
}

void api::BlendEquationSeparate(Context& ctx, GLenum modeRGB, GLenum modeAlpha) {
    set_blend_equations(ctx, {}, modeRGB, modeAlpha);
}

void api::BlendEquationSeparatei(Context& ctx, GLuint buf, GLenum modeRGB, GLenum modeAlpha) {
    set_blend_equations(ctx, buf, modeRGB, modeAlpha);
}

void api::BlendFunc(Context& ctx, GLenum sfactor, GLenum dfactor) {
    set_blend_factors(ctx, {}, {sfactor, dfactor, sfactor, dfactor});
}

void api::BlendFunci(Context& ctx, GLuint buf, GLenum src, GLenum dst) {
    set_blend_factors(ctx, buf, {src, dst, src, dst});
}

void api::BlendFuncSeparate(Context& ctx, GLenum sfactorRGB, GLenum dfactorRGB, GLenum sfactorAlpha,
                            GLenum dfactorAlpha) {
    set_blend_factors(ctx, {}, {sfactorRGB, dfactorRGB, sfactorAlpha, dfactorAlpha});
}

void api::BlendFuncSeparatei(Context& ctx, GLuint buf, GLenum srcRGB, GLenum dstRGB, GLenum srcAlpha,
                             GLenum dstAlpha) {
    set_blend_factors(ctx, buf, {srcRGB, dstRGB, srcAlpha, dstAlpha});
}

void api::ColorMask(Context& ctx, GLboolean red, GLboolean green, GLboolean blue, GLboolean alpha) {
    set_color_mask(ctx, {}, red, green, blue, alpha);
}

void api::ColorMaski(Context& ctx, GLuint index, GLboolean r, GLboolean g, GLboolean b, GLboolean a) {
    set_color_mask(ctx, index, r, g, b, a);
}

void api::LogicOp(Context& ctx, GLenum opcode) {
    if (opcode < GL_CLEAR || opcode > GL_SET)
        return ctx.error(GL_INVALID_ENUM, "unknown operation");
    ctx.set(ctx.fixed.logic_op, opcode, Dirty::blend);
}

} // namespace tepui::gl
