// glPixelStorei and its queries.
#include "gl/context.hpp"
#include "gl/hooks.hpp"
#include "gl/pixel/transfer.hpp"
#include <cmath>

namespace tepui::gl {
namespace {

GLint* pixel_store_value(PixelState& state, GLenum pname) {
    switch (pname) {
    case GL_PACK_ALIGNMENT: return &state.pack.alignment;
    case GL_PACK_ROW_LENGTH: return &state.pack.row_length;
    case GL_PACK_SKIP_PIXELS: return &state.pack.skip_pixels;
    case GL_PACK_SKIP_ROWS: return &state.pack.skip_rows;
    case GL_UNPACK_ALIGNMENT: return &state.unpack.alignment;
    case GL_UNPACK_ROW_LENGTH: return &state.unpack.row_length;
    case GL_UNPACK_IMAGE_HEIGHT: return &state.unpack.image_height;
    case GL_UNPACK_SKIP_PIXELS: return &state.unpack.skip_pixels;
    case GL_UNPACK_SKIP_ROWS: return &state.unpack.skip_rows;
    case GL_UNPACK_SKIP_IMAGES: return &state.unpack.skip_images;
    case GL_PACK_IMAGE_HEIGHT: return &state.pack.image_height;
    case GL_PACK_SKIP_IMAGES: return &state.pack.skip_images;
    case GL_PACK_SWAP_BYTES: return &state.pack.swaps_bytes;
    case GL_PACK_LSB_FIRST: return &state.pack.lsb_first;
    case GL_UNPACK_SWAP_BYTES: return &state.unpack.swaps_bytes;
    case GL_UNPACK_LSB_FIRST: return &state.unpack.lsb_first;
    default: return nullptr;
    }
}

bool is_pixel_switch(GLenum pname) {
    return pname == GL_PACK_SWAP_BYTES || pname == GL_PACK_LSB_FIRST || pname == GL_UNPACK_SWAP_BYTES ||
           pname == GL_UNPACK_LSB_FIRST;
}

} // namespace

void api::PixelStorei(Context& ctx, GLenum pname, GLint param) {
    GLint* value = pixel_store_value(ctx.pixel, pname);
    if (!value || !ctx.knows(pname))
        return ctx.error(GL_INVALID_ENUM, "invalid pixel store parameter");
    if (is_pixel_switch(pname))
        param = param != 0;
    if (param < 0)
        return ctx.error(GL_INVALID_VALUE, "the value is negative");
    const bool is_alignment = pname == GL_PACK_ALIGNMENT || pname == GL_UNPACK_ALIGNMENT;
    if (is_alignment && (param > 8 || !std::has_single_bit(static_cast<unsigned>(param))))
        return ctx.error(GL_INVALID_VALUE, "the alignment must be 1, 2, 4 or 8");
    *value = param;
}

void api::PixelStoref(Context& ctx, GLenum pname, GLfloat param) {
    PixelStorei(ctx, pname,
                is_pixel_switch(pname) ? param != 0
                                       : static_cast<GLint>(std::lround(std::clamp(param, -1.0F, 0x1p30F))));
}

bool get_pixel_state(Context& ctx, GLenum pname, StateWriter& out) {
    const GLint* value = pixel_store_value(ctx.pixel, pname);
    return value ? out(*value) : get_transfer_state(ctx, pname, out);
}

} // namespace tepui::gl
