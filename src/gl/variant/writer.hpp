// The passes and generators that make a variant's shaders. All work on lowered NIR.
#pragma once

#include "compiler/nir/builder.hpp"
#include "gl/variant/variant.hpp"

namespace tepui::gl {

// Varyings that GLSL has no name for.
inline constexpr unsigned varying_edge_flag = nir::varying_fog + 1;
inline constexpr unsigned varying_pixel_coord = nir::varying_fog + 2;
inline constexpr unsigned varying_pixel_bits = nir::varying_fog + 3;
// The x, y and w of the position, and then 1 for the front or 0 for the back. No rectangle of pixels has it.
inline constexpr unsigned varying_primitive_data = varying_pixel_coord;

inline bool is_flat(const nir::IoSlot& slot) {
    return slot.interpolation == nir::Interpolation::flat || slot.type != nir::BaseType::float32;
}

// Gives out the variant's constants, attributes and slots.
struct VariantWriter {
    // `part` counts floats from the start of the value.
    nir::Value state(nir::Builder& b, StateValue value, unsigned index = 0, unsigned face = 0,
                     unsigned part = 0, unsigned components = 4);
    // Four floats. If the shader has too many attributes already, it gets `otherwise`.
    nir::Value attribute(nir::Builder& b, unsigned attribute, nir::Value otherwise = {});
    uint8_t add_sampler(glsl::ValueType type, unsigned unit);

    const VariantKey& key;
    Variant& variant;
    glsl::SlotCounts slots; // so far
};

// `wanted` is a mask of varyings.
void write_fixed_vertex(nir::Builder& b, VariantWriter& writer, uint64_t wanted);
void write_window_vertex(nir::Builder& b, VariantWriter& writer, uint64_t wanted);
// What GL does for a program that has an evaluation shader alone.
void write_default_control(nir::Builder& b, VariantWriter& writer, const nir::ShaderInfo& vertex);
void write_outline(nir::Builder& b, VariantWriter& writer, const nir::ShaderInfo& vertex);
void write_fixed_fragment(nir::Builder& b, VariantWriter& writer);

// Leaves only the textures that drivers have: none that is 1D, a rectangle or a buffer, and none with
// GL_CLAMP.
void lower_texture_shapes(nir::Shader& shader, VariantWriter& writer);
// What stands for an operation on a buffer texture or image.
nir::Value access_buffer_texel(nir::Builder& b, VariantWriter& writer, const nir::Instr& access);
// For the last stage before the rasteriser.
void emulate_for_vertices(nir::Shader& shader, VariantWriter& writer, uint64_t wanted);
void emulate_for_fragments(nir::Shader& shader, VariantWriter& writer);

} // namespace tepui::gl
