// A shader's outputs. They leave together at its end, after all the arithmetic that they need, so that no
// instruction has to wait for an export to release a register.
#include "amd/compiler/select/selector.hpp"

#include "util/bits.hpp"

namespace tepui::amd::compiler {
namespace {

// A vertex wave's SGPRs after the user's, with stream output. An offset follows for each buffer.
enum StreamSgpr : uint8_t { stream_config, stream_write_index, first_stream_offset };

constexpr unsigned primitive_id_vgpr = 2;

bool is_written(const Components& values) {
    return std::ranges::any_of(values, [](Value value) { return !value.is_undef(); });
}

Op packing_op(ExportFormat format) {
    switch (format) {
    case ExportFormat::unorm16: return Op::v_cvt_pknorm_u16_f32;
    case ExportFormat::snorm16: return Op::v_cvt_pknorm_i16_f32;
    case ExportFormat::uint16: return Op::v_cvt_pk_u16_u32;
    default: return Op::v_cvt_pk_i16_i32;
    }
}

unsigned channels_of(ExportFormat format) {
    return format == ExportFormat::r32    ? 1
           : format == ExportFormat::gr32 ? 3
           : format == ExportFormat::ar32 ? 9
                                          : 15;
}

Value or_zero(Value value) {
    return value.is_undef() ? Value::constant(0) : value;
}

} // namespace

Instr* Selector::new_export(unsigned target, Components values, InstrFlags flags) {
    for (Value& value : values)
        value = value.is_undef() ? value : b_.in_vgpr(value);
    return program_.new_instr({.kind = Kind::exp, .flags = flags, .imm = target}, {}, values);
}

// The hardware says how many of the wave's vertices fit the buffers.
void Selector::stream_out() {
    uint8_t& buffers = launch_.vertex.stream_buffers;
    for (const nir::XfbOutput& output : shader_.info.xfb)
        buffers |= 1 << output.buffer;
    program_.system_sgprs = first_stream_offset + std::popcount(buffers);

    const Value lane = lane_number();
    const Value fits = b_.alu(nir::Op::ult, lane, b_.field(argument(scalar, stream_config), 16, 7));
    const Value vertex = b_.offset(lane, argument(scalar, stream_write_index));
    std::array<Value, nir::max_xfb_buffers> offsets;
    for (const unsigned buffer : SetBits(buffers)) {
        const Value start =
            b_.scale(argument(scalar, first_stream_offset + std::popcount(buffers & low_bits(buffer))), 4);
        offsets[buffer] = b_.offset(b_.scale(vertex, shader_.info.xfb_strides[buffer]), start);
    }

    b_.set_mask(live_lanes, Op::s_mov_b32, fits);
    for (const nir::XfbOutput& output : shader_.info.xfb) {
        Components data;
        for (unsigned i = 0; i < output.count; ++i)
            data[i] = or_zero(outputs_[output.slot][output.component + i]);
        Access store = buffer_access(op_for_dwords(Op::buffer_store_dword, output.count),
                                     {Flag::effect, Flag::coherent, Flag::live_only},
                                     Value::word(Table::stream_buffers, output.buffer * buffer_slot_words),
                                     offsets[output.buffer], output.offset);
        store.add_data(std::span(data).first(output.count));
        store.emit(0);
    }
}

void Selector::export_vertex() {
    if (options_.key.stream_output && !shader_.info.xfb.empty())
        stream_out();
    if (launch_.writes_memory) // pixel waves may start as soon as the position is out
        wait_for_stores();

    std::vector<Instr*> exports;
    const auto add_position = [&](const Components& values) {
        exports.push_back(new_export(export_target::pos0 + exports.size(), values));
    };
    Components position = outputs_[nir::varying_position];
    std::ranges::transform(position, position.begin(), or_zero);
    add_position(position);
    launch_.vertex.writes_point_size = !outputs_[nir::varying_point_size][0].is_undef();
    launch_.vertex.writes_layer = !outputs_[nir::varying_layer][0].is_undef();
    if (launch_.vertex.writes_point_size || launch_.vertex.writes_layer)
        add_position({outputs_[nir::varying_point_size][0], Value(), outputs_[nir::varying_layer][0]});
    launch_.vertex.clip_distances = low_bits(shader_.info.clip_distances);
    for (unsigned first = 0; first < shader_.info.clip_distances; first += 4) {
        Components distances = outputs_[nir::varying_clip_distance0 + first / 4];
        std::ranges::transform(distances, distances.begin(), or_zero);
        add_position(distances);
    }
    exports.back()->flags |= Flag::done;
    launch_.vertex.position_exports = exports.size();

    launch_.vertex.reads_primitive_id = options_.exports_primitive_id;
    if (options_.exports_primitive_id)
        exports.push_back(new_export(export_target::param0 + parameter_of(nir::varying_primitive_id, false),
                                     {argument(vector, primitive_id_vgpr)}));
    constexpr uint64_t for_rasterizer =
        1 << nir::varying_position | 1 << nir::varying_point_size | 1 << nir::varying_clip_vertex;
    for (const unsigned slot :
         SetBits(shader_.info.outputs_written & options_.varyings_read & ~for_rasterizer))
        if (is_written(outputs_[slot]))
            exports.push_back(new_export(export_target::param0 + parameter_of(slot, false), outputs_[slot]));
    std::ranges::copy(exports, std::back_inserter(program_.blocks.back().instrs));
}

Instr* Selector::depth_export() {
    Launch::Fragment& fragment = launch_.fragment;
    const Value depth = outputs_[nir::result_depth][0];
    const Value mask = outputs_[nir::result_sample_mask][0];
    fragment.writes_depth = !depth.is_undef();
    fragment.writes_sample_mask = !mask.is_undef();
    if (!fragment.writes_depth && !fragment.writes_sample_mask)
        return nullptr;
    if (!fragment.writes_depth) {
        fragment.depth_format = ExportFormat::uint16;
        return new_export(export_target::mrtz, {Value(), mask}, Flag::compressed);
    }
    fragment.depth_format = fragment.writes_sample_mask ? ExportFormat::abgr32 : ExportFormat::r32;
    return new_export(export_target::mrtz, {depth, Value(), mask});
}

Value Selector::clamp_integer(Value value, unsigned bits, bool is_signed) {
    const Value most = Value::constant(low_bits(bits - is_signed));
    if (!is_signed)
        return b_.alu(nir::Op::umin, value, most);
    return b_.alu(nir::Op::imin, b_.alu(nir::Op::imax, value, most.inverted()), most);
}

Instr* Selector::color_export(unsigned buffer, unsigned target, Components color) {
    const ExportFormat format = options_.key.colors[buffer];
    switch (format) {
    case ExportFormat::r32: return new_export(target, {or_zero(color[0])});
    case ExportFormat::gr32: return new_export(target, {or_zero(color[0]), color[1]});
    case ExportFormat::ar32: return new_export(target, {or_zero(color[0]), color[3]});
    case ExportFormat::abgr32: return new_export(target, color);
    default: break;
    }
    std::ranges::transform(color, color.begin(), or_zero);
    const bool has_10_bits = options_.key.int10_colors >> buffer & 1;
    if (has_10_bits || options_.key.int8_colors >> buffer & 1) {
        for (unsigned i = 0; i < 4; ++i)
            color[i] = clamp_integer(color[i],
                                     !has_10_bits ? 8
                                     : i < 3      ? 10
                                                  : 2,
                                     format == ExportFormat::sint16);
    }
    Components packed;
    for (const size_t i : {0, 1})
        packed[i] = format == ExportFormat::fp16
                        ? halves_.pack_narrowed(color[2 * i], color[2 * i + 1])
                        : b_.valu(packing_op(format), color[2 * i], color[2 * i + 1]);
    return new_export(target, packed, Flag::compressed);
}

// The colour targets that are exported take consecutive numbers.
void Selector::export_fragment() {
    std::vector<Instr*> exports;
    if (Instr* depth = depth_export())
        exports.push_back(depth);
    const Key& key = options_.key;
    unsigned target = 0;
    for (unsigned buffer = 0; buffer < (key.dual_source ? 2 : key.colors.size()); ++buffer) {
        const unsigned format_of = key.dual_source ? 0 : buffer;
        const unsigned slot = key.dual_source && buffer == 1          ? unsigned{nir::result_dual_source}
                              : shader_.info.fragment.broadcast_color ? 0
                                                                      : buffer;
        Components color = outputs_[slot];
        if (key.dual_source) // both sources must be there
            std::ranges::transform(color, color.begin(), or_zero);
        if (key.colors[format_of] == ExportFormat::zero || !is_written(color))
            continue;
        launch_.fragment.color_formats |= unsigned(key.colors[format_of]) << 4 * target;
        launch_.fragment.color_mask |= channels_of(key.colors[format_of]) << 4 * buffer;
        exports.push_back(color_export(format_of, export_target::mrt0 + target++, color));
    }
    if (exports.empty() && launch_.fragment.discards)
        exports.push_back(new_export(export_target::null, {}));
    if (!exports.empty())
        exports.back()->flags |= Flag::done;
    std::ranges::copy(exports, std::back_inserter(program_.blocks.back().instrs));
}

} // namespace tepui::amd::compiler
