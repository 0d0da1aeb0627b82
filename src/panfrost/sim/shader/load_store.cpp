// The load and store pipe. Every load makes four words, which its swizzle and mask then put in a register.
#include "panfrost/sim/shader/shader.hpp"

#include "util/bits.hpp"

namespace tepui::mali::sim {
namespace {

// The silicon interleaves the stacks of threads. The model shows each thread and workgroup a window instead.
constexpr uint64_t stack_window = uint64_t{0x41} << 56, shared_window = uint64_t{0x42} << 56;
constexpr uint64_t sink = uint64_t{1} << 63; // reads as zero, and ignores writes
constexpr uint8_t poison_byte = 0xd5;

Texel source_of(const Thread& thread, unsigned source) {
    switch (source) {
    case MemoryWord::r26:
    case MemoryWord::r27: return thread.registers[reg::memory + source];
    case MemoryWord::storage: return std::bit_cast<Texel>(std::array{stack_window, shared_window});
    case MemoryWord::local_id: return thread.local_id;
    case MemoryWord::group_id: return thread.group_id;
    case MemoryWord::global_id: return thread.global_id;
    case MemoryWord::zero: return Texel{};
    default: refuse(JobStatus::bad_operand, "the program counter as a source of a load is not modelled");
    }
}

uint64_t scalar_of(const Thread& thread, unsigned source, unsigned component, bool is_wide) {
    const Texel value = source_of(thread, source);
    if (is_wide && component % 2 != 0 && source != MemoryWord::zero)
        refuse(JobStatus::bad_operand, "a 64-bit source starts at an odd component");
    return value[component] | (is_wide ? uint64_t{value[component | 1]} << 32 : 0);
}

uint32_t shifted_index(const Thread& thread, const MemoryWord& word) {
    return source_of(thread, word.index)[word.index_component] << word.index_shift;
}

uint64_t address_of(const Thread& thread, const MemoryWord& word, bool has_index) {
    uint64_t index = 0;
    if (has_index && word.index != MemoryWord::zero) {
        if (word.index_type == 0)
            refuse(JobStatus::bad_encoding, "an index has the reserved type");
        index = scalar_of(thread, word.index, word.index_component, word.index_type == MemoryWord::u64);
        index = word.index_type == MemoryWord::i32 ? int64_t{static_cast<int32_t>(index)} : index;
    }
    return scalar_of(thread, word.base, word.base_component, word.wide) + (index << word.index_shift) +
           word.offset;
}

Texel swizzle_words(Texel value, uint8_t swizzle) {
    if (swizzle == identity_swizzle)
        return value;
    return Texel{value[swizzled(swizzle, 0)], value[swizzled(swizzle, 1)], value[swizzled(swizzle, 2)],
                 value[swizzled(swizzle, 3)]};
}

Texel pack_halves(Texel value) {
    const Texel halves = narrow_to_halves(as_floats(value));
    return Texel{halves[0] | halves[1] << 16, halves[2] | halves[3] << 16};
}

Texel divided_by(Texel value, unsigned component) {
    Float4 quotient = as_floats(value) / as_floats(value)[component];
    quotient[3] = 1;
    return as_texel(quotient);
}

// From what a format holds to what the opcode asks for. Only integers can become floats.
Texel as_type(Texel value, const Format& format, Typed type) {
    if (type >= Typed::u32 || !format.codec.is_integer())
        return value;
    return as_texel(format.codec.number() == Number::uint
                        ? __builtin_convertvector(value, Float4)
                        : __builtin_convertvector(std::bit_cast<Int4>(value), Float4));
}

template <class T>
T combine(MemoryOp op, T old, T value, T expected) {
    using Signed = std::make_signed_t<T>;
    switch (MemoryOp(static_cast<uint8_t>(op) & ~1)) {
    case MemoryOp::atomic_add: return old + value;
    case MemoryOp::atomic_and: return old & value;
    case MemoryOp::atomic_or: return old | value;
    case MemoryOp::atomic_xor: return old ^ value;
    case MemoryOp::atomic_imin: return std::min<Signed>(old, value);
    case MemoryOp::atomic_umin: return std::min(old, value);
    case MemoryOp::atomic_imax: return std::max<Signed>(old, value);
    case MemoryOp::atomic_umax: return std::max(old, value);
    case MemoryOp::atomic_swap: return value;
    default: return old == expected ? value : old;
    }
}

bool compares(MemoryOp op) {
    return op == MemoryOp::atomic_compare_swap || op == MemoryOp::atomic_compare_swap_64;
}

template <class T>
Texel apply_atomic(const Thread& thread, const MemoryWord& word, uint8_t* bytes) {
    T old;
    std::memcpy(&old, bytes, sizeof old);
    const T value = scalar_of(thread, word.swizzle >> 2 & 7, word.swizzle & 3, sizeof old == 8);
    const T expected =
        compares(word.op()) ? scalar_of(thread, word.index, word.index_component, sizeof old == 8) : 0;
    const T changed = combine(word.op(), old, value, expected);
    std::memcpy(bytes, &changed, sizeof changed);
    std::array<T, 16 / sizeof(T)> result;
    result.fill(old);
    return std::bit_cast<Texel>(result);
}

} // namespace

const desc::LocalStorage& Shader::local_storage() {
    if (!local_storage_)
        local_storage_ = gpu_.memory.read<desc::LocalStorage>(draw.storage & ~uint64_t{63});
    return *local_storage_;
}

void Shader::note_side_effect(const Thread& thread) const {
    if (thread.is_helper)
        bad_data("a helper invocation writes to memory");
    if (fragments_ && !state.has_side_effects)
        bad_data("the shader writes to memory, and its state doesn't say so");
}

// Null for the sink.
uint8_t* Shader::reach(Thread& thread, uint64_t address, unsigned bytes, Access access) {
    const auto within = [&](std::vector<uint8_t>& memory, uint64_t window, uint64_t base, uint64_t size,
                            uint64_t copies, const char* name) {
        if (memory.empty() && size != 0) {
            gpu_.memory.at(base, size * copies * core_count, Access::write, name);
            memory.assign(size, poison_byte);
        }
        if (address - window + bytes > size)
            refuse(JobStatus::stack_fault, "{} has {} bytes, and the shader goes to {}", name, size,
                   address - window + bytes);
        return &memory[address - window];
    };
    if (address >> 56 == stack_window >> 56) {
        const desc::LocalStorage& storage = local_storage();
        return within(thread.stack, stack_window, storage.stacks, uint64_t{16} << storage.stack_shift,
                      threads_a_core, "a thread's stack");
    }
    if (address >> 56 == shared_window >> 56) {
        const desc::LocalStorage& storage = local_storage();
        return within(shared_, shared_window, storage.shared, (uint64_t{1} << storage.shared_shift) / 2,
                      uint64_t{1} << storage.shared_instances_shift, "a workgroup's memory");
    }
    if (address >> 60 == sink >> 60)
        return nullptr;
    if (access == Access::write)
        note_side_effect(thread);
    return gpu_.memory.at(address, bytes, access, "a shader's load or store");
}

Texel Shader::access_memory(Thread& thread, const MemoryWord& word, Texel data) {
    const MemoryInfo& op = info(word.op());
    const uint64_t address = address_of(thread, word, !compares(word.op()));
    if (word.op() == MemoryOp::lea)
        return std::bit_cast<Texel>(std::array{address, address});
    // A store's mask has a bit for each quarter, or for each byte if that is more.
    const unsigned part = div_round_up<unsigned>(op.bytes, 4);
    const unsigned bytes =
        op.stores() ? std::min<unsigned>(std::bit_width(word.mask + 0U) * part, op.bytes) : op.bytes;
    uint8_t* memory =
        reach(thread, address, bytes, op.form == MemoryInfo::load ? Access::read : Access::write);
    Texel value{};
    if (!memory)
        return value;
    if (op.form == MemoryInfo::atomic) {
        if (address % op.bytes != 0)
            bad_data("the atomic at {:#x} is misaligned", address);
        return op.bytes == 4 ? apply_atomic<uint32_t>(thread, word, memory)
                             : apply_atomic<uint64_t>(thread, word, memory);
    }
    if (op.stores()) {
        for (const unsigned index : SetBits(word.mask & low_bits(op.bytes)))
            std::memcpy(memory + index * part, reinterpret_cast<const uint8_t*>(&data) + index * part, part);
        return value;
    }
    std::memcpy(&value, memory, op.bytes);
    if (word.op() == MemoryOp::ld_i8 || word.op() == MemoryOp::ld_i16)
        value[0] = static_cast<int32_t>(value[0] << (32 - 8 * op.bytes)) >> (32 - 8 * op.bytes);
    return value;
}

// What lies past the buffer's end reads as zero.
Texel Shader::load_uniform(const Thread& thread, const MemoryWord& word) {
    const uint32_t index = word.uniform_buffer();
    if (word.offset % 4 != 0)
        refuse(JobStatus::bad_encoding, "a uniform buffer that a register names is not modelled");
    if (index >= uniform_buffers_.size())
        bad_data("the shader reads uniform buffer {}, and its state has {}", index, uniform_buffers_.size());
    std::optional<desc::UniformBuffer>& buffer = uniform_buffers_[index];
    if (!buffer)
        buffer =
            gpu_.memory.read<desc::UniformBuffer>(draw.uniform_buffers + index * sizeof(desc::UniformBuffer));
    const uint32_t offset = shifted_index(thread, word) + (word.offset >> MemoryWord::uniform_shift & 0xffff);
    const uint32_t size = (buffer->last_vector + 1) * sizeof(Texel);
    Texel value{};
    if (offset < size) {
        const uint32_t bytes = std::min<uint32_t>(info(word.op()).bytes, size - offset);
        const uint64_t address = uint64_t{buffer->address_by_16} * 16 + offset;
        std::memcpy(&value, gpu_.memory.at(address, bytes, Access::read, "a uniform buffer"), bytes);
    }
    return value;
}

Texel Shader::access_attribute(Thread& thread, const MemoryWord& word, Texel data) {
    const MemoryInfo& op = info(word.op());
    const bool is_varying = word.index_type & MemoryWord::varying_table;
    const uint32_t index = shifted_index(thread, word) + (word.offset >> MemoryWord::slot_shift & 0x1ff);
    const Attribute& attribute = (is_varying ? varyings : attributes)[index];
    if (op.stores() && op.type() == Typed::f16)
        data = as_texel(widen_halves(Texel{data[0], data[0] >> 16, data[1], data[1] >> 16} & 0xffff));

    Texel value{};
    if (op.form == MemoryInfo::load_image || op.form == MemoryInfo::store_image) {
        const uint64_t position = scalar_of(thread, word.base, word.base_component, word.wide);
        const auto address = attribute.texel_address(std::bit_cast<std::array<uint16_t, 4>>(position));
        if (word.op() == MemoryOp::lea_image)
            return std::bit_cast<Texel>(std::array{address.value_or(sink), sink});
        if (op.stores()) {
            note_side_effect(thread);
            attribute.store_at(address, data);
            return value;
        }
        value = attribute.load_at(address);
    } else if (word.wide) {
        refuse(JobStatus::bad_encoding, "an access to another vertex's attribute is not modelled");
    } else if (op.stores()) {
        attribute.store(thread.vertex, data);
        return value;
    } else if (op.form == MemoryInfo::load_varying && fragments_) {
        value = fragments_->varying(thread, attribute, index, word.offset & 0x1f8);
    } else {
        value = attribute.load(thread.vertex, is_varying ? 0 : draw.first_vertex);
    }
    if (!(word.index_type & MemoryWord::typed_by_format))
        value = as_type(value, attribute.format, op.type());
    if (const unsigned divisor = word.offset & 7; divisor != 0 && op.form == MemoryInfo::load_varying)
        value = divisor < 4 ? divided_by(value, divisor) : pack_cube_point(as_floats(value));
    return op.type() == Typed::f16 ? pack_halves(value) : value;
}

// Returns the words for the register, swizzled.
Texel Shader::execute(Thread& thread, const MemoryWord& word) {
    const MemoryInfo& op = info(word.op());
    const auto result = [&](Texel value) { return swizzle_words(value, word.swizzle); };
    const Texel data = op.stores() ? result(source_of(thread, word.reg)) : Texel{};
    switch (op.form) {
    case MemoryInfo::none: return data;
    case MemoryInfo::move: {
        const Texel value = result(source_of(thread, word.base));
        if (word.op() == MemoryOp::mov)
            return value;
        if (!word.wide)
            refuse(JobStatus::bad_encoding, "{} on 16-bit floats is not modelled", op.name);
        return word.op() == MemoryOp::cubemap ? pack_cube_point(as_floats(value))
                                              : divided_by(value, word.opcode % 4);
    }
    case MemoryInfo::atomic: return access_memory(thread, word, data);
    case MemoryInfo::load:
    case MemoryInfo::store: return result(access_memory(thread, word, data));
    case MemoryInfo::load_uniform: return result(load_uniform(thread, word));
    case MemoryInfo::load_special: {
        const int32_t slot = shifted_index(thread, word) + (word.offset >> MemoryWord::slot_shift);
        if (op.type() < Typed::u32 || (slot != MemoryWord::coverage_slot && slot != MemoryWord::sample_slot))
            refuse(JobStatus::bad_operand, "the special value {} is not modelled", slot);
        return result(Texel{slot == MemoryWord::sample_slot ? fragments_->sample_index()
                                                            : fragments_->coverage(thread)});
    }
    case MemoryInfo::load_tile: {
        const uint32_t sample =
            word.offset & 1 ? source_of(thread, word.base)[word.base_component] : word.tile_sample();
        const Texel value =
            fragments_->read_tile(thread, word.tile_target(), sample, word.op() == MemoryOp::ld_tile_raw);
        return result(op.type() == Typed::f16 ? pack_halves(value) : value);
    }
    default: return result(access_attribute(thread, word, data));
    }
}

void Shader::load_and_store(Thread& thread, const Bundle& bundle) {
    const std::array<Texel, 2> results = {execute(thread, bundle.memory[0]),
                                          execute(thread, bundle.memory[1])};
    for (unsigned index = 0; index < 2; ++index) {
        const MemoryWord& word = bundle.memory[index];
        Texel& dest = thread.registers[word.reg];
        if (!info(word.op()).stores() && word.op() != MemoryOp::nop)
            dest = (Texel{1, 2, 4, 8} & static_cast<uint32_t>(word.mask)) != 0 ? results[index] : dest;
    }
}

} // namespace tepui::mali::sim
