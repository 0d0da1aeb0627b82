#include "gl/program/objects.hpp"

#include "gl/hooks.hpp"

namespace tepui::gl {

namespace {

ShaderObject* find_shader_object(Context& ctx, GLuint name, bool is_program) {
    ShaderObject* object = ctx.share.programs.find(name);
    if (!object)
        return ctx.fail(GL_INVALID_VALUE, "no shader or program has this name");
    if (object->is_program != is_program)
        return ctx.fail(GL_INVALID_OPERATION,
                        is_program ? "the name is a shader's" : "the name is a program's");
    return object;
}

} // namespace

void ShaderObject::let_go(ShareGroup& share) {
    if (holds_.fetch_sub(1, std::memory_order_acq_rel) != 1)
        return;
    if (is_program) {
        for (Shader* shader : static_cast<Program*>(this)->shaders)
            shader->let_go(share);
    }
    share.programs.remove(name);
}

void ShaderObject::request_deletion(ShareGroup& share) {
    if (!deletion_requested_.exchange(true))
        let_go(share);
}

Program::~Program() {
    if (link_)
        link_->cancel();
}

void Program::begin_link(Context& ctx) {
    binary_retrievable_hint = next_retrievable_hint;
    std::vector<Ref<CompileJob>> compiles;
    compiles.reserve(shaders.size());
    for (const Shader* shader : shaders)
        compiles.push_back(shader->compile);
    link_ = make_ref<LinkJob>(ctx.device, std::move(compiles), settings);
    unsettled_.store(true, std::memory_order_release);
    // Draws and glUniform* don't look for a link in progress.
    if (is_held())
        finish_link(ctx);
    else
        schedule_link(ctx, *link_);
}

Ref<LinkJob> Program::link_in_progress(Context& ctx) const {
    const std::lock_guard lock(ctx.share.mutex);
    return link_;
}

void Program::finish_link(Context& ctx) {
    const Ref<LinkJob> job = link_in_progress(ctx);
    if (!job)
        return;
    job->finish();
    if (ctx.program.held_back == job.get())
        ctx.program.held_back = nullptr;
    if (job->ran_out_of_memory())
        ctx.out_of_memory();
    // Several threads may be the first to use the program.
    const std::lock_guard lock(ctx.share.mutex);
    if (link_ != job)
        return;
    install(ctx, job->executable, job->ran_out_of_memory() ? "error: out of memory\n" : job->log);
    link_ = nullptr;
    unsettled_.store(false, std::memory_order_release);
}

void Program::install(Context& ctx, const Ref<Executable>& executable, std::string new_log) {
    linked = false;
    validated = false;
    log = std::move(new_log);
    if (!executable)
        return;
    installed = make_ref<Installation>(executable);
    linked = true;
    if (is_held())
        ctx.share.changed(Shared::programs);
}

Shader* find_shader(Context& ctx, GLuint name) {
    return static_cast<Shader*>(find_shader_object(ctx, name, false));
}

Program* find_unsettled_program(Context& ctx, GLuint name) {
    return static_cast<Program*>(find_shader_object(ctx, name, true));
}

Program* find_program(Context& ctx, GLuint name) {
    Program* program = find_unsettled_program(ctx, name);
    if (program)
        program->settle(ctx);
    return program;
}

Program* find_linked_program(Context& ctx, GLuint name) {
    Program* program = find_program(ctx, name);
    if (program && !program->linked)
        return ctx.fail(GL_INVALID_OPERATION, "the program has not been linked successfully");
    return program;
}

void hold_program(Context& ctx, Program*& holder, Program* program) {
    if (program)
        program->hold();
    if (Program* previous = std::exchange(holder, program))
        previous->let_go(ctx.share);
}

void update_uniform_target(Context& ctx) {
    ProgramState& state = ctx.program;
    state.uniform_target = state.current || !state.pipeline ? state.current : state.pipeline->active;
}

std::optional<nir::Stage> stage_of_shader_type(const Context& ctx, GLenum type) {
    for (const StageTokens& tokens : stage_tokens) {
        if (tokens.shader_type == type && ctx.knows(type))
            return tokens.stage;
    }
    return std::nullopt;
}

bool check_not_negative(Context& ctx, GLsizei size) {
    return size >= 0 || ctx.fail(GL_INVALID_VALUE, "a size or count is negative");
}

Object* find_program_object(Context& ctx, GLenum identifier, GLuint name) {
    if (identifier == GL_PROGRAM_PIPELINE)
        return ctx.program.pipelines.find(name);
    ShaderObject* object = ctx.share.programs.find(name);
    return object && object->is_program == (identifier == GL_PROGRAM) ? object : nullptr;
}

} // namespace tepui::gl
