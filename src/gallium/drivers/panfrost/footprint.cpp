#include "gallium/drivers/panfrost/footprint.hpp"

#include "compiler/nir/shader.hpp"
#include "gallium/native/buffer.hpp"

#include <cmath>
#include <cstring>

namespace tepui::panfrost {
namespace {

using nir::Op;
using Floats [[gnu::vector_size(16)]] = float;

constexpr size_t longest_formula = 40;
constexpr uint32_t most_vertices = 16;
constexpr float margin = 2; // in pixels, since the GPU rounds differently

bool is_plain(const nir::Shader& shader, const nir::Instr& instr) {
    switch (instr.op) {
    case Op::load_input: return shader.info.inputs[instr.io.slot].type == nir::BaseType::float32;
    case Op::load_uniform: return !instr.src[0];
    case Op::store_output: return instr.src[0].components() == 4;
    case Op::constant:
    case Op::vec:
    case Op::fneg:
    case Op::fadd:
    case Op::fsub:
    case Op::fmul:
    case Op::ffma:
    case Op::fdot: return true;
    default: return false;
    }
}

// Zero unless there is just one, which always runs.
nir::Id position_store(const nir::Function& function) {
    nir::Id found = 0;
    bool is_last_region = true;
    for (nir::Id id = function.size(); id-- > 1;) {
        const nir::Instr& instr = function[id];
        is_last_region &= !nir::has_trait(instr.op, nir::op_flow);
        if (instr.op == Op::store_output && instr.io.slot == nir::varying_position &&
            (std::exchange(found, id) != 0 || !is_last_region))
            return 0;
    }
    return found;
}

// Only of floats that the GPU isn't still to write.
std::optional<Floats> read_attribute(const pipe::VertexInput& input, unsigned slot, uint32_t vertex) {
    const pipe::VertexAttribute& attribute = input.layout.attributes[slot];
    if ((input.layout.enabled >> slot & 1) == 0)
        return {};
    const auto [buffer, offset] = input.buffers[attribute.buffer];
    const auto [stride, divisor] = input.layout.steps[attribute.buffer];
    const unsigned channels = describe(attribute.format).channel_count();
    const uint64_t start = offset + attribute.offset + uint64_t{vertex} * stride;
    if (!buffer || divisor != 0 || start + 4 * channels > buffer->size ||
        attribute.format != format::array_format(channels, 32, format::Numeric::sfloat))
        return {};
    const native::Place& place = native::downcast(*buffer).place();
    if (!place.data || place.storage->is_being_written())
        return {};
    Floats value = {0, 0, 0, 1};
    std::memcpy(&value, place.data + start, 4 * channels);
    return value;
}

std::optional<Floats> position_of(const PositionFormula& formula, const pipe::State& state, uint32_t vertex) {
    std::array<Floats, longest_formula + 1> results;
    results[0] = Floats{};
    for (size_t index = 0; index < formula.size(); ++index) {
        const nir::Instr& instr = formula[index];
        const auto source = [&](unsigned which) {
            const nir::Value value = instr.src[which];
            const Floats& whole = results[value.id()];
            return Floats{whole[value.lane(0)], whole[value.lane(1)], whole[value.lane(2)],
                          whole[value.lane(3)]};
        };
        Floats& result = results[index + 1] = Floats{};
        switch (instr.op) {
        case Op::constant: result = std::bit_cast<Floats>(instr.constant); break;
        case Op::load_uniform:
            std::memcpy(&result, state.constants + instr.memory.base, 4 * instr.shape.components);
            break;
        case Op::load_input: {
            const std::optional<Floats> value = read_attribute(*state.vertex_input, instr.io.slot, vertex);
            if (!value)
                return {};
            for (unsigned lane = 0; lane < instr.shape.components; ++lane)
                result[lane] = (*value)[instr.io.component + lane];
            break;
        }
        case Op::vec: result = Floats{source(0)[0], source(1)[0], source(2)[0], source(3)[0]}; break;
        case Op::fneg: result = -source(0); break;
        case Op::fadd: result = source(0) + source(1); break;
        case Op::fsub: result = source(0) - source(1); break;
        case Op::fmul: result = source(0) * source(1); break;
        case Op::ffma: result = source(0) * source(1) + source(2); break;
        case Op::fdot:
            for (unsigned lane = 0; lane < instr.src[0].components(); ++lane)
                result[0] += source(0)[lane] * source(1)[lane];
            break;
        default: return source(0);
        }
    }
    return {};
}

} // namespace

PositionFormula position_formula(const nir::Shader& vertex) {
    const nir::Function& function = vertex.main();
    std::vector<nir::Id> ids = {position_store(function)};
    for (size_t index = 0; index < ids.size(); ++index) {
        const nir::Instr& instr = function[ids[index]];
        if (!is_plain(vertex, instr) || ids.size() > longest_formula)
            return {};
        for (const nir::Value source : function.sources(instr)) {
            if (source && std::ranges::count(ids, source.id()) == 0)
                ids.push_back(source.id());
        }
    }
    std::ranges::sort(ids);
    PositionFormula formula;
    formula.reserve(ids.size());
    for (const nir::Id id : ids) {
        nir::Instr& instr = formula.emplace_back(function[id]);
        for (nir::Value& source : std::span(instr.src).first(nir::info(instr.op).source_count))
            source = source ? source.with_id(std::ranges::lower_bound(ids, source.id()) - ids.begin() + 1)
                            : source;
    }
    return formula;
}

pipe::Rect footprint(const PositionFormula& formula, const pipe::State& state, uint32_t first_vertex,
                     uint32_t vertices, const pipe::Rect& visible) {
    if (vertices > most_vertices)
        return visible;
    const pipe::Viewport& viewport = state.viewport;
    const Floats half_size = {viewport.width / 2, viewport.height / 2}, corner = {viewport.x, viewport.y};
    Floats low = Floats{} + INFINITY, high = -low;
    for (uint32_t index = 0; index < vertices; ++index) {
        // What is behind the eye, or nearly so, is clipped.
        const std::optional<Floats> clip = position_of(formula, state, first_vertex + index);
        if (!clip || !((*clip)[3] > 0x1p-10F))
            return visible;
        const Floats place = (*clip / (*clip)[3] + 1) * half_size + corner;
        if (!(std::abs(place[0]) + std::abs(place[1]) < 0x1p16F))
            return visible;
        low = place < low ? place : low;
        high = place > high ? place : high;
    }
    const auto span = [&](unsigned axis, int32_t start, int32_t length) {
        const auto within = [&](float place) {
            return std::clamp<int32_t>(place, start, start + length - 1);
        };
        return std::pair(within(low[axis] - margin),
                         within(high[axis] + margin) + 1 - within(low[axis] - margin));
    };
    const auto [x, width] = span(0, visible.x, visible.width);
    const auto [y, height] = span(1, visible.y, visible.height);
    return {x, y, width, height};
}

} // namespace tepui::panfrost
