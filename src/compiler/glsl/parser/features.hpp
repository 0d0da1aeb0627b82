// The versions and extensions that bring each feature of the language.
#pragma once

#include "compiler/glsl/preprocessor/language.hpp"

namespace tepui::glsl::feature {

inline constexpr Since clip_distances{never, 130, Extension::apple_clip_distance};
inline constexpr Since always{100, 110};
inline constexpr Since desktop{never, 110};

inline constexpr Since implicit_conversions{never, 120};
inline constexpr Since array_values{300, 120};
inline constexpr Since arrays_of_arrays{310, never, Extension::arb_arrays_of_arrays};
inline constexpr Since matrix_from_matrix{100, 120};
inline constexpr Since integer_operators{300, 130};
inline constexpr Since uniform_initializers{never, 120};
inline constexpr Since in_out_variables{
    300, 130,
    Extension::arb_explicit_attrib_location | Extension::arb_separate_shader_objects |
        Extension::arb_fragment_coord_conventions | Extension::arb_tessellation_shader};
inline constexpr Since integer_interfaces{300, 130};
inline constexpr Since structure_varyings{300, 150};
inline constexpr Since array_attributes{never, 150};
inline constexpr Since uniform_blocks{
    300, 140, Extension::arb_uniform_buffer_object | Extension::arb_shader_storage_buffer_object};
inline constexpr Since block_instance_names{300, 150, Extension::arb_shader_storage_buffer_object};
inline constexpr Since io_blocks{never, 150};
inline constexpr Since tessellation{never, never, Extension::arb_tessellation_shader};
inline constexpr Since attribute_locations{300, 330, Extension::arb_explicit_attrib_location};
inline constexpr Since varying_locations{310, never, Extension::arb_separate_shader_objects};
inline constexpr Since uniform_locations{310, never, Extension::arb_explicit_uniform_location};
inline constexpr Since compute{310, never, Extension::arb_compute_shader};
inline constexpr Since atomic_counters{310, never, Extension::arb_shader_atomic_counters};
inline constexpr Since storage_blocks{310, never, Extension::arb_shader_storage_buffer_object};
inline constexpr Since images{310, never, Extension::arb_shader_image_load_store};
inline constexpr Since desktop_images{never, never, images.extensions};
inline constexpr Since bindings{310, never, Extension::arb_shading_language_420pack};
inline constexpr Since free_qualifier_order = bindings;
// Initialiser lists, swizzles of scalars, length() of vectors, converted results, run-time const variables.
inline constexpr Since pack420{never, never, Extension::arb_shading_language_420pack};
inline constexpr Since control_flow_attributes{never, never, Extension::ext_control_flow_attributes};

} // namespace tepui::glsl::feature
