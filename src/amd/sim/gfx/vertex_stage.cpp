#include "amd/sim/gfx/vertex_stage.hpp"

namespace tepui::amd::sim {
namespace {

constexpr auto& outputs = reg::PA_CL_VS_OUT_CNTL;
// The optional position exports follow the first without gaps.
constexpr unsigned misc_target = export_target::pos0 + 1;
enum MiscChannel : uint8_t { misc_point_size, misc_edge_flag, misc_layer_and_viewport };

unsigned position_export_count(const Registers& registers) {
    const unsigned count = 1 + registers[outputs.VS_OUT_MISC_VEC_ENA] +
                           registers[outputs.VS_OUT_CCDIST0_VEC_ENA] +
                           registers[outputs.VS_OUT_CCDIST1_VEC_ENA];
    const unsigned declared =
        div_round_up<unsigned>(std::bit_width(registers[reg::SPI_SHADER_POS_FORMAT]), 4);
    if (count != declared)
        fault("PA_CL_VS_OUT_CNTL expects {} position exports, and SPI_SHADER_POS_FORMAT has {}", count,
              declared);
    return count;
}

Float4 exported_vector(const Wave& wave, unsigned target, unsigned lane) {
    const auto& rows = wave.exports[target].channels;
    return as_floats(Texel{rows[0][lane], rows[1][lane], rows[2][lane], rows[3][lane]});
}

// A distance that the shader doesn't export is measured to a plane in the registers.
void read_distances(const Registers& registers, const Wave& wave, unsigned lane, ClipVertex& vertex) {
    unsigned target = misc_target + registers[outputs.VS_OUT_MISC_VEC_ENA];
    for (unsigned half = 0; half < 2; ++half) {
        if (registers[half ? outputs.VS_OUT_CCDIST1_VEC_ENA : outputs.VS_OUT_CCDIST0_VEC_ENA]) {
            const Float4 distances = exported_vector(wave, target++, lane);
            std::memcpy(&vertex.distances[half * 4], &distances, sizeof distances);
        }
    }
    for (unsigned plane : SetBits(registers[reg::PA_CL_CLIP_CNTL] & low_bits(6) & ~registers[outputs])) {
        vertex.distances[plane] = 0;
        for (unsigned axis = 0; axis < 4; ++axis)
            vertex.distances[plane] +=
                vertex.position[axis] * registers.get_float(reg::PA_CL_UCP[plane * 4 + axis]);
    }
}

} // namespace

void VertexStage::begin_draw(bool copies, bool rectangles) {
    const Registers& registers = pipeline_.registers;
    copies_ = copies;
    rasterizes_ = !registers[reg::PA_CL_CLIP_CNTL.DX_RASTERIZATION_KILL];
    first_offsets_ = pipeline_.counters.streamout_offsets;
    vertices_written_ = {};
    batch_.clear();
    const uint64_t positions = uint64_t{low_bits(position_export_count(registers))} << export_target::pos0;
    program_.load(pipeline_, {.stage = ShaderStage::vertex,
                              .wave_size = registers[reg::VGT_SHADER_STAGES_EN.VS_W32_EN] ? 32U : 64U,
                              .required_exports = positions});
    if (rasterizes_)
        pixels_.begin_draw(rectangles);
}

bool VertexStage::streams_out() const {
    return pipeline_.registers[reg::VGT_STRMOUT_CONFIG] >> stream_ & 1;
}

uint32_t VertexStage::streamout_buffers() const {
    return pipeline_.registers[reg::VGT_STRMOUT_BUFFER_CONFIG] >> 4 * stream_ & 0xf;
}

void VertexStage::add(const Primitive& primitive, unsigned stream) {
    if (stream != stream_ || batch_.vertex_count + primitive.size > program_.wave_size() ||
        batch_.primitives.size() == 2 * max_lanes)
        flush();
    stream_ = stream;
    batch_.add(primitive, !streams_out() && !pipeline_.registers[reg::VGT_PRIMITIVEID_EN.PRIMITIVEID_EN]);
}

// Only whole primitives are written, and only those that fit every buffer. Returns the number of vertices.
unsigned VertexStage::reserve_streamout() {
    const Registers& registers = pipeline_.registers;
    GraphicsCounters& counters = pipeline_.counters;
    const unsigned size = batch_.primitives[0].size;
    uint32_t fitting = streams_out() && streamout_buffers() ? batch_.primitives.size() : 0;
    for (unsigned buffer : SetBits(streamout_buffers())) {
        const uint32_t end = registers[reg::VGT_STRMOUT_BUFFER_SIZE[buffer]];
        if (const uint32_t stride = registers[reg::VGT_STRMOUT_VTX_STRIDE.STRIDE[buffer]])
            fitting = std::min(fitting,
                               (end - std::min(end, counters.streamout_offsets[buffer])) / (stride * size));
    }
    for (unsigned buffer : SetBits(streamout_buffers()))
        counters.streamout_offsets[buffer] +=
            fitting * size * registers[reg::VGT_STRMOUT_VTX_STRIDE.STRIDE[buffer]];
    if (streams_out() || registers[reg::VGT_STRMOUT_CONFIG.EN_PRIMS_NEEDED_CNT])
        counters.primitives_needed[stream_] += batch_.primitives.size();
    counters.primitives_written[stream_] += fitting;
    return fitting * size;
}

// Returns the next free SGPR.
unsigned VertexStage::load_streamout_sgprs(Wave& wave) {
    constexpr auto& rsrc2 = reg::SPI_SHADER_PGM_RSRC2_VS;
    const unsigned vertices = reserve_streamout();
    unsigned next = program_.user_sgprs();
    if (pipeline_.registers[rsrc2.SO_EN]) {
        wave.sgpr[next++] = vertices << 16 | stream_ << 24;
        wave.sgpr[next++] = vertices_written_[stream_];
    }
    for (unsigned buffer : SetBits(pipeline_.registers[rsrc2] >> rsrc2.SO_BASE0_EN.shift & 0xf))
        wave.sgpr[next++] = first_offsets_[buffer];
    vertices_written_[stream_] += vertices;
    return next;
}

void VertexStage::flush() {
    const Registers& registers = pipeline_.registers;
    if (batch_.primitives.empty())
        return;
    Wave& wave = program_.start(pipeline_, first_lanes(batch_.vertex_count));
    const unsigned next_sgpr = load_streamout_sgprs(wave);
    if (program_.has_scratch())
        wave.sgpr[next_sgpr] = 0;
    batch_.load_inputs(wave.vgpr, copies_ ? 0 : registers[reg::SPI_SHADER_PGM_RSRC1_VS.VGPR_COMP_CNT],
                       registers[reg::VGT_PRIMITIVEID_EN.PRIMITIVEID_EN]);
    pipeline_.core.run(wave);
    if (!copies_)
        pipeline_.counters.vertex_invocations += batch_.vertex_count;
    if (rasterizes_ && stream_ == registers[reg::VGT_STRMOUT_CONFIG.RAST_STREAM]) {
        read_positions(wave);
        for (const Primitive& primitive : batch_.primitives)
            emit(wave, primitive);
    }
    batch_.clear();
}

void VertexStage::read_positions(const Wave& wave) {
    const Registers& registers = pipeline_.registers;
    // The registers hold half of a size, in sixteenths.
    const auto size = [&](Field field) { return static_cast<float>(registers[field]) / 8; };
    for (unsigned lane = 0; lane < batch_.vertex_count; ++lane) {
        ClipVertex& vertex = vertices_[lane];
        vertex.position = exported_vector(wave, export_target::pos0, lane);
        vertex.point_size = size(reg::PA_SU_POINT_SIZE.WIDTH);
        if (registers[outputs.USE_VTX_POINT_SIZE])
            vertex.point_size =
                saturate(exported_vector(wave, misc_target, lane)[misc_point_size],
                         size(reg::PA_SU_POINT_MINMAX.MIN_SIZE), size(reg::PA_SU_POINT_MINMAX.MAX_SIZE));
        read_distances(registers, wave, lane, vertex);
    }
}

void VertexStage::emit(const Wave& wave, const Primitive& primitive) {
    const Registers& registers = pipeline_.registers;
    const auto& misc = wave.exports[misc_target].channels;
    ShadedPrimitive shaded = {.wave = &wave, .size = primitive.size};
    std::array<const ClipVertex*, 3> corners{};
    for (unsigned i = 0; i < primitive.size; ++i) {
        const unsigned lane = shaded.lanes[i] = primitive.vertices[i];
        vertices_[lane].starts_edge = primitive.edges >> i & 1 && (!registers[outputs.USE_VTX_EDGE_FLAG] ||
                                                                   misc[misc_edge_flag][lane] & 1);
        corners[i] = &vertices_[lane];
    }
    shaded.provoking = registers[reg::PA_SU_SC_MODE_CNTL.PROVOKING_VTX_LAST] ? primitive.size - 1 : 0;
    const uint32_t indices = misc[misc_layer_and_viewport][shaded.lanes[shaded.provoking]];
    shaded.layer = registers[outputs.USE_VTX_RENDER_TARGET_INDX] ? indices & low_bits(13) : 0;
    shaded.viewport = registers[outputs.USE_VTX_VIEWPORT_INDX] ? indices >> 16 & 0xf : 0;
    pixels_.draw(shaded, {corners.data(), primitive.size});
}

} // namespace tepui::amd::sim
