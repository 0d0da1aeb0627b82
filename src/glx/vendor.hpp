// All that the rest of the library needs of GLX, without X11's headers and their macros.
#pragma once

namespace tepui::glx {

// libglvnd's __glx_Main.
void* vendor_entry();

} // namespace tepui::glx
