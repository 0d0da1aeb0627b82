// The preprocessor's main loop and its directives.
#include "compiler/glsl/preprocessor/preprocessor.hpp"

#include "compiler/glsl/preprocessor/condition.hpp"
#include "compiler/glsl/preprocessor/keywords.hpp"
#include "compiler/glsl/preprocessor/lexer.hpp"
#include "compiler/glsl/preprocessor/literals.hpp"
#include "compiler/glsl/preprocessor/macros.hpp"
#include "compiler/glsl/preprocessor/version.hpp"
#include "util/text.hpp"

namespace tepui::glsl {
namespace {

class Preprocessor final : TokenSource {
public:
    Preprocessor(const std::string& source, const Options& options, TokenStream& out,
                 Diagnostics& diagnostics)
        : options_(options), out_(out), names_(out.names), diagnostics_(diagnostics),
          lexer_(join_continued_lines(source, names_, diagnostics), names_, diagnostics),
          macros_(*this, names_, diagnostics) {}

    void run(nir::Stage stage);

private:
    // An #if whose #endif is still to come.
    struct Conditional {
        Location opened_at;
        bool nested_in_skipped;
        bool taken; // One of its groups has been chosen, or all of it lies in a skipped group.
        bool in_else = false;
    };

    void read_token(Token& token) override;
    void expand_last_token();
    void finish(Token& token);

    void start(nir::Stage stage);
    void directive(Location at);
    bool conditional_directive(Name name, Location at);
    bool test(Name directive);
    void skip_groups();
    void define();
    void undefine();
    void extension(Location at);
    void pragma();
    bool is_within_braces();
    void line();

    DirectiveLine read_line();
    ConditionReader read_expanded_line();
    bool expect_macro_name(const Token& token);
    void expect_line_end(const Token& token);

