// A context's framebuffers and their bindings.
#pragma once

#include "gl/object.hpp"

namespace tepui::gl {

class Framebuffer;
class Renderbuffer;

struct FramebufferState {
    FramebufferState();
    ~FramebufferState();

    // The bound ones; deleting one unbinds it.
    Framebuffer* draw = nullptr;
    Framebuffer* read = nullptr;
    // Both are named zero. They show the context's draw and read drawables, which may differ.
    Ref<Framebuffer> default_draw;
    Ref<Framebuffer> default_read;
    Ref<Renderbuffer> renderbuffer;
    NameTable<Framebuffer> objects;
};

} // namespace tepui::gl
