// The table of GLSL extensions.
#include "compiler/glsl/preprocessor/language.hpp"

#include "util/text.hpp"

#include <iterator>

namespace tepui::glsl {
namespace {

constexpr ExtensionInfo extension_table[] = {
    {"GL_APPLE_clip_distance", 100, never, never},
    {"GL_ARB_arrays_of_arrays", never, never, 110},
    {"GL_ARB_compatibility", never, never, 110},
    {"GL_ARB_compute_shader", never, never, 110},
    {"GL_ARB_draw_buffers", never, never, 110},
    {"GL_ARB_draw_instanced", never, never, 110},
    {"GL_ARB_explicit_attrib_location", never, never, 110},
    {"GL_ARB_explicit_uniform_location", never, never, 110},
    {"GL_ARB_fragment_coord_conventions", never, never, 110},
    {"GL_ARB_separate_shader_objects", never, never, 110},
    {"GL_ARB_shader_atomic_counters", never, never, 110},
    {"GL_ARB_shader_bit_encoding", never, never, 110},
    {"GL_ARB_shader_image_load_store", never, never, 130},
    {"GL_ARB_shader_image_size", never, never, 110},
    {"GL_ARB_shader_storage_buffer_object", never, never, 110},
    {"GL_ARB_shader_texture_lod", never, never, 110},
    {"GL_ARB_shading_language_420pack", never, never, 110},
    {"GL_ARB_shading_language_packing", never, never, 110},
    {"GL_ARB_tessellation_shader", never, never, 110},
    {"GL_ARB_texture_cube_map_array", never, never, 110},
    {"GL_ARB_texture_gather", never, never, 110},
    {"GL_ARB_texture_multisample", never, never, 110},
    {"GL_ARB_texture_rectangle", never, never, 110},
    {"GL_ARB_uniform_buffer_object", never, never, 110},
    {"GL_EXT_blend_func_extended", 100, never, never},
    {"GL_EXT_control_flow_attributes", 100, never, 110},
    {"GL_EXT_draw_buffers", 100, never, never},
    {"GL_EXT_frag_depth", 100, 100, never},
    {"GL_EXT_shader_integer_mix", 300, never, 130},
    {"GL_EXT_shader_texture_lod", 100, 100, never},
    {"GL_EXT_shadow_samplers", 100, 100, never},
    {"GL_EXT_texture_array", never, never, 110},
    {"GL_OES_EGL_image_external", 100, never, never},
    {"GL_OES_EGL_image_external_essl3", 300, never, never},
    {"GL_OES_shader_image_atomic", 310, never, never},
    {"GL_OES_standard_derivatives", 100, never, never},
    {"GL_OES_texture_3D", 100, 100, never},
    {"GL_OES_texture_storage_multisample_2d_array", 310, never, never},
};
static_assert(std::size(extension_table) == size_t(Extension::count));

} // namespace

const ExtensionInfo& extension_info(Extension extension) {
    return extension_table[size_t(extension)];
}

std::optional<Extension> find_extension(std::string_view name) {
    for (const ExtensionInfo& info : extension_table) {
        if (info.name == name)
            return Extension(&info - extension_table);
    }
    return std::nullopt;
}

bool Language::admits(Extension extension) const {
    const ExtensionInfo& info = extension_info(extension);
    return at_least(info.first_es, info.first_desktop) && (!es || version <= info.last_es);
}

std::string Language::name() const {
    return fmt::format("GLSL {}{}.{:02}", es ? "ES " : "", version / 100, version % 100);
}

} // namespace tepui::glsl
