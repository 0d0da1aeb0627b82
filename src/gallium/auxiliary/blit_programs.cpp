#include "gallium/auxiliary/blit_programs.hpp"

#include "gallium/auxiliary/build_shader.hpp"

namespace tepui::aux {
namespace {

using nir::Builder;
using nir::Op;
using nir::Value;
using Source = BlitKey::Source;
using Result = BlitKey::Result;

Value resolve(Builder& b, const BlitKey& key, Value coord) {
    const Value texel =
        b.imin(b.imax(b.f2i(coord), b.imm_int(0)), load_constant(b, offsetof(BlitConstants, last_texel), 2));
    const auto fetch = [&](Value sample) {
        return b.texture(Op::tex_fetch, {.kind = {.dim = nir::Dim::multisample, .result = key.type}},
                         {Value(), texel, Value(), sample});
    };
    if (key.averaged_samples == 1)
        return fetch(load_constant(b, offsetof(BlitConstants, color), 1));
    Value sum = fetch(b.imm_uint(0));
    for (unsigned sample = 1; sample < key.averaged_samples; ++sample)
        sum = b.fadd(sum, fetch(b.imm_uint(sample)));
    return b.fmul(sum, b.imm_float(1 / static_cast<float>(key.averaged_samples)));
}

Value read_source(Builder& b, const BlitKey& key) {
    if (key.source == Source::constant)
        return load_constant(b, offsetof(BlitConstants, color), 4);
    const Value pixel = b.channels(b.load_system_value(nir::SystemValue::frag_coord), 0, 2);
    Value coord = b.ffma(pixel, load_constant(b, offsetof(BlitConstants, scale), 2),
                         load_constant(b, offsetof(BlitConstants, bias), 2));
    if (key.source == Source::multisample)
        return resolve(b, key, coord);
    const bool is_3d = key.source == Source::texture_3d;
    if (is_3d)
        coord = b.vec({coord, load_constant(b, offsetof(BlitConstants, slice), 1)});
    return b.texture(Op::tex_lod, {.kind = {.dim = is_3d ? nir::Dim::d3 : nir::Dim::d2, .result = key.type}},
                     {Value(), coord, Value(), b.imm_float(0)});
}

void write_result(Builder& b, const BlitKey& key) {
    const Value texel = read_source(b, key);
    if (key.result == Result::color) {
        b.shader().info.outputs[nir::result_color0 + key.color_target].type = key.type;
        b.store_output(texel, nir::result_color0 + key.color_target);
    } else if (key.result == Result::depth) {
        b.store_output(b.channel(texel, 0), nir::result_depth);
    } else if (key.result == Result::stencil_bit) {
        const Value bit = load_constant(b, offsetof(BlitConstants, stencil_bit), 1);
        b.discard(b.ieq(b.iand(b.channel(texel, 0), bit), b.imm_uint(0)));
    }
}

} // namespace

pipe::Program& BlitPrograms::get(const BlitKey& key) {
    const std::lock_guard lock(mutex_);
    Ref<pipe::Program>& program = programs_[key];
    if (!program) {
        program =
            make_covering_program(screen, sizeof(BlitConstants), [&](Builder& b) { write_result(b, key); });
    }
    return *program;
}

} // namespace tepui::aux
