// The order of the passes.
#include "amd/compiler/compiler.hpp"

#include "amd/compiler/geometry.hpp"
#include "amd/compiler/passes.hpp"
#include "amd/hw/disassemble.hpp"
#include "compiler/nir/shader.hpp"
#include "util/bits.hpp"
#include "util/debug.hpp"

namespace tepui::amd::compiler {
namespace {

const DebugSwitch dump_code("amd", "Print each shader's AMD machine code");
const DebugSwitch dump_ir("amd-ir", "Print the AMD compiler's IR before and after register allocation");
const DebugSwitch always_check("amd-check", "Run the AMD compiler's checkers");
const DebugSwitch starve("amd-spill", "Give the AMD compiler so few registers that most shaders spill");
const DebugSwitch no_schedule("amd-no-schedule", "Leave loads where the AMD compiler selected them");

constexpr ByBank<uint32_t> starved_limits = {32, 12};
constexpr uint32_t scratch_granule = 1024;

// Interpolation runs at half rate in waves of 32, and a compute wave should be full.
unsigned choose_wave_size(const nir::ShaderInfo& info, uint32_t workgroup_size) {
    if (info.stage == nir::Stage::fragment)
        return info.inputs_read != 0 ? 64 : 32;
    return info.stage == nir::Stage::compute && workgroup_size % 64 == 0 ? 64 : 32;
}

void set_limits(Program& program, const Options& options) {
    const ByBank<uint32_t> asked =
        starve ? starved_limits : ByBank<uint32_t>{options.max_sgprs, options.max_vgprs};
    for (const Bank bank : banks)
        if (asked[bank] != 0)
            program.limits[bank] =
                std::min(program.limits[bank], align_up(asked[bank], bank == scalar ? 4 : 1));
    // A workgroup's waves share the two SIMDs of a compute unit.
    if (const uint32_t waves = div_round_up(program.workgroup_size, 2 * program.wave_size()); waves > 1) {
        const uint32_t share = 512 * 64 / program.wave_size() / waves;
        program.limits[vector] = std::min(program.limits[vector], share - share % vgpr_granule(program));
    }
}

// Returns false if the shader turns out to need scratch memory that it was not given.
bool try_compile(const nir::Shader& shader, const Options& options, bool with_scratch, Binary& binary) {
    Program program(shader.stage(), binary);
    const std::array<uint32_t, 3>& size = shader.info.compute.local_size;
    program.workgroup_size = size[0] * size[1] * size[2];
    binary.launch.wave_size = shader.stage() == nir::Stage::geometry ? 64
                              : options.wave_size != 0
                                  ? options.wave_size
                                  : choose_wave_size(shader.info, program.workgroup_size);
    set_limits(program, options);

    select_instructions(program, shader, options);
    program.has_scratch = with_scratch || program.lane_scratch_bytes != 0;
    combine(program);
    place_tables(program);
    find_liveness(program);
    if (!no_schedule)
        schedule(program);
    if (!spill(program))
        return false;

    const bool checks = options.check || always_check;
    if (dump_ir)
        debug_print(print(program));
    if (checks)
        check_form(program);
    allocate_registers(program);
    if (dump_ir)
        debug_print(print(program));
    if (checks)
        check_allocation(program);
    simplify_branches(program);
    insert_waits(program);
    assemble(program);

    binary.launch.vgprs = align_up(program.allocated_vgprs + program.spill_vgprs, vgpr_granule(program));
    if (program.has_scratch)
        binary.launch.scratch_bytes =
            align_up(std::max(program.lane_scratch_bytes, 1U) * program.wave_size(), scratch_granule);
    binary.statistics.max_waves = waves_for(program, binary.launch.vgprs);
    return true;
}

} // namespace

Binary compile(const nir::Shader& shader, const Options& options) {
    const nir::Stage stage = shader.stage();
    if (stage == nir::Stage::tess_control || stage == nir::Stage::tess_eval)
        return {.error = std::string(nir::name(stage)) + " shaders are not supported"};
    Binary binary;
    try {
        Launch::Geometry layout;
        const std::unique_ptr<nir::Shader> made =
            stage == nir::Stage::geometry ? make_copy_shader(shader.info)
            : options.geometry            ? merge_stages(shader, *options.geometry, layout)
                                          : nullptr;
        // Few shaders spill, so the others keep the user SGPRs that scratch memory would take.
        for (bool with_scratch = false; !try_compile(made ? *made : shader, options, with_scratch, binary);
             with_scratch = true)
            binary = {};
        binary.launch.geometry = layout;
    } catch (Failure& failure) {
        return {.error = std::move(failure.reason)};
    }
    if (dump_code)
        debug_print(disassemble(binary));
    return binary;
}

std::string disassemble(const Binary& binary) {
    return amd::disassemble(std::span(binary.code).first(binary.statistics.code_bytes / 4),
                            binary.launch.wave_size);
}

} // namespace tepui::amd::compiler
