// Qualifiers as the source writes them. What they may be applied to is for each kind of declaration to say.
#pragma once

#include "compiler/glsl/parser/parser.hpp"

namespace tepui::glsl {

enum class Qualifier : uint8_t {
    // Storage. A declaration has at most one of these, but for a `const in` parameter.
    attribute,
    varying,
    constant,
    uniform,
    buffer,
    shared,
    in,
    out,
    inout,

    centroid,
    patch,
    interpolation,
    invariant,
    memory,
    precision,

    // Within layout(); first those with a value.
    location,
    index,
    binding,
    offset,
    max_vertices,
    vertices,
    local_size_x,
    local_size_y,
    local_size_z,
    block_layout,
    matrix_order,
    image_format,
    primitive,
    origin_upper_left,
    pixel_center_integer,
    early_fragment_tests,
    domain,
    spacing,
    winding,
    point_mode,
};
using QualifierSet = Flags<Qualifier, uint64_t>;

inline constexpr QualifierSet storage_qualifiers =
    QualifierSet::from_bits((2U << unsigned(Qualifier::inout)) - 1);

struct Qualifiers {
    QualifierSet given;
    Location location = 0;
    nir::Precision precision = nir::Precision::none;
    nir::Interpolation interpolation = nir::Interpolation::none;
    uint8_t access = 0;
    BlockLayout block_layout = BlockLayout::shared;
    nir::MatrixOrder order = nir::MatrixOrder::inherit;
    nir::ImageFormat format = nir::ImageFormat::none;
    nir::Primitive primitive = nir::Primitive::none;
    nir::ShaderInfo::Tessellation tessellation;
    std::array<uint32_t, 9> values{};

    bool has(Qualifier qualifier) const { return given.has(qualifier); }
    uint32_t& value(Qualifier qualifier) {
        return values[unsigned(qualifier) - unsigned(Qualifier::location)];
    }
    uint32_t value(Qualifier qualifier) const {
        return values[unsigned(qualifier) - unsigned(Qualifier::location)];
    }
};

inline bool is_qualifier(TokenKind kind) {
    return kind >= TokenKind::kw_attribute && kind <= TokenKind::kw_layout;
}
inline bool is_precision(TokenKind kind) {
    return kind >= TokenKind::kw_lowp && kind <= TokenKind::kw_highp;
}
inline nir::Precision precision_of(TokenKind kind) {
    return static_cast<nir::Precision>(unsigned(kind) - unsigned(TokenKind::kw_lowp) + 1);
}

Qualifiers parse_qualifiers(Parser& p);
// Fails if any other qualifier is given. `what` is the kind of declaration, for the message.
void allow_only(const Parser& p, const Qualifiers& qualifiers, QualifierSet allowed, const char* what);
// The precision that a declaration of this type ends up with.
nir::Precision resolve_precision(const Parser& p, const Qualifiers& qualifiers, const nir::Type* type,
                                 Location at);
// The type whose default precision applies to this one, or null if it takes no precision.
const nir::Type* precision_class(const nir::Type* type);
// Those that NIR keeps of a variable or member.
nir::Qualifiers to_nir(const Qualifiers& qualifiers, nir::Precision precision);

} // namespace tepui::glsl
