#include "amd/sim/gfx/graphics.hpp"

#include "amd/sim/gfx/geometry_stage.hpp"

namespace tepui::amd::sim {
namespace {

// A draw's indices, as the vertex shader will see them.
class IndexReader {
public:
    IndexReader(Device& device, const DrawCall& call) : registers_(device.registers), call_(call) {
        readable_ = call.index_bytes ? std::min(call.count, call.readable_indices) : 0;
        if (readable_)
            bytes_ =
                device.memory.read(call.index_address, uint64_t{readable_} * call.index_bytes, Client::index);
    }

    uint32_t vertex(uint32_t position) const {
        const uint32_t index =
            (call_.index_bytes ? stored(position) : position) + registers_[reg::GE_INDX_OFFSET];
        return std::max(std::min(index, registers_[reg::GE_MAX_VTX_INDX]), registers_[reg::GE_MIN_VTX_INDX]);
    }

    // The position of the next restart index, or the end of the draw.
    uint32_t end_of_run(uint32_t start) const {
        constexpr auto& restart = reg::GE_MULTI_PRIM_IB_RESET_EN;
        if (!registers_[restart.RESET_EN])
            return call_.count;
        const uint32_t marker = registers_[reg::VGT_MULTI_PRIM_IB_RESET_INDX] &
                                low_bits(registers_[restart.MATCH_ALL_BITS] ? 32 : call_.index_bytes * 8);
        for (uint32_t position = start; position < readable_; ++position)
            if (stored(position) == marker)
                return position;
        return call_.count;
    }

private:
    uint32_t stored(uint32_t position) const {
        uint32_t index = 0;
        for (unsigned i = 0; position < readable_ && i < call_.index_bytes; ++i)
            index |= uint32_t{bytes_[uint64_t{position} * call_.index_bytes + i]} << 8 * i;
        return index;
    }

    const Registers& registers_;
    const DrawCall& call_;
    uint32_t readable_ = 0;
    const uint8_t* bytes_ = nullptr;
};

bool has_geometry_shader(const Registers& registers) {
    constexpr auto& stages = reg::VGT_SHADER_STAGES_EN;
    constexpr uint32_t real_export_shader = 2, copy_shader = 2;
    if (registers[stages.PRIMGEN_EN])
        fault("the model has no NGG (for Mesa, set AMD_DEBUG=nongg,nonggc)");
    if (registers[stages.LS_EN] || registers[stages.HS_EN])
        fault("the model has no tessellation");
    const bool enabled = registers[stages.GS_EN];
    if (registers[stages.ES_EN] != (enabled ? real_export_shader : 0) ||
        registers[stages.VS_EN] != (enabled ? copy_shader : 0))
        fault("the stages in VGT_SHADER_STAGES_EN ({:#x}) don't go together", registers[stages]);
    return enabled;
}

} // namespace

struct Graphics::Stages {
    Pipeline pipeline;
    PixelStage pixels{pipeline};
    VertexStage vertices{pipeline, pixels};
    GeometryStage geometry{pipeline, vertices};

    template <class Stage>
    void assemble(const DrawCall& call, const Topology& topology, Stage& stage) {
        const IndexReader indices(pipeline.device, call);
        for (uint32_t instance = 0; instance < call.instances; ++instance) {
            uint32_t next_id = 0;
            for (uint64_t start = 0; start < call.count;) {
                const uint32_t length = indices.end_of_run(start) - start;
                const uint32_t count = topology.count(length);
                pipeline.device.watchdog.spend(length);
                pipeline.counters.input_vertices += length;
                pipeline.counters.input_primitives += count;
                for (uint32_t i = 0; i < count; ++i) {
                    Primitive primitive = topology.at(i, length);
                    for (uint32_t& vertex : std::span(primitive.vertices.data(), primitive.size))
                        vertex = indices.vertex(start + vertex);
                    primitive.id = next_id++;
                    primitive.instance = instance;
                    pipeline.device.watchdog.spend(8);
                    stage.add(primitive);
                }
                start += uint64_t{length} + 1;
            }
        }
        stage.flush();
    }
};

Graphics::Graphics(Device& device, ShaderCore& core) : stages_(new Stages{{device, core, counters}}) {}
Graphics::~Graphics() = default;

void Graphics::draw(const DrawCall& call) {
    const Registers& registers = stages_->pipeline.registers;
    if (call.count == 0 || call.instances == 0)
        return;
    const bool with_geometry = has_geometry_shader(registers);
    const uint32_t type = registers[reg::VGT_PRIMITIVE_TYPE];
    const Topology topology(type, registers[reg::PA_SU_SC_MODE_CNTL.PROVOKING_VTX_LAST], with_geometry);
    stages_->pixels.discard_pending();
    stages_->vertices.begin_draw(with_geometry, !with_geometry && type == PrimType::RECTLIST);
    if (with_geometry) {
        stages_->geometry.begin_draw();
        stages_->assemble(call, topology, stages_->geometry);
    } else {
        stages_->assemble(call, topology, stages_->vertices);
    }
    stages_->pixels.flush();
}

} // namespace tepui::amd::sim
