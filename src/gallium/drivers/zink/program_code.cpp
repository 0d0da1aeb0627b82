// From NIR to a program's SPIR-V and bindings, and those to and from bytes.
#include "compiler/nir/shader.hpp"
#include "compiler/spirv/spirv.hpp"
#include "gallium/drivers/zink/program.hpp"
#include "util/bits.hpp"
#include "util/blob.hpp"

namespace tepui::zink {
namespace {

// Stages are in the order of Vulkan's bits.
VkShaderStageFlagBits stage_bit(nir::Stage stage) {
    return static_cast<VkShaderStageFlagBits>(1U << static_cast<unsigned>(stage));
}

std::array<nir::TextureMask, resource_kind_count> used_slots(const nir::ShaderInfo& info) {
    return {info.textures_used, info.uniform_buffers_used, info.storage_buffers_used, info.images_used};
}

Signature signature_of(std::span<const nir::Shader* const> shaders) {
    Signature signature;
    signature.is_compute = shaders[0]->stage() == nir::Stage::compute;
    for (unsigned kind = 0; kind < resource_kind_count; ++kind) {
        const size_t base = signature.stages.size();
        for (const nir::Shader* shader : shaders) {
            nir::TextureMask slots = used_slots(shader->info)[kind];
            for (unsigned slot = 0; slots.any(); ++slot, slots >>= 1) {
                signature.counts[kind] = std::max<unsigned>(signature.counts[kind], slot + 1);
                signature.stages.resize(base + signature.counts[kind]);
                signature.stages[base + slot] |= slots[0] ? stage_bit(shader->stage()) : 0;
            }
        }
    }
    return signature;
}

AttributeUse attribute_use(const nir::ShaderInfo& info) {
    AttributeUse use{static_cast<uint16_t>(info.inputs_read)};
    for (const unsigned slot : SetBits(use.read)) {
        use.signed_integer |= (info.inputs[slot].type == nir::BaseType::int32) << slot;
        use.unsigned_integer |= (info.inputs[slot].type == nir::BaseType::uint32) << slot;
    }
    return use;
}

ProgramCode::Interface interface_of(const pipe::ProgramSource& source, uint32_t push_limit) {
    ProgramCode::Interface interface {
        .constants_bytes = source.constants_bytes, .pushes_constants = source.constants_bytes <= push_limit
    };
    for (const nir::Shader* shader : source.stages) {
        const nir::ShaderInfo& info = shader->info;
        interface.storage_buffers_written |= info.storage_buffers_written;
        // Push constants allow only indices on which all invocations agree.
        interface.pushes_constants &= !info.indexes_uniforms;
        if (info.stage == nir::Stage::vertex)
            interface.attributes = attribute_use(info);
        if (info.stage == nir::Stage::fragment) {
            const bool broadcasts = info.fragment.broadcast_color && info.outputs_written & 1;
            interface.colors_written = broadcasts ? 0xff : info.outputs_written >> nir::result_color0;
        }
    }
    return interface;
}

} // namespace

ProgramCode ProgramCode::compile(const PipelineFactory& factory, const pipe::ProgramSource& source) {
    const Features& features = factory.gpu->features;
    ProgramCode code{interface_of(source, factory.layouts.push_constant_bytes), signature_of(source.stages)};
    spirv::Options options{.push_constants = code.interface.pushes_constants,
                           .constants_bytes = source.constants_bytes,
                           .uniform_buffer_base = code.signature.base(uniform_buffers),
                           .storage_buffer_base = code.signature.base(storage_buffers),
                           .texture_base = code.signature.base(textures),
                           .image_base = code.signature.base(images),
                           .max_uniform_buffer_bytes = constants_range(features),
                           .broadcast_colors =
                               std::min(features.limits().maxColorAttachments, pipe::max_color_targets),
                           .relaxed_precision = features.has.relaxed_precision};
    for (size_t index = 0; index < source.stages.size(); ++index) {
        const nir::Shader& shader = *source.stages[index];
        const bool is_last = index + 1 == source.stages.size();
        options.feeds_rasterizer = shader.stage() < nir::Stage::fragment &&
                                   (is_last || source.stages[index + 1]->stage() == nir::Stage::fragment);
        code.stages.push_back({stage_bit(shader.stage()), spirv::translate(shader, options),
                               shader.stage() == nir::Stage::tess_control ? source.patch_vertices : 0});
        options.previous = &shader.info;
    }
    return code;
}

void ProgramCode::store(BlobWriter& blob) const {
    blob.write(interface);
    blob.write(signature.counts);
    blob.write(signature.is_compute);
    blob.write_sequence(signature.stages);
    blob.write(stages.size());
    for (const StageCode& code : stages) {
        blob.write(code.stage);
        blob.write_sequence(code.spirv);
        blob.write(code.patch_vertices);
    }
}

ProgramCode ProgramCode::load(BlobReader& blob) {
    ProgramCode code{blob.read<Interface>()};
    code.signature.counts = blob.read<decltype(Signature::counts)>();
    code.signature.is_compute = blob.read<bool>();
    blob.read_sequence(code.signature.stages);
    code.stages.resize(blob.read<size_t>());
    for (StageCode& stage : code.stages) {
        stage.stage = blob.read<VkShaderStageFlagBits>();
        blob.read_sequence(stage.spirv);
        stage.patch_vertices = blob.read<uint32_t>();
    }
    return code;
}

} // namespace tepui::zink
