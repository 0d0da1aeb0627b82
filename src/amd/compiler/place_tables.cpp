// Gives a register to each word of a table that the code reads. The smallest tables go in user SGPRs. The
// rest is loaded a *stretch* at a time: as much code as can have its words in SGPRs at once, all of it
// dominated by its start, where the loads are merged. Most shaders are one stretch.
#include "amd/compiler/passes.hpp"

#include "util/bits.hpp"

#include <ranges>

namespace tepui::amd::compiler {
namespace {

constexpr unsigned working_sgprs = 20; // left for masks and scalar arithmetic

constexpr unsigned source_of(uint32_t word) {
    return word >> 24;
}
constexpr uint32_t index_of(uint32_t word) {
    return word & 0xffffff;
}

// Four words at an aligned place.
struct Quad {
    uint32_t first = 0; // as Value::bits
    uint8_t used = 0;
    bool joined = false; // to the next, in an image descriptor
    std::array<TempId, 4> temps{};

    unsigned source() const { return source_of(first); }
    bool operator<(const Quad& other) const { return first < other.first; }
};

// In order.
class Quads : public std::vector<Quad> {
public:
    Quad* find(uint32_t word) {
        const auto at = std::lower_bound(begin(), end(), Quad{word & ~3U});
        return at != end() && at->first == (word & ~3U) ? &*at : nullptr;
    }
    Quad& add(uint32_t word) {
        auto at = std::lower_bound(begin(), end(), Quad{word & ~3U});
        if (at == end() || at->first != (word & ~3U))
            at = insert(at, {word & ~3U});
        at->used |= 1 << word % 4;
        return *at;
    }
    std::span<Quad> of(unsigned source) {
        return {std::lower_bound(begin(), end(), Quad{source << 24}),
                std::lower_bound(begin(), end(), Quad{source << 24 | handle_word})};
    }
};

uint32_t buffer_descriptor(unsigned source) {
    return Value::word(Table::uniform_buffers, (source - first_buffer_source) * buffer_slot_words).bits;
}

// The word, and those that loading it takes.
void add_word(Quads& quads, Value word) {
    quads.add(word.bits).joined |= word.run > 4;
    if (source_of(word.bits) >= first_buffer_source)
        quads.add(buffer_descriptor(source_of(word.bits))).used = 15;
}

// Chooses what the user SGPRs hold, and defines the wave's first registers.
class UserSgprs {
public:
    explicit UserSgprs(Program& program)
        : program_(program),
          capacity_(std::min(program.stage == nir::Stage::compute ? 16U : 32U, program.limits[scalar] / 2)) {}

    Quads words; // that are in user SGPRs, handles included

    void run(Quads& wanted) {
        if (program_.stage == nir::Stage::vertex)
            bind(Value::word(draw_source, 0).bits, take(2), 2);
        unsigned demand = std::popcount(taken_);
        for (unsigned table = 0; table < table_count; ++table) {
            const bool is_indexed = wanted.find(Value::word(table, handle_word).bits) != nullptr;
            Choice& choice = choices_[table];
            choice = {.table = Table(table), .words = is_indexed ? UINT16_MAX : 0U};
            for_each_range(wanted.of(table), [&](uint32_t, unsigned count) { choice.words += count; });
            demand += choice.size();
        }
        std::ranges::stable_sort(choices_, {}, &Choice::words);
        for (Choice& choice : choices_) {
            choice.is_inline = demand - choice.size() + choice.words <= capacity_;
            demand += choice.is_inline ? choice.words - choice.handle_size() * (choice.words != 0) : 0;
        }
        // Descriptors first, then addresses, so that each is aligned and no hole is left.
        for (const unsigned alignment : {4, 2, 1})
            for (const Choice& choice : choices_)
                if (choice.words != 0 && choice.alignment() == alignment)
                    place(choice, wanted);
        define_arguments();
    }

private:
    struct Choice {
        Table table = Table::constants;
        unsigned words = 0;
        bool is_inline = false;

        unsigned handle_size() const { return table == Table::constants ? 4 : 2; }
        unsigned size() const { return words == 0 ? 0 : is_inline ? words : handle_size(); }
        unsigned alignment() const {
            return !is_inline ? handle_size() : table == Table::constants || table == Table::divisors ? 1 : 4;
        }
    };

    // Descriptors are passed whole.
    template <class Visitor>
    static void for_each_range(std::span<const Quad> quads, Visitor visit) {
        uint32_t first = 0;
        unsigned count = 0;
        for (const Quad& quad : quads) {
            const bool is_data =
                Table(quad.source()) == Table::constants || Table(quad.source()) == Table::divisors;
            for (const unsigned i : SetBits(is_data ? quad.used : 15)) {
                if (count != 0 && quad.first + i != first + count)
                    visit(first, std::exchange(count, 0));
                first = count++ == 0 ? quad.first + i : first;
            }
        }
        if (count != 0)
            visit(first, count);
    }

