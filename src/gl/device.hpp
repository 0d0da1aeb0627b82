// What GL makes of a screen, worked out once: its features, limits and strings.
#pragma once

#include <bitset>
#include <mutex>
#include <string>
#include <vector>

#include "compiler/glsl/options.hpp"
#include "gallium/pipe/screen.hpp"
#include "gl/types.hpp"
#include "util/debug.hpp"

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
    explicit Device(Ref<pipe::Screen> opened, Api spoken = Api::es);

    // The same screen under another API, which lives as long as this device. Desktop ones need `has_desktop`.
    const Device& speaking(Api wanted) const;

    // Converts YUV. It is compiled on first use.
    Ref<pipe::Program> video_program() const;
    bool has(Feature feature) const { return features[static_cast<unsigned>(feature)]; }

    const Ref<pipe::Screen> screen;
    const Api api;
    glsl::Options glsl;       // its limits are GL's too
    unsigned es_version = 0;  // such as 31; 0 if the screen can't do ES 2.0
    bool has_desktop = false; // OpenGL 3.3, in both profiles

    std::bitset<feature_count> features;
    std::bitset<0x10000> tokens; // those that the features define
    std::array<Modes, entry_count> entries = {};

    std::string renderer;
    std::string extension_string;
    std::vector<const char*> extensions;

    // Installed by EGL. Null for a handle that names no image.
    Ref<SharedImage> (*find_shared_image)(void* handle) = nullptr;

private:
    void enable_features();

    mutable std::mutex mutex_;
    mutable Ref<pipe::Program> video_program_;
    mutable std::array<Ref<Device>, api_count> siblings_;
};

} // namespace tepui::gl
