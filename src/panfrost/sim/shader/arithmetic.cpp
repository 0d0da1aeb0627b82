// The five arithmetic units. An instruction is planned once, as operations on four lanes each. 16-bit floats
// are computed in 32 bits and then rounded.
#include "panfrost/sim/gpu.hpp"

#include "sim/texel/codec.hpp"
#include "util/bits.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace tepui::mali::sim {
namespace {

using Operand = Operation::Operand;
template <class T>
using Lanes = std::array<T, 4>;
using Wide = __int128;

template <class Result, class Function>
[[gnu::always_inline]] inline Lanes<Result> each(Function function) {
    return {Result(function(0)), Result(function(1)), Result(function(2)), Result(function(3))};
}

template <class Element>
Lanes<Element> gather(const Operand& operand, const Registers& registers) {
    const auto* bytes =
        reinterpret_cast<const uint8_t*>(operand.is_constant ? &operand.constant : &registers[operand.reg]);
    return each<Element>([&](unsigned lane) {
        Element element;
        std::memcpy(&element, bytes + operand.elements[lane] * sizeof element, sizeof element);
        return element;
    });
}

template <class Element>
Texel scatter(const Operation& operation, Lanes<Element> lanes) {
    Texel value{};
    uint8_t* first = reinterpret_cast<uint8_t*>(&value) + operation.dest_offset;
    if (operation.lane_bytes == 8)
        std::memcpy(first, lanes.data(), 2 * sizeof(Element));
    else if constexpr (sizeof lanes <= sizeof value)
        std::memcpy(first, lanes.data(), sizeof lanes);
    return value;
}

Wide extend(Wide value, unsigned bits, bool is_signed) {
    const auto shifted = static_cast<unsigned __int128>(value) << (128 - bits);
    return is_signed ? static_cast<Wide>(shifted) >> (128 - bits)
                     : static_cast<Wide>(shifted >> (128 - bits));
}

Wide saturated(Wide value, unsigned bits, bool is_signed) {
    const Wide most = (Wide{1} << (bits - is_signed)) - 1;
    return std::clamp(value, is_signed ? -most - 1 : 0, most);
}

// Each as the number that its lane holds.
Lanes<Wide> integers(const Operation& operation, unsigned index, const Registers& registers, bool is_signed) {
    const Operand& operand = operation.sources[index];
    const auto widened = [](const auto& lanes) {
        return each<uint64_t>([&](unsigned i) { return lanes[i]; });
    };
    const Lanes<uint64_t> raw = operand.bytes == 4   ? widened(gather<uint32_t>(operand, registers))
                                : operand.bytes == 2 ? widened(gather<uint16_t>(operand, registers))
                                : operand.bytes == 1 ? widened(gather<uint8_t>(operand, registers))
                                                     : gather<uint64_t>(operand, registers);
    const unsigned bits = 8 * operand.bytes;
    return each<Wide>([&](unsigned lane) {
        Wide value = raw[lane];
        if (operand.bytes != operation.lane_bytes)
            value = operand.modifier < modifier::repeat
                        ? extend(value, bits, operand.modifier == modifier::sign_extend)
                        : value << bits | (operand.modifier == modifier::repeat ? value : 0);
        return extend(value, 8 * operation.lane_bytes, is_signed);
    });
}

Texel integer_result(const Operation& operation, Lanes<Wide> lanes) {
    const unsigned bits = 8 * operation.dest_bytes;
    if (operation.modifier != modifier::keep_low) {
        const bool is_signed = operation.modifier != modifier::saturate_unsigned;
        for (Wide& value : lanes) {
            value = extend(value, 2 * bits, is_signed);
            value =
                operation.modifier == modifier::keep_high ? value >> bits : saturated(value, bits, is_signed);
        }
    }
    const auto lane = [&](unsigned index) { return lanes[index]; };
    switch (operation.dest_bytes) {
    case 1: return scatter(operation, each<uint8_t>(lane));
    case 2: return scatter(operation, each<uint16_t>(lane));
    case 4: return scatter(operation, each<uint32_t>(lane));
    default: return scatter(operation, each<uint64_t>(lane));
    }
}

template <class Real>
[[gnu::always_inline]] inline Lanes<Real> reals(const Operand& operand, const Registers& registers) {
    Lanes<Real> lanes;
    if (operand.bytes == 2) {
        const Lanes<uint16_t> halves = gather<uint16_t>(operand, registers);
        const Float4 wide = widen_halves(Texel{halves[0], halves[1], halves[2], halves[3]});
        lanes = each<Real>([&](unsigned lane) { return wide[lane]; });
    } else if (operand.bytes == sizeof(Real)) {
        lanes = gather<Real>(operand, registers);
    } else {
        lanes = each<Real>(
            [singles = gather<float>(operand, registers)](unsigned lane) { return singles[lane]; });
    }
    if (operand.modifier & modifier::abs)
        lanes = each<Real>([&](unsigned lane) { return std::abs(lanes[lane]); });
    return operand.modifier & modifier::negate ? each<Real>([&](unsigned lane) { return -lanes[lane]; })
                                               : lanes;
}

template <class Real>
[[gnu::always_inline]] inline Texel real_result(const Operation& operation, Lanes<Real> lanes) {
    if (operation.modifier != 0) {
        const Real low = operation.modifier == modifier::clamp_signed ? -1 : 0;
        const Real high = operation.modifier == modifier::clamp_positive ? INFINITY : 1;
        lanes = each<Real>([&](unsigned lane) { return saturate(lanes[lane], low, high); });
    }
    if (operation.dest_bytes == 8)
        return scatter(operation, lanes);
    const Lanes<float> singles = each<float>([&](unsigned lane) { return lanes[lane]; });
    if (operation.dest_bytes == 4)
        return operation.lane_bytes == 4 ? std::bit_cast<Texel>(singles) : scatter(operation, singles);
    const Texel halves = narrow_to_halves(std::bit_cast<Float4>(singles));
    return scatter(operation, each<uint16_t>([&](unsigned lane) { return halves[lane]; }));
}

// The opcodes of a comparison come in runs, and then again for "all" and for "any".
template <class Number>
Lanes<Wide> compare(AluOp op, const Lanes<Number>& a, const Lanes<Number>& b) {
    const unsigned relation = static_cast<unsigned>(op) % 8, reduction = static_cast<unsigned>(op) / 8 % 4;
    const Lanes<bool> holds = each<bool>([&](unsigned i) {
        return relation < 2 ? (a[i] == b[i]) != relation : a[i] < b[i] || (relation % 2 != 0 && a[i] == b[i]);
    });
    const int count = holds[0] + holds[1] + holds[2] + holds[3];
    return each<Wide>(
        [&](unsigned i) { return -int(reduction == 0 ? holds[i] : count >= (reduction == 1 ? 4 : 1)); });
}

template <class Real>
Real rounded(Real value, unsigned mode) {
    return mode == 0   ? std::rint(value)
           : mode == 1 ? std::trunc(value)
           : mode == 2 ? std::floor(value)
                       : std::ceil(value);
}

template <class Real>
Real real_function(AluOp op, Real a, Real b) {
    constexpr double pi = std::numbers::pi;
    const bool has_nan = std::isnan(a) || std::isnan(b);
    switch (op) {
    case AluOp::fmin: return std::fmin(a, b);
    case AluOp::fmax: return std::fmax(a, b);
    case AluOp::fmin_nan: return has_nan ? a + b : std::fmin(a, b);
    case AluOp::fmax_nan: return has_nan ? a + b : std::fmax(a, b);
    case AluOp::froundaway: return std::round(a);
    case AluOp::frcp: return 1 / a;
    case AluOp::frsqrt: return 1 / std::sqrt(double{a});
    case AluOp::fsqrt: return std::sqrt(a);
    case AluOp::fexp2: return std::exp2(a);
    case AluOp::flog2: return std::log2(a);
    case AluOp::fsinpi: return std::sin(pi * a);
    case AluOp::fcospi: return std::cos(pi * a);
    default: return rounded(a, static_cast<unsigned>(op) % 4);
    }
}

template <class Real>
Texel from_reals(const Operation& operation, const Registers& registers) {
    const Lanes<Real> a = reals<Real>(operation.sources[0], registers),
                      b = reals<Real>(operation.sources[1], registers);
    const auto result = [&](auto function) { return real_result(operation, each<Real>(function)); };
    const AluOp op = operation.op;
    switch (op) {
    case AluOp::fmov: return real_result(operation, b);
    case AluOp::fadd: return result([&](unsigned i) { return a[i] + b[i]; });
    case AluOp::fmul: return result([&](unsigned i) { return a[i] * b[i]; });
    case AluOp::fdot3:
    case AluOp::fdot4: {
        const double three = double{a[0]} * b[0] + double{a[1]} * b[1] + double{a[2]} * b[2];
        return result(
            [sum = op == AluOp::fdot4 ? three + double{a[3]} * b[3] : three](unsigned) { return sum; });
    }
    case AluOp::fcsel:
    case AluOp::fcsel_v: {
        const Lanes<Wide> conditions = integers(operation, 2, registers, true);
        return result([&](unsigned i) { return conditions[i] != 0 ? a[i] : b[i]; });
    }
    default: break;
    }
    if (op >= AluOp::f2i_rte && op <= AluOp::f2u_rtp) {
        return integer_result(operation, each<Wide>([&](unsigned i) {
                                  const double whole =
                                      std::isnan(a[i]) ? 0 : rounded(a[i], static_cast<unsigned>(op) % 4);
                                  return saturated(static_cast<Wide>(std::clamp(whole, -0x1p65, 0x1p65)),
                                                   8 * operation.lane_bytes, op < AluOp::f2u_rte);
                              }));
    }
    if (op >= AluOp::feq && op < AluOp::f2i_rte)
        return integer_result(operation, compare(op, a, b));
    return result([&](unsigned i) {
        const unsigned first_byte = operation.dest_offset + i * operation.dest_bytes;
        return first_byte < 16 && operation.bytes_written >> first_byte & 1 ? real_function(op, a[i], b[i])
                                                                            : 0;
    });
}

// Nothing if the opcode isn't modelled.
std::optional<Wide> integer_function(AluOp op, Wide a, Wide b, unsigned bits) {
    const auto low = static_cast<uint64_t>(a);
    const unsigned shift = b & (bits - 1);
    switch (op) {
    case AluOp::iadd: return a + b;
    case AluOp::isub: return a - b;
    case AluOp::ishladd: return 2 * a + b;
    case AluOp::ishlsub: return 2 * a - b;
    case AluOp::iaddsat:
    case AluOp::uaddsat: return saturated(a + b, bits, op == AluOp::iaddsat);
    case AluOp::isubsat:
    case AluOp::usubsat: return saturated(a - b, bits, op == AluOp::isubsat);
    case AluOp::imul: return a * b;
    case AluOp::imin:
    case AluOp::umin: return std::min(a, b);
    case AluOp::imax:
    case AluOp::umax: return std::max(a, b);
    case AluOp::iavg:
    case AluOp::uavg: return (a + b) >> 1;
    case AluOp::iravg:
    case AluOp::uravg: return (a + b + 1) >> 1;
    case AluOp::iasr:
    case AluOp::ilsr: return a >> shift;
    case AluOp::ishl: return a << shift;
    case AluOp::iand: return a & b;
    case AluOp::ior: return a | b;
    case AluOp::inand: return ~(a & b);
    case AluOp::inor: return ~(a | b);
    case AluOp::iandnot: return a & ~b;
    case AluOp::iornot: return a | ~b;
    case AluOp::ixor: return a ^ b;
    case AluOp::inxor: return ~(a ^ b);
    case AluOp::iclz: return bits - std::bit_width(low);
    case AluOp::ipopcnt: return std::popcount(low);
    case AluOp::imov: return b;
    case AluOp::iabsdiff:
    case AluOp::uabsdiff: return a > b ? a - b : b - a;
    default: return {};
    }
}

Texel from_integers(const Operation& operation, const Registers& registers) {
    const AluOp op = operation.op;
    const bool is_signed = info(op).sources[0] != 'u';
    const Lanes<Wide> a = integers(operation, 0, registers, is_signed),
                      b = integers(operation, 1, registers, is_signed);
    if (is_select(op)) {
        const Lanes<Wide> mask = integers(operation, 2, registers, true);
        return integer_result(operation,
                              each<Wide>([&](unsigned i) { return (a[i] & mask[i]) | (b[i] & ~mask[i]); }));
    }
    if (op >= AluOp::i2f_rte)
        return real_result(operation, each<double>([&](unsigned i) { return a[i]; }));
    if (op >= AluOp::ieq)
        return integer_result(operation, compare(op, a, b));
    return integer_result(operation, each<Wide>([&](unsigned i) {
                              return integer_function(op, a[i], b[i], 8 * operation.lane_bytes).value_or(0);
                          }));
}

// The commonest of all.
Texel move_words(const Operation& operation, const Registers& registers) {
    return std::bit_cast<Texel>(gather<uint32_t>(operation.sources[1], registers));
}

bool is_modelled(AluOp op) {
    using enum AluOp;
    if (!info(op).reads_floats())
        return op >= ieq ? op <= i2f_rte || op == u2f_rte || is_select(op)
                         : integer_function(op, 0, 0, 32).has_value();
    return op == fadd || op == fmul || op == fmin || op == fmin_nan || op == fmax || op == fmax_nan ||
           op == fmov || (op >= froundeven && op <= fceil) || op == fdot3 ||
           (op >= fdot4 && op <= froundaway) || (op >= frcp && op <= fcospi);
}

void check_instruction(Unit unit, const Alu& alu) {
    const AluInfo& op = info(alu.op);
    const auto require_that = [&](bool holds, const char* otherwise) {
        if (!holds)
            refuse(JobStatus::bad_encoding, "the instruction on {} {}", unit_names[unit], otherwise);
    };
    const bool shrinks = alu.shrink != Shrink::none;
    require_that(op.name && is_modelled(alu.op), "has an opcode that is unknown, or not modelled");
    require_that(op.runs_on(unit), "can't run on that unit");
    require_that(alu.shrink <= Shrink::none && alu.lane_bytes() >> shrinks >= (op.result == 'f' ? 2 : 1),
                 "has too narrow a result");
    require_that(op.result == 'f' || shrinks || alu.modifier == modifier::keep_low,
                 "narrows without shrinking");
    require_that(!op.reduces || alu.width == Width::b16 || alu.width == Width::b32,
                 "reduces lanes of that width");
    require_that(!alu.immediate || alu.width == Width::b16 || alu.width == Width::b32,
                 "has an immediate at that width");
    require_that(alu.op < AluOp::frcp || alu.width == Width::b32, "must have lanes of 32 bits");
    for (unsigned index = 0; index < (alu.immediate ? 1 : 2); ++index) {
        const Alu::Source& source = alu.sources[index];
        const bool moves_halves = source.expand != Expand::none && source.expand != Expand::widen_low &&
                                  source.expand != Expand::widen_high;
        require_that(!op.reads(index) ||
                         (alu.lane_bytes() >> source.widens() >= (op.reads_floats() ? 2 : 1) &&
                          !(moves_halves && alu.width >= Width::b32)),
                     "expands a source in a way that its width lacks");
    }
}

Operand plan_source(const Step& step, const Alu& alu, unsigned index, unsigned first_lane,
                    unsigned lanes_read) {
    const Alu::Source& source = alu.sources[index];
    Operand operand;
    if (!info(alu.op).reads(index))
        return operand;
    if (index == 1 && alu.immediate)
        return {.constant = Texel{*alu.immediate}, .bytes = 2};
    operand.bytes = alu.lane_bytes() >> source.widens();
    operand.modifier = source.modifier;
    for (const unsigned lane : SetBits(lanes_read)) {
        operand.elements[lane] = alu.element(source, first_lane + lane);
        operand.bytes_read |= low_bits(operand.bytes) << operand.elements[lane] * operand.bytes;
    }
    if (source.reg == reg::condition) {
        operand.constant[0] = step.next_address();
    } else if (source.reg == reg::constants) {
        if (!step.bundle.constants)
            refuse(JobStatus::bad_operand, "r26 is read in a bundle without constants");
        operand.constant = std::bit_cast<Texel>(*step.bundle.constants);
    } else {
        const bool is_texel = source.reg == reg::texture || source.reg == reg::texture + 1;
        operand.is_constant = false;
        operand.reg = is_texel ? source.reg - reg::texture + texture_results : source.reg;
    }
    return operand;
}

Operand plan_condition(const Alu& alu, unsigned first_lane, unsigned lanes) {
    Operand operand{
        .is_constant = false, .reg = reg::condition, .bytes = static_cast<uint8_t>(alu.lane_bytes())};
    if (!is_vector_select(alu.op))
        operand.bytes = std::min<uint8_t>(operand.bytes, 4);
    for (const unsigned lane : SetBits(lanes)) {
        operand.elements[lane] = is_vector_select(alu.op) ? first_lane + lane : 16 / operand.bytes - 1;
        operand.bytes_read |= low_bits(operand.bytes) << operand.elements[lane] * operand.bytes;
    }
    return operand;
}

} // namespace

