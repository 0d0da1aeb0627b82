// Decides which rows of features.txt a screen gets.
#include <span>

#include "gl/device.hpp"

namespace tepui::gl {

namespace {

// Each has a mask of the APIs that it belongs to.
template <class T>
struct Member {
    T value;
    uint8_t apis;
};

struct FeatureInfo {
    const char* name;
    uint8_t apis;
    bool is_version;
    uint16_t first_entry, entries, first_token, tokens;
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

    bool meets_gl_3_3() const {
        return has(Feature::es_3_1) && caps.border_color && caps.clip_distances && caps.dual_source_blend &&
               caps.depth_clamp && caps.logic_ops && caps.max_storage_buffers >= 8;
    }

    const Device& device;
    const pipe::Caps& caps;
};

#include "gl/api/features.inc"
#include "util/debug.hpp"

} // namespace

// Desktop GL is built on ES, so its devices have the ES features too, without their names, functions or
// tokens.
void Device::enable_features() {
    const FeatureProbe probe{*this, screen->caps()};
    const unsigned own = 1U << static_cast<unsigned>(api);
    for (unsigned i = 0; i < feature_count; ++i) {
        const FeatureInfo& feature = feature_table[i];
        features[i] = (feature.apis & (own | 1)) != 0 && probe.supports(static_cast<Feature>(i));
        if (!features[i] || (feature.apis & own) == 0)
            continue;
        for (const auto [entry, apis] :
             std::span(feature_entries).subspan(feature.first_entry, feature.entries)) {
            if (apis & own)
                entries[static_cast<unsigned>(entry)] = entry_modes[static_cast<unsigned>(entry)];
        }
        for (const auto [token, apis] :
             std::span(feature_tokens).subspan(feature.first_token, feature.tokens)) {
            if (apis & own)
                tokens.set(token);
        }
        if (!feature.is_version)
            extensions.push_back(feature.name);
    }
    es_version = has(Feature::es_3_1) ? 31 : has(Feature::es_3_0) ? 30 : has(Feature::es_2_0) ? 20 : 0;
    has_desktop = probe.meets_gl_3_3();
}

} // namespace tepui::gl
