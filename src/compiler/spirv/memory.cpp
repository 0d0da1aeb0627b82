// Variables and buffers. Uniform data is an array of uvec4, and storage buffers and shared memory are arrays
// of uint. Indices into what Vulkan's robust access doesn't cover are clamped.
#include "compiler/spirv/translator.hpp"

#include "util/bits.hpp"

namespace tepui::spirv {
namespace {

spv::StorageClass storage_of(nir::Mode mode) {
    assert(mode <= nir::Mode::constant);
    return mode == nir::Mode::local ? spv::StorageClassFunction : spv::StorageClassPrivate;
}

Kind stored_kind(const nir::Type* type) {
    return type->base == Kind::int32 ? Kind::uint32 : type->base;
}

} // namespace

void Translator::bind(Word variable, uint32_t set, uint32_t binding) {
    m_.decorate(variable, spv::DecorationDescriptorSet, {set});
    m_.decorate(variable, spv::DecorationBinding, {binding});
}

void Translator::decorate_access(const Resource& resource, bool written) {
    if (!written)
        m_.decorate(resource.variable, spv::DecorationNonWritable);
    if (resource.access & nir::access_writeonly && resource.type)
        m_.decorate(resource.variable, spv::DecorationNonReadable);
    if (resource.access & (nir::access_coherent | nir::access_volatile))
        m_.decorate(resource.variable, spv::DecorationCoherent);
    if (resource.access & nir::access_volatile)
        m_.decorate(resource.variable, spv::DecorationVolatile);
    m_.decorate(resource.variable,
                resource.access & nir::access_restrict ? spv::DecorationRestrict : spv::DecorationAliased);
}

Word Translator::variable_type(const nir::Type* type) {
    if (type->is_leaf())
        return m_.type(stored_kind(type), type->rows);
    variable_types_.resize(shader_.types.size());
    if (variable_types_[type->id])
        return variable_types_[type->id];
    if (type->element)
        return variable_types_[type->id] =
                   m_.array_type(variable_type(type->element), std::max(type->length, 1U));
    std::vector<Word> members;
    for (const nir::Field& field : type->fields)
        members.push_back(variable_type(field.type));
    return variable_types_[type->id] = m_.new_type(spv::OpTypeStruct, members);
}

Word Translator::initializer(const nir::Type* type, std::span<const uint32_t> words) {
    if (type->is_leaf())
        return m_.constant(stored_kind(type), words.first(type->rows));
    std::vector<Word> parts;
    for (uint32_t i = 0; i < type->length; ++i)
        parts.push_back(initializer(type->element, words.subspan(size_t{i} * type->element->scalars)));
    for (const nir::Field& field : type->fields)
        parts.push_back(initializer(field.type, words.subspan(field.first_scalar)));
    return m_.composite(variable_type(type), parts);
}

Word Translator::clamped(Value index, uint32_t length) {
    const uint32_t last = std::max(length, 1U) - 1;
    if (f_.is_constant(index))
        return m_.uint(std::min(f_.constant(index), last));
    return m_.extended(GLSLstd450UMin, m_.type(Kind::uint32), {use(index, Kind::uint32), m_.uint(last)});
}

Word Translator::deref_pointer(Value deref) {
    const Instr& leaf = f_.def(deref);
    const Instr* step = &leaf;
    chain_.clear();
    for (; step->op != Op::deref_var; step = &f_.def(step->src[0])) {
        assert(step->op == Op::deref_member || step->op == Op::deref_array);
        const uint32_t length = shader_.types[f_.def(step->src[0]).deref.type]->length;
        chain_.push_back(step->op == Op::deref_member ? m_.uint(step->deref.index)
                                                      : clamped(step->src[1], length));
    }
    const nir::Variable& variable = shader_.variables[step->deref.index];
    variables_.resize(shader_.variables.size());
    Word& root = variables_[step->deref.index];
    if (!root)
        root =
            m_.variable(storage_of(variable.mode), variable_type(variable.type),
                        variable.initializer.empty() ? 0 : initializer(variable.type, variable.initializer));
    if (chain_.empty())
        return root;
    chain_.push_back(root);
    std::ranges::reverse(chain_);
    const Word type =
        m_.pointer_type(storage_of(variable.mode), variable_type(shader_.types[leaf.deref.type]));
    return m_.compute(spv::OpAccessChain, type, chain_);
}

void Translator::access_variable(Id id) {
    const Instr& instr = f_[id];
    const Word pointer = deref_pointer(instr.src[0]);
    if (instr.op == Op::copy_deref)
        return m_.code.add(spv::OpCopyMemory, {pointer, deref_pointer(instr.src[1])});
    const nir::Type* leaf = shader_.types[f_.def(instr.src[0]).deref.type];
    const Word type = variable_type(leaf);
    if (instr.op == Op::load_deref)
        return define(id, m_.compute(spv::OpLoad, type, {pointer}), stored_kind(leaf));
    Word value = use(instr.src[1], stored_kind(leaf));
    if (instr.memory.write_mask != low_bits(leaf->rows)) {
        std::array<Word, 6> operands = {m_.compute(spv::OpLoad, type, {pointer}), value};
        for (unsigned i = 0; i < leaf->rows; ++i)
            operands[2 + i] = i + (instr.memory.write_mask >> i & 1) * leaf->rows;
        value = m_.compute(spv::OpVectorShuffle, type, std::span(operands).first(2 + leaf->rows));
    }
    m_.code.add(spv::OpStore, {pointer, value});
}

// The access's address plus `extra`, in units of 1 << shift bytes, and below `length` unless that is 0.
Word Translator::element_index(const Instr& instr, uint32_t extra, unsigned shift, uint32_t length) {
    const uint32_t base = instr.memory.base + extra;
    if (!instr.src[0])
        return m_.uint(std::min(base >> shift, length - 1));
    const Word type = m_.type(Kind::uint32);
    Word index = use(instr.src[0], Kind::uint32);
    if (base)
        index = m_.compute(spv::OpIAdd, type, {index, m_.uint(base)});
    index = m_.compute(spv::OpShiftRightLogical, type, {index, m_.uint(shift)});
    return length ? m_.extended(GLSLstd450UMin, type, {index, m_.uint(length - 1)}) : index;
}

void Translator::load_uniform(Id id) {
    const Instr& instr = f_[id];
    const bool from_blob = instr.op == Op::load_uniform;
    const uint32_t blob_bytes = options_.constants_bytes ? options_.constants_bytes : info_.uniform_bytes;
    const uint32_t length =
        std::max(div_round_up(from_blob ? blob_bytes : options_.max_uniform_buffer_bytes, 16), 1U);
    const spv::StorageClass storage =
        from_blob && options_.push_constants ? spv::StorageClassPushConstant : spv::StorageClassUniform;
    const Word row_type = m_.type(Kind::uint32, 4);
    Word& variable = from_blob ? blob_ : uniform_buffers_[instr.memory.slot];
    if (!variable) {
        variable = m_.variable(storage, m_.block_type(m_.array_type(row_type, length), 16));
        if (storage == spv::StorageClassUniform)
            bind(variable, from_blob ? 0 : 1,
                 from_blob ? 0 : options_.uniform_buffer_base + instr.memory.slot);
    }

    const unsigned first = instr.memory.base / 4 % 4;
    if ((!instr.src[0] || instr.memory.align_log2 >= 4) && first + instr.shape.components <= 4) {
        const Word pointer = m_.compute(spv::OpAccessChain, m_.pointer_type(storage, row_type),
                                        {variable, m_.uint(0), element_index(instr, 0, 4, length)});
        return define_loaded(id, m_.compute(spv::OpLoad, row_type, {pointer}), Kind::uint32, 4, first);
    }
    const Word type = m_.type(Kind::uint32);
    std::array<Word, 4> parts{};
    for (unsigned i = 0; i < instr.shape.components; ++i) {
        const Word column =
            m_.compute(spv::OpBitwiseAnd, type, {element_index(instr, 4 * i, 2, 0), m_.uint(3)});
        const Word pointer =
            m_.compute(spv::OpAccessChain, m_.pointer_type(storage, type),
                       {variable, m_.uint(0), element_index(instr, 4 * i, 4, length), column});
        parts[i] = m_.compute(spv::OpLoad, type, {pointer});
    }
    define_parts(id, parts, Kind::uint32);
}

Word Translator::storage_buffer(const Instr& instr) {
    Resource& buffer = storage_buffers_[instr.memory.slot];
    if (!buffer.variable) {
        const Word block = m_.block_type(m_.new_type(spv::OpTypeRuntimeArray, {m_.type(Kind::uint32)}), 4);
        buffer.variable = m_.variable(spv::StorageClassStorageBuffer, block);
        bind(buffer.variable, 1, options_.storage_buffer_base + instr.memory.slot);
    }
    buffer.access |= instr.memory.access;
    return buffer.variable;
}

Word Translator::word_pointer(const Instr& instr, unsigned component) {
    const Word type = m_.type(Kind::uint32);
    if (instr.op < Op::load_shared)
        return m_.compute(spv::OpAccessChain, m_.pointer_type(spv::StorageClassStorageBuffer, type),
                          {storage_buffer(instr), m_.uint(0), element_index(instr, 4 * component, 2, 0)});
    const uint32_t length = std::max(div_round_up(info_.compute.shared_bytes, 4), 1U);
    if (!shared_)
        shared_ = m_.variable(spv::StorageClassWorkgroup, m_.array_type(type, length));
    return m_.compute(spv::OpAccessChain, m_.pointer_type(spv::StorageClassWorkgroup, type),
                      {shared_, element_index(instr, 4 * component, 2, length)});
}

Word Translator::atomic(nir::AtomicOp op, Word pointer, spv::Scope scope, Kind kind, Value data,
                        Value compare) {
    constexpr std::array codes = {spv::OpAtomicIAdd, spv::OpAtomicSMin, spv::OpAtomicUMin,
                                  spv::OpAtomicSMax, spv::OpAtomicUMax, spv::OpAtomicAnd,
                                  spv::OpAtomicOr,   spv::OpAtomicXor,  spv::OpAtomicExchange};
    const Word relaxed = m_.uint(spv::MemorySemanticsMaskNone);
    if (op == nir::AtomicOp::compare_exchange)
        return m_.compute(spv::OpAtomicCompareExchange, m_.type(kind),
                          {pointer, m_.uint(scope), relaxed, relaxed, use(data, kind), use(compare, kind)});
    return m_.compute(codes[static_cast<unsigned>(op)], m_.type(kind),
                      {pointer, m_.uint(scope), relaxed, use(data, kind)});
}

void Translator::access_words(Id id) {
    const Instr& instr = f_[id];
    const Word type = m_.type(Kind::uint32);
    std::array<Word, 4> parts{};
    switch (instr.op) {
    case Op::store_ssbo:
    case Op::store_shared:
        for (unsigned i = 0; i < instr.src[1].components(); ++i)
            m_.code.add(spv::OpStore, {word_pointer(instr, i), use(instr.src[1][i], Kind::uint32)});
        return;
    case Op::atomic_ssbo:
    case Op::atomic_shared:
        parts[0] = atomic(instr.memory.atomic, word_pointer(instr, 0),
                          instr.op == Op::atomic_ssbo ? spv::ScopeDevice : spv::ScopeWorkgroup, Kind::uint32,
                          instr.src[1], instr.src[2]);
        break;
    case Op::ssbo_size:
        parts[0] = m_.compute(spv::OpIMul, type,
                              {m_.compute(spv::OpArrayLength, type, {storage_buffer(instr), 0}), m_.uint(4)});
        break;
    default:
        assert(instr.op == Op::load_ssbo || instr.op == Op::load_shared);
        for (unsigned i = 0; i < instr.shape.components; ++i)
            parts[i] = m_.compute(spv::OpLoad, type, {word_pointer(instr, i)});
    }
    define_parts(id, parts, Kind::uint32);
}

void Translator::barrier(Instr::Barrier barrier) {
    const bool compute = info_.stage == nir::Stage::compute;
    Word semantics = 0;
    if (barrier.memory & nir::memory_buffer)
        semantics |= spv::MemorySemanticsUniformMemoryMask;
    if (barrier.memory & nir::memory_shared && compute)
        semantics |= spv::MemorySemanticsWorkgroupMemoryMask;
    if (barrier.memory & nir::memory_image)
        semantics |= spv::MemorySemanticsImageMemoryMask;
    if (semantics)
        semantics |= spv::MemorySemanticsAcquireReleaseMask;
    const Word scope = m_.uint(semantics == 0                 ? spv::ScopeInvocation
                               : barrier.workgroup && compute ? spv::ScopeWorkgroup
                                                              : spv::ScopeDevice);
    if (barrier.control)
        m_.code.add(spv::OpControlBarrier, {m_.uint(spv::ScopeWorkgroup), scope, m_.uint(semantics)});
    else if (semantics)
        m_.code.add(spv::OpMemoryBarrier, {scope, m_.uint(semantics)});
}

} // namespace tepui::spirv
