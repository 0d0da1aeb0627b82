// A shader as bytes, for caches and program binaries. Only the same build can read them back.
#pragma once

#include "compiler/nir/stage.hpp"
#include "util/blob.hpp"

#include <memory>

namespace tepui::nir {

void serialize(const Shader& shader, BlobWriter& out);

// Null if the bytes aren't a valid shader. Its info is gathered afresh.
std::unique_ptr<Shader> deserialize(BlobReader& in);

} // namespace tepui::nir
