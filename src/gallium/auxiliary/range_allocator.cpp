#include "gallium/auxiliary/range_allocator.hpp"

#include "util/bits.hpp"

namespace tepui::aux {

RangeAllocator::RangeAllocator(uint64_t size) {
    put(make_nodes(), 0, size);
}

RangeAllocator::Nodes RangeAllocator::make_nodes() {
    ByOffset by_offset = {{0, 0}};
    BySize by_size = {{0, 0}};
    return {by_offset.extract(by_offset.begin()), by_size.extract(by_size.begin())};
}

RangeAllocator::Nodes RangeAllocator::take(ByOffset::iterator range) noexcept {
    BySize::node_type by_size = by_size_.extract({range->second, range->first});
    return {by_offset_.extract(range), std::move(by_size)};
}

void RangeAllocator::put(Nodes nodes, uint64_t offset, uint64_t size) noexcept {
    nodes.by_offset.key() = offset;
    nodes.by_offset.mapped() = size;
    nodes.by_size.value() = {size, offset};
    by_offset_.insert(std::move(nodes.by_offset));
    by_size_.insert(std::move(nodes.by_size));
}

std::optional<uint64_t> RangeAllocator::allocate(uint64_t size, uint64_t alignment) {
    auto fit = by_size_.lower_bound({size, 0});
    if (fit != by_size_.end() && align_up(fit->second, alignment) + size > fit->second + fit->first)
        fit = by_size_.lower_bound({size + alignment - 1, 0});
    if (fit == by_size_.end())
        return std::nullopt;

    const uint64_t start = fit->second;
    const uint64_t end = start + fit->first;
    const uint64_t offset = align_up(start, alignment);
    Nodes before = offset > start ? make_nodes() : Nodes{};
    Nodes after = offset + size < end ? make_nodes() : Nodes{};
    Nodes& spare = spares_.emplace_back();
    spare = take(by_offset_.find(start));
    if (before.by_offset)
        put(std::move(before), start, offset - start);
    if (after.by_offset)
        put(std::move(after), offset + size, end - offset - size);
    return offset;
}

void RangeAllocator::free(uint64_t offset, uint64_t size) noexcept {
    if (const auto next = by_offset_.find(offset + size); next != by_offset_.end())
        size += take(next).by_offset.mapped();
    if (auto previous = by_offset_.lower_bound(offset); previous != by_offset_.begin()) {
        --previous;
        if (previous->first + previous->second == offset) {
            offset = previous->first;
            size += take(previous).by_offset.mapped();
        }
    }
    put(std::move(spares_.back()), offset, size);
    spares_.pop_back();
}

} // namespace tepui::aux
