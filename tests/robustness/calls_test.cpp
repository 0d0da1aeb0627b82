// Seeded sequences of GL calls, valid and invalid. Most are single calls with random values; the rest are
// recipes, which keep the state worth drawing with. Only the sanitizers and the GPU models judge them.
#include "robustness/amount.hpp"
#include "robustness/values.hpp"

#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <gtest/gtest.h>

#include <numeric>

namespace tepui::test {
namespace {

using Proc = void (*)();
enum Api : uint8_t { es = 1, core = 2, compatibility = 4 };

struct Call {
    const char* name;
    unsigned apis;
    double weight;
    void (*make)(Values& values, Proc function);
};

#include "calls.inc"

constexpr char vertex_text[] =
    "in vec4 position; in vec4 second; out vec4 shade; uniform mat4 turn; uniform Block { vec4 many[4]; };"
    "void main() { shade = second + many[gl_InstanceID]; gl_PointSize = 3.; gl_Position = position + turn * "
    "second; }";
constexpr const char* fragment_texts[] = {
    "uniform vec4 tint[3]; void main() { color = shade + tint[int(shade.x)]; }",
    "uniform sampler2D image; void main() { color = texture(image, shade.xy); if (color.a > 0.9) discard; }",
    "uniform highp sampler2DArray image; void main() { color = texelFetch(image, ivec3(shade), "
    "int(shade.w)); gl_FragDepth = shade.z; }",
    "uniform highp samplerCubeShadow image; void main() { color = vec4(texture(image, shade)); }",
};
constexpr char geometry_text[] =
    "layout(triangles) in; layout(triangle_strip, max_vertices = 3) out; void main() {"
    "for (int i = 0; i < 4; ++i) { gl_Position = gl_in[i % 3].gl_Position; gl_Layer = gl_PrimitiveIDIn; "
    "EmitVertex(); } }";
constexpr char control_text[] =
    "layout(vertices = 3) out; uniform float level; void main() {"
    "gl_out[gl_InvocationID].gl_Position = gl_in[gl_InvocationID].gl_Position;"
    "gl_TessLevelInner[0] = level; gl_TessLevelOuter = float[4](2., level, 3., 1.); }";
constexpr char evaluation_text[] =
    "layout(triangles) in; void main() {"
    "gl_Position = gl_in[gl_PrimitiveID % 3].gl_Position + vec4(gl_TessCoord, 0); }";
constexpr char compute_text[] =
    "layout(local_size_x = 4) in; layout(std430) buffer Block { uint words[]; };"
    "layout(rgba8) writeonly uniform highp image2D image; void main() {"
    "imageStore(image, ivec2(atomicAdd(words[words[gl_LocalInvocationIndex]], 1u)), vec4(1)); }";

// The life of one context.
class Session {
public:
    Session(unsigned seed, Api api) : values_(seed), api_(api) {}

    // Returns how many of the recipes' draws raised no error.
    unsigned run(unsigned calls) {
        std::vector<double> weights;
        for (const Call& call : all_calls)
            weights.push_back(call.apis & api_ ? call.weight : call.weight / 100);
        std::partial_sum(weights.begin(), weights.end(), weights.begin());
        for (unsigned made = 0; made < calls; ++made) {
            const Call& call = all_calls[std::ranges::upper_bound(
                                             weights, weights.back() * values_.below(1 << 20) / (1 << 20)) -
                                         weights.begin()];
            if (is_traced_)
                std::fprintf(stderr, "%s\n", call.name);
            call.make(values_, eglGetProcAddress(call.name));
            if (values_.one_in(12))
                follow_recipe();
        }
        return draws_;
    }

private:
    void follow_recipe() {
        const unsigned recipe = values_.below(12);
        if (is_traced_)
            std::fprintf(stderr, "recipe %u\n", recipe);
        if (api_ == compatibility) {
            glEnd();
            if (values_.one_in(3))
                glEndList();
        }
        switch (recipe) {
        case 0: return draw();
        case 1: return dispatch();
        case 2: values_.sync = glFenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0); break;
        case 3:
        case 4:
        case 5: return define_texture();
        case 6:
        case 7: return attach();
        case 8:
        case 9:
        case 10: define_buffer(values_.pick(tokens_BufferTargetARB)); break;
        default: return glEnable(values_.pick(tokens_EnableCap));
        }
    }

