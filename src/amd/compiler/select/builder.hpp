// Appends instructions to a program's last block. It reuses equal values, and copies the sources that an
// instruction cannot read as they are.
#pragma once

#include "amd/compiler/ir.hpp"

namespace tepui::amd::compiler {

// A scalar operation whose SCC tells a uniform condition.
struct Test {
    Op op;
    Value a, b;
    bool inverted = false;
};

class Builder {
public:
    Builder(Program& target, size_t expected_size);

    Program& program;
    bool exact = false; // given to new vector instructions

    Value new_mask() { return program.new_temp(scalar, program.wide_masks()); }
    const Instr* def_of(Value value) const {
        return value.is_temp() ? program.temps[value.bits].def : nullptr;
    }

    // As it is: not numbered, and with no change to its sources.
    Instr& add(const Instr& header, std::span<const Value> defs, std::span<const Value> srcs);
    Instr& add(const Instr& header, std::initializer_list<Value> defs = {},
               std::initializer_list<Value> srcs = {}) {
        return add(header, std::span(defs.begin(), defs.size()), std::span(srcs.begin(), srcs.size()));
    }

    // These take as many sources as the opcode has.
    Value valu(Op op, Value a, Value b = {}, Value c = {});
    Value valu(const Instr& header, std::array<Value, 3> sources);
    Value salu(Op op, Value a, Value b = {});
    Value saturate(Value value);
    Value select(const Test& test, Value if_true, Value if_false, bool is_mask = false);
    // `op` is the form for 32 lanes.
    Value mask_alu(Op op, Value a, Value b = {});
    void set_mask(Reg target, Op op, Value a, Value b = {});

    Value plain(Value value);       // without float modifiers
    Value plain_mask(Value mask);   // not inverted
    Value in_vgpr(Value value);     // plain too
    Value in_own_vgpr(Value value); // a copy that nothing else uses
    Value in_sgpr(Value uniform);   // or a constant, or a table's word
    Test test_of(Value uniform_mask) const;

    // Values made in a scope are not reused after it.
    void open_scope();
    void close_scope();

private:
    struct Numbered {
        Instr* instr = nullptr;
        uint32_t hash = 0;
        uint32_t scope = 0;
    };

    Value number(const Instr& header, Bank bank, bool wide, std::span<const Value> srcs);
    void grow_numbers();
    void keep_one_literal(Value& a, Value b);

    std::vector<Numbered> numbers_;
    size_t numbered_ = 0;
    std::vector<bool> scope_is_open_{true};
    std::vector<uint32_t> scopes_{0};
};

} // namespace tepui::amd::compiler
