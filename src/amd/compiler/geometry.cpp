#include "amd/compiler/geometry.hpp"

#include "amd/compiler/ir.hpp"
#include "compiler/nir/output_replay.hpp"
#include "util/bits.hpp"

namespace tepui::amd::compiler {
namespace {

constexpr uint32_t lanes = 64;
constexpr uint32_t most_shared_words = 8 << 10; // other stages need the rest
constexpr uint32_t most_ring_words = 1 << 15;   // of one primitive
// In the ring, this many lanes interleave their words. Each output component holds that of every vertex.
constexpr uint32_t interleaved_lanes = 16;
constexpr uint32_t ring_step = 4 * interleaved_lanes;

// Calls `visit(slot, component, where)` for each output component, with its offset in the ring.
template <class Visitor>
uint32_t for_each_ring_word(const nir::ShaderInfo& geometry, Visitor visit) {
    uint32_t count = 0;
    for (const unsigned slot : SetBits(geometry.outputs_written)) {
        for (const unsigned component : SetBits(geometry.outputs[slot].components))
            visit(slot, component,
                  nir::Instr::Memory{.base = count++ * geometry.geometry.max_vertices * ring_step,
                                     .slot = ring_slot,
                                     .access = nir::access_coherent,
                                     .align_log2 = 2});
    }
    return count;
}

// A vertex in shared memory has a vector for each of `slots`.
nir::Instr::Memory shared_place(uint64_t slots, nir::Instr::Io io) {
    return {.base = 16U * std::popcount(slots & ((uint64_t{1} << io.slot) - 1)) + 4 * io.component,
            .align_log2 = 2};
}

class VertexHalf : public nir::Replay {
public:
    VertexHalf(nir::Builder& builder, const nir::Shader& vertex, uint64_t passed, nir::Value place)
        : Replay(builder, vertex.main()), first_variable_(b.shader().variables.size()), passed_(passed),
          place_(place) {
        for (nir::Variable variable : vertex.variables) {
            variable.type = variable.type ? b.shader().types.import(variable.type) : nullptr;
            b.shader().add_variable(variable);
        }
    }

private:
    nir::Value instr(nir::Id id) override {
        const nir::Instr& old = source[id];
        switch (old.op) {
        case nir::Op::deref_var: return b.deref_var(first_variable_ + old.deref.index);
        case nir::Op::deref_member: return b.deref_member(map(old.src[0]), old.deref.index);
        case nir::Op::deref_array: return b.deref_array(map(old.src[0]), map(old.src[1]));
        case nir::Op::store_output:
            if (passed_ >> old.io.slot & 1)
                b.memory(nir::Op::store_shared, {}, shared_place(passed_, old.io), place_, map(old.src[0]));
            return {};
        default: return copy(id);
        }
    }

    const uint32_t first_variable_;
    const uint64_t passed_;
    const nir::Value place_;
};

class GeometryHalf : public nir::OutputReplay {
public:
    GeometryHalf(nir::Builder& builder, const nir::Function& function, const nir::Shader& vertex,
                 const Launch::Geometry& layout)
        : OutputReplay(builder, function), vertex_(vertex),
          passed_(info.inputs_read & vertex.info.outputs_written), layout_(layout) {}

    void run() {
        const nir::Value lane = b.load_input(1, launch_lane);
        const auto begin_half = [&](uint32_t byte) {
            b.begin_if(b.ult(lane, b.ubfe(b.load_input(1, launch_wave_info), word(8 * byte), word(8))));
        };
        begin_half(0);
        VertexHalf(b, vertex_, passed_, b.imul(lane, word(4 * layout_.vertex_words))).run_inlined({});
        b.end_if();
        b.barrier({.memory = nir::memory_shared, .workgroup = true});

        begin_half(1);
        const nir::Value group =
            b.imul(b.udiv(lane, word(interleaved_lanes)), word(layout_.ring_words() * ring_step));
        const nir::Value within = b.imul(b.iand(lane, word(interleaved_lanes - 1)), word(4));
        ring_place_ = b.iadd(b.iadd(group, within), b.load_input(1, launch_ring_offset));
        b.set(emitted_, word(0));
        OutputReplay::run();
        b.end_if();
    }

private:
    nir::Value word(uint32_t value) { return b.imm_uint(value); }

