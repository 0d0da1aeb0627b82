// Samplers, and the table in which the hardware looks up their border colours.
#pragma once

#include "gallium/drivers/radeon/memory.hpp"
#include "gallium/pipe/resource.hpp"

#include <map>

namespace tepui::radeon {

// Samplers with one colour share an entry. Safe on any thread.
class BorderColors final : public RefCounted {
public:
    explicit BorderColors(native::Memory& memory);

    // Throws std::bad_alloc if the table is full.
    uint32_t claim(const pipe::ColorBits& color);
    void drop(const pipe::ColorBits& color) noexcept;

    const Ref<Storage> storage;

private:
    struct Entry {
        uint32_t index;
        uint32_t users;
    };

    std::mutex mutex_;
    std::map<pipe::ColorBits, Entry> entries_;
    aux::RangeAllocator indices_;
};

class Sampler final : public pipe::Sampler {
public:
    Sampler(BorderColors& table, const pipe::SamplerDescription& description);
    ~Sampler() override;

    std::array<uint32_t, 4> descriptor = {};
    Ref<BorderColors> border_table; // if it has an entry there, which batches must keep it alive for
    aux::UseStamp used;

private:
    const pipe::ColorBits border_;
};

} // namespace tepui::radeon
