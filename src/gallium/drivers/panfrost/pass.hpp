// The batch of one framebuffer. Its vertex and tiler jobs all run first, and then one fragment job draws tile
// by tile. Only what it keeps and uses is loaded, only what it changes is stored, and only where it draws.
#pragma once

#include "gallium/drivers/panfrost/preload.hpp"
#include "gallium/drivers/panfrost/texture.hpp"

namespace tepui::panfrost {

class Pass final : public Batch {
public:
    Pass(Batches& owner, Preloader& preloader, const pipe::Framebuffer& attachments);

    // Returns the attachments that need a draw to clear them.
    pipe::AttachmentMask clear(const pipe::Clear& clear);
    // `index` is that of the view's aspect in an AttachmentMask.
    void invalidate(const pipe::TextureView& view, unsigned index);

    // For the draws that follow.
    void touch(pipe::AttachmentMask used, pipe::AttachmentMask written) {
        used_ |= used;
        stores_ |= written;
        dropped_ &= ~written;
    }
    void cover(const pipe::Rect& area);
    bool has_covered(const pipe::Rect& area) const { return pipe::intersection(area_, area) == area; }
    // Only a few draws are worth the look, and only where there are many tiles to spare.
    bool wants_footprint(const pipe::Rect& visible) {
        return int64_t{visible.width} * visible.height >= 64 * mali::tile_size * mali::tile_size &&
               footprints_++ < 8;
    }
    void need_stack(uint32_t bytes) { stack_bytes_ = std::max(stack_bytes_, bytes); }

    // `place` has room for both jobs.
    void add_draw(const Place& place, ComputeJob& vertex, TilerJob& tiler) {
        const uint32_t first = take_index(), second = take_index();
        vertex.header.index = first;
        vertex.header.next = place.address + job_bytes;
        tiler.header.index = second;
        tiler.header.dependency_1 = first;
        tiler.header.dependency_2 = std::exchange(last_tiler_, second);
        std::memcpy(place.data, &vertex, sizeof vertex);
        std::memcpy(place.data + job_bytes, &tiler, sizeof tiler);
        append(place, place + job_bytes);
        corners_ += tiler.primitive.last_index + 1;
    }

    // What a Draw names as its storage.
    uint64_t pointer() const { return descriptor_.address | 1; }

    const pipe::Framebuffer framebuffer;
    const unsigned targets;

private:
    void close() override;
    void note_contents(pipe::AttachmentMask stores) const;
    desc::Tiler make_polygon_list(bool is_empty);
    void prepend(desc::JobHeader& header, const void* job, size_t size);
    desc::DepthStencil describe_depth_stencil(desc::Framebuffer& parameters,
                                              pipe::AttachmentMask stores) const;
    desc::RenderTarget describe_target(unsigned index, bool is_stored) const;
    void describe_framebuffer(const desc::Tiler& tiler, pipe::AttachmentMask stores);

    Preloader& preloader_;
    Place descriptor_;
    uint32_t last_tiler_ = reserved_indices;
    uint64_t corners_ = 0;
    uint32_t stack_bytes_ = 0;
    pipe::Rect area_;
    unsigned footprints_ = 0;

    pipe::AttachmentMask present_ = 0;
    pipe::AttachmentMask kept_ = 0; // their contents matter at the start
    pipe::AttachmentMask cleared_ = 0;
    pipe::AttachmentMask used_ = 0;
    pipe::AttachmentMask stores_ = 0;
    pipe::AttachmentMask dropped_ = 0; // their contents don't matter at the end
    std::array<pipe::ColorBits, pipe::max_color_targets> clear_colors_{};
    float clear_depth_ = 0;
    uint8_t clear_stencil_ = 0;
};

// Whether the framebuffer reaches all of the view's level.
bool covers(const pipe::Framebuffer& framebuffer, const pipe::TextureView& view);

} // namespace tepui::panfrost
