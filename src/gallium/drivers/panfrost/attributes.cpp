// The attribute unit finds an element from a thread's place in the whole draw, by dividing it by the stride
// of instances or taking the remainder. It then adds the draw's first vertex.
#include "gallium/drivers/panfrost/fixed_function.hpp"
#include "gallium/drivers/panfrost/stage_bindings.hpp"

namespace tepui::panfrost {
namespace {

using compiler::TableEntry;
using desc::BufferType;

// Each attribute has two records, since some types continue in the next.
struct Records {
    desc::AttributeBuffer buffer{.type = BufferType::plain};
    std::array<uint32_t, 4> continuation{};
    uint32_t format = 0;
    int32_t offset = 0;
};

class AttributeBinder {
public:
    AttributeBinder(Batch& batch, const pipe::State& state, const JobValues& job)
        : batch_(batch), state_(state), job_(job),
          stride_(job.instances > 1 ? instance_stride(job.vertices) : 0) {}

    Records vertex_input(const TableEntry& entry) {
        const pipe::VertexInput& input = *state_.vertex_input;
        if ((input.layout.enabled >> entry.slot & 1) == 0)
            return constant(entry.type, state_.current_attributes[entry.slot]);
        const pipe::VertexAttribute& attribute = input.layout.attributes[entry.slot];
        const pipe::VertexStep& step = input.layout.steps[attribute.buffer];
        const pipe::VertexBuffer& source = input.buffers[attribute.buffer];
        const size_t start = source.offset + attribute.offset;
        if (!source.buffer || start >= source.buffer->size) [[unlikely]]
            return constant(entry.type, {});
        Buffer& buffer = downcast(*source.buffer);
        buffer.note_bound_as(pipe::Dirty::vertex_buffers);
        batch_.read(buffer.storage());
        const uint64_t address = buffer.place().address + start;
        const auto skipped = static_cast<uint32_t>(address % 64);
        Records records{{.type = BufferType::plain,
                         .address_by_64 = address / 64,
                         .stride = step.stride,
                         .size = static_cast<uint32_t>(buffer.size - start + skipped)},
                        {},
                        format_of(attribute.format),
                        static_cast<int32_t>(skipped)};
        if (step.divisor >= job_.instances)
            records.buffer.stride = 0;
        else if (step.divisor != 0)
            step_by_instance(records, step.divisor);
        else if (stride_ != 0)
            take_remainder(records.buffer, BufferType::modulus);
        return records;
    }

    // Without instances, the divisor is one that no thread reaches.
    Records thread_number(nir::SystemValue value) const {
        Records records{.format = format_of(pipe::Format::r32_uint)};
        desc::AttributeBuffer& buffer = records.buffer;
        if (value == nir::SystemValue::vertex_id) {
            buffer = {.type = BufferType::vertex_id, .shift = 31, .odd_or_round = 4};
            if (stride_ != 0)
                take_remainder(buffer, BufferType::vertex_id);
        } else if (stride_ == 0) {
            buffer = {.type = BufferType::instance_id, .shift = 31, .odd_or_round = 1, .stride = INT32_MAX};
        } else if (std::has_single_bit(stride_)) {
            buffer = {.type = BufferType::instance_id, .shift = std::countr_zero(stride_) - 1U};
        } else {
            const Divisor by(stride_);
            buffer = {.type = BufferType::instance_id,
                      .shift = by.shift,
                      .odd_or_round = by.rounds_down,
                      .stride = by.multiplier};
        }
        return records;
    }

