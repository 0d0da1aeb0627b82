// The configs of a display, and their matching and sorting by EGL 1.5's table 3.4.
#include "egl/api.hpp"

#include <tuple>

namespace tepui::egl {
namespace {

using pipe::Format;

enum class Match : uint8_t { at_least, exact, mask, ignored };

struct ConfigAttribute {
    EGLint name;
    Match match;
    EGLint default_wanted;
    EGLint Config::*field; // null if every config has `constant`
    EGLint constant = 0;

    EGLint of(const Config& config) const { return field ? config.*field : constant; }
};

constexpr ConfigAttribute config_attributes[] = {
    {EGL_CONFIG_ID, Match::exact, EGL_DONT_CARE, &Config::id},
    {EGL_RED_SIZE, Match::at_least, 0, &Config::red_size},
    {EGL_GREEN_SIZE, Match::at_least, 0, &Config::green_size},
    {EGL_BLUE_SIZE, Match::at_least, 0, &Config::blue_size},
    {EGL_ALPHA_SIZE, Match::at_least, 0, &Config::alpha_size},
    {EGL_BUFFER_SIZE, Match::at_least, 0, &Config::buffer_size},
    {EGL_LUMINANCE_SIZE, Match::at_least, 0, nullptr},
    {EGL_ALPHA_MASK_SIZE, Match::at_least, 0, nullptr},
    {EGL_DEPTH_SIZE, Match::at_least, 0, &Config::depth_size},
    {EGL_STENCIL_SIZE, Match::at_least, 0, &Config::stencil_size},
    {EGL_SAMPLE_BUFFERS, Match::at_least, 0, &Config::sample_buffers},
    {EGL_SAMPLES, Match::at_least, 0, &Config::samples},
    {EGL_SURFACE_TYPE, Match::mask, EGL_WINDOW_BIT, &Config::surface_type},

    {EGL_RENDERABLE_TYPE, Match::mask, EGL_OPENGL_ES_BIT, &Config::renderable_type},
    {EGL_CONFORMANT, Match::mask, 0, &Config::renderable_type},
    {EGL_BIND_TO_TEXTURE_RGB, Match::exact, EGL_DONT_CARE, &Config::binds_rgb},
    {EGL_BIND_TO_TEXTURE_RGBA, Match::exact, EGL_DONT_CARE, &Config::binds_rgba},
    {EGL_COLOR_BUFFER_TYPE, Match::exact, EGL_RGB_BUFFER, nullptr, EGL_RGB_BUFFER},
    {EGL_CONFIG_CAVEAT, Match::exact, EGL_DONT_CARE, nullptr, EGL_NONE},
    {EGL_LEVEL, Match::exact, 0, nullptr},
    {EGL_MIN_SWAP_INTERVAL, Match::exact, EGL_DONT_CARE, nullptr, 0},
    {EGL_MAX_SWAP_INTERVAL, Match::exact, EGL_DONT_CARE, nullptr, 1},
    {EGL_NATIVE_RENDERABLE, Match::exact, EGL_DONT_CARE, nullptr, EGL_FALSE},
    {EGL_NATIVE_VISUAL_TYPE, Match::exact, EGL_DONT_CARE, &Config::visual_type},
    {EGL_NATIVE_VISUAL_ID, Match::ignored, 0, &Config::visual_id},
    {EGL_MAX_PBUFFER_WIDTH, Match::ignored, 0, &Config::max_size},
    {EGL_MAX_PBUFFER_HEIGHT, Match::ignored, 0, &Config::max_size},
    {EGL_MAX_PBUFFER_PIXELS, Match::ignored, 0, &Config::max_pixels},
    {EGL_TRANSPARENT_TYPE, Match::exact, EGL_NONE, nullptr, EGL_NONE},
    {EGL_TRANSPARENT_RED_VALUE, Match::ignored, 0, nullptr},
    {EGL_TRANSPARENT_GREEN_VALUE, Match::ignored, 0, nullptr},
    {EGL_TRANSPARENT_BLUE_VALUE, Match::ignored, 0, nullptr},
};

const ConfigAttribute* find_config_attribute(EGLAttrib name) {
    const ConfigAttribute* found = std::ranges::find(config_attributes, name, &ConfigAttribute::name);
    return found != std::end(config_attributes) ? found : nullptr;
}

bool is_valid_criterion(const ConfigAttribute& attribute, EGLAttrib value) {
    if (value == EGL_DONT_CARE)
        return attribute.name != EGL_LEVEL;
    switch (attribute.name) {
    case EGL_BIND_TO_TEXTURE_RGB:
    case EGL_BIND_TO_TEXTURE_RGBA:
    case EGL_NATIVE_RENDERABLE: return value == EGL_FALSE || value == EGL_TRUE;
    case EGL_COLOR_BUFFER_TYPE: return value == EGL_RGB_BUFFER || value == EGL_LUMINANCE_BUFFER;
    case EGL_CONFIG_CAVEAT:
        return value == EGL_NONE || value == EGL_SLOW_CONFIG || value == EGL_NON_CONFORMANT_CONFIG;
    case EGL_TRANSPARENT_TYPE: return value == EGL_NONE || value == EGL_TRANSPARENT_RGB;
    default: return attribute.match != Match::at_least || value >= 0;
    }
}

// What eglChooseConfig was asked for.
class Criteria {
public:
    Criteria() {
        std::ranges::transform(config_attributes, wanted_.begin(), &ConfigAttribute::default_wanted);
    }

