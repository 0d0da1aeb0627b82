// One submission: its command buffers and descriptor sets, and the objects that must outlive it.
#pragma once

#include "gallium/auxiliary/lifetime.hpp"
#include "gallium/drivers/zink/vulkan.hpp"

#include <array>

namespace tepui::zink {

class Storage;
class Texture;

class Batch {
public:
    // The command buffers, in the order in which they run.
    enum Part : uint8_t {
        first_uses, // gives new resources their layout and their zeros
        setup,      // transfers that can go ahead of `main`, and so needn't split a render pass
        main,
        part_count,
    };

    Batch(VkDevice device, uint32_t queue_family);
    Batch(const Batch&) = delete;
    Batch& operator=(const Batch&) = delete;
    ~Batch();

    // Begins the command buffer if this is its first use.
    VkCommandBuffer commands(Part part);
    VkDescriptorSet allocate_set(VkDescriptorSetLayout layout);

    // Ends each begun command buffer with a barrier, and lists them. Returns how many, or -1 on failure.
    int close(std::array<VkCommandBuffer, part_count>& list);
    // Once the GPU has finished: lets go of everything, ready to record again.
    void recycle();

    aux::HeldObjects held;
    std::vector<Storage*> written; // each is counted in its `pending_writes`, and is also in `held`
    std::vector<Texture*> shared;  // with other processes; also in `held`
    std::vector<VkSemaphore> waits;
    uint64_t timeline_value = 0;

private:
    void release_objects();

    VkDevice device_;
    Owned<VkCommandPool, vkDestroyCommandPool> pool_;
    std::array<VkCommandBuffer, part_count> commands_ = {};
    std::array<bool, part_count> begun_ = {};
    std::vector<Owned<VkDescriptorPool, vkDestroyDescriptorPool>> descriptor_pools_;
    size_t used_descriptor_pools_ = 0;
};

// When a resource was last in a transfer of each part.
using TransferStamps = std::array<aux::UseStamp, Batch::part_count>;

// Orders all earlier work before all later work and the CPU's reads. It is the only kind of memory barrier
// that Zink needs, since images stay in the general layout.
void record_barrier(VkCommandBuffer commands);

} // namespace tepui::zink
