// A program's constants and descriptors.
#include "gallium/drivers/zink/context.hpp"

#include <cstring>

namespace tepui::zink {

void Context::bind_constants(const pipe::State& state, const Program& program) {
    const uint32_t size = program.code.interface.constants_bytes;
    if (size == 0)
        return;
    const Layout& layout = program.layout;
    if (program.code.interface.pushes_constants)
        return vk_.CmdPushConstants(recorder_.commands(), layout.handle, constants_stages, 0, size,
                                    state.constants);

    const Location copy = recorder_.allocate(size, binding_alignment_);
    std::memcpy(copy.data, state.constants, size);
    if (copy.handle != bound_.constants_buffer) [[unlikely]] {
        bound_.constants_set = recorder_.batch().allocate_set(pipelines_.layouts.constants_set);
        bound_.constants_buffer = copy.handle;
        const VkDescriptorBufferInfo window{copy.handle, 0, constants_range(gpu_.features)};
        const VkWriteDescriptorSet write{.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                         .dstSet = bound_.constants_set,
                                         .descriptorCount = 1,
                                         .descriptorType = VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC,
                                         .pBufferInfo = &window};
        vkUpdateDescriptorSets(gpu_.device, 1, &write, 0, nullptr);
    }
    const auto offset = static_cast<uint32_t>(copy.offset);
    vk_.CmdBindDescriptorSets(recorder_.commands(), layout.bind_point, layout.handle, 0, 1,
                              &bound_.constants_set, 1, &offset);
}

inline VkDescriptorBufferInfo Context::buffer_descriptor(const pipe::BufferRange& range, pipe::Dirty group) {
    if (!range.buffer || range.size == 0)
        return {VK_NULL_HANDLE, 0, VK_WHOLE_SIZE};
    Buffer& buffer = downcast(*range.buffer);
    recorder_.use(*buffer.location.storage);
    buffer.note_bound_as(group);
    return {buffer.location.handle, buffer.location.offset + range.offset, range.size};
}

inline VkDescriptorImageInfo Context::image_descriptor(const pipe::TextureView* view, VkSampler sampler) {
    if (!view)
        return {sampler, VK_NULL_HANDLE, VK_IMAGE_LAYOUT_GENERAL};
    recorder_.use(downcast(*view->texture));
    return {sampler, downcast(*view).handle, VK_IMAGE_LAYOUT_GENERAL};
}

void Context::bind_resources(const pipe::State& state, const Program& program) {
    const Layout& layout = program.layout;
    Descriptor descriptors[max_descriptors];
    unsigned binding = 0;
    const auto fill = [&](ResourceKind kind, auto describe_slot) {
        for (unsigned slot = 0; slot < layout.signature.counts[kind]; ++slot, ++binding) {
            if (layout.signature.stages[binding] != 0)
                describe_slot(descriptors[binding], slot);
        }
    };
    fill(textures, [&](Descriptor& descriptor, unsigned slot) {
        auto& sampler = static_cast<Sampler&>(*state.textures[slot].sampler);
        recorder_.use(sampler);
        descriptor.image = image_descriptor(state.textures[slot].view, sampler.handle);
    });
    fill(uniform_buffers, [&](Descriptor& descriptor, unsigned slot) {
        descriptor.buffer = buffer_descriptor(state.uniform_buffers[slot], pipe::Dirty::uniform_buffers);
    });
    fill(storage_buffers, [&](Descriptor& descriptor, unsigned slot) {
        const pipe::BufferRange& range = state.storage_buffers[slot];
        descriptor.buffer = buffer_descriptor(range, pipe::Dirty::storage_buffers);
        if (descriptor.buffer.buffer && program.code.interface.storage_buffers_written >> slot & 1) {
            recorder_.note_write(*downcast(*range.buffer).location.storage);
            downcast(*range.buffer).add_contents(range.offset, range.size);
        }
    });
    fill(images, [&](Descriptor& descriptor, unsigned slot) {
        descriptor.image = image_descriptor(state.images[slot], VK_NULL_HANDLE);
    });

    VkCommandBuffer commands = recorder_.commands();
    if (layout.is_pushed)
        return vk_.CmdPushDescriptorSetWithTemplateKHR(commands, layout.update_template, layout.handle, 1,
                                                       descriptors);
    VkDescriptorSet set = recorder_.batch().allocate_set(layout.resource_set);
    vkUpdateDescriptorSetWithTemplate(gpu_.device, set, layout.update_template, descriptors);
    vk_.CmdBindDescriptorSets(commands, layout.bind_point, layout.handle, 1, 1, &set, 0, nullptr);
}

} // namespace tepui::zink
