// Draws scenes on any OpenGL ES 3.1 driver, and prints the colour at the middle of each.
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GLES3/gl31.h>

#include <array>
#include <cstdio>
#include <string>

namespace {

constexpr int side = 40;

GLuint use_program(std::initializer_list<std::pair<GLenum, std::string>> stages) {
    const GLuint program = glCreateProgram();
    for (const auto& [stage, body] : stages) {
        const std::string text = "#version 310 es\nprecision highp float;\n" + body;
        const char* source = text.c_str();
        const GLuint shader = glCreateShader(stage);
        glShaderSource(shader, 1, &source, nullptr);
        glCompileShader(shader);
        glAttachShader(program, shader);
    }
    glLinkProgram(program);
    glUseProgram(program);
    return program;
}

// Over the whole target, with `uv` from 0 to 1, and nearer with each instance.
void draw(const std::string& statements, const std::string& declarations = "", int instances = 1) {
    use_program(
        {{GL_VERTEX_SHADER, "out vec2 uv; flat out int instance; void main() { instance = gl_InstanceID;"
                            "uv = vec2(gl_VertexID & 1, gl_VertexID >> 1);"
                            "gl_Position = vec4(uv * 2.0 - 1.0, 0.5 - 0.25 * float(instance), 1); }"},
         {GL_FRAGMENT_SHADER, "in vec2 uv; flat in int instance; out vec4 color;" + declarations +
                                  "void main() {" + statements + "}"}});
    glDrawArraysInstanced(GL_TRIANGLE_STRIP, 0, 4, instances);
}

GLuint new_target(GLenum format, int samples = 0) {
    GLuint framebuffer = 0;
    std::array<GLuint, 2> buffers{};
    glGenFramebuffers(1, &framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    glGenRenderbuffers(2, buffers.data());
    for (const bool is_depth : {false, true}) {
        glBindRenderbuffer(GL_RENDERBUFFER, buffers[is_depth]);
        glRenderbufferStorageMultisample(GL_RENDERBUFFER, samples, is_depth ? GL_DEPTH24_STENCIL8 : format,
                                         side, side);
        glFramebufferRenderbuffer(GL_FRAMEBUFFER,
                                  is_depth ? GL_DEPTH_STENCIL_ATTACHMENT : GL_COLOR_ATTACHMENT0,
                                  GL_RENDERBUFFER, buffers[is_depth]);
    }
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT | GL_STENCIL_BUFFER_BIT);
    return framebuffer;
}

GLuint new_texture(int levels) {
    GLuint texture = 0;
    glGenTextures(1, &texture);
    glBindTexture(GL_TEXTURE_2D, texture);
    glTexStorage2D(GL_TEXTURE_2D, levels, GL_RGBA8, 2, 2);
    return texture;
}

void report(const char* scene) {
    std::array<GLubyte, 4> pixel{};
    glReadPixels(side / 2, side / 2, 1, 1, GL_RGBA, GL_UNSIGNED_BYTE, pixel.data());
    std::printf("%s\t%d %d %d %d\n", scene, pixel[0], pixel[1], pixel[2],
                glGetError() == GL_NO_ERROR ? pixel[3] : -1);
}

} // namespace

int main() {
    EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, nullptr, nullptr);
    const EGLint version[] = {EGL_CONTEXT_MAJOR_VERSION, 3, EGL_NONE};
    eglInitialize(display, nullptr, nullptr);
    if (!eglMakeCurrent(display, nullptr, nullptr, eglCreateContext(display, nullptr, nullptr, version)))
        return 1;
    std::printf("renderer\t%s | %s\n", glGetString(GL_RENDERER), glGetString(GL_VERSION));
    glViewport(0, 0, side, side);

    const GLuint plain = new_target(GL_RGBA8);
    draw("color = vec4(uv, dFdx(uv.x) * 8.0, gl_FragCoord.y / 41.0);");
    report("varyings");

    glEnable(GL_BLEND);
    glBlendFunc(GL_ONE, GL_ONE);
    draw("color = vec4(0.2, 0, 0, 0);");
    report("preload and blend");
    glBlendEquation(GL_MIN);
    draw("color = vec4(1, 0.2, 1, 1);");
    report("blend shader");
    glDisable(GL_BLEND);

    glEnable(GL_DEPTH_TEST);
    draw("if (instance == 2) discard; color = vec4(float(instance), gl_FragCoord.z, 0, 1);", "", 3);
    draw("color = vec4(1);");
    report("depth and instances");
    glDisable(GL_DEPTH_TEST);

    new_texture(2);
    const std::array<GLuint, 4> texels = {0xff0000c8, 0xff00c800, 0xffc80000, 0xff000000};
    glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, 2, 2, GL_RGBA, GL_UNSIGNED_BYTE, texels.data());
    glGenerateMipmap(GL_TEXTURE_2D);
    draw("color = texture(image, uv * 100.0) + texelFetch(image, ivec2(1, 0), 0);",
         "uniform sampler2D image;");
    report("mipmaps");

    glBindImageTexture(0, new_texture(1), 0, GL_FALSE, 0, GL_WRITE_ONLY, GL_RGBA8);
    use_program({{GL_COMPUTE_SHADER,
                  "layout(local_size_x = 8) in; shared uint sum;"
                  "layout(rgba8) writeonly uniform highp image2D image;"
                  "void main() { sum = 0u; barrier(); atomicAdd(sum, gl_LocalInvocationID.x); barrier();"
                  "imageStore(image, ivec2(0), vec4(sum) / 255.0); }"}});
    glDispatchCompute(1, 1, 1);
    glMemoryBarrier(GL_ALL_BARRIER_BITS);
    draw("color = texelFetch(image, ivec2(0), 0);", "uniform sampler2D image;");
    report("compute");

    new_target(GL_RGBA8, 4);
    glEnable(GL_SAMPLE_MASK);
    glSampleMaski(0, 0b0111);
    draw("color = vec4(1, 0, 0.8, 1);");
    glDisable(GL_SAMPLE_MASK);
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, plain);
    glBlitFramebuffer(0, 0, side, side, 0, 0, side, side, GL_COLOR_BUFFER_BIT, GL_NEAREST);
    glBindFramebuffer(GL_FRAMEBUFFER, plain);
    report("multisampling");

    new_target(GL_RGB565);
    draw("color = vec4(1, 1.0 / 3.0, 0, 0);");
    report("565");
}
