// The registers that launch compiled shaders.
#include "gallium/drivers/radeon/program.hpp"

namespace tepui::radeon {
namespace {

using namespace amd::reg;
using amd::compiler::Launch;

template <class Body>
std::vector<uint32_t> record(Body body) {
    std::array<uint32_t, 192>
        words; // NOLINT(cppcoreguidelines-pro-type-member-init): written before it is read
    Commands out(words.data());
    body(out);
    return {words.data(), out.next};
}

// The fields that the stages' RSRC1 registers have in common. Loads must return in order, whatever their
// kind.
template <class Register>
uint32_t mode_bits(const Register& rsrc1, const Launch& launch) {
    constexpr uint32_t keep_16_and_64_bit_subnormals = 0xc0;
    return rsrc1.VGPRS(launch.vgprs / (launch.wave_size == 32 ? 8 : 4) - 1) |
           rsrc1.FLOAT_MODE(keep_16_and_64_bit_subnormals) | rsrc1.DX10_CLAMP(1) | rsrc1.MEM_ORDERED(1);
}

template <class Register>
uint32_t input_bits(const Register& rsrc2, const Launch& launch) {
    return rsrc2.SCRATCH_EN(launch.scratch_bytes != 0) | rsrc2.USER_SGPR(launch.user_sgprs);
}

void launch_vertex(Commands& out, const Shader& shader) {
    constexpr auto& rsrc1 = SPI_SHADER_PGM_RSRC1_VS;
    constexpr auto& rsrc2 = SPI_SHADER_PGM_RSRC2_VS;
    const Launch& launch = shader.binary.launch;
    const uint32_t streams = launch.vertex.stream_buffers;
    out.set_shader(SPI_SHADER_PGM_LO_VS, low_256(shader.code->address), high_256(shader.code->address),
                   mode_bits(rsrc1, launch) | rsrc1.VGPR_COMP_CNT(launch.vertex.input_vgprs),
                   input_bits(rsrc2, launch) | rsrc2.USER_SGPR_MSB(launch.user_sgprs >> 5) |
                       streams << rsrc2.SO_BASE0_EN.shift | rsrc2.SO_EN(streams != 0));
}

void launch_merged(Commands& out, const Shader& shader) {
    constexpr auto& rsrc1 = SPI_SHADER_PGM_RSRC1_GS;
    constexpr auto& rsrc2 = SPI_SHADER_PGM_RSRC2_GS;
    const Launch& launch = shader.binary.launch;
    const uint32_t shared_bytes = 4U * launch.geometry.vertex_words * launch.geometry.group_vertices;
    out.set_shader(SPI_SHADER_PGM_LO_ES, low_256(shader.code->address), high_256(shader.code->address));
    out.set_shader(rsrc1, mode_bits(rsrc1, launch) | rsrc1.GS_VGPR_COMP_CNT(3),
                   input_bits(rsrc2, launch) | rsrc2.USER_SGPR_MSB(launch.user_sgprs >> 5) |
                       rsrc2.ES_VGPR_COMP_CNT(launch.vertex.input_vgprs) |
                       rsrc2.LDS_SIZE(div_round_up(shared_bytes, 512U)));
}

void launch_fragment(Commands& out, const Shader& shader) {
    constexpr auto& rsrc2 = SPI_SHADER_PGM_RSRC2_PS;
    const Launch& launch = shader.binary.launch;
    out.set_shader(SPI_SHADER_PGM_LO_PS, low_256(shader.code->address), high_256(shader.code->address),
                   mode_bits(SPI_SHADER_PGM_RSRC1_PS, launch),
                   input_bits(rsrc2, launch) | rsrc2.USER_SGPR_MSB(launch.user_sgprs >> 5));
}

void set_geometry(Commands& out, const Launch::Geometry& layout) {
    constexpr uint32_t merged_mode = 3, on_chip = 1, most_group_outputs = 32 << 10;
    const uint32_t most_vertices = std::max<uint32_t>(layout.max_vertices, 1);
    const uint32_t primitives = std::min(64U, most_group_outputs / most_vertices);
    // The hardware looks at this limit only after it has added a whole primitive.
    const uint32_t vertices = layout.group_vertices - layout.corners + 1;
    const uint32_t cut_mode = 10 - std::bit_width(std::max(most_vertices, 128U) - 1);
    constexpr auto& group = VGT_GS_ONCHIP_CNTL;
    out.set_context(VGT_GS_MODE,
                    VGT_GS_MODE.MODE(merged_mode) | VGT_GS_MODE.CUT_MODE(cut_mode) |
                        VGT_GS_MODE.GS_WRITE_OPTIMIZE(1) | VGT_GS_MODE.ONCHIP(on_chip),
                    group.ES_VERTS_PER_SUBGRP(vertices) | group.GS_PRIMS_PER_SUBGRP(primitives) |
                        group.GS_INST_PRIMS_IN_SUBGRP(primitives));
    out.set_config(GE_CNTL, GE_CNTL.PRIM_GRP_SIZE(primitives) | GE_CNTL.VERT_GRP_SIZE(vertices));
    // There is one stream, and the other three start where it ends.
    const uint32_t words = layout.ring_words();
    out.set_context(VGT_GSVS_RING_OFFSET, words, words, words,
                    /* VGT_GS_OUT_PRIM_TYPE */ layout.output_corners - 1);
    out.set_context(VGT_ESGS_RING_ITEMSIZE, layout.vertex_words, /* VGT_GSVS_RING_ITEMSIZE */ words);
    out.set_context(VGT_GS_MAX_VERT_OUT, layout.max_vertices);
    out.set_context(VGT_GS_VERT_ITEMSIZE, layout.output_words);
}

void set_stages(Commands& out, const Shader* merged, const Launch& vertex) {
    constexpr auto& stages = VGT_SHADER_STAGES_EN;
    constexpr uint32_t with_geometry = stages.ES_EN(2) | stages.GS_EN(1) | stages.VS_EN(2);
    out.set_context(stages, stages.MAX_PRIMGRP_IN_WAVE(2) | stages.VS_W32_EN(vertex.wave_size == 32) |
                                (merged ? with_geometry : 0));
    out.set_context(VGT_PRIMITIVEID_EN, vertex.vertex.reads_primitive_id);
    if (merged)
        return set_geometry(out, merged->binary.launch.geometry);
    out.set_context(VGT_GS_MODE, VGT_GS_MODE.MODE(vertex.vertex.reads_primitive_id));
    out.set_config(GE_CNTL, GE_CNTL.PRIM_GRP_SIZE(128));
}

void set_vertex_outputs(Commands& out, const Launch& launch) {
    out.set_context(SPI_VS_OUT_CONFIG,
                    SPI_VS_OUT_CONFIG.VS_EXPORT_COUNT(std::max<unsigned>(launch.parameter_count, 1) - 1) |
                        SPI_VS_OUT_CONFIG.NO_PC_EXPORT(launch.parameter_count == 0));
    // Points aren't clipped by distances, so each distance also culls.
    constexpr auto& outputs = PA_CL_VS_OUT_CNTL;
    const uint32_t distances = launch.vertex.clip_distances;
    out.set_context(outputs, distances | distances << outputs.CULL_DIST_ENA_0.shift |
                                 outputs.VS_OUT_CCDIST0_VEC_ENA((distances & 0xf) != 0) |
                                 outputs.VS_OUT_CCDIST1_VEC_ENA(distances > 0xf) |
                                 outputs.USE_VTX_POINT_SIZE(launch.vertex.writes_point_size) |
                                 outputs.USE_VTX_RENDER_TARGET_INDX(launch.vertex.writes_layer) |
                                 outputs.VS_OUT_MISC_VEC_ENA(launch.vertex.writes_point_size ||
                                                             launch.vertex.writes_layer) |
                                 outputs.VS_OUT_MISC_SIDE_BUS_ENA(launch.vertex.position_exports > 1) |
                                 outputs.BYPASS_VTX_RATE_COMBINER(1) | outputs.BYPASS_PRIM_RATE_COMBINER(1));
}

// Where the fragment shader finds a parameter among those that the vertex shader exports.
uint32_t route_parameter(const Launch& vertex, uint8_t slot, bool is_flat) {
    constexpr auto& input = SPI_PS_INPUT_CNTL;
    constexpr uint32_t zeros = input.OFFSET(0x20);
    if (slot == amd::compiler::point_coord_parameter)
        return zeros | input.PT_SPRITE_TEX(1);
    const std::span exported(vertex.parameters.data(), vertex.parameter_count);
    const auto found = std::ranges::find(exported, slot);
    return found == exported.end() ? zeros
                                   : input.OFFSET(found - exported.begin()) | input.FLAT_SHADE(is_flat);
}

void set_fragment_inputs(Commands& out, const Launch& vertex, const Launch& launch) {
    for (unsigned i = 0; i < launch.parameter_count; ++i) {
        out.set_context(SPI_PS_INPUT_CNTL[i], route_parameter(vertex, launch.parameters[i],
                                                              launch.fragment.flat_parameters >> i & 1));
    }
    out.set_context(SPI_PS_INPUT_ENA, launch.fragment.input_enable, launch.fragment.input_enable);
    out.set_context(SPI_PS_IN_CONTROL, SPI_PS_IN_CONTROL.NUM_INTERP(launch.parameter_count) |
                                           SPI_PS_IN_CONTROL.PS_W32_EN(launch.wave_size == 32));
    out.set_context(SPI_BARYC_CNTL,
                    SPI_BARYC_CNTL.FRONT_FACE_ALL_BITS(1) |
                        SPI_BARYC_CNTL.POS_FLOAT_LOCATION(launch.fragment.per_sample ? 2 : 0));
}

// A shader with side effects runs for hidden fragments too, unless it asks for the tests to come first.
uint32_t test_order(const Launch& launch, bool early_tests) {
    constexpr auto& control = DB_SHADER_CONTROL;
    if (launch.writes_memory && !early_tests)
        return control.Z_ORDER(amd::ZOrder::LATE_Z) | control.EXEC_ON_HIER_FAIL(1);
    return control.Z_ORDER(amd::ZOrder::EARLY_Z_THEN_LATE_Z) | control.DEPTH_BEFORE_SHADER(early_tests) |
           control.EXEC_ON_NOOP(launch.writes_memory);
}

void set_exports(Commands& out, const Launch& vertex, const Launch& launch, bool early_tests) {
    constexpr uint32_t four_components_each = 0x4444;
    const Launch::Fragment& fragment = launch.fragment;
    out.set_context(SPI_SHADER_POS_FORMAT,
                    four_components_each & low_bits(4 * vertex.vertex.position_exports),
                    fragment.depth_format, fragment.color_formats);
    out.set_context(CB_SHADER_MASK, fragment.color_mask);
    constexpr auto& control = DB_SHADER_CONTROL;
    out.set_context(control, test_order(launch, early_tests) |
                                 control.Z_EXPORT_ENABLE(fragment.writes_depth) |
                                 control.MASK_EXPORT_ENABLE(fragment.writes_sample_mask) |
                                 control.KILL_ENABLE(fragment.discards));
}

void launch_compute(Commands& out, const Shader& shader, const std::array<uint32_t, 3>& size) {
    constexpr auto& rsrc2 = COMPUTE_PGM_RSRC2;
    constexpr auto& limits = COMPUTE_RESOURCE_LIMITS;
    const Launch& launch = shader.binary.launch;
    const uint32_t waves = div_round_up<uint32_t>(size[0] * size[1] * size[2], launch.wave_size);
    out.set_shader(COMPUTE_NUM_THREAD, size[0], size[1], size[2]);
    out.set_shader(COMPUTE_PGM_LO, low_256(shader.code->address), high_256(shader.code->address));
    out.set_shader(COMPUTE_PGM_RSRC1, mode_bits(COMPUTE_PGM_RSRC1, launch),
                   input_bits(rsrc2, launch) | launch.compute.workgroup_ids << rsrc2.TGID_X_EN.shift |
                       rsrc2.TIDIG_COMP_CNT(launch.compute.input_vgprs) |
                       rsrc2.LDS_SIZE(div_round_up(launch.compute.lds_bytes, 512)));
    out.set_shader(limits, limits.SIMD_DEST_CNTL(waves % 4 == 0) | limits.CU_GROUP_COUNT(waves == 1));
}

} // namespace

void Pipeline::add_stage(const Shader& shader, amd::Register user_data_registers) {
    for (const amd::compiler::UserData& run : shader.binary.user_data) {
        user_data.push_back({pm4::SET_SH_REG.header(1 + run.count),
                             user_data_registers[run.sgpr].index - amd::sh_registers,
                             static_cast<uint16_t>(run.first_word), run.count, run.table, run.form});
        if (run.form != amd::compiler::UserData::Form::words)
            by_address |= run.table;
    }
    scratch_bytes = std::max(scratch_bytes, shader.binary.launch.scratch_bytes);
}

Pipeline::Pipeline(const Interface& interface, const Shader& compute)
    : code{compute.code.get(), compute.code.get()},
      shader_commands(record([&](Commands& out) { launch_compute(out, compute, interface.local_size); })) {
    constexpr auto& initiator = COMPUTE_DISPATCH_INITIATOR;
    dispatch_initiator = initiator.COMPUTE_SHADER_EN(1) | initiator.FORCE_START_AT_000(1) |
                         initiator.ORDER_MODE(1) | initiator.CS_W32_EN(compute.binary.launch.wave_size == 32);
    add_stage(compute, COMPUTE_USER_DATA);
}

Pipeline::Pipeline(const Interface& interface, const Shader* merged, const Shader& vertex,
                   const Shader& fragment)
    : code{vertex.code.get(), fragment.code.get()}, per_sample(fragment.binary.launch.fragment.per_sample) {
    const Launch& first = vertex.binary.launch;
    const Launch& last = fragment.binary.launch;
    shader_commands = record([&](Commands& out) {
        if (merged)
            launch_merged(out, *merged);
        launch_vertex(out, vertex);
        launch_fragment(out, fragment);
    });
    context_commands = record([&](Commands& out) {
        set_stages(out, merged, first);
        set_vertex_outputs(out, first);
        set_fragment_inputs(out, first, last);
        set_exports(out, first, last, interface.early_tests);
    });
    context_hash = hash_bytes(context_commands.data(), context_commands.size() * sizeof(uint32_t));
    for (unsigned shift = 0; shift < 32; shift += 4)
        exported_targets |= (last.fragment.color_mask >> shift & 0xf) != 0 ? 0xfU << shift : 0;
    if (merged) {
        merged_code = merged->code.get();
        first_user_data = SPI_SHADER_USER_DATA_GS;
        add_stage(*merged, first_user_data);
    }
    add_stage(vertex, SPI_SHADER_USER_DATA_VS);
    add_stage(fragment, SPI_SHADER_USER_DATA_PS);
}

} // namespace tepui::radeon
