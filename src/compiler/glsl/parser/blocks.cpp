// Interface blocks: uniform, buffer, input and output.
#include "compiler/glsl/parser/declarations.hpp"

namespace tepui::glsl {

using nir::Mode;
using nir::Stage;
using nir::Type;

namespace {

class BlockParser {
public:
    BlockParser(Parser& p, const Qualifiers& qualifiers) : p_(p), qualifiers_(qualifiers), name_(p.take()) {}

    void parse() {
        check_header();
        p_.expect(TokenKind::left_brace);
        do
            parse_member_declaration();
        while (!p_.accept(TokenKind::right_brace));
        check_members_differ(p_, members_);
        const Token* instance = p_.is(TokenKind::identifier) ? &p_.take() : nullptr;
        if (instance)
            p_.require(feature::block_instance_names, instance->location, "instance names of blocks");

        const std::string_view name = p_.text(name_.name());
        const Type* block = p_.record_type(nir::BaseType::block, name, members_.fields, name_.location);
        const Type* type = checked_shape(instance ? parse_array_sizes(p_, block) : block);
        if (name == "gl_PerVertex" && !is_buffer())
            return redeclare_builtin_block(instance);
        declare_block_name();
        declare_variable(type, instance);
    }

private:
    bool is_buffer() const { return mode_ == Mode::uniform_buffer || mode_ == Mode::storage_buffer; }

    void check_header() {
        const Qualifiers& q = qualifiers_;
        const QualifierSet layout = {Qualifier::block_layout, Qualifier::matrix_order, Qualifier::binding};
        if (!q.given.any({Qualifier::uniform, Qualifier::buffer, Qualifier::in, Qualifier::out}))
            p_.fail(q.location, "a block must be 'uniform', 'buffer', 'in' or 'out'");
        mode_ = interface_mode(p_, q);
        if (mode_ == Mode::uniform) {
            mode_ = Mode::uniform_buffer;
            p_.require(feature::uniform_blocks, q.location, "uniform blocks");
            allow_only(p_, q, layout | Qualifier::uniform, "a uniform block");
            layout_ = p_.uniform_defaults;
        } else if (mode_ == Mode::storage_buffer) {
            allow_only(p_, q, layout | QualifierSet{Qualifier::buffer, Qualifier::memory}, "a buffer block");
            layout_ = p_.buffer_defaults;
        } else {
            p_.require(feature::io_blocks, q.location, "input and output blocks");
            allow_only(p_, q, {Qualifier::in, Qualifier::out, Qualifier::patch, Qualifier::location},
                       "an input or output block");

            if (p_.stage() == (mode_ == Mode::input ? Stage::vertex : Stage::fragment))
                p_.fail(q.location, "vertex inputs and fragment outputs cannot be blocks");
        }
        apply_block_layout(p_, q, layout_);
    }

    void parse_member_declaration() {
        Qualifiers q = parse_qualifiers(p_);
        QualifierSet allowed =
            (qualifiers_.given & (storage_qualifiers | Qualifier::patch)) | Qualifier::precision;
        allowed.set(Qualifier::matrix_order, is_buffer());
        allowed.set(Qualifier::memory, mode_ == Mode::storage_buffer);
        allowed.set({Qualifier::interpolation, Qualifier::centroid, Qualifier::invariant}, !is_buffer());
        allow_only(p_, q, allowed, "a member of this block");
        // ARB_uniform_buffer_object allows it, and later versions don't.
        if (p_.is(TokenKind::kw_struct) && p_.language.at_least(100, 140))
            p_.fail(p_.here(), "a structure cannot be defined within a block");
        q.given = q.given - Qualifier::patch; // the whole block is, or isn't
        q.access |= qualifiers_.access;
        if (is_buffer() && !q.has(Qualifier::matrix_order))
            q.order = layout_.order;

        const size_t first = members_.fields.size();
        parse_members(p_, q, members_);
        for (size_t i = first; i < members_.fields.size(); ++i)
            check_member(i);
    }

