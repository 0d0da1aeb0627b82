// The tables that shaders read: filled from the state block, and handed over in user SGPRs or in memory.
#pragma once

#include "gallium/drivers/radeon/descriptors.hpp"
#include "gallium/drivers/radeon/program.hpp"
#include "gallium/drivers/radeon/recorder.hpp"
#include "gallium/native/buffer.hpp"

namespace tepui::radeon {

using native::Buffer;
using native::downcast;

class Bindings {
public:
    explicit Bindings(Recorder& recorder) : recorder_(recorder) {}

    // Fills the tables of the dirty groups, and adds what they point to to the batch.
    void gather(const pipe::State& state, const Interface& interface, pipe::DirtyMask dirty);
    void gather_vertices(const pipe::State& state, uint32_t attributes);
    // Adds the range to the batch. `group` is marked dirty whenever its buffer moves.
    BufferDescriptor bind(const pipe::BufferRange& range, pipe::Dirty group, bool is_written);
    // The words must last until emit().
    void set(Table table, const void* words, size_t bytes) {
        tables_[static_cast<size_t>(table)] = {static_cast<const uint32_t*>(words),
                                               static_cast<uint32_t>(bytes)};
        changed_ |= table;
    }
    // For a table that is in GPU memory already.
    void set_address(Table table, uint64_t address) {
        tables_[static_cast<size_t>(table)] = {.address = address};
        changed_ |= table;
    }
    // Has the next emit() hand these over again.
    void touch(Tables tables) { changed_ |= tables; }

    // Hands over the tables that have changed.
    void emit(const Pipeline& pipeline);
    bool has_changed() const { return static_cast<bool>(changed_); }

private:
    struct Contents {
        const uint32_t* words = nullptr;
        uint32_t bytes = 0;
        uint64_t address = 0;
    };
    struct TextureSlot {
        ImageDescriptor image;
        std::array<uint32_t, 4> sampler;
    };
    static_assert(sizeof(TextureSlot) == amd::compiler::texture_slot_words * 4);

    // Slots past the highest one in use are left out.
    template <class Slot, size_t count>
    void set_slots(Table table, const std::array<Slot, count>& slots, uint64_t used) {
        set(table, slots.data(), std::bit_width(used) * sizeof(Slot));
    }
    void gather_textures(const pipe::State& state, uint64_t slots);
    void gather_images(const pipe::State& state, uint32_t slots);

    Recorder& recorder_;
    const FormatTable& formats_ = hardware_formats();
    Tables changed_;
    std::array<Contents, amd::compiler::table_count> tables_;
    std::array<BufferDescriptor, pipe::max_vertex_attributes> attributes_ = {};
    std::array<uint32_t, pipe::max_vertex_attributes> divisors_ = {};
    std::array<TextureSlot, pipe::max_texture_slots> textures_ = {};
    std::array<BufferDescriptor, pipe::max_uniform_buffer_slots> uniform_buffers_ = {};
    std::array<BufferDescriptor, pipe::max_storage_buffer_slots> storage_buffers_ = {};
    std::array<ImageDescriptor, pipe::max_image_slots> images_ = {};
};

} // namespace tepui::radeon
