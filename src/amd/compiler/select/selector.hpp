// Instruction selection: one sweep over the NIR, a component at a time. Each part is in the file named below.
#pragma once

#include "amd/compiler/select/facts.hpp"
#include "amd/compiler/select/halves.hpp"

namespace tepui::amd::compiler {

// A memory instruction whose sources are being gathered, in the order of Instr's.
class Access {
public:
    Access(Builder& builder, Op op, InstrFlags flags = {}, uint32_t offset = 0)
        : header{.kind = Kind::memory, .op = op, .flags = flags, .imm = offset}, b_(builder) {}

    Instr header;

    void add_base(std::span<const Value> run);
    void add_base(Value first_word, unsigned count);
    void add_address(Value value);
    void add_data(std::span<const Value> run);
    Components emit(unsigned results);

private:
    Builder& b_;
    std::array<Value, 12 + Instruction::max_addresses + 4> sources_;
    unsigned count_ = 0;
};

class Selector {
public:
    Selector(Program& program, const nir::Shader& shader, const Options& options);
    void run();

private:
    // The edges into a block that is yet to be made.
    struct Join {
        struct Linear {
            BlockId from;
            unsigned place;
            Value continued;
        };

        nir::Id marker = 0; // what its phis follow; 0 if there are none
        std::vector<Linear> linear{};
        std::vector<BlockId> logical{};
        std::vector<Value> sources{}; // for each logical edge, those of each component of each phi
        bool sets_exec = false;       // whatever it is on arrival
    };
    struct Loop {
        Join exit;
        Join next;
    };
    static constexpr unsigned no_edge = ~0U; // gives the phis nothing

    // selector.cpp
    Value get(nir::Value value, unsigned component = 0) const;
    Components get_all(nir::Value value) const;
    void instruction(nir::Id id);
    void alu(nir::Id id);
    void half_alu(nir::Id id);
    void constant(nir::Id id);

    // flow.cpp
    BlockId here() const { return program_.blocks.size() - 1; }
    void range(nir::Id first, nir::Id last);
    template <class Visitor>
    void for_each_phi_component(nir::Id marker, Visitor visit);
    Value phi_source(nir::Id phi, unsigned component, unsigned edge);
    std::vector<Value> early_phi_sources(nir::Id if_end);
    Instr* add_phi(nir::Id phi, unsigned component, std::span<const Value> sources);
    void restore_booleans(nir::Id marker);
    void leave_logically(Join& join, unsigned edge, std::span<const Value> sources = {});
    void leave_linearly(Join& join, unsigned place = Block::next);
    void arrive(const Join& join);
    void start_block(BlockId logical_pred);
    void skip_if_idle(Join& join, bool optional);
    std::vector<Value> values_for_derivatives(nir::Id if_begin);
    void branch(nir::Id begin);
    void uniform_branch(nir::Id begin, Value condition);
    void divergent_branch(nir::Id begin, Value condition);
    template <class Body>
    void jumping_branch(Value condition, Body body);
    void skip_after_jumps();
    void loop(nir::Id begin);
    void loop_body(nir::Id begin, Loop& loop);
    void close_back_edge(nir::Id begin, BlockId header);
    void jump(Join& target, unsigned edge, bool splits);
    void discard(Value condition);

    // memory.cpp
    InstrFlags access_flags(nir::Op op, uint8_t qualifiers);
    void place_variables();
    void step_into(nir::Id id);
    void private_access(nir::Id id);
    Components load_private(nir::Value deref, uint32_t skipped, unsigned count);
    void store_private(Value offset, uint32_t base, std::span<const Value> data);
    Value fit_offset(Value offset, uint32_t& base, uint32_t limit);
    Access buffer_access(Op op, InstrFlags flags, Value descriptor, Value offset, uint32_t base);
    void load_read_only(nir::Id id);
    void storage_access(nir::Id id);
    Access shared_access(Op op, const nir::Instr& instr, uint32_t skipped);
    void move_shared(nir::Id id);
    void shared_atomic(nir::Id id);
    Value finish_atomic(Access& access, nir::Id id, nir::Value data, nir::Value compare);
    void barrier(nir::Instr::Barrier barrier);
    void wait_for_stores();

    // texture.cpp
    void texture(nir::Id id);
    void sample(nir::Id id);
    void project_on_cube(Components& coord, std::span<Components> gradients, bool arrayed);
    Value packed_offset(const nir::Instr& instr);
    void fetch(nir::Id id);
    Access element_access(Op op, InstrFlags flags, Value descriptor, Value index);
    Components load_element(InstrFlags flags, Value descriptor, Value index, unsigned wanted);
    Components load_texels(Access& access, unsigned wanted);
    Components query_size(nir::Id id, Value descriptor, nir::SamplerKind kind, ImageDim dim, Value level);
    void image(nir::Id id);

    // interface.cpp
    Value argument(Bank bank, unsigned index);
    void number_arguments();
    void load_input(nir::Id id);
    Value launch_input(unsigned slot, unsigned component);
    Value lane_number();
    void fetch_attributes();
    Components fetch_attribute(unsigned slot, unsigned wanted);
    unsigned parameter_of(uint8_t slot, bool flat);
    Value barycentric(const nir::IoSlot& how, unsigned axis);
    Value interpolate(uint8_t slot, unsigned channel, const nir::IoSlot& how);
    Value system_value(nir::SystemValue value, unsigned component);
    Value fragment_value(nir::SystemValue value, unsigned component);
    Value compute_value(nir::SystemValue value, unsigned component);

    // exports.cpp
    void stream_out();
    void export_vertex();
    void export_fragment();
    Instr* depth_export();
    Instr* color_export(unsigned buffer, unsigned target, Components color);
    Value clamp_integer(Value value, unsigned bits, bool is_signed);
    Instr* new_export(unsigned target, Components values, InstrFlags flags = {});

    Program& program_;
    Launch& launch_;
    const nir::Shader& shader_;
    const nir::Function& f_;
    const Options& options_;
    Facts facts_;
    Arithmetic b_;
    Halves halves_{b_};
    std::vector<Components> values_; // by NIR id

    bool reachable_ = true;
    bool masked_ = false; // EXEC may hold helper and discarded lanes
    unsigned depth_ = 0;
    unsigned loop_depth_ = 0;
    Loop* loop_ = nullptr;
    Join* landing_ = nullptr; // where the wave goes when no lane is left to run the current code
    Value continued_;         // the lanes that wait for the innermost loop's continue region

    std::vector<uint32_t> variable_offsets_; // in a lane's scratch memory, or in the constant data
    std::array<Value, 2> data_address_;
    std::array<Components, 32> attributes_;
    std::array<Components, nir::max_io_slots> outputs_;
};

// The opcode `steps` after `first`, in a family that the table lists by size or by operation.
constexpr Op op_after(Op first, unsigned steps) {
    return Op(unsigned(first) + steps);
}
// In a family of dword, x2, x4, x3.
constexpr Op op_for_dwords(Op first, unsigned count) {
    return op_after(first, count <= 2 ? count - 1 : 6 - count);
}
// In the family that starts with a buffer's or an image's atomic swap.
constexpr Op atomic_op(Op swap, nir::AtomicOp atomic) {
    constexpr std::array<uint8_t, 10> steps = {2, 4, 5, 6, 7, 8, 9, 10, 0, 1};
    return op_after(swap, steps[unsigned(atomic)]);
}

} // namespace tepui::amd::compiler
