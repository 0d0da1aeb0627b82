// Gives a register to each word of a table that the code reads. What is not in user SGPRs
// is loaded a *stretch* at a time: as much code as can have its words in SGPRs at once, all of it
// dominated by its start, where the loads are merged. Most shaders are one stretch.
#include "amd/compiler/passes.hpp"
#include "amd/compiler/table_words.hpp"

#include "util/bits.hpp"

namespace tepui::amd::compiler {
namespace {

constexpr unsigned working_sgprs = 20; // left for masks and scalar arithmetic

uint32_t buffer_descriptor(unsigned source) {
    return Value::word(Table::uniform_buffers, (source - first_buffer_source) * buffer_slot_words).bits;
}

// The word, and those that loading it takes.
void add_word(Quads& quads, Value word) {
    quads.add(word.bits).joined |= word.run > 4;
    if (source_of(word.bits) >= first_buffer_source)
        quads.add(buffer_descriptor(source_of(word.bits))).used = 15;
}

class TableLoader {
public:
    TableLoader(Program& program, Quads in_user_sgprs) : program_(program), user_(std::move(in_user_sgprs)) {
        const unsigned reserved = program.binary.launch.user_sgprs + working_sgprs;
        budget_ = std::max(program.limits[scalar], reserved + 4) / 4 - reserved / 4;
    }

    void run(Quads&& wanted) {
        std::erase_if(wanted, [&](const Quad& quad) { return user_.find(quad.first); });
        const bool all_fit = wanted.size() <= budget_;
        for (Place start = {0, 1}; start.block < program_.blocks.size();) {
            Quads previous = std::exchange(quads_, all_fit ? wanted : Quads());
            const auto [end, continues] = all_fit ? whole_rest() : find_end(start);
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

    End whole_rest() const { return {{BlockId(program_.blocks.size()), 0}, false}; }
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
        return whole_rest();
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
        const Quad* quad = quads_.find(word);
        return (quad ? quad : user_.find(word))->temps[word % 4];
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
    Quads user_;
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
    TableLoader(program, assign_user_sgprs(program, wanted)).run(std::move(wanted));
}

} // namespace tepui::amd::compiler
