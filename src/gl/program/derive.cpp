// Hands the program in use, or the pipeline, to the pipe before a draw or dispatch.
#include "gl/hooks.hpp"
#include "gl/legacy/legacy.hpp"
#include "gl/program/assembly.hpp"

namespace tepui::gl {

namespace {

void publish_program(Context& ctx, const Variant& variant, const ProgramValues& values,
                     bool reads_vertex_id) {
    ctx.pipe_state.program = variant.code.get();
    ctx.pipe_state.constants = reinterpret_cast<const std::byte*>(values.constants.data());
    if (ctx.shaders.sources != variant.sources) {
        ctx.dirty |= Dirty::current_values;
        ctx.vertex.batch.attributes = 0;
        if (!ctx.vertex.batch.has_input)
            ctx.dirty |= Dirty::vertex_array;
    }
    ctx.shaders = {variant.attributes,     reads_vertex_id,        variant.sources,
                   values.samplers,        values.images,          values.uniform_buffers,
                   values.storage_buffers, variant.buffer_textures};
}

// A draw without a vertex shader is undefined, but no error.
bool lack_shader(Context& ctx, Work work) {
    return work == Work::dispatch && ctx.fail(GL_INVALID_OPERATION, "no compute shader is in use");
}

[[gnu::noinline]] bool derive_assembly(Context& ctx, Work work) {
    ProgramState& state = ctx.program;
    state.assembled = true;
    const Installations programs = installations_in_use(ctx);
    std::string error = !state.current && state.pipeline ? check_pipeline(*state.pipeline) : "";
    if (error.empty())
        error = state.assembly->assemble(ctx.device, programs, state.variant_key);
    if (!error.empty())
        return ctx.fail(GL_INVALID_OPERATION, error);
    if (!state.assembly->variant)
        return lack_shader(ctx, work);
    publish_program(ctx, *state.assembly->variant, state.assembly->values,
                    programs[0] && programs[0]->executable->reflection.facts.reads_vertex_id);
    return true;
}

} // namespace

ProgramState::ProgramState() : assembly(std::make_unique<Assembly>()) {}
ProgramState::~ProgramState() = default;

bool derive_program(Context& ctx, Work work) {
    ProgramState& state = ctx.program;
    if (!state.current)
        return derive_assembly(ctx, work);
    const Installation& installed = *state.current->installed;
    const Variant& plain = installed.executable->plain;
    const glsl::ProgramFacts& facts = installed.executable->reflection.facts;
    if (!plain.code || !plain.reads.list.empty() || installed.sampler_conflict ||
        facts.has(nir::Stage::compute) != (work == Work::dispatch) ||
        (ctx.is_desktop() && state.variant_key != VariantKey{}))
        return derive_assembly(ctx, work);
    state.assembled = false;
    publish_program(ctx, plain, installed.values, facts.reads_vertex_id);
    return true;
}

void derive_state_uniforms(Context& ctx) {
    ctx.dirty = ctx.dirty - Dirty::modelview;
    if (!ctx.program.assembled)
        return;
    Assembly& assembly = *ctx.program.assembly;
    settle_color_material(ctx);
    for (const StateRead& read : assembly.variant->reads.list)
        write_state(ctx, read, assembly.values.constants.data());
}

void derive_modelview(Context& ctx) {
    if (!ctx.program.assembled)
        return;
    Assembly& assembly = *ctx.program.assembly;
    for (const StateRead& read : assembly.variant->reads.list) {
        if (read.follows_modelview())
            write_state(ctx, read, assembly.values.constants.data());
    }
}

FeedbackLayout feedback_layout(Context& ctx) {
    const ProgramState& state = ctx.program;
    Program* program = state.current;
    for (const nir::Stage stage : {nir::Stage::geometry, nir::Stage::tess_eval, nir::Stage::vertex}) {
        if (!program && state.pipeline)
            program = state.pipeline->stages[static_cast<size_t>(stage)];
    }
    if (!program)
        return {};
    return {program, program->installed->executable->reflection.facts.feedback_strides};
}

} // namespace tepui::gl
