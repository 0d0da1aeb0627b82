// Drivers reorder uploads and replace storage to avoid waits. Whatever they do, each draw must see its
// resources as they were when it was issued. Every draw here copies one word of a resource to a pixel of
// its own, between random changes, and the picture is checked at the end.
#include "gl/fixture.hpp"

#include <algorithm>
#include <array>
#include <random>

namespace tepui::test {
namespace {

using Words = std::vector<uint32_t>;

class Ordering : public GlTest, public testing::WithParamInterface<uint32_t> {
protected:
    uint32_t below(size_t limit) { return random_() % limit; }

    Words random_words(size_t count) {
        Words words(count);
        std::generate(words.begin(), words.end(), std::ref(random_));
        return words;
    }

    // Calls `change`, then `draw`, for each pixel. `draw` returns the word that it should have drawn.
    template <class Change, class Draw>
    void check_every_pixel(Change change, Draw draw) {
        Words expected;
        for (int index = 0; index < size * size; ++index) {
            change();
            glViewport(index % size, index / size, 1, 1);
            expected.push_back(draw());
            if (below(64) == 0)
                glFlush();
        }
        Words drawn(expected.size());
        glReadPixels(0, 0, size, size, GL_RGBA, GL_UNSIGNED_BYTE, drawn.data());
        EXPECT_EQ(drawn, expected);
    }

private:
    std::mt19937 random_{GetParam()};
};

class BufferOrdering : public Ordering {
protected:
    struct Model {
        GLuint name;
        GLenum usage;
        Words words;
    };

    void change(Model& buffer, const Model& other) {
        const size_t first = below(buffer.words.size());
        const size_t count = 1 + below(std::min<size_t>(buffer.words.size() - first, 8));
        const auto offset = static_cast<GLintptr>(first * 4);
        const auto bytes = static_cast<GLsizeiptr>(count * 4);
        Words fresh = random_words(count);
        glBindBuffer(GL_ARRAY_BUFFER, buffer.name);
        switch (below(7)) {
        case 0: return replace_all(buffer);
        case 1: write_mapped(offset, fresh, 0); break;
        case 2: write_mapped(offset, fresh, GL_MAP_INVALIDATE_RANGE_BIT); break;
        case 3: write_mapped(offset, fresh, GL_MAP_INVALIDATE_RANGE_BIT | GL_MAP_FLUSH_EXPLICIT_BIT); break;
        case 4:
            if (&other == &buffer)
                return;
            glBindBuffer(GL_COPY_READ_BUFFER, other.name);
            glCopyBufferSubData(GL_COPY_READ_BUFFER, GL_ARRAY_BUFFER, 0, offset, bytes);
            std::copy_n(other.words.begin(), count, fresh.begin());
            break;
        default: glBufferSubData(GL_ARRAY_BUFFER, offset, bytes, fresh.data());
        }
        std::copy(fresh.begin(), fresh.end(), buffer.words.begin() + static_cast<ptrdiff_t>(first));
        last_change = first;
    }

    size_t last_change = 0;

private:
    void replace_all(Model& buffer) {
        buffer.words = random_words(buffer.words.size());
        const auto bytes = static_cast<GLsizeiptr>(buffer.words.size() * 4);
        const bool in_two_steps = below(2) == 0;
        glBufferData(GL_ARRAY_BUFFER, bytes, in_two_steps ? nullptr : buffer.words.data(), buffer.usage);
        if (in_two_steps)
            write_mapped(0, buffer.words, GL_MAP_UNSYNCHRONIZED_BIT);
    }

    static void write_mapped(GLintptr offset, const Words& words, GLbitfield flags) {
        const auto bytes = static_cast<GLsizeiptr>(words.size() * 4);
        void* mapped = glMapBufferRange(GL_ARRAY_BUFFER, offset, bytes, GL_MAP_WRITE_BIT | flags);
        ASSERT_NE(mapped, nullptr);
        std::memcpy(mapped, words.data(), bytes);
        if (flags & GL_MAP_FLUSH_EXPLICIT_BIT)
            glFlushMappedBufferRange(GL_ARRAY_BUFFER, 0, bytes);
        glUnmapBuffer(GL_ARRAY_BUFFER);
    }
};

TEST_P(BufferOrdering, EachDrawSeesTheBufferOfItsTime) {
    SKIP_UNLESS(version() >= 30);
    use_program("attribute vec4 position; varying vec4 color;"
                "void main() { color = position; gl_Position = vec4(0, 0, 0, 1); gl_PointSize = 1.0; }",
                "varying highp vec4 color; void main() { gl_FragColor = color; }");
    glEnableVertexAttribArray(0);
    std::vector<Model> buffers;
    for (const GLenum usage : {GL_STATIC_DRAW, GL_STREAM_DRAW, GL_DYNAMIC_READ}) {
        for (const size_t count : {16, 3000}) {
            const Words words = random_words(count);
            buffers.push_back({make_buffer(GL_ARRAY_BUFFER, words, usage), usage, words});
        }
    }

    Model* current = buffers.data();
    const auto change_current = [&] {
        if (below(4) == 0)
            current = &buffers[below(buffers.size())];
        for (uint32_t changes = below(3); changes > 0; --changes)
            change(*current, buffers[below(buffers.size())]);
    };
    check_every_pixel(change_current, [&] {
        const size_t word = (below(2) == 0 ? last_change : below(3000)) % current->words.size();
        glBindBuffer(GL_ARRAY_BUFFER, current->name);
        glVertexAttribPointer(0, 4, GL_UNSIGNED_BYTE, GL_TRUE, 0, nullptr);
        glDrawArrays(GL_POINTS, static_cast<GLint>(word), 1);
        return current->words[word];
    });
    for (const Model& buffer : buffers) {
        glBindBuffer(GL_ARRAY_BUFFER, buffer.name);
        EXPECT_EQ(read_buffer<uint32_t>(GL_ARRAY_BUFFER, buffer.words.size()), buffer.words);
    }
}

using TextureOrdering = Ordering;

TEST_P(TextureOrdering, EachDrawSeesTheTextureOfItsTime) {
    use_fragment_shader("uniform highp sampler2D t; void main() { gl_FragColor = texture2D(t, vec2(0.5)); }");
    std::array<GLuint, 4> textures = {};
    std::array<uint32_t, 4> texels = {}; // a new texture reads as zero
    GLuint framebuffer = 0;
    glGenTextures(textures.size(), textures.data());
    glGenFramebuffers(1, &framebuffer);
    for (const GLuint texture : textures) {
        glBindTexture(GL_TEXTURE_2D, texture);
        glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA, 1, 1, 0, GL_RGBA, GL_UNSIGNED_BYTE, nullptr);
    }

