// All that a window-system binding, such as EGL, sees of GL. Functions may throw std::bad_alloc.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string_view>

#include "gl/device.hpp"

namespace tepui::gl {

// The version is always the highest of its API, and buffer access is always robust.
struct ContextConfig {
    Api api = Api::es;
    Context* share_with = nullptr; // of the same device; used during creation only
    bool debug = false;
    bool forward_compatible = false;
    bool robust_access = false;
    bool lose_on_reset = false;
};

struct Extent {
    uint32_t width = 0;
    uint32_t height = 0;
};

struct DrawableConfig {
    pipe::Format color = pipe::Format::none; // as GL draws to it: sRGB for an sRGB surface
    pipe::Format depth_stencil = pipe::Format::none;
    // What the program is told, which may be less than the formats store.
    bool has_alpha = false;
    uint8_t depth_bits = 0;
    uint8_t stencil_bits = 0;
    uint8_t samples = 1;
    bool flipped = false; // the first row in memory is the top one, as in a window
    bool has_accumulation = false;
    bool is_linear_in_es = false; // which, unlike desktop GL, can't turn sRGB off
    // What desktop GL is told. A window of one buffer shows it at each flush.
    enum class Buffering : uint8_t { only_back, only_front, both } buffering = Buffering::only_back;
};

// A surface: the default framebuffer. The window system supplies its colour buffer, and GL makes the rest.
// Contexts on several threads may have it bound at once.
class Drawable : public RefCounted {
public:
    // All null, and of no size, if the window system has no colour buffer to give.
    struct Buffers {
        Ref<pipe::Texture> color; // multisampled if the config is
        Ref<pipe::Texture> depth_stencil;
        Ref<pipe::Texture> front; // null until it is asked for
        Extent extent;
    };

    explicit Drawable(const DrawableConfig& config) : config(config) {}
    // All that follows is for the contexts that are bound.
    void bind(Context& ctx);
    void unbind(Context& ctx);

    // The colour format that a context is told of, and the one through which it draws now.
    pipe::Format shown_color(const Context& ctx) const;
    pipe::Format drawn_color(const Context& ctx) const;
    // The buffers of this frame, fetched on first use.
    const Buffers& buffers(Context& ctx);
    // How many frames ago the colour buffer was last shown; zero if it is new.
    uint32_t age(Context& ctx);
    // The window system's colour buffer, with all that `ctx` has drawn in it. May be null.
    Ref<pipe::Texture> resolve(Context& ctx);
    // Resolves and presents. The depth and stencil are dropped, and the next use fetches again. False if the
    // window is gone. `damage` is passed on to present_color().
    bool swap(Context& ctx, std::span<const pipe::Rect> damage);

    // Gives the drawable a front buffer. From then on GL keeps both colour buffers itself.
    void use_front(Context& ctx);
    // Presents what has been drawn to the front buffer, if anything.
    void flush_front(Context& ctx);

    // The size now, without fetching; for the first viewport.
    virtual Extent extent() = 0;

    const DrawableConfig config;
    std::atomic<bool> is_front_changed = false;
    std::vector<Vec4> accumulation; // empty until it is used

protected:
    // The single-sampled colour buffer of the next frame, or null. The other buffers take its size.
    virtual Ref<pipe::Texture> acquire_color() = 0;
    // Shows the acquired buffer.
    virtual bool present_color(Context& ctx, std::span<const pipe::Rect> damage) = 0;

private:
    void copy_color(Context& ctx, pipe::Texture& to, pipe::Texture& from) const;
    void fetch(pipe::Screen& screen);
    void let_go(Context& ctx);
    void tell_users(Context& ctx);

    std::recursive_mutex mutex_;
    std::map<Context*, Buffers> users_; // each with what it last saw, which its derived state points to
    uint32_t frames_ = 0;
    Buffers buffers_;
    Ref<pipe::Texture> acquired_;
    bool has_front_ = false;
    bool fetched_ = false;
};

struct ContextDeleter {
    void operator()(Context* ctx) const;
};
using ContextPtr = std::unique_ptr<Context, ContextDeleter>;

ContextPtr create_context(const Ref<Device>& device, const ContextConfig& config);

// Flushes this thread's context and lets go of its drawables, then makes `ctx` current, if it isn't null.
void make_current(Context* ctx, Drawable* draw, Drawable* read);

// For flushes, fences and presenting. It draws any vertices that are waiting.
pipe::Context& pipe_context(Context& ctx);

// Copies the groups of state that glPushAttrib names.
void copy_state(Context& to, Context& from, GLbitfield groups);

using Proc = void (*)();
// Null for a function that Tepui doesn't have.
Proc get_proc_address(std::string_view name);

} // namespace tepui::gl
