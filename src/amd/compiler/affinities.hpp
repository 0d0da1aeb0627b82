// The registers that would save a move later: that of the phi that takes a value, or its place in a run.
#pragma once

#include "amd/compiler/register_file.hpp"

namespace tepui::amd::compiler {

class Affinities {
public:
    Affinities(const Program& program, Bank bank);

    void note_home(TempId temp, unsigned reg);
    // The registers that values yet to be defined would like, and others had better leave alone.
    const RegisterSet& claimed() const { return claimed_; }
    // Where `count` results from `def` on had best go; no_register if it doesn't matter or they don't fit.
    unsigned best_place(TempId def, unsigned count, const RegisterFile& file) const {
        const Note& note = notes_[def];
        const unsigned reg = note.phi ? place_for_phi(note, count, file) : no_register;
        return reg == no_register && note.run != 0 ? place_in_run(note, count, file) : reg;
    }

private:
    struct Note {
        const Instr* phi = nullptr;  // that takes it
        uint32_t run = 0;            // that it is wanted in; 0 is none
        uint16_t offset = 0;         // in that run
        uint16_t home = no_register; // where it was defined
    };
    struct Run {
        uint16_t size = 1;
        uint16_t first = no_register; // as its first member chose
    };

    void update_claim(const Instr& phi);
    void add_run(std::span<const Value> run);
    unsigned place_for_phi(const Note& note, unsigned count, const RegisterFile& file) const;
    unsigned place_in_run(const Note& note, unsigned count, const RegisterFile& file) const;

    const Program& program_;
    RegisterSet claimed_;
    std::vector<Note> notes_; // by temporary
    std::vector<Run> runs_{1};
};

} // namespace tepui::amd::compiler
