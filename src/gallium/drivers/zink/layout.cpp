#include "gallium/drivers/zink/layout.hpp"

#include <numeric>

namespace tepui::zink {
namespace {

struct KindTraits {
    VkDescriptorType type;
    pipe::Dirty group;
};
constexpr KindTraits kind_traits[resource_kind_count] = {
    {VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, pipe::Dirty::textures},
    {VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, pipe::Dirty::uniform_buffers},
    {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, pipe::Dirty::storage_buffers},
    {VK_DESCRIPTOR_TYPE_STORAGE_IMAGE, pipe::Dirty::images},
};

constexpr VkDescriptorSetLayoutBinding constants_binding{0, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC, 1,
                                                         constants_stages};

} // namespace

unsigned Signature::base(ResourceKind kind) const {
    return std::accumulate(counts.begin(), counts.begin() + kind, 0U);
}

LayoutCache::LayoutCache(Gpu& gpu)
    : push_constant_bytes(std::min(gpu.features.limits().maxPushConstantsSize, 256U)),
      constants_set(gpu.device, vkCreateDescriptorSetLayout,
                    VkDescriptorSetLayoutCreateInfo{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                                    nullptr, 0, 1, &constants_binding}),
      gpu_(gpu) {}

const Layout& LayoutCache::get(const Signature& signature) {
    const std::lock_guard lock(mutex_);
    const auto found = layouts_.find(signature);
    return (found != layouts_.end() ? found : layouts_.emplace(signature, make(signature)).first)->second;
}

Layout LayoutCache::make(const Signature& signature) const {
    Layout layout{signature,
                  signature.is_compute ? VK_PIPELINE_BIND_POINT_COMPUTE : VK_PIPELINE_BIND_POINT_GRAPHICS};
    std::vector<VkDescriptorSetLayoutBinding> bindings;
    std::vector<VkDescriptorUpdateTemplateEntry> entries;
    uint32_t binding = 0;
    for (unsigned kind = 0; kind < resource_kind_count; ++kind) {
        for (const uint32_t end = binding + signature.counts[kind]; binding < end; ++binding) {
            if (signature.stages[binding] == 0)
                continue;
            const auto [type, group] = kind_traits[kind];
            bindings.push_back({binding, type, 1, signature.stages[binding]});
            entries.push_back({binding, 0, 1, type, binding * sizeof(Descriptor), sizeof(Descriptor)});
            layout.resource_groups |= group;
        }
    }

    const auto count = static_cast<uint32_t>(bindings.size());
    layout.is_pushed = count > 0 && count <= gpu_.features.max_push_descriptors;
    VkDescriptorSetLayoutCreateInfo set_info{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, nullptr, 0,
                                             count, bindings.data()};
    if (layout.is_pushed)
        set_info.flags = VK_DESCRIPTOR_SET_LAYOUT_CREATE_PUSH_DESCRIPTOR_BIT_KHR;
    layout.resource_set = {gpu_.device, vkCreateDescriptorSetLayout, set_info};

    const VkDescriptorSetLayout sets[] = {constants_set, layout.resource_set};
    const VkPushConstantRange range{constants_stages, 0, push_constant_bytes};
    layout.handle = {gpu_.device, vkCreatePipelineLayout,
                     VkPipelineLayoutCreateInfo{VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, nullptr, 0,
                                                count > 0 ? 2U : 1U, sets, 1, &range}};
    if (count == 0)
        return layout;
    const VkDescriptorUpdateTemplateCreateInfo template_info{
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_UPDATE_TEMPLATE_CREATE_INFO,
        .descriptorUpdateEntryCount = count,
        .pDescriptorUpdateEntries = entries.data(),
        .templateType = layout.is_pushed ? VK_DESCRIPTOR_UPDATE_TEMPLATE_TYPE_PUSH_DESCRIPTORS_KHR
                                         : VK_DESCRIPTOR_UPDATE_TEMPLATE_TYPE_DESCRIPTOR_SET,
        .descriptorSetLayout = layout.resource_set,
        .pipelineBindPoint = layout.bind_point,
        .pipelineLayout = layout.handle,
        .set = 1};
    layout.update_template = {gpu_.device, vkCreateDescriptorUpdateTemplate, template_info};
    return layout;
}

} // namespace tepui::zink
