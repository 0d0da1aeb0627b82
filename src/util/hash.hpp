// Hashing of byte strings, by xxHash.
#pragma once

#include <cstddef>
#include <cstdint>

namespace tepui {

// Wide enough to stand for its input, as a cache key does.
struct Hash128 {
    uint64_t low = 0;
    uint64_t high = 0;
    bool operator==(const Hash128&) const = default;
};

uint64_t hash_bytes(const void* data, size_t size, uint64_t seed = 0);
// Pass the hash of what came before as `previous` to hash a sequence of strings.
Hash128 hash_bytes_128(const void* data, size_t size, Hash128 previous = {});

// A hash-map hasher for keys that have no padding.
struct BytewiseHash {
    template <class Key>
    size_t operator()(const Key& key) const {
        return hash_bytes(&key, sizeof key);
    }
};

} // namespace tepui
