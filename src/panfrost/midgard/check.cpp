// Follows which cell each 16 bits hold through every block. A stage's units are taken to run in any order.
#include "panfrost/midgard/passes.hpp"

#include "util/bits.hpp"

#include <fmt/format.h>

namespace tepui::mali::compiler {
namespace {

class Checker {
public:
    explicit Checker(const Places& places) : places_(places) {}

    void check(const Block& block, std::span<const uint32_t> live_in, std::span<const uint32_t> live_out) {
        held_.fill(nothing);
        for (const uint32_t cell : live_in)
            hold(places_[cell], cell);
        const auto stage_of = [](const Instr& instr) {
            return 2 * instr.bundle + (instr.is_alu() && instr.unit >= vadd);
        };
        const std::span<const Instr> instrs = block.instrs;
        for (size_t first = 0, end = 0; first < instrs.size(); first = end) {
            while (end < instrs.size() && stage_of(instrs[end]) == stage_of(instrs[first]))
                ++end;
            if (first != 0 && instrs[first].bundle != bundle_)
                std::fill(held_.begin() + 8 * reg::pipeline, held_.end(), nothing);
            bundle_ = instrs[first].bundle;
            run_stage(instrs.subspan(first, end - first));
        }
        for (const uint32_t cell : live_out)
            require(has(held_, cell) && places_[cell].number < reg::pipeline, cell, "is lost");
    }

private:
    static constexpr uint32_t nothing = ~0U;

    using Contents = std::array<uint32_t, 8 * (reg::pipeline + 2)>;

    void hold(Place place, uint32_t cell) {
        for (const unsigned part : SetBits(place.parts()))
            held_[8 * place.number + part] = cell;
    }

    bool has(const Contents& contents, uint32_t cell) const {
        bool has_all = true;
        for (const unsigned part : SetBits(places_[cell].parts()))
            has_all &= contents[8 * places_[cell].number + part] == cell;
        return has_all;
    }

    void require(bool holds, uint32_t cell, const char* otherwise) const {
        if (!holds)
            throw Refusal(fmt::format("checker: in bundle {}, cell {} in r{}.{} {}", bundle_, cell,
                                      places_[cell].number, "xyzw"[places_[cell].lane], otherwise));
    }

    void require_one_register(const Cells& cells) const {
        const Cell first = first_of(cells);
        for (const Cell cell : cells) {
            if (cell.is_temporary())
                require(first.is_temporary() &&
                            places_[cell.index()].number == places_[first.index()].number &&
                            places_[cell.index()].half == places_[first.index()].half,
                        cell.index(), "is apart from its vector");
        }
    }

    void write(const Instr& instr) {
        instr.for_each_dest([&](uint32_t cell) { hold(places_[cell], cell); });
        for (const Cell cell : instr.dest) {
            if (cell.is_fixed_work())
                hold({uint8_t(cell.index() / 4), uint8_t(cell.index() % 4)}, nothing);
        }
    }

    void run_stage(std::span<const Instr> stage) {
        for (const Instr& instr : stage) {
            const auto before = held_;
            for (const Instr& other : stage) {
                if (&other != &instr)
                    write(other);
                for (const unsigned lane :
                     SetBits(other.form == Instr::writeout ? other.writeout_lanes() : 0))
                    hold({1, uint8_t(lane)}, nothing);
            }
            instr.for_each_source(
                [&](uint32_t cell) { require(has(before, cell) && has(held_, cell), cell, "isn't there"); });
            require_one_register(instr.dest);
            for (const Cells& source : instr.sources)
                require_one_register(source);
            if (&instr == &stage.back())
                return write(instr);
            held_ = before;
        }
    }

    const Places& places_;
    Contents held_{};
    uint32_t bundle_ = 0;
};

} // namespace

void check_allocation(const Program& program, const Places& places) {
    const Liveness liveness(program);
    Checker checker(places);
    for (uint32_t index = 0; index < program.blocks.size(); ++index)
        checker.check(program.blocks[index], liveness.live_in[index], liveness.live_out[index]);
}

} // namespace tepui::mali::compiler
