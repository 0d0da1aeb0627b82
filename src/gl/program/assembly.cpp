#include "gl/program/assembly.hpp"

#include <algorithm>
#include <cstring>

#include "util/disk_cache.hpp"

namespace tepui::gl {

namespace {

// Combinations don't know when their programs are deleted, so all are forgotten once there are this many.
constexpr size_t most_combinations = 4096;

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
    values.samplers_used |= first.samplers < 64 ? installed.values.samplers_used << first.samplers : 0;
    parts_.push_back({&installed, first});
}

std::string Assembly::assemble(const Device& device, std::span<Program* const> programs) {
    parts_.clear();
    values.constants.clear();
    values.samplers.clear();
    values.images.clear();
    values.uniform_buffers.clear();
    values.storage_buffers.clear();
    values.samplers_used = 0;
    code = nullptr;
    for (const Program* program : programs) {
        if (program && (parts_.empty() || parts_.back().installed != program->installed.get()))
            add_part(*program->installed);
    }
    if (values.has_sampler_conflict())
        return "error: samplers of different types use one texture unit\n";
    if (parts_.empty())
        return {};
    code = parts_[0].installed->executable->code.get();
    if (code || !(first_part().has(nir::Stage::vertex) || first_part().has(nir::Stage::compute)))
        return {};
    const Combination& combination = find_combination(device);
    code = combination.code.get();
    return combination.error;
}

const Assembly::Combination& Assembly::find_combination(const Device& device) {
    Hash128 key;
    for (const Part& part : parts_)
        key = hash_bytes_128(&part.installed->executable->identity, sizeof(Hash128), key);
    if (const auto known = combinations_.find(key); known != combinations_.end())
        return known->second;
    if (combinations_.size() >= most_combinations)
        combinations_.clear();
    return combinations_.emplace(key, combine(device, key)).first->second;
}

Assembly::Combination Assembly::combine(const Device& device, Hash128 key) const {
    const DiskCache& cache = DiskCache::instance();
    if (const std::optional<Bytes> entry = cache.load(key)) {
        BlobReader in(*entry);
        if (Ref<pipe::Program> cached = device.screen->load_program(in))
            return {std::move(cached), {}};
    }
    std::vector<glsl::PipelinePart> parts;
    parts.reserve(parts_.size());
    for (const Part& part : parts_)
        parts.push_back({part.installed->executable->linked.get(), part.first});
    glsl::LinkResult result = glsl::combine(parts, device.glsl);
    Ref<pipe::Program> compiled =
        result.program ? create_code(*device.screen, *result.program, size(), result.log) : nullptr;
    if (!compiled)
        return {nullptr, std::move(result.log)};
    if (cache.enabled()) {
        BlobWriter out;
        compiled->serialize(out);
        cache.store(key, out.bytes());
    }
    return {std::move(compiled), {}};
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

void Assembly::write_state(glsl::StateKind kind, const std::array<float, 4>& value) {
    for (const Part& part : parts_) {
        for (const glsl::StateUniform& uniform : part.installed->executable->reflection.state) {
            if (uniform.kind == kind)
                std::memcpy(&values.constants[(part.first.constants + uniform.offset) / 4], &value,
                            sizeof value);
        }
    }
}

std::string assemble_pipeline(Context& ctx, const Pipeline& pipeline, Work work) {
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
    const std::span<Program* const> stages = pipeline.stages;
    const auto graphics = static_cast<size_t>(nir::Stage::compute);
    return ctx.program.assembly->assemble(ctx.device, work == Work::draw ? stages.first(graphics)
                                                                         : stages.subspan(graphics));
}

} // namespace tepui::gl
