// Precedence climbing over 64-bit integers that wrap.
#include "compiler/glsl/preprocessor/condition.hpp"

#include "compiler/glsl/preprocessor/lexer.hpp"
#include "compiler/glsl/preprocessor/literals.hpp"
#include "compiler/glsl/preprocessor/preprocessor.hpp"
#include "util/text.hpp"

namespace tepui::glsl {
namespace {

// Zero for a token that is no binary operator.
int condition_precedence(TokenKind kind) {
    using enum TokenKind;
    switch (kind) {
    case pipe_pipe: return 1;
    case amp_amp: return 2;
    case pipe: return 3;
    case caret: return 4;
    case amp: return 5;
    case equal_equal:
    case not_equal: return 6;
    case less:
    case greater:
    case less_equal:
    case greater_equal: return 7;
    case shift_left:
    case shift_right: return 8;
    case plus:
    case minus: return 9;
    case star:
    case slash:
    case percent: return 10;
    default: return 0;
    }
}

} // namespace

int64_t ConditionReader::read_binary(int min_precedence) {
    int64_t left = read_unary();
    while (condition_precedence(next_->kind) >= min_precedence && !diagnostics_.failed()) {
        const Token& operation = *next_++;
        const bool was_evaluated = evaluated_;
        evaluated_ &= operation.kind != (left != 0 ? TokenKind::pipe_pipe : TokenKind::amp_amp);
        const int64_t right = read_binary(condition_precedence(operation.kind) + 1);
        evaluated_ = was_evaluated;
        left = apply(operation, left, right);
    }
    return left;
}

int64_t ConditionReader::read_unary() {
    const Token& token = *next_;
    if (depth_ == max_preprocessor_nesting) {
        diagnostics_.error(token.location, fmt::format("expression exceeds the nesting limit of {}",
                                                       max_preprocessor_nesting));
        return 0;
    }
    if (token.kind != TokenKind::newline)
        next_++;
    depth_++;
    const int64_t value = read_operand(token);
    depth_--;
    return value;
}

int64_t ConditionReader::read_operand(const Token& token) {
    switch (token.kind) {
    case TokenKind::plus: return read_unary();
    case TokenKind::minus: return int64_t(-uint64_t(read_unary()));
    case TokenKind::tilde: return ~read_unary();
    case TokenKind::bang: return read_unary() == 0;
    case TokenKind::left_paren: {
        const int64_t value = read_expression();
        if (next_->kind == TokenKind::right_paren)
            next_++;
        else
            diagnostics_.error(next_->location,
                               fmt::format("expected ')', not {}", describe(*next_, names_)));
        return value;
    }
    case TokenKind::identifier:
        if (language_.es && evaluated_)
            diagnostics_.error(token.location,
                               fmt::format("macro {} is not defined", describe(token, names_)));
        return 0;
    case TokenKind::number:
        if (const std::optional<uint64_t> value = integer_value(names_.spelling(token.name())))
            return int64_t(*value);
        [[fallthrough]];
    default:
        diagnostics_.error(token.location,
                           fmt::format("expected an integer, not {}", describe(token, names_)));
        return 0;
    }
}

int64_t ConditionReader::apply(const Token& operation, int64_t left, int64_t right) {
    using enum TokenKind;
    switch (operation.kind) {
    case pipe_pipe: return left != 0 || right != 0;
    case amp_amp: return left != 0 && right != 0;
    case pipe: return left | right;
    case caret: return left ^ right;
    case amp: return left & right;
    case equal_equal: return left == right;
    case not_equal: return left != right;
    case less: return left < right;
    case greater: return left > right;
    case less_equal: return left <= right;
    case greater_equal: return left >= right;
    case shift_left: return left << (right & 63);
    case shift_right: return left >> (right & 63);
    case plus: return int64_t(uint64_t(left) + uint64_t(right));
    case minus: return int64_t(uint64_t(left) - uint64_t(right));
    case star: return int64_t(uint64_t(left) * uint64_t(right));
    default: break;
    }
    if (right == 0) {
        if (evaluated_)
            diagnostics_.error(operation.location, "division by zero");
        return 0;
    }
    if (right == -1) // The most negative value would trap.
        return operation.kind == slash ? int64_t(-uint64_t(left)) : 0;
    return operation.kind == slash ? left / right : left % right;
}

} // namespace tepui::glsl