    nir::Value instr(nir::Id id) override {
        const nir::Instr& old = source[id];
        if (old.op == nir::Op::load_input)
            return passed_ >> old.io.slot & 1 ? input(old) : b.zero(old.shape);
        if (old.op == nir::Op::load_system_value)
            return nir::SystemValue{old.io.slot} == nir::SystemValue::primitive_id
                       ? b.load_input(1, launch_primitive_id)
                       : word(0);
        if (old.op != nir::Op::emit_vertex)
            return OutputReplay::instr(id);

        b.begin_if(b.ult(b.get(emitted_), word(layout_.max_vertices)));
        const nir::Value place = b.iadd(ring_place_, b.imul(b.get(emitted_), word(ring_step)));
        for_each_ring_word(info, [&](unsigned slot, unsigned component, nir::Instr::Memory where) {
            b.memory(nir::Op::store_ssbo, {}, where, place, b.channel(output(slot), component));
        });
        copy(id);
        b.set(emitted_, b.iadd(b.get(emitted_), word(1)));
        b.end_if();
        return {};
    }

    nir::Value input(const nir::Instr& load) {
        const uint32_t corners = nir::vertex_count(info.geometry.input);
        const nir::Value corner = b.umin(map(load.src[0]), word(corners - 1));
        const nir::Value pair =
            b.extract(b.load_input(div_round_up(corners, 2U), launch_corners), b.ushr(corner, word(1)));
        const nir::Value start = b.ubfe(pair, b.imul(b.iand(corner, word(1)), word(16)), word(16));
        return b.memory(nir::Op::load_shared, load.shape, shared_place(passed_, load.io),
                        b.imul(start, word(4)));
    }

    const nir::Shader& vertex_;
    const uint64_t passed_;
    const Launch::Geometry layout_;
    const nir::Local emitted_ = b.local(1);
    nir::Value ring_place_;
};

// Each group of vertices and primitives fits one wave.
Launch::Geometry lay_out(const nir::ShaderInfo& vertex, const nir::ShaderInfo& geometry) {
    Launch::Geometry layout;
    layout.corners = nir::vertex_count(geometry.geometry.input);
    layout.output_corners = nir::vertex_count(geometry.geometry.output);
    layout.max_vertices = geometry.geometry.max_vertices;
    // An odd size spreads the vertices over the banks.
    layout.vertex_words = 4 * std::popcount(geometry.inputs_read & vertex.outputs_written) + 1;
    layout.group_vertices = std::min(lanes, most_shared_words / layout.vertex_words);
    layout.output_words = for_each_ring_word(geometry, [](auto...) {});
    if (layout.ring_words() >= most_ring_words)
        throw Failure{"the geometry shader emits too much"};
    return layout;
}

} // namespace

std::unique_ptr<nir::Shader> merge_stages(const nir::Shader& vertex, const nir::Shader& geometry,
                                          Launch::Geometry& layout) {
    layout = lay_out(vertex.info, geometry.info);
    std::unique_ptr<nir::Shader> merged = geometry.clone();
    merged->exactness_known &= vertex.exactness_known;
    nir::rewrite_lowered<GeometryHalf>(*merged, vertex, layout);
    return merged;
}

std::unique_ptr<nir::Shader> make_copy_shader(const nir::ShaderInfo& geometry) {
    auto copier = std::make_unique<nir::Shader>(nir::Stage::vertex);
    copier->info = geometry;
    copier->info.stage = nir::Stage::vertex;
    copier->entry = copier->add_function("main");
    nir::Builder b(*copier);
    const nir::Value place = b.imul(b.load_input(1, launch_copied_word), b.imm_uint(4));
    for_each_ring_word(geometry, [&](unsigned slot, unsigned component, nir::Instr::Memory where) {
        b.store_output(b.memory(nir::Op::load_ssbo, 1, where, place), slot, component);
    });
    b.finish(copier->main());
    nir::gather_info(*copier);
    return copier;
}

} // namespace tepui::amd::compiler
