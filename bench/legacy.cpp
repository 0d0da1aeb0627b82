// The CPU cost of the compatibility profile's own ways of drawing.
#include "scene.hpp"

namespace tepui::bench {
namespace {

constexpr GLenum quads = 0x7, quad_strip = 0x8, compile = 0x1300, lighting = 0xb50, light0 = 0x4000,
                 diffuse = 0x1201;

// Those that cases call often.
struct Functions {
    void draw_quads(unsigned count) const {
        begin(quads);
        for (unsigned corner = 0; corner < 4 * count; ++corner) {
            color(0, 1, static_cast<float>(corner));
            normal(0, 0, 1);
            vertex(corner % 4 == 1 || corner % 4 == 2 ? -0.99F : -1, corner % 4 >= 2 ? -0.99F : -1);
        }
        end();
    }

    void draw_strips(GLenum mode, unsigned count) const {
        for (unsigned strip = 0; strip < count; ++strip) {
            begin(mode);
            for (unsigned corner = 0; corner < 4; ++corner)
                vertex(corner >= 2 ? -0.99F : -1, corner % 2 == 0 ? -0.99F : -1);
            end();
        }
    }

    void draw_with_materials() const {
        begin(quads);
        for (unsigned corner = 0; corner < 400; ++corner) {
            const std::array<float, 4> shade = {0, 1, static_cast<float>(corner), 1};
            material(GL_FRONT, diffuse, shade.data());
            vertex(-1, -1);
        }
        end();
    }

    // Into list one.
    template <class Draw>
    void record(Draw draw) const {
        new_list(1, compile);
        draw();
        end_list();
    }

