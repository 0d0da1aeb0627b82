// Making, naming and calling display lists.
#include "gl/legacy/list.hpp"

#include "gl/api/dispatch.hpp"
#include "util/replaced.hpp"

#include <cmath>
#include <cstring>

namespace tepui::gl {
namespace {

void run_list(Context& ctx, GLuint name) {
    const DisplayList* list = ctx.share.lists.find(name);
    if (!list || ctx.legacy.list_depth == max_list_nesting)
        return;
    const Replaced<unsigned> deeper(ctx.legacy.list_depth, ctx.legacy.list_depth + 1);
    const Replaced<ListRecorder*> unrecorded(ctx.recorder, nullptr);
    for (const ListCommand& command : list->commands) {
        if (!admit(ctx, command.entry))
            continue;
        if (!command.unpack) {
            command.run(ctx, command);
            continue;
        }
        const Replaced<PixelStore> store(ctx.pixel.unpack, *command.unpack);
        const Replaced<Ref<Buffer>> buffer(ctx.buffers.pixel_unpack, nullptr);
        command.run(ctx, command);
    }
}

template <class T>
T element_at(const void* values, size_t index) {
    T value;
    std::memcpy(&value, static_cast<const std::byte*>(values) + index * sizeof value, sizeof value);
    return value;
}

GLuint list_name(GLenum type, const void* names, size_t index) {
    switch (type) {
    case GL_BYTE: return static_cast<GLuint>(GLint{element_at<GLbyte>(names, index)});
    case GL_SHORT: return element_at<GLshort>(names, index);
    case GL_UNSIGNED_SHORT: return element_at<GLushort>(names, index);
    case GL_INT:
    case GL_UNSIGNED_INT: return element_at<GLuint>(names, index);
    case GL_FLOAT: return std::llrint(std::floor(element_at<GLfloat>(names, index)));
    default:
        GLuint name = 0;
        for (int64_t byte = 0; byte < list_name_bytes(type); ++byte)
            name = name << 8 | element_at<GLubyte>(names, index * list_name_bytes(type) + byte);
        return name;
    }
}

} // namespace

int64_t list_name_bytes(GLenum type) {
    constexpr uint8_t sizes[] = {1, 1, 2, 2, 4, 4, 4, 2, 3, 4};
    return type - GL_BYTE < std::size(sizes) ? sizes[type - GL_BYTE] : 0;
}

// Bad arguments are the call's own to report, when the list runs.
const void* ListRecorder::copy(const void* data, int64_t bytes) {
    if (!data || bytes <= 0)
        return nullptr;
    return std::memcpy(list->arena.allocate(bytes, alignof(double)), data, bytes);
}

const GLubyte* ListRecorder::copy_blocks(const void* data, int64_t bytes) {
    unpack_ = list->arena.make<PixelStore>(ctx_.pixel.unpack);
    if (const Buffer* buffer = ctx_.buffers.pixel_unpack.get(); buffer && bytes > 0) {
        const auto offset = std::bit_cast<uintptr_t>(data);
        if (buffer->is_locked() || !buffer->contains(offset, bytes))
            return ctx_.fail(GL_INVALID_OPERATION, "the pixel buffer is mapped, or too small");
        data = ctx_.pipe.read_buffer(*buffer->storage, offset, bytes);
    }
    return static_cast<const GLubyte*>(copy(data, bytes));
}

const GLubyte* ListRecorder::copy_pixels(const void* data, PixelType type, ImageSize size, bool is_volume) {
    const uint64_t bytes = unpacked_bytes(ctx_, type, size, is_volume);
    if (bytes > PTRDIFF_MAX / 2)
        throw std::bad_alloc();
    return copy_blocks(data, static_cast<int64_t>(bytes));
}

GLuint api::GenLists(Context& ctx, GLsizei range) {
    if (range < 0)
        ctx.error(GL_INVALID_VALUE, "the range is negative");
    return range > 0 ? ctx.share.lists.generate_range(range) : 0;
}

void api::DeleteLists(Context& ctx, GLuint list, GLsizei range) {
    if (range < 0)
        return ctx.error(GL_INVALID_VALUE, "the range is negative");
    const uint64_t end = std::min<uint64_t>(uint64_t{list} + range, uint64_t{ctx.share.lists.highest()} + 1);
    for (uint64_t name = list; name < end; ++name)
        ctx.share.lists.remove(name);
}

GLboolean api::IsList(Context& ctx, GLuint list) {
    return ctx.share.lists.is_in_use(list);
}

void api::NewList(Context& ctx, GLuint list, GLenum mode) {
    if (list == 0)
        return ctx.error(GL_INVALID_VALUE, "no list is named zero");
    if (mode != GL_COMPILE && mode != GL_COMPILE_AND_EXECUTE)
        return ctx.error(GL_INVALID_ENUM, "unknown mode");
    if (ctx.recorder)
        return ctx.error(GL_INVALID_OPERATION, "a list is being compiled already");
    ctx.legacy.recorder = std::make_shared<ListRecorder>(ctx, list, mode == GL_COMPILE_AND_EXECUTE);
    ctx.recorder = ctx.legacy.recorder.get();
    ctx.fast = {};
    ctx.dirty |= Dirty::fast_draw;
}

void api::EndList(Context& ctx) {
    if (!ctx.recorder)
        return ctx.error(GL_INVALID_OPERATION, "no list is being compiled");
    ctx.recorder = nullptr;
    ctx.dirty |= Dirty::fast_draw;
    const std::shared_ptr<ListRecorder> recorder = std::move(ctx.legacy.recorder);
    recorder->builder.flush();
    ctx.share.lists.remove(recorder->list->name);
    ctx.share.lists.insert(recorder->list);
    // Other contexts have no reason to wait for an upload that the program didn't ask for.
    if (!recorder->list->batches.empty() && !ctx.share.has_one_owner())
        ctx.pipe.flush();
}

void api::ListBase(Context& ctx, GLuint base) {
    ctx.legacy.list_base = base;
}

void api::CallList(Context& ctx, GLuint list) {
    if (list == 0)
        return ctx.error(GL_INVALID_VALUE, "no list is named zero");
    run_list(ctx, list);
}

void api::CallLists(Context& ctx, GLsizei n, GLenum type, const void* lists) {
    if (list_name_bytes(type) == 0)
        return ctx.error(GL_INVALID_ENUM, "unknown type");
    if (n < 0)
        return ctx.error(GL_INVALID_VALUE, "the count is negative");
    const GLuint base = ctx.legacy.list_base;
    for (GLsizei i = 0; lists && i < n; ++i)
        run_list(ctx, base + list_name(type, lists, i));
}

} // namespace tepui::gl
