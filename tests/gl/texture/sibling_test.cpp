// Textures and renderbuffers that share texels through EGL images.
#include "gl/texture/helpers.hpp"

namespace tepui::test {
namespace {

class Siblings : public GlTest {
protected:
    void TearDown() override {
        eglDestroyImage(display(), image_);
        GlTest::TearDown();
    }

    void export_image(EGLenum target, GLuint name) {
        image_ = eglCreateImage(display(), context, target, const_cast<void*>(at_offset(name)), nullptr);
        ASSERT_NE(image_, EGL_NO_IMAGE);
    }

    GLuint import_texture(GLenum target = GL_TEXTURE_2D) {
        const GLuint texture = make_texture(target);
        proc<PFNGLEGLIMAGETARGETTEXTURE2DOESPROC>("glEGLImageTargetTexture2DOES")(target, image_);
        return texture;
    }

private:
    EGLImage image_ = EGL_NO_IMAGE;
};

TEST_F(Siblings, ShareTexelsUntilOneIsRedefined) {
    const GLuint source = make_quadrant_texture();
    export_image(EGL_GL_TEXTURE_2D, source);
    const GLuint sibling = import_texture();
    glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, 1, 1, GL_RGBA, GL_UNSIGNED_BYTE, &green);
    glBindTexture(GL_TEXTURE_2D, source);
    EXPECT_EQ(draw_texture(), green);
    fill_level(0, 2, blue);
    EXPECT_EQ(draw_texture(), blue);
    glBindTexture(GL_TEXTURE_2D, sibling);
    EXPECT_EQ(draw_texture(), green);
}

TEST_F(Siblings, ACubeFaceBecomesA2DTexture) {
    const GLuint cube = make_texture(GL_TEXTURE_CUBE_MAP);
    for (GLenum face = GL_TEXTURE_CUBE_MAP_POSITIVE_X; face <= GL_TEXTURE_CUBE_MAP_NEGATIVE_Z; ++face)
        fill_level(0, 1, face == GL_TEXTURE_CUBE_MAP_NEGATIVE_Y ? green : red, face);
    export_image(EGL_GL_TEXTURE_CUBE_MAP_NEGATIVE_Y, cube);
    import_texture();
    EXPECT_EQ(draw_texture(), green);
}

TEST_F(Siblings, ARenderbufferOutlivesItsNameAsAnExternalTextureElsewhere) {
    make_framebuffer();
    const GLuint renderbuffer = attach_renderbuffer(GL_COLOR_ATTACHMENT0, GL_RGB565);
    clear_to(green);
    export_image(EGL_GL_RENDERBUFFER, renderbuffer);
    glDeleteRenderbuffers(1, &renderbuffer);
    glFinish();
    make_current(create_context(EGL_NO_CONTEXT));
    import_texture(GL_TEXTURE_EXTERNAL_OES);
    use_fragment_shader(
        "#extension GL_OES_EGL_image_external : require\n"
        "uniform samplerExternalOES tex; void main() { gl_FragColor = texture2D(tex, vec2(0.5)); }");
    draw_quad();
    EXPECT_EQ(pixel(), green);
}

TEST_F(Siblings, AnUnknownImageIsRefused) {
    EXPECT_GL_ERROR(GL_INVALID_VALUE, import_texture());
}

} // namespace
} // namespace tepui::test
