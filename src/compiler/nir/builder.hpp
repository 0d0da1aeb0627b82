// Writes a function from first instruction to last, optimising as it goes: it folds constants, applies the
// algebraic rules, reuses equal values, drops unreachable code and puts Locals into SSA form. So a returned
// value may be any view of any visible instruction; ask is_constant() to evaluate constant expressions.
#pragma once

#include "compiler/nir/shader.hpp"

#include <bit>
#include <initializer_list>

namespace tepui::nir {

// A mutable scalar or vector that becomes SSA values and phis.
enum class Local : uint32_t { none };
// An open loop or run-once block, for jumps to name.
enum class Label : uint32_t {};

class Builder {
public:
    // Starts an empty body. The shader may gain types, variables and functions meanwhile.
    explicit Builder(Shader& shader, Id expected_size = 64);
    Builder(const Builder&) = delete;
    Builder& operator=(const Builder&) = delete;
    ~Builder() = default;

    // Compacts the body and gives it to `function`, which may be the one being replayed. The builder then
    // starts a new, empty body: earlier values and locals are gone.
    void finish(Function& function);

    uint8_t flags = 0; // mask of InstrFlag, given to new instructions

    Shader& shader() const { return shader_; }
    // The body so far. Phis, constants and links are not in place before finish(). Past max_instrs the
    // builder throws bad_alloc, so callers set lower limits of their own on size().
    const Function& function() const { return function_; }
    Id size() const { return function_.size(); }
    const Instr& def(Value value) const { return function_.def(value); } // until the next instruction
    Shape shape(Value value) const { return function_.shape(value); }
    bool is_constant(Value value) const { return function_.is_constant(value); }
    uint32_t constant_bits(Value value, unsigned i = 0) const { return function_.constant(value, i); }

    // Any instruction but control flow, phis and calls. `flags` are added to its own.
    Value emit(Instr instr);

    // Constants.
    Value constant(Shape shape, const Constant& bits);
    Value imm_uint(uint32_t value) { return constant({1, 32}, {value}); }
    Value imm_int(int32_t value) { return imm_uint(static_cast<uint32_t>(value)); }
    Value imm_float(float value) { return imm_uint(std::bit_cast<uint32_t>(value)); }
    Value imm_bool(bool value) { return constant({1, 1}, {value}); }
    Value zero(Shape shape) { return constant(shape, {}); }
    Value undef(Shape shape);

