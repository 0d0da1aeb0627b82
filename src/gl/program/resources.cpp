#include "gl/program/resources.hpp"

#include <algorithm>

namespace tepui::gl {

using glsl::Interface;
using glsl::Resource;
using glsl::TextureShape;
using glsl::ValueKind;

namespace {

// Tokens for float, int and unsigned texels.
struct OpaqueTokens {
    TextureShape shape;
    bool arrayed;
    std::array<GLenum16, 3> sampler;
    GLenum16 shadow;
    std::array<GLenum16, 3> image;
};

// clang-format off
constexpr std::array<OpaqueTokens, 12> opaque_tokens = {{
    {TextureShape::d2, false, {GL_SAMPLER_2D, GL_INT_SAMPLER_2D, GL_UNSIGNED_INT_SAMPLER_2D},
     GL_SAMPLER_2D_SHADOW, {GL_IMAGE_2D, GL_INT_IMAGE_2D, GL_UNSIGNED_INT_IMAGE_2D}},
    {TextureShape::d2, true, {GL_SAMPLER_2D_ARRAY, GL_INT_SAMPLER_2D_ARRAY, GL_UNSIGNED_INT_SAMPLER_2D_ARRAY},
     GL_SAMPLER_2D_ARRAY_SHADOW, {GL_IMAGE_2D_ARRAY, GL_INT_IMAGE_2D_ARRAY, GL_UNSIGNED_INT_IMAGE_2D_ARRAY}},
    {TextureShape::d3, false, {GL_SAMPLER_3D, GL_INT_SAMPLER_3D, GL_UNSIGNED_INT_SAMPLER_3D},
     GL_NONE, {GL_IMAGE_3D, GL_INT_IMAGE_3D, GL_UNSIGNED_INT_IMAGE_3D}},
    {TextureShape::cube, false, {GL_SAMPLER_CUBE, GL_INT_SAMPLER_CUBE, GL_UNSIGNED_INT_SAMPLER_CUBE},
     GL_SAMPLER_CUBE_SHADOW, {GL_IMAGE_CUBE, GL_INT_IMAGE_CUBE, GL_UNSIGNED_INT_IMAGE_CUBE}},
    {TextureShape::multisample, false,
     {GL_SAMPLER_2D_MULTISAMPLE, GL_INT_SAMPLER_2D_MULTISAMPLE, GL_UNSIGNED_INT_SAMPLER_2D_MULTISAMPLE},
     GL_NONE, {GL_IMAGE_2D_MULTISAMPLE, GL_INT_IMAGE_2D_MULTISAMPLE, GL_UNSIGNED_INT_IMAGE_2D_MULTISAMPLE}},
    {TextureShape::multisample, true,
     {GL_SAMPLER_2D_MULTISAMPLE_ARRAY, GL_INT_SAMPLER_2D_MULTISAMPLE_ARRAY,
      GL_UNSIGNED_INT_SAMPLER_2D_MULTISAMPLE_ARRAY}, GL_NONE,
     {GL_IMAGE_2D_MULTISAMPLE_ARRAY, GL_INT_IMAGE_2D_MULTISAMPLE_ARRAY, GL_UNSIGNED_INT_IMAGE_2D_MULTISAMPLE_ARRAY}},
    {TextureShape::d1, false, {GL_SAMPLER_1D, GL_INT_SAMPLER_1D, GL_UNSIGNED_INT_SAMPLER_1D},
     GL_SAMPLER_1D_SHADOW, {GL_IMAGE_1D, GL_INT_IMAGE_1D, GL_UNSIGNED_INT_IMAGE_1D}},
    {TextureShape::d1, true, {GL_SAMPLER_1D_ARRAY, GL_INT_SAMPLER_1D_ARRAY, GL_UNSIGNED_INT_SAMPLER_1D_ARRAY},
     GL_SAMPLER_1D_ARRAY_SHADOW, {GL_IMAGE_1D_ARRAY, GL_INT_IMAGE_1D_ARRAY, GL_UNSIGNED_INT_IMAGE_1D_ARRAY}},
    {TextureShape::rect, false, {GL_SAMPLER_2D_RECT, GL_INT_SAMPLER_2D_RECT, GL_UNSIGNED_INT_SAMPLER_2D_RECT},
     GL_SAMPLER_2D_RECT_SHADOW, {GL_IMAGE_2D_RECT, GL_INT_IMAGE_2D_RECT, GL_UNSIGNED_INT_IMAGE_2D_RECT}},
    {TextureShape::buffer, false, {GL_SAMPLER_BUFFER, GL_INT_SAMPLER_BUFFER, GL_UNSIGNED_INT_SAMPLER_BUFFER},
     GL_NONE, {GL_IMAGE_BUFFER, GL_INT_IMAGE_BUFFER, GL_UNSIGNED_INT_IMAGE_BUFFER}},
    {TextureShape::cube, true,
     {GL_SAMPLER_CUBE_MAP_ARRAY, GL_INT_SAMPLER_CUBE_MAP_ARRAY, GL_UNSIGNED_INT_SAMPLER_CUBE_MAP_ARRAY},
     GL_SAMPLER_CUBE_MAP_ARRAY_SHADOW,
     {GL_IMAGE_CUBE_MAP_ARRAY, GL_INT_IMAGE_CUBE_MAP_ARRAY, GL_UNSIGNED_INT_IMAGE_CUBE_MAP_ARRAY}},
    {TextureShape::external, false, {GL_SAMPLER_EXTERNAL_OES}},
}};

// By kind and rows.
constexpr GLenum16 vector_tokens[4][4] = {
    {GL_FLOAT, GL_FLOAT_VEC2, GL_FLOAT_VEC3, GL_FLOAT_VEC4},
    {GL_INT, GL_INT_VEC2, GL_INT_VEC3, GL_INT_VEC4},
    {GL_UNSIGNED_INT, GL_UNSIGNED_INT_VEC2, GL_UNSIGNED_INT_VEC3, GL_UNSIGNED_INT_VEC4},
    {GL_BOOL, GL_BOOL_VEC2, GL_BOOL_VEC3, GL_BOOL_VEC4},
};

// By columns and rows.
constexpr GLenum16 matrix_tokens[3][3] = {
    {GL_FLOAT_MAT2, GL_FLOAT_MAT2x3, GL_FLOAT_MAT2x4},
    {GL_FLOAT_MAT3x2, GL_FLOAT_MAT3, GL_FLOAT_MAT3x4},
    {GL_FLOAT_MAT4x2, GL_FLOAT_MAT4x3, GL_FLOAT_MAT4},
};
// clang-format on

GLenum16 type_token(glsl::ValueType type) {
    if (type.kind == ValueKind::atomic_counter)
        return GL_UNSIGNED_INT_ATOMIC_COUNTER;
    if (type.columns > 1)
        return matrix_tokens[type.columns - 2][type.rows - 2];
    if (!type.is_opaque())
        return vector_tokens[static_cast<size_t>(type.kind)][type.rows - 1];
    const auto texel = static_cast<size_t>(type.texel);
    for (const OpaqueTokens& tokens : opaque_tokens) {
        if (tokens.shape == type.shape && tokens.arrayed == type.arrayed)
            return type.kind == ValueKind::image ? tokens.image[texel]
                   : type.shadow                 ? tokens.shadow
                                                 : tokens.sampler[texel];
    }
    return GL_NONE;
}

} // namespace

ResourceList::ResourceList(const Program& program, Interface interface)
    : installed_(program.linked ? program.installed.get() : nullptr), interface_(interface) {
    if (installed_)
        resources_ = installed_->executable->reflection.list(interface);
}

GLint ResourceList::longest_name() const {
    uint32_t longest = 0;
    for (const Resource& resource : resources_)
        longest = std::max(longest, resource.name.count + 1);
    return static_cast<GLint>(longest);
}

GLint ResourceList::most_members() const {
    uint32_t most = 0;
    for (const Resource& resource : resources_)
        most = std::max(most, resource.members.count);
    return static_cast<GLint>(most);
}

FoundResource ResourceList::find(const GLchar* name) const {
    return installed_ && name ? installed_->executable->find(interface_, name) : FoundResource();
}

GLuint ResourceList::index_of(const GLchar* name) const {
    const FoundResource found = find(name);
    return found.element == 0 ? found.index : GL_INVALID_INDEX;
}

GLint ResourceList::location_of(const GLchar* name) const {
    const FoundResource found = find(name);
    if (!found.resource || found.resource->location < 0)
        return -1;
    const unsigned step = interface_ == Interface::uniform ? 1 : found.resource->type.columns;
    return found.resource->location + static_cast<GLint>(found.element * step);
}

GLint ResourceList::blend_index_of(const GLchar* name) const {
    const FoundResource found = find(name);
    return found.resource ? property(found.index, GL_LOCATION_INDEX_EXT) : -1;
}

bool ResourceList::check_index(Context& ctx, GLuint index) const {
    return index < resources_.size() || ctx.fail(GL_INVALID_VALUE, "no active resource has this index");
}

std::string_view ResourceList::name(GLuint index) const {
    return installed_->executable->reflection.text(resources_[index].name);
}

std::span<const uint32_t> ResourceList::members(GLuint index) const {
    return installed_->executable->reflection.members_of(resources_[index]);
}

GLint ResourceList::property(GLuint index, GLenum property) const {
    const Resource& resource = resources_[index];
    const bool is_counter = resource.type.kind == ValueKind::atomic_counter;
    const auto referenced_by = [&](nir::Stage stage) {
        return resource.stages >> static_cast<int>(stage) & 1;
    };
    switch (property) {
    case GL_NAME_LENGTH: return static_cast<GLint>(resource.name.count + 1);
    case GL_TYPE: return type_token(resource.type);
    case GL_ARRAY_SIZE: return static_cast<GLint>(resource.array_size);
    case GL_LOCATION: return resource.location;
    case GL_LOCATION_INDEX_EXT:
        return resource.location >= 0 && referenced_by(nir::Stage::fragment) ? resource.blend_index : -1;
    case GL_OFFSET: return resource.offset;
    case GL_BLOCK_INDEX: return is_counter ? -1 : resource.block;
    case GL_ATOMIC_COUNTER_BUFFER_INDEX: return is_counter ? resource.block : -1;
    case GL_ARRAY_STRIDE: return resource.array_stride;
    case GL_MATRIX_STRIDE: return resource.matrix_stride;
    case GL_IS_PER_PATCH: return resource.is_per_patch;
    case GL_IS_ROW_MAJOR: return resource.row_major;
    case GL_TOP_LEVEL_ARRAY_SIZE: return static_cast<GLint>(resource.top_level_array_size);
    case GL_TOP_LEVEL_ARRAY_STRIDE: return static_cast<GLint>(resource.top_level_array_stride);
    case GL_BUFFER_DATA_SIZE: return static_cast<GLint>(resource.data_size);
    case GL_NUM_ACTIVE_VARIABLES: return static_cast<GLint>(resource.members.count);
    case GL_BUFFER_BINDING:
        return interface_ == Interface::uniform_block   ? installed_->values.uniform_buffers[index].binding
               : interface_ == Interface::storage_block ? installed_->values.storage_buffers[index].binding
                                                        : static_cast<GLint>(resource.binding);
    default:
        return referenced_by(std::ranges::find(stage_tokens, property, &StageTokens::referenced_by)->stage);
    }
}

std::optional<GLint> interface_summary(Context& ctx, const Program& program, GLenum pname) {
    const auto list = [&](Interface interface) { return ResourceList(program, interface); };
    const bool has_attributes =
        program.linked && program.executable()->reflection.facts.has(nir::Stage::vertex);
    switch (pname) {
    case GL_ACTIVE_ATTRIBUTES: return has_attributes ? list(Interface::input).count() : 0;
    case GL_ACTIVE_ATTRIBUTE_MAX_LENGTH: return has_attributes ? list(Interface::input).longest_name() : 0;
    case GL_ACTIVE_UNIFORMS: return list(Interface::uniform).count();
    case GL_ACTIVE_UNIFORM_MAX_LENGTH: return list(Interface::uniform).longest_name();
    case GL_ACTIVE_UNIFORM_BLOCKS: return list(Interface::uniform_block).count();
    case GL_ACTIVE_UNIFORM_BLOCK_MAX_NAME_LENGTH: return list(Interface::uniform_block).longest_name();
    case GL_TRANSFORM_FEEDBACK_VARYINGS: return list(Interface::feedback_varying).count();
    case GL_TRANSFORM_FEEDBACK_VARYING_MAX_LENGTH: return list(Interface::feedback_varying).longest_name();
    case GL_ACTIVE_ATOMIC_COUNTER_BUFFERS: return list(Interface::atomic_counter_buffer).count();
    default: return ctx.fail(GL_INVALID_ENUM, "unknown program parameter");
    }
}

} // namespace tepui::gl
