// Reads a list of qualifiers, checking their order and the words within layout().
#include "compiler/glsl/parser/qualifiers.hpp"
#include "compiler/nir/attributes.hpp"

namespace tepui::glsl {

using nir::ImageFormat;
using nir::Primitive;

namespace {

// In the order of Qualifier.
constexpr std::array qualifier_names = std::to_array<const char*>({"'attribute'",
                                                                   "'varying'",
                                                                   "'const'",
                                                                   "'uniform'",
                                                                   "'buffer'",
                                                                   "'shared'",
                                                                   "'in'",
                                                                   "'out'",
                                                                   "'inout'",
                                                                   "'centroid'",
                                                                   "'patch'",
                                                                   "an interpolation qualifier",
                                                                   "'invariant'",
                                                                   "a memory qualifier",
                                                                   "a precision",
                                                                   "a location",
                                                                   "an index",
                                                                   "a binding",
                                                                   "an offset",
                                                                   "max_vertices",
                                                                   "vertices",
                                                                   "local_size_x",
                                                                   "local_size_y",
                                                                   "local_size_z",
                                                                   "a block layout",
                                                                   "a matrix order",
                                                                   "an image format",
                                                                   "a primitive type",
                                                                   "origin_upper_left",
                                                                   "pixel_center_integer",
                                                                   "early_fragment_tests",
                                                                   "a domain",
                                                                   "a spacing",
                                                                   "a winding",
                                                                   "point_mode"});

struct LayoutWord {
    std::string_view name;
    Qualifier qualifier;
    Since since;
    uint8_t choice = 0;
};

template <class Enum>
constexpr LayoutWord layout_choice(std::string_view name, Qualifier qualifier, Since since, Enum choice) {
    return {name, qualifier, since, static_cast<uint8_t>(choice)};
}
constexpr LayoutWord primitive_word(std::string_view name, Primitive primitive) {
    return layout_choice(name, Qualifier::primitive, {never, 150}, primitive);
}
LayoutWord format_word(ImageFormat format) {
    return layout_choice(nir::spelling(format), Qualifier::image_format,
                         nir::is_extended(format) ? feature::desktop_images : feature::images, format);
}

constexpr Since coord_conventions{never, 150, Extension::arb_fragment_coord_conventions};

constexpr std::array layout_words = std::to_array<LayoutWord>({
    {"location", Qualifier::location, feature::always},
    {"index",
     Qualifier::index,
     {never, 330, Extension::arb_explicit_attrib_location | Extension::ext_blend_func_extended}},
    {"binding",
     Qualifier::binding,
     {310, never,
      feature::bindings.extensions | feature::atomic_counters.extensions |
          feature::storage_blocks.extensions}},
    {"offset", Qualifier::offset, feature::atomic_counters},
    {"max_vertices", Qualifier::max_vertices, {never, 150}},
    {"vertices", Qualifier::vertices, feature::tessellation},
    {"local_size_x", Qualifier::local_size_x, feature::compute},
    {"local_size_y", Qualifier::local_size_y, feature::compute},
    {"local_size_z", Qualifier::local_size_z, feature::compute},
    layout_choice("shared", Qualifier::block_layout, feature::uniform_blocks, BlockLayout::shared),
    layout_choice("packed", Qualifier::block_layout, feature::uniform_blocks, BlockLayout::packed),
    layout_choice("std140", Qualifier::block_layout, feature::uniform_blocks, BlockLayout::std140),
    layout_choice("std430", Qualifier::block_layout, feature::storage_blocks, BlockLayout::std430),
    layout_choice("row_major", Qualifier::matrix_order, feature::uniform_blocks, nir::MatrixOrder::row_major),
    layout_choice("column_major", Qualifier::matrix_order, feature::uniform_blocks,
                  nir::MatrixOrder::column_major),
    {"origin_upper_left", Qualifier::origin_upper_left, coord_conventions},
    {"pixel_center_integer", Qualifier::pixel_center_integer, coord_conventions},
    {"early_fragment_tests", Qualifier::early_fragment_tests, feature::images},
    primitive_word("points", Primitive::points),
    primitive_word("lines", Primitive::lines),
    primitive_word("lines_adjacency", Primitive::lines_adjacency),
    primitive_word("triangles", Primitive::triangles),
    primitive_word("triangles_adjacency", Primitive::triangles_adjacency),
    primitive_word("line_strip", Primitive::line_strip),
    primitive_word("triangle_strip", Primitive::triangle_strip),
    layout_choice("quads", Qualifier::domain, feature::tessellation, nir::Domain::quads),
    layout_choice("isolines", Qualifier::domain, feature::tessellation, nir::Domain::isolines),
    layout_choice("equal_spacing", Qualifier::spacing, feature::tessellation, nir::PointSpacing::equal),
    layout_choice("fractional_even_spacing", Qualifier::spacing, feature::tessellation,
                  nir::PointSpacing::fractional_even),
    layout_choice("fractional_odd_spacing", Qualifier::spacing, feature::tessellation,
                  nir::PointSpacing::fractional_odd),
    layout_choice("ccw", Qualifier::winding, feature::tessellation, nir::Winding::ccw),
    layout_choice("cw", Qualifier::winding, feature::tessellation, nir::Winding::cw),
    {"point_mode", Qualifier::point_mode, feature::tessellation},

});

LayoutWord parse_layout_word(Parser& p) {
    const Token& token = p.is(TokenKind::kw_shared) ? p.take() : p.expect(TokenKind::identifier);
    // Desktop GLSL ignores the case of these words.
    const auto same_letter = [&](char written, char lower) {
        return written == lower || (!p.language.es && lower >= 'a' && written == lower - 'a' + 'A');
    };
    const auto is_written = [&](const LayoutWord& word) {
        return std::ranges::equal(p.text(token.name()), word.name, same_letter) && p.language.has(word.since);
    };
    if (const auto* word = std::ranges::find_if(layout_words, is_written); word != layout_words.end())
        return *word;
    for (uint8_t format = 1; format <= static_cast<uint8_t>(ImageFormat::r8ui); ++format)
        if (const LayoutWord word = format_word(ImageFormat{format}); is_written(word))
            return word;
    p.fail(token.location, "'{}' is not a layout qualifier of {}", token.name(), p.language.name().c_str());
}

uint32_t parse_layout_value(Parser& p) {
    p.expect(TokenKind::assign);
    if (!p.is(TokenKind::int_literal) && !p.is(TokenKind::uint_literal))
        p.fail_unexpected("an integer that is not negative");
    if (p.position()->value > INT32_MAX)
        p.fail(p.here(), "the value of a layout qualifier is out of range");
    return p.take().value;
}

void parse_layout(Parser& p, Qualifiers& q) {
    p.expect(TokenKind::left_paren);
    do {
        const Location at = p.here();
        LayoutWord word = parse_layout_word(p);
        if (word.name == "triangles" && p.stage() == nir::Stage::tess_eval)
            word = layout_choice(word.name, Qualifier::domain, word.since, nir::Domain::triangles);
        const bool overrides = word.qualifier == Qualifier::block_layout ||
                               word.qualifier == Qualifier::matrix_order || p.language.es ||
                               (p.language.has(feature::pack420) && word.qualifier != Qualifier::primitive);
        if (q.has(word.qualifier) && !overrides)
            p.fail(at, "the layout already has {}", qualifier_names[static_cast<size_t>(word.qualifier)]);
        switch (word.qualifier) {
        case Qualifier::block_layout: q.block_layout = static_cast<BlockLayout>(word.choice); break;
        case Qualifier::matrix_order: q.order = static_cast<nir::MatrixOrder>(word.choice); break;
        case Qualifier::image_format: q.format = static_cast<ImageFormat>(word.choice); break;
        case Qualifier::primitive: q.primitive = static_cast<Primitive>(word.choice); break;
        case Qualifier::domain: q.tessellation.domain = static_cast<nir::Domain>(word.choice); break;
        case Qualifier::spacing: q.tessellation.spacing = static_cast<nir::PointSpacing>(word.choice); break;
        case Qualifier::winding: q.tessellation.winding = static_cast<nir::Winding>(word.choice); break;
        default:
            if (word.qualifier <= Qualifier::local_size_z)
                q.value(word.qualifier) = parse_layout_value(p);
        }
        q.given |= word.qualifier;
    } while (p.accept(TokenKind::comma));
    p.expect(TokenKind::right_paren);
}

// Records a keyword other than `layout`, and returns which kind of qualifier it is.
Qualifier apply_keyword(const Parser& p, Qualifiers& q, const Token& token) {
    switch (token.kind) {
    case TokenKind::kw_flat: q.interpolation = nir::Interpolation::flat; return Qualifier::interpolation;
    case TokenKind::kw_smooth: q.interpolation = nir::Interpolation::smooth; return Qualifier::interpolation;
    case TokenKind::kw_noperspective:
        q.interpolation = nir::Interpolation::noperspective;
        return Qualifier::interpolation;
    case TokenKind::kw_invariant: return Qualifier::invariant;
    default: break;
    }
    if (token.kind <= TokenKind::kw_patch)
        return static_cast<Qualifier>(unsigned(token.kind) - unsigned(TokenKind::kw_attribute));
    if (is_precision(token.kind)) {
        q.precision = precision_of(token.kind);
        return Qualifier::precision;
    }
    const unsigned access = 1U << (unsigned(token.kind) - unsigned(TokenKind::kw_coherent));
    if (q.access & access)
        p.fail(token.location, "'{}' is repeated", token.kind);
    q.access |= access;
    return Qualifier::memory;
}

// Where the order is fixed, qualifiers come by rising rank.
enum class Rank : uint8_t { invariant, interpolation, centroid, constant, storage, precision };

Rank rank_of(Qualifier qualifier) {
    switch (qualifier) {
    case Qualifier::invariant: return Rank::invariant;
    case Qualifier::interpolation: return Rank::interpolation;
    case Qualifier::patch:
    case Qualifier::centroid: return Rank::centroid;
    case Qualifier::constant: return Rank::constant;
    case Qualifier::precision: return Rank::precision;
    default: return Rank::storage;
    }
}

} // namespace

Qualifiers parse_qualifiers(Parser& p) {
    Qualifiers q{.location = p.here()};
    Rank reached = Rank::invariant;
    bool has_layout = false;
    while (is_qualifier(p.kind())) {
        const Token& token = p.take();
        const bool any_order = p.language.has(feature::free_qualifier_order);
        if (token.kind == TokenKind::kw_layout) {
            if (!any_order && (std::exchange(has_layout, true) || reached > Rank::interpolation))
                p.fail(token.location, "'layout' must come once, before the storage qualifier");
            parse_layout(p, q);
            continue;
        }
        const Qualifier qualifier = apply_keyword(p, q, token);
        if (qualifier != Qualifier::memory) {
            const QualifierSet storage = storage_qualifiers - Qualifier::constant;
            if (q.has(qualifier) || (storage.has(qualifier) && q.given.any(storage)))
                p.fail(token.location, "'{}' repeats or contradicts an earlier qualifier", token.kind);
            if (!any_order && rank_of(qualifier) < reached)
                p.fail(token.location, "'{}' must come before the previous qualifier", token.kind);
            reached = rank_of(qualifier);
        }
        q.given |= qualifier;
    }
    return q;
}

void allow_only(const Parser& p, const Qualifiers& qualifiers, QualifierSet allowed, const char* what) {
    if (const QualifierSet extra = qualifiers.given - allowed)
        p.fail(qualifiers.location, "{} cannot have {}", what,
               qualifier_names[std::countr_zero(extra.bits())]);
}

const nir::Type* precision_class(const nir::Type* type) {
    type = type->without_arrays();
    if (type->is_integer())
        return int_type();
    if (type->base == nir::BaseType::float32)
        return float_type();
    return type->is_opaque() ? type : nullptr;
}

nir::Precision resolve_precision(const Parser& p, const Qualifiers& qualifiers, const nir::Type* type,
                                 Location at) {
    if (!p.language.es && !qualifiers.has(Qualifier::precision))
        return nir::Precision::none;
    const nir::Type* governed = precision_class(type);
    if (!governed && qualifiers.has(Qualifier::precision))
        p.fail(at, "a {} cannot have a precision", type);
    if (!governed || !p.language.es)
        return nir::Precision::none;
    const nir::Precision precision =
        qualifiers.has(Qualifier::precision) ? qualifiers.precision : p.scopes.default_precision(governed);
    if (precision == nir::Precision::none)
        p.fail(at, "this {} needs a precision, since {} has no default precision", type, governed);
    if (governed == nir::atomic_counter_type() && precision != nir::Precision::high)
        p.fail(at, "an atomic counter must be highp");
    return precision;
}

nir::Qualifiers to_nir(const Qualifiers& q, nir::Precision precision) {
    return {.precision = precision,
            .interpolation = q.interpolation,
            .sampling = q.has(Qualifier::centroid) ? nir::Sampling::centroid : nir::Sampling::center,
            .order = q.order,
            .access = q.access,
            .invariant = q.has(Qualifier::invariant),
            .patch = q.has(Qualifier::patch)};
}

} // namespace tepui::glsl
