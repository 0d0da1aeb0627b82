// The result of a link, which never changes, and the values that the application sets on it.
#pragma once

#include "compiler/glsl/link.hpp"
#include "gl/device.hpp"
#include "gl/draw/derived.hpp"
#include "gl/variant/variant.hpp"
#include "util/blob.hpp"

namespace tepui::gl {

// What a uniform location stands for: one element of a uniform.
struct UniformLocation {
    static constexpr uint32_t pack(GLenum type, unsigned columns, unsigned rows) {
        return type | columns << 16 | rows << 24;
    }

    uint32_t plain_shape = 0; // pack() of the values that it takes without conversion; 0 if there are none
    uint32_t storage = 0;     // a word of the constants, or a slot
    uint32_t elements = 0;    // from this one to the last; 0 for a location that no uniform has
    glsl::ValueKind kind = glsl::ValueKind::float32;
    uint8_t columns = 0;
    uint8_t rows = 0;
    bool is_array = false;
    bool idle = false; // the source gives it to an inactive uniform: setting it does nothing
};

// What a name such as "lights[2].colour[1]" refers to.
struct FoundResource {
    const glsl::Resource* resource = nullptr;
    uint32_t index = GL_INVALID_INDEX;
    uint32_t element = 0;
};

class Executable : public RefCounted {
public:
    // `plain` has no code if the program must be joined to others, or to a key, before it can be compiled.
    Executable(Hash128 identity, std::unique_ptr<glsl::LinkedProgram> linked, Variant plain);

    void serialize(BlobWriter& out) const;
    // Null if the bytes aren't an executable.
    static Ref<Executable> deserialize(BlobReader& in, pipe::Screen& screen);

    FoundResource find(glsl::Interface interface, std::string_view name) const;

    const Hash128 identity; // stands for all that went into the link
    const std::unique_ptr<const glsl::LinkedProgram> linked;
    const glsl::Reflection& reflection;
    const Variant plain; // under the default key
    const std::vector<UniformLocation> locations;

private:
    struct IndexEntry {
        uint64_t key; // of its interface and name
        uint32_t index;
        std::string_view name; // without a final "[0]"
    };
    FoundResource find_exactly(glsl::Interface interface, std::string_view name) const;

    std::vector<IndexEntry> index_; // sorted by key
};

// The uniforms and bindings of a program, or of several joined, indexed as the shaders index them.
struct ProgramValues {
    std::vector<uint32_t> constants;
    std::vector<UnitSlot> samplers;
    std::vector<UnitSlot> images;
    std::vector<BlockSlot> uniform_buffers;
    std::vector<BlockSlot> storage_buffers;

    // Whether samplers of different types share a texture unit, which forbids drawing.
    bool has_sampler_conflict() const;
};

// An executable as a program object holds it, from one successful link to the next.
class Installation : public RefCounted {
public:
    explicit Installation(Ref<const Executable> installed);

    const Ref<const Executable> executable;
    const std::span<const UniformLocation> locations;
    ProgramValues values;
    bool sampler_conflict = false;
};

// Stands for all that a compile or a link depends on, besides the application's input.
Hash128 device_key(const Device& device);

} // namespace tepui::gl
