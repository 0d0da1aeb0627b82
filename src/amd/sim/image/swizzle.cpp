#include "amd/sim/image/swizzle.hpp"

#include "amd/hw/layouts.hpp"
#include "amd/sim/image/pipe_equations.hpp"
#include "sim/fault.hpp"

#include <algorithm>
#include <map>
#include <span>
#include <string_view>
#include <vector>

namespace tepui::amd::sim {
namespace {

using tepui::sim::fault;

// For each address bit, the bits of x, y, z and the sample that it depends on: sixteen of each, in that
// order.
using Equation = std::vector<uint64_t>;
constexpr std::string_view axis_names = "xyzs";
constexpr unsigned micro_log2 = 8;

// The axis of each address bit of a micro tile; each axis gives its bits in order. A dot is a byte of the
// element.
constexpr BySize standard_order = {"xxxxyyyy", ".xxxyyyx", "..xxyyyx", "...xyyxx", "....yyxx"};
constexpr BySize display_order = {"xxxyyyxy", ".xxxyyyx", "..xxyyxy", "...xyxxy", "....xyxy"};
constexpr BySize standard_volume_order = {"xxzyzyxz", ".xzyzyxz", "..xyzyxz", "...xzyxz", "....zyxz"};
constexpr BySize display_volume_order = {"xxzyyzxz", ".xzyxzyz", "..xyxzyz", "...xyzxz", "....xzyz"};

uint64_t term(char axis, unsigned bit) {
    return uint64_t{1} << (axis_names.find(axis) * 16 + bit);
}

Equation in_order(std::string_view axes) {
    Equation equation;
    for (size_t i = 0; i < axes.size(); ++i)
        equation.push_back(axes[i] == '.' ? 0
                                          : term(axes[i], std::ranges::count(axes.substr(0, i), axes[i])));
    return equation;
}

void append_bits(Equation& equation, std::string_view text) {
    for (size_t i = 0; i < text.size(); i += 3) {
        if (i == 0 || text[i - 1] == ' ')
            equation.push_back(0);
        equation.back() |= term(text[i], text[i + 1] - '0');
    }
}

// A mode's number holds the order of its micro tile in the low two bits, and its kind of block above them.
class ModeRules {
public:
    explicit ModeRules(const SwizzleKey& key) : key_(key) {}

    unsigned block_log2() const { return kind() == 0 ? micro_log2 : kind() % 4 == 1 ? 12 : 16; }
    bool is_thick() const { return key_.volume && (order() == standard || order() == display); }
    bool takes_xor() const { return kind() >= partly_resident; }

    bool exists() const {
        if (order() == depth || order() == render)
            return kind() == large_xor && (!key_.volume || key_.samples_log2 == 0);
        if (key_.samples_log2 || kind() == 3 || kind() > large_xor)
            return false;
        return !key_.volume || (order() == standard ? kind() != 0 : kind() == large_xor);
    }

    // The axes of the plain order, which goes on past the block because pipe bits take from there.
    std::string axes() const {
        if (is_thick())
            return std::string(standard_volume_order[key_.element_log2]) + "yxzyxzyxzyxz";
        return std::string((order() == standard ? standard_order : display_order)[key_.element_log2]) +
               "yxyxyxyx";
    }

    Equation equation() const {
        const size_t size = key_.element_log2;
        Equation bits;
        if (order() == depth) {
            bits = in_order(
                (std::string(size, '.') + std::string(key_.samples_log2, 's') + "xyxyxyxy").substr(0, 8));
            append_bits(bits, pipe_equations().depth[key_.samples_log2][size]);
        } else if (order() == render) {
            bits = in_order((size == 0 ? standard_order : display_order)[size]);
            append_bits(bits, pipe_equations().render[key_.samples_log2][size]);
        } else if (order() == display && key_.volume) {
            bits = in_order(display_volume_order[size]);
            append_bits(bits, pipe_equations().volume[size]);
        } else {
            bits = regular_equation();
        }
        return bits;
    }

private:
    enum Order : uint8_t { depth, standard, display, render };
    static constexpr unsigned partly_resident = 4;
    static constexpr unsigned large_xor = 6;

