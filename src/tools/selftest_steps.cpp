// tepui-selftest [STEP]: runs one step of `tepui selftest`, or lists them. Each step relies on those before
// it, and leaves the whole surface green.
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GLES3/gl32.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <string>
#include <vector>

namespace {

constexpr int size = 48; // several tiles
using Pixel = std::array<GLubyte, 4>;
constexpr Pixel green = {0, 255, 0, 255};
constexpr char es[] = "#version 310 es\nprecision highp float;\n";
constexpr char cover[] = "void main() { gl_Position = vec4(gl_VertexID & 1, gl_VertexID >> 1, 0.25, 0.25) * "
                         "4. - vec4(1, 1, 1, 0); }";

GLuint link(std::initializer_list<std::pair<GLenum, std::string>> shaders, const char* header = es,
            const char* captured = nullptr) {
    const GLuint program = glCreateProgram();
    for (const auto& [stage, text] : shaders) {
        const GLuint shader = glCreateShader(stage);
        glShaderSource(shader, 2, std::array{header, text.c_str()}.data(), nullptr);
        glCompileShader(shader);
        glAttachShader(program, shader);
    }
    glTransformFeedbackVaryings(program, captured ? 1 : 0, &captured, GL_INTERLEAVED_ATTRIBS);
    glLinkProgram(program);
    glUseProgram(program);
    return program;
}

std::string fragment(const std::string& color, const std::string& declarations = "") {
    return declarations + "out vec4 color; void main() { color = " + color + "; }";
}

void use(const std::string& color, const std::string& declarations = "", const std::string& vertex = cover) {
    link({{GL_VERTEX_SHADER, vertex}, {GL_FRAGMENT_SHADER, fragment(color, declarations)}});
}

void draw() {
    glDrawArrays(GL_TRIANGLES, 0, 3);
}

void clear(float red_part, float green_part) {
    glClearColor(red_part, green_part, 0, 1);
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT | GL_STENCIL_BUFFER_BIT);
}

template <class T>
GLuint buffer(GLenum target, const std::vector<T>& data) {
    GLuint name = 0;
    glGenBuffers(1, &name);
    glBindBuffer(target, name);
    glBufferData(target, static_cast<GLsizeiptr>(data.size() * sizeof(T)), data.data(), GL_STATIC_DRAW);
    return name;
}

void draw_buffer(GLuint vertices, GLint components) {
    use("vec4(0, 1, 0, 1)", "",
        "layout(location = 0) in vec4 position; void main() { gl_Position = position; }");
    glBindBuffer(GL_ARRAY_BUFFER, vertices);
    glVertexAttribPointer(0, components, GL_FLOAT, GL_FALSE, 0, nullptr);
    glEnableVertexAttribArray(0);
    glDrawElements(GL_TRIANGLES, 3, GL_UNSIGNED_SHORT, std::array<GLushort, 3>{2, 0, 1}.data());
}

void triangle() {
    use("vec4(0, 1, 0, 1)");
    draw();
}

void vertex_buffer() {
    draw_buffer(buffer<float>(GL_ARRAY_BUFFER, {-1, -1, 3, -1, -1, 3}), 2);
}

void varyings() {
    use("distance(place * 24. + 24., gl_FragCoord.xy) < 0.1 ? tint : vec4(1)",
        "in vec2 place; layout(location = 0) uniform vec4 tint;",
        "out vec2 place; void main() { place = vec2(gl_VertexID & 1, gl_VertexID >> 1) * 4. - 1.; "
        "gl_Position = vec4(place, 0, 1); }");
    glUniform4f(0, 0, 1, 0, 1);
    draw();
}

