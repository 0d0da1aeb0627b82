// The way from a program's call to its implementation.
#pragma once

#include "gl/frontend.hpp"

namespace tepui::gl {

// With the initial-exec model, reading this is one instruction rather than a call.
[[gnu::tls_model("initial-exec")]] extern constinit thread_local Context* current_context;

// Such as "glDrawArrays".
const char* entry_name(Entry entry);

} // namespace tepui::gl
