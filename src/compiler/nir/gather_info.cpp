// Notes in a shader's info what its lowered instructions use.
#include "compiler/nir/shader.hpp"

#include "util/bits.hpp"

namespace tepui::nir {
namespace {

void forget_gathered(ShaderInfo& info) {
    for (const unsigned slot : SetBits(info.inputs_read))
        info.inputs[slot].components = 0;
    for (const unsigned slot : SetBits(info.outputs_written))
        info.outputs[slot].components = 0;
    info.inputs_read = info.outputs_written = info.patch_slots = info.uniform_buffers_used = 0;
    info.textures_used = {};
    info.storage_buffers_used = info.storage_buffers_written = 0;
    info.images_used = info.images_written = info.system_values_read = 0;
    info.indexes_uniforms = info.discards = info.uses_derivatives = false;
}

void gather_resource(ShaderInfo& info, const Instr& instr) {
    const Payload payload = nir::info(instr.op).payload;
    if (payload == Payload::tex && !instr.src[tex_deref]) {
        info.textures_used[instr.tex.slot] = true;
        info.textures[instr.tex.slot] = instr.tex.kind;
    } else if (payload == Payload::image && !instr.src[image_deref]) {
        info.images_used |= 1U << instr.image.slot;
        info.images_written |= uint32_t{has_trait(instr.op, op_effect)} << instr.image.slot;
        info.images[instr.image.slot] = {instr.image.kind, instr.image.format, instr.image.access};
    }
}

void gather_instr(ShaderInfo& info, const Instr& instr) {
    info.uses_derivatives |= has_trait(instr.op, op_derivative);
    switch (instr.op) {
    case Op::load_input:
        info.inputs_read |= uint64_t{1} << instr.io.slot;
        info.inputs[instr.io.slot].components |= low_bits(instr.shape.components) << instr.io.component;
        break;
    case Op::load_output:
    case Op::store_output:
        info.outputs_written |= uint64_t{1} << instr.io.slot;
        info.outputs[instr.io.slot].components |=
            low_bits(instr.op == Op::load_output ? instr.shape.components : instr.src[0].components())
            << instr.io.component;
        break;
    case Op::load_patch:
    case Op::store_patch: info.patch_slots |= uint64_t{1} << instr.io.slot; break;
    case Op::load_system_value: info.system_values_read |= 1U << instr.io.slot; break;
    case Op::load_uniform:
        info.indexes_uniforms |= static_cast<bool>(instr.src[0]);
        info.uniform_bytes = std::max(info.uniform_bytes, instr.memory.base + 4 * instr.shape.components);
        break;
    case Op::load_ubo: info.uniform_buffers_used |= uint64_t{1} << instr.memory.slot; break;
    case Op::store_ssbo:
    case Op::atomic_ssbo: info.storage_buffers_written |= uint64_t{1} << instr.memory.slot; [[fallthrough]];
    case Op::load_ssbo:
    case Op::ssbo_size: info.storage_buffers_used |= uint64_t{1} << instr.memory.slot; break;
    case Op::discard: info.discards = true; break;
    default: gather_resource(info, instr);
    }
}

} // namespace

void gather_info(Shader& shader) {
    forget_gathered(shader.info);
    for (const Function& function : shader.functions)
        for (const Instr& instr : function.body)
            gather_instr(shader.info, instr);
}

} // namespace tepui::nir
