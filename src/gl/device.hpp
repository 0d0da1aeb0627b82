// What GL makes of a screen, worked out once: its features, limits and strings.
#pragma once

#include <bitset>
#include <string>
#include <vector>

#include "compiler/glsl/options.hpp"
#include "gallium/pipe/screen.hpp"
#include "gl/api/entry_points.hpp"

namespace tepui::gl {

inline constexpr unsigned max_texture_units = 96;
inline constexpr unsigned max_image_units = 32;
inline constexpr unsigned max_uniform_buffer_bindings = 72;
inline constexpr unsigned max_storage_buffer_bindings = 32;
inline constexpr unsigned max_atomic_counter_bindings = 8;
inline constexpr unsigned max_vertex_stride = 2048;
inline constexpr unsigned max_relative_offset = 2047;

class SharedImage;

class Device : public RefCounted {
public:
    explicit Device(Ref<pipe::Screen> opened);

    bool has(Feature feature) const { return features[static_cast<unsigned>(feature)]; }

    const Ref<pipe::Screen> screen;
    glsl::Options glsl;      // its limits are GL's too
    unsigned es_version = 0; // such as 31; 0 if the screen can't do ES 2.0

    std::bitset<feature_count> features;
    std::bitset<0x10000> tokens; // those that the features define
    std::array<bool, entry_count> entries = {};

    std::string renderer;
    std::string extension_string;
    std::vector<const char*> extensions;

    // Installed by EGL. Null for a handle that names no image.
    Ref<SharedImage> (*find_shared_image)(void* handle) = nullptr;

private:
    void enable_features();
};

} // namespace tepui::gl
