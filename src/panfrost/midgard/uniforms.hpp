// All that is the same for a whole draw lies in one array of words: the program's constants, then the
// driver's values and the shader's constant arrays, then the results of arithmetic on these, which the CPU
// does.
#pragma once

#include "compiler/nir/instr.hpp"

#include <vector>

namespace tepui::mali::compiler {

// Each takes four words.
enum class DriverValue : uint8_t {
    viewport_scale,
    viewport_offset,
    workgroup_count,
    vertices,       // of the draw: the first, and how many an instance has
    storage_buffer, // the address in two words, then the size. Sixteen bytes past the size must be mapped.
    texture_size,   // of the first level, as textureSize gives it
    image_size,
};

// Transform feedback's buffers follow the storage buffers.
inline constexpr uint8_t first_stream_slot = nir::max_buffer_slots;

struct Uniforms {
    struct Given {
        DriverValue value;
        uint8_t slot;
        uint32_t word;
    };
    struct Step {
        nir::Instr instr;
        std::array<std::array<uint16_t, 4>, 4> sources; // words; a vec has them all in the first
        uint32_t dest;
        uint8_t boolean_sources; // a mask; the GPU's true is all ones
    };

    uint32_t blob_words = 0;
    std::vector<uint32_t> tail; // what the words after the blob start as
    std::vector<Given> given;
    std::vector<Step> steps;
    std::vector<uint16_t> pushed; // the word for each lane of r23, r22 and so on
    bool is_loaded = false;       // the shader reads the array as its first uniform buffer

    uint32_t size() const { return blob_words + tail.size(); }
    unsigned registers() const { return pushed.size() / 4; }
    // Returns the first of them, at a multiple of four.
    uint32_t append(std::span<const uint32_t> words);
    // Runs the steps, once the blob, the tail and the given values are in place.
    void compute(std::span<uint32_t> words) const;
};

inline constexpr uint32_t max_uniform_words = 16384;

} // namespace tepui::mali::compiler
