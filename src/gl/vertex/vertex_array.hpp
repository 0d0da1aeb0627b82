// Vertex array objects. Each keeps the pipe's form of itself, so binding one derives nothing.
#pragma once

#include "compiler/glsl/reflection.hpp"
#include "gallium/auxiliary/vertex_rewrite.hpp"
#include "gl/buffer/buffer.hpp"

namespace tepui::gl {

// An attribute's format in the words of glVertexAttrib*Format.
struct AttributeType {
    GLenum16 type = GL_FLOAT;
    uint16_t size = 4; // or GL_BGRA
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
    void refresh(const pipe::Caps& caps, uint64_t buffer_epoch, const glsl::AttributeSources& sources) {
        if (stale || epoch_ != buffer_epoch || sources_ != sources)
            rebuild(caps, buffer_epoch, sources);
    }
    // The attribute behind one of the pipe's slots.
    const VertexAttribute& feeding(unsigned slot) const { return attributes[source_of(slot)]; }

    bool stale = true;    // set on any change to the attributes or bindings
    uint32_t enabled = 0; // bit n: attribute n
    uint32_t slots = 0;   // bit n: the pipe's slot n has an enabled attribute
    uint32_t unfetchable =
        0; // of those, the ones that must be copied for each draw, which `input` leaves out
    uint64_t layout_serial = 0; // see VertexState; zero if it has none
    Ref<Buffer> indices;

private:
    void rebuild(const pipe::Caps& caps, uint64_t buffer_epoch, const glsl::AttributeSources& sources);
    unsigned source_of(unsigned slot) const {
        return sources_[slot] == attrib::position && (enabled & 1) == 0 ? +attrib::position_array
                                                                        : sources_[slot];
    }

    uint64_t epoch_ = 0;
    glsl::AttributeSources sources_ = glsl::generic_sources;

public:
    pipe::VertexInput input;
    std::array<VertexAttribute, attrib::with_arrays> attributes;
    std::array<VertexBinding, attrib::with_arrays> bindings;
};

struct FormatRequest {
    GLint size;
    GLenum type;
    bool normalized;
    bool integer;
};

// For any attribute of the bound array.
void set_attribute_pointer(Context& ctx, unsigned index, const FormatRequest& request, GLsizei stride,
                           const void* pointer);
void enable_attribute(Context& ctx, unsigned index, bool on);

} // namespace tepui::gl
