// Uniform blocks, storage blocks and atomic counter buffers. Each one's slot is its index in its interface,
// except that the counter buffers follow the storage blocks.
#include <algorithm>

#include "compiler/glsl/linker/leaves.hpp"
#include "compiler/glsl/linker/linker.hpp"
#include "util/bits.hpp"

namespace tepui::glsl {

using nir::Variable;

namespace {

// Bounds the time and memory of reflecting arrays of structures within a storage block.
constexpr size_t most_block_members = 1 << 17;

// An array of unknown length counts as one element.
uint64_t block_size(const nir::Type* block, nir::Layout layout) {
    const nir::Field& last = block->fields.back();
    const bool open_ended = last.type->is_array() && last.type->length == 0;
    const uint64_t end =
        open_ended ? uint64_t{last.offset(layout)} + last.type->stride(last.layout(layout)) : 0;
    return align_up(std::max<uint64_t>(block->size(layout), end), block->alignment(layout));
}

// The mask of stages in which the block is active. Only a packed one has to be named for that.
uint8_t active_stages(const Global& global) {
    uint8_t stages = 0;
    for (const StageVariable& declaration : global.declarations)
        if (declaration->used || declaration.declaration().layout != BlockLayout::packed)
            stages |= declaration.stage->bit();
    return stages;
}

class BlockReflector {
public:
    BlockReflector(Linker& linker, const Global& global)
        : linker_(linker), variable_(global.variable()), block_(variable_.type->without_arrays()),
          is_storage_(variable_.mode == nir::Mode::storage_buffer), stages_(active_stages(global)),
          blocks_(linker.reflection.list(is_storage_ ? Interface::storage_block : Interface::uniform_block)),
          first_block_(static_cast<uint32_t>(blocks_.size())) {}

    // Returns the first slot.
    uint32_t run() {
        const Limits& limits = linker_.limits;
        const uint64_t size = block_size(block_, variable_.layout());
        linker_.check_limit(size, is_storage_ ? limits.storage_block_size : limits.uniform_block_size,
                            "bytes in one block");
        linker_.check_limit(first_block_ + count_elements(variable_.type), nir::max_buffer_slots,
                            "blocks of one kind");
        if (linker_.failed())
            return 0;
        Resource block{.stages = stages_, .data_size = static_cast<uint32_t>(size)};
        block.members.first = static_cast<uint32_t>(linker_.reflection.members.size());
        for (const nir::Field& field : block_->fields)
            add_members(field);
        block.members.count = static_cast<uint32_t>(linker_.reflection.members.size()) - block.members.first;
        add_blocks(block, std::string(block_->name), variable_.type);
        return first_block_;
    }

private:
    void add_members(const nir::Field& field) {
        std::string name =
            variable_.name.empty() ? std::string(field.name) : fmt::format("{}.{}", block_->name, field.name);
        Leaf whole{field.type, field.layout(variable_.layout()), field.offset(variable_.layout())};
        // A storage block lists only the first element of its outermost arrays.
        uint32_t top_size = 1;
        uint32_t top_stride = 0;
        if (is_storage_ && is_array_of_aggregates(field.type)) {
            top_size = field.type->length;
            top_stride = field.type->stride(whole.layout);
            name += "[0]";
            whole.type = field.type->element;
        }
        const Interface interface = is_storage_ ? Interface::buffer_variable : Interface::uniform;
        std::vector<uint32_t>& members = linker_.reflection.members;
        for_each_leaf(name, whole, [&](const Leaf& leaf) {
            members.push_back(static_cast<uint32_t>(linker_.reflection.list(interface).size()));
            Resource& member = linker_.add_resource(interface, name, leaf.type, stages_);
            const bool is_matrix = leaf.element()->is_matrix();
            member.block = static_cast<int32_t>(first_block_);
            member.offset = static_cast<int32_t>(leaf.offset);
            member.array_stride =
                leaf.type->is_array() ? static_cast<int32_t>(leaf.type->stride(leaf.layout)) : 0;
            member.matrix_stride = is_matrix ? static_cast<int32_t>(leaf.element()->stride(leaf.layout)) : 0;
            member.row_major = is_matrix && leaf.layout.row_major;
            member.top_level_array_size = top_size;
            member.top_level_array_stride = top_stride;
            linker_.check_limit(members.size(), most_block_members, "block members");
            return !linker_.failed();
        });
    }

