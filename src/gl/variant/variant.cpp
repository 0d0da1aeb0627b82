#include "gl/variant/variant.hpp"

#include "gallium/auxiliary/build_shader.hpp"
#include "gl/variant/writer.hpp"
#include "util/bits.hpp"
#include "util/blob.hpp"

namespace tepui::gl {
namespace {

using nir::Stage;

constexpr Stage primitive_stages[] = {Stage::geometry, Stage::tess_eval, Stage::tess_control}; // last first

// The stages of a variant. Each is the linked program's own until it has to change.
class StageSet {
public:
    StageSet(const glsl::LinkedProgram& program, uint32_t patch_vertices) : patch_vertices_(patch_vertices) {
        std::ranges::transform(program.shaders, shaders_.begin(),
                               [](const auto& shader) { return shader.get(); });
    }

    const nir::Shader* operator[](Stage stage) const { return shaders_[static_cast<size_t>(stage)]; }
    Stage before_geometry() const { return (*this)[Stage::tess_eval] ? Stage::tess_eval : Stage::vertex; }
    Stage last_vertex_stage() const { return (*this)[Stage::geometry] ? Stage::geometry : before_geometry(); }

    nir::Shader& edit(Stage stage) {
        const auto index = static_cast<size_t>(stage);
        if (!owned_[index])
            replace(stage, shaders_[index]->clone());
        return *owned_[index];
    }

    void replace(Stage stage, std::unique_ptr<nir::Shader> shader) {
        shaders_[static_cast<size_t>(stage)] = shader.get();
        owned_[static_cast<size_t>(stage)] = std::move(shader);
    }

    template <class Body>
    void generate(Stage stage, Body body) {
        replace(stage, std::make_unique<nir::Shader>(stage));
        edit(stage).exactness_known = true;
        aux::build_shader(edit(stage), body);
    }

