// A GL context: the state of every topic, and the pipe state that is derived from it.
//
// To implement an entry point, define it as `api::Name(Context& ctx, ...)`, under GL's own name without
// `gl` or a vendor suffix. api/generate.py writes its declaration and its thunk.
#pragma once

#include <string_view>

#include "gl/buffer/buffer.hpp"
#include "gl/draw/derived.hpp"
#include "gl/draw/route.hpp"
#include "gl/framebuffer/state.hpp"
#include "gl/frontend.hpp"
#include "gl/legacy/state.hpp"
#include "gl/pixel/state.hpp"
#include "gl/program/state.hpp"
#include "gl/share_group.hpp"
#include "gl/state/fixed_state.hpp"
#include "gl/texture/state.hpp"
#include "util/replaced.hpp"

namespace tepui::gl {

class DebugLog;
class Query;
class TransformFeedback;
class VertexArray;

struct VertexState {
    VertexArray* array = nullptr; // the bound one; deleting it unbinds it
    Ref<VertexArray> default_array;
    CurrentValues current = {};
    std::array<GLenum16, pipe::max_vertex_attributes> current_types = {};
    // The layout that the pipe was last given. Arrays that have the same one share its serial number.
    pipe::VertexLayout sent_layout;
    uint64_t sent_serial = 0;
    uint64_t last_serial = 0;
    pipe::VertexInput rewritten; // stands in for an array that the screen can't read as it is
    bool is_borrowed = false; // the pipe has `rewritten`, so a draw of the array itself must derive it again
    struct {
        bool has_input = false;  // `rewritten` serves batches, and the array needn't follow the shaders
        uint64_t attributes = 0; // that it is laid out for; zero if that is out of date
        uint64_t stored = 0;     // the serial number of the stored batch whose buffer it has, if any
    } batch;
    NameTable<VertexArray> arrays;
};

struct FeedbackState {
    TransformFeedback* object = nullptr; // the bound one; deleting it unbinds it
    Ref<TransformFeedback> default_object;
    std::vector<const TransformFeedback*> active;
    NameTable<TransformFeedback> objects;
};

struct QueryState {
    Ref<Query> occlusion, primitives_written, primitives_generated, time_elapsed; // the active ones
    bool is_conditional = false;
    bool skips_drawing = false; // because the condition failed
    NameTable<Query> queries;
};

class Context {
public:
    Context(const Ref<Device>& owner, const ContextConfig& requested);
    Context(const Context&) = delete;
    Context& operator=(const Context&) = delete;
    ~Context();

    // Records a GL error, and reports it through KHR_debug after the name of the function being called.
    [[gnu::cold]] void error(GLenum code, std::string_view why);
    Failure fail(GLenum code, std::string_view why) {
        error(code, why);
        return {};
    }
    [[gnu::cold]] void out_of_memory() noexcept;

    bool has(Feature feature) const { return device.has(feature); }
    bool is_desktop() const { return api != Api::es; }
    bool is_compatibility() const { return api == Api::compatibility; }
    // Whether one of the context's versions and extensions defines the token.
    bool knows(GLenum token) const { return token < device.tokens.size() && device.tokens[token]; }
    bool is_enabled(Capability capability) const { return fixed.enabled.has(capability); }

    // Sets a piece of state, and dirties its groups unless the value is the same.
    template <class T>
    void set(T& state, const std::type_identity_t<T>& value, DirtyMask groups) {
        if (state == value)
            return;
        state = value;
        dirty |= groups;
    }

    // Likewise, for a call that is let in while vertices wait.
    template <class T>
    void set_after_batch(T& state, const std::type_identity_t<T>& value, DirtyMask groups) {
        if (state == value)
            return;
        end_batch();
        state = value;
        dirty |= groups;
    }
    // Draws the vertices or bitmaps that are waiting. Does nothing between glBegin and glEnd.
    void end_batch() noexcept {
        if (mode != Mode::plain) [[unlikely]]
            draw_waiting();
    }

