// Converted copies of the arrays in buffers that the screen can't fetch as they are.
#pragma once

#include "gl/draw/kept.hpp"
#include "gl/vertex/vertex_array.hpp"

namespace tepui::gl {

// How an attribute's elements are stored in a copy, one after another.
struct ConvertedFormat {
    ConvertedFormat(const VertexAttribute& attribute, const pipe::Caps& caps);
    void convert(std::byte* out, const aux::VertexSource& source) const {
        (is_widened ? aux::widen_vertices : aux::pack_vertices)(out, source);
    }

    bool is_widened;
    uint32_t bytes;
    pipe::Format format;
};

class KeptArrays {
public:
    // The attribute's first element in a copy; nothing if there is none.
    std::optional<pipe::VertexBuffer> find(Context& ctx, const VertexAttribute& attribute,
                                           const VertexBinding& binding);
    // Makes the copy once draws have converted several times the elements that it takes.
    void note_conversion(Context& ctx, const VertexAttribute& attribute, const VertexBinding& binding,
                         uint64_t elements);

private:
    // A copy has every element of the buffer that is in step with the array's, so that it serves any offset.
    struct Source {
        uint64_t contents;
        uint32_t phase;
        uint32_t stride;
        aux::VertexFormat format;
        std::array<uint8_t, 3> padding = {};
        bool operator==(const Source&) const = default;
    };
    struct Copy {
        Ref<pipe::Buffer> buffer;
    };

    static std::optional<Source> source_of(const VertexAttribute& attribute, const VertexBinding& binding);

    KeptMap<Source, Copy> copies_;
};

} // namespace tepui::gl
