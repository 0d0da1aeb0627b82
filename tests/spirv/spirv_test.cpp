// Translations must pass SPIRV-Tools' validator for Vulkan 1.3, and hold what the driver relies on.
#include "compiler/nir/builder.hpp"
#include "compiler/nir/validate.hpp"
#include "compiler/spirv/spirv.hpp"
#include "nir/parsed.hpp"
#include "nir/random_program.hpp"

#include <gtest/gtest.h>
#include <spirv-tools/libspirv.hpp>

namespace tepui::spirv {
namespace {

// The disassembly of a translation, which is validated.
std::string checked(const nir::Shader& shader, const Options& options = {}) {
    EXPECT_EQ(obstacle(shader), "");
    const std::vector<uint32_t> words = translate(shader, options);
    std::string messages;
    spvtools::SpirvTools tools(SPV_ENV_VULKAN_1_3);
    tools.SetMessageConsumer([&](auto, auto, auto, const char* message) { messages += message; });
    std::string text;
    tools.Disassemble(words, &text, SPV_BINARY_TO_TEXT_OPTION_FRIENDLY_NAMES);
    EXPECT_TRUE(tools.Validate(words)) << messages << "\n" << print(shader) << text;
    return text;
}

size_t occurrences(std::string_view text, std::string_view part) {
    size_t count = 0;
    for (size_t at = text.find(part); at != std::string_view::npos; at = text.find(part, at + 1))
        ++count;
    return count;
}

struct Translation {
    const char* header;
    const char* body;
    Options options;
    std::vector<std::pair<const char*, size_t>> counts; // of pieces of the disassembly
};

std::vector<Translation> interface_translations() {
    return {
        {"shader vertex\ninput slot=3 type=int\noutput slot=0 invariant",
         "%a:32x4 = load_input slot=3\n%p = i2f %a exact\n%q = fmul %p, %p exact\nstore_output %q",
         {.feeds_rasterizer = true},
         {{"Location 3", 1}, {"BuiltIn PointSize", 1}, {"Invariant", 1}, {"NoContraction", 2}}},
        {"shader vertex",
         "%i = load_system_value value=instance_id\nstore_output %i slot=1",
         {.feeds_rasterizer = true},
         {{"BuiltIn PointSize", 1}, {"BuiltIn BaseInstance", 1}, {"OpStore", 1}}},
        {"shader vertex clip_distances=6 xfb_stride1=24\nxfb slot=32 component=1 count=2 buffer=1\nxfb "
         "count=4 buffer=1 offset=8",
         "store_output (1.0, 2.0, 3.0, 4.0)\nstore_output (1.0, 2.0, 3.0) slot=32\nstore_output 1.0 "
         "slot=2\nstore_output 1.0 slot=3 component=1",
         {.feeds_rasterizer = true},
         {{"XfbStride 24", 3}, {"Offset 4", 1}, {"Component", 2}, {"BuiltIn ClipDistance", 1}}},
        {"shader geometry input=triangles output=points max_vertices=2",
         "%i = load_system_value value=primitive_id\n%p:32x4 = load_input %i\n%v = load_input 1 "
         "slot=33\nstore_output %p\n"
         "store_output %v slot=32\nstore_output %i slot=4\nemit_vertex\nemit_vertex\nend_primitive",
         {.feeds_rasterizer = true},
         {{"UMin", 1}, {"OpStore", 5}, {"OutputPoints", 1}}},
        {"shader fragment broadcast_color",
         "%c = load_system_value value=frag_coord\n%d = fsin %c relaxed\nstore_output %d",
         {.broadcast_colors = 3, .relaxed_precision = true},
         {{"Location", 3}, {"OpStore", 3}, {"RelaxedPrecision", 1}}},
        {"shader fragment early_tests\ninput slot=32 type=uint\ninput slot=33 sampling=centroid",
         "%a = load_input slot=32\n%b:32x2 = load_input slot=33\n%m = load_system_value "
         "value=sample_mask_in\n"
         "%h = load_system_value value=helper_invocation\ndiscard %h\nstore_output %b\nstore_output %a "
         "slot=8\n"
         "store_output %b.x slot=9\nstore_output %m slot=10",
         {},
         {{"Index 1", 1}, {"Centroid", 1}, {"DepthReplacing", 1}, {"OpKill", 1}}},
    };
}

std::vector<Translation> resource_translations() {
    return {
        {"shader fragment uniform_bytes=64",
         "%a:32x2 = load_uniform base=8\n%b:32x4 = load_uniform %a.x align_log2=4\nstore_output %b",
         {.push_constants = true},
         {{"DescriptorSet", 0}, {"UMin", 1}}},
        {"shader fragment uniform_bytes=16",
         "%a = load_uniform\n%b:32x3 = load_ubo %a slot=2 base=12\nstore_output %b",
         {.uniform_buffer_base = 5},
         {{"DescriptorSet 0", 1}, {"Binding 7", 1}}},
        {"shader compute size_x=8 shared_bytes=32",
         "%n = ssbo_size slot=1\n%v:32x2 = load_ssbo %n slot=1 access=1\nstore_shared %n, %v\nbarrier "
         "control memory=2 workgroup\n"
         "barrier memory=7\n%o = atomic_shared _, 1, 2 op=compare_exchange base=64\n%p = atomic_ssbo %o, 1 "
         "op=imin",
         {.storage_buffer_base = 4},
         {{"Binding 5", 1}, {"NonWritable", 1}, {"Coherent", 1}, {"UMin", 2}}},
        {"shader fragment",
         "%a = tex _, (0.0, 0.0) dx=-1\n%b = tex_bias _, %a.xyz, %a.w, 1.0 slot=1 dim=cube shadow\n"
         "%c = tex_grad _, %a.xy, _, %a.xx, %a.yy slot=2 dim=rect\n%d = tex_fetch _, %c.xy, _, %b slot=3 "
         "dim=multisample result=int\n"
         "%e = tex_fetch _, %d.x slot=4 dim=buffer\n%f = tex_gather _, %e.xyz, _, %d.xy slot=5 arrayed "
         "component=2\n"
         "%g = tex_size _, _, _, %f.x slot=5 arrayed\n%h = tex_lod _, %g.x, _, 1.0 slot=6 dim=1d "
         "result=uint\nstore_output %h",
         {.texture_base = 10},
         {{"Binding 16", 1}, {"ConstOffset", 1}, {"OpFDiv", 3}}},
        {"shader compute",
         "%s = image_size dim=cube format=rgba8\n%t = image_load _, %s.xyx dim=cube format=rgba8\n"
         "image_store _, %s, _, %t slot=1 access=16\n%o = image_atomic _, %s, _, 1 slot=2 result=int "
         "format=r32i op=imax",
         {.image_base = 20},
         {{"Binding 22", 1}, {"WriteWithoutFormat", 1}}},
        {"shader fragment\nstruct @S {\nbool b\nmat2 m\n}\nvar constant @S[1] $k = (1, 1.0, 2.0, 3.0, "
         "4.0)\nvar local @S[1] $a",
         "%i = load_input slot=32\nloop {\n%k = deref_var $k\n%a = deref_var $a\ncopy_deref %a, %k\n%s = "
         "deref_array %a, %i\n"
         "%m = deref_member %s index=1\n%c = deref_array %m, 7\nstore_deref %c, %i.xx mask=2\n%v = "
         "load_deref %c\nstore_output %v\nbreak\n}",
         {},
         {{"UMin", 2}, {"%uint_7", 0}, {" Function\nOpBranch ", 1}}},
    };
}

TEST(Spirv, InterfacesAndResources) {
    for (const auto& group : {interface_translations(), resource_translations()})
        for (const Translation& test : group) {
            std::string text = checked(*nir::parsed(nir::in_main(test.body, test.header)), test.options);
            for (const auto& [part, count] : test.counts)
                EXPECT_EQ(occurrences(text, part), count) << part << " in\n" << text;
        }
}

TEST(Spirv, InputsAreDeclaredAsTheProducerWritesThem) {
    const auto producer = nir::parsed(nir::in_main(
        "store_output 1.0 slot=16\nstore_output (1.0, 2.0) slot=40", "shader vertex\nxfb slot=40 count=1"));
    const auto consumer = nir::parsed(nir::in_main(
        "%a:32x4 = load_input slot=40\n%b = load_input slot=41\n%c = fadd %a, %b.xxxx\nstore_output %c"));
    const std::string text = checked(*consumer, {.previous = &producer->info});
    EXPECT_EQ(occurrences(text, "Location 1"), 2U);
    EXPECT_EQ(occurrences(text, "Component 1"), 1U);
    EXPECT_EQ(occurrences(text, "OpLoad"), 2U);
}

void store_operation(nir::Builder& b, nir::Op op, unsigned width, bool on_booleans) {
    std::array<nir::Value, 4> sources;
    for (unsigned i = 0; i < info(op).source_count; ++i) {
        sources[i] = b.load_input(width, nir::varying_generic0 + i);
        if (on_booleans || (info(op).sources[i] | 32) == 'b')
            sources[i] = b.flt(sources[i], b.imm_float(0));
    }
    const nir::Value result = b.alu(op, sources[0], sources[1], sources[2], sources[3]);
    b.store_output(b.shape(result).bits == 1 ? b.b2f(result) : result, 0);
}

TEST(Spirv, EveryArithmeticOperation) {
    for (auto op = nir::Op::fneg; is_alu(op); op = static_cast<nir::Op>(static_cast<unsigned>(op) + 1)) {
        unsigned forms = 0;
        for (unsigned form = 0; form < 8; ++form) {
            nir::Shader shader(nir::Stage::fragment);
            nir::Builder b(shader);
            store_operation(b, op, form / 2 + 1, form % 2);
            b.finish(shader.functions[shader.add_function("main")]);
            gather_info(shader);
            if (op != nir::Op::f2f16 && validate(shader).empty())
                forms += !checked(shader).empty();
        }
        EXPECT_EQ(forms > 0, op != nir::Op::f2f16 && op != nir::Op::f2f32) << name(op);
    }
}

TEST(Spirv, NamesWhatItCannotTranslate) {
    constexpr auto cases = std::to_array<std::array<const char*, 3>>({
        {"shader fragment", "%a:16 = load_input slot=32", "16-bit"},
        {"shader fragment\nvar uniform float $u", "%a = deref_var $u", "not lowered"},
        {"shader fragment", "call @main", "not lowered"},
        {"shader fragment", "store_output 1 slot=20", "no such"},
        {"shader compute", "%a = load_input", "no such"},
        {"shader vertex", "discard true", "no such"},
        {"shader geometry", "", "primitives"},
        {"shader tess_control", "", "number of vertices"},
    });
    for (const auto& [header, body, cause] : cases)
        EXPECT_EQ(occurrences(obstacle(*nir::parsed(nir::in_main(body, header))), cause), 1U)
            << header << body;
}

// Too large to validate quickly, so this only walks the instructions.
TEST(Spirv, APhiTooLongForOneInstructionBecomesAVariable) {
    nir::Shader shader(nir::Stage::fragment);
    nir::Builder b(shader);
    const nir::Local found = b.local(1);
    const nir::Label exit = b.begin_once();
    for (uint32_t i = 0; i < 33000; ++i) {
        b.set(found, b.imm_uint(i));
        b.begin_if(b.ieq(b.load_input(1, nir::varying_generic0), b.imm_uint(i)));
        b.break_to(exit);
        b.end_if();
    }
    b.end_once();
    b.store_output(b.get(found), 0);
    b.finish(shader.functions[shader.add_function("main")]);
    gather_info(shader);

    const std::vector<uint32_t> words = translate(shader, {});
    constexpr uint32_t op_store = 3 << 16 | 62;
    size_t at = 5;
    size_t stores = 0;
    for (; at < words.size() && words[at] >> 16 > 0; at += words[at] >> 16)
        stores += words[at] == op_store;
    EXPECT_EQ(at, words.size());
    EXPECT_EQ(stores, 33002U);
}

TEST(Spirv, RandomControlFlow) {
    for (uint32_t seed = 0; seed < 400 && !HasFailure(); ++seed)
        checked(*nir::RandomProgram(seed).build());
}

} // namespace
} // namespace tepui::spirv
