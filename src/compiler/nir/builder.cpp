// The builder's values: numbering, folding, vectors, derefs and memory. Control flow is in builder_flow.cpp.
#include "compiler/nir/builder.hpp"

#include "compiler/nir/evaluate.hpp"
#include "compiler/nir/rules.hpp"
#include "util/bits.hpp"

#include <new>

namespace tepui::nir {
namespace {

using InstrWords = std::array<uint64_t, 4>;

inline uint32_t hash_instr(const Instr& instr) {
    const auto words = std::bit_cast<InstrWords>(instr);
    const uint64_t sum = (words[0] ^ words[0] >> 29) * 0x9e3779b97f4a7c15 +
                         (words[1] ^ words[1] >> 31) * 0xc2b2ae3d27d4eb4f +
                         (words[2] + std::rotl(words[3], 17)) * 0x165667b19e3779f9;
    return static_cast<uint32_t>((sum ^ sum >> 32) * 0xd6e8feb86659fd93 >> 32);
}

inline bool identical(const Instr& a, const Instr& b) {
    const auto x = std::bit_cast<InstrWords>(a);
    const auto y = std::bit_cast<InstrWords>(b);
    return ((x[0] ^ y[0]) | (x[1] ^ y[1]) | (x[2] ^ y[2]) | (x[3] ^ y[3])) == 0;
}

bool is_lowered_memory(Op op) {
    return op >= Op::load_uniform && op <= Op::atomic_shared;
}

} // namespace

Builder::Builder(Shader& shader, Id expected_size) : shader_(shader) {
    start(expected_size);
}

void Builder::start(Id expected_size) {
    const size_t room = expected_size + expected_size / 4 + 16;
    function_.body.reserve(room);
    function_.body.assign(1, Instr());
    function_.lists.clear();
    hidden_.reserve(room);
    hidden_.assign(1, false);
    scoped_.reserve(room);
    scoped_.clear();
    first_users_.reserve(room);
    first_users_.assign(1, 0);
    numbers_.assign(std::bit_ceil(room), 0);
    numbered_ = 0;
    reachable_ = true;
}

Id Builder::append(const Instr& instr) {
    const Id id = size();
    if (id == max_instrs)
        throw std::bad_alloc();
    function_.body.emplace_back(instr);
    hidden_.emplace_back(false);
    first_users_.emplace_back(0);
    if (instr.op != Op::constant && instr.op != Op::undef && !(instr.op == Op::phi && instr.home))
        scoped_.push_back(id);
    return id;
}

// The entry that holds an identical instruction, or else an empty one. An entry's high bits are from the
// hash, which spares most looks at other instructions.
inline uint32_t& Builder::find_number(const Instr& instr, uint32_t hash) {
    const size_t mask = numbers_.size() - 1;
    for (size_t at = hash & mask;; at = (at + 1) & mask) {
        uint32_t& entry = numbers_[at];
        if (!entry || ((entry ^ hash) < max_instrs && identical(function_[entry % max_instrs], instr)))
            return entry;
    }
}

void Builder::grow_numbers() {
    const std::vector<uint32_t> old = std::exchange(numbers_, std::vector<uint32_t>(numbers_.size() * 4));
    for (const uint32_t entry : old) {
        if (const Instr& instr = function_[entry % max_instrs]; entry)
            find_number(instr, hash_instr(instr)) = entry;
    }
}

Value Builder::number(const Instr& instr) {
    // Most instructions are the only one whose newest source is that. They need no hash, and no far-off
    // memory.
    Id newest = 0;
    if (instr.op != Op::constant) {
        for (const Value source : instr.src)
            newest = std::max(newest, source.id());
    }
    if (const Id first = first_users_[newest];
        newest != 0 && (first == 0 || identical(function_[first], instr))) {
        const Id id = first == 0 || hidden_[first] ? append(instr) : first;
        first_users_[newest] = id;
        return {id, instr.shape.components};
    }
    if (numbered_ >= numbers_.size() / 2)
        grow_numbers();
    const uint32_t hash = hash_instr(instr);
    uint32_t& entry = find_number(instr, hash);
    numbered_ += entry == 0;
    if (!entry || hidden_[entry % max_instrs])
        entry = hash - hash % max_instrs + append(instr);
    return {entry % max_instrs, instr.shape.components};
}

Value Builder::emit(Instr instr) {
    if (is_alu(instr.op))
        return finish_alu(instr);
    if (is_lowered_memory(instr.op) && instr.src[0] && is_constant(instr.src[0])) {
        instr.memory.base += constant_bits(std::exchange(instr.src[0], {}));
        instr.memory.align_log2 = 0;
    }
    switch (instr.op) {
    case Op::vec: return vec(std::span(instr.src).first(instr.shape.components));
    case Op::deref_member:
    case Op::deref_array:
    case Op::deref_ptr_array: instr.deref.mode = mode_of(instr.src[0]); [[fallthrough]];
    case Op::deref_var:
    case Op::deref_cast:
    case Op::param:
    case Op::constant:
    case Op::undef: return number(instr);
    case Op::load_deref:
        instr.flags |= flags;
        if (mode_of(instr.src[0]) == Mode::constant)
            return load_constant(instr);
        if (is_read_only(mode_of(instr.src[0])))
            return number(instr);
        break;
    case Op::discard:
        if (function_.uniform_constant(instr.src[0]) == 0U)
            return {};
        break;
    default: instr.flags |= flags;
    }
    if (has_trait(instr.op, op_numbered))
        return number(instr);
    if (!reachable_)
        return instr.shape.components ? undef(instr.shape) : Value();
    const Id id = append(instr);
    return instr.shape.components ? function_.value(id) : Value();
}

Value Builder::constant(Shape shape, const Constant& bits) {
    Instr instr(Op::constant, shape);
    for (unsigned i = 0; i < shape.components; ++i)
        instr.constant[i] = shape.bits == 1 ? bits[i] != 0 : bits[i] & low_bits(shape.bits);
    return number(instr);
}

Value Builder::undef(Shape shape) {
    return number(Instr(Op::undef, shape));
}

// Keeps views canonical: a constant is never swizzled, and a vec is not used for what one source holds.
Value Builder::look_through(Value view) {
    const Instr& instr = def(view);
    if (view.components() == instr.shape.components && view.in_order())
        return view;

    const unsigned count = view.components();
    Constant bits{};
    unsigned constants = 0;
    unsigned lanes = 0;
    bool one_source = true;
    for (unsigned i = 0; i < count; ++i) {
        const Value part = instr.op == Op::vec ? instr.src[view.lane(i)] : view[i];
        one_source &= instr.op == Op::vec && part.id() == instr.src[view.lane(0)].id();
        lanes |= part.lane(0) << 2 * i;
        if (is_constant(part)) {
            bits[i] = constant_bits(part);
            ++constants;
        }
    }
    if (constants == count)
        return constant(shape(view), bits);
    return one_source ? Value(instr.src[view.lane(0)].id(), count, lanes) : view;
}

Value Builder::swizzle(Value value, std::span<const uint8_t> lanes) {
    unsigned packed = 0;
    for (unsigned i = 0; i < lanes.size(); ++i)
        packed |= unsigned{lanes[i]} << 2 * i;
    return select(value, Value(0, static_cast<unsigned>(lanes.size()), packed));
}

Value Builder::vec(std::span<const Value> parts) {
    Instr instr(Op::vec, {0, shape(parts[0]).bits});
    for (const Value part : parts)
        for (unsigned i = 0; i < part.components(); ++i) {
            assert(instr.shape.components < 4);
            instr.src[instr.shape.components++] = channel(part, i);
        }

    // An undefined component may be anything, so it doesn't stop a vector from being a view or a constant.
    Constant bits{};
    Id source = 0;
    unsigned lanes = 0;
    bool one_source = true;
    bool all_constant = true;
    for (unsigned i = 0; i < instr.shape.components; ++i) {
        const Value part = instr.src[i];
        if (def(part).op == Op::undef)
            continue;
        one_source &= !source || part.id() == source;
        source = part.id();
        lanes |= part.lane(0) << 2 * i;
        all_constant &= is_constant(part);
        bits[i] = all_constant ? constant_bits(part) : 0;
    }
    if (!source)
        return undef(instr.shape);
    if (all_constant)
        return constant(instr.shape, bits);
    return one_source ? Value(source, instr.shape.components, lanes) : number(instr);
}

Value Builder::blend(Value old, Value fresh, unsigned mask) {
    std::array<Value, 4> parts;
    for (unsigned i = 0; i < old.components(); ++i)
        parts[i] = (mask >> i & 1 ? fresh : old)[i];
    return vec(std::span(parts).first(old.components()));
}

Value Builder::extract(Value vector, Value index) {
    Value result = channel(vector, 0);
    for (unsigned i = 1; i < vector.components(); ++i)
        result = bcsel(ieq(index, imm_uint(i)), channel(vector, i), result);
    return result;
}

Value Builder::insert(Value vector, Value index, Value scalar) {
    return bcsel(ieq(index, constant(vector.components(), {0, 1, 2, 3})), scalar, vector);
}

Value Builder::alu(Op op, Value a, Value b, Value c, Value d) {
    const OpInfo& row = info(op);
    Instr instr(op, {}, {a, b, c, d});
    if (!has_trait(op, op_horizontal)) {
        const unsigned width = std::max({a.components(), b.components(), c.components(), d.components()});
        for (unsigned i = 0; i < row.source_count; ++i) {
            assert(instr.src[i].components() == width || instr.src[i].components() == 1);
            if (instr.src[i].components() != width)
                instr.src[i] = splat(instr.src[i], width);
        }
    }
    instr.shape = alu_shape(op, shape(instr.src[row.source_count - 1]));
    return finish_alu(instr);
}

Value Builder::finish_alu(Instr& instr) {
    const unsigned count = info(instr.op).source_count;
    auto& src = instr.src;
    instr.flags |= flags;

    unsigned constants = 0;
    while (constants < count && is_constant(src[constants]))
        ++constants;
    if (constants == count) {
        std::array<Constant, 4> sources{};
        for (unsigned s = 0; s < count; ++s)
            for (unsigned i = 0; i < src[s].components(); ++i)
                sources[s][i] = constant_bits(src[s], i);
        return constant(instr.shape, evaluate(instr, shape(src[count - 1]).bits, sources));
    }

    if (instr.op == Op::bcsel && constants > 0) {
        unsigned mask = 0;
        for (unsigned i = 0; i < instr.shape.components; ++i)
            mask |= constant_bits(src[0], i) << i;
        return blend(src[2], src[1], mask);
    }
    if (src[0].components() == 1 && (instr.op == Op::ball || instr.op == Op::bany))
        return src[0];
    if (src[0].components() == 1 && instr.op == Op::fdot)
        instr.op = Op::fmul;
    // One order for commuting sources: the older first, but constants last.
    if (has_trait(instr.op, op_commutes) && !is_constant(src[1]) &&
        (constants > 0 || src[0].word() > src[1].word()))
        std::swap(src[0], src[1]);

    if (const Value simpler = shader_.algebraic_rules ? apply_rules(*this, instr) : Value())
        return simpler;
    return number(instr);
}

Value Builder::param(unsigned index, Shape shape) {
    Instr instr(Op::param, shape);
    instr.deref.index = index;
    return number(instr);
}

Value Builder::deref_param(unsigned index, const Type* type, Mode mode) {
    return deref(Op::param, type, mode, index);
}

Value Builder::call(uint32_t function, std::span<const Value> arguments) {
    Instr instr(Op::call, shader_.functions[function].result);
    instr.callee = function;
    instr.list = {static_cast<uint32_t>(function_.lists.size()), static_cast<uint32_t>(arguments.size())};
    function_.lists.insert(function_.lists.end(), arguments.begin(), arguments.end());
    return emit(instr);
}

Value Builder::deref(Op op, const Type* type, Mode mode, unsigned index, Value parent, Value offset) {
    Instr instr(op, 1, {parent, offset});
    instr.deref = {type->id, index, mode};
    return number(instr);
}

Value Builder::deref_var(uint32_t variable) {
    return deref(Op::deref_var, shader_.variables[variable].type, shader_.variables[variable].mode, variable);
}

Value Builder::deref_member(Value parent, unsigned field) {
    return deref(Op::deref_member, type_of(parent)->fields[field].type, mode_of(parent), field, parent);
}

Value Builder::deref_array(Value parent, Value index) {
    return deref(Op::deref_array, type_of(parent)->element, mode_of(parent), 0, parent, index);
}

Value Builder::deref_ptr_array(Value parent, Value index) {
    return deref(Op::deref_ptr_array, type_of(parent), mode_of(parent), 0, parent, index);
}

Value Builder::deref_cast(Value parent, const Type* type, Mode mode) {
    return deref(Op::deref_cast, type, mode, 0, parent);
}

// Reads the initialiser if the whole chain is constant and in bounds.
Value Builder::load_constant(const Instr& load) {
    uint32_t first = 0;
    const Instr* step = &def(load.src[0]);
    for (; step->op != Op::deref_var; step = &def(step->src[0])) {
        const bool indexed = step->op == Op::deref_array && is_constant(step->src[1]);
        if (step->op == Op::deref_member)
            first += type_of(step->src[0])->fields[step->deref.index].first_scalar;
        else if (indexed && constant_bits(step->src[1]) < type_of(step->src[0])->length)
            first += constant_bits(step->src[1]) * shader_.types[step->deref.type]->scalars;
        else
            return number(load);
    }
    const std::span<const uint32_t> words = shader_.variables[step->deref.index].initializer;
    if (words.empty())
        return number(load);
    Constant bits{};
    std::copy_n(&words[first], load.shape.components, bits.begin());
    return constant(load.shape, bits);
}

Value Builder::load(Value deref, uint8_t access) {
    Instr instr(Op::load_deref, shape_of(type_of(deref)), {deref});
    instr.memory.access = access;
    return emit(instr);
}

void Builder::store(Value deref, Value value, unsigned write_mask, uint8_t access) {
    assert(shape(value) == shape_of(type_of(deref)));
    Instr instr(Op::store_deref, {}, {deref, value});
    instr.memory.write_mask = write_mask & low_bits(value.components());
    instr.memory.access = access;
    if (instr.memory.write_mask)
        emit(instr);
}

void Builder::copy(Value to, Value from) {
    if (to != from)
        emit(Instr(Op::copy_deref, {}, {to, from}));
}

Value Builder::atomic(AtomicOp op, Value deref, Value data, Value compare) {
    Instr instr(Op::atomic_deref, 1, {deref, data, compare});
    instr.memory.atomic = op;
    return emit(instr);
}

Value Builder::io(Op op, Shape result, unsigned slot, unsigned component, Value source) {
    Instr instr(op, result, {source});
    instr.io = {static_cast<uint8_t>(slot), static_cast<uint8_t>(component)};
    return emit(instr);
}

Value Builder::load_input(Shape shape, unsigned slot, unsigned component, Value vertex) {
    return io(Op::load_input, shape, slot, component, vertex);
}

void Builder::store_output(Value value, unsigned slot, unsigned component) {
    io(Op::store_output, {}, slot, component, value);
}

Value Builder::load_system_value(SystemValue value) {
    Instr instr(Op::load_system_value, shape_of(value));
    instr.io.slot = static_cast<uint8_t>(value);
    return emit(instr);
}

Value Builder::memory(Op op, Shape result, Instr::Memory where, Value offset, Value data, Value compare) {
    Instr instr(op, result, {offset, data, compare});
    instr.memory = where;
    return emit(instr);
}

Value Builder::texture(Op op, Instr::Tex tex, const std::array<Value, 5>& sources) {
    Instr instr(op, {}, sources);
    instr.tex = tex;
    if (sources[tex_deref])
        instr.tex.kind = type_of(sources[tex_deref])->sampler;
    if (has_trait(op, op_derivative) && shader_.stage() != Stage::fragment) {
        instr.op = Op::tex_lod;
        instr.src[tex_level] = op == Op::tex ? imm_float(0) : sources[tex_level];
    }
    instr.shape = sampled_shape(instr);
    return emit(instr);
}

Value Builder::image(Op op, Instr::Image image, const std::array<Value, 5>& sources) {
    Instr instr(op, {}, sources);
    instr.image = image;
    if (sources[image_deref])
        instr.image.kind = type_of(sources[image_deref])->sampler;
    instr.shape = sampled_shape(instr);
    return emit(instr);
}

void Builder::barrier(Instr::Barrier barrier) {
    Instr instr(Op::barrier);
    instr.barrier = barrier;
    emit(instr);
}

} // namespace tepui::nir
