// Reads the IR's text form. What it accepts must print as text that reads back to the same.
#include "compiler/nir/shader.hpp"
#include "compiler/nir/text.hpp"
#include "fuzzer.hpp"

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
    using namespace tepui;
    std::string error;
    const std::unique_ptr<nir::Shader> shader =
        nir::parse({reinterpret_cast<const char*>(data), size}, error);
    if (!shader) {
        require_no_fault("failing", error.empty() ? "there is no message" : "");
        return 0;
    }
    const std::string printed = nir::print(*shader);
    const std::unique_ptr<nir::Shader> again = nir::parse(printed, error);
    require_no_fault("printing", !again ? error : nir::print(*again) != printed ? "the text changed" : "");
    return 0;
}
