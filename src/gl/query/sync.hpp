// Sync objects. A GLsync is a name in the share group's table, so a stale or wild one is safely refused.
#pragma once

#include "gallium/pipe/resource.hpp"
#include "gl/object.hpp"

namespace tepui::gl {

class Sync : public Object {
public:
    Sync(GLuint name, Ref<pipe::Fence> fence) : Object(name), fence(std::move(fence)) {}

    const Ref<pipe::Fence> fence;
};

// Raises GL_INVALID_VALUE if there is none. It is a reference because another thread may delete a sync
// while this one waits for it.
Ref<Sync> checked_sync(Context& ctx, const void* handle);

} // namespace tepui::gl
