// For the shaders that drivers write themselves, which are lowered from the start.
#pragma once

#include "compiler/nir/builder.hpp"
#include "gallium/pipe/screen.hpp"

namespace tepui::aux {

// Gives `shader` the main function that `body` writes through a builder.
template <class Body>
void build_shader(nir::Shader& shader, Body body) {
    shader.entry = shader.add_function("main");
    nir::Builder b(shader);
    body(b);
    b.finish(shader.main());
    nir::gather_info(shader);
}

// For hardware that always has a fragment shader: calls `create` with the program, and one that does nothing
// if it has none.
template <class Create>
Ref<pipe::Program> with_fragment_shader(const pipe::ProgramSource& source, Create create) {
    if (source.stages.back()->stage() >= nir::Stage::fragment)
        return create(source);
    nir::Shader nothing(nir::Stage::fragment);
    build_shader(nothing, [](nir::Builder&) {});
    std::vector<const nir::Shader*> stages(source.stages.begin(), source.stages.end());
    stages.push_back(&nothing);
    return create(pipe::ProgramSource{stages, source.constants_bytes});
}

inline nir::Value load_constant(nir::Builder& b, size_t offset, unsigned components = 1) {
    return b.memory(nir::Op::load_uniform, components, {.base = static_cast<uint32_t>(offset)});
}

// A program whose three vertices cover the viewport, and whose fragment shader `body` writes.
template <class Body>
Ref<pipe::Program> make_covering_program(pipe::Screen& screen, uint32_t constants_bytes, Body body) {
    nir::Shader vertex(nir::Stage::vertex), fragment(nir::Stage::fragment);
    build_shader(vertex, [](nir::Builder& b) {
        const nir::Value is_far =
            b.ieq(b.load_system_value(nir::SystemValue::vertex_id), b.vec({b.imm_uint(1), b.imm_uint(2)}));
        b.store_output(
            b.vec({b.bcsel(is_far, b.imm_float(3), b.imm_float(-1)), b.imm_float(0), b.imm_float(1)}),
            nir::varying_position);
    });
    build_shader(fragment, body);
    const nir::Shader* stages[] = {&vertex, &fragment};
    return screen.create_program({stages, constants_bytes});
}

} // namespace tepui::aux
