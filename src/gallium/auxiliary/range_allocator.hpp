// Divides a span of addresses into aligned ranges: best fit, with free neighbours merged.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <vector>

namespace tepui::aux {

class RangeAllocator {
public:
    explicit RangeAllocator(uint64_t size);

    std::optional<uint64_t> allocate(uint64_t size, uint64_t alignment);
    // Cannot fail: allocate() has set aside what this needs.
    void free(uint64_t offset, uint64_t size) noexcept;
    bool is_unused() const { return spares_.empty(); }

private:
    using ByOffset = std::map<uint64_t, uint64_t>;
    using BySize = std::set<std::pair<uint64_t, uint64_t>>;
    struct Nodes {
        ByOffset::node_type by_offset;
        BySize::node_type by_size;
    };

    static Nodes make_nodes();
    Nodes take(ByOffset::iterator range) noexcept;
    void put(Nodes nodes, uint64_t offset, uint64_t size) noexcept;

    ByOffset by_offset_;        // the free ranges
    BySize by_size_;            // the same, as (size, offset)
    std::vector<Nodes> spares_; // one for each live allocation
};

} // namespace tepui::aux
