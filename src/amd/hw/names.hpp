// The registers and packets of layouts.hpp as data, for checks and reports.
#pragma once

#include "amd/hw/field.hpp"

#include <span>
#include <string>

namespace tepui::amd {

struct NamedField {
    const char* name;
    Field field;
};

struct NamedLayout {
    const char* name;
    uint16_t number; // a register's dword address, or a packet's opcode
    uint16_t count, stride;
    std::span<const NamedField> fields; // none for a register that is one value
};

std::span<const NamedLayout> named_registers();
std::span<const NamedLayout> named_packets();

// A line for each packet of a command buffer, and for each register that it sets.
std::string describe_commands(std::span<const uint32_t> words);

} // namespace tepui::amd
