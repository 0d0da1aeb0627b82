// Layouts that stand alone: the defaults of blocks, and the settings of a whole stage.
#include "compiler/glsl/parser/builtin_variables.hpp"
#include "compiler/glsl/parser/declarations.hpp"

namespace tepui::glsl {

using nir::Primitive;
using nir::Stage;

namespace {

// A setting may be given again, but not changed.
template <class T>
void settle(const Parser& p, const Qualifiers& q, T& setting, T given, const char* what) {
    if (given == T{})
        return;
    if (setting != T{} && setting != given)
        p.fail(q.location, "{} contradicts an earlier one", what);
    setting = given;
}

void set_primitive(const Parser& p, const Qualifiers& q, Primitive& primitive, bool fits) {
    if (!fits)
        p.fail(q.location, "this primitive type does not suit this direction");
    settle(p, q, primitive, q.primitive, "the primitive type");
}

// Sizes the arrays over vertices that have waited for the layout.
void set_vertex_count(Parser& p, uint32_t vertices, Location at) {
    if (p.shown_vertices != 0 && p.shown_vertices != vertices)
        p.fail(at, "the layout has {} vertices, but the shader's arrays have {}", vertices, p.shown_vertices);
    p.shown_vertices = vertices;
    for (uint32_t id = 0; id < p.shader.variables.size(); ++id) {
        const nir::Variable& variable = p.shader.variables[id];
        if (is_per_vertex(p.stage(), variable) && is_unsized(variable.type))
            resize_variable(p, id, p.array_type(variable.type->element, vertices, at), at);
    }
}

void set_control_output(Parser& p, const Qualifiers& q) {
    allow_only(p, q, {Qualifier::out, Qualifier::vertices}, "a control shader's output layout");
    const uint32_t vertices = q.value(Qualifier::vertices);
    if (vertices == 0 || vertices > nir::max_patch_vertices)
        p.fail(q.location, "a patch must have from 1 to {} vertices", nir::max_patch_vertices);
    if (p.shader.info.tessellation.vertices != vertices)
        set_vertex_count(p, vertices, q.location);
    p.shader.info.tessellation.vertices = vertices;
}

void set_evaluation_input(Parser& p, const Qualifiers& q) {
    allow_only(
        p, q,
        {Qualifier::in, Qualifier::domain, Qualifier::spacing, Qualifier::winding, Qualifier::point_mode},
        "an evaluation shader's input layout");
    nir::ShaderInfo::Tessellation& layout = p.shader.info.tessellation;
    settle(p, q, layout.domain, q.tessellation.domain, "the domain");
    settle(p, q, layout.spacing, q.tessellation.spacing, "the spacing");
    settle(p, q, layout.winding, q.tessellation.winding, "the winding");
    layout.point_mode |= q.has(Qualifier::point_mode);
}

void set_geometry_input(Parser& p, const Qualifiers& q) {
    allow_only(p, q, {Qualifier::in, Qualifier::primitive}, "a geometry shader's input layout");
    if (p.shader.info.geometry.input == q.primitive)
        return;
    set_primitive(p, q, p.shader.info.geometry.input, q.primitive <= Primitive::triangles_adjacency);
    set_vertex_count(p, nir::vertex_count(q.primitive), q.location);
}

void set_geometry_output(Parser& p, const Qualifiers& q) {
    allow_only(p, q, {Qualifier::out, Qualifier::primitive, Qualifier::max_vertices},
               "a geometry shader's output layout");
    auto& geometry = p.shader.info.geometry;
    if (q.has(Qualifier::primitive))
        set_primitive(p, q, geometry.output,
                      q.primitive == Primitive::points || q.primitive >= Primitive::line_strip);
    if (!q.has(Qualifier::max_vertices))
        return;
    const uint32_t count = q.value(Qualifier::max_vertices);
    if (count > p.limits.geometry_output_vertices)
        p.fail(q.location, "max_vertices cannot be more than {}", p.limits.geometry_output_vertices);
    if (std::exchange(p.result.declares_max_vertices, true) && geometry.max_vertices != count)
        p.fail(q.location, "max_vertices contradicts an earlier value");
    geometry.max_vertices = static_cast<uint16_t>(count);
}

void set_local_size(Parser& p, const Qualifiers& q) {
    constexpr std::array axes = {Qualifier::local_size_x, Qualifier::local_size_y, Qualifier::local_size_z};
    allow_only(p, q, {Qualifier::in, axes[0], axes[1], axes[2]}, "a compute shader's layout");
    std::array<uint32_t, 3> size{};
    uint64_t invocations = 1;
    for (size_t i = 0; i < axes.size(); ++i) {
        size[i] = q.has(axes[i]) ? q.value(axes[i]) : 1;
        if (size[i] == 0 || size[i] > p.limits.work_group_size[i])
            p.fail(q.location, "this local size must be from 1 to {}", p.limits.work_group_size[i]);
        invocations *= size[i];
    }
    if (invocations > p.limits.work_group_invocations)
        p.fail(q.location, "a work group cannot have more than {} invocations",
               p.limits.work_group_invocations);
    settle(p, q, p.shader.info.compute.local_size, size, "the local size");
}

} // namespace

void apply_block_layout(const Parser& p, const Qualifiers& q, BlockDefaults& layout) {
    if (q.block_layout == BlockLayout::std430 && !q.has(Qualifier::buffer))
        p.fail(q.location, "only buffer blocks can be std430");
    if (q.has(Qualifier::block_layout))
        layout.layout = q.block_layout;
    if (q.has(Qualifier::matrix_order))
        layout.order = q.order;
}

void apply_default_layout(Parser& p, const Qualifiers& q) {
    const bool input = q.has(Qualifier::in);
    if (!(q.given - storage_qualifiers))
        p.fail_unexpected("a type");
    if (q.given.any({Qualifier::uniform, Qualifier::buffer})) {
        allow_only(p, q,
                   {Qualifier::uniform, Qualifier::buffer, Qualifier::block_layout, Qualifier::matrix_order},
                   "the default layout of blocks");
        apply_block_layout(p, q, q.has(Qualifier::buffer) ? p.buffer_defaults : p.uniform_defaults);
    } else if (p.stage() == Stage::geometry && input) {
        set_geometry_input(p, q);
    } else if (p.stage() == Stage::geometry && q.has(Qualifier::out)) {
        set_geometry_output(p, q);
    } else if (p.stage() == Stage::tess_control && q.has(Qualifier::out)) {
        set_control_output(p, q);
    } else if (p.stage() == Stage::tess_eval && input) {
        set_evaluation_input(p, q);
    } else if (p.stage() == Stage::compute && input) {
        set_local_size(p, q);
    } else if (p.stage() == Stage::fragment && input) {
        allow_only(p, q, {Qualifier::in, Qualifier::early_fragment_tests},
                   "a fragment shader's input layout");
        p.shader.info.fragment.early_tests = true;
    } else {
        p.fail(q.location, "these qualifiers mean nothing without a variable");
    }
}

} // namespace tepui::glsl
