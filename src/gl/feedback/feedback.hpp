// Transform feedback objects.
#pragma once

#include "gl/buffer/buffer.hpp"

namespace tepui::gl {

struct DrawRequest;

class TransformFeedback : public Object {
public:
    using Object::Object;

    bool is_active() const { return static_cast<bool>(output); }

    std::array<IndexedBuffer, pipe::max_stream_output_buffers> ranges;

    // From glBeginTransformFeedback to glEndTransformFeedback.
    Ref<pipe::StreamOutput> output;
    Ref<Object> program;
    uint64_t vertices_left = 0;
    GLenum16 mode = GL_POINTS;
    bool paused = false;
};

// Checks a draw that is being captured, and takes room for its vertices.
bool reserve_capture(Context& ctx, const DrawRequest& request);

} // namespace tepui::gl
