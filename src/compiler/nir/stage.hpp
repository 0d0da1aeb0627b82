// Shader stages, in pipeline order.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace tepui::nir {

enum class Stage : uint8_t { vertex, tess_control, tess_eval, geometry, fragment, compute };
inline constexpr unsigned stage_count = 6;

inline constexpr std::array<std::string_view, stage_count> stage_names = {
    "vertex", "tess_control", "tess_eval", "geometry", "fragment", "compute"};

constexpr std::string_view name(Stage stage) {
    return stage_names[static_cast<unsigned>(stage)];
}

struct Shader;
struct ShaderInfo;

} // namespace tepui::nir
