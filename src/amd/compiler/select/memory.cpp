// Buffers, shared memory, private arrays and barriers.
#include "amd/compiler/select/selector.hpp"

#include "amd/compiler/geometry.hpp"
#include "util/bits.hpp"

namespace tepui::amd::compiler {
namespace {

// One past the greatest offset that an instruction can hold.
constexpr uint32_t buffer_offsets = 1 << 12;
constexpr uint32_t flat_offsets = 1 << 11;
constexpr uint32_t shared_offsets = 1 << 16;
constexpr uint32_t scalar_offsets = 1 << 20;
constexpr uint32_t max_lane_scratch_bytes = 120 << 10; // a wave's size field has 13 bits of KiB

// A deref's value is an address in two parts, of which the base is constant.
enum DerefPart : uint8_t { deref_offset, deref_base };

// The components from the first used one to the last.
struct UsedSpan {
    explicit UsedSpan(unsigned used) : first(std::countr_zero(used)), count(std::bit_width(used) - first) {}

    Components spread(const Components& loaded) const {
        Components all;
        std::copy_n(loaded.begin(), count, all.begin() + first);
        return all;
    }

    unsigned first;
    unsigned count;
};

} // namespace

void Access::add_base(std::span<const Value> run) {
    std::ranges::copy(run, sources_.begin() + count_);
    sources_[count_].run = run.size();
    header.bases = count_ += run.size();
}

void Access::add_base(Value first_word, unsigned count) {
    std::array<Value, 8> words;
    for (unsigned i = 0; i < count; ++i, ++first_word.bits)
        words[i] = first_word;
    add_base(std::span(words).first(count));
}

void Access::add_address(Value value) {
    sources_[count_++] = header.encoding() == Encoding::smem ? b_.in_sgpr(value) : b_.in_vgpr(value);
    ++header.addresses;
}

// A temporary can have only one place in a run.
void Access::add_data(std::span<const Value> run) {
    const auto first = sources_.begin() + count_;
    for (const Value value : run) {
        const auto end = sources_.begin() + count_;
        const bool needs_copy = header.has(Flag::tied) || std::find(first, end, b_.in_vgpr(value)) != end;
        sources_[count_++] = needs_copy ? b_.in_own_vgpr(value) : b_.in_vgpr(value);
    }
    first->run = run.size();
}

Components Access::emit(unsigned results) {
    Components defs;
    for (unsigned i = 0; i < results; ++i)
        defs[i] = b_.program.new_temp(header.encoding() == Encoding::smem ? scalar : vector);
    b_.add(header, std::span(defs).first(results), std::span(sources_).first(count_));
    return defs;
}

// For an access to memory that other invocations see.
InstrFlags Selector::access_flags(nir::Op op, uint8_t qualifiers) {
    InstrFlags flags;
    flags.set(Flag::coherent, qualifiers & (nir::access_coherent | nir::access_volatile));
    if (nir::has_trait(op, nir::op_effect)) {
        launch_.writes_memory = true;
        flags |= Flag::effect;
        flags.set(Flag::live_only, masked_);
    }
    return flags;
}

// Leaves in `base` what the instruction can hold, and returns the rest of the address.
Value Selector::fit_offset(Value offset, uint32_t& base, uint32_t limit) {
    if (offset.is_undef() || offset.is_constant())
        base += std::exchange(offset, Value::constant(0)).bits;
    const uint32_t excess = base & ~(limit - 1);
    base -= excess;
    return b_.offset(offset, Value::constant(excess));
}

void Selector::place_variables() {
    for (const nir::Variable& variable : shader_.variables) {
        if (!variable.type || variable.mode > nir::Mode::constant)
            continue;
        variable_offsets_.resize(shader_.variables.size());
        uint32_t& offset = variable_offsets_[&variable - shader_.variables.data()];
        if (variable.mode == nir::Mode::constant) {
            std::vector<uint32_t>& data = program_.constant_data;
            offset = 4 * data.size();
            data.insert(data.end(), variable.initializer.begin(), variable.initializer.end());
            continue;
        }
        offset = program_.lane_scratch_bytes;
        if (offset + uint64_t{4} * variable.type->scalars > max_lane_scratch_bytes)
            throw Failure{"the shader's arrays exceed the limit of 120 KiB"};
        program_.lane_scratch_bytes += 4 * variable.type->scalars;
        for (size_t i = 0; i < variable.initializer.size(); ++i)
            store_private({}, offset + 4 * i, std::array{Value::constant(variable.initializer[i])});
    }
    if (!program_.constant_data.empty()) {
        data_address_ = {program_.new_temp(scalar), program_.new_temp(scalar)};
        b_.add({.kind = Kind::data_address}, data_address_, {});
    }
}

// Indices are clamped, since nothing else keeps an access within its variable.
void Selector::step_into(nir::Id id) {
    const nir::Instr& instr = f_[id];
    Components& place = values_[id];
    if (instr.op == nir::Op::deref_var) {
        if (instr.deref.mode > nir::Mode::constant)
            throw Failure{"the shader is not lowered"};
        place = {Value::constant(0), Value::constant(variable_offsets_[instr.deref.index])};
        return;
    }
    place = values_[instr.src[0].id()];
    const nir::Type* outer = shader_.types[f_.def(instr.src[0]).deref.type];
    if (instr.op == nir::Op::deref_member) {
        place[deref_base].bits += 4 * outer->fields[instr.deref.index].first_scalar;
        return;
    }
    const Value index = b_.alu(nir::Op::umin, get(instr.src[1]), Value::constant(outer->length - 1));
    const uint32_t stride = 4 * outer->element->scalars;
    const Value step = index.is_vgpr() ? b_.valu(Op::v_mul_u32_u24, Value::constant(stride), index)
                                       : b_.scale(index, stride);
    Value& part = place[step.is_constant() ? deref_base : deref_offset];
    part = b_.offset(part, step);
}

void Selector::store_private(Value offset, uint32_t base, std::span<const Value> data) {
    offset = fit_offset(offset, base, flat_offsets);
    Access store(b_, op_for_dwords(Op::scratch_store_dword, data.size()), Flag::effect, base);
    if (!offset.is_constant(0))
        store.add_address(offset);
    store.add_data(data);
    store.emit(0);
}

Components Selector::load_private(nir::Value deref, uint32_t skipped, unsigned count) {
    const bool is_constant = f_.def(deref).deref.mode == nir::Mode::constant;
    const bool is_scalar = is_constant && !facts_.is_divergent(deref);
    uint32_t base = values_[deref.id()][deref_base].bits + skipped;
    const Value offset = fit_offset(values_[deref.id()][deref_offset], base, flat_offsets);
    const Op op = is_scalar
                      ? op_after(Op::s_load_dword, std::bit_width(count - 1))
                      : op_for_dwords(is_constant ? Op::global_load_dword : Op::scratch_load_dword, count);
    Access load(b_, op, {}, base);
    load.header.flags.set(Flag::read_only, is_constant);
    if (is_constant)
        load.add_base(data_address_);
    if (!offset.is_constant(0) || (is_constant && !is_scalar))
        load.add_address(is_scalar && offset.is_constant() ? b_.salu(Op::s_mov_b32, offset) : offset);
    return load.emit(is_scalar ? std::bit_ceil(count) : count);
}

void Selector::private_access(nir::Id id) {
    const nir::Instr& instr = f_[id];
    if (instr.op == nir::Op::load_deref) {
        const UsedSpan span(facts_[id].used);
        values_[id] = span.spread(load_private(instr.src[0], 4 * span.first, span.count));
        for (const unsigned i : SetBits(instr.shape.bits == 1 ? facts_[id].used : 0))
            values_[id][i] = b_.alu(nir::Op::ine, values_[id][i], Value::constant(0));
        return;
    }
    const Components& place = values_[instr.src[0].id()];
    Components data = get_all(instr.src[1]);
    for (const unsigned i : SetBits(f_.shape(instr.src[1]).bits == 1 ? instr.memory.write_mask : 0))
        data[i] = b_.alu(nir::Op::b2i, data[i]);
    for (unsigned mask = instr.memory.write_mask; mask != 0;) {
        const unsigned first = std::countr_zero(mask);
        const unsigned count = std::countr_one(mask >> first);
        store_private(place[deref_offset], place[deref_base].bits + 4 * first,
                      std::span(data).subspan(first, count));
        mask &= ~low_bits(first + count);
    }
}

// The offset is never in an SGPR, which the range check would leave out.
Access Selector::buffer_access(Op op, InstrFlags flags, Value descriptor, Value offset, uint32_t base) {
    offset = fit_offset(offset, base, buffer_offsets);
    Access access(b_, op, flags, base);
    access.add_base(descriptor, buffer_slot_words);
    if (!offset.is_constant(0))
        access.add_address(offset);
    return access;
}

void Selector::load_read_only(nir::Id id) {
    const nir::Instr& instr = f_[id];
    const bool is_blob = instr.op == nir::Op::load_uniform;
    const UsedSpan span(facts_[id].used);
    uint32_t base = instr.memory.base + 4 * span.first;
    const Value offset = fit_offset(get_all(instr.src[0])[0], base, scalar_offsets);
    if (offset.is_constant(0)) {
        const unsigned source =
            is_blob ? unsigned(Table::constants) : first_buffer_source + instr.memory.slot;
        for (unsigned i = 0; i < span.count; ++i)
            values_[id][span.first + i] = Value::word(source, base / 4 + i);
        return;
    }
    const Value descriptor = is_blob
                                 ? Value::word(Table::constants, handle_word)
                                 : Value::word(Table::uniform_buffers, instr.memory.slot * buffer_slot_words);
    if (facts_[id].divergent != 0) {
        const Op op = op_for_dwords(Op::buffer_load_dword, span.count);
        values_[id] =
            span.spread(buffer_access(op, Flag::read_only, descriptor, offset, base).emit(span.count));
        return;
    }
    Access load(b_, op_after(Op::s_buffer_load_dword, std::bit_width(span.count - 1)), Flag::read_only, base);
    load.add_base(descriptor, buffer_slot_words);
    load.add_address(offset.is_constant() ? b_.salu(Op::s_mov_b32, offset) : offset);
    values_[id] = span.spread(load.emit(std::bit_ceil(span.count)));
}

Value Selector::finish_atomic(Access& access, nir::Id id, nir::Value data, nir::Value compare) {
    const bool returns = facts_[id].used != 0;
    access.header.flags.set(Flag::coherent, false);
    access.header.flags.set(Flag::tied, returns);
    const std::array words = {get(data), get_all(compare)[0]};
    access.add_data(std::span(words).first(compare ? 2 : 1));
    return access.emit(returns)[0];
}

void Selector::storage_access(nir::Id id) {
    const nir::Instr& instr = f_[id];
    const auto begin = [&](Op op, uint32_t skipped) {
        return buffer_access(op, access_flags(instr.op, instr.memory.access),
                             instr.memory.slot == ring_slot
                                 ? Value::word(Table::ring, 0)
                                 : Value::word(Table::storage_buffers, instr.memory.slot * buffer_slot_words),
                             get_all(instr.src[0])[0], instr.memory.base + skipped);
    };
    if (instr.op == nir::Op::load_ssbo) {
        const UsedSpan span(facts_[id].used);
        values_[id] = span.spread(
            begin(op_for_dwords(Op::buffer_load_dword, span.count), 4 * span.first).emit(span.count));
    } else if (instr.op == nir::Op::store_ssbo) {
        const Components data = get_all(instr.src[1]);
        Access store = begin(op_for_dwords(Op::buffer_store_dword, instr.src[1].components()), 0);
        store.add_data(std::span(data).first(instr.src[1].components()));
        store.emit(0);
    } else {
        Access atomic = begin(atomic_op(Op::buffer_atomic_swap, instr.memory.atomic), 0);
        values_[id][0] = finish_atomic(atomic, id, instr.src[1], instr.src[2]);
    }
}

Access Selector::shared_access(Op op, const nir::Instr& instr, uint32_t skipped) {
    uint32_t base = instr.memory.base + skipped;
    const Value offset = fit_offset(get_all(instr.src[0])[0], base, shared_offsets);
    Access access(b_, op, {}, base);
    access.header.flags.set(Flag::effect, instr.op != nir::Op::load_shared);
    access.add_address(offset);
    return access;
}

// In pieces as large as their alignment allows.
void Selector::move_shared(nir::Id id) {
    constexpr std::array reads = {Op::ds_read_b32, Op::ds_read_b64, Op::ds_read_b96, Op::ds_read_b128};
    constexpr std::array writes = {Op::ds_write_b32, Op::ds_write_b64, Op::ds_write_b96, Op::ds_write_b128};
    const nir::Instr& instr = f_[id];
    const bool loads = instr.op == nir::Op::load_shared;
    const UsedSpan span(loads ? facts_[id].used : low_bits(instr.src[1].components()));
    const Components data = get_all(instr.src[1]);
    const uint32_t stride = instr.src[0] ? 1U << std::max<unsigned>(instr.memory.align_log2, 2) : 0;
    for (unsigned first = span.first, end = first + span.count, count = 0; first < end; first += count) {
        count =
            std::min(end - first, 1U << std::countr_zero((instr.memory.base + 4 * first) | stride | 16) >> 2);
        Access access = shared_access((loads ? reads : writes)[count - 1], instr, 4 * first);
        if (!loads)
            access.add_data(std::span(data).subspan(first, count));
        std::copy_n(access.emit(loads ? count : 0).begin(), count, values_[id].begin() + first);
    }
}

void Selector::shared_atomic(nir::Id id) {
    constexpr std::array returning = {Op::ds_add_rtn_u32,  Op::ds_min_rtn_i32, Op::ds_min_rtn_u32,
                                      Op::ds_max_rtn_i32,  Op::ds_max_rtn_u32, Op::ds_and_rtn_b32,
                                      Op::ds_or_rtn_b32,   Op::ds_xor_rtn_b32, Op::ds_wrxchg_rtn_b32,
                                      Op::ds_cmpst_rtn_b32};
    constexpr std::array silent = {Op::ds_add_u32,   Op::ds_min_i32,  Op::ds_min_u32, Op::ds_max_i32,
                                   Op::ds_max_u32,   Op::ds_and_b32,  Op::ds_or_b32,  Op::ds_xor_b32,
                                   Op::ds_write_b32, Op::ds_cmpst_b32};
    const nir::Instr& instr = f_[id];
    const bool returns = facts_[id].used != 0;
    Access access = shared_access((returns ? returning : silent)[unsigned(instr.memory.atomic)], instr, 0);
    if (instr.src[2]) // unlike a buffer's, the value to compare with comes first
        access.add_data(std::array{get(instr.src[2])});
    access.add_data(std::array{get(instr.src[1])});
    values_[id][0] = access.emit(returns)[0];
}

// A workgroup shares one compute unit and its cache, and coherent accesses pass the caches by. So it is
// enough to wait for earlier accesses.
void Selector::barrier(nir::Instr::Barrier barrier) {
    WaitCounts counts;
    if (barrier.memory & nir::memory_shared)
        counts.lgkm = 0;
    if (barrier.memory & (nir::memory_buffer | nir::memory_image)) {
        counts.vm = 0;
        wait_for_stores();
    }
    if (barrier.memory != 0)
        b_.add({.op = Op::s_waitcnt, .imm = counts.pack()});
    if (barrier.control && program_.workgroup_size > program_.wave_size())
        b_.add({.op = Op::s_barrier});
}

void Selector::wait_for_stores() {
    b_.add({.op = Op::s_waitcnt_vscnt}, {}, {Value::fixed(operand::null)});
}

} // namespace tepui::amd::compiler
