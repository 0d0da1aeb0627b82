// A store of compiled programs that outlives the process: one sealed file an entry, put in place by rename,
// so that processes and threads need no lock. It never reports a failure: what can't be read is a miss, and
// what can't be written is dropped.
#pragma once

#include <string>

#include "util/blob.hpp"

namespace tepui {

class DiskCache {
public:
    static constexpr uint64_t default_capacity = uint64_t{256} << 20;

    // An empty `folder` makes a cache that is switched off.
    explicit DiskCache(std::string folder, uint64_t capacity = default_capacity)
        : folder_(std::move(folder)), capacity_(capacity) {}

    // The process's cache, in default_folder().
    static const DiskCache& instance();
    // TEPUI_CACHE, or else tepui/ in the XDG cache folder; empty for TEPUI_CACHE=off.
    static std::string default_folder();

    bool enabled() const { return !folder_.empty(); }

    // `key` stands for all that the entry depends on, but for the build, which the cache adds.
    std::optional<Bytes> load(Hash128 key) const;
    void store(Hash128 key, std::span<const uint8_t> payload) const;

private:
    struct Place {
        std::string shard;
        std::string file;
    };
    Place place_of(Hash128 key) const;
    uint64_t shard_capacity() const;

    std::string folder_;
    uint64_t capacity_;
};

} // namespace tepui
