// Arithmetic on 16-bit floats, two components to an instruction where the hardware has packed forms.
//
// Such a value is one half of a register, and the other half may hold anything. A constant keeps the bits of
// the 32-bit float that it equals, so that signs and inline constants work as they do for those.
#pragma once

#include "amd/compiler/select/arithmetic.hpp"

namespace tepui::amd::compiler {

class Halves {
public:
    using Pair = std::array<Value, 2>; // a lone component comes twice

    explicit Halves(Arithmetic& builder) : b_(builder) {}

    Value narrow(Value single);
    Value widen(Value half);
    // Any operation that works component by component on floats. Booleans stay as they are.
    Pair alu(nir::Op op, Pair a, Pair b = {}, Pair c = {});
    Value dot(const Components& a, const Components& b, unsigned count);
    // One register with both, in order.
    Value pack(Pair pair);
    // Likewise, of 32-bit floats.
    Value pack_narrowed(Value low, Value high);

private:
    Pair packed(Op op, std::initializer_list<Pair> sources, InstrFlags flags = {});
    Pair source_of(const Instr& instr, unsigned index, Pair view) const;
    const Instr* packed_def(Pair pair) const;
    Pair plus(Pair a, Pair b);
    Pair times(Pair a, Pair b);
    Pair saturate(Pair a);
    Pair each(nir::Op op, Op opcode, Pair a);
    Pair choose(Pair conditions, Pair if_true, Pair if_false);

    Arithmetic& b_;
};

} // namespace tepui::amd::compiler
