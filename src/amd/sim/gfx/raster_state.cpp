#include "amd/sim/gfx/raster_state.hpp"

namespace tepui::amd::sim {
namespace {

ClipState read_clip_state(const Registers& registers) {
    constexpr auto& control = reg::PA_CL_CLIP_CNTL;
    const uint32_t outputs = registers[reg::PA_CL_VS_OUT_CNTL];
    const uint32_t planes = (outputs & 0xff) | (registers[control] & low_bits(6));
    const bool cull_only = registers[control.UCP_CULL_ONLY_ENA];
    return {
        .enabled = !registers[control.CLIP_DISABLE],
        .near = !registers[control.ZCLIP_NEAR_DISABLE],
        .far = !registers[control.ZCLIP_FAR_DISABLE],
        .near_at_zero = registers[control.DX_CLIP_SPACE_DEF] != 0,
        .clip_distances = static_cast<uint8_t>(cull_only ? 0 : planes),
        .cull_distances = static_cast<uint8_t>(outputs >> 8 | planes),
        .guard_band = {registers.get_float(reg::PA_CL_GB_HORZ_CLIP_ADJ),
                       registers.get_float(reg::PA_CL_GB_VERT_CLIP_ADJ)},
        .discard_band = {registers.get_float(reg::PA_CL_GB_HORZ_DISC_ADJ),
                         registers.get_float(reg::PA_CL_GB_VERT_DISC_ADJ)},
    };
}

FaceState read_face(const Registers& registers, bool front) {
    constexpr auto& mode = reg::PA_SU_SC_MODE_CNTL;
    FaceState face = {.culled = registers[front ? mode.CULL_FRONT : mode.CULL_BACK] != 0};
    if (registers[mode.POLY_MODE])
        face.fill = static_cast<Fill>(
            std::min(registers[front ? mode.POLYMODE_FRONT_PTYPE : mode.POLYMODE_BACK_PTYPE], 2U));
    if (registers[front ? mode.POLY_OFFSET_FRONT_ENABLE : mode.POLY_OFFSET_BACK_ENABLE]) {
        const auto either = [&](Register of_front, Register of_back) {
            return registers.get_float(front ? of_front : of_back);
        };
        // The hardware measures the slope over a sixteenth of a pixel.
        face.slope_bias = either(reg::PA_SU_POLY_OFFSET_FRONT_SCALE, reg::PA_SU_POLY_OFFSET_BACK_SCALE) / 16;
        face.constant_bias = either(reg::PA_SU_POLY_OFFSET_FRONT_OFFSET, reg::PA_SU_POLY_OFFSET_BACK_OFFSET);
    }
    return face;
}

int snap_bits(const Registers& registers) {
    static constexpr std::array<uint8_t, 8> bits = {4, 3, 2, 1, 0, 8, 10, 12};
    return bits[registers[reg::PA_SU_VTX_CNTL.QUANT_MODE]];
}

EdgeRule edge_rule(uint32_t bits) {
    return {(bits & 8) != 0, (bits & 4) != 0, (bits & 2) != 0, (bits & 1) != 0};
}

LineShape line_shape(const Registers& registers) {
    if (registers[reg::PA_SC_LINE_CNTL.PERPENDICULAR_ENDCAP_ENA])
        return LineShape::rectangle;
    return registers[reg::PA_SC_LINE_CNTL.EXPAND_LINE_WIDTH] ? LineShape::widened : LineShape::upright;
}

SamplePattern read_sample_pattern(const Registers& registers, unsigned stored_samples) {
    constexpr auto& locations = reg::PA_SC_AA_SAMPLE_LOCS;
    const unsigned placed = rasterized_samples(registers);
    SamplePattern pattern = {.count = std::max(placed, stored_samples)};
    if (placed > max_samples || (placed > 1 && stored_samples > 1 && placed != stored_samples))
        fault("{} samples are rasterised and {} are stored: the model has no EQAA", placed, stored_samples);
    for (unsigned pixel = 0; pixel < 4; ++pixel) {
        const uint32_t masks =
            pixel < 2 ? registers[reg::PA_SC_AA_MASK_X0Y0_X1Y0] : registers[reg::PA_SC_AA_MASK_X0Y1_X1Y1];
        pattern.enabled[pixel] = masks >> pixel % 2 * 16;
        for (unsigned sample = 0; sample < pattern.count; ++sample) {
            // In sixteenths, from the centre.
            const uint32_t bits =
                placed > 1 ? registers[locations[pixel * 4 + sample / 4]] >> sample % 4 * 8 : 0;
            pattern.positions[pixel][sample] = {(8 + locations.S0_X.get_signed(bits)) * (subpixels / 16),
                                                (8 + locations.S0_Y.get_signed(bits)) * (subpixels / 16)};
        }
    }
    return pattern;
}

// All scissors have the screen scissor's layout, but for a flag on top.
Box read_scissor(const Registers& registers, Register top_left, Register bottom_right) {
    const auto half = [&](Register corner, unsigned shift) {
        return static_cast<int>(registers[corner] >> shift & 0x7fff);
    };
    return {half(top_left, 0), half(top_left, 16), half(bottom_right, 0), half(bottom_right, 16)};
}

} // namespace

unsigned rasterized_samples(const Registers& registers) {
    return registers[reg::PA_SC_MODE_CNTL_0.MSAA_ENABLE]
               ? 1U << registers[reg::PA_SC_AA_CONFIG.MSAA_NUM_SAMPLES]
               : 1;
}

RasterState read_raster_state(const Registers& registers, unsigned stored_samples) {
    if (registers[reg::PA_SC_WINDOW_OFFSET])
        fault("the model has no PA_SC_WINDOW_OFFSET");
    if (registers[reg::PA_SC_CLIPRECT_RULE] != 0xffff)
        fault("the model has no clip rectangles, and PA_SC_CLIPRECT_RULE is not 0xffff");
    constexpr auto& depth_format = reg::PA_SU_POLY_OFFSET_DB_FMT_CNTL;
    return {
        .clip = read_clip_state(registers),
        .divide_xy = !registers[reg::PA_CL_VTE_CNTL.VTX_XY_FMT],
        .divide_z = !registers[reg::PA_CL_VTE_CNTL.VTX_Z_FMT],
        .w_is_inverted = !registers[reg::PA_CL_VTE_CNTL.VTX_W0_FMT],
        .snap_bits = snap_bits(registers),
        .front_is_clockwise = registers[reg::PA_SU_SC_MODE_CNTL.FACE] != 0,
        .front = read_face(registers, true),
        .back = read_face(registers, false),
        .depth_bits = -registers.get_signed(depth_format.POLY_OFFSET_NEG_NUM_DB_BITS),
        .depth_is_float = registers[depth_format.POLY_OFFSET_DB_IS_FLOAT_FMT] != 0,
        .max_bias = registers.get_float(reg::PA_SU_POLY_OFFSET_CLAMP),
        .line_shape = line_shape(registers),
        .line_width = registers[reg::PA_SU_LINE_CNTL.WIDTH] / 8.0F,
        .triangle_rule = edge_rule(registers[reg::PA_SC_EDGERULE.ER_TRI]),
        .point_rule = edge_rule(registers[reg::PA_SC_EDGERULE.ER_POINT]),
        .rectangle_rule = edge_rule(registers[reg::PA_SC_EDGERULE.ER_RECT]),
        .samples = read_sample_pattern(registers, stored_samples),
    };
}

Viewport read_viewport(const Registers& registers, unsigned index) {
    Viewport viewport;
    // Scales and offsets alternate, both as registers and as the bits that enable them.
    const uint32_t* terms = registers.data(reg::PA_CL_VPORT_XSCALE[index]);
    for (unsigned term : SetBits(registers[reg::PA_CL_VTE_CNTL] & low_bits(6))) {
        Float4& vector = term % 2 ? viewport.offset : viewport.scale;
        vector[term / 2] = std::bit_cast<float>(terms[term]);
    }
    if (!registers[reg::PA_SU_VTX_CNTL.PIX_CENTER])
        viewport.offset += Float4{0.5F, 0.5F};

    viewport.scissor = read_scissor(registers, reg::PA_SC_SCREEN_SCISSOR_TL, reg::PA_SC_SCREEN_SCISSOR_BR) &
                       read_scissor(registers, reg::PA_SC_WINDOW_SCISSOR_TL, reg::PA_SC_WINDOW_SCISSOR_BR) &
                       read_scissor(registers, reg::PA_SC_GENERIC_SCISSOR_TL, reg::PA_SC_GENERIC_SCISSOR_BR);
    if (registers[reg::PA_SC_MODE_CNTL_0.VPORT_SCISSOR_ENABLE])
        viewport.scissor = viewport.scissor & read_scissor(registers, reg::PA_SC_VPORT_SCISSOR_TL[index],
                                                           reg::PA_SC_VPORT_SCISSOR_BR[index]);
    return viewport;
}

} // namespace tepui::amd::sim