    EGLint& operator[](EGLint name) { return wanted_[find_config_attribute(name) - config_attributes]; }

    bool accept(const Config& config) {
        if (const EGLint id = (*this)[EGL_CONFIG_ID]; id != EGL_DONT_CARE)
            return config.id == id;
        return std::ranges::all_of(config_attributes, [&](const ConfigAttribute& attribute) {
            const EGLint wanted = (*this)[attribute.name];
            const EGLint value = attribute.of(config);
            switch (wanted == EGL_DONT_CARE ? Match::ignored : attribute.match) {
            case Match::at_least: return value >= wanted;
            case Match::exact: return value == wanted;
            case Match::mask: return (value & wanted) == wanted;
            default: return true;
            }
        });
    }

    // More bits of the colours that were asked for come first, and then less of everything else.
    auto rank(const Config& config) {
        EGLint color_bits = 0;
        for (const EGLint name : {EGL_RED_SIZE, EGL_GREEN_SIZE, EGL_BLUE_SIZE, EGL_ALPHA_SIZE})
            color_bits += (*this)[name] > 0 ? find_config_attribute(name)->of(config) : 0;
        return std::tuple(-color_bits, config.buffer_size, config.samples, config.depth_size,
                          config.stencil_size, config.id);
    }

private:
    std::array<EGLint, std::size(config_attributes)> wanted_ = {};
};

EGLBoolean return_configs(std::span<const Config> found, EGLConfig* configs, EGLint capacity, EGLint* count) {
    if (configs && count) {
        found = found.first(std::min<size_t>(found.size(), std::max(capacity, 0)));
        for (const Config& config : found)
            *configs++ = std::bit_cast<EGLConfig>(EGLAttrib{config.id});
    }
    return answer(count, std::ssize(found));
}

struct DepthLayout {
    EGLint depth;
    EGLint stencil;
    Format format;
    Format fallback;
};

constexpr DepthLayout depth_layouts[] = {
    {0, 0, Format::none, Format::none},
    {16, 0, Format::d16_unorm, Format::d32_sfloat},
    {24, 0, Format::x8_d24_unorm_pack32, Format::d32_sfloat},
    {24, 8, Format::d24_unorm_s8_uint, Format::d32_sfloat_s8_uint},
};

// Adds `config`, whose colour is settled, with each depth layout and sample count that the screen has.
void add_variants(std::vector<Config>& configs, Config config, const pipe::Screen& screen) {
    for (const DepthLayout& layout : depth_layouts) {
        const bool has_first =
            screen.format_support(layout.format).usages.has(pipe::Usage::depth_stencil_target);
        config.depth_size = layout.depth;
        config.stencil_size = layout.stencil;
        config.depth_stencil = has_first ? layout.format : layout.fallback;
        unsigned counts = screen.format_support(config.color).sample_counts;
        if (layout.depth != 0)
            counts &= screen.format_support(config.depth_stencil).sample_counts;
        for (const EGLint samples : {1, 2, 4, 8}) {
            if ((counts & samples) == 0)
                continue;
            config.id = static_cast<EGLint>(configs.size()) + 1;
            config.sample_buffers = samples > 1 ? 1 : 0;
            config.samples = samples > 1 ? samples : 0;
            config.binds_rgb = samples == 1 ? EGL_TRUE : EGL_FALSE;
            config.binds_rgba = samples == 1 && config.alpha_size != 0 ? EGL_TRUE : EGL_FALSE;
            configs.push_back(config);
        }
    }
}

} // namespace

std::vector<Config> make_configs(const gl::Device& device, const wsi::Connection* connection) {
    const pipe::Caps& caps = device.screen->caps();
    const wsi::Visuals visuals = connection ? connection->visuals() : wsi::Visuals{};
    std::vector<Config> configs;
    const auto add = [&](Format color, bool has_alpha, uint32_t visual) {
        const auto& channels = format::describe(color).color;
        Config config = {.red_size = channels[0].bits,
                         .green_size = channels[1].bits,
                         .blue_size = channels[2].bits,
                         .alpha_size = has_alpha ? channels[3].bits : 0,
                         .color = color};
        config.buffer_size = config.red_size + config.green_size + config.blue_size + config.alpha_size;
        config.renderable_type = EGL_OPENGL_ES2_BIT | (device.es_version >= 30 ? EGL_OPENGL_ES3_BIT : 0) |
                                 (device.has_desktop ? EGL_OPENGL_BIT : 0);
        config.max_size =
            static_cast<EGLint>(std::min({caps.max_framebuffer_size, caps.max_texture_size, 1U << 15}));
        config.max_pixels = config.max_size * config.max_size;
        if (connection && config.red_size == 8) {
            config.surface_type |= EGL_WINDOW_BIT;
            config.visual_id = static_cast<EGLint>(visual);
            config.visual_type = visual != 0 && visuals.type != 0 ? visuals.type : EGL_NONE;
        }
        add_variants(configs, config, *device.screen);
    };
    add(Format::r8g8b8a8_unorm, true, visuals.opaque);
    add(Format::r8g8b8a8_unorm, false, visuals.opaque);
    add(Format::r5g6b5_unorm_pack16, false, 0);
    // Last, so that only a program that looks for this visual gets a see-through window.
    if (visuals.translucent != 0)
        add(Format::r8g8b8a8_unorm, true, visuals.translucent);
    return configs;
}

EGLBoolean get_configs(Session& session, EGLConfig* configs, EGLint capacity, EGLint* count) {
    return return_configs(session.configs, configs, capacity, count);
}

EGLBoolean choose_config(Session& session, const EGLint* list, EGLConfig* configs, EGLint capacity,
                         EGLint* count) {
    Criteria criteria;
    bool needs_pixmap = false;
    for (const auto [name, value] : attributes_of(list)) {
        if (name == EGL_MATCH_NATIVE_PIXMAP && value != EGL_DONT_CARE) {
            needs_pixmap = value != EGL_NONE;
            continue;
        }
        const ConfigAttribute* attribute = find_config_attribute(name);
        if (!attribute || !is_valid_criterion(*attribute, value))
            return fail(EGL_BAD_ATTRIBUTE, "not an attribute of a config, or not a value that it can have");
        criteria[attribute->name] = static_cast<EGLint>(value);
    }
    if ((criteria[EGL_SURFACE_TYPE] & EGL_WINDOW_BIT) == 0 || session.configs.front().visual_type == EGL_NONE)
        criteria[EGL_NATIVE_VISUAL_TYPE] = EGL_DONT_CARE;
    // No config has ES 1, yet GTK and xscreensaver ask for it, by default or by mistake, and then use OpenGL.
    if (criteria[EGL_RENDERABLE_TYPE] == EGL_OPENGL_ES_BIT)
        criteria[EGL_RENDERABLE_TYPE] = 0;
    if (needs_pixmap)
        criteria[EGL_SURFACE_TYPE] = EGL_PIXMAP_BIT;

    std::vector<Config> found = session.configs;
    std::erase_if(found, [&](const Config& config) { return !criteria.accept(config); });
    std::ranges::sort(found, {}, [&](const Config& config) { return criteria.rank(config); });
    return return_configs(found, configs, capacity, count);
}

EGLBoolean get_config_attrib(Session& /*session*/, const Config& config, EGLint attribute, EGLint* value) {
    const ConfigAttribute* found = find_config_attribute(attribute);
    return found ? answer(value, found->of(config)) : fail(EGL_BAD_ATTRIBUTE, "not an attribute of a config");
}

} // namespace tepui::egl
