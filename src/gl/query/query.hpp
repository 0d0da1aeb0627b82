// Query objects.
#pragma once

#include "gallium/pipe/resource.hpp"
#include "gl/object.hpp"

namespace tepui::gl {

class Query : public Object {
public:
    Query(GLuint name, GLenum target, Ref<pipe::Query> counter)
        : Object(name), target(target), counter(std::move(counter)) {}

    const GLenum target;
    const Ref<pipe::Query> counter; // null if the CPU counts
    uint64_t count = 0;
    bool active = false;
    std::optional<uint64_t> result; // once it is known
};

void end_active_queries(Context& ctx);

} // namespace tepui::gl
