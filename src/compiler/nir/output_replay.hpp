// A replay of a lowered shader that holds its outputs back, so that a pass can read, change, add and drop
// them just before they leave: at the end, or at each emit_vertex.
#pragma once

#include "compiler/nir/replay.hpp"

namespace tepui::nir {

class OutputReplay : public Replay {
public:
    OutputReplay(Builder& builder, const Function& function);
    void run();

protected:
    // Hooks, beside instr(), whose overrides must end in this class's.
    virtual void begin() {}
    // A vertex or fragment is complete.
    virtual void leave_outputs() { store_outputs(); }
    Value instr(Id id) override;

    bool has_output(unsigned slot) const { return widths_[slot] != 0; }
    // Four components. Those that the shader never writes are (0, 0, 0, 1).
    Value output(unsigned slot);
    // Gives the slot the value's width too.
    void set_output(unsigned slot, Value value);
    void drop_output(unsigned slot) { widths_[slot] = 0; }
    void store_outputs();

    ShaderInfo& info;

private:
    void hold(unsigned slot, Value value, unsigned first);

    std::array<uint8_t, max_io_slots> own_widths_{}; // of the shader's own outputs
    std::array<uint8_t, max_io_slots> widths_{};
    std::array<Local, max_io_slots> held_{};
};

// Runs such a pass over a shader, and gathers its info again.
template <class Pass, class... Args>
void rewrite_lowered(Shader& shader, Args&&... args) {
    rewrite<Pass>(shader, shader.main(), std::forward<Args>(args)...);
    gather_info(shader);
}

} // namespace tepui::nir
