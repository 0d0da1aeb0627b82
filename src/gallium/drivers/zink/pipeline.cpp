#include "gallium/drivers/zink/pipeline.hpp"

namespace tepui::zink {
namespace {

static_assert(std::has_unique_object_representations_v<PipelineKey>, "it is hashed as bytes");

constexpr VkGraphicsPipelineLibraryFlagsEXT shader_parts =
    VK_GRAPHICS_PIPELINE_LIBRARY_PRE_RASTERIZATION_SHADERS_BIT_EXT |
    VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_SHADER_BIT_EXT;
constexpr VkGraphicsPipelineLibraryFlagsEXT interface_parts =
    VK_GRAPHICS_PIPELINE_LIBRARY_VERTEX_INPUT_INTERFACE_BIT_EXT |
    VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_OUTPUT_INTERFACE_BIT_EXT;

struct StageInfos {
    StageInfos(VkDevice device, std::span<const StageCode> code) {
        for (const auto& [stage, spirv, patch_vertices] : code) {
            patches.patchControlPoints |= patch_vertices;
            const VkShaderModuleCreateInfo info{VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, nullptr, 0,
                                                spirv.size() * sizeof spirv[0], spirv.data()};
            modules[count] = {device, vkCreateShaderModule, info};
            infos[count] = {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                            nullptr,
                            0,
                            stage,
                            modules[count],
                            "main"};
            ++count;
        }
    }

    const VkPipelineTessellationDomainOriginStateCreateInfo origin{
        VK_STRUCTURE_TYPE_PIPELINE_TESSELLATION_DOMAIN_ORIGIN_STATE_CREATE_INFO, nullptr,
        VK_TESSELLATION_DOMAIN_ORIGIN_LOWER_LEFT};
    VkPipelineTessellationStateCreateInfo patches{VK_STRUCTURE_TYPE_PIPELINE_TESSELLATION_STATE_CREATE_INFO,
                                                  &origin};
    uint32_t count = 0;
    std::array<Owned<VkShaderModule, vkDestroyShaderModule>, nir::stage_count> modules;
    std::array<VkPipelineShaderStageCreateInfo, nir::stage_count> infos = {};
};

std::vector<VkDynamicState> dynamic_states(const OptionalFeatures& has,
                                           VkGraphicsPipelineLibraryFlagsEXT parts, RasterFlags raster) {
    std::vector<VkDynamicState> states;
    if (parts & shader_parts) {
        states = {VK_DYNAMIC_STATE_VIEWPORT,           VK_DYNAMIC_STATE_SCISSOR,
                  VK_DYNAMIC_STATE_LINE_WIDTH,         VK_DYNAMIC_STATE_DEPTH_BIAS,
                  VK_DYNAMIC_STATE_DEPTH_BIAS_ENABLE,  VK_DYNAMIC_STATE_CULL_MODE,
                  VK_DYNAMIC_STATE_FRONT_FACE,         VK_DYNAMIC_STATE_RASTERIZER_DISCARD_ENABLE,
                  VK_DYNAMIC_STATE_DEPTH_TEST_ENABLE,  VK_DYNAMIC_STATE_DEPTH_WRITE_ENABLE,
                  VK_DYNAMIC_STATE_DEPTH_COMPARE_OP,   VK_DYNAMIC_STATE_STENCIL_TEST_ENABLE,
                  VK_DYNAMIC_STATE_STENCIL_OP,         VK_DYNAMIC_STATE_STENCIL_COMPARE_MASK,
                  VK_DYNAMIC_STATE_STENCIL_WRITE_MASK, VK_DYNAMIC_STATE_STENCIL_REFERENCE};
        if (raster.has(Raster::stippled))
            states.push_back(VK_DYNAMIC_STATE_LINE_STIPPLE_EXT);
    }
    if (!(parts & interface_parts))
        return states;
    states.insert(states.end(),
                  {VK_DYNAMIC_STATE_PRIMITIVE_TOPOLOGY, VK_DYNAMIC_STATE_PRIMITIVE_RESTART_ENABLE,
                   VK_DYNAMIC_STATE_BLEND_CONSTANTS});
    if (has.dynamic_vertex_input)
        states.push_back(VK_DYNAMIC_STATE_VERTEX_INPUT_EXT);
    if (has.dynamic_blend) {
        states.insert(states.end(),
                      {VK_DYNAMIC_STATE_COLOR_BLEND_ENABLE_EXT, VK_DYNAMIC_STATE_COLOR_WRITE_MASK_EXT,
                       VK_DYNAMIC_STATE_COLOR_BLEND_EQUATION_EXT});
    }
    return states;
}

// The state that goes with the shaders: GL's conventions where Vulkan's differ. Points into itself.
struct ShaderStateInfos {
    ShaderStateInfos(RasterFlags raster, VkGraphicsPipelineCreateInfo& info) {
        rasterization.depthClampEnable = raster.has(Raster::depth_clamp);
        if (raster.has(Raster::first_vertex_provokes))
            provoking.provokingVertexMode = VK_PROVOKING_VERTEX_MODE_FIRST_VERTEX_EXT;
        if (!raster.has(Raster::multisampled))
            lines.lineRasterizationMode = VK_LINE_RASTERIZATION_MODE_BRESENHAM_EXT;
        if (raster.has(Raster::outlines))
            rasterization.polygonMode = VK_POLYGON_MODE_LINE;
        lines.stippledLineEnable = raster.has(Raster::stippled);
        info.pViewportState = &viewport;
        info.pRasterizationState = &rasterization;
        info.pDepthStencilState = &depth_stencil;
    }

