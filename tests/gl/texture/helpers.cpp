// See helpers.hpp.
#include "gl/texture/helpers.hpp"

namespace tepui::test {

GLuint make_texture(GLenum target) {
    GLuint texture = 0;
    glGenTextures(1, &texture);
    glBindTexture(target, texture);
    if (target != GL_TEXTURE_2D_MULTISAMPLE && target != GL_TEXTURE_2D_MULTISAMPLE_ARRAY) {
        glTexParameteri(target, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
        glTexParameteri(target, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
    }
    return texture;
}

void fill_level(GLint level, GLsizei side, Rgba color, GLenum target) {
    const std::vector<Rgba> texels(static_cast<size_t>(side) * side, color);
    glTexImage2D(target, level, GL_RGBA, side, side, 0, GL_RGBA, GL_UNSIGNED_BYTE, texels.data());
}

GLuint make_quadrant_texture() {
    const GLuint texture = make_texture();
    const Rgba texels[] = {red, green, blue, white};
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA, 2, 2, 0, GL_RGBA, GL_UNSIGNED_BYTE, texels);
    return texture;
}

GLuint make_framebuffer() {
    GLuint framebuffer = 0;
    glGenFramebuffers(1, &framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    return framebuffer;
}

GLuint attach_renderbuffer(GLenum attachment, GLenum format, GLsizei samples, GLsizei side) {
    GLuint renderbuffer = 0;
    glGenRenderbuffers(1, &renderbuffer);
    glBindRenderbuffer(GL_RENDERBUFFER, renderbuffer);
    if (samples == 0)
        glRenderbufferStorage(GL_RENDERBUFFER, format, side, side);
    else
        glRenderbufferStorageMultisample(GL_RENDERBUFFER, samples, format, side, side);
    glFramebufferRenderbuffer(GL_FRAMEBUFFER, attachment, GL_RENDERBUFFER, renderbuffer);
    return renderbuffer;
}

void attach_texture(GLuint texture, GLint level, GLenum attachment) {
    glFramebufferTexture2D(GL_FRAMEBUFFER, attachment, GL_TEXTURE_2D, texture, level);
}

GLenum framebuffer_status() {
    return glCheckFramebufferStatus(GL_FRAMEBUFFER);
}

void clear_to(Rgba color) {
    const auto unit = [](float channel) { return channel / 255; };
    glClearColor(unit(color.r), unit(color.g), unit(color.b), unit(color.a));
    glClear(GL_COLOR_BUFFER_BIT);
}

Rgba evaluate(const std::string& sampler_type, const std::string& expression, const std::string& header) {
    use_fragment_shader(header + "\nprecision highp float; uniform highp " + sampler_type +
                        " tex; in vec2 uv; out vec4 color; void main() { color = vec4(" + expression +
                        "); }");
    draw_quad();
    return pixel();
}

Rgba draw_texture() {
    use_fragment_shader("precision mediump float; uniform sampler2D tex; varying vec2 uv;"
                        "void main() { gl_FragColor = texture2D(tex, uv); }");
    draw_quad();
    return pixel();
}

std::array<Rgba, 4> corner_pixels() {
    constexpr int last = GlTest::size - 1;
    return {pixel(0, 0), pixel(last, 0), pixel(0, last), pixel(last, last)};
}

} // namespace tepui::test
