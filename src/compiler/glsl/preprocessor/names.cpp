// An open-addressed table of spellings. The slots of the known words are laid out at compile time.
#include "compiler/glsl/preprocessor/names.hpp"

#include "compiler/glsl/preprocessor/keywords.hpp"

namespace tepui::glsl {
namespace {

template <class Integer>
constexpr uint64_t load_bytes(const char* text) {
    std::array<char, sizeof(Integer)> bytes{};
    std::copy_n(text, bytes.size(), bytes.begin());
    return std::bit_cast<Integer>(bytes);
}

// A word at a time, and usable at compile time, which xxHash is not. Never zero.
constexpr uint32_t hash_spelling(std::string_view text) {
    const char* data = text.data();
    const size_t size = text.size();
    uint64_t hash = size;
    const auto mix = [&hash](uint64_t word) { hash = (std::rotl(hash, 29) ^ word) * 0x9e3779b97f4a7c15; };
    if (size >= 8) {
        for (size_t i = 0; i + 8 < size; i += 8)
            mix(load_bytes<uint64_t>(data + i));
        mix(load_bytes<uint64_t>(data + size - 8));
    } else if (size >= 4) {
        mix(load_bytes<uint32_t>(data) << 32 | load_bytes<uint32_t>(data + size - 4));
    } else if (size > 0) {
        mix(load_bytes<uint8_t>(data) << 24 | load_bytes<uint8_t>(data + size / 2) << 16 |
            load_bytes<uint8_t>(data + size - 1) << 8);
    }
    return uint32_t(hash >> 32) | 1;
}

// The high bits of a product are the well-mixed ones.
constexpr size_t home_slot(uint32_t hash, size_t slot_count) {
    return size_t((uint64_t{hash} * slot_count) >> 32);
}

constexpr void place_slot(std::span<NameTable::Slot> slots, NameTable::Slot slot) {
    size_t index = home_slot(slot.hash, slots.size());
    while (slots[index].hash != 0)
        index = (index + 1) & (slots.size() - 1);
    slots[index] = slot;
}

constexpr auto initial_slots = [] {
    std::array<NameTable::Slot, 1024> slots;
    slots.fill({0, Name(0)});
    for (uint32_t i = 0; i < known_words.size(); i++)
        place_slot(slots, {hash_spelling(known_words[i].spelling), Name(i)});
    return slots;
}();

constexpr auto initial_spellings = [] {
    std::array<std::string_view, known_words.size()> spellings;
    std::transform(known_words.begin(), known_words.end(), spellings.begin(),
                   [](const Word& word) { return word.spelling; });
    return spellings;
}();

} // namespace

NameTable::NameTable() : slots_(initial_slots.begin(), initial_slots.end()) {
    spellings_.reserve(slots_.size() / 2);
    spellings_.assign(initial_spellings.begin(), initial_spellings.end());
}

Name NameTable::intern(std::string_view text) {
    const uint32_t hash = hash_spelling(text);
    size_t index = home_slot(hash, slots_.size());
    for (; slots_[index].hash != 0; index = (index + 1) & (slots_.size() - 1)) {
        if (slots_[index].hash == hash && spelling(slots_[index].name) == text)
            return slots_[index].name;
    }
    const Name name = Name(size());
    slots_[index] = {hash, name};
    spellings_.push_back(text);
    if (spellings_.size() * 2 > slots_.size())
        grow();
    return name;
}

void NameTable::grow() {
    std::vector<Slot> larger(slots_.size() * 2);
    for (const Slot& slot : slots_) {
        if (slot.hash != 0)
            place_slot(larger, slot);
    }
    slots_ = std::move(larger);
}

} // namespace tepui::glsl
