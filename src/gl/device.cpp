// GL's limits and strings, from the screen's capabilities.
#include "gl/device.hpp"

#include <algorithm>
#include <bit>

#include "compiler/glsl/preprocessor/language.hpp"
#include "gallium/auxiliary/video_frame.hpp"

namespace tepui::gl {

namespace {

constexpr unsigned sampling_stages = 3;
constexpr unsigned tessellation_samplers = 16; // for each of its two stages

glsl::StageLimits stage_limits(const pipe::Caps& caps, Api api, bool can_store) {
    // The stages of a draw share its constants and texture slots, with each other and with GL's own state.
    const uint32_t stages = api == Api::es ? 2 : 3, state_bytes = api == Api::es ? 64 : 4096;
    glsl::StageLimits stage;
    stage.uniform_components = std::min((caps.max_constants_bytes - state_bytes) / (16 * stages) * 4, 16384U);
    stage.uniform_blocks = std::min(caps.max_uniform_buffers, 16U);
    stage.samplers =
        std::min(caps.max_textures, (pipe::max_texture_slots - 2 * tessellation_samplers) / stages);
    stage.input_components = stage.output_components = std::min(caps.max_varying_vectors, 31U) * 4 + 4;

    // Atomic counters live in storage buffers, so the two kinds share the screen's number.
    const uint32_t buffers = can_store ? caps.max_storage_buffers : 0;
    stage.atomic_counter_buffers =
        std::min(buffers >= 8 ? buffers / 2 : buffers / 4, max_atomic_counter_bindings);
    stage.storage_blocks = std::min(buffers - stage.atomic_counter_buffers, 16U);
    stage.atomic_counters = stage.atomic_counter_buffers ? 4096 : 0;
    stage.images = can_store ? std::min(caps.max_images, max_image_units / 2) : 0;
    return stage;
}

void set_combined_limits(glsl::Limits& limits, Api api, bool tessellates) {
    const glsl::StageLimits& vertex = limits.of(nir::Stage::vertex);
    const glsl::StageLimits& fragment = limits.of(nir::Stage::fragment);
    limits.texture_units = limits.combined_samplers =
        fragment.samplers * sampling_stages + (tessellates ? 2 * tessellation_samplers : 0);
    limits.image_units = max_image_units;
    limits.uniform_buffer_bindings = max_uniform_buffer_bindings;
    limits.storage_buffer_bindings = max_storage_buffer_bindings;
    limits.atomic_counter_bindings = max_atomic_counter_bindings;
    const uint32_t drawing_stages = (api == Api::es ? 2 : 3) + (tessellates ? 2 : 0);
    limits.combined_uniform_blocks =
        std::min(fragment.uniform_blocks * drawing_stages, pipe::max_uniform_buffer_slots);
    limits.combined_storage_blocks = vertex.storage_blocks + fragment.storage_blocks;
    limits.combined_images = vertex.images + fragment.images;
    limits.combined_atomic_counters = vertex.atomic_counters + fragment.atomic_counters;
    limits.combined_atomic_counter_buffers = vertex.atomic_counter_buffers + fragment.atomic_counter_buffers;
    limits.combined_output_resources =
        limits.combined_storage_blocks + limits.combined_images + limits.draw_buffers;
}

glsl::Limits screen_limits(const pipe::Screen& screen, Api api) {
    const pipe::Caps& caps = screen.caps();
    glsl::Limits limits;
    limits.stages.fill(stage_limits(caps, api, caps.compute));
    limits.of(nir::Stage::vertex) = stage_limits(caps, api, caps.compute && caps.vertex_stores);
    for (const nir::Stage stage : {nir::Stage::tess_control, nir::Stage::tess_eval, nir::Stage::geometry})
        limits.of(stage) = stage_limits(caps, api, false);
    for (const nir::Stage stage : {nir::Stage::tess_control, nir::Stage::tess_eval}) {
        limits.of(stage).samplers = tessellation_samplers;
        limits.of(stage).uniform_components = 1024;
    }

    limits.vertex_attribs = pipe::max_vertex_attributes;
    limits.varying_vectors = std::min(caps.max_varying_vectors, 31U);
    limits.draw_buffers = std::min(caps.max_color_targets, pipe::max_color_targets);
    limits.dual_source_draw_buffers = caps.dual_source_blend ? 1 : 0;
    limits.samples = std::bit_floor(screen.format_support(pipe::Format::r8g8b8a8_unorm).sample_counts);
    limits.min_texel_offset = caps.min_texel_offset;
    limits.max_texel_offset = caps.max_texel_offset;
    limits.min_gather_offset = caps.min_gather_offset;
    limits.max_gather_offset = caps.max_gather_offset;
    limits.uniform_block_size = std::min(caps.max_uniform_buffer_size, 1U << 16);
    limits.storage_block_size = std::min(caps.max_storage_buffer_size, 1U << 30);
    limits.feedback_buffers = pipe::max_stream_output_buffers;
    limits.feedback_interleaved_components = limits.feedback_separate_components = 128;
    for (unsigned i = 0; i < 3; ++i)
        limits.work_group_count[i] = std::min<uint32_t>(caps.max_workgroup_count[i], INT32_MAX);
    limits.work_group_size = caps.max_workgroup_size;
    limits.work_group_invocations = caps.max_workgroup_invocations;
    limits.shared_memory_size = caps.max_shared_memory;
    set_combined_limits(limits, api, caps.tessellation && api != Api::es);
    return limits;
}

} // namespace

Device::Device(Ref<pipe::Screen> opened, Api spoken)
    : screen(std::move(opened)), api(spoken), renderer("Tepui " + screen->name()) {
    glsl.limits = screen_limits(*screen, api);
    enable_features();

    // This one is the language's alone: GL has no name for it.
    glsl::ExtensionSet in_shaders = glsl::Extension::ext_control_flow_attributes;
    for (const char* name : extensions) {
        extension_string.append(name).append(" ");
        if (const auto extension = glsl::find_extension(name))
            in_shaders = in_shaders | *extension;
    }
    glsl.extensions = in_shaders.bits();
    glsl.api = api == Api::es     ? glsl::Api::es
               : api == Api::core ? glsl::Api::core_profile
                                  : glsl::Api::desktop;
    glsl.max_es_version = api != Api::es ? 300 : es_version == 20 ? 100 : es_version * 10;
    glsl.max_desktop_version = api == Api::es ? 0 : 330;
    glsl.fixed_function = api == Api::compatibility;
}

const Device& Device::speaking(Api wanted) const {
    if (wanted == api)
        return *this;
    const std::lock_guard lock(mutex_);
    Ref<Device>& sibling = siblings_[static_cast<size_t>(wanted)];
    if (!sibling) {
        sibling = make_ref<Device>(screen, wanted);
        sibling->find_shared_image = find_shared_image;
    }
    return *sibling;
}

Ref<pipe::Program> Device::video_program() const {
    const std::lock_guard lock(mutex_);
    if (!video_program_)
        video_program_ = aux::make_video_program(*screen);
    return video_program_;
}

} // namespace tepui::gl
