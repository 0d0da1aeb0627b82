// A kernel object that holds the fence of one piece of GPU work.
#pragma once

#include "util/unique_fd.hpp"

#include <cstdint>

namespace tepui::drm {

class SyncObject {
public:
    enum class Start : uint8_t { empty, signaled };
    enum class Outcome : uint8_t { signaled, timed_out, failed };

    // `node` must stay open. Throws std::bad_alloc.
    SyncObject(int node, Start start);
    SyncObject(const SyncObject&) = delete;
    SyncObject& operator=(const SyncObject&) = delete;
    ~SyncObject();

    uint32_t handle() const { return handle_; }
    Outcome wait(uint64_t timeout_ns) const;
    // The work has ended, and the kernel says that it failed.
    bool has_error() const;

    // Sync files carry fences between processes and APIs.
    UniqueFd export_sync_file() const;
    bool import_sync_file(int fd) const;

private:
    const int node_;
    uint32_t handle_ = 0;
};

} // namespace tepui::drm
