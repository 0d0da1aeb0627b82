#include "gallium/drivers/zink/batch.hpp"

#include "gallium/drivers/zink/buffer.hpp"

namespace tepui::zink {

Batch::Batch(VkDevice device, uint32_t queue_family)
    : device_(device), pool_(device, vkCreateCommandPool,
                             VkCommandPoolCreateInfo{VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, nullptr,
                                                     VK_COMMAND_POOL_CREATE_TRANSIENT_BIT, queue_family}) {
    const VkCommandBufferAllocateInfo info{VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, nullptr, pool_,
                                           VK_COMMAND_BUFFER_LEVEL_PRIMARY, part_count};
    check(vkAllocateCommandBuffers(device, &info, commands_.data()));
}

Batch::~Batch() {
    pool_ = {};
    release_objects();
}

VkCommandBuffer Batch::commands(Part part) {
    if (!begun_[part]) {
        const VkCommandBufferBeginInfo info{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, nullptr,
                                            VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
        check(vkBeginCommandBuffer(commands_[part], &info));
        begun_[part] = true;
    }
    return commands_[part];
}

VkDescriptorSet Batch::allocate_set(VkDescriptorSetLayout layout) {
    VkDescriptorSetAllocateInfo info{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, nullptr, VK_NULL_HANDLE,
                                     1, &layout};
    VkDescriptorSet set = VK_NULL_HANDLE;
    if (used_descriptor_pools_ > 0) {
        info.descriptorPool = descriptor_pools_[used_descriptor_pools_ - 1];
        if (vkAllocateDescriptorSets(device_, &info, &set) == VK_SUCCESS)
            return set;
    }
    if (used_descriptor_pools_ == descriptor_pools_.size()) {
        static constexpr VkDescriptorPoolSize sizes[] = {
            {VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, 1024}, {VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, 512},
            {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 256},          {VK_DESCRIPTOR_TYPE_STORAGE_IMAGE, 128},
            {VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC, 16},
        };
        descriptor_pools_.emplace_back(
            device_, vkCreateDescriptorPool,
            VkDescriptorPoolCreateInfo{VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, nullptr, 0, 256,
                                       std::size(sizes), sizes});
    }
    info.descriptorPool = descriptor_pools_[used_descriptor_pools_++];
    check(vkAllocateDescriptorSets(device_, &info, &set));
    return set;
}

int Batch::close(std::array<VkCommandBuffer, part_count>& list) {
    int count = 0;
    for (unsigned part = 0; part < part_count; ++part) {
        if (!begun_[part])
            continue;
        record_barrier(commands_[part]);
        if (vkEndCommandBuffer(commands_[part]) != VK_SUCCESS)
            return -1;
        list[count++] = commands_[part];
    }
    return count;
}

void Batch::recycle() {
    vkResetCommandPool(device_, pool_, 0);
    begun_ = {};
    while (used_descriptor_pools_ > 0)
        vkResetDescriptorPool(device_, descriptor_pools_[--used_descriptor_pools_], 0);
    release_objects();
}

void Batch::release_objects() {
    for (Storage* storage : written)
        storage->pending_writes.fetch_sub(1, std::memory_order_release);
    written.clear();
    shared.clear();
    waits.clear();
    held.clear();
}

void record_barrier(VkCommandBuffer commands) {
    const VkMemoryBarrier barrier{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, VK_ACCESS_MEMORY_WRITE_BIT,
                                  VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT};
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                         VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &barrier, 0,
                         nullptr, 0, nullptr);
}

} // namespace tepui::zink
