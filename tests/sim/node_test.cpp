// Runs under `tepui sim`, with a delay so long that a job starts only when somebody waits.
// The tests of Injected each need a switch of their own; test_command.py runs them.
#include "sim/client.hpp"

#include <fcntl.h>
#include <gtest/gtest.h>
#include <linux/dma-buf.h>
#include <linux/sync_file.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <xf86drm.h>

#include <thread>

namespace tepui::amd {
namespace {

class Node : public testing::Test, protected NodeClient {
protected:
    ~Node() override { run(make_context(), {Stream().add(pm4::NOP, {0})}); }

    UniqueFd export_buffer(uint32_t handle) const {
        int file = -1;
        EXPECT_EQ(drmPrimeHandleToFD(fd(), handle, DRM_CLOEXEC | DRM_RDWR, &file), 0);
        return UniqueFd(file);
    }
    UniqueFd export_fence(uint32_t sync_object) const {
        int file = -1;
        EXPECT_EQ(drmSyncobjExportSyncFile(fd(), sync_object, &file), 0);
        return UniqueFd(file);
    }
    Submit writing(uint32_t value) const {
        return {Stream().write(page.address, value), {page.handle}, 0, done};
    }

    const uint32_t context = make_context(), done = make_sync_object();
    const Allocation page = allocate();
};
using Injected = Node;

bool is_readable(const UniqueFd& file) {
    pollfd asked{file.get(), POLLIN, 0};
    return poll(&asked, 1, 0) == 1;
}

// Returns the child's status.
template <class Function>
int in_child(Function function) {
    const pid_t child = fork();
    if (child == 0) {
        function();
        _exit(testing::Test::HasFailure());
    }
    int status = 0;
    waitpid(child, &status, 0);
    return status;
}

TEST_F(Node, IsFoundByLibdrm) {
    drmDevicePtr listed = nullptr, opened = nullptr;
    ASSERT_EQ(drmGetDevices2(0, &listed, 1), 1);
    ASSERT_EQ(drmGetDevice2(fd(), 0, &opened), 0);
    EXPECT_TRUE(drmDevicesEqual(listed, opened));
    EXPECT_EQ(listed->deviceinfo.pci->device_id, 0x163f);
    EXPECT_STREQ(listed->nodes[DRM_NODE_RENDER], "/dev/dri/renderD128");
    EXPECT_EQ(drmGetNodeTypeFromFd(fd()), DRM_NODE_RENDER);
    drmVersionPtr version = drmGetVersion(UniqueFd(dup(fd())).get());
    EXPECT_STREQ(version->name, "amdgpu");
    drmFreeVersion(version);
    drmFreeDevice(&listed);
    drmFreeDevice(&opened);
}

TEST_F(Node, PoisonsOnlyWhatTheKernelLeavesUncleared) {
    EXPECT_EQ(page.words[1023], 0u);
    EXPECT_NE(allocate(AMDGPU_GEM_DOMAIN_VRAM).words[1023], 0u);
    EXPECT_EQ(allocate(AMDGPU_GEM_DOMAIN_VRAM, AMDGPU_GEM_CREATE_VRAM_CLEARED).words[1023], 0u);
}

TEST_F(Node, ChecksBufferArguments) {
    const auto create = [&](uint64_t size, uint64_t domains, uint64_t flags) {
        return call(DRM_IOCTL_AMDGPU_GEM_CREATE, drm_amdgpu_gem_create{{size, 0, domains, flags}});
    };
    EXPECT_EQ(create(0, AMDGPU_GEM_DOMAIN_GTT, 0), EINVAL);
    EXPECT_EQ(create(1, 1 << 10, 0), EINVAL);
    EXPECT_EQ(create(1, AMDGPU_GEM_DOMAIN_GTT, 1 << 20), EINVAL);
    EXPECT_EQ(create(1ull << 50, AMDGPU_GEM_DOMAIN_VRAM, 0), ENOMEM);
    EXPECT_EQ(call(DRM_IOCTL_GEM_CLOSE, drm_gem_close{99}), EINVAL);
    EXPECT_EQ(call(DRM_IOCTL_AMDGPU_GEM_MMAP, drm_amdgpu_gem_mmap{{99}}), ENOENT);
    EXPECT_EQ(mmap(nullptr, 4096, PROT_READ, MAP_SHARED, fd(), 0), MAP_FAILED);
    EXPECT_EQ(call(DRM_IOCTL_AMDGPU_INFO, drm_amdgpu_info{8, 4, AMDGPU_INFO_ACCEL_WORKING}), EFAULT);
    EXPECT_NE(ftruncate(export_buffer(page.handle).get(), 0), 0);

    const Allocation local = allocate(AMDGPU_GEM_DOMAIN_GTT, AMDGPU_GEM_CREATE_VM_ALWAYS_VALID);
    EXPECT_EQ(call(DRM_IOCTL_PRIME_HANDLE_TO_FD, drm_prime_handle{local.handle}), EPERM);
    EXPECT_EQ(run(context, {Stream().write(local.address, 1)}), 0);
}

TEST_F(Node, ChecksAddressArguments) {
    const auto change = [&](uint32_t operation, uint64_t address, uint64_t size = 4096, uint64_t offset = 0) {
        return call(DRM_IOCTL_AMDGPU_GEM_VA,
                    drm_amdgpu_gem_va{page.handle, 0, operation, 0, address, offset, size});
    };
    for (uint64_t address : {0x1000ull, 0x800100ull, 1ull << 47, -4096ull, 1ull * page.address})
        EXPECT_EQ(change(AMDGPU_VA_OP_MAP, address), EINVAL) << address;
    EXPECT_EQ(change(AMDGPU_VA_OP_MAP, 0x800000, 8192), EINVAL);
    EXPECT_EQ(change(AMDGPU_VA_OP_MAP, 0x800000, 4096, -4096ull), EINVAL);
    EXPECT_EQ(change(AMDGPU_VA_OP_UNMAP, 0x800000), ENOENT);
    EXPECT_EQ(change(AMDGPU_VA_OP_REPLACE, page.address), 0);
    EXPECT_EQ(change(AMDGPU_VA_OP_CLEAR, page.address - 4096, 3 * 4096), 0);
    EXPECT_EQ(change(AMDGPU_VA_OP_MAP, page.address), 0);
}

TEST_F(Node, ChecksSubmissionArguments) {
    EXPECT_EQ(submit(99, writing(1)), EINVAL);
    EXPECT_EQ(submit(context, {writing(1).commands, {99}}), ENOENT);
    EXPECT_EQ(submit(context, {writing(1).commands, {}, done}), EINVAL); // it has no fence yet
    EXPECT_EQ(call(DRM_IOCTL_AMDGPU_CS, drm_amdgpu_cs{{context, 0, 1, 0, 8}}), EFAULT);
    EXPECT_EQ(call(DRM_IOCTL_AMDGPU_WAIT_CS, drm_amdgpu_wait_cs{{1, 0, AMDGPU_HW_IP_GFX, 0, 0, context}}),
              EINVAL);
    EXPECT_EQ(wait(done), EINVAL);
}

TEST_F(Node, ShowsAMissingWait) {
    ASSERT_EQ(submit(context, writing(5)), 0);
    EXPECT_EQ(wait(done, false), ETIME);
    EXPECT_EQ(page.words[0], 0u);
    EXPECT_EQ(wait(done), 0);
    EXPECT_EQ(page.words[0], 5u);
}

TEST_F(Node, OrdersContextsOnlyByFences) {
    for (const bool waits : {false, true}) {
        page.words[0] = 0;
        ASSERT_EQ(submit(context, writing(5)), 0);
        ASSERT_EQ(
            run(make_context(), {Stream().copy(page.address + 4, page.address), {page.handle}, waits * done}),
            0);
        EXPECT_EQ(page.words[1], waits ? 5u : 0u);
        ASSERT_EQ(wait(done), 0);
    }
}

TEST_F(Node, WaitsForATimelinePointFromAnotherThread) {
    uint32_t timeline = make_sync_object();
    uint64_t point = 2, reached = 0;
    EXPECT_EQ(drmSyncobjTimelineWait(fd(), &timeline, &point, 1, 0, 0, nullptr), -EINVAL);
    std::thread waiter([&] {
        EXPECT_EQ(drmSyncobjTimelineWait(fd(), &timeline, &point, 1, INT64_MAX,
                                         DRM_SYNCOBJ_WAIT_FLAGS_WAIT_FOR_SUBMIT, nullptr),
                  0);
        EXPECT_EQ(page.words[0], 5u);
    });
    EXPECT_EQ(submit(context, writing(5)), 0);
    EXPECT_EQ(drmSyncobjTransfer(fd(), timeline, 3, done, 0, 0), 0);
    waiter.join();
    EXPECT_EQ(drmSyncobjQuery(fd(), &timeline, &reached, 1), 0);
    EXPECT_EQ(reached, 3u);
}

TEST_F(Node, MakesSyncFilesThatPollAndMerge) {
    ASSERT_EQ(submit(context, writing(5)), 0);
    const UniqueFd first = export_fence(done);
    ASSERT_EQ(submit(context, writing(6)), 0);
    const UniqueFd second = export_fence(done);
    sync_merge_data merge{.fd2 = second.get()};
    ASSERT_EQ(ioctl(first.get(), SYNC_IOC_MERGE, &merge), 0);
    const UniqueFd both(merge.fence);
    EXPECT_FALSE(is_readable(both));

    const uint32_t imported = make_sync_object();
    ASSERT_EQ(drmSyncobjImportSyncFile(fd(), imported, both.get()), 0);
    ASSERT_EQ(wait(imported), 0);
    EXPECT_EQ(page.words[0], 6u);
    EXPECT_TRUE(is_readable(first) && is_readable(both));
    sync_file_info info{};
    ASSERT_EQ(ioctl(both.get(), SYNC_IOC_FILE_INFO, &info), 0);
    EXPECT_EQ(info.status, 1);
}

TEST_F(Node, SharesABufferWithAnotherProcessInOrder) {
    const UniqueFd shared = export_buffer(page.handle);
    EXPECT_EQ(lseek(shared.get(), 0, SEEK_END), 4096);
    ASSERT_EQ(submit(context, writing(5)), 0);
    dma_buf_export_sync_file writers{DMA_BUF_SYNC_READ};
    ASSERT_EQ(ioctl(shared.get(), DMA_BUF_IOCTL_EXPORT_SYNC_FILE, &writers), 0);
    const UniqueFd written(writers.fd);
    EXPECT_FALSE(is_readable(written));

    const auto consume = [&] {
        NodeClient other;
        uint32_t handle = 0;
        ASSERT_EQ(drmPrimeFDToHandle(other.fd(), shared.get(), &handle), 0);
        const uint32_t address = other.map(handle).address;
        EXPECT_EQ(other.run(other.make_context(), {Stream().copy(address + 4, address), {handle}}), 0);
        EXPECT_TRUE(is_readable(written));
    };
    EXPECT_EQ(in_child(consume), 0);
    EXPECT_EQ(page.words[1], 5u);
}

TEST_F(Node, KeepsABufferForAsLongAsItsDescriptor) {
    const uint64_t before = gtt_usage();
    page.words[0] = 5;
    UniqueFd shared = export_buffer(page.handle);
    ASSERT_EQ(call(DRM_IOCTL_GEM_CLOSE, drm_gem_close{page.handle}), 0);
    uint32_t handle = 0, again = 0;
    ASSERT_EQ(drmPrimeFDToHandle(fd(), shared.get(), &handle), 0);
    ASSERT_EQ(drmPrimeFDToHandle(fd(), shared.get(), &again), 0);
    EXPECT_EQ(handle, again);
    EXPECT_EQ(map(handle).words[0], 5u);
    ASSERT_EQ(call(DRM_IOCTL_GEM_CLOSE, drm_gem_close{handle}), 0);
    shared = {};
    EXPECT_LT(gtt_usage(), before);
}

TEST_F(Node, FreesAllThatADeadClientHad) {
    const uint64_t before = gtt_usage();
    const auto die = [] {
        NodeClient doomed;
        int shared = -1;
        drmPrimeHandleToFD(doomed.fd(), doomed.allocate().handle, 0, &shared);
        uint32_t never = doomed.make_sync_object();
        ualarm(20'000, 0);
        drmSyncobjWait(doomed.fd(), &never, 1, INT64_MAX, DRM_SYNCOBJ_WAIT_FLAGS_WAIT_FOR_SUBMIT, nullptr);
    };
    EXPECT_EQ(WTERMSIG(in_child(die)), SIGALRM);
    for (int tries = 0; tries < 3000 && gtt_usage() > before; ++tries)
        usleep(10'000);
    EXPECT_LE(gtt_usage(), before);
}

TEST_F(Node, ResetsOnlyTheContextThatFaults) {
    const Allocation code = allocate();
    code.words[0] = 0xbf82ffff; // s_branch to itself
    const Submit bad_jobs[] = {{Stream().raw({0x12345678})},
                               {Stream().write(page.address, 1)},
                               {Stream().dispatch(code.address, 0), {code.handle}}};
    for (const Submit& job : bad_jobs) {
        const uint32_t guilty = make_context();
        EXPECT_EQ(run(guilty, job), ETIME);
        EXPECT_EQ(reset_flags(guilty), AMDGPU_CTX_QUERY2_FLAGS_RESET | AMDGPU_CTX_QUERY2_FLAGS_GUILTY);
        EXPECT_EQ(submit(guilty, writing(1)), ECANCELED);
    }
    EXPECT_EQ(page.words[0], 0u);
    EXPECT_EQ(reset_flags(context), 0u);
    EXPECT_EQ(run(context, writing(5)), 0);
    EXPECT_EQ(page.words[0], 5u);
}

TEST_F(Injected, ResetAtSecondJob) {
    const uint32_t bystander = make_context();
    EXPECT_EQ(run(context, writing(1)), 0);
    EXPECT_EQ(run(context, writing(2)), ETIME);
    EXPECT_TRUE(reset_flags(context) & AMDGPU_CTX_QUERY2_FLAGS_GUILTY);
    EXPECT_EQ(reset_flags(bystander), AMDGPU_CTX_QUERY2_FLAGS_RESET | AMDGPU_CTX_QUERY2_FLAGS_VRAMLOST);
    EXPECT_EQ(submit(bystander, writing(3)), ECANCELED);
    EXPECT_EQ(run(make_context(), writing(4)), 0);
    EXPECT_EQ(page.words[0], 4u);
}

TEST_F(Injected, SecondAllocationFails) {
    const drm_amdgpu_gem_create request{{1, 0, AMDGPU_GEM_DOMAIN_GTT}};
    EXPECT_EQ(call(DRM_IOCTL_AMDGPU_GEM_CREATE, drm_amdgpu_gem_create(request)), ENOMEM);
    EXPECT_EQ(call(DRM_IOCTL_AMDGPU_GEM_CREATE, drm_amdgpu_gem_create(request)), 0);
}

TEST_F(Injected, NothingExecutes) {
    EXPECT_EQ(run(context, writing(1)), 0);
    EXPECT_EQ(wait(done, false), 0);
    EXPECT_EQ(page.words[0], 0u);
}

} // namespace
} // namespace tepui::amd
