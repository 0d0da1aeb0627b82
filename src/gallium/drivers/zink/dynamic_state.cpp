// The groups of the state block that are commands rather than parts of a pipeline.
#include "gallium/drivers/zink/context.hpp"

namespace tepui::zink {
namespace {

// The pipe's enumerators are cast to Vulkan's; these are the last of each kind.
static_assert(int(pipe::Compare::always) == VK_COMPARE_OP_ALWAYS);
static_assert(int(pipe::StencilOp::decrement_wrap) == VK_STENCIL_OP_DECREMENT_AND_WRAP);
static_assert(int(pipe::BlendFactor::one_minus_src1_alpha) == VK_BLEND_FACTOR_ONE_MINUS_SRC1_ALPHA);
static_assert(int(pipe::BlendOp::max) == VK_BLEND_OP_MAX);
static_assert(int(pipe::Cull::both) == VK_CULL_MODE_FRONT_AND_BACK);
static_assert(int(pipe::Topology::triangle_strip_adjacency) ==
              VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP_WITH_ADJACENCY);
static_assert(int(pipe::LogicOp::copy) == VK_LOGIC_OP_COPY);
static_assert(int(pipe::Wrap::mirror_clamp_to_edge) == VK_SAMPLER_ADDRESS_MODE_MIRROR_CLAMP_TO_EDGE);
static_assert(int(pipe::TextureTarget::cube_array) == VK_IMAGE_VIEW_TYPE_CUBE_ARRAY);

void record_rasterizer(VkCommandBuffer commands, const pipe::Rasterizer& rasterizer, float max_line_width) {
    vkCmdSetCullMode(commands, static_cast<VkCullModeFlags>(rasterizer.cull));
    // Vulkan measures a triangle's area with the opposite sign.
    vkCmdSetFrontFace(commands,
                      rasterizer.front_is_ccw ? VK_FRONT_FACE_CLOCKWISE : VK_FRONT_FACE_COUNTER_CLOCKWISE);
    vkCmdSetRasterizerDiscardEnable(commands, rasterizer.discard);
    vkCmdSetDepthBiasEnable(commands, rasterizer.depth_bias);
    vkCmdSetDepthBias(commands, rasterizer.depth_bias_units, 0, rasterizer.depth_bias_factor);
    vkCmdSetLineWidth(commands, std::clamp(rasterizer.line_width, 1.0F, max_line_width));
}

void record_stencil_face(VkCommandBuffer commands, VkStencilFaceFlags faces, const pipe::StencilFace& face) {
    vkCmdSetStencilOp(commands, faces, static_cast<VkStencilOp>(face.fail),
                      static_cast<VkStencilOp>(face.pass), static_cast<VkStencilOp>(face.depth_fail),
                      static_cast<VkCompareOp>(face.compare));
    vkCmdSetStencilCompareMask(commands, faces, face.compare_mask);
    vkCmdSetStencilWriteMask(commands, faces, face.write_mask);
    vkCmdSetStencilReference(commands, faces, face.reference);
}

void record_depth_stencil(VkCommandBuffer commands, const pipe::DepthStencil& tests) {
    vkCmdSetDepthTestEnable(commands, tests.depth_test);
    vkCmdSetDepthWriteEnable(commands, tests.depth_write);
    vkCmdSetDepthCompareOp(commands, static_cast<VkCompareOp>(tests.depth_compare));
    vkCmdSetStencilTestEnable(commands, tests.stencil_test);
    if (tests.front == tests.back)
        return record_stencil_face(commands, VK_STENCIL_FACE_FRONT_AND_BACK, tests.front);
    record_stencil_face(commands, VK_STENCIL_FACE_FRONT_BIT, tests.front);
    record_stencil_face(commands, VK_STENCIL_FACE_BACK_BIT, tests.back);
}

} // namespace

void Context::record_dynamic_state(const pipe::State& state) {
    using pipe::Dirty;
    VkCommandBuffer commands = recorder_.commands();
    if (dirty_.any({Dirty::viewport, Dirty::scissor}))
        record_viewport(state);
    if (dirty_.has(Dirty::rasterizer))
        record_rasterizer(commands, state.rasterizer, max_line_width_);
    if (dirty_.has(Dirty::rasterizer) && key_.raster.has(Raster::stippled))
        vk_.CmdSetLineStippleEXT(commands, state.rasterizer.line_repeat, state.rasterizer.line_pattern);
    if (dirty_.has(Dirty::depth_stencil))
        record_depth_stencil(commands, state.depth_stencil);
    if (dirty_.has(Dirty::blend) && has_.dynamic_blend)
        record_blend(state);
    if (dirty_.has(Dirty::blend_color))
        vkCmdSetBlendConstants(commands, state.blend_color.data());
}

// Vulkan has no empty or far-off viewport. Either shows nothing, so an empty scissor stands in.
void Context::record_viewport(const pipe::State& state) {
    const auto [x, y, width, height, near_depth, far_depth] = state.viewport;
    const auto [low, high] = gpu_.features.limits().viewportBoundsRange;
    VkViewport viewport{0, 0, 1, 1, near_depth, far_depth};
    VkRect2D scissor{};
    if (width > 0 && height != 0 && std::min({x, y, y + height}) >= low &&
        std::max({x + width, y, y + height}) <= high) {
        viewport = {x, y, width, height, near_depth, far_depth};
        scissor = {{state.scissor.x, state.scissor.y},
                   {static_cast<uint32_t>(state.scissor.width), static_cast<uint32_t>(state.scissor.height)}};
    }
    vkCmdSetViewport(recorder_.commands(), 0, 1, &viewport);
    vkCmdSetScissor(recorder_.commands(), 0, 1, &scissor);
}

// A target that the shader doesn't write keeps its contents, which programs rely on.
pipe::TargetBlend Context::effective_blend(const pipe::State& state, unsigned index) const {
    const pipe::TargetBlend& blend = state.blend[index];
    const pipe::Format format = key_.colors[index];
    if (format == pipe::Format::none || !(colors_written_ >> index & 1))
        return {.write_mask = 0};
    if (blend.enabled && gpu_.support(format).usages.has(pipe::Usage::blended))
        return blend;
    return {.write_mask = blend.write_mask};
}

void Context::record_blend(const pipe::State& state) {
    VkBool32 enabled[pipe::max_color_targets];
    VkColorComponentFlags masks[pipe::max_color_targets];
    VkColorBlendEquationEXT equations[pipe::max_color_targets];
    const uint32_t count = std::max<uint32_t>(key_.color_count, 1);
    for (unsigned index = 0; index < count; ++index) {
        const pipe::TargetBlend blend = effective_blend(state, index);
        enabled[index] = blend.enabled;
        masks[index] = blend.write_mask;
        equations[index] = to_vulkan(blend);
    }
    vk_.CmdSetColorBlendEnableEXT(recorder_.commands(), 0, count, enabled);
    vk_.CmdSetColorWriteMaskEXT(recorder_.commands(), 0, count, masks);
    vk_.CmdSetColorBlendEquationEXT(recorder_.commands(), 0, count, equations);
}

} // namespace tepui::zink
