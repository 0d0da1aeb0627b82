// The glGet* queries whose answers depend on the device and the context's configuration alone.
#include "gl/context.hpp"
#include "gl/hooks.hpp"
#include "gl/state/raster.hpp"

namespace tepui::gl {

namespace {

using glsl::StageLimits;

// A limit's names for the vertex, fragment, compute, geometry, control and evaluation stages.
struct PerStageLimit {
    uint32_t StageLimits::*limit;
    std::array<GLenum16, 6> names;
};

constexpr PerStageLimit per_stage_limits[] = {
    {&StageLimits::uniform_components,
     {GL_MAX_VERTEX_UNIFORM_COMPONENTS, GL_MAX_FRAGMENT_UNIFORM_COMPONENTS, GL_MAX_COMPUTE_UNIFORM_COMPONENTS,
      GL_MAX_GEOMETRY_UNIFORM_COMPONENTS, GL_MAX_TESS_CONTROL_UNIFORM_COMPONENTS,
      GL_MAX_TESS_EVALUATION_UNIFORM_COMPONENTS}},
    {&StageLimits::uniform_blocks,
     {GL_MAX_VERTEX_UNIFORM_BLOCKS, GL_MAX_FRAGMENT_UNIFORM_BLOCKS, GL_MAX_COMPUTE_UNIFORM_BLOCKS,
      GL_MAX_GEOMETRY_UNIFORM_BLOCKS, GL_MAX_TESS_CONTROL_UNIFORM_BLOCKS,
      GL_MAX_TESS_EVALUATION_UNIFORM_BLOCKS}},
    {&StageLimits::storage_blocks,
     {GL_MAX_VERTEX_SHADER_STORAGE_BLOCKS, GL_MAX_FRAGMENT_SHADER_STORAGE_BLOCKS,
      GL_MAX_COMPUTE_SHADER_STORAGE_BLOCKS, GL_MAX_GEOMETRY_SHADER_STORAGE_BLOCKS,
      GL_MAX_TESS_CONTROL_SHADER_STORAGE_BLOCKS, GL_MAX_TESS_EVALUATION_SHADER_STORAGE_BLOCKS}},
    {&StageLimits::samplers,
     {GL_MAX_VERTEX_TEXTURE_IMAGE_UNITS, GL_MAX_TEXTURE_IMAGE_UNITS, GL_MAX_COMPUTE_TEXTURE_IMAGE_UNITS,
      GL_MAX_GEOMETRY_TEXTURE_IMAGE_UNITS, GL_MAX_TESS_CONTROL_TEXTURE_IMAGE_UNITS,
      GL_MAX_TESS_EVALUATION_TEXTURE_IMAGE_UNITS}},
    {&StageLimits::images,
     {GL_MAX_VERTEX_IMAGE_UNIFORMS, GL_MAX_FRAGMENT_IMAGE_UNIFORMS, GL_MAX_COMPUTE_IMAGE_UNIFORMS,
      GL_MAX_GEOMETRY_IMAGE_UNIFORMS, GL_MAX_TESS_CONTROL_IMAGE_UNIFORMS,
      GL_MAX_TESS_EVALUATION_IMAGE_UNIFORMS}},
    {&StageLimits::atomic_counters,
     {GL_MAX_VERTEX_ATOMIC_COUNTERS, GL_MAX_FRAGMENT_ATOMIC_COUNTERS, GL_MAX_COMPUTE_ATOMIC_COUNTERS,
      GL_MAX_GEOMETRY_ATOMIC_COUNTERS, GL_MAX_TESS_CONTROL_ATOMIC_COUNTERS,
      GL_MAX_TESS_EVALUATION_ATOMIC_COUNTERS}},
    {&StageLimits::atomic_counter_buffers,
     {GL_MAX_VERTEX_ATOMIC_COUNTER_BUFFERS, GL_MAX_FRAGMENT_ATOMIC_COUNTER_BUFFERS,
      GL_MAX_COMPUTE_ATOMIC_COUNTER_BUFFERS, GL_MAX_GEOMETRY_ATOMIC_COUNTER_BUFFERS,
      GL_MAX_TESS_CONTROL_ATOMIC_COUNTER_BUFFERS, GL_MAX_TESS_EVALUATION_ATOMIC_COUNTER_BUFFERS}},
};

bool get_stage_limit(const glsl::Limits& limits, GLenum pname, StateWriter& out) {
    const StageLimits& vertex = limits.of(nir::Stage::vertex);
    const StageLimits& fragment = limits.of(nir::Stage::fragment);
    const StageLimits& compute = limits.of(nir::Stage::compute);
    const StageLimits& geometry = limits.of(nir::Stage::geometry);
    const StageLimits& control = limits.of(nir::Stage::tess_control);
    const StageLimits& evaluation = limits.of(nir::Stage::tess_eval);
    const std::array stages = {&vertex, &fragment, &compute, &geometry, &control, &evaluation};
    for (const PerStageLimit& row : per_stage_limits) {
        for (size_t i = 0; i < stages.size(); ++i) {
            if (row.names[i] == pname)
                return out(stages[i]->*row.limit);
        }
    }
    const auto all_components = [&](const StageLimits& stage) {
        return stage.uniform_components + stage.uniform_blocks * (limits.uniform_block_size / 4);
    };
    switch (pname) {
    case GL_MAX_VERTEX_UNIFORM_VECTORS: return out(vertex.uniform_components / 4);
    case GL_MAX_FRAGMENT_UNIFORM_VECTORS: return out(fragment.uniform_components / 4);
    case GL_MAX_COMBINED_VERTEX_UNIFORM_COMPONENTS: return out(all_components(vertex));
    case GL_MAX_COMBINED_FRAGMENT_UNIFORM_COMPONENTS: return out(all_components(fragment));
    case GL_MAX_COMBINED_COMPUTE_UNIFORM_COMPONENTS: return out(all_components(compute));
    case GL_MAX_COMBINED_GEOMETRY_UNIFORM_COMPONENTS: return out(all_components(geometry));
    case GL_MAX_GEOMETRY_INPUT_COMPONENTS: return out(geometry.input_components);
    case GL_MAX_GEOMETRY_OUTPUT_COMPONENTS: return out(geometry.output_components);
    case GL_MAX_GEOMETRY_OUTPUT_VERTICES: return out(limits.geometry_output_vertices);
    case GL_MAX_GEOMETRY_TOTAL_OUTPUT_COMPONENTS: return out(limits.geometry_total_output_components);
    case GL_MAX_COMBINED_TESS_CONTROL_UNIFORM_COMPONENTS: return out(all_components(control));
    case GL_MAX_COMBINED_TESS_EVALUATION_UNIFORM_COMPONENTS: return out(all_components(evaluation));
    case GL_MAX_TESS_CONTROL_INPUT_COMPONENTS: return out(control.input_components);
    case GL_MAX_TESS_CONTROL_OUTPUT_COMPONENTS: return out(control.output_components);
    case GL_MAX_TESS_CONTROL_TOTAL_OUTPUT_COMPONENTS: return out(limits.control_total_output_components);
    case GL_MAX_TESS_EVALUATION_INPUT_COMPONENTS: return out(evaluation.input_components);
    case GL_MAX_TESS_EVALUATION_OUTPUT_COMPONENTS: return out(evaluation.output_components);
    case GL_MAX_TESS_PATCH_COMPONENTS: return out(limits.patch_components);
    case GL_MAX_TESS_GEN_LEVEL: return out(limits.tessellation_level);
    case GL_MAX_PATCH_VERTICES: return out(limits.patch_vertices);
    case GL_MAX_IMAGE_SAMPLES: return out(0);
    case GL_MAX_VERTEX_OUTPUT_COMPONENTS: return out(vertex.output_components);
    case GL_MAX_FRAGMENT_INPUT_COMPONENTS: return out(fragment.input_components);
    default: return false;
    }
}

bool get_program_limit(const glsl::Limits& limits, GLenum pname, StateWriter& out) {
    switch (pname) {
    case GL_MAX_VERTEX_ATTRIBS: return out(limits.vertex_attribs);
    case GL_MAX_VARYING_VECTORS: return out(limits.varying_vectors);
    case GL_MAX_VARYING_COMPONENTS: return out(limits.varying_vectors * 4);
    case GL_MAX_CLIP_DISTANCES_APPLE: return out(limits.clip_distances);
    case GL_MAX_DUAL_SOURCE_DRAW_BUFFERS_EXT: return out(limits.dual_source_draw_buffers);
    case GL_MIN_PROGRAM_TEXEL_OFFSET: return out(limits.min_texel_offset);
    case GL_MAX_PROGRAM_TEXEL_OFFSET: return out(limits.max_texel_offset);
    case GL_MIN_PROGRAM_TEXTURE_GATHER_OFFSET: return out(limits.min_gather_offset);
    case GL_MAX_PROGRAM_TEXTURE_GATHER_OFFSET: return out(limits.max_gather_offset);
    case GL_MAX_UNIFORM_LOCATIONS: return out(limits.uniform_locations);
    case GL_MAX_UNIFORM_BLOCK_SIZE: return out(limits.uniform_block_size);
    case GL_MAX_SHADER_STORAGE_BLOCK_SIZE: return out(limits.storage_block_size);
    case GL_MAX_ATOMIC_COUNTER_BUFFER_SIZE: return out(limits.atomic_counter_buffer_size);
    case GL_MAX_COMBINED_TEXTURE_IMAGE_UNITS: return out(limits.texture_units);
    case GL_MAX_IMAGE_UNITS: return out(limits.image_units);
    case GL_MAX_UNIFORM_BUFFER_BINDINGS: return out(limits.uniform_buffer_bindings);
    case GL_MAX_SHADER_STORAGE_BUFFER_BINDINGS: return out(limits.storage_buffer_bindings);
    case GL_MAX_ATOMIC_COUNTER_BUFFER_BINDINGS: return out(limits.atomic_counter_bindings);
    case GL_MAX_COMBINED_UNIFORM_BLOCKS: return out(limits.combined_uniform_blocks);
    case GL_MAX_COMBINED_SHADER_STORAGE_BLOCKS: return out(limits.combined_storage_blocks);
    case GL_MAX_COMBINED_IMAGE_UNIFORMS: return out(limits.combined_images);
    case GL_MAX_COMBINED_ATOMIC_COUNTERS: return out(limits.combined_atomic_counters);
    case GL_MAX_COMBINED_ATOMIC_COUNTER_BUFFERS: return out(limits.combined_atomic_counter_buffers);
    case GL_MAX_COMBINED_SHADER_OUTPUT_RESOURCES: return out(limits.combined_output_resources);
    case GL_MAX_TRANSFORM_FEEDBACK_SEPARATE_ATTRIBS: return out(limits.feedback_buffers);
    case GL_MAX_TRANSFORM_FEEDBACK_INTERLEAVED_COMPONENTS: return out(limits.feedback_interleaved_components);
    case GL_MAX_TRANSFORM_FEEDBACK_SEPARATE_COMPONENTS: return out(limits.feedback_separate_components);
    case GL_MAX_COMPUTE_WORK_GROUP_INVOCATIONS: return out(limits.work_group_invocations);
    case GL_MAX_COMPUTE_SHARED_MEMORY_SIZE: return out(limits.shared_memory_size);
    default: return get_stage_limit(limits, pname, out);
    }
}

} // namespace

bool get_limit(Context& ctx, GLenum pname, StateWriter& out) {
    constexpr unsigned max_index = (1U << 24) - 1; // what every Vulkan device and GPU can address
    const pipe::Caps& caps = ctx.caps;
    switch (pname) {
    case GL_MAJOR_VERSION: return out(ctx.is_desktop() ? 3 : ctx.device.es_version / 10);
    case GL_MINOR_VERSION: return out(ctx.is_desktop() ? 3 : ctx.device.es_version % 10);
    case GL_CONTEXT_PROFILE_MASK:
        return out(ctx.is_compatibility() ? GL_CONTEXT_COMPATIBILITY_PROFILE_BIT
                                          : GL_CONTEXT_CORE_PROFILE_BIT);
    case GL_CONTEXT_FLAGS:
        return out((ctx.config.forward_compatible ? GL_CONTEXT_FLAG_FORWARD_COMPATIBLE_BIT : 0) |
                   (ctx.config.debug ? GL_CONTEXT_FLAG_DEBUG_BIT : 0) |
                   (ctx.config.robust_access ? GL_CONTEXT_FLAG_ROBUST_ACCESS_BIT : 0));
    case GL_POINT_SIZE_GRANULARITY:
    case GL_LINE_WIDTH_GRANULARITY: return out(0.125F);
    case GL_MAX_PROGRAM_TEXTURE_GATHER_COMPONENTS_ARB: return out(4);
    case GL_QUADS_FOLLOW_PROVOKING_VERTEX_CONVENTION: return ctx.is_compatibility() && out(false);
    case GL_TEXTURE_BUFFER_OFFSET_ALIGNMENT: return out(caps.storage_buffer_alignment);
    case GL_MAX_TEXTURE_BUFFER_SIZE: return out(ctx.limits.storage_block_size / 16);
    case GL_NUM_EXTENSIONS: return out(ctx.device.extensions.size());
    case GL_CONTEXT_ROBUST_ACCESS_KHR: return out(ctx.config.robust_access);
    case GL_RESET_NOTIFICATION_STRATEGY:
        return out(ctx.config.lose_on_reset ? GL_LOSE_CONTEXT_ON_RESET : GL_NO_RESET_NOTIFICATION);

    case GL_SUBPIXEL_BITS: return out(caps.subpixel_bits);
    case GL_MAX_VIEWPORT_DIMS: return out(caps.max_framebuffer_size, caps.max_framebuffer_size);
    case GL_POINT_SIZE_RANGE:
    case GL_ALIASED_POINT_SIZE_RANGE: return out(1.0F, caps.max_point_size);
    case GL_SMOOTH_LINE_WIDTH_RANGE: return out(thinnest_smooth_line, widest_smooth_line(caps));
    case GL_ALIASED_LINE_WIDTH_RANGE: return out(1.0F, caps.max_line_width);
    case GL_MAX_ELEMENT_INDEX:
    case GL_MAX_ELEMENTS_INDICES:
    case GL_MAX_ELEMENTS_VERTICES: return out(max_index);
    case GL_MAX_VERTEX_ATTRIB_BINDINGS: return out(pipe::max_vertex_buffers);
    case GL_MAX_VERTEX_ATTRIB_RELATIVE_OFFSET: return out(max_relative_offset);
    case GL_MAX_VERTEX_ATTRIB_STRIDE: return out(max_vertex_stride);
    case GL_UNIFORM_BUFFER_OFFSET_ALIGNMENT: return out(caps.uniform_buffer_alignment);
    case GL_SHADER_STORAGE_BUFFER_OFFSET_ALIGNMENT: return out(caps.storage_buffer_alignment);
    case GL_MAX_SERVER_WAIT_TIMEOUT: return out(INT64_MAX);
    case GL_TIMESTAMP_EXT: return out(ctx.pipe.timestamp());
    case GL_GPU_DISJOINT_EXT: return out(ctx.screen.is_lost());
    default: return get_program_limit(ctx.limits, pname, out);
    }
}

bool get_indexed_limit(Context& ctx, GLenum pname, GLuint index, StateWriter& out) {
    if (pname != GL_MAX_COMPUTE_WORK_GROUP_COUNT && pname != GL_MAX_COMPUTE_WORK_GROUP_SIZE)
        return false;
    const auto& limit =
        pname == GL_MAX_COMPUTE_WORK_GROUP_COUNT ? ctx.limits.work_group_count : ctx.limits.work_group_size;
    return !check_index(ctx, index, limit.size()) || out(limit[index]);
}

} // namespace tepui::gl
