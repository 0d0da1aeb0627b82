// The matrix stacks and the clip planes.
#include "gl/legacy/legacy.hpp"

#include <cmath>
#include <numbers>

namespace tepui::gl {
namespace {

MatrixStack* current_stack(Context& ctx) {
    LegacyState& state = ctx.legacy;
    if (state.transform.matrix_mode == GL_MODELVIEW) [[likely]] {
        ctx.dirty |= Dirty::modelview;
        return &state.modelview;
    }
    ctx.dirty |= Dirty::state_uniforms;
    if (state.transform.matrix_mode == GL_PROJECTION)
        return &state.projection;
    if (!active_legacy_unit(ctx))
        return nullptr;
    // A variant leaves out a matrix that does nothing.
    if ((ctx.program.variant_key.texture_matrices >> ctx.texture.active & 1) == 0)
        ctx.dirty |= Dirty::variant;
    return &state.texture_matrices[ctx.texture.active];
}

bool check_clip_plane(Context& ctx, GLenum plane) {
    return plane - GL_CLIP_PLANE0 < max_clip_planes || ctx.fail(GL_INVALID_ENUM, "no such clip plane");
}

bool write_matrix(StateWriter& out, const Matrix& matrix) {
    for (const Vec4& column : matrix.columns)
        out.all(column);
    return true;
}

} // namespace

bool get_transform_state(Context& ctx, GLenum pname, StateWriter& out) {
    const LegacyState& state = ctx.legacy;
    const auto texture = [&] {
        return &state.texture_matrices[active_legacy_unit(ctx) ? ctx.texture.active : 0];
    };
    switch (pname) {
    case GL_MATRIX_MODE: return out(state.transform.matrix_mode);
    case GL_MODELVIEW_MATRIX: return write_matrix(out, state.modelview.top);
    case GL_PROJECTION_MATRIX: return write_matrix(out, state.projection.top);
    case GL_TEXTURE_MATRIX: return write_matrix(out, texture()->top);
    case GL_TRANSPOSE_MODELVIEW_MATRIX: return write_matrix(out, state.modelview.top.transposed());
    case GL_TRANSPOSE_PROJECTION_MATRIX: return write_matrix(out, state.projection.top.transposed());
    case GL_TRANSPOSE_TEXTURE_MATRIX: return write_matrix(out, texture()->top.transposed());
    case GL_MODELVIEW_STACK_DEPTH: return out(state.modelview.below.size() + 1);
    case GL_PROJECTION_STACK_DEPTH: return out(state.projection.below.size() + 1);
    case GL_TEXTURE_STACK_DEPTH: return out(texture()->below.size() + 1);
    case GL_MAX_MODELVIEW_STACK_DEPTH:
    case GL_MAX_PROJECTION_STACK_DEPTH:
    case GL_MAX_TEXTURE_STACK_DEPTH: return out(max_matrix_depth);
    default: return false;
    }
}

void api::MatrixMode(Context& ctx, GLenum mode) {
    if (mode != GL_MODELVIEW && mode != GL_PROJECTION && mode != GL_TEXTURE)
        return ctx.error(GL_INVALID_ENUM, "unknown matrix");
    ctx.legacy.transform.matrix_mode = mode;
}

void api::PushMatrix(Context& ctx) {
    MatrixStack* stack = current_stack(ctx);
    if (stack && stack->below.size() + 1 == max_matrix_depth)
        ctx.error(GL_STACK_OVERFLOW, "the matrix stack is full");
    else if (stack)
        stack->below.push_back(stack->top);
}

void api::PopMatrix(Context& ctx) {
    MatrixStack* stack = current_stack(ctx);
    if (!stack)
        return;
    if (stack->below.empty())
        return ctx.error(GL_STACK_UNDERFLOW, "the stack has only one matrix");
    stack->top = stack->below.back();
    stack->below.pop_back();
}

void api::LoadMatrix(Context& ctx, Matrix matrix) {
    if (MatrixStack* stack = current_stack(ctx))
        stack->top = matrix;
}

void api::MultMatrix(Context& ctx, Matrix matrix) {
    if (MatrixStack* stack = current_stack(ctx))
        stack->top = stack->top * matrix;
}

void api::LoadIdentity(Context& ctx) {
    LoadMatrix(ctx, {});
}

void api::Translate(Context& ctx, GLfloat x, GLfloat y, GLfloat z) {
    if (MatrixStack* stack = current_stack(ctx))
        stack->top.columns[3] = stack->top * Vec4{x, y, z, 1};
}

void api::Scale(Context& ctx, GLfloat x, GLfloat y, GLfloat z) {
    MultMatrix(ctx, {{{{x, 0, 0, 0}, {0, y, 0, 0}, {0, 0, z, 0}, {0, 0, 0, 1}}}});
}

void api::Rotate(Context& ctx, GLfloat angle, GLfloat x, GLfloat y, GLfloat z) {
    const Vec4 axis = unit_vector({x, y, z});
    const float radians = angle * (std::numbers::pi_v<float> / 180);
    const float sine = std::sin(radians), cosine = std::cos(radians);
    Matrix rotation;
    for (unsigned i = 0; i < 3 && axis != Vec4{}; ++i) {
        const Vec4 unit = rotation.columns[i], along = axis * axis[i];
        rotation.columns[i] = along + (unit + along * -1) * cosine + cross(axis, unit) * sine;
    }
    MultMatrix(ctx, rotation);
}

void api::Ortho(Context& ctx, GLdouble left, GLdouble right, GLdouble bottom, GLdouble top, GLdouble zNear,
                GLdouble zFar) {
    const double width = right - left, height = top - bottom, depth = zFar - zNear;
    if (width == 0 || height == 0 || depth == 0)
        return ctx.error(GL_INVALID_VALUE, "the volume is flat");
    // clang-format off
    const double values[] = {2 / width, 0, 0, 0,
                             0, 2 / height, 0, 0,
                             0, 0, -2 / depth, 0,
                             -(right + left) / width, -(top + bottom) / height, -(zFar + zNear) / depth, 1};
    // clang-format on
    MultMatrix(ctx, Matrix::from(values));
}

void api::Frustum(Context& ctx, GLdouble left, GLdouble right, GLdouble bottom, GLdouble top, GLdouble zNear,
                  GLdouble zFar) {
    const double width = right - left, height = top - bottom, depth = zFar - zNear;
    if (width == 0 || height == 0 || depth == 0 || zNear <= 0 || zFar <= 0)
        return ctx.error(GL_INVALID_VALUE, "the volume is flat, or reaches the eye");
    // clang-format off
    const double values[] = {2 * zNear / width, 0, 0, 0,
                             0, 2 * zNear / height, 0, 0,
                             (right + left) / width, (top + bottom) / height, -(zFar + zNear) / depth, -1,
                             0, 0, -2 * zFar * zNear / depth, 0};
    // clang-format on
    MultMatrix(ctx, Matrix::from(values));
}

void api::ClipPlane(Context& ctx, GLenum plane, const GLdouble* equation) {
    if (!check_clip_plane(ctx, plane))
        return;
    Vec4 given;
    std::transform(equation, equation + 4, given.begin(),
                   [](double value) { return static_cast<float>(value); });
    ctx.set(ctx.legacy.transform.clip_planes[plane - GL_CLIP_PLANE0],
            ctx.legacy.modelview.top.move_plane(given), Dirty::state_uniforms);
}

void api::GetClipPlane(Context& ctx, GLenum plane, GLdouble* equation) {
    if (check_clip_plane(ctx, plane))
        std::ranges::copy(ctx.legacy.transform.clip_planes[plane - GL_CLIP_PLANE0], equation);
}

} // namespace tepui::gl
