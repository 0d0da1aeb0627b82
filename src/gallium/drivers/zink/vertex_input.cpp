#include "gallium/drivers/zink/vertex_input.hpp"

#include "util/bits.hpp"

namespace tepui::zink {
namespace {

uint32_t used_bindings(const ResolvedVertexInput& input) {
    return input.array_buffers | (input.current_count > 0 ? 1U << input.current_buffer : 0);
}

VkVertexInputRate rate_of(const pipe::VertexStep& step) {
    return step.divisor != 0 ? VK_VERTEX_INPUT_RATE_INSTANCE : VK_VERTEX_INPUT_RATE_VERTEX;
}

pipe::Format current_value_format(AttributeUse use, unsigned attribute) {
    if (use.signed_integer >> attribute & 1)
        return pipe::Format::r32g32b32a32_sint;
    return use.unsigned_integer >> attribute & 1 ? pipe::Format::r32g32b32a32_uint
                                                 : pipe::Format::r32g32b32a32_sfloat;
}

} // namespace

ResolvedVertexInput::ResolvedVertexInput(const pipe::VertexLayout& wanted, AttributeUse use) {
    layout.enabled = use.read;
    uint32_t current = use.read & ~wanted.enabled;
    for (const unsigned index : SetBits(use.read & wanted.enabled)) {
        const pipe::VertexAttribute& attribute = wanted.attributes[index];
        // GL leaves the values undefined when floats meet integers; Vulkan forbids it.
        if (describe(attribute.format).is_integer() !=
            describe(current_value_format(use, index)).is_integer()) {
            current |= 1U << index;
            continue;
        }
        layout.attributes[index] = attribute;
        layout.steps[attribute.buffer] = wanted.steps[attribute.buffer];
        array_buffers |= 1U << attribute.buffer;
    }
    if (current == 0)
        return;
    current_buffer = std::countr_one(array_buffers);
    current_count = std::bit_width(current);
    for (const unsigned index : SetBits(current)) {
        layout.attributes[index] = {current_value_format(use, index), current_buffer,
                                    static_cast<uint16_t>(index * sizeof(pipe::ColorBits))};
    }
}

void ResolvedVertexInput::record(const Gpu& gpu, VkCommandBuffer commands) const {
    VkVertexInputBindingDescription2EXT bindings[pipe::max_vertex_buffers];
    VkVertexInputAttributeDescription2EXT attributes[pipe::max_vertex_attributes];
    uint32_t binding_count = 0;
    uint32_t attribute_count = 0;
    for (const unsigned index : SetBits(used_bindings(*this))) {
        const pipe::VertexStep& step = layout.steps[index];
        bindings[binding_count++] = {VK_STRUCTURE_TYPE_VERTEX_INPUT_BINDING_DESCRIPTION_2_EXT,
                                     nullptr,
                                     index,
                                     step.stride,
                                     rate_of(step),
                                     std::max(step.divisor, 1U)};
    }
    for (const unsigned index : SetBits(layout.enabled)) {
        const auto [format, buffer, offset] = layout.attributes[index];
        attributes[attribute_count++] = {VK_STRUCTURE_TYPE_VERTEX_INPUT_ATTRIBUTE_DESCRIPTION_2_EXT,
                                         nullptr,
                                         index,
                                         buffer,
                                         to_vulkan(format),
                                         offset};
    }
    gpu.commands.CmdSetVertexInputEXT(commands, binding_count, bindings, attribute_count, attributes);
}

VertexInputInfo::VertexInputInfo(const ResolvedVertexInput& input)
    : VkPipelineVertexInputStateCreateInfo{VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO} {
    pVertexBindingDescriptions = bindings_.data();
    pVertexAttributeDescriptions = attributes_.data();
    divisor_info_.pVertexBindingDivisors = divisors_.data();
    for (const unsigned index : SetBits(used_bindings(input))) {
        const pipe::VertexStep& step = input.layout.steps[index];
        bindings_[vertexBindingDescriptionCount++] = {index, step.stride, rate_of(step)};
        if (step.divisor > 1) {
            divisors_[divisor_info_.vertexBindingDivisorCount++] = {index, step.divisor};
            pNext = &divisor_info_;
        }
    }
    for (const unsigned index : SetBits(input.layout.enabled)) {
        const auto [format, buffer, offset] = input.layout.attributes[index];
        attributes_[vertexAttributeDescriptionCount++] = {index, buffer, to_vulkan(format), offset};
    }
}

} // namespace tepui::zink