    Ref<pipe::Program> compile(pipe::Screen& screen, uint32_t constants_bytes,
                               std::initializer_list<Stage> stages) {
        std::vector<const nir::Shader*> present;
        for (const Stage stage : stages) {
            if (const auto& changed = owned_[static_cast<size_t>(stage)];
                changed && changed->info.uniform_bytes != 0)
                changed->info.uniform_bytes = constants_bytes;
            if ((*this)[stage])
                present.push_back((*this)[stage]);
        }
        return screen.create_program({present, constants_bytes, patch_vertices_});
    }

private:
    const uint32_t patch_vertices_;
    std::array<const nir::Shader*, nir::stage_count> shaders_ = {};
    std::array<std::unique_ptr<nir::Shader>, nir::stage_count> owned_;
};

template <class Predicate>
bool uses_texture(const nir::Shader& shader, Predicate is_wanted) {
    for (unsigned slot = 0; slot < nir::max_texture_slots; ++slot) {
        if (shader.info.textures_used[slot] && is_wanted(shader.info.textures[slot]))
            return true;
    }
    for (const unsigned slot : SetBits(shader.info.images_used)) {
        if (is_wanted(shader.info.images[slot].kind) ||
            shader.info.images[slot].kind.dim == nir::Dim::multisample)
            return true;
    }
    return false;
}

void supply_stages(StageSet& stages, VariantWriter& writer) {
    const VariantKey& key = writer.key;
    const bool is_changed = key != VariantKey{};
    if (key.has(Emulate::fixed_fragment) || (key.has(Emulate::staged) && !stages[Stage::fragment]))
        stages.generate(Stage::fragment, [&](nir::Builder& b) {
            if (key.has(Emulate::fixed_fragment))
                write_fixed_fragment(b, writer);
        });
    // A staged draw's vertices serve whatever its primitives turn out to be.
    uint64_t wanted = key.has(Emulate::all_outputs) ? ~uint64_t{0} : 0;
    if (stages[Stage::fragment]) {
        wanted |= key.has(Emulate::staged) ? stages[Stage::fragment]->info.inputs_read : 0;
        if (is_changed)
            emulate_for_fragments(stages.edit(Stage::fragment), writer);
        wanted |= stages[Stage::fragment]->info.inputs_read;
    }
    if (key.has(Emulate::window_space)) {
        writer.variant.attributes = 0;
        for (const Stage stage : primitive_stages)
            stages.replace(stage, nullptr);
        return stages.generate(Stage::vertex,
                               [&](nir::Builder& b) { write_window_vertex(b, writer, wanted); });
    }
    if (key.has(Emulate::fixed_vertex)) {
        uint64_t inputs = wanted;
        for (const Stage stage : primitive_stages)
            inputs = stages[stage] ? stages[stage]->info.inputs_read : inputs;
        stages.generate(Stage::vertex, [&](nir::Builder& b) { write_fixed_vertex(b, writer, inputs); });
    }
    if (stages[Stage::tess_eval] && !stages[Stage::tess_control])
        stages.generate(Stage::tess_control, [&](nir::Builder& b) {
            write_default_control(b, writer, stages[Stage::vertex]->info);
        });
    constexpr uint64_t legacy_outputs = low_bits(nir::varying_generic0) & ~low_bits(nir::varying_clip_vertex);
    const nir::Shader* last = stages[stages.last_vertex_stage()];
    if (last && (is_changed || (last->info.outputs_written & legacy_outputs) != 0))
        emulate_for_vertices(stages.edit(last->stage()), writer, wanted);
    if (key.outline)
        stages.generate(Stage::geometry,
                        [&](nir::Builder& b) { write_outline(b, writer, stages[Stage::vertex]->info); });
}

void stage_variant(pipe::Screen& screen, StageSet& stages, VariantWriter& writer, aux::StagedSlots slots) {
    Variant& variant = writer.variant;
    const uint32_t bytes = variant.reads.constants_bytes;
    const Stage captured = stages.before_geometry();
    if (captured == Stage::tess_eval)
        aux::number_patches(stages.edit(captured));
    const nir::ShaderInfo last = stages[stages.last_vertex_stage()]->info;
    Staging& staging = variant.staging.emplace(Staging{.slots = slots,
                                                       .captured = aux::record_of(stages[captured]->info),
                                                       .replayed = aux::record_of(last)});
    for (const unsigned slot : SetBits(last.outputs_written)) {
        const nir::IoSlot& output = last.outputs[slot];
        staging.flat_slots |= uint64_t{is_flat(output)} << slot;
        staging.linear_slots |= uint64_t{output.interpolation == nir::Interpolation::noperspective} << slot;
    }
    aux::capture_outputs(stages.edit(captured));
    staging.capture = stages.compile(screen, bytes, {Stage::vertex, Stage::tess_control, Stage::tess_eval});
    if (stages[Stage::geometry]) {
        staging.emitted_vertices = last.geometry.max_vertices;
        staging.emitted_primitives = aux::emitted_primitives(last.geometry);
        aux::run_as_compute(stages.edit(Stage::geometry), staging.captured, slots,
                            writer.key.has(Emulate::first_vertex_provokes));
        staging.geometry = stages.compile(screen, bytes, {Stage::geometry});
    }
    stages.replace(Stage::vertex, aux::make_replay(last, stages.edit(Stage::fragment), slots));
    variant.code = stages.compile(screen, bytes, {Stage::vertex, Stage::fragment});
}

} // namespace

nir::Value VariantWriter::state(nir::Builder& b, StateValue value, unsigned index, unsigned face,
                                unsigned part, unsigned components) {
    return aux::load_constant(b, variant.reads.offset_of(value, index, face) + 4 * part, components);
}

nir::Value VariantWriter::attribute(nir::Builder& b, unsigned attribute, nir::Value otherwise) {
    for (const unsigned slot : SetBits(variant.attributes)) {
        if (variant.sources[slot] == attribute)
            return b.load_input(4, slot);
    }
    const unsigned slot = std::countr_one(variant.attributes);
    if (slot == pipe::max_vertex_attributes)
        return otherwise ? otherwise : b.splat(b.imm_float(1), 4);
    variant.attributes |= 1U << slot;
    variant.sources[slot] = attribute;
    return b.load_input(4, slot);
}

uint8_t VariantWriter::add_sampler(glsl::ValueType type, unsigned unit) {
    variant.samplers.push_back({type, static_cast<uint8_t>(unit)});
    return slots.samplers++ % pipe::max_texture_slots;
}

Variant make_variant(const Device& device, const glsl::LinkedProgram& program, const glsl::SlotCounts& slots,
                     StateReads reads, const VariantKey& key) {
    const glsl::ProgramFacts& facts = program.reflection.facts;
    Variant variant = {
        .reads = std::move(reads), .attributes = facts.attributes, .sources = facts.attribute_sources};
    variant.reads.constants_bytes = slots.constants;
    VariantWriter writer = {key, variant, slots};
    StageSet stages(program, key.last_patch_vertex + 1);
    if (!stages[Stage::compute])
        supply_stages(stages, writer);
    const auto all_stages = {Stage::vertex,   Stage::tess_control, Stage::tess_eval,
                             Stage::geometry, Stage::fragment,     Stage::compute};
    for (const Stage stage : all_stages) {
        const auto is_lowered = [&](nir::SamplerKind kind) {
            using enum nir::Dim;
            return kind.dim == d1 || kind.dim == rect || kind.dim == buffer ||
                   (kind.shadow && device.glsl.fixed_function);
        };
        if (stages[stage] &&
            (key.samplers != VariantKey{}.samplers || uses_texture(*stages[stage], is_lowered)))
            lower_texture_shapes(stages.edit(stage), writer);
    }
    const bool is_staged = key.has(Emulate::staged);
    const aux::StagedSlots staged_slots = {is_staged ? variant.reads.offset_of(StateValue::staged_constants)
                                                     : 0,
                                           static_cast<uint8_t>(writer.slots.storage_buffers)};
    const uint32_t added_buffers =
        variant.buffer_textures.size() + (is_staged ? aux::staged_buffer_count : 0);
    const pipe::Caps& caps = device.screen->caps();
    if (variant.reads.constants_bytes > caps.max_constants_bytes)
        variant.error = "error: the uniforms of all stages together are too large for this device\n";
    else if (writer.slots.samplers > caps.max_program_textures ||
             (added_buffers != 0 && slots.storage_buffers + added_buffers > caps.max_storage_buffers))
        variant.error =
            "error: the stages together have too many textures or storage buffers for this device\n";
    else if (is_staged)
        stage_variant(*device.screen, stages, writer, staged_slots);
    else
        variant.code = stages.compile(*device.screen, variant.reads.constants_bytes, all_stages);
    return variant;
}

bool has_default_variant(const Device& device, const glsl::LinkedProgram& program) {
    const glsl::ProgramFacts& facts = program.reflection.facts;
    const bool needs_geometry =
        facts.has(Stage::geometry) || (facts.builtin_inputs >> nir::varying_primitive_id & 1) != 0;
    return (facts.has(Stage::vertex) || facts.has(Stage::compute)) && !facts.has(Stage::tess_eval) &&
           (device.screen->caps().geometry || !needs_geometry) &&
           std::ranges::none_of(program.shaders, [](const auto& shader) {
               return shader && uses_texture(*shader, [](nir::SamplerKind kind) {
                          return kind.dim == nir::Dim::buffer;
                      });
           });
}

void Variant::serialize(BlobWriter& out) const {
    out.write_sequence(reads.list);
    out.write(reads.constants_bytes);
    out.write(attributes);
    out.write(sources);
    out.write_sequence(samplers);
    out.write_sequence(buffer_textures);
    code->serialize(out);
}

bool Variant::deserialize(BlobReader& in, pipe::Screen& screen) {
    in.read_sequence(reads.list);
    reads.constants_bytes = in.read<uint32_t>();
    attributes = in.read<uint32_t>();
    sources = in.read<glsl::AttributeSources>();
    in.read_sequence(samplers);
    in.read_sequence(buffer_textures);
    code = screen.load_program(in);
    return static_cast<bool>(code);
}

} // namespace tepui::gl
