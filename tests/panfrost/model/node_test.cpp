// The ioctls, under `tepui sim --delay`: a job runs only once somebody waits.
#include "panfrost/hw/descriptors.hpp"

#include <fcntl.h>
#include <gtest/gtest.h>
#include <panfrost_kernel.hpp>
#include <sys/mman.h>
#include <unistd.h>
#include <xf86drm.h>

namespace tepui::mali {
namespace {

using namespace panfrost_kernel;

struct ZeroingJob {
    desc::JobHeader header;
    desc::WriteValue payload;
    uint64_t word = 1;
};

struct Client {
    ~Client() { close(node); }

    // Returns an errno value.
    template <class Request>
    int call(Request&& request) const {
        return -drmCommandWriteRead(node, request.number, &request, sizeof request);
    }
    CreateBuffer create(uint32_t size = 4096, uint32_t flags = 0) const {
        CreateBuffer buffer{.size = size, .flags = flags};
        EXPECT_EQ(call(buffer), 0);
        return buffer;
    }
    ZeroingJob& job_in(const CreateBuffer& buffer, uint64_t target) const {
        MapBuffer map{buffer.handle};
        EXPECT_EQ(call(map), 0);
        void* bytes = mmap(nullptr, 4096, PROT_READ | PROT_WRITE, MAP_SHARED, node,
                           static_cast<off_t>(map.file_offset));
        return *new (bytes) ZeroingJob{{.is_64_bit = 1, .type = desc::JobType::write_value, .index = 1},
                                       {static_cast<uint32_t>(target), 0, desc::WriteValueType::zero}};
    }
    int submit(const CreateBuffer& buffer) const {
        return call(Submit{.first_job = buffer.address,
                           .buffers = reinterpret_cast<uintptr_t>(&buffer.handle),
                           .buffer_count = 1});
    }
    int wait(uint32_t handle) const { return call(WaitForBuffer{.handle = handle, .deadline = INT64_MAX}); }

    int node = open("/dev/dri/renderD128", O_RDWR | O_CLOEXEC);
};

class PanfrostNode : public testing::Test, public Client {};

TEST_F(PanfrostNode, IsAPlatformDeviceWithoutAfbc) {
    drmDevicePtr device = nullptr;
    ASSERT_EQ(drmGetDevice2(node, 0, &device), 0);
    EXPECT_EQ(device->bustype, DRM_BUS_PLATFORM);
    drmFreeDevice(&device);
    GetParameter product{GetParameter::product}, afbc{GetParameter::afbc_features};
    EXPECT_EQ(call(product) + call(afbc), 0);
    EXPECT_EQ(product.value, 0x860U);
    EXPECT_NE(afbc.value, 0U);
}

TEST_F(PanfrostNode, ChecksArguments) {
    EXPECT_EQ(call(GetParameter{.name = 1000}), EINVAL);
    EXPECT_EQ(call(CreateBuffer{}), EINVAL);
    EXPECT_EQ(call(CreateBuffer{.size = 1, .flags = CreateBuffer::heap}), EINVAL);
    EXPECT_EQ(call(CreateBuffer{.size = 1, .flags = 4}), EINVAL);
    EXPECT_EQ(call(CreateBuffer{.size = UINT32_MAX, .flags = CreateBuffer::no_execute}), ENOSPC);
    EXPECT_EQ(call(MapBuffer{create(1, CreateBuffer::heap | CreateBuffer::no_execute).handle}), EINVAL);
    EXPECT_EQ(call(GetAddress{99}), ENOENT);
    EXPECT_EQ(call(Submit{}), EINVAL);
    EXPECT_EQ(call(Submit{.first_job = 64, .requirements = 2}), EINVAL);
    EXPECT_EQ(call(Submit{.first_job = 64, .signal = 99}), ENODEV);
    EXPECT_EQ(submit({.handle = 99, .address = 64}), ENOENT);
    EXPECT_EQ(create(1 << 20).address % (1 << 20), 0U);
}

TEST_F(PanfrostNode, AJobRunsLaterAndOutlivesAFault) {
    const CreateBuffer bad = create(), good = create();
    const ZeroingJob &faulty = job_in(bad, 8), &job = job_in(good, good.address + offsetof(ZeroingJob, word));
    EXPECT_EQ(submit(bad) + submit(good), 0);
    EXPECT_EQ(call(WaitForBuffer{good.handle}), EBUSY);
    EXPECT_EQ(job.word, 1U);
    EXPECT_EQ(wait(good.handle), 0);
    EXPECT_EQ(faulty.header.status, desc::JobStatus::write_fault);
    EXPECT_EQ(job.header.status, desc::JobStatus::done);
    EXPECT_EQ(job.word, 0U);
}

TEST_F(PanfrostNode, AnUnlistedBufferMustStayOpenAndNeeded) {
    for (const int fate : {0, 1, 2}) {
        const CreateBuffer buffer = create(), target = create();
        const ZeroingJob& job = job_in(buffer, target.address);
        EXPECT_EQ(submit(buffer), 0);
        EXPECT_EQ(fate == 0   ? 0
                  : fate == 1 ? call(Advise{target.handle, Advise::purgeable})
                              : drmCloseBufferHandle(node, target.handle),
                  0);
        EXPECT_EQ(wait(buffer.handle), 0);
        EXPECT_EQ(job.header.status, fate == 0 ? desc::JobStatus::done : desc::JobStatus::write_fault);
    }
}

TEST_F(PanfrostNode, ASharedBufferHasAnAddressInEachFile) {
    const Client other;
    other.create();
    const CreateBuffer buffer = create();
    int descriptor = -1;
    GetAddress theirs;
    ASSERT_EQ(drmPrimeHandleToFD(node, buffer.handle, DRM_CLOEXEC, &descriptor), 0);
    ASSERT_EQ(drmPrimeFDToHandle(other.node, descriptor, &theirs.handle) + other.call(theirs), 0);
    close(descriptor);
    EXPECT_NE(theirs.address, buffer.address);
    const ZeroingJob& job = job_in(buffer, theirs.address + offsetof(ZeroingJob, word));
    EXPECT_EQ(other.submit({.handle = theirs.handle, .address = theirs.address}) + wait(buffer.handle), 0);
    EXPECT_EQ(job.word, 0U);
}

} // namespace
} // namespace tepui::mali
