// Graphics pipelines: the state that cannot be dynamic on this device, and how it is built with shaders.
#pragma once

#include "gallium/drivers/zink/layout.hpp"
#include "gallium/drivers/zink/vertex_input.hpp"
#include "util/hash.hpp"

#include <cstring>
#include <tsl/robin_map.h>

namespace tepui::zink {

using OwnedPipeline = Owned<VkPipeline, vkDestroyPipeline>;

// What goes with the shaders, when they are built into a library of their own.
enum class Raster : uint8_t { multisampled, depth_clamp, first_vertex_provokes, outlines, stippled, count };
using RasterFlags = Flags<Raster, uint8_t>;

// Parts that the device sets dynamically keep their defaults.
struct PipelineKey {
    std::array<pipe::TargetBlend, pipe::max_color_targets> blend = {};
    ResolvedVertexInput vertex_input;
    std::array<pipe::Format, pipe::max_color_targets> colors = {};
    pipe::Format depth_stencil = pipe::Format::none;
    uint8_t color_count = 0;
    uint8_t samples = 1;
    pipe::Topology topology = pipe::Topology::triangles; // the list of its class
    uint16_t sample_mask = 0xffff;
    uint8_t alpha_to_coverage = 0;
    RasterFlags raster;
    pipe::LogicOp logic_op = pipe::LogicOp::copy;
    std::array<uint8_t, 7> padding = {};
    bool operator==(const PipelineKey& other) const { return std::memcmp(this, &other, sizeof other) == 0; }
};
static_assert(std::has_unique_object_representations_v<PipelineKey>);

// One for each distinct key, so that its address or number stands for the key.
struct FixedState {
    PipelineKey key;
    uint32_t number = 0;
    OwnedPipeline library; // the parts before and after the shaders, if the device has libraries
};

struct StageCode {
    VkShaderStageFlagBits stage;
    std::vector<uint32_t> spirv;
    uint32_t patch_vertices = 0; // that a control stage is given
};

class PipelineFactory final : public RefCounted {
public:
    explicit PipelineFactory(Gpu& owner) : gpu(&owner), layouts(owner) {}

    const FixedState& intern(const PipelineKey& key);

    OwnedPipeline build_compute(const Layout& layout, const StageCode& code) const;
    OwnedPipeline build_whole(const Layout& layout, std::span<const StageCode> code,
                              const PipelineKey& key) const;
    OwnedPipeline build_library(const Layout& layout, std::span<const StageCode> code,
                                RasterFlags raster) const;
    OwnedPipeline link(const Layout& layout, VkPipeline shaders, const FixedState& state,
                       bool optimize) const;

    const Ref<Gpu> gpu;
    LayoutCache layouts;

private:
    OwnedPipeline build(VkGraphicsPipelineLibraryFlagsEXT parts, const Layout* layout,
                        std::span<const StageCode> code, const PipelineKey& key) const;

    std::mutex mutex_;
    tsl::robin_map<PipelineKey, std::unique_ptr<FixedState>, BytewiseHash> states_;
};

inline VkColorBlendEquationEXT to_vulkan(const pipe::TargetBlend& blend) {
    return {static_cast<VkBlendFactor>(blend.color.src), static_cast<VkBlendFactor>(blend.color.dst),
            static_cast<VkBlendOp>(blend.color.op),      static_cast<VkBlendFactor>(blend.alpha.src),
            static_cast<VkBlendFactor>(blend.alpha.dst), static_cast<VkBlendOp>(blend.alpha.op)};
}

} // namespace tepui::zink
