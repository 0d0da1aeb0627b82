// Display lists. A list is the calls that were made, with copies of all that their arguments pointed to. Its
// runs of vertices become batches in GPU memory.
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

// It points to `arguments`.
template <class... Arguments>
ListCommand make_command(Entry entry, void (*function)(Context&, Arguments...),
                         const std::tuple<Arguments...>& arguments) {
    const auto run = [](Context& ctx, const ListCommand& command) {
        std::apply(
            [&](const Arguments&... kept) {
                reinterpret_cast<void (*)(Context&, Arguments...)>(command.function)(ctx, kept...);
            },
            *static_cast<const std::tuple<Arguments...>*>(command.arguments));
    };
    return {run, reinterpret_cast<Proc>(function), &arguments, nullptr, sizeof arguments, entry};
}

class DisplayList : public Object {
public:
    using Object::Object;

    std::vector<ListCommand> commands;
    Arena arena;
    std::list<StoredBatch> batches;
};

// Fills a list. Whole primitives, and the attributes set around them, become stored batches. A primitive
// stays as its calls if it has any other call in it, or if it sets an attribute that its first vertex took
// from outside the list. A call that repeats a setting is dropped, so that it doesn't end a batch.
class ListBuilder {
public:
    ListBuilder(Context& ctx, DisplayList& list) : ctx_(ctx), list_(list) {}

    void add(const ListCommand& command);
    // As a call that gives floats would.
    void add_attribute(unsigned attribute, AttributeValue value);
    // Around the vertices of an array draw, which leaves the current values as they were.
    void begin_arrays() { before_arrays_ = current_; }
    void end_arrays() { current_ = before_arrays_; }
    // Stores all that has been gathered.
    void flush();

private:
    void put(ListCommand command);
    template <class... Arguments>
    void put(Entry entry, void (*function)(Context&, Arguments...), Arguments... arguments);
    void put_attribute(unsigned attribute, AttributeValue value);
    void add_vertex();
    bool add_to_primitive(const ListCommand& command);
    bool repeats_setting(const ListCommand& command);
    void store_batch();
    void end_primitive();
    void resume_gathering();

    Context& ctx_;
    DisplayList& list_;
    GatheredBatch batch_;
    std::optional<GLenum> open_mode_; // of the primitive that is being gathered
    uint32_t open_vertices_ = 0;
    struct {
        CurrentValues values = {};
        uint64_t known = 0; // attributes whose values the list has settled
        uint64_t unset = 0; // of those, the ones that the context won't have been told
    } current_, before_arrays_;
    // A list of points, lines, triangles or quads that has become calls, until the end of one of them.
    struct Interruption {
        GLenum mode;
        uint32_t vertices;
    };
    std::optional<Interruption> interruption_;
    // What the list has set since it last did anything else but draw.
    struct {
        std::array<std::optional<decltype(AttributeValue::bits)>, attrib::count - attrib::material0>
            materials;
        std::optional<std::tuple<GLenum>> shade_model;
        std::optional<std::tuple<GLenum, GLuint>> texture;
        std::optional<std::tuple<GLfloat>> line_width, point_size;
    } settings_;
};

class ListRecorder {
public:
    ListRecorder(Context& ctx, GLuint name, bool also_executes)
        : list(make_ref<DisplayList>(name)), executes(also_executes), builder(ctx, *list), ctx_(ctx) {}

    // Keeps a call of the context's current entry point. Returns whether the call should also run now.
    template <class... Arguments>
    [[gnu::noinline]] bool keep(void (*function)(Context&, Arguments...),
                                std::type_identity_t<Arguments>... arguments) {
        const std::tuple<Arguments...> kept(arguments...);
        ListCommand command = make_command(ctx_.entry, function, kept);
        command.unpack = std::exchange(unpack_, nullptr);
        builder.add(command);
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

    const Ref<DisplayList> list;
    const bool executes;
    ListBuilder builder;

private:
    Context& ctx_;
    const PixelStore* unpack_ = nullptr;
};

// The size of each name that glCallLists is given; zero for an unknown type.
int64_t list_name_bytes(GLenum type);

} // namespace tepui::gl
