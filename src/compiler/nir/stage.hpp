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

constexpr bool is_tessellation(Stage stage) {
    return stage == Stage::tess_control || stage == Stage::tess_eval;
}

// Whether its inputs are those of several vertices.
constexpr bool reads_primitives(Stage stage) {
    return stage > Stage::vertex && stage < Stage::fragment;
}

struct Shader;
struct ShaderInfo;

} // namespace tepui::nir
