#include "gallium/drivers/panfrost/queue.hpp"

#include "panfrost/hw/descriptors.hpp"

#include <algorithm>
#include <cstring>

namespace tepui::panfrost {
namespace {

uint32_t status_of(const Place& job) {
    uint32_t status = 0;
    std::memcpy(&status, job.data, sizeof status);
    return status;
}

// The GPU writes each job's status into it. Of a chain that never started, only the kernel knows why.
bool has_faulted(const Submission& submission, JobPlace first, JobPlace last) {
    if (!submission.commands[first].storage ||
        status_of(submission.commands[last]) == mali::desc::JobStatus::done)
        return false;
    return status_of(submission.commands[first]) != 0 || submission.fence->sync.has_error();
}

} // namespace

bool Queue::hand_over(Submission& submission) const {
    submission.drop_repeated_blocks();
    kernel::Submit request{.waits = reinterpret_cast<uintptr_t>(submission.waits.data()),
                           .wait_count = static_cast<uint32_t>(submission.waits.size()),
                           .signal = submission.fence->sync.handle(),
                           .buffers = reinterpret_cast<uintptr_t>(submission.blocks.data()),
                           .buffer_count = static_cast<uint32_t>(submission.blocks.size())};
    for (const JobPlace chain : {first_job, fragment_job}) {
        request.first_job = submission.commands[chain].address;
        request.requirements = chain == fragment_job ? kernel::Submit::fragment_slot : 0;
        if (request.first_job != 0 && !connection.call(request))
            return false;
    }
    return true;
}

// The mutex keeps another batch from taking the tiler's heap between the two chains.
void Queue::submit(Submissions& open) noexcept {
    {
        const std::lock_guard lock(mutex_);
        if (!lost_ && !hand_over(open.front()))
            lost_ = true;
        in_flight_.splice(in_flight_.end(), open);
    }
    retire_down_to(most_in_flight);
}

void Queue::wait_for_others(const Storage& storage) const {
    kernel::WaitForBuffer request{.handle = storage.block->handle, .deadline = INT64_MAX};
    connection.call(request);
}

bool Queue::has_failed(const Submissions& finished) noexcept {
    return std::ranges::any_of(finished, [](const Submission& each) {
        return has_faulted(each, first_job, last_job) || has_faulted(each, fragment_job, fragment_job);
    });
}

} // namespace tepui::panfrost
