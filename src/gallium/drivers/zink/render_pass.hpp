// The framebuffer being drawn to. Vulkan's pass begins as late as it can, so that clears and invalidations
// become load operations.
#pragma once

#include "gallium/drivers/zink/query.hpp"
#include "gallium/drivers/zink/stream_output.hpp"

namespace tepui::zink {

// One more than the last colour target that is present.
uint32_t color_count(const pipe::Framebuffer& framebuffer);

class RenderPass {
public:
    RenderPass(Recorder& recorder, Queries& queries) : recorder_(recorder), queries_(queries) {}

    bool is_begun() const { return is_begun_; }
    bool is_for(const pipe::Framebuffer& framebuffer) const { return framebuffer_ == framebuffer; }
    const StreamOutput* stream_output() const { return stream_output_.get(); }

    // Only after end().
    void select(const pipe::Framebuffer& framebuffer);
    // Of whole texels: write masks don't apply.
    void clear(const pipe::Clear& clear, pipe::AttachmentMask attachments);
    void invalidate(pipe::AttachmentMask attachments);
    void begin();
    void begin_stream_output(StreamOutput& output);
    // Performs any clears that are still waiting, and forgets the framebuffer.
    void end();

private:
    VkRenderingAttachmentInfo attachment_info(const pipe::TextureView* view, unsigned index) const;

    Recorder& recorder_;
    Queries& queries_;
    pipe::Framebuffer framebuffer_;
    Ref<StreamOutput> stream_output_;
    bool is_begun_ = false;
    pipe::AttachmentMask to_clear_ = 0;
    pipe::AttachmentMask undefined_ = 0;
    std::array<VkClearValue, pipe::max_color_targets + 2> clear_values_ = {}; // by bit of the mask
};

} // namespace tepui::zink
