// The registers and packets of layouts.hpp as data, for checks and reports.
#pragma once

#include "amd/hw/field.hpp"

#include <span>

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

} // namespace tepui::amd
