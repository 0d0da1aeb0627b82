// The tokens of the text form.
#include "compiler/nir/scanner.hpp"

#include "util/bits.hpp"
#include "util/half.hpp"
#include "util/text.hpp"

#include <charconv>

namespace tepui::nir {
namespace {

bool is_word_char(char c) {
    return c == '_' || (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

template <class T, class... Base>
bool read_whole(std::string_view text, T& value, Base... base) {
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, base...);
    return error == std::errc() && end == text.data() + text.size();
}

} // namespace

Scanner::Scanner(std::string_view text) : text_(text.substr(text.starts_with("\xef\xbb\xbf") ? 3 : 0)) {}

void Scanner::fail(std::string_view cause) {
    if (failed())
        return;
    const std::string_view before = text_.substr(0, token_);
    error_ = fmt::format("{}:{}: error: {}", std::count(before.begin(), before.end(), '\n') + 1,
                         token_ - before.rfind('\n'), cause);
    at_ = text_.size();
}

char Scanner::peek() {
    at_ = std::min(text_.find_first_not_of(" \t\r", at_), text_.size());
    if (text_.substr(at_).starts_with("//"))
        at_ = std::min(text_.find('\n', at_), text_.size());
    return at_ < text_.size() ? text_[at_] : '\0';
}

bool Scanner::accept(char c) {
    if (peek() != c)
        return false;
    token_ = at_++;
    return true;
}

void Scanner::expect(char c) {
    if (accept(c))
        return;
    token_ = at_;
    fail(c == '\n' ? "expected the end of the line" : fmt::format("expected '{}'", c));
}

bool Scanner::accept_word(std::string_view wanted) {
    const size_t start = at_;
    if (take_while("") == wanted)
        return true;
    at_ = start;
    return false;
}

bool Scanner::at_value() {
    const char next = peek();
    const std::string_view rest = text_.substr(at_);
    return (next && std::string_view("%_(-0123456789").find(next) != std::string_view::npos) ||
           rest.starts_with("true") || rest.starts_with("false") || rest.starts_with("undef");
}

bool Scanner::next_line() {
    while (accept('\n')) {
    }
    return at_ < text_.size();
}

void Scanner::end_line() {
    if (!attributes_.empty()) {
        token_ = static_cast<size_t>(attributes_[0].first.data() - text_.data());
        fail(fmt::format("'{}' is not an attribute of this", attributes_[0].first));
    }
    if (peek() || at_ < text_.size())
        expect('\n');
}

std::string_view Scanner::take_while(std::string_view also) {
    peek();
    token_ = at_;
    while (at_ < text_.size() &&
           (is_word_char(text_[at_]) || also.find(text_[at_]) != std::string_view::npos))
        ++at_;
    return text_.substr(token_, at_ - token_);
}

std::string_view Scanner::word() {
    const std::string_view text = take_while("");
    if (text.empty())
        fail("expected a word");
    return text;
}

std::string_view Scanner::label() {
    peek();
    const size_t start = at_;
    if (accept('"')) {
        at_ = std::min(text_.find_first_of("\"\n", at_), text_.size());
        expect('"');
    } else {
        word();
    }
    if (text_.substr(at_).starts_with('#'))
        take_while("#");
    token_ = start;
    return failed() ? "" : text_.substr(start, at_ - start);
}

std::string_view Scanner::label_name(std::string_view label) {
    return label.starts_with('"') ? label.substr(1, label.rfind('"') - 1) : label.substr(0, label.find('#'));
}

int64_t Scanner::integer(std::string_view text, int64_t least, int64_t most) {
    int64_t value = 0;
    const bool read =
        text.starts_with("0x") ? read_whole(text.substr(2), value, 16) : read_whole(text, value);
    if (read && value >= least && value <= most)
        return value;
    fail(fmt::format("expected a number from {} to {}", least, most));
    return 0;
}

unsigned Scanner::lookup(std::string_view text, std::string_view choices) {
    for (unsigned i = 0; !nth_spelling(choices, i).empty(); ++i)
        if (nth_spelling(choices, i) == text)
            return i;
    fail(fmt::format("expected one of: {}", choices.substr(0, choices.size() - 1)));
    return 0;
}

Scanner::Literal Scanner::literal() {
    std::string_view text = take_while("+-.");
    if (text == "true" || text == "false")
        return {text == "true", 1};
    const unsigned bits = text.ends_with('h') ? 16 : 32;
    text.remove_suffix(bits == 16);
    if (text.starts_with("0x") || text.find_first_of(".e") == std::string_view::npos)
        return {static_cast<uint32_t>(integer(text, -(int64_t{1} << (bits - 1)), low_bits(bits))) &
                    low_bits(bits),
                bits};
    float value = 0;
    if (!read_whole(text, value))
        fail("expected a value");
    return {bits == 16 ? float_to_half(value) : std::bit_cast<uint32_t>(value), bits};
}

Shape Scanner::shape() {
    const std::string_view text = word();
    const size_t split = std::min(text.find('x'), text.size());
    const unsigned size = lookup(text.substr(0, split), "1 16 32 ");
    const unsigned width = split < text.size() ? lookup(text.substr(split), "x1 x2 x3 x4 ") + 1 : 1;
    return {width, size ? size * 16 : 1};
}

void Scanner::read_attributes() {
    attributes_.clear();
    while (is_word_char(peek())) {
        const std::string_view name = word();
        attributes_.emplace_back(name, accept('=') ? take_while("-") : "1");
    }
}

std::optional<std::string_view> Scanner::take_attribute(std::string_view name) {
    const auto found = std::find_if(attributes_.begin(), attributes_.end(),
                                    [&](const auto& entry) { return entry.first == name; });
    if (found == attributes_.end())
        return std::nullopt;
    const std::string_view value = found->second;
    token_ = static_cast<size_t>(found->first.data() - text_.data());
    attributes_.erase(found);
    return value;
}

} // namespace tepui::nir
