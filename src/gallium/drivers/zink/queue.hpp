// The one Vulkan queue, which all contexts share. Submissions count up a timeline semaphore.
#pragma once

#include "gallium/drivers/zink/batch.hpp"

#include <deque>
#include <memory>
#include <mutex>

namespace tepui::zink {

// A resource that needs GPU work before its first use. That work joins the next submission of any context,
// and so precedes every use, whichever context flushes first.
class NeedsFirstUse {
public:
    // Returns a semaphore to wait for, or none.
    virtual VkSemaphore record_first_use(Batch& batch) = 0;

    std::atomic<bool> was_held = false; // by any batch

protected:
    ~NeedsFirstUse() = default;
};

class Queue {
public:
    Queue(VkDevice device, uint32_t family);
    Queue(const Queue&) = delete;
    Queue& operator=(const Queue&) = delete;
    ~Queue();

    std::unique_ptr<Batch> take_batch();
    void add_first_use(const RefCounted& owner, NeedsFirstUse& resource);
    // Returns the timeline value that marks the batch's end. A failure loses the device.
    uint64_t submit(std::unique_ptr<Batch> batch, VkSemaphore to_signal) noexcept;
    VkResult present(const VkPresentInfoKHR& info);

    // True once the timeline has reached `value` or the device is lost.
    bool wait(uint64_t value, uint64_t timeout_ns = UINT64_MAX) noexcept;
    // Waits for presentation too.
    void wait_idle() noexcept;
    // Releases what finished batches hold, and returns the last submission that has finished.
    uint64_t retire() noexcept;

    uint64_t last_submitted() const { return submitted_.load(std::memory_order_acquire); }
    const std::atomic<bool>& lost() const { return lost_; }
    VkResult note_loss(VkResult result);

private:
    bool submit_locked(Batch& batch, VkSemaphore to_signal);

    VkDevice device_;
    uint32_t family_;
    VkQueue handle_ = VK_NULL_HANDLE;
    OwnedSemaphore timeline_;
    std::atomic<uint64_t> submitted_ = 0;
    std::atomic<bool> lost_ = false;

    std::mutex submit_mutex_; // guards `handle_`; may be held while the window system blocks
    std::mutex lists_mutex_;  // guards the rest
    std::vector<std::pair<Ref<const RefCounted>, NeedsFirstUse*>> first_uses_;
    std::deque<std::unique_ptr<Batch>> in_flight_;
    std::vector<std::unique_ptr<Batch>> spare_; // has room for every batch, so retiring cannot fail
    size_t batch_count_ = 0;
};

} // namespace tepui::zink
