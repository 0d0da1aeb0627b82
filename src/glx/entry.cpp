// The core library's one exported symbol.
#include "egl/entry.hpp"

#include "egl/api.hpp"
#include "glx/vendor.hpp"

void* tepui_entry(const char* binding) {
    return std::string_view(binding) == "glx" ? tepui::glx::vendor_entry() : tepui::egl::vendor_entry();
}
