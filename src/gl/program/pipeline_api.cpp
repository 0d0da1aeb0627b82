// The entry points of program pipelines.
#include "gl/hooks.hpp"
#include "gl/program/assembly.hpp"

namespace tepui::gl {

namespace {

// Any use of a generated name makes its object.
Pipeline* find_pipeline(Context& ctx, GLuint name, GLenum error = GL_INVALID_OPERATION) {
    if (name == 0 || !ctx.program.pipelines.is_in_use(name))
        return ctx.fail(error, "no pipeline has this name");
    return ctx.program.pipelines.find_or_create(name);
}

void bind_pipeline(Context& ctx, Pipeline* pipeline) {
    ctx.program.pipeline = pipeline;
    update_uniform_target(ctx);
    ctx.dirty |= Dirty::program;
}

void empty_pipeline(Context& ctx, Pipeline& pipeline) {
    for (Program*& program : pipeline.stages)
        hold_program(ctx, program, nullptr);
    hold_program(ctx, pipeline.active, nullptr);
}

std::optional<GLint> pipeline_parameter(Context& ctx, const Pipeline& pipeline, GLenum pname) {
    const auto name_of = [](const Program* program) { return program ? program->name : 0; };
    if (const std::optional<nir::Stage> stage = stage_of_shader_type(ctx, pname))
        return name_of(pipeline.stages[static_cast<size_t>(*stage)]);
    switch (pname) {
    case GL_ACTIVE_PROGRAM: return name_of(pipeline.active);
    case GL_VALIDATE_STATUS: return pipeline.validated;
    case GL_INFO_LOG_LENGTH: return length_with_terminator(pipeline.log);
    default: return ctx.fail(GL_INVALID_ENUM, "unknown pipeline parameter");
    }
}

} // namespace

void api::GenProgramPipelines(Context& ctx, GLsizei count, GLuint* names) {
    ctx.program.pipelines.generate(ctx, count, names);
    for (GLsizei i = 0; i < count; ++i)
        ctx.program.last_pipeline = std::max(ctx.program.last_pipeline, names[i]);
}

void api::DeleteProgramPipelines(Context& ctx, GLsizei count, const GLuint* names) {
    ctx.program.pipelines.remove(ctx, count, names, [&](Pipeline& pipeline) {
        if (ctx.program.pipeline == &pipeline)
            bind_pipeline(ctx, nullptr);
        empty_pipeline(ctx, pipeline);
    });
}

GLboolean api::IsProgramPipeline(Context& ctx, GLuint name) {
    return ctx.program.pipelines.find(name) != nullptr;
}

void api::BindProgramPipeline(Context& ctx, GLuint name) {
    if (is_capturing(ctx))
        return ctx.error(GL_INVALID_OPERATION, "transform feedback is active");
    Pipeline* pipeline = name != 0 ? find_pipeline(ctx, name) : nullptr;
    if (pipeline || name == 0)
        bind_pipeline(ctx, pipeline);
}

void api::UseProgramStages(Context& ctx, GLuint name, GLbitfield stages, GLuint program_name) {
    Pipeline* pipeline = find_pipeline(ctx, name);
    if (!pipeline)
        return;
    GLbitfield unknown = stages;
    for (const StageTokens& tokens : stage_tokens)
        unknown &= ctx.knows(tokens.shader_type) ? ~tokens.bit : ~0U;
    if (unknown != 0 && stages != GL_ALL_SHADER_BITS)
        return ctx.error(GL_INVALID_VALUE, "unknown stage bits");
    if (pipeline == ctx.program.pipeline && !ctx.program.current && is_capturing(ctx))
        return ctx.error(GL_INVALID_OPERATION, "transform feedback is active");
    Program* program = program_name != 0 ? find_linked_program(ctx, program_name) : nullptr;
    if (program_name != 0 && !program)
        return;
    const glsl::ProgramFacts facts = program ? program->executable()->reflection.facts : glsl::ProgramFacts();
    if (program && !facts.separable)
        return ctx.error(GL_INVALID_OPERATION, "the program was not linked as separable");

    // A deleted program must survive losing one stage before it gains another.
    Program* kept = nullptr;
    hold_program(ctx, kept, program);
    for (const StageTokens& tokens : stage_tokens) {
        if (stages & tokens.bit)
            hold_program(ctx, pipeline->stages[static_cast<size_t>(tokens.stage)],
                         facts.has(tokens.stage) ? program : nullptr);
    }
    hold_program(ctx, kept, nullptr);
    ctx.dirty |= Dirty::program;
}

void api::ActiveShaderProgram(Context& ctx, GLuint name, GLuint program_name) {
    Program* program = program_name != 0 ? find_linked_program(ctx, program_name) : nullptr;
    Pipeline* pipeline = program || program_name == 0 ? find_pipeline(ctx, name) : nullptr;
    if (!pipeline)
        return;
    hold_program(ctx, pipeline->active, program);
    update_uniform_target(ctx);
}

void api::ValidateProgramPipeline(Context& ctx, GLuint name) {
    Pipeline* pipeline = find_pipeline(ctx, name);
    if (!pipeline)
        return;
    ctx.dirty |= Dirty::program; // the assembly is about to be overwritten
    pipeline->log = check_pipeline(*pipeline);
    for (const Work work : {Work::draw, Work::dispatch}) {
        const Installations programs = installations_of(*pipeline, work);
        const bool needs_staging = pipeline->stages[static_cast<size_t>(nir::Stage::geometry)] &&
                                   !ctx.caps.geometry && work == Work::draw;
        if (pipeline->log.empty())
            pipeline->log = ctx.program.assembly->assemble(
                ctx.device, programs, {.emulated = needs_staging ? Emulate::staged : Flags<Emulate>()});
    }
    pipeline->validated = pipeline->log.empty();
}

void api::GetProgramPipelineiv(Context& ctx, GLuint name, GLenum pname, GLint* result) {
    const Pipeline* pipeline = find_pipeline(ctx, name);
    if (const std::optional<GLint> value =
            pipeline ? pipeline_parameter(ctx, *pipeline, pname) : std::nullopt)
        *result = *value;
}

void api::GetProgramPipelineInfoLog(Context& ctx, GLuint name, GLsizei capacity, GLsizei* length,
                                    GLchar* out) {
    const Pipeline* pipeline = find_pipeline(ctx, name, GL_INVALID_VALUE);
    if (pipeline && check_not_negative(ctx, capacity))
        return_string(pipeline->log, capacity, length, out);
}

void release_programs(Context& ctx) {
    hold_program(ctx, ctx.program.current, nullptr);
    for (GLuint name = ctx.program.last_pipeline; name > 0; --name) {
        if (Pipeline* pipeline = ctx.program.pipelines.find(name))
            empty_pipeline(ctx, *pipeline);
    }
}

} // namespace tepui::gl
