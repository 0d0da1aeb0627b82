#include "gallium/drivers/zink/screen.hpp"

#include "drm/fourcc.hpp"
#include "drm/sync_file.hpp"
#include "gallium/drivers/zink/context.hpp"
#include "gallium/drivers/zink/swapchain.hpp"
#include "util/text.hpp"

namespace tepui::zink {
namespace {

void set_raster_caps(pipe::Caps& caps, const VkPhysicalDeviceLimits& limits,
                     const VkPhysicalDeviceFeatures& core) {
    caps.max_texture_size = std::min(limits.maxImageDimension2D, 16384U);
    caps.max_3d_texture_size = std::min(limits.maxImageDimension3D, 2048U);
    caps.max_cube_size = std::min(limits.maxImageDimensionCube, caps.max_texture_size);
    caps.max_array_layers = std::min(limits.maxImageArrayLayers, 2048U);
    caps.max_framebuffer_size =
        std::min({limits.maxFramebufferWidth, limits.maxFramebufferHeight, caps.max_texture_size});
    caps.max_color_targets = std::min(limits.maxColorAttachments, pipe::max_color_targets);
    caps.empty_framebuffer_sample_counts =
        limits.framebufferNoAttachmentsSampleCounts & supported_sample_counts;
    caps.subpixel_bits = limits.subPixelPrecisionBits;
    caps.max_point_size = core.largePoints ? limits.pointSizeRange[1] : 1;
    caps.max_line_width = core.wideLines ? limits.lineWidthRange[1] : 1;
    caps.max_lod_bias = limits.maxSamplerLodBias;
    caps.max_anisotropy = core.samplerAnisotropy ? limits.maxSamplerAnisotropy : 1;
    caps.min_texel_offset = limits.minTexelOffset;
    caps.max_texel_offset = static_cast<int32_t>(limits.maxTexelOffset);
    caps.min_gather_offset = limits.minTexelGatherOffset;
    caps.max_gather_offset = static_cast<int32_t>(limits.maxTexelGatherOffset);
    caps.max_vertex_attribute_offset = std::min(limits.maxVertexInputAttributeOffset, 2047U);
    caps.max_vertex_stride = std::min(limits.maxVertexInputBindingStride, 2048U);
    // The position counts against the limit.
    caps.max_varying_vectors =
        std::min({limits.maxVertexOutputComponents, limits.maxFragmentInputComponents, 128U}) / 4 - 1;
    caps.clip_distances = core.shaderClipDistance;
    caps.depth_clamp = core.depthClamp;
    caps.logic_ops = core.logicOp;
    caps.dual_source_blend = core.dualSrcBlend;
}

void set_resource_caps(pipe::Caps& caps, const Features& features) {
    const VkPhysicalDeviceLimits& limits = features.limits();
    caps.max_constants_bytes = constants_range(features);
    caps.max_buffer_size = std::min<uint64_t>(features.properties13.maxBufferSize, INT32_MAX);
    caps.max_uniform_buffer_size = constants_range(features);
    caps.max_storage_buffer_size = std::min<uint32_t>(limits.maxStorageBufferRange, INT32_MAX);
    caps.uniform_buffer_alignment = std::max<uint32_t>(limits.minUniformBufferOffsetAlignment, 16);
    caps.storage_buffer_alignment = std::max<uint32_t>(limits.minStorageBufferOffsetAlignment, 16);
    // Two stages share a program's slots. One uniform buffer holds the constants.
    caps.max_textures =
        std::min({limits.maxPerStageDescriptorSamplers, limits.maxPerStageDescriptorSampledImages, 32U});
    caps.max_images = std::min(limits.maxPerStageDescriptorStorageImages, pipe::max_image_slots / 2);
    caps.max_uniform_buffers = std::min(limits.maxPerStageDescriptorUniformBuffers - 1, 16U);
    caps.max_storage_buffers =
        std::min(limits.maxPerStageDescriptorStorageBuffers, pipe::max_storage_buffer_slots / 2);

    for (unsigned axis = 0; axis < 3; ++axis) {
        caps.max_workgroup_count[axis] = std::min<uint32_t>(limits.maxComputeWorkGroupCount[axis], INT32_MAX);
        caps.max_workgroup_size[axis] = limits.maxComputeWorkGroupSize[axis];
    }
    caps.max_workgroup_invocations = limits.maxComputeWorkGroupInvocations;
    caps.max_shared_memory = limits.maxComputeSharedMemorySize;
}

// Vulkan guarantees the other limits.
bool can_tessellate(const VkPhysicalDeviceLimits& limits, const VkPhysicalDeviceFeatures& core) {
    return core.tessellationShader && limits.maxTessellationControlTotalOutputComponents >= 4096 &&
           std::min({limits.maxTessellationControlPerVertexInputComponents,
                     limits.maxTessellationControlPerVertexOutputComponents,
                     limits.maxTessellationEvaluationInputComponents,
                     limits.maxTessellationEvaluationOutputComponents}) >= 128;
}

pipe::Caps caps_of(const Features& features) {
    const VkPhysicalDeviceFeatures& core = features.enabled.features;
    pipe::Caps caps;
    set_raster_caps(caps, features.limits(), core);
    set_resource_caps(caps, features);
    caps.geometry = features.has.geometry;
    caps.outlines = features.has.outlines;
    caps.line_stipple = features.has.line_stipple;
    caps.max_program_textures = pipe::max_texture_slots;
    caps.tessellation = caps.geometry && can_tessellate(features.limits(), core);
    caps.byte_indices = features.has.byte_indices;
    caps.list_restart = features.has.list_restart;
    caps.compute = core.fragmentStoresAndAtomics && features.has.slice_images;
    caps.vertex_stores = caps.compute && core.vertexPipelineStoresAndAtomics;
    caps.image_atomics = caps.compute && features.has.float_image_exchange;
    caps.border_color = features.has.border_color;
    caps.cube_arrays = core.imageCubeArray;
    caps.formatless_images =
        core.shaderStorageImageWriteWithoutFormat && core.shaderStorageImageExtendedFormats;
    caps.timestamps = features.timestamp_bits != 0;
    caps.quick_blits = true;
    caps.dma_buf = features.has.dma_buf;
    caps.own_swapchains = true;
    return caps;
}

} // namespace

Screen::Screen(Ref<Gpu> opened)
    : gpu(std::move(opened)), pipelines(make_ref<PipelineFactory>(*gpu)), blit_programs(*this) {
    const Features& features = gpu->features;
    caps_ = caps_of(features);
    name_ = fmt::format("Zink on {}", features.properties.properties.deviceName);
    program_cache_key_ = fmt::format("zink {} {} {} {} {}", pipelines->layouts.push_constant_bytes,
                                     caps_.max_uniform_buffer_size, caps_.max_color_targets,
                                     features.has.relaxed_precision, caps_.geometry);
    lost_ = &gpu->queue.lost();
    for (const drm::Fourcc& fourcc : caps_.dma_buf ? drm::fourccs() : std::span<const drm::Fourcc>())
        modifiers_.emplace(fourcc.format, shareable_modifiers(*gpu, fourcc.format));
}

// Batches hold objects that hold the device, so none may be left in flight.
Screen::~Screen() {
    gpu->queue.wait_idle();
    gpu->queue.retire();
}

std::unique_ptr<pipe::Context> Screen::create_context() {
    return std::make_unique<Context>(*this);
}

Ref<pipe::Buffer> Screen::create_buffer(size_t size, pipe::BufferAccess access) {
    if (size > caps_.max_buffer_size)
        throw std::bad_alloc();
    return make_ref<Buffer>(*gpu, size, access);
}

Ref<pipe::Texture> Screen::create_texture(const pipe::TextureDescription& description) {
    return make_ref<Texture>(*gpu, description);
}

Ref<pipe::Sampler> Screen::create_sampler(const pipe::SamplerDescription& description) {
    const auto key = std::bit_cast<SamplerKey>(description);
    const std::lock_guard lock(samplers_mutex_);
    if (const auto found = samplers_.find(key); found != samplers_.end())
        return found->second;
    if (samplers_.size() >= samplers_before_sweep_) {
        for (auto entry = samplers_.begin(); entry != samplers_.end();)
            entry = entry->second->has_one_owner() ? samplers_.erase(entry) : std::next(entry);
        samplers_before_sweep_ = samplers_.size() + 256;
    }
    return samplers_.emplace(key, make_ref<Sampler>(*gpu, description)).first->second;
}

Ref<pipe::Program> Screen::create_program(const pipe::ProgramSource& source) {
    return make_ref<Program>(*pipelines, ProgramCode::compile(*pipelines, source));
}

Ref<pipe::Program> Screen::load_program(BlobReader& blob) {
    return make_ref<Program>(*pipelines, ProgramCode::load(blob));
}

Ref<pipe::Swapchain> Screen::create_swapchain(const pipe::NativeWindow& window, pipe::Format format,
                                              bool opaque) {
    return make_swapchain(*gpu, window, format, opaque);
}

std::span<const uint64_t> Screen::modifiers(pipe::Format format) const {
    const auto found = modifiers_.find(to_linear(format));
    return found != modifiers_.end() ? found->second : std::span<const uint64_t>();
}

Ref<pipe::Texture> Screen::create_shared_texture(const pipe::TextureDescription& description,
                                                 uint64_t modifier) {
    std::unique_ptr<SharedImage> image = SharedImage::make(*gpu, image_info(*gpu, description), {modifier});
    if (!image)
        throw std::bad_alloc();
    return make_ref<Texture>(*gpu, description, std::move(image));
}

Ref<pipe::Texture> Screen::import_texture(const pipe::TextureDescription& description, int fd,
                                          const pipe::PlaneLayout& layout) {
    if (fd < 0 || modifiers(description.format).empty() ||
        layout.stride < describe(description.format).row_bytes(description.width))
        return nullptr;
    std::unique_ptr<SharedImage> image = SharedImage::make(*gpu, image_info(*gpu, description), layout, fd);
    return image ? make_ref<Texture>(*gpu, description, std::move(image)) : nullptr;
}

std::optional<pipe::DmaBuf> Screen::export_texture(const pipe::Surface& surface, pipe::Context* user) {
    const SharedImage* image = downcast(*surface.texture).shared.get();
    UniqueFd fd = UniqueFd::duplicate(image ? image->buffer.fd.get() : -1);
    if (!fd)
        return std::nullopt;
    if (user)
        user->flush();
    return pipe::DmaBuf{std::move(fd), image->buffer.layout};
}

Ref<pipe::Fence> Screen::import_sync_file(int fd) {
    return drm::is_sync_file(fd) ? make_ref<SyncFileFence>(UniqueFd::duplicate(fd)) : nullptr;
}

} // namespace tepui::zink
