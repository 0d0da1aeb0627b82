// Textures and images.
#include "amd/compiler/select/selector.hpp"

#include "util/bits.hpp"

namespace tepui::amd::compiler {
namespace {

ImageDim dim_of(nir::SamplerKind kind) {
    switch (kind.dim) {
    case nir::Dim::d1: return kind.arrayed ? ImageDim::d1_array : ImageDim::d1;
    case nir::Dim::d3: return ImageDim::d3;
    case nir::Dim::cube: return ImageDim::cube;
    case nir::Dim::multisample: return kind.arrayed ? ImageDim::d2_msaa_array : ImageDim::d2_msaa;
    default: return kind.arrayed ? ImageDim::d2_array : ImageDim::d2;
    }
}

Value texture_descriptor(const nir::Instr& instr) {
    return Value::word(Table::textures, instr.tex.slot * texture_slot_words);
}

// Each is the first of four: plain, with a comparison, with an offset, and with both.
Op sample_family(nir::Op op, bool at_level_zero) {
    if (op == nir::Op::tex_gather)
        return Op::image_gather4_lz;
    if (at_level_zero)
        return Op::image_sample_lz;
    switch (op) {
    case nir::Op::tex_bias: return Op::image_sample_b;
    case nir::Op::tex_lod: return Op::image_sample_l;
    case nir::Op::tex_grad: return Op::image_sample_d;
    default: return Op::image_sample;
    }
}

} // namespace

// The result holds only the channels that were asked for.
Components Selector::load_texels(Access& access, unsigned wanted) {
    access.header.dmask = wanted;
    const Components packed = access.emit(std::popcount(wanted));
    Components all;
    unsigned next = 0;
    for (const unsigned channel : SetBits(wanted))
        all[channel] = packed[next++];
    return all;
}

// A direction becomes (s, t, face), with s and t from 1 to 2, and eight faces to a layer.
void Selector::project_on_cube(Components& coord, std::span<Components> gradients, bool arrayed) {
    using enum nir::Op;
    const auto cube = [&](Op op) { return b_.valu(op, coord[0], coord[1], coord[2]); };
    const Value face = cube(Op::v_cubeid_f32);
    const Value major = cube(Op::v_cubema_f32); // twice the greatest coordinate
    const Value scale = b_.alu(frcp, major.absolute());
    const std::array place = {b_.times(cube(Op::v_cubesc_f32), scale),
                              b_.times(cube(Op::v_cubetc_f32), scale)};

    for (Components& d : gradients) {
        // The gradient's components along the face's axes, then the quotient rule.
        const Value on_z = b_.alu(fge, face, Value::real(4));
        const Value on_x = b_.alu(flt, face, Value::real(2));
        const Value on_y = b_.logic(ior, on_x, on_z).inverted();
        const Value sign = b_.choose(b_.alu(fge, major, Value::real(0)), Value::real(1), Value::real(-1));
        const Value ds = b_.choose(on_y, d[0], b_.times(sign, b_.choose(on_x, d[2].negated(), d[0])));
        const Value dt = b_.choose(on_y, b_.times(sign, d[2]), d[1].negated());
        const Value dm = b_.times(b_.plus(sign, sign), b_.choose(on_x, d[0], b_.choose(on_z, d[2], d[1])));
        const std::array along = {ds, dt};
        for (const unsigned i : {0, 1})
            d[i] = b_.times(b_.plus(along[i], b_.times(place[i].negated(), dm)), scale);
    }
    coord = {b_.plus(place[0], Value::real(1.5F)), b_.plus(place[1], Value::real(1.5F)),
             arrayed ? b_.plus(b_.times(b_.alu(fmax, coord[3], Value::real(0)), Value::real(8)), face)
                     : face};
}

// Six bits for each axis, a byte apart.
Value Selector::packed_offset(const nir::Instr& instr) {
    const nir::Value variable = instr.op == nir::Op::tex_gather ? instr.src[nir::tex_level] : nir::Value();
    Value packed = Value::constant(0);
    for (unsigned i = 0; i < (variable ? variable.components() : 3); ++i) {
        const Value axis =
            b_.alu(nir::Op::iand, variable ? get(variable, i) : Value::constant(instr.tex.offset[i]),
                   Value::constant(63));
        packed = b_.alu(nir::Op::ior, packed, b_.alu(nir::Op::ishl, axis, Value::constant(8 * i)));
    }
    return packed;
}

void Selector::sample(nir::Id id) {
    const nir::Instr& instr = f_[id];
    const nir::SamplerKind kind = instr.tex.kind;
    Components coord = get_all(instr.src[nir::tex_coord]);
    std::array levels = {get_all(instr.src[nir::tex_level]), get_all(instr.src[nir::tex_ddy])};
    const std::span<Components> gradients(levels.data(), instr.op == nir::Op::tex_grad ? 2 : 0);
    if (kind.arrayed)
        coord[kind.axes()] = b_.alu(nir::Op::fround_even, coord[kind.axes()]);
    const bool is_cube = kind.dim == nir::Dim::cube;
    if (is_cube)
        project_on_cube(coord, gradients, kind.arrayed);

    const Value offset = packed_offset(instr);
    const bool compares = bool(instr.src[nir::tex_compare]);
    const bool at_level_zero = nir::has_trait(instr.op, nir::op_derivative)
                                   ? shader_.stage() != nir::Stage::fragment
                                   : instr.op == nir::Op::tex_lod && levels[0][0].is_real(0);
    const Op family = sample_family(instr.op, at_level_zero);
    Access access(b_, op_after(family, compares + 2 * !offset.is_constant(0)), Flag::read_only);
    access.header.dim = dim_of(kind);
    access.header.flags.set(Flag::unnormalized, kind.dim == nir::Dim::rect);
    access.add_base(texture_descriptor(instr), image_slot_words);
    access.add_base(Value::word(Table::textures, instr.tex.slot * texture_slot_words + image_slot_words), 4);

    if (!offset.is_constant(0))
        access.add_address(offset);
    if (family == Op::image_sample_b)
        access.add_address(levels[0][0]);
    if (compares)
        access.add_address(get(instr.src[nir::tex_compare]));
    for (const Components& gradient : gradients)
        for (unsigned i = 0; i < kind.axes() - is_cube; ++i)
            access.add_address(gradient[i]);
    for (unsigned i = 0; i < kind.image_coords(); ++i)
        access.add_address(coord[i]);
    if (family == Op::image_sample_l)
        access.add_address(levels[0][0]);

    if (instr.op == nir::Op::tex_gather) {
        access.header.dmask = compares ? 1 : 1 << instr.tex.gather_component;
        values_[id] = access.emit(4);
    } else {
        values_[id] = load_texels(access, facts_[id].used);
    }
}

Access Selector::element_access(Op op, InstrFlags flags, Value descriptor, Value index) {
    Access access(b_, op, flags | Flag::indexed);
    access.add_base(descriptor, buffer_slot_words);
    access.add_address(index);
    return access;
}

Components Selector::load_element(InstrFlags flags, Value descriptor, Value index, unsigned wanted) {
    const unsigned count = std::bit_width(wanted);
    return element_access(op_after(Op::buffer_load_format_x, count - 1), flags, descriptor, index)
        .emit(count);
}

void Selector::fetch(nir::Id id) {
    const nir::Instr& instr = f_[id];
    const nir::SamplerKind kind = instr.tex.kind;
    const Components coord = get_all(instr.src[nir::tex_coord]);
    if (kind.dim == nir::Dim::buffer) {
        values_[id] = load_element(Flag::read_only, texture_descriptor(instr), coord[0], facts_[id].used);
        return;
    }
    const Value level = instr.src[nir::tex_level] ? get(instr.src[nir::tex_level]) : Value::constant(0);
    const bool names_level = kind.dim != nir::Dim::multisample && !level.is_constant(0);
    Access access(b_, names_level ? Op::image_load_mip : Op::image_load,
                  {Flag::read_only, Flag::unnormalized});
    access.header.dim = dim_of(kind);
    access.add_base(texture_descriptor(instr), image_slot_words);
    for (unsigned i = 0; i < kind.texture_coords(); ++i)
        access.add_address(b_.offset(coord[i], Value::constant(i < kind.axes() ? instr.tex.offset[i] : 0)));
    if (names_level || kind.dim == nir::Dim::multisample)
        access.add_address(level);
    values_[id] = load_texels(access, facts_[id].used);
}

Components Selector::query_size(nir::Id id, Value descriptor, nir::SamplerKind kind, ImageDim dim,
                                Value level) {
    if (kind.dim == nir::Dim::buffer) {
        descriptor.bits += 2; // the number of records
        return {descriptor};
    }
    Access access(b_, Op::image_get_resinfo, {Flag::read_only, Flag::unnormalized});
    access.header.dim = dim;
    access.add_base(descriptor, image_slot_words);
    access.add_address(level.is_undef() ? Value::constant(0) : level);
    Components size = load_texels(access, facts_[id].used);
    if (kind.dim == nir::Dim::cube && !size[2].is_undef())
        size[2] = b_.alu(nir::Op::udiv, size[2], Value::constant(6));
    return size;
}

void Selector::texture(nir::Id id) {
    const nir::Instr& instr = f_[id];
    if (instr.op == nir::Op::tex_size)
        values_[id] = query_size(id, texture_descriptor(instr), instr.tex.kind, dim_of(instr.tex.kind),
                                 get_all(instr.src[nir::tex_level])[0]);
    else
        instr.op == nir::Op::tex_fetch ? fetch(id) : sample(id);
}

void Selector::image(nir::Id id) {
    const nir::Instr& instr = f_[id];
    const nir::SamplerKind kind = instr.image.kind;
    const ImageDim dim = kind.dim == nir::Dim::cube ? ImageDim::d2_array : dim_of(kind);
    const Value descriptor = Value::word(Table::images, instr.image.slot * image_slot_words);
    const InstrFlags flags = access_flags(instr.op, instr.image.access);
    const Components coord = get_all(instr.src[nir::image_coord]);
    const bool is_buffer = kind.dim == nir::Dim::buffer;
    const auto begin = [&](Op for_buffer, Op op, unsigned dmask) {
        if (is_buffer)
            return element_access(for_buffer, flags, descriptor, coord[0]);
        Access access(b_, op, flags | Flag::unnormalized);
        access.header.dim = dim;
        access.header.dmask = dmask;
        access.add_base(descriptor, image_slot_words);
        for (unsigned i = 0; i < kind.image_coords(); ++i)
            access.add_address(coord[i]);
        if (kind.dim == nir::Dim::multisample)
            access.add_address(get(instr.src[nir::image_sample]));
        return access;
    };

    if (instr.op == nir::Op::image_size) {
        values_[id] = query_size(id, descriptor, kind, dim, {});
    } else if (instr.op == nir::Op::image_load && is_buffer) {
        values_[id] = load_element(flags, descriptor, coord[0], facts_[id].used);
    } else if (instr.op == nir::Op::image_load) {
        Access load = begin(Op::image_load, Op::image_load, 0);
        values_[id] = load_texels(load, facts_[id].used);
    } else if (instr.op == nir::Op::image_store) {
        Access store = begin(Op::buffer_store_format_xyzw, Op::image_store, 15);
        store.add_data(get_all(instr.src[nir::image_data]));
        store.emit(0);
    } else {
        Access atomic = begin(atomic_op(Op::buffer_atomic_swap, instr.image.atomic),
                              atomic_op(Op::image_atomic_swap, instr.image.atomic),
                              instr.src[nir::image_compare] ? 3 : 1);
        values_[id][0] = finish_atomic(atomic, id, instr.src[nir::image_data], instr.src[nir::image_compare]);
    }
}

} // namespace tepui::amd::compiler
