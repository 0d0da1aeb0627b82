#include "gallium/auxiliary/index_ranges.hpp"

namespace tepui::aux {

// A buffer that stays mapped changes without notice.
IndexRange IndexRanges::look_up(pipe::Context& context, const pipe::Draw& draw, const Key& key) {
    constexpr size_t most_entries = 1 << 14;
    const auto entry = known_.find(key);
    IndexRange range;
    if (entry != known_.end()) {
        range = entry->second;
    } else {
        const std::byte* data = context.read_buffer(*draw.indices, size_t{draw.first} * draw.index_size,
                                                    size_t{draw.count} * draw.index_size);
        range = index_range({data, draw.count, draw.index_size, draw.primitive_restart});
        if (draw.indices->access == pipe::BufferAccess::persistent)
            return range;
        if (known_.size() == most_entries)
            known_.clear();
        known_.emplace(key, range);
    }
    last_key_ = key;
    return last_range_ = range;
}

} // namespace tepui::aux
