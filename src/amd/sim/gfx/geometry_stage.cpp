#include "amd/sim/gfx/geometry_stage.hpp"

namespace tepui::amd::sim {
namespace {

enum GeometrySgpr : uint8_t { ring_offset = 2, wave_info, scratch_offset = 5, first_user_sgpr = 8 };
enum GeometryVgpr : uint8_t {
    offsets_0_1,
    offsets_2_3,
    primitive_id,
    invocation_id,
    offsets_4_5,
    first_vertex_input
};

// Of s_sendmsg.
constexpr uint32_t message_geometry = 2, message_done = 3, message_cuts = 0x10, message_emits = 0x20;

uint32_t output_topology(const Registers& registers) {
    switch (registers[reg::VGT_GS_OUT_PRIM_TYPE.OUTPRIM_TYPE]) {
    case GsOutPrim::POINTLIST: return PrimType::POINTLIST;
    case GsOutPrim::LINESTRIP: return PrimType::LINESTRIP;
    case GsOutPrim::TRISTRIP: return PrimType::TRISTRIP;
    default:
        fault("a geometry shader can't make primitive type {}",
              registers[reg::VGT_GS_OUT_PRIM_TYPE.OUTPRIM_TYPE]);
    }
}

} // namespace

void GeometryStage::begin_draw() {
    constexpr unsigned lds_unit = 512;
    const Registers& registers = pipeline_.registers;
    if (registers[reg::VGT_SHADER_STAGES_EN.GS_W32_EN])
        fault("without NGG, a geometry shader must be wave64");
    const uint32_t wave_bytes = registers[reg::VGT_GSVS_RING_ITEMSIZE] * max_lanes * 4;
    if (uint64_t{registers[reg::VGT_GSVS_RING_SIZE]} * 256 < wave_bytes)
        fault("VGT_GSVS_RING_SIZE has no room for a wave's {} bytes", wave_bytes);
    batch_.clear();
    program_.load(pipeline_, {.stage = ShaderStage::geometry,
                              .lds_bytes = registers[reg::SPI_SHADER_PGM_RSRC2_GS.LDS_SIZE] * lds_unit});
}

void GeometryStage::add(const Primitive& primitive) {
    const Registers& registers = pipeline_.registers;
    constexpr auto& limits = reg::VGT_GS_ONCHIP_CNTL;
    const unsigned invocations =
        registers[reg::VGT_GS_INSTANCE_CNT.ENABLE] ? registers[reg::VGT_GS_INSTANCE_CNT.CNT] : 1;
    for (unsigned invocation = 0; invocation < invocations; ++invocation) {
        // As on the hardware, a subgroup's last primitive may take it past the limit on vertices.
        if (batch_.vertex_count >= registers[limits.ES_VERTS_PER_SUBGRP] ||
            batch_.vertex_count + primitive.size > max_lanes ||
            batch_.primitives.size() >= std::min(registers[limits.GS_INST_PRIMS_IN_SUBGRP], max_lanes))
            flush();
        invocation_ids_[batch_.primitives.size()] = invocation;
        batch_.add(primitive, true);
    }
}

void GeometryStage::load_registers(Wave& wave) const {
    const Registers& registers = pipeline_.registers;
    wave.sgpr[0] = registers[reg::SPI_SHADER_USER_DATA_ADDR_LO_GS];
    wave.sgpr[1] = registers[reg::SPI_SHADER_USER_DATA_ADDR_HI_GS];
    wave.sgpr[ring_offset] = 0;
    wave.sgpr[wave_info] = batch_.vertex_count | batch_.primitives.size() << 8 | 1U << 28;
    if (program_.has_scratch())
        wave.sgpr[scratch_offset] = 0;
    for (unsigned lane = 0; lane < batch_.primitives.size(); ++lane) {
        const Primitive& primitive = batch_.primitives[lane];
        const auto pair = [&](unsigned first) {
            const auto offset = [&](unsigned i) {
                return primitive.vertices[i] * registers[reg::VGT_ESGS_RING_ITEMSIZE] & 0xffff;
            };
            return offset(first) | offset(first + 1) << 16;
        };
        const std::array<uint32_t, first_vertex_input> values = {pair(0), pair(2), primitive.id,
                                                                 invocation_ids_[lane], pair(4)};
        const unsigned last_filled = primitive.size > 4
                                         ? unsigned{offsets_4_5}
                                         : registers[reg::SPI_SHADER_PGM_RSRC1_GS.GS_VGPR_COMP_CNT];
        for (unsigned row = 0; row <= last_filled; ++row)
            wave.vgpr[row][lane] = values[row];
    }
    batch_.load_inputs(wave.vgpr + first_vertex_input,
                       registers[reg::SPI_SHADER_PGM_RSRC2_GS.ES_VGPR_COMP_CNT], false);
}

void GeometryStage::receive(uint32_t message, LaneMask lanes) {
    if (done_ || ((message & 0xf) != message_geometry && (message & 0xf) != message_done))
        fault("a geometry shader sent the unexpected message {:#x}", message);
    done_ = (message & 0xf) == message_done;
    const uint32_t most = pipeline_.registers[reg::VGT_GS_MAX_VERT_OUT];
    for (unsigned lane : SetBits(lanes & first_lanes(batch_.primitives.size()))) {
        Output& output = outputs_[message >> 8 & 3][lane];
        if (message & message_emits && output.vertex_count < most)
            ++output.vertex_count;
        if (message & message_cuts &&
            (output.strip_ends.empty() || output.strip_ends.back() != output.vertex_count))
            output.strip_ends.push_back(output.vertex_count);
    }
}

// The copy shader's vertex index is where the vertex starts in the ring, in dwords. The ring holds the
// streams in turn, and in each, sixteen lanes at a time interleave their dwords.
void GeometryStage::copy_out(unsigned stream, unsigned lane) {
    constexpr unsigned interleave = 16;
    const Registers& registers = pipeline_.registers;
    const uint32_t lane_dwords =
        registers[reg::VGT_GS_VERT_ITEMSIZE[stream]] * registers[reg::VGT_GS_MAX_VERT_OUT];
    const uint32_t stream_start = stream ? registers[reg::VGT_GSVS_RING_OFFSET[stream - 1]] * max_lanes : 0;
    const uint32_t lane_start =
        stream_start + lane / interleave * interleave * lane_dwords + lane % interleave;
    const Topology topology(output_topology(registers), registers[reg::PA_SU_SC_MODE_CNTL.PROVOKING_VTX_LAST],
                            false);

    Output& output = outputs_[stream][lane];
    output.strip_ends.push_back(output.vertex_count);
    uint32_t start = 0;
    for (const uint32_t end : output.strip_ends) {
        for (uint32_t i = 0; i < topology.count(end - start); ++i) {
            Primitive primitive = topology.at(i, end - start);
            for (uint32_t& vertex : primitive.vertices)
                vertex = lane_start + (start + vertex) * interleave;
            ++pipeline_.counters.geometry_primitives;
            copier_.add(primitive, stream);
        }
        start = end;
    }
}

void GeometryStage::flush() {
    const unsigned count = batch_.primitives.size();
    if (count == 0)
        return;
    for (auto& stream : outputs_)
        std::fill_n(stream.begin(), count, Output{});
    done_ = false;
    // The shader sets EXEC itself, for each of its halves.
    Wave& wave =
        program_.start(pipeline_, first_lanes(std::max(count, batch_.vertex_count)), first_user_sgpr);
    load_registers(wave);
    wave.on_message = [&](uint32_t message) { receive(message, wave.exec()); };
    pipeline_.core.run(wave);
    if (!done_)
        fault("a geometry shader ended without sending GS_DONE, which hangs the GPU");
    pipeline_.counters.vertex_invocations += batch_.vertex_count;
    pipeline_.counters.geometry_invocations += count;
    for (unsigned stream = 0; stream < stream_count; ++stream)
        for (unsigned lane = 0; lane < count; ++lane)
            copy_out(stream, lane);
    // The next wave will overwrite the ring.
    copier_.flush();
    batch_.clear();
}

} // namespace tepui::amd::sim
