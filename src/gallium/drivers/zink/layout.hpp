// Pipeline layouts. Set 0 holds the constants, unless they are pushed; set 1 holds every other resource.
#pragma once

#include "gallium/drivers/zink/gpu.hpp"

#include <map>

namespace tepui::zink {

// In the order of their bindings.
enum ResourceKind : uint8_t { textures, uniform_buffers, storage_buffers, images, resource_kind_count };

inline constexpr unsigned max_descriptors = pipe::max_texture_slots + pipe::max_uniform_buffer_slots +
                                            pipe::max_storage_buffer_slots + pipe::max_image_slots;
inline constexpr VkShaderStageFlags constants_stages = VK_SHADER_STAGE_ALL;

// An element of the array that an update template reads.
union Descriptor {
    VkDescriptorImageInfo image;
    VkDescriptorBufferInfo buffer;
};

// What a program binds: slot n of a kind is the nth binding after those of the earlier kinds.
struct Signature {
    std::array<uint8_t, resource_kind_count> counts = {};
    bool is_compute = false;
    std::vector<uint8_t> stages; // VkShaderStageFlags, by binding; none for a slot that no code uses

    unsigned base(ResourceKind kind) const;
    auto operator<=>(const Signature&) const = default;
};

struct Layout {
    Signature signature;
    VkPipelineBindPoint bind_point = VK_PIPELINE_BIND_POINT_GRAPHICS;
    pipe::DirtyMask resource_groups; // those that it has slots for
    bool is_pushed = false;
    Owned<VkDescriptorSetLayout, vkDestroyDescriptorSetLayout> resource_set;
    Owned<VkPipelineLayout, vkDestroyPipelineLayout> handle;
    Owned<VkDescriptorUpdateTemplate, vkDestroyDescriptorUpdateTemplate> update_template;
};

// All layouts agree on set 0 and on push constants, so a change of program disturbs neither.
class LayoutCache {
public:
    explicit LayoutCache(Gpu& gpu);

    const Layout& get(const Signature& signature);

    const uint32_t push_constant_bytes;
    const Owned<VkDescriptorSetLayout, vkDestroyDescriptorSetLayout> constants_set;

private:
    Layout make(const Signature& signature) const;

    Gpu& gpu_;
    std::mutex mutex_;
    std::map<Signature, Layout> layouts_;
};

} // namespace tepui::zink
