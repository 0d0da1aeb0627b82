// Compiles one shader: source text in, unlinked NIR out.
#pragma once

#include "compiler/glsl/options.hpp"
#include "compiler/glsl/preprocessor/diagnostics.hpp"
#include "compiler/glsl/preprocessor/language.hpp"
#include "compiler/nir/shader.hpp"

#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace tepui::glsl {

enum class BlockLayout : uint8_t { shared, packed, std140, std430 };

// What only the linker needs to know of a variable.
struct Declaration {
    BlockLayout layout = BlockLayout::shared;
    // Desktop GLSL: the array had no size, and now has one more element than the highest index used.
    bool implicit_size = false;
    bool redeclared = false; // a built-in
    // A plain global variable has an initialiser; if that is constant, these are its scalars.
    bool initialized = false;
    std::span<const uint32_t> first_value{};
};

// Variables carry their qualifiers and static use; `location`, `binding` and `offset` are those of the
// source.
//  - Precisions are resolved in ES, for members too, and none in desktop GLSL.
//  - A block is one variable of a block type, or an array of one. Each member has its matrix order,
//    interpolation and access spelt out.
//  - A built-in variable exists only if the source names it. Inputs, outputs and system values have their
//    slot; uniforms (gl_DepthRange and the compatibility state) are known by name. gl_FragCoord and
//    gl_PointCoord are not yet flipped.
//  - gl_in and gl_out are split into an array for each member, named as the member.
//  - Arrays over vertices stay unsized if the shader lacks the layout that gives their number.
// A function's name is "main", or holds its parameter types: "f(vec2,float)". One that is called but not
// defined has no body. One that nothing can call is checked and then left out.
struct CompiledShader {
    std::unique_ptr<nir::Shader> nir; // null when the compile failed
    std::vector<Diagnostic> diagnostics;
    Language language;
    std::vector<Declaration> declarations; // by variable id

    bool has_main = false; // then it is nir->entry
    // A function that gives global variables their first values. It must run before main.
    std::optional<uint32_t> initializer;
    // A geometry shader's max_vertices may be declared as 0. Other layouts are 0 or none when not declared.
    bool declares_max_vertices = false;
    // For inputs and for outputs: a bit for the slot of each member of a redeclared gl_PerVertex.
    std::array<uint32_t, 2> per_vertex{};
    bool invariant_all = false; // #pragma STDGL invariant(all); the outputs are marked already
};

CompiledShader compile(const std::string& source, nir::Stage stage, const Options& options);

// Gives derefs the types that their variables have now, after arrays have got their sizes.
void update_deref_types(const nir::Shader& shader, nir::Function& function);

} // namespace tepui::glsl
