// Framebuffer configurations, and the X visuals that stand for them.
#include "gl/legacy/accumulation.hpp"
#include "glx/api.hpp"

namespace tepui::glx {
namespace {

enum class Match : uint8_t { ignored, exact, at_least, mask };

struct ConfigAttribute {
    int name;
    Match match;
    int initial; // of a request
    int (*value)(const Config&);
};

template <int value>
int always(const Config& /*config*/) {
    return value;
}

template <EGLint egl::Config::*member>
int from_base(const Config& config) {
    return config.base->*member;
}

int accumulation_size(const Config& config) {
    return config.has_accumulation ? gl::accumulation_bits : 0;
}

constexpr int any = static_cast<int>(GLX_DONT_CARE);

constexpr ConfigAttribute config_attributes[] = {
    {GLX_FBCONFIG_ID, Match::exact, any, [](const Config& config) { return config.id; }},
    {GLX_BUFFER_SIZE, Match::at_least, 0, from_base<&egl::Config::buffer_size>},
    {GLX_RED_SIZE, Match::at_least, 0, from_base<&egl::Config::red_size>},
    {GLX_GREEN_SIZE, Match::at_least, 0, from_base<&egl::Config::green_size>},
    {GLX_BLUE_SIZE, Match::at_least, 0, from_base<&egl::Config::blue_size>},
    {GLX_ALPHA_SIZE, Match::at_least, 0, from_base<&egl::Config::alpha_size>},
    {GLX_DEPTH_SIZE, Match::at_least, 0, from_base<&egl::Config::depth_size>},
    {GLX_STENCIL_SIZE, Match::at_least, 0, from_base<&egl::Config::stencil_size>},
    {GLX_SAMPLE_BUFFERS, Match::at_least, 0, from_base<&egl::Config::sample_buffers>},
    {GLX_SAMPLES, Match::at_least, 0, from_base<&egl::Config::samples>},
    {GLX_ACCUM_RED_SIZE, Match::at_least, 0, accumulation_size},
    {GLX_ACCUM_GREEN_SIZE, Match::at_least, 0, accumulation_size},
    {GLX_ACCUM_BLUE_SIZE, Match::at_least, 0, accumulation_size},
    {GLX_ACCUM_ALPHA_SIZE, Match::at_least, 0, accumulation_size},
    {GLX_DOUBLEBUFFER, Match::exact, any,
     [](const Config& config) -> int { return config.is_double_buffered; }},
    {GLX_VISUAL_ID, Match::ignored, any,
     [](const Config& config) { return static_cast<int>(config.visual); }},
    {GLX_SCREEN, Match::ignored, any, [](const Config& config) { return config.screen->number; }},
    {GLX_MAX_PBUFFER_WIDTH, Match::ignored, any, from_base<&egl::Config::max_size>},
    {GLX_MAX_PBUFFER_HEIGHT, Match::ignored, any, from_base<&egl::Config::max_size>},
    {GLX_MAX_PBUFFER_PIXELS, Match::ignored, any, from_base<&egl::Config::max_pixels>},
    {GLX_USE_GL, Match::ignored, any, always<True>},
    {GLX_RGBA, Match::ignored, any, always<True>},
    {GLX_LEVEL, Match::exact, 0, always<0>},
    {GLX_STEREO, Match::exact, False, always<False>},
    {GLX_AUX_BUFFERS, Match::at_least, 0, always<0>},
    {GLX_RENDER_TYPE, Match::mask, GLX_RGBA_BIT, always<GLX_RGBA_BIT>},
    {GLX_DRAWABLE_TYPE, Match::mask, GLX_WINDOW_BIT,
     always<GLX_WINDOW_BIT | GLX_PIXMAP_BIT | GLX_PBUFFER_BIT>},
    {GLX_X_RENDERABLE, Match::exact, any, always<True>},
    {GLX_X_VISUAL_TYPE, Match::exact, any, always<GLX_TRUE_COLOR>},
    {GLX_CONFIG_CAVEAT, Match::exact, any,
     [](const Config& config) { return config.has_accumulation ? GLX_SLOW_CONFIG : GLX_NONE; }},
    {GLX_TRANSPARENT_TYPE, Match::exact, GLX_NONE, always<GLX_NONE>},
    {GLX_TRANSPARENT_INDEX_VALUE, Match::ignored, any, always<0>},
    {GLX_TRANSPARENT_RED_VALUE, Match::ignored, any, always<0>},
    {GLX_TRANSPARENT_GREEN_VALUE, Match::ignored, any, always<0>},
    {GLX_TRANSPARENT_BLUE_VALUE, Match::ignored, any, always<0>},
    {GLX_TRANSPARENT_ALPHA_VALUE, Match::ignored, any, always<0>},
    {GLX_FRAMEBUFFER_SRGB_CAPABLE_ARB, Match::exact, any,
     [](const Config& config) -> int { return config.is_srgb; }},
};

const ConfigAttribute* find_attribute(int name) {
    const ConfigAttribute* found = std::ranges::find(config_attributes, name, &ConfigAttribute::name);
    return found != std::end(config_attributes) ? found : nullptr;
}

using Criteria = std::map<int, int>;

bool meets(const Config& config, const Criteria& criteria) {
    if (const auto id = criteria.find(GLX_FBCONFIG_ID); id != criteria.end() && id->second != any)
        return config.id == id->second;
    return std::ranges::all_of(config_attributes, [&](const ConfigAttribute& attribute) {
        const int wanted =
            criteria.contains(attribute.name) ? criteria.at(attribute.name) : attribute.initial;
        const int value = attribute.value(config);
        return wanted == any || attribute.match == Match::ignored ||
               (attribute.match == Match::exact  ? value == wanted
                : attribute.match == Match::mask ? (wanted & ~value) == 0
                                                 : value >= wanted);
    });
}

// Best first.
std::vector<const Config*> matching_configs(const Screen* screen, const Criteria& criteria) {
    std::vector<const Config*> found;
    for (const Config& config : screen ? std::span(screen->configs) : std::span<const Config>()) {
        if (meets(config, criteria))
            found.push_back(&config);
    }
    const auto asks_for = [&](int name) { return criteria.contains(name) && criteria.at(name) > 0; };
    std::ranges::stable_sort(found, {}, [&](const Config* config) {
        const egl::Config& base = *config->base;
        return std::tuple(config->has_accumulation, config->is_srgb, base.buffer_size,
                          config->is_double_buffered, base.samples,
                          asks_for(GLX_DEPTH_SIZE) ? -base.depth_size : base.depth_size, base.stencil_size);
    });
    return found;
}

// For XFree.
const Config** returned_list(std::span<const Config* const> configs, int* count) {
    auto* list = configs.empty() ? nullptr : static_cast<const Config**>(malloc(configs.size_bytes()));
    if (list)
        std::ranges::copy(configs, list);
    if (count)
        *count = list ? static_cast<int>(configs.size()) : 0;
    return list;
}

// Of those like `example`, which comes first.
std::vector<VisualID> visuals_like(const Screen& screen, VisualID example) {
    int count = 0;
    XVisualInfo wanted = {.visualid = example};
    const std::unique_ptr<XVisualInfo, int (*)(void*)> first(
        XGetVisualInfo(screen.display, VisualIDMask, &wanted, &count), XFree);
    const std::unique_ptr<XVisualInfo, int (*)(void*)> all(
        first ? XGetVisualInfo(screen.display,
                               VisualScreenMask | VisualDepthMask | VisualClassMask | VisualRedMaskMask,
                               first.get(), &count)
              : nullptr,
        XFree);
    std::vector<VisualID> visuals = {example};
    for (const XVisualInfo& visual : std::span(all.get(), all ? count : 0)) {
        if (visual.visualid != example)
            visuals.push_back(visual.visualid);
    }
    return visuals;
}

} // namespace

std::vector<Config> make_configs(Screen& screen) {
    std::vector<Config> configs;
    for (const egl::Config& base : screen.session->configs) {
        for (unsigned kind = 0; base.visual_id != 0 && kind < (base.samples == 0 ? 4 : 2); ++kind)
            configs.push_back({&screen, &base, 0, kind % 2 == 0, kind >= 2});
        if (base.visual_id != 0)
            configs.push_back({.screen = &screen, .base = &base, .is_srgb = true});
    }
    // Those that serve most programs get visuals of their own first.
    std::ranges::stable_sort(configs, {}, [](const Config& config) {
        const egl::Config& base = *config.base;
        return std::tuple(-base.stencil_size, base.samples, -base.alpha_size, config.is_srgb,
                          config.has_accumulation, -base.depth_size);
    });
    std::map<VisualID, std::vector<VisualID>> unused;
    for (Config& config : configs) {
        const VisualID example = config.base->visual_id;
        if (!unused.contains(example))
            unused[example] = visuals_like(screen, example);
        std::vector<VisualID>& visuals = unused[example];
        config.id = static_cast<int>(&config - configs.data()) + 1;
        config.owns_visual = !visuals.empty();
        config.visual = config.owns_visual ? visuals.front() : example;
        if (config.owns_visual)
            visuals.erase(visuals.begin());
    }
    return configs;
}

// A visual that no config has needed for itself is as good as the one that it is like.
const Config* config_of_visual(::Display* display, const XVisualInfo* visual) {
    const Screen* screen = visual ? find_screen(display, visual->screen) : nullptr;
    if (!screen)
        return nullptr;
    if (const auto owner = std::ranges::find(screen->configs, visual->visualid, &Config::visual);
        owner != screen->configs.end())
        return &*owner;
    const std::vector<VisualID> alike = visuals_like(*screen, visual->visualid);
    const auto found = std::ranges::find_first_of(screen->configs, alike, {}, &Config::visual);
    return found != screen->configs.end() ? &*found : nullptr;
}

XVisualInfo* choose_visual(::Display* display, int screen, int* list) {
    Criteria criteria = {{GLX_DOUBLEBUFFER, False}, {GLX_RENDER_TYPE, GLX_COLOR_INDEX_BIT}};
    for (; list && *list != None; ++list) {
        const int name = *list;
        if (!find_attribute(name))
            return nullptr;
        if (name == GLX_RGBA)
            criteria[GLX_RENDER_TYPE] = GLX_RGBA_BIT;
        else if (name != GLX_USE_GL)
            criteria[name] = name == GLX_DOUBLEBUFFER || name == GLX_STEREO ? True : *++list;
    }
    const std::vector<const Config*> found = matching_configs(find_screen(display, screen), criteria);
    const auto best = std::ranges::find_if(found, &Config::owns_visual);
    return best != found.end() ? visual_of_config(display, *best) : nullptr;
}

int get_config(::Display* display, XVisualInfo* visual, int attribute, int* value) {
    if (const Config* config = config_of_visual(display, visual))
        return get_config_attribute(display, config, attribute, value);
    *value = False;
    return attribute == GLX_USE_GL ? Success : GLX_BAD_VISUAL;
}

const Config** choose_configs(::Display* display, int screen, const int* list, int* count) {
    Criteria criteria;
    for (const auto [name, value] : attributes_of(list)) {
        if (!find_attribute(static_cast<int>(name)))
            return returned_list({}, count);
        criteria[static_cast<int>(name)] = static_cast<int>(value);
    }
    return returned_list(matching_configs(find_screen(display, screen), criteria), count);
}

const Config** get_configs(::Display* display, int screen, int* count) {
    return choose_configs(display, screen, nullptr, count);
}

int get_config_attribute(::Display* /*display*/, const Config* config, int attribute, int* value) {
    const ConfigAttribute* found = find_attribute(attribute);
    if (found)
        *value = found->value(*config);
    return found ? Success : GLX_BAD_ATTRIBUTE;
}

XVisualInfo* visual_of_config(::Display* display, const Config* config) {
    XVisualInfo wanted = {.visualid = config->visual};
    int count = 0;
    return XGetVisualInfo(display, VisualIDMask, &wanted, &count);
}

} // namespace tepui::glx
