// A buffer texture is a storage buffer, whose texels the shader decodes and encodes.
#include "gl/texture/texture.hpp"
#include "gl/variant/writer.hpp"

namespace tepui::gl {
namespace {

using nir::Op;
using nir::Value;

class BufferTexel {
public:
    BufferTexel(nir::Builder& builder, const InternalFormat& given, uint8_t slot, Value index, Value count)
        : b(builder), given_(given), format_(given.description()), slot_(slot),
          is_inside_(b.ult(index, count)) {
        const Value offset = b.imul(b.bcsel(is_inside_, index, word(0)), word(format_.block_bytes));
        first_word_ = b.iand(offset, word(~3U));
        shift_ = format_.block_bytes < 4 ? b.ishl(b.iand(offset, word(3)), word(3)) : word(0);
    }

    Value load(uint8_t access) {
        const Value words = b.memory(Op::load_ssbo, div_round_up<unsigned>(format_.block_bytes, 4),
                                     {.slot = slot_, .access = access}, first_word_);
        std::array<Value, 4> channels;
        for (unsigned i = 0; i < 4; ++i) {
            const auto from = static_cast<size_t>(given_.swizzle()[i]);
            const bool is_one =
                from == static_cast<size_t>(pipe::Swizzle::one) || (from == 3 && !format_.has_alpha());
            channels[i] = is_one ? (format_.is_integer() ? word(1) : b.imm_float(1))
                          : from < 4 && format_.color[from].bits != 0
                              ? b.bcsel(is_inside_, decode(words, format_.color[from]), word(0))
                              : word(0);
        }
        return b.vec(channels);
    }

    void store(Value texel, uint8_t access) {
        std::vector<Value> words(div_round_up<unsigned>(format_.block_bytes, 4), word(0));
        for (unsigned i = 0; i < format_.channel_count(); ++i) {
            const format::Channel channel = format_.color[i];
            Value& holder = words[channel.shift / 32];
            holder =
                b.ior(holder,
                      b.ishl(b.iand(encode(b.channel(texel, i), channel.bits), word(low_bits(channel.bits))),
                             word(channel.shift % 32)));
        }
        if (format_.block_bytes < 4) { // other threads may be writing the rest of the word
            change(nir::AtomicOp::iand, b.inot(b.ishl(word(low_bits(8 * format_.block_bytes)), shift_)));
            change(nir::AtomicOp::ior, b.ishl(words[0], shift_));
            return;
        }
        b.begin_if(is_inside_);
        b.memory(Op::store_ssbo, {}, {.slot = slot_, .access = access}, first_word_, b.vec(words));
        b.end_if();
    }

    Value change(nir::AtomicOp op, Value data, Value compare = {}) {
        const nir::Local old = b.local(1);
        b.set(old, word(0));
        b.begin_if(is_inside_);
        b.set(old, b.memory(Op::atomic_ssbo, 1, {.slot = slot_, .atomic = op}, first_word_, data, compare));
        b.end_if();
        return b.get(old);
    }

private:
    Value word(uint32_t value) { return b.imm_uint(value); }
    bool is_signed() const {
        return format_.numeric == format::Numeric::sint || format_.numeric == format::Numeric::snorm;
    }
    Value unit(unsigned bits) { return b.imm_float(static_cast<float>(low_bits(bits - is_signed()))); }
    // Floats of 10 and 11 bits are halves without the sign and the last bits.
    Value missing_bits(unsigned bits) { return word(bits < 16 ? 15 - bits : 0); }

    Value decode(Value words, format::Channel channel) {
        const Value holder = b.channel(words, channel.shift / 32);
        if (channel.bits == 32)
            return holder;
        const Value field = b.alu(is_signed() ? Op::ibfe : Op::ubfe, holder,
                                  b.iadd(shift_, word(channel.shift % 32)), word(channel.bits));
        if (format_.is_float())
            return b.channel(b.unpack_half_2x16(b.ishl(field, missing_bits(channel.bits))), 0);
        if (format_.is_integer())
            return field;
        return b.fmax(b.fdiv(b.i2f(field), unit(channel.bits)), b.imm_float(-1));
    }

    Value encode(Value value, unsigned bits) {
        if (bits == 32)
            return value;
        if (format_.is_float())
            return b.ushr(b.pack_half_2x16(b.vec({bits < 16 ? b.fmax(value, word(0)) : value, word(0)})),
                          missing_bits(bits));
        const Value largest = word(low_bits(bits - is_signed()));
        if (format_.is_integer())
            return is_signed() ? b.imax(b.imin(value, largest), b.inot(largest)) : b.umin(value, largest);
        const Value clamped = b.fmin(b.fmax(value, b.imm_float(is_signed() ? -1 : 0)), b.imm_float(1));
        return b.f2i(b.fround_even(b.fmul(clamped, unit(bits))));
    }

    nir::Builder& b;
    const InternalFormat& given_;
    const format::Description& format_;
    const uint8_t slot_;
    const Value is_inside_;
    Value first_word_, shift_;
};

uint8_t storage_slot(VariantWriter& writer, uint8_t shown) {
    std::vector<uint8_t>& known = writer.variant.buffer_textures;
    const size_t first = writer.slots.storage_buffers - known.size();
    const size_t index = std::ranges::find(known, shown) - known.begin();
    if (index == known.size()) {
        known.push_back(shown);
        ++writer.slots.storage_buffers;
    }
    return (first + index) % pipe::max_storage_buffer_slots;
}

} // namespace

Value access_buffer_texel(nir::Builder& b, VariantWriter& writer, const nir::Instr& access) {
    const bool is_image = nir::info(access.op).payload == nir::Payload::image;
    const uint8_t shown = is_image ? first_image_slot + access.image.slot : access.tex.slot;
    const unsigned entry = is_image ? writer.key.images[access.image.slot] : writer.key.samplers[shown];
    const Value count = writer.state(b, StateValue::buffer_texels, shown, 0, 0, 1);
    if (access.op == Op::tex_size || access.op == Op::image_size)
        return count;
    if (entry == 0)
        return access.op == Op::image_store ? Value() : b.zero(access.shape);
    BufferTexel texel(b, internal_formats()[entry - 1], storage_slot(writer, shown),
                      is_image ? access.src[nir::image_coord] : access.src[nir::tex_coord], count);
    switch (access.op) {
    case Op::image_atomic:
        return texel.change(access.image.atomic, access.src[nir::image_data], access.src[nir::image_compare]);
    case Op::image_store: texel.store(access.src[nir::image_data], access.image.access); return {};
    default: return texel.load(is_image ? access.image.access : +nir::access_readonly);
    }
}

} // namespace tepui::gl
