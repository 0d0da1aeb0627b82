// A word may lie in any lane, and in several registers, so alignment wastes nothing.
#include "panfrost/midgard/passes.hpp"

#include "util/bits.hpp"

namespace tepui::mali::compiler {
namespace {

// What one source reads of one vector of the Uniforms.
struct Request {
    uint32_t vector;
    unsigned words; // a mask
};

template <class Visit>
void for_each_request(const Cells& source, Visit visit) {
    const auto is_uniform = [&](unsigned lane) {
        return unsigned{source[lane].kind() == Cell::uniform} << lane;
    };
    for (unsigned left = is_uniform(0) | is_uniform(1) | is_uniform(2) | is_uniform(3); left != 0;) {
        const unsigned first = *EachLane(left);
        Request request{source[first].index() / 4, 0};
        unsigned lanes = 0;
        for (const unsigned lane : EachLane(left)) {
            if (source[lane].index() / 4 == request.vector) {
                request.words |= 1U << source[lane].index() % 4;
                lanes |= 1U << lane;
            }
        }
        left &= ~lanes;
        visit(request, lanes);
    }
}

class Packer {
public:
    explicit Packer(unsigned limit) : limit_(limit) {}

    // In the register that lacks fewest of its words, and then the fullest.
    std::optional<uint8_t> place(Request request) {
        std::optional<uint8_t> best;
        int best_cost = 64;
        for (unsigned index = 0; index < count_; ++index) {
            const int added = lane_count(lacking(index, request));
            const int room = 4 - registers_[index].count - added;
            if (room >= 0 && 8 * added + room < best_cost) {
                best = index;
                best_cost = 8 * added + room;
            }
        }
        if (!best && count_ < limit_)
            best = count_++;
        for (const unsigned word : EachLane(best ? lacking(*best, request) : 0))
            registers_[*best].words[registers_[*best].count++] = 4 * request.vector + word;
        return best;
    }

    Cell cell(unsigned index, uint32_t word) const {
        unsigned lane = 0;
        while (registers_[index].words[lane] != word)
            ++lane;
        return Cell::in_register(reg::last_uniform - index, lane);
    }

    std::vector<uint16_t> words() const {
        std::vector<uint16_t> all(4 * count_);
        for (size_t place = 0; place < all.size(); ++place) {
            const Register& held = registers_[place / 4];
            all[place] = held.words[place % 4 < held.count ? place % 4 : 0];
        }
        return all;
    }

private:
    struct Register {
        std::array<uint16_t, 4> words{};
        uint16_t count = 0;
    };

    unsigned lacking(unsigned index, Request request) const {
        for (const uint16_t word : std::span(registers_[index].words).first(registers_[index].count))
            request.words &= word / 4 == request.vector ? ~(1U << word % 4) : 15;
        return request.words;
    }

    unsigned limit_, count_ = 0;
    std::array<Register, 16> registers_{};
};

struct Demand {
    Request request;
    uint32_t next = 0; // of the same vector, counted from 1
    float weight = 0;
    std::optional<uint8_t> home{};
};

class Demands {
public:
    Demands(const Program& program, const Uniforms& uniforms) : last_(uniforms.size() / 4) {
        all.reserve(32);
        for (const Block& block : program.blocks) {
            const float weight = 1U << 2 * std::min<unsigned>(block.loop_depth, 4);
            for (const Instr& instr : block.instrs) {
                for (const Cells& source : std::span(instr.sources).first(instr.source_count()))
                    for_each_request(source,
                                     [&](Request request, unsigned) { find(request).weight += weight; });
            }
        }
    }

    Demand& find(Request request) {
        uint32_t& last = last_[request.vector];
        for (uint32_t next = last; next != 0; next = all[next - 1].next) {
            if (all[next - 1].request.words == request.words)
                return all[next - 1];
        }
        return all.emplace_back(request, std::exchange(last, all.size() + 1));
    }

    std::vector<Demand> all;

private:
    std::vector<uint32_t> last_; // by vector
};

void remove_unread_steps(Uniforms& uniforms, const Demands& demands) {
    std::vector<bool> is_read(uniforms.size() / 4);
    for (const Demand& demand : demands.all)
        is_read[demand.request.vector] = true;
    for (size_t index = uniforms.steps.size(); index-- > 0;) {
        const Uniforms::Step& step = uniforms.steps[index];
        for (const auto& source : step.sources)
            is_read[source[0] / 4] = is_read[source[0] / 4] || is_read[step.dest / 4];
    }
    std::erase_if(uniforms.steps, [&](const Uniforms::Step& step) { return !is_read[step.dest / 4]; });
}

} // namespace

void place_uniforms(Program& program, Uniforms& uniforms, unsigned registers) {
    Demands demands(program, uniforms);
    remove_unread_steps(uniforms, demands);
    std::vector<std::pair<uint64_t, Demand*>> by_worth(demands.all.size());

    // The widest go first if all then fit, since the others often lie within them.
    Packer packer(registers);
    const auto pack = [&](bool by_weight) {
        std::ranges::transform(demands.all, by_worth.begin(), [&](Demand& demand) {
            const auto [vector, words] = demand.request;
            const uint32_t worth = by_weight ? std::bit_cast<uint32_t>(demand.weight / lane_count(words)) : 0;
            return std::pair(uint64_t{~worth} << 32 | (4 - lane_count(words)) << 24 | vector << 4 | words,
                             &demand);
        });
        std::ranges::sort(by_worth);
        packer = Packer(registers);
        return std::ranges::count_if(by_worth, [&](auto entry) {
                   return !(entry.second->home = packer.place(entry.second->request));
               }) == 0;
    };
    const bool all_fit = pack(false) || pack(true);
    uniforms.pushed = packer.words();
    uniforms.is_loaded |= !all_fit;

    std::vector<Instr> instrs;
    for (Block& block : program.blocks) {
        for (Instr& instr : block.instrs) {
            for (Cells& source : std::span(instr.sources).first(instr.source_count())) {
                for_each_request(Cells(source), [&](Request request, unsigned lanes) {
                    const std::optional<uint8_t> home = demands.find(request).home;
                    const Cells loaded = home ? Cells() : program.fresh(request.words);
                    if (!home)
                        instrs.push_back(load_uniform(0, 16 * request.vector, loaded));
                    for (const unsigned lane : EachLane(lanes))
                        source[lane] = home ? packer.cell(*home, source[lane].index())
                                            : loaded[source[lane].index() % 4];
                });
            }
            if (!all_fit)
                instrs.push_back(instr);
        }
        if (!all_fit)
            block.instrs = std::exchange(instrs, {});
    }
}

} // namespace tepui::mali::compiler
