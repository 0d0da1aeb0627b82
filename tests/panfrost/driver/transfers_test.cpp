// A texture that is often replaced or read back becomes linear on the way, and its texels must not notice.
#include "gl/fixture.hpp"

#include <numeric>

namespace tepui::test {
namespace {

constexpr int width = 200, height = 150, rounds = 8;

class Transfers : public GlTest {
protected:
    using Texels = std::vector<uint32_t>;

    // Leaves it bound, and in the bound framebuffer.
    static std::pair<GLuint, GLuint> new_target() {
        GLuint texture = 0, framebuffer = 0;
        glGenTextures(1, &texture);
        glBindTexture(GL_TEXTURE_2D, texture);
        glTexStorage2D(GL_TEXTURE_2D, 1, GL_RGBA8, width, height);
        glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
        glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
        glGenFramebuffers(1, &framebuffer);
        glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
        glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, texture, 0);
        glViewport(0, 0, width, height);
        return {texture, framebuffer};
    }

    // Gives the rows from `top` on new numbers, here and in the bound texture.
    void renumber(int top) {
        std::iota(texels.begin() + top * width, texels.end(), texels.back() + 1);
        glTexSubImage2D(GL_TEXTURE_2D, 0, 0, top, width, height - top, GL_RGBA, GL_UNSIGNED_BYTE,
                        &texels[top * width]);
    }

    static Texels read_back() {
        Texels all(width * height);
        glReadPixels(0, 0, width, height, GL_RGBA, GL_UNSIGNED_BYTE, all.data());
        return all;
    }

    Texels texels = Texels(width * height);
};

TEST_F(Transfers, EachQueuedDrawSeesItsOwnUpload) {
    use_fragment_shader("varying highp vec2 uv; uniform sampler2D image;"
                        "void main() { gl_FragColor = texture2D(image, uv); }");
    for (const int top : {0, 20}) {
        std::vector<std::pair<GLuint, Texels>> copies;
        const GLuint streamed = new_target().first;
        for (int round = 0; round < rounds; ++round) {
            const GLuint framebuffer = new_target().second;
            glBindTexture(GL_TEXTURE_2D, streamed);
            renumber(round == 0 ? 0 : top);
            draw_quad();
            copies.emplace_back(framebuffer, texels);
        }
        for (const auto& [framebuffer, expected] : copies) {
            glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
            EXPECT_TRUE(read_back() == expected) << top << ' ' << framebuffer;
        }
    }
}

TEST_F(Transfers, ReadBacksSeeDrawsAndUploads) {
    use_color_program();
    new_target();
    renumber(0);
    glEnable(GL_SCISSOR_TEST);
    for (int round = 0; round < rounds; ++round) {
        glScissor(round, round, 1, 1);
        draw_quad();
        texels[round * width + round] = 0xff00ff00;
        EXPECT_TRUE(read_back() == texels) << round;
        EXPECT_EQ(pixel(round, round), green);
        renumber(height - 1 - round);
    }
}

} // namespace
} // namespace tepui::test
