// Vertex and fragment shaders, by the pixels that they draw on the model.
#include "launcher.hpp"

#include <cmath>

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
    const auto registers = [&](const std::string& precision, unsigned count) {
        std::string body = precision + " vec4 v0 = vec4(place, place.yx), sum;", down;
        std::array<float, 4> value = {5.5F / 16, 9.5F / 16, 9.5F / 16, 5.5F / 16};
        std::vector<std::array<float, 4>> values;
        for (unsigned index = 1; index <= count; ++index) {
            const std::string name = "v" + std::to_string(index), last = "v" + std::to_string(index - 1);
            body += precision + " vec4 " + name + " = fract(" + last + ".yzwx + " + last +
                    " * vec4(1, 2, 3, 5));";
            down = "sum = abs(sum.wxyz - " + name + ");" + down;
            value = {value[1] + value[0], value[2] + 2 * value[1], value[3] + 3 * value[2],
                     value[0] + 5 * value[3]};
            std::ranges::transform(value, value.begin(), [](float part) { return part - std::floor(part); });
            values.push_back(value);
        }
        std::array<float, 4> sum = value;
        for (size_t index = count; index-- > 0;)
            sum = {std::abs(sum[3] - values[index][0]), std::abs(sum[0] - values[index][1]),
                   std::abs(sum[1] - values[index][2]), std::abs(sum[2] - values[index][3])};
        const uint32_t pixel = shade("", body + "sum = v" + std::to_string(count) + ";" + down +
                                             "first = sum * (32.0 / 255.0);")[0][9 * side + 5];
        EXPECT_EQ(pixel, bytes(32 * sum[0], 32 * sum[1], 32 * sum[2], 32 * sum[3])) << precision << count;
        return binary.launch.work_registers;
    };
    EXPECT_GT(registers("highp", 5), 4);
    EXPECT_LE(registers("mediump", 5), 4);
    EXPECT_GT(registers("highp", 11), 8);
    EXPECT_LE(registers("mediump", 11), 8);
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
