#include "amd/hw/layouts.hpp"
#include "amd/hw/names.hpp"
#include "util/text.hpp"

#include <algorithm>
#include <fmt/ranges.h>

namespace tepui::amd {
namespace {

void describe_register(std::string& text, uint32_t number, uint32_t value) {
    for (const NamedLayout& layout : named_registers()) {
        const uint32_t distance = number - layout.number, stride = std::max<uint32_t>(layout.stride, 1);
        if (distance % stride != 0 || distance / stride >= layout.count)
            continue;
        append(text, "  {}{} = {:#x}", layout.name,
               layout.count > 1 ? fmt::format("[{}]", distance / stride) : "", value);
        for (const auto& [name, field] : layout.fields) {
            if (field.get(value) != 0)
                append(text, " {}={}", name, field.get(value));
        }
        text += '\n';
        return;
    }
    append(text, "  {:#x} = {:#x}\n", number * 4, value);
}

// Zero for a packet that sets no registers.
uint32_t first_register(std::string_view packet) {
    return packet.starts_with("SET_CONTEXT_REG")   ? context_registers
           : packet.starts_with("SET_SH_REG")      ? sh_registers
           : packet.starts_with("SET_UCONFIG_REG") ? uconfig_registers
                                                   : 0;
}

} // namespace

std::string describe_commands(std::span<const uint32_t> words) {
    constexpr auto& header = desc::HEADER;
    std::string text;
    while (!words.empty()) {
        const size_t length =
            std::min<size_t>(header.COUNT.get(words[0] + header.COUNT(1)), words.size() - 1);
        const std::span<const uint32_t> body = words.subspan(1, length);
        const auto packet =
            std::ranges::find(named_packets(), header.OPCODE.get(words[0]), &NamedLayout::number);
        const std::string_view name = packet != named_packets().end() ? packet->name : "UNKNOWN";
        if (const uint32_t first = first_register(name); first == 0) {
            append(text, "{} {:#x}\n", name, fmt::join(body, " "));
        } else {
            for (size_t i = 1; i < body.size(); ++i)
                describe_register(text, first + (body[0] & 0xffff) + i - 1, body[i]);
        }
        words = words.subspan(1 + length);
    }
    return text;
}

} // namespace tepui::amd
