// An open-addressed table of spellings. The slots of the known words are laid out at compile time.
#include "compiler/glsl/preprocessor/names.hpp"

#include "compiler/glsl/preprocessor/keywords.hpp"
#include "util/spelling_hash.hpp"

namespace tepui::glsl {
namespace {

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
        if (slots_[index].hash == hash && same_spelling(spelling(slots_[index].name), text))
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
