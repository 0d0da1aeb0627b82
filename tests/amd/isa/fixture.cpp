#include "fixture.hpp"

#include "llvm.hpp"

#include <algorithm>

namespace tepui::amd::sim {

ShaderTest::ShaderTest() {
    device->memory.bind({{code_address, code.size() * 4, reinterpret_cast<uint8_t*>(code.data())},
                         {data_address, data.size() * 4, reinterpret_cast<uint8_t*>(data.data())}});
}

void ShaderTest::install(std::string source) {
    std::ranges::replace(source, ';', '\n');
    std::ranges::copy(llvm::assemble(source + "\ns_endpgm\n", config.wave_size), code.begin());
}

void ShaderTest::describe_buffer(uint32_t* words, uint32_t stride, uint32_t records, uint32_t flags) {
    words[0] = static_cast<uint32_t>(data_address);
    words[1] = data_address >> 32 | desc::BUF_RSRC.STRIDE(stride);
    words[2] = records;
    words[3] = desc::BUF_RSRC.RESOURCE_LEVEL(1) | flags;
}

Wave& ShaderTest::start(LaneMask exec) {
    Wave& wave = core.start(core.load(config), exec & ~LaneMask{0} >> (max_lanes - config.wave_size));
    std::iota(wave.vgpr[0], wave.vgpr[0] + max_lanes, 0);
    describe_buffer(&wave.sgpr[8], 0, data_words * 4, raw);
    std::copy_n(&wave.sgpr[8], 2, &wave.sgpr[12]);
    return wave;
}

Wave& ShaderTest::run(const std::string& source, LaneMask exec) {
    install(source);
    Wave& wave = start(exec);
    core.run(wave);
    return wave;
}

std::string ShaderTest::fault_of(const std::function<void()>& action) {
    try {
        action();
    } catch (const Fault& fault) {
        context = fault.context;
        return fault.message;
    }
    return "";
}

std::string ShaderTest::fault_of(const std::string& source, LaneMask exec) {
    return fault_of([&] { run(source, exec); });
}

testing::AssertionResult mentions(const std::string& text, const char* part) {
    return testing::AssertionResult(text.find(part) != text.npos) << "it says: " << text;
}

} // namespace tepui::amd::sim
