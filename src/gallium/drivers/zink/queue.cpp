#include "gallium/drivers/zink/queue.hpp"

#include <unistd.h>

namespace tepui::zink {
namespace {

// Bounds the memory that a program which outruns the GPU can tie up.
constexpr uint64_t most_batches_in_flight = 16;

struct LiveQueues {
    static LiveQueues& instance() {
        static LiveQueues& live = *new LiveQueues;
        return live;
    }

    const pid_t process = getpid(); // a forked child has none of the threads that would finish the work
    std::mutex mutex;
    std::vector<Queue*> queues;
};

// A Vulkan driver's own threads may still be at work when the program exits, in libraries that are being
// torn down: lavapipe crashes in LLVM. A thread's destructors run ahead of all exit handlers, so wait there.
struct WaitAtThreadExit {
    ~WaitAtThreadExit() {
        LiveQueues& live = LiveQueues::instance();
        if (live.process != getpid())
            return;
        const std::lock_guard lock(live.mutex);
        for (Queue* queue : live.queues)
            queue->wait(queue->last_submitted());
    }
};

void wait_at_thread_exit() {
    thread_local const WaitAtThreadExit waiter;
}

} // namespace

Queue::Queue(VkDevice device, uint32_t family) : device_(device), family_(family) {
    wait_at_thread_exit(); // this is likely the thread that ends the program, whichever ones draw
    vkGetDeviceQueue(device, family, 0, &handle_);
    const VkSemaphoreTypeCreateInfo type{VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO, nullptr,
                                         VK_SEMAPHORE_TYPE_TIMELINE};
    timeline_ = {device, vkCreateSemaphore,
                 VkSemaphoreCreateInfo{VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, &type}};
    const std::lock_guard lock(LiveQueues::instance().mutex);
    LiveQueues::instance().queues.push_back(this);
}

Queue::~Queue() {
    const std::lock_guard lock(LiveQueues::instance().mutex);
    std::erase(LiveQueues::instance().queues, this);
}

std::unique_ptr<Batch> Queue::take_batch() {
    if (const uint64_t last = last_submitted(); last > retire() + most_batches_in_flight) {
        wait(last - most_batches_in_flight);
        retire();
    }
    const std::lock_guard lock(lists_mutex_);
    if (spare_.empty()) {
        spare_.reserve(++batch_count_);
        return std::make_unique<Batch>(device_, family_);
    }
    std::unique_ptr<Batch> batch = std::move(spare_.back());
    spare_.pop_back();
    return batch;
}

void Queue::add_first_use(const RefCounted& owner, NeedsFirstUse& resource) {
    const std::lock_guard lock(lists_mutex_);
    first_uses_.emplace_back(&owner, &resource);
}

uint64_t Queue::submit(std::unique_ptr<Batch> batch, VkSemaphore to_signal) noexcept {
    wait_at_thread_exit();
    const std::lock_guard lock(submit_mutex_);
    try {
        if (submit_locked(*batch, to_signal)) {
            const std::lock_guard lists(lists_mutex_);
            in_flight_.push_back(std::move(batch));
            return last_submitted();
        }
    } catch (const std::bad_alloc&) {
        // Work that was promised is gone, which is what a lost device means.
    }
    lost_ = true;
    vkQueueWaitIdle(handle_);
    return last_submitted();
}

bool Queue::submit_locked(Batch& batch, VkSemaphore to_signal) {
    decltype(first_uses_) first_uses;
    {
        const std::lock_guard lock(lists_mutex_);
        first_uses.swap(first_uses_);
    }
    if (lost_)
        return false;
    std::vector<VkSemaphore>& waits = batch.waits;
    for (const auto& [owner, resource] : first_uses) {
        batch.held.push_back(owner);
        if (VkSemaphore semaphore = resource->record_first_use(batch))
            waits.push_back(semaphore);
    }
    std::array<VkCommandBuffer, Batch::part_count> commands = {};
    const int command_count = batch.close(commands);

    batch.timeline_value = last_submitted() + 1;
    const std::vector<VkPipelineStageFlags> wait_stages(waits.size(), VK_PIPELINE_STAGE_ALL_COMMANDS_BIT);
    const uint32_t signal_count = to_signal ? 2 : 1;
    const VkSemaphore signals[] = {timeline_, to_signal};
    const uint64_t values[] = {batch.timeline_value, 0};
    const VkTimelineSemaphoreSubmitInfo timeline{.sType = VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO,
                                                 .signalSemaphoreValueCount = signal_count,
                                                 .pSignalSemaphoreValues = values};
    const VkSubmitInfo info{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                            .pNext = &timeline,
                            .waitSemaphoreCount = static_cast<uint32_t>(waits.size()),
                            .pWaitSemaphores = waits.data(),
                            .pWaitDstStageMask = wait_stages.data(),
                            .commandBufferCount = static_cast<uint32_t>(command_count),
                            .pCommandBuffers = commands.data(),
                            .signalSemaphoreCount = signal_count,
                            .pSignalSemaphores = signals};
    if (command_count < 0 || vkQueueSubmit(handle_, 1, &info, VK_NULL_HANDLE) != VK_SUCCESS)
        return false;
    submitted_.store(batch.timeline_value, std::memory_order_release);
    return true;
}

VkResult Queue::present(const VkPresentInfoKHR& info) {
    const std::lock_guard lock(submit_mutex_);
    return lost_ ? VK_ERROR_DEVICE_LOST : note_loss(vkQueuePresentKHR(handle_, &info));
}

VkResult Queue::note_loss(VkResult result) {
    if (result == VK_ERROR_DEVICE_LOST)
        lost_ = true;
    return result;
}

bool Queue::wait(uint64_t value, uint64_t timeout_ns) noexcept {
    if (lost_)
        return true;
    // A wait that can't block may still enter the kernel.
    if (uint64_t reached = 0;
        timeout_ns == 0 && vkGetSemaphoreCounterValue(device_, timeline_, &reached) == VK_SUCCESS)
        return reached >= value;
    const VkSemaphoreWaitInfo info{
        VK_STRUCTURE_TYPE_SEMAPHORE_WAIT_INFO, nullptr, 0, 1, timeline_.address(), &value};
    const VkResult result = vkWaitSemaphores(device_, &info, timeout_ns);
    if (result < 0) {
        wait_idle();
        lost_ = true;
    }
    return result != VK_TIMEOUT;
}

void Queue::wait_idle() noexcept {
    const std::lock_guard lock(submit_mutex_);
    note_loss(vkQueueWaitIdle(handle_));
}

uint64_t Queue::retire() noexcept {
    uint64_t reached = 0;
    note_loss(vkGetSemaphoreCounterValue(device_, timeline_, &reached));
    if (lost_) {
        reached = last_submitted();
        wait_idle();
    }
    const std::lock_guard lock(lists_mutex_);
    while (!in_flight_.empty() && in_flight_.front()->timeline_value <= reached) {
        in_flight_.front()->recycle();
        spare_.push_back(std::move(in_flight_.front()));
        in_flight_.pop_front();
    }
    return reached;
}

} // namespace tepui::zink
