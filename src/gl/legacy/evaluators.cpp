#include "gl/legacy/evaluators.hpp"

#include "gl/legacy/immediate.hpp"
#include "gl/legacy/legacy.hpp"

namespace tepui::gl {
namespace {

constexpr GLint max_order = 30;

struct MapKind {
    uint8_t attribute;
    uint8_t components;
    Vec4 initial = {0, 0, 0, 1};
};

// In the order of GL's tokens, which is also that in which they override one another.
constexpr MapKind map_kinds[] = {{attrib::color, 4, {1, 1, 1, 1}},
                                 {attrib::index, 1, {1, 0, 0, 1}},
                                 {attrib::normal, 3, {0, 0, 1, 1}},
                                 {attrib::tex_coord0, 1},
                                 {attrib::tex_coord0, 2},
                                 {attrib::tex_coord0, 3},
                                 {attrib::tex_coord0, 4},
                                 {attrib::position, 3},
                                 {attrib::position, 4}};
constexpr unsigned kind_count = std::size(map_kinds);

struct CurvePoint {
    Vec4 value, tangent;
};

// By de Casteljau's construction, which spoils the points.
CurvePoint on_curve(std::span<Vec4> points, const Domain& domain, float place) {
    const float t = (place - domain.from) / (domain.to - domain.from);
    Vec4 tangent = {};
    for (size_t count = points.size() - 1; count > 0; --count) {
        tangent = points[1] + points[0] * -1;
        for (size_t i = 0; i < count; ++i)
            points[i] = points[i] + (points[i + 1] + points[i] * -1) * t;
    }
    return {points[0], tangent};
}

struct PatchPoint {
    Vec4 value, along_u, along_v;
};

PatchPoint on_patch(const EvaluatorMap& map, const MapKind& kind, float u, float v) {
    if (map.points.empty())
        return {kind.initial};
    const auto& [across, down] = map.domain;
    std::array<Vec4, max_order> row, values, tangents;
    for (GLint i = 0; i < across.count; ++i) {
        std::copy_n(&map.points[static_cast<size_t>(i) * down.count], down.count, row.begin());
        const CurvePoint point = on_curve(std::span(row).first(down.count), down, v);
        values[i] = point.value;
        tangents[i] = point.tangent;
    }
    const auto [value, along_u] = on_curve(std::span(values).first(across.count), across, u);
    return {value, along_u, on_curve(std::span(tangents).first(across.count), across, u).value};
}

Vec4 surface_normal(const PatchPoint& point) {
    const auto projected = [&](const Vec4& tangent) {
        return tangent * point.value[3] + point.value * -tangent[3];
    };
    return unit_vector(cross(projected(point.along_u), projected(point.along_v)));
}

// The current values are put back, as evaluation doesn't change them.
void evaluate(Context& ctx, unsigned first_map, float u, float v) {
    const uint32_t enabled = ctx.legacy.evaluation.enabled >> first_map & low_bits(kind_count);
    const unsigned last = std::bit_width(enabled) - 1;
    if (enabled == 0 || map_kinds[last].attribute != attrib::position)
        return;
    const CurrentValues before = ctx.vertex.current;
    for (const unsigned kind : SetBits(enabled)) {
        const PatchPoint point = on_patch(ctx.legacy.maps[first_map + kind], map_kinds[kind], u, v);
        if (kind == last && first_map != 0 && ctx.is_enabled(Capability::auto_normal))
            set_attribute(ctx, attrib::normal, real_value(surface_normal(point)));
        if (kind == last || map_kinds[kind].attribute != attrib::position)
            set_attribute(ctx, map_kinds[kind].attribute, real_value(point.value));
    }
    ctx.vertex.current = before;
}

float grid_place(const Domain& grid, GLint step) {
    return step == grid.count ? grid.to
                              : grid.from + static_cast<float>(step) * (grid.to - grid.from) /
                                                static_cast<float>(grid.count);
}

template <class Number>
void define_map(Context& ctx, GLenum target, bool is_patch, const std::array<Domain, 2>& domain,
                std::array<GLint, 2> strides, const Number* points) {
    const std::optional<unsigned> index = map_index(target);
    if (!index || (*index >= kind_count) != is_patch)
        return ctx.error(GL_INVALID_ENUM, "unknown map");
    if (map_extent(target, strides[0], domain[0].count, strides[1], domain[1].count) == 0 || !points ||
        domain[0].from == domain[0].to || domain[1].from == domain[1].to)
        return ctx.error(GL_INVALID_VALUE, "an order or a stride is out of range, or the domain is empty");
    if (ctx.texture.active != 0)
        return ctx.error(GL_INVALID_OPERATION, "the active texture unit isn't the first");
    EvaluatorMap map = {domain};
    for (ptrdiff_t i = 0; i < domain[0].count; ++i) {
        for (ptrdiff_t j = 0; j < domain[1].count; ++j) {
            const Number* given = points + i * strides[0] + j * strides[1];
            std::transform(given, given + map_kinds[*index % kind_count].components,
                           map.points.emplace_back(Vec4{0, 0, 0, 1}).begin(),
                           [](Number n) { return static_cast<float>(n); });
        }
    }
    ctx.legacy.maps[*index] = std::move(map);
}

Domain domain_of(GLint count, double from, double to) {
    return {count, static_cast<float>(from), static_cast<float>(to)};
}

// Calls `vertex` for each number from `first` to `last`, within one primitive.
template <class Vertex>
void evaluate_primitive(Context& ctx, GLenum mode, int64_t first, int64_t last, Vertex vertex) {
    api::Begin(ctx, mode);
    if (ctx.mode != Mode::in_primitive)
        return;
    for (int64_t i = first; i <= last; ++i)
        vertex(static_cast<GLint>(i));
    api::End(ctx);
}

} // namespace

std::optional<unsigned> map_index(GLenum target) {
    if (target - GL_MAP1_COLOR_4 < kind_count)
        return target - GL_MAP1_COLOR_4;
    if (target - GL_MAP2_COLOR_4 < kind_count)
        return target - GL_MAP2_COLOR_4 + kind_count;
    return std::nullopt;
}

int64_t map_extent(GLenum target, GLint ustride, GLint uorder, GLint vstride, GLint vorder) {
    const std::optional<unsigned> index = map_index(target);
    if (!index || std::min(uorder, vorder) < 1 || std::max(uorder, vorder) > max_order)
        return 0;
    const GLint components = map_kinds[*index % kind_count].components;
    if (ustride < components || (*index >= kind_count && vstride < components))
        return 0;
    return int64_t{uorder - 1} * ustride + int64_t{vorder - 1} * vstride + components;
}

bool get_evaluator_state(Context& ctx, GLenum pname, StateWriter& out) {
    const Domain& line = ctx.legacy.evaluation.grid1;
    const auto& [across, down] = ctx.legacy.evaluation.grid2;
    switch (pname) {
    case GL_MAP1_GRID_DOMAIN: return out(line.from, line.to);
    case GL_MAP1_GRID_SEGMENTS: return out(line.count);
    case GL_MAP2_GRID_DOMAIN: return out(across.from, across.to, down.from, down.to);
    case GL_MAP2_GRID_SEGMENTS: return out(across.count, down.count);
    case GL_MAX_EVAL_ORDER: return out(max_order);
    default: return false;
    }
}

void api::Map1f(Context& ctx, GLenum target, GLfloat u1, GLfloat u2, GLint stride, GLint order,
                const GLfloat* points) {
    define_map(ctx, target, false, {domain_of(order, u1, u2)}, {stride}, points);
}

void api::Map1d(Context& ctx, GLenum target, GLdouble u1, GLdouble u2, GLint stride, GLint order,
                const GLdouble* points) {
    define_map(ctx, target, false, {domain_of(order, u1, u2)}, {stride}, points);
}

void api::Map2f(Context& ctx, GLenum target, GLfloat u1, GLfloat u2, GLint ustride, GLint uorder, GLfloat v1,
                GLfloat v2, GLint vstride, GLint vorder, const GLfloat* points) {
    define_map(ctx, target, true, {domain_of(uorder, u1, u2), domain_of(vorder, v1, v2)}, {ustride, vstride},
               points);
}

void api::Map2d(Context& ctx, GLenum target, GLdouble u1, GLdouble u2, GLint ustride, GLint uorder,
                GLdouble v1, GLdouble v2, GLint vstride, GLint vorder, const GLdouble* points) {
    define_map(ctx, target, true, {domain_of(uorder, u1, u2), domain_of(vorder, v1, v2)}, {ustride, vstride},
               points);
}

void api::GetnMap(Context& ctx, GLenum target, GLenum query, GLsizei bufSize, StateWriter out) {
    const std::optional<unsigned> index = map_index(target);
    if (!index || query < GL_COEFF || query > GL_DOMAIN)
        return ctx.error(GL_INVALID_ENUM, "unknown map or query");
    const EvaluatorMap& map = ctx.legacy.maps[*index];
    const MapKind& kind = map_kinds[*index % kind_count];
    std::vector<float> values;
    for (const Domain& axis : std::span(map.domain).first(*index / kind_count + 1)) {
        if (query == GL_ORDER)
            values.push_back(static_cast<float>(axis.count));
        else if (query == GL_DOMAIN)
            values.insert(values.end(), {axis.from, axis.to});
    }
    if (query == GL_COEFF) {
        for (const Vec4& point : map.points.empty() ? std::span(&kind.initial, 1) : std::span(map.points))
            values.insert(values.end(), point.begin(), point.begin() + kind.components);
    }
    if (std::ssize(values) * out.value_bytes() > bufSize)
        return ctx.error(GL_INVALID_OPERATION, "the buffer is too small");
    out.all(values);
}

void api::GetMap(Context& ctx, GLenum target, GLenum query, StateWriter out) {
    GetnMap(ctx, target, query, INT32_MAX, out);
}

void api::MapGrid1(Context& ctx, GLint un, GLfloat u1, GLfloat u2) {
    if (un < 1)
        return ctx.error(GL_INVALID_VALUE, "the grid has no steps");
    ctx.legacy.evaluation.grid1 = {un, u1, u2};
}

void api::MapGrid2(Context& ctx, GLint un, GLfloat u1, GLfloat u2, GLint vn, GLfloat v1, GLfloat v2) {
    if (un < 1 || vn < 1)
        return ctx.error(GL_INVALID_VALUE, "the grid has no steps");
    ctx.legacy.evaluation.grid2 = {{{un, u1, u2}, {vn, v1, v2}}};
}

void api::EvalCoord1(Context& ctx, AttributeValue value) {
    evaluate(ctx, 0, value.floats()[0], 0);
}

void api::EvalCoord2(Context& ctx, AttributeValue value) {
    evaluate(ctx, kind_count, value.floats()[0], value.floats()[1]);
}

void api::EvalPoint1(Context& ctx, GLint i) {
    evaluate(ctx, 0, grid_place(ctx.legacy.evaluation.grid1, i), 0);
}

void api::EvalPoint2(Context& ctx, GLint i, GLint j) {
    const auto& [across, down] = ctx.legacy.evaluation.grid2;
    evaluate(ctx, kind_count, grid_place(across, i), grid_place(down, j));
}

void api::EvalMesh1(Context& ctx, GLenum mode, GLint i1, GLint i2) {
    if (mode != GL_POINT && mode != GL_LINE)
        return ctx.error(GL_INVALID_ENUM, "unknown mode");
    evaluate_primitive(ctx, mode == GL_POINT ? GL_POINTS : GL_LINE_STRIP, i1, i2,
                       [&](GLint i) { EvalPoint1(ctx, i); });
}

void api::EvalMesh2(Context& ctx, GLenum mode, GLint i1, GLint i2, GLint j1, GLint j2) {
    if (mode < GL_POINT || mode > GL_FILL)
        return ctx.error(GL_INVALID_ENUM, "unknown mode");
    const GLenum primitive = mode == GL_FILL ? GL_QUAD_STRIP : mode == GL_LINE ? GL_LINE_STRIP : GL_POINTS;
    for (int64_t j = j1; j <= int64_t{j2} - (mode == GL_FILL); ++j) {
        evaluate_primitive(ctx, primitive, i1, i2, [&](GLint i) {
            EvalPoint2(ctx, i, static_cast<GLint>(j));
            if (mode == GL_FILL)
                EvalPoint2(ctx, i, static_cast<GLint>(j + 1));
        });
    }
    for (int64_t i = i1; mode == GL_LINE && i <= i2; ++i)
        evaluate_primitive(ctx, primitive, j1, j2,
                           [&](GLint j) { EvalPoint2(ctx, static_cast<GLint>(i), j); });
}

} // namespace tepui::gl
