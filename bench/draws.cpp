// The CPU cost of changes of state and of draws.
#include "scene.hpp"

namespace tepui::bench {
namespace {

constexpr GLintptr block_stride = 256;

// `each` is repeated for i from 0 to `count` - 1, with i in the place of each #.
std::string repeated(unsigned count, std::string_view each) {
    std::string text;
    for (unsigned i = 0; i < count; ++i) {
        for (const char letter : each)
            text += letter == '#' ? std::to_string(i) : std::string(1, letter);
    }
    return text;
}

GLuint use_sum(unsigned count, std::string_view declaration, std::string_view term) {
    return use_new_program(
        {"#version 300 es\nin vec2 position; void main() { gl_Position = vec4(position, 0, 1); }",
         "#version 300 es\nprecision mediump float; out vec4 color;" + repeated(count, declaration) +
             "void main() { color = vec4(0, 1, 0, 1)" + repeated(count, term) + "; }"});
}

void time_blocks(Scene& s, unsigned count) {
    const GLuint program = use_sum(count, "uniform Block# { vec4 tint#; };", " + tint#");
    const std::vector<GLubyte> zeros(24 * block_stride);
    const GLuint buffer = bind_new_buffer(GL_UNIFORM_BUFFER, zeros.size(), zeros.data());
    for (unsigned block = 0; block < count; ++block)
        glUniformBlockBinding(program, block, block);
    s.time_draws(many, [&](unsigned i) {
        for (unsigned block = 0; block < count; ++block)
            glBindBufferRange(GL_UNIFORM_BUFFER, block, buffer, (block + i % 16) * block_stride, 16);
    });
}

void run_single_changes(const Bench& bench) {
    if (Scene s{bench, "none"})
        s.time_draws(many, [](unsigned) {});
    if (Scene s{bench, "uniform"})
        s.time_draws(many, [&](unsigned i) { glUniform4f(s.tint, static_cast<float>(i), 0, 0, 0); });
    // These two may call for other shaders in the compatibility profile.
    for (const Style style : {Style::usual, Style::desktop}) {
        const std::string suffix = style == Style::desktop ? ", desktop" : "";
        if (Scene s{bench, "texture" + suffix, style})
            s.time_draws(many, [&](unsigned i) { glBindTexture(GL_TEXTURE_2D, s.textures[i % 2]); });
        if (Scene s{bench, "program" + suffix, style})
            s.time_draws(many, [&](unsigned i) { glUseProgram(s.programs[i % 2]); });
    }
    if (Scene s{bench, "block range"})
        time_blocks(s, 1);
    if (Scene s{bench, "vertex array"})
        s.time_draws(many, [&](unsigned i) { glBindVertexArray(s.arrays[i % 2]); });
    if (Scene s{bench, "blend"}) {
        glEnable(GL_BLEND);
        s.time_draws(many,
                     [](unsigned i) { glBlendFunc(GL_ONE, i % 2 == 0 ? GL_ONE : GL_ONE_MINUS_SRC_ALPHA); });
    }
    if (Scene s{bench, "orphan a buffer"})
        s.time_draws(many, [](unsigned) {
            glBufferData(GL_ARRAY_BUFFER, sizeof triangle, triangle.data(), GL_STREAM_DRAW);
        });
}

void run_wide_changes(const Bench& bench) {
    if (Scene s{bench, "ten times the draws"})
        s.time_draws(10 * many, [&](unsigned i) { glUniform4f(s.tint, static_cast<float>(i), 0, 0, 0); });
    if (Scene s{bench, "8 textures"}) {
        const GLuint program = use_sum(8, "uniform sampler2D image#;", " + texture(image#, vec2(0))");
        std::array<GLuint, 64> textures = {};
        for (GLuint& texture : textures)
            texture = bind_new_texture(GL_RGBA8, 16);
        for (int unit = 0; unit < 8; ++unit)
            glUniform1i(glGetUniformLocation(program, ("image" + std::to_string(unit)).c_str()), unit);
        s.time_draws(many, [&](unsigned i) {
            for (unsigned unit = 0; unit < 8; ++unit) {
                glActiveTexture(GL_TEXTURE0 + unit);
                glBindTexture(GL_TEXTURE_2D, textures[(8 * i + unit) % textures.size()]);
            }
        });
    }
    if (Scene s{bench, "16 uniforms"}) {
        use_sum(16, "uniform vec4 tint#;", " + tint#");
        s.time_draws(many, [](unsigned i) {
            for (GLint location = 0; location < 16; ++location)
                glUniform4f(location, static_cast<float>(i), 0, 0, 0);
        });
    }
    if (Scene s{bench, "8 block ranges"})
        time_blocks(s, 8);
    if (Scene s{bench, "scissor"}) {
        glEnable(GL_SCISSOR_TEST);
        s.time_draws(many, [](unsigned i) { glScissor(0, 0, static_cast<GLsizei>(8 + i % 8), 8); });
    }
    if (Scene s{bench, "framebuffer"}) {
        const std::array framebuffers = {s.framebuffer, bind_new_framebuffer(GL_RGBA8, target_size)};
        s.time_draws(100, [&](unsigned i) { glBindFramebuffer(GL_FRAMEBUFFER, framebuffers[i % 2]); });
    }
}

void run_kinds_of_draw(const Bench& bench) {
    if (Scene s{bench, "instanced"})
        s.time_calls(
            many, [](unsigned) { glDrawElementsInstanced(GL_TRIANGLES, 3, GL_UNSIGNED_SHORT, nullptr, 4); });
    if (Scene s{bench, "indirect"}) {
        bind_new_buffer(GL_DRAW_INDIRECT_BUFFER, 16, std::array<GLuint, 4>{3, 1}.data());
        s.time_calls(many, [](unsigned) { glDrawArraysIndirect(GL_TRIANGLES, nullptr); });
    }
    if (Scene s{bench, "multi-draw of 16"}) {
        const auto multi_draw =
            function<GLenum, const GLint*, const GLsizei*, GLsizei>("glMultiDrawArraysEXT");
        const std::vector<GLint> firsts(16), counts(16, 3);
        s.time_calls(many, [&](unsigned) { multi_draw(GL_TRIANGLES, firsts.data(), counts.data(), 16); });
    }
    if (Scene s{bench, "multi-draw of 16, indexed", Style::desktop}) {
        const auto multi_draw =
            function<GLenum, const GLsizei*, GLenum, const void* const*, GLsizei>("glMultiDrawElements");
        const std::vector<GLsizei> counts(16, 3);
        const std::vector<const void*> offsets(16);
        s.time_calls(many, [&](unsigned) {
            multi_draw(GL_TRIANGLES, counts.data(), GL_UNSIGNED_SHORT, offsets.data(), 16);
        });
    }
    if (Scene s{bench, "an array of three shorts"}) {
        bind_new_buffer(GL_ARRAY_BUFFER, size_t{3000} * 6, s.bytes);
        glVertexAttribPointer(0, 3, GL_SHORT, GL_FALSE, 0, nullptr);
        s.time_calls(many, [](unsigned) { glDrawArrays(GL_TRIANGLES, 0, 3000); });
    }
    for (const GLsizei count : {3, 30000}) {
        if (Scene s{bench, "client arrays, " + std::to_string(count) + " indices"}) {
            const std::vector<GLushort> indices(count);
            glBindVertexArray(0);
            glBindBuffer(GL_ARRAY_BUFFER, 0);
            glVertexAttribPointer(0, 2, GL_FLOAT, GL_FALSE, 0, s.bytes);
            glEnableVertexAttribArray(0);
            s.time_calls(count == 3 ? many : 20, [&](unsigned) {
                glDrawElements(GL_TRIANGLES, count, GL_UNSIGNED_SHORT, indices.data());
            });
        }
    }
    if (Scene s{bench, "compute"}) {
        use_new_program({.compute = "#version 310 es\nlayout(local_size_x = 1) in; layout(location = 0) "
                                    "uniform uint n; buffer B { uint word; }; void main() { word = n; }"});
        glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 0, bind_new_buffer(GL_SHADER_STORAGE_BUFFER, 16, s.bytes));
        s.time_calls(many, [](unsigned i) {
            glUniform1ui(0, i);
            glDispatchCompute(1, 1, 1);
        });
    }
}

} // namespace

void run_draw_cases(const Bench& bench) {
    run_single_changes(bench);
    run_wide_changes(bench);
    run_kinds_of_draw(bench);
    run_legacy_cases(bench);
}

} // namespace tepui::bench
