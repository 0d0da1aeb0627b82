// The other pipes read and write only their own registers, and a writeout's bundle must write all of r0. So
// each such operand gets cells of its own, and the instructions that fill it come just before its user. One
// whose whole result goes there writes it in place; other cells are moved. Each sample's result is moved too.
#include "panfrost/midgard/passes.hpp"

#include "util/bits.hpp"

namespace tepui::mali::compiler {
namespace {

// Those that fill an operand in place all wait for the last of them, and so do their sources.
constexpr unsigned most_waiting_cells = 8;
constexpr size_t sharing_reach = 8; // in samples

bool is_sample(const Instr& instr) {
    return instr.pipe == Pipe::texture && first_of(instr.dest);
}

class Router {
public:
    Router(const Program& source, const Groups& groups, const Model& model, bool in_place, Program& routed)
        : groups_(groups), counts_(source), writers_(source.temporaries), routed_(routed),
          may_share_(!model.aliases_textures), in_place_(in_place) {}

    void route(const Block& from, Block& to) {
        ++block_;
        last_effect_ = 0;
        instrs_.reserve(from.instrs.size() + from.instrs.size() / 2);
        choose_shared_place(from);
        for (uint32_t origin = 0; origin < from.instrs.size(); ++origin) {
            const Instr& instr = from.instrs[origin];
            if (instr.form == Instr::writeout)
                add_writeout(instr, origin);
            else if (instr.is_alu())
                add(instr, origin);
            else
                add_access(instr, origin);
        }
        to.instrs = std::exchange(instrs_, {});
        to.drop_blanks();
    }

private:
    struct Writer {
        uint32_t block = 0, place = 0;
    };

    void add(const Instr& instr, uint32_t origin) {
        instr.for_each_dest([&](uint32_t cell) { writers_[cell] = {block_, uint32_t(instrs_.size())}; });
        if (instr.order == Order::writes)
            last_effect_ = instrs_.size();
        instrs_.emplace_back(instr).origin = origin;
    }

    Cells new_operand(unsigned lanes) {
        Cells cells;
        for (const unsigned lane : EachLane(lanes))
            cells[lane] = {Cell::piped, uint32_t(4 * routed_.fills.size() + lane)};
        routed_.fills.push_back(0);
        return cells;
    }

    // The place that is sampled most often stays in one register, if the other is enough for the rest.
    void choose_shared_place(const Block& block) {
        sharers_ = 1;
        shared_place_ = shared_operand_ = {};
        places_.clear();
        for (const Instr& instr : block.instrs) {
            if (!is_sample(instr))
                continue;
            if (!may_share_ || first_of(instr.sources[Instr::extras]))
                return;
            places_.push_back(instr.sources[Instr::coordinates]);
        }
        const auto is_steady = [&](Cell cell) {
            return cell.is_temporary() ? counts_.writes[cell.index()] == 1 : !cell.is_fixed_work();
        };
        for (auto place = places_.begin(); place != places_.end(); ++place) {
            const unsigned count =
                std::count(place, place + std::min<size_t>(places_.end() - place, sharing_reach), *place);
            if (count > sharers_ && std::ranges::all_of(*place, is_steady)) {
                sharers_ = count;
                shared_place_ = *place;
            }
        }
        sharers_ = std::ranges::count(places_, shared_place_);
    }

    void add_access(Instr access, uint32_t origin) {
        const bool shares = is_sample(access) && access.sources[Instr::coordinates] == shared_place_;
        waiting_count_ = 0;
        for (Cells& source : std::span(access.sources).first(2)) {
            if (!first_of(source))
                continue;
            if (shares && first_of(shared_operand_)) {
                source = shared_operand_;
                continue;
            }
            const Cells operand = new_operand(lanes_of(source));
            fills_.clear();
            Cells left = std::exchange(source, operand);
            take_writers(operand, left, shares ? sharers_ : 1, [](const Instr&) { return true; });
            make_moves(operand, left);
            routed_.fills.back() = fills_.size();
            shared_operand_ = shares ? operand : shared_operand_;
            add_fills(!shares);
        }
        if (!is_sample(access))
            return add(access, origin);
        const Cells result = std::exchange(access.dest, new_operand(lanes_of(access.dest)));
        access.joins_next = true;
        add(access, origin);
        add(move(result, access.dest), Instr::added);
    }

