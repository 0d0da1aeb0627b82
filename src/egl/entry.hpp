// The one symbol that the core library exports, for the thin libraries over it.
#pragma once

// The start function of a window-system binding: for "egl", libglvnd's __egl_Main. Null for an unknown name.
extern "C" [[gnu::visibility("default")]] void* tepui_entry(const char* binding);
