#include "amd/sim/gfx/launch.hpp"

#include <algorithm>

namespace tepui::amd::sim {
namespace {

struct ProgramRegisters {
    Register low, high, rsrc1, rsrc2, user_data;
};

// In the order of ShaderStage.
constexpr ProgramRegisters program_registers[] = {
    {reg::SPI_SHADER_PGM_LO_VS, reg::SPI_SHADER_PGM_HI_VS, reg::SPI_SHADER_PGM_RSRC1_VS,
     reg::SPI_SHADER_PGM_RSRC2_VS, reg::SPI_SHADER_USER_DATA_VS},
    {reg::SPI_SHADER_PGM_LO_ES, reg::SPI_SHADER_PGM_HI_ES, reg::SPI_SHADER_PGM_RSRC1_GS,
     reg::SPI_SHADER_PGM_RSRC2_GS, reg::SPI_SHADER_USER_DATA_GS},
    {reg::SPI_SHADER_PGM_LO_PS, reg::SPI_SHADER_PGM_HI_PS, reg::SPI_SHADER_PGM_RSRC1_PS,
     reg::SPI_SHADER_PGM_RSRC2_PS, reg::SPI_SHADER_USER_DATA_PS},
};

} // namespace

void StageProgram::load(const Pipeline& pipeline, ShaderConfig config) {
    constexpr unsigned max_user_sgprs = 32;
    constexpr unsigned scratch_unit = 1024;
    // These fields are in the same place for every stage.
    constexpr auto& fields = reg::SPI_SHADER_PGM_RSRC2_PS;
    const Registers& registers = pipeline.registers;
    const ProgramRegisters& own = program_registers[static_cast<unsigned>(config.stage)];
    const uint32_t rsrc2 = registers[own.rsrc2];
    user_data_ = registers.data(own.user_data);
    user_sgprs_ = fields.USER_SGPR.get(rsrc2) | fields.USER_SGPR_MSB.get(rsrc2) << 5;
    if (user_sgprs_ > max_user_sgprs)
        fault("a shader asks for {} user SGPRs, and there are {}", user_sgprs_, max_user_sgprs);
    has_scratch_ = fields.SCRATCH_EN.get(rsrc2);
    wave_size_ = config.wave_size;

    config.address = registers.address(own.low, own.high);
    config.rsrc1 = registers[own.rsrc1];
    config.scratch_bytes = has_scratch_ ? registers[reg::SPI_TMPRING_SIZE.WAVESIZE] * scratch_unit : 0;
    shader_ = &pipeline.core.load(config);
}

Wave& StageProgram::start(const Pipeline& pipeline, LaneMask exec, unsigned first_user_sgpr) const {
    Wave& wave = pipeline.core.start(*shader_, exec);
    std::copy_n(user_data_, user_sgprs_, wave.sgpr + first_user_sgpr);
    return wave;
}

} // namespace tepui::amd::sim