    // Brings pipe_state.framebuffer and `target` up to date. False, with the error raised, if incomplete.
    bool update_framebuffer();
    // Dirties what any context of the share group has changed.
    void observe_share_group() {
        if (seen_epoch_ != share.epoch()) [[unlikely]]
            catch_up();
    }
    // Whether pipe_state and `fast` are ready for a draw.
    bool is_clean() const { return !dirty && seen_epoch_ == share.epoch(); }
    // Looks whether the screen has been lost. From then on, calls raise GL_CONTEXT_LOST.
    bool check_lost();

private:
    void catch_up();
    void draw_waiting() noexcept;

    // First, so that they outlive every object.
    const Ref<ShareGroup> share_owner_;
    const std::unique_ptr<pipe::Context> pipe_owner_;
    uint64_t seen_epoch_ = 0;

public:
    ShareGroup& share;
    pipe::Context& pipe;
    DirtyMask dirty = all_dirty;
    pipe::DirtyMask pipe_dirty = pipe::DirtyMask::all(); // what the pipe has yet to be told
    Entry entry = {};                                    // the function being called
    Work program_work = Work::draw;                      // what pipe_state.program was derived for
    Mode mode = Mode::plain;
    const Api api;
    ListRecorder* recorder = nullptr; // null while a list runs
    // What calls can do to the open batch without any check; see immediate.hpp.
    uint64_t quick_attributes = 0;
    int64_t quick_mode = VertexBatch::no_mode;
    FastDraw fast;
    std::array<Modes, entry_count> callable;

    const Device& device;
    pipe::Screen& screen;
    const pipe::Caps& caps;
    const glsl::Limits& limits;
    const ContextConfig config;

    DrawTarget target;
    ActiveShaders shaders;
    pipe::State pipe_state;

    GLenum pending_error = GL_NO_ERROR;
    uint32_t error_count = 0;
    bool lost = false;
    bool reset_reported = false;
    bool has_had_drawable = false;
    Ref<Drawable> draw_drawable, read_drawable; // null while surfaceless
    std::unique_ptr<DebugLog> debug;

    FixedState fixed;
    BufferState buffers;
    VertexState vertex;
    FeedbackState feedback;
    QueryState query;
    ProgramState program;
    TextureState texture;
    FramebufferState framebuffer;
    PixelState pixel;
    Route route;
    LegacyState legacy;
    // The topic that last answered a glGet* query, by a hash of its token.
    struct Answerer {
        GLenum16 pname;
        uint8_t topic;
    };
    std::array<Answerer, 256> answerers = {};

private:
    std::array<uint64_t, shared_kind_count> seen_epochs_ = {};
};

// Replaces a piece of state for a draw of GL's own.
template <class T>
class Override {
public:
    Override(Context& ctx, T& state, T value, DirtyMask groups)
        : replaced_(state, value), ctx_(ctx), groups_(groups) {
        ctx.dirty |= groups;
    }
    ~Override() { ctx_.dirty |= groups_; }

private:
    const Replaced<T> replaced_;
    Context& ctx_;
    const DirtyMask groups_;
};

// `setting` is one of glClampColor's.
inline bool clamps(const Context& ctx, GLenum setting) {
    return setting == GL_TRUE || (setting == GL_FIXED_ONLY && !ctx.target.has_float_colors);
}

// A colour of GL's state, as fragments see it.
inline Vec4 shown_color(const Context& ctx, const Vec4& color) {
    return clamps(ctx, ctx.legacy.clamp_fragment_color) ? clamp_to_unit(color) : color;
}

// Queries don't wait for a draw to look at the framebuffer.
bool clamps_queries(Context& ctx);
inline Vec4 queried_color(Context& ctx, const Vec4& color) {
    return clamps_queries(ctx) ? clamp_to_unit(color) : color;
}

inline bool check_index(Context& ctx, GLuint index, size_t limit) {
    return index < limit || ctx.fail(GL_INVALID_VALUE, "the index is out of range");
}

// Whether transform feedback is active and not paused.
bool is_capturing(const Context& ctx);
// Whether a transform feedback object of this context, bound or not, is active with the program.
bool is_captured_from(const Context& ctx, const Object& program);

// Copies text the way that glGet*Log and their like do: cut to fit, terminated, its length reported.
void return_string(std::string_view text, GLsizei capacity, GLsizei* length, GLchar* out);

} // namespace tepui::gl
