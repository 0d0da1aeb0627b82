// The load and store pipe, the texture pipe, and writeouts.
#include "panfrost/midgard/selector.hpp"

#include "compiler/nir/attributes.hpp"
#include "panfrost/hw/descriptors.hpp"
#include "util/bits.hpp"

namespace tepui::mali::compiler {
namespace {

using nir::Id;
using nir::Op;
using nir::SystemValue;
using nir::Value;

constexpr unsigned index_lane = 2, atomic_lane = 3, level_lane = 3;
constexpr uint32_t max_offset = 1 << 17;

template <class Entry>
unsigned index_in(std::vector<Entry>& table, Entry entry) {
    const size_t index = std::ranges::find(table, entry) - table.begin();
    if (index == table.size())
        table.push_back(entry);
    return index;
}

MemoryOp typed(MemoryOp of_floats, nir::BaseType type) {
    const Typed kind = type == nir::BaseType::float32 ? Typed::f32
                       : type == nir::BaseType::int32 ? Typed::i32
                                                      : Typed::u32;
    return MemoryOp(static_cast<uint8_t>(of_floats) + static_cast<uint8_t>(kind));
}

MemoryOp atomic_opcode(nir::AtomicOp op) {
    using enum MemoryOp;
    constexpr MemoryOp opcodes[] = {atomic_add, atomic_imin, atomic_umin, atomic_imax, atomic_umax,
                                    atomic_and, atomic_or,   atomic_xor,  atomic_swap, atomic_compare_swap};
    return opcodes[static_cast<unsigned>(op)];
}

unsigned dimension_of(nir::SamplerKind kind) {
    return kind.dim == nir::Dim::cube ? desc::Dimension::cube : kind.axes();
}

} // namespace

Instr Selector::table_access(MemoryOp op, bool is_varying, TableEntry entry) {
    const unsigned index = index_in(is_varying ? binary_.tables.varyings : binary_.tables.attributes, entry);
    Instr access = memory_access(op, index << MemoryWord::slot_shift);
    access.memory.index_type = is_varying ? MemoryWord::typed_by_format | MemoryWord::varying_table : 0;
    return access;
}

void Selector::load_input(Id id) {
    const nir::Instr::Io io = f_[id].io;
    const nir::IoSlot& slot = shader_.info.inputs[io.slot];
    const bool is_varying = shader_.stage() == nir::Stage::fragment;
    Instr load = table_access(
        typed(is_varying ? MemoryOp::ld_vary_f32 : MemoryOp::ld_attr_f32, slot.type), is_varying,
        {TableEntry::io, io.slot, slot.type, static_cast<uint8_t>(std::bit_width(slot.components))});
    if (is_varying && slot.interpolation == nir::Interpolation::noperspective)
        throw Refusal("interpolation without perspective is not supported");
    if (is_varying)
        load.memory.offset |=
            slot.interpolation == nir::Interpolation::flat ? MemoryWord::flat : MemoryWord::perspective;
    const Cells dest = define(id);
    std::copy_n(dest.begin(), 4 - io.component, load.dest.begin() + io.component);
    add(load);
}

// The colours arrive in r0 and r2. A load from the tile may name its sample.
void Selector::load_blend_input(Id id) {
    const nir::Instr& instr = f_[id];
    if (instr.io.slot != blend_tile) {
        results_[id].scattered = results_[id].together = whole_register(2 * instr.io.slot);
        return;
    }
    Instr load = memory_access(MemoryOp::ld_tile_raw, instr.src[0] ? 1 : 0);
    load.memory.base = 0;
    load.memory.index_component = options_.blend->index;
    load.memory.index = options_.blend->index >> 2;
    load.sources[Instr::address][0] = scattered(instr.src[0])[0];
    load.order = Order::reads;
    load.dest = define(id);
    add(load);
}

void Selector::system_value(Id id) {
    const uint8_t slot = f_[id].io.slot;
    const TableEntry entry{TableEntry::system_value, slot};
    const auto thread_id = [](MemoryWord::Source source) {
        Instr load = memory_access(MemoryOp::mov);
        load.memory.base = source;
        return load;
    };
    const auto special = [](int32_t number) {
        return memory_access(MemoryOp::ld_special_u32, number << MemoryWord::slot_shift);
    };
    Instr load;
    switch (SystemValue{slot}) {
    case SystemValue::vertex_id:
    case SystemValue::instance_id: load = table_access(MemoryOp::ld_attr_u32, false, entry); break;
    case SystemValue::frag_coord:
    case SystemValue::point_coord:
        load = table_access(MemoryOp::ld_vary_f32, true, entry);
        load.memory.offset |= MemoryWord::perspective;
        break;
    case SystemValue::front_facing:
        load = table_access(MemoryOp::ld_vary_u32, true, entry);
        load.memory.offset |= MemoryWord::flat;
        break;
    case SystemValue::sample_mask_in: load = special(MemoryWord::coverage_slot); break;
    case SystemValue::sample_id: load = special(MemoryWord::sample_slot); break;
    case SystemValue::local_invocation_id: load = thread_id(MemoryWord::local_id); break;
    case SystemValue::workgroup_id: load = thread_id(MemoryWord::group_id); break;
    case SystemValue::global_invocation_id: load = thread_id(MemoryWord::global_id); break;
    default: throw Refusal(std::string(nir::spelling(SystemValue{slot})) + " is not supported");
    }
    load.dest = define(id);
    add(load);
}

void Selector::store_output(const nir::Instr& store) {
    if (shader_.stage() == nir::Stage::fragment)
        return write_out(store);
    Instr access = table_access(typed(MemoryOp::st_vary_f32, shader_.info.outputs[store.io.slot].type), true,
                                {TableEntry::io, store.io.slot});
    access.sources[Instr::data] = scattered(store.src[0]);
    add(access);
}

void Selector::write_out(const nir::Instr& store) {
    const Value given = store.src[0];
    if (store.io.slot == nir::result_depth || store.io.slot == nir::result_stencil) {
        const bool is_stencil = store.io.slot == nir::result_stencil;
        (is_stencil ? binary_.launch.writes_stencil : binary_.launch.writes_depth) = true;
        depth_[is_stencil] = together(given)[0];
        if (depth_[0] && depth_[1]) {
            const Cells both = fresh(3);
            gather(both, std::exchange(depth_, both));
        }
        return;
    }
    const Value color(given.id(), 4, given.swizzle() | (given.lane(0) * 0x55 << 2 * given.components()));
    if (store.io.slot == nir::result_dual_source) {
        Instr hand_over = move(second_color_ = whole_register(2), together(color));
        hand_over.order = Order::writes;
        return add(hand_over);
    }
    // Several units can write parts of it, unless they are needed for r1, or r0 may be in use.
    const bool is_whole = options_.blend || options_.model->aliases_textures || store.io.slot != 0 ||
                          first_of(depth_) || first_of(second_color_);
    const unsigned chunks = options_.blend ? options_.blend->chunks : 1;
    Instr writeout{.form = Instr::writeout, .order = Order::writes};
    writeout.sources[is_whole ? Instr::whole_color : Instr::color] =
        is_whole ? together(color) : scattered(color);
    writeout.sources[Instr::depth] = std::exchange(depth_, {});
    writeout.sources[Instr::second_color] = std::exchange(second_color_, {});
    // A blend shader finds r1.z in use, so it writes even a zero there.
    constexpr uint32_t forced = 1 << 16;
    for (unsigned chunk = 0; chunk < chunks; ++chunk) {
        writeout.target = options_.blend ? forced | options_.blend->index << 8 | chunk : store.io.slot << 8;
        add(writeout);
    }
}

// The pipe can shift an index left.
void Selector::set_index(Instr& instr, Value offset) const {
    if (!offset)
        return;
    const nir::Instr& product = f_.def(offset);
    if ((product.op == Op::ishl || product.op == Op::imul) && f_.is_constant(product.src[1]) &&
        instr.memory.op() >= MemoryOp::ld_ubo_32 && instr.memory.op() <= MemoryOp::ld_ubo_128) {
        const uint32_t by = f_.constant(product.src[1].through(offset));
        if (product.op == Op::ishl ? by < 8 : std::has_single_bit(by) && by < 256) {
            instr.memory.index_shift = product.op == Op::ishl ? by : std::countr_zero(by);
            offset = product.src[0].through(offset);
            // Neighbouring elements then share their index.
            const nir::Instr& sum = f_.def(offset);
            const uint32_t more = sum.op == Op::iadd && f_.is_constant(sum.src[1])
                                      ? f_.constant(sum.src[1].through(offset))
                                      : ~0U;
            const uint32_t base = (instr.memory.offset >> MemoryWord::uniform_shift & 0xffff) +
                                  (more << instr.memory.index_shift);
            if (more < 256 && base < 4 * max_uniform_words) {
                instr.memory.offset = base << MemoryWord::uniform_shift;
                offset = sum.src[0].through(offset);
            }
        }
    }
    instr.sources[Instr::address][index_lane] = scattered(offset)[0];
}

void Selector::load_uniforms(Id id) {
    const nir::Instr& instr = f_[id];
    const uint32_t first = instr.memory.base / 4, count = instr.shape.components;
    if (instr.op == Op::load_uniform && !instr.src[0] && first % 4 + count <= 4 &&
        first + count <= binary_.uniforms.size()) {
        results_[id].scattered = results_[id].together = uniform_words(first, count);
        return;
    }
    binary_.uniforms.is_loaded |= instr.op == Op::load_uniform;
    const unsigned buffer =
        instr.op == Op::load_ubo ? 1 + index_in(binary_.tables.uniform_buffers, instr.memory.slot) : 0;
    Instr load = load_uniform(buffer, instr.memory.base % (4 * max_uniform_words), define(id));
    set_index(load, instr.src[0]);
    add(load);
}

// A comparing atomic has its expected value where the index would be, so its address comes whole.
void Selector::atomic(Id id, Instr address, nir::AtomicOp op, Value data, Value expected) {
    Instr access = address;
    if (expected || address.memory.op() == MemoryOp::lea_image) {
        address.dest = fresh(3);
        add(address);
        access = memory_access(MemoryOp::lea, 0, MemoryWord::r26);
        access.sources[Instr::address] = {address.dest[0], address.dest[1], scattered(expected)[0]};
    }
    access.memory.opcode = static_cast<uint8_t>(atomic_opcode(op));
    access.sources[Instr::address][atomic_lane] = scattered(data)[0];
    access.order = Order::writes;
    access.dest = define(id);
    add(access);
}

void Selector::access_memory(Id id) {
    const nir::Instr& instr = f_[id];
    if (instr.op < Op::load_ssbo || instr.op > Op::atomic_shared)
        throw Refusal("there is no instruction for " + std::string(nir::name(instr.op)));
    if (instr.memory.base >= max_offset)
        throw Refusal("its arrays take more than 128 KiB");
    Instr access = memory_access(MemoryOp::lea, instr.memory.base, MemoryWord::storage);
    if (instr.op < Op::load_shared) {
        access.sources[Instr::address] =
            uniform_words(word_of(binary_.uniforms, DriverValue::storage_buffer, instr.memory.slot), 2);
        binary_.launch.writes_memory |= instr.op != Op::load_ssbo;
    } else {
        access.memory.base_component = instr.memory.slot == stack_slot ? 0 : 2;
    }
    set_index(access, instr.src[0]);
    if (instr.op == Op::atomic_ssbo || instr.op == Op::atomic_shared)
        return atomic(id, access, instr.memory.atomic, instr.src[1], instr.src[2]);
    if (instr.src[1]) {
        access.sources[Instr::data] = scattered(instr.src[1]);
        access.memory.opcode =
            static_cast<uint8_t>(sized(MemoryOp::st_32, lanes_of(access.sources[Instr::data])));
    } else {
        access.dest = define(id);
        access.memory.opcode = static_cast<uint8_t>(sized(MemoryOp::ld_32, lanes_of(access.dest)));
    }
    access.order = instr.src[1] ? Order::writes : Order::reads;
    add(access);
}

void Selector::access_image(Id id) {
    const nir::Instr& instr = f_[id];
    const nir::BaseType type = instr.image.kind.result;
    const MemoryOp op = instr.op == Op::image_atomic ? MemoryOp::lea_image
                        : instr.op == Op::image_load ? typed(MemoryOp::ld_image_f32, type)
                                                     : typed(MemoryOp::st_image_f32, type);
    Instr access = table_access(op, false, {TableEntry::image, instr.image.slot});
    access.sources[Instr::address] = scattered(instr.src[nir::image_coord]);
    binary_.launch.writes_memory |= instr.op != Op::image_load;
    if (instr.op == Op::image_atomic)
        return atomic(id, access, instr.image.atomic, instr.src[nir::image_data],
                      instr.src[nir::image_compare]);
    access.sources[Instr::data] = scattered(instr.src[nir::image_data]);
    access.dest = instr.op == Op::image_load ? define(id) : Cells();
    access.order = instr.op == Op::image_load ? Order::reads : Order::writes;
    add(access);
}

// The coordinates hold the reference or the sample in z, and the layer in w.
void Selector::sample(Id id) {
    const nir::Instr& instr = f_[id];
    const nir::SamplerKind kind = instr.tex.kind;
    const bool is_fetch = instr.op == Op::tex_fetch, is_gather = instr.op == Op::tex_gather;
    const bool is_implicit = nir::has_trait(instr.op, nir::op_derivative);
    const Cells given = scattered(instr.src[nir::tex_coord]);
    const Value level = instr.src[nir::tex_level];

    Instr sample{
        .pipe = Pipe::texture, .order = is_implicit ? Order::reads : Order::free, .dest = define(id)};
    Cells &place = sample.sources[Instr::coordinates], &extras = sample.sources[Instr::extras];
    place = keep_lanes(given, low_bits(kind.axes()));
    if (kind.dim == nir::Dim::cube) {
        Instr project = memory_access(MemoryOp::cubemap);
        project.sources[Instr::data] = std::exchange(place, project.dest = fresh(3));
        add(project);
    }
    if (is_fetch)
        std::replace(place.begin(), place.end(), Cell(), constant(0));
    if (kind.arrayed)
        place[3] = given[kind.axes()];
    if (instr.src[nir::tex_compare])
        place[2] = scattered(instr.src[nir::tex_compare])[0];

    if (kind.dim == nir::Dim::multisample)
        place[2] = scattered(level)[0];
    else if (is_gather)
        extras = scattered(level);
    else if (level && scattered(level)[0] != constant(0))
        extras[level_lane] = scattered(level)[0];

    if (is_gather) // the hardware gives the texels row by row
        sample.dest = {sample.dest[3], sample.dest[2], sample.dest[0], sample.dest[1]};

    TextureWord& word = sample.texture;
    word.op = is_fetch      ? TextureWord::fetch
              : is_implicit ? TextureWord::implicit_lod
                            : TextureWord::explicit_lod;
    word.mode = instr.src[nir::tex_compare] ? (is_gather ? TextureWord::gather_shadow : TextureWord::shadow)
                : is_gather                 ? TextureWord::gather_x + instr.tex.gather_component
                                            : TextureWord::plain;
    word.dimension = dimension_of(kind);
    word.type = kind.result == nir::BaseType::float32 ? TextureWord::real
                : kind.result == nir::BaseType::int32 ? TextureWord::signed_integer
                                                      : TextureWord::unsigned_integer;
    const auto [x, y, z] = instr.tex.offset;
    word.offset = (x & 15) | (y & 15) << 4 | (z & 15) << 8;
    word.texture = word.sampler = instr.tex.slot;
    add(sample);
}

// The texture pipe takes them, two components at a time.
void Selector::derivative(Id id) {
    const Cells dest = define(id), source = scattered(f_[id].src[0]);
    for (unsigned first = 0; first < f_[id].shape.components; first += 2)
        add({.pipe = Pipe::texture,
             .order = Order::reads,
             .dest = {dest[first], dest[first + 1]},
             .sources = {{{source[first], source[first + 1]}}},
             .texture = {.op = TextureWord::derivative,
                         .mode = f_[id].op == Op::ddy,
                         .dimension = desc::Dimension::d2,
                         .type = TextureWord::real}});
}

} // namespace tepui::mali::compiler
