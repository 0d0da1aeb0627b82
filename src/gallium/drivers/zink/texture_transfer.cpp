// Copies to, from and between textures.
#include "gallium/drivers/zink/context.hpp"

namespace tepui::zink {
namespace {

const format::Description& transferred_format(const pipe::TextureRegion& region) {
    return describe(pipe::transfer_format(region.texture->description.format, region.aspect));
}

// The strides of a region packed tightly, with no data yet.
pipe::Pixels packed_pixels(const pipe::TextureRegion& region) {
    const format::Description& format = transferred_format(region);
    const size_t row_stride = format.row_bytes(region.box.width);
    return {nullptr, row_stride, row_stride * format.block_rows(region.box.height)};
}

VkBufferImageCopy buffer_image_copy(const pipe::TextureRegion& region, const Location& memory,
                                    size_t row_stride, size_t layer_stride) {
    const Texture& texture = downcast(*region.texture);
    const format::Description& format = transferred_format(region);
    return {memory.offset,
            static_cast<uint32_t>(row_stride / format.block_bytes * format.block_width),
            static_cast<uint32_t>(region.box.depth > 1 ? layer_stride / row_stride * format.block_height : 0),
            texture.subresource(region.level, region.box, region.aspect),
            texture.origin(region.box),
            texture.extent(region.box)};
}

void record_upload(VkCommandBuffer commands, const pipe::TextureRegion& region, const Location& memory,
                   size_t row_stride, size_t layer_stride) {
    const VkBufferImageCopy copy = buffer_image_copy(region, memory, row_stride, layer_stride);
    vkCmdCopyBufferToImage(commands, memory.handle, downcast(*region.texture).handle, VK_IMAGE_LAYOUT_GENERAL,
                           1, &copy);
}

void record_download(VkCommandBuffer commands, const pipe::TextureRegion& region, const Location& memory,
                     size_t row_stride, size_t layer_stride) {
    const VkBufferImageCopy copy = buffer_image_copy(region, memory, row_stride, layer_stride);
    vkCmdCopyImageToBuffer(commands, downcast(*region.texture).handle, VK_IMAGE_LAYOUT_GENERAL, memory.handle,
                           1, &copy);
}

// The texture of a region that is about to be written.
Texture& overwritten(const pipe::TextureRegion& region) {
    Texture& texture = downcast(*region.texture);
    if (pipe::aspects_of(texture.description.format) == region.aspect)
        texture.note_overwrite(region.level, region.box);
    return texture;
}

size_t byte_span(const pipe::TextureRegion& region, const pipe::BufferPixels& pixels) {
    const format::Description& format = transferred_format(region);
    return (region.box.depth - 1) * pixels.layer_stride +
           format.block_rows(region.box.height) * pixels.row_stride;
}

} // namespace

pipe::Pixels Context::upload(const pipe::TextureRegion& region) {
    flush_if_large();
    pipe::Pixels pixels = packed_pixels(region);
    const size_t size = pixels.layer_stride * region.box.depth;
    if (size >= least_bytes_in_early_batch / 8) // for less, asking the GPU would cost too much
        flush_staged_if_idle();
    const Location staged = recorder_.allocate(size, 16);
    record_upload(begin_transfer(overwritten(region), nullptr), region, staged, pixels.row_stride,
                  pixels.layer_stride);
    pixels.data = staged.data;
    return pixels;
}

pipe::Pixels Context::download(const pipe::TextureRegion& region) {
    pipe::Pixels pixels = packed_pixels(region);
    const Location memory = readback_memory(downloaded_, pixels.layer_stride * region.box.depth);
    const Operand source(downcast(*region.texture));
    record_download(begin_transfer(*memory.storage, &source), region, memory, pixels.row_stride,
                    pixels.layer_stride);
    finish();
    pixels.data = memory.data;
    return pixels;
}

void Context::copy_to_texture(const pipe::TextureRegion& dst, const pipe::BufferPixels& src) {
    Buffer& buffer = downcast(*src.buffer);
    const Operand source(*buffer.location.storage);
    record_upload(begin_transfer(overwritten(dst), &source), dst, buffer.location + src.offset,
                  src.row_stride, src.layer_stride);
}

void Context::copy_from_texture(const pipe::BufferPixels& dst, const pipe::TextureRegion& src) {
    Buffer& buffer = downcast(*dst.buffer);
    const Operand source(downcast(*src.texture));
    record_download(begin_transfer(*buffer.location.storage, &source), src, buffer.location + dst.offset,
                    dst.row_stride, dst.layer_stride);
    buffer.add_contents(dst.offset, byte_span(src, dst));
}

void Context::copy_texture(const pipe::TextureRegion& dst, const pipe::TextureRegion& src) {
    Texture& from = downcast(*src.texture);
    Texture& to = downcast(*dst.texture);
    pipe::Box target = src.box;
    target.x = dst.box.x;
    target.y = dst.box.y;
    target.z = dst.box.z;
    const pipe::Aspects aspects = pipe::aspects_of(from.description.format);
    const VkImageCopy copy{from.subresource(src.level, src.box, aspects), from.origin(src.box),
                           to.subresource(dst.level, target, aspects), to.origin(target),
                           (to.is_3d() ? to : from).extent(src.box)};
    const Operand source(from);
    vkCmdCopyImage(begin_transfer(to, &source), from.handle, VK_IMAGE_LAYOUT_GENERAL, to.handle,
                   VK_IMAGE_LAYOUT_GENERAL, 1, &copy);
}

// Plain copies and resolves need no shader.
bool Context::blit_by_transfer(const pipe::Blit& blit) {
    const std::optional<aux::PlainCopy> plain = aux::as_plain_copy(blit);
    if (!plain)
        return false;
    Texture& from = downcast(*blit.src.texture);
    Texture& to = downcast(*blit.dst.texture);
    if (from.description.samples == to.description.samples) {
        copy_texture(plain->dst, plain->src);
        return true;
    }
    const format::Description& format = describe(blit.src.format);
    if (to.description.samples > 1 || to.is_3d() || !format.is_color() || format.is_integer() ||
        from.description.format != blit.src.format || to.description.format != blit.src.format)
        return false;
    const VkImageResolve resolve{from.subresource(0, plain->src.box, blit.aspects),
                                 from.origin(plain->src.box),
                                 to.subresource(blit.dst.level, plain->dst.box, blit.aspects),
                                 to.origin(plain->dst.box), from.extent(plain->src.box)};
    const Operand source(from);
    vkCmdResolveImage(begin_transfer(to, &source), from.handle, VK_IMAGE_LAYOUT_GENERAL, to.handle,
                      VK_IMAGE_LAYOUT_GENERAL, 1, &resolve);
    return true;
}

bool Context::can_scale(const pipe::Surface& surface) const {
    const pipe::TextureDescription& texture = surface.texture->description;
    return texture.samples == 1 && texture.format == surface.format && describe(surface.format).is_color() &&
           gpu_.support(surface.format).usages.contains({pipe::Usage::blitted, pipe::Usage::filtered});
}

void Context::record_scaling(Texture& to, Texture& from, const VkImageBlit& region, pipe::Filter filter) {
    const Operand source(from);
    vkCmdBlitImage(begin_transfer(to, &source), from.handle, VK_IMAGE_LAYOUT_GENERAL, to.handle,
                   VK_IMAGE_LAYOUT_GENERAL, 1, &region, static_cast<VkFilter>(filter));
    if (--recorder_.draws_left == 0)
        submit();
}

// Nor does a blit between two flat images that nothing clips.
bool Context::scale_by_transfer(const pipe::Blit& blit) {
    Texture& from = downcast(*blit.src.texture);
    Texture& to = downcast(*blit.dst.texture);
    const auto is_within = [](const pipe::Corners& corners, const pipe::Rect& area) {
        return std::min(corners.x0, corners.x1) >= area.x &&
               std::max(corners.x0, corners.x1) <= area.x + area.width &&
               std::min(corners.y0, corners.y1) >= area.y &&
               std::max(corners.y0, corners.y1) <= area.y + area.height;
    };
    const pipe::Corners &src = blit.src_corners, &dst = blit.dst_corners;
    // Vulkan may round each pixel that falls between two texels its own way. Whole magnifications have none.
    const auto is_multiple = [](int32_t size, int32_t of) { return of != 0 && size % of == 0; };
    if (blit.filter == pipe::Filter::nearest &&
        !(is_multiple(dst.x1 - dst.x0, src.x1 - src.x0) && is_multiple(dst.y1 - dst.y0, src.y1 - src.y0)))
        return false;
    const pipe::Box source = from.description.level_box(blit.src.level);
    if (&from == &to || from.is_3d() || to.is_3d() || blit.swizzle != pipe::no_swizzle ||
        !can_scale(blit.src) || !can_scale(blit.dst) || !is_within(dst, blit.clip) ||
        !is_within(src, {0, 0, source.width, source.height}))
        return false;
    const auto layer_of = [](const pipe::Surface& surface) {
        return VkImageSubresourceLayers{VK_IMAGE_ASPECT_COLOR_BIT, surface.level, surface.layer, 1};
    };
    record_scaling(to, from,
                   {layer_of(blit.src),
                    {{src.x0, src.y0, 0}, {src.x1, src.y1, 1}},
                    layer_of(blit.dst),
                    {{dst.x0, dst.y0, 0}, {dst.x1, dst.y1, 1}}},
                   blit.filter);
    return true;
}

void Context::blit(const pipe::Blit& blit) {
    if (blit_by_transfer(blit) || scale_by_transfer(blit))
        return;
    // The source may be another part of what the current pass draws to.
    if (blit.src.texture == blit.dst.texture)
        end_pass();
    blitter_.blit(blit);
}

void Context::generate_mipmaps(pipe::Texture& texture, unsigned base, unsigned last) {
    Texture& image = downcast(texture);
    if (image.is_3d() || !can_scale({&texture, texture.description.format}))
        return blitter_.generate_mipmaps(texture, base, last);
    for (unsigned level = base; level < last; ++level) {
        const pipe::Box src = texture.description.level_box(level),
                        dst = texture.description.level_box(level + 1);
        record_scaling(image, image,
                       {image.subresource(level, src, pipe::Aspect::color),
                        {{}, {src.width, src.height, 1}},
                        image.subresource(level + 1, dst, pipe::Aspect::color),
                        {{}, {dst.width, dst.height, 1}}},
                       pipe::Filter::linear);
    }
}

} // namespace tepui::zink
