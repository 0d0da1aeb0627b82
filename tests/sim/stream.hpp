// PM4 commands for tests.
#pragma once

#include "amd/hw/layouts.hpp"

#include <vector>

namespace tepui::amd {

class Stream {
public:
    Stream& raw(std::initializer_list<uint32_t> more) {
        words_.insert(words_.end(), more);
        return *this;
    }
    Stream& add(Packet packet, std::initializer_list<uint32_t> body) {
        return raw({packet.header(body.size())}).raw(body);
    }
    Stream& set(Register place, std::initializer_list<uint32_t> values) {
        const auto [packet, base] =
            place.index >= uconfig_registers   ? Group{pm4::SET_UCONFIG_REG, uconfig_registers}
            : place.index >= context_registers ? Group{pm4::SET_CONTEXT_REG, context_registers}
                                               : Group{pm4::SET_SH_REG, sh_registers};
        return raw({packet.header(values.size() + 1), place.index - base}).raw(values);
    }
    // Addresses are below 4 GiB.
    Stream& write(uint32_t address, uint32_t value) {
        const auto& packet = pm4::WRITE_DATA;
        return add(packet, {packet.DST_SEL(WriteSel::MEMORY) | packet.WR_CONFIRM(1), address, 0, value});
    }
    Stream& copy(uint32_t to, uint32_t from) {
        const auto& packet = pm4::COPY_DATA;
        return add(packet,
                   {packet.SRC_SEL(CopySel::TC_L2) | packet.DST_SEL(WriteSel::MEMORY) | packet.WR_CONFIRM(1),
                    from, 0, to, 0});
    }
    Stream& wait(uint32_t address, uint32_t value) {
        const auto& packet = pm4::WAIT_REG_MEM;
        return add(packet,
                   {packet.FUNCTION(WaitFunction::EQUAL) | packet.MEM_SPACE(1), address, 0, value, ~0u, 4});
    }
    // Runs the compute shader at `address` in one lane, with `argument` in s[0:1].
    Stream& dispatch(uint32_t address, uint32_t argument) {
        const auto& initiator = reg::COMPUTE_DISPATCH_INITIATOR;
        set(reg::COMPUTE_START, {0, 0, 0, 1, 1, 1}).set(reg::COMPUTE_PGM_LO, {address >> 8, 0});
        set(reg::COMPUTE_PGM_RSRC1, {0, reg::COMPUTE_PGM_RSRC2.USER_SGPR(2)})
            .set(reg::COMPUTE_PGM_RSRC3, {0});
        set(reg::COMPUTE_USER_DATA, {argument, 0});
        return add(pm4::DISPATCH_DIRECT, {1, 1, 1, initiator.COMPUTE_SHADER_EN(1) | initiator.CS_W32_EN(1)});
    }

    std::vector<uint32_t> padded() const {
        std::vector<uint32_t> words = words_;
        words.resize(align_up(words.size(), 8), pm4::NOP.header(0));
        return words;
    }

private:
    using Group = std::pair<Packet, uint32_t>;

    std::vector<uint32_t> words_;
};

} // namespace tepui::amd
