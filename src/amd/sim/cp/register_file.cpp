#include "amd/sim/cp/register_file.hpp"

#include "amd/hw/names.hpp"
#include "util/text.hpp"

namespace tepui::amd::sim {
namespace {

constexpr uint32_t poisoned = 0xdeadbeef;
constexpr uint32_t one = 0x3f800000, origin = 0x80000000, far_corner = 0x40004000;

// What CLEAR_STATE puts in the context registers that it doesn't zero.
constexpr struct {
    Register first;
    uint32_t value;
    unsigned count = 1;
} cleared[] = {
    {reg::PA_SC_SCREEN_SCISSOR_BR, far_corner},
    {reg::PA_SC_WINDOW_SCISSOR_TL, origin},
    {reg::PA_SC_WINDOW_SCISSOR_BR, far_corner},
    {reg::PA_SC_GENERIC_SCISSOR_TL, origin},
    {reg::PA_SC_GENERIC_SCISSOR_BR, far_corner},
    {reg::PA_SC_VPORT_SCISSOR_TL, origin, 16},
    {reg::PA_SC_VPORT_SCISSOR_BR, far_corner, 16},
    {reg::PA_SC_VPORT_ZMAX, one, 16},
    {reg::PA_SC_CLIPRECT_RULE, 0xffff},
    {reg::PA_SC_CLIPRECT_BR, far_corner, 4},
    {reg::PA_SC_EDGERULE, 0xaa99aaaa},
    {reg::CB_TARGET_MASK, ~0u},
    {reg::CB_SHADER_MASK, ~0u},
    {reg::DB_STENCILREFMASK, 0x01000000},
    {reg::DB_STENCILREFMASK_BF, 0x01000000},
    {reg::SPI_PS_IN_CONTROL, 2},
    {reg::PA_CL_CLIP_CNTL, 0x90000},
    {reg::PA_SU_SC_MODE_CNTL, 4},
    {reg::PA_SC_LINE_CNTL, 0x1000},
    {reg::PA_SU_VTX_CNTL, 5},
    {reg::PA_CL_GB_VERT_CLIP_ADJ, one, 4},
    {reg::PA_SC_AA_MASK_X0Y0_X1Y0, ~0u, 2},
    {reg::PA_SC_BINNER_CNTL_0, 3},
};

Register element(const NamedLayout& layout, unsigned index) {
    return Register{layout.number, layout.stride}[index];
}

} // namespace

RegisterFile::RegisterFile(Registers& registers) : registers_(registers), entries_(Registers::end) {
    for (const NamedLayout& layout : named_registers()) {
        uint32_t bits = layout.fields.empty() ? ~0u : 0;
        for (const NamedField& named : layout.fields)
            bits |= named.field.mask();
        for (unsigned i = 0; i < layout.count; ++i)
            entries_.at(known_.emplace_back(element(layout, i)).index) = {layout.name, bits};
    }
}

const RegisterFile::Entry& RegisterFile::entry(uint32_t index) const {
    if (index >= entries_.size() || !entries_[index].name)
        fault("register {:#x} is unknown", uint64_t{index} * 4);
    return entries_[index];
}

void RegisterFile::write(uint32_t index, uint32_t value) {
    if (const uint32_t unknown = value & ~entry(index).known_bits)
        fault("bits {:#x} of {} are unknown", unknown, entries_[index].name);
    entries_[index].bits_set |= value;
    ++entries_[index].writes;
    registers_.set(Register{static_cast<uint16_t>(index)}, value);
}

uint32_t RegisterFile::read(uint32_t index) const {
    entry(index);
    return registers_[Register{static_cast<uint16_t>(index)}];
}

void RegisterFile::poison() {
    for (Register place : known_)
        registers_.set(place, poisoned);
}

void RegisterFile::clear_state() {
    for (Register place : known_) {
        if (place.index >= context_registers && place.index < uconfig_registers)
            registers_.set(place, 0);
    }
    for (const auto& [first, value, count] : cleared) {
        for (unsigned i = 0; i < count; ++i)
            registers_.set(first[i], value);
    }
}

void RegisterFile::report(Stats& stats) const {
    for (const NamedLayout& layout : named_registers()) {
        uint32_t bits_set = 0;
        for (unsigned i = 0; i < layout.count; ++i) {
            const Entry& used = entries_[element(layout, i).index];
            stats.add("registers", layout.name, used.writes);
            bits_set |= used.bits_set;
        }
        for (const NamedField& named : layout.fields)
            stats.add("fields", fmt::format("{}.{}", layout.name, named.name),
                      named.field.get(bits_set) != 0);
    }
}

std::string RegisterFile::describe() const {
    std::string text;
    for (const NamedLayout& layout : named_registers()) {
        for (unsigned i = 0; i < layout.count; ++i) {
            const uint32_t value = registers_[element(layout, i)];
            const std::string name = layout.count > 1 ? fmt::format("{}[{}]", layout.name, i) : layout.name;
            if (value == poisoned)
                append(text, " {}=unset", name);
            else if (value != 0 && layout.fields.empty())
                append(text, " {}={:#x}", name, value);
            for (const NamedField& named : layout.fields) {
                if (value != poisoned && named.field.get(value) != 0)
                    append(text, " {}.{}={:#x}", name, named.name, named.field.get(value));
            }
        }
    }
    return text;
}

} // namespace tepui::amd::sim
