#include "fixture.hpp"

#include <random>

namespace tepui::mali::sim {
namespace {

TEST(MidgardEncoding, WhateverDecodesEncodesToTheSameWords) {
    std::mt19937 random(1);
    unsigned valid = 0;
    for (int round = 0; round < 40000; ++round) {
        std::vector<Quadword> code(4);
        for (Quadword& quadword : code) {
            for (uint32_t& word : quadword)
                // NOLINTNEXTLINE(misc-redundant-expression): each call draws afresh
                word = random() % 3 == 0 ? 0 : random() & random();
        }
        code[0][0] = (code[0][0] & 0x0eaa00f0) | random() % 16;
        code.resize(quadwords_of(code[0][0] % 16));
        Bundle bundle;
        if (decode(code, bundle))
            continue;
        std::vector<Quadword> again;
        encode(bundle, again);
        ASSERT_EQ(again, code) << disassemble(bundle);
        valid += bundle.is_alu();
    }
    EXPECT_GT(valid, 500U);
}

TEST(MidgardEncoding, TheDisassemblerNamesEveryField) {
    Alu sum = binary(AluOp::fadd, 2, 23, reg::constants, 0x0f);
    sum.sources[0] = {23, 0xe1, Expand::widen_high, modifier::negate};
    sum.modifier = modifier::clamp_unit;
    Alu less = binary(AluOp::ilt, reg::condition, 3, 0, 0xc0);
    less.immediate = 300;
    Bundle bundle = with_branch(alu({{vadd, sum}, {smul, less}}, reals(1.5F, -2, 0, 0)),
                                {.condition = Branch::if_false, .target_tag = 5, .offset = -7});
    bundle.tag = tag::alu + 2;
    std::vector<Quadword> code;
    encode(bundle, code);
    EXPECT_EQ(disassemble(code), "0: tag 10, next 0\n"
                                 "vadd fadd.32 r2.xy.unit, r23.fe.neg.widen, <1.5 -2>\n"
                                 "smul ilt.32 r31.w, r3.w, #0x12c\n"
                                 "branch.false -7, tag 5\n");
}

} // namespace
} // namespace tepui::mali::sim
