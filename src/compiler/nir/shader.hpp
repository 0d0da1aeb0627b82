// Functions, variables and shaders.
//
// A function is one array of instructions in program order. Control flow is marked in line:
//
//     if_begin c ... if_else ... if_end phi(then, else)*
//     loop_begin phi(entry, back edge)* ... [loop_continue phi(each continue, fall-through)* ...]
//     loop_end phi(each break)*
//
// A value is visible from its definition to the end of its region (an arm, a loop's body, its continue
// region), and leaves it only through a phi. A loop's own phis are visible in the continue region too.
// Constants and undefs come first. A jump is the last instruction of its region. Where an edge is never
// taken, a phi's source is an undef.
#pragma once

#include "compiler/nir/instr.hpp"
#include "compiler/nir/type.hpp"

#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

namespace tepui::nir {

struct Variable {
    std::string_view name{};    // a block's instance name, which may be empty; its type has the block's name
    const Type* type = nullptr; // null once removed; ids never change
    Mode mode = Mode::local;
    Qualifiers qualifiers{}; // as declared; `location` is the one in the source
    int32_t binding = -1;
    uint32_t offset = 0; // of an atomic counter
    uint8_t index = 0;   // 1 for the second source of dual-source blending
    Packing packing = Packing::std140;
    ImageFormat format = ImageFormat::none;
    bool builtin = false;
    bool used = false;    // named by the source, even if only in dead code
    bool written = false; // likewise, as the target of an assignment

    // Where it is placed: an I/O slot, a SystemValue, a first resource slot, or a byte offset in the
    // constants blob or shared memory. Set by the front end for built-ins, otherwise by the linker.
    int32_t slot = -1;
    uint8_t component = 0;
    bool is_tight = false;      // a varying whose scalars follow one another, across the ends of slots
    int32_t captured_slot = -1; // where clip distances go a second time, whether they are enabled or not
    int32_t sampler_slot = -1;  // of the first sampler inside a struct uniform; the rest follow depth first

    std::span<const uint32_t> initializer{}; // type->scalars words, matrices by column; or empty

    Layout layout() const { return {packing, qualifiers.order == MatrixOrder::row_major}; }
};

// Whether the variable's outermost array is over the vertices of a primitive or patch.
inline bool is_per_vertex(Stage stage, const Variable& variable) {
    return (variable.mode == Mode::input ? reads_primitives(stage)
                                         : variable.mode == Mode::output && stage == Stage::tess_control) &&
           !variable.qualifiers.patch && variable.type->is_array();
}

// One vertex's worth of an input or output.
inline const Type* vertex_type(Stage stage, const Variable& variable) {
    return is_per_vertex(stage, variable) ? variable.type->element : variable.type;
}

struct Function {
    std::string_view name;   // with the parameter types, if the language overloads
    Shape result;            // aggregates are returned through a deref parameter
    std::vector<Instr> body; // body[0] is a nop; empty for a function that is only declared
    std::vector<Value> lists;

    Id size() const { return static_cast<Id>(body.size()); }
    Instr& operator[](Id id) { return body[id]; }
    const Instr& operator[](Id id) const { return body[id]; }
    const Instr& def(Value value) const { return body[value.id()]; }
    Value value(Id id) const { return {id, body[id].shape.components}; }
    Shape shape(Value value) const { return {value.components(), def(value).shape.bits}; }

    // All of an instruction's sources. Optional ones may be none.
    std::span<const Value> sources(const Instr& instr) const {
        const OpInfo& op = info(instr.op);
        if (op.payload == Payload::list)
            return {lists.data() + instr.list.first, instr.list.count};
        return {instr.src.data(), op.source_count};
    }
    std::span<Value> sources(Instr& instr) {
        const std::span<const Value> all = std::as_const(*this).sources(instr);
        return {const_cast<Value*>(all.data()), all.size()};
    }

    bool is_constant(Value value) const { return def(value).op == Op::constant; }
    // Component `i` of a constant.
    uint32_t constant(Value value, unsigned i = 0) const { return def(value).constant[value.lane(i)]; }
    // The bits of a constant whose components are all equal.
    std::optional<uint32_t> uniform_constant(Value value) const;

    // The if_end or loop_end of an if_begin or loop_begin.
    Id end_of(Id begin) const {
        const Id next = body[begin].flow.link;
        return body[next].op == Op::loop_end ? next : body[next].flow.link;
    }
    // The first instruction past a marker and its phis.
    Id after_phis(Id marker) const {
        do
            ++marker;
        while (marker < size() && body[marker].op == Op::phi);
        return marker;
    }
    // Whether control can arrive at `marker` from the instruction before it.
    bool falls_into(Id marker) const { return !is_jump(body[marker - 1].op); }
};

struct Shader {
    explicit Shader(Stage stage) { info.stage = stage; }

    Arena arena; // names, types and initialisers
    TypeTable types{arena};
    ShaderInfo info;
    std::vector<Variable> variables;
    std::vector<Function> functions;
    uint32_t entry = 0; // the function that is main; after inlining, the only one
    // Set once flag_exact has been spread to all that invariant outputs depend on. Until then the builder
    // treats every instruction as exact.
    bool exactness_known = false;
    bool algebraic_rules = true; // off only for a reference that the rules are tested against

    Stage stage() const { return info.stage; }
    Function& main() { return functions[entry]; }
    const Function& main() const { return functions[entry]; }

    // These copy the name and the initialiser, and return the new id.
    uint32_t add_variable(const Variable& variable);
    uint32_t add_function(std::string_view name, Shape result = {});

    // A deep copy in which every id means the same.
    std::unique_ptr<Shader> clone() const;
};

// Of a scalar or vector type.
inline Shape shape_of(const Type* type) {
    return {type->rows, type->base == BaseType::boolean ? 1U : 32U};
}
Shape shape_of(SystemValue value);
// The result that an instruction's opcode and sources call for; one 32-bit component where they don't say.
Shape implied_shape(const Shader& shader, const Function& function, const Instr& instr);

// What a member, array or pointer step leads to from `parent`. Null if it can't be taken.
const Type* step_type(const Type* parent, const Instr& step);

// Passes every id that an instruction holds through `new_id`, which must keep 0.
template <class Map>
void renumber(Function& function, Instr& instr, Map new_id) {
    for (Value& source : function.sources(instr))
        source = source.with_id(new_id(source.id()));
    if (has_trait(instr.op, op_flow))
        instr.flow.link = new_id(instr.flow.link);
}

// Removes nops, unused values and control flow without effect, and renumbers what is left. With this a pass
// may work in place: it turns instructions into nops, edits sources, or fills `forward`, a table by id of the
// values that replace results. Builder::finish() does it too.
void compact(Function& function, std::span<const Value> forward = {});
// The same, into the body of another function. It spoils `source`.
void compact_into(Function& target, Function& source, std::span<const Value> forward);

// Sets the gathered fields of shader.info from the lowered instructions.
void gather_info(Shader& shader);

} // namespace tepui::nir
