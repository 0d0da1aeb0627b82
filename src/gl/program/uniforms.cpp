// Setting and reading uniforms. In the constants, every column and every array element starts a new vector.
#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "gl/program/assembly.hpp"

namespace tepui::gl {

using glsl::ValueKind;

namespace {

constexpr unsigned vector_words = 4;

// The application's floats, ints and uints alike.
using UniformWord [[gnu::may_alias]] = uint32_t;

// Returns whether anything changed.
bool copy_vectors(uint32_t* to, const UniformWord* from, size_t vectors, unsigned rows) {
    uint32_t difference = 0;
    for (; vectors > 0; --vectors, to += vector_words, from += rows) {
        for (unsigned row = 0; row < rows; ++row) {
            difference |= to[row] ^ from[row];
            to[row] = from[row];
        }
    }
    return difference != 0;
}

void copy_transposed(uint32_t* to, const UniformWord* from, size_t count, ValueShape shape) {
    for (; count > 0; --count, to += size_t{vector_words} * shape.columns) {
        for (unsigned row = 0; row < shape.rows; ++row) {
            for (unsigned column = 0; column < shape.columns; ++column)
                to[column * vector_words + row] = *from++;
        }
    }
}

void copy_booleans(uint32_t* to, const UniformWord* from, size_t count, ValueShape shape) {
    const uint32_t value_bits = shape.type == GL_FLOAT ? 0x7fffffff : ~0U; // minus zero is false
    for (; count > 0; --count, to += vector_words) {
        for (unsigned row = 0; row < shape.rows; ++row)
            to[row] = (*from++ & value_bits) != 0;
    }
}

void constants_changed(Context& ctx, const Installation& installed, size_t first_word, size_t vectors) {
    ctx.pipe_dirty |= pipe::Dirty::constants;
    if (ctx.program.assembled) [[unlikely]]
        ctx.program.assembly->refresh_constants(installed, first_word, vectors * vector_words);
}

void set_sampler_units(Context& ctx, Installation& installed, uint32_t first_slot,
                       std::span<const GLint> units) {
    const auto is_unit = [&](GLint unit) { return static_cast<GLuint>(unit) < ctx.limits.texture_units; };
    if (!std::ranges::all_of(units, is_unit))
        return ctx.error(GL_INVALID_VALUE, "no such texture unit");
    bool changed = false;
    UnitSlot* slot = &installed.values.samplers[first_slot];
    for (const GLint unit : units)
        changed |= std::exchange(slot++->unit, static_cast<uint8_t>(unit)) != unit;
    if (!changed)
        return;
    installed.sampler_conflict = installed.values.has_sampler_conflict();
    ctx.dirty |= installed.sampler_conflict || ctx.program.assembled ? Dirty::program : Dirty::textures;
}

void set_image_units(Context& ctx, Installation& installed, uint32_t first_slot,
                     std::span<const GLint> units) {
    if (std::ranges::any_of(units,
                            [&](GLint unit) { return static_cast<GLuint>(unit) >= ctx.limits.image_units; }))
        return ctx.error(GL_INVALID_VALUE, "no such image unit");
    for (const GLint unit : units)
        ctx.set(installed.values.images[first_slot++].unit, static_cast<uint8_t>(unit), Dirty::program);
}

bool accepts(const Context& ctx, const UniformLocation& uniform, ValueShape shape) {
    if (shape.columns != uniform.columns || shape.rows != uniform.rows)
        return false;
    switch (uniform.kind) {
    case ValueKind::float32: return shape.type == GL_FLOAT;
    case ValueKind::int32:
    case ValueKind::sampler: return shape.type == GL_INT;
    case ValueKind::uint32: return shape.type == GL_UNSIGNED_INT;
    case ValueKind::boolean: return true;
    case ValueKind::image: return shape.type == GL_INT && ctx.is_desktop(); // in ES, only a layout binds one
    default: return false;
    }
}

const UniformLocation* find_uniform(Context& ctx, const Installation& installed, GLint location) {
    const auto index = static_cast<GLuint>(location);
    if (index >= installed.locations.size() || installed.locations[index].elements == 0)
        return ctx.fail(GL_INVALID_OPERATION, "no uniform has this location");
    return &installed.locations[index];
}

[[gnu::noinline]] void set_any_uniform(Context& ctx, Installation& installed, GLint location, GLsizei count,
                                       ValueShape shape, const void* values) {
    if (!check_not_negative(ctx, count))
        return;
    if (shape.transpose && !ctx.has(Feature::es_3_0))
        return ctx.error(GL_INVALID_VALUE, "transpose must be GL_FALSE");
    const bool ignored = location == -1 || (static_cast<GLuint>(location) < installed.locations.size() &&
                                            installed.locations[location].idle);
    const UniformLocation* uniform = ignored ? nullptr : find_uniform(ctx, installed, location);
    if (!uniform)
        return;
    if (!accepts(ctx, *uniform, shape))
        return ctx.error(GL_INVALID_OPERATION, "the uniform is of another type");
    if (count > 1 && !uniform->is_array)
        return ctx.error(GL_INVALID_OPERATION, "the uniform is not an array");

    const size_t elements = std::min<size_t>(count, uniform->elements);
    if (uniform->kind == ValueKind::sampler)
        return set_sampler_units(ctx, installed, uniform->storage,
                                 {static_cast<const GLint*>(values), elements});
    if (uniform->kind == ValueKind::image)
        return set_image_units(ctx, installed, uniform->storage,
                               {static_cast<const GLint*>(values), elements});
    uint32_t* to = &installed.values.constants[uniform->storage];
    const auto* from = static_cast<const UniformWord*>(values);
    if (uniform->kind == ValueKind::boolean)
        copy_booleans(to, from, elements, shape);
    else if (shape.transpose)
        copy_transposed(to, from, elements, shape);
    else
        copy_vectors(to, from, elements * shape.columns, shape.rows);
    constants_changed(ctx, installed, uniform->storage, elements * shape.columns);
}

// Values that are of the uniform's own type, and fit, need no further check.
inline void set_uniform(Context& ctx, Installation& installed, GLint location, GLsizei count,
                        ValueShape shape, const void* values) {
    if (static_cast<GLuint>(location) < installed.locations.size()) [[likely]] {
        const UniformLocation& uniform = installed.locations[location];
        if (uniform.plain_shape == UniformLocation::pack(shape.type, shape.columns, shape.rows) &&
            !shape.transpose && static_cast<GLuint>(count) <= uniform.elements) [[likely]] {
            const size_t vectors = static_cast<size_t>(count) * shape.columns;
            if (copy_vectors(&installed.values.constants[uniform.storage],
                             static_cast<const UniformWord*>(values), vectors, shape.rows))
                constants_changed(ctx, installed, uniform.storage, vectors);
            return;
        }
    }
    set_any_uniform(ctx, installed, location, count, shape, values);
}

template <class Result>
Result convert_uniform(uint32_t word, ValueKind kind) {
    const double value = kind == ValueKind::float32 ? double{std::bit_cast<float>(word)}
                         : kind == ValueKind::int32 ? static_cast<double>(std::bit_cast<int32_t>(word))
                                                    : static_cast<double>(word);
    if constexpr (std::is_floating_point_v<Result>) {
        return static_cast<Result>(value);
    } else {
        using Range = std::numeric_limits<Result>;
        return std::isnan(value) ? 0 : std::clamp<double>(std::round(value), Range::min(), Range::max());
    }
}

template <class Result>
void get_uniform(Context& ctx, GLuint name, GLint location, GLsizei capacity, Result* out) {
    const Program* program = find_linked_program(ctx, name);
    const UniformLocation* uniform = program ? find_uniform(ctx, *program->installed, location) : nullptr;
    if (!uniform)
        return;
    if (capacity < static_cast<GLsizei>(sizeof(Result)) * uniform->columns * uniform->rows)
        return ctx.error(GL_INVALID_OPERATION, "the buffer is too small");
    const ProgramValues& values = program->installed->values;
    if (uniform->kind == ValueKind::sampler || uniform->kind == ValueKind::image) {
        *out = (uniform->kind == ValueKind::sampler ? values.samplers : values.images)[uniform->storage].unit;
        return;
    }
    for (unsigned column = 0; column < uniform->columns; ++column) {
        for (unsigned row = 0; row < uniform->rows; ++row)
            *out++ = convert_uniform<Result>(values.constants[uniform->storage + column * vector_words + row],
                                             uniform->kind);
    }
}

constexpr GLsizei unlimited_capacity = std::numeric_limits<GLsizei>::max();

} // namespace

void api::Uniform(Context& ctx, GLint location, GLsizei count, ValueShape shape, const void* values) {
    const Program* program = ctx.program.uniform_target;
    if (!program) [[unlikely]]
        return ctx.error(GL_INVALID_OPERATION, "no program is in use");
    set_uniform(ctx, *program->installed, location, count, shape, values);
}

void api::ProgramUniform(Context& ctx, GLuint name, GLint location, GLsizei count, ValueShape shape,
                         const void* values) {
    if (const Program* program = find_linked_program(ctx, name))
        set_uniform(ctx, *program->installed, location, count, shape, values);
}

void api::GetUniformfv(Context& ctx, GLuint program, GLint location, GLfloat* out) {
    get_uniform(ctx, program, location, unlimited_capacity, out);
}

void api::GetUniformiv(Context& ctx, GLuint program, GLint location, GLint* out) {
    get_uniform(ctx, program, location, unlimited_capacity, out);
}

void api::GetUniformuiv(Context& ctx, GLuint program, GLint location, GLuint* out) {
    get_uniform(ctx, program, location, unlimited_capacity, out);
}

void api::GetnUniformfv(Context& ctx, GLuint program, GLint location, GLsizei capacity, GLfloat* out) {
    get_uniform(ctx, program, location, capacity, out);
}

void api::GetnUniformiv(Context& ctx, GLuint program, GLint location, GLsizei capacity, GLint* out) {
    get_uniform(ctx, program, location, capacity, out);
}

void api::GetnUniformuiv(Context& ctx, GLuint program, GLint location, GLsizei capacity, GLuint* out) {
    get_uniform(ctx, program, location, capacity, out);
}

void api::UniformBlockBinding(Context& ctx, GLuint name, GLuint index, GLuint binding) {
    const Program* program = find_program(ctx, name);
    if (!program)
        return;
    if (!program->linked || index >= program->installed->values.uniform_buffers.size())
        return ctx.error(GL_INVALID_VALUE, "no active uniform block has this index");
    if (binding >= ctx.limits.uniform_buffer_bindings)
        return ctx.error(GL_INVALID_VALUE, "the binding is not below GL_MAX_UNIFORM_BUFFER_BINDINGS");
    ctx.set(program->installed->values.uniform_buffers[index].binding, static_cast<uint16_t>(binding),
            ctx.program.assembled ? Dirty::program : Dirty::uniform_buffers);
}

void api::ShaderStorageBlockBinding(Context& ctx, GLuint name, GLuint index, GLuint binding) {
    const Program* program = find_program(ctx, name);
    if (!program)
        return;
    if (!program->linked ||
        index >= program->executable()->reflection.list(glsl::Interface::storage_block).size() ||
        binding >= ctx.limits.storage_buffer_bindings)
        return ctx.error(GL_INVALID_VALUE,
                         "no active storage block has this index, or the binding is too large");
    ctx.set(program->installed->values.storage_buffers[index].binding, static_cast<uint16_t>(binding),
            Dirty::program);
}

} // namespace tepui::gl
