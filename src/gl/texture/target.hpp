// What distinguishes the texture targets.
#pragma once

#include "gl/texture/image.hpp"
#include "gl/texture/state.hpp"

namespace tepui::gl {

using TextureTargets = Flags<TextureTarget, uint8_t>;
inline constexpr TextureTargets flat_targets = {TextureTarget::d2, TextureTarget::cube};
inline constexpr TextureTargets volume_targets = {TextureTarget::d3, TextureTarget::d2_array};
inline constexpr TextureTargets multisample_targets = {TextureTarget::multisample,
                                                       TextureTarget::multisample_array};
inline constexpr TextureTargets mipmapped_targets = flat_targets | volume_targets;

struct TargetInfo {
    GLenum16 token;
    GLenum16 binding_query;
    pipe::TextureTarget pipe;
};

inline constexpr std::array<TargetInfo, texture_target_count> target_infos = {{
    {GL_TEXTURE_2D, GL_TEXTURE_BINDING_2D, pipe::TextureTarget::d2},
    {GL_TEXTURE_CUBE_MAP, GL_TEXTURE_BINDING_CUBE_MAP, pipe::TextureTarget::cube},
    {GL_TEXTURE_3D, GL_TEXTURE_BINDING_3D, pipe::TextureTarget::d3},
    {GL_TEXTURE_2D_ARRAY, GL_TEXTURE_BINDING_2D_ARRAY, pipe::TextureTarget::d2_array},
    {GL_TEXTURE_2D_MULTISAMPLE, GL_TEXTURE_BINDING_2D_MULTISAMPLE, pipe::TextureTarget::d2},
    {GL_TEXTURE_2D_MULTISAMPLE_ARRAY, GL_TEXTURE_BINDING_2D_MULTISAMPLE_ARRAY, pipe::TextureTarget::d2_array},
    {GL_TEXTURE_EXTERNAL_OES, GL_TEXTURE_BINDING_EXTERNAL_OES, pipe::TextureTarget::d2},
}};

constexpr const TargetInfo& target_info(TextureTarget target) {
    return target_infos[static_cast<size_t>(target)];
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
};
// Raises an error for a bad target or level.
std::optional<ImageSlot> bound_image_slot(Context& ctx, GLenum token, GLint level, TextureTargets allowed);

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
