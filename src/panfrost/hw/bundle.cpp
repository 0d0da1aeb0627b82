// One description of each encoding serves to read it and to write it.
#include "panfrost/hw/bundle.hpp"

#include "util/bits.hpp"

#include <cstring>
#include <utility>

namespace tepui::mali {
namespace {

constexpr unsigned first_unit_bit = 17, compact_branch_bit = 26, branch_bit = 27;

// Moves fields, in order from the lowest bit, to or from a bundle.
template <bool Writes>
class Bits {
public:
    static constexpr bool writes = Writes;

    std::array<uint32_t, 17> words{};
    unsigned position = 0;
    bool has_stray_bit = false;

    template <class T>
    void field(T& value, unsigned count) {
        uint32_t* at = &words[position / 32];
        const unsigned shift = position % 32;
        position += count;
        if constexpr (Writes) {
            const uint64_t bits = uint64_t{static_cast<uint32_t>(value) & low_bits(count)} << shift;
            at[0] |= bits;
            at[1] |= bits >> 32;
        } else {
            const auto bits = static_cast<uint32_t>((at[0] | uint64_t{at[1]} << 32) >> shift << (32 - count));
            if constexpr (std::is_signed_v<T>)
                value = static_cast<int32_t>(bits) >> (32 - count);
            else
                value = static_cast<T>(bits >> (32 - count));
        }
    }
    // Bits `first` and up of a larger value.
    void part(uint16_t& value, unsigned first, unsigned count) {
        uint32_t bits = value >> first;
        field(bits, count);
        value |= bits << first;
    }
    void zeros(unsigned count) {
        uint32_t bits = 0;
        field(bits, count);
        has_stray_bit |= bits != 0;
    }
};

void code_registers(auto& bits, Alu& alu) {
    uint8_t second = alu.immediate ? *alu.immediate >> 11 : alu.sources[1].reg;
    bool is_immediate = alu.immediate.has_value();
    bits.field(alu.sources[0].reg, 5);
    bits.field(second, 5);
    bits.field(alu.dest, 5);
    bits.field(is_immediate, 1);
    if (!is_immediate)
        alu.sources[1].reg = second;
    else if (!bits.writes)
        alu.immediate = second << 11;
}

void code_vector(auto& bits, Alu& alu) {
    const auto source = [&](Alu::Source& from) {
        bits.field(from.modifier, 2);
        bits.field(from.expand, 3);
        bits.field(from.swizzle, 8);
    };
    bits.field(alu.op, 8);
    bits.field(alu.width, 2);
    source(alu.sources[0]);
    if (alu.immediate) {
        bits.zeros(2);
        bits.part(*alu.immediate, 8, 3);
        bits.part(*alu.immediate, 0, 8);
    } else {
        source(alu.sources[1]);
    }
    bits.field(alu.shrink, 2);
    bits.field(alu.modifier, 2);
    bits.field(alu.mask, 8);
}

// A scalar is named by whether it has 32 bits, and by its place in units of 16.
void code_scalar_place(auto& bits, bool& half, bool& upper, unsigned& lane) {
    bool full = !half;
    unsigned place = half ? lane + 4 * upper : 2 * lane;
    bits.field(full, 1);
    bits.field(place, 3);
    bits.has_stray_bit |= full && place % 2 != 0;
    half = !full;
    upper = place >= 4;
    lane = half ? place % 4 : place / 2;
}

void code_scalar(auto& bits, Alu& alu) {
    unsigned dest_lane = std::countr_zero(alu.mask) / 2;
    const auto source = [&](Alu::Source& from) {
        bool half = from.widens(), upper = from.expand == Expand::widen_high;
        unsigned lane = swizzled(from.swizzle, dest_lane);
        bits.field(from.modifier, 2);
        code_scalar_place(bits, half, upper, lane);
        from.expand = !half ? Expand::none : upper ? Expand::widen_high : Expand::widen_low;
        from.swizzle = lane * 0x55;
    };
    bits.field(alu.op, 8);
    source(alu.sources[0]);
    if (alu.immediate) {
        bits.part(*alu.immediate, 9, 2);
        bits.part(*alu.immediate, 8, 1);
        bits.part(*alu.immediate, 5, 3);
        bits.part(*alu.immediate, 0, 5);
    } else {
        source(alu.sources[1]);
        bits.zeros(5);
    }
    bits.zeros(1);
    bits.field(alu.modifier, 2);
    bool half = alu.shrink != Shrink::none, upper = alu.shrink == Shrink::high;
    code_scalar_place(bits, half, upper, dest_lane);
    alu.shrink = !half ? Shrink::none : upper ? Shrink::high : Shrink::low;
    alu.mask = 3 << 2 * dest_lane;
}

void code_branch(auto& bits, Branch& branch) {
    bits.field(branch.op, 3);
    bits.field(branch.target_tag, 4);
    if (!branch.compact || branch.op == Branch::jump)
        bits.field(branch.call_mode, 2);
    bits.field(branch.offset, branch.compact ? 7 : 23);
    if (!branch.compact) {
        bits.field(branch.condition, 16);
    } else if (branch.op != Branch::jump) {
        bits.field(branch.condition, 2);
        branch.condition = branch.condition % 4 * 0x5555;
    }
}

// Everything after the control word, but for the constants.
void code_alu_bundle(auto& bits, Bundle& bundle) {
    for (std::optional<Alu>& alu : bundle.units) {
        if (alu)
            code_registers(bits, *alu);
    }
    for (unsigned unit = 0; unit < unit_count; ++unit) {
        if (std::optional<Alu>& alu = bundle.units[unit])
            is_scalar(Unit(unit)) ? code_scalar(bits, *alu) : code_vector(bits, *alu);
    }
    if (bundle.branch)
        code_branch(bits, *bundle.branch);
    while (bits.position % 128 != 0)
        bits.zeros(16);
}

const char* decode_alu(std::span<const Quadword> code, Bundle& bundle) {
    Bits<false> bits{.position = 32};
    std::memcpy(bits.words.data(), code.data(), code.size_bytes());
    uint32_t control = code[0][0] >> 8 << 8;
    const auto take = [&](unsigned bit) { return std::exchange(control, control & ~(1U << bit)) >> bit & 1; };
    for (unsigned unit = 0; unit < unit_count; ++unit) {
        if (take(first_unit_bit + 2 * unit))
            bundle.units[unit].emplace();
    }
    if (take(compact_branch_bit))
        bundle.branch = {.compact = true};
    else if (take(branch_bit))
        bundle.branch.emplace();
    if (control != 0)
        return "its control word has unknown bits";
    const unsigned without_constants = bundle.alu_quadwords();
    if (code.size() == without_constants + 1)
        bundle.constants = code.back();
    else if (code.size() != without_constants)
        return "its tag doesn't give its size";
    code_alu_bundle(bits, bundle);
    return bits.has_stray_bit ? "a reserved bit is set" : nullptr;
}

} // namespace

unsigned Alu::element(const Source& source, unsigned lane) const {
    // Which half or quarter of the register the lower and the upper lanes read.
    constexpr uint8_t parts[][2] = {{0, 1}, {0, 0}, {1, 1}, {1, 0}, {0, 1}, {2, 3}, {1, 0}, {3, 2}};
    const auto& part = parts[static_cast<unsigned>(source.expand)];
    switch (width) {
    case Width::b8: return part[lane / 8] * 8 + swizzled(source.swizzle, lane / 2 % 4) * 2 + lane % 2;
    case Width::b16: return part[lane / 4] * 4 + swizzled(source.swizzle, lane % 4);
    case Width::b32: return part[0] * 2 + swizzled(source.swizzle, lane);
    default: return part[0] + swizzled(source.swizzle, 2 * lane) / 2;
    }
}

unsigned Bundle::alu_quadwords() const {
    unsigned bytes = 4 + (!branch ? 0 : branch->compact ? 2 : 6);
    for (unsigned unit = 0; unit < unit_count; ++unit)
        bytes += !units[unit] ? 0 : is_scalar(Unit(unit)) ? 6 : 8;
    return div_round_up(bytes, 16) + constants.has_value();
}

const char* decode(std::span<const Quadword> code, Bundle& bundle) {
    bundle = {.tag = static_cast<uint8_t>(code[0][0] & 15),
              .next_tag = static_cast<uint8_t>(code[0][0] >> 4 & 15)};
    if (bundle.is_alu())
        return decode_alu(code, bundle);
    if (bundle.tag == tag::memory) {
        const auto [low, high] = std::bit_cast<std::array<uint64_t, 2>>(code[0]);
        bundle.memory = {std::bit_cast<MemoryWord>(low >> 8 | high << 60 >> 4),
                         std::bit_cast<MemoryWord>(high >> 4)};
        return nullptr;
    }
    bundle.texture = std::bit_cast<TextureWord>(code[0]);
    if (bundle.tag < tag::texture_alone || bundle.tag > tag::barrier)
        return "its tag is unknown";
    return bundle.texture.zero_35 || bundle.texture.zero_60 || bundle.texture.zero_64
               ? "a reserved bit is set"
               : nullptr;
}

void encode(const Bundle& bundle, std::vector<Quadword>& code) {
    const uint32_t tags = bundle.tag | bundle.next_tag << 4;
    if (bundle.tag == tag::memory) {
        const auto [first, second] = std::bit_cast<std::array<uint64_t, 2>>(bundle.memory);
        return code.push_back(
            std::bit_cast<Quadword>(std::array{tags | first << 8, first >> 56 | second << 4}));
    }
    if (!bundle.is_alu()) {
        TextureWord word = bundle.texture;
        word.tags = tags;
        return code.push_back(std::bit_cast<Quadword>(word));
    }
    Bits<true> bits{.words = {tags}, .position = 32};
    for (unsigned unit = 0; unit < unit_count; ++unit)
        bits.words[0] |= uint32_t{bundle.units[unit].has_value()} << (first_unit_bit + 2 * unit);
    if (bundle.branch)
        bits.words[0] |= 1U << (bundle.branch->compact ? compact_branch_bit : branch_bit);
    Bundle copy = bundle;
    code_alu_bundle(bits, copy);
    for (const uint32_t* word = bits.words.data(); word < &bits.words[bits.position / 32]; word += 4)
        code.push_back({word[0], word[1], word[2], word[3]});
    if (bundle.constants)
        code.push_back(*bundle.constants);
}

} // namespace tepui::mali
