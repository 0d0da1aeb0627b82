// Turns the indices of a draw into ones that the screen can use: in a buffer, aligned, wider than a byte,
// with line loops as strips, and with no restarts in lists.
#pragma once

#include "gallium/pipe/screen.hpp"

#include <functional>

namespace tepui::aux {

// Indices in memory, of any alignment.
struct Indices {
    const std::byte* data = nullptr; // null stands for 0, 1, 2 and so on
    uint32_t count = 0;
    uint8_t size = 0;
    bool restart = false;
    uint32_t restart_index = UINT32_MAX; // the default stands for all ones, at any size
};

// Inclusive; `first > last` if there is no index.
struct IndexRange {
    uint32_t first = UINT32_MAX;
    uint32_t last = 0;
};

// Restarts aside.
IndexRange index_range(const Indices& indices);

// Calls `use` with the values between each restart and the next.
void for_each_run(const Indices& indices, const std::function<void(std::span<const uint32_t>)>& use);

constexpr bool is_list(pipe::Topology topology) {
    using enum pipe::Topology;
    return topology == points || topology == lines || topology == triangles;
}

// Streams a usable form of `indices` and points the draw at it; its count may become zero. With
// `close_loops`, each strip of lines gets a last one back to its start.
void stream_indices(pipe::Context& context, const pipe::Caps& caps, const Indices& indices, bool close_loops,
                    pipe::Draw& draw);

} // namespace tepui::aux