    // Its fills get their units here, since they can only be in its bundle.
    void add_writeout(Instr writeout, uint32_t origin) {
        const bool is_whole = bool(first_of(writeout.sources[Instr::whole_color]));
        Cells left = std::exchange(writeout.sources[is_whole ? Instr::whole_color : Instr::color], {});
        unsigned free = (is_whole ? second_stage : first_stage | second_stage) & ~writeout.writeout_units();
        const auto choose_unit = [&](Instr& fill) {
            for (const Unit unit : {lut, vadd, sadd, vmul}) {
                if (free & fill.units() & 1U << unit) {
                    free &= ~(1U << (fill.unit = unit));
                    return true;
                }
            }
            return false;
        };
        ConstantPool pool;
        for (const Cell cell : left) {
            if (cell.kind() == Cell::constant)
                pool.add(routed_.constants[cell.index()]);
        }
        fills_.clear();
        waiting_count_ = 0;
        if (!first_of(writeout.sources[Instr::depth]) && !first_of(writeout.sources[Instr::second_color]))
            take_writers(whole_register(0), left, 1, [&](Instr& fill) {
                ConstantPool more = pool;
                if (!fill.is_alu() || fill.form != Instr::plain || !more.add(fill, routed_.constants) ||
                    (is_whole && lanes_of(fill.dest) != 15) || !choose_unit(fill))
                    return false;
                pool = more;
                return true;
            });
        const size_t first_move = fills_.size();
        make_moves(whole_register(0), left);
        // What is known ahead can be moved in the first stage at no cost.
        for (const bool is_computed : {true, false}) {
            for (Instr& fill : std::span(fills_).subspan(first_move)) {
                if (first_of(fill.sources[1]).is_temporary() == is_computed && !choose_unit(fill))
                    throw Refusal("a colour can't be gathered");
            }
        }
        add_fills(true);
        writeout.sources[Instr::color] = whole_register(0);
        add(writeout, origin);
    }

    void add_fills(bool joins_next) {
        for (Instr& fill : fills_) {
            fill.joins_next = joins_next;
            instrs_.push_back(fill);
        }
    }

    // Moves the writers that only this operand reads to fills_, and takes their cells out of `left`.
    template <class Accept>
    void take_writers(const Cells& operand, Cells& left, unsigned readers, Accept accept) {
        for (unsigned lane = 0; lane < 4 && in_place_; ++lane) {
            if (!left[lane].is_temporary() || writers_[left[lane].index()].block != block_)
                continue;
            const uint32_t place = writers_[left[lane].index()].place;
            Instr fill = instrs_[place];
            const unsigned lanes = redirect(fill, operand, left, readers);
            if (lanes == 0 || !can_wait(place) || !accept(fill))
                continue;
            // Only cubemap has fills of its own, and they come along.
            uint32_t first = place;
            while (first > 0 && instrs_[first - 1].joins_next)
                --first;
            for (uint32_t index = first; index < place; ++index)
                instrs_.push_back(std::exchange(instrs_[index], {}));
            instrs_[place] = {};
            fills_.insert(first < place ? fills_.begin() : fills_.end(), fill);
            left = keep_lanes(left, ~lanes);
        }
    }

