// GBM, through the system's libgbm. The program stands in for a display controller by defining ioctl().
#include "egl/fixture.hpp"
#include "util/unique_fd.hpp"

#include <dlfcn.h>
#include <drm.h>
#include <drm_fourcc.h>
#include <fcntl.h>
#include <gbm.h>
#include <sys/wait.h>

#include <cstdarg>
#include <set>

namespace {

// It has one buffer to give, whose memory is a buffer of the GPU's.
struct Display {
    int fd = -1;
    gbm_device* gpu = nullptr;
    gbm_bo* memory = nullptr;
    int open_handles = 0;
    static constexpr uint32_t handle = 7;

    int answer(unsigned long request, void* argument) {
        if (request == DRM_IOCTL_GET_CAP) {
            static_cast<drm_get_cap*>(argument)->value = 1;
        } else if (request == DRM_IOCTL_MODE_CREATE_DUMB) {
            auto& dumb = *static_cast<drm_mode_create_dumb*>(argument);
            memory = gbm_bo_create(gpu, dumb.width, dumb.height, GBM_FORMAT_XRGB8888, GBM_BO_USE_LINEAR);
            dumb.pitch = gbm_bo_get_stride(memory);
            dumb.handle = handle;
            open_handles = 1;
        } else if (request == DRM_IOCTL_PRIME_HANDLE_TO_FD) {
            static_cast<drm_prime_handle*>(argument)->fd = gbm_bo_get_fd(memory);
        } else if (request == DRM_IOCTL_PRIME_FD_TO_HANDLE) {
            static_cast<drm_prime_handle*>(argument)->handle = handle;
            open_handles = 1;
        } else if (request == DRM_IOCTL_GEM_CLOSE) {
            --open_handles;
        } else {
            errno = ENOTTY;
            return -1;
        }
        return 0;
    }
} controller;

} // namespace

extern "C" [[gnu::visibility("default")]] int ioctl(int fd, unsigned long request, ...) {
    va_list list;
    va_start(list, request);
    void* argument = va_arg(list, void*);
    va_end(list);
    static const auto next = reinterpret_cast<int (*)(int, unsigned long, ...)>(dlsym(RTLD_NEXT, "ioctl"));
    return fd == controller.fd ? controller.answer(request, argument) : next(fd, request, argument);
}

namespace tepui::test {
namespace {

constexpr uint32_t width = 70, height = 50, green_word = 0xff00ff00, blue_word = 0xff0000ff;

uint32_t word_at(gbm_bo* buffer, uint32_t x, uint32_t y) {
    uint32_t stride = 0, word = 0;
    void* mapping = nullptr;
    if (const void* data = gbm_bo_map(buffer, x, y, 1, 1, GBM_BO_TRANSFER_READ, &stride, &mapping)) {
        std::memcpy(&word, data, sizeof word);
        gbm_bo_unmap(buffer, mapping);
    }
    return word;
}

class Gbm : public DisplayTest {
protected:
    void SetUp() override { start(gbm_create_device(node.get())); }

    void start(gbm_device* made) {
        device = made;
        ASSERT_STREQ(device ? gbm_device_get_backend_name(device) : "", "tepui");
        open(EGL_PLATFORM_GBM_KHR, device);
    }

    void TearDown() override {
        close();
        gbm_device_destroy(device);
    }

    EGLSurface use_window(gbm_surface* window) {
        EGLSurface surface =
            eglCreatePlatformWindowSurface(display, choose_config(display, {}), window, nullptr);
        EXPECT_TRUE(use(surface));
        return surface;
    }

    gbm_bo* show_sky(gbm_surface* window, EGLSurface surface) {
        draw_sky(width, height);
        return eglSwapBuffers(display, surface) ? gbm_surface_lock_front_buffer(window) : nullptr;
    }

    std::vector<EGLuint64KHR> modifiers() const {
        std::vector<EGLuint64KHR> all(8);
        EGLint count = 0;
        proc<PFNEGLQUERYDMABUFMODIFIERSEXTPROC>("eglQueryDmaBufModifiersEXT")(display, GBM_FORMAT_XRGB8888, 8,
                                                                              all.data(), nullptr, &count);
        all.resize(count);
        return all;
    }

