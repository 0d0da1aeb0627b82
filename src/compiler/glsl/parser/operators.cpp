// Unary and binary operators, and implicit conversions.
#include "compiler/glsl/parser/operators.hpp"

namespace tepui::glsl {

using nir::BaseType;
using nir::Op;
using nir::Type;
using nir::Value;

namespace {

bool is_numeric(const Type* type) {
    return type->base <= BaseType::uint32;
}

// The opcodes for float, int and uint operands.
std::array<Op, 3> opcodes_of(TokenKind op) {
    switch (op) {
    case TokenKind::plus: return {Op::fadd, Op::iadd, Op::iadd};
    case TokenKind::minus: return {Op::fsub, Op::isub, Op::isub};
    case TokenKind::star: return {Op::fmul, Op::imul, Op::imul};
    case TokenKind::slash: return {Op::fdiv, Op::idiv, Op::udiv};
    case TokenKind::percent: return {Op::nop, Op::irem, Op::umod};
    case TokenKind::amp: return {Op::nop, Op::iand, Op::iand};
    case TokenKind::pipe: return {Op::nop, Op::ior, Op::ior};
    case TokenKind::caret: return {Op::nop, Op::ixor, Op::ixor};
    case TokenKind::shift_left: return {Op::nop, Op::ishl, Op::ishl};
    case TokenKind::shift_right: return {Op::nop, Op::ishr, Op::ushr};
    case TokenKind::less:
    case TokenKind::greater: return {Op::flt, Op::ilt, Op::ult};
    default: return {Op::fge, Op::ige, Op::uge};
    }
}

Op opcode_of(TokenKind op, const Type* type) {
    return is_numeric(type) ? opcodes_of(op)[static_cast<unsigned>(type->base)] : Op::nop;
}

// The result's type, or null if the operands do not fit.
const Type* product_type(const Type* left, const Type* right) {
    const unsigned inner = left->is_matrix() ? left->columns : left->rows;
    if (inner != right->rows)
        return nullptr;
    if (left->is_vector())
        return nir::vector_type(BaseType::float32, right->columns);
    return right->is_vector() ? left->element : nir::matrix_type(right->columns, left->rows);
}

const Type* componentwise_type(const Type* left, const Type* right) {
    if (left == right || right->is_scalar())
        return left;
    return left->is_scalar() ? right : nullptr;
}

bool is_matrix_product(TokenKind op, const Type* left, const Type* right) {
    return op == TokenKind::star && (left->is_matrix() || right->is_matrix()) && !left->is_scalar() &&
           !right->is_scalar();
}

const Type* binary_type(TokenKind op, const Type* left, const Type* right) {
    switch (op) {
    case TokenKind::equal_equal:
    case TokenKind::not_equal: return left == right && left != nir::void_type() ? bool_type() : nullptr;
    case TokenKind::caret_caret: return left == right && left == bool_type() ? left : nullptr;
    case TokenKind::less:
    case TokenKind::greater:
    case TokenKind::less_equal:
    case TokenKind::greater_equal:
        return left == right && left->is_scalar() && is_numeric(left) ? bool_type() : nullptr;
    case TokenKind::shift_left:
    case TokenKind::shift_right:
        return left->is_integer() && right->is_integer() && (right->is_scalar() || right->rows == left->rows)
                   ? left
                   : nullptr;
    default:
        if (left->base != right->base || opcode_of(op, left) == Op::nop)
            return nullptr;
        return is_matrix_product(op, left, right) ? product_type(left, right)
                                                  : componentwise_type(left, right);
    }
}

Value transform(nir::Builder& b, const Operand& matrix, Value vector) {
    Value sum = b.fmul(matrix.columns[0], b.channel(vector, 0));
    for (unsigned i = 1; i < matrix.type->columns; ++i)
        sum = b.fadd(sum, b.fmul(matrix.columns[i], b.channel(vector, i)));
    return sum;
}

std::array<Value, 4> multiply(nir::Builder& b, const Operand& left, const Operand& right) {
    std::array<Value, 4> result;
    for (unsigned i = 0; i < right.type->columns; ++i)
        result[i] = left.type->is_matrix() ? transform(b, left, right.columns[i])
                                           : b.fdot(left.value(), right.columns[i]);
    if (left.type->is_vector())
        return {b.vec(std::span(result.data(), right.type->columns))};
    return result;
}

// Whether all scalars are equal, or whether any differ.
Value compare(Parser& p, const Expr& left, const Expr& right, bool equal) {
    nir::Builder& b = p.builder;
    if (left.type->is_leaf()) {
        p.evaluates(true, std::max(left.precision, right.precision));
        const bool is_float = left.type->base == BaseType::float32;
        const Op op = equal ? (is_float ? Op::feq : Op::ieq) : (is_float ? Op::fne : Op::ine);
        const Value each = b.alu(op, left.value(), right.value());
        return left.type->is_scalar() ? each : b.alu(equal ? Op::ball : Op::bany, each);
    }
    Value all;
    for (uint32_t n = 0; n < part_count(left.type); ++n) {
        std::array parts = {left, right};
        for (Expr& part : parts) {
            select_part(p, part, n);
            load(p, part);
        }
        const Value one = compare(p, parts[0], parts[1], equal);
        all = n == 0 ? one : b.alu(equal ? Op::iand : Op::ior, all, one);
    }
    return all;
}

std::array<Value, 4> emit_binary(Parser& p, TokenKind op, const Expr& left, const Expr& right,
                                 const Type* type) {
    nir::Builder& b = p.builder;
    switch (op) {
    case TokenKind::equal_equal:
    case TokenKind::not_equal:
        if (is_aggregate(left.type))
            p.charge_aggregate(left.type, left.location);
        return {compare(p, left, right, op == TokenKind::equal_equal)};
    case TokenKind::caret_caret: return {b.ixor(left.value(), right.value())};
    case TokenKind::greater:
    case TokenKind::less_equal: return {b.alu(opcode_of(op, left.type), right.value(), left.value())};
    default: break;
    }
    if (is_matrix_product(op, left.type, right.type))
        return multiply(b, left, right);
    std::array<Value, 4> result;
    for (unsigned i = 0; i < type->columns; ++i)
        result[i] = b.alu(opcode_of(op, left.type), left.columns[left.type->is_matrix() ? i : 0],
                          right.columns[right.type->is_matrix() ? i : 0]);
    return result;
}

} // namespace

bool converts_implicitly(const Parser& p, const Type* from, const Type* to) {
    return from == to || (from->is_integer() && to == nir::vector_type(BaseType::float32, from->rows) &&
                          p.language.has(feature::implicit_conversions));
}

bool convert_implicitly(Parser& p, Expr& e, const Type* to) {
    if (e.type == to)
        return true;
    if (!converts_implicitly(p, e.type, to))
        return false;
    if (p.evaluates(e.constant, e.precision))
        e.columns[0] = convert_scalars(p.builder, e.value(), e.type->base, to->base);
    e.type = to;
    return true;
}

void balance(Parser& p, Expr& left, Expr& right) {
    Expr& other = left.type->base == BaseType::float32 ? right : left;
    if (other.type->is_integer() && (&other == &right || right.type->base == BaseType::float32))
        convert_implicitly(p, other, nir::vector_type(BaseType::float32, other.type->rows));
}

void check_copyable(const Parser& p, const Expr& e, TokenKind op) {
    if (e.type->is_basic())
        return;
    if (e.type->has_opaque)
        p.fail(e.location, "'{}' cannot take a value of type {}", op, e.type);
    if (p.language.es ? p.contents(e.type).has(Content::array) : e.type->is_array())
        p.require(feature::array_values, e.location, "operations on whole arrays");
}

void apply_unary(Parser& p, const Token& op, Expr& operand) {
    const Type* type = operand.type;
    Op opcode = Op::inot;
    bool fits = type == bool_type();
    if (op.kind == TokenKind::tilde) {
        p.require(feature::integer_operators, op.location, "bitwise operators");
        fits = type->is_integer();
    } else if (op.kind != TokenKind::bang) {
        opcode = type->is_integer() ? Op::ineg : Op::fneg;
        fits = is_numeric(type);
    }
    if (!fits)
        p.fail(op.location, "unary '{}' cannot take a value of type {}", op.kind, type);
    operand.location = op.location;
    operand.root = nullptr;
    if (op.kind != TokenKind::plus && p.evaluates(operand.constant, operand.precision))
        for (unsigned i = 0; i < type->columns; ++i)
            operand.columns[i] = p.builder.alu(opcode, operand.columns[i]);
}

void apply_binary(Parser& p, TokenKind op, Location at, Expr& left, Expr& right) {
    const bool is_shift = op == TokenKind::shift_left || op == TokenKind::shift_right;
    if (opcodes_of(op)[0] == Op::nop)
        p.require(feature::integer_operators, at, "remainder and bitwise operators");
    else if (left.type->base != right.type->base)
        balance(p, left, right);
    const Type* type = binary_type(op, left.type, right.type);
    if (!type)
        p.fail(at, "'{}' cannot take values of types {} and {}", op, left.type, right.type);
    check_copyable(p, left, op);

    const nir::Precision precision = is_shift ? left.precision : std::max(left.precision, right.precision);
    const bool constant = left.constant && right.constant;
    if (p.evaluates(constant, precision))
        left.columns = emit_binary(p, op, left, right, type);
    left.type = type;
    left.form = Expr::Form::value;
    left.precision = type->base == BaseType::boolean ? nir::Precision::none : precision;
    left.constant = constant;
    left.root = nullptr;
}

} // namespace tepui::glsl
