// Vertex array objects, and the pipe's vertex input that is derived from them.
#include "gl/vertex/vertex_array.hpp"

#include <cstring>

#include "gl/context.hpp"
#include "gl/draw/derive.hpp"
#include "gl/legacy/legacy.hpp"
#include "util/bits.hpp"

namespace tepui::gl {

namespace {

bool is_fetchable(const VertexAttribute& attribute, const VertexBinding& binding, const pipe::Caps& caps) {
    const size_t misalignment = (binding.offset | binding.stride | attribute.relative_offset) &
                                (attribute.format.alignment(caps.vertex_words) - 1);
    return !binding.client_memory && attribute.fetched_as != pipe::Format::none && misalignment == 0 &&
           binding.stride <= caps.max_vertex_stride;
}

// Tells the pipe of the layout only if it differs from the last one, which most changes of array don't.
void send_layout(Context& ctx, VertexArray& array) {
    VertexState& state = ctx.vertex;
    static_assert(std::has_unique_object_representations_v<pipe::VertexLayout>);
    if (state.sent_serial &&
        std::memcmp(&array.input.layout, &state.sent_layout, sizeof state.sent_layout) == 0) {
        array.layout_serial = state.sent_serial;
        return;
    }
    state.sent_layout = array.input.layout;
    state.sent_serial = array.layout_serial = ++state.last_serial;
    ctx.pipe_dirty |= pipe::Dirty::vertex_layout;
}

void bind_vertex_array(Context& ctx, VertexArray* array) {
    ctx.set(ctx.vertex.array, array, Dirty::vertex_array);
}

} // namespace

VertexArray::VertexArray(GLuint name) : Object(name) {
    for (size_t i = 0; i < attributes.size(); ++i)
        attributes[i].binding = static_cast<uint8_t>(i);
    attributes[attrib::secondary_color].type.size = 3;
    attributes[attrib::secondary_color].format.channels = 3;
    attributes[attrib::secondary_color].fetched_as = pipe::Format::r32g32b32_sfloat;
}

void VertexArray::detach(const Buffer& buffer) {
    if (indices == &buffer)
        indices = nullptr;
    for (VertexBinding& binding : bindings) {
        if (binding.buffer == &buffer) {
            binding.buffer = nullptr;
            stale = true;
        }
    }
}

bool VertexArray::has_locked_buffer() const {
    for (const unsigned i : SetBits(enabled)) {
        const Ref<Buffer>& buffer = bindings[attributes[i].binding].buffer;
        if (buffer && buffer->is_locked())
            return true;
    }
    return false;
}

bool VertexArray::lacks_buffer() const {
    for (const unsigned i : SetBits(enabled)) {
        if (!bindings[attributes[i].binding].buffer)
            return true;
    }
    return false;
}

void VertexArray::rebuild(const pipe::Caps& caps, uint64_t buffer_epoch,
                          const glsl::AttributeSources& sources) {
    input.layout = {};
    slots = unfetchable = 0;
    sources_ = sources;
    // The pipe has too few buffers for the bindings of both kinds of attribute.
    const bool shares_buffers = enabled >> pipe::max_vertex_attributes == 0;
    for (unsigned i = 0; i < pipe::max_vertex_attributes; ++i) {
        if ((uint64_t{enabled} >> source_of(i) & 1) == 0) // a material has no array
            continue;
        slots |= 1U << i;
        const VertexAttribute& attribute = feeding(i);
        const VertexBinding& binding = bindings[attribute.binding];
        if (!is_fetchable(attribute, binding, caps)) {
            unfetchable |= 1U << i;
            continue;
        }
        const uint8_t buffer = shares_buffers ? attribute.binding : i;
        input.layout.attributes[i] = {attribute.fetched_as, buffer, attribute.relative_offset};
        input.layout.steps[buffer] = {binding.stride, binding.divisor};
        input.buffers[buffer] = binding.buffer && binding.offset < binding.buffer->size
                                    ? pipe::VertexBuffer{binding.buffer->storage.get(), binding.offset}
                                    : pipe::VertexBuffer{};
    }
    input.layout.enabled = slots & ~unfetchable;
    layout_serial = 0;
    stale = false;
    epoch_ = buffer_epoch;
}

void derive_vertex_array(Context& ctx) {
    ctx.vertex.is_borrowed = false;
    ctx.vertex.batch = {};
    VertexArray& array = *ctx.vertex.array;
    array.refresh(ctx.caps, ctx.share.epoch(Shared::buffers), ctx.shaders.sources);
    ctx.pipe_state.vertex_input = &array.input;
    if (array.layout_serial == 0 || array.layout_serial != ctx.vertex.sent_serial)
        send_layout(ctx, array);
}

void derive_current_values(Context& ctx) {
    for (unsigned slot = 0; slot < pipe::max_vertex_attributes; ++slot)
        ctx.pipe_state.current_attributes[slot] = ctx.vertex.current[ctx.shaders.sources[slot]].bits;
    if (ctx.route.watches_edge_flag)
        ctx.dirty |= Dirty::variant;
    if (ctx.is_enabled(Capability::color_material) && !ctx.program.variant_key.has(Emulate::fixed_vertex))
        ctx.dirty |= Dirty::state_uniforms;
}

void api::GenVertexArrays(Context& ctx, GLsizei n, GLuint* arrays) {
    ctx.vertex.arrays.generate(ctx, n, arrays);
}

void api::DeleteVertexArrays(Context& ctx, GLsizei n, const GLuint* arrays) {
    ctx.vertex.arrays.remove(ctx, n, arrays, [&](VertexArray& array) {
        if (ctx.vertex.array == &array)
            bind_vertex_array(ctx, ctx.vertex.default_array.get());
    });
}

GLboolean api::IsVertexArray(Context& ctx, GLuint array) {
    return ctx.vertex.arrays.find(array) != nullptr;
}

void api::BindVertexArray(Context& ctx, GLuint array) {
    if (VertexArray* existing = array ? ctx.vertex.arrays.find(array) : ctx.vertex.default_array.get())
        bind_vertex_array(ctx, existing);
    else if (ctx.vertex.arrays.is_in_use(array))
        bind_vertex_array(ctx, ctx.vertex.arrays.find_or_create(array));
    else
        ctx.error(GL_INVALID_OPERATION, "the name was not generated, or has been deleted");
}

} // namespace tepui::gl
