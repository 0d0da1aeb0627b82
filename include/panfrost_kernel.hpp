// The ioctls of Linux's panfrost driver, version 1.2. No Debian package ships the kernel's header for them.
#pragma once

#include <cstdint>

namespace tepui::panfrost_kernel {

// Each request's number counts from DRM_COMMAND_BASE.
struct Submit {
    static constexpr unsigned number = 0;
    static constexpr uint32_t fragment_slot = 1;

    uint64_t first_job = 0;
    uint64_t waits = 0; // sync objects
    uint32_t wait_count = 0;
    uint32_t signal = 0;
    uint64_t buffers = 0;
    uint32_t buffer_count = 0;
    uint32_t requirements = 0;
};

struct WaitForBuffer {
    static constexpr unsigned number = 1;

    uint32_t handle = 0;
    uint32_t zero = 0;
    int64_t deadline = 0; // of CLOCK_MONOTONIC, in nanoseconds
};

struct CreateBuffer {
    static constexpr unsigned number = 2;
    static constexpr uint32_t no_execute = 1, heap = 2;

    uint32_t size = 0;
    uint32_t flags = 0;
    uint32_t handle = 0;
    uint32_t zero = 0;
    uint64_t address = 0;
};

struct MapBuffer {
    static constexpr unsigned number = 3;

    uint32_t handle = 0;
    uint32_t zero = 0;
    uint64_t file_offset = 0;
};

struct GetParameter {
    static constexpr unsigned number = 4;
    enum Name : uint32_t {
        product,
        revision,
        shader_cores,
        tilers,
        l2_caches,
        core_stacks,
        address_spaces,
        job_slots,
        l2_features,
        core_features,
        tiler_features,
        memory_features,
        mmu_features,
        thread_features,
        max_threads,
        max_workgroup_size,
        max_barrier_size,
        coherency_features,
        texture_features, // four words
        slot_features = texture_features + 4,
        core_groups = slot_features + 16,
        stacks_a_core,
        afbc_features,
    };

    uint32_t name = 0;
    uint32_t zero = 0;
    uint64_t value = 0;
};

struct GetAddress {
    static constexpr unsigned number = 5;

    uint32_t handle = 0;
    uint32_t unused = 0;
    uint64_t address = 0;
};

struct Advise {
    static constexpr unsigned number = 8;
    static constexpr uint32_t needed = 0, purgeable = 1;

    uint32_t handle = 0;
    uint32_t advice = 0;
    uint32_t retained = 0;
};

} // namespace tepui::panfrost_kernel
