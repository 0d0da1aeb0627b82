// A 1D texture is a 2D one of one row, and a rectangle's coordinates are divided by its size. A buffer
// texture is a storage buffer, which the shader decodes.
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
        if (nir::info(source[id].op).payload != nir::Payload::tex)
            return copy(id);
        nir::Instr now = mapped(id);
        const nir::SamplerKind kind = now.tex.kind;
        if (kind.dim == Dim::buffer)
            return read_buffer(now);
        if (kind.dim == Dim::d1 || kind.dim == Dim::rect)
            now.tex.kind.dim = Dim::d2;
        const bool is_sampled = now.op != Op::tex_fetch && now.op != Op::tex_size;
        if (kind.dim == Dim::rect)
            normalize(now, is_sampled);
        if (const unsigned axes = writer_.key.samplers[now.tex.slot]; is_sampled && axes != 0)
            now.src[nir::tex_coord] = b.blend(now.src[nir::tex_coord], b.fsat(now.src[nir::tex_coord]), axes);
        if (kind.dim == Dim::d1 && now.op != Op::tex_size)
            add_row(now, is_sampled);
        const Value result = b.texture(now.op, now.tex, now.src);
        if (kind.dim == Dim::d1 && now.op == Op::tex_size)
            return kind.arrayed ? b.swizzle(result, {0, 2}) : b.channel(result, 0);
        return result;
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
        const Value size = b.u2f(b.texture(Op::tex_size, {.slot = now.tex.slot, .kind = now.tex.kind},
                                           {Value(), Value(), Value(), word(0)}));
        now.src[nir::tex_coord] = b.fdiv(now.src[nir::tex_coord], size);
        edit_gradients(now, [&](Value gradient) { return b.fdiv(gradient, size); });
        b.flags = flags;
    }

    void add_row(nir::Instr& now, bool is_sampled) {
        const Value given = now.src[nir::tex_coord];
        const Value place = b.vec({b.channel(given, 0), is_sampled ? b.imm_float(0.5F) : word(0)});
        now.src[nir::tex_coord] = now.tex.kind.arrayed ? b.vec({place, b.channel(given, 1)}) : place;
        edit_gradients(now, [&](Value gradient) { return b.vec({gradient, word(0)}); });
    }

    uint8_t storage_slot(uint8_t sampler) {
        std::vector<uint8_t>& samplers = writer_.variant.buffer_textures;
        const size_t first = writer_.slots.storage_buffers - samplers.size();
        const size_t index = std::ranges::find(samplers, sampler) - samplers.begin();
        if (index == samplers.size()) {
            samplers.push_back(sampler);
            ++writer_.slots.storage_buffers;
        }
        return (first + index) % pipe::max_storage_buffer_slots;
    }

    Value decode(Value words, Value shift, const format::Description& format, format::Channel channel) {
        const Value holder = b.channel(words, channel.shift / 32);
        if (channel.bits == 32)
            return holder;
        const Value field = b.alu(format.numeric == format::Numeric::sint ? Op::ibfe : Op::ubfe, holder,
                                  b.iadd(shift, word(channel.shift % 32)), word(channel.bits));
        if (format.is_float())
            return b.channel(b.unpack_half_2x16(field), 0);
        return format.is_integer()
                   ? field
                   : b.fdiv(b.u2f(field), b.imm_float(static_cast<float>(low_bits(channel.bits))));
    }

    Value read_buffer(const nir::Instr& now) {
        const Value texels = writer_.state(b, StateValue::buffer_texels, now.tex.slot, 0, 0, 1);
        const unsigned entry = writer_.key.samplers[now.tex.slot];
        if (now.op == Op::tex_size || entry == 0)
            return now.op == Op::tex_size ? texels : b.zero(4);
        const InternalFormat& given = internal_formats()[entry - 1];
        const format::Description& format = describe(given.layout);
        const Value index = now.src[nir::tex_coord], is_inside = b.ult(index, texels);
        const Value offset = b.imul(b.bcsel(is_inside, index, word(0)), word(format.block_bytes));
        const Value words = b.memory(Op::load_ssbo, div_round_up<unsigned>(format.block_bytes, 4),
                                     {.slot = storage_slot(now.tex.slot), .access = nir::access_readonly},
                                     b.iand(offset, word(~3U)));
        const Value shift = format.block_bytes < 4 ? b.ishl(b.iand(offset, word(3)), word(3)) : word(0);
        std::array<Value, 4> channels;
        for (unsigned i = 0; i < 4; ++i) {
            const auto from = static_cast<size_t>(given.swizzle()[i]);
            const bool is_one =
                from == static_cast<size_t>(pipe::Swizzle::one) || (from == 3 && !format.has_alpha());
            channels[i] = is_one ? (format.is_integer() ? word(1) : b.imm_float(1))
                          : from < 4 && format.color[from].bits != 0
                              ? b.bcsel(is_inside, decode(words, shift, format, format.color[from]), word(0))
                              : word(0);
        }
        return b.vec(channels);
    }

    VariantWriter& writer_;
};

} // namespace

void lower_texture_shapes(nir::Shader& shader, VariantWriter& writer) {
    nir::rewrite_lowered<ShapeLowering>(shader, writer);
}

} // namespace tepui::gl
