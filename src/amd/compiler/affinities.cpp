#include "amd/compiler/affinities.hpp"

#include <ranges>

namespace tepui::amd::compiler {
namespace {

constexpr unsigned max_phi_search = 4; // phis in a chain, and values of each

} // namespace

// Backwards, so that a temporary's first use decides. Runs of SGPRs are loaded whole, and need no help.
Affinities::Affinities(const Program& program, Bank bank) : program_(program), notes_(program.temps.size()) {
    for (const Block& block : std::views::reverse(program.blocks)) {
        for (size_t i = bank == vector ? block.instrs.size() : 0; i-- > 0;) {
            const Instr& instr = *block.instrs[i];
            if (instr.kind == Kind::memory) {
                add_run(instr.srcs().subspan(instr.bases, instr.addresses)); // which saves an NSA dword
                add_run(instr.srcs().subspan(instr.first_data()));
            }
        }
        for (const Instr* phi : block.phis[bank]) {
            for (const Value source : phi->srcs()) {
                if (source.is_temp())
                    (notes_[source.bits] = notes_[phi->def().bits]).phi = phi;
            }
        }
    }
}

void Affinities::add_run(std::span<const Value> run) {
    if (run.size() < 2)
        return;
    for (size_t i = 0; i < run.size(); ++i) {
        notes_[run[i].bits].run = runs_.size();
        notes_[run[i].bits].offset = i;
    }
    runs_.push_back({uint16_t(run.size())});
}

void Affinities::note_home(TempId temp, unsigned reg) {
    Note& note = notes_[temp];
    note.home = reg;
    if (const Instr* def = program_.temps[temp].def; def && def->kind == Kind::phi)
        update_claim(*def);
    if (note.phi)
        update_claim(*note.phi);
    if (note.run == 0)
        return;
    Run& run = runs_[note.run];
    if (run.first == no_register && reg >= note.offset && reg - note.offset + run.size <= all_vgprs)
        claimed_.add(run.first = reg - note.offset, run.size);
    if (run.first != no_register)
        claimed_.remove(run.first + note.offset, 1);
}

// Of a phi and its sources, those that have a register claim it while some other has none.
void Affinities::update_claim(const Instr& phi) {
    const auto values = phi.all_values() | std::views::take(max_phi_search);
    const bool waits = std::ranges::any_of(
        values, [&](Value value) { return value.is_temp() && notes_[value.bits].home == no_register; });
    for (const Value value : values) {
        if (const unsigned home = value.is_temp() ? notes_[value.bits].home : no_register;
            home != no_register)
            waits ? claimed_.add(home, value.size()) : claimed_.remove(home, value.size());
    }
}

// The phi's own register, that of another of its sources, or likewise of the phi that takes its result.
unsigned Affinities::place_for_phi(const Note& note, unsigned count, const RegisterFile& file) const {
    const Instr* phi = note.phi;
    for (unsigned depth = 0; phi && depth < max_phi_search; ++depth, phi = notes_[phi->def().bits].phi)
        for (const Value other : phi->all_values() | std::views::take(max_phi_search))
            if (other.is_temp() && file.has_room(notes_[other.bits].home, count))
                return notes_[other.bits].home;
    return no_register;
}

// Runs start from the top, out of the way of single values.
unsigned Affinities::place_in_run(const Note& note, unsigned count, const RegisterFile& file) const {
    const Run run = runs_[note.run];
    if (run.first != no_register)
        return file.has_room(run.first + note.offset, count) ? run.first + note.offset : no_register;
    const unsigned size = std::max<unsigned>(run.size, note.offset + count);
    const unsigned first = size > count ? file.vacant().find_last(size, file.size()) : no_register;
    return first != no_register ? first + note.offset : first;
}

} // namespace tepui::amd::compiler
