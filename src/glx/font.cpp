// glXUseXFont: the server draws each glyph, and its bits become a display list.
#include "gl/api/dispatch.hpp"
#include "gl/legacy/list.hpp"
#include "glx/api.hpp"

namespace tepui::glx {
namespace {

// Bottom row first, with the first pixel of each in the highest bit.
std::vector<GLubyte> glyph_bits(::Display* display, Font font, const XChar2b& code,
                                const XCharStruct& metrics) {
    const int width = metrics.rbearing - metrics.lbearing, height = metrics.ascent + metrics.descent;
    if (width <= 0 || height <= 0)
        return {};
    const Pixmap pixmap = XCreatePixmap(display, DefaultRootWindow(display), width, height, 1);
    XGCValues values = {.font = font};
    GC pen = XCreateGC(display, pixmap, GCFont, &values);
    XFillRectangle(display, pixmap, pen, 0, 0, width, height);
    XSetForeground(display, pen, 1);
    XDrawString16(display, pixmap, pen, -metrics.lbearing, metrics.ascent, &code, 1);
    const size_t stride = (width + 7) / 8;
    std::vector<GLubyte> bits(stride * height);
    if (XImage* image = XGetImage(display, pixmap, 0, 0, width, height, 1, XYPixmap)) {
        for (int i = 0; i < width * height; ++i)
            bits[(height - 1 - i / width) * stride + i % width / 8] |= XGetPixel(image, i % width, i / width)
                                                                       << (7 - i % width % 8);
        XDestroyImage(image);
    }
    XFreeGC(display, pen);
    XFreePixmap(display, pixmap);
    return bits;
}

} // namespace

void use_x_font(Font font, int first, int count, int list_base) {
    Screen* screen = current_screen();
    gl::Context* ctx = gl::current_context;
    XFontStruct* info =
        screen && ctx && ctx->is_compatibility() ? XQueryFont(screen->display, font) : nullptr;
    if (!info)
        return;
    const Replaced<gl::PixelStore> store(ctx->pixel.unpack, {.alignment = 1});
    const Replaced<Ref<gl::Buffer>> buffer(ctx->buffers.pixel_unpack, nullptr);
    for (int i = 0; i < count; ++i) {
        const XChar2b code = {static_cast<uint8_t>((first + i) >> 8), static_cast<uint8_t>(first + i)};
        int direction = 0, ascent = 0, descent = 0;
        XCharStruct metrics = {};
        XTextExtents16(info, &code, 1, &direction, &ascent, &descent, &metrics);
        const std::vector<GLubyte> bits = glyph_bits(screen->display, font, code, metrics);
        reinterpret_cast<decltype(&glNewList)>(gl::get_proc_address("glNewList"))(list_base + i, GL_COMPILE);
        reinterpret_cast<decltype(&glBitmap)>(gl::get_proc_address("glBitmap"))(
            bits.empty() ? 0 : metrics.rbearing - metrics.lbearing,
            bits.empty() ? 0 : metrics.ascent + metrics.descent, static_cast<float>(-metrics.lbearing),
            metrics.descent, metrics.width, 0, bits.data());
        gl::get_proc_address("glEndList")();
    }
    XFreeFontInfo(nullptr, info, 1);
}

} // namespace tepui::glx
