// Holds a placed program to the limits on each stage, and on all of them together.
#include "compiler/glsl/linker/linker.hpp"
#include "util/bits.hpp"

namespace tepui::glsl {

namespace {

struct ResourceCounts {
    uint64_t uniform_components = 0;
    uint64_t samplers = 0;
    uint64_t images = 0;
    uint64_t atomic_counters = 0;
    uint64_t uniform_blocks = 0;
    uint64_t storage_blocks = 0;
    uint64_t atomic_counter_buffers = 0;
};

struct CountLimit {
    uint64_t ResourceCounts::*count;
    uint32_t StageLimits::*in_stage;
    uint32_t Limits::*combined; // null if there is none
    std::string_view what;
};

constexpr std::array<CountLimit, 7> count_limits = {{
    {&ResourceCounts::uniform_components, &StageLimits::uniform_components, nullptr, "uniform components"},
    {&ResourceCounts::samplers, &StageLimits::samplers, &Limits::combined_samplers, "samplers"},
    {&ResourceCounts::images, &StageLimits::images, &Limits::combined_images, "images"},
    {&ResourceCounts::atomic_counters, &StageLimits::atomic_counters, &Limits::combined_atomic_counters,
     "atomic counters"},
    {&ResourceCounts::uniform_blocks, &StageLimits::uniform_blocks, &Limits::combined_uniform_blocks,
     "uniform blocks"},
    {&ResourceCounts::storage_blocks, &StageLimits::storage_blocks, &Limits::combined_storage_blocks,
     "storage blocks"},
    {&ResourceCounts::atomic_counter_buffers, &StageLimits::atomic_counter_buffers,
     &Limits::combined_atomic_counter_buffers, "atomic counter buffers"},
}};

ResourceCounts count_resources(const Reflection& reflection, uint8_t stage) {
    ResourceCounts counts;
    for (const Resource& uniform : reflection.list(Interface::uniform)) {
        const uint64_t elements = uniform.stages & stage ? uniform.array_size : 0;
        switch (uniform.type.kind) {
        case ValueKind::sampler: counts.samplers += elements; break;
        case ValueKind::image: counts.images += elements; break;
        case ValueKind::atomic_counter: counts.atomic_counters += elements; break;
        default:
            counts.uniform_components +=
                uniform.block < 0 ? elements * uniform.type.columns * uniform.type.rows : 0;
        }
    }
    const auto count_blocks = [&](Interface interface) {
        uint64_t count = 0;
        for (const Resource& block : reflection.list(interface))
            count += block.stages & stage ? 1 : 0;
        return count;
    };
    counts.uniform_blocks = count_blocks(Interface::uniform_block);
    counts.storage_blocks = count_blocks(Interface::storage_block);
    counts.atomic_counter_buffers = count_blocks(Interface::atomic_counter_buffer);
    return counts;
}

void check_stage_memory(Linker& linker, const LinkedStage& stage) {
    constexpr nir::Layout tight{nir::Packing::std430};
    uint64_t shared_bytes = 0;
    uint64_t output_components = 0;
    for (const nir::Variable& variable : stage.nir->variables) {
        if (!variable.type || !stage.use_of(variable).used())
            continue;
        if (variable.mode == nir::Mode::shared)
            shared_bytes =
                align_up(shared_bytes, variable.type->alignment(tight)) + variable.type->size(tight);
        if (variable.mode == nir::Mode::output)
            output_components += variable.type->scalars;
    }
    linker.check_limit(shared_bytes, linker.limits.shared_memory_size, "bytes of shared memory", &stage);
    if (stage.stage() == nir::Stage::tess_control)
        linker.check_limit(output_components, linker.limits.control_total_output_components,
                           "output components in all", &stage);
    linker.check_limit(output_components * stage.nir->info.geometry.max_vertices,
                       linker.limits.geometry_total_output_components, "output components in all", &stage);
}

} // namespace

void check_resource_limits(Linker& linker) {
    const Limits& limits = linker.limits;
    ResourceCounts total;
    for (const LinkedStage& stage : linker.stages) {
        const ResourceCounts counts = count_resources(linker.reflection, stage.bit());
        for (const CountLimit& limit : count_limits) {
            linker.check_limit(counts.*limit.count, limits.of(stage.stage()).*limit.in_stage, limit.what,
                               &stage);
            total.*limit.count += counts.*limit.count;
        }
        check_stage_memory(linker, stage);
    }
    if (linker.failed())
        return;
    for (const CountLimit& limit : count_limits) {
        if (limit.combined)
            linker.check_limit(total.*limit.count, limits.*limit.combined, limit.what);
    }
    uint64_t colors = 0;
    for (const Resource& output : linker.reflection.list(Interface::output))
        colors += linker.reflection.facts.has(nir::Stage::fragment) ? output.array_size : 0;
    linker.check_limit(total.images + total.storage_blocks + colors, limits.combined_output_resources,
                       "images, storage blocks and fragment outputs");
}

} // namespace tepui::glsl
