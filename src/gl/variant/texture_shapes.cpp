// A 1D texture is a 2D one of one row, and a rectangle's coordinates are divided by its size. Images are
// changed likewise, and none has samples.
#include "compiler/nir/output_replay.hpp"
#include "gl/texture/internal_format.hpp"
#include "gl/variant/writer.hpp"
#include "util/bits.hpp"

namespace tepui::gl {
namespace {

using nir::Dim;
using nir::Op;
using nir::Value;

class ShapeLowering : public nir::Replay {
public:
    ShapeLowering(nir::Builder& builder, const nir::Function& function, VariantWriter& writer)
        : Replay(builder, function), writer_(writer) {}

private:
    Value word(uint32_t value) { return b.imm_uint(value); }

    Value instr(nir::Id id) override {
        if (nir::info(source[id].op).payload == nir::Payload::image)
            return image(mapped(id));
        if (nir::info(source[id].op).payload != nir::Payload::tex)
            return copy(id);
        nir::Instr now = mapped(id);
        const nir::SamplerKind kind = now.tex.kind;
        if (kind.dim == Dim::buffer)
            return access_buffer_texel(b, writer_, now);
        const unsigned entry = writer_.key.samplers[now.tex.slot];
        if (now.op == Op::tex_size && now.tex.gather_component == nir::query_depth_channels)
            return b.splat(word(entry >> 4 ^ luminance_channels), now.shape.components);
        if (kind.dim == Dim::d1 || kind.dim == Dim::rect)
            now.tex.kind.dim = Dim::d2;
        const bool is_sampled = now.op != Op::tex_fetch && now.op != Op::tex_size;
        if (kind.dim == Dim::rect)
            normalize(now, is_sampled);
        if (const unsigned axes = entry & 7; is_sampled && axes != 0)
            now.src[nir::tex_coord] = b.blend(now.src[nir::tex_coord], b.fsat(now.src[nir::tex_coord]), axes);
        if (kind.dim == Dim::d1 && now.op != Op::tex_size)
            add_row(now, is_sampled);
        if ((entry & filtered_by_shader) != 0 && is_sampled && now.op != Op::tex_gather && !kind.shadow)
            return filter(now);
        const Value result = b.texture(now.op, now.tex, now.src);
        return now.op == Op::tex_size ? size_as(kind, result) : result;
    }

    Value base_size(const nir::Instr& now) {
        return b.u2f(b.texture(Op::tex_size, {.slot = now.tex.slot, .kind = now.tex.kind},
                               {Value(), Value(), Value(), word(0)}));
    }

    // The sampler gives the nearest texel, and so still applies the wrap modes and the border.
    Value filter(const nir::Instr& now) {
        b.flags &= ~nir::flag_relaxed;
        const Value coord = now.src[nir::tex_coord], size = b.channels(base_size(now), 0, 2);
        const Value place = b.ffma(b.channels(coord, 0, 2), size, b.imm_float(-0.5F));
        const Value weights = b.ffract(place);
        const auto texel = [&](float x, float y) {
            const Value centre =
                b.fdiv(b.fadd(b.ffloor(place), b.vec({b.imm_float(x), b.imm_float(y)})), size);
            return b.texture(Op::tex_lod, now.tex,
                             {Value(), now.tex.kind.arrayed ? b.vec({centre, b.channel(coord, 2)}) : centre,
                              Value(), b.imm_float(0)});
        };
        const auto row = [&](float y) {
            const Value left = texel(0.5F, y);
            return b.flrp(left, texel(1.5F, y), b.channel(weights, 0));
        };
        const Value lower = row(0.5F);
        return b.flrp(lower, row(1.5F), b.channel(weights, 1));
    }

    Value size_as(nir::SamplerKind kind, Value size) {
        return kind.dim != Dim::d1 ? size : kind.arrayed ? b.swizzle(size, {0, 2}) : b.channel(size, 0);
    }

    Value with_row(Value coord, Value row) {
        const Value place = b.vec({b.channel(coord, 0), row});
        return coord.components() == 2 ? b.vec({place, b.channel(coord, 1)}) : place;
    }

    Value image(nir::Instr now) {
        const nir::SamplerKind kind = now.image.kind;
        if (kind.dim == Dim::buffer)
            return access_buffer_texel(b, writer_, now);
        if (kind.dim == Dim::multisample)
            return now.op == Op::image_store ? Value() : b.zero(now.shape);
        if (kind.dim == Dim::d1 || kind.dim == Dim::rect)
            now.image.kind.dim = Dim::d2;
        if (kind.dim == Dim::d1 && now.op != Op::image_size)
            now.src[nir::image_coord] = with_row(now.src[nir::image_coord], word(0));
        const Value result = b.image(now.op, now.image, now.src);
        return now.op == Op::image_size ? size_as(kind, result) : result;
    }

    template <class Edit>
    static void edit_gradients(nir::Instr& now, Edit edit) {
        for (const unsigned which : {nir::tex_level, nir::tex_ddy})
            now.src[which] = now.op == Op::tex_grad ? edit(now.src[which]) : now.src[which];
    }

    void normalize(nir::Instr& now, bool is_sampled) {
        if (!is_sampled) {
            now.src[nir::tex_level] = word(0);
            return;
        }
        const uint8_t flags = std::exchange(b.flags, b.flags & ~nir::flag_relaxed);
        const Value size = base_size(now);
        now.src[nir::tex_coord] = b.fdiv(now.src[nir::tex_coord], size);
        edit_gradients(now, [&](Value gradient) { return b.fdiv(gradient, size); });
        b.flags = flags;
    }

    void add_row(nir::Instr& now, bool is_sampled) {
        now.src[nir::tex_coord] = with_row(now.src[nir::tex_coord], is_sampled ? b.imm_float(0.5F) : word(0));
        edit_gradients(now, [&](Value gradient) { return b.vec({gradient, word(0)}); });
    }

    VariantWriter& writer_;
};

} // namespace

void lower_texture_shapes(nir::Shader& shader, VariantWriter& writer) {
    nir::rewrite_lowered<ShapeLowering>(shader, writer);
}

} // namespace tepui::gl
