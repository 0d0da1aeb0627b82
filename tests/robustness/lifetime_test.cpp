// Long runs, many threads, and the ends of processes.
#include "robustness/amount.hpp"
#include "robustness/frame.hpp"

#include <malloc.h>
#include <sys/wait.h>

#include <algorithm>
#include <fstream>
#include <functional>
#include <latch>
#include <span>
#include <thread>

namespace tepui::test {
namespace {

size_t resident_kib() {
    size_t pages = 0, resident = 0;
    std::ifstream("/proc/self/statm") >> pages >> resident;
    return resident * getpagesize() >> 10;
}

class Flat : public SurfacelessTest {
protected:
    // After the first quarter, the process may grow only by what its allocators keep in hand.
    static void expect_flat(unsigned count, const std::function<void(unsigned)>& step) {
        const auto measure = [] {
            // lavapipe frees what was destroyed only at its next submission.
            for (int i = 0; i < 2; ++i) {
                draw_frame();
                glFinish();
            }
            return std::array{mallinfo2().uordblks >> 10, resident_kib(), open_descriptors()};
        };
        std::array<size_t, 3> before = {};
        for (unsigned i = 0; i < count; ++i) {
            if (i == count / 4)
                before = measure();
            step(i);
        }
        constexpr size_t heap_margin = 1024, resident_margin = 32 << 10; // lavapipe's compiler comes and goes
        std::array<size_t, 3> after = measure();
        // Workers may still hold programs that are deleted.
        for (int tries = 0; tries < 200 && after[0] > before[0] + heap_margin; ++tries) {
            std::this_thread::sleep_for(std::chrono::milliseconds(20));
            after = measure();
        }
        std::printf("Heap %zu to %zu KiB, resident %zu to %zu KiB\n", before[0], after[0], before[1],
                    after[1]);
        EXPECT_LE(after[0], before[0] + heap_margin);
        EXPECT_LE(after[1], before[1] + resident_margin);
        EXPECT_EQ(after[2], before[2]);
        EXPECT_EQ(pixel(), green);
    }
};

TEST_F(Flat, OverFrames) {
    textured_program();
    expect_flat(amount(100'000), [](unsigned) { draw_frame(); });
}

// A Vulkan driver may be slow to compile, so only some are drawn with.
TEST_F(Flat, OverPrograms) {
    textured_program();
    expect_flat(amount(10'000), [](unsigned number) {
        glDeleteProgram(textured_program(number));
        if (number % 25 == 0)
            draw_frame();
    });
}

TEST_F(Flat, OverContexts) {
    textured_program();
    EGLContext first = context;
    expect_flat(amount(1000), [&](unsigned number) {
        const EGLint version[] = {EGL_CONTEXT_MAJOR_VERSION, 3, EGL_NONE};
        const bool shares = number % 25 != 0;
        context = eglCreateContext(display, config, shares ? first : EGL_NO_CONTEXT, version);
        ASSERT_TRUE(use(pbuffer));
        shares ? glUseProgram(1) : void(textured_program());
        draw_frame();
        eglDestroyContext(display, context);
    });
}

// A program may make, use and delete objects for as long as it likes before it flushes.
class Unflushed : public SurfacelessTest {
protected:
    static constexpr int side = 1024;

    void expect_bounded(const std::function<void()>& use_and_delete) const {
        textured_program();
        draw_frame();
        glFinish();
        glVertexAttribPointer(0, 2, GL_FLOAT, GL_FALSE, 0, quad_corners.data());
        const size_t total_kib = 1 << 20, most_kib = resident_kib() + total_kib * 2 / 3;
        for (size_t used_kib = 0; used_kib < total_kib; used_kib += std::span(words).size_bytes() >> 10) {
            use_and_delete();
            ASSERT_LT(resident_kib(), most_kib);
        }
    }

    const std::vector<uint32_t> words = std::vector<uint32_t>(size_t{side} * side);
};

TEST_F(Unflushed, BuffersAreFreed) {
    expect_bounded([&] {
        const GLuint buffer = make_buffer(GL_ARRAY_BUFFER, words);
        glVertexAttribPointer(0, 2, GL_FLOAT, GL_FALSE, 0, nullptr);
        glDrawArrays(GL_TRIANGLES, 0, 3);
        glDeleteBuffers(1, &buffer);
    });
}

TEST_F(Unflushed, TexturesAreFreed) {
    expect_bounded([&] {
        const GLuint texture = 100;
        glBindTexture(GL_TEXTURE_2D, texture);
        glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
        glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA, side, side, 0, GL_RGBA, GL_UNSIGNED_BYTE, words.data());
        glDrawArrays(GL_POINTS, 0, 1);
        glDeleteTextures(1, &texture);
    });
}

TEST_F(Unflushed, RenderbuffersAreFreed) {
    glEnable(GL_SCISSOR_TEST);
    glScissor(0, 0, 1, 1);
    expect_bounded([] {
        const GLuint name = 100;
        glBindFramebuffer(GL_FRAMEBUFFER, name);
        glBindRenderbuffer(GL_RENDERBUFFER, name);
        glRenderbufferStorage(GL_RENDERBUFFER, GL_RGBA8, side, side);
        glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, name);
        glClear(GL_COLOR_BUFFER_BIT);
        glDeleteRenderbuffers(1, &name);
    });
}

class Threads : public SurfacelessTest {
protected:
    // Runs `work` on a context of its own, which shares the test's objects.
    std::thread start(const std::function<void()>& work) {
        return std::thread([this, work] {
            const EGLint version[] = {EGL_CONTEXT_MAJOR_VERSION, 3, EGL_NONE};
            EGLContext own = eglCreateContext(display, config, context, version);
            EGLSurface surface = new_pbuffer(display, config);
            ASSERT_TRUE(eglMakeCurrent(display, surface, surface, own));
            work();
            eglReleaseThread();
            eglDestroyContext(display, own);
        });
    }

