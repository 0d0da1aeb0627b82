// The code that particular shaders become, and what the driver is told about it.
#include "run.hpp"

#include "amd/hw/instruction.hpp"
#include "amd/isa/llvm.hpp"
#include "oracle/generator.hpp"

#include <gtest/gtest.h>

#include <sstream>

namespace tepui::amd::compiler::test {
namespace {

constexpr const char* fragment_preamble = R"(#version 310 es
    precision highp float;
    precision highp int;
    layout(binding = 0) uniform highp sampler2D map;
    layout(binding = 1) uniform highp samplerCube sky;
    layout(binding = 2) uniform highp sampler2DArrayShadow shadows;
    layout(binding = 3) uniform highp sampler2DMS samples;
    layout(binding = 0, r32ui) uniform highp uimage2D picture;
    layout(binding = 0, std140) uniform Block { vec4 u[64]; ivec4 n; };
    layout(location = 32) flat in vec4 f;
    layout(location = 33) flat in ivec4 i;
    layout(location = 34) in vec4 v;
    layout(location = 0) out vec4 color;
    void main() {)";

Binary fragment(const std::string& body, Options options = {}) {
    options.key.colors[0] =
        options.key.colors[0] == ExportFormat::zero ? ExportFormat::abgr32 : options.key.colors[0];
    return compile_checked(*from_glsl(fragment_preamble + body + "}", nir::Stage::fragment), options);
}

// The mnemonics, without their encodings, and without what only fetches, waits and ends.
std::string essence(const Binary& binary) {
    std::istringstream lines(disassemble(binary));
    std::string text;
    for (std::string line; std::getline(lines, line);) {
        std::string name = line.substr(0, line.find(' '));
        if (name.ends_with("_e32") || name.ends_with("_e64"))
            name.resize(name.size() - 4);
        if (!name.starts_with("v_interp_mov") && !name.starts_with("s_buffer_load") &&
            !name.starts_with("s_load") && name != "s_waitcnt" && name != "exp" && name != "s_endpgm" &&
            line.find("m0") == std::string::npos)
            text += (text.empty() ? "" : " ") + name;
    }
    return text;
}

struct CodeCase {
    const char* body;
    const char* expected;
};

void expect_code(std::initializer_list<CodeCase> cases) {
    for (const auto& [body, expected] : cases)
        EXPECT_EQ(essence(fragment(body, {.wave_size = 32})), expected) << body;
}

TEST(AmdCode, ModifiersAndFusedFormsCostNothing) {
    expect_code({
        {"color.x = -abs(f.x) * f.y;", "v_mul_f32"},
        {"color.x = clamp(f.x * f.y + f.z, 0.0, 1.0);", "v_fma_f32"},
        {"color.x = (f.x + f.y) * 4.0;", "v_add_f32"},
        {"color.x = -(f.x * f.y);", "v_mul_f32"},
        {"color.x = dot(f.xyz, u[0].xyz) + f.w;", "v_fmac_f32 v_fmac_f32 v_fmac_f32"},
        {"color.x = max(f.x, max(f.y, f.z));", "v_max3_f32"},
        {"color.xy = intBitsToFloat(ivec2(floor(f.xy)));", "v_cvt_flr_i32_f32 v_cvt_flr_i32_f32"},
        {"color.x = clamp(f.x, -2.0, 7.0);", "v_med3_f32"},
        {"color.x = f.x * float(f.y < f.z);", "v_cmp_lt_f32 v_cndmask_b32"},
        {"color.x = intBitsToFloat((i.x << 3) + i.y);", "v_lshl_add_u32"},
        {"color.x = intBitsToFloat(i.x + i.y + i.z);", "v_add3_u32"},
        {"color.x = uintBitsToFloat(uint(i.x) / 10u);", "v_mul_hi_u32 v_lshrrev_b32"},
    });
}

TEST(AmdCode, UniformWorkIsScalar) {
    expect_code({
        {"color.x = intBitsToFloat(n.x * n.y + i.x);", "s_mul_i32 v_add_nc_u32"},
        {"color = u[n.x];", "s_lshl_b32 v_mov_b32 v_mov_b32 v_mov_b32 v_mov_b32"},
        {"color = u[i.x].yyyy;", "v_lshlrev_b32 buffer_load_dword"},
        {"float x = f.x; for (int k = 0; k < n.x; k++) x *= f.y; color = vec4(x);",
         "s_mov_b32 s_cmp_ge_i32 s_cbranch_scc1 v_mul_f32 s_add_i32 s_branch"},
    });
}

TEST(AmdCode, DivergentFlowChangesExecNoMoreThanItMust) {
    expect_code({
        {"float x = f.x; if (f.y > 0.0) x = texelFetch(map, i.xy, 0).x; color = vec4(x);",
         "v_cmp_lt_f32 s_and_saveexec_b32 s_cbranch_execz image_load s_mov_b32"},
        {"float x = f.x; while (x < 9.0) x += 1.5; color = vec4(x);",
         "s_mov_b32 v_cmp_gt_f32 s_and_b32 s_cbranch_execz v_add_f32 s_branch s_mov_b32"},
        {"if (f.x < 0.0) discard; color.x = f.y;", "v_cmp_gt_f32 s_andn2_b32 s_cbranch_scc0 s_mov_b32"},
    });
}

TEST(AmdCode, IndependentLoadsStartTogether) {
    expect_code({{"color.x = sqrt(texelFetch(map, i.xy, 0).x); color.y = sqrt(texelFetch(map, i.zw + "
                  "ivec2(1, 0), 0).y);",
                  "v_add_nc_u32 s_clause image_load image_load v_sqrt_f32 v_sqrt_f32"}});
}

TEST(AmdCode, AnInputIsInterpolatedAheadOfTheBranchThatSamplesWithIt) {
    const std::string code = essence(fragment("color = f; if (f.x > 0.0) color = texture(map, v.xy);"));
    EXPECT_LT(code.rfind("v_interp_p2_f32"), code.find("s_and_saveexec")) << code;
    EXPECT_LT(code.find("s_wqm"), code.find("v_interp_p1_f32")) << code;
}

TEST(AmdLaunch, SmallTablesAreInUserSgprsAndLargeOnesAreLoaded) {
    const Binary small = fragment("color = texture(sky, v.xyz);");
    ASSERT_EQ(small.user_data.size(), 1U);
    EXPECT_EQ(small.user_data[0].form, UserData::Form::words);
    EXPECT_EQ(small.user_data[0].first_word, texture_slot_words);
    EXPECT_EQ(small.user_data[0].count, texture_slot_words);
    EXPECT_EQ(disassemble(small).find("s_load"), std::string::npos);

    const Binary large = fragment("color = texture(map, v.xy) + texture(sky, v.xyz) + texture(shadows, v);");
    ASSERT_EQ(large.user_data.size(), 1U);
    EXPECT_EQ(large.user_data[0].form, UserData::Form::address);
    EXPECT_EQ(large.launch.user_sgprs, 2);
}

TEST(AmdLaunch, OnlyWhatIsUsedIsEnabled) {
    Options options;
    options.key.colors = {ExportFormat::ar32, ExportFormat::fp16};
    const Launch launch =
        fragment("color = vec4(f.x, v.y, gl_FragCoord.y, gl_FrontFacing); gl_FragDepth = 0.5;", options)
            .launch;
    EXPECT_EQ(launch.fragment.input_enable, 1U << 1 | 1U << 9 | 1U << 12);
    EXPECT_EQ(Words(launch.parameters.begin(), launch.parameters.begin() + launch.parameter_count),
              (Words{32, 34}));
    EXPECT_EQ(launch.fragment.flat_parameters, 1U);
    EXPECT_EQ(launch.fragment.color_formats, unsigned(ExportFormat::ar32));
    EXPECT_EQ(launch.fragment.color_mask, 9U);
    EXPECT_EQ(launch.fragment.depth_format, ExportFormat::r32);
    EXPECT_FALSE(launch.writes_memory);
    EXPECT_EQ(launch.scratch_bytes, 0U);
}

// LLVM reads the text back to the same bits.
TEST(AmdEncoding, RoundTripsThroughLlvm) {
    constexpr const char* everything = R"(
        color = textureGrad(sky, v.xyz, f.xyz, u[1].xyz) + textureOffset(map, v.xy, ivec2(1, -2), f.x) + dFdx(v);
        if (color.x > 0.5) discard;
        color += textureGather(shadows, v.xyz, v.w) + texelFetch(samples, i.xy, i.z) + vec4(textureSize(map, i.w), 0, 0);
        imageStore(picture, i.xy, uvec4(color));)";
    for (const Options& options : variants(3)) {
        std::vector<Binary> binaries = {fragment(everything, options)};
        for (uint32_t seed = 0; seed < 4; ++seed)
            binaries.push_back(compile_checked(
                *from_glsl(oracle::generate(seed).source, nir::Stage::compute, {.narrow_mediump = true}),
                options));
        std::string text;
        Words code;
        for (const Binary& binary : binaries) {
            text += disassemble(binary);
            code.insert(code.end(), binary.code.begin(),
                        binary.code.begin() + binary.statistics.code_bytes / 4);
        }
        EXPECT_TRUE(llvm::assemble(text, options.wave_size) == code);
    }
}

} // namespace
} // namespace tepui::amd::compiler::test
