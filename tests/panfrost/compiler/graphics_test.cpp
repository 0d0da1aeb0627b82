// Vertex and fragment shaders, by the pixels that they draw on the model.
#include "launcher.hpp"

#include <fmt/format.h>

namespace tepui::mali::compiler {
namespace {

constexpr uint32_t bytes(uint32_t r, uint32_t g, uint32_t b, uint32_t a) {
    return r | g << 8 | b << 16 | a << 24;
}

class MidgardGraphics : public Launcher {
protected:
    // At the pixel (5, 9), whose middle is in the texel (2, 4) of eight by eight.
    uint32_t sampled(const std::string& type, const std::string& color) {
        return shade("layout(binding = 0) uniform highp " + type + " image;",
                     "first = " + color + ";")[0][9 * side + 5];
    }
};

TEST_F(MidgardGraphics, VaryingsReachBothTargetsOnEachModel) {
    for (const Model& each : models) {
        model = &each;
        const std::vector<Pixels> targets = shade(
            "", "first = vec4(place * 32.0, last, gl_FrontFacing || place.x > -1.0) / 255.0;"
                "second = vec4(gl_FragCoord.xy * 2.0, dFdx(place.x) * 64.0, dFdy(place.y) * 128.0) / 255.0;");
        for (uint32_t index = 0; index < side * side; ++index) {
            const uint32_t x = 2 * (index % side) + 1, y = 2 * (index / side) + 1;
            ASSERT_EQ(targets[0][index], bytes(x, y, 2, 1)) << index;
            ASSERT_EQ(targets[1][index], bytes(x, y, 4, 8)) << index;
        }
    }
}

TEST_F(MidgardGraphics, DiscardsAndDepthsLeavePixelsAlone) {
    const Pixels pixels =
        shade("", "if (place.x > 0.5) discard; gl_FragDepth = place.y; first = second = vec4(1.0);")[1];
    for (uint32_t index = 0; index < side * side; ++index)
        ASSERT_EQ(pixels[index], index % side < 8 && index / side < 12 ? ~0U : 0U) << index;
}

TEST_F(MidgardGraphics, ArithmeticOnUniformsIsDoneByTheCpu) {
    constants = {std::bit_cast<uint32_t>(3.0F), std::bit_cast<uint32_t>(4.0F)};
    EXPECT_EQ(shade("layout(location = 0) uniform vec2 sides;",
                    "first = vec4(length(sides), sides.yx, sides.x < sides.y) / 255.0;")[0][0],
              bytes(5, 4, 3, 1));
    EXPECT_EQ(binary.statistics.bundles, 1U); // the writeout
    EXPECT_FALSE(binary.uniforms.is_loaded);
}

TEST_F(MidgardGraphics, PlanesAreSampledInEveryWay) {
    bind_texture(desc::Dimension::d2, 8, 1, 3, true);
    for (const auto& [call, texel] : std::initializer_list<std::pair<const char*, uint32_t>>{
             {"texture(image, place)", bytes(2, 4, 0, 0)},
             {"texture(image, place, 2.0)", bytes(1, 2, 0, 1)},
             {"textureLod(image, place, 2.0)", bytes(0, 1, 0, 2)},
             {"textureOffset(image, place, ivec2(3, -2))", bytes(5, 2, 0, 0)},
             {"textureGrad(image, place, vec2(0.25, 0.0), vec2(0.0, 0.01))", bytes(1, 2, 0, 1)},
             {"texelFetch(image, ivec2(place * 4.0), int(last) - 1)", bytes(1, 2, 0, 1)},
             {"textureGather(image, place, 0)", bytes(2, 3, 3, 2)},
             {"textureGather(image, place, 1)", bytes(5, 5, 4, 4)},
             {"vec4(textureSize(image, int(last)), 0, 0) / 255.0", bytes(2, 2, 0, 0)},
             {"texture(image, texture(image, place).yx * 32.0) + texture(image, place.yx).wwxy",
              bytes(4, 2, 4, 2)},
         })
        EXPECT_EQ(sampled("sampler2D", call), texel) << call;
    EXPECT_EQ(sampled("sampler2DShadow",
                      "vec4(texture(image, vec3(place, 0.0)), texture(image, vec3(place, 0.5)), 0, 0)"),
              bytes(0, 255, 0, 0));
}

TEST_F(MidgardGraphics, AFilterTakesTwoBundlesForEachSample) {
    bind_texture(desc::Dimension::d2, 8, 1, 1, true);
    std::string sum = "vec3(0.0)";
    for (int step = -2; step < 6; ++step)
        sum += " + texture(image, place + vec2(" + std::to_string(step) + ", 0) / 8.0).xyz * " +
               (step < 2 ? "2.0" : "3.0");
    EXPECT_EQ(sampled("sampler2D", "vec4(" + sum + ", 1.0)"), bytes(2 * 6 + 3 * 22, 4 * 20, 0, 255));
    EXPECT_LE(binary.statistics.bundles, 2 * 8 + 2U);
}

TEST_F(MidgardGraphics, ChainsOfScalarsAreShortened) {
    const auto expect = [&](const std::string& step, uint32_t red, uint32_t bundles_a_step) {
        const auto run = [&](const std::string& steps) {
            return shade("", "mediump float x = place.x;" + steps + "first = vec4(x, 0, 0, 0);")[0][5];
        };
        run(step + step + step);
        const uint32_t three = binary.statistics.bundles;
        EXPECT_EQ(run(step + step + step + step + step), red) << step;
        EXPECT_LE(binary.statistics.bundles, three + 2 * bundles_a_step) << step;
    };
    // In 32nds, x starts at 11.
    expect("x = fract(x * 3.0);", 135, 1);                            // 1, 3, 9, 27, 17
    expect("x = x >= 0.5 ? fract(x * 5.0) : fract(x * 3.0);", 56, 2); // 1, 3, 9, 27, 7
}

TEST_F(MidgardGraphics, MediumpHasSixteenBitsIfThatGivesMoreThreads) {
    // Each value is needed on the way up and again on the way down.
    const auto run = [&](const char* precision, unsigned count) {
        std::string body = fmt::format("precision {} float; vec4 v0 = vec4(place, place.yx);", precision);
        for (unsigned index = 1; index <= count; ++index)
            body +=
                fmt::format("vec4 v{0} = v{1}.yzwx * vec4(0.5, 0.25, 0.75, 1) + 0.125;", index, index - 1);
        body += "vec4 sum = v" + std::to_string(count) + ";";
        for (unsigned index = count; index > 0; --index)
            body += fmt::format("sum = max(sum.wxyz * 0.75, v{} - sum.x);", index);
        const uint32_t pixel = shade("", body + "first = sum;")[0][9 * side + 5];
        return std::pair(std::bit_cast<std::array<uint8_t, 4>>(pixel), binary.launch.work_registers);
    };
    for (const auto& [count, size] : {std::pair(4U, 4U), std::pair(9U, 8U)}) {
        const auto [wide, many] = run("highp", count);
        const auto [narrow, few] = run("mediump", count);
        EXPECT_GT(many, size);
        EXPECT_LE(few, size);
        for (unsigned lane = 0; lane < 4; ++lane) {
            EXPECT_TRUE(wide[lane] > 20 && wide[lane] < 255) << +wide[lane];
            EXPECT_NEAR(narrow[lane], wide[lane], 1);
        }
    }
}

TEST_F(MidgardGraphics, ABlendShaderCanPassItsColorToEachChunk) {
    nir::Shader shader(nir::Stage::fragment);
    nir::Builder b(shader);
    shader.entry = shader.add_function("main");
    b.store_output(b.load_input(4, blend_source), nir::result_color0);
    b.finish(shader.main());
    nir::gather_info(shader);
    options.blend = {.chunks = 4};
    binary = compile(shader, options);
    EXPECT_EQ(binary.error, "");
    EXPECT_EQ(binary.statistics.bundles, 4U);
}

TEST_F(MidgardGraphics, ALoopMakesItsTestAtItsEnd) {
    const auto halved = [&](const std::string& times) {
        return shade("", "first = vec4(0.8); for (uint i = 0u; i < " + times + "; ++i) first *= 0.5;")[0][0];
    };
    EXPECT_EQ(halved("last - 2u"), bytes(204, 204, 204, 204));
    EXPECT_EQ(halved("last"), bytes(51, 51, 51, 51));
    EXPECT_EQ(disassemble(std::span(binary.code).first(binary.statistics.quadwords)).find("branch "),
              std::string::npos);
}

TEST_F(MidgardGraphics, LayersAndFacesAreSampled) {
    bind_texture(desc::Dimension::d2, 8, 3, 2, true);
    EXPECT_EQ(sampled("sampler2DArray", "texture(image, vec3(place, 1.8))"), bytes(2, 4, 2, 0));
    EXPECT_EQ(sampled("sampler2DArray", "texelFetch(image, ivec3(3, 1, last), 1)"), bytes(3, 1, 2, 1));
    bind_texture(desc::Dimension::cube, 8, 6, 2, true);
    EXPECT_EQ(sampled("samplerCube", "texture(image, vec3(place.x - 0.5, 0.5, place.y - 0.5))"),
              bytes(2, 4, 2, 0));
    EXPECT_EQ(
        sampled("samplerCube", "textureGrad(image, vec3(place - 0.5, -0.5), vec3(0.25, 0, 0), vec3(0))"),
        bytes(2, 1, 5, 1));
}

} // namespace
} // namespace tepui::mali::compiler
