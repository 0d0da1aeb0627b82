// Keeps objects alive while a batch of GPU work may use them, at the price of one comparison a use.
#pragma once

#include "util/ref.hpp"

#include <vector>

namespace tepui::aux {

// Names a stretch of one context's work, such as a batch. No two are equal in a process, and none is zero.
class Serial {
public:
    static Serial first_of_new_context() {
        static std::atomic<uint64_t> contexts = 0;
        return Serial((contexts.fetch_add(1, std::memory_order_relaxed) << count_bits) + 1);
    }
    Serial next() const { return Serial(value_ + 1); }
    bool operator==(const Serial&) const = default;

private:
    friend class UseStamp;
    static constexpr unsigned count_bits = 40;
    explicit Serial(uint64_t value) : value_(value) {}

    uint64_t value_;
};

// The last serial under which an object was used. Plain loads and stores: contexts on other threads may
// overwrite it, which costs a second reference and never a missing one.
class UseStamp {
public:
    bool is(Serial serial) const { return serial_.load(std::memory_order_relaxed) == serial.value_; }
    bool is_unused() const { return serial_.load(std::memory_order_relaxed) == 0; }
    // Never false if set(serial) was the last call from that serial's context.
    bool may_be(Serial serial) const { return is(serial) || contested_.load(std::memory_order_relaxed); }

    // No context but that of `serial` has set it.
    bool is_only_by(Serial serial) const {
        return (serial_.load(std::memory_order_relaxed) ^ serial.value_) >> Serial::count_bits == 0 &&
               !contested_.load(std::memory_order_relaxed);
    }

    void set(Serial serial) {
        const uint64_t previous = serial_.exchange(serial.value_, std::memory_order_relaxed);
        if (previous != 0 && (previous ^ serial.value_) >> Serial::count_bits != 0)
            contested_.store(true, std::memory_order_relaxed);
    }

private:
    std::atomic<uint64_t> serial_ = 0;
    std::atomic<bool> contested_ = false;
};

using HeldObjects = std::vector<Ref<const RefCounted>>;

} // namespace tepui::aux
