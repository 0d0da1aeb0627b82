// Values and instructions. Values are untyped bits; opcodes say how to read them.
#pragma once

#include "compiler/nir/info.hpp"
#include "compiler/nir/opcodes.hpp"

#include <array>
#include <cassert>
#include <cstdint>
#include <span>

namespace tepui::nir {

// An instruction's place in its function, and the name of its result. 0 means none.
using Id = uint32_t;
inline constexpr Id max_instrs = 1 << 22;

// The bits of each component, zero-extended. A boolean is 0 or 1.
using Constant = std::array<uint32_t, 4>;

struct Shape {
    uint8_t components = 0; // 1 to 4; 0 for no result
    uint8_t bits = 0;       // 1 (boolean), 16 or 32

    constexpr Shape() = default;
    constexpr Shape(unsigned width, unsigned bit_size = 32)
        : components(static_cast<uint8_t>(width)), bits(static_cast<uint8_t>(bit_size)) {}
    bool operator==(const Shape&) const = default;
};

// One to four components of one instruction's result, in any order. Every source is such a view, so the IR
// has no moves.
class Value {
public:
    constexpr Value() = default;
    // `swizzle` has two bits for each component, the first lowest.
    constexpr Value(Id id, unsigned components, unsigned swizzle = 0b11'10'01'00)
        : word_(id << 10 | (components - 1) << 8 | (swizzle & ((1U << 2 * components) - 1))) {}

    constexpr Id id() const { return word_ >> 10; }
    constexpr unsigned components() const { return (word_ >> 8 & 3) + 1; }
    constexpr unsigned swizzle() const { return word_ & 0xff; }
    // Which component of the instruction's result is component `i` of this value.
    constexpr unsigned lane(unsigned i) const { return word_ >> 2 * i & 3; }
    constexpr unsigned lane_mask() const {
        unsigned mask = 0;
        for (unsigned i = 0; i < components(); ++i)
            mask |= 1U << lane(i);
        return mask;
    }
    // Whether it is x, xy, xyz or xyzw; the constant holds those four swizzles.
    constexpr bool in_order() const { return swizzle() == (0xe4'24'04'00U >> (word_ >> 5 & 24) & 0xff); }

    constexpr Value operator[](unsigned i) const { return {id(), 1, lane(i)}; }
    constexpr Value with_id(Id other) const {
        Value moved;
        moved.word_ = other << 10 | (word_ & 0x3ff);
        return moved;
    }
    // What `view` becomes when the result that it looks at is replaced with this value.
    constexpr Value through(Value view) const {
        if (in_order())
            return view.with_id(id());
        return {id(), view.components(),
                lane(view.lane(0)) | lane(view.lane(1)) << 2 | lane(view.lane(2)) << 4 |
                    lane(view.lane(3)) << 6};
    }

    constexpr explicit operator bool() const { return word_ != 0; }
    constexpr uint32_t word() const { return word_; }
    bool operator==(const Value&) const = default;

private:
    uint32_t word_ = 0;
};

// Where a variable lives.
enum class Mode : uint8_t {
    local,    // of one function
    global,   // private to the invocation
    constant, // never written: holds its initialiser
    input,
    output,
    system_value,
    uniform, // the default block, samplers, images and atomic counters
    uniform_buffer,
    storage_buffer,
    shared,
};

constexpr bool is_read_only(Mode mode) {
    return mode == Mode::constant || mode == Mode::input ||
           (mode >= Mode::system_value && mode <= Mode::uniform_buffer);
}

enum InstrFlag : uint8_t {
    flag_exact = 1,   // no rewrite may change the result
    flag_relaxed = 2, // mediump: 16 bits are enough
};

enum class Unroll : uint8_t { automatic, always, never };
enum class AtomicOp : uint8_t { add, imin, umin, imax, umax, iand, ior, ixor, exchange, compare_exchange };

// Sources of texture operations. The deref is absent once lowered to tex.slot. Projection is already divided
// out; an array's layer is the last coordinate, not yet rounded.
enum TexSource : uint8_t {
    tex_deref,
    tex_coord,
    tex_compare,
    tex_level, // bias, level, sample (multisample fetch), x gradient, or a gather's variable offset
    tex_ddy,
};
// Sources of image operations. Loads and stores move four components, atomics one.
enum ImageSource : uint8_t { image_deref, image_coord, image_sample, image_data, image_compare };

enum BarrierMemory : uint8_t { memory_buffer = 1, memory_shared = 2, memory_image = 4 };

struct Instr {
    // if_begin, if_else and if_end always come as three; a loop has loop_continue only if it has a
    // jump_continue.
    struct Flow {
        // if_begin: its if_else. if_else: its if_end. loop_begin: its loop_continue, or else its loop_end.
        // loop_continue: its loop_end. if_end and loop_end: their beginning. Break, continue: their
        // loop_begin.
        Id link;
        uint32_t edge : 24; // of a break or continue: which source it supplies to the phis where it lands
        Unroll unroll : 8;  // of a loop_begin
    };
    // Sources kept in Function::lists: a call's arguments, or a phi's.
    struct List {
        uint32_t first;
        uint32_t count;
    };
    struct Deref {
        uint32_t type; // id in the shader's TypeTable
        uint32_t index : 24;
        Mode mode : 8;
    };
    struct Memory {
        uint32_t base;
        uint8_t slot;           // of the buffer
        uint8_t access;         // mask of Access
        uint8_t align_log2 : 4; // the offset source is a multiple of 1 << this (and always of 4)
        uint8_t write_mask : 4; // store_deref only
        AtomicOp atomic;
    };
    struct Io {
        uint8_t slot;
        uint8_t component;
    };
    struct Tex {
        uint8_t slot;
        uint8_t gather_component;
        SamplerKind kind;
        std::array<int8_t, 3> offset;
    };
    struct Image {
        uint8_t slot;
        SamplerKind kind;
        ImageFormat format;
        uint8_t access;
        AtomicOp atomic;
    };
    struct Barrier {
        uint8_t memory; // mask of BarrierMemory
        bool control;   // the workgroup waits here
        bool workgroup; // orders memory within the workgroup only
    };

    Op op = Op::nop;
    uint8_t flags = 0; // mask of InstrFlag
    Shape shape;
    union {
        std::array<Value, 5> src{}; // unused ones are none
        Constant constant;
        uint32_t callee;
        Id home; // of a phi that the builder made out of place: the loop_begin to put it after
    };
    // Unused bytes stay zero, since instructions are compared and hashed whole: set members one by one.
    union {
        uint64_t payload = 0;
        Flow flow;
        List list;
        Deref deref;
        Memory memory;
        Io io;
        Tex tex;
        Image image;
        Barrier barrier;
    };

    Instr() {}
    explicit Instr(Op opcode, Shape result = {}, std::array<Value, 5> sources = {})
        : op(opcode), shape(result), src(sources) {}

    bool exact() const { return flags & flag_exact; }
    bool relaxed() const { return flags & flag_relaxed; }
};
static_assert(sizeof(Instr) == 32);

// The result of an ALU operation, given the shape of its last source.
constexpr Shape alu_shape(Op op, Shape source) {
    if (has_trait(op, op_horizontal))
        source.components = has_trait(op, op_wide4) ? 4 : has_trait(op, op_wide2) ? 2 : 1;
    if (info(op).result == 'b')
        return {source.components, 1};
    return {source.components, has_trait(op, op_to16) ? 16U : has_trait(op, op_to32) ? 32U : source.bits};
}

// The result of a texture or image operation, at 32 bits.
inline Shape sampled_shape(const Instr& instr) {
    switch (instr.op) {
    case Op::tex_size: return instr.tex.kind.size_components();
    case Op::image_size: return instr.image.kind.size_components();
    case Op::image_store: return {};
    case Op::image_atomic: return 1;
    case Op::image_load:
    case Op::tex_gather: return 4;
    default: return instr.src[tex_compare] ? 1 : 4;
    }
}

} // namespace tepui::nir
