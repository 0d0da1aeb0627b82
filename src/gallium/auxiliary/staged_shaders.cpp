#include "gallium/auxiliary/staged_shaders.hpp"

#include "compiler/nir/output_replay.hpp"
#include "gallium/auxiliary/build_shader.hpp"
#include "gallium/auxiliary/primitives.hpp"
#include "util/bits.hpp"

namespace tepui::aux {
namespace {

using nir::Local;
using nir::Op;
using nir::SystemValue;
using nir::Value;

// Carries the primitive id as a plain varying.
constexpr unsigned spare_slot = nir::varying_tex0 - 1;

Value load_vector(nir::Builder& b, unsigned buffer, Value index, uint32_t stride, uint32_t base = 0) {
    return b.memory(Op::load_ssbo, 4, {.base = base, .slot = static_cast<uint8_t>(buffer), .align_log2 = 4},
                    b.imul(index, b.imm_uint(stride)));
}

void store_vector(nir::Builder& b, Value value, unsigned buffer, Value index, uint32_t stride,
                  uint32_t base = 0) {
    b.memory(Op::store_ssbo, {}, {.base = base, .slot = static_cast<uint8_t>(buffer), .align_log2 = 4},
             b.imul(index, b.imm_uint(stride)), value);
}

// The nth output moves to the nth slot that means nothing to the rasteriser.
class CaptureOutputs : public nir::OutputReplay {
public:
    using OutputReplay::OutputReplay;

private:
    void leave_outputs() override {
        const VertexRecord record = record_of(info);
        const auto described = std::exchange(info.outputs, {});
        info.xfb.clear();
        info.xfb_strides = {record.bytes()};
        info.clip_distances = 0;
        for (const unsigned slot : SetBits(record.slots)) {
            const auto moved = static_cast<uint8_t>(nir::varying_color0 + record.index_of(slot));
            info.outputs[moved].type = described[slot].type;
            info.xfb.push_back({.slot = moved, .count = 4, .offset = 16 * record.index_of(slot)});
            b.store_output(output(slot), moved);
        }
        b.store_output(b.zero(4), nir::varying_position);
    }
};

class NumberPatches : public nir::OutputReplay {
public:
    using OutputReplay::OutputReplay;

private:
    void leave_outputs() override {
        info.outputs[nir::varying_primitive_id].type = nir::BaseType::uint32;
        set_output(nir::varying_primitive_id,
                   b.iadd(b.load_system_value(SystemValue::primitive_id), b.imm_uint(1)));
        store_outputs();
    }
};

class GeometryAsCompute : public nir::OutputReplay {
public:
    GeometryAsCompute(nir::Builder& builder, const nir::Function& function, VertexRecord input,
                      StagedSlots slots, bool first_vertex_provokes)
        : OutputReplay(builder, function), input_(input), output_(record_of(info)), slots_(slots),
          geometry_(info.geometry), corners_(nir::vertex_count(geometry_.output)),
          first_vertex_provokes_(first_vertex_provokes) {}

    void run() {
        const Value place = b.load_system_value(SystemValue::global_invocation_id);
        const Value counts = load_constant(b, slots_.constants, 2);
        primitive_ = b.iadd(place[0], b.imul(place[1], counts[1]));
        for (const Local count : {vertices_, in_strip_, primitives_})
            b.set(count, word(0));
        b.begin_if(b.ult(primitive_, counts[0]));
        OutputReplay::run();
        mark_rest_unused();
        b.end_if();
    }

private:
    Value word(uint32_t value) { return b.imm_uint(value); }
    void increment(Local count) { b.set(count, b.iadd(b.get(count), word(1))); }

    Value input_corner(Value corner) {
        const uint32_t count = nir::vertex_count(geometry_.input);
        return load_vector(b, slots_.first_buffer + staged_corners,
                           b.iadd(b.imul(primitive_, word(count)), b.umin(corner, word(count - 1))),
                           sizeof(Corner));
    }

    Value instr(nir::Id id) override {
        const nir::Instr& old = source[id];
        if (old.op == Op::load_input)
            return input(old.io, map(old.src[0]), old.shape.components);
        if (old.op == Op::load_system_value)
            return SystemValue{old.io.slot} == SystemValue::primitive_id ? input_corner(word(0))[1] : word(0);
        if (old.op == Op::emit_vertex)
            emit();
        else if (old.op == Op::end_primitive)
            b.set(in_strip_, word(0));
        else
            return OutputReplay::instr(id);
        return {};
    }

    Value input(nir::Instr::Io io, Value corner, unsigned components) {
        if (!input_.has(io.slot))
            return b.zero(components);
        return b.channels(load_vector(b, slots_.first_buffer + staged_vertices, input_corner(corner)[0],
                                      input_.bytes(), 16 * input_.index_of(io.slot)),
                          io.component, components);
    }

    void emit() {
        b.flags = 0;
        b.begin_if(b.ult(b.get(vertices_), word(geometry_.max_vertices)));
        const Value vertex = b.iadd(b.imul(primitive_, word(geometry_.max_vertices)), b.get(vertices_));
        for (const unsigned slot : SetBits(output_.slots))
            store_vector(b, output(slot), slots_.first_buffer + emitted_vertices, vertex, output_.bytes(),
                         16 * output_.index_of(slot));
        increment(vertices_);
        increment(in_strip_);
        b.begin_if(b.uge(b.get(in_strip_), word(corners_)));
        complete_primitive(vertex);
        b.end_if();
        b.end_if();
    }

