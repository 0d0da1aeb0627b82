// Buffers that the CPU has made from others, kept while draws go on using them.
#pragma once

#include "gallium/pipe/resource.hpp"
#include "util/hash.hpp"

#include <chrono>
#include <tsl/robin_map.h>

namespace tepui::gl {

// Stands for some data while that doesn't change. Unlike an address, it is never given out again.
inline uint64_t new_contents_serial() {
    static constinit std::atomic<uint64_t> last = 0;
    return ++last;
}

// A `Value` has a `buffer`, which is null until it is worth making. Nothing tells the map that a source has
// changed or gone, so as it grows it drops what has lain unused, and everything at its limits.
template <class Key, class Value>
class KeptMap {
public:
    static constexpr size_t largest_buffer = 64 << 20;

    // Null if there is no buffer for it.
    const Value* find(const Key& key) {
        const auto found = entries_.find(key);
        if (found == entries_.end() || !found->second.value.buffer)
            return nullptr;
        found.value().was_used = true;
        return &found->second.value;
    }

    // Notes work that was done for want of a buffer, and says whether one is now worth its `cost`.
    bool note_work(const Key& key, uint64_t work, uint64_t cost) {
        constexpr uint64_t passes = 4; // in which a frame may draw data that the next one replaces
        if (entries_.size() >= most_entries)
            drop_if([&, all = kept_ >= most_entries / 2](const Entry& entry) {
                return all || !entry.value.buffer;
            });
        return (entries_[key].work += work) > passes * cost;
    }

    const Value& keep(const Key& key, Value value) {
        const auto now = std::chrono::steady_clock::now();
        if (bytes_ >= most_bytes || now - last_sweep_ > idle_time) {
            drop_if([all = bytes_ >= most_bytes](Entry& entry) {
                return !std::exchange(entry.was_used, false) || all;
            });
            last_sweep_ = now;
        }
        Entry& entry = entries_[key] = {std::move(value), 0, true};
        bytes_ += entry.value.buffer->size;
        ++kept_;
        return entry.value;
    }

private:
    static constexpr size_t most_entries = 1 << 15, most_bytes = 2 * largest_buffer;
    static constexpr std::chrono::seconds idle_time{2};

    struct Entry {
        Value value;
        uint64_t work = 0;
        bool was_used = true;
    };

    template <class Predicate>
    void drop_if(Predicate is_dropped) {
        tsl::robin_map<Key, Entry, BytewiseHash> rest;
        bytes_ = kept_ = 0;
        for (auto entry = entries_.begin(); entry != entries_.end(); ++entry) {
            if (is_dropped(entry.value()))
                continue;
            if (const Ref<pipe::Buffer>& buffer = rest.insert(*entry).first->second.value.buffer) {
                bytes_ += buffer->size;
                ++kept_;
            }
        }
        entries_.swap(rest);
    }

    static_assert(std::has_unique_object_representations_v<Key>);
    tsl::robin_map<Key, Entry, BytewiseHash> entries_;
    size_t bytes_ = 0, kept_ = 0;
    std::chrono::steady_clock::time_point last_sweep_;
};

} // namespace tepui::gl
