// Interning: equal spellings get equal Names, so that nothing after the lexer compares text.
#pragma once

#include "compiler/glsl/preprocessor/token.hpp"

#include <forward_list>
#include <string>
#include <string_view>
#include <vector>

namespace tepui::glsl {

class NameTable {
public:
    // Starts with the keywords and the preprocessor's own words.
    NameTable();
    // Spellings may point into the table, so a copy of it would dangle.
    NameTable(NameTable&&) = default;
    NameTable& operator=(NameTable&&) = default;

    // The text must outlive the table.
    Name intern(std::string_view text);
    Name intern_copy(std::string text) { return intern(keep(std::move(text))); }
    // Makes a text last as long as the table.
    const std::string& keep(std::string text) { return copies_.emplace_front(std::move(text)); }

    std::string_view spelling(Name name) const { return spellings_[uint32_t(name)]; }
    // One more than the highest Name so far.
    uint32_t size() const { return uint32_t(spellings_.size()); }

    struct Slot {
        uint32_t hash = 0; // Zero when the slot is free.
        Name name = {};
    };

private:
    void grow();

    std::vector<Slot> slots_;
    std::vector<std::string_view> spellings_;
    std::forward_list<std::string> copies_;
};

} // namespace tepui::glsl
