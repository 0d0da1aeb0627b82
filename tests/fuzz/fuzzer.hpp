// What the fuzz targets share. Besides crashes, they count invalid output from any step as a fault.
#pragma once

#include "compiler/nir/validate.hpp"

#include <cstdio>
#include <cstdlib>

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name for it.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size);

namespace tepui {

inline void require_no_fault(const char* step, const std::string& fault) {
    if (fault.empty())
        return;
    std::fprintf(stderr, "fault after %s: %s\n", step, fault.c_str());
    std::abort();
}

} // namespace tepui
