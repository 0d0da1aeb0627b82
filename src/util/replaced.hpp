// A value that stands in for another until the end of a scope.
#pragma once

#include <utility>

namespace tepui {

template <class T>
class Replaced {
public:
    Replaced(T& place, T value) : place_(place), old_(std::exchange(place, std::move(value))) {}
    Replaced(const Replaced&) = delete;
    Replaced& operator=(const Replaced&) = delete;
    ~Replaced() { place_ = std::move(old_); }

private:
    T& place_;
    T old_;
};

} // namespace tepui