    GLuint define_buffer(GLenum target, const void* data = nullptr) {
        GLuint buffer = 1 + values_.below(8);
        if (data || api_ == core)
            glGenBuffers(1, &buffer);
        glBindBuffer(target, buffer);
        glBufferData(target, 256, data ? data : values_.input<GLfloat>(),
                     values_.pick<GLenum>({GL_STATIC_DRAW, GL_STREAM_DRAW, GL_STREAM_READ}));
        glBindBufferBase(target, 0, buffer);
        return buffer;
    }

    void define_texture() {
        GLuint texture = 1 + values_.below(8);
        glDeleteTextures(1, &texture);
        glGenTextures(1, &texture);
        const GLenum target =
            values_.pick<GLenum>({GL_TEXTURE_2D, GL_TEXTURE_2D, GL_TEXTURE_CUBE_MAP, GL_TEXTURE_2D_ARRAY,
                                  GL_TEXTURE_3D, GL_TEXTURE_2D_MULTISAMPLE});
        const GLenum format = values_.one_in(2) ? values_.pick<GLenum>({GL_RGBA8, GL_DEPTH24_STENCIL8})
                                                : values_.pick(tokens_InternalFormat);
        const auto levels = static_cast<GLsizei>(1 + values_.below(4)),
                   size = static_cast<GLsizei>(8 + values_.below(12));
        glBindTexture(target, texture);
        glTexStorage2D(target, levels, format, size, size);
        glTexStorage3D(target, levels, format, size, size, levels);
        glTexStorage2DMultisample(target, levels, format, size, size, GL_TRUE);
        glBindImageTexture(0, texture, 0, GL_FALSE, 0, GL_WRITE_ONLY, GL_RGBA8);
    }

    void attach() {
        GLuint framebuffer = 1 + values_.below(3);
        if (!glIsFramebuffer(framebuffer))
            glGenFramebuffers(1, &framebuffer);
        glBindFramebuffer(values_.pick(tokens_FramebufferTarget), values_.one_in(3) ? 0 : framebuffer);
        const GLenum point = values_.pick<GLenum>(
            {GL_COLOR_ATTACHMENT0, GL_COLOR_ATTACHMENT0, GL_COLOR_ATTACHMENT1, GL_DEPTH_STENCIL_ATTACHMENT});
        const GLuint texture = values_.below(9);
        glFramebufferTexture2D(GL_FRAMEBUFFER, point, GL_TEXTURE_2D, texture, 0);
        glFramebufferTexture(GL_FRAMEBUFFER, point, texture, 0);
    }

    void use_program(size_t index, const std::vector<std::pair<GLenum, std::string>>& shaders) {
        GLuint& program = programs_[index];
        if (!glIsProgram(program)) {
            program = glCreateProgram();
            for (const auto& [stage, text] : shaders) {
                const char* header = api_ == es ? "#version 310 es\nprecision highp float;"
                                                : "#version 330\n#extension all : warn\n";
                const GLuint shader = glCreateShader(stage);
                glShaderSource(shader, 2, std::array{header, text.c_str()}.data(), nullptr);
                glCompileShader(shader);
                glAttachShader(program, shader);
            }
            glTransformFeedbackVaryings(program, 1, std::array{"gl_Position"}.data(), GL_INTERLEAVED_ATTRIBS);
            glLinkProgram(program);
        }
        glUseProgram(program);
    }

    // Returns the kind of primitive that suits the program.
    GLenum choose_program() {
        const size_t index = values_.below(std::size(fragment_texts) + 3);
        if (index == std::size(fragment_texts) + 2 && api_ != es) {
            use_program(index, {{GL_VERTEX_SHADER, vertex_text},
                                {GL_TESS_CONTROL_SHADER, control_text},
                                {GL_TESS_EVALUATION_SHADER, evaluation_text}});
            return GL_PATCHES;
        }
        if (index < std::size(fragment_texts))
            use_program(index, {{GL_VERTEX_SHADER, vertex_text},
                                {GL_FRAGMENT_SHADER,
                                 std::string("in vec4 shade; out vec4 color;") + fragment_texts[index]}});
        else if (values_.one_in(2) && api_ != es)
            use_program(index, {{GL_VERTEX_SHADER, vertex_text}, {GL_GEOMETRY_SHADER, geometry_text}});
        else if (api_ == compatibility)
            glUseProgram(0);
        return GL_TRIANGLES;
    }

