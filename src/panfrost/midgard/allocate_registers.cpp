// Each position has a mask of the lanes that are busy there. A group takes the fullest register that has a
// free lane for each of its cells all along that cell's life; the widest groups choose first.
#include "panfrost/midgard/passes.hpp"

#include "util/bits.hpp"

namespace tepui::mali::compiler {
namespace {

using Lanes = uint64_t; // four for each work register
constexpr Lanes each_register = 0x1111'1111'1111'1111;

// Finds distinct lanes, one from each mask.
bool match(std::span<const uint8_t> allowed, std::span<uint8_t> chosen, unsigned taken = 0) {
    if (allowed.empty())
        return true;
    for (const unsigned lane : SetBits(allowed[0] & ~taken)) {
        chosen[0] = lane;
        if (match(allowed.subspan(1), chosen.subspan(1), taken | 1U << lane))
            return true;
    }
    return false;
}

class Allocator {
public:
    Allocator(const Program& program, const Liveness& liveness)
        : groups_(program), ranges_(live_ranges(program, liveness)), barred_(program.temporaries),
          reserved_(program.blocks.back().ends_at + 1, program.is_blend ? 0x80 : 0),
          places_(program.temporaries) {
        std::vector<Lists::Entry> entries;
        entries.reserve(ranges_.size());
        for (const Range& range : ranges_)
            entries.push_back({range.cell, uint32_t(entries.size())});
        ranges_of_ = {program.temporaries, entries};

        std::vector<bool> is_placed(program.temporaries);
        for (const Block& block : program.blocks) {
            written_at_.fill(block.begins_at);
            for (const Instr& instr : block.instrs) {
                note_fixed_lanes(instr);
                if (instr.form == Instr::writeout)
                    note_writeout(instr, program.clobbered);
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
        std::vector<uint32_t> by_width = in_order_;
        std::ranges::stable_sort(by_width, std::greater(), [&](uint32_t cell) { return groups_.size(cell); });
        for (const std::vector<uint32_t>* order : {&by_width, &in_order_}) {
            busy_ = reserved_;
            if (std::ranges::all_of(*order, [&](uint32_t cell) { return place_group(cell, registers); }))
                return std::move(places_);
        }
        return {};
    }

private:
    void note_fixed_lanes(const Instr& instr) {
        for (unsigned lane = 0; lane < 4 && instr.keeps_lanes(); ++lane) {
            if (instr.dest[lane].is_temporary())
                barred_[instr.dest[lane].index()] = ~(each_register << lane);
        }
        const auto reserve = [&](Cell cell, uint32_t until) {
            for (uint32_t position = written_at_[cell.index()]; position <= until; ++position)
                reserved_[position] |= 1U << cell.index();
        };
        for (const Cells& source : instr.sources) {
            for (const Cell cell : source) {
                if (cell.is_fixed_work())
                    reserve(cell, instr.reads_at);
            }
        }
        for (const Cell cell : instr.dest) {
            if (cell.is_fixed_work()) {
                written_at_[cell.index()] = instr.writes_at;
                reserve(cell, std::max(instr.reads_at, instr.writes_at));
            }
        }
    }

    // Its bundle puts the depth, the target and its own address in r1.
    void note_writeout(const Instr& instr, unsigned clobbered) {
        const uint32_t last = std::max(instr.reads_at, instr.writes_at);
        for (uint32_t position = last - 3; position <= last; ++position)
            reserved_[position] |= (instr.writeout_lanes() & (position >= last - 1 ? 15 : 4)) << 4;
        for (const unsigned lane : SetBits(lanes_of(instr.sources[Instr::second_color])))
            reserved_[last] |= 0x100U << lane;
        if (const std::optional<uint32_t> earlier = std::exchange(last_writeout_, last))
            reserved_[*earlier] |= low_bits(4 * clobbered);
    }

    // For a first stage's result that only the second stage reads.
    bool use_pipeline_register(const Instr& writer) {
        const uint32_t first = first_of(writer.dest).index();
        const uint32_t bundle_end = writer.writes_at + (writer.reads_at > writer.writes_at ? 3 : 2);
        bool is_brief = writer.is_alu() && writer.unit < vadd &&
                        int(groups_.size(first)) == std::popcount(lanes_of(writer.dest));
        writer.for_each_dest([&](uint32_t cell) {
            is_brief &= ranges_of_[cell].size() == 1 && ranges_[ranges_of_[cell][0]].to <= bundle_end;
        });
        unsigned lane = 0;
        writer.for_each_dest(
            [&](uint32_t cell) { places_[cell] = 4 * (reg::pipeline + writer.unit) + lane++; });
        return is_brief;
    }

    template <class Visit>
    void along_life(uint32_t cell, Visit visit) {
        for (const uint32_t index : ranges_of_[cell])
            std::for_each(&busy_[ranges_[index].from], &busy_[ranges_[index].to] + 1, visit);
    }

    bool place_group(uint32_t first, unsigned registers) {
        std::array<uint32_t, 4> cells;
        std::array<Lanes, 4> blocked;
        const unsigned count = groups_.size(first);
        for (unsigned index = 0, cell = first; index < count; ++index, cell = groups_.next(cell)) {
            cells[index] = cell;
            Lanes lanes = barred_[cell];
            along_life(cell, [&](Lanes busy) { lanes |= busy; });
            blocked[index] = lanes;
        }
        std::array<uint8_t, 4> best, allowed, chosen;
        unsigned least_room = ~0U;
        for (unsigned number = 0; number < registers && least_room > count * count; ++number) {
            unsigned room = 0;
            for (unsigned index = 0; index < count; ++index)
                room += std::popcount(allowed[index] = ~blocked[index] >> 4 * number & 15);
            if (room >= least_room || !match(std::span(allowed).first(count), chosen))
                continue;
            least_room = room;
            for (unsigned index = 0; index < count; ++index)
                best[index] = 4 * number + chosen[index];
        }
        if (least_room == ~0U)
            return false;
        for (unsigned index = 0; index < count; ++index) {
            places_[cells[index]] = best[index];
            along_life(cells[index], [lane = Lanes{1} << best[index]](Lanes& busy) { busy |= lane; });
        }
        return true;
    }

    const Groups groups_;
    const std::vector<Range> ranges_;
    Lists ranges_of_;
    std::vector<Lanes> barred_;          // by cell
    std::vector<Lanes> reserved_, busy_; // by position
    std::vector<uint32_t> in_order_;     // a cell of each group that needs a work register
    Places places_;
    std::array<uint32_t, fixed_work_cells> written_at_{};
    std::optional<uint32_t> last_writeout_; // a position
};

} // namespace

std::optional<Places> allocate_registers(const Program& program, const Liveness& liveness,
                                         unsigned registers) {
    return Allocator(program, liveness).run(registers);
}

} // namespace tepui::mali::compiler
