// The checkers. They trust nothing that the passes noted, and throw at the first fault.
#include "amd/compiler/passes.hpp"

#include "util/text.hpp"

namespace tepui::amd::compiler {
namespace {

void require(bool holds, const Instr& instr, std::string_view fault) {
    if (!holds)
        throw Failure{fmt::format("{}: {}", fault, print(instr))};
}

void check_alu(const Program& program, const Instr& instr) {
    const OpInfo& info = op_info(instr.op);
    require(instr.src_count == info.sources, instr, "wrong number of sources");
    require(fits_constant_bus(instr.srcs()), instr, "too many scalar sources");
    for (unsigned i = 0; i < instr.src_count; ++i) {
        const Value source = instr.src(i);
        require(!source.is_undef(), instr, "undefined source");
        require(!source.is_temp() || source.size() == dwords_of(info.src[i], program.wave_size()), instr,
                "wrong size");
        require(!source.is_vgpr() || (info.is_vector_alu() && info.src[i] != Type::mask), instr,
                "wrong bank");
        require(!source.is_modified() || is_float(info.src[i]) || (info.float_modifiers && i < 2), instr,
                "stray modifier");
    }
}

void check_memory(const Instr& instr) {
    for (unsigned i = 0; i < instr.src_count; ++i) {
        const Bank bank = i < instr.bases || instr.encoding() == Encoding::smem ? scalar : vector;
        require(instr.src(i).is_temp(bank) && !instr.src(i).is_modified(), instr,
                "source is no plain register of its bank");
        require(!instr.has(Flag::tied) || i < instr.first_data() || instr.src(i).dies, instr,
                "tied data lives on");
    }
}

// What each register holds: a temporary, a constant, or nothing that is known.
class Contents {
public:
    static constexpr uint64_t unknown = 0;

    static uint64_t name_of(Value value, unsigned half) {
        return uint64_t(value.is) << 40 | uint64_t(value.is_temp() * half) << 32 | value.bits;
    }
    uint64_t read(Value value, unsigned half) const {
        return value.is_temp() ? names_[value.reg + half] : name_of(value, half);
    }
    bool holds(Reg reg, Value value) const {
        return names_[reg] == name_of(value, 0) && (!value.wide || names_[reg + 1] == name_of(value, 1));
    }
    void write(Reg reg, uint64_t name) { names_[reg] = name; }
    void define(Value def) {
        for (unsigned half = 0; half < def.size(); ++half)
            write(def.reg + half, name_of(def, half));
    }
    // Returns whether anything was forgotten.
    bool meet(const Contents& other) {
        const auto before = names_;
        for (size_t reg = 0; reg < names_.size(); ++reg)
            names_[reg] = names_[reg] == other.names_[reg] ? names_[reg] : unknown;
        return names_ != before;
    }

private:
    std::array<uint64_t, operand::first_vgpr + all_vgprs> names_{};
};

// Follows the contents of one bank's registers along its graph, to a fixed point.
class AllocationChecker {
public:
    AllocationChecker(const Program& program, Bank bank)
        : program_(program), bank_(bank), entries_(program.blocks.size()) {}

    void run() {
        entries_[0] = std::make_unique<Contents>();
        while (std::exchange(changed_, false))
            for (BlockId id = 0; id < entries_.size(); ++id)
                if (entries_[id])
                    run_block(id);
    }

private:
    void check_place(const Instr& instr, Value value, unsigned count) const {
        const unsigned index = value.reg % operand::first_vgpr;
        const bool in_file =
            index + count <= (bank_ == vector ? program_.allocated_vgprs : program_.limits[scalar]);
        require(operand::is_vgpr(value.reg) == (bank_ == vector) &&
                    (in_file || (value.reg == operand::vcc && count <= 2)),
                instr, "register out of range");
        require(bank_ == vector || index % std::min(count, 4U) == 0, instr, "misaligned register");
    }

