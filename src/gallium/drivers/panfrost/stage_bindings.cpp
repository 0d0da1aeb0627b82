#include "gallium/drivers/panfrost/stage_bindings.hpp"

#include "gallium/drivers/panfrost/sampler.hpp"

namespace tepui::panfrost {
namespace {

using compiler::DriverValue;
using pipe::Dirty;

constexpr uint32_t vector_bytes = 16;

nir::Constant floats(float x, float y, float z) {
    return std::bit_cast<nir::Constant>(std::array{x, y, z, 0.0F});
}

desc::UniformBuffer uniform_buffer(uint64_t address, uint32_t size) {
    const uint32_t vectors =
        std::clamp(div_round_up(size, vector_bytes), 1U, compiler::max_uniform_words / 4);
    return {.last_vector = vectors - 1, .address_by_16 = address / vector_bytes};
}

} // namespace

// A missing buffer is a few zeros of the batch's own.
Place StageBindings::bind(const pipe::BufferRange& range, Dirty group, bool is_written) {
    if (!range.buffer || range.size == 0) [[unlikely]] {
        const Place zeros = batch_.allocate(descriptor_alignment);
        std::memset(zeros.data, 0, descriptor_alignment);
        return zeros;
    }
    Buffer& buffer = downcast(*range.buffer);
    buffer.note_bound_as(group);
    batch_.read(buffer.storage());
    if (is_written) {
        batch_.write(buffer.storage());
        buffer.add_contents(range.offset, range.size);
    }
    return buffer.place() + range.offset;
}

nir::Constant StageBindings::given(DriverValue value, unsigned slot) {
    const auto& [x, y, width, height, near, far] = state_.viewport;
    switch (value) {
    case DriverValue::viewport_scale: return floats(width / 2, height / 2, (far - near) / 2);
    case DriverValue::viewport_offset: return floats(x + width / 2, y + height / 2, (far + near) / 2);
    case DriverValue::workgroup_count: return {job_.groups[0], job_.groups[1], job_.groups[2]};
    case DriverValue::vertices: return {job_.first_vertex, job_.vertices};
    case DriverValue::texture_size: return downcast(*state_.textures[slot].view).size;
    case DriverValue::image_size:
        return state_.images[slot] ? downcast(*state_.images[slot]).size : nir::Constant{};
    case DriverValue::storage_buffer: break;
    }
    const bool is_stream = slot >= compiler::first_stream_slot;
    const pipe::BufferRange& range =
        is_stream ? job_.stream_buffers[slot - compiler::first_stream_slot] : state_.storage_buffers[slot];
    const uint64_t address = bind(range, Dirty::storage_buffers,
                                  is_stream || (shader_.interface.storage_buffers_written >> slot & 1) != 0)
                                 .address;
    return {static_cast<uint32_t>(address), static_cast<uint32_t>(address >> 32),
            range.buffer ? range.size : 0};
}

const uint32_t* StageBindings::compute_uniforms(std::vector<uint32_t>& words) {
    if (shader_.reads_only_blob)
        return reinterpret_cast<const uint32_t*>(state_.constants);
    const compiler::Uniforms& uniforms = shader_.binary.uniforms;
    if (words.size() < uniforms.size())
        words.resize(uniforms.size());
    std::copy_n(reinterpret_cast<const uint32_t*>(state_.constants), uniforms.blob_words, words.begin());
    std::ranges::copy(uniforms.tail, words.begin() + uniforms.blob_words);
    for (const auto [value, slot, word] : uniforms.given)
        std::ranges::copy(given(value, slot), words.begin() + word);
    uniforms.compute(words);
    return words.data();
}

void StageBindings::push_uniforms(const uint32_t* words) {
    const std::span<const uint16_t> pushed = shader_.binary.uniforms.pushed;
    const Place place = batch_.allocate(pushed.size() * sizeof *words);
    auto* out = reinterpret_cast<std::array<uint32_t, 4>*>(place.data);
    for (size_t lane = 0; lane < pushed.size(); lane += 4)
        *out++ = {words[pushed[lane]], words[pushed[lane + 1]], words[pushed[lane + 2]],
                  words[pushed[lane + 3]]};
    draw_.push_uniforms = pushed.empty() ? 0 : place.address;
}

// The first holds the Uniforms, if the shader loads any.
void StageBindings::bind_uniform_buffers(const uint32_t* words) {
    const Place place = batch_.allocate(shader_.state.uniform_buffer_count * sizeof(desc::UniformBuffer));
    auto* out = reinterpret_cast<desc::UniformBuffer*>(place.data);
    const uint32_t size = shader_.binary.uniforms.size() * sizeof *words;
    *out++ = words ? uniform_buffer(batch_.push(words, size), size) : desc::UniformBuffer();
    for (const uint8_t slot : shader_.binary.tables.uniform_buffers) {
        const pipe::BufferRange& range = state_.uniform_buffers[slot];
        *out++ =
            uniform_buffer(bind(range, Dirty::uniform_buffers, false).address, range.buffer ? range.size : 0);
    }
    draw_.uniform_buffers = place.address;
}

// A slot of another stage's repeats the next of this one's.
void StageBindings::bind_textures() {
    const unsigned count = shader_.state.texture_count;
    const Place place = batch_.allocate(count * (sizeof(desc::Sampler) + sizeof(uint64_t)));
    auto* samplers = reinterpret_cast<desc::Sampler*>(place.data);
    auto* textures = reinterpret_cast<uint64_t*>(samplers + count);
    for (unsigned index = 0; index < count; ++index) {
        const pipe::TextureBinding& binding =
            state_.textures[index + std::countr_zero(shader_.interface.textures >> index)];
        const TextureView& view = downcast(*binding.view);
        batch_.read(*view.storage);
        batch_.hold(*view.descriptor);
        samplers[index] = static_cast<const Sampler*>(binding.sampler)->descriptor;
        textures[index] = view.descriptor->address;
    }
    draw_.samplers = place.address;
    draw_.textures = place.address + count * sizeof(desc::Sampler);
}

void StageBindings::update(pipe::DirtyMask dirty, std::vector<uint32_t>& words) {
    const compiler::Binary& binary = shader_.binary;
    if (dirty.has(Dirty::program)) {
        batch_.hold(*shader_.code);
        draw_.uniform_buffers = shader_.state.uniform_buffer_count != 0 ? shader_.idle_buffers : 0;
        draw_.textures = draw_.samplers = draw_.attribute_buffers = draw_.attributes = 0;
        dirty = pipe::DirtyMask::all();
    }
    const bool has_new_buffers = dirty.has(Dirty::uniform_buffers) && !binary.tables.uniform_buffers.empty();
    if (dirty.any(shader_.uniform_groups) || (has_new_buffers && binary.uniforms.is_loaded)) {
        const uint32_t* computed = compute_uniforms(words);
        push_uniforms(computed);
        if (binary.uniforms.is_loaded)
            bind_uniform_buffers(computed);
    }
    if (has_new_buffers && !binary.uniforms.is_loaded)
        bind_uniform_buffers(nullptr);
    if (dirty.has(Dirty::textures) && shader_.interface.textures != 0)
        bind_textures();
    constexpr pipe::DirtyMask attribute_groups = {Dirty::vertex_layout, Dirty::vertex_buffers,
                                                  Dirty::current_attributes, Dirty::images};
    if (dirty.any(attribute_groups) && !binary.tables.attributes.empty())
        bind_attributes(batch_, state_, shader_, job_, draw_);
}

} // namespace tepui::panfrost