    void check_member(size_t index) const {
        const Location at = members_.names[index]->location;
        const nir::Field& field = members_.fields[index];
        if (field.type->has_opaque)
            p_.fail(at, "a block cannot hold a member of type {}", field.type);
        if (!is_buffer())
            check_varying(p_, field.type, field.qualifiers, mode_, at);
        if (p_.text(name_.name()) != "gl_PerVertex")
            p_.check_not_reserved(*members_.names[index]);
        // Only the last member of a buffer block gets its length from the buffer.
        if (field.type->is_array() &&
            (has_unsized(field.type->element) ||
             (is_unsized(field.type) && p_.language.es && mode_ != Mode::storage_buffer)))
            p_.fail(at, "the member '{}' needs an array size", field.name);
        if (index > 0 && p_.language.es && mode_ == Mode::storage_buffer &&
            is_unsized(members_.fields[index - 1].type))
            p_.fail(at, "only the last member of a buffer block can be an array without a size");
    }

    const Type* checked_shape(const Type* type) const {
        const Location at = name_.location;
        if (!is_buffer())
            p_.check_variable_size(type, at);
        if (has_unsized(type->is_array() && !is_buffer() ? type->element : type))
            p_.fail(at, "an array of blocks needs a size");
        if (type->is_array() && type->element->is_array() &&
            (p_.language.es || p_.text(name_.name()) == "gl_PerVertex"))
            p_.fail(at, "this block cannot be an array of arrays");
        return is_buffer() ? type : size_over_vertices(p_, type, mode_, qualifiers_);
    }

    void redeclare_builtin_block(const Token* instance) const {
        if (p_.stage() == Stage::fragment)
            p_.fail(name_.location, "a fragment shader has no gl_PerVertex");
        const char* wanted = mode_ == Mode::input                ? "gl_in"
                             : p_.stage() == Stage::tess_control ? "gl_out"
                                                                 : "";
        if ((instance ? p_.text(instance->name()) : "") != wanted)
            p_.fail(name_.location, "the instance name of this gl_PerVertex must be '{}'", wanted);
        redeclare_per_vertex(p_, mode_, members_.fields, name_.location);
    }

    // Blocks of different interfaces may share a name, but nothing else may.
    void declare_block_name() const {
        Symbol* symbol = p_.scopes.find(name_.name());
        const auto bit = static_cast<uint16_t>(1U << static_cast<unsigned>(mode_));
        if (!symbol || symbol->kind != Symbol::Kind::block || (symbol->block_modes & bit))
            symbol = &p_.declare(name_, Symbol::Kind::block);
        symbol->block_modes |= bit;
    }

    void declare_variable(const Type* type, const Token* instance) const {
        nir::Variable variable{
            .name = instance ? p_.text(instance->name()) : "", .type = type, .mode = mode_};
        if (is_buffer()) {
            variable.qualifiers = {.order = layout_.order, .access = qualifiers_.access};
            variable.packing =
                layout_.layout == BlockLayout::std430 ? nir::Packing::std430 : nir::Packing::std140;
            variable.binding =
                explicit_binding(p_, qualifiers_, type,
                                 mode_ == Mode::uniform_buffer ? p_.limits.uniform_buffer_bindings
                                                               : p_.limits.storage_buffer_bindings);
        } else {
            variable.qualifiers.patch = qualifiers_.has(Qualifier::patch);
            variable.qualifiers.location =
                explicit_location(p_, qualifiers_, feature::varying_locations, "locations of blocks");
        }
        const uint32_t id = p_.add_variable(variable, {.layout = layout_.layout});
        if (instance) {
            p_.declare(*instance, Symbol::Kind::variable).variable = id;
            return;
        }
        for (int32_t member = 0; const Token* name : members_.names) {
            Symbol& symbol = p_.declare(*name, Symbol::Kind::variable);
            symbol.variable = id;
            symbol.member = member++;
        }
    }

    Parser& p_;
    const Qualifiers& qualifiers_;
    const Token& name_;
    Mode mode_ = Mode::uniform_buffer;
    BlockDefaults layout_;
    Members members_;
};

} // namespace

void parse_block(Parser& p, const Qualifiers& qualifiers) {
    BlockParser(p, qualifiers).parse();
}

} // namespace tepui::glsl
