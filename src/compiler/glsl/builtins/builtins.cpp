// Overload resolution over the static tables. A row stands for every width of its generic types, and the
// first generic argument picks one.
#include "compiler/glsl/builtins/overload.hpp"

#include <optional>

namespace tepui::glsl {
namespace {

constexpr std::array families = {&math_family, &matrix_family, &texture_family, &memory_family};

// A BuiltinName is a family, counted from one, and the first of the name's rows in it.
constexpr unsigned row_bits = 10;

const OverloadFamily& family_of(BuiltinName name) {
    return *families[(unsigned(name) >> row_bits) - 1];
}

std::span<const Overload> overloads_of(BuiltinName name) {
    if (name == BuiltinName::none)
        return {};
    const std::span<const Overload> rest =
        family_of(name).overloads.subspan(unsigned(name) % (1U << row_bits));
    return {rest.begin(), std::find_if(rest.begin(), rest.end(),
                                       [&](const Overload& row) { return row.name != rest[0].name; })};
}

bool is_available(const Overload& overload, const Language& language) {
    const auto excludes = [&](OverloadTrait trait, bool holds) {
        return (overload.traits & trait) && !holds;
    };
    return language.has(overload.since) && !excludes(only_fragment, language.stage == nir::Stage::fragment) &&
           !excludes(only_geometry, language.stage == nir::Stage::geometry) &&
           !excludes(only_control, language.stage == nir::Stage::tess_control) &&
           !excludes(only_compute, language.stage == nir::Stage::compute) &&
           !excludes(only_es_100, !language.at_least(300, never));
}

// Reads the types of a signature one by one, fixing its generic sizes from the arguments.
class SignatureReader {
public:
    explicit SignatureReader(std::string_view text) : text_(text) {}

    bool at_end() const { return text_.empty(); }
    void restart(std::string_view text) { text_ = text; }
    unsigned generic_width() const { return rows_; }

    Passing read_passing() { return take('&') ? Passing::out : take('*') ? Passing::memory : Passing::in; }

    // Null if the argument cannot fix the generic sizes.
    const nir::Type* read_type(const nir::Type* argument) {
        const char code = text_[0];
        text_.remove_prefix(1);
        if (code == 'v' || code == 'a')
            return code == 'v' ? nir::void_type() : nir::atomic_counter_type();
        const size_t base = std::string_view("fiub").find(char(code | 0x20));
        if (code >= 'a')
            return nir::vector_type(nir::BaseType(base), take('2') ? 2 : take('3') ? 3 : take('4') ? 4 : 1);

        unsigned& width = code == 'R' ? columns_ : rows_;
        width = width != 0 ? width : argument->rows;
        if (base != std::string_view::npos)
            return width == 0 ? nullptr : nir::vector_type(nir::BaseType(base), width);
        if (code == 'C' || code == 'R')
            return width < 2 ? nullptr : nir::vector_type(nir::BaseType::float32, width);
        columns_ = columns_ != 0 ? columns_ : argument->columns;
        if (columns_ < 2 || (code == 'Q' && columns_ != rows_))
            return nullptr;
        return code == 'T' ? nir::matrix_type(rows_, columns_) : nir::matrix_type(columns_, rows_);
    }

private:
    bool take(char c) {
        const bool found = text_.starts_with(c);
        text_.remove_prefix(found ? 1 : 0);
        return found;
    }

