// Shaders at and past the optimiser's limits, on a thread with the smallest stack that we promise to work on.
#include "../small_stack.hpp"
#include "compiler/nir/builder.hpp"
#include "compiler/nir/passes/schedule.hpp"
#include "compiler/nir/text.hpp"
#include "compiler/nir/validate.hpp"

#include <gtest/gtest.h>

namespace tepui::nir {
namespace {

// What optimize() says, or else what the validator says of the lowered shader.
std::string compile_on_small_stack(Shader& shader) {
    std::string error;
    on_small_stack([&] {
        error = optimize(shader);
        if (error.empty()) {
            lower(shader);
            error = validate(shader);
        }
    });
    return error;
}

Value count_in_buffer(Builder& b) {
    return b.memory(Op::atomic_ssbo, 1, {}, {}, b.imm_uint(1));
}

// Each function calls the next `fan_out` times.
std::string compile_call_tree(unsigned depth, unsigned fan_out) {
    Shader shader(Stage::vertex);
    for (unsigned i = 0; i <= depth; ++i)
        shader.add_function("f");
    Builder b(shader);
    for (unsigned i = 0; i <= depth; ++i) {
        count_in_buffer(b);
        for (unsigned call = 0; call < fan_out && i < depth; ++call)
            b.call(i + 1, {});
        b.finish(shader.functions[i]);
    }
    return compile_on_small_stack(shader);
}

// Each has a counted exit and an unknown one.
void build_loops(Builder& b, unsigned depth, uint32_t count, Unroll hint) {
    const Local i = b.local(1);
    b.set(i, b.imm_uint(0));
    const Label loop = b.begin_loop(hint);
    b.begin_if(b.uge(b.get(i), b.imm_uint(count)));
    b.break_to(loop);
    b.end_if();
    if (depth > 1)
        build_loops(b, depth - 1, count, hint);
    b.begin_if(b.ieq(count_in_buffer(b), b.imm_uint(0)));
    b.break_to(loop);
    b.end_if();
    b.set(i, b.iadd(b.get(i), b.imm_uint(1)));
    b.end_loop();
}

struct Compiled {
    std::string error;
    Id size;
    ptrdiff_t loops;
};

Compiled compile_loops(unsigned depth, uint32_t count, Unroll hint) {
    Shader shader(Stage::vertex);
    shader.add_function("main");
    Builder b(shader);
    build_loops(b, depth, count, hint);
    b.finish(shader.main());
    const std::string error = compile_on_small_stack(shader);
    const std::vector<Instr>& body = shader.main().body;
    return {error, shader.main().size(),
            std::count_if(body.begin(), body.end(), [](const Instr& i) { return i.op == Op::loop_begin; })};
}

void expect_names_limit(const std::string& error, uint32_t limit) {
    EXPECT_NE(error.find("limit of " + std::to_string(limit)), std::string::npos) << error;
}

TEST(Limits, CallsMayNestToTheLimit) {
    EXPECT_EQ(compile_call_tree(max_expanded_depth, 1), "");
    expect_names_limit(compile_call_tree(max_expanded_depth + 1, 1), max_expanded_depth);
    expect_names_limit(compile_call_tree(20'000, 1), max_expanded_depth);
}

TEST(Limits, ExponentialInliningIsRefused) {
    EXPECT_EQ(compile_call_tree(10, 2), "");
    expect_names_limit(compile_call_tree(100, 2), max_expanded_instrs);
}

TEST(Limits, ForcedUnrollingGoesPastTheUsualSizeButNotTheLimit) {
    EXPECT_EQ(compile_loops(1, 1000, Unroll::automatic).loops, 1);
    EXPECT_EQ(compile_loops(1, 1000, Unroll::always).loops, 0);
    expect_names_limit(compile_loops(1, 2'000'000'000, Unroll::always).error, max_expanded_instrs);
    expect_names_limit(compile_loops(8, 16, Unroll::always).error, max_expanded_instrs);
}

TEST(Limits, OutputsCountOnceForEachVertex) {
    Shader shader(Stage::geometry);
    shader.add_function("main");
    const Type* type = shader.types.array(vector_type(BaseType::uint32), 30);
    const uint32_t output = shader.add_variable({.type = type, .mode = Mode::output});
    Builder b(shader);
    b.store(b.deref_array(b.deref_var(output), b.imm_uint(0)), b.imm_uint(1));
    for (unsigned i = 0; i < max_expanded_instrs / 30; ++i)
        b.emit(Instr(Op::emit_vertex));
    b.finish(shader.main());
    expect_names_limit(compile_on_small_stack(shader), max_expanded_instrs);
}

// Left as a loop, each iteration would choose among all of them.
TEST(Limits, AWalkThroughEveryInputIsUnrolled) {
    std::string error;
    const std::unique_ptr<Shader> shader = parse(R"(shader fragment
var input int[128] $values interpolation=flat
function @main {
    loop {
        %i = phi 0, %next
        %done = ige %i, 128
        if %done {
            break
        }
        %all = deref_var $values
        %element = deref_array %all, %i
        %value = load_deref %element
        store_output %value slot=0
        %next = iadd %i, 1
    }
})",
                                                 error);
    ASSERT_TRUE(shader) << error;
    ASSERT_EQ(optimize(*shader), "");
    EXPECT_EQ(std::ranges::count(shader->main().body, Op::loop_begin, &Instr::op), 0);
}

TEST(Limits, NestedLoopsDoNotUnrollExponentially) {
    const Compiled compiled = compile_loops(max_expanded_depth - 1, 2, Unroll::automatic);
    EXPECT_EQ(compiled.error, "");
    EXPECT_LT(compiled.size, 10'000U);
}

} // namespace
} // namespace tepui::nir
