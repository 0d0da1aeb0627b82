// Runs assembly on the shader core.
#pragma once

#include "amd/sim/shader/core.hpp"

#include <gtest/gtest.h>

#include <numeric>

namespace tepui::amd::sim {

inline uint32_t as_bits(float value) {
    return std::bit_cast<uint32_t>(value);
}

class ShaderTest : public testing::Test {
protected:
    static constexpr uint64_t code_address = 0x10'0000'0000, data_address = 0x20'0000'0000;
    static constexpr uint32_t data_words = 4096;
    static constexpr uint32_t raw = desc::BUF_RSRC.OOB_SELECT(OobSelect::RAW);

    ShaderTest();

    // Statements may be separated by semicolons. An s_endpgm follows them.
    void install(std::string source);
    // A wave with its lane's index in v0, a raw descriptor of `data` in s[8:11], and its address in s[12:13].
    Wave& start(LaneMask exec = ~LaneMask{0});
    Wave& run(const std::string& source, LaneMask exec = ~LaneMask{0});
    // The message of the fault that running causes, or "".
    std::string fault_of(const std::function<void()>& action);
    std::string fault_of(const std::string& source, LaneMask exec = ~LaneMask{0});
    void describe_buffer(uint32_t* words, uint32_t stride, uint32_t records, uint32_t flags);

    std::vector<uint32_t> code = std::vector<uint32_t>(1 << 16), data = std::vector<uint32_t>(data_words);
    std::unique_ptr<Device> device = std::make_unique<Device>();
    ShaderCore core{*device};
    ShaderConfig config{.address = code_address,
                        .rsrc1 = reg::COMPUTE_PGM_RSRC1.VGPRS(3) | reg::COMPUTE_PGM_RSRC1.FLOAT_MODE(0xc0) |
                                 reg::COMPUTE_PGM_RSRC1.DX10_CLAMP(1),
                        .lds_bytes = 1024};
    std::string context; // of the last fault
};

// Passes if `text` has `part` in it.
testing::AssertionResult mentions(const std::string& text, const char* part);

} // namespace tepui::amd::sim
