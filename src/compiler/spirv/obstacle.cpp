// What the translator takes for granted, checked for IR that comes from outside.
#include "compiler/spirv/module.hpp"
#include "compiler/spirv/spirv.hpp"

#include "compiler/nir/shader.hpp"

namespace tepui::spirv {
namespace {

bool is_lowered(const nir::Instr& instr) {
    using enum nir::Op;
    switch (instr.op) {
    case deref_var: return instr.deref.mode <= nir::Mode::constant;
    case param:
    case call:
    case deref_ptr_array:
    case deref_cast:
    case atomic_deref:
    case array_length: return false;
    default: return true;
    }
}

bool suits_stage(const nir::Instr& instr, nir::Stage stage) {
    using enum nir::Op;
    using enum nir::Stage;
    if (instr.op == discard || has_trait(instr.op, nir::op_derivative))
        return stage == fragment;
    if (instr.op == emit_vertex || instr.op == end_primitive)
        return stage == geometry;
    if (instr.op == load_output || instr.op == store_patch)
        return stage == tess_control;
    if (instr.op == load_patch)
        return nir::is_tessellation(stage);
    if (instr.op == store_output && stage == fragment)
        return instr.io.slot <= nir::result_sample_mask;
    if (instr.op == load_input || instr.op == store_output)
        return stage != compute;
    return instr.op < load_shared || instr.op > atomic_shared || stage == compute;
}

bool fits_a_constant(const nir::Type* type) {
    return type->length <= max_operands && (!type->element || fits_a_constant(type->element)) &&
           std::all_of(type->fields.begin(), type->fields.end(),
                       [](const nir::Field& field) { return fits_a_constant(field.type); });
}

} // namespace

std::string_view obstacle(const nir::Shader& shader) {
    const nir::Stage stage = shader.stage();
    if ((stage == nir::Stage::tess_control) != (shader.info.tessellation.vertices != 0))
        return "a control shader, and no other, needs its number of vertices";
    const nir::ShaderInfo::Geometry& geometry = shader.info.geometry;
    if (stage == nir::Stage::geometry &&
        (geometry.input == nir::Primitive::none || geometry.output == nir::Primitive::none))
        return "a geometry shader needs its input and output primitives";
    if (shader.functions.empty())
        return "there is no entry function";
    for (const nir::Variable& variable : shader.variables)
        if (variable.type && !variable.initializer.empty() && !fits_a_constant(variable.type))
            return "an initialiser has more than 65532 elements";
    for (const nir::Instr& instr : shader.main().body) {
        if (instr.shape.bits == 16)
            return "16-bit values are not supported";
        if (!is_lowered(instr))
            return "a call or a deref is not lowered";
        if (!suits_stage(instr, stage))
            return "the stage has no such operation or slot";
    }
    return {};
}

} // namespace tepui::spirv
