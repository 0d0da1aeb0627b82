// Versions, profiles and extensions, checked against what the context offers.
#include "compiler/glsl/preprocessor/version.hpp"

#include "compiler/glsl/preprocessor/lexer.hpp"
#include "compiler/glsl/preprocessor/literals.hpp"
#include "util/text.hpp"

#include <algorithm>

namespace tepui::glsl {
namespace {

constexpr uint16_t es_versions[] = {100, 300, 310};
constexpr uint16_t desktop_versions[] = {110, 120, 130, 140, 150, 330};

std::span<const uint16_t> offered_versions(bool es, const Options& options) {
    const std::span<const uint16_t> known = es ? std::span<const uint16_t>(es_versions) : desktop_versions;
    return {known.begin(), std::upper_bound(known.begin(), known.end(),
                                            es ? options.max_es_version : options.max_desktop_version)};
}

std::string list_versions(const Options& options) {
    std::string list;
    for (const bool es : {true, false}) {
        for (const uint16_t version : offered_versions(es, options))
            append(list, "{}{}{}", list.empty() ? "" : ", ", version, es && version > 100 ? " es" : "");
    }
    return list;
}

ExtensionSet offered_extensions(const Language& language, const Options& options) {
    ExtensionSet offered;
    for (uint8_t i = 0; i < uint8_t(Extension::count); i++) {
        if (language.admits(Extension(i)))
            offered = offered | Extension(i);
    }
    return ExtensionSet::from_bits(offered.bits() & options.extensions);
}

bool is_valid_profile(std::string_view profile, const Language& language) {
    if (language.es)
        return profile == (language.version == 100 ? "" : "es");
    return profile.empty() || (language.version >= 150 && (profile == "core" || profile == "compatibility"));
}

} // namespace

Language read_version(DirectiveLine line, nir::Stage stage, const Options& options, const NameTable& names,
                      Diagnostics& diagnostics) {
    Language language = {.stage = stage, .version = uint16_t(options.api == Api::es ? 100 : 110)};
    std::string_view profile;
    if (!line.empty()) {
        const std::optional<uint64_t> number =
            line[0].kind == TokenKind::number ? integer_value(names.spelling(line[0].name())) : std::nullopt;
        if (!number || line.size() > 3) {
            diagnostics.error(line[0].location, "expected '#version NUMBER' or '#version NUMBER PROFILE'");
            return language;
        }
        language.version = uint16_t(std::min<uint64_t>(*number, never - 1));
        profile = line.size() == 3 ? spelling_of(line[1], names) : "";
    }
    language.es = language.version == 100 || profile == "es";
    language.compatibility = !language.es && (language.version < 140 || profile == "compatibility" ||
                                              (language.version == 140 && options.fixed_function));
    language.has_depth_modes = options.fixed_function;

    const std::span<const uint16_t> offered = offered_versions(language.es, options);
    if (std::find(offered.begin(), offered.end(), language.version) == offered.end()) {
        diagnostics.error(
            line.empty() ? 0 : line[0].location,
            fmt::format("{} is not supported; the versions are {}", language.name(), list_versions(options)));
    } else if (options.api == Api::core_profile && profile == "compatibility") {
        diagnostics.error(line[1].location, "a core context has no compatibility profile");
    } else if (!is_valid_profile(profile, language)) {
        diagnostics.error(line[1].location, fmt::format("{} has no profile '{}'", language.name(), profile));
    }
    // Rectangle textures are older than #extension, so shaders use them without asking.
    if (offered_extensions(language, options).intersects(Extension::arb_texture_rectangle))
        language.enabled = Extension::arb_texture_rectangle;
    if (nir::is_tessellation(stage) &&
        offered_extensions(language, options).intersects(Extension::arb_tessellation_shader))
        language.enabled = language.enabled | Extension::arb_tessellation_shader;
    return language;
}

void read_extension(DirectiveLine line, Language& language, const Options& options, const NameTable& names,
                    Diagnostics& diagnostics) {
    const bool well_formed =
        line.size() == 4 && line[0].kind == TokenKind::identifier && line[1].kind == TokenKind::colon;
    const std::string_view behaviour = well_formed ? spelling_of(line[2], names) : "";
    const bool wanted = behaviour == "require" || behaviour == "enable";
    if (!wanted && behaviour != "warn" && behaviour != "disable")
        return diagnostics.error(line[0].location,
                                 "expected '#extension NAME : require, enable, warn or disable'");

    const std::string_view name = spelling_of(line[0], names);
    ExtensionSet chosen = offered_extensions(language, options);
    if (name == "all") {
        if (wanted)
            return diagnostics.error(line[2].location, "'all' extensions can only be set to warn or disable");
    } else if (const std::optional<Extension> found = find_extension(name);
               found && chosen.intersects(*found)) {
        chosen = *found;
        language.compatibility |= *found == Extension::arb_compatibility && behaviour != "disable";
    } else {
        std::string message = fmt::format("extension {} is not supported in {}", name, language.name());
        if (behaviour == "require")
            return diagnostics.error(line[0].location, std::move(message));
        return diagnostics.warning(line[0].location, std::move(message));
    }
    language.enabled = behaviour == "disable" ? language.enabled.without(chosen) : language.enabled | chosen;
}

void predefine_macros(Macros& macros, const Language& language, const Options& options) {
    macros.predefine("__VERSION__", language.version);
    if (language.es)
        macros.predefine("GL_ES", 1);
    if (language.at_least(100, 130))
        macros.predefine("GL_FRAGMENT_PRECISION_HIGH", 1);
    if (language.at_least(never, 150))
        macros.predefine(language.compatibility ? "GL_compatibility_profile" : "GL_core_profile", 1);
    const ExtensionSet offered = offered_extensions(language, options);
    for (uint8_t i = 0; i < uint8_t(Extension::count); i++) {
        if (offered.intersects(Extension(i)))
            macros.predefine(extension_info(Extension(i)).name, 1);
    }
}

} // namespace tepui::glsl
