// The builder and replay: what they simplify, and that random control flow keeps its meaning through them.
#include "compiler/nir/interpret.hpp"
#include "compiler/nir/replay.hpp"
#include "compiler/nir/validate.hpp"
#include "nir/parsed.hpp"
#include "nir/random_program.hpp"

#include <gtest/gtest.h>

namespace tepui::nir {
namespace {

struct Simplification {
    const char* what;
    const char* before;
    const char* after;
};

// Each body may use %v, four floats, and %c, a condition.
constexpr const char* prologue = "%v:32x4 = load_input slot=32\n%c = load_system_value value=front_facing\n";

constexpr std::array simplifications = std::to_array<Simplification>({
    {"constants fold", "%a = fmul (2.0, 3.0), (4.0, 0.5)\nstore_output %a.yx", "store_output (1.5, 8.0)"},
    {"equal values are shared, in either order",
     "%a = fadd %v.x, %v.y\n%b = fadd %v.y, %v.x\n%s = fmul %a, %b\nstore_output %s",
     "%a = fadd %v.x, %v.y\n%s = fmul %a, %a\nstore_output %s"},
    {"a vec of one source is a swizzle", "%a = vec %v.w, %v.x, undef\nstore_output %a",
     "store_output %v.wxx"},
    {"swizzles see through a vec", "%a = vec %v.w, 1.0, %v.y\nstore_output %a.zx", "store_output %v.yw"},
    {"rules match through swizzles", "%a = fneg %v.wzy\n%b = fneg %a.zx\nstore_output %b",
     "store_output %v.yw"},
    {"an inexact rule applies", "%a = fmul %v.x, 0.0\nstore_output %a", "store_output 0.0"},
    {"but not to an exact instruction", "%a = fmul %v.x, 0.0 exact\nstore_output %a",
     "%a = fmul %v.x, 0.0 exact\nstore_output %a"},
    {"nor through one", "%a = frcp %v.x exact\n%b = frcp %a\nstore_output %b",
     "%a = frcp %v.x exact\n%b = frcp %a\nstore_output %b"},
    {"a known branch leaves its arm", "if false {\nstore_output 1\n} else {\nstore_output 2\n}",
     "store_output 2"},
    {"an empty if selects", "if %c {\n}\n%p = phi %v.x, 1.0\nstore_output %p",
     "%p = bcsel %c, %v.x, 1.0\nstore_output %p"},
    {"a phi of flags is the condition",
     "if %c {\nstore_output 1\n}\n%f:1 = phi false, true\n%p = phi 1, 2\ndiscard %f\nstore_output %p",
     "if %c {\nstore_output 1\n}\n%p = phi 1, 2\n%f = inot %c\ndiscard %f\nstore_output %p"},
    {"an arm's values are not reused after it",
     "if %c {\n%a = fsin %v.x\nstore_output %a\n}\n%b = fsin %v.x\nstore_output %b slot=1",
     "if %c {\n%a = fsin %v.x\nstore_output %a\n}\n%b = fsin %v.x\nstore_output %b slot=1"},
    {"the arm that goes on is lifted out", "if %c {\nstore_output 1\n} else {\nreturn\n}",
     "%n = inot %c\nif %n {\nreturn\n}\nstore_output 1"},
    {"a loop that always breaks goes", "loop {\n%a = fsin %v.x\nbreak\n}\n%p = phi %a\nstore_output %p",
     "%a = fsin %v.x\nstore_output %a"},
    {"a loop without effect goes",
     "loop {\n%i = phi 0, %n\n%n = iadd %i, 1\nif %c {\nbreak\n}\n}\nstore_output %v", "store_output %v"},
    {"a phi that never changes goes", "loop {\n%i = phi %v.x, %i\nstore_output %i\nif %c {\nbreak\n}\n}",
     "loop {\nstore_output %v.x\nif %c {\nbreak\n}\n}"},
    {"a constant offset joins the base", "%a = load_ubo 8 base=16\nstore_output %a",
     "%a = load_ubo base=24\nstore_output %a"},
    {"storage buffers are read each time",
     "%a = load_ssbo\nstore_ssbo _, 1\n%b = load_ssbo\n%s = vec %a, %b\nstore_output %s",
     "%a = load_ssbo\nstore_ssbo _, 1\n%b = load_ssbo\n%s = vec %a, %b\nstore_output %s"},
});

TEST(Builder, Simplifies) {
    for (const Simplification& test : simplifications) {
        const auto shader = parsed(in_main(std::string(prologue) + test.before));
        const auto expected = parsed(in_main(std::string(prologue) + test.after));
        rewrite(*shader, shader->main());
        compact(expected->main());
        EXPECT_EQ(print(*shader), print(*expected)) << test.what;
    }
}

TEST(Builder, ReadsConstantVariables) {
    const auto shader =
        parsed(in_main("%t = deref_var $table\n%e = deref_array %t, 1\n%x = load_deref %e\nstore_output %x",
                       "shader fragment\nvar constant ivec2[2] $table = (1, 2, 3, 4)"));
    rewrite(*shader, shader->main());
    EXPECT_EQ(print(*shader, shader->main()), "store_output (3, 4)\n");
}

struct Peel : Replay {
    using Replay::Replay;
    void loop(Id id) override { unroll(id, b.size() < 500 ? 1 + id % 2 : 0, true); }
};

void expect_same_meaning(const RandomProgram& program, const Shader& shader) {
    ASSERT_EQ(validate(shader), "") << print(shader);
    for (const Constant input : {Constant{1, 2, 3, 7}, Constant{3, 3, 0, 6}, Constant{6, 1, 11, 2}}) {
        Machine machine;
        machine.inputs[0][attrib_generic0] = input;
        ASSERT_EQ(interpret(shader, machine), "") << print(shader);
        ASSERT_EQ(machine.outputs[varying_generic0], program.run(input)) << print(shader);
    }
}

TEST(Builder, RandomControlFlowKeepsItsMeaning) {
    for (uint32_t seed = 0; seed < 1500 && !HasFailure(); ++seed) {
        SCOPED_TRACE(seed);
        const RandomProgram program(seed);
        const auto shader = program.build();
        expect_same_meaning(program, *shader);
        rewrite<Peel>(*shader, shader->main());
        expect_same_meaning(program, *shader);

        Builder b(*shader);
        Replay(b, shader->main()).run_inlined({});
        b.finish(shader->main());
        expect_same_meaning(program, *shader);
    }
}

TEST(Interpreter, InvocationsMeetAtBarriers) {
    const auto shader = parsed(in_main(R"(
        %i = load_system_value value=local_invocation_index
        %at = imul %i, 4
        store_shared %at, %i
        barrier control
        %mirror = isub 12, %at
        %seen = load_shared %mirror
        store_ssbo %at, %seen
        %old = atomic_ssbo _, %seen base=16)",
                                       "shader compute size_x=4 shared_bytes=16"));
    Machine machine;
    machine.storage_buffers = {std::vector<uint32_t>(5)};
    EXPECT_EQ(interpret(*shader, machine), "");
    EXPECT_EQ(machine.storage_buffers[0], (std::vector<uint32_t>{3, 2, 1, 0, 6}));
}

TEST(Interpreter, FollowsLayoutsAndGivesUpOnEndlessLoops) {
    const auto shader = parsed(in_main(R"(
        %block = deref_var $data
        %matrix = deref_member %block index=1
        %column = deref_array %matrix, 1
        %value = load_deref %column
        store_output %value
        loop {
        })",
                                       "shader fragment\nblock @Data {\nfloat a\nmat2 m "
                                       "order=row_major\n}\nvar uniform_buffer @Data $data slot=0"));
    Machine machine;
    machine.uniform_buffers = {{0, 1, 2, 3, 4, 5, 6, 7, 8, 9}};
    machine.steps_left = 100;
    EXPECT_EQ(interpret(*shader, machine), "too many steps");
    EXPECT_EQ(machine.outputs[0], (Constant{5, 9}));
}

} // namespace
} // namespace tepui::nir
