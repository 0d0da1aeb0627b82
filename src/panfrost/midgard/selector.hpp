// From the prepared IR to machine instructions. What a user may fold in, such as a negation or the gathering
// of a vector, is also emitted where it stands, and dies later if nothing reads it.
#pragma once

#include "panfrost/midgard/passes.hpp"

#include <unordered_map>

namespace tepui::mali::compiler {

class Selector {
public:
    Selector(const nir::Shader& shader, const Options& options, Binary& binary);
    Program run();

private:
    struct Result {
        Cells scattered{}; // wherever its components are
        Cells together{};  // in one register
        uint32_t uses = 0;
        uint8_t preset = 0; // of a phi: four bits for each arm, the lanes that it needn't write
        uint32_t block = 0, first_instr = 0, end_instr = 0; // what computes it
    };

    // select.cpp
    void select(nir::Id id);
    void control_flow(nir::Id id);
    void start_block(nir::Id label = 0);
    void jump(nir::Id label);
    void preset_phis(nir::Id if_begin);
    void copy_to_phis(nir::Id marker, unsigned edge);
    bool compute_on_cpu(nir::Id id);
    void gather(const Cells& dest, const Cells& from);
    void add(Instr instr);
    Cells define(nir::Id id);
    Cells fresh(unsigned lanes);
    Cell constant(uint32_t bits);
    Cells scattered(nir::Value value) const { return view(results_[value.id()].scattered, value); }
    Cells together(nir::Value value) const { return view(results_[value.id()].together, value); }
    static Cells view(const Cells& cells, nir::Value value) {
        return keep_lanes(
            {cells[value.lane(0)], cells[value.lane(1)], cells[value.lane(2)], cells[value.lane(3)]},
            value ? (1U << value.components()) - 1 : 0);
    }
    static Cells uniform_words(uint32_t first, unsigned count);
    // The instructions that compute a value which nothing else uses, if they are in this block.
    std::span<Instr> sole_producers(nir::Value value);

    // select_arithmetic.cpp
    void arithmetic(nir::Id id);
    Cells define_distinct_lanes(nir::Id id);
    void operation(AluOp op, const Cells& dest, nir::Value a, nir::Value b = {});
    void with_constant(AluOp op, const Cells& dest, nir::Value a, uint32_t bits, bool constant_first = false);
    void set_source(Instr& instr, unsigned index, nir::Value value, bool is_float) const;
    void set_sources(Instr& instr, unsigned first, AluOp op, nir::Value a, nir::Value b) const;
    void set_test(Instr& instr, nir::Value condition) const;
    void lane_by_lane(AluOp op, const Cells& dest, Instr sources);
    void reduce(nir::Id id);
    bool fold_clamp(nir::Id id, nir::Value value, uint8_t clamp);

    // select_memory.cpp
    void load_input(nir::Id id);
    void load_blend_input(nir::Id id);
    void system_value(nir::Id id);
    void store_output(const nir::Instr& store);
    void write_out(const nir::Instr& store);
    void load_uniforms(nir::Id id);
    void access_memory(nir::Id id);
    void access_image(nir::Id id);
    void atomic(nir::Id id, Instr address, nir::AtomicOp op, nir::Value data, nir::Value expected);
    void set_index(Instr& instr, nir::Value offset) const;
    Instr table_access(MemoryOp op, bool is_varying, TableEntry entry);
    void sample(nir::Id id);
    void derivative(nir::Id id);

    const nir::Shader& shader_;
    const nir::Function& f_;
    const Options& options_;
    Binary& binary_;
    Program program_;
    std::vector<Result> results_;
    std::vector<uint32_t> blocks_; // by the marker that starts each
    std::unordered_map<uint32_t, Cell> constants_;
    uint8_t loop_depth_ = 0;
    bool is_relaxed_ = false;        // the instruction being selected
    Cells depth_{}, second_color_{}; // until the first writeout
};

} // namespace tepui::mali::compiler
