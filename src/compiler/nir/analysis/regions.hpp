// The tree of a function's regions: the function itself, arms of branches, loop bodies and continue regions.
#pragma once

#include "compiler/nir/shader.hpp"

namespace tepui::nir {

struct Region {
    Id begin = 0; // the markers around it
    Id end = 0;
    Id loop = 0; // the loop_begin, if this is a loop's body or continue region
    uint32_t parent = 0;
    uint32_t depth = 0;
};

// Region 0 is the function. Markers count as part of the region around their construct.
class Regions {
public:
    explicit Regions(const Function& function);

    const Region& operator[](uint32_t index) const { return regions_[index]; }
    uint32_t size() const { return static_cast<uint32_t>(regions_.size()); }
    uint32_t index_of(Id id) const { return index_of_[id]; }
    const Region& of(Id id) const { return regions_[index_of_[id]]; }
    // The innermost region that holds both.
    uint32_t common(uint32_t a, uint32_t b) const;

private:
    std::vector<Region> regions_;
    std::vector<uint32_t> index_of_;
};

// The next instruction in the same region: past a whole construct and its phis, if `id` begins one.
inline Id next_sibling(const Function& function, Id id) {
    const Op op = function[id].op;
    return op == Op::if_begin || op == Op::loop_begin ? function.after_phis(function.end_of(id)) : id + 1;
}

} // namespace tepui::nir
