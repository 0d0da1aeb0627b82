#include "util/blob.hpp"

#include <new>
#include <zstd.h>

#include "util/build_id.hpp"

namespace tepui {

namespace {

constexpr size_t largest_payload = size_t{1} << 28;

Hash128 seal_checksum(Hash128 key, std::span<const uint8_t> compressed) {
    return hash_bytes_128(compressed.data(), compressed.size(), hash_bytes_128(&key, sizeof key, build_id()));
}

} // namespace

void BlobWriter::append(const void* data, size_t size) {
    const auto* first = static_cast<const uint8_t*>(data);
    bytes_.insert(bytes_.end(), first, first + size);
}

const uint8_t* BlobReader::take(size_t size) {
    failed_ = failed_ || size > rest_.size();
    if (failed_)
        return nullptr;
    const uint8_t* data = rest_.data();
    rest_ = rest_.subspan(size);
    return data;
}

Bytes seal(Hash128 key, std::span<const uint8_t> payload) {
    Bytes sealed(sizeof(Hash128) + ZSTD_compressBound(payload.size()));
    const std::span body = std::span(sealed).subspan(sizeof(Hash128));
    const size_t size = ZSTD_compress(body.data(), body.size(), payload.data(), payload.size(), 1);
    if (ZSTD_isError(size))
        throw std::bad_alloc(); // the buffer is large enough, so only zstd's own memory can have run out
    const Hash128 checksum = seal_checksum(key, body.first(size));
    std::memcpy(sealed.data(), &checksum, sizeof checksum);
    sealed.resize(sizeof checksum + size);
    return sealed;
}

std::optional<Bytes> unseal(Hash128 key, std::span<const uint8_t> sealed) {
    if (sealed.size() <= sizeof(Hash128))
        return std::nullopt;
    const std::span body = sealed.subspan(sizeof(Hash128));
    if (BlobReader(sealed).read<Hash128>() != seal_checksum(key, body))
        return std::nullopt;
    const unsigned long long size = ZSTD_getFrameContentSize(body.data(), body.size());
    if (size > largest_payload)
        return std::nullopt;
    Bytes payload(size);
    if (ZSTD_decompress(payload.data(), payload.size(), body.data(), body.size()) != size)
        return std::nullopt;
    return payload;
}

} // namespace tepui
