// The optimiser's entry points. A linker calls optimize(), places the variables, then calls lower().
#pragma once

#include "compiler/nir/stage.hpp"

#include <cstdint>
#include <string>
#include <string_view>

namespace tepui::nir {

// Limits on growth from inlining and unrolling.
inline constexpr uint32_t max_expanded_instrs = 1 << 19;
inline constexpr uint32_t max_expanded_depth = 256; // calls, branches and loops within each other

// Sees the shader after each pass that changed it.
class PassObserver {
public:
    virtual void after_pass(std::string_view pass, const Shader& shader) = 0;

protected:
    ~PassObserver() = default;
};

struct PassOptions {
    PassObserver* observer = nullptr;

    // The rest is for lower().
    // Where the constants hold a vec4 t, or -1. With it, frag_coord.y becomes y * t.x + t.y and point_coord.y
    // becomes y * t.z + t.w. Points run downwards, so ddy and sample_position take the opposite of that.
    int32_t window_transform = -1;
    // Where the constants hold a float, or -1. A clip distance whose bit that number lacks is written as
    // zero.
    int32_t clip_enables = -1;
    // Private arrays of at most this many vectors leave memory even if they are indexed at run time.
    uint32_t max_select_slots = 0;
    bool narrow_mediump = false; // the target has 16-bit arithmetic
};

// Leaves one function, in which variables of the interface are still reached by derefs. Outputs are never
// read, and are written only at the end and before each emit_vertex. Variables keep their ids, and those of
// the interface are never removed. Returns the limit that the shader passes, or an empty string.
std::string optimize(Shader& shader, const PassOptions& options = {});

// Leaves derefs only to private and constant arrays, and completes shader.info. Variables are placed thus:
//
//   input, output   `slot` and `component`, a slot for each vector. Without a slot, an output is dropped
//                   and an input reads its initialiser, or else zero.
//   uniform         `slot` is its byte offset in the constants, and it lies there as in std140
//   sampler, image  `slot` is the first, and elements follow. In a struct: `sampler_slot`, depth first.
//   atomic counter  `slot` is the storage buffer, and `offset` the place in it
//   block           `slot` is the first buffer, and elements follow
//   shared          placed here; info.compute.shared_bytes is the total
void lower(Shader& shader, const PassOptions& options = {});

} // namespace tepui::nir
