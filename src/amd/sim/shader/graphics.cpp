// The instructions that hand work to fixed-function units: image instructions and exports.
#include "amd/sim/image/image_unit.hpp"
#include "amd/sim/shader/wave_state.hpp"

#include "amd/hw/disassemble.hpp"

namespace tepui::amd::sim {
namespace {

bool may_export(ShaderStage stage, unsigned target) {
    using namespace export_target;
    if (stage == ShaderStage::pixel)
        return target <= null;
    return stage == ShaderStage::vertex && ((target >= pos0 && target <= pos0 + 4) || target >= param0);
}

} // namespace

void run_image(WaveState& wave, const Step& step) {
    const Instruction& in = step.in;
    const OpInfo& info = in.info();
    if (info.sources != 0)
        wave.check_store();
    ImageInstruction request{
        .opcode = static_cast<uint8_t>(info.number),
        .dim = static_cast<uint8_t>(in.image.dim),
        .dmask = in.image.dmask,
        .unorm = in.image.unorm,
        .r128 = in.image.r128,
        .a16 = in.image.a16,
        .d16 = in.image.d16,
        .glc = in.memory.glc,
        .dlc = in.memory.dlc,
        .tfe = in.memory.tfe,
        .exec = wave.active(),
        .image = &wave.sgpr[in.memory.base],
        .sampler = &wave.sgpr[in.image.sampler],
        .data = wave.row(info.sources != 0 ? in.src[0] : in.dst),
    };
    const unsigned count = in.address_dwords();
    for (unsigned i = 0; i < request.addresses.size(); ++i)
        request.addresses[i] = wave.row(in.address(std::min(i, count - 1)));
    if (request.exec != 0)
        wave.images.execute(request, store_client(wave.config->stage));
    using enum WaitCounters::Queue;
    if (in.dst_dwords(0) != 0)
        wave.counters.issue(uses_sampler(in.op) ? samples : loads, step, request.exec);
}

void run_export(WaveState& wave, const Step& step) {
    const Instruction::Export& request = step.in.exp;
    const LaneMask active = wave.active();
    if (!may_export(wave.config->stage, request.target))
        fault("this stage can't export to {}", export_target_name(request.target));
    if (wave.done && request.target < export_target::param0)
        fault("an export to {} follows the one marked done", export_target_name(request.target));
    ExportedData& data = wave.exports[request.target];
    if ((wave.exported >> request.target & 1) == 0)
        data.lanes = data.enable = 0;
    wave.exported |= uint64_t{1} << request.target;
    data.lanes |= active;
    data.enable |= request.enable;
    data.compressed = request.compressed;
    for (unsigned i = 0; i < 4; ++i)
        if (step.in.src_dwords(i, 0) != 0)
            copy_lanes(data.channels[i], wave.row(step.in.src[i]), active);
    if (request.valid_mask) {
        wave.valid = active & ~wave.helpers;
        wave.sent_valid_mask = true;
    }
    wave.done |= request.done && request.target < export_target::param0;
    wave.counters.issue(WaitCounters::Queue::exports, step, active);
}

void check_exports(const WaveState& wave) {
    const ShaderConfig& config = *wave.config;
    const bool is_pixel = config.stage == ShaderStage::pixel;
    if (!wave.done && (config.stage == ShaderStage::vertex || config.needs_done || wave.exported != 0))
        fault("the wave ends without an export marked done");
    if (is_pixel && wave.done && !wave.sent_valid_mask)
        fault("the wave ends without an export of its valid mask");
    const uint64_t missing = config.required_exports & ~wave.exported;
    if (missing != 0 && (!is_pixel || wave.valid != 0))
        fault("the wave ends without an export to {}", export_target_name(std::countr_zero(missing)));
}

} // namespace tepui::amd::sim
