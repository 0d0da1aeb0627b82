// The reference interpreter. An invocation keeps its own call stack, so that it can pause at a barrier.
#include "compiler/nir/interpret.hpp"

#include "compiler/nir/evaluate.hpp"
#include "compiler/nir/interpret_memory.hpp"
#include "util/bits.hpp"
#include "util/half.hpp"

#include <cmath>
#include <deque>
#include <functional>

namespace tepui::nir {
namespace {

constexpr size_t max_interpreted_calls = 1024;

uint32_t atomic_result(AtomicOp op, uint32_t old, uint32_t data, uint32_t compare) {
    if (op >= AtomicOp::exchange)
        return op == AtomicOp::exchange || old == compare ? data : old;
    constexpr std::array ops = {Op::iadd, Op::imin, Op::umin, Op::imax,
                                Op::umax, Op::iand, Op::ior,  Op::ixor};
    return evaluate(Instr(ops[static_cast<unsigned>(op)], 1), 32,
                    std::array{Constant{old}, Constant{data}})[0];
}

struct Workgroup {
    VariableWords variables;
    std::vector<uint32_t> words; // lowered shared memory
};

class Invocation {
public:
    Invocation(const Shader& shader, Machine& machine, Workgroup& group)
        : memory(shader, machine, group.variables), shader_(shader), machine_(machine), group_(group) {
        call(shader.main(), {});
    }

    bool finished() const { return frames_.empty(); }

    // Runs to the end, or past the next barrier. Returns what stopped it short, or null.
    const char* resume() {
        for (waiting_ = false; !finished() && !waiting_ && !fault_;) {
            if (machine_.steps_left == 0)
                return "too many steps";
            --machine_.steps_left;
            if (frames_.back().next >= frames_.back().function->size())
                leave({});
            else
                step(frames_.back().next++);
        }
        return fault_;
    }

    InvocationMemory memory;

private:
    struct Cell {
        Constant value{};
        Pointer pointer{};
    };
    struct Frame {
        const Function* function;
        std::vector<Cell> arguments;
        std::vector<Cell> cells;
        Id next = 1;
    };

    const Function& function() const { return *frames_.back().function; }
    const Pointer& pointer(Value deref) const { return frames_.back().cells[deref.id()].pointer; }
    const Type* type(Value deref) const { return shader_.types[function().def(deref).deref.type]; }
    uint32_t word(Value value) const { return read(value)[0]; }

    Constant read(Value value) const {
        Constant result{};
        for (unsigned i = 0; value && i < value.components(); ++i)
            result[i] = frames_.back().cells[value.id()].value[value.lane(i)];
        return result;
    }

    void call(const Function& callee, std::vector<Cell> arguments) {
        if (frames_.size() == max_interpreted_calls)
            fault_ = "calls nest too deep";
        frames_.push_back({&callee, std::move(arguments), std::vector<Cell>(callee.size())});
    }

    void leave(const Constant& result) {
        frames_.pop_back();
        if (!finished())
            frames_.back().cells[frames_.back().next - 1].value = result;
    }

    // Phis all read before any of them writes. An edge past the last means the last.
    void take_edge(Id marker, uint32_t edge) {
        Frame& frame = frames_.back();
        frame.next = function().after_phis(marker);
        incoming_.clear();
        for (Id phi = marker + 1; phi < frame.next; ++phi)
            incoming_.push_back(
                read(function().sources(function()[phi])[std::min(edge, function()[phi].list.count - 1)]));
        for (Id phi = marker + 1; phi < frame.next; ++phi)
            frame.cells[phi].value = incoming_[phi - marker - 1];
    }

    void flow(Id id, const Instr& instr) {
        switch (instr.op) {
        case Op::if_begin: frames_.back().next = (word(instr.src[0]) ? id : instr.flow.link) + 1; break;
        case Op::if_else: return take_edge(instr.flow.link, 0);
        case Op::if_end: return take_edge(id, 1);
        case Op::loop_begin: return take_edge(id, 0);
        case Op::loop_continue: return take_edge(id, UINT32_MAX);
        case Op::loop_end: return take_edge(instr.flow.link, 1);
        case Op::jump_break: return take_edge(function().end_of(instr.flow.link), instr.flow.edge);
        case Op::jump_continue: return take_edge(function()[instr.flow.link].flow.link, instr.flow.edge);
        default: return leave(read(instr.src[0]));
        }
    }

