// The state of one link, and its steps. link.cpp holds their order.
#pragma once

#include "compiler/glsl/link.hpp"
#include "compiler/glsl/parser/compile.hpp"
#include "compiler/nir/analysis/variable_uses.hpp"
#include "util/text.hpp"

namespace tepui::glsl {

// All the shaders of one stage, as one.
struct LinkedStage {
    std::unique_ptr<nir::Shader> nir;
    Language language;
    bool invariant_all = false;
    std::vector<Declaration> declarations; // by variable, until the stage is optimised
    std::vector<nir::VariableUse> uses;    // by variable, from then on
    // As in CompiledShader, for the directions in which the stage names a member of gl_PerVertex.
    std::array<std::optional<uint32_t>, 2> per_vertex;
    bool resized = false; // arrays have grown, and derefs still name their old types

    nir::Stage stage() const { return nir->stage(); }
    uint8_t bit() const { return static_cast<uint8_t>(1U << static_cast<unsigned>(stage())); }
    uint32_t id_of(const nir::Variable& variable) const {
        return static_cast<uint32_t>(&variable - nir->variables.data());
    }
    const nir::VariableUse& use_of(const nir::Variable& variable) const { return uses[id_of(variable)]; }
    void resize(nir::Variable& variable, const nir::Type* type) {
        resized |= std::exchange(variable.type, type) != type;
    }
    // The pointers last until a variable is added.
    std::vector<nir::Variable*> variables(nir::Mode mode) const;
};

// A variable of some stage.
struct StageVariable {
    LinkedStage* stage = nullptr;
    uint32_t id = 0;

    nir::Variable& operator*() const { return stage->nir->variables[id]; }
    nir::Variable* operator->() const { return &**this; }
    Declaration& declaration() const { return stage->declarations[id]; }
};

// A uniform or a block, with its declaration in each stage that has one. They agree in type and layout.
struct Global {
    std::vector<StageVariable> declarations;

    const nir::Variable& variable() const { return *declarations[0]; }
    uint8_t live_stages() const; // the mask of those whose optimised code uses it
    void set_slot(uint32_t slot) const;
};

// An output and the input of the next stage that it feeds.
struct Connection {
    uint32_t output;
    uint32_t input;
};

// Where two stages meet. Either is null at the open end of a program.
struct Boundary {
    LinkedStage* producer = nullptr;
    LinkedStage* consumer = nullptr;
    std::vector<Connection> connections;
};

struct Linker {
    Linker(const LinkSettings& settings, const Options& options)
        : settings(settings), limits(options.limits), program(std::make_unique<LinkedProgram>()),
          reflection(program->reflection) {}

    template <class... Args>
    void error(fmt::format_string<Args...> pattern, Args&&... arguments) {
        report(pattern, fmt::make_format_args(arguments...));
    }
    void check_limit(uint64_t count, uint64_t limit, std::string_view what,
                     const LinkedStage* stage = nullptr);
    bool failed() const { return errors > 0; }

    // Null if the program lacks it.
    LinkedStage* find(nir::Stage stage);
    // The last stage before the rasteriser, or null.
    LinkedStage* last_vertex_stage();

    Range add_name(std::string_view name);
    // Adds a basic or opaque type, or an array of one, to an interface. The name gains its "[0]" here.
    Resource& add_resource(Interface interface, std::string_view name, const nir::Type* type, uint8_t stages);

    const LinkSettings& settings;
    const Limits& limits;
    std::unique_ptr<LinkedProgram> program;
    Reflection& reflection;

    std::vector<LinkedStage> stages; // in pipeline order
    std::vector<Global> globals;
    std::string log;
    unsigned errors = 0;

private:
    void report(fmt::string_view pattern, fmt::format_args arguments);
};

// merge.cpp: makes one stage of all its shaders.
LinkedStage merge_stage(Linker& linker, std::span<const CompiledShader* const> shaders);

// matching.cpp: whether declarations agree.
// The name by which other shaders know a variable: a block's is that of its type.
std::string_view external_name(const nir::Variable& variable);

// Gives each of two declarations of one variable what only the other states.
void unify_declarations(Linker& linker, StageVariable a, StageVariable b);
void collect_globals(Linker& linker);
// Separate programs are given as linked: without declarations. In ES they must match exactly.
enum class Matching : uint8_t { linked, exact, loose };
void match_varyings(Linker& linker, Boundary& boundary, Matching matching);
void check_varying_locations(Linker& linker, const LinkedStage& stage, nir::Mode mode);

// varyings.cpp. The consumer's uses must be final; this makes the producer's so.
void prune_and_place_varyings(Linker& linker, const Boundary& boundary);

// feedback.cpp
void find_captures(Linker& linker);
void lay_out_captures(Linker& linker);

// locations.cpp: the inputs of the first stage and the outputs of the last.
void place_attributes(Linker& linker, LinkedStage& vertex);
void place_fragment_outputs(Linker& linker, LinkedStage& fragment);
void reflect_inputs_and_outputs(Linker& linker);

// uniforms.cpp, blocks.cpp and limits.cpp
void place_uniforms(Linker& linker);
void place_blocks(Linker& linker);
void place_atomic_counters(Linker& linker);
void check_resource_limits(Linker& linker);

} // namespace tepui::glsl
