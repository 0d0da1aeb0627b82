// Vertex input as Vulkan wants it: only what a program reads, with current values in a buffer of their own.
#pragma once

#include "gallium/drivers/zink/gpu.hpp"

namespace tepui::zink {

// The attributes that a vertex shader reads, as masks.
struct AttributeUse {
    uint16_t read = 0;
    uint16_t signed_integer = 0;
    uint16_t unsigned_integer = 0;
    bool operator==(const AttributeUse&) const = default;
};

// Unused attributes and buffers are zeroed, so that equal inputs have equal bytes.
struct ResolvedVertexInput {
    ResolvedVertexInput() = default;
    ResolvedVertexInput(const pipe::VertexLayout& wanted, AttributeUse use);
    bool operator==(const ResolvedVertexInput&) const = default;

    void record(const Gpu& gpu, VkCommandBuffer commands) const;

    pipe::VertexLayout layout;
    uint16_t array_buffers = 0; // a mask
    uint8_t current_buffer = 0; // the binding that holds current values,
    uint8_t current_count = 0;  // from the first attribute's to the last one that is read
};

// The same for a pipeline. Points into itself.
struct VertexInputInfo : VkPipelineVertexInputStateCreateInfo {
    explicit VertexInputInfo(const ResolvedVertexInput& input);
    VertexInputInfo(const VertexInputInfo&) = delete;
    VertexInputInfo& operator=(const VertexInputInfo&) = delete;

private:
    std::array<VkVertexInputBindingDescription, pipe::max_vertex_buffers> bindings_ = {};
    std::array<VkVertexInputAttributeDescription, pipe::max_vertex_attributes> attributes_ = {};
    std::array<VkVertexInputBindingDivisorDescriptionEXT, pipe::max_vertex_buffers> divisors_ = {};
    VkPipelineVertexInputDivisorStateCreateInfoEXT divisor_info_{
        VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_DIVISOR_STATE_CREATE_INFO_EXT};
};

} // namespace tepui::zink
