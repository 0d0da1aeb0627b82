#include "gallium/drivers/radeon/preamble.hpp"

#include "gallium/drivers/radeon/commands.hpp"

namespace tepui::radeon {
namespace {

using namespace amd::reg;

// Index 3 has the firmware combine a mask of compute units with the kernel's own.
void set_unit_mask(Commands& out, amd::Register target, uint32_t value) {
    out.packet(pm4::SET_SH_REG_INDEX, (target.index - amd::sh_registers) | pm4::SET_SH_REG_INDEX.INDEX(3),
               value);
}

void set_up_compute(Commands& out, const Chip& chip) {
    const auto units_of = [&](unsigned engine) { return engine < chip.shader_engines ? ~0U : 0; };
    out.set_shader(COMPUTE_STATIC_THREAD_MGMT_SE0, units_of(0), units_of(1));
    out.set_shader(COMPUTE_STATIC_THREAD_MGMT_SE2, units_of(2), units_of(3));
    out.set_shader(COMPUTE_USER_ACCUM, 0, 0, 0, 0, /* COMPUTE_PGM_RSRC3 */ 0);
    out.set_shader(COMPUTE_DISPATCH_TUNNEL, 0);
    out.set_config(CP_COHER_START_DELAY, 0x20);
}

void set_up_waves(Commands& out, const Chip& chip) {
    constexpr uint32_t unlimited = SPI_SHADER_PGM_RSRC3_PS.WAVE_LIMIT.mask();
    // Every array gets the same number of pixels, so units beyond the smallest array's would only use power.
    const uint32_t pixel_units = low_bits(chip.fewest_units_in_array);
    set_unit_mask(out, SPI_SHADER_PGM_RSRC3_PS, SPI_SHADER_PGM_RSRC3_PS.CU_EN(pixel_units) | unlimited);
    set_unit_mask(out, SPI_SHADER_PGM_RSRC4_PS, pixel_units >> 16);
    out.set_shader(SPI_SHADER_REQ_CTRL_PS, SPI_SHADER_REQ_CTRL_PS.SOFT_GROUPING_EN(1) |
                                               SPI_SHADER_REQ_CTRL_PS.NUMBER_OF_REQUESTS_PER_CU(3));
    out.set_shader(SPI_SHADER_USER_ACCUM_PS, 0, 0, 0, 0);

    // Late allocation stays off: it can deadlock unless it is tuned to the chip and to the shaders' scratch.
    set_unit_mask(out, SPI_SHADER_PGM_RSRC3_VS, SPI_SHADER_PGM_RSRC3_VS.CU_EN.mask() | unlimited);
    set_unit_mask(out, SPI_SHADER_PGM_RSRC4_VS, SPI_SHADER_PGM_RSRC4_VS.CU_EN.mask());
    out.set_shader(SPI_SHADER_LATE_ALLOC_VS, 0);
    out.set_config(GE_PC_ALLOC, GE_PC_ALLOC.NUM_PC_LINES(chip.design->parameter_cache_lines / 4 - 1));
    out.set_shader(SPI_SHADER_REQ_CTRL_VS, 0);
    out.set_shader(SPI_SHADER_USER_ACCUM_VS, 0, 0, 0, 0);
}

void set_up_geometry(Commands& out) {
    out.set_config(GE_MIN_VTX_INDX, 0, /* GE_INDX_OFFSET */ 0);
    out.set_config(GE_MAX_VTX_INDX, ~0U, /* VGT_INSTANCE_BASE_ID */ 0);
    out.set_config(GE_STEREO_CNTL, 0);
    out.set_config(GE_USER_VGPR_EN, 0);
    out.set_config(PA_SU_LINE_STIPPLE_VALUE, 0, /* PA_SC_LINE_STIPPLE_STATE */ 0);
    out.set_context(VGT_VERTEX_REUSE_BLOCK_CNTL, 14);

    constexpr auto& transform = PA_CL_VTE_CNTL;
    out.set_context(transform, transform.VPORT_X_SCALE_ENA(1) | transform.VPORT_X_OFFSET_ENA(1) |
                                   transform.VPORT_Y_SCALE_ENA(1) | transform.VPORT_Y_OFFSET_ENA(1) |
                                   transform.VPORT_Z_SCALE_ENA(1) | transform.VPORT_Z_OFFSET_ENA(1) |
                                   transform.VTX_W0_FMT(1));
    constexpr uint32_t round_to_even = 2;
    constexpr uint32_t eight_subpixel_bits = 5;
    out.set_context(PA_SU_VTX_CNTL, PA_SU_VTX_CNTL.PIX_CENTER(1) | PA_SU_VTX_CNTL.ROUND_MODE(round_to_even) |
                                        PA_SU_VTX_CNTL.QUANT_MODE(eight_subpixel_bits));
    // No sample lies on the edge of its pixel.
    out.set_context(PA_SU_PRIM_FILTER_CNTL,
                    PA_SU_PRIM_FILTER_CNTL.XMAX_RIGHT_EXCLUSION(1) |
                        PA_SU_PRIM_FILTER_CNTL.YMAX_BOTTOM_EXCLUSION(1),
                    PA_SU_SMALL_PRIM_FILTER_CNTL.SMALL_PRIM_FILTER_ENABLE(1));
}

// Sizes are radii, in sixteenths of a pixel.
void set_up_points(Commands& out) {
    out.set_context(PA_SU_POINT_SIZE, PA_SU_POINT_SIZE.WIDTH(8) | PA_SU_POINT_SIZE.HEIGHT(8),
                    PA_SU_POINT_MINMAX.MIN_SIZE(8) |
                        PA_SU_POINT_MINMAX.MAX_SIZE(static_cast<uint32_t>(max_point_size) * 8));
    enum Sprite : uint8_t { zero, one, s, t };
    constexpr auto& inputs = SPI_INTERP_CONTROL_0;
    out.set_context(inputs, inputs.FLAT_SHADE_ENA(1) | inputs.PNT_SPRITE_ENA(1) |
                                inputs.PNT_SPRITE_OVRD_X(s) | inputs.PNT_SPRITE_OVRD_Y(t) |
                                inputs.PNT_SPRITE_OVRD_Z(zero) | inputs.PNT_SPRITE_OVRD_W(one));
}

void set_up_scan_converter(Commands& out, const Chip& chip) {
    // The top-left rule, with the first row as the top.
    constexpr auto& edges = PA_SC_EDGERULE;
    out.set_context(edges, edges.ER_TRI(0xa) | edges.ER_POINT(0x6) | edges.ER_RECT(0xa) |
                               edges.ER_LINE_LR(0x19) | edges.ER_LINE_RL(0x25) | edges.ER_LINE_TB(0xa) |
                               edges.ER_LINE_BT(0xa));
    constexpr auto& binner = PA_SC_BINNER_CNTL_0;
    constexpr uint32_t no_binning = 2;
    out.set_context(binner,
                    binner.BINNING_MODE(no_binning) | binner.BIN_SIZE_X_EXTEND(2) |
                        binner.BIN_SIZE_Y_EXTEND(2) | binner.DISABLE_START_OF_PRIM(1) |
                        binner.FPOVS_PER_BATCH(63) | binner.OPTIMAL_BIN_SELECTION(1) |
                        binner.FLUSH_ON_BINNING_TRANSITION(1),
                    PA_SC_BINNER_CNTL_1.MAX_ALLOC_COUNT(chip.design->parameter_cache_lines / 3 - 1) |
                        PA_SC_BINNER_CNTL_1.MAX_PRIM_PER_BATCH(1023));
    out.set_context(PA_SC_NGG_MODE_CNTL, PA_SC_NGG_MODE_CNTL.MAX_DEALLOCS_IN_WAVE(512));
}

void set_up_backends(Commands& out) {
    // Targets stream through the L2 cache, and leave it to textures.
    constexpr uint32_t stream = 1;
    constexpr auto& depth = DB_RMI_L2_CACHE_CONTROL;
    constexpr auto& color = CB_RMI_GL2_CACHE_CONTROL;
    out.set_context(depth, depth.Z_WR_POLICY(stream) | depth.S_WR_POLICY(stream) |
                               depth.ZPCPSD_WR_POLICY(stream) | depth.Z_RD_POLICY(stream) |
                               depth.S_RD_POLICY(stream));
    out.set_context(color, color.COLOR_WR_POLICY(stream) | color.COLOR_RD_POLICY(stream));
    constexpr uint32_t force_off = 2;
    out.set_context(DB_DFSM_CONTROL, DB_DFSM_CONTROL.PUNCHOUT_MODE(force_off),
                    DB_RESERVED_REG_2.RESOURCE_LEVEL(1));
    out.set_context(DB_RENDER_OVERRIDE2, DB_RENDER_OVERRIDE2.CENTROID_COMPUTATION_MODE(1));
    // Exports may be narrowed, but blending takes no short cuts by their values.
    out.set_context(SX_PS_DOWNCONVERT_CONTROL, 0xff);
    out.set_context(SX_BLEND_OPT_CONTROL, 0x33333333);
}

} // namespace

std::vector<uint32_t> build_preamble(const Chip& chip, uint64_t border_colors) {
    std::vector<uint32_t> words(512);
    Commands out(words.data());
    out.packet(pm4::CONTEXT_CONTROL, pm4::CONTEXT_CONTROL.UPDATE_LOAD_ENABLES(1),
               pm4::CONTEXT_CONTROL.UPDATE_SHADOW_ENABLES(1));
    out.packet(pm4::CLEAR_STATE, 0); // gives context registers their defaults, but no others
    if (chip.design->flush_vgt_first)
        out.event(amd::Event::VGT_FLUSH);
    out.event(amd::Event::PIPELINESTAT_START); // for the counts of captured primitives
    set_up_compute(out, chip);
    set_up_waves(out, chip);
    set_up_geometry(out);
    set_up_points(out);
    set_up_scan_converter(out, chip);
    set_up_backends(out);
    out.set_context(TA_BC_BASE_ADDR, low_256(border_colors), high_256(border_colors));
    out.set_config(TA_CS_BC_BASE_ADDR, low_256(border_colors), high_256(border_colors));
    words.resize(out.next - words.data());
    return words;
}

void set_up_geometry_stage(Commands& out, uint32_t ring_bytes) {
    // The ring's size may change only while the stage is idle and its pointers are reset.
    out.event(amd::Event::VS_PARTIAL_FLUSH, 4);
    out.event(amd::Event::VGT_FLUSH);
    out.set_config(VGT_GSVS_RING_SIZE, ring_bytes / 256);
    set_unit_mask(out, SPI_SHADER_PGM_RSRC3_GS,
                  SPI_SHADER_PGM_RSRC3_GS.CU_EN.mask() | SPI_SHADER_PGM_RSRC3_GS.WAVE_LIMIT.mask());
    set_unit_mask(out, SPI_SHADER_PGM_RSRC4_GS, SPI_SHADER_PGM_RSRC4_GS.CU_EN.mask());
    out.set_shader(SPI_SHADER_USER_ACCUM_ESGS, 0, 0, 0, 0);
}

} // namespace tepui::radeon
