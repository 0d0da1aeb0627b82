// The thunks. Each finds the thread's context, asks it whether the function may be called, calls the
// implementation and turns std::bad_alloc into GL_OUT_OF_MEMORY.
#include "gl/api/dispatch.hpp"

#include <algorithm>
#include <new>

#include "gl/context.hpp"

namespace tepui::gl {

[[gnu::tls_model("initial-exec")]] constinit thread_local Context* current_context = nullptr;

namespace {

[[gnu::cold, gnu::noinline]] void refuse_call(Context& ctx) {
    if (ctx.lost)
        ctx.error(GL_CONTEXT_LOST, "the context was lost");
    else
        ctx.error(GL_INVALID_OPERATION, "this context's version and extensions lack the function");
}

[[gnu::always_inline]] inline Context* enter(Entry entry) {
    Context* ctx = current_context;
    if (!ctx) [[unlikely]]
        return nullptr;
    ctx->entry = entry;
    if (ctx->callable[static_cast<unsigned>(entry)]) [[likely]]
        return ctx;
    refuse_call(*ctx);
    return nullptr;
}

struct EntryInfo {
    const char* name;
    Proc thunk;
};

struct Alias {
    std::string_view name;
    Entry entry;
};

} // namespace

#include "gl/api/thunks.inc"

const char* entry_name(Entry entry) {
    return entry_table[static_cast<unsigned>(entry)].name;
}

Proc get_proc_address(std::string_view name) {
    const Alias* alias = std::ranges::lower_bound(alias_table, name, {}, &Alias::name);
    if (alias == std::end(alias_table) || alias->name != name)
        return nullptr;
    return entry_table[static_cast<unsigned>(alias->entry)].thunk;
}

} // namespace tepui::gl
