// Decides which rows of features.txt a screen gets.
#include <span>

#include "gl/device.hpp"

namespace tepui::gl {

namespace {

struct FeatureInfo {
    const char* name;
    bool is_version;
    std::span<const Entry> entries;
    std::span<const GLenum16> tokens;
};

// The scope in which the needs in features.txt are evaluated.
struct FeatureProbe {
    using enum pipe::Format;
    using enum pipe::Usage;

    bool supports(Feature feature) const;

    bool has(Feature feature) const { return device.has(feature); }
    bool can(pipe::Usage usage, pipe::Format format) const {
        return device.screen->format_support(format).usages.has(usage);
    }

    bool meets_es_2_0() const {
        return caps.max_texture_size >= 64 && caps.max_textures >= 8 && caps.max_varying_vectors >= 8 &&
               can(color_target, r8g8b8a8_unorm);
    }
    bool meets_es_3_0() const {
        return caps.max_texture_size >= 2048 && caps.max_3d_texture_size >= 256 &&
               caps.max_array_layers >= 256 && caps.max_color_targets >= 4 && caps.max_textures >= 16 &&
               caps.max_uniform_buffers >= 12 && caps.max_uniform_buffer_size >= 16384 &&
               caps.max_varying_vectors >= 15 && device.glsl.limits.samples >= 4;
    }
    bool meets_es_3_1() const {
        return caps.compute && caps.max_images >= 4 && caps.max_storage_buffers >= 5 &&
               caps.max_storage_buffer_size >= 1U << 27 && caps.max_workgroup_invocations >= 128 &&
               caps.max_shared_memory >= 16384 && caps.max_vertex_stride >= max_vertex_stride &&
               caps.max_vertex_attribute_offset >= max_relative_offset;
    }

    const Device& device;
    const pipe::Caps& caps;
};

#include "gl/api/features.inc"

} // namespace

void Device::enable_features() {
    const FeatureProbe probe{*this, screen->caps()};
    for (unsigned i = 0; i < feature_count; ++i) {
        const FeatureInfo& feature = feature_table[i];
        if (!probe.supports(static_cast<Feature>(i)))
            continue;
        features.set(i);
        for (const Entry entry : feature.entries)
            entries[static_cast<unsigned>(entry)] = true;
        for (const GLenum16 token : feature.tokens)
            tokens.set(token);
        if (!feature.is_version)
            extensions.push_back(feature.name);
    }
    es_version = has(Feature::es_3_1) ? 31 : has(Feature::es_3_0) ? 30 : has(Feature::es_2_0) ? 20 : 0;
}

} // namespace tepui::gl
