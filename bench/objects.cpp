// The CPU cost of queries, and of making and deleting objects and contexts.
#include "scene.hpp"

namespace tepui::bench {
namespace {

void run_queries(const Bench& bench) {
    if (Scene s{bench, "occlusion query"}) {
        std::array<GLuint, 100> queries = {};
        glGenQueries(queries.size(), queries.data());
        s.time_calls(queries.size(), [&](unsigned i) {
            glBeginQuery(GL_ANY_SAMPLES_PASSED, queries[i]);
            draw_triangle();
            glEndQuery(GL_ANY_SAMPLES_PASSED);
        });
    }
    if (Scene s{bench, "fence"}) {
        s.time_draws(20, [](unsigned) {
            GLsync sync = glFenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0);
            glClientWaitSync(sync, GL_SYNC_FLUSH_COMMANDS_BIT, 1'000'000'000);
            glDeleteSync(sync);
        });
    }
    if (Scene s{bench, "glGet"}) {
        constexpr GLenum names[] = {GL_CURRENT_PROGRAM, GL_VIEWPORT, GL_TEXTURE_BINDING_2D,
                                    GL_MAX_TEXTURE_SIZE, GL_FRAMEBUFFER_BINDING};
        std::array<GLint, 4> values = {};
        s.time_calls(20000, [&](unsigned i) { glGetIntegerv(names[i % std::size(names)], values.data()); });
    }
    for (const unsigned count : {2, 100}) {
        if (Scene s{bench, "glGetUniformLocation, of " + std::to_string(count)}) {
            std::vector<std::string> names;
            std::string text = "#version 100\nattribute vec4 position;",
                        body = "void main() { gl_Position = position";
            for (unsigned i = 0; i < count; ++i) {
                names.push_back("material_term" + std::to_string(i));
                text += "uniform vec4 " + names[i] + ";";
                body += " + " + names[i];
            }
            const GLuint program = use_new_program(
                {text.append(body).append("; }"), "#version 100\nvoid main() { gl_FragColor = vec4(1); }"});
            s.time_calls(20000, [&](unsigned i) { glGetUniformLocation(program, names[i % count].c_str()); });
        }
    }
}

// The time of one object, of `count` that exist at once.
template <class Make>
void time_objects(const Bench& bench, const std::string& kind, Make make,
                  void (*remove)(GLsizei, const GLuint*)) {
    for (const unsigned count : {100, 1000}) {
        if (Scene s{bench, "one of " + std::to_string(count) + " " + kind}) {
            std::vector<GLuint> names(count);
            s.time_calls(count, [&](unsigned i) {
                remove(1, &names[i]);
                names[i] = make(s);
            });
        }
    }
}

void run_contexts(const Bench& bench) {
    if (Scene s{bench, "make a context"})
        s.time_calls(2,
                     [&](unsigned) { eglDestroyContext(eglGetCurrentDisplay(), new_context(bench.is_es)); });
    if (Scene s{bench, "MakeCurrent"}) {
        const std::array contexts = {new_context(bench.is_es), eglGetCurrentContext()};
        s.time_calls(100, [&](unsigned i) {
            eglMakeCurrent(eglGetCurrentDisplay(), EGL_NO_SURFACE, EGL_NO_SURFACE, contexts[i % 2]);
        });
    }
}

} // namespace

void run_object_cases(const Bench& bench) {
    run_queries(bench);
    time_objects(
        bench, "buffers", [](Scene& s) { return bind_new_buffer(GL_COPY_READ_BUFFER, 1024, s.bytes); },
        glDeleteBuffers);
    time_objects(
        bench, "textures",
        [](Scene& s) {
            const GLuint texture = bind_new_texture(GL_RGBA8, 16);
            glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, 16, 16, GL_RGBA, GL_UNSIGNED_BYTE, s.bytes);
            return texture;
        },
        glDeleteTextures);
    run_contexts(bench);
}

} // namespace tepui::bench
