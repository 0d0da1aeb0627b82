// Each target's code, text and statistics for one stage of a program.
#include "tools/compile/targets.hpp"

#include "amd/compiler/compiler.hpp"
#include "compiler/nir/text.hpp"
#include "compiler/spirv/spirv.hpp"
#include "panfrost/midgard/compiler.hpp"

#include <spirv-tools/libspirv.hpp>
#include <spirv/unified1/spirv.h>

#include <algorithm>

namespace tepui::tools {
namespace {

Code translate_to_nir(const Stages& stages, size_t index, bool with_text) {
    const nir::Shader& shader = *stages[index];
    const std::vector<nir::Instr>& body = shader.main().body;
    const auto instructions = std::count_if(body.begin(), body.end(), [](const nir::Instr& instr) {
        return instr.op != nir::Op::nop && instr.op != nir::Op::constant && instr.op != nir::Op::undef;
    });
    return {.text = with_text ? nir::print(shader) : "",
            .statistics = {{"instructions", uint64_t(instructions)},
                           {"code_bytes", body.size() * sizeof(nir::Instr)},
                           {"spills", 0}}};
}

// Those inside functions, without the labels.
uint64_t count_spirv_instructions(const std::vector<uint32_t>& words) {
    constexpr size_t header_words = 5;
    uint64_t count = 0;
    bool in_function = false;
    for (size_t at = header_words; at < words.size(); at += words[at] >> SpvWordCountShift) {
        const uint32_t opcode = words[at] & SpvOpCodeMask;
        in_function &= opcode != SpvOpFunctionEnd;
        count += in_function && opcode != SpvOpLabel ? 1 : 0;
        in_function |= opcode == SpvOpFunction;
    }
    return count;
}

Code translate_to_spirv(const Stages& stages, size_t index, bool with_text) {
    const nir::Shader& shader = *stages[index];
    if (const std::string_view obstacle = spirv::obstacle(shader); !obstacle.empty())
        throw std::runtime_error(std::string(obstacle));
    const bool next_is_fragment =
        index + 1 == stages.size() || stages[index + 1]->stage() == nir::Stage::fragment;
    const std::vector<uint32_t> words = spirv::translate(
        shader, {.previous = index > 0 ? &stages[index - 1]->info : nullptr,
                 .feeds_rasterizer = shader.stage() < nir::Stage::fragment && next_is_fragment,
                 .uniform_buffer_base = 0,
                 .storage_buffer_base = nir::max_buffer_slots,
                 .texture_base = 2 * nir::max_buffer_slots,
                 .image_base = 2 * nir::max_buffer_slots + nir::max_texture_slots});
    Code code;
    code.bytes.assign(reinterpret_cast<const char*>(words.data()), words.size() * sizeof(uint32_t));
    code.statistics = {
        {"instructions", count_spirv_instructions(words)}, {"code_bytes", code.bytes.size()}, {"spills", 0}};
    constexpr uint32_t style = SPV_BINARY_TO_TEXT_OPTION_FRIENDLY_NAMES | SPV_BINARY_TO_TEXT_OPTION_INDENT;
    if (with_text && !spvtools::SpirvTools(SPV_ENV_VULKAN_1_3).Disassemble(words, &code.text, style))
        throw std::runtime_error("SPIRV-Tools cannot read the module");
    return code;
}

// For a draw with an 8-bit colour target for each output, and one target for gl_FragColor.
Code translate_to_gfx1030(const Stages& stages, size_t index, bool with_text) {
    const nir::Shader& shader = *stages[index];
    amd::compiler::Options options;
    std::fill_n(options.key.colors.begin(),
                shader.info.fragment.broadcast_color ? 1 : options.key.colors.size(),
                amd::compiler::ExportFormat::fp16);
    if (index + 1 < stages.size())
        options.varyings_read = stages[index + 1]->info.inputs_read;
    const amd::compiler::Binary binary = amd::compiler::compile(shader, options);
    if (!binary.error.empty())
        throw std::runtime_error(binary.error);
    return {
        .bytes = {reinterpret_cast<const char*>(binary.code.data()), binary.code.size() * sizeof(uint32_t)},
        .text = with_text ? amd::compiler::disassemble(binary) : "",
        .statistics = {{"instructions", binary.statistics.instructions},
                       {"code_bytes", binary.statistics.code_bytes},
                       {"vgprs", binary.launch.vgprs},
                       {"wave_size", binary.launch.wave_size},
                       {"max_waves", binary.statistics.max_waves},
                       {"spills", binary.statistics.spills}}};
}

// Likewise. Threads are counted in units of 64.
Code translate_to_mali_t860(const Stages& stages, size_t index, bool with_text) {
    const nir::Shader& shader = *stages[index];
    mali::compiler::Options options{.model =
                                        &*std::ranges::find(mali::models, "mali-t860", &mali::Model::name)};
    options.key.color_targets = shader.info.fragment.broadcast_color ? 1 : 0xff;
    if (index + 1 < stages.size())
        options.varyings_read = stages[index + 1]->info.inputs_read;
    const mali::compiler::Binary binary = mali::compiler::compile(shader, options);
    if (!binary.error.empty())
        throw std::runtime_error(binary.error);
    const std::span code = std::span(binary.code).first(binary.statistics.quadwords);
    return {.bytes = {reinterpret_cast<const char*>(code.data()), code.size_bytes()},
            .text = with_text ? mali::disassemble(code) : "",
            .statistics = {{"instructions", binary.statistics.instructions},
                           {"code_bytes", code.size_bytes()},
                           {"bundles", binary.statistics.bundles},
                           {"quadwords", code.size()},
                           {"registers", binary.launch.work_registers},
                           {"threads", mali::resident_threads(binary.launch.work_registers) / 64},
                           {"spills", binary.statistics.spills}}};
}

constexpr Target targets[] = {
    {"nir", ".nir", true, translate_to_nir},
    {"spirv", ".spv", false, translate_to_spirv},
    {"gfx1030", ".bin", false, translate_to_gfx1030},
    {"mali-t860", ".bin", false, translate_to_mali_t860},
};

} // namespace

const Target* find_target(std::string_view name) {
    const Target* found = std::find_if(std::begin(targets), std::end(targets),
                                       [name](const Target& target) { return target.name == name; });
    return found != std::end(targets) ? found : nullptr;
}

} // namespace tepui::tools
