// A shader as bytes, for caches and program binaries. Only the same build can read them back.
#pragma once

#include "compiler/nir/stage.hpp"

#include <memory>
#include <span>
#include <vector>

namespace tepui::nir {

// Appends to `out`.
void serialize(const Shader& shader, std::vector<uint8_t>& out);

// Reads one shader from the front of `in`, and advances it. Null if the bytes aren't a valid shader.
std::unique_ptr<Shader> deserialize(std::span<const uint8_t>& in);

} // namespace tepui::nir
