// Compiles a lowered shader for Midgard, and says what the driver must bind. See docs/midgard-compiler.md.
#pragma once

#include "panfrost/hw/bundle.hpp"
#include "panfrost/hw/models.hpp"
#include "panfrost/midgard/uniforms.hpp"

namespace tepui::mali::compiler {

// A blend shader has no control flow and no uniforms. It writes the tile buffer's bits to result_color0.
enum BlendInput : uint8_t { blend_source, blend_second_source, blend_tile };

// What a fragment shader's code depends on.
struct FragmentKey {
    uint8_t color_targets = 1; // a mask of the draw buffers that have a target
    uint8_t clobbered = 0;     // the registers that blend shaders use, for targets before the last
    bool dual_source = false;
    bool operator==(const FragmentKey&) const = default;
};

struct BlendTarget {
    uint8_t index = 0;
    uint8_t chunks = 1; // of 128 bits, in all the samples of a pixel
};

struct Options {
    const Model* model = nullptr;
    FragmentKey key{};
    std::optional<BlendTarget> blend{};
    uint64_t varyings_read = ~uint64_t{0}; // by the next stage; no others are stored
    bool captures = false;                 // a vertex shader does its transform feedback, and nothing else

    // For tests and debugging: fewer work registers (at least five), and the checker.
    uint8_t max_registers = 16;
    bool check = false;
};

// Sizes are stored as 16-bit floats.
inline constexpr float max_point_size = 1024;

// An entry of a Draw's table of attributes or varyings.
struct TableEntry {
    enum Kind : uint8_t { io, image, system_value };

    Kind kind = io;
    uint8_t slot = 0;
    nir::BaseType type = nir::BaseType::float32; // of an input, as it is read
    uint8_t components = 0;

    bool operator==(const TableEntry&) const = default;
};

// What the RendererState and the Draw must hold. Textures and samplers are named by their slots.
struct Tables {
    std::vector<TableEntry> attributes, varyings;
    std::vector<uint8_t> uniform_buffers; // the slots of those after the first, which holds the Uniforms
};

struct Launch {
    uint32_t stack_bytes = 0;
    uint8_t first_tag = 0;
    uint8_t work_registers = 0;
    bool has_barrier = false; // or it takes derivatives, for which its threads must also run together
    bool discards = false;
    bool writes_memory = false;
    bool writes_depth = false;
    bool writes_stencil = false;
};

struct Statistics {
    uint32_t instructions = 0;
    uint32_t bundles = 0;
    uint32_t quadwords = 0; // without the padding
    uint32_t spills = 0;    // vectors that live on the stack
};

struct Binary {
    std::vector<Quadword> code; // padded for the instruction prefetcher
    Uniforms uniforms;
    Tables tables;
    Launch launch;
    Statistics statistics;
    std::string error; // why there is no code: the shader passes a limit, or the checker found a fault
};

// Only reads the shader, so several variants may be compiled at once. Throws only std::bad_alloc.
Binary compile(const nir::Shader& shader, const Options& options);

} // namespace tepui::mali::compiler