    void complete_primitive(Value last) {
        // How far before the last vertex each corner is.
        Value back = b.constant(3, {corners_ - 1, corners_ - 2, 0});
        if (corners_ == 3) {
            const Value turned =
                b.constant(3, first_vertex_provokes_ ? nir::Constant{2, 0, 1} : nir::Constant{1, 2, 0});
            back = b.bcsel(b.ieq(b.iand(b.get(in_strip_), word(1)), word(0)), turned, back);
        }
        const Value marks = corners_ == 3
                                ? word(mark_edges)
                                : b.bcsel(b.ult(word(2), b.get(in_strip_)), word(mark_joined), word(0));
        const Value id = b.channel(output(nir::varying_primitive_id), 0);
        const Value layer = b.channel(output(nir::varying_layer), 0);
        for (unsigned corner = 0; corner < corners_; ++corner)
            store_corner(corner, b.vec({b.isub(last, b.channel(back, corner)), id, layer, marks}));
        increment(primitives_);
    }

    void store_corner(unsigned corner, Value value) {
        const Value place =
            b.iadd(b.imul(primitive_, word(emitted_primitives(geometry_))), b.get(primitives_));
        store_vector(b, value, slots_.first_buffer + emitted_corners, place, corners_ * sizeof(Corner),
                     corner * sizeof(Corner));
    }

    void mark_rest_unused() {
        const nir::Label loop = b.begin_loop();
        b.begin_if(b.uge(b.get(primitives_), word(emitted_primitives(geometry_))));
        b.break_to(loop);
        b.end_if();
        for (unsigned corner = 0; corner < corners_; ++corner)
            store_corner(corner, b.constant(4, {Corner::unused}));
        increment(primitives_);
        b.end_loop();
    }

    const VertexRecord input_, output_;
    const StagedSlots slots_;
    const nir::ShaderInfo::Geometry geometry_;
    const uint32_t corners_;
    const bool first_vertex_provokes_;
    Value primitive_;
    const Local vertices_ = b.local(1), in_strip_ = b.local(1), primitives_ = b.local(1);
};

void move_primitive_id(nir::Shader& fragment) {
    for (nir::Instr& instr : fragment.main().body) {
        if (instr.op == Op::load_input && instr.io.slot == nir::varying_primitive_id)
            instr.io.slot = spare_slot;
    }
    fragment.info.inputs[spare_slot] = {.type = nir::BaseType::int32,
                                        .interpolation = nir::Interpolation::flat};
    nir::gather_info(fragment);
}

} // namespace

void number_patches(nir::Shader& evaluation) {
    nir::rewrite_lowered<NumberPatches>(evaluation);
}

void capture_outputs(nir::Shader& vertex) {
    nir::rewrite_lowered<CaptureOutputs>(vertex);
}

void run_as_compute(nir::Shader& geometry, VertexRecord input, StagedSlots slots,
                    bool first_vertex_provokes) {
    nir::rewrite_lowered<GeometryAsCompute>(geometry, input, slots, first_vertex_provokes);
    nir::ShaderInfo& info = geometry.info;
    info.stage = nir::Stage::compute;
    info.compute.local_size = {staged_workgroup_size, 1, 1};
    info.xfb.clear();
    info.xfb_strides = {};
    info.clip_distances = 0;
}

std::unique_ptr<nir::Shader> make_replay(const nir::ShaderInfo& last, nir::Shader& fragment,
                                         StagedSlots slots) {
    move_primitive_id(fragment);
    auto replay = std::make_unique<nir::Shader>(nir::Stage::vertex);
    nir::ShaderInfo& info = replay->info;
    info.outputs = last.outputs;
    info.outputs[spare_slot] = fragment.info.inputs[spare_slot];
    info.clip_distances = last.clip_distances;
    info.xfb_strides = last.xfb_strides;
    info.xfb = last.xfb;
    // Transform feedback may record these two.
    const auto replayed_slot = [](unsigned slot) {
        return slot == nir::varying_layer || slot == nir::varying_primitive_id
                   ? nir::varying_clip_vertex + slot
                   : slot;
    };
    for (nir::XfbOutput& run : info.xfb)
        run.slot = replayed_slot(run.slot);
    build_shader(*replay, [&](nir::Builder& b) {
        const VertexRecord record = record_of(last);
        const Value corner = load_vector(b, slots.first_buffer + staged_corners,
                                         b.load_system_value(SystemValue::vertex_id), sizeof(Corner));
        const Value layer = load_constant(b, slots.constants + offsetof(StagedConstants, layer), 2);
        const Value is_used = b.ine(corner[0], b.imm_uint(Corner::unused));
        const Value is_shown = b.iand(is_used, b.ieq(b.iand(corner[2], layer[1]), layer[0]));
        const Value vertex = b.bcsel(is_used, corner[0], b.imm_uint(0));
        for (const unsigned slot : SetBits(record.slots)) {
            Value value = load_vector(b, slots.first_buffer + staged_vertices, vertex, record.bytes(),
                                      16 * record.index_of(slot));
            if (slot == nir::varying_position) // far outside, even for the widest point
                value = b.bcsel(is_shown, value, b.vec({b.splat(b.imm_float(1e6F), 3), b.imm_float(1)}));
            else
                value = b.channels(value, 0, std::bit_width(last.outputs[slot].components));
            info.outputs[replayed_slot(slot)] = last.outputs[slot];
            b.store_output(value, replayed_slot(slot));
        }
        if ((fragment.info.inputs_read >> spare_slot & 1) != 0)
            b.store_output(corner[1], spare_slot);
    });
    return replay;
}

} // namespace tepui::aux
