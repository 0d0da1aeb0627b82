// Draws frames that between them use each kind of fixed-function state, on whichever driver is loaded, so
// that two drivers' registers can be compared. Frame n draws 60 + 6n vertices, which no driver's own draws
// do.
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GLES3/gl31.h>

#include <cstdio>
#include <numeric>
#include <utility>

namespace {

constexpr int size = 256;
bool clears = false; // with an argument, so that a tiler needn't load its targets by draws of its own

void use_new_program() {
    const std::pair<GLenum, const char*> shaders[] = {
        {GL_VERTEX_SHADER,
         "#version 300 es\nin vec4 position; out vec2 uv; flat out int id;"
         "void main() { gl_Position = position + 0.1 * vec4(gl_VertexID % 3 - 5, gl_VertexID % 2, 0, 0);"
         "gl_PointSize = 2.0 + position.x;"
         "uv = position.xy; id = gl_VertexID; }"},
        {GL_FRAGMENT_SHADER,
         "#version 300 es\nprecision highp float; in vec2 uv; flat in int id; out vec4 color;"
         "uniform sampler2D image; void main() { if (id < 0) discard;"
         "color = texture(image, uv) + gl_PointCoord.xyxy + 0.5; }"}};
    const GLuint program = glCreateProgram();
    for (const auto& [stage, source] : shaders) {
        const GLuint shader = glCreateShader(stage);
        glShaderSource(shader, 1, &source, nullptr);
        glCompileShader(shader);
        glAttachShader(program, shader);
    }
    const char* captured = "uv";
    glTransformFeedbackVaryings(program, 1, &captured, GL_INTERLEAVED_ATTRIBS);
    glLinkProgram(program);
    glUseProgram(program);
}

void attach(GLenum attachment, GLenum format, int samples) {
    GLuint buffer = 0;
    glGenRenderbuffers(1, &buffer);
    glBindRenderbuffer(GL_RENDERBUFFER, buffer);
    glRenderbufferStorageMultisample(GL_RENDERBUFFER, samples, format, size, size);
    glFramebufferRenderbuffer(GL_FRAMEBUFFER, attachment, GL_RENDERBUFFER, buffer);
}

void use_new_targets(GLenum color, GLenum depth_stencil, int samples) {
    GLuint framebuffer = 0;
    glGenFramebuffers(1, &framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    attach(GL_COLOR_ATTACHMENT0, color, samples);
    attach(GL_DEPTH_STENCIL_ATTACHMENT, depth_stencil, samples);
    glViewport(0, 0, size, size);
}

void draw(GLenum mode, bool is_indexed = false) {
    static int count = 54;
    GLushort indices[256];
    std::iota(indices, indices + 256, 0);
    count += 6;
    if (clears) {
        const bool is_scissored = glIsEnabled(GL_SCISSOR_TEST);
        glDisable(GL_SCISSOR_TEST);
        glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT | GL_STENCIL_BUFFER_BIT);
        (is_scissored ? glEnable : glDisable)(GL_SCISSOR_TEST);
    }
    if (is_indexed)
        glDrawElements(mode, count, GL_UNSIGNED_SHORT, indices);
    else
        glDrawArrays(mode, 0, count);
    glFinish();
    std::fputs("end of frame\n", stderr);
}

void enable_tests_and_blending() {
    for (const GLenum capability : {GL_DEPTH_TEST, GL_STENCIL_TEST, GL_BLEND, GL_CULL_FACE, GL_SCISSOR_TEST,
                                    GL_POLYGON_OFFSET_FILL, GL_PRIMITIVE_RESTART_FIXED_INDEX})
        glEnable(capability);
    glStencilFuncSeparate(GL_FRONT, GL_LEQUAL, 3, 0x3f);
    glStencilFuncSeparate(GL_BACK, GL_GREATER, 5, 0x7f);
    glStencilOp(GL_INCR_WRAP, GL_DECR, GL_REPLACE);
    glBlendFuncSeparate(GL_SRC_ALPHA, GL_ONE_MINUS_CONSTANT_COLOR, GL_ONE, GL_SRC_ALPHA);
    glBlendEquationSeparate(GL_FUNC_SUBTRACT, GL_MAX);
    glBlendColor(0.25F, 0.5F, 0.75F, 1);
    glScissor(3, 5, 100, 200);
    glPolygonOffset(1, 2);
    glDepthRangef(0.25F, 0.75F);
    glLineWidth(3);
}

void draw_with_queries() {
    GLuint names[2] = {};
    glGenBuffers(1, names);
    glBindBufferBase(GL_TRANSFORM_FEEDBACK_BUFFER, 0, names[0]);
    glBufferData(GL_TRANSFORM_FEEDBACK_BUFFER, 4096, nullptr, GL_STREAM_READ);
    glGenQueries(2, names);
    glBeginQuery(GL_ANY_SAMPLES_PASSED, names[0]);
    glBeginQuery(GL_TRANSFORM_FEEDBACK_PRIMITIVES_WRITTEN, names[1]);
    glBeginTransformFeedback(GL_POINTS);
    draw(GL_POINTS);
    glEndTransformFeedback();
    glEndQuery(GL_ANY_SAMPLES_PASSED);
    glEndQuery(GL_TRANSFORM_FEEDBACK_PRIMITIVES_WRITTEN);
}

} // namespace

int main(int count, char**) {
    clears = count > 1;
    EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, nullptr, nullptr);
    const EGLint attributes[] = {EGL_CONTEXT_MAJOR_VERSION, 3, EGL_NONE};
    if (!eglInitialize(display, nullptr, nullptr) ||
        !eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE,
                        eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, attributes)))
        return 1;
    std::printf("%s | %s\n", glGetString(GL_RENDERER), glGetString(GL_VERSION));

    use_new_program();
    glBindTexture(GL_TEXTURE_2D, 1);
    glTexStorage2D(GL_TEXTURE_2D, 6, GL_RGBA8, 32, 32);
    use_new_targets(GL_RGBA8, GL_DEPTH24_STENCIL8, 0);
    draw(GL_TRIANGLES);
    draw_with_queries();
    enable_tests_and_blending();
    draw(GL_TRIANGLE_STRIP, true);
    use_new_targets(GL_RGBA16F, GL_DEPTH32F_STENCIL8, 4);
    glEnable(GL_SAMPLE_ALPHA_TO_COVERAGE);
    draw(GL_LINES);
    glDisable(GL_SAMPLE_ALPHA_TO_COVERAGE);
    for (const GLenum format : {GL_RGB565, GL_SRGB8_ALPHA8, GL_RG16I, GL_RGB10_A2, GL_R11F_G11F_B10F}) {
        use_new_targets(format, GL_DEPTH24_STENCIL8, 0);
        draw(GL_TRIANGLE_FAN);
    }
    return glGetError() == GL_NO_ERROR ? 0 : 1;
}
