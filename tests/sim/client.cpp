#include "sim/client.hpp"

#include <fcntl.h>
#include <gtest/gtest.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

namespace tepui::amd {

NodeClient::NodeClient() {
    // Never a real GPU: these tests hang it on purpose.
    if (!secure_getenv("TEPUI_SIM_ROOT"))
        throw std::runtime_error("run this under tepui sim");
    node_ = UniqueFd(open("/dev/dri/renderD128", O_RDWR | O_CLOEXEC));
    EXPECT_TRUE(node_);
}

int NodeClient::call_with(unsigned long request, void* argument) const {
    return ioctl(fd(), request, argument) == 0 ? 0 : errno;
}

Allocation NodeClient::allocate(uint64_t domain, uint64_t flags) {
    drm_amdgpu_gem_create create{{4096, 4096, domain, flags}};
    EXPECT_EQ(call(DRM_IOCTL_AMDGPU_GEM_CREATE, create), 0);
    return map(create.out.handle);
}

Allocation NodeClient::map(uint32_t handle) {
    next_address_ += 0x2000;
    constexpr uint32_t access =
        AMDGPU_VM_PAGE_READABLE | AMDGPU_VM_PAGE_WRITEABLE | AMDGPU_VM_PAGE_EXECUTABLE;
    EXPECT_EQ(call(DRM_IOCTL_AMDGPU_GEM_VA,
                   drm_amdgpu_gem_va{handle, 0, AMDGPU_VA_OP_MAP, access, next_address_, 0, 4096}),
              0);
    drm_amdgpu_gem_mmap offset{{handle}};
    EXPECT_EQ(call(DRM_IOCTL_AMDGPU_GEM_MMAP, offset), 0);
    void* words = mmap(nullptr, 4096, PROT_READ | PROT_WRITE, MAP_SHARED, fd(), offset.out.addr_ptr);
    EXPECT_NE(words, MAP_FAILED);
    return {handle, next_address_, static_cast<uint32_t*>(words)};
}

uint32_t NodeClient::make_context() const {
    drm_amdgpu_ctx context{{AMDGPU_CTX_OP_ALLOC_CTX}};
    EXPECT_EQ(call(DRM_IOCTL_AMDGPU_CTX, context), 0);
    return context.out.alloc.ctx_id;
}

uint32_t NodeClient::make_sync_object() const {
    drm_syncobj_create create{};
    EXPECT_EQ(call(DRM_IOCTL_SYNCOBJ_CREATE, create), 0);
    return create.handle;
}

uint64_t NodeClient::reset_flags(uint32_t context) const {
    drm_amdgpu_ctx query{{AMDGPU_CTX_OP_QUERY_STATE2, 0, context}};
    EXPECT_EQ(call(DRM_IOCTL_AMDGPU_CTX, query), 0);
    return query.out.state.flags;
}

uint64_t NodeClient::gtt_usage() const {
    uint64_t bytes = 0;
    EXPECT_EQ(
        call(DRM_IOCTL_AMDGPU_INFO, drm_amdgpu_info{pointer(&bytes), sizeof bytes, AMDGPU_INFO_GTT_USAGE}),
        0);
    return bytes;
}

int NodeClient::submit(uint32_t context, const Submit& job) {
    const Allocation commands = allocate();
    const std::vector<uint32_t> words = job.commands.padded();
    std::copy(words.begin(), words.end(), commands.words);
    std::vector<drm_amdgpu_bo_list_entry> entries{{commands.handle}};
    for (uint32_t handle : job.buffers)
        entries.push_back({handle});

    const drm_amdgpu_cs_chunk_ib ib{0, AMDGPU_IB_FLAG_EMIT_MEM_SYNC, commands.address,
                                    static_cast<uint32_t>(words.size() * 4)};
    const drm_amdgpu_bo_list_in list{0, 0, static_cast<uint32_t>(entries.size()), sizeof entries[0],
                                     pointer(entries.data())};
    const drm_amdgpu_cs_chunk chunks[] = {
        {AMDGPU_CHUNK_ID_IB, sizeof ib / 4, pointer(&ib)},
        {AMDGPU_CHUNK_ID_BO_HANDLES, sizeof list / 4, pointer(&list)},
        {AMDGPU_CHUNK_ID_SYNCOBJ_IN, job.wait != 0, pointer(&job.wait)},
        {AMDGPU_CHUNK_ID_SYNCOBJ_OUT, job.signal != 0, pointer(&job.signal)}};
    const uint64_t pointers[] = {pointer(chunks), pointer(chunks + 1), pointer(chunks + 2),
                                 pointer(chunks + 3)};
    const int error = call(DRM_IOCTL_AMDGPU_CS, drm_amdgpu_cs{{context, 0, 4, 0, pointer(pointers)}});
    // The job keeps what it uses.
    EXPECT_EQ(call(DRM_IOCTL_GEM_CLOSE, drm_gem_close{commands.handle}), 0);
    return error;
}

int NodeClient::wait(uint32_t sync_object, bool forever) const {
    return call(DRM_IOCTL_SYNCOBJ_WAIT, drm_syncobj_wait{pointer(&sync_object), forever ? INT64_MAX : 0, 1});
}

int NodeClient::run(uint32_t context, const Submit& job) {
    if (const int error = submit(context, job))
        return error;
    return call(DRM_IOCTL_AMDGPU_WAIT_CS,
                drm_amdgpu_wait_cs{{~0ull, ~0ull, AMDGPU_HW_IP_GFX, 0, 0, context}});
}

} // namespace tepui::amd
