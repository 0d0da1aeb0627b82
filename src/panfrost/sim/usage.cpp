#include "panfrost/sim/usage.hpp"

#include "util/text.hpp"

namespace tepui::mali::sim {

void Usage::count(const Bundle& bundle, uint64_t runs) {
    (bundle.is_alu() ? alu_bundles : bundle.tag == tag::memory ? memory_bundles : texture_bundles) += runs;
    for (unsigned unit = 0; unit < unit_count; ++unit) {
        if (const std::optional<Alu>& alu = bundle.units[unit]) {
            units[unit] += runs;
            alu_ops[static_cast<uint8_t>(alu->op)] += runs;
        }
    }
    branches += bundle.branch ? runs : 0;
    for (const MemoryWord& word : bundle.memory)
        memory_ops[word.opcode] += word.op() != MemoryOp::nop ? runs : 0;
    texture_ops[bundle.texture.op] += bundle.tag < tag::memory ? runs : 0;
}

void Usage::report(tepui::sim::Stats& stats) const {
    stats.add("bundles", "arithmetic", alu_bundles);
    stats.add("bundles", "load_store", memory_bundles);
    stats.add("bundles", "texture", texture_bundles);
    for (unsigned unit = 0; unit < unit_count; ++unit)
        stats.add("units", unit_names[unit], units[unit]);
    stats.add("units", "branch", branches);
    stats.add("threads", "vertex", vertex_threads);
    stats.add("threads", "compute", compute_threads);
    stats.add("threads", "fragment", fragment_threads);
    stats.add("threads", "helper", helper_threads);
    stats.add("threads", "blend", blend_threads);
    stats.add("tiles", "loaded", tiles_loaded);
    stats.add("tiles", "stored", tiles_stored);
    for (unsigned number = 0; number < 256; ++number) {
        if (alu_ops[number] != 0)
            stats.add("opcodes", info(AluOp(number)).name, alu_ops[number]);
        if (memory_ops[number] != 0)
            stats.add("opcodes", info(MemoryOp(number)).name, memory_ops[number]);
        if (number < texture_ops.size())
            stats.add("opcodes", fmt::format("texture_{}", number), texture_ops[number]);
        stats.add("formats", std::to_string(number), formats[number]);
    }
    for (const Seen& seen : descriptors) {
        if (!seen.layout)
            continue;
        stats.add("descriptors", seen.layout->name, seen.reads);
        for (const Layout::Field& field : seen.layout->fields)
            stats.add("fields", fmt::format("{}.{}", seen.layout->name, field.name),
                      field.read(seen.bits) != 0);
    }
}

} // namespace tepui::mali::sim
