// How a shader's sampler and image types relate to textures.
#pragma once

#include "compiler/glsl/reflection.hpp"
#include "gl/texture/state.hpp"

namespace tepui::gl {

inline TextureTarget target_read_by(const glsl::ValueType& type) {
    using enum TextureTarget;
    // By glsl::TextureShape, then by whether it is an array.
    static constexpr TextureTarget targets[][2] = {{d1, d1_array},
                                                   {d2, d2_array},
                                                   {d3},
                                                   {cube, cube_array},
                                                   {rectangle},
                                                   {buffer},
                                                   {multisample, multisample_array},
                                                   {external}};
    return targets[static_cast<size_t>(type.shape)][type.arrayed];
}

} // namespace tepui::gl
