#include "panfrost/midgard/regroup.hpp"

#include <algorithm>

namespace tepui::mali::compiler {
namespace {

using nir::Op;
using nir::Value;

bool is_scalar(Value value) {
    const unsigned lanes = value.lane_mask();
    return (lanes & (lanes - 1)) == 0;
}

} // namespace

uint32_t Regrouper::depth(Value value) {
    const nir::Function& function = b.function();
    while (depths_.size() <= value.id()) {
        const nir::Instr& instr = function[depths_.size()];
        const bool is_pure =
            (nir::is_alu(instr.op) && !nir::has_trait(instr.op, nir::op_derivative)) || instr.op == Op::vec;
        const bool is_given = instr.op == Op::constant || (instr.op == Op::load_uniform && !instr.src[0]);
        uint32_t deepest = 0;
        for (const Value source : instr.op == Op::phi ? std::span<const Value>() : function.sources(instr))
            deepest = std::max(deepest, source && source.id() < depths_.size() ? depths_[source.id()] : 0);
        const bool is_free =
            is_given || (is_pure && (deepest == 0 || instr.op == Op::fneg || instr.op == Op::fabs));
        depths_.push_back(deepest + !is_free);
    }
    return depths_[value.id()];
}

std::optional<std::array<Value, 2>> Regrouper::operands(Op op, Value value) const {
    const nir::Instr& instr = b.def(value);
    if (instr.op != op)
        return {};
    return {{instr.src[0].through(value), instr.src[1] ? instr.src[1].through(value) : Value()}};
}

bool Regrouper::add_terms(Product& product, Value sum, unsigned depth) {
    if (is_known_ahead(sum))
        return !std::exchange(product.addend, sum);
    if (const auto terms = operands(Op::fadd, sum))
        return depth < 4 && add_terms(product, (*terms)[0], depth + 1) &&
               add_terms(product, (*terms)[1], depth + 1);
    auto factors = operands(Op::fmul, sum);
    if (!factors || product.count == 4)
        return false;
    auto& [column, factor] = *factors;
    if (!is_known_ahead(column))
        std::swap(column, factor);
    product.columns[product.count] = column;
    product.factors[product.count++] = factor[0];
    return is_known_ahead(column) && is_scalar(factor);
}

// The terms go in the order of their factors, however the sum was written.
std::optional<Regrouper::Product> Regrouper::as_product(Value sum) {
    Product product;
    if (!add_terms(product, sum, 0) || product.count < 2)
        return {};
    for (unsigned next = 1; next < product.count; ++next) {
        for (unsigned place = next;
             place > 0 && product.factors[place].lane(0) < product.factors[place - 1].lane(0); --place) {
            std::swap(product.factors[place], product.factors[place - 1]);
            std::swap(product.columns[place], product.columns[place - 1]);
        }
    }
    return product;
}

Regrouper::Product Regrouper::without_addend(Product product) {
    product.factors[product.count] = b.imm_float(1);
    product.columns[product.count++] = std::exchange(product.addend, {});
    return product;
}

// Each bundle can then multiply and add. What uniforms do to a factor, they do to its column instead.
Value Regrouper::addend_first(const Product& product) {
    b.flags &= ~nir::flag_relaxed; // the terms may now cancel
    std::array<Value, 4> terms;
    Value sum = product.addend;
    for (unsigned term = 0; term < product.count; ++term) {
        Value column = product.columns[term];
        const auto [base, scale, offset] = as_affine(product.factors[term]);
        if (base != product.factors[term]) {
            sum = b.fadd(sum, b.fmul(column, offset));
            column = b.fmul(column, scale);
        }
        terms[term] = b.fmul(column, base);
    }
    for (const Value term : std::span(terms).first(product.count))
        sum = b.fadd(sum, term);
    return sum;
}

Value Regrouper::row(const Product& product, unsigned index) {
    std::array<Value, 4> parts;
    for (unsigned term = 0; term < product.count; ++term)
        parts[term] = b.channel(product.columns[term], index);
    return b.vec(std::span(parts).first(product.count));
}

Value Regrouper::reassociate(Op op, Value inner, Value outer) {
    const auto both = operands(op, inner);
    if (!both || is_known_ahead(inner))
        return {};
    if (auto product = op == Op::fadd && is_known_ahead(outer) ? as_product(inner) : std::nullopt) {
        product->addend = product->addend ? b.fadd(product->addend, outer) : outer;
        return addend_first(*product);
    }
    auto [early, late] = *both;
    if (depth(early) > depth(late))
        std::swap(early, late);
    const bool is_known = is_known_ahead(early) && is_known_ahead(outer);
    const bool narrows = is_scalar(early) && is_scalar(outer), widens = is_scalar(inner) && !is_scalar(outer);
    const bool is_sooner = std::max(depth(early), depth(outer)) + 2 <= depth(late);
    if (!is_known && (!is_sooner || widens))
        return {};
    const Value first = narrows ? b.alu(op, early[0], outer[0]) : b.alu(op, early, outer);
    return b.alu(op, late, first);
}

Value Regrouper::scale_after_dot(Value scaled, Value other) {
    const auto both = operands(Op::fmul, scaled);
    for (unsigned side = 0; both && side < 2 && !is_known_ahead(scaled); ++side) {
        if (is_scalar((*both)[side]))
            return b.fmul(b.fdot((*both)[1 - side], other), (*both)[side][0]);
    }
    return {};
}

// A third term of zero would turn infinity into NaN, so the first is halved and repeated.
Value Regrouper::scaled_fraction(Value x, Value scale) {
    if (is_known_ahead(x))
        return {};
    b.flags &= ~nir::flag_relaxed;
    const Value half = b.fmul(scale, b.imm_float(0.5F));
    return b.fdot(b.swizzle(b.vec({x, b.ffloor(x)}), {0, 0, 1}), b.vec({half, half, b.fneg(scale)}));
}

Regrouper::Affine Regrouper::as_affine(Value lane) {
    Affine affine{lane, b.imm_float(1), b.imm_float(0)};
    const auto peel = [&](Op op, Value& coefficient) {
        const auto both = operands(op, affine.base);
        for (unsigned side = 0; both && side < 2 && !b.def(affine.base).exact(); ++side) {
            if (is_known_ahead((*both)[side])) {
                coefficient = (*both)[side];
                affine.base = (*both)[1 - side];
                return;
            }
        }
    };
    peel(Op::fadd, affine.offset);
    peel(Op::fmul, affine.scale);
    if (const auto negated = operands(Op::fneg, affine.base)) {
        affine.base = (*negated)[0];
        affine.scale = b.fneg(affine.scale);
    }
    return affine;
}

Value Regrouper::as_one_operation(std::span<const Value> lanes) {
    std::array<Value, 4> bases, scales, offsets;
    bool has_several_sums = false;
    for (size_t index = 0; index < lanes.size(); ++index) {
        if (is_known_ahead(lanes[index]) || b.def(lanes[index]).op != Op::fadd)
            return {};
        const Affine affine = as_affine(lanes[index]);
        bases[index] = affine.base;
        scales[index] = affine.scale;
        offsets[index] = affine.offset;
        if (affine.base.id() != bases[0].id())
            return {};
        has_several_sums |= lanes[index].id() != lanes[0].id();
    }
    const auto joined = [&](const std::array<Value, 4>& parts) {
        return b.vec(std::span(parts).first(lanes.size()));
    };
    return has_several_sums ? b.fadd(b.fmul(joined(bases), joined(scales)), joined(offsets)) : Value();
}

Value Regrouper::as_pair(Value first, Value second) {
    const auto a = operands(Op::fmul, first), c = operands(Op::fmul, second);
    for (unsigned side = 0; a && c && first.components() == 1 && side < 2; ++side) {
        if ((*a)[side] == (*c)[side] && is_known_ahead((*a)[1 - side]) && is_known_ahead((*c)[1 - side]))
            return b.fmul((*a)[side], b.vec({(*a)[1 - side], (*c)[1 - side]}));
    }
    return {};
}

Value Regrouper::as_dots(Value sum, unsigned lanes_read) {
    const std::optional<Product> product = lanes_read != 15 ? as_product(sum) : std::nullopt;
    if (!product || std::popcount(lanes_read) + bool(product->addend) >= int(product->count) ||
        product->count < 3 || product->factors[0].id() != product->factors[2].id())
        return sum;
    std::array<Value, 4> dots;
    for (unsigned index = 0; index < sum.components(); ++index)
        dots[index] = lanes_read >> index & 1 ? b.fdot(row(*product, index), vector(*product)) : b.undef(1);
    const Value result = b.vec(std::span(dots).first(sum.components()));
    return product->addend ? b.fadd(result, product->addend) : result;
}

} // namespace tepui::mali::compiler
