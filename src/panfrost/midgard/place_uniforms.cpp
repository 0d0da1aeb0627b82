// A word may lie in any lane, and in several registers, so alignment wastes nothing.
#include "panfrost/midgard/passes.hpp"

#include "util/bits.hpp"

#include <map>

namespace tepui::mali::compiler {
namespace {

// What one source reads of one vector of the Uniforms.
struct Request {
    uint32_t vector;
    unsigned words; // a mask

    bool operator<(const Request& other) const {
        return vector * 16 + words < other.vector * 16 + other.words;
    }
};

template <class Visit>
void for_each_request(const Cells& source, Visit visit) {
    for (unsigned first = 0, seen = 0; first < 4; ++first) {
        if (source[first].kind() != Cell::uniform || seen >> first & 1)
            continue;
        Request request{source[first].index() / 4, 0};
        unsigned lanes = 0;
        for (unsigned lane = first; lane < 4; ++lane) {
            if (source[lane].kind() == Cell::uniform && source[lane].index() / 4 == request.vector) {
                request.words |= 1U << source[lane].index() % 4;
                lanes |= 1U << lane;
            }
        }
        seen |= lanes;
        visit(request, lanes);
    }
}

class Packer {
public:
    explicit Packer(unsigned limit) : limit_(limit) {}

    // In the register that lacks fewest of its words, and then the fullest.
    std::optional<unsigned> place(Request request) {
        std::optional<unsigned> best;
        int best_cost = 64;
        for (unsigned index = 0; index < registers_.size(); ++index) {
            const int added = std::popcount(lacking(index, request));
            const int room = 4 - std::ssize(registers_[index]) - added;
            if (room >= 0 && 8 * added + room < best_cost) {
                best = index;
                best_cost = 8 * added + room;
            }
        }
        if (!best && registers_.size() < limit_) {
            best = registers_.size();
            registers_.emplace_back();
        }
        for (const unsigned word : SetBits(best ? lacking(*best, request) : 0))
            registers_[*best].push_back(4 * request.vector + word);
        return best;
    }

    Cell cell(unsigned index, uint32_t word) const {
        const std::vector<uint16_t>& words = registers_[index];
        return Cell::in_register(reg::last_uniform - index, std::ranges::find(words, word) - words.begin());
    }

    std::vector<uint16_t> words() const {
        std::vector<uint16_t> all;
        for (const std::vector<uint16_t>& words : registers_) {
            all.insert(all.end(), words.begin(), words.end());
            all.resize(align_up(all.size(), 4), words[0]);
        }
        return all;
    }

private:
    unsigned lacking(unsigned index, Request request) const {
        for (const uint16_t word : registers_[index])
            request.words &= word / 4 == request.vector ? ~(1U << word % 4) : 15;
        return request.words;
    }

    unsigned limit_;
    std::vector<std::vector<uint16_t>> registers_;
};

struct Demand {
    float weight = 0;
    std::optional<unsigned> home{};
};

std::map<Request, Demand> weigh_requests(const Program& program) {
    std::map<Request, Demand> demands;
    for (const Block& block : program.blocks) {
        const float weight = 1U << 2 * std::min<unsigned>(block.loop_depth, 4);
        for (const Instr& instr : block.instrs) {
            for (const Cells& source : instr.sources)
                for_each_request(source,
                                 [&](Request request, unsigned) { demands[request].weight += weight; });
        }
    }
    return demands;
}

void remove_unread_steps(Uniforms& uniforms, const std::map<Request, Demand>& demands) {
    std::vector<bool> is_read(uniforms.size() / 4);
    for (const auto& [request, demand] : demands)
        is_read[request.vector] = true;
    for (size_t index = uniforms.steps.size(); index-- > 0;) {
        const Uniforms::Step& step = uniforms.steps[index];
        for (const auto& source : step.sources)
            is_read[source[0] / 4] = is_read[source[0] / 4] || is_read[step.dest / 4];
    }
    std::erase_if(uniforms.steps, [&](const Uniforms::Step& step) { return !is_read[step.dest / 4]; });
}

} // namespace

void place_uniforms(Program& program, Uniforms& uniforms, unsigned registers) {
    std::map<Request, Demand> demands = weigh_requests(program);
    remove_unread_steps(uniforms, demands);
    std::vector<std::pair<const Request, Demand>*> by_worth;
    by_worth.reserve(demands.size());
    for (auto& entry : demands)
        by_worth.push_back(&entry);

    // The widest go first if all then fit, since the others often lie within them.
    Packer packer(registers);
    const auto pack = [&](auto worth) {
        std::ranges::stable_sort(by_worth, std::greater(), worth);
        packer = Packer(registers);
        return std::ranges::count_if(
            by_worth, [&](auto* entry) { return !(entry->second.home = packer.place(entry->first)); });
    };
    if (pack([](const auto* entry) { return std::popcount(entry->first.words); }) != 0)
        pack([](const auto* entry) { return entry->second.weight / std::popcount(entry->first.words); });
    uniforms.pushed = packer.words();

    std::vector<Instr> instrs;
    for (Block& block : program.blocks) {
        instrs.clear();
        for (Instr instr : block.instrs) {
            for (Cells& source : instr.sources) {
                for_each_request(Cells(source), [&](Request request, unsigned lanes) {
                    const std::optional<unsigned> home = demands[request].home;
                    const Cells loaded = home ? Cells() : program.fresh(request.words);
                    if (!home)
                        instrs.push_back(load_uniform(0, 16 * request.vector, loaded));
                    uniforms.is_loaded |= !home;
                    for (const unsigned lane : SetBits(lanes))
                        source[lane] = home ? packer.cell(*home, source[lane].index())
                                            : loaded[source[lane].index() % 4];
                });
            }
            instrs.push_back(instr);
        }
        std::swap(block.instrs, instrs);
    }
}

} // namespace tepui::mali::compiler
