#include "gallium/drivers/radeon/bindings.hpp"

#include "gallium/drivers/radeon/sampler.hpp"
#include "gallium/drivers/radeon/texture.hpp"

namespace tepui::radeon {

using pipe::Dirty;

void Bindings::gather_textures(const pipe::State& state, uint64_t slots) {
    for (const unsigned slot : SetBits(slots)) {
        const TextureView& view = downcast(*state.textures[slot].view);
        auto& sampler = static_cast<Sampler&>(*state.textures[slot].sampler);
        recorder_.use(*view.storage);
        if (sampler.border_table) [[unlikely]]
            recorder_.hold(sampler, sampler.used);
        textures_[slot] = {view.sampled, sampler.descriptor};
    }
    set_slots(Table::textures, textures_, slots);
}

void Bindings::gather_images(const pipe::State& state, uint32_t slots) {
    for (const unsigned slot : SetBits(slots)) {
        images_[slot] = {};
        if (const pipe::TextureView* view = state.images[slot]) {
            recorder_.use(*downcast(*view).storage);
            images_[slot] = downcast(*view).stored;
        }
    }
    set_slots(Table::images, images_, slots);
}

BufferDescriptor Bindings::bind(const pipe::BufferRange& range, Dirty group, bool is_written) {
    if (!range.buffer)
        return {};
    Buffer& buffer = downcast(*range.buffer);
    buffer.note_bound_as(group);
    recorder_.use(buffer.storage());
    if (is_written) {
        recorder_.use_to_write(buffer.storage());
        buffer.add_contents(range.offset, range.size);
    }
    return raw_buffer(buffer.place().address + range.offset, range.size);
}

void Bindings::gather(const pipe::State& state, const Interface& interface, pipe::DirtyMask dirty) {
    if (dirty.has(Dirty::program))
        dirty = pipe::DirtyMask::all();
    if (dirty.has(Dirty::constants))
        set(Table::constants, state.constants, interface.constants_bytes);
    if (dirty.has(Dirty::textures) && interface.textures != 0)
        gather_textures(state, interface.textures);
    if (dirty.has(Dirty::images) && interface.images != 0)
        gather_images(state, interface.images);
    if (dirty.has(Dirty::uniform_buffers) && interface.uniform_buffers != 0) {
        for (const unsigned slot : SetBits(interface.uniform_buffers))
            uniform_buffers_[slot] = bind(state.uniform_buffers[slot], Dirty::uniform_buffers, false);
        set_slots(Table::uniform_buffers, uniform_buffers_, interface.uniform_buffers);
    }
    if (dirty.has(Dirty::storage_buffers) && interface.storage_buffers != 0) {
        for (const unsigned slot : SetBits(interface.storage_buffers)) {
            storage_buffers_[slot] = bind(state.storage_buffers[slot], Dirty::storage_buffers,
                                          (interface.storage_buffers_written >> slot & 1) != 0);
        }
        set_slots(Table::storage_buffers, storage_buffers_, interface.storage_buffers);
    }
}

// Formats are in the descriptors, so shaders depend on none. A constant attribute is a buffer without a
// stride.
void Bindings::gather_vertices(const pipe::State& state, uint32_t attributes) {
    const pipe::VertexInput& input = *state.vertex_input;
    for (const unsigned slot : SetBits(attributes & input.layout.enabled)) {
        const pipe::VertexAttribute& attribute = input.layout.attributes[slot];
        const pipe::VertexStep& step = input.layout.steps[attribute.buffer];
        const pipe::VertexBuffer& source = input.buffers[attribute.buffer];
        const HardwareFormat& format = formats_[static_cast<size_t>(attribute.format)];
        const size_t offset = source.offset + attribute.offset;
        divisors_[slot] = step.divisor;
        if (!source.buffer || offset + format.bytes > source.buffer->size) [[unlikely]] {
            attributes_[slot] = {};
            continue;
        }
        Buffer& buffer = downcast(*source.buffer);
        buffer.note_bound_as(Dirty::vertex_buffers);
        recorder_.use(buffer.storage());
        attributes_[slot] =
            element_buffer(buffer.place().address + offset, buffer.size - offset, format, step.stride);
    }
    for (const unsigned slot : SetBits(attributes & ~input.layout.enabled)) {
        const pipe::ColorBits& value = state.current_attributes[slot];
        const Place place = recorder_.allocate(sizeof value);
        std::memcpy(place.data, &value, sizeof value);
        attributes_[slot] = element_buffer(place.address, sizeof value,
                                           formats_[static_cast<size_t>(pipe::Format::r32g32b32a32_uint)], 0);
    }
    set_slots(Table::vertex_attributes, attributes_, attributes);
    set_slots(Table::divisors, divisors_, attributes);
}

void Bindings::emit(const Pipeline& pipeline) {
    using Form = amd::compiler::UserData::Form;
    const Tables changed = changed_;
    for (const unsigned index : SetBits((changed & pipeline.by_address).bits())) {
        Contents& table = tables_[index];
        if (table.words) {
            const Place place = recorder_.allocate(table.bytes);
            std::memcpy(place.data, table.words, table.bytes);
            table.address = place.address;
        }
    }
    uint32_t* out = recorder_.commands.next;
    for (const UserData& run : pipeline.user_data) {
        if (!changed.has(run.table))
            continue;
        const Contents& table = tables_[static_cast<size_t>(run.table)];
        out[0] = run.header;
        out[1] = run.offset;
        if (run.form == Form::words) {
            std::memcpy(out + 2, table.words + run.first_word, run.count * sizeof *out);
        } else if (run.form == Form::address) {
            std::memcpy(out + 2, &table.address, sizeof table.address);
        } else {
            const BufferDescriptor whole = raw_buffer(table.address, table.bytes);
            std::memcpy(out + 2, &whole, sizeof whole);
        }
        out += 2 + run.count;
    }
    recorder_.commands.next = out;
    changed_ = {};
}

} // namespace tepui::radeon
