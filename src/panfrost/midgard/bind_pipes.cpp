// Each pipe's two registers are handed out in turn, along the block's present order. That order then stays a
// valid schedule, and the scheduler needs only the dependencies through these registers.
#include "panfrost/midgard/passes.hpp"

#include "util/bits.hpp"

namespace tepui::mali::compiler {
namespace {

class Binder {
public:
    Binder(Program& program, const Model& model)
        : groups_(program), counts_(program), writers_(program.temporaries),
          is_aliased_(model.aliases_textures) {}

    void bind(Block& block) {
        ++block_;
        last_read_ = {};
        unsigned results = 0;
        for (size_t place = 0; place < block.instrs.size(); ++place) {
            Instr instr = block.instrs[place];
            if (!instr.is_alu())
                bind_sources(instr, std::span(block.instrs).subspan(place + 1));
            if (instr.form == Instr::writeout)
                last_read_[0] = last_read_[1] = instrs_.size();
            if (instr.pipe == Pipe::texture && first_of(instr.dest))
                bind_result(instr, (is_aliased_ ? 0 : texture_results) + results++ % 2,
                            std::span(block.instrs).subspan(place + 1));
            else
                add(instr);
        }
        block.instrs = std::exchange(instrs_, {});
    }

private:
    struct Writer {
        uint32_t block = 0, place = 0;
    };

    void add(const Instr& instr) {
        instr.for_each_dest([&](uint32_t cell) { writers_[cell] = {block_, uint32_t(instrs_.size())}; });
        instrs_.push_back(instr);
    }

    void bind_sources(Instr& instr, std::span<Instr> later) {
        const unsigned base = instr.pipe == Pipe::memory || is_aliased_ ? reg::memory : reg::texture;
        size_t* last_read = &last_read_[base - reg::memory];
        unsigned choice = last_read[1] < last_read[0], used = 0;
        const bool is_texture = base == reg::texture;
        if (is_texture && sharers_ != 0) {
            const bool shares = first_of(instr.sources[0]).index() / 4 == base + shared_ &&
                                first_of(instr.sources[0]).kind() == Cell::fixed;
            choice = shared_ ^ 1;
            if (shares) {
                --sharers_;
                last_read[shared_] = instrs_.size();
                return;
            }
        }
        for (Cells& source : std::span(instr.sources).first(2)) {
            if (!first_of(source))
                continue;
            Cells bound;
            for (const unsigned lane : SetBits(lanes_of(source)))
                bound[lane] = Cell::in_register(base + choice, lane);
            if (is_texture && sharers_ == 0 && !first_of(instr.sources[Instr::extras])) {
                share_coordinates(source, bound, later);
                shared_ = choice;
            }
            fill(bound, std::exchange(source, bound), last_read[choice]);
            used |= 1U << choice;
            choice ^= 1;
        }
        for (const unsigned index : SetBits(used))
            last_read[index] = instrs_.size();
    }

    // Later samples at the same place find it still there, and those between them use the other register.
    void share_coordinates(const Cells& place, const Cells& bound, std::span<Instr> later) {
        constexpr size_t reach = 64;
        const auto is_steady = [&](Cell cell) {
            return cell.is_temporary() ? counts_.writes[cell.index()] == 1 : cell.kind() != Cell::fixed;
        };
        if (!std::ranges::all_of(place, is_steady))
            return;
        for (Instr& other : later.first(std::min(later.size(), reach))) {
            if (other.pipe != Pipe::texture)
                continue;
            if (first_of(other.sources[Instr::extras]))
                return;
            if (other.sources[Instr::coordinates] != place)
                continue;
            other.for_each_source([&](uint32_t cell) { --counts_.reads[cell]; });
            other.sources[Instr::coordinates] = bound;
            ++sharers_;
        }
    }

