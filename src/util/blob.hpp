// Bytes for caches and program binaries. They are read back only by the build that wrote them, so values keep
// their layout in memory; seal() and unseal() refuse everything else.
#pragma once

#include <cstdint>
#include <cstring>
#include <optional>
#include <span>
#include <string_view>
#include <type_traits>
#include <vector>

#include "util/hash.hpp"

namespace tepui {

using Bytes = std::vector<uint8_t>;

class BlobWriter {
public:
    template <class T>
    void write(const T& value) {
        static_assert(std::is_trivially_copyable_v<T>);
        append(&value, sizeof value);
    }
    // A string, vector or span of plain values, with its length.
    template <class Sequence>
    void write_sequence(const Sequence& values) {
        static_assert(std::is_trivially_copyable_v<typename Sequence::value_type>);
        write(static_cast<uint32_t>(values.size()));
        append(values.data(), values.size() * sizeof(typename Sequence::value_type));
    }

    const Bytes& bytes() const { return bytes_; }

private:
    void append(const void* data, size_t size);

    Bytes bytes_;
};

// Reading past the end gives zeros and empty sequences, and marks the reader as failed.
class BlobReader {
public:
    explicit BlobReader(std::span<const uint8_t> bytes) : rest_(bytes) {}

    template <class T>
    T read() {
        T value{};
        if (const uint8_t* data = take(sizeof value))
            std::memcpy(&value, data, sizeof value);
        return value;
    }
    template <class Sequence>
    void read_sequence(Sequence& values) {
        const size_t count = read<uint32_t>();
        const size_t size = count * sizeof(typename Sequence::value_type);
        const uint8_t* data = take(size);
        values.resize(data ? count : 0);
        if (!values.empty())
            std::memcpy(values.data(), data, size);
    }

    bool failed() const { return failed_; }

private:
    const uint8_t* take(size_t size);

    std::span<const uint8_t> rest_;
    bool failed_ = false;
};

// Compresses `payload` and binds it, by a checksum, to `key` and to this build.
Bytes seal(Hash128 key, std::span<const uint8_t> payload);
// Nothing if `sealed` is damaged, or was made for another key or by another build.
std::optional<Bytes> unseal(Hash128 key, std::span<const uint8_t> sealed);

} // namespace tepui
