// The state that only the compatibility profile has. The structures whose names GLSL also has are laid out as
// shaders read them.
#pragma once

#include "gl/legacy/matrix.hpp"
#include "gl/legacy/vertex_stream.hpp"

#include <memory>

namespace tepui::gl {

class ListRecorder;
struct AttributeStacks;

inline constexpr unsigned legacy_units = 8; // of texture coordinates, and of texture environments
inline constexpr unsigned max_lights = 8;
inline constexpr unsigned max_clip_planes = 8;
inline constexpr unsigned max_list_nesting = 64;
inline constexpr unsigned max_matrix_depth = 32;
inline constexpr unsigned max_attribute_depth = 16;
inline constexpr unsigned max_name_depth = 64;

struct MatrixStack {
    Matrix top;
    std::vector<Matrix> below;
};

struct Transform {
    GLenum16 matrix_mode = GL_MODELVIEW;
    std::array<Vec4, max_clip_planes> clip_planes = {}; // in eye space
};

// The first five in the order of gl_MaterialParameters.
enum class MaterialPart : uint8_t { emission, ambient, diffuse, specular, shininess, color_indexes };
inline constexpr unsigned material_parts = 6;

// Materials are attributes, since they may change from vertex to vertex.
constexpr unsigned material_attribute(unsigned face, MaterialPart part) {
    return attrib::material0 + face * material_parts + static_cast<unsigned>(part);
}

// gl_LightSourceParameters, in eye space.
struct Light {
    Vec4 ambient = {0, 0, 0, 1};
    Vec4 diffuse = {0, 0, 0, 1};
    Vec4 specular = {0, 0, 0, 1};
    Vec4 position = {0, 0, 1, 0};
    Vec4 half_vector = {0, 0, 1, 1};
    std::array<float, 3> spot_direction = {0, 0, -1};
    float spot_exponent = 0;
    float spot_cutoff = 180;
    float spot_cosine = -1;
    std::array<float, 3> attenuation = {1, 0, 0};
    std::array<float, 3> padding = {};
};

struct Lighting {
    std::array<Light, max_lights> lights = {{{.diffuse = {1, 1, 1, 1}, .specular = {1, 1, 1, 1}}}};
    Vec4 ambient = {0.2F, 0.2F, 0.2F, 1};
    bool local_viewer = false;
    bool two_sided = false;
    GLenum16 color_control = GL_SINGLE_COLOR;
    GLenum16 shade_model = GL_SMOOTH;
    GLenum16 color_material_face = GL_FRONT_AND_BACK;
    GLenum16 color_material_parameter = GL_AMBIENT_AND_DIFFUSE;
    GLenum16 clamp_vertex_color = GL_TRUE;
};

struct FogParameters {
    Vec4 color = {};
    float density = 1, start = 0, end = 1;
    float index = 0; // where shaders find the scale
    GLenum16 mode = GL_EXP;
    GLenum16 source = GL_FRAGMENT_DEPTH;
};

struct TexCoordGenerator {
    GLenum16 mode = GL_EYE_LINEAR;
    Vec4 object_plane = {};
    Vec4 eye_plane = {};
};

// How a unit makes its colour, or its alpha.
struct Combiner {
    GLenum16 function = GL_MODULATE;
    std::array<GLenum16, 3> sources = {GL_TEXTURE, GL_PREVIOUS, GL_CONSTANT};
    std::array<GLenum16, 3> operands = {GL_SRC_ALPHA, GL_SRC_ALPHA, GL_SRC_ALPHA};
    uint16_t scale = 1;
};

struct LegacyUnit {
    uint16_t enabled_targets = 0; // TextureTargets
    uint8_t generated_coords = 0; // a mask of s, t, r and q
    bool replaces_coords = false; // in point sprites
    GLenum16 mode = GL_MODULATE;
    Vec4 color = {};
    std::array<Combiner, 2> combiners = {{{.operands = {GL_SRC_COLOR, GL_SRC_COLOR, GL_SRC_ALPHA}}}};
    std::array<TexCoordGenerator, 4> generators = {
        {{GL_EYE_LINEAR, {1, 0, 0, 0}, {1, 0, 0, 0}}, {GL_EYE_LINEAR, {0, 1, 0, 0}, {0, 1, 0, 0}}}};
};

struct RasterPosition {
    bool is_valid = true;
    Vec4 window = {0, 0, 0, 1}; // w is that of clip space
    CurrentValues values = {};  // the colours, the fog distance and the texture coordinates
};

// One axis of an evaluator's map, or of the grid.
struct Domain {
    GLint count = 1; // the order, or the number of steps
    float from = 0, to = 1;
};

struct Evaluation {
    uint32_t enabled = 0; // by map_index()
    Domain grid1;
    std::array<Domain, 2> grid2;
};

struct EvaluatorMap {
    std::array<Domain, 2> domain;
    std::vector<Vec4> points; // v runs fastest; empty for the default
};

// Selection and feedback.
struct Reporting {
    GLenum16 mode = GL_RENDER; // or GL_CURRENT_RASTER_POSITION, while a vertex is on its way there
    std::span<GLuint> hits;
    std::span<GLfloat> feedback;
    bool has_hits = false, has_feedback = false; // buffers, however small
    GLenum16 feedback_type = GL_2D;
    size_t written = 0; // may pass the end of the buffer
    GLint hit_count = 0;
    std::optional<std::array<float, 2>> hit_depths;
    std::vector<GLuint> names;
};

// All that glPushAttrib copies.
struct LegacySettings {
    Transform transform;
    Lighting lighting;
    FogParameters fog;
    std::array<LegacyUnit, legacy_units> units;
    RasterPosition raster;
    Evaluation evaluation;
    std::array<uint32_t, 32> polygon_stipple; // bit x of row y
    uint16_t line_pattern = 0xffff;
    uint16_t line_repeat = 1;
    GLenum16 alpha_function = GL_ALWAYS;
    float alpha_reference = 0;
    GLenum16 clamp_fragment_color = GL_FIXED_ONLY;
    Vec4 clear_accum = {};
    float clear_index = 0;
    GLuint index_mask = ~0U;
    GLuint list_base = 0;
};

// Where these vary from vertex to vertex, a draw needs other shaders.
inline constexpr uint64_t attributes_that_choose_variants =
    ~uint64_t{0} << attrib::material0 | 1U << attrib::edge_flag;

struct BitmapTile {
    std::array<float, 2> place; // in the window
    std::array<float, 2> size;
    Vec4 rows; // see pixel_bits_attribute
};

struct LegacyState : LegacySettings {
    VertexStream stream;
    unsigned batches_ended_by_materials = 0; // in a row
    std::vector<BitmapTile> waiting_tiles;
    uint64_t varying_attributes = 0; // of the last batch, until something else is drawn
    MatrixStack modelview, projection;
    std::array<MatrixStack, legacy_units> texture_matrices;
    unsigned client_unit = 0;
    std::array<GLint, 2> locked_arrays = {};
    std::array<EvaluatorMap, 18> maps;
    Reporting reporting;
    unsigned list_depth = 0;
    std::shared_ptr<ListRecorder> recorder;
    std::shared_ptr<AttributeStacks> stacks; // made on first use
};

} // namespace tepui::gl
