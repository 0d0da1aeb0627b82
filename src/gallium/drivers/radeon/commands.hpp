// Writes PM4 packets to memory that the caller has made sure is large enough.
#pragma once

#include "amd/hw/layouts.hpp"

#include <cstring>
#include <span>

namespace tepui::radeon {

namespace reg = amd::reg;
namespace pm4 = amd::pm4;
namespace desc = amd::desc;

constexpr uint32_t low(uint64_t address) {
    return static_cast<uint32_t>(address);
}
constexpr uint32_t high(uint64_t address) {
    return static_cast<uint32_t>(address >> 32);
}
// Surfaces and code are addressed in units of 256 bytes, by 40 bits.
constexpr uint32_t low_256(uint64_t address) {
    return low(address >> 8);
}
constexpr uint32_t high_256(uint64_t address) {
    return high(address >> 8) & 0xff;
}

// A float goes as its bits.
template <class T>
constexpr uint32_t word_of(T value) {
    if constexpr (std::is_floating_point_v<T>)
        return std::bit_cast<uint32_t>(value);
    else
        return static_cast<uint32_t>(value);
}

class Commands {
public:
    Commands() = default;
    explicit Commands(uint32_t* start) : next(start) {}

    template <class... Words>
    void packet(amd::Packet kind, Words... words) {
        put(kind.header(sizeof...(words)), words...);
    }
    template <class... Words>
    void compute_packet(amd::Packet kind, Words... words) {
        put(kind.header(sizeof...(words)) | desc::HEADER.SHADER_TYPE(1), words...);
    }

    // Each sets consecutive registers.
    template <class... Words>
    void set_context(amd::Register first, Words... words) {
        packet(pm4::SET_CONTEXT_REG, first.index - amd::context_registers, words...);
    }
    template <class... Words>
    void set_shader(amd::Register first, Words... words) {
        packet(pm4::SET_SH_REG, first.index - amd::sh_registers, words...);
    }
    template <class... Words>
    void set_config(amd::Register first, Words... words) {
        packet(pm4::SET_UCONFIG_REG, first.index - amd::uconfig_registers, words...);
    }

    void event(amd::Event::Value type, unsigned index = 0);
    // An event that stores counters.
    void sample(amd::Event::Value type, unsigned index, uint64_t address);
    // Stores the GPU's clock once all earlier work is done.
    void store_time(uint64_t address);
    // The command processor does these itself, through the L2 cache, and waits for them.
    void copy(uint64_t to, uint64_t from, uint64_t size);
    void fill_with_zeros(uint64_t to, uint64_t size);
    // A command buffer's length is a multiple of eight words.
    void pad(const uint32_t* start);

    void append(std::span<const uint32_t> words) {
        std::memcpy(next, words.data(), words.size_bytes());
        next += words.size();
    }

    uint32_t* next = nullptr;

private:
    template <class... Words>
    void put(Words... words) {
        uint32_t* out = next;
        ((*out++ = word_of(words)), ...);
        next = out;
    }
    void transfer(amd::DmaSource::Value source, uint64_t to, uint64_t from, uint64_t size);
};

} // namespace tepui::radeon