    // The process must end at once, with this status.
    template <class Body>
    void expect_exit(Body body) {
        GTEST_FLAG_SET(death_test_style, "threadsafe");
        EXPECT_EXIT(
            {
                alarm(60);
                body();
                std::exit(3);
            },
            testing::ExitedWithCode(3), ""); // NOLINT
    }
};

TEST_F(Threads, EightShareObjects) {
    const GLuint program = textured_program(), buffer = make_buffer(GL_ARRAY_BUFFER, quad_corners),
                 texture = 100;
    glBindTexture(GL_TEXTURE_2D, texture);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA, 1, 1, 0, GL_RGBA, GL_UNSIGNED_BYTE, &blue);
    glFinish();
    std::array<std::thread, 8> threads;
    for (std::thread& thread : threads) {
        thread = start([&] {
            for (unsigned i = 0; i < amount(500); ++i) {
                i % 20 == 10 ? glDeleteProgram(textured_program(i)) : glUseProgram(program);
                draw_frame();
                EXPECT_EQ(pixel(), green);
                glBindTexture(GL_TEXTURE_2D, texture);
                glBindBuffer(GL_ARRAY_BUFFER, buffer);
                glVertexAttribPointer(0, 2, GL_FLOAT, GL_FALSE, 0, nullptr);
                glDrawArrays(GL_TRIANGLE_STRIP, 0, 4);
                EXPECT_EQ(pixel(), blue);
            }
        });
    }
    std::ranges::for_each(threads, &std::thread::join);
}

using Ending = Threads;

TEST_F(Ending, WhileContextsAreCurrentOnOtherThreads) {
    expect_exit([&] {
        std::latch drawn(4);
        for (unsigned i = 0; i < 4; ++i) {
            start([&drawn, i] {
                textured_program(i);
                draw_frame();
                drawn.count_down();
                while (true)
                    pause();
            }).detach();
        }
        drawn.wait();
    });
}

TEST_F(Ending, AForkedChildLeavesItsParentDrawing) {
    textured_program();
    draw_frame();
    std::fflush(stdout);
    const pid_t child = fork();
    if (child == 0) {
        alarm(60);
        std::exit(3); // NOLINT(concurrency-mt-unsafe): the exit handlers are what is tested
    }
    int status = 0;
    waitpid(child, &status, 0);
    EXPECT_EQ(status, 3 << 8);
    textured_program(1);
    draw_frame();
    EXPECT_EQ(pixel(), green);
}

} // namespace
} // namespace tepui::test
