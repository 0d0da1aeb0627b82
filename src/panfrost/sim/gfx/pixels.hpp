// One draw's way from primitives to the tile buffer: rasterising, depth and stencil, shading and blending.
#pragma once

#include "panfrost/sim/gfx/blend.hpp"
#include "panfrost/sim/shader/shader.hpp"
#include "sim/raster/rasterizer.hpp"

namespace tepui::mali::sim {

class Pixels final : FragmentSink, FragmentPort {
public:
    Pixels(Gpu& gpu, const PolygonList::Draw& draw, TileBuffer& tiles, std::span<Thread, 4> quad);

    // Draws what lies in the tile buffer's bin.
    void draw_bin();

private:
    struct Fragment {
        int x, y;
        uint32_t coverage;
        uint32_t launched = 0; // the coverage that the shader is told
        float i = 0, j = 0;
        Float4 position{};
        bool is_tested = false, has_retried = false;
    };
    // A varying at the corners of the current primitive.
    struct Corners {
        const PolygonList::Primitive* primitive = nullptr;
        std::array<Float4, 3> values{};
    };

    void set_up_tests();
    ClipVertex read_vertex(uint32_t index);
    Box bounds_of(const PolygonList::Primitive& primitive);
    void draw_primitive(const PolygonList::Primitive& primitive);
    void set_interpolation(const Interpolation& interpolation) override;
    void add_quad(int x, int y, Coverage coverage) override;
    void shade(int x, int y, Coverage coverage, Point offset);
    double depth_at(int x, int y, unsigned sample) const;
    void test(Fragment& fragment, std::optional<float> depth = {}, std::optional<uint8_t> reference = {});
    void finish_coverage(Fragment& fragment, const Thread& thread, const Step& step);
    void call_blend_shader(Thread& thread, const Step& step, const Program& program);
    void write_raw(const Fragment& fragment, ColorPlane& plane, Texel value, unsigned chunk);

    Texel varying(const Thread& thread, const Attribute& attribute, uint32_t index, int32_t how) override;
    uint32_t coverage(const Thread& thread) const override { return fragments_[thread.lane].launched; }
    uint32_t sample_index() const override { return sample_; }
    Texel read_tile(const Thread& thread, unsigned target, uint32_t sample, bool is_raw) override;
    bool write_out(Thread& thread, const Step& step) override;

    Gpu& gpu_;
    const PolygonList::Draw& draw_;
    TileBuffer& tiles_;
    std::span<Thread, 4> threads_;
    Shader shader_;
    const desc::RendererState& state_ = shader_.state;
    desc::Viewport viewport_;
    std::vector<std::optional<Blend>> blends_;
    DepthTest depth_test_;
    std::array<StencilFace, 2> faces_; // back, front
    bool is_multisampled_;
    std::vector<Box> bounds_; // of each primitive

    const PolygonList::Primitive* primitive_ = nullptr;
    std::vector<Corners> corners_;
    Interpolation planes_;
    double deepest_ = 0, depth_bias_ = 0;
    std::array<Fragment, 4> fragments_{};
    unsigned sample_ = 0;
    bool is_blending_ = false;
    TileMask touched_ = 0;
    uint64_t passed_ = 0;
};

} // namespace tepui::mali::sim