    std::string_view text_;
    unsigned rows_ = 0;
    unsigned columns_ = 0;
};

bool describe_by_signature(const Overload& overload, std::span<const Operand> arguments, BuiltinCall& call) {
    SignatureReader reader(overload.signature.substr(overload.signature.find(':') + 1));
    for (size_t i = 0; i < arguments.size(); i++) {
        if (reader.at_end())
            return false;
        call.passing[i] = reader.read_passing();
        call.parameters[i] = reader.read_type(arguments[i].type);
        if (!call.parameters[i])
            return false;
    }
    if (!reader.at_end() || ((overload.traits & only_vectors) && reader.generic_width() < 2))
        return false;
    reader.restart(overload.signature);
    call.result = reader.read_type(nir::void_type());
    return true;
}

// How many arguments need an implicit conversion; nothing if they cannot be passed at all.
std::optional<unsigned> count_conversions(const BuiltinCall& call, std::span<const Operand> arguments) {
    unsigned conversions = 0;
    for (size_t i = 0; i < arguments.size(); i++) {
        const nir::Type* given = arguments[i].type;
        if (given == call.parameters[i])
            continue;
        if (call.passing[i] != Passing::in || !given->is_integer() ||
            call.parameters[i] != nir::vector_type(nir::BaseType::float32, given->rows))
            return std::nullopt;
        conversions++;
    }
    if (call.parameters[arguments.size()] != nullptr)
        return std::nullopt;
    return conversions;
}

void set_precisions(BuiltinCall& call, std::span<const Operand> arguments) {
    using enum nir::Precision;
    const uint16_t traits = call.overload->traits;
    const size_t counted = traits & precision_of_first       ? 1
                           : traits & precision_of_first_two ? 2
                                                             : arguments.size();
    nir::Precision highest = none;
    for (size_t i = 0; i < counted; i++) {
        if (call.passing[i] != Passing::out)
            highest = std::max(highest, arguments[i].precision);
    }
    call.operation_precision = traits & computes_highp ? high : highest;
    call.precision = traits & returns_highp     ? high
                     : traits & returns_mediump ? medium
                     : traits & returns_lowp    ? low
                                                : highest;
    if (call.result->base == nir::BaseType::boolean || call.result == nir::void_type())
        call.precision = none;
}

} // namespace

BuiltinName find_builtin(std::string_view name) {
    for (size_t i = 0; i < families.size(); i++) {
        const std::span<const Overload> rows = families[i]->overloads;
        const auto found = std::partition_point(rows.begin(), rows.end(),
                                                [name](const Overload& row) { return row.name < name; });
        if (found != rows.end() && found->name == name)
            return BuiltinName((i + 1) << row_bits | size_t(found - rows.begin()));
    }
    return BuiltinName::none;
}

bool has_builtin(BuiltinName name, const Language& language) {
    const std::span<const Overload> rows = overloads_of(name);
    return std::any_of(rows.begin(), rows.end(),
                       [&](const Overload& row) { return is_available(row, language); });
}

BuiltinCall resolve_builtin(BuiltinName name, std::span<const Operand> arguments, const Language& language) {
    BuiltinCall best;
    if (arguments.size() >= max_builtin_parameters)
        return best;
    unsigned fewest = language.at_least(never, 120) ? max_builtin_parameters : 1;
    for (const Overload& overload : overloads_of(name)) {
        if (fewest == 0 || !is_available(overload, language))
            continue;
        BuiltinCall call = {.overload = &overload};
        const bool described =
            overload.signature.empty()
                ? !arguments.empty() && family_of(name).describe(overload, arguments, language, call)
                : describe_by_signature(overload, arguments, call);
        const std::optional<unsigned> conversions =
            described ? count_conversions(call, arguments) : std::nullopt;
        if (conversions && *conversions < fewest) {
            fewest = *conversions;
            best = call;
        }
    }
    if (best.result) {
        best.name = name;
        best.folds = !(best.overload->traits & never_folds) && language.at_least(100, 120);
        set_precisions(best, arguments);
    }
    return best;
}

std::string check_builtin(const BuiltinCall& call, std::span<const Operand> arguments,
                          const nir::Builder& builder, const Limits& limits) {
    const OverloadFamily& family = family_of(call.name);
    return family.check ? family.check(call, arguments, builder, limits) : std::string();
}

std::array<nir::Value, 4> emit_builtin(const BuiltinCall& call, std::span<Operand> arguments,
                                       nir::Builder& builder) {
    const Overload& overload = *call.overload;
    const uint8_t flags = builder.flags;
    if (overload.traits & computes_exactly)
        builder.flags |= nir::flag_exact;
    Expansion expansion = {builder, call, arguments};
    if (overload.expand) {
        expansion.columns[0] = overload.expand(expansion);
    } else {
        std::array<nir::Value, 4> sources{};
        std::transform(arguments.begin(), arguments.end(), sources.begin(),
                       [](const Operand& argument) { return argument.value(); });
        if (overload.traits & swaps_operands)
            std::swap(sources[0], sources[1]);
        expansion.columns[0] = builder.alu(overload.op, sources[0], sources[1], sources[2], sources[3]);
    }
    builder.flags = flags;
    return expansion.columns;
}

} // namespace tepui::glsl
