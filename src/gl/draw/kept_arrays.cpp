#include "gl/draw/kept_arrays.hpp"

#include "gl/context.hpp"

namespace tepui::gl {

ConvertedFormat::ConvertedFormat(const VertexAttribute& attribute, const pipe::Caps& caps)
    : is_widened(attribute.fetched_as == pipe::Format::none ||
                 attribute.format.bytes() % attribute.format.alignment(caps.vertex_words) != 0),
      bytes(is_widened ? attribute.format.channels * 4 : attribute.format.bytes()),
      format(is_widened ? attribute.format.widened() : attribute.fetched_as) {}

std::optional<KeptArrays::Source> KeptArrays::source_of(const VertexAttribute& attribute,
                                                        const VertexBinding& binding) {
    Buffer* buffer = binding.client_memory ? nullptr : binding.buffer.get();
    if (!buffer || binding.stride == 0 ||
        !buffer->contains(binding.offset, size_t{attribute.relative_offset} + attribute.format.bytes()))
        return std::nullopt;
    const uint64_t contents = buffer->contents_serial();
    const auto phase = static_cast<uint32_t>((binding.offset + attribute.relative_offset) % binding.stride);
    return contents != 0 ? std::optional(Source{contents, phase, binding.stride, attribute.format})
                         : std::nullopt;
}

std::optional<pipe::VertexBuffer> KeptArrays::find(Context& ctx, const VertexAttribute& attribute,
                                                   const VertexBinding& binding) {
    const std::optional<Source> source = source_of(attribute, binding);
    const Copy* copy = source ? copies_.find(*source) : nullptr;
    if (!copy)
        return std::nullopt;
    const size_t first = (binding.offset + attribute.relative_offset) / binding.stride;
    return pipe::VertexBuffer{copy->buffer.get(), first * ConvertedFormat(attribute, ctx.caps).bytes};
}

void KeptArrays::note_conversion(Context& ctx, const VertexAttribute& attribute, const VertexBinding& binding,
                                 uint64_t elements) {
    const std::optional<Source> source = source_of(attribute, binding);
    if (!source || copies_.find(*source))
        return;
    const Buffer& buffer = *binding.buffer;
    const ConvertedFormat converted(attribute, ctx.caps);
    const size_t count = (buffer.size - source->phase - attribute.format.bytes()) / binding.stride + 1;
    if (!copies_.note_work(*source, elements, count) || count > copies_.largest_buffer / converted.bytes)
        return;
    std::vector<std::byte> values(count * converted.bytes);
    converted.convert(values.data(), {attribute.format,
                                      ctx.pipe.read_buffer(*buffer.storage, 0, buffer.size) + source->phase,
                                      binding.stride, count});
    Copy copy = {ctx.screen.create_buffer(values.size(), pipe::BufferAccess::rare)};
    ctx.pipe.write_buffer(*copy.buffer, 0, values.size(), values.data());
    copies_.keep(*source, std::move(copy));
}

} // namespace tepui::gl
