// Fails each allocation, each ioctl and each Vulkan call of a frame in turn. This program defines those
// functions itself, and so stands between Tepui and the libraries that have them.
#include "robustness/amount.hpp"
#include "robustness/frame.hpp"

#include <dlfcn.h>
#include <link.h>
#include <malloc.h>

#include <atomic>
#include <span>
#include <thread>

namespace {

enum class Fault : uint8_t { none, allocation, device_call };

std::atomic<Fault> armed = Fault::none;
std::atomic<long> countdown = 0;
std::array<uintptr_t, 2> core_library = {};

bool fails_now(Fault kind) {
    return armed == kind && --countdown == 0;
}

// The blocks that Tepui has allocated, in buckets by their addresses.
std::array<std::array<std::atomic<void*>, 16>, 1021> live;

void replace_live(void* old, void* fresh) {
    for (std::atomic<void*>& place : live[std::bit_cast<uintptr_t>(old ? old : fresh) / 16 % live.size()]) {
        if (void* expected = old; place == old && place.compare_exchange_strong(expected, fresh))
            return;
    }
}

size_t live_blocks() {
    size_t count = 0;
    for (const auto& bucket : live)
        count += bucket.size() - std::count(bucket.begin(), bucket.end(), nullptr);
    return count;
}

using Forwarded = int (*)(void*, void*, void*, void*, void*, void*, void*, void*);

} // namespace

