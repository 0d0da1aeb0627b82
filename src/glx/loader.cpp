// All of libGLX_tepui.so.0: it hands libglvnd over to the core library.
#include "egl/entry.hpp"

#pragma GCC visibility push(default)
#include <glvnd/libglxabi.h>
#pragma GCC visibility pop

// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming): libglvnd names it
Bool __glx_Main(uint32_t version, const __GLXapiExports* exports, __GLXvendorInfo* vendor,
                __GLXapiImports* imports) {
    return reinterpret_cast<__PFNGLXMAINPROC>(tepui_entry("glx"))(version, exports, vendor, imports);
}