    Records image(unsigned slot, bool is_written) {
        Records records{{.type = BufferType::linear_image, .stride = 4},
                        {BufferType::continuation},
                        format_of(pipe::Format::r32_uint)};
        if (!state_.images[slot])
            return records;
        const pipe::ViewDescription& view = state_.images[slot]->description;
        Texture& texture = downcast(*state_.images[slot]->texture);
        Storage& storage = *texture.backing().storage;
        batch_.read(storage);
        if (is_written) {
            batch_.write(storage);
            texture.add_contents(pipe::Aspect::color, view.first_level);
        }
        const Plane& plane = texture.backing().main;
        const Plane::Level& level = plane.levels[view.first_level];
        const pipe::Box box = texture.description.level_box(view.first_level);
        const bool is_volume = view.target == pipe::TextureTarget::d3;
        const uint32_t slices = is_volume ? box.depth : view.layers;
        records.buffer = {
            .type = plane.is_tiled() ? BufferType::tiled_image : BufferType::linear_image,
            .address_by_64 =
                (storage.address + plane.offset_of(view.first_level, is_volume ? 0 : view.first_layer)) / 64,
            .stride = plane.element_bytes,
            .size = slices * level.surface_bytes};
        records.continuation = std::bit_cast<std::array<uint32_t, 4>>(
            desc::ImageContinuation{.type = BufferType::continuation,
                                    .last_x = box.width - 1U,
                                    .last_y = box.height - 1U,
                                    .last_z = slices - 1,
                                    .row_stride = level.row_stride,
                                    .slice_stride = slices > 1 ? level.surface_bytes : 0});
        records.format = format_of(view.format);
        return records;
    }

private:
    uint32_t format_of(pipe::Format format) const { return formats_[static_cast<size_t>(format)].pixel; }

    Records constant(nir::BaseType type, const pipe::ColorBits& value) {
        using enum pipe::Format;
        return {{.type = BufferType::plain, .address_by_64 = batch_.push(value) / 64, .size = sizeof value},
                {},
                format_of(type == nir::BaseType::float32 ? r32g32b32a32_sfloat
                          : type == nir::BaseType::int32 ? r32g32b32a32_sint
                                                         : r32g32b32a32_uint)};
    }

    void take_remainder(desc::AttributeBuffer& buffer, uint32_t type) const {
        buffer.type = type;
        buffer.shift = std::countr_zero(stride_);
        buffer.odd_or_round = stride_ >> buffer.shift >> 1;
    }

    void step_by_instance(Records& records, uint32_t divisor) const {
        desc::AttributeBuffer& buffer = records.buffer;
        records.offset = static_cast<int32_t>(records.offset - job_.first_vertex * buffer.stride);
        const uint32_t threads = stride_ * divisor;
        if (std::has_single_bit(threads)) {
            buffer.type = BufferType::shifted;
            buffer.shift = std::countr_zero(threads);
            return;
        }
        const Divisor by(threads);
        buffer.type = BufferType::divided;
        buffer.shift = by.shift;
        buffer.odd_or_round = by.rounds_down;
        records.continuation = std::bit_cast<std::array<uint32_t, 4>>(desc::DivisorContinuation{
            .type = BufferType::continuation, .multiplier = by.multiplier, .divisor = divisor});
    }

    Batch& batch_;
    const pipe::State& state_;
    const JobValues& job_;
    const uint32_t stride_; // of instances; 0 if there is only one
    const FormatTable& formats_ = hardware_formats();
};

} // namespace

void bind_attributes(Batch& batch, const pipe::State& state, const Shader& shader, const JobValues& job,
                     desc::Draw& draw) {
    constexpr size_t pair_bytes = 2 * sizeof(desc::AttributeBuffer);
    const std::span<const TableEntry> entries = shader.binary.tables.attributes;
    const Place place = batch.allocate(entries.size() * (pair_bytes + sizeof(desc::Attribute)));
    auto* attributes = reinterpret_cast<desc::Attribute*>(place.data + entries.size() * pair_bytes);
    AttributeBinder binder(batch, state, job);
    for (uint32_t index = 0; index < entries.size(); ++index) {
        const TableEntry& entry = entries[index];
        const Records records =
            entry.kind == TableEntry::io ? binder.vertex_input(entry)
            : entry.kind == TableEntry::image
                ? binder.image(entry.slot, (shader.interface.images_written >> entry.slot & 1) != 0)
                : binder.thread_number(nir::SystemValue{entry.slot});
        std::memcpy(place.data + index * pair_bytes, &records, pair_bytes);
        attributes[index] = {2 * index, 1, records.format, records.offset};
    }
    draw.attribute_buffers = place.address;
    draw.attributes = place.address + entries.size() * pair_bytes;
}

} // namespace tepui::panfrost
