#include "gallium/drivers/panfrost/preload.hpp"

#include "gallium/auxiliary/build_shader.hpp"
#include "gallium/drivers/panfrost/fixed_function.hpp"
#include "gallium/drivers/panfrost/sampler.hpp"
#include "gallium/drivers/panfrost/texture.hpp"

namespace tepui::panfrost {
namespace {

using pipe::Aspect;

constexpr unsigned most_attachments = pipe::max_color_targets + 2;

// Raw targets travel as integers, so that no bit changes.
pipe::Format loaded_format(const pipe::TextureView& view) {
    const pipe::Format format = view.description.format;
    return hardware_format(format).tile.is_raw() ? exact_twin(format) : format;
}

desc::RendererState replacing_state(const pipe::Framebuffer& framebuffer, pipe::AttachmentMask loads) {
    const bool has_depth = (loads & pipe::depth_attachment) != 0;
    const pipe::StencilFace replace{.pass = pipe::StencilOp::replace};
    return fixed_functions({has_depth, has_depth, pipe::Compare::always,
                            (loads & pipe::stencil_attachment) != 0, replace, replace},
                           {}, {}, framebuffer);
}

desc::Sampler pixel_sampler() {
    constexpr pipe::Wrap edge = pipe::Wrap::clamp_to_edge;
    desc::Sampler sampler = Sampler({.wrap = {edge, edge, edge}}).descriptor;
    sampler.normalized = 0;
    return sampler;
}

void cover(Batch& batch, TilerJob& job, const pipe::Rect& area) {
    const float left = area.x, top = area.y, right = area.x + area.width, bottom = area.y + area.height;
    job.invocation = vertex_invocation(4, 1);
    job.primitive.mode = desc::DrawMode::triangle_strip;
    job.primitive.last_index = 3;
    job.draw.positions = batch.push(
        std::array<float, 16>{left, top, 0, 1, right, top, 0, 1, left, bottom, 0, 1, right, bottom, 0, 1});
    job.draw.viewport = batch.push(describe_viewport(area, 0, 1));
    const auto [record, format] = special_input(nir::SystemValue::frag_coord);
    job.draw.varying_buffers = batch.push(record);
    job.draw.varyings = batch.push(desc::Attribute{0, 1, format});
    job.size.value = std::bit_cast<uint32_t>(1.0F);
}

} // namespace

const Shader& Preloader::shader_for(Queue& queue, const Key& key) {
    if (const auto known = shaders_.find(key); known != shaders_.end())
        return known->second;
    nir::Shader shader(nir::Stage::fragment);
    aux::build_shader(shader, [&](nir::Builder& b) {
        // Sampling needs no conversion to integers, but it can't name a sample.
        const nir::Value middle = b.channels(b.load_system_value(nir::SystemValue::frag_coord), 0, 2);
        const nir::Value pixel = key.is_multisampled ? b.f2i(middle) : middle;
        const nir::Value level_or_sample =
            key.is_multisampled ? b.load_system_value(nir::SystemValue::sample_id) : b.imm_uint(0);
        const nir::Op op = key.is_multisampled ? nir::Op::tex_fetch : nir::Op::tex_lod;
        uint8_t slot = 0;
        for (const unsigned index : SetBits(key.loads)) {
            const Aspect aspect = attachment_aspect(index);
            const bool is_integer = aspect == Aspect::stencil || (key.integers >> index & 1) != 0;
            const nir::SamplerKind kind{.dim = key.is_multisampled ? nir::Dim::multisample : nir::Dim::rect,
                                        .result =
                                            is_integer ? nir::BaseType::uint32 : nir::BaseType::float32};
            const nir::Value texel = b.texture(op, {.slot = slot++, .kind = kind},
                                               {nir::Value(), pixel, nir::Value(), level_or_sample});
            if (aspect == Aspect::color)
                b.store_output(texel, index);
            else
                b.store_output(b.channel(texel, 0),
                               aspect == Aspect::depth ? nir::result_depth : nir::result_stencil);
        }
    });
    return shaders_
        .emplace(key,
                 Shader::compile(queue, shader, {.key = {static_cast<uint8_t>(key.loads), key.clobbered}}))
        .first->second;
}

TilerJob Preloader::job(Batch& batch, const pipe::Framebuffer& framebuffer, pipe::AttachmentMask loads,
                        const pipe::Rect& area) {
    Key key{.loads = loads, .is_multisampled = framebuffer.samples > 1};
    Blends blends;
    std::array<uint64_t, most_attachments> textures{};
    std::array<desc::Sampler, most_attachments> samplers;
    samplers.fill(pixel_sampler());
    unsigned count = 0;
    for (const unsigned index : SetBits(loads)) {
        const pipe::TextureView& target = *attachment(framebuffer, index);
        pipe::ViewDescription wanted = target.description;
        wanted.format = loaded_format(target);
        wanted.aspects = attachment_aspect(index);
        Storage& descriptor = *downcast(*target.texture->view(wanted)).descriptor;
        batch.hold(descriptor);
        textures[count++] = descriptor.address;
        if (wanted.aspects != Aspect::color)
            continue;
        key.integers |= describe(wanted.format).is_integer() << index;
        blender.set(batch, blends,
                    {.format = wanted.format,
                     .target = static_cast<uint8_t>(index),
                     .samples = static_cast<uint8_t>(framebuffer.samples)});
    }
    key.clobbered = blends.key(loads).clobbered;
    const Shader& shader = shader_for(batch.queue, key);
    batch.hold(*shader.code);
    desc::RendererState state = merged(shader.state, replacing_state(framebuffer, loads));
    state.per_sample = key.is_multisampled;

    TilerJob job;
    cover(batch, job, area);
    job.draw.textures = batch.push(textures);
    job.draw.samplers = batch.push(samplers.data(), count * sizeof samplers[0]);
    job.draw.state = blends.push(batch, state, target_count(framebuffer), loads);
    return job;
}

} // namespace tepui::panfrost