    void check_run(const Instr& instr, std::span<const Value> run) const {
        check_place(instr, run[0], run.size() * run[0].size());
        for (unsigned i = 0; i < run.size(); ++i)
            require(run[i].reg == run[0].reg + i, instr, "run is not consecutive");
    }

    void step(const Instr& instr, Contents& contents) const {
        for (unsigned i = 0; i < instr.src_count; ++i) {
            if (!instr.src(i).is_temp(bank_))
                continue;
            require(contents.holds(instr.src(i).reg, instr.src(i)), instr,
                    fmt::format("source {} is not in its register", i));
            check_run(instr, instr.srcs().subspan(i, std::max<unsigned>(instr.src(i).run, 1)));
        }
        if (instr.kind == Kind::copy) {
            const Contents before = contents;
            for (unsigned i = 0; i < instr.def_count; ++i)
                for (unsigned half = 0; instr.defs()[i].bank == bank_ && half < instr.defs()[i].size();
                     ++half)
                    contents.write(instr.defs()[i].reg + half, before.read(instr.src(i), half));
            return;
        }
        for (const Value def : instr.defs())
            if (def.is_temp(bank_))
                contents.define(def);
        if (instr.kind == Kind::start || instr.def_count == 0 || !instr.def().is_temp(bank_))
            return;
        check_run(instr, instr.defs());
        require(!instr.has(Flag::tied) || instr.def().reg == instr.src(instr.first_data()).reg, instr,
                "result is not tied");
        for (const Value source : instr.outlasts_sources(bank_) ? instr.srcs() : std::span<const Value>())
            require(!source.is_temp(bank_) || contents.holds(source.reg, source), instr,
                    "result overwrites a source");
    }

    void run_block(BlockId id) {
        Contents contents = *entries_[id];
        for (const Instr* instr : program_.blocks[id].instrs)
            step(*instr, contents);
        for (const BlockId succ : program_.blocks[id].succs[bank_]) {
            if (succ == no_block)
                continue;
            Contents entry = contents;
            const Block& block = program_.blocks[succ];
            for (const Instr* phi : block.phis[bank_]) {
                const Value source = phi->src(block.pred_index(bank_, id));
                check_place(*phi, phi->def(), phi->def().size());
                require(source.is_undef() || contents.holds(phi->def().reg, source), *phi,
                        "an edge doesn't bring its source");
                entry.define(phi->def());
            }
            changed_ |= (!entries_[succ] || entries_[succ]->meet(entry)) && succ <= id;
            if (!entries_[succ])
                entries_[succ] = std::make_unique<Contents>(entry);
        }
    }

    const Program& program_;
    Bank bank_;
    std::vector<std::unique_ptr<Contents>> entries_; // null until a path gets there
    bool changed_ = true;
};

} // namespace

void check_form(const Program& program) {
    for (const Block& block : program.blocks) {
        for (const Bank bank : banks) {
            if (block.preds[bank].empty() && !block.live_in[bank].empty())
                throw Failure{fmt::format("%{} is used where it may be undefined", block.live_in[bank][0])};
            if (block.demand[bank] > program.limits[bank])
                throw Failure{"a block needs more registers than there are"};
            for (const Instr* phi : block.phis[bank]) {
                require(phi->src_count == block.preds[bank].size(), *phi, "wrong number of sources");
                for (const Value source : phi->srcs())
                    require(!source.is_modified() && (!source.is_temp() || (source.bank == bank &&
                                                                            source.wide == phi->def().wide)),
                            *phi, "unfit source");
            }
        }
        for (const Instr* instr : block.instrs) {
            require(instr->kind != Kind::branch || instr == block.instrs.back(), *instr,
                    "branch within a block");
            if (instr->kind == Kind::alu)
                check_alu(program, *instr);
            else if (instr->kind == Kind::memory)
                check_memory(*instr);
        }
    }
}

void check_allocation(const Program& program) {
    for (const Bank bank : banks)
        AllocationChecker(program, bank).run();
}

} // namespace tepui::amd::compiler
