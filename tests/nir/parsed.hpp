// IR text for tests.
#pragma once

#include "compiler/nir/shader.hpp"
#include "compiler/nir/text.hpp"

#include <stdexcept>

namespace tepui::nir {

// With its info gathered. Throws, which fails the test, if the text is wrong.
inline std::unique_ptr<Shader> parsed(std::string_view text) {
    std::string error;
    std::unique_ptr<Shader> shader = parse(text, error);
    if (!shader)
        throw std::invalid_argument(error + "\n" + std::string(text));
    gather_info(*shader);
    return shader;
}

inline std::string in_main(std::string_view body,
                           std::string_view header = "shader fragment exactness_known") {
    return std::string(header) + "\nfunction @main {\n" + std::string(body) + "\n}\n";
}

} // namespace tepui::nir
