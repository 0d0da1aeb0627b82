// NIR's ALU operations on single components. Constants fold, and a result stays in SGPRs where the scalar ALU
// can compute it. A boolean is a lane mask, in which the bits of inactive lanes mean nothing.
#pragma once

#include "amd/compiler/select/builder.hpp"
#include "compiler/nir/opcodes.hpp"

namespace tepui::amd::compiler {

using Components = std::array<Value, 4>;

class Arithmetic : public Builder {
public:
    using Builder::Builder;

    // Any operation that works component by component on 32 bits.
    Value alu(nir::Op op, Value a, Value b = {}, Value c = {}, Value d = {});
    // One whose sources are all booleans.
    Value logic(nir::Op op, Value a, Value b = {}, Value c = {});
    // One that mixes the `count` components of its sources, or makes several of one.
    Components horizontal(nir::Op op, const Components& a, const Components& b, unsigned count);

    Value choose(Value condition, Value if_true, Value if_false);
    Value plus(Value a, Value b); // of floats, like the next
    Value times(Value a, Value b);
    Value offset(Value a, Value b) { return alu(nir::Op::iadd, a, b); }
    Value scale(Value a, uint32_t factor) { return alu(nir::Op::imul, a, Value::constant(factor)); }
    Value field(Value word, unsigned offset, unsigned bits, bool is_signed = false);

private:
    Value float_alu(nir::Op op, Value a, Value b, Value c);
    Value integer_alu(nir::Op op, Value a, Value b, Value c, Value d);
    Value either(Op on_sgprs, Op on_vgprs, Value a, Value b = {});
    Value shift(Op on_sgprs, Op on_vgprs, Value a, Value count);
    Value compare(Op on_sgprs, Op on_vgprs, Value a, Value b);
    Value extract(Value word, Value offset, Value bits, bool is_signed);
    Value insert(Value base, Value inserted, Value offset, Value bits);
    Value highest_bit(Value leading);
    Value mix(Value a, Value b, Value t);
    Value derivative(Value value, unsigned from, unsigned to);
    Value conjunction(Value a, Value b);
    Value pack_normalized(const Components& values, unsigned bits, bool is_signed);
    Value unpack_normalized(Value word, unsigned index, unsigned bits, bool is_signed);

    // division.cpp
    Value divide(nir::Op op, Value a, Value b);
    Value divide_by_constant(Value a, uint32_t divisor, bool a_is_small);
    Value divide_unsigned(Value a, Value b, bool remainder, bool a_is_small);
};

} // namespace tepui::amd::compiler
