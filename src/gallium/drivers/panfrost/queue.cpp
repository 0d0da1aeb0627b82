#include "gallium/drivers/panfrost/queue.hpp"

#include "panfrost/hw/descriptors.hpp"
#include "util/debug.hpp"

#include <algorithm>
#include <cstring>

namespace tepui::panfrost {
namespace {

const DebugSwitch print_jobs("panfrost-jobs", "Print each job that Panfrost submits, decoded");

// Prints the descriptor at `next`, and moves on past it.
template <class Descriptor>
Descriptor print_next(const std::byte*& next) {
    mali::Layout::Words words = {};
    Descriptor descriptor;
    std::memcpy(words.data(), next, sizeof descriptor);
    std::memcpy(static_cast<void*>(&descriptor), next, sizeof descriptor);
    next += sizeof descriptor;
    debug_print(Descriptor::description.describe(words));
    return descriptor;
}

void print_chain(native::Memory& memory, uint64_t address) {
    using namespace mali::desc;
    while (const std::byte* next = memory.locate(address)) {
        const auto header = print_next<JobHeader>(next);
        address = header.next;
        if (header.type == JobType::fragment)
            print_next<mali::desc::FragmentJob>(next);
        if (header.type < JobType::compute || header.type > JobType::tiler)
            continue;
        print_next<Invocation>(next);
        header.type == JobType::tiler ? void(print_next<Primitive>(next))
                                      : void(print_next<ComputeParameters>(next));
        if (const std::byte* state = memory.locate(print_next<Draw>(next).state))
            print_next<RendererState>(state);
    }
}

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
        if (print_jobs)
            print_chain(*memory, request.first_job);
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
