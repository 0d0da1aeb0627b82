#include "gallium/drivers/panfrost/screen.hpp"

#include "gallium/auxiliary/build_shader.hpp"
#include "gallium/drivers/panfrost/context.hpp"
#include "gallium/drivers/panfrost/sampler.hpp"

#include <drm_fourcc.h>
#include <fcntl.h>
#include <xf86drm.h>

namespace tepui::panfrost {
namespace {

constexpr uint64_t tiled_modifier = DRM_FORMAT_MOD_ARM_16X16_BLOCK_U_INTERLEAVED;
constexpr uint64_t all_modifiers[] = {tiled_modifier, DRM_FORMAT_MOD_LINEAR};
constexpr uint32_t largest_texture = 1 << (max_levels - 1);
constexpr uint32_t largest_buffer = 1 << 30;

constexpr pipe::Caps midgard_caps = {.max_texture_size = largest_texture,
                                     .max_3d_texture_size = 2048,
                                     .max_cube_size = largest_texture,
                                     .max_array_layers = 2048,
                                     .max_framebuffer_size = largest_texture,
                                     .max_color_targets = pipe::max_color_targets,
                                     .empty_framebuffer_sample_counts = 1 | 4,
                                     .subpixel_bits = 8,
                                     .max_point_size = compiler::max_point_size,
                                     .max_line_width = compiler::max_point_size,
                                     .max_lod_bias = 16,
                                     .min_texel_offset = -8,
                                     .max_texel_offset = 7,
                                     .min_gather_offset = -8,
                                     .max_gather_offset = 7,
                                     .max_vertex_attribute_offset = 2047,
                                     .max_vertex_stride = 2048,
                                     .max_varying_vectors = 31,
                                     .max_constants_bytes = 40 << 10, // the rest is for constant arrays
                                     .max_buffer_size = largest_buffer,
                                     .max_uniform_buffer_size = 64 << 10,
                                     .max_storage_buffer_size = largest_buffer,
                                     .uniform_buffer_alignment = 16,
                                     .storage_buffer_alignment = 16,
                                     .max_textures = 16,
                                     .max_images = 8,
                                     .max_uniform_buffers = 16,
                                     .max_storage_buffers = 16,
                                     .max_workgroup_count = {UINT16_MAX, UINT16_MAX, UINT16_MAX},
                                     .max_workgroup_size = {128, 128, 128},
                                     .max_workgroup_invocations = 128,
                                     .max_shared_memory = 32 << 10,
                                     .byte_indices = true,
                                     .compute = true,
                                     .image_atomics = true,
                                     .formatless_images = true,
                                     .cube_arrays = true,
                                     .clip_distances = true,
                                     .captures_lists_only = true,
                                     .depth_clamp = true,
                                     .logic_ops = true,
                                     .dual_source_blend = true,
                                     .border_color = true,
                                     .vertex_words = true,
                                     .dma_buf = true,
                                     .exports_textures = true};

// Others give the stride of one row of pixels, even if the rows are tiled.
bool adopt_layout(Backing& backing, const pipe::TextureDescription& texture,
                  const pipe::PlaneLayout& layout) {
    Plane& plane = backing.main;
    const uint64_t row_stride = uint64_t{layout.stride} << plane.tile_shift;
    const uint64_t bytes = row_stride * div_round_up(texture.height, 1U << plane.tile_shift);
    if (row_stride < (uint64_t{align_up(texture.width, 1U << plane.tile_shift)} * plane.element_bytes
                      << plane.tile_shift) ||
        row_stride % 16 != 0 || layout.offset % surface_alignment != 0 ||
        layout.offset + bytes > std::min<uint64_t>(backing.storage->size, INT32_MAX))
        return false;
    plane.levels[0] = {layout.offset, static_cast<uint32_t>(row_stride), static_cast<uint32_t>(bytes)};
    backing.stencil = plane;
    return true;
}

} // namespace

Screen::Screen(const Ref<Connection>& connection)
    : queue(make_ref<Queue>(make_ref<Memory>(connection))), blit_programs(*this) {
    caps_ = midgard_caps;
    name_ = "Panfrost on " + connection->name;
    program_cache_key_ = name_;
    lost_ = &queue->lost();
}

// Batches in flight hold fences, which hold the queue.
Screen::~Screen() {
    queue->wait_idle();
}

// Each chip's maker chooses its compressed formats.
pipe::FormatSupport Screen::format_support(pipe::Format format) const {
    const HardwareFormat& known = hardware_format(format);
    const unsigned number = std::bit_cast<desc::PixelFormat>(known.pixel).format;
    const bool is_absent =
        describe(format).is_compressed() && (queue->connection.compressed_formats >> number & 1) == 0;
    return is_absent ? pipe::FormatSupport() : known.support;
}

std::unique_ptr<pipe::Context> Screen::create_context() {
    return std::make_unique<Context>(*this);
}

Ref<pipe::Buffer> Screen::create_buffer(size_t size, pipe::BufferAccess access) {
    if (size > caps_.max_buffer_size)
        throw std::bad_alloc();
    const Ref<Storage> storage = queue->allocate(Heap::upload, size);
    return make_ref<Buffer>(size, access, *storage);
}

// A single row would fill a sixteenth of its tiles.
Ref<pipe::Texture> Screen::create_texture(const pipe::TextureDescription& description) {
    Backing backing(description, description.height > 1 || !describe(description.format).is_color() ||
                                     describe(description.format).is_compressed());
    backing.storage = queue->allocate(Heap::video, backing.size());
    if (!backing.storage->is_zero)
        std::memset(backing.storage->data, 0, backing.size());
    return make_ref<Texture>(*queue, description, std::move(backing));
}

Ref<pipe::Sampler> Screen::create_sampler(const pipe::SamplerDescription& description) {
    return make_ref<Sampler>(description);
}

Ref<pipe::Program> Screen::create_program(const pipe::ProgramSource& source) {
    return aux::with_fragment_shader(
        source, [&](const pipe::ProgramSource& whole) { return make_ref<Program>(*queue, whole); });
}

Ref<pipe::Program> Screen::load_program(BlobReader& blob) {
    return make_ref<Program>(*queue, blob);
}

std::span<const uint64_t> Screen::modifiers(pipe::Format format) const {
    if (!format_support(format).usages.has(pipe::Usage::color_target))
        return {};
    return all_modifiers;
}

// An implicit layout is linear, since the kernel keeps no record of it.
Ref<pipe::Texture> Screen::create_shared_texture(const pipe::TextureDescription& description,
                                                 uint64_t modifier) {
    Backing backing(description, modifier == tiled_modifier);
    backing.storage = queue->memory->allocate_shareable(Heap::video, backing.size());
    return make_ref<Texture>(*queue, description, std::move(backing));
}

Ref<pipe::Texture> Screen::import_texture(const pipe::TextureDescription& description, int fd,
                                          const pipe::PlaneLayout& layout) {
    const uint64_t modifier =
        layout.modifier == pipe::PlaneLayout::implicit ? pipe::PlaneLayout::linear : layout.modifier;
    if (std::ranges::count(modifiers(description.format), modifier) == 0)
        return nullptr;
    Backing backing(description, modifier == tiled_modifier);
    backing.storage = queue->memory->import(fd);
    if (!backing.storage || !adopt_layout(backing, description, layout))
        return nullptr;
    return make_ref<Texture>(*queue, description, std::move(backing));
}

// A texture of GL's first moves to a block of its own, where it is linear.
std::optional<pipe::DmaBuf> Screen::export_texture(const pipe::Surface& surface, pipe::Context* user) {
    Texture& texture = downcast(*surface.texture);
    if (user)
        user->flush();
    if (!texture.backing().storage->is_shareable()) {
        const Ref<pipe::Texture> moved =
            create_shared_texture(texture.description, pipe::PlaneLayout::linear);
        Context context(*this);
        for (uint32_t level = 0; level < texture.description.levels; ++level)
            context.copy_texture({moved.get(), level},
                                 {&texture, level, texture.description.level_box(level)});
        context.flush();
        texture.move_to(downcast(*moved).backing());
    }
    const Backing& backing = texture.backing();
    const Plane& plane = backing.main;
    int fd = -1;
    if (drmPrimeHandleToFD(queue->fd, backing.storage->block->handle, DRM_CLOEXEC | DRM_RDWR, &fd) != 0)
        return std::nullopt;
    return pipe::DmaBuf{UniqueFd(fd),
                        {plane.is_tiled() ? tiled_modifier : pipe::PlaneLayout::linear,
                         plane.offset_of(surface.level, surface.layer),
                         plane.levels[surface.level].row_stride >> plane.tile_shift}};
}

} // namespace tepui::panfrost
