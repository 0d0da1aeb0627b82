// Indexing, fields, swizzles and length().
#include "compiler/glsl/parser/builtin_variables.hpp"
#include "compiler/glsl/parser/expressions.hpp"

namespace tepui::glsl {

using nir::Mode;
using nir::Type;

namespace {

bool is_runtime_array(const Parser& p, const Expr& e) {
    return e.mode == Mode::storage_buffer &&
           e.member + size_t{1} == p.shader.variables[e.root->variable].type->without_arrays()->fields.size();
}

// Why the array needs a constant index, or null if it does not.
const char* needs_constant_index(const Parser& p, const Expr& e) {
    const Type* element = e.type->without_arrays();
    const bool is_over_outputs = p.stage() == nir::Stage::tess_control && e.mode == Mode::output &&
                                 e.type == p.shader.variables[e.root->variable].type &&
                                 !p.shader.variables[e.root->variable].qualifiers.patch;
    if (is_unsized(e.type) && !is_runtime_array(p, e) && !is_over_outputs)
        return "an array without a size";
    if (element->base == nir::BaseType::block && e.mode != Mode::input && e.mode != Mode::output)
        return e.mode == Mode::uniform_buffer || p.language.es ? "an array of blocks" : nullptr;
    if (element->base == nir::BaseType::sampler || (element->base == nir::BaseType::image && p.language.es))
        return p.language.at_least(300, 130) ? "an array of samplers or images" : nullptr;
    if (p.language.at_least(300, never) && p.stage() == nir::Stage::fragment && e.mode == Mode::output)
        return "an array of fragment outputs";
    return nullptr;
}

void grow_implicit_length(Parser& p, const Expr& e, uint32_t index, Location at) {
    const nir::Variable& variable = p.variable(*e.root);
    // Of gl_in[i].gl_ClipDistance, the inner array counts as a member.
    const int32_t member = variable.builtin && e.type != variable.type ? 0 : e.member;
    if (index >= max_variable_scalars)
        p.fail(at, "index {} takes the array past the limit of {} scalars in a variable", index,
               max_variable_scalars);
    if (variable.builtin && !e.type->element->is_array() &&
        (member == 0 || !is_per_vertex(p.stage(), variable)))
        check_builtin_length(p, variable, index + 1, at);
    uint32_t& length = p.implicit_lengths[{e.root->variable, member}];
    length = std::max(length, index + 1);
}

// 0 to 3 for xyzw, 4 to 7 for rgba and 8 to 11 for stpq; more for any other character.
constexpr std::array<uint8_t, 32> component_codes = [] {
    std::array<uint8_t, 32> codes{};
    codes.fill(0xff);
    for (uint8_t code = 0; const char letter : std::string_view("xyzwrgbastpq"))
        codes[letter & 31] = code++;
    return codes;
}();

nir::Value parse_swizzle(const Parser& p, const Type* type, const Token& name) {
    const std::string_view letters = p.text(name.name());
    const unsigned set = component_codes[letters[0] & 31] / 4;
    unsigned lanes = 0;
    for (unsigned i = 0; i < letters.size(); ++i) {
        const unsigned code = letters[i] >= 'a' ? component_codes[letters[i] & 31] : 0xff;
        if (i == 4 || code == 0xff || code / 4 != set || code % 4 >= type->rows)
            p.fail(name.location, "'{}' is not a swizzle of a {}", name.name(), type);
        lanes |= code % 4 << 2 * i;
    }
    return {0, static_cast<unsigned>(letters.size()), lanes};
}

} // namespace

void apply_index(Parser& p, Expr& e, const Expr& index) {
    if (!e.type->element)
        p.fail(index.location, "a value of type {} cannot be indexed", e.type);
    if (!index.type->is_scalar() || !index.type->is_integer())
        p.fail(index.location, "an index must be an integer, not a {}", index.type);
    if (!index.constant) {
        if (const char* what = e.type->is_array() ? needs_constant_index(p, e) : nullptr)
            p.fail(index.location, "the index of {} must be constant", what);
        return select_element(p, e, index.value());
    }
    const uint32_t n = p.builder.constant_bits(index.value());
    if (n >= (is_unsized(e.type) ? uint32_t{INT32_MAX} : e.type->length))
        p.fail(index.location, "index {} is out of range for a {}", static_cast<int32_t>(n), e.type);
    if (is_unsized(e.type) && !is_runtime_array(p, e))
        grow_implicit_length(p, e, n, index.location);
    select_part(p, e, n);
}

void apply_field(Parser& p, Expr& e, const Token& name) {
    if (e.type->is_vector() || (e.type->is_scalar() && p.language.has(feature::pack420)))
        return select_components(p, e, parse_swizzle(p, e.type, name));
    const std::span<const nir::Field> fields = e.type->fields;
    const auto field = std::ranges::find(fields, p.text(name.name()), &nir::Field::name);
    if (field == fields.end())
        p.fail(name.location, "a value of type {} has no member '{}'", e.type, name.name());
    select_part(p, e, static_cast<uint32_t>(field - fields.begin()));
}

void apply_length(Parser& p, Expr& e) {
    if (!e.type->is_array() && !(e.type->element && p.language.has(feature::pack420)))
        p.fail(e.location, "a value of type {} has no length()", e.type);
    if (!is_unsized(e.type)) {
        e = scalar_constant(p, int_type(), e.type->length, e.location);
        return;
    }
    // Storage buffers also brought the length of an array that the linker sizes.
    if (!is_runtime_array(p, e) &&
        (!p.language.has(feature::storage_blocks) || p.language.es || e.mode == Mode::input))
        p.fail(e.location, "an array without a size has no length()");
    const nir::Value array = e.deref;
    e = Expr(int_type(), e.location);
    e.precision = p.language.es ? nir::Precision::high : nir::Precision::none;
    if (p.evaluates(false, e.precision))
        e.columns[0] = p.builder.emit(nir::Instr(nir::Op::array_length, {1, 32}, {array}));
}

} // namespace tepui::glsl
