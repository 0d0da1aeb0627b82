#include "compiler/nir/analysis/regions.hpp"

namespace tepui::nir {

Regions::Regions(const Function& function) : regions_{{.end = function.size()}}, index_of_(function.size()) {
    uint32_t current = 0;
    for (Id id = 1; id < function.size(); ++id) {
        Id loop = 0;
        if (id == regions_[current].end) {
            loop = regions_[current].loop;
            current = regions_[current].parent;
        }
        index_of_[id] = current;

        const Op op = function[id].op;
        if (op == Op::if_begin || op == Op::if_else || op == Op::loop_begin || op == Op::loop_continue) {
            regions_.push_back({.begin = id,
                                .end = function[id].flow.link,
                                .loop = op == Op::loop_begin ? id : loop,
                                .parent = current,
                                .depth = regions_[current].depth + 1});
            current = size() - 1;
        }
    }
}

uint32_t Regions::common(uint32_t a, uint32_t b) const {
    // A region's index is greater than its parent's.
    while (a != b) {
        uint32_t& later = a > b ? a : b;
        later = regions_[later].parent;
    }
    return a;
}

} // namespace tepui::nir
