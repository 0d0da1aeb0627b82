// The thunks. Each finds the thread's context, asks it whether the function may be called, lets a display
// list keep the call, calls the implementation and turns std::bad_alloc into GL_OUT_OF_MEMORY.
#include "gl/api/dispatch.hpp"

#include "gl/api/arguments.hpp"
#include "gl/legacy/evaluators.hpp"
#include "gl/legacy/immediate.hpp"
#include "gl/legacy/list.hpp"
#include "gl/state/writer.hpp"
#include "gl/texture/target.hpp"

#include <algorithm>

namespace tepui::gl {

[[gnu::tls_model("initial-exec")]] constinit thread_local Context* current_context = nullptr;

bool admit_slowly(Context& ctx) noexcept {
    const Modes modes = ctx.callable[static_cast<unsigned>(ctx.entry)];
    if (ctx.lost)
        return ctx.fail(GL_CONTEXT_LOST, "the context was lost");
    if (!modes)
        return ctx.fail(GL_INVALID_OPERATION, "this context's version and extensions lack the function");
    if (ctx.mode == Mode::in_primitive)
        return ctx.fail(GL_INVALID_OPERATION, "the call is between glBegin and glEnd");
    flush_vertices(ctx);
    return true;
}

namespace {

[[gnu::always_inline]] inline Context* enter(Entry entry) {
    Context* ctx = current_context;
    return ctx && admit(*ctx, entry) ? ctx : nullptr;
}

template <auto function, class... Arguments>
[[gnu::noinline]] void shared_thunk(Entry entry, Arguments... arguments) {
    if (Context* ctx = enter(entry)) [[likely]] {
        try {
            if (!ctx->recorder || ctx->recorder->keep(function, arguments...)) [[likely]]
                function(*ctx, arguments...);
        } catch (const std::bad_alloc&) {
            ctx->out_of_memory();
        }
    }
}

// For the calls of which a frame may have millions.
template <auto quickly, auto function, class... Arguments>
[[gnu::always_inline]] inline void quick_thunk(Entry entry, Arguments... arguments) {
    if (Context* ctx = current_context; !ctx || !quickly(*ctx, arguments...)) [[unlikely]]
        shared_thunk<function>(entry, arguments...);
}

struct Alias {
    uint32_t name_offset;
    Entry entry;
};

#include "gl/api/thunks.inc"

std::string_view name_of(const Alias& alias) {
    return alias_names + alias.name_offset;
}

} // namespace

// Its own name sorts before those with a suffix.
const char* entry_name(Entry entry) {
    return name_of(*std::ranges::find(alias_table, entry, &Alias::entry)).data();
}

Proc get_proc_address(std::string_view name) {
    const Alias* alias = std::ranges::lower_bound(alias_table, name, {}, name_of);
    return alias != std::end(alias_table) && name_of(*alias) == name ? thunk_of(alias->entry) : nullptr;
}

} // namespace tepui::gl