    // Returns the lanes of the operand that it then writes; none if it can't.
    unsigned redirect(Instr& writer, const Cells& operand, const Cells& wanted, unsigned readers) const {
        const Cells written = std::exchange(writer.dest, {});
        const std::array<Cells, 4> sources = writer.sources;
        const bool can_repeat =
            writer.is_lane_for_lane() && writer.form == Instr::plain && !is_table(writer.op);
        unsigned lanes = 0;
        if (can_repeat)
            writer.sources = {};
        for (const unsigned from : EachLane(lanes_of(written))) {
            if (!written[from].is_temporary())
                return 0;
            unsigned count = 0;
            for (unsigned to = 0; to < 4; ++to) {
                if (wanted[to] != written[from])
                    continue;
                if ((count++ != 0 && !can_repeat) || (writer.keeps_lanes() && to != from))
                    return 0;
                lanes |= 1U << to;
                writer.dest[can_repeat ? to : from] = operand[to];
                for (unsigned index = 0; index < 2 && can_repeat; ++index)
                    writer.sources[index][to] = sources[index][from];
            }
            if (count == 0 || counts_.reads[written[from].index()] != count * readers ||
                counts_.writes[written[from].index()] != 1)
                return 0;
        }
        return lanes;
    }

    // Whether it gives the same if it runs here, and without keeping too much live.
    bool can_wait(uint32_t place) {
        const Instr& writer = instrs_[place];
        if (writer.is_alu() ? writer.origin == Instr::added || writer.order != Order::free
                            : !writer.is_repeatable() && !writer.keeps_lanes())
            return false;
        const unsigned before = waiting_count_;
        bool is_steady = true;
        for (uint32_t index = place; index == place || instrs_[index].joins_next; --index) {
            for (const Cells& source : instrs_[index].sources) {
                for (const Cell cell : source) {
                    if (cell.is_fixed_work())
                        is_steady &= last_effect_ <= index;
                    else if (cell.is_temporary())
                        is_steady &= note_waiting(cell) && (writers_[cell.index()].block != block_ ||
                                                            writers_[cell.index()].place < index);
                }
            }
            if (index == 0)
                break;
        }
        waiting_count_ = is_steady ? waiting_count_ : before;
        return is_steady;
    }

    bool note_waiting(Cell cell) {
        if (std::count(waiting_.begin(), waiting_.begin() + waiting_count_, cell) != 0)
            return true;
        if (waiting_count_ == waiting_.size())
            return false;
        waiting_[waiting_count_++] = cell;
        return true;
    }

    bool share_a_register(Cell a, Cell b) const {
        return a.kind() == b.kind() && (a.is_temporary() ? groups_.of(a.index()) == groups_.of(b.index())
                                        : a.kind() == Cell::fixed ? a.index() / 4 == b.index() / 4
                                                                  : true);
    }

    void make_moves(const Cells& operand, Cells left) {
        while (const Cell first = first_of(left)) {
            unsigned lanes = 0;
            for (unsigned lane = 0; lane < 4; ++lane)
                lanes |= unsigned{share_a_register(first, left[lane])} << lane;
            fills_.push_back(move(operand, keep_lanes(left, lanes)));
            left = keep_lanes(left, ~lanes);
        }
    }

    const Groups& groups_;
    const Counts counts_;
    std::vector<Writer> writers_;
    Program& routed_;
    const bool may_share_, in_place_;

    uint32_t block_ = 0, last_effect_ = 0;
    std::vector<Instr> instrs_, fills_;
    std::array<Cell, most_waiting_cells> waiting_{};
    unsigned waiting_count_ = 0;
    std::vector<Cells> places_;
    Cells shared_place_{}, shared_operand_{};
    unsigned sharers_ = 1;
};

} // namespace

Program route_operands(const Program& program, const Groups& groups, const Model& model, bool in_place) {
    Program routed = program.without_code();
    routed.fills.reserve(32);
    Router router(program, groups, model, in_place, routed);
    for (size_t index = 0; index < program.blocks.size(); ++index)
        router.route(program.blocks[index], routed.blocks[index]);
    return routed;
}

} // namespace tepui::mali::compiler
