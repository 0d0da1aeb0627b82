// glPixelTransfer, glPixelMap and glPixelZoom.
#include "format/convert.hpp"
#include "gl/api/arguments.hpp"
#include "gl/context.hpp"
#include "gl/pixel/transfer.hpp"
#include "gl/state/writer.hpp"

#include <cmath>
#include <cstring>

namespace tepui::gl {
namespace {

constexpr GLsizei max_map_size = 256;
constexpr unsigned depth_channel = 4;
// Counted from GL_PIXEL_MAP_I_TO_I.
constexpr unsigned stencil_map = 1, first_index_map = 2, first_color_map = 6;

float* transfer_value(TransferSettings& settings, GLenum pname) {
    constexpr GLenum16 scales[] = {GL_RED_SCALE, GL_GREEN_SCALE, GL_BLUE_SCALE, GL_ALPHA_SCALE,
                                   GL_DEPTH_SCALE};
    for (size_t i = 0; i < std::size(scales); ++i) {
        if (pname - scales[i] < 2) // each bias follows its scale
            return &(pname == scales[i] ? settings.scale : settings.bias)[i];
    }
    switch (pname) {
    case GL_INDEX_SHIFT: return &settings.index_shift;
    case GL_INDEX_OFFSET: return &settings.index_offset;
    case GL_MAP_COLOR: return &settings.maps_color;
    case GL_MAP_STENCIL: return &settings.maps_stencil;
    default: return nullptr;
    }
}

std::span<const float> map_values(const PixelState& state, unsigned map) {
    static constexpr float initial[] = {0};
    return state.maps[map].empty() ? initial : std::span<const float>(state.maps[map]);
}

int64_t shifted_index(const TransferSettings& settings, double index) {
    return std::llround(std::floor(std::ldexp(index, static_cast<int>(settings.index_shift))) +
                        settings.index_offset);
}

double look_up_index(const PixelState& state, unsigned map, int64_t index) {
    const std::span<const float> values = map_values(state, map);
    return values[index & (values.size() - 1)];
}

// Indices are taken as they are, and colours normalised.
pipe::Format map_format(unsigned map, GLenum type) {
    using enum pipe::Format;
    return type == GL_FLOAT          ? r32_sfloat
           : type == GL_UNSIGNED_INT ? r32_uint
           : map < first_index_map   ? r16_uint
                                     : r16_unorm;
}

double map_unit(unsigned map, GLenum type) {
    return type == GL_UNSIGNED_INT && map >= first_index_map ? UINT32_MAX : 1;
}

std::optional<unsigned> find_map(Context& ctx, GLenum token) {
    if (token - GL_PIXEL_MAP_I_TO_I >= ctx.pixel.maps.size())
        return ctx.fail(GL_INVALID_ENUM, "unknown map");
    return token - GL_PIXEL_MAP_I_TO_I;
}

void set_map(Context& ctx, GLenum token, GLsizei size, GLenum type, const void* data) {
    const std::optional<unsigned> map = find_map(ctx, token);
    if (!map)
        return;
    if (size < 1 || size > max_map_size || (*map < first_color_map && !std::has_single_bit<unsigned>(size)))
        return ctx.error(GL_INVALID_VALUE,
                         "the size is out of range, or a map of indices needs a power of two");
    const auto source = plain_source(ctx, map_format(*map, type), {size, 1}, data);
    if (!source || source->bytes == 0)
        return;
    const std::byte* bytes = bytes_of(ctx, *source);
    std::vector<float>& values = ctx.pixel.maps[*map] = std::vector<float>(size);
    for (float& value : values) {
        value = static_cast<float>(format::unpack(source->layout.bits, bytes)[0] / map_unit(*map, type));
        value = *map >= first_index_map ? clamp_to_unit(value) : value;
        bytes += source->layout.bits.block_bytes;
    }
}

void get_map(Context& ctx, GLenum token, GLsizei capacity, GLenum type, void* data) {
    const std::optional<unsigned> map = find_map(ctx, token);
    if (!map)
        return;
    const std::span<const float> values = map_values(ctx.pixel, *map);
    const auto to = plain_destination(ctx, map_format(*map, type), {static_cast<GLsizei>(values.size()), 1},
                                      std::max(capacity, 0), data);
    if (!to || to->bytes == 0)
        return;
    std::vector<std::byte> bytes(to->bytes);
    for (size_t i = 0; i < values.size(); ++i)
        format::pack(to->layout.bits, {values[i] * map_unit(*map, type)},
                     &bytes[i * to->layout.bits.block_bytes]);
    store_bytes(ctx, *to, 0, bytes);
}

} // namespace

bool changes_pixels(const Context& ctx, GLenum format) {
    const TransferSettings& settings = ctx.pixel.transfer;
    const auto scales = [&](unsigned i) { return settings.scale[i] != 1 || settings.bias[i] != 0; };
    if (!ctx.is_compatibility() || is_integer_format(format))
        return false;
    const bool changes_stencil =
        settings.index_shift != 0 || settings.index_offset != 0 || settings.maps_stencil != 0;
    switch (format) {
    case GL_COLOR_INDEX: return true;
    case GL_DEPTH_COMPONENT: return scales(depth_channel);
    case GL_STENCIL_INDEX: return changes_stencil;
    case GL_DEPTH_STENCIL: return scales(depth_channel) || changes_stencil;
    default: return settings.maps_color != 0 || scales(0) || scales(1) || scales(2) || scales(3);
    }
}

void apply_transfer(const PixelState& state, GLenum format, format::Texel& texel) {
    const TransferSettings& settings = state.transfer;
    if (format == GL_DEPTH_COMPONENT || format == GL_STENCIL_INDEX || format == GL_DEPTH_STENCIL) {
        const int64_t stencil = shifted_index(settings, texel[1]);
        texel[0] =
            std::clamp(texel[0] * settings.scale[depth_channel] + settings.bias[depth_channel], 0.0, 1.0);
        texel[1] = settings.maps_stencil != 0 ? look_up_index(state, stencil_map, stencil)
                                              : static_cast<double>(stencil & 0xff);
        return;
    }
    const int64_t index = format == GL_COLOR_INDEX ? shifted_index(settings, texel[0]) : 0;
    for (unsigned i = 0; i < texel.size(); ++i) {
        texel[i] = texel[i] * settings.scale[i] + settings.bias[i];
        if (const std::span<const float> map = map_values(state, first_color_map + i);
            format == GL_COLOR_INDEX)
            texel[i] = look_up_index(state, first_index_map + i, index);
        else if (settings.maps_color != 0)
            texel[i] = map[std::lround(clamp_to_unit(static_cast<float>(texel[i])) *
                                       static_cast<float>(map.size() - 1))];
    }
}

bool get_transfer_state(Context& ctx, GLenum pname, StateWriter& out) {
    if (const float* value = transfer_value(ctx.pixel.transfer, pname))
        return out(*value);
    if (pname == GL_ZOOM_X || pname == GL_ZOOM_Y)
        return out(ctx.pixel.transfer.zoom[pname - GL_ZOOM_X]);
    if (const unsigned map = pname - GL_PIXEL_MAP_I_TO_I_SIZE; map < ctx.pixel.maps.size())
        return out(map_values(ctx.pixel, map).size());
    return pname == GL_MAX_PIXEL_MAP_TABLE && out(max_map_size);
}

void api::PixelTransfer(Context& ctx, GLenum pname, Setting value) {
    float* setting = transfer_value(ctx.pixel.transfer, pname);
    if (!setting)
        return ctx.error(GL_INVALID_ENUM, "unknown parameter");
    *setting = pname == GL_MAP_COLOR || pname == GL_MAP_STENCIL ? static_cast<float>(value.real() != 0)
               : pname == GL_INDEX_SHIFT ? std::round(std::clamp(value.real(), -64.0F, 64.0F))
                                         : value.real();
}

void api::PixelZoom(Context& ctx, GLfloat xfactor, GLfloat yfactor) {
    ctx.pixel.transfer.zoom = {xfactor, yfactor};
}

void api::PixelMapfv(Context& ctx, GLenum map, GLsizei mapsize, const GLfloat* values) {
    set_map(ctx, map, mapsize, GL_FLOAT, values);
}

void api::GetPixelMapfv(Context& ctx, GLenum map, GLfloat* values) {
    get_map(ctx, map, INT32_MAX, GL_FLOAT, values);
}

void api::GetnPixelMapfv(Context& ctx, GLenum map, GLsizei bufSize, GLfloat* values) {
    get_map(ctx, map, bufSize, GL_FLOAT, values);
}

void api::PixelMapuiv(Context& ctx, GLenum map, GLsizei mapsize, const GLuint* values) {
    set_map(ctx, map, mapsize, GL_UNSIGNED_INT, values);
}

void api::GetPixelMapuiv(Context& ctx, GLenum map, GLuint* values) {
    get_map(ctx, map, INT32_MAX, GL_UNSIGNED_INT, values);
}

void api::GetnPixelMapuiv(Context& ctx, GLenum map, GLsizei bufSize, GLuint* values) {
    get_map(ctx, map, bufSize, GL_UNSIGNED_INT, values);
}

void api::PixelMapusv(Context& ctx, GLenum map, GLsizei mapsize, const GLushort* values) {
    set_map(ctx, map, mapsize, GL_UNSIGNED_SHORT, values);
}

void api::GetPixelMapusv(Context& ctx, GLenum map, GLushort* values) {
    get_map(ctx, map, INT32_MAX, GL_UNSIGNED_SHORT, values);
}

void api::GetnPixelMapusv(Context& ctx, GLenum map, GLsizei bufSize, GLushort* values) {
    get_map(ctx, map, bufSize, GL_UNSIGNED_SHORT, values);
}

} // namespace tepui::gl
