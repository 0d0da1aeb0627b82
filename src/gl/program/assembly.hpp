// A context's own copy of the values of one or more programs, laid end to end as one pipe program reads them.
// Pipelines need it because they join programs, and programs that read GL state because other contexts may be
// drawing with them in another state. All other programs are drawn with in place.
#pragma once

#include <tsl/robin_map.h>

#include "gl/program/objects.hpp"

namespace tepui::gl {

class Assembly {
public:
    // Assembles the programs, of which some may be null or repeated. Returns why they can't run together.
    std::string assemble(const Device& device, std::span<Program* const> programs);

    // Copies words of a program's constants again, if it is one of the parts.
    void refresh_constants(const Installation& installed, size_t first, size_t count);
    void write_state(glsl::StateKind kind, const std::array<float, 4>& value);

    const glsl::ProgramFacts& first_part() const { return parts_[0].installed->executable->reflection.facts; }

    ProgramValues values;
    pipe::Program* code = nullptr; // null if there is neither a vertex nor a compute shader

private:
    struct Part {
        Ref<const Installation> installed;
        glsl::SlotCounts first;
    };
    struct Combination {
        Ref<pipe::Program> code;
        std::string error;
    };

    glsl::SlotCounts size() const;
    void add_part(const Installation& installed);
    const Combination& find_combination(const Device& device);
    Combination combine(const Device& device, Hash128 key) const;

    std::vector<Part> parts_;
    tsl::robin_map<Hash128, Combination, BytewiseHash> combinations_;
};

// Assembles the stages of a pipeline that do `work`. Returns why they can't.
std::string assemble_pipeline(Context& ctx, const Pipeline& pipeline, Work work);

} // namespace tepui::gl