void add_operations(Step& step, Unit unit, const Alu& alu) {
    check_instruction(unit, alu);
    const AluInfo& op = info(alu.op);
    const unsigned dest_bytes = alu.lane_bytes() >> (alu.shrink != Shrink::none);
    for (unsigned first = 0; first < alu.lanes(); first += 4) {
        Operation operation{.unit = unit,
                            .op = alu.op,
                            .lane_bytes = static_cast<uint8_t>(alu.lane_bytes()),
                            .dest = alu.dest,
                            .dest_bytes = static_cast<uint8_t>(dest_bytes),
                            .dest_offset =
                                static_cast<uint8_t>(first * dest_bytes + (alu.shrink == Shrink::high) * 8),
                            .modifier = alu.modifier};
        unsigned lanes = 0;
        for (unsigned lane = 0; lane < std::min(alu.lanes(), 4U); ++lane) {
            if (alu.writes_lane(first + lane)) {
                lanes |= 1U << lane;
                operation.bytes_written |= low_bits(dest_bytes)
                                           << (operation.dest_offset + lane * dest_bytes);
            }
        }
        if (lanes == 0)
            continue;
        for (const unsigned byte : SetBits(operation.bytes_written))
            operation.write_mask[byte / 4] |= 0xffU << byte % 4 * 8;
        for (unsigned index = 0; index < 2; ++index)
            operation.sources[index] =
                plan_source(step, alu, index, first, op.reduces ? low_bits(op.reduces) : lanes);
        // The table unit has one result, which it can write to several lanes.
        const Operand& first_source = operation.sources[0];
        if (op.reduces ? !std::has_single_bit(lanes)
                       : alu.op >= AluOp::frcp && std::popcount(first_source.bytes_read) > first_source.bytes)
            refuse(JobStatus::bad_encoding, "{} gives one lane only", op.name);
        if (is_select(alu.op))
            operation.sources[2] = plan_condition(alu, first, lanes);

        const bool is_plain_move = alu.op == AluOp::imov && dest_bytes == 4 && alu.width == Width::b32 &&
                                   operation.sources[1].bytes == 4;
        operation.compute = is_plain_move             ? move_words
                            : !op.reads_floats()      ? from_integers
                            : alu.width == Width::b64 ? from_reals<double>
                                                      : from_reals<float>;
        step.operations.push_back(operation);
    }
}

} // namespace tepui::mali::sim
