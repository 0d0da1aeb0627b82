// What the GPU has done, for --stats.
#pragma once

#include "panfrost/hw/bundle.hpp"
#include "panfrost/hw/descriptors.hpp"
#include "sim/stats.hpp"

namespace tepui::mali::sim {

struct Usage {
    // Every bit that was ever set in a descriptor of one kind.
    struct Seen {
        const Layout* layout = nullptr;
        Layout::Words bits{};
        uint64_t reads = 0;
    };

    void count(const Bundle& bundle, uint64_t runs);
    void report(tepui::sim::Stats& stats) const;

    std::array<Seen, desc::layout_count> descriptors{};
    std::array<uint64_t, 256> alu_ops{}, memory_ops{}, formats{};
    std::array<uint64_t, 16> texture_ops{};
    std::array<uint64_t, unit_count> units{};
    uint64_t alu_bundles = 0, memory_bundles = 0, texture_bundles = 0, branches = 0;
    uint64_t vertex_threads = 0, compute_threads = 0, fragment_threads = 0, helper_threads = 0,
             blend_threads = 0;
    uint64_t tiles_loaded = 0, tiles_stored = 0;
};

} // namespace tepui::mali::sim
