// Which overload a call gets, and what its expansion computes, found by folding constant arguments.
#include "compiler/glsl/builtins/builtins.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <numbers>

namespace tepui::glsl {
namespace {

using nir::BaseType;
using nir::Dim;
using nir::Stage;

constexpr Language es100 = {.stage = Stage::fragment, .version = 100, .es = true};
constexpr Language es100_vertex = {.stage = Stage::vertex, .version = 100, .es = true};
constexpr Language es310 = {.stage = Stage::fragment, .version = 310, .es = true};
constexpr Language gl110 = {.stage = Stage::fragment, .version = 110};
constexpr Language gl150 = {.stage = Stage::fragment, .version = 150};

const nir::Type* floats(unsigned width) {
    return nir::vector_type(BaseType::float32, width);
}
const nir::Type* ints(unsigned width) {
    return nir::vector_type(BaseType::int32, width);
}
const nir::Type* sampler(Dim dim, bool arrayed = false, bool shadow = false) {
    return nir::sampler_type({dim, arrayed, shadow});
}

// The result's type, or "" if there is no such overload.
std::string resolve(std::string_view name, std::initializer_list<const nir::Type*> types,
                    const Language& language) {
    std::vector<Operand> arguments;
    for (const nir::Type* type : types)
        arguments.push_back({.type = type});
    const BuiltinCall call = resolve_builtin(find_builtin(name), arguments, language);
    return call.result ? nir::type_name(call.result) : "";
}

TEST(Builtins, ResolveGenericSignatures) {
    EXPECT_EQ(resolve("smoothstep", {floats(1), floats(1), floats(3)}, es100), "vec3");
    EXPECT_EQ(resolve("min", {floats(1), floats(3)}, es100), "");
    EXPECT_EQ(resolve("min", {floats(1)}, es100), "");
    EXPECT_EQ(resolve("lessThan", {floats(1), floats(1)}, es310), "");
    EXPECT_EQ(resolve("outerProduct", {floats(2), floats(3)}, es310), "mat3x2");
    EXPECT_EQ(resolve("transpose", {nir::matrix_type(2, 4)}, es310), "mat4x2");
    EXPECT_EQ(resolve("inverse", {nir::matrix_type(2, 4)}, es310), "");
    EXPECT_EQ(resolve("length", {nir::matrix_type(2, 2)}, es310), "");
    EXPECT_EQ(resolve("nothing", {}, es310), "");
}

TEST(Builtins, ConvertIntegersOnlyWhereTheLanguageDoes) {
    EXPECT_EQ(resolve("max", {ints(2), ints(1)}, gl150), "ivec2");
    EXPECT_EQ(resolve("max", {ints(2), floats(1)}, gl150), "vec2");
    EXPECT_EQ(resolve("max", {ints(2), floats(1)}, gl110), "");
    EXPECT_EQ(resolve("max", {ints(2), floats(1)}, es310), "");
    EXPECT_EQ(resolve("modf", {floats(1), ints(1)}, gl150), "");
}

TEST(Builtins, DeriveTextureSignatures) {
    EXPECT_EQ(resolve("texture2D", {sampler(Dim::d2), floats(2), floats(1)}, es100), "vec4");
    EXPECT_EQ(resolve("texture2D", {sampler(Dim::d2), floats(2), floats(1)}, es100_vertex), "");
    EXPECT_EQ(resolve("texture2D", {sampler(Dim::cube), floats(3)}, es100), "");
    EXPECT_EQ(resolve("texture2D", {sampler(Dim::d2), floats(2)}, es310), "");
    EXPECT_EQ(resolve("texture2DLod", {sampler(Dim::d2), floats(2), floats(1)}, es100), "");
    EXPECT_EQ(resolve("texture2DLod", {sampler(Dim::d2), floats(2), floats(1)}, es100_vertex), "vec4");
    EXPECT_EQ(resolve("shadow1D", {sampler(Dim::d1, false, true), floats(3)}, gl110), "vec4");
    EXPECT_EQ(resolve("textureProj", {sampler(Dim::d2), floats(4)}, es310), "vec4");
    EXPECT_EQ(resolve("textureProj", {sampler(Dim::d2, true), floats(4)}, es310), "");
    EXPECT_EQ(resolve("textureGradOffset",
                      {sampler(Dim::d2, true, true), floats(4), floats(2), floats(2), ints(2)}, es310),
              "float");
    EXPECT_EQ(resolve("textureGather", {sampler(Dim::cube, false, true), floats(3), floats(1)}, es310),
              "vec4");
    EXPECT_EQ(resolve("texelFetch", {sampler(Dim::buffer), ints(1)}, gl150), "vec4");
    EXPECT_EQ(resolve("textureSize", {sampler(Dim::multisample, true)}, gl150), "ivec3");
    EXPECT_EQ(resolve("textureSize", {sampler(Dim::cube), ints(1)}, gl150), "ivec2");
}

// The columns of a call's result, one after another.
std::vector<float> fold(std::string_view name, std::initializer_list<std::vector<float>> values,
                        unsigned columns = 1) {
    nir::Shader shader(Stage::fragment);
    nir::Builder builder(shader);
    std::vector<Operand> arguments;
    for (const std::vector<float>& value : values) {
        const auto rows = unsigned(value.size() / columns);
        Operand operand = {.type = columns > 1 ? nir::matrix_type(columns, rows) : floats(rows)};
        for (size_t column = 0; column < columns; column++) {
            nir::Constant bits{};
            for (unsigned row = 0; row < rows; row++)
                bits[row] = std::bit_cast<uint32_t>(value[column * rows + row]);
            operand.columns[column] = builder.constant(rows, bits);
        }
        arguments.push_back(operand);
    }
    const BuiltinCall call = resolve_builtin(find_builtin(name), arguments, es310);
    const std::array<nir::Value, 4> result = emit_builtin(call, arguments, builder);
    std::vector<float> flat;
    for (unsigned i = 0; i < call.result->scalars; i++) {
        EXPECT_TRUE(builder.is_constant(result[i / call.result->rows])) << name;
        flat.push_back(std::bit_cast<float>(
            builder.constant_bits(result[i / call.result->rows], i % call.result->rows)));
    }
    return flat;
}

TEST(Builtins, FormulasAgreeWithTheCLibrary) {
    struct Curve {
        const char* name;
        double (*reference)(double);
        float from;
        float to;
    };
    constexpr Curve curves[] = {
        {"asin", std::asin, -1, 1},     {"acos", std::acos, -1, 1},           {"atan", std::atan, -20, 20},
        {"tan", std::tan, -1.5, 1.5},   {"sinh", std::sinh, -8, 8},           {"cosh", std::cosh, -8, 8},
        {"tanh", std::tanh, -200, 200}, {"asinh", std::asinh, -1e4, 1e4},     {"acosh", std::acosh, 1, 100},
        {"exp", std::exp, -10, 10},     {"atanh", std::atanh, -0.99F, 0.99F}, {"log", std::log, 0.01F, 100},
    };
    for (const Curve& curve : curves) {
        for (int step = 0; step <= 256; step++) {
            const float x = std::lerp(curve.from, curve.to, float(step) / 256);
            const double expected = curve.reference(x);
            EXPECT_NEAR(fold(curve.name, {{x}})[0], expected, 1.5e-5 * std::max(1.0, std::abs(expected)))
                << curve.name << " " << x;
        }
    }
}

TEST(Builtins, TwoArgumentAtanCoversTheCircle) {
    for (const double radius : {1e-30, 1.0, 1e30}) {
        for (int degrees = -175; degrees <= 180; degrees += 5) {
            const double angle = degrees * std::numbers::pi / 180;
            const float got =
                fold("atan", {{float(radius * std::sin(angle))}, {float(radius * std::cos(angle))}})[0];
            EXPECT_NEAR(got, angle, 1e-5 * std::abs(angle));
        }
    }
    EXPECT_EQ(fold("atan", {{0}, {0}})[0], 0);
}

TEST(Builtins, GeometryAndMatrices) {
    using Floats = std::vector<float>;
    EXPECT_EQ(fold("cross", {{1, 2, 3}, {4, 5, 6}}), (Floats{-3, 6, -3}));
    EXPECT_EQ(fold("distance", {{4, 6}, {1, 2}}), (Floats{5}));
    EXPECT_EQ(fold("reflect", {{1, -1}, {0, 1}}), (Floats{1, 1}));
    EXPECT_EQ(fold("refract", {{0.8F, -0.6F}, {0, 1}, {2}}), (Floats{0, 0}));
    EXPECT_EQ(fold("faceforward", {{1, 2}, {1, 0}, {1, 0}}), (Floats{-1, -2}));
    EXPECT_EQ(fold("smoothstep", {{1}, {3}, {0, 2, 4}}), (Floats{0, 0.5, 1}));
    EXPECT_EQ(fold("step", {{2}, {1, 2, 3}}), (Floats{0, 1, 1}));
    EXPECT_EQ(fold("outerProduct", {{1, 2}, {3, 4, 5}}), (Floats{3, 6, 4, 8, 5, 10}));
    EXPECT_EQ(fold("transpose", {{1, 2, 3, 4, 5, 6}}, 2), (Floats{1, 4, 2, 5, 3, 6}));
    EXPECT_EQ(fold("inverse", {{1, 2, 3, 0, 1, 4, 5, 6, 0}}, 3), (Floats{-24, 18, 5, 20, -15, -4, -5, 4, 1}));
    const Floats four = {1, 0, 2, -1, 3, 0, 0, 5, 2, 1, 4, -3, 1, 0, 5, 0};
    EXPECT_EQ(fold("determinant", {four}, 4), (Floats{30}));
}

TEST(Builtins, ResultPrecisionFollowsTheSpecification) {
    using enum nir::Precision;
    const auto precision = [](std::string_view name, std::initializer_list<Operand> arguments) {
        return resolve_builtin(find_builtin(name), arguments, es310).precision;
    };
    EXPECT_EQ(precision("min", {{floats(1), {}, low}, {floats(1), {}, medium}}), medium);
    EXPECT_EQ(precision("texture", {{sampler(Dim::d2), {}, low}, {floats(2), {}, high}}), low);
    EXPECT_EQ(precision("textureSize", {{sampler(Dim::d2), {}, low}, {ints(1), {}, low}}), high);
    EXPECT_EQ(precision("bitCount", {{ints(1), {}, high}}), low);
}

} // namespace
} // namespace tepui::glsl
