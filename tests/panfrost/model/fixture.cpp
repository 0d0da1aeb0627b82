#include "fixture.hpp"

#include "util/bits.hpp"

#include <utility>

namespace tepui::mali::sim {

Bundle alu(std::initializer_list<std::pair<Unit, Alu>> instructions, std::optional<Quadword> constants) {
    Bundle bundle{.constants = constants};
    for (const auto& [unit, instruction] : instructions)
        bundle.units[unit] = instruction;
    return bundle;
}

Bundle memory_bundle(MemoryWord word) {
    return {.tag = tag::memory, .memory = {word}};
}

Bundle texture_bundle(TextureWord word, uint8_t bundle_tag) {
    return {.tag = bundle_tag, .texture = word};
}

Bundle with_branch(Bundle bundle, Branch branch) {
    bundle.branch = branch;
    return bundle;
}

Alu move(uint8_t dest, uint8_t source, uint8_t mask) {
    return binary(AluOp::imov, dest, reg::pipeline, source, mask);
}

Alu binary(AluOp op, uint8_t dest, uint8_t a, uint8_t b, uint8_t mask) {
    return {.op = op,
            .dest = dest,
            .mask = mask,
            .modifier = info(op).result == 'f' ? uint8_t{0} : modifier::keep_low,
            .sources = {{{a}, {b}}}};
}

Quadword reals(float x, float y, float z, float w) {
    return std::bit_cast<Quadword>(std::array{x, y, z, w});
}

uint64_t MaliTest::allocate(size_t bytes) {
    return data_base + std::exchange(used_, align_up(used_ + bytes, 64));
}

uint64_t MaliTest::place_code(Code code, uint64_t offset) {
    std::map<int64_t, uint8_t> tags; // by quadword
    int64_t end = 0;
    for (Bundle& bundle : code) {
        const bool is_upper =
            bundle.branch && bundle.branch->op >= Branch::wait_for_tile && !model->lacks_writeout_tags;
        if (bundle.tag == 0)
            bundle.tag = (is_upper ? tag::alu_writeout : tag::alu) + bundle.alu_quadwords() - 1;
        tags[std::exchange(end, end + quadwords_of(bundle.tag))] = bundle.tag;
    }
    tags[end] = tag::end;
    std::vector<Quadword> words;
    for (Bundle& bundle : code) {
        const int64_t next = std::ssize(words) + quadwords_of(bundle.tag);
        bundle.next_tag = bundle.next_tag != 0 ? bundle.next_tag : tags[next];
        if (bundle.branch && bundle.branch->target_tag == 0)
            bundle.branch->target_tag = tags[next + bundle.branch->offset];
        encode(bundle, words);
    }
    return place_words(words, offset) | tags[0];
}

uint64_t MaliTest::place_words(std::span<const Quadword> words, uint64_t offset) {
    code_.resize(std::max(code_.size(), offset + words.size_bytes()));
    std::ranges::copy(words, reinterpret_cast<Quadword*>(&code_[offset]));
    return code_base + offset;
}

desc::JobHeader MaliTest::header(uint32_t type, uint32_t index) {
    return {.is_64_bit = 1, .type = type, .index = index};
}

desc::Draw MaliTest::blank_draw() {
    return {.four_components = 1, .is_64_bit = 1, .textures_are_64_bit = 1};
}

std::string MaliTest::run(uint64_t first_job, bool is_fragment_slot) {
    std::vector<Mapping> mappings = {
        {.address = code_base, .size = code_.size(), .data = code_.data()},
        {.address = data_base, .size = data_.size(), .data = data_.data(), .executable = false},
        {.address = purgeable_base, .size = code_.size(), .data = code_.data(), .listed = false},
        // The model only checks that stacks have room.
        {.address = stack_base, .size = 16 * code_segment, .data = data_.data()}};
    Gpu gpu{*model, usage, lists_, {std::move(mappings), usage}};
    gpu.watchdog.start(time_limit);
    try {
        run_chain(gpu, first_job, is_fragment_slot);
        return "";
    } catch (const Fault& fault) {
        return fault.message + "\n" + fault.context;
    }
}

} // namespace tepui::mali::sim
