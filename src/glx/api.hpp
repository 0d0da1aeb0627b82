// GLX's objects and functions. Each object stands on one of EGL's, for the same X connection.
#pragma once

#include "egl/api.hpp"

#include <GL/glx.h>

#include <map>

namespace tepui::glx {

class Screen;

struct Config {
    Screen* screen;
    const egl::Config* base;
    int id = 0;
    bool is_double_buffered = true;
    bool has_accumulation = false;
    bool is_srgb = false;
    VisualID visual = 0;
    bool owns_visual = false; // others share it if the server has too few
};

struct Drawable {
    enum Kind : uint8_t { bare_window, window, pixmap, pbuffer };

    Kind kind;
    const Config* config;
    Ref<egl::Surface> surface;
    unsigned long event_mask = 0;
    bool is_preserved = true;
};

// Its EGL context owns it.
struct Context final : RefCounted {
    Context(Screen* owner, const Config* chosen, egl::Context* inner)
        : screen(owner), config(chosen), base(inner) {}

    Screen* screen;
    const Config* config; // may be null
    egl::Context* base;
};

// Lives until its display is closed.
class Screen {
public:
    ::Display* display;
    int number;
    Ref<egl::Session> session;
    std::vector<Config> configs;

    std::mutex mutex;
    std::map<XID, Drawable> drawables; // guarded
};

// screen.cpp
// Null if Tepui has no device for it.
Screen* find_screen(::Display* display, int number);
std::vector<Screen*> screens_of(::Display* display);
// GLX's own errors are counted from the extension's first.
enum class GlxError : uint8_t {
    bad_context,
    bad_drawable = 2,
    bad_pixmap,
    bad_config = 9,
    bad_pbuffer,
    bad_window = 12,
    bad_profile
};
// Each tells the program's X error handler.
egl::Failure fail(::Display* display, uint8_t core_error, XID resource = 0);
egl::Failure fail(::Display* display, GlxError error, XID resource = 0);
const char* query_server_string(::Display* display, int screen, int name);
const char* get_client_string(::Display* display, int name);
const char* query_extensions_string(::Display* display, int screen);
Bool query_renderer_integer(::Display* display, int screen, int renderer, int attribute, unsigned* value);
Bool query_current_renderer_integer(int attribute, unsigned* value);
const char* query_renderer_string(::Display* display, int screen, int renderer, int attribute);
const char* query_current_renderer_string(int attribute);

// The pairs of a list, which may be null.
std::vector<egl::Attribute> attributes_of(const int* list);

// config.cpp
std::vector<Config> make_configs(Screen& screen);
const Config* config_of_visual(::Display* display, const XVisualInfo* visual);
XVisualInfo* choose_visual(::Display* display, int screen, int* list);
int get_config(::Display* display, XVisualInfo* visual, int attribute, int* value);
const Config** choose_configs(::Display* display, int screen, const int* list, int* count);
const Config** get_configs(::Display* display, int screen, int* count);
int get_config_attribute(::Display* display, const Config* config, int attribute, int* value);
XVisualInfo* visual_of_config(::Display* display, const Config* config);

// context.cpp
Screen* current_screen();
Context* create_context_with_attributes(::Display* display, const Config* config, Context* share, Bool direct,
                                        const int* list);
Context* create_new_context(::Display* display, const Config* config, int render_type, Context* share,
                            Bool direct);
Context* create_context(::Display* display, XVisualInfo* visual, Context* share, Bool direct);
void destroy_context(::Display* display, Context* context);
void copy_context(::Display* display, Context* from, Context* to, unsigned long mask);
Bool is_direct(::Display* display, Context* context);
int query_context(::Display* display, Context* context, int attribute, int* value);
Bool make_context_current(::Display* display, XID draw, XID read, Context* context);
Bool make_current(::Display* display, XID drawable, Context* context);
void wait_gl();
void wait_x();

// drawable.cpp
// A plain X window gets a surface on first use. Null if the name is no drawable.
Ref<egl::Surface> surface_of(const Context& context, XID name);
XID create_window(::Display* display, const Config* config, ::Window window, const int* list);
XID create_pixmap(::Display* display, const Config* config, Pixmap pixmap, const int* list);
XID create_visual_pixmap(::Display* display, XVisualInfo* visual, Pixmap pixmap);
XID create_pbuffer(::Display* display, const Config* config, const int* list);
void destroy_window(::Display* display, XID name);
void destroy_pixmap(::Display* display, XID name);
void destroy_pbuffer(::Display* display, XID name);
void query_drawable(::Display* display, XID name, int attribute, unsigned* value);
void select_event(::Display* display, XID name, unsigned long mask);
void get_selected_event(::Display* display, XID name, unsigned long* mask);
void swap_buffers(::Display* display, XID name);
void set_swap_interval(::Display* display, XID name, int interval);
int set_current_swap_interval(unsigned interval);
int set_positive_swap_interval(int interval);
int get_current_swap_interval();

// font.cpp
void use_x_font(Font font, int first, int count, int list_base);

} // namespace tepui::glx
