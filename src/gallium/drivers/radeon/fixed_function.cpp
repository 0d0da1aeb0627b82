#include "gallium/drivers/radeon/fixed_function.hpp"

#include "gallium/drivers/radeon/preamble.hpp"

#include <cmath>

namespace tepui::radeon {
namespace {

using namespace amd::reg;

// One axis of the viewport. Primitives are clipped only where they would leave the rasteriser's range.
struct Axis {
    Axis(float start, float length) : scale(length / 2), offset(start + scale) {
        constexpr float range = 32767;
        const float reach = std::max(std::abs(scale), 0.5F);
        guard_band = std::max((range - std::abs(offset)) / reach, 1.0F);
        discard_band = std::min(1 + max_point_size / 2 / reach, guard_band);
        first = static_cast<int32_t>(std::clamp(std::floor(offset - std::abs(scale)), 0.0F, range));
        count = static_cast<int32_t>(std::clamp(std::ceil(offset + std::abs(scale)), 0.0F, range)) - first;
    }

    float scale;
    float offset;
    float guard_band = 1;
    float discard_band = 1; // beyond it, not even the widest point reaches the viewport
    int32_t first = 0;      // the pixels within the viewport
    int32_t count = 0;
};

// The hardware's unit is finer than the smallest step of an integer depth.
void set_depth_bias(Recorder& recorder, const pipe::Rasterizer& rasterizer, amd::ZFormat::Value format) {
    constexpr auto& control = PA_SU_POLY_OFFSET_DB_FMT_CNTL;
    const bool is_float = format == amd::ZFormat::Z_32_FLOAT;
    const bool is_short = format == amd::ZFormat::Z_16;
    const int bits = is_float ? 23 : is_short ? 16 : 24;
    const float slope = rasterizer.depth_bias_factor * 16;
    const float units = rasterizer.depth_bias_units * (is_float ? 1.0F : is_short ? 4.0F : 2.0F);
    recorder.update(
        control, control.POLY_OFFSET_NEG_NUM_DB_BITS(-bits) | control.POLY_OFFSET_DB_IS_FLOAT_FMT(is_float),
        /* no clamp */ 0, slope, units, slope, units);
}

struct SamplePattern {
    std::array<uint32_t, 2> locations = {};
    uint32_t centroid_order = 0;
    uint32_t reach = 0;
};

// The standard locations, in sixteenths of a pixel from its centre. Each list starts nearest to that.
constexpr SamplePattern sample_pattern(std::initializer_list<std::array<int, 2>> samples) {
    SamplePattern pattern;
    unsigned index = 0;
    for (const auto& [x, y] : samples) {
        pattern.locations[index / 4] |= static_cast<uint32_t>((x & 0xf) | (y & 0xf) << 4) << index % 4 * 8;
        pattern.reach = std::max<int>({static_cast<int>(pattern.reach), x, -x, y, -y});
        ++index;
    }
    for (unsigned rank = 0; rank < 8; ++rank)
        pattern.centroid_order |= rank % index << 4 * rank;
    return pattern;
}

constexpr SamplePattern sample_patterns[] = {
    sample_pattern({{0, 0}}),
    sample_pattern({{4, 4}, {-4, -4}}),
    sample_pattern({{-2, -6}, {6, -2}, {-6, 2}, {2, 6}}),
    sample_pattern({{1, -3}, {-1, 3}, {5, 1}, {-3, -5}, {-5, 5}, {-7, -1}, {3, 7}, {7, -7}}),
};

void set_sample_count(Recorder& recorder, unsigned samples_log2, bool per_sample) {
    const SamplePattern& pattern = sample_patterns[samples_log2];
    const bool is_multisampled = samples_log2 != 0;
    for (unsigned pixel = 0; pixel < 4; ++pixel)
        recorder.update(PA_SC_AA_SAMPLE_LOCS[4 * pixel], pattern.locations[0], pattern.locations[1]);
    recorder.update(PA_SC_CENTROID_PRIORITY, pattern.centroid_order, pattern.centroid_order);
    constexpr auto& config = PA_SC_AA_CONFIG;
    recorder.update(config, config.MSAA_NUM_SAMPLES(samples_log2) |
                                config.MSAA_EXPOSED_SAMPLES(samples_log2) |
                                config.MAX_SAMPLE_DIST(pattern.reach) |
                                config.COVERED_CENTROID_IS_CENTER(is_multisampled));
    recorder.update(DB_EQAA, DB_EQAA.HIGH_QUALITY_INTERSECTIONS(1) | DB_EQAA.INCOHERENT_EQAA_READS(1) |
                                 DB_EQAA.STATIC_ANCHOR_ASSOCIATIONS(1) |
                                 DB_EQAA.MAX_ANCHOR_SAMPLES(samples_log2) |
                                 DB_EQAA.MASK_EXPORT_NUM_SAMPLES(samples_log2) |
                                 DB_EQAA.ALPHA_TO_MASK_NUM_SAMPLES(samples_log2) |
                                 DB_EQAA.PS_ITER_SAMPLES(per_sample ? samples_log2 : 0));
}

// How the scan converter walks: in small steps and without fences where a target is linear.
uint32_t walk_order(bool any_linear) {
    constexpr auto& mode = PA_SC_MODE_CNTL_1;
    return mode.WALK_SIZE(any_linear) | mode.WALK_FENCE_ENABLE(!any_linear) | mode.WALK_FENCE_SIZE(3) |
           mode.WALK_ALIGN8_PRIM_FITS_ST(1) | mode.SUPERTILE_WALK_ORDER_ENABLE(1) |
           mode.TILE_WALK_ORDER_ENABLE(1) | mode.MULTI_SHADER_ENGINE_PRIM_DISCARD_ENABLE(1) |
           mode.FORCE_EOV_CNTDWN_ENABLE(1) | mode.FORCE_EOV_REZ_ENABLE(1) | mode.OUT_OF_ORDER_WATER_MARK(7);
}

uint32_t stencil_operations(const pipe::StencilFace& face) {
    using amd::StencilOp;
    constexpr uint8_t operations[] = {StencilOp::KEEP,      StencilOp::ZERO,      StencilOp::REPLACE_TEST,
                                      StencilOp::ADD_CLAMP, StencilOp::SUB_CLAMP, StencilOp::INVERT,
                                      StencilOp::ADD_WRAP,  StencilOp::SUB_WRAP};
    return DB_STENCIL_CONTROL.STENCILFAIL(operations[word_of(face.fail)]) |
           DB_STENCIL_CONTROL.STENCILZPASS(operations[word_of(face.pass)]) |
           DB_STENCIL_CONTROL.STENCILZFAIL(operations[word_of(face.depth_fail)]);
}

uint32_t stencil_values(const pipe::StencilFace& face) {
    constexpr auto& values = DB_STENCILREFMASK;
    return values.STENCILTESTVAL(face.reference) | values.STENCILMASK(face.compare_mask) |
           values.STENCILWRITEMASK(face.write_mask) | values.STENCILOPVAL(1);
}

// Half of CB_BLEND_CONTROL. The hardware applies the factors to a minimum or maximum too.
uint32_t blend_equation(const pipe::BlendEquation& equation) {
    using Factor = amd::BlendFactor;
    using Function = amd::CombFunc;
    // clang-format off
    static constexpr uint8_t factors[] = {
        Factor::ZERO, Factor::ONE,
        Factor::SRC_COLOR, Factor::ONE_MINUS_SRC_COLOR, Factor::DST_COLOR, Factor::ONE_MINUS_DST_COLOR,
        Factor::SRC_ALPHA, Factor::ONE_MINUS_SRC_ALPHA, Factor::DST_ALPHA, Factor::ONE_MINUS_DST_ALPHA,
        Factor::CONSTANT_COLOR, Factor::ONE_MINUS_CONSTANT_COLOR,
        Factor::CONSTANT_ALPHA, Factor::ONE_MINUS_CONSTANT_ALPHA,
        Factor::SRC_ALPHA_SATURATE,
        Factor::SRC1_COLOR, Factor::INV_SRC1_COLOR, Factor::SRC1_ALPHA, Factor::INV_SRC1_ALPHA};
    // clang-format on
    static constexpr uint8_t functions[] = {Function::DST_PLUS_SRC, Function::SRC_MINUS_DST,
                                            Function::DST_MINUS_SRC, Function::MIN_DST_SRC,
                                            Function::MAX_DST_SRC};
    const bool has_factors = equation.op < pipe::BlendOp::min;
    return CB_BLEND_CONTROL.COLOR_COMB_FCN(functions[word_of(equation.op)]) |
           CB_BLEND_CONTROL.COLOR_SRCBLEND(factors[has_factors ? word_of(equation.src) : 1]) |
           CB_BLEND_CONTROL.COLOR_DESTBLEND(factors[has_factors ? word_of(equation.dst) : 1]);
}

uint32_t blend_control(const pipe::TargetBlend& blend) {
    constexpr auto& control = CB_BLEND_CONTROL;
    return control.ENABLE(1) | control.SEPARATE_ALPHA_BLEND(1) | blend_equation(blend.color) |
           blend_equation(blend.alpha) << control.ALPHA_SRCBLEND.shift;
}

} // namespace

void set_viewport(Recorder& recorder, const pipe::Viewport& viewport, const pipe::Rect& scissor) {
    const Axis x(viewport.x, viewport.width);
    const Axis y(viewport.y, viewport.height);
    const auto [near, far] = std::pair(viewport.near_depth, viewport.far_depth);
    recorder.update(PA_CL_VPORT_XSCALE, x.scale, x.offset, y.scale, y.offset, (far - near) / 2,
                    (far + near) / 2);
    recorder.update(PA_SC_VPORT_ZMIN, std::min(near, far), std::max(near, far));
    recorder.update(PA_CL_GB_VERT_CLIP_ADJ, y.guard_band, y.discard_band, x.guard_band, x.discard_band);

    constexpr auto& first = PA_SC_VPORT_SCISSOR_TL;
    constexpr auto& end = PA_SC_VPORT_SCISSOR_BR;
    const pipe::Rect area = intersection(scissor, {x.first, y.first, x.count, y.count});
    recorder.update(first, first.TL_X(area.x) | first.TL_Y(area.y) | first.WINDOW_OFFSET_DISABLE(1),
                    end.BR_X(area.x + area.width) | end.BR_Y(area.y + area.height));
}

void set_rasterizer(Recorder& recorder, const pipe::Rasterizer& rasterizer, const Targets& targets,
                    unsigned samples) {
    // Only multisampled lines are rectangles of any width. Thin ones look the same, and are faster, without.
    const float width = samples > 1 ? rasterizer.line_width : std::round(rasterizer.line_width);
    const bool is_rectangle = samples > 1 && width > 1;
    recorder.update(PA_SU_LINE_CNTL, static_cast<uint32_t>(std::clamp(width, 1.0F, max_point_size) * 8));
    recorder.update(PA_SC_LINE_CNTL, PA_SC_LINE_CNTL.EXPAND_LINE_WIDTH(samples > 1) |
                                         PA_SC_LINE_CNTL.PERPENDICULAR_ENDCAP_ENA(is_rectangle) |
                                         PA_SC_LINE_CNTL.EXTRA_DX_DY_PRECISION(is_rectangle));

    // The hardware's y axis points down, so its windings are the opposite of the pipe's.
    constexpr auto& mode = PA_SU_SC_MODE_CNTL;
    recorder.update(PA_CL_CLIP_CNTL,
                    PA_CL_CLIP_CNTL.DX_RASTERIZATION_KILL(rasterizer.discard) |
                        PA_CL_CLIP_CNTL.DX_LINEAR_ATTR_CLIP_ENA(1) |
                        PA_CL_CLIP_CNTL.ZCLIP_NEAR_DISABLE(rasterizer.depth_clamp) |
                        PA_CL_CLIP_CNTL.ZCLIP_FAR_DISABLE(rasterizer.depth_clamp),
                    word_of(rasterizer.cull) << mode.CULL_FRONT.shift | mode.FACE(rasterizer.front_is_ccw) |
                        mode.POLY_OFFSET_FRONT_ENABLE(rasterizer.depth_bias) |
                        mode.POLY_OFFSET_BACK_ENABLE(rasterizer.depth_bias) |
                        mode.PROVOKING_VTX_LAST(!rasterizer.first_vertex_provokes) |
                        mode.KEEP_TOGETHER_ENABLE(is_rectangle));
    if (rasterizer.depth_bias)
        set_depth_bias(recorder, rasterizer, targets.depth);
}

void set_multisample(Recorder& recorder, const pipe::Multisample& multisample, const Targets& targets,
                     unsigned samples, bool per_sample) {
    per_sample = per_sample && samples > 1;
    set_sample_count(recorder, std::countr_zero(samples), per_sample);
    recorder.update(PA_SC_MODE_CNTL_0,
                    PA_SC_MODE_CNTL_0.MSAA_ENABLE(samples > 1) | PA_SC_MODE_CNTL_0.VPORT_SCISSOR_ENABLE(1) |
                        PA_SC_MODE_CNTL_0.ALTERNATE_RBS_PER_TILE(1),
                    walk_order(targets.any_linear) | PA_SC_MODE_CNTL_1.PS_ITER_SAMPLE(per_sample));
    const uint32_t two_pixels = (multisample.sample_mask & 0xffff) * 0x10001;
    recorder.update(PA_SC_AA_MASK_X0Y0_X1Y0, two_pixels, two_pixels);
    // The offsets dither the coverage across a quad.
    constexpr auto& alpha = DB_ALPHA_TO_MASK;
    recorder.update(alpha, alpha.ALPHA_TO_MASK_ENABLE(multisample.alpha_to_coverage) |
                               alpha.ALPHA_TO_MASK_OFFSET0(3) | alpha.ALPHA_TO_MASK_OFFSET1(1) |
                               alpha.ALPHA_TO_MASK_OFFSET2(0) | alpha.ALPHA_TO_MASK_OFFSET3(2) |
                               alpha.OFFSET_ROUND(1));
}

void set_depth_stencil(Recorder& recorder, const pipe::DepthStencil& state) {
    constexpr auto& control = DB_DEPTH_CONTROL;
    uint32_t tests = 0;
    if (state.depth_test) {
        tests = control.Z_ENABLE(1) | control.Z_WRITE_ENABLE(state.depth_write) |
                control.ZFUNC(word_of(state.depth_compare));
    }
    if (state.stencil_test) {
        tests |= control.STENCIL_ENABLE(1) | control.BACKFACE_ENABLE(1) |
                 control.STENCILFUNC(word_of(state.front.compare)) |
                 control.STENCILFUNC_BF(word_of(state.back.compare));
        recorder.update(DB_STENCIL_CONTROL,
                        stencil_operations(state.front) | stencil_operations(state.back)
                                                              << DB_STENCIL_CONTROL.STENCILFAIL_BF.shift,
                        stencil_values(state.front), stencil_values(state.back));
    }
    recorder.update(control, tests);
}

void set_blend(Recorder& recorder, const pipe::State& state, const Targets& targets, uint32_t exported) {
    const bool is_dual = uses_second_source(state.blend[0]);
    uint32_t written = 0;
    for (const unsigned index : SetBits(is_dual ? targets.colors & 1 : targets.colors)) {
        const pipe::TargetBlend& blend = state.blend[index];
        const bool blends = blend.enabled && (targets.blendable >> index & 1) != 0;
        recorder.update(CB_BLEND_CONTROL[index], blends ? blend_control(blend) : 0);
        written |= uint32_t{blend.write_mask} << 4 * index;
    }
    written &= exported;
    // The second source goes through target 1. The hardware hangs if it never comes.
    if (is_dual) [[unlikely]]
        written = (exported & 0xf0) != 0 ? written : 0;
    if (is_dual || (targets.colors & 2) == 0)
        recorder.update(CB_BLEND_CONTROL[1], CB_BLEND_CONTROL.ENABLE(is_dual));

    // The hardware's truth table runs the other way, and has a third operand.
    const uint32_t table = word_of(state.logic_op);
    const uint32_t operation = ((table & 1) << 3 | (table & 2) << 1 | (table & 4) >> 1 | table >> 3) * 0x11;
    recorder.update(CB_TARGET_MASK, written);
    recorder.update(SX_PS_DOWNCONVERT, targets.narrowings & exported);
    recorder.update(CB_COLOR_CONTROL,
                    CB_COLOR_CONTROL.MODE(written != 0 ? amd::CbMode::NORMAL : amd::CbMode::DISABLE) |
                        CB_COLOR_CONTROL.ROP3(operation) |
                        CB_COLOR_CONTROL.DISABLE_DUAL_QUAD(is_dual || state.logic_op != pipe::LogicOp::copy));
}

} // namespace tepui::radeon
