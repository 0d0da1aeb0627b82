// Generated fragment shaders, which vie for the texture pipe's registers and for a writeout's units. Each
// statement is worked out as it is written, for the pixel (5, 9).
#include "launcher.hpp"

#include <fmt/format.h>

#include <cmath>

namespace tepui::mali::compiler {
namespace {

// In 255ths, as the texels and the targets are.
using Color = std::array<float, 4>;

class FragmentWriter {
public:
    explicit FragmentWriter(uint32_t seed) : random_(seed + 1) {
        add_sample();
        for (unsigned count = pick(32); count > 0; --count)
            pick(5) < 2 ? add_sample() : add_arithmetic();
        if (pick(4) == 0)
            body += "gl_FragDepth = place.x;\n";
        if (pick(4) == 0)
            body += fmt::format("if ({}.x > 2.0) discard;\n", any().text);
        for (unsigned target = 0; target < 2; ++target) {
            const Term color = pick(2) != 0 ? gathered() : any();
            const float scale = 1 + 7 * pick(2);
            body += fmt::format("{} = {} * {:.1f};\n", target == 0 ? "first" : "second", color.text, scale);
            std::ranges::transform(color.value, expected[target].begin(),
                                   [&](float part) { return part * scale; });
        }
    }

    std::string body;
    std::array<Color, 2> expected{};

private:
    struct Term {
        std::string text;
        Color value;
    };

    unsigned pick(size_t count) { return random_() / 7 % count; }

    Term any() {
        const Term& whole = terms_[terms_.size() - 1 -
                                   pick(pick(2) != 0 ? terms_.size() : std::min<size_t>(terms_.size(), 3))];
        Term view{whole.text + ".", {}};
        const bool is_plain = pick(2) != 0;
        for (unsigned lane = 0; lane < 4; ++lane) {
            const unsigned from = is_plain ? lane : pick(4);
            view.text += "xyzw"[from];
            view.value[lane] = whole.value[from];
        }
        return view;
    }

    Term gathered() {
        Term all{"vec4(", {}};
        for (unsigned lane = 0; lane < 4;) {
            const Term part =
                pick(4) != 0 ? any() : Term{"vec4(0.0625)", {255 / 16.0F, 255 / 16.0F, 255 / 16.0F}};
            const unsigned width = 1 + pick(std::min(3U, 4 - lane));
            std::copy_n(part.value.begin(), width, all.value.begin() + lane);
            lane += width;
            all.text +=
                fmt::format("{}.{}{}", part.text, std::string_view("xyz", width), lane < 4 ? ", " : ")");
        }
        return all;
    }

    void declare(const std::string& text, const Color& value) {
        terms_.push_back({fmt::format("v{}", terms_.size()), value});
        body +=
            fmt::format("{} vec4 {} = {};\n", is_mediump_ ? "mediump" : "highp", terms_.back().text, text);
    }

    // Each texel holds its x, y and level. The pixel's middle is in the texel (2, 4), and `last` is 2.
    void add_sample() {
        int x = 2, y = 4;
        std::string place = "place";
        if (const unsigned way = pick(4); way == 0 && !texels_.empty()) {
            const Term& earlier = terms_[texels_[pick(texels_.size())]];
            place = earlier.text + ".yx * (255.0 / 8.0) + 0.0625";
            x = std::lrint(earlier.value[1]);
            y = std::lrint(earlier.value[0]);
        } else if (way < 3) {
            x = pick(2) != 0 ? x : pick(8);
            y = pick(2) != 0 ? y : pick(8);
            place += fmt::format(" + vec2({}, {}) / 8.0", x - 2, y - 4);
        }
        const int level = has_levels_ && pick(3) == 0;
        texels_.push_back(terms_.size());
        declare(level != 0 ? "textureLod(image, " + place + ", float(last) - 1.0)"
                           : "texture(image, " + place + ")",
                {float(x >> level), float(y >> level), 0, float(level)});
    }

    void add_arithmetic() {
        const Term a = any(), b = pick(4) == 0 ? gathered() : any();
        const auto each = [&](auto operation) {
            Color result;
            std::ranges::transform(a.value, b.value, result.begin(), operation);
            return result;
        };
        switch (pick(5)) {
        case 0:
            return declare("max(" + a.text + ", " + b.text + ")",
                           each([](float x, float y) { return std::max(x, y); }));
        case 1:
            return declare("abs(" + a.text + " - " + b.text + ")",
                           each([](float x, float y) { return std::abs(x - y); }));
        case 2: {
            const float sum = a.value[0] + a.value[1] + a.value[2];
            return declare("vec4(dot(" + a.text + ".xyz, vec3(0.25)))", {sum / 4, sum / 4, sum / 4, sum / 4});
        }
        case 3: {
            const bool is_taken = pick(2) != 0;
            declare(a.text, is_taken ? each([](float x, float y) { return std::min(x, y); }) : a.value);
            // The sample keeps it a branch.
            body += fmt::format("if (last == {0}u) {1} = min({1}, {2}) + textureLod(image, place, 0.0).z;\n",
                                is_taken ? 2 : 3, terms_.back().text, b.text);
            return;
        }
        default:
            return declare(a.text + " * 0.75 + " + b.text + " * 0.25",
                           each([](float x, float y) { return (3 * x + y) / 4; }));
        }
    }

    std::minstd_rand random_;
    const bool has_levels_ = pick(2) != 0, is_mediump_ = pick(2) != 0;
    std::vector<Term> terms_;
    std::vector<size_t> texels_; // among them
};

TEST(MidgardOracle, FragmentShaders) {
    oracle::for_each_seed(200, [](uint32_t seed) {
        const FragmentWriter writer(seed);
        for (const unsigned registers : {16U, 5 + seed % 4}) {
            SCOPED_TRACE(fmt::format("seed {}, {} registers\n{}", seed, registers, writer.body));
            Launcher launcher;
            launcher.model = &models[seed % std::size(models)];
            launcher.options.max_registers = registers;
            launcher.bind_texture(desc::Dimension::d2, 8, 1, 3, true);
            const auto targets =
                launcher.shade("layout(binding = 0) uniform highp sampler2D image;", writer.body);
            for (unsigned index = 0; index < 8; ++index)
                ASSERT_NEAR(targets[index / 4][9 * Launcher::side + 5] >> 8 * (index % 4) & 255,
                            writer.expected[index / 4][index % 4], 0.75);
        }
    });
}

} // namespace
} // namespace tepui::mali::compiler
