// Each position has a mask of the lanes that are busy there. A group takes the fullest register that has a
// free lane for each of its cells all along that cell's life; the widest groups choose first. With
// halves, the mask's upper 32 bits are for the lanes' upper halves, and half a register serves as a whole
// one.
#include "panfrost/midgard/passes.hpp"

#include "util/bits.hpp"

namespace tepui::mali::compiler {
namespace {

using AllLanes = uint64_t; // four for each work register
constexpr AllLanes each_register = 0x1111'1111'1111'1111;

// Finds distinct lanes, one from each of the first `count` masks.
template <unsigned index = 0>
bool match(const std::array<uint8_t, 4>& allowed, unsigned count, std::array<uint8_t, 4>& chosen,
           unsigned taken = 0) {
    if constexpr (index < 4) {
        if (index == count)
            return true;
        for (const unsigned lane : EachLane(allowed[index] & ~taken)) {
            chosen[index] = lane;
            if (match<index + 1>(allowed, count, chosen, taken | 1U << lane))
                return true;
        }
    }
    return index == 4;
}

// The same mask, in the order of its halves in the registers.
AllLanes interleaved(AllLanes planes) {
    const auto spread = [](AllLanes bits) {
        for (unsigned step = 16; step > 0; step /= 2)
            bits = (bits | bits << step) & ~AllLanes{0} / ((AllLanes{1} << step) + 1);
        return bits;
    };
    return spread(uint32_t(planes)) | spread(planes >> 32) << 1;
}

class Allocator {
public:
    Allocator(const Program& program, const Groups& groups, const Liveness& liveness, const Halves& halves)
        : groups_(groups), halves_(halves), ranges_(live_ranges(program, liveness)),
          first_range_(program.temporaries, none), next_range_(ranges_.size()), barred_(program.temporaries),
          reserved_(program.blocks.back().ends_at + 1, program.is_blend ? 0x80 : 0),
          places_(program.temporaries) {
        for (uint32_t index = 0; index < ranges_.size(); ++index)
            next_range_[index] = std::exchange(first_range_[ranges_[index].cell], index);
        in_order_.reserve(ranges_.size());
        std::vector<uint8_t> is_placed(program.temporaries);
        for (const Block& block : program.blocks) {
            written_at_.fill(block.begins_at);
            for (const Instr& instr : block.instrs) {
                note_fixed_lanes(instr);
                if (instr.form == Instr::writeout)
                    note_writeout({block.instrs.data(), &instr + 1}, program.clobbered);
                const Cell result = first_of(instr.dest);
                if (!result.is_temporary() || is_placed[groups_.of(result.index())])
                    continue;
                is_placed[groups_.of(result.index())] = true;
                if (!use_pipeline_register(instr))
                    in_order_.push_back(result.index());
            }
        }
    }

    std::optional<Places> run(unsigned registers) {
        std::vector<uint32_t> by_width(in_order_.size());
        std::array<uint32_t, 5> places{}; // where each width starts, the greatest first
        for (const uint32_t cell : in_order_) {
            for (unsigned narrower = width(cell); narrower-- > 1;)
                ++places[narrower];
        }
        for (const uint32_t cell : in_order_)
            by_width[places[width(cell)]++] = cell;
        for (const std::vector<uint32_t>* order : {&by_width, &in_order_}) {
            busy_ = reserved_;
            for (AllLanes& lanes : halves_.empty() ? std::span<AllLanes>() : busy_)
                lanes = whole(lanes);
            if (std::ranges::all_of(*order, [&](uint32_t cell) { return place_group(cell, registers); }))
                return std::move(places_);
        }
        return {};
    }

private:
    static constexpr uint32_t none = ~0U;

    bool is_half(uint32_t cell) const { return !halves_.empty() && halves_[cell] != 0; }
    unsigned width(uint32_t cell) const { return (groups_.size(cell) + is_half(cell)) >> is_half(cell); }
    // Both halves of each lane that has either.
    AllLanes whole(AllLanes lanes) const { return halves_.empty() ? lanes : lanes | std::rotl(lanes, 32); }

    void note_fixed_lanes(const Instr& instr) {
        for (unsigned lane = 0; lane < 4 && instr.keeps_lanes(); ++lane) {
            if (instr.dest[lane].is_temporary())
                barred_[instr.dest[lane].index()] |= ~(each_register << lane);
        }
        const auto reserve = [&](Cell cell, uint32_t until) {
            for (uint32_t position = written_at_[cell.index()]; position <= until; ++position)
                reserved_[position] |= 1U << cell.index();
        };
        for (const Cells& source : std::span(instr.sources).first(instr.source_count())) {
            for (const Cell cell :
                 first_of(source).is_fixed_work() ? std::span<const Cell>(source) : std::span<const Cell>()) {
                if (cell)
                    reserve(cell, instr.reads_at);
            }
        }
        if (!first_of(instr.dest).is_fixed_work())
            return;
        for (const Cell cell : instr.dest) {
            if (cell) {
                written_at_[cell.index()] = instr.writes_at;
                reserve(cell, std::max(instr.reads_at, instr.writes_at));
            }
        }
    }

