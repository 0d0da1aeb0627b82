// A filter samples at one place plus many offsets, and sums what it gets, so the vector adder does two things
// for each sample. If the offsets repeat or are zero along an axis, the scalar adder can find the places.
#include "panfrost/midgard/passes.hpp"

namespace tepui::mali::compiler {
namespace {

using nir::Op;
using nir::Value;

// The same number for the same scalar; 0 for a zero.
uint64_t identity(const nir::Function& function, Value lane) {
    if (function.def(lane).op == Op::vec)
        lane = function.def(lane).src[lane.lane(0)];
    return function.is_constant(lane) ? (function.constant(lane) << 1 != 0 ? function.constant(lane) : 0)
                                      : uint64_t{lane.word()} << 32;
}

} // namespace

std::vector<nir::Id> coordinates_to_split(const nir::Function& function) {
    std::vector<nir::Id> sums;
    for (const nir::Instr& instr : function.body) {
        if (nir::info(instr.op).payload != nir::Payload::tex || !instr.src[nir::tex_coord])
            continue;
        const nir::Instr& place = function.def(instr.src[nir::tex_coord]);
        if (place.op == Op::fadd && !place.exact() && place.shape.components == 2)
            sums.push_back(instr.src[nir::tex_coord].id());
    }
    const auto keep_distinct = [](auto& items) {
        std::ranges::sort(items);
        items.erase(std::unique(items.begin(), items.end()), items.end());
    };
    keep_distinct(sums);
    std::vector<std::array<uint64_t, 2>> scalar_sums;
    for (const nir::Id sum : sums) {
        for (const unsigned lane : {0, 1}) {
            const uint64_t a = identity(function, function[sum].src[0][lane]),
                           b = identity(function, function[sum].src[1][lane]);
            if (a != 0 && b != 0)
                scalar_sums.push_back({std::min(a, b), std::max(a, b)});
        }
    }
    keep_distinct(scalar_sums);
    return scalar_sums.size() <= sums.size() ? sums : std::vector<nir::Id>();
}

Value add_lane_by_lane(nir::Builder& b, Value x, Value y) {
    const auto sum = [&](unsigned lane) {
        const Value first = b.channel(x, lane), second = b.channel(y, lane);
        return identity(b.function(), second) == 0  ? first
               : identity(b.function(), first) == 0 ? second
                                                    : b.fadd(first, second);
    };
    return b.vec({sum(0), sum(1)});
}

} // namespace tepui::mali::compiler
