// The part of a DRM driver that is the same for every GPU. A model derives from Kernel and File.
#pragma once

#include "sim/server/scheduler.hpp"

namespace tepui::sim {

class Kernel;

// An open render node.
class File {
public:
    explicit File(Kernel& kernel) : kernel_(kernel) {}
    virtual ~File() = default;

    void ioctl(Call& call);
    void mmap(Call& call);

protected:
    // `number` counts from DRM_COMMAND_BASE.
    virtual void driver_ioctl(unsigned number, Call& call) = 0;
    // The buffer's handle is about to go.
    virtual void closing(const Buffer& buffer) = 0;

    uint64_t map_offset(uint32_t handle) const;
    // The fence at a point of a sync object, which may first be waited for to be submitted.
    Fence find_fence(Call& call, uint32_t handle, uint64_t point, uint32_t flags);

    Kernel& kernel_;
    Handles<Buffer> buffers_;
    Handles<SyncObject> sync_objects_;

private:
    void version(Call& call) const;
    void sync_ioctl(Call& call);
    void change_sync(Call& call);
    void export_sync(Call& call);
    void import_sync(Call& call);
    uint32_t wait(Call& call, uint64_t handles, uint64_t points, uint32_t count, uint32_t flags,
                  int64_t deadline);
    std::vector<std::shared_ptr<SyncObject>> sync_array(Call& call, uint64_t address, uint32_t count) const;
};

struct Identity {
    std::string driver, description;
    int major, minor;
    std::string bus, device;                       // the names of its sysfs folders
    std::map<std::string, std::string> attributes; // the files in the device's folder
};

class Kernel {
public:
    Kernel(Identity what, Options switches) : identity(std::move(what)), options(std::move(switches)) {}
    virtual ~Kernel() = default;

    virtual std::shared_ptr<File> open() = 0;
    virtual void report(Stats& stats) const = 0;

    // Refuses the allocation that was asked to fail.
    void count_allocation() { require(++allocations_ != options.fail_allocation, ENOMEM); }

    const Identity identity;
    const Options options;
    Monitor monitor;
    Exports exports;
    Scheduler scheduler{monitor, exports, options};

private:
    uint64_t allocations_ = 0;
};

} // namespace tepui::sim