    // Its bundle puts the depth, the target and its own address in r1. Whatever else it wrote to r1.z would
    // be taken for the target.
    void note_writeout(std::span<const Instr> so_far, unsigned clobbered) {
        const Instr& instr = so_far.back();
        for (auto other = so_far.rbegin(); other != so_far.rend() && other->bundle == instr.bundle; ++other)
            other->for_each_dest([&](uint32_t cell) { barred_[cell] |= 0x40; });
        const uint32_t last = std::max(instr.reads_at, instr.writes_at);
        for (uint32_t position = last - 3; position <= last; ++position)
            reserved_[position] |= (instr.writeout_lanes() & (position >= last - 1 ? 15 : 4)) << 4;
        for (const unsigned lane : EachLane(lanes_of(instr.sources[Instr::second_color])))
            reserved_[last] |= 0x100U << lane;
        if (const std::optional<uint32_t> earlier = std::exchange(last_writeout_, last))
            reserved_[*earlier] |= low_bits(4 * clobbered);
    }

    // For a first stage's result that only the second stage reads.
    bool use_pipeline_register(const Instr& writer) {
        const uint32_t first = first_of(writer.dest).index();
        const uint32_t bundle_end = writer.writes_at + (writer.reads_at > writer.writes_at ? 3 : 2);
        bool is_brief =
            writer.is_alu() && writer.unit < vadd && groups_.size(first) == lane_count(lanes_of(writer.dest));
        if (!is_brief)
            return false;
        writer.for_each_dest([&](uint32_t cell) {
            is_brief &=
                next_range_[first_range_[cell]] == none && ranges_[first_range_[cell]].to <= bundle_end;
        });
        uint8_t lane = 0;
        writer.for_each_dest([&](uint32_t cell) {
            places_[cell] = {uint8_t(reg::pipeline + writer.unit), lane++};
        });
        return is_brief;
    }

    template <class Visit>
    void along_life(uint32_t cell, Visit visit) {
        for (uint32_t index = first_range_[cell]; index != none; index = next_range_[index])
            std::for_each(&busy_[ranges_[index].from], &busy_[ranges_[index].to] + 1, visit);
    }

    // A vector's cells mostly have one life, which then is walked once.
    bool live_together(uint32_t a, uint32_t b) const {
        const uint32_t first = first_range_[a], second = first_range_[b];
        return first != none && second != none && (next_range_[first] & next_range_[second]) == none &&
               ranges_[first].from == ranges_[second].from && ranges_[first].to == ranges_[second].to;
    }

    bool place_group(uint32_t first, unsigned registers) {
        std::array<uint32_t, 4> cells;
        std::array<AllLanes, 4> open;
        AllLanes busy = 0, somewhere = 0;
        unsigned count = 0, repeats = 0;
        const bool is_narrow = is_half(first);
        for (uint32_t cell = first; count == 0 || cell != first; cell = groups_.next(cell), ++count) {
            cells[count] = cell;
            if (count != 0 && live_together(cell, cells[count - 1])) {
                repeats |= 1U << count;
            } else {
                busy = 0;
                along_life(cell, [&](AllLanes lanes) { busy |= lanes; });
            }
            open[count] =
                is_narrow ? ~interleaved(busy | whole(barred_[cell])) : ~whole(busy | barred_[cell]);
            somewhere |= open[count];
        }
        std::array<uint8_t, 4> best, allowed{}, chosen{};
        unsigned least_room = ~0U;
        for (unsigned number = 0; number < registers << is_narrow && least_room > count * count; ++number) {
            if (lane_count(somewhere >> 4 * number & 15) < count)
                continue;
            unsigned room = 0;
            for (unsigned index = 0; index < count; ++index)
                room += lane_count(allowed[index] = open[index] >> 4 * number & 15);
            if (room >= least_room || !match(allowed, count, chosen))
                continue;
            least_room = room;
            for (unsigned index = 0; index < 4; ++index)
                best[index] = 4 * number + chosen[index];
        }
        if (least_room == ~0U)
            return false;
        AllLanes taken = 0;
        for (unsigned index = count; index-- > 0;) {
            const uint8_t place = best[index], lane = place % 4;
            taken |= is_narrow ? AllLanes{1} << (place / 2 + place % 2 * 32) : whole(AllLanes{1} << place);
            places_[cells[index]] = is_narrow ? Place{uint8_t(place / 8), lane, Shrink(place / 4 % 2)}
                                              : Place{uint8_t(place / 4), lane};
            if (!(repeats >> index & 1))
                along_life(cells[index], [lanes = std::exchange(taken, 0)](AllLanes& all) { all |= lanes; });
        }
        return true;
    }

    const Groups& groups_;
    const Halves& halves_;
    const std::vector<Range> ranges_;
    std::vector<uint32_t> first_range_, next_range_; // a chain for each cell
    std::vector<AllLanes> barred_;                   // by cell
    std::vector<AllLanes> reserved_, busy_;          // by position
    std::vector<uint32_t> in_order_;                 // a cell of each group that needs a work register
    Places places_;
    std::array<uint32_t, fixed_work_cells> written_at_{};
    std::optional<uint32_t> last_writeout_; // a position
};

} // namespace

std::optional<Places> allocate_registers(const Program& program, const Groups& groups,
                                         const Liveness& liveness, const Halves& halves, unsigned registers) {
    return Allocator(program, groups, liveness, halves).run(registers);
}

} // namespace tepui::mali::compiler
