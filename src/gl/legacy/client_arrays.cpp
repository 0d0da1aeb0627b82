// The arrays of the fixed-function attributes, and reading any array's elements on the CPU.
#include "gallium/auxiliary/index_rewrite.hpp"
#include "gl/draw/rewrite.hpp"
#include "gl/legacy/immediate.hpp"
#include "gl/legacy/legacy.hpp"
#include "gl/legacy/list.hpp"
#include "gl/vertex/vertex_array.hpp"

namespace tepui::gl {
namespace {

// An array's tokens. The types that it takes are named by the letters of glColor3ub and its like, in capitals
// if they are unsigned, with h for halves and p for the packed types.
struct ClientArray {
    uint8_t attribute;
    GLenum16 token, size, type, stride, pointer, buffer;
    std::string_view types;
    uint8_t least_size, most_size;
    bool normalized = false;
};

// clang-format off
constexpr ClientArray client_arrays[] = {
    {attrib::position_array, GL_VERTEX_ARRAY, GL_VERTEX_ARRAY_SIZE, GL_VERTEX_ARRAY_TYPE, GL_VERTEX_ARRAY_STRIDE,
     GL_VERTEX_ARRAY_POINTER, GL_VERTEX_ARRAY_BUFFER_BINDING, "sifdhp", 2, 4},
    {attrib::normal, GL_NORMAL_ARRAY, GL_NONE, GL_NORMAL_ARRAY_TYPE, GL_NORMAL_ARRAY_STRIDE,
     GL_NORMAL_ARRAY_POINTER, GL_NORMAL_ARRAY_BUFFER_BINDING, "bsifdhp", 3, 4, true},
    {attrib::color, GL_COLOR_ARRAY, GL_COLOR_ARRAY_SIZE, GL_COLOR_ARRAY_TYPE, GL_COLOR_ARRAY_STRIDE,
     GL_COLOR_ARRAY_POINTER, GL_COLOR_ARRAY_BUFFER_BINDING, "bBsSiIfdhp", 3, 4, true},
    {attrib::secondary_color, GL_SECONDARY_COLOR_ARRAY, GL_SECONDARY_COLOR_ARRAY_SIZE, GL_SECONDARY_COLOR_ARRAY_TYPE,
     GL_SECONDARY_COLOR_ARRAY_STRIDE, GL_SECONDARY_COLOR_ARRAY_POINTER, GL_SECONDARY_COLOR_ARRAY_BUFFER_BINDING,
     "bBsSiIfdhp", 3, 4, true},
    {attrib::fog, GL_FOG_COORD_ARRAY, GL_NONE, GL_FOG_COORD_ARRAY_TYPE, GL_FOG_COORD_ARRAY_STRIDE,
     GL_FOG_COORD_ARRAY_POINTER, GL_FOG_COORD_ARRAY_BUFFER_BINDING, "fdh", 1, 1},
    {attrib::edge_flag, GL_EDGE_FLAG_ARRAY, GL_NONE, GL_NONE, GL_EDGE_FLAG_ARRAY_STRIDE,
     GL_EDGE_FLAG_ARRAY_POINTER, GL_EDGE_FLAG_ARRAY_BUFFER_BINDING, "B", 1, 1, true},
    {attrib::index, GL_INDEX_ARRAY, GL_NONE, GL_INDEX_ARRAY_TYPE, GL_INDEX_ARRAY_STRIDE,
     GL_INDEX_ARRAY_POINTER, GL_INDEX_ARRAY_BUFFER_BINDING, "Bsifd", 1, 1},
    {attrib::tex_coord0, GL_TEXTURE_COORD_ARRAY, GL_TEXTURE_COORD_ARRAY_SIZE, GL_TEXTURE_COORD_ARRAY_TYPE,
     GL_TEXTURE_COORD_ARRAY_STRIDE, GL_TEXTURE_COORD_ARRAY_POINTER, GL_TEXTURE_COORD_ARRAY_BUFFER_BINDING,
     "sifdhp", 1, 4},
};
// clang-format on

const ClientArray* find_array(GLenum token, GLenum16 ClientArray::*which) {
    const ClientArray* found = std::ranges::find(client_arrays, token, which);
    return found != std::end(client_arrays) && token != GL_NONE ? found : nullptr;
}

unsigned attribute_of(const Context& ctx, const ClientArray& array) {
    return array.attribute + (array.attribute == attrib::tex_coord0 ? ctx.legacy.client_unit : 0);
}

char type_letter(GLenum type) {
    constexpr std::string_view letters = "bBsSiIf---dh";
    if (type == GL_INT_2_10_10_10_REV || type == GL_UNSIGNED_INT_2_10_10_10_REV)
        return 'p';
    return type - GL_BYTE < letters.size() ? letters[type - GL_BYTE] : '-';
}

void set_client_pointer(Context& ctx, GLenum token, GLint size, GLenum type, GLsizei stride,
                        const void* pointer) {
    const ClientArray& array = *find_array(token, &ClientArray::token);
    const bool is_bgra = size == GL_BGRA && (token == GL_COLOR_ARRAY || token == GL_SECONDARY_COLOR_ARRAY);
    if (array.types.find(type_letter(type)) == std::string_view::npos)
        return ctx.error(GL_INVALID_ENUM, "the array can't have this type");
    if (!is_bgra && (size < array.least_size || size > array.most_size))
        return ctx.error(GL_INVALID_VALUE, "the array can't have this size");
    set_attribute_pointer(ctx, attribute_of(ctx, array), {size, type, array.normalized, false}, stride,
                          pointer);
}

void set_client_state(Context& ctx, GLenum token, bool on) {
    if (!set_client_array_enabled(ctx, token, on))
        ctx.error(GL_INVALID_ENUM, "unknown array");
}

// The usual kinds of element, without the general conversion.
[[gnu::always_inline]] inline std::optional<AttributeValue>
plain_element(const VertexAttribute& given, const VertexBinding& binding, uint64_t vertex) {
    if (!binding.client_memory || binding.divisor != 0)
        return std::nullopt;
    const std::byte* element = binding.client_memory + given.relative_offset + vertex * binding.stride;
    const auto read = [&]<class Channel>(Channel one) {
        const auto at = [&](size_t i, Channel channel) {
            if (i < given.format.channels)
                std::memcpy(&channel, element + i * sizeof channel, sizeof channel);
            return normalized(channel);
        };
        return std::bit_cast<AttributeValue>(Lanes<float, 4>{at(0, 0), at(1, 0), at(2, 0), at(3, one)});
    };
    if (given.type.type == GL_FLOAT)
        return read(1.0F);
    if (given.type.type == GL_UNSIGNED_BYTE && given.format.numeric == format::Numeric::unorm &&
        !given.format.bgra)
        return read(GLubyte{UINT8_MAX});
    return std::nullopt;
}

void send_element(Context& ctx, unsigned array, unsigned attribute, uint64_t vertex) {
    const VertexAttribute& given = ctx.vertex.array->attributes[array];
    const VertexBinding& binding = ctx.vertex.array->bindings[given.binding];
    if (const std::optional<AttributeValue> value = plain_element(given, binding, vertex)) {
        if (ctx.recorder && !ctx.recorder->executes)
            return ctx.recorder->builder.add_attribute(attribute, *value);
        if (array < pipe::max_vertex_attributes || !quick::Attribute(ctx, attribute, *value))
            call_attribute(ctx, attribute, GL_FLOAT, *value);
        return;
    }
    AttributeValue value = given.type.integer ? AttributeValue{{0, 0, 0, 1}} : real_value(0);
    aux::widen_vertices(reinterpret_cast<std::byte*>(&value),
                        attribute_source(ctx, given, binding, {binding.divisor == 0 ? vertex : 0, 1}));
    const bool is_signed = given.format.numeric == format::Numeric::sint;
    call_attribute(ctx, attribute,
                   !given.type.integer ? GL_FLOAT
                   : is_signed         ? GL_INT
                                       : GL_UNSIGNED_INT,
                   value);
}

void send_vertex(Context& ctx, uint64_t vertex) {
    constexpr uint32_t positions = 1U << attrib::position | 1U << attrib::position_array;
    const uint32_t enabled = ctx.vertex.array->enabled;
    for (const unsigned attribute : SetBits(enabled & ~positions))
        send_element(ctx, attribute, attribute, vertex);
    if ((enabled & positions) != 0)
        send_element(ctx, std::countr_zero(enabled & positions), attrib::position, vertex);
}

} // namespace

std::optional<bool> is_client_array_enabled(Context& ctx, GLenum token) {
    if (const ClientArray* array = find_array(token, &ClientArray::token))
        return (ctx.vertex.array->enabled >> attribute_of(ctx, *array) & 1) != 0;
    return std::nullopt;
}

bool set_client_array_enabled(Context& ctx, GLenum token, bool on) {
    const ClientArray* array = ctx.is_compatibility() ? find_array(token, &ClientArray::token) : nullptr;
    if (array)
        enable_attribute(ctx, attribute_of(ctx, *array), on);
    return array != nullptr;
}

bool get_client_array_state(Context& ctx, GLenum pname, StateWriter& out) {
    if (pname == GL_CLIENT_ACTIVE_TEXTURE)
        return out(GL_TEXTURE0 + ctx.legacy.client_unit);
    if (pname == GL_ARRAY_ELEMENT_LOCK_FIRST_EXT || pname == GL_ARRAY_ELEMENT_LOCK_COUNT_EXT)
        return out(ctx.legacy.locked_arrays[pname - GL_ARRAY_ELEMENT_LOCK_FIRST_EXT]);
    if (pname == GL_NONE)
        return false;
    for (const ClientArray& array : client_arrays) {
        const VertexAttribute& attribute = ctx.vertex.array->attributes[attribute_of(ctx, array)];
        if (pname == array.size)
            return out(attribute.type.size);
        if (pname == array.type)
            return out(attribute.type.type);
        if (pname == array.stride)
            return out(attribute.given_stride);
        if (pname == array.buffer)
            return out.name(ctx.vertex.array->bindings[attribute.binding].buffer.get());
    }
    return false;
}

bool get_legacy_pointer(Context& ctx, GLenum pname, void** pointer) {
    if (const ClientArray* array = find_array(pname, &ClientArray::pointer))
        *pointer = const_cast<void*>(ctx.vertex.array->attributes[attribute_of(ctx, *array)].given_pointer);
    else if (pname == GL_SELECTION_BUFFER_POINTER)
        *pointer = ctx.legacy.reporting.hits.data();
    else if (pname == GL_FEEDBACK_BUFFER_POINTER)
        *pointer = ctx.legacy.reporting.feedback.data();
    else
        return false;
    return true;
}

void expand_draw(Context& ctx, const DrawRequest& request) {
    if (request.instances != 1)
        return ctx.error(GL_INVALID_OPERATION, "a display list can't keep an instanced draw");
    if (ctx.vertex.array->has_locked_buffer())
        return ctx.error(GL_INVALID_OPERATION, "a vertex buffer is mapped");
    aux::Indices indices =
        request.index_size != 0 ? read_indices(ctx, request) : aux::Indices{.count = request.count};
    // Reading a vertex buffer ends the life of what was read before.
    const std::vector<std::byte> kept(indices.data, indices.data + size_t{indices.count} * indices.size);
    indices.data = indices.data ? kept.data() : nullptr;
    const CurrentValues before = ctx.vertex.current;
    ctx.recorder->builder.begin_arrays();
    aux::for_each_run(indices, [&](std::span<const uint32_t> run) {
        call_begin(ctx, request.mode);
        for (const uint32_t index : run)
            send_vertex(ctx, index + request.first_vertex);
        call_end(ctx);
    });
    ctx.recorder->builder.end_arrays();
    for (const unsigned attribute : SetBits(ctx.vertex.array->enabled))
        set_attribute(ctx, attribute, before[attribute]);
}

void api::ArrayElement(Context& ctx, GLint i) {
    if (ctx.is_enabled(Capability::restart_at_index) && static_cast<GLuint>(i) == ctx.fixed.restart_index &&
        ctx.mode == Mode::in_primitive) {
        const GLenum mode = ctx.legacy.stream.batch.primitives.back().mode;
        call_end(ctx);
        call_begin(ctx, mode);
    } else if (i < 0) {
        ctx.error(GL_INVALID_VALUE, "the index is negative");
    } else {
        send_vertex(ctx, i);
    }
}

void api::EnableClientState(Context& ctx, GLenum array) {
    set_client_state(ctx, array, true);
}

void api::DisableClientState(Context& ctx, GLenum array) {
    set_client_state(ctx, array, false);
}

void api::ClientActiveTexture(Context& ctx, GLenum texture) {
    if (texture - GL_TEXTURE0 >= legacy_units)
        return ctx.error(GL_INVALID_ENUM, "no such set of texture coordinates");
    ctx.legacy.client_unit = texture - GL_TEXTURE0;
}

void api::VertexPointer(Context& ctx, GLint size, GLenum type, GLsizei stride, const void* pointer) {
    set_client_pointer(ctx, GL_VERTEX_ARRAY, size, type, stride, pointer);
}

void api::NormalPointer(Context& ctx, GLenum type, GLsizei stride, const void* pointer) {
    set_client_pointer(ctx, GL_NORMAL_ARRAY, type_letter(type) == 'p' ? 4 : 3, type, stride, pointer);
}

void api::ColorPointer(Context& ctx, GLint size, GLenum type, GLsizei stride, const void* pointer) {
    set_client_pointer(ctx, GL_COLOR_ARRAY, size, type, stride, pointer);
}

void api::SecondaryColorPointer(Context& ctx, GLint size, GLenum type, GLsizei stride, const void* pointer) {
    set_client_pointer(ctx, GL_SECONDARY_COLOR_ARRAY, size, type, stride, pointer);
}

void api::FogCoordPointer(Context& ctx, GLenum type, GLsizei stride, const void* pointer) {
    set_client_pointer(ctx, GL_FOG_COORD_ARRAY, 1, type, stride, pointer);
}

void api::EdgeFlagPointer(Context& ctx, GLsizei stride, const void* pointer) {
    set_client_pointer(ctx, GL_EDGE_FLAG_ARRAY, 1, GL_UNSIGNED_BYTE, stride, pointer);
}

void api::IndexPointer(Context& ctx, GLenum type, GLsizei stride, const void* pointer) {
    set_client_pointer(ctx, GL_INDEX_ARRAY, 1, type, stride, pointer);
}

void api::TexCoordPointer(Context& ctx, GLint size, GLenum type, GLsizei stride, const void* pointer) {
    set_client_pointer(ctx, GL_TEXTURE_COORD_ARRAY, size, type, stride, pointer);
}

void api::InterleavedArrays(Context& ctx, GLenum format, GLsizei stride, const void* pointer) {
    // From GL_V2F on, the floats that each array takes. One for the colour stands for four bytes.
    constexpr std::string_view layouts[] = {"0002", "0003", "0102", "0103", "0303", "0033", "0433",
                                            "2003", "4004", "2103", "2303", "2033", "2433", "4434"};
    constexpr GLenum16 arrays[] = {GL_TEXTURE_COORD_ARRAY, GL_COLOR_ARRAY, GL_NORMAL_ARRAY, GL_VERTEX_ARRAY};
    if (format - GL_V2F >= std::size(layouts))
        return ctx.error(GL_INVALID_ENUM, "unknown format");
    if (stride < 0)
        return ctx.error(GL_INVALID_VALUE, "the stride is negative");
    const auto floats = [&](unsigned array) { return layouts[format - GL_V2F][array] - '0'; };
    if (stride == 0)
        stride = 4 * (floats(0) + floats(1) + floats(2) + floats(3));
    for (const GLenum unused :
         {GL_EDGE_FLAG_ARRAY, GL_INDEX_ARRAY, GL_SECONDARY_COLOR_ARRAY, GL_FOG_COORD_ARRAY})
        set_client_state(ctx, unused, false);
    auto address = std::bit_cast<uintptr_t>(pointer);
    for (unsigned i = 0; i < std::size(arrays); address += sizeof(GLfloat) * floats(i++)) {
        set_client_state(ctx, arrays[i], floats(i) != 0);
        if (floats(i) != 0)
            set_client_pointer(ctx, arrays[i], floats(i) == 1 ? 4 : floats(i),
                               floats(i) == 1 ? GL_UNSIGNED_BYTE : GL_FLOAT, stride,
                               std::bit_cast<const void*>(address));
    }
}

// Locking is only a hint.
void api::LockArrays(Context& ctx, GLint first, GLsizei count) {
    if (first < 0 || count <= 0)
        return ctx.error(GL_INVALID_VALUE, "the range is empty, or starts below zero");
    if (ctx.legacy.locked_arrays[1] != 0)
        return ctx.error(GL_INVALID_OPERATION, "the arrays are locked already");
    ctx.legacy.locked_arrays = {first, count};
}

void api::UnlockArrays(Context& ctx) {
    if (std::exchange(ctx.legacy.locked_arrays, {})[1] == 0)
        ctx.error(GL_INVALID_OPERATION, "the arrays aren't locked");
}

} // namespace tepui::gl
