// The objects that the amdgpu ioctls share.
#pragma once

#include "amd/sim/cp/command_processor.hpp"
#include "sim/server/kernel.hpp"

#include <amdgpu_drm.h>

namespace tepui::amd::sim {

inline constexpr uint64_t gpu_page_size = 4096;
// Addresses are 48 bits, sign-extended, without the first and last 2 MiB.
inline constexpr uint64_t reserved_addresses = 2 << 20, hole_start = uint64_t{1} << 47,
                          hole_end = -hole_start;

struct Heap {
    uint64_t size, used = 0;
};

struct GemBuffer : Buffer {
    GemBuffer(const drm_amdgpu_gem_create_in& request, std::shared_ptr<Heap> where);
    ~GemBuffer() override;

    drm_amdgpu_gem_create_in creation;
    decltype(drm_amdgpu_gem_metadata::data) metadata{};
    std::shared_ptr<Heap> heap;
};

struct Driver : Kernel {
    Driver(const Chip& model, Options switches);
    ~Driver() override;

    std::shared_ptr<File> open() override;
    void report(Stats& stats) const override { processor.report(stats); }
    void info(Call& call);

    const Chip& chip;
    std::shared_ptr<Heap> vram, gtt;
    CommandProcessor processor;
};

struct Context {
    Fence fence(uint64_t sequence) const;

    std::shared_ptr<Queue> queue;
    std::deque<Fence> recent; // the last is that of `submitted`
    uint64_t submitted = 0;
    uint32_t resets_at_query = 0;
};

using BufferList = std::vector<std::shared_ptr<GemBuffer>>;
struct Submission;

class DriverFile : public File {
public:
    explicit DriverFile(Driver& driver) : File(driver), driver_(driver) {}

private:
    struct Range {
        uint64_t size, offset;
        uint32_t flags;
        std::shared_ptr<GemBuffer> buffer;
    };

    void driver_ioctl(unsigned number, Call& call) override;
    void closing(const Buffer& buffer) override;

    std::shared_ptr<GemBuffer> buffer(uint32_t handle, int error = ENOENT) const;
    void create_buffer(drm_amdgpu_gem_create& create);
    void buffer_metadata(drm_amdgpu_gem_metadata& request) const;
    void buffer_operation(Call& call) const;
    void wait_for_buffer(Call& call) const;
    void change_addresses(const drm_amdgpu_gem_va& request);
    void clear_addresses(uint64_t address, uint64_t size);

    void context_operation(drm_amdgpu_ctx& request);
    void list_operation(Call& call);
    BufferList read_list(const Call& call, const drm_amdgpu_bo_list_in& list) const;
    Fence find_fence(const drm_amdgpu_fence& name) const;
    void wait_for_submission(Call& call) const;
    void wait_for_fences(Call& call) const;
    void export_fence(Call& call);

    void submit(Call& call);
    void read_chunk(Call& call, const drm_amdgpu_cs_chunk& chunk, Submission& job);
    void read_sync_chunk(Call& call, const drm_amdgpu_cs_chunk& chunk, Submission& job);
    void map_buffers(Submission& job, const BufferList& sorted_list) const;

    Driver& driver_;
    std::map<uint64_t, Range> addresses_;
    Handles<Context> contexts_;
    Handles<BufferList> lists_;
    Fence jobs_; // all that this file has submitted
};

// Refuses any ring but the graphics one.
inline void require_ring(uint32_t type, uint32_t instance, uint32_t ring) {
    require(type == AMDGPU_HW_IP_GFX && instance == 0 && ring == 0);
}

// An absolute timeout of an amdgpu ioctl: a negative one never passes.
inline int64_t deadline_of(uint64_t timeout) {
    return static_cast<int64_t>(std::min<uint64_t>(timeout, INT64_MAX));
}

} // namespace tepui::amd::sim