    const UniqueFd node{::open("/dev/dri/renderD128", O_RDWR | O_CLOEXEC)};
    gbm_device* device = nullptr;
};

using GbmImporter = Gbm;

// The second process of the next test.
TEST_F(GbmImporter, DISABLED_SeesTheSky) {
    gbm_import_fd_modifier_data data = {width, height, GBM_FORMAT_XRGB8888, 1};
    std::istringstream(secure_getenv("BUFFER")) >> data.fds[0] >> data.strides[0] >> data.modifier;
    gbm_bo* buffer = gbm_bo_import(device, GBM_BO_IMPORT_FD_MODIFIER, &data, 0);
    ASSERT_TRUE(buffer);
    EXPECT_EQ(std::pair(word_at(buffer, width - 1, 0), word_at(buffer, 0, height - 1)),
              std::pair(green_word, blue_word));
    gbm_bo_destroy(buffer);
}

TEST_F(Gbm, AnotherProcessSeesAFrameInEachLayout) {
    ASSERT_GE(modifiers().size(), 2U);
    for (const uint64_t modifier : modifiers()) {
        gbm_surface* window =
            gbm_surface_create_with_modifiers(device, width, height, GBM_FORMAT_XRGB8888, &modifier, 1);
        EGLSurface surface = use_window(window);
        gbm_bo* frame = show_sky(window, surface);
        ASSERT_TRUE(frame);
        EXPECT_EQ(gbm_bo_get_modifier(frame), modifier);
        const UniqueFd exported(gbm_bo_get_fd(frame)), inherited(dup(exported.get()));
        const std::string setting = "BUFFER=" + std::to_string(inherited.get()) + " " +
                                    std::to_string(gbm_bo_get_stride(frame)) + " " + std::to_string(modifier);
        const std::string self = testing::internal::GetArgvs()[0];
        const pid_t child = fork();
        if (child == 0)
            execlp("env", "env", setting.c_str(), self.c_str(), "--gtest_filter=GbmImporter.*",
                   "--gtest_also_run_disabled_tests", nullptr);
        int status = -1;
        waitpid(child, &status, 0);
        EXPECT_EQ(status, 0);
        eglDestroySurface(display, surface);
        gbm_surface_destroy(window);
    }
}

TEST_F(Gbm, BuffersComeRoundWithTheirAgeUntilAllAreLocked) {
    gbm_surface* window = gbm_surface_create(device, width, height, GBM_FORMAT_XRGB8888, GBM_BO_USE_SCANOUT);
    EGLSurface surface = use_window(window);
    EXPECT_FALSE(gbm_surface_lock_front_buffer(window));
    gbm_bo* first = show_sky(window, surface);
    std::set<gbm_bo*> locked = {first, show_sky(window, surface)};
    gbm_surface_release_buffer(window, first);
    EGLint age = 0;
    eglQuerySurface(display, surface, EGL_BUFFER_AGE_EXT, &age);
    EXPECT_EQ(age, 2);
    while (gbm_surface_has_free_buffers(window))
        locked.insert(show_sky(window, surface));
    EXPECT_EQ(locked.size(), 4U);
    EXPECT_FALSE(show_sky(window, surface));

    static int destroyed = 0;
    gbm_bo_set_user_data(first, nullptr, [](gbm_bo*, void*) { ++destroyed; });
    gbm_surface_destroy(window);
    EXPECT_EQ(destroyed, 1);
    EXPECT_EGL_ERROR(EGL_BAD_NATIVE_WINDOW, eglSwapBuffers(display, surface));
}

TEST_F(Gbm, WritesAndMappingsReachAnImage) {
    gbm_bo* buffer = gbm_bo_create(device, 64, 2, GBM_FORMAT_ARGB8888, GBM_BO_USE_CURSOR | GBM_BO_USE_WRITE);
    const std::vector<uint32_t> words(128, blue_word);
    EXPECT_EQ(gbm_bo_write(buffer, words.data(), 4 * words.size()), 0);
    uint32_t stride = 0;
    void* mapping = nullptr;
    std::memcpy(gbm_bo_map(buffer, 1, 1, 2, 1, GBM_BO_TRANSFER_WRITE, &stride, &mapping), &green_word, 4);
    gbm_bo_unmap(buffer, mapping);

    use(EGL_NO_SURFACE);
    glBindRenderbuffer(GL_RENDERBUFFER, 1);
    proc<PFNGLEGLIMAGETARGETRENDERBUFFERSTORAGEOESPROC>("glEGLImageTargetRenderbufferStorageOES")(
        GL_RENDERBUFFER, eglCreateImage(display, EGL_NO_CONTEXT, EGL_NATIVE_PIXMAP_KHR, buffer, nullptr));
    gbm_bo_destroy(buffer);
    glBindFramebuffer(GL_FRAMEBUFFER, 1);
    glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, 1);
    EXPECT_EQ(std::pair(pixel(1, 1), pixel(2, 1)), std::pair(green, blue));
}

TEST_F(Gbm, BadRequestsAreRefused) {
    const uint64_t unknown = 12345;
    EXPECT_FALSE(gbm_bo_create(device, 1 << 20, 1, GBM_FORMAT_XRGB8888, 0));
    EXPECT_FALSE(gbm_bo_create(device, 1, 1, GBM_FORMAT_C8, 0));
    EXPECT_FALSE(gbm_bo_create_with_modifiers(device, 1, 1, GBM_FORMAT_XRGB8888, &unknown, 1));
    gbm_import_fd_data data = {node.get(), 1, 1, 256, GBM_FORMAT_XRGB8888};
    EXPECT_FALSE(gbm_bo_import(device, GBM_BO_IMPORT_FD, &data, 0));
}

TEST_F(Gbm, ASeparateDisplayAllocatesWhatItScansOut) {
    const UniqueFd card(::open("/dev/null", O_RDWR | O_CLOEXEC));
    close();
    controller = {card.get(), device};
    start(gbm_create_device(card.get()));
    gbm_surface* window = gbm_surface_create(device, width, height, GBM_FORMAT_XRGB8888, GBM_BO_USE_SCANOUT);
    gbm_bo* frame = show_sky(window, use_window(window));
    ASSERT_TRUE(frame && controller.memory);
    EXPECT_EQ(gbm_bo_get_handle(frame).u32, Display::handle);
    EXPECT_EQ(word_at(controller.memory, width - 1, 0), green_word);
    gbm_surface_destroy(window);
    EXPECT_EQ(controller.open_handles, 0);
    gbm_bo_destroy(controller.memory);
    gbm_device_destroy(std::exchange(controller, {}).gpu);
}

} // namespace
} // namespace tepui::test
