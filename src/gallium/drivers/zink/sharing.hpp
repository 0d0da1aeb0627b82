// Images and fences that other processes and devices use, as dma-bufs and sync files.
#pragma once

#include "gallium/drivers/zink/gpu.hpp"

namespace tepui::zink {

// Those with one plane of memory, with which the format has all of its ordinary usages.
std::vector<uint64_t> shareable_modifiers(const Gpu& gpu, pipe::Format format);

// Between batches it belongs to the foreign queue family, in the general layout.
struct SharedImage {
    // Null if the device can't have it so. With no `fd`, only the modifier of `layout` counts.
    static std::unique_ptr<SharedImage> make(const Gpu& gpu, VkImageCreateInfo info,
                                             const pipe::PlaneLayout& layout, int fd = -1);

    Owned<VkDeviceMemory, vkFreeMemory> memory;
    Owned<VkImage, vkDestroyImage> image;
    pipe::DmaBuf buffer;
};

// False if `file` is no sync file.
bool wait_for_sync_file(const Gpu& gpu, Batch& batch, UniqueFd file);
// For all that has been submitted. No descriptor on failure.
UniqueFd sync_file_of_queue(Gpu& gpu);

// Submits the batch, in order with what other processes do to the images that it shares.
uint64_t submit_in_turn(Gpu& gpu, std::unique_ptr<Batch> batch, VkSemaphore to_signal) noexcept;

struct SyncFileFence final : pipe::Fence {
    explicit SyncFileFence(UniqueFd sync_file) : file(std::move(sync_file)) { is_imported = true; }
    bool wait(uint64_t timeout_ns) override;
    UniqueFd export_sync_file() override { return UniqueFd::duplicate(file.get()); }

    const UniqueFd file;
};

} // namespace tepui::zink
