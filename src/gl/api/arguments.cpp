#include "gl/api/arguments.hpp"

#include "gallium/auxiliary/vertex_rewrite.hpp"
#include "gl/context.hpp"

namespace tepui::gl {

bool check_packed_type(Context& ctx, GLenum type) {
    return type == GL_INT_2_10_10_10_REV || type == GL_UNSIGNED_INT_2_10_10_10_REV ||
           ctx.fail(GL_INVALID_ENUM, "not a packed type");
}

AttributeValue unpacked_value(GLuint word, unsigned size, GLenum type, bool normalizes) {
    using enum format::Numeric;
    const auto numeric = type == GL_INT_2_10_10_10_REV ? (normalizes ? snorm : sscaled)
                         : normalizes                  ? unorm
                                                       : uscaled;
    AttributeValue value = real_value(0);
    aux::widen_vertices(reinterpret_cast<std::byte*>(&value),
                        {{numeric, aux::VertexFormat::packed, static_cast<uint8_t>(size)},
                         reinterpret_cast<const std::byte*>(std::array<GLuint, 1>{word}.data()),
                         0,
                         1});
    return value;
}

unsigned value_count(GLenum pname) {
    switch (pname) {
    case GL_AMBIENT:
    case GL_AMBIENT_AND_DIFFUSE:
    case GL_DIFFUSE:
    case GL_EMISSION:
    case GL_EYE_PLANE:
    case GL_FOG_COLOR:
    case GL_LIGHT_MODEL_AMBIENT:
    case GL_OBJECT_PLANE:
    case GL_PATCH_DEFAULT_OUTER_LEVEL:
    case GL_POSITION:
    case GL_SPECULAR:
    case GL_TEXTURE_BORDER_COLOR:
    case GL_TEXTURE_ENV_COLOR:
    case GL_TEXTURE_SWIZZLE_RGBA: return 4;
    case GL_COLOR_INDEXES:
    case GL_POINT_DISTANCE_ATTENUATION:
    case GL_SPOT_DIRECTION: return 3;
    case GL_PATCH_DEFAULT_INNER_LEVEL: return 2;
    default: return 1;
    }
}

} // namespace tepui::gl
