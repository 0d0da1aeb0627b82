// A restart divides indices into runs. Each run is copied, after being trimmed or closed as need be.
#include "gallium/auxiliary/index_rewrite.hpp"
#include "util/lanes.hpp"

#include <cstring>
#include <limits>
#include <new>

namespace tepui::aux {

namespace {

template <class Index>
struct StoredIndices {
    uint32_t operator[](uint32_t i) const {
        Index index = 0;
        std::memcpy(&index, data + size_t{i} * sizeof index, sizeof index);
        return index;
    }
    bool is_restart(uint32_t i) const { return restart && (*this)[i] == static_cast<Index>(restart_index); }

    const std::byte* data;
    bool restart;
    uint32_t restart_index;
};

struct CountedIndices {
    uint32_t operator[](uint32_t i) const { return i; }
    static bool is_restart(uint32_t) { return false; }
};

template <class Visitor>
auto visit_indices(const Indices& indices, Visitor visitor) {
    if (!indices.data)
        return visitor(CountedIndices{});
    if (indices.size == 1)
        return visitor(StoredIndices<uint8_t>{indices.data, indices.restart, indices.restart_index});
    if (indices.size == 2)
        return visitor(StoredIndices<uint16_t>{indices.data, indices.restart, indices.restart_index});
    return visitor(StoredIndices<uint32_t>{indices.data, indices.restart, indices.restart_index});
}

struct RunRules {
    uint32_t list_vertices; // of one primitive of a list, whose runs are trimmed and joined; zero for strips
    bool close;
};

// Returns the number of indices written.
template <class Index, class Source>
uint32_t copy_runs(Index* out, const Source& source, uint32_t count, RunRules rules) {
    uint32_t written = 0;
    for (uint32_t start = 0, end = 0; start < count; start = ++end) {
        while (end < count && !source.is_restart(end))
            ++end;
        const uint32_t length = end - start - (rules.list_vertices ? (end - start) % rules.list_vertices : 0);
        for (uint32_t i = 0; i < length; ++i)
            out[written++] = static_cast<Index>(source[start + i]);
        if (rules.close && length >= 2)
            out[written++] = static_cast<Index>(source[start]);
        if (!rules.list_vertices && end < count)
            out[written++] = std::numeric_limits<Index>::max();
    }
    return written;
}

uint32_t vertices_in_list_primitive(pipe::Topology topology) {
    using enum pipe::Topology;
    return topology == points ? 1 : topology == lines ? 2 : topology == triangles ? 3 : 0;
}

template <class Index>
IndexRange range_of(const Indices& indices) {
    constexpr uint32_t lanes = 16 / sizeof(Index); // GCC compares wider vectors lane by lane on Arm
    const StoredIndices<Index> source = {indices.data, indices.restart, indices.restart_index};
    IndexRange range;
    uint32_t i = 0;
    if (indices.count >= 4 * lanes) {
        using Group = Lanes<Index, lanes>;
        const Group marker = Group{} + static_cast<Index>(indices.restart_index),
                    restarts = Group{} - Index{indices.restart};
        Group least = ~Group{}, most = {};
        for (; indices.count - i >= lanes; i += lanes) {
            Group group;
            std::memcpy(&group, indices.data + size_t{i} * sizeof(Index), sizeof group);
            const Group skipped = std::bit_cast<Group>(group == marker) & restarts;
            const Group low = group | skipped, high = group & ~skipped;
            least = low < least ? low : least;
            most = high > most ? high : most;
        }
        for (uint32_t lane = 0; lane < lanes; ++lane) {
            if (least[lane] <= most[lane])
                range = {std::min<uint32_t>(range.first, least[lane]),
                         std::max<uint32_t>(range.last, most[lane])};
        }
    }
    for (; i < indices.count; ++i) {
        if (!source.is_restart(i))
            range = {std::min(range.first, source[i]), std::max(range.last, source[i])};
    }
    return range;
}

} // namespace

TEPUI_WIDE_LANES IndexRange index_range(const Indices& indices) {
    if (!indices.data)
        return indices.count != 0 ? IndexRange{0, indices.count - 1} : IndexRange{};
    return indices.size == 1   ? range_of<uint8_t>(indices)
           : indices.size == 2 ? range_of<uint16_t>(indices)
                               : range_of<uint32_t>(indices);
}

void for_each_run(const Indices& indices, const std::function<void(std::span<const uint32_t>)>& use) {
    const auto values = std::make_unique_for_overwrite<uint32_t[]>(indices.count);
    visit_indices(indices, [&](const auto source) {
        uint32_t* end = values.get();
        for (uint32_t i = 0, count = indices.count; i < count; ++i) {
            if (source.is_restart(i))
                use({values.get(), std::exchange(end, values.get())});
            else
                *end++ = source[i];
        }
        use({values.get(), end});
    });
}

void stream_indices(pipe::Context& context, const pipe::Caps& caps, const Indices& indices, bool close_loops,
                    pipe::Draw& draw) {
    const RunRules rules = {vertices_in_list_primitive(draw.topology), close_loops};
    const uint8_t size = indices.data ? std::max<uint8_t>(indices.size, 2) : 4;
    // The shortest run that gets closed has two indices and a restart.
    const uint64_t bytes = (uint64_t{indices.count} + (close_loops ? indices.count / 3 + 1 : 0)) * size;
    if (bytes > caps.max_buffer_size)
        throw std::bad_alloc();
    const pipe::StreamSlice slice = context.stream(bytes, size);

    draw.indices = slice.buffer;
    draw.index_size = size;
    draw.first = static_cast<uint32_t>(slice.offset / size);
    draw.primitive_restart = indices.restart && !rules.list_vertices;
    if (size == indices.size && !close_loops && draw.primitive_restart == indices.restart) {
        std::memcpy(slice.data, indices.data, bytes);
        draw.count = indices.count;
        return;
    }
    draw.count = visit_indices(indices, [&](const auto& source) {
        return size == 2 ? copy_runs(reinterpret_cast<uint16_t*>(slice.data), source, indices.count, rules)
                         : copy_runs(reinterpret_cast<uint32_t*>(slice.data), source, indices.count, rules);
    });
}

} // namespace tepui::aux
