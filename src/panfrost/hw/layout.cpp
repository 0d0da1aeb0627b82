#include "panfrost/hw/layout.hpp"

#include "util/text.hpp"

#include <bit>

namespace tepui::mali {

uint64_t Layout::Field::read(const Words& words) const {
    const unsigned first = bit / 32, shift = bit % 32;
    const uint64_t pair = words[first] | (shift + width > 32 ? uint64_t{words[first + 1]} << 32 : 0);
    return pair << (64 - shift - width) >> (64 - width);
}

std::string Layout::describe(const Words& words) const {
    std::string text = name;
    for (const Field& field : fields) {
        const uint64_t value = field.read(words);
        if (value != 0 && field.is_float)
            append(text, " {}={}", field.name, std::bit_cast<float>(static_cast<uint32_t>(value)));
        else if (value > 9)
            append(text, " {}={:#x}", field.name, value);
        else if (value != 0)
            append(text, " {}={}", field.name, value);
    }
    return text;
}

} // namespace tepui::mali