    void draw() {
        const GLenum suited = choose_program();
        if (values_.one_in(2)) {
            GLuint array = 0;
            glGenVertexArrays(1, &array);
            glBindVertexArray(array);
            define_buffer(GL_ELEMENT_ARRAY_BUFFER, values_.input<GLushort>());
            define_buffer(GL_ARRAY_BUFFER, values_.input<GLfloat>());
            glVertexAttribPointer(0, 2, GL_FLOAT, GL_FALSE, 0, nullptr);
            glEnableVertexAttribArray(0);
            glBindFramebuffer(GL_FRAMEBUFFER, values_.below(2));
        }
        const GLenum mode = values_.one_in(2) ? suited : values_.pick(tokens_PrimitiveType);
        const std::array<GLuint, 64> command = {values_.below(12), values_.below(3), values_.below(200),
                                                values_.below(40)};
        const unsigned kind = values_.below(4);
        const GLuint commands = kind == 0 ? define_buffer(GL_DRAW_INDIRECT_BUFFER, command.data()) : 0;
        glGetError();
        if (kind == 0)
            values_.one_in(2) ? glDrawArraysIndirect(mode, nullptr)
                              : glDrawElementsIndirect(mode, GL_UNSIGNED_SHORT, nullptr);
        else if (kind == 1)
            glDrawElementsInstanced(mode, 12, values_.pick(tokens_DrawElementsType), nullptr, 2);
        else
            glDrawArrays(mode, 0, 9);
        draws_ += glGetError() == GL_NO_ERROR;
        glDeleteBuffers(1, &commands);
    }

    void dispatch() {
        use_program(programs_.size() - 1, {{GL_COMPUTE_SHADER, compute_text}});
        glDispatchCompute(2, 1, 1);
        glMemoryBarrier(GL_ALL_BARRIER_BITS);
        choose_program();
    }

    Values values_;
    const Api api_;
    const bool is_traced_ = secure_getenv("TEPUI_TEST_TRACE") != nullptr;
    std::array<GLuint, std::size(fragment_texts) + 4> programs_ = {};
    unsigned draws_ = 0;
};

TEST(RandomCalls, NeverCrashOrLoseTheContext) {
    constexpr unsigned calls_a_context = 4000;
    EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, nullptr, nullptr);
    ASSERT_TRUE(eglInitialize(display, nullptr, nullptr));
    ASSERT_STREQ(eglQueryString(display, EGL_VENDOR), "Tepui");
    const EGLint wanted[] = {EGL_SURFACE_TYPE, EGL_PBUFFER_BIT, EGL_ALPHA_SIZE, 8, EGL_STENCIL_SIZE, 8,
                             EGL_NONE};
    const EGLint extent[] = {EGL_WIDTH, 20, EGL_HEIGHT, 20, EGL_NONE};
    EGLConfig config = nullptr;
    EGLint count = 0;
    eglChooseConfig(display, wanted, &config, 1, &count);
    EGLSurface surface = eglCreatePbufferSurface(display, config, extent);

    const unsigned first = number_from("TEPUI_TEST_SEED", 0),
                   end = first + amount(1'000'000 / calls_a_context);
    unsigned draws = 0;
    for (unsigned seed = first; seed < end; ++seed) {
        std::printf("Seed %u\n", seed);
        std::fflush(stdout);
        const Api api = std::array{es, core, compatibility}[seed % 3];
        eglBindAPI(api == es ? EGL_OPENGL_ES_API : EGL_OPENGL_API);
        const EGLint version[] = {EGL_CONTEXT_MAJOR_VERSION, 3, EGL_CONTEXT_MINOR_VERSION,
                                  api == core ? 3 : 0, EGL_NONE};
        EGLContext context = eglCreateContext(display, config, EGL_NO_CONTEXT, version);
        ASSERT_TRUE(eglMakeCurrent(display, surface, surface, context));
        Session session(seed, api);
        draws += session.run(calls_a_context);
        eglWaitClient();
        EXPECT_TRUE(eglSwapBuffers(display, surface));
        eglReleaseThread();
        eglDestroyContext(display, context);
    }
    std::printf("%u draws were accepted\n", draws);
    EXPECT_GT(draws, end - first);
    eglTerminate(display);
}

} // namespace
} // namespace tepui::test