    Pointer deref(const Instr& instr) {
        const Value parent = instr.src[0];
        switch (instr.op) {
        case Op::deref_var: return memory.variable(shader_.variables[instr.deref.index]);
        case Op::deref_member: return memory.member(pointer(parent), type(parent), instr.deref.index);
        case Op::deref_array: return memory.element(pointer(parent), type(parent), word(instr.src[1]));
        case Op::deref_ptr_array:
            return InvocationMemory::neighbour(pointer(parent), type(parent),
                                               static_cast<int32_t>(word(instr.src[1])));
        default: break;
        }
        const Instr& source = function().def(parent);
        if (info(source.op).payload != Payload::deref || !source.deref.type)
            return memory.buffer(instr.deref.mode, word(parent));
        Pointer cast = pointer(parent);
        cast.choice = Pointer::Choice::none;
        return cast;
    }

    Pointer address(const Instr& instr) {
        if (instr.op <= Op::atomic_deref)
            return pointer(instr.src[0]);
        Pointer result = memory.buffer(instr.op == Op::load_ubo ? Mode::uniform_buffer : Mode::storage_buffer,
                                       instr.memory.slot);
        if (instr.op == Op::load_uniform || instr.op >= Op::load_shared)
            result.words = instr.op == Op::load_uniform ? machine_.uniforms : group_.words;
        result.offset = (instr.memory.base + word(instr.src[0])) / 4;
        return result;
    }

    Constant access(const Instr& instr) {
        const Pointer place = address(instr);
        const Constant data = read(instr.src[1]);
        Constant result{};
        for (unsigned i = 0; i < instr.shape.components; ++i)
            result[i] = instr.shape.bits == 1 ? place.read(i) != 0 : place.read(i);
        if (instr.op == Op::ssbo_size)
            return {static_cast<uint32_t>(place.words.size() * 4)};
        if (instr.op == Op::copy_deref)
            memory.copy(place, pointer(instr.src[1]), type(instr.src[0]));
        else if (has_trait(instr.op, op_effect) && has_trait(instr.op, op_result))
            place.write(0, atomic_result(instr.memory.atomic, result[0], data[0], word(instr.src[2])));
        else if (has_trait(instr.op, op_effect))
            for (const unsigned i :
                 SetBits(instr.op == Op::store_deref ? instr.memory.write_mask
                                                     : low_bits(instr.src[1].components())))
                place.write(i, data[i]);
        return result;
    }

    uint32_t array_length(Value deref) const {
        const Pointer& array = pointer(deref);
        const uint64_t words = array.words.size() - std::min<uint64_t>(array.offset, array.words.size());
        return static_cast<uint32_t>(words * 4 / std::max(type(deref)->stride(array.layout), 4U));
    }

    // Narrowed I/O and texture operations convert floats as they move them.
    static float widened(uint32_t word, unsigned bits) {
        return bits == 16 ? half_to_float(static_cast<uint16_t>(word)) : std::bit_cast<float>(word);
    }
    static uint32_t narrowed(uint32_t word, unsigned bits) {
        return bits == 16 ? float_to_half(std::bit_cast<float>(word)) : word;
    }

    Constant io(const Instr& instr) {
        if (instr.op == Op::load_system_value)
            return memory.system_values[instr.io.slot];
        Constant result{};
        const uint32_t vertex = instr.op == Op::load_input ? word(instr.src[0]) : 0;
        for (unsigned i = 0; i < instr.shape.components && vertex < machine_.inputs.size(); ++i)
            result[i] =
                narrowed(machine_.inputs[vertex][instr.io.slot][instr.io.component + i], instr.shape.bits);
        for (unsigned i = 0; instr.op == Op::store_output && i < instr.src[0].components(); ++i)
            machine_.outputs[instr.io.slot][instr.io.component + i] =
                std::bit_cast<uint32_t>(widened(word(instr.src[0][i]), function().shape(instr.src[0]).bits));
        return result;
    }

    Constant texture(const Instr& instr) const {
        const uint32_t slot = instr.src[tex_deref] ? pointer(instr.src[tex_deref]).resource : instr.tex.slot;
        const bool integer_sources = instr.op == Op::tex_fetch || instr.op == Op::tex_size;
        double phase = slot + instr.tex.gather_component + instr.tex.offset[0] + 2 * instr.tex.offset[1] +
                       3 * instr.tex.offset[2];
        double weight = 1;
        for (const Value source : std::span(instr.src).subspan(tex_coord))
            for (unsigned i = 0; source && i < source.components(); ++i, weight *= 0.75)
                phase += weight * (integer_sources ? static_cast<double>(word(source[i]))
                                                   : widened(word(source[i]), function().shape(source).bits));
        Constant result{};
        for (unsigned i = 0; i < instr.shape.components; ++i) {
            const double level = std::isfinite(phase) ? 0.5 + 0.5 * std::sin(phase + i) : 0;
            const bool is_float = instr.tex.kind.result == BaseType::float32 && instr.op != Op::tex_size;
            result[i] = is_float
                            ? narrowed(std::bit_cast<uint32_t>(static_cast<float>(level)), instr.shape.bits)
                            : static_cast<uint32_t>(level * 255);
        }
        return result;
    }

