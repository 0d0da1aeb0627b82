// The smallest tables are passed in user SGPRs, for as long as that leaves room for a handle to each of the
// others.
#include "amd/compiler/table_words.hpp"

#include "util/bits.hpp"

namespace tepui::amd::compiler {
namespace {

class UserSgprs {
public:
    explicit UserSgprs(Program& program)
        : program_(program),
          capacity_(std::min(program.stage == nir::Stage::compute ? 16U : 32U, program.limits[scalar] / 2)) {}

    Quads words; // that are in user SGPRs, handles included

    void run(Quads& wanted) {
        if (program_.stage == nir::Stage::vertex || program_.is_merged())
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
            value.reg = program_.first_user_sgpr() + sgpr + i;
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
            argument.reg += argument.bank == scalar && !program_.is_merged() ? user_sgprs : 0;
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

} // namespace

Quads assign_user_sgprs(Program& program, Quads& wanted) {
    UserSgprs sgprs(program);
    sgprs.run(wanted);
    return std::move(sgprs.words);
}

} // namespace tepui::amd::compiler