void texture() {
    std::vector<Pixel> texels;
    texels.reserve(size_t{size} * size);
    for (int i = 0; i < size * size; ++i)
        texels.push_back({static_cast<GLubyte>(i % size), 255, static_cast<GLubyte>(i / size), 255});
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA, size, size, 0, GL_RGBA, GL_UNSIGNED_BYTE, texels.data());
    glGenerateMipmap(GL_TEXTURE_2D);
    use("abs(texture(image, gl_FragCoord.xy / 48.) - vec4(floor(gl_FragCoord.xy), 0, 0).xzyw / 255.) * "
        "textureLod(image, vec2(0.5), 9.).g",
        "uniform highp sampler2D image;");
    draw();
}

void depth_and_blending() {
    glEnable(GL_DEPTH_TEST);
    glEnable(GL_BLEND);
    glBlendFunc(GL_ONE, GL_SRC_COLOR);
    triangle();
    use("vec4(1)");
    draw();
}

void multisampling() {
    glBindRenderbuffer(GL_RENDERBUFFER, 1);
    glRenderbufferStorageMultisample(GL_RENDERBUFFER, 4, GL_RGBA8, size, size);
    glBindFramebuffer(GL_FRAMEBUFFER, 1);
    glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, 1);
    triangle();
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, 0);
    glBlitFramebuffer(0, 0, size, size, 0, 0, size, size, GL_COLOR_BUFFER_BIT, GL_NEAREST);
    glBindFramebuffer(GL_FRAMEBUFFER, 0);
}

void many_draws() {
    use("vec4(0, 1, 0, 1)", "",
        "layout(location = 0) uniform float x; void main() { gl_PointSize = 1.; gl_Position = vec4((vec2(x, "
        "gl_InstanceID) + 0.5) / 24. - 1., 0, 1); }");
    for (int i = 0; i < 20 * size; ++i) {
        glUniform1f(0, static_cast<float>(i % size));
        glDrawArraysInstanced(GL_POINTS, 0, 1, size);
        if (i % size == 0)
            glFlush();
    }
}

void query() {
    GLuint name = 0, passed = 0;
    glGenQueries(1, &name);
    glBeginQuery(GL_ANY_SAMPLES_PASSED, name);
    triangle();
    glEndQuery(GL_ANY_SAMPLES_PASSED);
    glGetQueryObjectuiv(name, GL_QUERY_RESULT, &passed);
    clear(0, static_cast<float>(passed));
}

void feedback() {
    link({{GL_VERTEX_SHADER, cover}, {GL_FRAGMENT_SHADER, fragment("vec4(1)")}}, es, "gl_Position");
    const GLuint captured = buffer(GL_ARRAY_BUFFER, std::vector<float>(12));
    glBindBufferBase(GL_TRANSFORM_FEEDBACK_BUFFER, 0, captured);
    glBeginTransformFeedback(GL_TRIANGLES);
    draw();
    glEndTransformFeedback();
    draw_buffer(captured, 4);
}

void scratch_memory() {
    use("vec4(0, sum(int(gl_FragCoord.x)), 0, 1)",
        "float sum(int n) { int a[200]; for (int i = 0; i < 150 + n; ++i) a[i] = i; return float(a[n] + "
        "a[149] == n + 149); }");
    draw();
}

void geometry_shader() {
    GLuint array = 0;
    glGenVertexArrays(1, &array);
    glBindVertexArray(array);
    link({{GL_VERTEX_SHADER, cover},
          {GL_GEOMETRY_SHADER, "layout(triangles) in; layout(triangle_strip, max_vertices = 3) out; out vec4 "
                               "tint; void main() { for (int i = 0; i < 3; ++i) { tint = vec4(0, 1, 0, 1); "
                               "gl_Position = gl_in[i].gl_Position; EmitVertex(); } }"},
          {GL_FRAGMENT_SHADER, fragment("tint", "in vec4 tint;")}},
         "#version 330\n");
    draw();
}

