// Moves instructions within a function, for passes whose work the builder's value numbering would undo.
#pragma once

#include "compiler/nir/shader.hpp"

namespace tepui::nir {

class Repositioner {
public:
    explicit Repositioner(Function& function) : function_(function) {}

    // `place` is a position as the function first was. What lands there keeps the order of its ids.
    void move_after(Id id, Id place) { moves_.emplace_back(place, id); }
    Value insert_after(const Instr& instr, Id place);

    // Renumbers the function. Returns whether anything moved.
    bool finish();

private:
    Function& function_;
    std::vector<std::pair<Id, Id>> moves_; // place, instruction
};

} // namespace tepui::nir
