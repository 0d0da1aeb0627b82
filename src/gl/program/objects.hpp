// Shader, program and pipeline objects.
#pragma once

#include "gl/context.hpp"
#include "gl/program/jobs.hpp"

namespace tepui::gl {

// Unlike other objects, these keep their names after deletion for as long as anything holds them: a program
// holds its shaders, and a context or pipeline its programs. The name table owns the object throughout.
class ShaderObject : public Object {
public:
    ShaderObject(GLuint name, bool is_program) : Object(name), is_program(is_program) {}

    void hold() { holds_.fetch_add(1, std::memory_order_relaxed); }
    // May destroy the object.
    void let_go(ShareGroup& share);
    void request_deletion(ShareGroup& share);

    bool is_deletion_requested() const { return deletion_requested_; }
    bool is_held() const { return holds_ > (deletion_requested_ ? 0U : 1U); }

    const bool is_program;

private:
    std::atomic<uint32_t> holds_ = 1; // one is the application's, until it asks for deletion
    std::atomic<bool> deletion_requested_ = false;
};

class Shader : public ShaderObject {
public:
    Shader(GLuint name, GLenum type, nir::Stage stage)
        : ShaderObject(name, false), type(type), stage(stage) {}

    const GLenum type;
    const nir::Stage stage;
    SharedText source;       // null before the first
    Ref<CompileJob> compile; // the latest; null before the first
};

class Program : public ShaderObject {
public:
    explicit Program(GLuint name) : ShaderObject(name, true) {}
    ~Program() override;

    void begin_link(Context& ctx);
    // Waits for a link in progress, on which the members from `linked` down depend.
    void settle(Context& ctx) {
        if (unsettled_.load(std::memory_order_acquire)) [[unlikely]]
            finish_link(ctx);
    }
    Ref<LinkJob> link_in_progress(Context& ctx) const;
    // Takes the outcome of a link or of loading a binary; null for a failure.
    void install(Context& ctx, const Ref<Executable>& executable, std::string new_log);

    // What queries see: null unless the latest link succeeded.
    const Executable* executable() const { return linked ? installed->executable.get() : nullptr; }

    std::vector<Shader*> shaders; // held
    glsl::LinkSettings settings;
    bool binary_retrievable_hint = false, next_retrievable_hint = false; // a link brings it into force

    bool linked = false;
    bool validated = false;
    std::string log;
    Ref<Installation> installed; // from the latest successful link, which stays in use after a failed one

private:
    void finish_link(Context& ctx);

    std::atomic<bool> unsettled_ = false;
    Ref<LinkJob> link_;
};

using StagePrograms = std::array<Program*, nir::stage_count>;

class Pipeline : public Object {
public:
    using Object::Object;

    StagePrograms stages = {}; // held
    Program* active = nullptr; // held
    bool validated = false;
    std::string log;
};

// These raise the error for a name that is unknown or of the other kind.
Shader* find_shader(Context& ctx, GLuint name);
Program* find_unsettled_program(Context& ctx, GLuint name);
Program* find_program(Context& ctx, GLuint name);
// Likewise, and for a program that isn't linked.
Program* find_linked_program(Context& ctx, GLuint name);

// Points a holder at another program, or at none.
void hold_program(Context& ctx, Program*& holder, Program* program);
// Call when the current program, the bound pipeline or its active program has changed.
void update_uniform_target(Context& ctx);

// A stage and the tokens that name it.
struct StageTokens {
    nir::Stage stage;
    GLenum shader_type;
    GLbitfield bit;
    GLenum referenced_by;
};
inline constexpr std::array<StageTokens, nir::stage_count> stage_tokens = {{
    {nir::Stage::vertex, GL_VERTEX_SHADER, GL_VERTEX_SHADER_BIT, GL_REFERENCED_BY_VERTEX_SHADER},
    {nir::Stage::tess_control, GL_TESS_CONTROL_SHADER, GL_TESS_CONTROL_SHADER_BIT,
     GL_REFERENCED_BY_TESS_CONTROL_SHADER},
    {nir::Stage::tess_eval, GL_TESS_EVALUATION_SHADER, GL_TESS_EVALUATION_SHADER_BIT,
     GL_REFERENCED_BY_TESS_EVALUATION_SHADER},
    {nir::Stage::geometry, GL_GEOMETRY_SHADER, GL_GEOMETRY_SHADER_BIT, GL_REFERENCED_BY_GEOMETRY_SHADER},
    {nir::Stage::fragment, GL_FRAGMENT_SHADER, GL_FRAGMENT_SHADER_BIT, GL_REFERENCED_BY_FRAGMENT_SHADER},
    {nir::Stage::compute, GL_COMPUTE_SHADER, GL_COMPUTE_SHADER_BIT, GL_REFERENCED_BY_COMPUTE_SHADER},
}};
std::optional<nir::Stage> stage_of_shader_type(const Context& ctx, GLenum type);

// What GL_INFO_LOG_LENGTH and its like report.
inline GLint length_with_terminator(const std::string& text) {
    return text.empty() ? 0 : static_cast<GLint>(text.size() + 1);
}
// Raises the error for a negative buffer size, or a negative count.
bool check_not_negative(Context& ctx, GLsizei size);

} // namespace tepui::gl