void compute() {
    const GLuint vertices = buffer(GL_ARRAY_BUFFER, std::vector<float>(128));
    glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 0, vertices);
    link({{GL_COMPUTE_SHADER,
           "layout(local_size_x = 64) in; layout(std430) buffer B { vec2 corners[]; }; shared uint "
           "mirror[64]; void main() { uint i = gl_LocalInvocationIndex; mirror[63u - i] = i; barrier(); uint "
           "n = 63u - mirror[i]; corners[i] = vec2(n & 1u, n >> 1) * 4. - 1.; }"}});
    glDispatchCompute(1, 1, 1);
    glMemoryBarrier(GL_VERTEX_ATTRIB_ARRAY_BARRIER_BIT);
    draw_buffer(vertices, 2);
}

struct Step {
    std::string_view name;
    void (*run)();
    bool is_desktop = false;
};

constexpr Step steps[] = {
    {"clear", [] { clear(0, 1); }},
    {"triangle", triangle},
    {"vertex-buffer", vertex_buffer},
    {"varyings", varyings},
    {"texture", texture},
    {"depth-and-blending", depth_and_blending},
    {"multisampling", multisampling},
    {"many-draws", many_draws},
    {"query", query},
    {"feedback", feedback},
    {"scratch-memory", scratch_memory},
    {"compute", compute},
    {"geometry-shader", geometry_shader, true},
};

int run(const Step& step) {
    EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, nullptr, nullptr);
    const EGLint wanted[] = {EGL_SURFACE_TYPE, EGL_PBUFFER_BIT, EGL_ALPHA_SIZE, 8, EGL_DEPTH_SIZE, 24,
                             EGL_NONE};
    const EGLint extent[] = {EGL_WIDTH, size, EGL_HEIGHT, size, EGL_NONE};
    const EGLint version[] = {EGL_CONTEXT_MAJOR_VERSION, 3, EGL_CONTEXT_MINOR_VERSION,
                              step.is_desktop ? 3 : 1, EGL_NONE};
    EGLConfig config = nullptr;
    EGLint count = 0;
    if (!eglInitialize(display, nullptr, nullptr) || !eglChooseConfig(display, wanted, &config, 1, &count)) {
        std::puts("Tepui has no usable device.");
        return 1;
    }
    eglBindAPI(step.is_desktop ? EGL_OPENGL_API : EGL_OPENGL_ES_API);
    EGLContext context = eglCreateContext(display, config, EGL_NO_CONTEXT, version);
    if (!context && eglGetError() == EGL_BAD_MATCH) {
        std::puts("The device lacks this version of the API.");
        return 77;
    }
    EGLSurface surface = eglCreatePbufferSurface(display, config, extent);
    if (!surface || !eglMakeCurrent(display, surface, surface, context)) {
        std::printf("EGL failed with error %#x.\n", eglGetError());
        return 1;
    }

    clear(1, 0);
    step.run();
    std::vector<Pixel> pixels(size_t{size} * size);
    glReadPixels(0, 0, size, size, GL_RGBA, GL_UNSIGNED_BYTE, pixels.data());
    const auto is_wrong = [](const Pixel& pixel) {
        return !std::ranges::equal(pixel, green, [](int a, int b) { return std::abs(a - b) <= 1; });
    };
    const auto wrong = std::ranges::find_if(pixels, is_wrong);
    const GLenum error = glGetError();
    std::printf("%s: GL error %#x, %td wrong pixels\n", glGetString(GL_RENDERER), error,
                std::ranges::count_if(pixels, is_wrong));
    if (wrong != pixels.end())
        std::printf("Pixel %td is %d %d %d %d.\n", wrong - pixels.begin(), (*wrong)[0], (*wrong)[1],
                    (*wrong)[2], (*wrong)[3]);
    return error == GL_NO_ERROR && wrong == pixels.end() ? 0 : 1;
}

} // namespace

int main(int argc, char** argv) {
    for (const Step& step : steps) {
        if (argc == 1)
            std::puts(step.name.data());
        else if (step.name == argv[1])
            return run(step);
    }
    return argc == 1 ? 0 : 2;
}
