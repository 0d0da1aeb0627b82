#include "util/hash.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace tepui {

uint64_t hash_bytes(const void* data, size_t size, uint64_t seed) {
    return XXH3_64bits_withSeed(data, size, seed);
}

Hash128 hash_bytes_128(const void* data, size_t size, Hash128 previous) {
    const XXH128_hash_t own = XXH3_128bits(data, size);
    const uint64_t chain[] = {previous.low, previous.high, own.low64, own.high64};
    const XXH128_hash_t hash = XXH3_128bits(chain, sizeof chain);
    return {hash.low64, hash.high64};
}

} // namespace tepui
