// Uniforms, buffers, atomic counters and shared variables become a slot and a byte offset. In memory a
// boolean is a word, and any word but zero is true.
#include "compiler/nir/analysis/offsets.hpp"
#include "compiler/nir/analysis/variable_uses.hpp"
#include "compiler/nir/passes/lower_access.hpp"
#include "util/bits.hpp"

namespace tepui::nir {
namespace {

constexpr Layout shared_layout = {Packing::std430};

class MemoryAccess {
public:
    MemoryAccess(Builder& builder, const Instr& access) : b(builder), derefs_(builder), access_(access) {
        const Value deref = access.src[0];
        mode_ = derefs_.mode(deref);
        if (const Variable* variable = derefs_.variable(deref)) {
            locate_in(*variable, deref);
            return;
        }
        // Without a variable, the chain is a cast of a buffer's slot.
        where_.slot = static_cast<uint8_t>(b.constant_bits(b.def(derefs_.root(deref)).src[0]));
        const Packing packing = mode_ == Mode::uniform_buffer ? Packing::std140 : Packing::std430;
        offset_ = build_offset(b, deref, {.layout = {packing}});
    }

    Value load() {
        const Op op = mode_ == Mode::uniform          ? Op::load_uniform
                      : mode_ == Mode::uniform_buffer ? Op::load_ubo
                                                      : pick(Op::load_ssbo, Op::load_shared);
        const unsigned width = access_.shape.components;
        const unsigned run = is_contiguous() ? width : 1;
        std::array<Value, 4> parts;
        for (unsigned i = 0; i < width / run; ++i)
            parts[i] = b.memory(op, run, component(i), offset_.dynamic);
        const Value words = b.vec(std::span(parts).first(width / run));
        return access_.shape.bits == 1 ? b.ine(words, b.imm_uint(0)) : words;
    }

    void store() {
        const Value words = b.shape(access_.src[1]).bits == 1 ? b.b2i(access_.src[1]) : access_.src[1];
        for_each_run(access_.memory.write_mask, [&](unsigned first, unsigned count) {
            const unsigned run = is_contiguous() ? count : 1;
            for (unsigned i = first; i < first + count; i += run)
                b.memory(pick(Op::store_ssbo, Op::store_shared), {}, component(i), offset_.dynamic,
                         b.channels(words, i, run));
        });
    }

    Value atomic() {
        where_.atomic = access_.memory.atomic;
        return b.memory(pick(Op::atomic_ssbo, Op::atomic_shared), 1, component(0), offset_.dynamic,
                        access_.src[1], access_.src[2]);
    }

    Value array_length() {
        const Value start = b.imm_uint(offset_.constant);
        const Value bytes = b.isub(b.umax(b.memory(Op::ssbo_size, 1, where_), start), start);
        return b.udiv(bytes, b.imm_uint(derefs_.type(access_.src[0])->stride(offset_.layout)));
    }

private:
    void locate_in(const Variable& variable, Value deref) {
        if (variable.type->without_arrays()->base == BaseType::atomic_counter) {
            mode_ = Mode::storage_buffer;
            where_.slot = static_cast<uint8_t>(variable.slot);
            offset_ = build_offset(b, deref, {Unit::scalars});
            offset_.constant = variable.offset + 4 * offset_.constant;
            offset_.dynamic = offset_.dynamic ? b.imul(offset_.dynamic, b.imm_uint(4)) : Value();
            offset_.strides *= 4;
        } else if (mode_ == Mode::uniform || mode_ == Mode::shared) {
            offset_ =
                build_offset(b, deref, {.layout = mode_ == Mode::shared ? shared_layout : variable.layout()});
            offset_.constant += variable.slot;
        } else {
            unsigned array_levels = 0;
            if (variable.type->without_arrays()->base == BaseType::block)
                array_levels = variable.type->depth - variable.type->without_arrays()->depth;
            const Value block = derefs_.ancestor(deref, array_levels);
            const uint32_t element = constant_offset(derefs_, block, {Unit::resources}).value_or(0);
            where_.slot = static_cast<uint8_t>(variable.slot + element);
            offset_ = build_offset(b, deref, {.layout = variable.layout(), .from = block});
        }
    }

    Op pick(Op for_buffer, Op for_shared) const { return mode_ == Mode::shared ? for_shared : for_buffer; }
    bool is_contiguous() const { return offset_.component_stride == 4; }

    Instr::Memory component(unsigned i) const {
        Instr::Memory where = where_;
        where.base = offset_.constant + i * offset_.component_stride;
        where.access = is_read_only(mode_) ? 0 : access_.memory.access;
        where.align_log2 = offset_.dynamic ? std::min(std::countr_zero(offset_.strides), 15) : 0;
        return where;
    }

    Builder& b;
    Derefs derefs_;
    const Instr& access_;
    Mode mode_;
    Instr::Memory where_{};
    Offset offset_;
};

} // namespace

void place_shared_variables(Shader& shader) {
    const std::vector<VariableUse> uses = find_variable_uses(shader);
    uint64_t end = 0;
    for (size_t i = 0; i < uses.size(); ++i) {
        Variable& variable = shader.variables[i];
        if (variable.mode != Mode::shared || !uses[i].used())
            continue;
        end = align_up(end, variable.type->alignment(shared_layout));
        variable.slot = static_cast<int32_t>(end);
        end += variable.type->size(shared_layout);
    }
    shader.info.compute.shared_bytes = static_cast<uint32_t>(std::min<uint64_t>(end, UINT32_MAX));
}

Value lower_memory(Builder& b, const Instr& access) {
    MemoryAccess memory(b, access);
    switch (access.op) {
    case Op::load_deref: return memory.load();
    case Op::atomic_deref: return memory.atomic();
    case Op::array_length: return memory.array_length();
    default: memory.store(); return {};
    }
}

} // namespace tepui::nir
