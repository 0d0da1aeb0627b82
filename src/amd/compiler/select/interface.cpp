// A shader's inputs and system values, from the registers that its wave is launched with.
#include "amd/compiler/select/selector.hpp"

#include "amd/compiler/geometry.hpp"
#include "util/bits.hpp"

namespace tepui::amd::compiler {
namespace {

constexpr unsigned vertex_id_vgpr = 0;
constexpr unsigned instance_id_vgpr = 3;
// In a merged wave, the vertex shader's follow these.
enum MergedVgpr : uint8_t { corners_0_1, corners_2_3, merged_primitive_id, corners_4_5 = 4, merged_vgprs };

// The bits of SPI_PS_INPUT_ENA. Each brings its VGPRs, in this order; until all are known, those of bit n are
// numbered from 2n.
enum PixelInput : uint8_t {
    perspective_sample,
    perspective_center,
    perspective_centroid,
    linear_sample = 4,
    position_x = 8,
    front_face = 12,
    ancillary,
    sample_coverage,
};
constexpr uint32_t perspective_inputs = 7;
constexpr uint32_t barycentric_inputs = 0x77;

} // namespace

// An SGPR's index counts from the last user SGPR.
Value Selector::argument(Bank bank, unsigned index) {
    const Reg reg = bank == vector ? operand::vgpr(index) : index;
    const auto known = std::ranges::find(program_.arguments, reg, &Value::reg);
    const TempId id = known != program_.arguments.end() ? known->bits : program_.new_temp(bank).bits;
    if (known == program_.arguments.end())
        program_.arguments.emplace_back(program_.value_of(id)).reg = reg;
    return program_.value_of(id);
}

// Only enabled inputs take registers, so the numbers close up.
void Selector::number_arguments() {
    uint32_t sgprs = 0;
    uint32_t vgprs = 0;
    for (const Value value : program_.arguments)
        (value.bank == vector ? vgprs : sgprs) |= 1U << value.reg % operand::first_vgpr;
    const unsigned last_vgpr = std::bit_width(vgprs | 1) - 1;
    if (shader_.stage() == nir::Stage::vertex) {
        launch_.vertex.input_vgprs = last_vgpr;
        program_.launch_vgprs = last_vgpr + 1;
    } else if (program_.is_merged()) {
        program_.launch_vgprs = std::max<unsigned>(last_vgpr, merged_vgprs) + 1;
        launch_.vertex.input_vgprs = program_.launch_vgprs - merged_vgprs - 1;
    } else if (shader_.stage() == nir::Stage::compute) {
        launch_.compute = {uint8_t(sgprs), uint8_t(last_vgpr), shader_.info.compute.shared_bytes};
        program_.launch_vgprs = last_vgpr + 1;
        program_.system_sgprs = std::popcount(sgprs);
        for (Value& value : program_.arguments)
            if (value.bank == scalar)
                value.reg = std::popcount(sgprs & low_bits(value.reg));
    } else {
        uint32_t& enabled = launch_.fragment.input_enable;
        for (const unsigned index : SetBits(vgprs))
            enabled |= 1U << index / 2;
        // The hardware hangs without barycentrics, and computes w only with perspective ones.
        if ((enabled & (enabled >> (position_x + 3) & 1 ? perspective_inputs : barycentric_inputs)) == 0)
            enabled |= 1U << perspective_center;
        const auto vgprs_of = [](uint32_t inputs) {
            return std::popcount(inputs) + std::popcount(inputs & barycentric_inputs);
        };
        for (Value& value : program_.arguments) {
            const unsigned index = value.reg % operand::first_vgpr;
            if (value.bank == vector)
                value.reg = operand::vgpr(vgprs_of(enabled & low_bits(index / 2)) + index % 2);
        }
        program_.launch_vgprs = vgprs_of(enabled);
        program_.system_sgprs = 1; // the primitive mask
    }
}

Components Selector::fetch_attribute(unsigned slot, unsigned wanted) {
    Value index = system_value(nir::SystemValue::vertex_id, 0);
    if (options_.key.instanced >> slot & 1) {
        index = system_value(nir::SystemValue::instance_id, 0);
        if (options_.key.divided >> slot & 1)
            index = b_.alu(nir::Op::udiv, index, Value::word(Table::divisors, slot));
        index = b_.offset(index, Value::word(draw_source, base_instance_sgpr));
    }
    return load_element(Flag::read_only, Value::word(Table::vertex_attributes, slot * buffer_slot_words),
                        index, wanted);
}

// They are all fetched at the start, where nothing else could be done in any case.
void Selector::fetch_attributes() {
    std::array<uint8_t, nir::max_io_slots> used{};
    for (nir::Id id = 1; id < f_.size(); ++id)
        if (f_[id].op == nir::Op::load_input)
            used[f_[id].io.slot] |= facts_[id].used << f_[id].io.component;
    for (const unsigned slot : SetBits(uint32_t(shader_.info.inputs_read)))
        if (used[slot] != 0)
            attributes_[slot] = fetch_attribute(slot, used[slot]);
}

unsigned Selector::parameter_of(uint8_t slot, bool flat) {
    const auto known = std::span(launch_.parameters).first(launch_.parameter_count);
    const unsigned index = std::ranges::find(known, slot) - known.begin();
    if (index == max_parameters)
        throw Failure{"the shader has more than 32 varyings"};
    launch_.parameter_count += index == known.size();
    launch_.parameters[index] = slot;
    launch_.fragment.flat_parameters |= uint32_t{flat} << index;
    return index;
}

Value Selector::barycentric(const nir::IoSlot& how, unsigned axis) {
    const unsigned family = how.interpolation == nir::Interpolation::noperspective ? linear_sample : 0;
    const auto at = [&](unsigned input) { return argument(vector, 2 * (family + input) + axis); };
    launch_.fragment.per_sample |= how.sampling == nir::Sampling::sample;
    if (how.sampling != nir::Sampling::centroid)
        return at(how.sampling == nir::Sampling::sample ? perspective_sample : perspective_center);
    // In a wave of whole pixels the hardware leaves the centroid out, and says so in the primitive mask.
    const Value is_whole = b_.alu(nir::Op::ilt, argument(scalar, 0), Value::constant(0));
    const Value center = at(perspective_center);
    return b_.choose(is_whole, center, at(perspective_centroid));
}

Value Selector::interpolate(uint8_t slot, unsigned channel, const nir::IoSlot& how) {
    const bool flat = how.interpolation == nir::Interpolation::flat || how.type != nir::BaseType::float32;
    const Instr header{.kind = Kind::interpolate, .imm = 4 * parameter_of(slot, flat) + channel};
    program_.interpolates = true;
    if (flat)
        return b_.add(header, {program_.new_temp(vector)}).def();
    const std::array weights = {barycentric(how, 0), barycentric(how, 1)};
    return b_.add(header, std::array{program_.new_temp(vector)}, weights).def();
}

Value Selector::lane_number() {
    const Value low = b_.valu(Op::v_mbcnt_lo_u32_b32, Value::constant(~0U), Value::constant(0));
    return program_.wide_masks() ? b_.valu(Op::v_mbcnt_hi_u32_b32, Value::constant(~0U), low) : low;
}

Value Selector::launch_input(unsigned slot, unsigned component) {
    switch (slot) {
    case launch_lane: return lane_number();
    case launch_wave_info: return b_.in_vgpr(argument(scalar, merged_wave_info));
    case launch_ring_offset: return b_.in_vgpr(argument(scalar, merged_ring_offset));
    case launch_corners:
        return argument(vector, std::array{corners_0_1, corners_2_3, corners_4_5}[component]);
    case launch_primitive_id: return argument(vector, merged_primitive_id);
    default: return argument(vector, vertex_id_vgpr);
    }
}

void Selector::load_input(nir::Id id) {
    const nir::Instr::Io io = f_[id].io;
    const unsigned used = facts_[id].used;
    // Only some lanes of a merged wave have a vertex, so it can't fetch at its start.
    if (program_.is_merged() && io.slot < launch_lane)
        attributes_[io.slot] = fetch_attribute(io.slot, used << io.component);
    for (const unsigned i : SetBits(used)) {
        if (values_[id][i].is_undef())
            values_[id][i] = shader_.stage() == nir::Stage::fragment
                                 ? interpolate(io.slot, io.component + i, shader_.info.inputs[io.slot])
                             : io.slot < launch_lane ? attributes_[io.slot][io.component + i]
                                                     : launch_input(io.slot, i);
    }
}

Value Selector::fragment_value(nir::SystemValue value, unsigned component) {
    using enum nir::SystemValue;
    const auto input = [&](unsigned bit) { return argument(vector, 2 * bit); };
    launch_.fragment.per_sample |= value == sample_id || value == sample_position;
    switch (value) {
    case frag_coord:
        return component == 3 ? b_.alu(nir::Op::frcp, input(position_x + 3)) : input(position_x + component);
    case front_facing: return b_.alu(nir::Op::ine, input(front_face), Value::constant(0));
    case point_coord: return interpolate(point_coord_parameter, component, {});
    case sample_id: return b_.field(input(ancillary), 8, 4);
    case sample_position: return b_.alu(nir::Op::ffract, input(position_x + component));
    case sample_mask_in:
        if (!shader_.info.reads(sample_id) && !shader_.info.reads(sample_position))
            return input(sample_coverage);
        return b_.alu(nir::Op::iand, b_.alu(nir::Op::ishl, Value::constant(1), fragment_value(sample_id, 0)),
                      input(sample_coverage));
    default: // helper_invocation
        return masked_ ? b_.mask_alu(Op::s_not_b32, Value::fixed(live_lanes)) : Value::constant(0);
    }
}

Value Selector::compute_value(nir::SystemValue value, unsigned component) {
    using enum nir::SystemValue;
    const std::array<uint32_t, 3>& size = shader_.info.compute.local_size;
    const auto local = [&](unsigned axis) {
        return size[axis] == 1 ? Value::constant(0) : argument(vector, axis);
    };
    const auto scaled = [&](Value id, uint32_t factor) {
        return id.is_vgpr() ? b_.valu(Op::v_mul_u32_u24, Value::constant(factor), id) : b_.scale(id, factor);
    };
    switch (value) {
    case local_invocation_id: return local(component);
    case local_invocation_index: {
        const Value row = b_.offset(scaled(local(2), size[1]), local(1));
        return b_.offset(scaled(row, size[0]), local(0));
    }
    case workgroup_id: return argument(scalar, component);
    case global_invocation_id: {
        const Value first = b_.scale(argument(scalar, component), size[component]);
        return b_.offset(first, local(component));
    }
    default: { // num_workgroups, a word at a time, since the table may end its buffer
        Access load(b_, Op::s_load_dword, Flag::read_only, 4 * component);
        load.add_base(Value::word(Table::workgroup_count, handle_word), 2);
        return load.emit(1)[0];
    }
    }
}

Value Selector::system_value(nir::SystemValue value, unsigned component) {
    if (shader_.stage() == nir::Stage::fragment)
        return fragment_value(value, component);
    if (shader_.stage() == nir::Stage::compute)
        return compute_value(value, component);
    const unsigned first = program_.is_merged() ? merged_vgprs : 0;
    if (value == nir::SystemValue::instance_id)
        return argument(vector, first + instance_id_vgpr);
    return b_.offset(argument(vector, first + vertex_id_vgpr), Value::word(draw_source, base_vertex_sgpr));
}

} // namespace tepui::amd::compiler
