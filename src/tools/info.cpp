// Opens each device as EGL would, and says what came of it.
#include "tools/info.hpp"

#include "gl/device.hpp"
#include "util/debug.hpp"
#include "util/text.hpp"

namespace tepui::tools {
namespace {

void print_extensions(const gl::Device& gl) {
    const char* heading = "Extensions:";
    for (const char* extension : gl.extensions)
        fmt::print("  {:11} {}\n", std::exchange(heading, ""), extension);
}

// Returns why the device can't be used, or nothing.
std::string print_versions(pipe::Device& device) {
    if (!device.declined.empty())
        return device.declined;
    const Ref<pipe::Screen> screen = device.open();
    if (!screen)
        return "it failed to open";
    const gl::Device gl(screen);
    if (gl.es_version == 0)
        return "it lacks what OpenGL ES 2.0 needs";
    fmt::print("  Renderer:   {}\n  Version:    OpenGL ES {}.{}, EGL 1.5\n", gl.renderer, gl.es_version / 10,
               gl.es_version % 10);
    print_extensions(gl);
    if (gl.has_desktop) {
        fmt::print("  Desktop:    OpenGL 3.3, GLX 1.4\n");
        print_extensions(gl.speaking(gl::Api::compatibility));
    }
    return {};
}

} // namespace

int print_info() {
    DebugSwitch::list_if_asked();
    fmt::print("Tepui {}, built with: {}\n", TEPUI_VERSION, TEPUI_DRIVERS);
    bool has_usable = false;
    for (const Ref<pipe::Device>& device : pipe::find_devices()) {
        fmt::print("\n{}\n  Driver:     {}\n", device->name, device->driver);
        if (!device->details.empty())
            fmt::print("  Runs on:    {}\n", device->details);
        if (const std::string why = print_versions(*device); !why.empty())
            fmt::print("  Declined:   {}\n", why);
        else
            has_usable = true;
    }
    if (!has_usable) {
        const std::string_view asked = setting("TEPUI_DRIVER");
        fmt::print("\nNo device is usable{}, so Tepui leaves programs to other EGL vendors.\n",
                   asked.empty() ? "" : fmt::format(" with TEPUI_DRIVER={}", asked));
    }
    return has_usable ? 0 : 1;
}

} // namespace tepui::tools
