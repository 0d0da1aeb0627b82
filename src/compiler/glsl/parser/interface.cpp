// The rules for variables that the outside sees: inputs, outputs, uniforms and shared memory.
#include "compiler/glsl/parser/declarations.hpp"

namespace tepui::glsl {

using nir::BaseType;
using nir::ImageFormat;
using nir::Mode;
using nir::Stage;
using nir::Type;

namespace {

constexpr Contents opaque_contents = {Content::sampler, Content::image, Content::atomic_counter};

void check_vertex_input(Parser& p, const Declarator& d, nir::Variable& variable) {
    allow_only(p, d.qualifiers,
               {Qualifier::attribute, Qualifier::in, Qualifier::precision, Qualifier::location},
               "a vertex shader's input");
    Contents banned = opaque_contents | Contents{Content::boolean, Content::structure};
    banned.set(Content::integer, !p.language.has(feature::integer_interfaces));
    banned.set(Content::array, !p.language.has(feature::array_attributes));
    if (p.contents(d.type).any(banned))
        p.fail(d.at(), "a vertex shader's input cannot be of type {}", d.type);
    variable.qualifiers.location =
        explicit_location(p, d.qualifiers, feature::attribute_locations, "locations of inputs");
}

void check_fragment_output(Parser& p, const Declarator& d, nir::Variable& variable) {
    allow_only(
        p, d.qualifiers,
        {Qualifier::out, Qualifier::precision, Qualifier::invariant, Qualifier::location, Qualifier::index},
        "a fragment shader's output");
    if (p.contents(d.type).any(opaque_contents |
                               Contents{Content::boolean, Content::structure, Content::matrix}) ||
        (p.language.es && d.type->depth > 1))
        p.fail(d.at(), "a fragment shader's output cannot be of type {}", d.type);
    variable.qualifiers.location =
        explicit_location(p, d.qualifiers, feature::attribute_locations, "locations of outputs");
    if (!d.qualifiers.has(Qualifier::index))
        return;
    if (!d.qualifiers.has(Qualifier::location) || d.qualifiers.value(Qualifier::index) > 1)
        p.fail(d.at(), "an output's index must be 0 or 1, and come with a location");
    variable.index = static_cast<uint8_t>(d.qualifiers.value(Qualifier::index));
}

void check_varying_variable(Parser& p, const Declarator& d, nir::Variable& variable) {
    allow_only(p, d.qualifiers,
               {Qualifier::varying, Qualifier::in, Qualifier::out, Qualifier::precision, Qualifier::invariant,
                Qualifier::interpolation, Qualifier::centroid, Qualifier::patch, Qualifier::location},
               "a variable between stages");
    if (d.qualifiers.has(Qualifier::varying) && d.qualifiers.has(Qualifier::interpolation))
        p.fail(d.at(), "an interpolation qualifier needs 'in' or 'out', not 'varying'");
    check_varying(p, d.type, variable.qualifiers, variable.mode, d.at());
    variable.qualifiers.location = explicit_location(p, d.qualifiers, feature::varying_locations,
                                                     "locations of variables between stages");
    variable.type = size_over_vertices(p, d.type, variable.mode, d.qualifiers);
}

uint32_t element_count(const Type* type) {
    return type->is_array() ? std::max(type->length, 1U) * element_count(type->element) : 1;
}

void check_image(const Parser& p, const Declarator& d, const Type* image) {
    const ImageFormat format = d.qualifiers.format;
    if (format == ImageFormat::none && !p.language.es && d.qualifiers.access & nir::access_writeonly)
        return;
    if (format == ImageFormat::none)
        p.fail(d.at(), "the image '{}' needs a format", d.name.name());
    const BaseType texel = format >= ImageFormat::rgba32ui  ? BaseType::uint32
                           : format >= ImageFormat::rgba32i ? BaseType::int32
                                                            : BaseType::float32;
    if (texel != image->sampler.result)
        p.fail(d.at(), "the format does not suit an {}", image);
    const bool single =
        format == ImageFormat::r32f || format == ImageFormat::r32i || format == ImageFormat::r32ui;
    if (p.language.es && !single && !(d.qualifiers.access & (nir::access_readonly | nir::access_writeonly)))
        p.fail(d.at(), "an image of this format must be readonly or writeonly");
}

// The binding of an atomic counter's declaration, moved on to the declaration's offset if it has one.
AtomicBinding& seek_atomic_binding(Parser& p, const Qualifiers& q) {
    if (!q.has(Qualifier::binding))
        p.fail(q.location, "an atomic counter needs a binding");
    AtomicBinding& binding = p.atomic_bindings[explicit_binding(p, q, nir::atomic_counter_type(),
                                                                p.limits.atomic_counter_bindings)];
    if (q.has(Qualifier::offset))
        binding.next_offset = q.value(Qualifier::offset);
    if (binding.next_offset % 4 != 0)
        p.fail(q.location, "an atomic counter's offset must be a multiple of 4");
    return binding;
}

void place_atomic_counter(Parser& p, const Declarator& d, nir::Variable& variable) {
    AtomicBinding& binding = seek_atomic_binding(p, d.qualifiers);
    if (has_unsized(d.type))
        p.fail(d.at(), "an array of atomic counters needs a size");
    variable.binding = static_cast<int32_t>(d.qualifiers.value(Qualifier::binding));
    variable.offset = binding.next_offset;
    binding.next_offset += 4 * d.type->scalars;
    if (binding.next_offset > p.limits.atomic_counter_buffer_size)
        p.fail(d.at(), "'{}' ends past the largest atomic counter buffer", d.name.name());
    binding.taken.resize(std::max<size_t>(binding.taken.size(), binding.next_offset / 4));
    for (uint32_t counter = variable.offset / 4; counter < binding.next_offset / 4; ++counter) {
        if (binding.taken[counter])
            p.fail(d.at(), "'{}' overlaps another atomic counter", d.name.name());
        binding.taken[counter] = true;
    }
}

void check_uniform(Parser& p, const Declarator& d, nir::Variable& variable) {
    const Qualifiers& q = d.qualifiers;
    const Type* element = d.type->without_arrays();
    const QualifierSet common = {Qualifier::uniform, Qualifier::precision, Qualifier::location};
    switch (element->base) {
    case BaseType::sampler:
        allow_only(p, q, common | Qualifier::binding, "a sampler");
        variable.binding = explicit_binding(p, q, d.type, p.limits.texture_units);
        break;
    case BaseType::image:
        allow_only(p, q,
                   common | QualifierSet{Qualifier::binding, Qualifier::image_format, Qualifier::memory},
                   "an image");
        check_image(p, d, element);
        variable.binding = explicit_binding(p, q, d.type, p.limits.image_units);
        variable.format = q.format;
        break;
    case BaseType::atomic_counter:
        allow_only(p, q, {Qualifier::uniform, Qualifier::precision, Qualifier::binding, Qualifier::offset},
                   "an atomic counter");
        place_atomic_counter(p, d, variable);
        break;
    default: allow_only(p, q, common, "a uniform outside a block");
    }
    variable.qualifiers.location =
        explicit_location(p, d.qualifiers, feature::uniform_locations, "locations of uniforms");
    if (variable.qualifiers.location >= static_cast<int32_t>(p.limits.uniform_locations))
        p.fail(d.at(), "location {} is out of range", q.value(Qualifier::location));
}

void check_shared(const Parser& p, const Declarator& d) {
    allow_only(p, d.qualifiers, {Qualifier::shared, Qualifier::precision}, "a shared variable");
    if (p.stage() != Stage::compute)
        p.fail(d.at(), "only compute shaders have shared variables");
    if (d.type->has_opaque)
        p.fail(d.at(), "a variable of type {} must be a uniform", d.type);
}

} // namespace

Mode interface_mode(const Parser& p, const Qualifiers& q) {
    if (q.has(Qualifier::uniform))
        return Mode::uniform;
    if (q.has(Qualifier::buffer))
        return Mode::storage_buffer;
    if (q.has(Qualifier::shared))
        return Mode::shared;
    if (p.stage() == Stage::compute)
        p.fail(q.location, "a compute shader has no inputs or outputs");
    if (q.has(Qualifier::attribute) && p.stage() != Stage::vertex)
        p.fail(q.location, "only vertex shaders have attributes");
    if (q.has(Qualifier::varying) &&
        (nir::is_tessellation(p.stage()) || (p.stage() == Stage::geometry && !p.language.compatibility)))
        p.fail(q.location, "this stage needs 'in' or 'out', not 'varying'");
    if (q.has(Qualifier::inout))
        p.fail(q.location, "only parameters can be 'inout'");
    if (q.given.any({Qualifier::in, Qualifier::out}))
        p.require(feature::in_out_variables, q.location, "'in' and 'out' variables");
    const bool output = q.has(Qualifier::out) || (q.has(Qualifier::varying) && p.stage() != Stage::fragment);
    return output ? Mode::output : Mode::input;
}

nir::Variable interface_variable(Parser& p, const Declarator& d) {
    nir::Variable variable{.type = d.type,
                           .mode = interface_mode(p, d.qualifiers),
                           .qualifiers = to_nir(d.qualifiers, d.precision)};
    if (variable.mode == Mode::storage_buffer)
        p.fail(d.at(), "a buffer variable must be a member of a block");
    if (variable.mode == Mode::uniform)
        check_uniform(p, d, variable);
    else if (variable.mode == Mode::shared)
        check_shared(p, d);
    else if (variable.mode == Mode::input && p.stage() == Stage::vertex)
        check_vertex_input(p, d, variable);
    else if (variable.mode == Mode::output && p.stage() == Stage::fragment)
        check_fragment_output(p, d, variable);
    else
        check_varying_variable(p, d, variable);
    return variable;
}

void check_varying(const Parser& p, const Type* type, const nir::Qualifiers& qualifiers, Mode mode,
                   Location at) {
    const Contents contents = p.contents(type);
    Contents banned = opaque_contents | Content::boolean;
    banned.set(Content::integer, !p.language.has(feature::integer_interfaces));
    banned.set(Content::structure, !p.language.has(feature::structure_varyings));
    // GLSL ES has structures and arrays here, but neither within another.
    if (contents.any(banned) || (p.language.es && type->depth > 1))
        p.fail(at, "a variable between stages cannot be of type {}", type);
    const bool interpolated = p.stage() == Stage::fragment || p.language.es;
    if (interpolated && contents.has(Content::integer) &&
        qualifiers.interpolation != nir::Interpolation::flat)
        p.fail(at, "a variable between stages that holds integers must be flat");
    if (qualifiers.invariant)
        check_invariant(p, mode, at);
}

void check_memory_qualifiers(const Parser& p, const Qualifiers& qualifiers, const Type* type, Location at) {
    if (qualifiers.given.any({Qualifier::memory, Qualifier::image_format}) &&
        type->without_arrays()->base != BaseType::image)
        p.fail(at, "a {} cannot have a memory qualifier or a format", type);
}

int16_t explicit_location(const Parser& p, const Qualifiers& q, const Since& since, const char* feature) {
    if (!q.has(Qualifier::location))
        return -1;
    p.require(since, q.location, feature);
    if (q.given.any({Qualifier::attribute, Qualifier::varying}))
        p.fail(q.location, "a location needs 'in' or 'out'");
    // One that is too high is for the linker to refuse.
    return static_cast<int16_t>(std::min<uint32_t>(q.value(Qualifier::location), INT16_MAX));
}

int32_t explicit_binding(const Parser& p, const Qualifiers& qualifiers, const Type* type, uint32_t limit) {
    if (!qualifiers.has(Qualifier::binding))
        return -1;
    const uint32_t binding = qualifiers.value(Qualifier::binding);
    if (binding + element_count(type) > limit)
        p.fail(qualifiers.location, "binding {} is out of range: there are {} for a {}", binding, limit,
               type);
    return static_cast<int32_t>(binding);
}

const Type* size_over_vertices(Parser& p, const Type* type, Mode mode, const Qualifiers& q) {
    const bool is_output = mode == Mode::output;
    if (q.has(Qualifier::patch) && p.stage() != (is_output ? Stage::tess_control : Stage::tess_eval))
        p.fail(q.location, "only what a control shader gives an evaluation shader can be 'patch'");
    if (q.has(Qualifier::patch) && q.has(Qualifier::centroid))
        p.fail(q.location, "a variable cannot be both 'patch' and 'centroid'");
    if (q.has(Qualifier::patch) ||
        (is_output ? p.stage() != Stage::tess_control : !nir::reads_primitives(p.stage())))
        return type;
    if (!type->is_array())
        p.fail(q.location, "this stage has several vertices, so the variable must be an array");
    const uint32_t known = p.shader.info.vertices(is_output);
    if (type->length == 0)
        return p.array_type(type->element, known, q.location);
    const uint32_t wanted = known != 0 ? known : std::exchange(p.shown_vertices, type->length);
    if (wanted != 0 && wanted != type->length)
        p.fail(q.location, "this array has {} vertices, but the shader has {}", type->length, wanted);
    return type;
}

void set_atomic_default(Parser& p, const Qualifiers& qualifiers) {
    allow_only(p, qualifiers,
               {Qualifier::uniform, Qualifier::precision, Qualifier::binding, Qualifier::offset},
               "an atomic counter");
    seek_atomic_binding(p, qualifiers);
}

} // namespace tepui::glsl
