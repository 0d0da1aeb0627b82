// Lanes are xyzw, efgh, ijkl and mnop, whatever their width.
#include "panfrost/hw/bundle.hpp"

#include "util/half.hpp"
#include "util/text.hpp"

#include <cstring>

namespace tepui::mali {
namespace {

constexpr char lane_names[] = "xyzwefghijklmnop";

std::string lanes_of(uint8_t swizzle, unsigned mask = 15, unsigned first = 0) {
    std::string text;
    for (unsigned lane = 0; lane < 4; ++lane)
        text += mask >> lane & 1 ? lane_names[first + swizzled(swizzle, lane)] : '_';
    return text;
}

void append_constant(std::string& text, uint64_t bits, unsigned bytes, bool is_float) {
    if (is_float && bytes == 2)
        append(text, "{}", half_to_float(bits));
    else if (is_float && bytes == 4)
        append(text, "{}", std::bit_cast<float>(static_cast<uint32_t>(bits)));
    else
        append(text, "{:#x}", bits);
}

void append_source(std::string& text, const Alu& alu, unsigned index, const Bundle& bundle) {
    constexpr const char* extensions[] = {".sext", ".zext", ".repeat", ".shift"};
    const AluInfo& op = info(alu.op);
    const Alu::Source& source = alu.sources[index];
    if (index == 1 && alu.immediate) {
        text += '#';
        return append_constant(text, *alu.immediate, 2, op.reads_floats());
    }
    const bool is_constant = source.reg == reg::constants && bundle.constants;
    const unsigned bytes = std::max(alu.lane_bytes() >> source.widens(), 1U);
    text += is_constant ? "<" : fmt::format("r{}.", source.reg);
    for (unsigned lane = 0; lane < alu.lanes(); ++lane) {
        if (op.reduces ? lane >= op.reduces : !alu.writes_lane(lane))
            continue;
        const unsigned element = alu.element(source, lane) % (16 / bytes);
        if (!is_constant) {
            text += lane_names[element];
            continue;
        }
        uint64_t bits = 0;
        std::memcpy(&bits, reinterpret_cast<const char*>(bundle.constants->data()) + element * bytes, bytes);
        text += text.back() == '<' ? "" : " ";
        append_constant(text, bits, bytes, op.reads_floats());
    }
    text += is_constant ? ">" : "";
    if (op.reads_floats())
        append(text, "{}{}{}", source.modifier & modifier::abs ? ".abs" : "",
               source.modifier & modifier::negate ? ".neg" : "", source.widens() ? ".widen" : "");
    else if (source.widens())
        text += extensions[source.modifier];
}

const char* clamp_name(unsigned result_modifier) {
    return std::array{"", ".positive", ".signed", ".unit"}[result_modifier];
}

void append_alu(std::string& text, Unit unit, const Alu& alu, const Bundle& bundle) {
    constexpr const char* narrowings[] = {".ssat", ".usat", ".low", ".high"};
    const AluInfo& op = info(alu.op);
    const bool shrinks = alu.shrink != Shrink::none;
    append(text, "{} {}.{} r{}.", unit_names[unit],
           op.name ? op.name : fmt::format("op{:#x}", unsigned(alu.op)), 8 * alu.lane_bytes(), alu.dest);
    for (unsigned lane = 0; lane < alu.lanes(); ++lane) {
        if (alu.writes_lane(lane))
            text += lane_names[(lane + (alu.shrink == Shrink::high ? alu.lanes() : 0)) % 16];
    }
    if (op.result == 'f')
        append(text, "{}{}", shrinks ? ".narrow" : "", clamp_name(alu.modifier));
    else if (shrinks || alu.modifier != modifier::keep_low)
        text += narrowings[alu.modifier];
    for (unsigned index = 0; index < 2; ++index) {
        if (op.reads(index) || !op.name)
            append_source(text += ", ", alu, index, bundle);
    }
    text += '\n';
}

void append_branch(std::string& text, const Branch& branch) {
    constexpr const char* names[] = {"op0",     "jump", "branch",        "op3",
                                     "discard", "op5",  "wait_for_tile", "writeout"};
    append(text, "{}{}", names[branch.op], branch.compact ? ".compact" : "");
    if (branch.call_mode > 1)
        text += branch.call_mode == 2 ? ".call" : ".return";
    if (branch.condition == Branch::if_true || branch.condition == Branch::if_false)
        text += branch.condition == Branch::if_true ? ".true" : ".false";
    else if (branch.condition != Branch::always)
        append(text, ".table{:#x}", branch.condition);
    append(text, " {:+}, tag {}\n", branch.offset, branch.target_tag);
}

const char* source_name(unsigned source) {
    return std::array{"r26", "r27", "pc", "storage", "local_id", "group_id", "global_id", "0"}[source % 8];
}

std::string scalar_name(unsigned source, unsigned component) {
    return source == MemoryWord::zero ? "0"
                                      : fmt::format("{}.{}", source_name(source), lane_names[component]);
}

void append_memory(std::string& text, const MemoryWord& word) {
    const MemoryInfo& op = info(word.op());
    const std::string base = scalar_name(word.base, word.base_component);
    std::string index = scalar_name(word.index, word.index_component);
    if (word.index_shift != 0)
        append(index, " << {}", +word.index_shift);
    const auto offset = static_cast<int32_t>(word.offset);
    const int32_t slot = offset >> MemoryWord::slot_shift;
    const bool swizzles_result = op.form != MemoryInfo::move && op.form != MemoryInfo::atomic;

    append(text, "{} {}.{}, ", op.name ? op.name : fmt::format("op{:#x}", +word.opcode),
           op.stores() ? source_name(word.reg) : fmt::format("r{}", +word.reg),
           lanes_of(swizzles_result ? word.swizzle : identity_swizzle, word.mask));
    switch (op.form) {
    case MemoryInfo::move:
        append(text, "{}.{}{}", source_name(word.base), lanes_of(word.swizzle), word.wide ? ".32" : "");
        break;
    case MemoryInfo::load_uniform:
        append(text, "buffer {}, {} + {}", word.uniform_buffer(), index,
               offset >> MemoryWord::uniform_shift & 0xffff);
        break;
    case MemoryInfo::load_tile:
        append(text, "target {}, sample {}", word.tile_target(),
               offset & 1 ? base : std::to_string(word.tile_sample()));
        break;
    case MemoryInfo::load_special: append(text, "{} + {}", index, slot); break;
    case MemoryInfo::load_image:
    case MemoryInfo::store_image:
        append(text, "image {} + {}, {}.{}", index, slot, base, word.wide ? 64 : 32);
        break;
    case MemoryInfo::load_attribute:
    case MemoryInfo::load_varying:
    case MemoryInfo::store_varying:
        append(text, "{} {} + {}{}", word.index_type & MemoryWord::varying_table ? "varying" : "attribute",
               index, slot, word.index_type & MemoryWord::typed_by_format ? ", by format" : "");
        if (word.wide || word.base != MemoryWord::zero)
            append(text, ", vertex {}", base);
        if (const int32_t how = offset & 0x1ff)
            append(text, ", how {:#x}", how);
        break;
    default:
        append(text, "{}.{} + {}.{} + {}", base, word.wide ? 64 : 32, index,
               std::array{"u0", "u64", "u32", "i32"}[word.index_type], offset);
        if (op.form == MemoryInfo::atomic)
            append(text, ", {}", scalar_name(word.swizzle >> 2 & 7, word.swizzle & 3));
    }
    text += '\n';
}

void append_texture(std::string& text, const TextureWord& word) {
    const auto scalar = [](unsigned bits) {
        return fmt::format("r{}.{}.{}", reg::texture + (bits >> 1 & 1),
                           lane_names[(bits >> 3 & 3) + (bits & 4)], bits & 1 ? 32 : 16);
    };
    if (word.op == TextureWord::barrier) {
        text += "barrier\n";
        return;
    }
    const char* name = word.op == TextureWord::implicit_lod   ? "sample"
                       : word.op == TextureWord::explicit_lod ? "sample_lod"
                       : word.op == TextureWord::fetch        ? "fetch"
                       : word.op == TextureWord::derivative   ? "derivative"
                                                              : "unknown";
    append(
        text, "{}.{}.{}{} r{}.{}.{}{}{}, r{}.{}.{}, mode {}, texture {}, sampler {}", name,
        std::array{"cube", "1d", "2d", "3d"}[word.dimension], "?fui" [word.type],
        std::array { ".reserved", ".skip", ".end", "" }[word.helpers], reg::texture + word.dest,
        lanes_of(word.swizzle, word.mask), word.dest_full ? 32 : 16, word.dest_upper ? ".upper" : "",
        clamp_name(word.modifier), reg::texture + word.source,
        lanes_of(word.source_swizzle, 15, 4 * word.source_upper), word.source_full ? 32 : 16, +word.mode,
        word.texture_in_register ? scalar(word.texture) : std::to_string(word.texture),
        word.sampler_in_register ? scalar(word.sampler) : std::to_string(word.sampler));
    if (word.offset_in_register)
        append(text, ", offset r{}.{}.{}", reg::texture + (word.offset >> 1 & 1),
               lanes_of(word.offset >> 3, 15, word.offset & 4), word.offset & 1 ? 32 : 16);
    else if (word.offset != 0)
        append(text, ", offset {:#x}", +word.offset);
    if (word.lod_in_register)
        append(text, ", lod {}", scalar(word.lod));
    else if (word.lod != 0)
        append(text, ", lod {}", word.lod / (word.op == TextureWord::fetch ? 1.0 : 256.0));
    if (word.overlap != 0)
        append(text, ", overlap {}", +word.overlap);
    text += '\n';
}

} // namespace

std::string disassemble(const Bundle& bundle) {
    std::string text;
    for (unsigned unit = 0; unit < unit_count; ++unit) {
        if (const std::optional<Alu>& alu = bundle.units[unit])
            append_alu(text, Unit(unit), *alu, bundle);
    }
    if (bundle.branch)
        append_branch(text, *bundle.branch);
    for (const MemoryWord& word : bundle.memory) {
        if (word.op() != MemoryOp::nop)
            append_memory(text, word);
    }
    if (bundle.tag < tag::memory)
        append_texture(text, bundle.texture);
    return text;
}

std::string disassemble(std::span<const Quadword> code) {
    std::string text;
    for (size_t at = 0; at < code.size() && code[at] != Quadword{};) {
        const size_t size = quadwords_of(code[at][0] & 15);
        Bundle bundle;
        const char* error =
            at + size <= code.size() ? decode(code.subspan(at, size), bundle) : "it is cut short";
        append(text, "{}: tag {}, next {}\n{}", at, bundle.tag, bundle.next_tag,
               error ? fmt::format("invalid: {}\n", error) : disassemble(bundle));
        at += size;
    }
    return text;
}

} // namespace tepui::mali
