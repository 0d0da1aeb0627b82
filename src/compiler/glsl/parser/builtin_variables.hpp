// The gl_ names. Each gets its symbol, and its NIR variable, when the shader first mentions it.
#pragma once

#include "compiler/glsl/parser/parser.hpp"

namespace tepui::glsl {

// The variable or constant that a name stands for, be it the shader's or built in. Fails if there is none.
Symbol& find_variable(Parser& p, const Token& name);
// Null if this shader has no such built-in.
Symbol* find_builtin_variable(Parser& p, const Token& name);
// The value of a gl_Max or gl_Min constant: one int, three, or none if this shader has no such constant.
std::span<const uint32_t> builtin_constant(Parser& p, std::string_view name);

// A member of gl_PerVertex: the output, or the array that holds that member of gl_in or gl_out for each
// vertex.
Symbol& per_vertex_member(Parser& p, std::string_view name, nir::Mode mode, Location at);
bool is_per_vertex_member(const nir::Variable& variable);

// Fails if gl_TexCoord or gl_ClipDistance cannot be that long.
void check_builtin_length(const Parser& p, const nir::Variable& variable, uint32_t length, Location at);

bool is_ftransform(const Parser& p, const Token& name);
Expr ftransform(Parser& p, Location at);

// Where a built-in exists: as `since` says, and for a legacy one only before ES 3.00 or the core profile.
struct Availability {
    Since since;
    bool legacy_es = false;
    bool legacy_desktop = false;

    bool in(const Language& language) const {
        return language.has(since) && (language.es ? !legacy_es || language.version == 100
                                                   : !legacy_desktop || language.compatibility);
    }
};

inline constexpr Availability fixed_function{feature::desktop, false, true};

// The type of a built-in uniform, or null if this shader has no such uniform.
const nir::Type* builtin_uniform_type(Parser& p, std::string_view name, Location at);
// Likewise, for the name of a structure such as gl_LightSourceParameters.
const nir::Type* builtin_structure(Parser& p, std::string_view name, Location at);

} // namespace tepui::glsl
