#include "gallium/drivers/radeon/program.hpp"

#include "compiler/nir/serialize.hpp"
#include "compiler/nir/shader.hpp"
#include "util/debug.hpp"

#include <new>

namespace tepui::radeon {
namespace {

using amd::compiler::ExportFormat;

const DebugSwitch shader_errors("radeon-errors", "Print why the AMD compiler gives up on a shader");

void add_to_interface(Interface& interface, const nir::ShaderInfo& info) {
    interface.textures |= info.textures_used.to_ullong();
    interface.images |= info.images_used;
    interface.uniform_buffers |= info.uniform_buffers_used;
    interface.storage_buffers |= info.storage_buffers_used;
    interface.storage_buffers_written |= info.storage_buffers_written;
    if (info.stage == nir::Stage::vertex) {
        interface.attributes = info.inputs_read & low_bits(pipe::max_vertex_attributes);
        interface.stream_strides = info.xfb_strides;
    } else if (info.stage == nir::Stage::geometry) {
        interface.stream_strides = info.xfb_strides;
    } else if (info.stage == nir::Stage::fragment) {
        interface.varyings = info.inputs_read;
        interface.early_tests = info.fragment.early_tests;
    } else {
        interface.local_size = info.compute.local_size;
    }
}

// Sets the bits of the key that a stage's code depends on.
void mark_relevant(Key& mask, const nir::ShaderInfo& info) {
    mask.stream_output |= !info.xfb.empty();
    if (info.stage == nir::Stage::vertex) {
        mask.instanced = mask.divided = static_cast<uint32_t>(info.inputs_read);
    } else if (info.stage == nir::Stage::fragment) {
        mask.dual_source = (info.outputs_written >> nir::result_dual_source & 1) != 0;
        const uint8_t targets =
            info.fragment.broadcast_color
                ? pipe::color_attachments
                : (info.outputs_written & pipe::color_attachments) | (mask.dual_source ? 2 : 0);
        mask.int8_colors = mask.int10_colors = targets;
        for (const unsigned target : SetBits(targets))
            mask.colors[target] = static_cast<ExportFormat>(0xf);
    }
}

// Most programs capture what they declare, and draw to a narrow target for each output.
Key likely_key(const nir::ShaderInfo& last_stage) {
    Key key = {.stream_output = true};
    for (const unsigned target : SetBits(last_stage.outputs_written & pipe::color_attachments)) {
        const bool is_float = last_stage.outputs[target].type == nir::BaseType::float32;
        key.colors[target] = is_float ? ExportFormat::fp16 : ExportFormat::abgr32;
    }
    return key;
}

Ref<Storage> upload_code(Queue& queue, std::span<const uint32_t> code) {
    Ref<Storage> storage = queue.allocate(Heap::code, code.size_bytes());
    std::memcpy(storage->data, code.data(), code.size_bytes());
    return storage;
}

std::unique_ptr<nir::Shader> load_shader(const Bytes& source) {
    BlobReader blob(source);
    std::unique_ptr<nir::Shader> shader = nir::deserialize(blob);
    if (!shader)
        throw std::bad_alloc();
    return shader;
}

} // namespace

Program::Program(Queue& queue, const pipe::ProgramSource& source)
    : likely_(likely_key(source.stages.back()->info)), stages_(source.stages.size()) {
    interface_.constants_bytes = source.constants_bytes;
    for (const nir::Shader* shader : source.stages)
        add_to_interface(interface_, shader->info);
    for (size_t i = 0; i < stages_.size(); ++i) {
        const nir::Shader& shader = *source.stages[i];
        Stage& stage = stages_[i];
        mark_relevant(relevant_, shader.info);
        mark_relevant(stage.relevant, shader.info);
        if (stage.relevant != Key{} || shader.stage() == nir::Stage::geometry) {
            BlobWriter blob;
            nir::serialize(shader, blob);
            stage.source = blob.bytes();
        }
        compile(queue, stage, shader, i == 0 && has_geometry() ? source.stages[1] : nullptr,
                masked(likely_, stage.relevant));
    }
    pipeline(queue, likely_);
}

void Program::serialize(BlobWriter& blob) const {
    const std::lock_guard lock(mutex_);
    blob.write(interface_);
    blob.write(relevant_);
    blob.write(likely_);
    blob.write(static_cast<uint8_t>(stages_.size()));
    for (const Stage& stage : stages_) {
        const amd::compiler::Binary& binary = stage.shaders.front().binary;
        blob.write(stage.relevant);
        blob.write_sequence(stage.source);
        blob.write_sequence(binary.code);
        blob.write_sequence(binary.user_data);
        blob.write(binary.launch);
    }
}

Program::Program(Queue& queue, BlobReader& blob) {
    interface_ = blob.read<Interface>();
    relevant_ = blob.read<Key>();
    likely_ = blob.read<Key>();
    stages_.resize(blob.read<uint8_t>());
    for (Stage& stage : stages_) {
        stage.relevant = blob.read<Key>();
        blob.read_sequence(stage.source);
        Shader& shader = stage.shaders.emplace_back(masked(likely_, stage.relevant));
        blob.read_sequence(shader.binary.code);
        blob.read_sequence(shader.binary.user_data);
        shader.binary.launch = blob.read<amd::compiler::Launch>();
        shader.code = upload_code(queue, shader.binary.code);
    }
    pipeline(queue, likely_);
}

// A shader that passes one of the hardware's limits is reported as a lack of memory.
const Shader& Program::compile(Queue& queue, Stage& stage, const nir::Shader& shader,
                               const nir::Shader* geometry, const Key& key) const {
    amd::compiler::Binary binary = amd::compiler::compile(
        shader, {.key = key,
                 .varyings_read = interface_.varyings,
                 .exports_primitive_id =
                     !has_geometry() && (interface_.varyings >> nir::varying_primitive_id & 1) != 0,
                 .geometry = geometry});
    if (!binary.error.empty()) {
        if (shader_errors)
            debug_print(binary.error);
        throw std::bad_alloc();
    }
    Ref<Storage> code = upload_code(queue, binary.code);
    return stage.shaders.emplace_back(key, std::move(binary), std::move(code));
}

const Shader& Program::shader_for(Queue& queue, Stage& stage, const Key& state) const {
    const Key key = masked(state, stage.relevant);
    if (const auto known = std::ranges::find(stage.shaders, key, &Shader::key); known != stage.shaders.end())
        return *known;
    const bool merges = has_geometry() && &stage == stages_.data();
    return compile(queue, stage, *load_shader(stage.source),
                   merges ? load_shader(stages_[1].source).get() : nullptr, key);
}

const Pipeline& Program::add_pipeline(Queue& queue, const Key& key) {
    const std::lock_guard lock(mutex_);
    const Shader& first = shader_for(queue, stages_.front(), key);
    Pipeline& added = stages_.size() == 1
                          ? owned_pipelines_.emplace_back(interface_, first)
                          : owned_pipelines_.emplace_back(interface_, has_geometry() ? &first : nullptr,
                                                          shader_for(queue, stages_.end()[-2], key),
                                                          shader_for(queue, stages_.back(), key));
    added.key = key;
    added.next = pipelines_.load(std::memory_order_relaxed);
    pipelines_.store(&added, std::memory_order_release);
    return added;
}

} // namespace tepui::radeon
