// Scopes as an undo log: leaving one restores the names and default precisions that it changed.
#include "compiler/glsl/parser/symbols.hpp"

namespace tepui::glsl {

void Scopes::enter(bool joined) {
    open_.push_back(
        {static_cast<uint32_t>(locals_.size()), static_cast<uint32_t>(saved_precisions_.size()), joined});
}

void Scopes::leave(nir::Builder& builder) {
    const Open scope = open_.back();
    open_.pop_back();
    for (; locals_.size() > scope.symbols; locals_.pop_back()) {
        Symbol* symbol = locals_.back();
        for (const nir::Local column : symbol->columns)
            if (column != nir::Local::none)
                builder.release(column);
        names_[static_cast<uint32_t>(symbol->name)].symbol = symbol->hidden;
        symbol->hidden = std::exchange(spare_, symbol);
    }
    for (; saved_precisions_.size() > scope.precisions; saved_precisions_.pop_back())
        precisions_[saved_precisions_.back().type] = saved_precisions_.back().precision;
}

Symbol& Scopes::add(Name name, Symbol::Kind kind) {
    Symbol*& innermost = names_[static_cast<uint32_t>(name)].symbol;
    Symbol* symbol = spare_ ? std::exchange(spare_, spare_->hidden) : arena_.make<Symbol>();
    *symbol = {.name = name, .kind = kind, .depth = depth(), .hidden = innermost};
    innermost = symbol;
    if (!at_global_scope())
        locals_.push_back(symbol);
    return *symbol;
}

Symbol& Scopes::add_outer(Name name, Symbol::Kind kind, uint16_t depth) {
    Symbol** link = &names_[static_cast<uint32_t>(name)].symbol;
    while (*link && (*link)->depth > depth)
        link = &(*link)->hidden;
    *link = arena_.make<Symbol>(Symbol{.name = name, .kind = kind, .depth = depth, .hidden = *link});
    return **link;
}

BuiltinName Scopes::builtin_function(Name name, std::string_view text) {
    std::optional<BuiltinName>& known = names_[static_cast<uint32_t>(name)].builtin;
    if (!known)
        known = find_builtin(text);
    return *known;
}

void Scopes::set_default_precision(const nir::Type* type, nir::Precision precision) {
    if (!at_global_scope())
        saved_precisions_.push_back({type->id, precisions_[type->id]});
    precisions_[type->id] = precision;
}

} // namespace tepui::glsl
