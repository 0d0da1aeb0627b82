#include "gallium/drivers/radeon/copy_programs.hpp"

#include "gallium/auxiliary/build_shader.hpp"

namespace tepui::radeon {
namespace {

using nir::Builder;
using nir::Op;
using nir::Value;

nir::SamplerKind kind_of(CopyEnd end) {
    using nir::Dim;
    constexpr Dim dimensions[] = {Dim::buffer, Dim::d2, Dim::d2, Dim::d3, Dim::multisample, Dim::multisample};
    return {.dim = dimensions[static_cast<size_t>(end)],
            .arrayed = end == CopyEnd::d2_array || end == CopyEnd::multisample_array,
            .result = nir::BaseType::uint32};
}

Value coordinate(Builder& b, const nir::SamplerKind& kind, Value element, Value placement) {
    if (kind.dim != nir::Dim::buffer)
        return b.channels(b.iadd(element, placement), 0, kind.image_coords());
    const auto along = [&](unsigned axis) {
        return b.imul(b.channel(element, axis), b.channel(placement, axis));
    };
    return b.iadd(b.iadd(along(2), along(1)), b.channel(element, 0));
}

void build_copy(Builder& b, const nir::SamplerKind& src, const nir::SamplerKind& dst) {
    const Value across_down = b.channels(b.load_system_value(nir::SystemValue::global_invocation_id), 0, 2);
    Value layer = b.channel(b.load_system_value(nir::SystemValue::workgroup_id), 2);
    Value sample;
    if (src.dim == nir::Dim::multisample) {
        const Value samples_log2 = aux::load_constant(b, offsetof(CopyConstants, samples_log2));
        sample = b.ubfe(layer, b.imm_uint(0), samples_log2);
        layer = b.ushr(layer, samples_log2);
    }
    const Value element = b.vec({across_down, layer});
    const Value size = b.vec({aux::load_constant(b, offsetof(CopyConstants, width)),
                              aux::load_constant(b, offsetof(CopyConstants, height))});

    b.begin_if(b.ball(b.ult(across_down, size)));
    const Value from = coordinate(b, src, element, aux::load_constant(b, offsetof(CopyConstants, src), 3));
    const Value to = coordinate(b, dst, element, aux::load_constant(b, offsetof(CopyConstants, dst), 3));
    const Value bits = b.image(Op::image_load, {.slot = 0, .kind = src}, {Value(), from, sample});
    b.image(Op::image_store, {.slot = 1, .kind = dst}, {Value(), to, sample, bits});
    b.end_if();
}

} // namespace

const Pipeline& CopyPrograms::get(Queue& queue, CopyEnd src, CopyEnd dst) {
    const std::lock_guard lock(mutex_);
    Ref<Program>& program = programs_[{src, dst}];
    if (!program) {
        nir::Shader shader(nir::Stage::compute);
        shader.info.compute.local_size = {copy_group_size, copy_group_size, 1};
        aux::build_shader(shader, [&](Builder& b) { build_copy(b, kind_of(src), kind_of(dst)); });
        const nir::Shader* stages[] = {&shader};
        program = make_ref<Program>(queue, pipe::ProgramSource{stages, sizeof(CopyConstants)});
    }
    return program->pipeline(queue, {});
}

} // namespace tepui::radeon
