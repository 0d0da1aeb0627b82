// The thunks. Each finds the thread's context, asks it whether the function may be called, lets a display
// list keep the call, calls the implementation and turns std::bad_alloc into GL_OUT_OF_MEMORY.
#include "gl/api/dispatch.hpp"

#include "gl/api/arguments.hpp"
#include "gl/legacy/evaluators.hpp"
#include "gl/legacy/immediate.hpp"
#include "gl/legacy/list.hpp"
#include "gl/state/writer.hpp"
#include "gl/texture/target.hpp"
#include "util/spelling_hash.hpp"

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
    ctx.end_batch();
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
    uint16_t name_offset;
    uint16_t name_size;
    Entry entry;
};

#include "gl/api/thunks.inc"

constexpr std::string_view name_of(const Alias& alias) {
    return {alias_names + alias.name_offset, alias.name_size};
}

// libglvnd asks for thousands of names whenever a program starts. An empty slot has no name.
constexpr auto alias_slots = [] {
    std::array<Alias, std::bit_ceil(std::size(alias_table) * 3 / 2)> slots = {};
    for (const Alias& alias : alias_table) {
        size_t index = home_slot(hash_spelling(name_of(alias)), slots.size());
        while (slots[index].name_size != 0)
            index = (index + 1) % slots.size();
        slots[index] = alias;
    }
    return slots;
}();

} // namespace

// Its own name sorts before those with a suffix.
const char* entry_name(Entry entry) {
    return name_of(*std::ranges::find(alias_table, entry, &Alias::entry)).data();
}

Proc get_proc_address(std::string_view name) {
    for (size_t index = home_slot(hash_spelling(name), alias_slots.size()); alias_slots[index].name_size != 0;
         index = (index + 1) % alias_slots.size()) {
        if (same_spelling(name_of(alias_slots[index]), name))
            return thunk_of(alias_slots[index].entry);
    }
    return nullptr;
}

} // namespace tepui::gl