    unsigned take(unsigned count, unsigned alignment = 1) {
        unsigned first = 0;
        while (taken_ >> first & low_bits(count))
            first += alignment;
        taken_ |= uint64_t{low_bits(count)} << first;
        return first;
    }

    void bind(uint32_t first_word, unsigned sgpr, unsigned count) {
        for (unsigned i = 0; i < count; ++i) {
            Value& value = defs_.emplace_back(program_.new_temp(scalar));
            value.reg = sgpr + i;
            words.add(first_word + i).temps[(first_word + i) % 4] = value.bits;
        }
    }

    void pass(Table table, UserData::Form form, uint32_t first_word, unsigned sgpr, unsigned count) {
        bind(first_word, sgpr, count);
        const uint32_t index = form == UserData::Form::words ? index_of(first_word) : 0;
        program_.binary.user_data.push_back({table, form, uint8_t(sgpr), uint8_t(count), index});
    }

    void place(const Choice& choice, Quads& wanted) {
        if (!choice.is_inline) {
            const unsigned sgpr = take(choice.size(), choice.size());
            pass(choice.table, choice.size() == 4 ? UserData::Form::descriptor : UserData::Form::address,
                 Value::word(choice.table, handle_word).bits, sgpr, choice.size());
            return;
        }
        for_each_range(wanted.of(unsigned(choice.table)), [&](uint32_t first, unsigned count) {
            while (count != 0) { // plain words may be cut to fill a gap
                const unsigned gap = std::countr_zero(taken_ >> std::countr_one(taken_));
                const unsigned part = choice.alignment() == 1 ? std::min(count, gap) : count;
                pass(choice.table, UserData::Form::words, first, take(part, choice.alignment()), part);
                first += part;
                count -= part;
            }
        });
    }

    void define_arguments() {
        std::ranges::sort(program_.binary.user_data, {}, &UserData::sgpr);
        const unsigned user_sgprs = program_.binary.launch.user_sgprs = std::bit_width(taken_);
        for (Value argument : program_.arguments) {
            argument.reg += argument.bank == scalar ? user_sgprs : 0;
            defs_.push_back(argument);
        }
        std::vector<Instr*>& instrs = program_.blocks[0].instrs;
        instrs.insert(instrs.begin(),
                      program_.new_instr({.kind = Kind::start, .flags = Flag::effect}, defs_, {}));
    }

    Program& program_;
    unsigned capacity_;
    std::array<Choice, table_count> choices_;
    uint64_t taken_ = 0;
    std::vector<Value> defs_;
};

class TableLoader {
public:
    TableLoader(Program& program, Quads& in_user_sgprs) : program_(program), user_(in_user_sgprs) {
        const unsigned reserved = program.binary.launch.user_sgprs + working_sgprs;
        budget_ = std::max(program.limits[scalar], reserved + 4) / 4 - reserved / 4;
    }

    void run() {
        for (Place start = {0, 1}; start.block < program_.blocks.size();) {
            Quads previous = std::exchange(quads_, {});
            const auto [end, continues] = find_end(start);
            loads_.clear();
            load_stretch(previous);
            rename(start, end);

            std::vector<Instr*>& instrs = program_.blocks[start.block].instrs;
            instrs.insert(instrs.begin() + start.index, loads_.begin(), loads_.end());
            start = next_use({end.block, end.index + (end.block == start.block ? loads_.size() : 0)});
            if (!continues)
                quads_.clear();
        }
    }

private:
    struct Place {
        BlockId block;
        size_t index;
    };
    struct End {
        Place place;
        bool continues; // the next stretch may use what this one loaded
    };

    bool is_loaded(Value value) { return value.is == Value::Is::word && !user_.find(value.bits); }

    // On the way, it renames the words that are in user SGPRs.
    Place next_use(Place place) {
        for (; place.block < program_.blocks.size(); place = {place.block + 1, 0}) {
            const Block& block = program_.blocks[place.block];
            for (; place.index < block.instrs.size(); ++place.index) {
                if (std::ranges::any_of(block.instrs[place.index]->srcs(),
                                        [&](Value v) { return is_loaded(v); }))
                    return place;
                rename(*block.instrs[place.index]);
            }
        }
        return place;
    }

    // Returns false, and adds nothing, if they would be too many.
    bool add_words(const Instr& instr) {
        const auto add_to = [&](Quads& quads) {
            for (const Value source : instr.srcs())
                if (is_loaded(source))
                    add_word(quads, source);
        };
        if (!quads_.empty() && quads_.size() + std::min(2 * instr.src_count, 8U) > budget_) {
            trial_ = quads_;
            add_to(trial_);
            if (trial_.size() > std::max(budget_, quads_.size()))
                return false;
        }
        add_to(quads_);
        return true;
    }