    VkPipelineViewportDepthClipControlCreateInfoEXT depth_range{
        VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_DEPTH_CLIP_CONTROL_CREATE_INFO_EXT, nullptr, VK_TRUE};
    VkPipelineViewportStateCreateInfo viewport{.sType = VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO,
                                               .pNext = &depth_range,
                                               .viewportCount = 1,
                                               .scissorCount = 1};
    VkPipelineRasterizationLineStateCreateInfoEXT lines{
        VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_LINE_STATE_CREATE_INFO_EXT};
    VkPipelineRasterizationProvokingVertexStateCreateInfoEXT provoking{
        VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_PROVOKING_VERTEX_STATE_CREATE_INFO_EXT, &lines,
        VK_PROVOKING_VERTEX_MODE_LAST_VERTEX_EXT};
    VkPipelineRasterizationStateCreateInfo rasterization{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO,
        .pNext = &provoking,
        .lineWidth = 1};
    VkPipelineDepthStencilStateCreateInfo depth_stencil{
        VK_STRUCTURE_TYPE_PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO};
};

// The state before and after the shaders. Points into itself.
struct InterfaceInfos {
    InterfaceInfos(const PipelineKey& key, VkGraphicsPipelineCreateInfo& info)
        : vertex_input(key.vertex_input), sample_mask(key.sample_mask) {
        assembly.topology = static_cast<VkPrimitiveTopology>(key.topology);
        multisample.rasterizationSamples = static_cast<VkSampleCountFlagBits>(key.samples);
        multisample.pSampleMask = &sample_mask;
        multisample.alphaToCoverageEnable = key.alpha_to_coverage;
        for (unsigned index = 0; index < key.color_count; ++index) {
            const pipe::TargetBlend& target = key.blend[index];
            const auto [src_color, dst_color, color_op, src_alpha, dst_alpha, alpha_op] = to_vulkan(target);
            targets[index] = {target.enabled, src_color, dst_color, color_op,
                              src_alpha,      dst_alpha, alpha_op,  target.write_mask};
            formats[index] = to_vulkan(key.colors[index]);
        }
        blend.attachmentCount = rendering.colorAttachmentCount = key.color_count;
        blend.pAttachments = targets.data();
        blend.logicOpEnable = key.logic_op != pipe::LogicOp::copy;
        blend.logicOp = static_cast<VkLogicOp>(key.logic_op);
        rendering.pColorAttachmentFormats = formats.data();
        if (describe(key.depth_stencil).has_depth())
            rendering.depthAttachmentFormat = to_vulkan(key.depth_stencil);
        if (describe(key.depth_stencil).has_stencil())
            rendering.stencilAttachmentFormat = to_vulkan(key.depth_stencil);
        chain(info, rendering);
        info.pVertexInputState = &vertex_input;
        info.pInputAssemblyState = &assembly;
        info.pMultisampleState = &multisample;
        info.pColorBlendState = &blend;
    }

