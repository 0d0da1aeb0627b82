// The one symbol that the core library exports, for the thin libraries over it.
#pragma once

// The start function of a window-system binding: libglvnd's __glx_Main for "glx", __egl_Main for "egl". For
// "gbm", the table of libgbm's backend.
extern "C" [[gnu::visibility("default")]] void* tepui_entry(const char* binding);