// NOLINTBEGIN(readability-identifier-naming,bugprone-reserved-identifier,bugprone-macro-parentheses)
#pragma GCC visibility push(default)
extern "C" {
void* __libc_malloc(size_t size);
void __libc_free(void* block);

// Other libraries' allocations are left alone, since they are not what is tested.
void* malloc(size_t size) noexcept {
    const auto caller = std::bit_cast<uintptr_t>(__builtin_return_address(0));
    if (caller < core_library[0] || caller >= core_library[1])
        return __libc_malloc(size);
    void* block = fails_now(Fault::allocation) ? nullptr : __libc_malloc(size);
    replace_live(nullptr, block);
    return block;
}

void free(void* block) noexcept {
    replace_live(block, nullptr);
    __libc_free(block);
}

// All take at most eight integers, and fail with -1: VK_ERROR_OUT_OF_HOST_MEMORY.
#define FAILING(library, name)                                                                               \
    int name(void* a, void* b, void* c, void* d, void* e, void* f, void* g, void* h) {                       \
        static const auto real = reinterpret_cast<Forwarded>(dlsym(library, #name));                         \
        return fails_now(Fault::device_call) ? (errno = ENOMEM, -1) : real(a, b, c, d, e, f, g, h);          \
    }
#define VULKAN(name) FAILING(dlopen("libvulkan.so.1", RTLD_NOW | RTLD_NOLOAD), vk##name)
// clang-format off
FAILING(RTLD_NEXT, ioctl)
VULKAN(AllocateCommandBuffers) VULKAN(AllocateDescriptorSets) VULKAN(AllocateMemory) VULKAN(BeginCommandBuffer)
VULKAN(BindBufferMemory) VULKAN(BindImageMemory) VULKAN(CreateBuffer) VULKAN(CreateCommandPool)
VULKAN(CreateDescriptorPool) VULKAN(CreateDescriptorSetLayout) VULKAN(CreateDescriptorUpdateTemplate)
VULKAN(CreateDevice) VULKAN(CreateGraphicsPipelines) VULKAN(CreateImage) VULKAN(CreateImageView)
VULKAN(CreatePipelineLayout) VULKAN(CreateSampler) VULKAN(CreateSemaphore) VULKAN(CreateShaderModule)
VULKAN(EndCommandBuffer) VULKAN(GetSemaphoreCounterValue) VULKAN(MapMemory) VULKAN(QueueSubmit)
VULKAN(ResetCommandPool) VULKAN(WaitSemaphores)
// clang-format on
}
#pragma GCC visibility pop
// NOLINTEND(readability-identifier-naming,bugprone-reserved-identifier,bugprone-macro-parentheses)

namespace tepui::test {
namespace {

int note_core_library(dl_phdr_info* library, size_t /*size*/, void* /*data*/) {
    for (const auto& segment : std::span(library->dlpi_phdr, library->dlpi_phnum)) {
        if (std::strstr(library->dlpi_name, "libtepui-" TEPUI_VERSION) && (segment.p_flags & PF_X) != 0)
            core_library = {library->dlpi_addr + segment.p_vaddr,
                            library->dlpi_addr + segment.p_vaddr + segment.p_memsz};
    }
    return 0;
}

enum class Outcome : uint8_t { drawn, reported, wrong };

Outcome draw_in(EGLDisplay display) {
    const EGLint wanted[] = {EGL_SURFACE_TYPE, EGL_PBUFFER_BIT, EGL_ALPHA_SIZE, 8, EGL_NONE};
    const EGLint robust[] = {EGL_CONTEXT_MAJOR_VERSION, 3, EGL_CONTEXT_OPENGL_RESET_NOTIFICATION_STRATEGY,
                             EGL_LOSE_CONTEXT_ON_RESET, EGL_NONE};
    EGLConfig config = nullptr;
    EGLint count = 0;
    if (!eglInitialize(display, nullptr, nullptr) || !eglChooseConfig(display, wanted, &config, 1, &count))
        return Outcome::reported;
    EGLContext context = eglCreateContext(display, config, EGL_NO_CONTEXT, robust);
    EGLSurface surface = context ? new_pbuffer(display, config) : nullptr;
    if (!surface || !eglMakeCurrent(display, surface, surface, context))
        return Outcome::reported;
    textured_program();
    draw_frame();
    const bool is_green = pixel() == green;
    return glGetError() != GL_NO_ERROR ? Outcome::reported : is_green ? Outcome::drawn : Outcome::wrong;
}

// From opening the device to closing it. Afterwards, `countdown` is above zero if no call failed.
Outcome attempt(Fault fault, long step) {
    EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, nullptr, nullptr);
    dl_iterate_phdr(note_core_library, nullptr);
    countdown = step;
    armed = fault;
    const Outcome outcome = draw_in(display);
    armed = Fault::none;
    eglReleaseThread();
    eglTerminate(display);
    return outcome;
}

void fail_in_turn(Fault fault, long stride) {
    for (int i = 0; i < 3; ++i)
        ASSERT_EQ(attempt(Fault::none, 0), Outcome::drawn);
    const size_t descriptors = open_descriptors(), blocks = live_blocks();
    unsigned reports = 0;
    long step = 1;
    for (countdown = 0; countdown <= 0; step += stride) {
        const Outcome outcome = attempt(fault, step);
        EXPECT_NE(outcome, Outcome::wrong) << "at step " << step;
        reports += outcome == Outcome::reported;
        // Nothing is left of the attempt, however it ended, once a worker has let go of its last job.
        for (int tries = 0; tries < 2000 && live_blocks() > blocks; ++tries)
            std::this_thread::sleep_for(std::chrono::milliseconds(5));
        ASSERT_EQ(open_descriptors(), descriptors) << "at step " << step;
        ASSERT_LE(live_blocks(), blocks) << "at step " << step;
    }
    std::printf("%ld steps, %u of those tried were reported\n", step, reports);
    EXPECT_GT(reports, 0U);
    EXPECT_EQ(attempt(Fault::none, 0), Outcome::drawn);
}

TEST(Faults, InEachAllocation) {
    fail_in_turn(Fault::allocation, 100 / amount(100));
}

TEST(Faults, InEachCallToTheDevice) {
    fail_in_turn(Fault::device_call, 1);
}

} // namespace
} // namespace tepui::test
