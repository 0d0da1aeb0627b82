// Which GLSL a shader is written in: stage, version, profile and extensions.
#pragma once

#include "compiler/nir/stage.hpp"

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace tepui::glsl {

// In the order of the table in language.cpp.
enum class Extension : uint8_t {
    apple_clip_distance,
    arb_arrays_of_arrays,
    arb_compatibility,
    arb_compute_shader,
    arb_draw_buffers,
    arb_draw_instanced,
    arb_explicit_attrib_location,
    arb_explicit_uniform_location,
    arb_fragment_coord_conventions,
    arb_separate_shader_objects,
    arb_shader_atomic_counters,
    arb_shader_bit_encoding,
    arb_shader_image_load_store,
    arb_shader_image_size,
    arb_shader_storage_buffer_object,
    arb_shader_texture_lod,
    arb_shading_language_420pack,
    arb_shading_language_packing,
    arb_tessellation_shader,
    arb_texture_cube_map_array,
    arb_texture_gather,
    arb_texture_multisample,
    arb_texture_rectangle,
    arb_uniform_buffer_object,
    ext_blend_func_extended,
    ext_control_flow_attributes,
    ext_draw_buffers,
    ext_frag_depth,
    ext_shader_integer_mix,
    ext_shader_texture_lod,
    ext_shadow_samplers,
    ext_texture_array,
    oes_egl_image_external,
    oes_egl_image_external_essl3,
    oes_shader_image_atomic,
    oes_standard_derivatives,
    oes_texture_3d,
    oes_texture_storage_multisample_2d_array,
    count,
};

class ExtensionSet {
public:
    constexpr ExtensionSet() = default;
    constexpr ExtensionSet(Extension extension) : bits_(uint64_t{1} << unsigned(extension)) {}
    static constexpr ExtensionSet all() { return from_bits((uint64_t{1} << unsigned(Extension::count)) - 1); }
    static constexpr ExtensionSet from_bits(uint64_t bits) {
        ExtensionSet set;
        set.bits_ = bits;
        return set;
    }

    constexpr uint64_t bits() const { return bits_; }
    constexpr bool intersects(ExtensionSet other) const { return (bits_ & other.bits_) != 0; }
    constexpr ExtensionSet without(ExtensionSet other) const { return from_bits(bits_ & ~other.bits_); }

private:
    uint64_t bits_ = 0;
};

constexpr ExtensionSet operator|(ExtensionSet a, ExtensionSet b) {
    return ExtensionSet::from_bits(a.bits() | b.bits());
}
constexpr ExtensionSet operator|(Extension a, Extension b) {
    return ExtensionSet(a) | ExtensionSet(b);
}

// A version that no shader has.
inline constexpr uint16_t never = 0xffff;

// The first ES version and the first desktop version with some feature, and the extensions that bring it
// earlier.
struct Since {
    uint16_t es = never;
    uint16_t desktop = never;
    ExtensionSet extensions = {};
};

struct ExtensionInfo {
    std::string_view name; // With its GL_ prefix.
    uint16_t first_es;
    uint16_t last_es;
    uint16_t first_desktop;
};

const ExtensionInfo& extension_info(Extension extension);
std::optional<Extension> find_extension(std::string_view name);

struct Language {
    nir::Stage stage = nir::Stage::vertex;
    uint16_t version = 110;
    bool es = false;
    bool compatibility = false;   // The fixed-function built-ins exist. Never in ES.
    bool has_depth_modes = false; // GL_DEPTH_TEXTURE_MODE shapes the results of shadow2D and its like.
    ExtensionSet enabled;

    bool has(Extension extension) const { return enabled.intersects(extension); }
    bool at_least(uint16_t es_version, uint16_t desktop_version) const {
        return version >= (es ? es_version : desktop_version);
    }
    bool has(const Since& since) const {
        return at_least(since.es, since.desktop) || enabled.intersects(since.extensions);
    }
    // Whether a shader of this version may enable the extension.
    bool admits(Extension extension) const;
    // "GLSL ES 3.00" or "GLSL 1.20".
    std::string name() const;
};

} // namespace tepui::glsl