    bool share_a_register(Cell a, Cell b) const {
        return a.kind() == b.kind() && (a.is_temporary() ? groups_.of(a.index()) == groups_.of(b.index())
                                        : a.kind() == Cell::fixed ? a.index() / 4 == b.index() / 4
                                                                  : true);
    }

    void fill(const Cells& bound, Cells source, size_t free_from) {
        for (unsigned lane = 0; lane < 4; ++lane)
            redirect_writer(source[lane], bound, source, free_from);
        while (const Cell first = first_of(source)) {
            unsigned lanes = 0;
            for (unsigned lane = 0; lane < 4; ++lane)
                lanes |= unsigned{share_a_register(first, source[lane])} << lane;
            add(move(bound, keep_lanes(source, lanes)));
            source = keep_lanes(source, ~lanes);
        }
    }

    // An instruction whose whole result only this source reads can write it in place.
    void redirect_writer(Cell cell, const Cells& bound, Cells& source, size_t free_from) {
        if (!cell.is_temporary() || writers_[cell.index()].block != block_ ||
            writers_[cell.index()].place < free_from)
            return;
        Instr& writer = instrs_[writers_[cell.index()].place];
        Cells dest;
        unsigned lanes = 0;
        for (const unsigned lane : SetBits(lanes_of(writer.dest))) {
            const Cell written = writer.dest[lane];
            const size_t to = std::ranges::find(source, written) - source.begin();
            if (to == source.size() || counts_.reads[written.index()] != 1 ||
                counts_.writes[written.index()] != 1 || (writer.keeps_lanes() && to != lane))
                return;
            dest[lane] = bound[to];
            lanes |= 1U << to;
        }
        writer.dest = dest;
        source = keep_lanes(source, ~lanes);
    }

    // The result stays where it lands if all its readers come before that register is needed again.
    void bind_result(Instr sample, unsigned number, std::span<Instr> later) {
        const Cells result = sample.dest;
        for (const unsigned lane : SetBits(lanes_of(result)))
            sample.dest[lane] = Cell::in_register(number, lane);
        add(sample);

        const auto lane_of = [&](Cell cell) -> size_t {
            return cell ? std::ranges::find(result, cell) - result.begin() : result.size();
        };
        int reads_left = 0;
        bool can_stay = true;
        for (const unsigned lane : SetBits(lanes_of(result))) {
            reads_left += counts_.reads[result[lane].index()];
            can_stay &= counts_.writes[result[lane].index()] == 1;
        }
        size_t count = 0;
        for (unsigned samples = 0; can_stay && reads_left > 0 && samples < 2 && count < later.size();
             ++count) {
            const Instr& reader = later[count];
            samples += reader.pipe == Pipe::texture;
            can_stay &= !is_aliased_ || reader.form != Instr::writeout;
            for (const Cells& source : reader.sources) {
                const int reads = std::ranges::count_if(source, [&](Cell cell) { return lane_of(cell) < 4; });
                can_stay &= reads == 0 || reads == std::popcount(lanes_of(source)) || !reader.is_alu();
                reads_left -= reads;
            }
        }
        if (!can_stay || reads_left > 0)
            return add(move(result, sample.dest));
        for (Instr& reader : later.first(count)) {
            for (Cells& source : reader.sources) {
                for (Cell& cell : source)
                    cell = lane_of(cell) < 4 ? sample.dest[lane_of(cell)] : cell;
            }
        }
    }

    const Groups groups_;
    Counts counts_;
    std::vector<Writer> writers_;
    std::vector<Instr> instrs_;
    std::array<size_t, 4> last_read_{}; // of r26 to r29, as places in instrs_
    unsigned shared_ = 0, sharers_ = 0; // r28 or r29, and how many samples are yet to read it as it is
    uint32_t block_ = 0;
    const bool is_aliased_;
};

} // namespace

void bind_pipes(Program& program, const Model& model) {
    Binder binder(program, model);
    for (Block& block : program.blocks)
        binder.bind(block);
}

} // namespace tepui::mali::compiler
