// A table of attributes, varyings or images. Each is read from memory when it is first used.
#pragma once

#include "panfrost/sim/formats.hpp"

#include <memory>

namespace tepui::mali::sim {

class Attribute {
public:
    Attribute(Gpu& gpu, uint64_t address, uint64_t buffers);

    Format format;
    uint8_t type = desc::BufferType::plain;
    bool flips_point_coord = false;

    uint64_t buffer_address() const { return buffer_.address_by_64 * uint64_t{64}; }
    // `vertex` counts through all instances. `first` is added after any division.
    Texel load(uint32_t vertex, uint32_t first = 0) const;
    void store(uint32_t vertex, Texel value) const;
    // Nothing outside the image or its buffer.
    std::optional<uint64_t> texel_address(std::array<uint16_t, 4> position) const;
    Texel load_at(std::optional<uint64_t> address) const;
    void store_at(std::optional<uint64_t> address, Texel value) const;

private:
    uint32_t element(uint32_t vertex) const;
    std::optional<uint64_t> element_address(uint32_t index) const;
    std::optional<uint64_t> within_buffer(uint64_t offset) const;

    Memory& memory_;
    int32_t offset_ = 0;
    desc::AttributeBuffer buffer_;
    uint32_t multiplier_ = 0;
    Surface image_;
};

class AttributeTable {
public:
    AttributeTable(Gpu& gpu, uint64_t attributes, uint64_t buffers, uint32_t count)
        : gpu_(gpu), address_(attributes), buffers_(buffers), count_(count) {}

    const Attribute& operator[](uint32_t index) {
        return index < known_.size() && known_[index] ? *known_[index] : read(index);
    }
    std::vector<uint64_t> buffers_used() const;

private:
    const Attribute& read(uint32_t index);

    Gpu& gpu_;
    uint64_t address_, buffers_;
    uint32_t count_;
    std::vector<std::unique_ptr<Attribute>> known_;
};

} // namespace tepui::mali::sim
