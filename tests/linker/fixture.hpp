// Compiles and links shaders that are written as briefly as possible.
#pragma once

#include <gtest/gtest.h>

#include "compiler/glsl/link.hpp"
#include "compiler/nir/shader.hpp"

namespace tepui::glsl::test {

// `text` is "declarations | body of main"; without a bar the shader has no main.
struct Source {
    nir::Stage stage;
    std::string text;
};

inline Source vs(std::string text) {
    return {nir::Stage::vertex, std::move(text)};
}
inline Source gs(std::string text) {
    return {nir::Stage::geometry, std::move(text)};
}
inline Source fs(std::string text) {
    return {nir::Stage::fragment, std::move(text)};
}
inline Source cs(std::string text) {
    return {nir::Stage::compute, std::move(text)};
}

// `version` is as after #version. A shader that doesn't compile, or invalid linked code, fails the test.
LinkResult try_link(const std::string& version, const std::vector<Source>& sources,
                    const LinkSettings& settings = {});
// Throws if the link fails.
std::unique_ptr<LinkedProgram> link_program(const std::string& version, const std::vector<Source>& sources,
                                            const LinkSettings& settings = {});

const nir::Shader& shader_of(const LinkedProgram& program, nir::Stage stage);
// Separated by spaces.
std::string resource_names(const LinkedProgram& program, Interface interface);
// Throws if there is none.
const Resource& resource(const LinkedProgram& program, Interface interface, std::string_view name);

} // namespace tepui::glsl::test
