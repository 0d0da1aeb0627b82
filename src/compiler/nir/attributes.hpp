// The `name=value` attributes of the text form, listed once for the printer, the parser and the validator.
// A visitor is called as `field = visit(name, field, default)`, since some fields are bit fields.
#pragma once

#include "compiler/nir/shader.hpp"

namespace tepui::nir {

// The spellings of an enumeration's values, in order, each followed by a space.
template <class Enum>
inline constexpr std::string_view spellings{};
template <>
inline constexpr std::string_view spellings<Stage> =
    "vertex tess_control tess_eval geometry fragment compute ";
template <>
inline constexpr std::string_view spellings<BaseType> = "float int uint ";
template <>
inline constexpr std::string_view spellings<Dim> = "1d 2d 3d cube rect buffer multisample external ";
template <>
inline constexpr std::string_view spellings<ImageFormat> =
    "none rgba32f rgba16f r32f rgba8 rgba8_snorm rg32f rg16f r11f_g11f_b10f r16f rgba16 rgb10_a2 rg16 rg8 "
    "r16 r8 rgba16_snorm rg16_snorm rg8_snorm r16_snorm r8_snorm rgba32i rgba16i rgba8i r32i rg32i rg16i "
    "rg8i r16i r8i rgba32ui rgba16ui rgba8ui r32ui rgb10_a2ui rg32ui rg16ui rg8ui r16ui r8ui ";
template <>
inline constexpr std::string_view spellings<Interpolation> = "none smooth flat noperspective ";
template <>
inline constexpr std::string_view spellings<Sampling> = "center centroid sample ";
template <>
inline constexpr std::string_view spellings<SystemValue> =
    "vertex_id instance_id primitive_id invocation_id frag_coord front_facing point_coord sample_id "
    "sample_position sample_mask_in helper_invocation local_invocation_id local_invocation_index "
    "workgroup_id "
    "num_workgroups global_invocation_id tess_coord patch_vertices ";
template <>
inline constexpr std::string_view spellings<Domain> = "none triangles quads isolines ";
template <>
inline constexpr std::string_view spellings<PointSpacing> = "none equal fractional_even fractional_odd ";
template <>
inline constexpr std::string_view spellings<Winding> = "none ccw cw ";
template <>
inline constexpr std::string_view spellings<Primitive> =
    "none points lines lines_adjacency triangles triangles_adjacency line_strip triangle_strip ";
template <>
inline constexpr std::string_view spellings<Precision> = "none low medium high ";
template <>
inline constexpr std::string_view spellings<Packing> = "std140 std430 ";
template <>
inline constexpr std::string_view spellings<MatrixOrder> = "inherit column_major row_major ";
template <>
inline constexpr std::string_view spellings<Mode> =
    "local global constant input output system_value uniform uniform_buffer storage_buffer shared ";
template <>
inline constexpr std::string_view spellings<Unroll> = "automatic always never ";
template <>
inline constexpr std::string_view spellings<AtomicOp> =
    "add imin umin imax umax iand ior ixor exchange compare_exchange ";

// The nth word of a list of spellings; empty if there are too few.
constexpr std::string_view nth_spelling(std::string_view words, unsigned n) {
    for (; n > 0 && !words.empty(); --n)
        words.remove_prefix(words.find(' ') + 1);
    return words.substr(0, words.find(' '));
}

template <class Enum>
constexpr std::string_view spelling(Enum value) {
    return nth_spelling(spellings<Enum>, static_cast<unsigned>(value));
}

template <class Visitor>
void visit_attributes(SamplerKind& kind, Visitor& visit) {
    kind.dim = visit("dim", kind.dim, Dim::d2);
    kind.arrayed = visit("arrayed", bool{kind.arrayed});
    kind.shadow = visit("shadow", bool{kind.shadow});
    kind.result = visit("result", kind.result);
}

template <class Visitor>
void visit_attributes(Instr& instr, Visitor& visit) {
    instr.flags =
        static_cast<uint8_t>(visit("exact", instr.exact()) * flag_exact | (instr.flags & flag_relaxed));
    instr.flags =
        static_cast<uint8_t>(visit("relaxed", instr.relaxed()) * flag_relaxed | (instr.flags & flag_exact));
    switch (info(instr.op).payload) {
    case Payload::flow: instr.flow.unroll = visit("unroll", Unroll{instr.flow.unroll}); break;
    case Payload::deref:
        if (instr.op == Op::param || instr.op == Op::deref_member)
            instr.deref.index = visit("index", uint32_t{instr.deref.index});
        if (instr.op == Op::param || instr.op == Op::deref_cast)
            instr.deref.mode = visit("mode", Mode{instr.deref.mode});
        break;
    case Payload::memory:
        instr.memory.slot = visit("slot", instr.memory.slot);
        instr.memory.base = visit("base", instr.memory.base);
        instr.memory.align_log2 = visit("align_log2", uint8_t{instr.memory.align_log2});
        instr.memory.access = visit("access", instr.memory.access);
        instr.memory.atomic = visit("op", instr.memory.atomic);
        if (instr.op == Op::store_deref)
            instr.memory.write_mask =
                visit("mask", uint8_t{instr.memory.write_mask}, (1 << instr.src[1].components()) - 1);
        break;
    case Payload::io:
        if (instr.op == Op::load_system_value)
            instr.io.slot = static_cast<uint8_t>(visit("value", SystemValue{instr.io.slot}));
        else
            instr.io = {visit("slot", instr.io.slot), visit("component", instr.io.component)};
        break;
    case Payload::tex:
        instr.tex.slot = visit("slot", instr.tex.slot);
        visit_attributes(instr.tex.kind, visit);
        instr.tex.gather_component = visit("component", instr.tex.gather_component);
        instr.tex.offset = {visit("dx", instr.tex.offset[0]), visit("dy", instr.tex.offset[1]),
                            visit("dz", instr.tex.offset[2])};
        break;
    case Payload::image:
        instr.image.slot = visit("slot", instr.image.slot);
        visit_attributes(instr.image.kind, visit);
        instr.image.format = visit("format", instr.image.format);
        instr.image.access = visit("access", instr.image.access);
        instr.image.atomic = visit("op", instr.image.atomic);
        break;
    case Payload::barrier:
        instr.barrier = {visit("memory", instr.barrier.memory), visit("control", instr.barrier.control),
                         visit("workgroup", instr.barrier.workgroup)};
        break;
    default: break;
    }
}

template <class Visitor>
void visit_attributes(Qualifiers& qualifiers, Visitor& visit) {
    qualifiers.location = visit("location", qualifiers.location, -1);
    qualifiers.precision = visit("precision", qualifiers.precision);
    qualifiers.interpolation = visit("interpolation", qualifiers.interpolation);
    qualifiers.sampling = visit("sampling", qualifiers.sampling);
    qualifiers.order = visit("order", qualifiers.order);
    qualifiers.access = visit("access", qualifiers.access);
    qualifiers.invariant = visit("invariant", qualifiers.invariant);
    qualifiers.patch = visit("patch", qualifiers.patch != 0);
}

template <class Visitor>
void visit_attributes(Variable& variable, Visitor& visit) {
    visit_attributes(variable.qualifiers, visit);
    variable.binding = visit("binding", variable.binding, -1);
    variable.offset = visit("offset", variable.offset);
    variable.index = visit("index", variable.index);
    variable.packing = visit("packing", variable.packing);
    variable.format = visit("format", variable.format);
    variable.builtin = visit("builtin", variable.builtin);
    variable.used = visit("used", variable.used);
    variable.written = visit("written", variable.written);
    variable.slot = visit("slot", variable.slot, -1);
    variable.component = visit("component", variable.component);
    variable.is_tight = visit("tight", variable.is_tight);
    variable.captured_slot = visit("captured_slot", variable.captured_slot, -1);
    variable.sampler_slot = visit("sampler_slot", variable.sampler_slot, -1);
}

template <class Visitor>
void visit_attributes(IoSlot& slot, Visitor& visit) {
    slot.type = visit("type", slot.type);
    slot.interpolation = visit("interpolation", slot.interpolation);
    slot.sampling = visit("sampling", slot.sampling);
    slot.invariant = visit("invariant", slot.invariant);
    slot.relaxed = visit("relaxed", slot.relaxed);
}

template <class Visitor>
void visit_attributes(XfbOutput& output, Visitor& visit) {
    output = {visit("slot", output.slot), visit("component", output.component), visit("count", output.count),
              visit("buffer", output.buffer), visit("offset", output.offset)};
}

// Leaves out what is gathered, and what has lines of its own.
template <class Visitor>
void visit_attributes(ShaderInfo& info, Visitor& visit) {
    info.uniform_bytes = visit("uniform_bytes", info.uniform_bytes);
    info.clip_distances = visit("clip_distances", info.clip_distances);
    auto& strides = info.xfb_strides;
    strides = {visit("xfb_stride0", strides[0]), visit("xfb_stride1", strides[1]),
               visit("xfb_stride2", strides[2]), visit("xfb_stride3", strides[3])};
    auto& geometry = info.geometry;
    geometry = {visit("input", geometry.input), visit("output", geometry.output),
                visit("max_vertices", geometry.max_vertices), visit("invocations", geometry.invocations, 1)};
    auto& patches = info.tessellation;
    patches = {visit("vertices", patches.vertices), visit("domain", patches.domain),
               visit("spacing", patches.spacing), visit("winding", patches.winding),
               visit("point_mode", patches.point_mode)};
    auto& fragment = info.fragment;
    fragment = {visit("broadcast_color", fragment.broadcast_color),
                visit("early_tests", fragment.early_tests),
                visit("origin_upper_left", fragment.origin_upper_left),
                visit("pixel_center_integer", fragment.pixel_center_integer)};
    auto& size = info.compute.local_size;
    size = {visit("size_x", size[0]), visit("size_y", size[1]), visit("size_z", size[2])};
    info.compute.shared_bytes = visit("shared_bytes", info.compute.shared_bytes);
}

} // namespace tepui::nir
