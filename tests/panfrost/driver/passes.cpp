// Frames, mostly of 4 by 4 tiles, whose loads and stores test_tiles.py counts.
#include "gl/fixture.hpp"

namespace tepui::test {
namespace {

constexpr int side = 64;

class Frame : public GlTest {
protected:
    static GLuint use_new_target(bool has_depth = false, int width = side) {
        GLuint framebuffer = 0, textures[2] = {};
        glGenFramebuffers(1, &framebuffer);
        glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
        glGenTextures(2, textures);
        for (int index = has_depth; index >= 0; --index) {
            glBindTexture(GL_TEXTURE_2D, textures[index]);
            glTexStorage2D(GL_TEXTURE_2D, 1, index == 0 ? GL_RGBA8 : GL_DEPTH24_STENCIL8, width, width);
            glFramebufferTexture2D(GL_FRAMEBUFFER,
                                   index == 0 ? GL_COLOR_ATTACHMENT0 : GL_DEPTH_STENCIL_ATTACHMENT,
                                   GL_TEXTURE_2D, textures[index], 0);
        }
        glViewport(0, 0, width, width);
        return framebuffer;
    }

    // Fills 16 by 16 tiles, and then draws the pixels from 68 to 92.
    static void draw_sprite_again(const std::string& position) {
        use_color_program();
        use_new_target(false, 256);
        draw_quad();
        glFlush();
        const GLuint program = use_program("attribute vec4 position; uniform mat4 move;"
                                           "void main() { gl_Position = " +
                                               position + "; }",
                                           "void main() { gl_FragColor = vec4(1, 0, 0, 1); }");
        const float move[] = {12, 0, 0, 0, 0, 12, 0, 0, 0, 0, 1, 0, -48, -48, 0, 128};
        glUniformMatrix4fv(glGetUniformLocation(program, "move"), 1, GL_FALSE, move);
        draw_quad();
        EXPECT_EQ(std::tuple(pixel(68, 68), pixel(91, 91), pixel(67, 80), pixel(80, 92), pixel(200, 200)),
                  std::tuple(red, red, green, green, green));
    }
};

TEST_F(Frame, Nothing) {
    EXPECT_EQ(pixel(), transparent);
}

TEST_F(Frame, TwoTargetsInTurn) {
    use_color_program();
    const GLuint targets[] = {use_new_target(), use_new_target()};
    for (int turn = 0; turn < 6; ++turn) {
        glBindFramebuffer(GL_FRAMEBUFFER, targets[turn % 2]);
        draw_quad();
    }
    EXPECT_EQ(pixel(), green);
}

TEST_F(Frame, InvalidatedDepth) {
    use_color_program();
    use_new_target(true);
    glEnable(GL_DEPTH_TEST);
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
    draw_quad();
    const GLenum depth = GL_DEPTH_STENCIL_ATTACHMENT;
    glInvalidateFramebuffer(GL_FRAMEBUFFER, 1, &depth);
    EXPECT_EQ(pixel(), green);
}

TEST_F(Frame, OneTileDrawnAgain) {
    use_color_program();
    use_new_target(true);
    draw_quad();
    glFlush();
    glEnable(GL_SCISSOR_TEST);
    glScissor(20, 20, 4, 4);
    set_color(red);
    draw_quad();
    EXPECT_EQ(std::tuple(pixel(19, 19), pixel(20, 20), pixel(0, 0)), std::tuple(green, red, green));
}

TEST_F(Frame, SpriteDrawnAgain) {
    draw_sprite_again("move * position");
}

TEST_F(Frame, SpriteOfUnknownPlace) {
    draw_sprite_again("move * sign(position)");
}

TEST_F(Frame, UploadsBetweenDraws) {
    use_fragment_shader("uniform sampler2D image; void main() { gl_FragColor = texture2D(image, vec2(0)); }");
    use_new_target();
    glBindTexture(GL_TEXTURE_2D, 0);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA, 2, 2, 0, GL_RGBA, GL_UNSIGNED_BYTE, nullptr);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
    int left = 0;
    for (const Rgba color : {red, blue}) {
        glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, 1, 1, GL_RGBA, GL_UNSIGNED_BYTE, &color);
        glViewport(std::exchange(left, side / 2), 0, side / 2, side);
        draw_quad();
    }
    EXPECT_EQ(std::pair(pixel(0, 0), pixel(side / 2, 0)), std::pair(red, blue));
}

} // namespace
} // namespace tepui::test
