// Hands the program in use, or the pipeline, to the pipe before a draw or dispatch.
#include "gl/hooks.hpp"
#include "gl/program/assembly.hpp"

namespace tepui::gl {

namespace {

void publish_program(Context& ctx, pipe::Program* code, const ProgramValues& values,
                     const glsl::ProgramFacts& first_stage) {
    ctx.pipe_state.program = code;
    ctx.pipe_state.constants = reinterpret_cast<const std::byte*>(values.constants.data());
    ctx.shaders = {first_stage.attributes, first_stage.reads_vertex_id, values.samplers,
                   values.images,          values.uniform_buffers,      values.storage_buffers};
}

// A draw without a vertex shader is undefined, but no error.
bool lack_shader(Context& ctx, Work work) {
    return work == Work::dispatch && ctx.fail(GL_INVALID_OPERATION, "no compute shader is in use");
}

[[gnu::noinline]] bool derive_assembly(Context& ctx, Work work) {
    ProgramState& state = ctx.program;
    state.assembled = true;
    const std::string error = state.current ? state.assembly->assemble(ctx.device, {&state.current, 1})
                                            : assemble_pipeline(ctx, *state.pipeline, work);
    if (!error.empty())
        return ctx.fail(GL_INVALID_OPERATION, error);
    if (!state.assembly->code)
        return lack_shader(ctx, work);
    publish_program(ctx, state.assembly->code, state.assembly->values, state.assembly->first_part());
    return true;
}

} // namespace

ProgramState::ProgramState() : assembly(std::make_unique<Assembly>()) {}
ProgramState::~ProgramState() = default;

bool derive_program(Context& ctx, Work work) {
    ProgramState& state = ctx.program;
    if (!state.current)
        return state.pipeline ? derive_assembly(ctx, work) : lack_shader(ctx, work);

    const Installation& installed = *state.current->installed;
    const Executable& executable = *installed.executable;
    const glsl::Reflection& reflection = executable.reflection;
    if (!reflection.facts.has(work == Work::draw ? nir::Stage::vertex : nir::Stage::compute))
        return lack_shader(ctx, work);
    if (!executable.code || !reflection.state.empty() || installed.sampler_conflict)
        return derive_assembly(ctx, work);
    state.assembled = false;
    publish_program(ctx, executable.code.get(), installed.values, reflection.facts);
    return true;
}

void derive_state_uniforms(Context& ctx) {
    if (!ctx.program.assembled)
        return;
    Assembly& assembly = *ctx.program.assembly;
    const float near = ctx.fixed.depth_range[0];
    const float far = ctx.fixed.depth_range[1];
    assembly.write_state(glsl::StateKind::depth_range, {near, far, far - near, 0});
    const uint8_t clip_enables =
        ctx.fixed.enabled.bits() >> static_cast<unsigned>(Capability::clip_distance0);
    assembly.write_state(glsl::StateKind::clip_enables, {static_cast<float>(clip_enables)});

    // gl_PointCoord.y grows towards the bottom of the window, against gl_FragCoord.y.
    const auto height = static_cast<float>(ctx.pipe_state.framebuffer.height);
    const std::array<float, 4> upright = {1, 0, -1, 1};
    const std::array<float, 4> flipped = {-1, height, 1, 0};
    assembly.write_state(glsl::StateKind::window_transform, ctx.target.flipped ? flipped : upright);
    ctx.pipe_dirty |= pipe::Dirty::constants;
}

FeedbackLayout feedback_layout(Context& ctx) {
    const ProgramState& state = ctx.program;
    Program* program = state.current;
    if (!program && state.pipeline)
        program = state.pipeline->stages[static_cast<size_t>(nir::Stage::vertex)];
    if (!program)
        return {};
    return {program, program->installed->executable->reflection.facts.feedback_strides};
}

} // namespace tepui::gl