    // Each element of an array is a block of its own, with the same members.
    void add_blocks(Resource block, const std::string& name, const nir::Type* type) {
        if (type->is_array()) {
            for (uint32_t i = 0; i < type->length; ++i)
                add_blocks(block, fmt::format("{}[{}]", name, i), type->element);
            return;
        }
        block.name = linker_.add_name(name);
        block.storage = static_cast<uint32_t>(blocks_.size());
        block.binding = variable_.binding >= 0 ? variable_.binding + block.storage - first_block_ : 0;
        blocks_.push_back(block);
    }

    Linker& linker_;
    const Variable& variable_;
    const nir::Type* block_;
    const bool is_storage_;
    const uint8_t stages_;
    std::vector<Resource>& blocks_;
    const uint32_t first_block_;
};

uint64_t end_of_counters(const Variable& variable) {
    return variable.offset + 4 * count_elements(variable.type);
}

// By binding and offset.
std::vector<const Global*> sorted_counters(Linker& linker) {
    std::vector<const Global*> counters;
    for (const Global& global : linker.globals) {
        if (global.variable().type->without_arrays()->base == nir::BaseType::atomic_counter)
            counters.push_back(&global);
    }
    std::ranges::sort(counters, {},
                      [](const Global* g) { return std::pair(g->variable().binding, g->variable().offset); });
    const Variable* previous = nullptr;
    for (const Global* global : counters) {
        const Variable& counter = global->variable();
        if (previous && previous->binding == counter.binding && end_of_counters(*previous) > counter.offset)
            linker.error("atomic counters '{}' and '{}' overlap", previous->name, counter.name);
        linker.check_limit(end_of_counters(counter), linker.limits.atomic_counter_buffer_size,
                           "bytes in one atomic counter buffer");
        previous = &counter;
    }
    return counters;
}

} // namespace

void place_blocks(Linker& linker) {
    for (const Global& global : linker.globals) {
        if (global.variable().mode != nir::Mode::uniform && active_stages(global) != 0)
            global.set_slot(BlockReflector(linker, global).run());
    }
    SlotCounts& slots = linker.reflection.facts.slots;
    slots.uniform_buffers = static_cast<uint32_t>(linker.reflection.list(Interface::uniform_block).size());
    slots.storage_buffers = static_cast<uint32_t>(linker.reflection.list(Interface::storage_block).size());
}

void place_atomic_counters(Linker& linker) {
    Reflection& reflection = linker.reflection;
    std::vector<Resource>& buffers = reflection.list(Interface::atomic_counter_buffer);
    for (const Global* global : sorted_counters(linker)) {
        const Variable& variable = global->variable();
        const uint8_t stages = global->live_stages();
        if (stages == 0 || linker.failed())
            continue;
        const auto binding = static_cast<uint32_t>(std::max(variable.binding, 0));
        if (buffers.empty() || buffers.back().binding != binding)
            buffers.push_back({.binding = binding,
                               .members = {static_cast<uint32_t>(reflection.members.size()), 0},
                               .storage = reflection.facts.slots.storage_buffers++});
        Resource& buffer = buffers.back();
        buffer.stages |= stages;
        buffer.data_size = static_cast<uint32_t>(end_of_counters(variable));
        global->set_slot(buffer.storage);

        std::string name(variable.name);
        uint32_t offset = variable.offset;
        for_each_leaf(name, {variable.type}, [&](const Leaf& leaf) {
            reflection.members.push_back(static_cast<uint32_t>(reflection.list(Interface::uniform).size()));
            ++buffer.members.count;
            Resource& counter = linker.add_resource(Interface::uniform, name, leaf.type, stages);
            counter.block = static_cast<int32_t>(buffers.size() - 1);
            counter.offset = static_cast<int32_t>(offset);
            counter.array_stride = leaf.type->is_array() ? 4 : 0;
            counter.matrix_stride = 0;
            offset += 4 * leaf.elements();
            return true;
        });
    }
}

} // namespace tepui::glsl
