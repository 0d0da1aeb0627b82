// Vertex array objects. Each keeps the pipe's form of itself, so binding one derives nothing.
#pragma once

#include "gallium/auxiliary/vertex_rewrite.hpp"
#include "gl/buffer/buffer.hpp"

namespace tepui::gl {

// An attribute's format in the words of glVertexAttrib*Format.
struct AttributeType {
    GLenum16 type = GL_FLOAT;
    uint8_t size = 4;
    bool normalized = false;
    bool integer = false;
    bool operator==(const AttributeType&) const = default;
};

struct VertexAttribute {
    AttributeType type;
    aux::VertexFormat format;
    pipe::Format fetched_as = pipe::Format::r32g32b32a32_sfloat; // `none` if the screen lacks the format
    uint8_t binding = 0;
    uint16_t relative_offset = 0;
    // What glVertexAttrib*Pointer was given; for queries only.
    GLsizei given_stride = 0;
    const void* given_pointer = nullptr;
};

struct VertexBinding {
    Ref<Buffer> buffer;
    const std::byte* client_memory = nullptr; // instead of a buffer
    size_t offset = 0;
    uint32_t stride = 16;
    uint32_t divisor = 0;
};

class VertexArray : public Object {
public:
    explicit VertexArray(GLuint name);

    void detach(const Buffer& buffer);
    bool has_locked_buffer() const;
    // Whether an enabled attribute has no buffer.
    bool lacks_buffer() const;

    // Brings `input` and `unfetchable` up to date.
    void refresh(const pipe::Caps& caps, uint64_t buffer_epoch) {
        if (stale || epoch_ != buffer_epoch)
            rebuild(caps, buffer_epoch);
    }

    bool stale = true;    // set on any change to the attributes or bindings
    uint32_t enabled = 0; // bit n: attribute n
    uint32_t unfetchable =
        0; // enabled attributes that must be copied for each draw, which `input` leaves out
    uint64_t layout_serial = 0; // see VertexState; zero if it has none
    Ref<Buffer> indices;

private:
    void rebuild(const pipe::Caps& caps, uint64_t buffer_epoch);

    uint64_t epoch_ = 0;

public:
    pipe::VertexInput input;
    std::array<VertexAttribute, pipe::max_vertex_attributes> attributes;
    std::array<VertexBinding, pipe::max_vertex_buffers> bindings;
};

} // namespace tepui::gl
