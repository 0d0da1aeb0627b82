// Making names, variables and types, within the stated limits.
#include "compiler/glsl/parser/parser.hpp"

namespace tepui::glsl {

using nir::BaseType;
using nir::Type;

Parser::Parser(const TokenStream& stream, const Options& options, Diagnostics& diagnostics,
               CompiledShader& output)
    : Cursor(stream, diagnostics), result(output), shader(*output.nir), limits(options.limits),
      scopes(arena, stream.names.size()), builder(shader) {}

void Parser::check_not_reserved(const Token& name) const {
    if (text(name.name()).starts_with("gl_"))
        fail(name.location, "'{}': names that begin with gl_ are reserved", name.name());
}

Symbol& Parser::declare(const Token& name, Symbol::Kind kind) {
    check_not_reserved(name);
    for (const Symbol* old = scopes.find(name.name()); old && scopes.in_current_scope(*old);
         old = old->hidden) {
        // GLSL 1.10 keeps functions and variables apart.
        const bool apart = !language.es && language.version == 110 && old->kind == Symbol::Kind::function &&
                           kind != Symbol::Kind::structure;
        if (!apart)
            fail(name.location, "'{}' is already declared in this scope", name.name());
    }
    return scopes.add(name.name(), kind);
}

uint32_t Parser::add_variable(const nir::Variable& variable, Declaration declaration) {
    result.declarations.push_back(declaration);
    return shader.add_variable(variable);
}

void Parser::finish_function(uint32_t function) {
    finished_instructions_ += builder.size();
    builder.flags = 0;
    builder.finish(shader.functions[function]);
    emitting = false;
}

const Type* Parser::checked_type(const Type* type, Location at) const {
    if (type->depth > max_type_nesting)
        fail(at, "arrays and structures nest deeper than the limit of {}", max_type_nesting);
    if (type->scalars > max_type_scalars)
        fail(at, "the type is larger than the limit of {} scalars", max_type_scalars);
    return type;
}

const Type* Parser::array_type(const Type* element, uint32_t length, Location at) {
    if (element == nir::void_type())
        fail(at, "an array's elements cannot be void");
    return checked_type(shader.types.array(element, length), at);
}

const Type* Parser::record_type(BaseType base, std::string_view name, std::span<const nir::Field> fields,
                                Location at) {
    const Type* type = checked_type(shader.types.record(base, name, fields), at);
    Contents all = Content::structure;
    for (const nir::Field& field : fields)
        all |= contents(field.type);
    record_contents_.resize(type->id + 1);
    record_contents_.back() = all;
    return type;
}

Contents Parser::contents(const Type* type) const {
    switch (type->base) {
    case BaseType::float32: return type->is_matrix() ? Content::matrix : Contents();
    case BaseType::int32:
    case BaseType::uint32: return Content::integer;
    case BaseType::boolean: return Content::boolean;
    case BaseType::sampler: return Content::sampler;
    case BaseType::image: return Content::image;
    case BaseType::atomic_counter: return Content::atomic_counter;
    case BaseType::array: return contents(type->element) | Content::array;
    case BaseType::structure:
    case BaseType::block: return record_contents_[type->id];
    case BaseType::void_type: break;
    }
    return {};
}

void Parser::check_variable_size(const Type* type, Location at) const {
    if (type->scalars > max_variable_scalars)
        fail(at, "{} is larger than the limit of {} scalars in a variable", type, max_variable_scalars);
}

void Parser::charge_aggregate(const Type* type, Location at) {
    check_variable_size(type, at);
    aggregate_scalars_ += type->scalars;
    if (aggregate_scalars_ > max_aggregate_scalars)
        fail(at, "the shader handles more than the limit of {} scalars in whole arrays and structures",
             max_aggregate_scalars);
}

} // namespace tepui::glsl
