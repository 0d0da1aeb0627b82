// Setting and querying the attributes and bindings of the bound vertex array, and the current values.
#include <bit>
#include <cstring>

#include "gl/context.hpp"
#include "gl/hooks.hpp"
#include "gl/vertex/vertex_array.hpp"

namespace tepui::gl {

namespace {

struct ComponentType {
    enum Kind : uint8_t { unsigned_integer, signed_integer, real, fixed_point };
    GLenum16 token;
    Kind kind;
    uint8_t bits;
};

constexpr ComponentType component_types[] = {
    {GL_FLOAT, ComponentType::real, 32},
    {GL_UNSIGNED_BYTE, ComponentType::unsigned_integer, 8},
    {GL_BYTE, ComponentType::signed_integer, 8},
    {GL_UNSIGNED_SHORT, ComponentType::unsigned_integer, 16},
    {GL_SHORT, ComponentType::signed_integer, 16},
    {GL_UNSIGNED_INT, ComponentType::unsigned_integer, 32},
    {GL_INT, ComponentType::signed_integer, 32},
    {GL_HALF_FLOAT, ComponentType::real, 16},
    {GL_HALF_FLOAT_OES, ComponentType::real, 16},
    {GL_FIXED, ComponentType::fixed_point, 32},
    {GL_DOUBLE, ComponentType::real, 64},
    {GL_UNSIGNED_INT_2_10_10_10_REV, ComponentType::unsigned_integer, aux::VertexFormat::packed},
    {GL_INT_2_10_10_10_REV, ComponentType::signed_integer, aux::VertexFormat::packed},
};

format::Numeric numeric_class(ComponentType::Kind kind, const FormatRequest& request) {
    using enum format::Numeric;
    switch (kind) {
    case ComponentType::unsigned_integer:
        return request.integer ? uint : request.normalized ? unorm : uscaled;
    case ComponentType::signed_integer: return request.integer ? sint : request.normalized ? snorm : sscaled;
    case ComponentType::fixed_point: return sscaled;
    default: return sfloat;
    }
}

std::optional<aux::VertexFormat> checked_vertex_format(Context& ctx, const FormatRequest& request) {
    const bool is_bgra = request.size == GL_BGRA && ctx.is_desktop() && !request.integer;
    if (!is_bgra && (request.size < 1 || request.size > 4))
        return ctx.fail(GL_INVALID_VALUE, "the size is not between 1 and 4");
    const ComponentType* type = std::ranges::find(component_types, request.type, &ComponentType::token);
    if (type == std::end(component_types) || !ctx.knows(request.type))
        return ctx.fail(GL_INVALID_ENUM, "unknown type");
    const bool is_packed = type->bits == aux::VertexFormat::packed;
    if (request.integer && (is_packed || type->kind > ComponentType::signed_integer))
        return ctx.fail(GL_INVALID_ENUM, "the type is not a plain integer");
    if (is_bgra && (!request.normalized || (!is_packed && request.type != GL_UNSIGNED_BYTE)))
        return ctx.fail(GL_INVALID_OPERATION, "GL_BGRA needs normalised bytes, or a packed type");
    if (is_packed && request.size != 4 && !is_bgra)
        return ctx.fail(GL_INVALID_OPERATION, "a packed type needs a size of 4");
    return aux::VertexFormat{numeric_class(type->kind, request), type->bits,
                             static_cast<uint8_t>(is_bgra ? 4 : request.size),
                             type->kind == ComponentType::fixed_point, is_bgra};
}

void touch_vertex_array(Context& ctx) {
    ctx.vertex.array->stale = true;
    ctx.dirty |= Dirty::vertex_array;
}

template <class T>
void set_in_array(Context& ctx, T& state, const std::type_identity_t<T>& value) {
    if (state != value) {
        state = value;
        touch_vertex_array(ctx);
    }
}

bool set_attribute_format(Context& ctx, VertexAttribute& attribute, const FormatRequest& request) {
    const AttributeType& old = attribute.type;
    if (old.size == request.size && old.type == request.type && old.normalized == request.normalized &&
        old.integer == request.integer)
        return true;
    const auto format = checked_vertex_format(ctx, request);
    if (!format)
        return false;
    attribute.type = {static_cast<GLenum16>(request.type), static_cast<uint16_t>(request.size),
                      request.normalized, request.integer};
    attribute.format = *format;
    const pipe::Format exact = format->exact();
    const bool is_supported = exact != pipe::Format::none &&
                              ctx.screen.format_support(exact).usages.has(pipe::Usage::vertex_attribute);
    attribute.fetched_as = is_supported ? exact : pipe::Format::none;
    touch_vertex_array(ctx);
    return true;
}

void set_binding_source(Context& ctx, VertexBinding& binding, Buffer* buffer, const void* client_memory,
                        size_t offset, uint32_t stride) {
    if (rebind(binding.buffer, buffer))
        touch_vertex_array(ctx);
    set_in_array(ctx, binding.client_memory, static_cast<const std::byte*>(client_memory));
    set_in_array(ctx, binding.offset, offset);
    set_in_array(ctx, binding.stride, stride);
}

VertexAttribute* checked_attribute(Context& ctx, GLuint index) {
    return check_index(ctx, index, pipe::max_vertex_attributes) ? &ctx.vertex.array->attributes[index]
                                                                : nullptr;
}

VertexBinding* checked_binding(Context& ctx, GLuint index) {
    return check_index(ctx, index, pipe::max_vertex_buffers) ? &ctx.vertex.array->bindings[index] : nullptr;
}

bool check_named_array(Context& ctx) {
    return ctx.vertex.array->name != 0 || ctx.is_compatibility() ||
           ctx.fail(GL_INVALID_OPERATION, "the default vertex array is bound");
}

bool check_stride(Context& ctx, GLsizei stride) {
    if (stride < 0 || (static_cast<unsigned>(stride) > max_vertex_stride && ctx.has(Feature::es_3_1)))
        return ctx.fail(GL_INVALID_VALUE, "the stride is negative or above GL_MAX_VERTEX_ATTRIB_STRIDE");
    return true;
}

// The core profile has no default array.
bool check_generic_array(Context& ctx, GLuint index) {
    return checked_attribute(ctx, index) && (ctx.api != Api::core || check_named_array(ctx));
}

void set_separate_format(Context& ctx, GLuint index, const FormatRequest& request, GLuint relative_offset) {
    VertexAttribute* attribute = check_named_array(ctx) ? checked_attribute(ctx, index) : nullptr;
    if (!attribute)
        return;
    if (relative_offset > max_relative_offset)
        return ctx.error(GL_INVALID_VALUE, "the offset is above GL_MAX_VERTEX_ATTRIB_RELATIVE_OFFSET");
    if (set_attribute_format(ctx, *attribute, request))
        set_in_array(ctx, attribute->relative_offset, relative_offset);
}

bool get_current_attribute(const Context& ctx, GLuint index, StateWriter& out) {
    for (const uint32_t bits : ctx.vertex.current[index].bits) {
        switch (ctx.vertex.current_types[index]) {
        case GL_FLOAT: out(std::bit_cast<float>(bits)); break;
        case GL_INT: out(static_cast<int32_t>(bits)); break;
        default: out(bits);
        }
    }
    return true;
}

bool get_attribute_parameter(const Context& ctx, GLuint index, GLenum pname, StateWriter& out) {
    const VertexArray& array = *ctx.vertex.array;
    const VertexAttribute& attribute = array.attributes[index];
    switch (pname) {
    case GL_VERTEX_ATTRIB_ARRAY_ENABLED: return out(array.enabled >> index & 1);
    case GL_VERTEX_ATTRIB_ARRAY_SIZE: return out(attribute.type.size);
    case GL_VERTEX_ATTRIB_ARRAY_TYPE: return out(attribute.type.type);
    case GL_VERTEX_ATTRIB_ARRAY_NORMALIZED: return out(attribute.type.normalized);
    case GL_VERTEX_ATTRIB_ARRAY_INTEGER: return out(attribute.type.integer);
    case GL_VERTEX_ATTRIB_ARRAY_STRIDE: return out(attribute.given_stride);
    case GL_VERTEX_ATTRIB_ARRAY_DIVISOR: return out(array.bindings[attribute.binding].divisor);
    case GL_VERTEX_ATTRIB_ARRAY_BUFFER_BINDING:
        return out.name(array.bindings[attribute.binding].buffer.get());
    case GL_VERTEX_ATTRIB_BINDING: return out(attribute.binding);
    case GL_VERTEX_ATTRIB_RELATIVE_OFFSET: return out(attribute.relative_offset);
    case GL_CURRENT_VERTEX_ATTRIB: return get_current_attribute(ctx, index, out);
    default: return false;
    }
}

void query_attribute(Context& ctx, GLuint index, GLenum pname, StateWriter out) {
    if (index == 0 && pname == GL_CURRENT_VERTEX_ATTRIB && ctx.is_compatibility())
        return ctx.error(GL_INVALID_OPERATION, "attribute zero has no current value");
    if (checked_attribute(ctx, index) &&
        !(ctx.knows(pname) && get_attribute_parameter(ctx, index, pname, out)))
        ctx.error(GL_INVALID_ENUM, "unknown attribute parameter");
}

} // namespace

void set_attribute_pointer(Context& ctx, unsigned index, const FormatRequest& request, GLsizei stride,
                           const void* pointer) {
    VertexAttribute* attribute = &ctx.vertex.array->attributes[index];
    if (!check_stride(ctx, stride))
        return;
    Buffer* buffer = ctx.buffers.array.get();
    if (!buffer && pointer && ctx.vertex.array->name != 0)
        return ctx.error(GL_INVALID_OPERATION, "only the default vertex array can point to client memory");
    if (!set_attribute_format(ctx, *attribute, request))
        return;
    attribute->given_stride = stride;
    attribute->given_pointer = pointer;
    set_in_array(ctx, attribute->binding, index);
    set_in_array(ctx, attribute->relative_offset, 0);
    set_binding_source(ctx, ctx.vertex.array->bindings[index], buffer, buffer ? nullptr : pointer,
                       reinterpret_cast<uintptr_t>(pointer), stride ? stride : attribute->format.bytes());
}

void enable_attribute(Context& ctx, unsigned index, bool on) {
    uint32_t& enabled = ctx.vertex.array->enabled;
    set_in_array(ctx, enabled, on ? enabled | 1U << index : enabled & ~(1U << index));
}

bool get_indexed_vertex_state(Context& ctx, GLenum pname, GLuint index, StateWriter& out) {
    if (pname != GL_VERTEX_BINDING_BUFFER && pname != GL_VERTEX_BINDING_OFFSET &&
        pname != GL_VERTEX_BINDING_STRIDE && pname != GL_VERTEX_BINDING_DIVISOR)
        return false;
    const VertexBinding* binding = checked_binding(ctx, index);
    switch (binding ? pname : GL_NONE) {
    case GL_VERTEX_BINDING_BUFFER: return out.name(binding->buffer.get());
    case GL_VERTEX_BINDING_OFFSET: return out(binding->offset);
    case GL_VERTEX_BINDING_STRIDE: return out(binding->stride);
    case GL_VERTEX_BINDING_DIVISOR: return out(binding->divisor);
    default: return true;
    }
}

void api::EnableVertexAttribArray(Context& ctx, GLuint index) {
    if (check_generic_array(ctx, index))
        enable_attribute(ctx, index, true);
}

void api::DisableVertexAttribArray(Context& ctx, GLuint index) {
    if (check_generic_array(ctx, index))
        enable_attribute(ctx, index, false);
}

void api::VertexAttribPointer(Context& ctx, GLuint index, GLint size, GLenum type, GLboolean normalized,
                              GLsizei stride, const void* pointer) {
    if (check_generic_array(ctx, index))
        set_attribute_pointer(ctx, index, {size, type, normalized != GL_FALSE, false}, stride, pointer);
}

void api::VertexAttribIPointer(Context& ctx, GLuint index, GLint size, GLenum type, GLsizei stride,
                               const void* pointer) {
    if (check_generic_array(ctx, index))
        set_attribute_pointer(ctx, index, {size, type, false, true}, stride, pointer);
}

void api::VertexAttribFormat(Context& ctx, GLuint attribindex, GLint size, GLenum type, GLboolean normalized,
                             GLuint relativeoffset) {
    set_separate_format(ctx, attribindex, {size, type, normalized != GL_FALSE, false}, relativeoffset);
}

void api::VertexAttribIFormat(Context& ctx, GLuint attribindex, GLint size, GLenum type,
                              GLuint relativeoffset) {
    set_separate_format(ctx, attribindex, {size, type, false, true}, relativeoffset);
}

void api::VertexAttribDivisor(Context& ctx, GLuint index, GLuint divisor) {
    if (VertexAttribute* attribute = checked_attribute(ctx, index)) {
        set_in_array(ctx, attribute->binding, index);
        set_in_array(ctx, ctx.vertex.array->bindings[index].divisor, divisor);
    }
}

void api::VertexAttribBinding(Context& ctx, GLuint attribindex, GLuint bindingindex) {
    VertexAttribute* attribute = check_named_array(ctx) ? checked_attribute(ctx, attribindex) : nullptr;
    if (attribute && checked_binding(ctx, bindingindex))
        set_in_array(ctx, attribute->binding, bindingindex);
}

void api::VertexBindingDivisor(Context& ctx, GLuint bindingindex, GLuint divisor) {
    if (VertexBinding* binding = check_named_array(ctx) ? checked_binding(ctx, bindingindex) : nullptr)
        set_in_array(ctx, binding->divisor, divisor);
}

void api::BindVertexBuffer(Context& ctx, GLuint bindingindex, GLuint buffer, GLintptr offset,
                           GLsizei stride) {
    VertexBinding* binding = check_named_array(ctx) ? checked_binding(ctx, bindingindex) : nullptr;
    if (!binding || !check_stride(ctx, stride))
        return;
    if (offset < 0)
        return ctx.error(GL_INVALID_VALUE, "the offset is negative");
    if (buffer != 0 && !ctx.share.buffers.is_in_use(buffer))
        return ctx.error(GL_INVALID_OPERATION, "the buffer name was not generated, or has been deleted");
    set_binding_source(ctx, *binding, buffer ? ctx.share.buffers.find_or_create(buffer) : nullptr, nullptr,
                       offset, stride);
}

void api::GetVertexAttribfv(Context& ctx, GLuint index, GLenum pname, GLfloat* params) {
    query_attribute(ctx, index, pname, StateWriter(params));
}

void api::GetVertexAttribdv(Context& ctx, GLuint index, GLenum pname, GLdouble* params) {
    query_attribute(ctx, index, pname, StateWriter(params));
}

void api::GetVertexAttribiv(Context& ctx, GLuint index, GLenum pname, GLint* params) {
    query_attribute(ctx, index, pname, StateWriter(params));
}

void api::GetVertexAttribIiv(Context& ctx, GLuint index, GLenum pname, GLint* params) {
    query_attribute(ctx, index, pname, StateWriter(params));
}

void api::GetVertexAttribIuiv(Context& ctx, GLuint index, GLenum pname, GLuint* params) {
    query_attribute(ctx, index, pname, StateWriter(params));
}

void api::GetVertexAttribPointerv(Context& ctx, GLuint index, GLenum pname, void** pointer) {
    if (pname != GL_VERTEX_ATTRIB_ARRAY_POINTER)
        return ctx.error(GL_INVALID_ENUM, "unknown attribute pointer");
    if (const VertexAttribute* attribute = checked_attribute(ctx, index))
        *pointer = const_cast<void*>(attribute->given_pointer);
}

} // namespace tepui::gl
