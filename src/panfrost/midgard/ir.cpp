#include "panfrost/midgard/ir.hpp"

#include "util/bits.hpp"
#include "util/half.hpp"

#include <numeric>

namespace tepui::mali::compiler {

Cells whole_register(unsigned number) {
    return {Cell::in_register(number, 0), Cell::in_register(number, 1), Cell::in_register(number, 2),
            Cell::in_register(number, 3)};
}

Cells splat(Cell cell, unsigned lanes) {
    return keep_lanes({cell, cell, cell, cell}, lanes);
}

bool Instr::is_repeatable() const {
    return pipe == Pipe::memory && order == Order::free && first_of(dest) && !first_of(sources[data]) &&
           !first_of(sources[address]);
}

std::optional<uint16_t> Instr::immediate(std::span<const uint32_t> constants, unsigned source) const {
    const Cell cell = first_of(sources[source]);
    if (source % 2 == 0 || cell.kind() != Cell::constant || source_modifiers[source] != 0 ||
        sources[source] != splat(cell, lanes_of(sources[source])) || (source == 1 && form != plain))
        return {};
    const uint32_t bits = constants[cell.index()];
    if (!info(source == test_b ? test : op).reads_floats())
        return bits < 0x8000 ? std::optional<uint16_t>(bits) : std::nullopt;
    const uint16_t half = float_to_half(std::bit_cast<float>(bits));
    const bool is_ordinary = half == 0 || ((half & 0x7c00) != 0 && (half & 0x7c00) != 0x7c00);
    return is_ordinary && std::bit_cast<uint32_t>(half_to_float(half)) == bits ? std::optional(half)
                                                                               : std::nullopt;
}

Instr move(const Cells& dest, const Cells& source) {
    const unsigned lanes = lanes_of(dest) & lanes_of(source);
    return {.dest = keep_lanes(dest, lanes), .sources = {{{}, keep_lanes(source, lanes)}}};
}

Instr memory_access(MemoryOp op, int32_t offset, unsigned base) {
    return {.pipe = Pipe::memory,
            .memory = {.opcode = static_cast<uint8_t>(op),
                       .base = base,
                       .wide = base != MemoryWord::zero,
                       .index_type = base != MemoryWord::zero ? unsigned{MemoryWord::u32} : 0U,
                       .index = MemoryWord::zero,
                       .offset = offset}};
}

MemoryOp sized(MemoryOp of_32_bits, unsigned lanes) {
    return MemoryOp(static_cast<uint8_t>(of_32_bits) + (lanes >= 4 ? 8 : lanes >= 2 ? 4 : 0));
}

Instr load_uniform(unsigned buffer, uint32_t byte_offset, const Cells& dest) {
    Instr load =
        memory_access(sized(MemoryOp::ld_ubo_32, lanes_of(dest)), byte_offset << MemoryWord::uniform_shift);
    load.dest = dest;
    load.memory.base_component = buffer;
    load.memory.base = buffer >> 2;
    load.memory.wide = buffer >> 5;
    return load;
}

bool ConstantPool::add(uint32_t word) {
    if (lane_of(word) < count)
        return true;
    if (count == words.size())
        return false;
    words[count++] = word;
    return true;
}

bool ConstantPool::add(const Instr& instr, std::span<const uint32_t> constants) {
    for (unsigned source = 0; source < instr.source_count(); ++source) {
        if (first_of(instr.sources[source]).kind() != Cell::constant || instr.immediate(constants, source))
            continue;
        for (const Cell cell : instr.sources[source]) {
            if (cell.kind() == Cell::constant && !add(constants[cell.index()]))
                return false;
        }
    }
    return true;
}

void Block::drop_blanks() {
    std::erase_if(instrs, [](const Instr& instr) { return instr.is_move() && !first_of(instr.dest); });
}

size_t Program::length() const {
    size_t count = 0;
    for (const Block& block : blocks)
        count += block.instrs.size();
    return count;
}

Program Program::without_code() const {
    Program copy{std::vector<Block>(blocks.size()),
                 constants,
                 {},
                 temporaries,
                 stack_bytes,
                 spills,
                 clobbered,
                 is_blend};
    for (size_t index = 0; index < blocks.size(); ++index)
        copy.blocks[index].loop_depth = blocks[index].loop_depth;
    return copy;
}

Cells Program::fresh(unsigned lanes) {
    Cells cells;
    for (const unsigned lane : EachLane(lanes))
        cells[lane] = {Cell::temporary, temporaries++};
    return cells;
}

void Program::number() {
    uint32_t position = 0;
    for (Block& block : blocks) {
        block.begins_at = position++;
        for (Instr& instr : block.instrs) {
            instr.reads_at = position++;
            instr.writes_at = position++;
        }
        block.ends_at = position++;
    }
}

Groups::Groups(const Program& program) : group_(program.temporaries) {
    std::iota(group_.begin(), group_.end(), 0);
    next_ = group_;
    const auto tie = [&](const Cells& cells) {
        const Cell first = first_of(cells);
        if (!first.is_temporary())
            return;
        for (const Cell cell : std::span(cells).subspan<1>()) {
            if (!cell || group_[cell.index()] == group_[first.index()])
                continue;
            if (next_[cell.index()] != cell.index()) {
                join(first.index(), cell.index());
                continue;
            }
            group_[cell.index()] = group_[first.index()];
            std::swap(next_[first.index()], next_[cell.index()]);
        }
    };
    for (const Block& block : program.blocks) {
        for (const Instr& instr : block.instrs) {
            tie(instr.dest);
            // A colour and the other pipes' sources are gathered later.
            for (unsigned index = instr.form == Instr::writeout;
                 instr.is_alu() && index < instr.source_count(); ++index)
                tie(instr.sources[index]);
        }
    }
}

unsigned Groups::size(uint32_t cell) const {
    unsigned count = 1;
    for (uint32_t other = next_[cell]; other != cell; other = next_[other])
        ++count;
    return count;
}

void Groups::join(uint32_t a, uint32_t b) {
    for (uint32_t cell = b; group_[cell] != group_[a]; cell = next_[cell]) {
        group_[cell] = group_[a];
        if (next_[cell] == b)
            return std::swap(next_[a], next_[b]);
    }
}

void Groups::remove(uint32_t cell) {
    uint32_t before = next_[cell];
    for (; next_[before] != cell; before = next_[before])
        group_[before] = next_[cell];
    group_[before] = next_[before] = next_[cell];
    group_[cell] = next_[cell] = cell;
}

Counts::Counts(const Program& program) : writes(program.temporaries), reads(program.temporaries) {
    for (const Block& block : program.blocks) {
        for (const Instr& instr : block.instrs) {
            instr.for_each_dest([&](uint32_t cell) { ++writes[cell]; });
            instr.for_each_source([&](uint32_t cell) { ++reads[cell]; });
        }
    }
}

} // namespace tepui::mali::compiler
