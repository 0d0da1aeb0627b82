// What distinguishes the texture targets.
#pragma once

#include "compiler/glsl/reflection.hpp"
#include "gl/texture/image.hpp"
#include "gl/texture/state.hpp"

namespace tepui::gl {

using TextureTargets = Flags<TextureTarget, uint16_t>;
inline constexpr TextureTargets flat_targets = {TextureTarget::d2, TextureTarget::cube,
                                                TextureTarget::rectangle, TextureTarget::d1_array};
inline constexpr TextureTargets volume_targets = {TextureTarget::d3, TextureTarget::d2_array,
                                                  TextureTarget::cube_array};
inline constexpr TextureTargets cube_targets = {TextureTarget::cube, TextureTarget::cube_array};
inline constexpr TextureTargets multisample_targets = {TextureTarget::multisample,
                                                       TextureTarget::multisample_array};
inline constexpr TextureTargets image_targets = flat_targets | volume_targets | TextureTarget::d1;
inline constexpr TextureTargets mipmapped_targets = image_targets - TextureTarget::rectangle;
inline constexpr TextureTargets fixed_function_targets =
    image_targets -
    TextureTargets{TextureTarget::d1_array, TextureTarget::d2_array, TextureTarget::cube_array};

struct TargetInfo {
    GLenum16 token;
    GLenum16 binding_query;
    GLenum16 proxy;
    pipe::TextureTarget pipe;
    glsl::TextureShape shape;
};

// A 1D texture is stored as a 2D one of one row.
inline constexpr std::array<TargetInfo, texture_target_count> target_infos = {{
    {GL_TEXTURE_2D, GL_TEXTURE_BINDING_2D, GL_PROXY_TEXTURE_2D, pipe::TextureTarget::d2,
     glsl::TextureShape::d2},
    {GL_TEXTURE_CUBE_MAP, GL_TEXTURE_BINDING_CUBE_MAP, GL_PROXY_TEXTURE_CUBE_MAP, pipe::TextureTarget::cube,
     glsl::TextureShape::cube},
    {GL_TEXTURE_3D, GL_TEXTURE_BINDING_3D, GL_PROXY_TEXTURE_3D, pipe::TextureTarget::d3,
     glsl::TextureShape::d3},
    {GL_TEXTURE_2D_ARRAY, GL_TEXTURE_BINDING_2D_ARRAY, GL_PROXY_TEXTURE_2D_ARRAY,
     pipe::TextureTarget::d2_array, glsl::TextureShape::d2},
    {GL_TEXTURE_2D_MULTISAMPLE, GL_TEXTURE_BINDING_2D_MULTISAMPLE, GL_PROXY_TEXTURE_2D_MULTISAMPLE,
     pipe::TextureTarget::d2, glsl::TextureShape::multisample},
    {GL_TEXTURE_2D_MULTISAMPLE_ARRAY, GL_TEXTURE_BINDING_2D_MULTISAMPLE_ARRAY,
     GL_PROXY_TEXTURE_2D_MULTISAMPLE_ARRAY, pipe::TextureTarget::d2_array, glsl::TextureShape::multisample},
    {GL_TEXTURE_EXTERNAL_OES, GL_TEXTURE_BINDING_EXTERNAL_OES, GL_NONE, pipe::TextureTarget::d2,
     glsl::TextureShape::external},
    {GL_TEXTURE_1D, GL_TEXTURE_BINDING_1D, GL_PROXY_TEXTURE_1D, pipe::TextureTarget::d2,
     glsl::TextureShape::d1},
    {GL_TEXTURE_1D_ARRAY, GL_TEXTURE_BINDING_1D_ARRAY, GL_PROXY_TEXTURE_1D_ARRAY,
     pipe::TextureTarget::d2_array, glsl::TextureShape::d1},
    {GL_TEXTURE_RECTANGLE, GL_TEXTURE_BINDING_RECTANGLE, GL_PROXY_TEXTURE_RECTANGLE, pipe::TextureTarget::d2,
     glsl::TextureShape::rect},
    {GL_TEXTURE_BUFFER, GL_TEXTURE_BINDING_BUFFER, GL_NONE, pipe::TextureTarget::d2,
     glsl::TextureShape::buffer},
    {GL_TEXTURE_CUBE_MAP_ARRAY, GL_TEXTURE_BINDING_CUBE_MAP_ARRAY, GL_PROXY_TEXTURE_CUBE_MAP_ARRAY,
     pipe::TextureTarget::cube_array, glsl::TextureShape::cube},
}};

constexpr bool is_proxy(GLenum token) {
    return token != GL_NONE && std::ranges::count(target_infos, token, &TargetInfo::proxy) != 0;
}

constexpr const TargetInfo& target_info(TextureTarget target) {
    return target_infos[static_cast<size_t>(target)];
}

// Of the coordinates, not counting a layer.
constexpr unsigned axis_count(TextureTarget target) {
    return target_info(target).shape == glsl::TextureShape::d1 ? 1 : target == TextureTarget::d3 ? 3 : 2;
}

// GL gives a 1D array's layers as rows. This turns a box in its terms into one in storage, and back.
constexpr pipe::Box with_layers_in_z(TextureTarget target, const pipe::Box& box) {
    return target == TextureTarget::d1_array
               ? pipe::Box{box.x, box.z, box.y, box.width, box.depth, box.height}
               : box;
}

// The target that a token names, if the context has it.
std::optional<TextureTarget> find_texture_target(const Context& ctx, GLenum token);
// The texture bound to a target of the active unit. Raises an error unless the target is an allowed one.
Texture* bound_texture(Context& ctx, GLenum token, TextureTargets allowed);

// The target of a single image, which for a cube map names a face.
struct FaceTarget {
    TextureTarget target;
    unsigned face;
};
// Raises an error unless the target is an allowed one.
std::optional<FaceTarget> parse_face_target(Context& ctx, GLenum token, TextureTargets allowed);

// An image's place in a bound texture.
struct ImageSlot {
    Texture& texture;
    unsigned level;
    unsigned face;
    bool is_proxy = false; // then only the texture's target counts
};
// Raises an error for a bad target or level.
std::optional<ImageSlot> bound_image_slot(Context& ctx, GLenum token, GLint level, TextureTargets allowed);
// Likewise, but it may be a proxy.
std::optional<ImageSlot> slot_or_proxy(Context& ctx, GLenum token, GLint level, TextureTargets allowed);

bool is_within_limits(const Context& ctx, TextureTarget target, unsigned level, ImageSize size);
// Cubes have square faces, and six of them.
bool has_right_shape(TextureTarget target, ImageSize size);

ImageSize largest_image(const Context& ctx, TextureTarget target);
// The size `levels` further down the mipmap chain.
ImageSize minified(TextureTarget target, ImageSize size, unsigned levels);
// The number of levels from this size down to one texel.
unsigned chain_length(TextureTarget target, ImageSize size);

// Each of these raises the error that it finds.
bool check_level(Context& ctx, TextureTarget target, GLint level);
bool check_image_size(Context& ctx, TextureTarget target, unsigned level, ImageSize size);
bool check_format_suits_target(Context& ctx, TextureTarget target, const InternalFormat& format);

} // namespace tepui::gl
