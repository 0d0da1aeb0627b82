// The GPU's two job slots, as one queue. Every chain lists the tiler's heap, and the kernel takes a listed
// buffer for one that is written, so each waits for the one before.
#pragma once

#include "gallium/drivers/panfrost/memory.hpp"
#include "gallium/native/queue.hpp"

namespace tepui::panfrost {

using native::Fence;
using native::Slab;
using native::Submission;
using native::Submissions;

// The places of a submission's commands. Either chain may be missing.
enum JobPlace : uint8_t { first_job, last_job, fragment_job };

class Queue final : public native::Queue {
public:
    explicit Queue(const Ref<Memory>& source)
        : native::Queue(source->connection->fd(), source), connection(*source->connection),
          tiler_heap(source->tiler_heap) {}

    void submit(Submissions& open) noexcept;
    // Waits until no process's work uses the storage's block.
    void wait_for_others(const Storage& storage) const;

    const Connection& connection;
    const kernel::CreateBuffer& tiler_heap;

private:
    bool hand_over(Submission& submission) const;
    bool has_failed(const Submissions& finished) noexcept override;
};

} // namespace tepui::panfrost
