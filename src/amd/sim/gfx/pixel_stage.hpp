// Gathers quads into waves, shades them, and takes the results to the buffers in the order of the primitives.
#pragma once

#include "amd/sim/gfx/color_targets.hpp"
#include "amd/sim/gfx/depth_target.hpp"
#include "amd/sim/gfx/launch.hpp"
#include "amd/sim/gfx/pixel_inputs.hpp"

namespace tepui::amd::sim {

class PixelStage final : FragmentSink {
public:
    explicit PixelStage(const Pipeline& pipeline) : pipeline_(pipeline) {}

    void begin_draw(bool rectangles);
    void draw(const ShadedPrimitive& primitive, std::span<const ClipVertex* const> vertices);
    void flush();
    // A draw that faulted may have left quads behind.
    void discard_pending() { quad_count_ = 0; }

private:
    void load_shader();
    void set_interpolation(const Interpolation& interpolation) override;
    void add_quad(int x, int y, Coverage coverage) override;
    void enqueue(Quad quad);
    const Wave& shade(std::span<const Quad> quads);
    void apply_exports(const Wave& wave, Quad& quad, unsigned lane);
    unsigned alpha_coverage(const Wave& wave, unsigned lane) const;
    void count_samples(const Quad& quad);

    Pipeline pipeline_;
    DepthTarget depth_{pipeline_.device};
    ColorTargets colors_{pipeline_.device};
    StageProgram program_;

    RasterState raster_;
    bool rectangles_ = false;
    bool runs_shader_ = false;
    bool tests_early_ = false;
    bool alpha_to_coverage_ = false;
    bool exports_change_coverage_ = false;
    unsigned shaded_samples_ = 1;
    unsigned counted_samples_ = 0; // for occlusion queries

    std::optional<uint32_t> viewport_index_;
    Viewport viewport_;
    const ShadedPrimitive* primitive_ = nullptr;
    // The facet that quads now belong to. It is kept, and given its attributes, only if one of them is
    // shaded.
    unsigned facet_index_ = 0;
    bool facet_is_used_ = false;
    std::array<Facet, max_quads + 1> facets_;
    std::array<Quad, max_quads> quads_{};
    unsigned quad_count_ = 0;
};

} // namespace tepui::amd::sim
