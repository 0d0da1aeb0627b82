// Sync files, and the fences that the kernel keeps on a dma-buf for those who use it.
#pragma once

#include "util/unique_fd.hpp"

#include <cstdint>

namespace tepui::drm {

bool is_sync_file(int fd);
// False if the time ran out.
bool wait_for_sync_file(int fd, uint64_t timeout_ns);

// These two fail before Linux 6.0.
UniqueFd users_of(int dma_buf);
bool add_writer(int dma_buf, int sync_file);

void wait_for_users(int dma_buf);

} // namespace tepui::drm
