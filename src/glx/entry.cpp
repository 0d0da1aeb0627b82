// The core library's one exported symbol.
#include "egl/entry.hpp"

#include "egl/api.hpp"
#include "glx/vendor.hpp"
#include "wsi/gbm/gbm.hpp"

void* tepui_entry(const char* binding) {
    if (std::string_view(binding) == "gbm")
        return tepui::wsi::gbm_backend_entry();
    return std::string_view(binding) == "glx" ? tepui::glx::vendor_entry() : tepui::egl::vendor_entry();
}
