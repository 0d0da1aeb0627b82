// What kinds of thing a shader holds, so that a pass with nothing to do is never started.
#pragma once

#include "compiler/nir/shader.hpp"
#include "util/flags.hpp"

namespace tepui::nir {

inline constexpr Flags<Mode> private_modes = {Mode::local, Mode::global};

struct Contents {
    explicit Contents(const Function& function);

    template <class... Ops>
    bool has(Ops... any) const {
        return (ops[static_cast<unsigned>(any)] || ...);
    }

    std::array<bool, op_count> ops{};
    Flags<Mode> modes;    // of derefs
    Flags<Mode> indirect; // of derefs with an index that is not constant
};

// Copies of more vectors than this become loops.
inline constexpr uint32_t max_expanded_copy = 256;

class Derefs;

// An access is repeated for each slot that its indices may pick.
uint32_t access_count(const Derefs& derefs, Value deref);
// About how many instructions this one is after lowering.
uint32_t expanded_size(const Shader& shader, const Function& function, const Instr& instr);

} // namespace tepui::nir
