#include "gl/program/assembly.hpp"

#include <algorithm>
#include <cstring>

#include "util/disk_cache.hpp"

namespace tepui::gl {

namespace {

// Variants don't know when their programs are deleted, so all are forgotten once there are this many.
constexpr size_t most_variants = 4096;

template <class T>
void append_values(std::vector<T>& all, const std::vector<T>& part) {
    all.insert(all.end(), part.begin(), part.end());
}

} // namespace

glsl::SlotCounts Assembly::size() const {
    const auto count = [](const auto& list) { return static_cast<uint32_t>(list.size()); };
    return {count(values.constants) * 4, count(values.samplers), count(values.images),
            count(values.uniform_buffers), count(values.storage_buffers)};
}

void Assembly::add_part(const Installation& installed) {
    const glsl::SlotCounts first = size();
    append_values(values.constants, installed.values.constants);
    append_values(values.samplers, installed.values.samplers);
    append_values(values.images, installed.values.images);
    append_values(values.uniform_buffers, installed.values.uniform_buffers);
    append_values(values.storage_buffers, installed.values.storage_buffers);
    parts_.push_back({&installed, first});
}

std::string Assembly::assemble(const Device& device, const Installations& programs, const VariantKey& key) {
    parts_.clear();
    values.constants.clear();
    values.samplers.clear();
    values.images.clear();
    values.uniform_buffers.clear();
    values.storage_buffers.clear();
    variant = nullptr;
    for (const Installation* installed : programs) {
        if (installed)
            add_part(*installed);
    }
    if (values.has_sampler_conflict())
        return "error: samplers of different types use one texture unit\n";
    const Executable* first = programs[0] ? programs[0]->executable.get() : nullptr;
    const auto has = [&](nir::Stage stage) { return first && first->reflection.facts.has(stage); };
    if (!has(nir::Stage::vertex) && !has(nir::Stage::compute) &&
        !key.emulated.any({Emulate::fixed_vertex, Emulate::window_space}))
        return {};
    // A program that an ES context linked has kept no shaders.
    const bool is_plain = first && first->plain.code &&
                          (key == VariantKey{} || first->linked->shaders == glsl::LinkedProgram().shaders);
    const Variant& found = is_plain ? first->plain : find_variant(device, key);
    if (!found.code)
        return found.error;
    variant = &found;
    values.constants.resize(found.reads.constants_bytes / 4);
    append_values(values.samplers, found.samplers);
    return {};
}

const Variant& Assembly::find_variant(const Device& device, const VariantKey& key) {
    Hash128 hash = hash_bytes_128(&key, key.used_bytes());
    for (const Part& part : parts_)
        hash = hash_bytes_128(&part.installed->executable->identity, sizeof(Hash128), hash);
    if (const auto known = variants_.find(hash); known != variants_.end())
        return *known->second;
    if (variants_.size() >= most_variants)
        variants_.clear();
    return *variants_.emplace(hash, std::make_unique<Variant>(load_or_make(device, key, hash))).first->second;
}

Variant Assembly::load_or_make(const Device& device, const VariantKey& key, Hash128 hash) const {
    const DiskCache& cache = DiskCache::instance();
    hash = hash_bytes_128(&hash, sizeof hash, device_key(device));
    if (const std::optional<Bytes> entry = cache.load(hash)) {
        BlobReader in(*entry);
        if (Variant cached; cached.deserialize(in, *device.screen))
            return cached;
    }
    Variant made = make(device, key);
    if (made.code && !made.staging && cache.enabled()) {
        BlobWriter out;
        made.serialize(out);
        cache.store(hash, out.bytes());
    }
    return made;
}

Variant Assembly::make(const Device& device, const VariantKey& key) const {
    StateReads reads;
    std::vector<glsl::PipelinePart> parts;
    for (const Part& part : parts_) {
        reads.add_uniforms(part.installed->executable->reflection, part.first.constants);
        parts.push_back({part.installed->executable->linked.get(), part.first});
    }
    if (parts.empty())
        return make_variant(device, glsl::LinkedProgram(), {}, {}, key);
    const glsl::ProgramFacts& first = parts[0].program->reflection.facts;
    if (!first.separable)
        return make_variant(device, *parts[0].program, size(), std::move(reads), key);
    glsl::LinkResult joined = glsl::combine(parts, device.glsl);
    if (!joined.program)
        return {.error = std::move(joined.log)};
    joined.program->reflection.facts.attributes = first.attributes;
    joined.program->reflection.facts.attribute_sources = first.attribute_sources;
    return make_variant(device, *joined.program, size(), std::move(reads), key);
}

void Assembly::refresh_constants(const Installation& installed, size_t first, size_t count) {
    // Whole vectors, as no uniform straddles two, and GL state shares its vectors with nothing.
    first -= first % 4;
    for (const Part& part : parts_) {
        if (part.installed == &installed)
            std::copy_n(&installed.values.constants[first], count,
                        &values.constants[part.first.constants / 4 + first]);
    }
}

std::string check_pipeline(const Pipeline& pipeline) {
    if (pipeline.stages == StagePrograms{})
        return "error: the pipeline has no programs\n";
    for (const Program* program : pipeline.stages) {
        if (!program)
            continue;
        const glsl::ProgramFacts& facts = program->installed->executable->reflection.facts;
        if (!facts.separable)
            return "error: a program of the pipeline is no longer separable\n";
        for (unsigned stage = 0; stage < nir::stage_count; ++stage) {
            if (facts.has(static_cast<nir::Stage>(stage)) != (pipeline.stages[stage] == program))
                return "error: a program is not in use for exactly the stages that it has\n";
        }
    }
    const auto has = [&](nir::Stage stage) { return pipeline.stages[static_cast<size_t>(stage)] != nullptr; };
    const Installations parts = installations_of(pipeline, Work::draw);
    for (size_t i = 1; i < parts.size() && parts[i]; ++i) {
        const uint32_t earlier = parts[i - 1]->executable->reflection.facts.stages;
        if (std::bit_width(earlier) >
            static_cast<unsigned>(std::countr_zero(parts[i]->executable->reflection.facts.stages)))
            return "error: a program comes between two stages of another\n";
    }
    if (!has(nir::Stage::vertex) && (has(nir::Stage::tess_eval) || has(nir::Stage::geometry)))
        return "error: the pipeline has no vertex shader\n";
    if (has(nir::Stage::tess_control) && !has(nir::Stage::tess_eval))
        return "error: the pipeline has a control shader but no evaluation shader\n";
    return {};
}

Installations installations_of(const Pipeline& pipeline, Work work) {
    const std::span<Program* const> stages = pipeline.stages;
    const auto graphics = static_cast<size_t>(nir::Stage::compute);
    Installations found = {};
    size_t count = 0;
    for (const Program* program : work == Work::draw ? stages.first(graphics) : stages.subspan(graphics)) {
        if (program && std::ranges::count(found, program->installed.get()) == 0)
            found[count++] = program->installed.get();
    }
    return found;
}

Installations installations_in_use(const Context& ctx) {
    const ProgramState& state = ctx.program;
    if (!state.current)
        return state.pipeline ? installations_of(*state.pipeline, ctx.program_work) : Installations{};
    const Installation* installed = state.current->installed.get();
    const bool computes = installed->executable->reflection.facts.has(nir::Stage::compute);
    return {computes == (ctx.program_work == Work::dispatch) ? installed : nullptr};
}

} // namespace tepui::gl
