// Textures and fences that other processes and devices see too.
#include "gallium/drivers/radeon/screen.hpp"
#include "gallium/drivers/radeon/texture.hpp"

#include <drm_fourcc.h>

#include <new>

namespace tepui::radeon {
namespace {

// In the order of the screen's modifiers.
constexpr std::array<Tiling, 3> shared_tilings = {Tiling::target_64k, Tiling::standard_64k, Tiling::linear};

// The tiling that the buffer's maker put on record, unless that includes compression.
std::optional<Tiling> recorded_tiling(const Storage& storage) {
    amdgpu_bo_info info = {};
    if (amdgpu_bo_query_info(Block::object_of(storage), &info) != 0 ||
        AMDGPU_TILING_GET(info.metadata.tiling_info, DCC_OFFSET_256B) != 0)
        return std::nullopt;
    const auto tiling = static_cast<Tiling>(AMDGPU_TILING_GET(info.metadata.tiling_info, SWIZZLE_MODE));
    return std::ranges::count(shared_tilings, tiling) != 0 ? std::optional(tiling) : std::nullopt;
}

// Only linear rows may have more padding than usual.
bool adopt_layout(Backing& backing, const pipe::PlaneLayout& layout) {
    constexpr uint32_t widest_pitch = 16384;
    Plane& plane = backing.main;
    plane.offset = layout.offset;
    if (layout.stride != plane.stride(0)) {
        backing.pitch = layout.stride / plane.element_bytes();
        backing.size = uint64_t{layout.stride} * plane.extent.height;
        if (plane.tiling != Tiling::linear || layout.stride < plane.stride(0) ||
            layout.stride % plane.alignment() != 0 || backing.pitch > widest_pitch)
            return false;
    }
    return layout.offset % plane.alignment() == 0 && layout.offset + backing.size <= backing.storage->size;
}

} // namespace

// Tiles that are scrambled across memory channels suit only chips with as many of those.
std::array<uint64_t, 3> Screen::modifiers_of(const Chip& chip) {
    const uint64_t pipes_log2 = chip.address_config & 7;
    const uint64_t packers_log2 = chip.address_config >> 8 & 7;
    return {AMD_FMT_MOD | AMD_FMT_MOD_SET(TILE_VERSION, AMD_FMT_MOD_TILE_VER_GFX10_RBPLUS) |
                AMD_FMT_MOD_SET(TILE, AMD_FMT_MOD_TILE_GFX9_64K_R_X) |
                AMD_FMT_MOD_SET(PIPE_XOR_BITS, pipes_log2) | AMD_FMT_MOD_SET(PACKERS, packers_log2),
            AMD_FMT_MOD | AMD_FMT_MOD_SET(TILE_VERSION, AMD_FMT_MOD_TILE_VER_GFX9) |
                AMD_FMT_MOD_SET(TILE, AMD_FMT_MOD_TILE_GFX9_64K_S),
            DRM_FORMAT_MOD_LINEAR};
}

std::span<const uint64_t> Screen::modifiers(pipe::Format format) const {
    if (!format_support(format).usages.has(pipe::Usage::color_target))
        return {};
    return modifiers_;
}

// An implicit layout is linear, which every importer reads.
Ref<pipe::Texture> Screen::create_shared_texture(const pipe::TextureDescription& description,
                                                 uint64_t modifier) {
    const size_t index = std::ranges::find(modifiers_, modifier) - modifiers_.begin();
    Backing backing(description, index < modifiers_.size() ? shared_tilings[index] : Tiling::linear);
    backing.storage = queue->memory->allocate_shareable(Heap::video, backing.size);
    amdgpu_bo_metadata record = {.tiling_info =
                                     AMDGPU_TILING_SET(SWIZZLE_MODE, word_of(backing.main.tiling)) |
                                     AMDGPU_TILING_SET(SCANOUT, 1)};
    if (amdgpu_bo_set_metadata(Block::object_of(*backing.storage), &record) != 0)
        throw std::bad_alloc();
    return make_ref<Texture>(description, std::move(backing));
}

Ref<pipe::Texture> Screen::import_texture(const pipe::TextureDescription& description, int fd,
                                          const pipe::PlaneLayout& layout) {
    const Ref<Storage> storage = modifiers(description.format).empty() ? nullptr : queue->memory->import(fd);
    if (!storage)
        return nullptr;
    std::optional<Tiling> tiling;
    if (layout.modifier == pipe::PlaneLayout::implicit)
        tiling = recorded_tiling(*storage);
    else if (const auto* known = std::ranges::find(modifiers_, layout.modifier); known != modifiers_.end())
        tiling = shared_tilings[known - modifiers_.begin()];
    if (!tiling)
        return nullptr;
    Backing backing(description, *tiling);
    backing.storage = storage;
    return adopt_layout(backing, layout) ? make_ref<Texture>(description, std::move(backing)) : nullptr;
}

// There it is linear, so that each of its levels and layers is a surface that others can describe.
void Screen::move_to_own_block(Texture& texture) {
    const Ref<pipe::Texture> moved = create_shared_texture(texture.description, pipe::PlaneLayout::linear);
    const std::unique_ptr<pipe::Context> context = create_context();
    for (uint32_t level = 0; level < texture.description.levels; ++level)
        context->copy_texture({moved.get(), level}, {&texture, level, texture.description.level_box(level)});
    texture.move_to(downcast(*moved));
}

std::optional<pipe::DmaBuf> Screen::export_texture(const pipe::Surface& surface, pipe::Context* user) {
    Texture& texture = downcast(*surface.texture);
    if (user)
        user->flush();
    if (!texture.backing().storage->is_shareable())
        move_to_own_block(texture);
    const Backing& backing = texture.backing();
    const Plane& plane = backing.main;
    const uint64_t offset = plane.locate(surface.level, surface.layer).offset;
    uint32_t fd = 0;
    if (offset > UINT32_MAX ||
        amdgpu_bo_export(Block::object_of(*backing.storage), amdgpu_bo_handle_type_dma_buf_fd, &fd) != 0)
        return std::nullopt;
    return pipe::DmaBuf{
        UniqueFd(static_cast<int>(fd)),
        {modifiers_[std::ranges::find(shared_tilings, plane.tiling) - shared_tilings.begin()],
         static_cast<uint32_t>(offset),
         backing.pitch != 0 ? backing.pitch * plane.element_bytes() : plane.stride(surface.level)}};
}

Ref<pipe::Fence> Screen::import_sync_file(int fd) {
    return Fence::from_sync_file(*queue, fd);
}

} // namespace tepui::radeon
