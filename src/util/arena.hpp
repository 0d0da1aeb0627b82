// A bump allocator: objects keep their address until the arena dies, and are never destroyed one by one.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

namespace tepui {

class Arena {
public:
    Arena() = default;
    Arena(const Arena&) = delete;
    Arena& operator=(const Arena&) = delete;

    void* allocate(size_t size, size_t align) {
        if (!std::align(align, size, next_, left_)) {
            grow(size + align);
            std::align(align, size, next_, left_);
        }
        left_ -= size;
        return std::exchange(next_, static_cast<std::byte*>(next_) + size);
    }

    template <class T, class... Args>
    T* make(Args&&... args) {
        return new (storage<T>(1)) T{std::forward<Args>(args)...};
    }

    // `count` value-initialised objects.
    template <class T>
    std::span<T> array(size_t count) {
        T* items = storage<T>(count);
        std::uninitialized_value_construct_n(items, count);
        return {items, count};
    }

    template <class T>
    std::span<T> copy(std::span<const T> source) {
        T* items = storage<T>(source.size());
        std::uninitialized_copy(source.begin(), source.end(), items);
        return {items, source.size()};
    }

    std::string_view copy(std::string_view text) {
        return {copy(std::span<const char>(text)).data(), text.size()};
    }

    // Bytes taken from the heap so far.
    size_t capacity() const { return capacity_; }

private:
    template <class T>
    T* storage(size_t count) {
        static_assert(std::is_trivially_destructible_v<T>, "an arena runs no destructors");
        return static_cast<T*>(allocate(sizeof(T[1]) * count, alignof(T)));
    }

    void grow(size_t at_least) {
        const size_t size = std::max(at_least, std::clamp<size_t>(capacity_, 4 << 10, 1 << 20));
        next_ = chunks_.emplace_back(std::make_unique_for_overwrite<std::byte[]>(size)).get();
        left_ = size;
        capacity_ += size;
    }

    std::vector<std::unique_ptr<std::byte[]>> chunks_;
    void* next_ = nullptr;
    size_t left_ = 0;
    size_t capacity_ = 0;
};

} // namespace tepui
