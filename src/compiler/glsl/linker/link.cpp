// The order of a link. Each stage is optimised once and lowered once. In between, the stages are visited from
// last to first, so that what one no longer reads is dropped from the one before, and only then is anything
// given a place.
#include <algorithm>

#include "compiler/glsl/linker/linker.hpp"
#include "compiler/nir/passes/schedule.hpp"

namespace tepui::glsl {

using nir::Stage;

namespace {

// Matching visits each member of each member, of which a few nested structures can make millions.
constexpr uint32_t most_nested_members = 1 << 20;

void check_shader_set(Linker& linker, std::span<const CompiledShader* const> shaders) {
    if (shaders.empty())
        return linker.error("no shader is attached");
    ProgramFacts& facts = linker.reflection.facts;
    const Language& first = shaders[0]->language;
    for (const CompiledShader* shader : shaders) {
        const Language& language = shader->language;
        if (!shader->nir)
            return linker.error("an attached shader has not been compiled successfully");
        if (language.es != first.es || (first.es && language.version != first.version))
            return linker.error("{} and {} shaders cannot be linked together", first.name(), language.name());
        facts.stages |= 1U << static_cast<unsigned>(language.stage);
    }
    if (facts.has(Stage::compute)) {
        if (!std::has_single_bit(facts.stages))
            linker.error("a compute shader cannot be linked with other stages");
    } else if (!linker.settings.separable) {
        if (!facts.has(Stage::vertex) &&
            (first.es || facts.has(Stage::geometry) || facts.has(Stage::tess_eval)))
            linker.error("the program has no vertex shader");
        if (facts.has(Stage::tess_control) && !facts.has(Stage::tess_eval))
            linker.error("the program has a control shader but no evaluation shader");
        if (!facts.has(Stage::fragment) && first.es)
            linker.error("the program has no fragment shader");
    }
}

// Counts until the total passes the limit.
void count_nested_members(const nir::Type* type, uint32_t& total) {
    for (const nir::Field& field : type->without_arrays()->fields) {
        if (++total <= most_nested_members)
            count_nested_members(field.type, total);
    }
}

void check_type_sizes(Linker& linker, std::span<const CompiledShader* const> shaders) {
    uint32_t total = 0;
    for (const CompiledShader* shader : shaders) {
        for (const nir::Variable& variable : shader->nir->variables) {
            if (variable.type && variable.mode != nir::Mode::local && total <= most_nested_members)
                count_nested_members(variable.type, total);
        }
    }
    if (total > most_nested_members)
        linker.error("the global variables have more than the limit of {} nested members",
                     most_nested_members);
}

void merge_stages(Linker& linker, std::span<const CompiledShader* const> shaders) {
    std::vector<const CompiledShader*> of_stage;
    for (unsigned stage = 0; stage < nir::stage_count; ++stage) {
        of_stage.clear();
        std::ranges::copy_if(shaders, std::back_inserter(of_stage), [&](const CompiledShader* shader) {
            return shader->language.stage == static_cast<Stage>(stage);
        });
        if (!of_stage.empty())
            linker.stages.push_back(merge_stage(linker, of_stage));
    }
}

// From last to first.
std::vector<Boundary> find_boundaries(Linker& linker) {
    std::vector<Boundary> boundaries;
    LinkedStage* consumer = nullptr;
    for (auto stage = linker.stages.rbegin(); stage != linker.stages.rend(); consumer = &*stage++) {
        if (stage->stage() < Stage::fragment)
            boundaries.push_back({&*stage, consumer});
    }
    if (consumer->stage() != Stage::vertex && consumer->stage() != Stage::compute)
        boundaries.push_back({nullptr, consumer});
    return boundaries;
}

void check_position_is_written(Linker& linker) {
    const LinkedStage* vertex = linker.find(Stage::vertex);
    if (!vertex || vertex->language.at_least(100, 140))
        return;
    if (std::ranges::none_of(vertex->nir->variables,
                             [](const nir::Variable& v) { return v.written && v.name == "gl_Position"; }))
        linker.error("the vertex shader does not write gl_Position");
}

void check_one_way_of_clipping(Linker& linker, const LinkedStage& stage) {
    const auto writes = [&](int slot) {
        return std::ranges::any_of(stage.variables(nir::Mode::output), [&](const nir::Variable* output) {
            return output->builtin && output->written && output->slot == slot;
        });
    };
    if (stage.language.compatibility && stage.stage() < Stage::fragment && writes(nir::varying_clip_vertex) &&
        writes(nir::varying_clip_distance0))
        linker.error("the {} shader writes both gl_ClipVertex and gl_ClipDistance", nir::name(stage.stage()));
}

void match_interfaces(Linker& linker, std::span<Boundary> boundaries) {
    collect_globals(linker);
    for (Boundary& boundary : boundaries) {
        if (boundary.producer)
            check_varying_locations(linker, *boundary.producer, nir::Mode::output);
        if (boundary.consumer)
            check_varying_locations(linker, *boundary.consumer, nir::Mode::input);
        if (boundary.producer && boundary.consumer)
            match_varyings(linker, boundary, Matching::linked);
    }
    for (const LinkedStage& stage : linker.stages)
        check_one_way_of_clipping(linker, stage);
    check_position_is_written(linker);
    find_captures(linker);
}

// Of the arrays that had no size when they were asked for it.
void settle_lengths(const nir::Shader& shader, nir::Function& function) {
    for (nir::Instr& instr : function.body) {
        if (instr.op != nir::Op::array_length)
            continue;
        if (const uint32_t length = shader.types[function.def(instr.src[0]).deref.type]->length) {
            instr = nir::Instr(nir::Op::constant, 1);
            instr.constant = {length};
        }
    }
}

void optimize_stages(Linker& linker) {
    for (LinkedStage& stage : linker.stages) {
        for (nir::Function& function : stage.nir->functions) {
            if (stage.resized)
                update_deref_types(*stage.nir, function);
            settle_lengths(*stage.nir, function);
        }
        const std::string problem = nir::optimize(*stage.nir);
        if (!problem.empty())
            return linker.error("in the {} shader, {}", nir::name(stage.stage()), problem);
        stage.uses = nir::find_variable_uses(*stage.nir);
    }
}

void place_interfaces(Linker& linker, std::span<const Boundary> boundaries) {
    for (const Boundary& boundary : boundaries)
        prune_and_place_varyings(linker, boundary);
    if (LinkedStage* vertex = linker.find(Stage::vertex))
        place_attributes(linker, *vertex);
    if (LinkedStage* fragment = linker.find(Stage::fragment))
        place_fragment_outputs(linker, *fragment);
    if (linker.failed())
        return;
    reflect_inputs_and_outputs(linker);
    place_uniforms(linker);
    place_blocks(linker);
    place_atomic_counters(linker);
    check_resource_limits(linker);
}

void check_slot_counts(Linker& linker) {
    const SlotCounts& slots = linker.reflection.facts.slots;
    linker.check_limit(slots.samplers, nir::max_texture_slots, "sampler slots");
    linker.check_limit(slots.images, nir::max_image_slots, "image slots");
    linker.check_limit(std::max(slots.uniform_buffers, slots.storage_buffers), nir::max_buffer_slots,
                       "buffer slots");
}

void lower_stages(Linker& linker) {
    lay_out_captures(linker);
    nir::PassOptions options;
    int32_t clip_enables = -1;
    for (const StateUniform& uniform : linker.reflection.state) {
        if (uniform.kind == StateKind::window_transform || uniform.kind == StateKind::window_from_top)
            options.window_transform = static_cast<int32_t>(uniform.offset);
        if (uniform.kind == StateKind::clip_enables)
            clip_enables = static_cast<int32_t>(uniform.offset);
    }
    for (const LinkedStage& stage : linker.stages) {
        options.clip_enables = &stage == linker.last_vertex_stage() ? clip_enables : -1;
        nir::lower(*stage.nir, options);
        nir::ShaderInfo& info = stage.nir->info;
        // The code does not show how far an index may reach.
        info.uniform_bytes = info.uniform_bytes > 0 ? linker.reflection.facts.slots.constants : 0;
        linker.reflection.facts.samplers_used |= info.textures_used;
    }
}

void note_builtins(Linker& linker) {
    ProgramFacts& facts = linker.reflection.facts;
    const auto bit_of = [](const nir::Variable& variable) {
        return variable.builtin && variable.slot >= 0 ? 1U << variable.slot : 0;
    };
    if (const LinkedStage* last = linker.last_vertex_stage()) {
        facts.geometry = last->nir->info.geometry;
        for (const nir::Variable* output : last->variables(nir::Mode::output))
            facts.builtin_outputs |= last->use_of(*output).written ? bit_of(*output) : 0;
    }
    if (const LinkedStage* evaluation = linker.find(Stage::tess_eval))
        facts.tessellation = evaluation->nir->info.tessellation;
    if (const LinkedStage* control = linker.find(Stage::tess_control))
        facts.tessellation.vertices = control->nir->info.tessellation.vertices;
    const LinkedStage* fragment = linker.find(Stage::fragment);
    if (!fragment)
        return;
    for (const nir::Variable& variable : fragment->nir->variables) {
        if (!variable.type || !fragment->use_of(variable).read)
            continue;
        if (variable.mode == nir::Mode::input)
            facts.builtin_inputs |= bit_of(variable);
        facts.reads_facing |= variable.name == "gl_FrontFacing";
        facts.has_flat_inputs |=
            variable.qualifiers.interpolation == nir::Interpolation::flat ||
            (variable.mode == nir::Mode::input && variable.type->without_arrays()->is_record());
    }
}

LinkResult finish_link(Linker& linker) {
    if (!linker.failed())
        check_slot_counts(linker);
    if (linker.failed())
        return {nullptr, std::move(linker.log)};
    ProgramFacts& facts = linker.reflection.facts;
    note_builtins(linker);
    if (!linker.settings.for_pipeline)
        lower_stages(linker);
    else
        facts.samplers_used.set();
    facts.local_size = linker.stages[0].nir->info.compute.local_size;
    facts.separable = linker.settings.separable;
    facts.feedback_interleaved = linker.settings.feedback_interleaved;
    for (LinkedStage& stage : linker.stages)
        linker.program->shaders[static_cast<size_t>(stage.stage())] = std::move(stage.nir);
    return {std::move(linker.program), std::move(linker.log)};
}

void move_to_part(nir::Variable& variable, const SlotCounts& first) {
    const auto base_of = [&] {
        if (variable.mode != nir::Mode::uniform)
            return variable.mode == nir::Mode::uniform_buffer   ? first.uniform_buffers
                   : variable.mode == nir::Mode::storage_buffer ? first.storage_buffers
                                                                : 0;
        switch (variable.type->without_arrays()->base) {
        case nir::BaseType::sampler: return first.samplers;
        case nir::BaseType::image: return first.images;
        case nir::BaseType::atomic_counter: return first.storage_buffers;
        default: return first.constants;
        }
    };
    if (!variable.type || variable.slot < 0)
        return;
    variable.slot += static_cast<int32_t>(base_of());
    if (variable.mode == nir::Mode::uniform)
        variable.sampler_slot += static_cast<int32_t>(first.samplers);
}

void add_part(Linker& linker, const PipelinePart& part) {
    for (const auto& shader : part.program->shaders) {
        if (!shader)
            continue;
        LinkedStage& stage = linker.stages.emplace_back(LinkedStage{shader->clone()});
        for (nir::Variable& variable : stage.nir->variables)
            move_to_part(variable, part.first);
        stage.uses = nir::find_variable_uses(*stage.nir);
    }
    const Reflection& reflection = part.program->reflection;
    for (const StateUniform& uniform : reflection.state)
        linker.reflection.state.push_back({uniform.kind, uniform.offset + part.first.constants});
    ProgramFacts& facts = linker.reflection.facts;
    const SlotCounts& own = reflection.facts.slots;
    facts.slots = {part.first.constants + own.constants, part.first.samplers + own.samplers,
                   part.first.images + own.images, part.first.uniform_buffers + own.uniform_buffers,
                   part.first.storage_buffers + own.storage_buffers};
    if (reflection.facts.makes_vertices()) {
        linker.program->captures = part.program->captures;
        facts.feedback_strides = reflection.facts.feedback_strides;
    }
}

} // namespace

LinkResult link(std::span<const CompiledShader* const> shaders, const LinkSettings& settings,
                const Options& options) {
    Linker linker(settings, options);
    if (shaders.empty() && options.fixed_function)
        return {std::move(linker.program)};
    check_shader_set(linker, shaders);
    if (!linker.failed())
        check_type_sizes(linker, shaders);
    if (!linker.failed())
        merge_stages(linker, shaders);
    if (linker.failed())
        return finish_link(linker);
    std::vector<Boundary> boundaries = find_boundaries(linker);
    match_interfaces(linker, boundaries);
    if (!linker.failed())
        optimize_stages(linker);
    if (!linker.failed())
        place_interfaces(linker, boundaries);
    return finish_link(linker);
}

LinkResult combine(std::span<const PipelinePart> parts, const Options& options) {
    const LinkSettings settings;
    Linker linker(settings, options);
    std::vector<size_t> first_stages;
    for (const PipelinePart& part : parts) {
        first_stages.push_back(linker.stages.size());
        add_part(linker, part);
    }
    for (size_t i = parts.size() - 1; i > 0 && !linker.failed(); --i) {
        Boundary boundary{&linker.stages[first_stages[i] - 1], &linker.stages[first_stages[i]]};
        match_varyings(linker, boundary, options.api == Api::es ? Matching::exact : Matching::loose);
        if (!linker.failed())
            prune_and_place_varyings(linker, boundary);
    }
    return finish_link(linker);
}

} // namespace tepui::glsl
