// The identity of this build, which keeps it from reading what another build has stored.
#pragma once

#include "util/hash.hpp"

namespace tepui {

// A hash of the linker's build-id note in the library or program that holds this code.
Hash128 build_id();

} // namespace tepui
