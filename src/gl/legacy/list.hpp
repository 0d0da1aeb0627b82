// Display lists. A list is the calls that were made, with copies of all that their arguments pointed to. As
// it is closed, its runs of vertices become batches in GPU memory.
#pragma once

#include "gl/context.hpp"
#include "gl/pixel/client_pixels.hpp"
#include "util/arena.hpp"

#include <list>
#include <tuple>

namespace tepui::gl {

struct ListCommand {
    void (*run)(Context& ctx, const ListCommand& command);
    Proc function;
    const void* arguments;    // a std::tuple
    const PixelStore* unpack; // how its pixels lie, if it has any
    uint16_t argument_bytes;
    Entry entry;
};

class DisplayList : public Object {
public:
    using Object::Object;

    std::vector<ListCommand> commands;
    Arena arena;
    std::list<StoredBatch> batches;
};

class ListRecorder {
public:
    ListRecorder(Context& ctx, GLuint name, bool also_executes)
        : list(make_ref<DisplayList>(name)), executes(also_executes), ctx_(ctx) {}

    // Keeps a call of the context's current entry point. Returns whether the call should also run now.
    template <class... Arguments>
    [[gnu::noinline]] bool keep(void (*function)(Context&, Arguments...),
                                std::type_identity_t<Arguments>... arguments) {
        list->commands.push_back(make_command(function, arguments...));
        return executes;
    }

    template <class T>
    const T* copy(const T* values, int64_t count) {
        return static_cast<const T*>(copy(static_cast<const void*>(values), count * int64_t{sizeof(T)}));
    }
    const void* copy(const void* data, int64_t bytes);
    // These read the pixel buffer if there is one, and are for the next call that is kept.
    const GLubyte* copy_pixels(const void* data, PixelType type, ImageSize size, bool is_volume);
    const GLubyte* copy_blocks(const void* data, int64_t bytes);

    // Around the vertices of an array draw, which leaves the current values as they were.
    void mark_arrays(bool are_starting);
    void close();

    const Ref<DisplayList> list;
    const bool executes;

private:
    class Batcher;

    template <class... Arguments>
    ListCommand make_command(void (*function)(Context&, Arguments...), Arguments... arguments) {
        using Tuple = std::tuple<Arguments...>;
        const auto run = [](Context& ctx, const ListCommand& command) {
            std::apply(
                [&](const Arguments&... kept) {
                    reinterpret_cast<void (*)(Context&, Arguments...)>(command.function)(ctx, kept...);
                },
                *static_cast<const Tuple*>(command.arguments));
        };
        return {run,
                reinterpret_cast<Proc>(function),
                scratch_.make<Tuple>(arguments...),
                std::exchange(unpack_, nullptr),
                sizeof(Tuple),
                ctx_.entry};
    }

    Context& ctx_;
    Arena scratch_; // arguments, most of which the closed list won't need
    const PixelStore* unpack_ = nullptr;
};

// The size of each name that glCallLists is given; zero for an unknown type.
int64_t list_name_bytes(GLenum type);

} // namespace tepui::gl
