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
    std::array<std::pair<uint64_t, uint64_t>, 32> recent{}; // of the distinct sums of scalars
    size_t distinct = 0;
    for (const nir::Instr& instr : function.body) {
        if (nir::info(instr.op).payload != nir::Payload::tex || !instr.src[nir::tex_coord])
            continue;
        const nir::Id id = instr.src[nir::tex_coord].id();
        const nir::Instr& place = function[id];
        if (place.op != Op::fadd || place.exact() || place.shape.components != 2 ||
            (!sums.empty() && sums.back() == id))
            continue;
        sums.push_back(id);
        for (unsigned lane = 0; lane < 2; ++lane) {
            const std::pair terms(identity(function, place.src[0][lane]),
                                  identity(function, place.src[1][lane]));
            if (terms.first != 0 && terms.second != 0 && std::ranges::find(recent, terms) == recent.end())
                recent[distinct++ % recent.size()] = terms;
        }
    }
    if (distinct > sums.size())
        sums.clear();
    return sums;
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