    const Options& options_;
    TokenStream& out_;
    NameTable& names_;
    Diagnostics& diagnostics_;
    Lexer lexer_;
    Macros macros_;
    Language language_;
    std::vector<Conditional> conditionals_;
    std::vector<Token> line_;
    std::vector<Token> expanded_;
    uint32_t finished_tokens_ = 0;
    uint32_t counted_tokens_ = 0; // for the next
    int open_braces_ = 0;
    bool at_line_start_ = true;
    bool skipping_ = false;
};

void Preprocessor::run(nir::Stage stage) {
    start(stage);
    std::vector<Token>& tokens = out_.tokens;
    while (!diagnostics_.failed()) {
        Token& token = tokens.emplace_back();
        read_token(token);
        if (token.kind == TokenKind::end)
            break;
        const Location at = token.location;
        if (token.kind == TokenKind::identifier && macros_.is_defined(token.name()))
            expand_last_token();
        else
            finish(token);
        finished_tokens_ = uint32_t(tokens.size());
        if (tokens.size() > max_tokens)
            diagnostics_.error(at, fmt::format("shader exceeds the limit of {} tokens", max_tokens));
    }
    if (!conditionals_.empty())
        diagnostics_.error(conditionals_.back().opened_at, "this #if has no #endif");
    if (diagnostics_.failed())
        tokens.assign(1, Token());
}

void Preprocessor::expand_last_token() {
    std::vector<Token>& tokens = out_.tokens;
    const Token name = tokens.back();
    tokens.pop_back();
    macros_.expand_use(name, tokens);
    for (size_t i = finished_tokens_; i < tokens.size() && !diagnostics_.failed(); i++)
        finish(tokens[i]);
}

// Reads #version, which only blank lines and comments may precede.
void Preprocessor::start(nir::Stage stage) {
    Lexer ahead = lexer_;
    Token first = ahead.next();
    while (first.kind == TokenKind::newline)
        first = ahead.next();
    DirectiveLine version;
    if (first.kind == TokenKind::hash && ahead.next_if_identifier() == known_name("version")) {
        lexer_.move_to(ahead.location());
        version = read_line();
    }
    out_.language = language_ = read_version(version, stage, options_, names_, diagnostics_);
    predefine_macros(macros_, language_, options_);
}

// The next token that is neither in a directive nor skipped. Macros are not expanded.
void Preprocessor::read_token(Token& token) {
    for (;;) {
        lexer_.read(token);
        if (token.kind == TokenKind::newline) {
            at_line_start_ = true;
        } else if (token.kind == TokenKind::hash && at_line_start_) {
            directive(token.location);
            token = {};
            if (diagnostics_.failed())
                return;
        } else {
            at_line_start_ = false;
            return;
        }
    }
}

// Makes a preprocessing token into one for the parser.
void Preprocessor::finish(Token& token) {
    switch (token.kind) {
    case TokenKind::identifier:
        token.kind = classify_word(token.name(), language_);
        if (token.kind == TokenKind::bool_literal)
            token.value = token.name() == known_name("true");
        else if (token.kind == TokenKind::reserved)
            diagnostics_.error(token.location, fmt::format("'{}' is a reserved word in {}",
                                                           names_.spelling(token.name()), language_.name()));
        break;
    case TokenKind::number:
        convert_literal(token, names_.spelling(token.name()), language_, diagnostics_);
        break;
    case TokenKind::stray:
    case TokenKind::hash:
    case TokenKind::hash_hash:
        diagnostics_.error(token.location, fmt::format("stray {} in the shader", describe(token, names_)));
        break;
    default: break;
    }
}

DirectiveLine Preprocessor::read_line() {
    line_.clear();
    do {
        lexer_.read(line_.emplace_back());
    } while (line_.back().kind != TokenKind::newline && line_.back().kind != TokenKind::end);
    line_.back().kind = TokenKind::newline;
    return line_;
}

ConditionReader Preprocessor::read_expanded_line() {
    const DirectiveLine tokens = read_line();
    expanded_.clear();
    macros_.expand_directive(tokens.first(tokens.size() - 1), expanded_);
    if (diagnostics_.failed())
        expanded_.clear();
    expanded_.push_back(tokens.back());
    return {expanded_, language_, names_, diagnostics_};
}

bool Preprocessor::expect_macro_name(const Token& token) {
    if (token.kind != TokenKind::identifier)
        diagnostics_.error(token.location,
                           fmt::format("expected a macro name, not {}", describe(token, names_)));
    return token.kind == TokenKind::identifier;
}

void Preprocessor::expect_line_end(const Token& token) {
    if (token.kind != TokenKind::newline && token.kind != TokenKind::end)
        diagnostics_.error(token.location,
                           fmt::format("unexpected {} in this directive", describe(token, names_)));
}

void Preprocessor::directive(Location at) {
    const Token word = lexer_.next();
    if (word.kind != TokenKind::identifier)
        return expect_line_end(word);
    switch (word.value) {
    case uint32_t(known_name("define")): return define();
    case uint32_t(known_name("undef")): return undefine();
    case uint32_t(known_name("extension")): return extension(at);
    case uint32_t(known_name("pragma")): return pragma();
    case uint32_t(known_name("line")): return line();
    case uint32_t(known_name("error")):
        return diagnostics_.error(at, fmt::format("#error{}", lexer_.skip_line()));
    case uint32_t(known_name("version")):
        return diagnostics_.error(at, "#version must come before anything else");
    default:
        if (!conditional_directive(word.name(), at))
            return diagnostics_.error(word.location,
                                      fmt::format("unknown directive {}", describe(word, names_)));
        return skip_groups();
    }
}

bool Preprocessor::test(Name directive) {
    if (directive == known_name("if") || directive == known_name("elif")) {
        ConditionReader condition = read_expanded_line();
        const bool holds = condition.read_expression() != 0;
        expect_line_end(condition.next());
        return holds;
    }
    const Token name = lexer_.next();
    if (expect_macro_name(name))
        expect_line_end(lexer_.next());
    return macros_.is_defined(name.name()) == (directive == known_name("ifdef"));
}

// Reads the directive to the end of its line and sets skipping_. False if it is not of the #if family.
bool Preprocessor::conditional_directive(Name name, Location at) {
    if (name == known_name("if") || name == known_name("ifdef") || name == known_name("ifndef"))
        conditionals_.push_back({.opened_at = at, .nested_in_skipped = skipping_, .taken = skipping_});
    else if (name != known_name("elif") && name != known_name("else") && name != known_name("endif"))
        return false;

    if (conditionals_.empty() || (conditionals_.back().in_else && name != known_name("endif"))) {
        diagnostics_.error(at, fmt::format("#{} {}", names_.spelling(name),
                                           conditionals_.empty() ? "without #if" : "after #else"));
        return true;
    }
    Conditional& open = conditionals_.back();
    const bool has_condition = name != known_name("else") && name != known_name("endif");
    bool holds = !open.taken;
    if (open.nested_in_skipped || (has_condition && open.taken))
        lexer_.skip_line();
    else if (has_condition)
        holds = test(name);
    else
        expect_line_end(lexer_.next());

    open.taken |= holds;
    open.in_else = name == known_name("else");
    skipping_ = name == known_name("endif") ? open.nested_in_skipped : !holds;
    if (name == known_name("endif"))
        conditionals_.pop_back();
    return true;
}

void Preprocessor::skip_groups() {
    while (skipping_ && !diagnostics_.failed() && lexer_.skip_to_directive()) {
        const Location at = lexer_.location() - 1;
        const std::optional<Name> name = lexer_.next_if_identifier();
        if (!name || !conditional_directive(*name, at))
            lexer_.skip_line();
    }
}

void Preprocessor::define() {
    const DirectiveLine tokens = read_line();
    const Token& name = tokens[0];
    if (!expect_macro_name(name))
        return;
    if (macros_.is_predefined(name.name()) || names_.spelling(name.name()).starts_with("GL_"))
        return diagnostics_.error(name.location,
                                  fmt::format("the macro name {} is reserved", describe(name, names_)));
    for (const Token& token : tokens) {
        if (token.kind == TokenKind::hash_hash && language_.version == 100)
            return diagnostics_.error(token.location, "GLSL ES 1.00 has no '##' operator");
    }
    macros_.define(tokens);
}

void Preprocessor::undefine() {
    const Token name = lexer_.next();
    if (!expect_macro_name(name))
        return;
    expect_line_end(lexer_.next());
    // Desktop programs undefine an extension's macro to turn off their own use of it.
    const bool reserved =
        names_.spelling(name.name()).starts_with("GL_") ? language_.es : macros_.is_predefined(name.name());
    if (reserved)
        return diagnostics_.error(name.location,
                                  fmt::format("{} cannot be undefined", describe(name, names_)));
    macros_.undefine(name.name());
}

void Preprocessor::extension(Location at) {
    if (finished_tokens_ != 0 && language_.es)
        return diagnostics_.error(at, "#extension must come before the shader's code");
    read_extension(read_line(), language_, options_, names_, diagnostics_);
    if (finished_tokens_ == 0)
        out_.language = language_;
    else
        out_.extension_changes.push_back({finished_tokens_, language_.enabled});
}

bool Preprocessor::is_within_braces() {
    for (; counted_tokens_ < finished_tokens_; ++counted_tokens_) {
        const TokenKind kind = out_.tokens[counted_tokens_].kind;
        open_braces_ += (kind == TokenKind::left_brace) - (kind == TokenKind::right_brace);
    }
    return open_braces_ > 0;
}

// The only pragma with an effect is STDGL invariant(all); the rest are ignored, as GLSL asks.
void Preprocessor::pragma() {
    constexpr std::string_view invariant_all[] = {"STDGL", "invariant", "(", "all", ")"};
    const DirectiveLine tokens = read_line();
    const auto spells = [this](const Token& token, std::string_view text) {
        return spelling_of(token, names_) == text;
    };
    if (!language_.es && (spells(tokens[0], "debug") || spells(tokens[0], "optimize")) && is_within_braces())
        return diagnostics_.error(tokens[0].location, "this pragma must be outside functions");
    if (!std::equal(tokens.begin(), tokens.end() - 1, std::begin(invariant_all), std::end(invariant_all),
                    spells))
        return;
    if (language_.at_least(100, 120) && !out_.invariant_all)
        out_.invariant_all = finished_tokens_;
}

void Preprocessor::line() {
    ConditionReader numbers = read_expanded_line();
    // Before desktop 3.30 the number is that of the directive's own line.
    const uint32_t next_line = uint32_t(numbers.read_expression()) + (language_.at_least(100, 330) ? 0 : 1);
    std::optional<uint32_t> source_string;
    if (numbers.next().kind != TokenKind::newline)
        source_string = uint32_t(numbers.read_expression());
    expect_line_end(numbers.next());
    diagnostics_.note_line_directive(lexer_.location(), next_line, source_string);
}

} // namespace

TokenStream preprocess(const std::string& source, nir::Stage stage, const Options& options,
                       Diagnostics& diagnostics) {
    TokenStream stream;
    if (source.size() > max_source_bytes) {
        diagnostics.error(0, fmt::format("shader exceeds the limit of {} bytes", max_source_bytes));
        stream.tokens.emplace_back();
        return stream;
    }
    stream.tokens.reserve(std::min<size_t>(source.size() / 2, 4096));
    Preprocessor(source, options, stream, diagnostics).run(stage);
    return stream;
}

} // namespace tepui::glsl
