// The interpreter's pointers. They are worked out here from the types alone, sharing nothing with the passes
// that lower derefs, so that each checks the other.
#pragma once

#include "compiler/nir/interpret.hpp"
#include "compiler/nir/shader.hpp"

#include <map>

namespace tepui::nir {

struct Pointer {
    // How parts follow each other: word after word, a slot for each vector, or by `layout`.
    enum class Spacing : uint8_t { scalars, slots, layout };
    // What array steps choose before they start to move `offset`.
    enum class Choice : uint8_t { none, vertex, buffer };

    std::span<uint32_t> words{}; // empty once out of bounds
    uint64_t offset = 0;         // in words, like the stride
    uint32_t component_stride = 1;
    uint32_t resource = 0; // the slot of a buffer or a sampler
    const Variable* variable = nullptr;
    Layout layout{};
    Spacing spacing = Spacing::scalars;
    Choice choice = Choice::none;

    uint32_t read(unsigned component) const {
        const uint64_t at = offset + uint64_t{component} * component_stride;
        return at < words.size() ? words[at] : 0;
    }
    void write(unsigned component, uint32_t word) const {
        const uint64_t at = offset + uint64_t{component} * component_stride;
        if (at < words.size())
            words[at] = word;
    }
};

// Variables that the machine has no place for, made when first used.
using VariableWords = std::map<const Variable*, std::vector<uint32_t>>;

// Memory as one invocation sees it.
class InvocationMemory {
public:
    InvocationMemory(const Shader& shader, Machine& machine, VariableWords& shared)
        : system_values(machine.system_values), shader_(shader), machine_(machine), shared_(shared) {}

    Pointer variable(const Variable& variable);
    Pointer buffer(Mode mode, uint32_t slot) const;
    Pointer member(Pointer parent, const Type* type, unsigned field) const;
    Pointer element(Pointer parent, const Type* type, uint32_t index) const;
    static Pointer neighbour(Pointer parent, const Type* type, int32_t index);
    void copy(const Pointer& to, const Pointer& from, const Type* type) const;

    std::array<Constant, system_value_count> system_values;

private:
    Pointer interface_variable(const Variable& variable) const;

    const Shader& shader_;
    Machine& machine_;
    VariableWords& shared_;
    VariableWords private_;
};

} // namespace tepui::nir
