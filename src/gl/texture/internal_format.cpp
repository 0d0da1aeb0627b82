// The table of internal formats, and the search for a stand-in where a screen lacks a format.
#include "gl/texture/internal_format.hpp"

#include "format/decode.hpp"
#include "gl/context.hpp"

namespace tepui::gl {
namespace {

namespace format_rows {

using enum pipe::Format;
using Traits = Flags<FormatTrait, uint8_t>;

constexpr Traits plain;
constexpr Traits target = FormatTrait::renderable;
constexpr Traits bits = FormatTrait::reinterprets;
constexpr Traits image = FormatTrait::image;

constexpr GLenum16 u8 = GL_UNSIGNED_BYTE, s8 = GL_BYTE, u16 = GL_UNSIGNED_SHORT, s16 = GL_SHORT;
constexpr GLenum16 u32 = GL_UNSIGNED_INT, s32 = GL_INT, f16 = GL_HALF_FLOAT, f32 = GL_FLOAT;
constexpr GLenum16 u1010102 = GL_UNSIGNED_INT_2_10_10_10_REV;

// clang-format off
constexpr InternalFormat table[] = {
    {GL_RGBA8, GL_RGBA, r8g8b8a8_unorm, target | bits | image, {u8}, GL_RGBA},
    {GL_RGB8, GL_RGB, r8g8b8_unorm, target | bits, {u8, u1010102}, GL_RGB},
    {GL_RG8, GL_RG, r8g8_unorm, target | bits, {u8}, GL_RG},
    {GL_R8, GL_RED, r8_unorm, target | bits, {u8}, GL_RED},
    {GL_BGRA8_EXT, GL_BGRA_EXT, b8g8r8a8_unorm, target, {u8}, GL_BGRA_EXT},
    {GL_SRGB8_ALPHA8, GL_RGBA, r8g8b8a8_srgb, target | bits, {u8}, GL_SRGB_ALPHA_EXT},
    {GL_SRGB8, GL_RGB, r8g8b8_srgb, bits, {u8}, GL_SRGB_EXT},
    {GL_RGB565, GL_RGB, r5g6b5_unorm_pack16, target, {GL_UNSIGNED_SHORT_5_6_5, u8, u1010102}, GL_RGB},
    {GL_RGBA4, GL_RGBA, r4g4b4a4_unorm_pack16, target, {GL_UNSIGNED_SHORT_4_4_4_4, u8}, GL_RGBA},
    {GL_RGB5_A1, GL_RGBA, r5g5b5a1_unorm_pack16, target, {GL_UNSIGNED_SHORT_5_5_5_1, u8, u1010102}, GL_RGBA},
    {GL_RGB10_A2, GL_RGBA, a2b10g10r10_unorm_pack32, target | bits, {u1010102}, GL_RGBA},
    {GL_RGB10_EXT, GL_RGB, a2b10g10r10_unorm_pack32, plain, {u1010102}, GL_RGB},

    {GL_DEPTH_COMPONENT16, GL_DEPTH_COMPONENT, d16_unorm, target, {u16, u32}, GL_DEPTH_COMPONENT},
    {GL_DEPTH_COMPONENT24, GL_DEPTH_COMPONENT, x8_d24_unorm_pack32, target, {u32}, GL_DEPTH_COMPONENT},
    {GL_DEPTH_COMPONENT32F, GL_DEPTH_COMPONENT, d32_sfloat, target, {f32}},
    {GL_DEPTH24_STENCIL8, GL_DEPTH_STENCIL, d24_unorm_s8_uint, target, {GL_UNSIGNED_INT_24_8}, GL_DEPTH_STENCIL},
    {GL_DEPTH32F_STENCIL8, GL_DEPTH_STENCIL, d32_sfloat_s8_uint, target, {GL_FLOAT_32_UNSIGNED_INT_24_8_REV}},
    {GL_STENCIL_INDEX8, GL_STENCIL_INDEX, s8_uint, target, {u8}},

    {GL_ALPHA8_EXT, GL_ALPHA, r8_unorm, plain, {u8}, GL_ALPHA},
    {GL_ALPHA16F_EXT, GL_ALPHA, r16_sfloat, plain, {f16, f32}, GL_ALPHA},
    {GL_ALPHA32F_EXT, GL_ALPHA, r32_sfloat, plain, {f32}, GL_ALPHA},
    {GL_LUMINANCE8_EXT, GL_LUMINANCE, r8_unorm, plain, {u8}, GL_LUMINANCE},
    {GL_LUMINANCE16F_EXT, GL_LUMINANCE, r16_sfloat, plain, {f16, f32}, GL_LUMINANCE},
    {GL_LUMINANCE32F_EXT, GL_LUMINANCE, r32_sfloat, plain, {f32}, GL_LUMINANCE},
    {GL_LUMINANCE8_ALPHA8_EXT, GL_LUMINANCE_ALPHA, r8g8_unorm, plain, {u8}, GL_LUMINANCE_ALPHA},
    {GL_LUMINANCE4_ALPHA4_OES, GL_LUMINANCE_ALPHA, r8g8_unorm, plain, {u8}},
    {GL_LUMINANCE_ALPHA16F_EXT, GL_LUMINANCE_ALPHA, r16g16_sfloat, plain, {f16, f32}, GL_LUMINANCE_ALPHA},
    {GL_LUMINANCE_ALPHA32F_EXT, GL_LUMINANCE_ALPHA, r32g32_sfloat, plain, {f32}, GL_LUMINANCE_ALPHA},

    {GL_RGBA16F, GL_RGBA, r16g16b16a16_sfloat, target | bits | image, {f16, f32}, GL_RGBA},
    {GL_RGB16F, GL_RGB, r16g16b16_sfloat, target | bits, {f16, f32}, GL_RGB},
    {GL_RG16F, GL_RG, r16g16_sfloat, target | bits, {f16, f32}, GL_RG},
    {GL_R16F, GL_RED, r16_sfloat, target | bits, {f16, f32}, GL_RED},
    {GL_RGBA32F, GL_RGBA, r32g32b32a32_sfloat, target | bits | image, {f32}, GL_RGBA},
    {GL_RGB32F, GL_RGB, r32g32b32_sfloat, bits, {f32}, GL_RGB},
    {GL_RG32F, GL_RG, r32g32_sfloat, target | bits, {f32}, GL_RG},
    {GL_R32F, GL_RED, r32_sfloat, target | bits | image, {f32}, GL_RED},
    {GL_R11F_G11F_B10F, GL_RGB, b10g11r11_ufloat_pack32, target | bits, {GL_UNSIGNED_INT_10F_11F_11F_REV, f16, f32}},
    {GL_RGB9_E5, GL_RGB, e5b9g9r9_ufloat_pack32, bits, {GL_UNSIGNED_INT_5_9_9_9_REV, f16, f32}},

    {GL_RGBA8_SNORM, GL_RGBA, r8g8b8a8_snorm, bits | image, {s8}},
    {GL_RGB8_SNORM, GL_RGB, r8g8b8_snorm, bits, {s8}},
    {GL_RG8_SNORM, GL_RG, r8g8_snorm, bits, {s8}},
    {GL_R8_SNORM, GL_RED, r8_snorm, bits, {s8}},
    {GL_RGBA16_EXT, GL_RGBA, r16g16b16a16_unorm, target | bits, {u16}},
    {GL_RGB16_EXT, GL_RGB, r16g16b16_unorm, bits, {u16}},
    {GL_RG16_EXT, GL_RG, r16g16_unorm, target | bits, {u16}},
    {GL_R16_EXT, GL_RED, r16_unorm, target | bits, {u16}},
    {GL_RGBA16_SNORM_EXT, GL_RGBA, r16g16b16a16_snorm, bits, {s16}},
    {GL_RGB16_SNORM_EXT, GL_RGB, r16g16b16_snorm, bits, {s16}},
    {GL_RG16_SNORM_EXT, GL_RG, r16g16_snorm, bits, {s16}},
    {GL_R16_SNORM_EXT, GL_RED, r16_snorm, bits, {s16}},

    {GL_RGB10_A2UI, GL_RGBA_INTEGER, a2b10g10r10_uint_pack32, target | bits, {u1010102}},
    {GL_RGBA8UI, GL_RGBA_INTEGER, r8g8b8a8_uint, target | bits | image, {u8}},
    {GL_RGBA8I, GL_RGBA_INTEGER, r8g8b8a8_sint, target | bits | image, {s8}},
    {GL_RGBA16UI, GL_RGBA_INTEGER, r16g16b16a16_uint, target | bits | image, {u16}},
    {GL_RGBA16I, GL_RGBA_INTEGER, r16g16b16a16_sint, target | bits | image, {s16}},
    {GL_RGBA32UI, GL_RGBA_INTEGER, r32g32b32a32_uint, target | bits | image, {u32}},
    {GL_RGBA32I, GL_RGBA_INTEGER, r32g32b32a32_sint, target | bits | image, {s32}},
    {GL_RGB8UI, GL_RGB_INTEGER, r8g8b8_uint, bits, {u8}},
    {GL_RGB8I, GL_RGB_INTEGER, r8g8b8_sint, bits, {s8}},
    {GL_RGB16UI, GL_RGB_INTEGER, r16g16b16_uint, bits, {u16}},
    {GL_RGB16I, GL_RGB_INTEGER, r16g16b16_sint, bits, {s16}},
    {GL_RGB32UI, GL_RGB_INTEGER, r32g32b32_uint, bits, {u32}},
    {GL_RGB32I, GL_RGB_INTEGER, r32g32b32_sint, bits, {s32}},
    {GL_RG8UI, GL_RG_INTEGER, r8g8_uint, target | bits, {u8}},
    {GL_RG8I, GL_RG_INTEGER, r8g8_sint, target | bits, {s8}},
    {GL_RG16UI, GL_RG_INTEGER, r16g16_uint, target | bits, {u16}},
    {GL_RG16I, GL_RG_INTEGER, r16g16_sint, target | bits, {s16}},
    {GL_RG32UI, GL_RG_INTEGER, r32g32_uint, target | bits, {u32}},
    {GL_RG32I, GL_RG_INTEGER, r32g32_sint, target | bits, {s32}},
    {GL_R8UI, GL_RED_INTEGER, r8_uint, target | bits, {u8}},
    {GL_R8I, GL_RED_INTEGER, r8_sint, target | bits, {s8}},
    {GL_R16UI, GL_RED_INTEGER, r16_uint, target | bits, {u16}},
    {GL_R16I, GL_RED_INTEGER, r16_sint, target | bits, {s16}},
    {GL_R32UI, GL_RED_INTEGER, r32_uint, target | bits | image, {u32}},
    {GL_R32I, GL_RED_INTEGER, r32_sint, target | bits | image, {s32}},

    {GL_ALPHA16, GL_ALPHA, r16_unorm, plain},
    {GL_ALPHA8_SNORM, GL_ALPHA, r8_snorm, plain},
    {GL_ALPHA16_SNORM, GL_ALPHA, r16_snorm, plain},
    {GL_ALPHA8UI_EXT, GL_ALPHA, r8_uint, plain},
    {GL_ALPHA8I_EXT, GL_ALPHA, r8_sint, plain},
    {GL_ALPHA16UI_EXT, GL_ALPHA, r16_uint, plain},
    {GL_ALPHA16I_EXT, GL_ALPHA, r16_sint, plain},
    {GL_ALPHA32UI_EXT, GL_ALPHA, r32_uint, plain},
    {GL_ALPHA32I_EXT, GL_ALPHA, r32_sint, plain},
    {GL_LUMINANCE16, GL_LUMINANCE, r16_unorm, plain},
    {GL_LUMINANCE8_SNORM, GL_LUMINANCE, r8_snorm, plain},
    {GL_LUMINANCE16_SNORM, GL_LUMINANCE, r16_snorm, plain},
    {GL_LUMINANCE8UI_EXT, GL_LUMINANCE, r8_uint, plain},
    {GL_LUMINANCE8I_EXT, GL_LUMINANCE, r8_sint, plain},
    {GL_LUMINANCE16UI_EXT, GL_LUMINANCE, r16_uint, plain},
    {GL_LUMINANCE16I_EXT, GL_LUMINANCE, r16_sint, plain},
    {GL_LUMINANCE32UI_EXT, GL_LUMINANCE, r32_uint, plain},
    {GL_LUMINANCE32I_EXT, GL_LUMINANCE, r32_sint, plain},
    {GL_INTENSITY8, GL_INTENSITY, r8_unorm, plain},
    {GL_INTENSITY16F_ARB, GL_INTENSITY, r16_sfloat, plain},
    {GL_INTENSITY32F_ARB, GL_INTENSITY, r32_sfloat, plain},
    {GL_INTENSITY16, GL_INTENSITY, r16_unorm, plain},
    {GL_INTENSITY8_SNORM, GL_INTENSITY, r8_snorm, plain},
    {GL_INTENSITY16_SNORM, GL_INTENSITY, r16_snorm, plain},
    {GL_INTENSITY8UI_EXT, GL_INTENSITY, r8_uint, plain},
    {GL_INTENSITY8I_EXT, GL_INTENSITY, r8_sint, plain},
    {GL_INTENSITY16UI_EXT, GL_INTENSITY, r16_uint, plain},
    {GL_INTENSITY16I_EXT, GL_INTENSITY, r16_sint, plain},
    {GL_INTENSITY32UI_EXT, GL_INTENSITY, r32_uint, plain},
    {GL_INTENSITY32I_EXT, GL_INTENSITY, r32_sint, plain},
    {GL_LUMINANCE16_ALPHA16, GL_LUMINANCE_ALPHA, r16g16_unorm, plain},
    {GL_LUMINANCE8_ALPHA8_SNORM, GL_LUMINANCE_ALPHA, r8g8_snorm, plain},
    {GL_LUMINANCE16_ALPHA16_SNORM, GL_LUMINANCE_ALPHA, r16g16_snorm, plain},
    {GL_LUMINANCE_ALPHA8UI_EXT, GL_LUMINANCE_ALPHA, r8g8_uint, plain},
    {GL_LUMINANCE_ALPHA8I_EXT, GL_LUMINANCE_ALPHA, r8g8_sint, plain},
    {GL_LUMINANCE_ALPHA16UI_EXT, GL_LUMINANCE_ALPHA, r16g16_uint, plain},
    {GL_LUMINANCE_ALPHA16I_EXT, GL_LUMINANCE_ALPHA, r16g16_sint, plain},
    {GL_LUMINANCE_ALPHA32UI_EXT, GL_LUMINANCE_ALPHA, r32g32_uint, plain},
    {GL_LUMINANCE_ALPHA32I_EXT, GL_LUMINANCE_ALPHA, r32g32_sint, plain},
    {GL_SLUMINANCE8, GL_LUMINANCE, r8_srgb, plain},
    {GL_SLUMINANCE8_ALPHA8, GL_LUMINANCE_ALPHA, r8g8b8a8_srgb, plain},

    {GL_ALPHA8_EXT, GL_ALPHA, r8g8b8a8_unorm, target}, // see drawable_form()
    {GL_ETC1_RGB8_OES, GL_RGB, etc2_r8g8b8_unorm_block, plain},
    {GL_COMPRESSED_RGB8_ETC2, GL_RGB, etc2_r8g8b8_unorm_block, bits},
    {GL_COMPRESSED_SRGB8_ETC2, GL_RGB, etc2_r8g8b8_srgb_block, bits},
    {GL_COMPRESSED_RGB8_PUNCHTHROUGH_ALPHA1_ETC2, GL_RGBA, etc2_r8g8b8a1_unorm_block, bits},
    {GL_COMPRESSED_SRGB8_PUNCHTHROUGH_ALPHA1_ETC2, GL_RGBA, etc2_r8g8b8a1_srgb_block, bits},
    {GL_COMPRESSED_RGBA8_ETC2_EAC, GL_RGBA, etc2_r8g8b8a8_unorm_block, bits},
    {GL_COMPRESSED_SRGB8_ALPHA8_ETC2_EAC, GL_RGBA, etc2_r8g8b8a8_srgb_block, bits},
    {GL_COMPRESSED_R11_EAC, GL_RED, eac_r11_unorm_block, bits},
    {GL_COMPRESSED_SIGNED_R11_EAC, GL_RED, eac_r11_snorm_block, bits},
    {GL_COMPRESSED_RG11_EAC, GL_RG, eac_r11g11_unorm_block, bits},
    {GL_COMPRESSED_SIGNED_RG11_EAC, GL_RG, eac_r11g11_snorm_block, bits},
    {GL_COMPRESSED_RGB_S3TC_DXT1_EXT, GL_RGB, bc1_rgb_unorm_block, bits, {GL_UNSIGNED_BYTE}},
    {GL_COMPRESSED_SRGB_S3TC_DXT1_EXT, GL_RGB, bc1_rgb_srgb_block, bits, {GL_UNSIGNED_BYTE}},
    {GL_COMPRESSED_RGBA_S3TC_DXT1_EXT, GL_RGBA, bc1_rgba_unorm_block, bits, {GL_UNSIGNED_BYTE}},
    {GL_COMPRESSED_SRGB_ALPHA_S3TC_DXT1_EXT, GL_RGBA, bc1_rgba_srgb_block, bits, {GL_UNSIGNED_BYTE}},
    {GL_COMPRESSED_RGBA_S3TC_DXT3_EXT, GL_RGBA, bc2_unorm_block, bits, {GL_UNSIGNED_BYTE}},
    {GL_COMPRESSED_SRGB_ALPHA_S3TC_DXT3_EXT, GL_RGBA, bc2_srgb_block, bits, {GL_UNSIGNED_BYTE}},
    {GL_COMPRESSED_RGBA_S3TC_DXT5_EXT, GL_RGBA, bc3_unorm_block, bits, {GL_UNSIGNED_BYTE}},
    {GL_COMPRESSED_SRGB_ALPHA_S3TC_DXT5_EXT, GL_RGBA, bc3_srgb_block, bits, {GL_UNSIGNED_BYTE}},
    {GL_COMPRESSED_RED_RGTC1_EXT, GL_RED, bc4_unorm_block, bits, {GL_UNSIGNED_BYTE}},
    {GL_COMPRESSED_SIGNED_RED_RGTC1_EXT, GL_RED, bc4_snorm_block, bits, {GL_BYTE}},
    {GL_COMPRESSED_RED_GREEN_RGTC2_EXT, GL_RG, bc5_unorm_block, bits, {GL_UNSIGNED_BYTE}},
    {GL_COMPRESSED_SIGNED_RED_GREEN_RGTC2_EXT, GL_RG, bc5_snorm_block, bits, {GL_BYTE}},
    {GL_COMPRESSED_RGBA_ASTC_4x4_KHR, GL_RGBA, astc_4x4_unorm_block, bits},
    {GL_COMPRESSED_SRGB8_ALPHA8_ASTC_4x4_KHR, GL_RGBA, astc_4x4_srgb_block, bits},
    {GL_COMPRESSED_RGBA_ASTC_5x4_KHR, GL_RGBA, astc_5x4_unorm_block, bits},
    {GL_COMPRESSED_SRGB8_ALPHA8_ASTC_5x4_KHR, GL_RGBA, astc_5x4_srgb_block, bits},
    {GL_COMPRESSED_RGBA_ASTC_5x5_KHR, GL_RGBA, astc_5x5_unorm_block, bits},
    {GL_COMPRESSED_SRGB8_ALPHA8_ASTC_5x5_KHR, GL_RGBA, astc_5x5_srgb_block, bits},
    {GL_COMPRESSED_RGBA_ASTC_6x5_KHR, GL_RGBA, astc_6x5_unorm_block, bits},
    {GL_COMPRESSED_SRGB8_ALPHA8_ASTC_6x5_KHR, GL_RGBA, astc_6x5_srgb_block, bits},
    {GL_COMPRESSED_RGBA_ASTC_6x6_KHR, GL_RGBA, astc_6x6_unorm_block, bits},
    {GL_COMPRESSED_SRGB8_ALPHA8_ASTC_6x6_KHR, GL_RGBA, astc_6x6_srgb_block, bits},
    {GL_COMPRESSED_RGBA_ASTC_8x5_KHR, GL_RGBA, astc_8x5_unorm_block, bits},
    {GL_COMPRESSED_SRGB8_ALPHA8_ASTC_8x5_KHR, GL_RGBA, astc_8x5_srgb_block, bits},
    {GL_COMPRESSED_RGBA_ASTC_8x6_KHR, GL_RGBA, astc_8x6_unorm_block, bits},
    {GL_COMPRESSED_SRGB8_ALPHA8_ASTC_8x6_KHR, GL_RGBA, astc_8x6_srgb_block, bits},
    {GL_COMPRESSED_RGBA_ASTC_8x8_KHR, GL_RGBA, astc_8x8_unorm_block, bits},
    {GL_COMPRESSED_SRGB8_ALPHA8_ASTC_8x8_KHR, GL_RGBA, astc_8x8_srgb_block, bits},
    {GL_COMPRESSED_RGBA_ASTC_10x5_KHR, GL_RGBA, astc_10x5_unorm_block, bits},
    {GL_COMPRESSED_SRGB8_ALPHA8_ASTC_10x5_KHR, GL_RGBA, astc_10x5_srgb_block, bits},
    {GL_COMPRESSED_RGBA_ASTC_10x6_KHR, GL_RGBA, astc_10x6_unorm_block, bits},
    {GL_COMPRESSED_SRGB8_ALPHA8_ASTC_10x6_KHR, GL_RGBA, astc_10x6_srgb_block, bits},
    {GL_COMPRESSED_RGBA_ASTC_10x8_KHR, GL_RGBA, astc_10x8_unorm_block, bits},
    {GL_COMPRESSED_SRGB8_ALPHA8_ASTC_10x8_KHR, GL_RGBA, astc_10x8_srgb_block, bits},
    {GL_COMPRESSED_RGBA_ASTC_10x10_KHR, GL_RGBA, astc_10x10_unorm_block, bits},
    {GL_COMPRESSED_SRGB8_ALPHA8_ASTC_10x10_KHR, GL_RGBA, astc_10x10_srgb_block, bits},
    {GL_COMPRESSED_RGBA_ASTC_12x10_KHR, GL_RGBA, astc_12x10_unorm_block, bits},
    {GL_COMPRESSED_SRGB8_ALPHA8_ASTC_12x10_KHR, GL_RGBA, astc_12x10_srgb_block, bits},
    {GL_COMPRESSED_RGBA_ASTC_12x12_KHR, GL_RGBA, astc_12x12_unorm_block, bits},
    {GL_COMPRESSED_SRGB8_ALPHA8_ASTC_12x12_KHR, GL_RGBA, astc_12x12_srgb_block, bits},
};
// clang-format on

// Each run of tokens ends in the sized format that stands for them all, and then a zero.
// clang-format off
constexpr GLenum16 stand_ins[] = {
    4, GL_RGBA, GL_COMPRESSED_RGBA, GL_RGBA8, 0,
    3, GL_RGB, GL_COMPRESSED_RGB, GL_RGB8, 0,
    GL_RG, GL_COMPRESSED_RG, GL_RG8, 0,
    GL_RED, GL_COMPRESSED_RED, GL_R8, 0,
    GL_R3_G3_B2, GL_RGB4, GL_RGB5, GL_RGB565, 0,
    GL_RGBA2, GL_RGBA4, 0,
    GL_RGB12, GL_RGB16, 0,
    GL_RGBA12, GL_RGBA16, 0,
    GL_SRGB, GL_COMPRESSED_SRGB, GL_SRGB8, 0,
    GL_SRGB_ALPHA, GL_COMPRESSED_SRGB_ALPHA, GL_SRGB8_ALPHA8, 0,
    GL_RED_SNORM, GL_R8_SNORM, 0,
    GL_RG_SNORM, GL_RG8_SNORM, 0,
    GL_RGB_SNORM, GL_RGB8_SNORM, 0,
    GL_RGBA_SNORM, GL_RGBA8_SNORM, 0,
    GL_DEPTH_COMPONENT, GL_DEPTH_COMPONENT32, GL_DEPTH_COMPONENT24, 0,
    GL_DEPTH_STENCIL, GL_DEPTH24_STENCIL8, 0,
    GL_STENCIL_INDEX, GL_STENCIL_INDEX1, GL_STENCIL_INDEX4, GL_STENCIL_INDEX16, GL_STENCIL_INDEX8, 0,
    GL_ALPHA, GL_ALPHA4, GL_COMPRESSED_ALPHA, GL_ALPHA8, 0,
    GL_ALPHA12, GL_ALPHA16, 0,
    GL_ALPHA_SNORM, GL_ALPHA8_SNORM, 0,
    1, GL_LUMINANCE, GL_LUMINANCE4, GL_COMPRESSED_LUMINANCE, GL_LUMINANCE8, 0,
    GL_LUMINANCE12, GL_LUMINANCE16, 0,
    GL_LUMINANCE_SNORM, GL_LUMINANCE8_SNORM, 0,
    GL_SLUMINANCE, GL_COMPRESSED_SLUMINANCE, GL_SLUMINANCE8, 0,
    2, GL_LUMINANCE_ALPHA, GL_LUMINANCE6_ALPHA2, GL_COMPRESSED_LUMINANCE_ALPHA, GL_LUMINANCE8_ALPHA8, 0,
    GL_LUMINANCE12_ALPHA4, GL_LUMINANCE12_ALPHA12, GL_LUMINANCE16_ALPHA16, 0,
    GL_LUMINANCE_ALPHA_SNORM, GL_LUMINANCE8_ALPHA8_SNORM, 0,
    GL_SLUMINANCE_ALPHA, GL_COMPRESSED_SLUMINANCE_ALPHA, GL_SLUMINANCE8_ALPHA8, 0,
    GL_INTENSITY, GL_INTENSITY4, GL_COMPRESSED_INTENSITY, GL_INTENSITY8, 0,
    GL_INTENSITY12, GL_INTENSITY16, 0,
    GL_INTENSITY_SNORM, GL_INTENSITY8_SNORM, 0,
};
// clang-format on

} // namespace format_rows

template <class Predicate>
const InternalFormat* find_format_where(Predicate predicate) {
    const auto formats = internal_formats();
    const auto found = std::find_if(formats.begin(), formats.end(), predicate);
    return found == formats.end() ? nullptr : &*found;
}

// The next format to try, which holds all the values of this one; `none` ends the search.
pipe::Format roomier_format(pipe::Format format) {
    using enum pipe::Format;
    if (format::describe(format).is_compressed())
        return format::decoded_format(format);
    switch (format) {
    case r5g5b5a1_unorm_pack16: return a1r5g5b5_unorm_pack16;
    case r4g4b4a4_unorm_pack16: // not b4g4r4a4, whose border colours Vulkan restricts
    case a1r5g5b5_unorm_pack16:
    case r5g6b5_unorm_pack16:
    case b8g8r8a8_unorm: return r8g8b8a8_unorm;
    case b10g11r11_ufloat_pack32:
    case e5b9g9r9_ufloat_pack32: return r16g16b16a16_sfloat;
    case r8_srgb: return r8g8b8a8_srgb;
    case r16g16b16a16_unorm:
    case r16g16b16a16_snorm: return r32g32b32a32_sfloat;
    case r16_unorm:
    case r16_snorm: return r32_sfloat;
    case r16g16_unorm:
    case r16g16_snorm: return r32g32_sfloat;
    case x8_d24_unorm_pack32:
    case s8_uint: return d24_unorm_s8_uint;
    case d24_unorm_s8_uint:
    case d32_sfloat: return d32_sfloat_s8_uint;
    default: return none;
    }
}

pipe::Usages wanted_usages(const InternalFormat& format, bool may_be_drawn) {
    const format::Description& description = format.description();
    if (!description.is_color())
        return {pipe::Usage::sampled, pipe::Usage::depth_stencil_target};
    pipe::Usages usages = pipe::Usage::sampled;
    usages.set(pipe::Usage::filtered, !description.is_integer());
    usages.set(pipe::Usage::color_target, may_be_drawn);
    return usages;
}

} // namespace

GLenum InternalFormat::base_format() const {
    constexpr GLenum16 by_channels[] = {GL_RED, GL_RG, GL_RGB, GL_RGBA};
    return is_legacy() || client_format == GL_RGB || !description().is_color()
               ? client_format
               : by_channels[description().channel_count() - 1];
}

bool InternalFormat::is_legacy() const {
    return client_format == GL_ALPHA || client_format == GL_LUMINANCE ||
           client_format == GL_LUMINANCE_ALPHA || client_format == GL_INTENSITY;
}

pipe::Swizzles InternalFormat::swizzle() const {
    using enum pipe::Swizzle;
    switch (client_format) {
    case GL_ALPHA: return {zero, zero, zero, description().has_alpha() ? alpha : red};
    case GL_LUMINANCE: return {red, red, red, one};
    case GL_LUMINANCE_ALPHA: return {red, red, red, description().has_alpha() ? alpha : green};
    case GL_INTENSITY: return {red, red, red, red};
    case GL_RGB:
    case GL_RGB_INTEGER: return {red, green, blue, one};
    default: return pipe::no_swizzle;
    }
}

std::array<uint8_t, 4> InternalFormat::color_bits() const {
    const auto& color = description().color;
    switch (client_format) {
    case GL_ALPHA: return {0, 0, 0, color[0].bits};
    case GL_INTENSITY:
    case GL_LUMINANCE_ALPHA: return {color[0].bits, 0, 0, color[0].bits};
    case GL_RGB: return {color[0].bits, color[1].bits, color[2].bits, 0};
    default: return {color[0].bits, color[1].bits, color[2].bits, color[3].bits};
    }
}

GLenum InternalFormat::component_type() const {
    switch (description().numeric) {
    case format::Numeric::unorm: return GL_UNSIGNED_NORMALIZED;
    case format::Numeric::snorm: return GL_SIGNED_NORMALIZED;
    case format::Numeric::uint: return GL_UNSIGNED_INT;
    case format::Numeric::sint: return GL_INT;
    default: return GL_FLOAT;
    }
}

std::span<const InternalFormat> internal_formats() {
    return format_rows::table;
}

const InternalFormat* find_sized_format(GLenum sized) {
    return find_format_where([&](const InternalFormat& row) { return row.sized == sized; });
}

const InternalFormat* find_sized_format(const Context& ctx, GLenum sized) {
    // EXT_texture_format_BGRA8888 lets GL_BGRA stand wherever a sized format may.
    if (sized == GL_BGRA_EXT && !ctx.is_desktop())
        return find_sized_format(GL_BGRA8_EXT);
    const InternalFormat* format = ctx.knows(sized) ? find_sized_format(sized) : nullptr;
    return format && ctx.api == Api::core && format->is_legacy() ? nullptr : format;
}

const InternalFormat* find_desktop_format(const Context& ctx, GLenum internal_format) {
    const std::span<const GLenum16> runs = format_rows::stand_ins;
    const auto found = std::ranges::find(runs, internal_format);
    if (found == runs.end() || internal_format == 0)
        return find_sized_format(ctx, internal_format);
    const bool is_known = internal_format <= 4 ? ctx.is_compatibility() : ctx.knows(internal_format);
    return is_known ? find_sized_format(ctx, std::find(found, runs.end(), 0)[-1]) : nullptr;
}

const InternalFormat& drawable_form(const InternalFormat& format) {
    if (format.sized != GL_ALPHA8)
        return format;
    return *find_format_where([](const InternalFormat& row) {
        return row.sized == GL_ALPHA8 && row.traits.has(FormatTrait::renderable);
    });
}

bool is_desktop_image_format(const InternalFormat& format) {
    const format::Description& description = format.description();
    return format.traits.has(FormatTrait::reinterprets) && !description.is_compressed() &&
           !description.srgb && (description.channel_count() != 3 || format.sized == GL_R11F_G11F_B10F);
}

bool suits_images(const StorageFormat& format) {
    return is_desktop_image_format(*format.gl) && format.stored == format.gl->layout &&
           format.usages.has(pipe::Usage::storage_image);
}

const InternalFormat* match_format(GLenum internal_format, GLenum format, GLenum type) {
    if (type == GL_HALF_FLOAT_OES)
        type = GL_HALF_FLOAT;
    return find_format_where([&](const InternalFormat& row) {
        if (row.sized != internal_format)
            return row.unsized == internal_format && format == internal_format && row.types[0] == type;
        return (format == row.client_format || format == row.unsized) &&
               std::find(row.types.begin(), row.types.end(), type) != row.types.end();
    });
}

const InternalFormat* find_surface_format(pipe::Format stored, bool has_alpha) {
    const format::Description& wanted = format::describe(stored);
    const std::array<uint8_t, 4> bits = {wanted.color[0].bits, wanted.color[1].bits, wanted.color[2].bits,
                                         has_alpha ? wanted.color[3].bits : uint8_t{0}};
    return find_format_where([&](const InternalFormat& row) {
        const format::Description& own = row.description();
        return own.numeric == wanted.numeric && own.srgb == wanted.srgb && row.color_bits() == bits;
    });
}

bool is_unsized_format(GLenum internal_format) {
    return internal_format != GL_NONE &&
           find_format_where([&](const InternalFormat& row) { return row.unsized == internal_format; });
}

bool is_generic_compressed(GLenum token) {
    return (token >= GL_COMPRESSED_ALPHA && token <= GL_COMPRESSED_RGBA) || token == GL_COMPRESSED_RED ||
           token == GL_COMPRESSED_RG ||
           (token >= GL_COMPRESSED_SRGB && token <= GL_COMPRESSED_SLUMINANCE_ALPHA);
}

bool is_generic_format(GLenum token) {
    return token <= 4 || is_unsized_format(token) || is_generic_compressed(token) || token == GL_INTENSITY ||
           token == GL_STENCIL_INDEX || token == GL_SLUMINANCE || token == GL_SLUMINANCE_ALPHA;
}

pipe::Format padded_to_four_channels(pipe::Format format) {
    const format::Description& description = format::describe(format);
    const unsigned bits = description.color[0].bits;
    if (format == pipe::Format::r8g8b8_srgb)
        return pipe::Format::r8g8b8a8_srgb;
    return format == format::array_format(3, bits, description.numeric)
               ? format::array_format(4, bits, description.numeric)
               : format;
}

StorageFormat storage_as(const pipe::Screen& screen, const InternalFormat& format, pipe::Format stored) {
    const pipe::FormatSupport support = screen.format_support(stored);
    return {&format, stored, support.usages, support.sample_counts,
            format.traits.has(FormatTrait::renderable)};
}

StorageFormat choose_storage(const Device& device, const InternalFormat& format) {
    const bool may_be_drawn =
        format.traits.has(FormatTrait::renderable) || (device.api != Api::es && !format.is_compressed() &&
                                                       !format.is_legacy() && format.sized != GL_RGB9_E5);
    const pipe::Usages wanted = wanted_usages(format, may_be_drawn);
    StorageFormat best{&format};
    for (auto stored = padded_to_four_channels(format.layout); stored != pipe::Format::none;
         stored = roomier_format(stored)) {
        StorageFormat candidate = storage_as(*device.screen, format, stored);
        candidate.may_be_drawn = may_be_drawn;
        if (candidate.usages.contains(wanted))
            return candidate;
        if (!best.usages.has(pipe::Usage::sampled))
            best = candidate;
    }
    return best;
}

} // namespace tepui::gl