    void (*begin)(GLenum) = function<GLenum>("glBegin");
    void (*end)() = function<>("glEnd");
    void (*color)(float, float, float) = function<float, float, float>("glColor3f");
    void (*normal)(float, float, float) = function<float, float, float>("glNormal3f");
    void (*coords)(float, float) = function<float, float>("glTexCoord2f");
    void (*vertex)(float, float) = function<float, float>("glVertex2f");
    void (*material)(GLenum, GLenum, const float*) = function<GLenum, GLenum, const float*>("glMaterialfv");
    void (*new_list)(GLuint, GLenum) = function<GLuint, GLenum>("glNewList");
    void (*end_list)() = function<>("glEndList");
    void (*call_list)(GLuint) = function<GLuint>("glCallList");
    void (*push)() = function<>("glPushMatrix");
    void (*pop)() = function<>("glPopMatrix");
    void (*translate)(float, float, float) = function<float, float, float>("glTranslatef");
};

void light_up() {
    glEnable(lighting);
    glEnable(light0);
}

void run_immediate_mode(const Bench& bench, const Functions& gl) {
    for (const unsigned count : {1, 100}) {
        if (Scene s{bench, "immediate mode, " + std::to_string(4 * count) + " vertices", Style::legacy})
            s.time_calls(many / count, [&](unsigned) { gl.draw_quads(count); });
    }
    // As two-dimensional games draw: each quad has a texture and a place of its own.
    if (Scene s{bench, "immediate mode, a sprite", Style::legacy}) {
        const std::array textures = {bind_new_texture(GL_RGBA8, 16), bind_new_texture(GL_RGBA8, 16)};
        glEnable(GL_TEXTURE_2D);
        s.time_calls(many, [&](unsigned i) {
            glBindTexture(GL_TEXTURE_2D, textures[i % 2]);
            gl.push();
            gl.translate(0, 0, static_cast<float>(i) / 1000);
            gl.begin(quads);
            for (const auto& [x, y] : {std::pair(0.0F, 0.0F), {1, 0}, {1, 1}, {0, 1}}) {
                gl.coords(x, y);
                gl.vertex(x / 100 - 1, y / 100 - 1);
            }
            gl.end();
            gl.pop();
        });
    }
    if (Scene s{bench, "immediate mode, repeated settings", Style::legacy}) {
        const GLuint texture = bind_new_texture(GL_RGBA8, 16);
        s.time_calls(many, [&](unsigned) {
            glEnable(GL_TEXTURE_2D);
            glBindTexture(GL_TEXTURE_2D, texture);
            gl.draw_quads(1);
        });
    }
    if (Scene s{bench, "immediate mode, with materials", Style::legacy}) {
        light_up();
        s.time_calls(many / 100, [&](unsigned) { gl.draw_with_materials(); });
    }
}

void run_display_lists(const Bench& bench, const Functions& gl) {
    const auto call = [&](unsigned) { gl.call_list(1); };
    for (const unsigned count : {1, 100}) {
        if (Scene s{bench, "display list, " + std::to_string(4 * count) + " vertices", Style::legacy}) {
            gl.record([&] { gl.draw_quads(count); });
            light_up();
            s.time_calls(many, [&](unsigned i) {
                gl.push();
                gl.translate(0, 0, static_cast<float>(i) / 1000);
                gl.call_list(1);
                gl.pop();
            });
        }
    }
    if (Scene s{bench, "display list, with materials", Style::legacy}) {
        gl.record([&] { gl.draw_with_materials(); });
        light_up();
        s.time_calls(many, call);
    }
    if (Scene s{bench, "display list, 1000 strips", Style::legacy}) {
        gl.record([&] { gl.draw_strips(GL_TRIANGLE_STRIP, 1000); });
        s.time_calls(many / 10, call);
    }
    for (const GLenum faces : {GL_FRONT_AND_BACK, GL_FRONT}) {
        const bool culls = faces == GL_FRONT_AND_BACK;
        if (Scene s{bench, culls ? "display list, culled outlines" : "display list, faces of two modes",
                    Style::legacy}) {
            constexpr GLenum line = 0x1b01;
            gl.record([&] { gl.draw_strips(quad_strip, 100); });
            function<GLenum, GLenum>("glPolygonMode")(faces, line);
            (culls ? glEnable : glDisable)(GL_CULL_FACE);
            s.time_calls(many / 10, call);
        }
    }
    if (Scene s{bench, "recording a list, 400 vertices", Style::legacy})
        s.time_calls(many / 100, [&](unsigned) {
            gl.record([&] { gl.draw_quads(100); });
            gl.call_list(1);
        });
    if (Scene s{bench, "fixed-function state", Style::legacy}) {
        gl.record([&] { gl.draw_quads(1); });
        glEnable(light0);
        s.time_calls(many, [&](unsigned i) {
            (i % 2 == 0 ? glEnable : glDisable)(lighting);
            gl.call_list(1);
        });
    }
}

void run_other_ways(const Bench& bench, const Functions& gl) {
    if (Scene s{bench, "quads from a buffer", Style::legacy}) {
        bind_new_buffer(GL_ARRAY_BUFFER, size_t{4000} * 8, s.bytes);
        glVertexAttribPointer(0, 2, GL_FLOAT, GL_FALSE, 0, nullptr);
        glEnableVertexAttribArray(0);
        s.time_calls(many, [](unsigned) { glDrawArrays(quads, 0, 4000); });
    }
    if (Scene s{bench, "pushing all attributes", Style::legacy}) {
        const auto push = function<GLbitfield>("glPushAttrib");
        const auto pop = function<>("glPopAttrib");
        gl.record([&] { gl.draw_quads(1); });
        s.time_calls(many, [&](unsigned) {
            push(~0U);
            glEnable(GL_BLEND);
            gl.call_list(1);
            pop();
        });
    }
    if (Scene s{bench, "a line of bitmap text", Style::legacy}) {
        const auto place = function<float, float>("glRasterPos2f");
        const auto bitmap =
            function<GLsizei, GLsizei, float, float, float, float, const GLubyte*>("glBitmap");
        s.time_calls(many / 100, [&](unsigned) {
            place(-1, -1);
            for (unsigned letter = 0; letter < 40; ++letter)
                bitmap(8, 13, 0, 0, 1, 0, s.bytes);
        });
    }
    if (Scene s{bench, "selecting among 100 lists", Style::legacy}) {
        constexpr GLenum render = 0x1c00, select = 0x1c02;
        const auto render_mode = function<GLenum>("glRenderMode");
        const auto load_name = function<GLuint>("glLoadName");
        std::array<GLuint, 400> hits = {};
        function<GLsizei, GLuint*>("glSelectBuffer")(hits.size(), hits.data());
        gl.record([&] { gl.draw_quads(6); });
        s.time_calls(1, [&](unsigned) {
            render_mode(select);
            function<GLuint>("glPushName")(0);
            for (GLuint name = 0; name < 100; ++name) {
                load_name(name);
                gl.call_list(1);
            }
            render_mode(render);
        });
    }
}

} // namespace

void run_legacy_cases(const Bench& bench) {
    const Functions gl;
    run_immediate_mode(bench, gl);
    run_display_lists(bench, gl);
    run_other_ways(bench, gl);
}

} // namespace tepui::bench
