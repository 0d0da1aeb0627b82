// The CPU cost of moving buffers and pixels, each at a small and a large size.
#include "scene.hpp"

#include <GLES2/gl2ext.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <random>

namespace tepui::bench {
namespace {

struct Layout {
    const char* name;
    GLenum stored, format, type;
    Style style = Style::usual;
};

constexpr GLenum bgr = 0x80e0;

// All but the first of each list must be converted.
constexpr Layout uploads[] = {
    {"RGBA8", GL_RGBA8, GL_RGBA, GL_UNSIGNED_BYTE},
    {"RGB8", GL_RGB8, GL_RGB, GL_UNSIGNED_BYTE},
    {"BGR8", GL_RGB8, bgr, GL_UNSIGNED_BYTE, Style::desktop},
    {"floats as halves", GL_RGBA16F, GL_RGBA, GL_FLOAT},
    {"RGB floats as halves", GL_RGB16F, GL_RGB, GL_FLOAT},
    {"RGBA16 as RGBA8", GL_RGBA8, GL_RGBA, GL_UNSIGNED_SHORT, Style::desktop},
    {"RGBA8 as DXT5", GL_COMPRESSED_RGBA_S3TC_DXT5_EXT, GL_RGBA, GL_UNSIGNED_BYTE, Style::desktop}};
constexpr Layout read_backs[] = {
    {"RGBA8", GL_RGBA8, GL_RGBA, GL_UNSIGNED_BYTE},
    {"BGRA8", GL_RGBA8, GL_BGRA_EXT, GL_UNSIGNED_BYTE},
    {"BGR8", GL_RGBA8, bgr, GL_UNSIGNED_BYTE, Style::desktop},
    {"RGBA8 as floats", GL_RGBA8, GL_RGBA, GL_FLOAT, Style::desktop},
    {"RGB565 as RGBA8", GL_RGB565, GL_RGBA, GL_UNSIGNED_BYTE},
    {"halves as floats", GL_RGBA16F, GL_RGBA, GL_FLOAT},
    {"integers", GL_RGBA8UI, GL_RGBA_INTEGER, GL_UNSIGNED_INT},
    {"depth", GL_DEPTH24_STENCIL8, GL_DEPTH_COMPONENT, GL_FLOAT, Style::desktop},
    {"depth and stencil", GL_DEPTH24_STENCIL8, GL_DEPTH_STENCIL, GL_UNSIGNED_INT_24_8, Style::desktop}};

void run_buffers(const Bench& bench, GLsizeiptr size, unsigned count) {
    const std::string bytes = ", " + std::to_string(size) + " bytes";
    if (Scene s{bench, "stream by orphaning" + bytes})
        s.time_draws(count, [&](unsigned) { glBufferData(GL_ARRAY_BUFFER, size, s.bytes, GL_STREAM_DRAW); });
    if (Scene s{bench, "stream by sub-data" + bytes}) {
        glBufferData(GL_ARRAY_BUFFER, 4 * size, s.bytes, GL_DYNAMIC_DRAW);
        s.time_draws(count, [&](unsigned) { glBufferSubData(GL_ARRAY_BUFFER, 0, size, s.bytes); });
    }
    if (Scene s{bench, "stream by mapping" + bytes}) {
        glBufferData(GL_ARRAY_BUFFER, size, nullptr, GL_STREAM_DRAW);
        s.time_draws(count, [&](unsigned) {
            std::memcpy(
                glMapBufferRange(GL_ARRAY_BUFFER, 0, size, GL_MAP_WRITE_BIT | GL_MAP_INVALIDATE_BUFFER_BIT),
                s.bytes, size);
            glUnmapBuffer(GL_ARRAY_BUFFER);
        });
    }
    if (Scene s{bench, "stream by persistent map" + bytes}) {
        constexpr GLbitfield flags = GL_MAP_WRITE_BIT | GL_MAP_PERSISTENT_BIT_EXT | GL_MAP_COHERENT_BIT_EXT;
        function<GLenum, GLsizeiptr, const void*, GLbitfield>("glBufferStorageEXT")(
            GL_ARRAY_BUFFER, size * count, nullptr, flags);
        auto* mapped = static_cast<GLubyte*>(glMapBufferRange(GL_ARRAY_BUFFER, 0, size * count, flags));
        s.time_draws(count, [&](unsigned i) {
            std::memcpy(mapped + size * i, s.bytes, size);
            glVertexAttribPointer(0, 2, GL_FLOAT, GL_FALSE, 0,
                                  std::bit_cast<const void*>(size * static_cast<GLsizeiptr>(i)));
        });
    }
}

void run_pixels(const Bench& bench, int size, unsigned count) {
    const std::string square = ", " + std::to_string(size) + " square";
    for (const Layout& layout : uploads) {
        if (Scene s{bench, "upload " + (layout.name + square), layout.style}) {
            bind_new_texture(layout.stored, size);
            // A compressor may take a short cut for flat colour.
            std::generate_n(s.bytes + 64, 4 * size * size,
                            [random = std::minstd_rand()]() mutable { return 48 + random() % 16; });
            s.time_draws(count, [&](unsigned) {
                glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, size, size, layout.format, layout.type, s.bytes);
            });
        }
    }
    if (Scene s{bench, "upload ETC2" + square}) {
        bind_new_texture(GL_COMPRESSED_RGB8_ETC2, size);
        s.time_draws(count, [&](unsigned) {
            glCompressedTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, size, size, GL_COMPRESSED_RGB8_ETC2,
                                      size * size / 2, s.bytes);
        });
    }
    for (const Layout& layout : read_backs) {
        if (Scene s{bench, "read back " + (layout.name + square), layout.style}) {
            bind_new_framebuffer(layout.stored, size);
            s.time_calls(count, [&](unsigned) {
                draw_triangle();
                glReadPixels(0, 0, size, size, layout.format, layout.type, s.bytes + 64);
            });
        }
    }
    if (Scene s{bench, "read back BGRA8 to a buffer" + square}) {
        bind_new_framebuffer(GL_RGB8, size);
        bind_new_buffer(GL_PIXEL_PACK_BUFFER, size_t{4} * size * size, nullptr, GL_STREAM_READ);
        s.time_calls(count, [&](unsigned) {
            draw_triangle();
            glReadPixels(0, 0, size, size, GL_BGRA_EXT, GL_UNSIGNED_BYTE, nullptr);
        });
    }
    if (Scene s{bench, "mipmaps" + square}) {
        bind_new_texture(GL_RGBA8, size, std::bit_width(static_cast<unsigned>(size)));
        s.time_draws(count, [](unsigned) { glGenerateMipmap(GL_TEXTURE_2D); });
    }
    if (Scene s{bench, "clear" + square}) {
        bind_new_framebuffer(GL_RGBA8, size);
        s.time_calls(count, [](unsigned) {
            glClear(GL_COLOR_BUFFER_BIT);
            draw_triangle();
        });
    }
    if (Scene s{bench, "blit" + square}) {
        bind_new_framebuffer(GL_RGBA8, size);
        glBindFramebuffer(GL_READ_FRAMEBUFFER, s.framebuffer);
        s.time_calls(count, [&](unsigned) {
            glBlitFramebuffer(0, 0, target_size, target_size, 0, 0, size, size, GL_COLOR_BUFFER_BIT,
                              GL_LINEAR);
        });
    }
}

} // namespace

void run_transfer_cases(const Bench& bench) {
    run_buffers(bench, 256, 500);
    run_buffers(bench, 64 << 10, 20);
    run_pixels(bench, 16, 50);
    run_pixels(bench, 512, 2);
}

} // namespace tepui::bench
