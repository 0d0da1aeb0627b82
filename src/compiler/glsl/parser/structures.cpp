// Type specifiers, and the members of structures and blocks.
#include "compiler/glsl/parser/declarations.hpp"

namespace tepui::glsl {

using nir::Type;

namespace {

const Type* parse_structure(Parser& p) {
    const Parser::Nesting nesting(p);
    const Location at = p.take().location;
    const Token* name = p.is(TokenKind::identifier) ? &p.take() : nullptr;
    p.expect(TokenKind::left_brace);
    Members members;
    do {
        const Qualifiers qualifiers = parse_qualifiers(p);
        allow_only(p, qualifiers, Qualifier::precision, "a member of a structure");
        if (p.is(TokenKind::kw_struct) && p.language.at_least(100, 120))
            p.fail(p.here(), "a structure cannot be defined within another");
        parse_members(p, qualifiers, members);
    } while (!p.accept(TokenKind::right_brace));

    check_members_differ(p, members);
    for (size_t i = 0; i < members.names.size(); ++i) {
        const Token& member = *members.names[i];
        p.check_not_reserved(member);
        if (has_unsized(members.fields[i].type))
            p.fail(member.location, "the member '{}' needs an array size", member.name());
        if (p.contents(members.fields[i].type).any({Content::atomic_counter, Content::image}))
            p.fail(member.location, "a structure cannot hold an atomic counter or an image");
    }
    const Type* type =
        p.record_type(nir::BaseType::structure, name ? p.text(name->name()) : "", members.fields, at);
    if (name)
        p.declare(*name, Symbol::Kind::structure).type = type;
    return type;
}

} // namespace

const Type* parse_type(Parser& p) {
    const Type* type = nullptr;
    if (p.is(TokenKind::kw_struct)) {
        type = parse_structure(p);
    } else {
        type = named_type(p, *p.position());
        if (!type && p.is(TokenKind::identifier))
            p.fail(p.here(), "'{}' is not a type", p.position()->name());
        if (!type)
            p.fail_unexpected("a type");
        p.take();
    }
    if (p.is(TokenKind::left_bracket))
        p.require({100, 120}, p.here(), "array sizes after a type's name");
    return parse_array_sizes(p, type);
}

void parse_members(Parser& p, const Qualifiers& qualifiers, Members& members) {
    const Type* base = parse_type(p);
    do {
        const Token& name = p.expect(TokenKind::identifier);
        const Type* type = parse_array_sizes(p, base);
        if (type == nir::void_type())
            p.fail(name.location, "the member '{}' cannot be void", name.name());
        if (members.fields.size() == max_members)
            p.fail(name.location, "there are more members than the limit of {}", max_members);
        members.names.push_back(&name);
        members.fields.push_back({p.text(name.name()), type,
                                  to_nir(qualifiers, resolve_precision(p, qualifiers, type, name.location))});
    } while (p.accept(TokenKind::comma));
    p.expect(TokenKind::semicolon);
}

void check_members_differ(const Parser& p, const Members& members) {
    std::vector<const Token*> names = members.names;
    std::ranges::sort(names, {}, &Token::value);
    if (const auto twice = std::ranges::adjacent_find(names, {}, &Token::value); twice != names.end())
        p.fail(std::max(twice[0]->location, twice[1]->location), "there are two members named '{}'",
               twice[0]->name());
}

} // namespace tepui::glsl
