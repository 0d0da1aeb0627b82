#include "gallium/drivers/zink/render_pass.hpp"

#include <cstring>

namespace tepui::zink {
namespace {

constexpr unsigned depth_index = std::countr_zero(pipe::depth_attachment);
constexpr unsigned stencil_index = std::countr_zero(pipe::stencil_attachment);

VkClearValue clear_value(const pipe::Clear& clear, unsigned index) {
    VkClearValue value{.depthStencil = {clear.depth, clear.stencil}};
    if (index < depth_index)
        std::memcpy(&value.color, clear.colors[index].data(), sizeof value.color);
    return value;
}

VkImageAspectFlags aspect_at(unsigned index) {
    if (index < depth_index)
        return VK_IMAGE_ASPECT_COLOR_BIT;
    return index == depth_index ? VK_IMAGE_ASPECT_DEPTH_BIT : VK_IMAGE_ASPECT_STENCIL_BIT;
}

} // namespace

uint32_t color_count(const pipe::Framebuffer& framebuffer) {
    uint32_t count = pipe::max_color_targets;
    while (count > 0 && !framebuffer.colors[count - 1])
        --count;
    return count;
}

void RenderPass::select(const pipe::Framebuffer& framebuffer) {
    for (const pipe::TextureView* view : framebuffer.colors) {
        if (!view)
            continue;
        downcast(*view->texture).take_back_from_window(recorder_.batch());
        recorder_.use(downcast(*view->texture));
    }
    if (framebuffer.depth_stencil)
        recorder_.use(downcast(*framebuffer.depth_stencil->texture));
    framebuffer_ = framebuffer;
}

void RenderPass::clear(const pipe::Clear& clear, pipe::AttachmentMask attachments) {
    const VkRect2D area{{clear.area.x, clear.area.y},
                        {static_cast<uint32_t>(clear.area.width), static_cast<uint32_t>(clear.area.height)}};
    if (!is_begun_ && area.extent.width == framebuffer_.width && area.extent.height == framebuffer_.height) {
        for (const unsigned index : SetBits(attachments))
            clear_values_[index] = clear_value(clear, index);
        to_clear_ |= attachments;
        return;
    }
    begin();
    std::array<VkClearAttachment, stencil_index + 1> list = {};
    uint32_t count = 0;
    for (const unsigned index : SetBits(attachments))
        list[count++] = {aspect_at(index), index, clear_value(clear, index)};
    const VkClearRect rect{area, 0, framebuffer_.layers};
    vkCmdClearAttachments(recorder_.commands(), count, list.data(), 1, &rect);
}

void RenderPass::invalidate(pipe::AttachmentMask attachments) {
    undefined_ |= attachments;
    to_clear_ &= ~attachments;
}

VkRenderingAttachmentInfo RenderPass::attachment_info(const pipe::TextureView* view, unsigned index) const {
    VkRenderingAttachmentInfo info{.sType = VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO,
                                   .imageView = view ? VkImageView{downcast(*view).handle} : VK_NULL_HANDLE,
                                   .imageLayout = VK_IMAGE_LAYOUT_GENERAL,
                                   .clearValue = clear_values_[index]};
    if (to_clear_ >> index & 1)
        info.loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR;
    else if (undefined_ >> index & 1)
        info.loadOp = VK_ATTACHMENT_LOAD_OP_DONT_CARE;
    return info;
}

void RenderPass::begin() {
    if (is_begun_)
        return;
    std::array<VkRenderingAttachmentInfo, stencil_index + 1> attachments = {};
    VkRenderingInfo info{.sType = VK_STRUCTURE_TYPE_RENDERING_INFO,
                         .renderArea = {{}, {framebuffer_.width, framebuffer_.height}},
                         .layerCount = framebuffer_.layers,
                         .colorAttachmentCount = color_count(framebuffer_),
                         .pColorAttachments = attachments.data()};
    for (unsigned index = 0; index < info.colorAttachmentCount; ++index)
        attachments[index] = attachment_info(framebuffer_.colors[index], index);
    if (const pipe::TextureView* view = framebuffer_.depth_stencil) {
        if (view->description.aspects.has(pipe::Aspect::depth))
            info.pDepthAttachment = &(attachments[depth_index] = attachment_info(view, depth_index));
        if (view->description.aspects.has(pipe::Aspect::stencil))
            info.pStencilAttachment = &(attachments[stencil_index] = attachment_info(view, stencil_index));
    }
    recorder_.begin_shader_work();
    vkCmdBeginRendering(recorder_.commands(), &info);
    is_begun_ = true;
}

void RenderPass::begin_stream_output(StreamOutput& output) {
    output.begin(recorder_);
    stream_output_ = &output;
}

void RenderPass::end() {
    if (to_clear_ != 0)
        begin();
    if (is_begun_) {
        if (stream_output_)
            stream_output_->end(recorder_);
        queries_.suspend();
        vkCmdEndRendering(recorder_.commands());
    }
    framebuffer_ = {};
    stream_output_ = nullptr;
    is_begun_ = false;
    to_clear_ = undefined_ = 0;
}

} // namespace tepui::zink
