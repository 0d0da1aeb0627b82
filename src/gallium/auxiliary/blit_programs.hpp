// The blitter's programs, built on first use and shared by a screen's contexts.
#pragma once

#include "compiler/nir/info.hpp"
#include "gallium/pipe/screen.hpp"

#include <map>
#include <mutex>

namespace tepui::aux {

struct BlitConstants {
    std::array<float, 2> scale; // from a pixel's position to the source coordinate
    std::array<float, 2> bias;
    float slice;
    uint32_t stencil_bit;
    std::array<int32_t, 2> last_texel;
    pipe::ColorBits color; // or the number of the sample to copy
};

struct BlitKey {
    enum class Source : uint8_t { constant, texture_2d, texture_3d, multisample };
    // Without a way to write stencil from a shader, it is copied a bit at a time, by discarding.
    enum class Result : uint8_t { color, depth, stencil_bit, nothing };

    Source source = Source::constant;
    Result result = Result::color;
    nir::BaseType type = nir::BaseType::float32;
    uint8_t averaged_samples = 1;
    uint8_t color_target = 0;
    auto operator<=>(const BlitKey&) const = default;
};

// Each program covers the viewport with one triangle, and needs no vertex buffer.
class BlitPrograms {
public:
    explicit BlitPrograms(pipe::Screen& screen) : screen(screen) {}

    pipe::Program& get(const BlitKey& key);

    pipe::Screen& screen;

private:
    std::mutex mutex_;
    std::map<BlitKey, Ref<pipe::Program>> programs_;
};

} // namespace tepui::aux
