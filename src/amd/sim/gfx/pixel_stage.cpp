#include "amd/sim/gfx/pixel_stage.hpp"

#include "amd/sim/gfx/exports.hpp"
#include "amd/sim/gfx/raster_state.hpp"

#include <limits>
#include <utility>

namespace tepui::amd::sim {
namespace {

constexpr auto& shader_control = reg::DB_SHADER_CONTROL;

bool exports_to_depth_block(const Registers& registers) {
    return registers[shader_control] &
           (shader_control.Z_EXPORT_ENABLE.mask() | shader_control.MASK_EXPORT_ENABLE.mask() |
            shader_control.STENCIL_TEST_VAL_EXPORT_ENABLE.mask() |
            shader_control.STENCIL_OP_VAL_EXPORT_ENABLE.mask());
}

} // namespace

void PixelStage::begin_draw(bool rectangles) {
    const Registers& registers = pipeline_.registers;
    depth_.begin_draw();
    colors_.begin_draw();
    raster_ = read_raster_state(registers, std::max(depth_.samples(), colors_.samples()));
    rectangles_ = rectangles;
    viewport_index_.reset();

    const bool iterates = registers[reg::PA_SC_MODE_CNTL_1.PS_ITER_SAMPLE];
    shaded_samples_ =
        iterates ? std::min(1U << registers[reg::DB_EQAA.PS_ITER_SAMPLES], rasterized_samples(registers)) : 1;
    const bool counts = registers[reg::DB_COUNT_CONTROL.ZPASS_ENABLE] &&
                        !registers[reg::DB_COUNT_CONTROL.ZPASS_INCREMENT_DISABLE];
    counted_samples_ = counts ? std::min(1U << registers[reg::DB_COUNT_CONTROL.SAMPLE_RATE], max_samples) : 0;
    alpha_to_coverage_ = registers[reg::DB_ALPHA_TO_MASK.ALPHA_TO_MASK_ENABLE] &&
                         !registers[shader_control.ALPHA_TO_MASK_DISABLE] &&
                         registers[reg::SPI_SHADER_COL_FORMAT.COL0_EXPORT_FORMAT];
    exports_change_coverage_ =
        alpha_to_coverage_ || registers[shader_control.KILL_ENABLE] || exports_to_depth_block(registers);

    // The depth block may skip a shader whose results can't matter, unless it is told that there are side
    // effects.
    const bool has_effects =
        registers[shader_control.EXEC_ON_HIER_FAIL] || registers[shader_control.EXEC_ON_NOOP];
    tests_early_ = registers[shader_control.DEPTH_BEFORE_SHADER] ||
                   (!exports_change_coverage_ && !registers[shader_control.EXEC_ON_HIER_FAIL]);
    runs_shader_ = !colors_.resolves() && (colors_.used_exports() || has_effects || !tests_early_);
    if (runs_shader_)
        load_shader();
}

void PixelStage::load_shader() {
    const Registers& registers = pipeline_.registers;
    check_pixel_inputs(registers);
    if (exports_to_depth_block(registers) && !registers[reg::SPI_SHADER_Z_FORMAT])
        fault("DB_SHADER_CONTROL expects an export that SPI_SHADER_Z_FORMAT lacks");
    program_.load(
        pipeline_,
        {
            .stage = ShaderStage::pixel,
            .wave_size = registers[reg::SPI_PS_IN_CONTROL.PS_W32_EN] ? 32U : 64U,
            .required_exports = colors_.used_exports() | uint64_t{exports_to_depth_block(registers)}
                                                             << export_target::mrtz,
            .needs_done = registers[reg::SPI_SHADER_COL_FORMAT] || registers[reg::SPI_SHADER_Z_FORMAT],
        });
}

void PixelStage::draw(const ShadedPrimitive& primitive, std::span<const ClipVertex* const> vertices) {
    if (primitive.size == 2 && pipeline_.registers[reg::PA_SC_MODE_CNTL_0.LINE_STIPPLE_ENABLE])
        fault("the model has no line stipple");
    if (viewport_index_ != primitive.viewport)
        viewport_ = read_viewport(pipeline_.registers, primitive.viewport);
    viewport_index_ = primitive.viewport;
    primitive_ = &primitive;
    ++pipeline_.counters.clipper_invocations;
    if (rectangles_)
        rasterize_rectangle(vertices, raster_, viewport_, *this);
    else
        pipeline_.counters.clipper_primitives += rasterize(vertices, raster_, viewport_, *this);
}

void PixelStage::set_interpolation(const Interpolation& interpolation) {
    const Registers& registers = pipeline_.registers;
    if (std::exchange(facet_is_used_, false))
        facet_index_ = (facet_index_ + 1) % facets_.size();
    Facet& facet = facets_[facet_index_];
    facet.interpolation = interpolation;
    facet.layer = primitive_->layer;
    const bool clamps = !registers[reg::DB_RENDER_OVERRIDE.DISABLE_VIEWPORT_CLAMP];
    constexpr float no_limit = std::numeric_limits<float>::infinity();
    facet.min_z = clamps ? registers.get_float(reg::PA_SC_VPORT_ZMIN[primitive_->viewport]) : -no_limit;
    facet.max_z = clamps ? registers.get_float(reg::PA_SC_VPORT_ZMAX[primitive_->viewport]) : no_limit;
}

void PixelStage::add_quad(int x, int y, Coverage coverage) {
    pipeline_.device.watchdog.spend(1);
    Quad quad = {&facets_[facet_index_], x, y, coverage, coverage, 0};
    if (tests_early_) {
        for (unsigned pixel = 0; depth_.active() && pixel < 4; ++pixel)
            depth_.test(quad, pixel, raster_.samples);
        count_samples(quad);
    }
    if (colors_.resolves())
        colors_.resolve(quad);
    if (!runs_shader_)
        return;
    if (shaded_samples_ == 1)
        return enqueue(quad);
    // Invocation n stands for every sample whose number is n, modulo the number of invocations.
    for (unsigned sample = 0; sample < shaded_samples_; ++sample) {
        Quad part = quad;
        part.sample = sample;
        for (uint16_t& alive : part.alive)
            alive &= 0xffff / low_bits(shaded_samples_) << sample;
        enqueue(part);
    }
}

void PixelStage::enqueue(Quad quad) {
    if (quad.alive == Coverage{})
        return;
    if (!std::exchange(facet_is_used_, true))
        set_up_attributes(pipeline_.registers, *primitive_, facets_[facet_index_]);
    quads_[quad_count_++] = quad;
    if (quad_count_ * 4 == program_.wave_size())
        flush();
}

void PixelStage::flush() {
    const std::span quads(quads_.data(), std::exchange(quad_count_, 0));
    if (quads.empty())
        return;
    const Wave& wave = shade(quads);
    if (!wave.valid)
        return;
    if (exports_to_depth_block(pipeline_.registers))
        check_export(wave, export_target::mrtz, pipeline_.registers[reg::SPI_SHADER_Z_FORMAT]);
    for (unsigned lane = 0; (exports_change_coverage_ || !tests_early_) && lane < quads.size() * 4; ++lane) {
        apply_exports(wave, quads[lane / 4], lane);
        if (!tests_early_ && lane % 4 == 3)
            count_samples(quads[lane / 4]);
    }
    colors_.write(wave, quads);
}

const Wave& PixelStage::shade(std::span<const Quad> quads) {
    const Registers& registers = pipeline_.registers;
    LaneMask covered = 0;
    for (unsigned lane = 0; lane < quads.size() * 4; ++lane)
        covered |= LaneMask{quads[lane / 4].alive[lane % 4] != 0} << lane;
    Wave& wave = program_.start(pipeline_, covered);
    wave.attribute_count = registers[reg::SPI_PS_IN_CONTROL.NUM_INTERP];
    wave.primitive_mask = 0;
    wave.planes.fill(quads[0].facet->attributes.data());
    for (unsigned i = 1; i < quads.size(); ++i) {
        wave.planes[i] = quads[i].facet->attributes.data();
        wave.primitive_mask |= uint32_t{quads[i].facet != quads[i - 1].facet} << (15 + i);
    }
    wave.sgpr[program_.user_sgprs()] = wave.primitive_mask;
    if (program_.has_scratch())
        wave.sgpr[program_.user_sgprs() + 1] = 0;
    load_pixel_registers(registers, raster_.samples, shaded_samples_ > 1, quads, wave);
    pipeline_.core.run(wave);
    pipeline_.counters.pixel_invocations += std::popcount(covered);
    if (covered & ~wave.valid && !registers[shader_control.KILL_ENABLE])
        fault("a pixel shader discarded pixels without DB_SHADER_CONTROL.KILL_ENABLE");
    return wave;
}

void PixelStage::apply_exports(const Wave& wave, Quad& quad, unsigned lane) {
    const Registers& registers = pipeline_.registers;
    uint16_t& alive = quad.alive[lane % 4];
    if (!(wave.valid >> lane & 1))
        alive = 0;
    if (!alive)
        return;
    if (alpha_to_coverage_)
        alive &= alpha_coverage(wave, lane);
    DepthExport exported;
    if (exports_to_depth_block(registers)) {
        const Texel values =
            unpack_export(wave.exports[export_target::mrtz], registers[reg::SPI_SHADER_Z_FORMAT], lane);
        if (registers[shader_control.Z_EXPORT_ENABLE])
            exported.z = as_floats(values)[0];
        if (registers[shader_control.STENCIL_TEST_VAL_EXPORT_ENABLE])
            exported.reference = values[1];
        if (registers[shader_control.STENCIL_OP_VAL_EXPORT_ENABLE])
            exported.operand = values[1] >> 8;
        if (registers[shader_control.MASK_EXPORT_ENABLE])
            alive &= values[2];
    }
    if (!tests_early_ && depth_.active())
        depth_.test(quad, lane % 4, raster_.samples, exported);
}

// Each pixel of a quad rounds the number of samples at its own threshold, which dithers.
unsigned PixelStage::alpha_coverage(const Wave& wave, unsigned lane) const {
    const Registers& registers = pipeline_.registers;
    const uint32_t format = registers[reg::SPI_SHADER_COL_FORMAT.COL0_EXPORT_FORMAT];
    const float alpha = as_floats(unpack_export(wave.exports[export_target::mrt0], format, lane))[3];
    const uint32_t quarters =
        reg::DB_ALPHA_TO_MASK.ALPHA_TO_MASK_OFFSET0.get(registers[reg::DB_ALPHA_TO_MASK] >> lane % 4 * 2);
    const float offset = (quarters + registers[reg::DB_ALPHA_TO_MASK.OFFSET_ROUND] / 2.0F) / 4;
    return low_bits(static_cast<unsigned>(saturate(alpha, 0.0F, 1.0F) * raster_.samples.count + offset));
}

void PixelStage::count_samples(const Quad& quad) {
    for (unsigned pixel = 0; counted_samples_ && pixel < 4; ++pixel)
        pipeline_.counters.samples_passed +=
            std::popcount(stored_coverage(quad.alive[pixel], counted_samples_));
}

} // namespace tepui::amd::sim
