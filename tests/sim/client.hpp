// A client of the simulated node, on plain ioctls.
#pragma once

#include "sim/stream.hpp"
#include "util/unique_fd.hpp"

#include <amdgpu_drm.h>

#include <cstdint>

namespace tepui::amd {

struct Allocation {
    uint32_t handle = 0, address = 0;
    volatile uint32_t* words = nullptr;
};

struct Submit {
    Stream commands;
    std::vector<uint32_t> buffers;
    uint32_t wait = 0, signal = 0; // sync objects
};

class NodeClient {
public:
    NodeClient();

    int fd() const { return node_.get(); }
    // These return 0 or an errno value.
    template <class T>
    int call(unsigned long request, T&& argument) const {
        return call_with(request, &argument);
    }
    int submit(uint32_t context, const Submit& job);
    int wait(uint32_t sync_object, bool forever = true) const;

    // One page, mapped for the CPU and the GPU.
    Allocation allocate(uint64_t domain = AMDGPU_GEM_DOMAIN_GTT, uint64_t flags = 0);
    Allocation map(uint32_t handle);
    uint32_t make_context() const;
    uint32_t make_sync_object() const;
    uint64_t reset_flags(uint32_t context) const;
    uint64_t gtt_usage() const;
    // Runs a job to its end, and returns the status of its fence.
    int run(uint32_t context, const Submit& job);

private:
    int call_with(unsigned long request, void* argument) const;

    UniqueFd node_;
    uint32_t next_address_ = 0x400000;
};

inline uint64_t pointer(const void* address) {
    return reinterpret_cast<uintptr_t>(address);
}

} // namespace tepui::amd
