// What a context or tool lets the GLSL compiler accept: language versions, extensions and resource limits.
// Options are plain bytes without padding, so that the shader cache can hash them whole.
#pragma once

#include <array>
#include <cstdint>

#include "compiler/nir/stage.hpp"

namespace tepui::glsl {

struct StageLimits {
    uint32_t uniform_components = 16384; // in the default block
    uint32_t uniform_blocks = 14;
    uint32_t storage_blocks = 16;
    uint32_t samplers = 32;
    uint32_t images = 8;
    uint32_t atomic_counters = 4096;
    uint32_t atomic_counter_buffers = 8;
    uint32_t input_components = 128;
    uint32_t output_components = 128;
};

// The source of the gl_Max* constants and of the linker's checks. The defaults serve offline compiles.
struct Limits {
    std::array<StageLimits, nir::stage_count> stages;

    uint32_t vertex_attribs = 16;
    uint32_t varying_vectors = 32;
    uint32_t draw_buffers = 8;
    uint32_t dual_source_draw_buffers = 1;
    uint32_t clip_distances = 8;
    uint32_t samples = 4;
    int32_t min_texel_offset = -8;
    int32_t max_texel_offset = 7;
    int32_t min_gather_offset = -32;
    int32_t max_gather_offset = 31;

    uint32_t uniform_locations = 16384;
    uint32_t uniform_block_size = 65536;
    uint32_t storage_block_size = 1U << 27;
    uint32_t atomic_counter_buffer_size = 16384;

    // Binding points.
    uint32_t texture_units = 96;
    uint32_t image_units = 32;
    uint32_t uniform_buffer_bindings = 72;
    uint32_t storage_buffer_bindings = 32;
    uint32_t atomic_counter_bindings = 8;

    // Sums over the stages of a program.
    uint32_t combined_samplers = 96;
    uint32_t combined_uniform_blocks = 42;
    uint32_t combined_storage_blocks = 32;
    uint32_t combined_images = 24;
    uint32_t combined_atomic_counters = 4096;
    uint32_t combined_atomic_counter_buffers = 8;
    uint32_t combined_output_resources = 64;

    uint32_t feedback_buffers = 4;
    uint32_t feedback_interleaved_components = 64;
    uint32_t feedback_separate_components = 4;

    uint32_t geometry_output_vertices = 256;
    uint32_t geometry_total_output_components = 1024;

    uint32_t patch_vertices = 32;
    uint32_t patch_components = 120;
    uint32_t tessellation_level = 64;
    uint32_t control_total_output_components = 4096;

    std::array<uint32_t, 3> work_group_count = {65535, 65535, 65535};
    std::array<uint32_t, 3> work_group_size = {1024, 1024, 64};
    uint32_t work_group_invocations = 1024;
    uint32_t shared_memory_size = 32768;

    // The compatibility profile's fixed-function state.
    uint32_t lights = 8;
    uint32_t clip_planes = 8;
    uint32_t fixed_texture_units = 8;
    uint32_t texture_coords = 8;

    const StageLimits& of(nir::Stage stage) const { return stages[static_cast<size_t>(stage)]; }
    StageLimits& of(nir::Stage stage) { return stages[static_cast<size_t>(stage)]; }
};

// A shader that has no #version is in GLSL ES 1.00, or else in desktop GLSL 1.10.
enum class Api : uint32_t { es, desktop, core_profile };

struct Options {
    uint64_t extensions = ~uint64_t{0}; // bit N offers the Extension whose value is N
    Api api = Api::desktop;
    uint16_t max_es_version = 310;      // 0 refuses GLSL ES
    uint16_t max_desktop_version = 330; // 0 refuses desktop GLSL
    uint16_t algebraic_rules = 1;       // 0 gives IR that no rule has touched
    uint16_t fixed_function = 0;        // 1 in a compatibility context, whose variants complete the shaders

    Limits limits;
};

} // namespace tepui::glsl
