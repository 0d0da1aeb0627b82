// Renderbuffer objects.
#pragma once

#include "gl/object.hpp"
#include "gl/texture/image.hpp"

namespace tepui::gl {

class Renderbuffer : public Object {
public:
    using Object::Object;

    void replace(Context& ctx, Image replacement);

    Image image = {{.internal_format = GL_RGBA4}};
};

// Raises an error if the target is wrong or nothing is bound.
Renderbuffer* bound_renderbuffer(Context& ctx, GLenum target);

} // namespace tepui::gl