    Order order() const { return static_cast<Order>(key_.mode % 4); }
    unsigned kind() const { return key_.mode / 4; }
    unsigned pipes_log2() const { return key_.addr_config & 7; }
    unsigned packers_log2() const { return key_.addr_config >> 8 & 7; }

    const PipeEquations& pipe_equations() const {
        if (pipes_log2() == 2 && packers_log2() == 1)
            return four_pipes;
        if (pipes_log2() != 4 || packers_log2() != 4)
            fault("the model has no swizzle equations for GB_ADDR_CONFIG {:#x}", key_.addr_config);
        return sixteen_pipes;
    }

    // The bits that choose the pipe are mixed with the bits above them, in reverse order.
    Equation regular_equation() const {
        Equation bits = in_order(axes());
        if (order() == display && key_.element_log2 == 0)
            std::swap(bits[3], bits[4]);
        const unsigned above_pipes = micro_log2 + pipes_log2();
        for (unsigned step = 0; takes_xor() && step < pipes_log2(); ++step) {
            uint64_t& pipe_bit = bits[above_pipes - 1 - step];
            const unsigned pair = above_pipes + 2 * step;
            if (!is_thick())
                pipe_bit |= bits[above_pipes + step];
            else if (kind() != partly_resident || pair < block_log2())
                pipe_bit |= bits[pair] | bits[pair + 1];
            if (!is_thick() && kind() != partly_resident && step < packers_log2())
                pipe_bit |= term('z', step);
        }
        bits.resize(block_log2());
        return bits;
    }

    SwizzleKey key_;
};

void tabulate(std::span<uint16_t> table, const Equation& equation, char axis) {
    for (unsigned value = 1; value < table.size(); ++value) {
        const unsigned lowest = value & -value;
        if (value != lowest)
            table[value] = table[lowest] ^ table[value ^ lowest];
        else
            for (unsigned bit = 0; bit < equation.size(); ++bit)
                table[value] |= (equation[bit] & term(axis, std::countr_zero(value)) ? 1 : 0) << bit;
    }
}

Swizzle make_swizzle(const SwizzleKey& key) {
    Swizzle swizzle;
    swizzle.bytes_log2 = key.element_log2;
    if (key.mode == SwizzleMode::LINEAR && key.samples_log2 == 0)
        return swizzle;
    const ModeRules rules(key);
    if (!rules.exists() || key.samples_log2 > 3)
        fault("swizzle mode {} doesn't exist for a {}D image with {} samples", key.mode, key.volume ? 3 : 2,
              1 << key.samples_log2);

    const std::string axes = rules.axes();
    const auto extent = [&](char axis, unsigned bits) {
        return std::count(axes.data(), axes.data() + bits, axis);
    };
    // Samples halve a block's width first, and then its height.
    const unsigned area_log2 = rules.block_log2() - key.element_log2 - key.samples_log2;
    swizzle.bytes_log2 = rules.block_log2();
    swizzle.width_log2 =
        key.samples_log2 ? (area_log2 + 1 - key.samples_log2 % 2) / 2 : extent('x', swizzle.bytes_log2);
    swizzle.depth_log2 = extent('z', swizzle.bytes_log2);
    swizzle.height_log2 = area_log2 - swizzle.width_log2 - swizzle.depth_log2;
    swizzle.micro_width_log2 = extent('x', micro_log2);
    swizzle.micro_height_log2 = extent('y', micro_log2);
    swizzle.takes_xor = rules.takes_xor();

    const Equation equation = rules.equation();
    tabulate(swizzle.x, equation, 'x');
    tabulate(swizzle.y, equation, 'y');
    tabulate(swizzle.z, equation, 'z');
    tabulate(swizzle.sample, equation, 's');
    return swizzle;
}

} // namespace

const Swizzle& find_swizzle(const SwizzleKey& key) {
    thread_local std::map<SwizzleKey, Swizzle> known;
    const auto found = known.find(key);
    return found != known.end() ? found->second : known.emplace(key, make_swizzle(key)).first->second;
}

} // namespace tepui::amd::sim
