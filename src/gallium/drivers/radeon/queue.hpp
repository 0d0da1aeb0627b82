// The graphics queue. A submission's first place is its command buffer.
#pragma once

#include "gallium/drivers/radeon/commands.hpp"
#include "gallium/drivers/radeon/memory.hpp"
#include "gallium/native/queue.hpp"

#include <amdgpu_drm.h>

namespace tepui::radeon {

using native::Fence;
using native::Slab;
using native::Submission;
using native::Submissions;

class Queue final : public native::Queue {
public:
    explicit Queue(const Ref<Connection>& opened);

    // Fills the storage with zeros, ahead of whatever is submitted next.
    void zero(Storage& storage);
    // `end` is where the batch's commands have got to.
    void submit(Submissions& batch, Commands& end) noexcept;

    const Ref<Connection> connection;

private:
    bool hand_over(Submission& batch, Commands& end) noexcept;
    void send(Submissions& open, Commands& end) noexcept;
    void send_own_work() noexcept override;
    bool has_failed(const Submissions& finished) noexcept override;

    Owned<amdgpu_context_handle, amdgpu_cs_ctx_free> context_;
    // The mutex guards these.
    std::vector<drm_amdgpu_bo_list_entry> listed_;
    Submissions zeroing_;
    Commands zeroing_commands_;
    uint64_t zeroing_bytes_ = 0;
};

} // namespace tepui::radeon
