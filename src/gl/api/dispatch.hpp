// The way from a program's call to its implementation.
#pragma once

#include "gl/context.hpp"

namespace tepui::gl {

// With the initial-exec model, reading this is one instruction rather than a call.
[[gnu::tls_model("initial-exec")]] extern constinit thread_local Context* current_context;

// Such as "glDrawArrays".
const char* entry_name(Entry entry);

// Draws waiting vertices, or raises the error that forbids the call.
bool admit_slowly(Context& ctx) noexcept;

// Whether the function may be called now.
[[gnu::always_inline]] inline bool admit(Context& ctx, Entry entry) {
    ctx.entry = entry;
    if (ctx.callable[static_cast<unsigned>(entry)].has(ctx.mode)) [[likely]]
        return true;
    return admit_slowly(ctx);
}

} // namespace tepui::gl