    // Vectors. Only vec() and the insertions may cost an instruction.
    // The components of `value` that `view`'s swizzle names.
    Value select(Value value, Value view) {
        const Value result = value.through(view);
        const Op op = def(result).op;
        return op == Op::vec || op == Op::constant ? look_through(result) : result;
    }
    Value swizzle(Value value, std::span<const uint8_t> lanes);
    Value swizzle(Value value, std::initializer_list<uint8_t> lanes) {
        return swizzle(value, std::span(lanes.begin(), lanes.size()));
    }
    Value channel(Value value, unsigned i) { return select(value, Value(0, 1, i)); }
    Value channels(Value value, unsigned first, unsigned count) {
        return select(value, Value(0, count, 0b11'10'01'00U >> 2 * first));
    }
    Value splat(Value scalar, unsigned components) { return select(scalar, Value(0, components, 0)); }
    Value vec(std::span<const Value> parts); // scalars and vectors, joined
    Value vec(std::initializer_list<Value> parts) { return vec(std::span(parts.begin(), parts.size())); }
    Value blend(Value old, Value fresh, unsigned mask); // of one width; `fresh` where the mask is set
    Value extract(Value vector, Value index);
    Value insert(Value vector, Value index, Value scalar);

    // Arithmetic: b.fadd(x, y), b.bcsel(c, x, y) and so on. Scalar sources are widened to match vectors.
    Value alu(Op op, Value a, Value b = {}, Value c = {}, Value d = {});
#define TEPUI_NIR_UNARY(name, ...)                                                                           \
    Value name(Value a) {                                                                                    \
        return alu(Op::name, a);                                                                             \
    }
#define TEPUI_NIR_BINARY(name, ...)                                                                          \
    Value name(Value a, Value b) {                                                                           \
        return alu(Op::name, a, b);                                                                          \
    }
#define TEPUI_NIR_TERNARY(name, ...)                                                                         \
    Value name(Value a, Value b, Value c) {                                                                  \
        return alu(Op::name, a, b, c);                                                                       \
    }
    TEPUI_NIR_UNARY_OPS(TEPUI_NIR_UNARY)
    TEPUI_NIR_BINARY_OPS(TEPUI_NIR_BINARY)
    TEPUI_NIR_TERNARY_OPS(TEPUI_NIR_TERNARY)
#undef TEPUI_NIR_UNARY
#undef TEPUI_NIR_BINARY
#undef TEPUI_NIR_TERNARY

    // Locals start undefined and may be used anywhere in the function.
    Local local(Shape shape);
    // One that is used only until the arm, body or block that is now open ends. It is cheaper: jumps needn't
    // note it, and the loops around it need no phis for it.
    Local scoped_local(Shape shape);
    Value get(Local local);
    void set(Local local, Value value);
    void release(Local local); // optional: no later code or iteration reads it, so it needs no more phis

    // Control flow. Code may follow a jump or sit in a branch never taken: it is dropped.
    void begin_if(Value condition);
    void begin_else(); // optional
    void end_if();
    Label begin_loop(Unroll unroll = Unroll::automatic); // repeats until a break
    void begin_continue(); // optional: where continues land. Only locals carry values into it.
    void end_loop();
    Label begin_once(); // a block that a break leaves: a switch, an inlined body. Free if nothing breaks.
    void end_once();
    void break_to(Label label); // any enclosing loop or block, however far out
    void continue_to(Label loop);
    void ret(Value value = {});
    bool reachable() const {
        return reachable_;
    }

    // Functions. Parameters are values, or derefs (out parameters, aggregates, samplers).
    Value param(unsigned index, Shape shape);
    Value deref_param(unsigned index, const Type* type, Mode mode = Mode::local);
    Value call(uint32_t function, std::span<const Value> arguments);

    // Derefs, which cannot be kept in locals. Loads and stores take scalars and vectors; copies take any
    // type.
    Value deref_var(uint32_t variable);
    Value deref_member(Value parent, unsigned field);
    Value deref_array(Value parent, Value index);
    Value deref_ptr_array(Value parent, Value index);
    Value deref_cast(Value parent, const Type* type, Mode mode);
    const Type* type_of(Value deref) const {
        return shader_.types[def(deref).deref.type];
    }
    Mode mode_of(Value deref) const {
        return def(deref).deref.mode;
    }
    Value load(Value deref, uint8_t access = 0);
    void store(Value deref, Value value, unsigned write_mask = 0xf, uint8_t access = 0);
    void copy(Value to, Value from);
    // Returns the old value. An atomic counter is read by adding 0, and decremented by adding -1.
    Value atomic(AtomicOp op, Value deref, Value data, Value compare = {});

    // Lowered I/O and memory.
    Value load_input(Shape shape, unsigned slot, unsigned component = 0, Value vertex = {});
    void store_output(Value value, unsigned slot, unsigned component = 0);
    // Any operation on a slot. `source` is the vertex of a load, or the value of a store.
    Value io(Op op, Shape result, unsigned slot, unsigned component, Value source);
    Value load_system_value(SystemValue value);
    // Any operation on lowered memory. A constant offset moves into `base`.
    Value memory(Op op, Shape result, Instr::Memory where, Value offset = {}, Value data = {},
                 Value compare = {});

    // Textures and images; sources are indexed by TexSource and ImageSource, and the result's shape is
    // derived. With a deref, `kind` is taken from its type. Outside fragment shaders, `tex` reads level 0.
    Value texture(Op op, Instr::Tex tex, const std::array<Value, 5>& sources);
    Value image(Op op, Instr::Image image, const std::array<Value, 5>& sources);

    void discard(Value condition) {
        emit(Instr(Op::discard, {}, {condition}));
    }
    void barrier(Instr::Barrier barrier);

private:
    class Flow; // control flow and locals
    struct FlowDeleter {
        void operator()(Flow* flow) const;
    };

    Flow& flow();

    void start(Id expected_size);
    Id append(const Instr& instr);
    uint32_t& find_number(const Instr& instr, uint32_t hash);
    void grow_numbers();
    Value look_through(Value view);
    Value load_constant(const Instr& load);
    Value number(const Instr& instr);
    Value finish_alu(Instr& instr);
    Value deref(Op op, const Type* type, Mode mode, unsigned index, Value parent = {}, Value offset = {});

    Shader& shader_;
    Function function_;
    bool reachable_ = true;
    std::vector<Id> first_users_;   // by the newest of their sources; the table has all others
    std::vector<uint32_t> numbers_; // open-addressed table of the instructions that can be reused
    uint32_t numbered_ = 0;
    std::vector<uint8_t> hidden_;             // by id: its region has ended
    std::vector<Id> scoped_;                  // visible instructions that belong to a region, oldest first
    std::unique_ptr<Flow, FlowDeleter> flow_; // made when first needed
};

} // namespace tepui::nir
