// What the programs in use become under one key.
#pragma once

#include "compiler/glsl/link.hpp"
#include "gallium/auxiliary/staged_shaders.hpp"
#include "gl/device.hpp"
#include "gl/draw/derived.hpp"
#include "gl/variant/key.hpp"
#include "gl/variant/state_values.hpp"

namespace tepui::gl {

// The further programs of a staged draw, and what passes between them.
struct Staging {
    Ref<pipe::Program> capture;
    Ref<pipe::Program> geometry; // null without a geometry shader
    aux::StagedSlots slots;
    aux::VertexRecord captured, replayed;
    uint64_t flat_slots = 0;
    uint64_t linear_slots = 0;                             // those without perspective
    uint32_t emitted_vertices = 0, emitted_primitives = 0; // by each run of the geometry shader, at most
};

struct Variant {
    void serialize(BlobWriter& out) const;
    // False if the bytes aren't a variant.
    bool deserialize(BlobReader& in, pipe::Screen& screen);

    Ref<pipe::Program> code; // of a staged draw: the replay
    std::string error;       // why there is none
    StateReads reads;
    uint32_t attributes = 0;
    glsl::AttributeSources sources = glsl::generic_sources;
    // Slots after those of the programs.
    std::vector<UnitSlot> samplers;
    std::vector<uint8_t> buffer_textures; // what each storage buffer stands for: see buffer_in_slot()
    std::optional<Staging> staging;
};

// `program` is lowered, and may lack any stage that the key supplies. `reads` are its own.
Variant make_variant(const Device& device, const glsl::LinkedProgram& program, const glsl::SlotCounts& slots,
                     StateReads reads, const VariantKey& key);

// Whether the default key gives a program whose constants and slots are the linked one's.
bool has_default_variant(const Device& device, const glsl::LinkedProgram& program);

} // namespace tepui::gl