    void effect(const Instr& instr) {
        if (instr.op == Op::call) {
            std::vector<Cell> arguments;
            for (const Value argument : function().sources(instr))
                arguments.push_back({read(argument), pointer(argument)});
            call(shader_.functions[instr.callee], std::move(arguments));
        } else if (instr.op == Op::discard && word(instr.src[0])) {
            machine_.discarded = true;
            frames_.clear();
        } else if (instr.op == Op::emit_vertex) {
            machine_.emitted.push_back(machine_.outputs);
        }
        waiting_ = instr.op == Op::barrier && instr.barrier.control;
    }

    void step(Id id) {
        const Instr& instr = function()[id];
        Cell& cell = frames_.back().cells[id];
        const auto& src = instr.src;
        switch (info(instr.op).payload) {
        case Payload::constant: cell.value = instr.constant; return;
        case Payload::flow: return flow(id, instr);
        case Payload::memory: cell.value = access(instr); return;
        case Payload::io: cell.value = io(instr); return;
        case Payload::tex: cell.value = texture(instr); return;
        case Payload::image: fault_ = "images are not interpreted"; return;
        default: break;
        }
        if (is_alu(instr.op))
            cell.value = evaluate(instr, function().shape(src[info(instr.op).source_count - 1]).bits,
                                  std::array{read(src[0]), read(src[1]), read(src[2]), read(src[3])});
        else if (is_deref(instr.op))
            cell.pointer = deref(instr);
        else if (instr.op == Op::vec)
            cell.value = {word(src[0]), word(src[1]), word(src[2]), word(src[3])};
        else if (instr.op == Op::array_length)
            cell.value = {array_length(src[0])};
        else if (instr.op == Op::param && instr.deref.index < frames_.back().arguments.size())
            cell = frames_.back().arguments[instr.deref.index];
        else
            effect(instr);
    }

    const Shader& shader_;
    Machine& machine_;
    Workgroup& group_;
    std::vector<Frame> frames_;
    std::vector<Constant> incoming_;
    bool waiting_ = false;
    const char* fault_ = nullptr;
};

Constant grid_position(uint32_t index, const std::array<uint32_t, 3>& size) {
    return {index % size[0], index / size[0] % size[1], index / size[0] / size[1]};
}

void place_in_grid(InvocationMemory& memory, const std::array<uint32_t, 3>& size,
                   const std::array<uint32_t, 3>& groups, uint32_t group, uint32_t index) {
    const auto set = [&](SystemValue value, const Constant& bits) {
        memory.system_values[static_cast<unsigned>(value)] = bits;
    };
    const Constant outer = grid_position(group, groups);
    const Constant inner = grid_position(index, size);
    set(SystemValue::num_workgroups, {groups[0], groups[1], groups[2]});
    set(SystemValue::workgroup_id, outer);
    set(SystemValue::local_invocation_id, inner);
    set(SystemValue::local_invocation_index, {index});
    set(SystemValue::global_invocation_id,
        {outer[0] * size[0] + inner[0], outer[1] * size[1] + inner[1], outer[2] * size[2] + inner[2]});
}

} // namespace

std::string interpret(const Shader& shader, Machine& machine) {
    const bool compute = shader.stage() == Stage::compute;
    const auto volume = [&](const std::array<uint32_t, 3>& size) {
        return compute ? size[0] * size[1] * size[2] : 1;
    };
    std::array<uint32_t, 3> size = shader.info.compute.local_size;
    for (uint32_t& side : size)
        side = std::max(side, 1U);

    for (uint32_t group_index = 0; group_index < volume(machine.workgroups); ++group_index) {
        Workgroup group{{}, std::vector<uint32_t>(shader.info.compute.shared_bytes / 4)};
        std::deque<Invocation> invocations;
        for (uint32_t i = 0; i < volume(size); ++i) {
            invocations.emplace_back(shader, machine, group);
            if (compute)
                place_in_grid(invocations.back().memory, size, machine.workgroups, group_index, i);
        }
        while (!std::all_of(invocations.begin(), invocations.end(), std::mem_fn(&Invocation::finished)))
            for (Invocation& invocation : invocations)
                if (const char* fault = invocation.resume())
                    return fault;
    }
    return {};
}

} // namespace tepui::nir
