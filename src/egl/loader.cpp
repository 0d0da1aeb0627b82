// All of libEGL_tepui.so.0: it hands libglvnd over to the core library.
#include "egl/entry.hpp"

#pragma GCC visibility push(default)
#include <glvnd/libeglabi.h>
#pragma GCC visibility pop

// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming): libglvnd names it
EGLBoolean __egl_Main(uint32_t version, const __EGLapiExports* exports, __EGLvendorInfo* vendor,
                      __EGLapiImports* imports) {
    return reinterpret_cast<__PFNEGLMAINPROC>(tepui_entry("egl"))(version, exports, vendor, imports);
}
