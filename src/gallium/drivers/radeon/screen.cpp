#include "gallium/drivers/radeon/screen.hpp"

#include "gallium/auxiliary/build_shader.hpp"
#include "gallium/drivers/radeon/context.hpp"
#include "gallium/drivers/radeon/preamble.hpp"
#include "gallium/drivers/radeon/texture.hpp"
#include "util/text.hpp"

#include <new>

namespace tepui::radeon {
namespace {

pipe::Caps caps_of(const Chip& chip) {
    const auto largest_buffer = static_cast<uint32_t>(std::min<uint64_t>(chip.max_allocation, INT32_MAX));
    return {.max_texture_size = 16384,
            .max_3d_texture_size = 2048,
            .max_cube_size = 16384,
            .max_array_layers = 2048,
            .max_framebuffer_size = 16384,
            .max_color_targets = pipe::max_color_targets,
            .empty_framebuffer_sample_counts = 1 | 2 | 4 | 8,
            .subpixel_bits = 8,
            .max_point_size = max_point_size,
            .max_line_width = max_point_size,
            .max_lod_bias = 16,
            .max_anisotropy = 16,
            .min_texel_offset = -32,
            .max_texel_offset = 31,
            .min_gather_offset = -32,
            .max_gather_offset = 31,
            .max_vertex_attribute_offset = 2047,
            .max_vertex_stride = 2048,
            .max_varying_vectors = amd::compiler::max_parameters - 1, // one may be the point's coordinates
            .max_constants_bytes = 64 << 10,
            .max_buffer_size = largest_buffer,
            .max_uniform_buffer_size = 64 << 10,
            .max_storage_buffer_size = largest_buffer,
            .uniform_buffer_alignment = 16,
            .storage_buffer_alignment = 16,
            .max_textures = 32,
            .max_images = pipe::max_image_slots / 2,
            .max_uniform_buffers = 16,
            .max_storage_buffers = pipe::max_storage_buffer_slots / 2,
            .max_workgroup_count = {INT32_MAX, UINT16_MAX, UINT16_MAX},
            .max_workgroup_size = {1024, 1024, 1024},
            .max_workgroup_invocations = 1024,
            .max_shared_memory = 64 << 10,
            .byte_indices = true,
            .list_restart = true,
            .compute = true,
            .vertex_stores = true,
            .image_atomics = true,
            .formatless_images = true,
            .cube_arrays = true,
            .clip_distances = true,
            .geometry = true,
            .depth_clamp = true,
            .logic_ops = true,
            .dual_source_blend = true,
            .border_color = true,
            .timestamps = true,
            .quick_blits = true,
            .vertex_words = true,
            .dma_buf = true,
            .exports_textures = true};
}

} // namespace

Screen::Screen(const Ref<Connection>& connection)
    : chip(connection->chip), queue(make_ref<Queue>(connection)),
      border_colors(make_ref<BorderColors>(*queue->memory)),
      preamble(build_preamble(chip, border_colors->storage->address)), blit_programs(*this),
      modifiers_(modifiers_of(chip)) {
    caps_ = caps_of(chip);
    name_ = fmt::format("Radeon on {} ({})", connection->name, chip.design->name);
    program_cache_key_ = "radeon gfx1030";
    lost_ = &queue->lost();
}

// Batches in flight hold fences, which hold the queue.
Screen::~Screen() {
    queue->wait_idle();
}

pipe::FormatSupport Screen::format_support(pipe::Format format) const {
    return hardware_format(format).support;
}

std::unique_ptr<pipe::Context> Screen::create_context() {
    return std::make_unique<Context>(*this);
}

Ref<pipe::Buffer> Screen::create_buffer(size_t size, pipe::BufferAccess access) {
    if (size > caps_.max_buffer_size)
        throw std::bad_alloc();
    return make_ref<Buffer>(size, access, *queue->allocate(queue->memory->heap_for(access), size));
}

Ref<pipe::Texture> Screen::create_texture(const pipe::TextureDescription& description) {
    Backing backing(description, choose_tiling(description));
    backing.storage = queue->allocate(Heap::video, backing.size, backing.main.alignment());
    queue->zero(*backing.storage);
    return make_ref<Texture>(description, std::move(backing));
}

Ref<pipe::Sampler> Screen::create_sampler(const pipe::SamplerDescription& description) {
    return make_ref<Sampler>(*border_colors, description);
}

Ref<pipe::Program> Screen::create_program(const pipe::ProgramSource& source) {
    return aux::with_fragment_shader(
        source, [&](const pipe::ProgramSource& whole) { return make_ref<Program>(*queue, whole); });
}

Ref<pipe::Program> Screen::load_program(BlobReader& blob) {
    return make_ref<Program>(*queue, blob);
}

} // namespace tepui::radeon
