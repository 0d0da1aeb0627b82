// The depth and stencil tests.
#include "gl/draw/derive.hpp"
#include "gl/hooks.hpp"
#include "gl/state/token_list.hpp"

namespace tepui::gl {

namespace {

constexpr TokenList<pipe::Compare, 8> comparisons = {
    "unknown comparison",
    {GL_NEVER, GL_LESS, GL_EQUAL, GL_LEQUAL, GL_GREATER, GL_NOTEQUAL, GL_GEQUAL, GL_ALWAYS}};

constexpr TokenList<pipe::StencilOp, 8> stencil_ops = {
    "unknown stencil operation",
    {GL_KEEP, GL_ZERO, GL_REPLACE, GL_INCR, GL_DECR, GL_INVERT, GL_INCR_WRAP, GL_DECR_WRAP}};

template <class Edit>
void edit_stencil(Context& ctx, GLenum face, Edit edit) {
    if (face != GL_FRONT && face != GL_BACK && face != GL_FRONT_AND_BACK)
        return ctx.error(GL_INVALID_ENUM, "unknown face");
    const auto apply = [&](StencilFace& state) {
        StencilFace edited = state;
        edit(edited);
        ctx.set(state, edited, Dirty::depth_stencil);
    };
    if (face != GL_BACK)
        apply(ctx.fixed.stencil_front);
    if (face != GL_FRONT)
        apply(ctx.fixed.stencil_back);
}

pipe::StencilFace pipe_stencil_face(const StencilFace& face) {
    return {.compare = face.compare,
            .fail = face.fail,
            .depth_fail = face.depth_fail,
            .pass = face.pass,
            .reference = static_cast<uint8_t>(std::clamp(face.reference, 0, 0xff)),
            .compare_mask = static_cast<uint8_t>(face.compare_mask),
            .write_mask = static_cast<uint8_t>(face.write_mask)};
}

} // namespace

void derive_depth_stencil(Context& ctx) {
    const FixedState& fixed = ctx.fixed;
    const bool depth_test = ctx.target.has_depth && ctx.is_enabled(Capability::depth_test);
    ctx.pipe_state.depth_stencil = {
        .depth_test = depth_test,
        .depth_write = depth_test && fixed.depth_write,
        .depth_compare = fixed.depth_compare,
        .stencil_test = ctx.target.has_stencil && ctx.is_enabled(Capability::stencil_test),
        .front = pipe_stencil_face(fixed.stencil_front),
        .back = pipe_stencil_face(fixed.stencil_back),
    };
}

bool get_depth_stencil_state(Context& ctx, GLenum pname, StateWriter& out) {
    const StencilFace& front = ctx.fixed.stencil_front;
    const StencilFace& back = ctx.fixed.stencil_back;
    switch (pname) {
    case GL_DEPTH_FUNC: return out(comparisons[ctx.fixed.depth_compare]);
    case GL_DEPTH_WRITEMASK: return out(ctx.fixed.depth_write);
    case GL_STENCIL_FUNC: return out(comparisons[front.compare]);
    case GL_STENCIL_FAIL: return out(stencil_ops[front.fail]);
    case GL_STENCIL_PASS_DEPTH_FAIL: return out(stencil_ops[front.depth_fail]);
    case GL_STENCIL_PASS_DEPTH_PASS: return out(stencil_ops[front.pass]);
    case GL_STENCIL_REF: return out(front.reference);
    case GL_STENCIL_VALUE_MASK: return out(front.compare_mask);
    case GL_STENCIL_WRITEMASK: return out(front.write_mask);
    case GL_STENCIL_BACK_FUNC: return out(comparisons[back.compare]);
    case GL_STENCIL_BACK_FAIL: return out(stencil_ops[back.fail]);
    case GL_STENCIL_BACK_PASS_DEPTH_FAIL: return out(stencil_ops[back.depth_fail]);
    case GL_STENCIL_BACK_PASS_DEPTH_PASS: return out(stencil_ops[back.pass]);
    case GL_STENCIL_BACK_REF: return out(back.reference);
    case GL_STENCIL_BACK_VALUE_MASK: return out(back.compare_mask);
    case GL_STENCIL_BACK_WRITEMASK: return out(back.write_mask);
    default: return false;
    }
}

void api::DepthFunc(Context& ctx, GLenum func) {
    if (const auto compare = comparisons.parse(ctx, func))
        ctx.set_after_batch(ctx.fixed.depth_compare, *compare, Dirty::depth_stencil);
}

void api::DepthMask(Context& ctx, GLboolean flag) {
    ctx.set_after_batch(ctx.fixed.depth_write, flag != GL_FALSE, Dirty::depth_stencil);
}

void api::StencilFuncSeparate(Context& ctx, GLenum face, GLenum func, GLint ref, GLuint mask) {
    if (const auto compare = comparisons.parse(ctx, func)) {
        edit_stencil(ctx, face, [&](StencilFace& state) {
            state.compare = *compare;
            state.reference = ref;
            state.compare_mask = mask;
        });
    }
}

void api::StencilOpSeparate(Context& ctx, GLenum face, GLenum sfail, GLenum dpfail, GLenum dppass) {
    const auto fail = stencil_ops.parse(ctx, sfail);
    const auto depth_fail = fail ? stencil_ops.parse(ctx, dpfail) : std::nullopt;
    const auto pass = depth_fail ? stencil_ops.parse(ctx, dppass) : std::nullopt;
    if (!pass)
        return;
    edit_stencil(ctx, face, [&](StencilFace& state) {
        state.fail = *fail;
        state.depth_fail = *depth_fail;
        state.pass = *pass;
    });
}

void api::StencilMaskSeparate(Context& ctx, GLenum face, GLuint mask) {
    edit_stencil(ctx, face, [mask](StencilFace& state) { state.write_mask = mask; });
}

void api::StencilFunc(Context& ctx, GLenum func, GLint ref, GLuint mask) {
    StencilFuncSeparate(ctx, GL_FRONT_AND_BACK, func, ref, mask);
}

void api::StencilOp(Context& ctx, GLenum fail, GLenum zfail, GLenum zpass) {
    StencilOpSeparate(ctx, GL_FRONT_AND_BACK, fail, zfail, zpass);
}

void api::StencilMask(Context& ctx, GLuint mask) {
    StencilMaskSeparate(ctx, GL_FRONT_AND_BACK, mask);
}

} // namespace tepui::gl
