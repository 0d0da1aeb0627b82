// Takes a program in the shader_test format through the compiler, the linker and the SPIR-V back end.
#include "compiler/glsl/link.hpp"
#include "compiler/glsl/parser/compile.hpp"
#include "compiler/spirv/spirv.hpp"
#include "fuzzer.hpp"
#include "tools/compile/input.hpp"

#include <spirv-tools/libspirv.hpp>

namespace tepui {
namespace {

std::string spirv_fault(const std::vector<uint32_t>& words) {
    std::string fault;
    spvtools::SpirvTools validator(SPV_ENV_VULKAN_1_3);
    validator.SetMessageConsumer([&](spv_message_level_t, const char*, const spv_position_t&,
                                     const char* message) { fault += message; });
    return validator.Validate(words) ? "" : fault;
}

void translate_stages(const glsl::LinkedProgram& program) {
    spirv::Options options = {.storage_buffer_base = 100, .texture_base = 200, .image_base = 300};
    for (const std::unique_ptr<nir::Shader>& shader : program.shaders) {
        if (!shader)
            continue;
        require_no_fault("linking", nir::validate(*shader));
        const bool has_geometry = program.shaders[size_t(nir::Stage::geometry)] != nullptr;
        options.feeds_rasterizer =
            shader->stage() == (has_geometry ? nir::Stage::geometry : nir::Stage::vertex);
        require_no_fault("translation", spirv_fault(spirv::translate(*shader, options)));
        options.previous = &shader->info;
    }
}

void build_text(const tools::ProgramText& text) {
    std::vector<glsl::CompiledShader> compiled;
    std::vector<const glsl::CompiledShader*> attached;
    compiled.reserve(text.shaders.size());
    for (const tools::ShaderText& shader : text.shaders) {
        const glsl::CompiledShader& one =
            compiled.emplace_back(glsl::compile(shader.source, shader.stage, {}));
        if (!one.nir)
            return require_no_fault("failing", one.diagnostics.empty() ? "there is no message" : "");
        require_no_fault("compiling", nir::validate(*one.nir));
        attached.push_back(&one);
    }
    const glsl::LinkResult linked =
        glsl::link(attached, {.separable = text.separable || attached.size() == 1}, {});
    if (linked.program)
        translate_stages(*linked.program);
}

} // namespace
} // namespace tepui

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
    try {
        tepui::build_text(
            tepui::tools::split_program("input.shader_test", {reinterpret_cast<const char*>(data), size}));
    } catch (const tepui::tools::FileError&) {
        // The input holds no shader.
    }
    return 0;
}
