// Types, and a shader's other forms: text, bytes and clones. The validator is tested through the parser.
#include "compiler/nir/serialize.hpp"
#include "compiler/nir/validate.hpp"
#include "nir/parsed.hpp"
#include "nir/random_program.hpp"

#include <gtest/gtest.h>

namespace tepui::nir {
namespace {

constexpr std::string_view tour = R"(shader fragment uniform_bytes=32 early_tests exactness_known
input slot=32 type=uint interpolation=flat
struct @Light {
    vec3 place precision=medium
    mat2x3[2] frames order=row_major
}
block @Scene {
    @Light[] lights
}
var storage_buffer @Scene $"" binding=2 packing=std430
var constant float[2] $weights = (0.25, 0.75)
var uniform sampler2DArrayShadow $map slot=3
var local int $i
var local int $i#1 used
function @"half(f;":16 {
    %1 = param
    %2 = f2f16 %1 relaxed
    return %2
}
function @main entry {
    %1 = deref_var $""
    %2 = deref_member %1
    %3 = array_length %2
    %4 = deref_cast <vec4[4]>, 1 mode=storage_buffer
    %5 = deref_array %4, %3
    %6 = load_deref %5 access=1
    loop unroll=never {
        %7:32x2 = phi (0, 1.0), %12.yx
        %8 = flt %7.x, -0.0 exact
        if %8 {
            continue
        }
        %9 = deref_var $map
        %10 = tex %9, %6.xyz, %7.y arrayed shadow dx=-1
    } continue {
        %11 = phi undef:32, %10
        %12 = vec %11, 0x7fc00000
        %13 = load_system_value value=front_facing
        if %13 {
            break
        } else {
            store_deref %5, %12.xxyy mask=5
        }
    }
    %14 = phi %11
    %15:16 = call @"half(f;", %14
    %16 = deref_var $i#1
    %17 = atomic_deref %16, 1, 2 op=compare_exchange
}
)";

Bytes bytes_of(const Shader& shader) {
    BlobWriter out;
    serialize(shader, out);
    return out.bytes();
}

TEST(Text, PrintsWhatItRead) {
    EXPECT_EQ(print(*parsed(tour)), tour);
    EXPECT_EQ(print(*parsed(tour)->clone()), tour);
    for (uint32_t seed = 0; seed < 100; ++seed) {
        const std::string text = print(*RandomProgram(seed).build());
        EXPECT_EQ(print(*parsed(text)), text);
    }
}

TEST(Text, AcceptsFilesAsEditorsSaveThem) {
    EXPECT_EQ(print(*parsed("\xef\xbb\xbfshader vertex // caf\xc3\xa9\r\n\r\nfunction @main {\r\n}")),
              "shader vertex\nfunction @main {\n}\n");
}

TEST(Text, NamesWhatIsWrong) {
    constexpr auto cases = std::to_array<std::pair<const char*, const char*>>({
        {"%a = fadd %b, 1.0", "3:12: error: 'b' is not declared"},
        {"%a = fad 1.0", "3:6: error: 'fad' is not an operation"},
        {"store_output 1.0 slott=1", "3:18: error: 'slott' is not an attribute"},
        {"store_output 1.0 slot=300", "expected a number from 0 to 255"},
        {"break", "there is no loop"},
        {"if true {", "expected '}'"},
        {"%a = fadd (1.0, 2.0), 1.0", "a source has the wrong shape"},
        {"%a = fneg true", "a boolean is not a float"},
        {"%a = fneg 1.0\nstore_output %a.y", "a swizzle is out of range"},
        {"if true {\n%a = fneg 1.0\n}\nstore_output %a", "not visible here"},
        {"if true {\n%a = fneg 1.0\n}\n%p = phi 1.0, %a", "not visible here"},
        {"loop {\n%a = fneg 1.0\n} continue {\nstore_output %a\n}", "not visible here"},
        {"if true {\n}\n%p = phi 1.0", "a source for each edge"},
        {"loop {\nbreak\nstore_output 1\n}", "a jump must end its region"},
        {"loop {\ncontinue\n}", "needs a continue region"},
        {"store_output (1, 2) component=3", "doesn't fit a slot"},
        {"%t = tex _, 1.0", "a source has the wrong shape"},
    });
    for (const auto& [body, cause] : cases) {
        std::string error;
        EXPECT_FALSE(parse(in_main(body), error)) << body;
        EXPECT_NE(error.find(cause), std::string::npos) << error;
    }
}

TEST(Text, SurvivesAnyOneCharacterMissing) {
    for (size_t at = 0; at < tour.size(); at += 3) {
        std::string error;
        const auto shader = parse(std::string(tour).erase(at, 1), error);
        EXPECT_EQ(error.empty(), shader != nullptr);
    }
}

TEST(Serialize, RoundTripsAndRefusesDamage) {
    const Bytes bytes = bytes_of(*parsed(tour));
    BlobReader whole(bytes);
    const auto copy = deserialize(whole);
    ASSERT_TRUE(copy);
    EXPECT_EQ(print(*copy), tour);
    for (size_t size = 0; size < bytes.size(); size += 7) {
        BlobReader part{std::span(bytes).first(size)};
        EXPECT_FALSE(deserialize(part)) << size;
    }
}

TEST(Types, LayoutsFollowTheSpecification) {
    // The example of std140 in ARB_uniform_buffer_object, and the same under std430.
    const auto shader = parsed(R"(shader vertex
        struct @F {
            int d
            bvec2 e
        }
        struct @O {
            uvec3 j
            vec2 k
            float[2] l
            vec2 m
            mat3[2] n
        }
        block @Example {
            float a
            vec2 b
            vec3 c
            @F f
            float g
            float[2] h
            mat2x3 i
            @O[2] o
        }
        var uniform_buffer @Example $example)");
    const Type* block = shader->variables[0].type;
    const auto offsets = [&](Layout layout) {
        std::vector<uint32_t> all;
        for (const Field& field : block->fields)
            all.push_back(field.offset(layout));
        all.push_back(block->size(layout));
        return all;
    };
    EXPECT_EQ(offsets({Packing::std140}), (std::vector<uint32_t>{0, 8, 16, 32, 48, 64, 96, 128, 480}));
    EXPECT_EQ(offsets({Packing::std430}), (std::vector<uint32_t>{0, 8, 16, 32, 48, 52, 64, 96, 384}));
    EXPECT_EQ(matrix_type(2, 3)->size({Packing::std430, true}), 24U);
}

TEST(Types, AreInternedImportedAndNeverOverflow) {
    Shader shader(Stage::vertex);
    const Type* huge = shader.types.array(shader.types.array(matrix_type(4, 4), 1 << 20), 1 << 20);
    EXPECT_EQ(huge, shader.types.array(huge->element, 1 << 20));
    EXPECT_EQ(huge->scalars, UINT32_MAX);
    EXPECT_EQ(huge->size({}), UINT32_MAX);

    const auto other = parsed(tour);
    const Type* imported = shader.types.import(other->variables[0].type);
    EXPECT_TRUE(same_type(imported, other->variables[0].type));
    EXPECT_EQ(imported, shader.types.import(other->variables[0].type));
    EXPECT_EQ(type_name(imported->fields[0].type), "Light[]");
}

} // namespace
} // namespace tepui::nir
