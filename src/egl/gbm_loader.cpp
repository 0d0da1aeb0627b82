// All of tepui_gbm.so: it hands libgbm over to the core library.
#include "egl/entry.hpp"

extern "C" [[gnu::visibility("default")]] const void* gbmint_get_backend(const void* /*core*/) {
    return tepui_entry("gbm");
}