    const auto attach = [&](size_t index) {
        glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
        glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, textures[index], 0);
    };
    const auto change = [&] {
        const size_t index = below(textures.size());
        const size_t other = (index + 1) % textures.size();
        const uint32_t fresh = random_words(1)[0];
        const auto channel = [fresh](int shift) { return static_cast<float>(fresh >> shift & 0xff) / 255; };
        glBindTexture(GL_TEXTURE_2D, textures[index]);
        switch (below(6)) {
        case 0: glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA, 1, 1, 0, GL_RGBA, GL_UNSIGNED_BYTE, &fresh); break;
        case 1: glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, 1, 1, GL_RGBA, GL_UNSIGNED_BYTE, &fresh); break;
        case 2:
            attach(index);
            glClearColor(channel(0), channel(8), channel(16), channel(24));
            glClear(GL_COLOR_BUFFER_BIT);
            break;
        case 3:
            attach(other);
            glCopyTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, 0, 0, 1, 1);
            texels[index] = texels[other];
            return;
        default: return;
        }
        texels[index] = fresh;
    };
    check_every_pixel(change, [&] {
        const size_t index = below(textures.size());
        glBindFramebuffer(GL_FRAMEBUFFER, 0);
        glBindTexture(GL_TEXTURE_2D, textures[index]);
        draw_quad();
        return texels[index];
    });
}

using Loading = GlTest;

// A driver may hand the first ones to the GPU early, and stage the later ones in the same memory.
TEST_F(Loading, EachOfManyLargeTexturesKeepsItsTexels) {
    constexpr int side = 256;
    use_fragment_shader("uniform highp sampler2D t; void main() { gl_FragColor = texture2D(t, vec2(0.9)); }");
    glClearColor(0, 1, 0, 1);
    glClear(GL_COLOR_BUFFER_BIT);
    std::array<GLuint, size - 1> textures = {};
    glGenTextures(textures.size(), textures.data());
    Words expected;
    for (const GLuint texture : textures) {
        expected.push_back(0x01020304 * texture);
        glBindTexture(GL_TEXTURE_2D, texture);
        glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
        glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA, side, side, 0, GL_RGBA, GL_UNSIGNED_BYTE,
                     Words(size_t{side} * side, expected.back()).data());
    }
    for (int index = 0; index < size - 1; ++index) {
        glBindTexture(GL_TEXTURE_2D, textures[index]);
        glViewport(index, 0, 1, 1);
        draw_quad();
    }
    expected.push_back(0xff00ff00);
    Words drawn(size);
    glReadPixels(0, 0, size, 1, GL_RGBA, GL_UNSIGNED_BYTE, drawn.data());
    EXPECT_EQ(drawn, expected);
}

using Exit = GlTest;

// Each blend function makes a software device compile again, on its own thread.
TEST_F(Exit, IsCleanWhileTheDeviceIsBusy) {
    testing::FLAGS_gtest_death_test_style = "threadsafe";
    const auto draw_and_exit = [] {
        use_color_program();
        draw_quad();
        glFinish();
        glEnable(GL_BLEND);
        for (GLenum factor = GL_SRC_COLOR; factor <= GL_SRC_ALPHA_SATURATE; ++factor) {
            glBlendFunc(factor, GL_ONE);
            draw_quad();
        }
        glFlush();
        std::exit(0);
    };
    EXPECT_EXIT(draw_and_exit(), testing::ExitedWithCode(0), "");
}

INSTANTIATE_TEST_SUITE_P(Seeds, BufferOrdering, testing::Range(0U, 6U));
INSTANTIATE_TEST_SUITE_P(Seeds, TextureOrdering, testing::Range(0U, 3U));

} // namespace
} // namespace tepui::test