    VertexInputInfo vertex_input;
    VkSampleMask sample_mask;
    std::array<VkPipelineColorBlendAttachmentState, pipe::max_color_targets> targets = {};
    std::array<VkFormat, pipe::max_color_targets> formats = {};
    VkPipelineInputAssemblyStateCreateInfo assembly{
        VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO};
    VkPipelineMultisampleStateCreateInfo multisample{
        VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO};
    VkPipelineColorBlendStateCreateInfo blend{VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO};
    VkPipelineRenderingCreateInfo rendering{VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO};
};

template <class Create, class Info>
OwnedPipeline create_pipeline(VkDevice device, Create create, const Info& info) {
    VkPipeline pipeline = VK_NULL_HANDLE;
    check(create(device, VK_NULL_HANDLE, 1, &info, nullptr, &pipeline));
    return {device, pipeline};
}

} // namespace

const FixedState& PipelineFactory::intern(const PipelineKey& key) {
    const std::lock_guard lock(mutex_);
    if (const auto found = states_.find(key); found != states_.end())
        return *found->second;
    auto state = std::make_unique<FixedState>(FixedState{key, static_cast<uint32_t>(states_.size())});
    if (gpu->features.has.pipeline_libraries)
        state->library = build(interface_parts, nullptr, {}, key);
    return *states_.emplace(key, std::move(state)).first->second;
}

OwnedPipeline PipelineFactory::build_compute(const Layout& layout, const StageCode& code) const {
    const StageInfos stages(gpu->device, {&code, 1});
    return create_pipeline(gpu->device, vkCreateComputePipelines,
                           VkComputePipelineCreateInfo{VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                                                       nullptr, 0, stages.infos[0], layout.handle});
}

OwnedPipeline PipelineFactory::build_whole(const Layout& layout, std::span<const StageCode> code,
                                           const PipelineKey& key) const {
    return build(shader_parts | interface_parts, &layout, code, key);
}

OwnedPipeline PipelineFactory::build_library(const Layout& layout, std::span<const StageCode> code,
                                             RasterFlags raster) const {
    return build(shader_parts, &layout, code, {.raster = raster});
}

OwnedPipeline PipelineFactory::build(VkGraphicsPipelineLibraryFlagsEXT parts, const Layout* layout,
                                     std::span<const StageCode> code, const PipelineKey& key) const {
    const StageInfos stages(gpu->device, code);
    const std::vector<VkDynamicState> states = dynamic_states(gpu->features.has, parts, key.raster);
    const VkPipelineDynamicStateCreateInfo dynamic{VK_STRUCTURE_TYPE_PIPELINE_DYNAMIC_STATE_CREATE_INFO,
                                                   nullptr, 0, static_cast<uint32_t>(states.size()),
                                                   states.data()};
    VkGraphicsPipelineCreateInfo info{.sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
                                      .stageCount = stages.count,
                                      .pStages = stages.count > 0 ? stages.infos.data() : nullptr,
                                      .pTessellationState =
                                          stages.patches.patchControlPoints != 0 ? &stages.patches : nullptr,
                                      .pDynamicState = &dynamic};
    std::optional<ShaderStateInfos> shader_state;
    std::optional<InterfaceInfos> interface;
    if (layout) {
        shader_state.emplace(key.raster, info);
        info.layout = layout->handle;
    }
    if (parts & interface_parts)
        interface.emplace(key, info);

    VkGraphicsPipelineLibraryCreateInfoEXT library{
        VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT, nullptr, parts};
    if (!shader_state || !interface) {
        chain(info, library);
        info.flags = VK_PIPELINE_CREATE_LIBRARY_BIT_KHR;
        if (gpu->features.has.optimizes_pipelines)
            info.flags |= VK_PIPELINE_CREATE_RETAIN_LINK_TIME_OPTIMIZATION_INFO_BIT_EXT;
    }
    return create_pipeline(gpu->device, vkCreateGraphicsPipelines, info);
}

OwnedPipeline PipelineFactory::link(const Layout& layout, VkPipeline shaders, const FixedState& state,
                                    bool optimize) const {
    // lavapipe 22.3 counts the targets of the first part, and with fewer than two blends them all alike.
    const VkPipeline parts[] = {state.library, shaders};
    const VkPipelineLibraryCreateInfoKHR libraries{VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR,
                                                   nullptr, 2, parts};
    VkGraphicsPipelineCreateInfo info{.sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
                                      .pNext = &libraries,
                                      .layout = layout.handle};
    if (optimize)
        info.flags = VK_PIPELINE_CREATE_LINK_TIME_OPTIMIZATION_BIT_EXT;
    return create_pipeline(gpu->device, vkCreateGraphicsPipelines, info);
}

} // namespace tepui::zink