    // A stretch that can't cover a loop ends before it, or its words would stay live throughout.
    End find_end(Place start) {
        BlockId loop = no_block;
        Quads before_loop;
        for (BlockId id = start.block; id < program_.blocks.size(); ++id) {
            const Block& block = program_.blocks[id];
            if (loop != no_block && id > program_.blocks[loop].loop_last)
                loop = no_block;
            if (id != start.block &&
                std::ranges::any_of(block.preds[scalar], [&](BlockId pred) { return pred < start.block; }))
                return {{id, 0}, false};
            if (id != start.block && block.loop_last != 0 && loop == no_block) {
                loop = id;
                before_loop = quads_;
            }
            for (size_t i = id == start.block ? start.index : 0; i < block.instrs.size(); ++i) {
                if (add_words(*block.instrs[i]))
                    continue;
                if (loop == no_block)
                    return {{id, i}, true};
                quads_ = std::move(before_loop);
                return {{loop, 0}, false};
            }
        }
        return {{BlockId(program_.blocks.size()), 0}, false};
    }

    // Uniform buffers come after the table that has their descriptors.
    void load_stretch(Quads& previous) {
        std::erase_if(quads_, [&](const Quad& quad) { return user_.find(quad.first); });
        std::vector<Quad*> missing;
        for (Quad& quad : quads_) {
            const Quad* known = previous.find(quad.first);
            const auto is_known = [&](unsigned i) { return known->temps[i] != 0 || !(quad.used >> i & 1); };
            if (known && !quad.joined && !(!missing.empty() && missing.back()->joined) &&
                std::ranges::all_of(std::array{0, 1, 2, 3}, is_known))
                quad.temps = known->temps;
            else
                missing.push_back(&quad);
        }
        for (size_t first = 0, count = 0; first < missing.size(); first += count) {
            const size_t reach = budget_ < 8 ? 2 : 4;
            for (count = 1; first + count < missing.size() &&
                            missing[first + count]->first + 4 * missing[first + count]->joined <
                                missing[first]->first + 4 * reach;)
                ++count;
            load(std::span(missing).subspan(first, count));
        }
    }

    void load(std::span<Quad* const> quads) {
        const uint32_t first = quads[0]->first + (quads.size() == 1 ? std::countr_zero(quads[0]->used) : 0);
        const unsigned size = std::bit_ceil(quads.back()->first + std::bit_width(quads.back()->used) - first);
        std::array<Value, 16> defs;
        for (unsigned i = 0; i < size; ++i)
            defs[i] = program_.new_temp(scalar);
        for (Quad* quad : quads)
            for (unsigned i = 0; i < 4; ++i)
                quad->temps[i] = quad->first + i - first < size ? defs[quad->first + i - first].bits : 0;

        const unsigned source = source_of(first);
        const bool is_buffer = source >= first_buffer_source || Table(source) == Table::constants;
        const uint32_t base =
            source >= first_buffer_source ? buffer_descriptor(source) : Value::word(source, handle_word).bits;
        std::array<Value, 4> bases;
        const uint8_t base_size = is_buffer ? 4 : 2;
        for (unsigned i = 0; i < base_size; ++i)
            bases[i] = program_.value_of(temp_of(base + i));
        bases[0].run = base_size;
        const Op op =
            Op(unsigned(is_buffer ? Op::s_buffer_load_dword : Op::s_load_dword) + std::countr_zero(size));
        loads_.push_back(program_.new_instr({.kind = Kind::memory,
                                             .op = op,
                                             .flags = Flag::read_only,
                                             .bases = base_size,
                                             .imm = 4 * index_of(first)},
                                            std::span(defs).first(size), std::span(bases).first(base_size)));
    }

    TempId temp_of(uint32_t word) {
        const Quad* quad = user_.find(word);
        return (quad ? quad : quads_.find(word))->temps[word % 4];
    }

    void rename(Instr& instr) {
        for (Value& source : instr.srcs()) {
            if (source.is == Value::Is::word) {
                source.bits = temp_of(source.bits);
                source.is = Value::Is::temp;
            }
        }
    }
    void rename(Place start, Place end) {
        for (BlockId id = start.block; id <= end.block && id < program_.blocks.size(); ++id) {
            const std::vector<Instr*>& instrs = program_.blocks[id].instrs;
            for (size_t i = id == start.block ? start.index : 0;
                 i < (id == end.block ? end.index : instrs.size()); ++i)
                rename(*instrs[i]);
        }
    }

    Program& program_;
    Quads& user_;
    size_t budget_; // in quads
    Quads quads_;   // of the current stretch
    Quads trial_;
    std::vector<Instr*> loads_;
};

} // namespace

void place_tables(Program& program) {
    Quads wanted;
    if (program.has_scratch)
        wanted.add(Value::word(Table::scratch, handle_word).bits);
    for (const Block& block : program.blocks)
        for (const Instr* instr : block.instrs)
            for (const Value source : instr->srcs())
                if (source.is == Value::Is::word)
                    add_word(wanted, source);
    UserSgprs user_sgprs(program);
    user_sgprs.run(wanted);
    TableLoader(program, user_sgprs.words).run();
}

} // namespace tepui::amd::compiler
