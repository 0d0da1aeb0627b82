#include "compiler/nir/passes/reposition.hpp"

#include <algorithm>
#include <new>

namespace tepui::nir {

Value Repositioner::insert_after(const Instr& instr, Id place) {
    const Id id = function_.size();
    if (id == max_instrs)
        throw std::bad_alloc();
    function_.body.push_back(instr);
    move_after(id, place);
    return instr.shape.components ? function_.value(id) : Value();
}

bool Repositioner::finish() {
    if (moves_.empty())
        return false;
    std::sort(moves_.begin(), moves_.end());
    std::vector<bool> moved(function_.size());
    for (const auto& [place, id] : moves_)
        moved[id] = true;

    std::vector<Instr> body;
    body.reserve(function_.size());
    std::vector<Id> renamed(function_.size());
    const auto append = [&](Id id) {
        renamed[id] = static_cast<Id>(body.size());
        body.push_back(function_[id]);
    };
    auto next = moves_.begin();
    for (Id id = 0; id < function_.size(); ++id) {
        if (!moved[id])
            append(id);
        for (; next != moves_.end() && next->first == id; ++next)
            append(next->second);
    }

    for (Instr& instr : body)
        renumber(function_, instr, [&](Id id) { return renamed[id]; });
    function_.body = std::move(body);
    return true;
}

} // namespace tepui::nir
