#include "util/build_id.hpp"

#include <link.h>
#include <span>

namespace tepui {

namespace {

bool holds_this_code(const dl_phdr_info& object, const ElfW(Phdr) & segment) {
    const auto address = reinterpret_cast<uintptr_t>(&build_id);
    return segment.p_type == PT_LOAD && address - (object.dlpi_addr + segment.p_vaddr) < segment.p_memsz;
}

// The build id is one of the object's notes, and the others don't change without it, so all are hashed.
int hash_own_notes(dl_phdr_info* object, size_t /*size*/, void* result) {
    bool ours = false;
    const std::span segments(object->dlpi_phdr, object->dlpi_phnum);
    for (const auto& segment : segments)
        ours = ours || holds_this_code(*object, segment);
    if (!ours)
        return 0;
    auto& hash = *static_cast<Hash128*>(result);
    for (const auto& segment : segments) {
        // NOLINTNEXTLINE(performance-no-int-to-ptr): the loader gives addresses as integers
        const auto* contents = reinterpret_cast<const void*>(object->dlpi_addr + segment.p_vaddr);
        if (segment.p_type == PT_NOTE)
            hash = hash_bytes_128(contents, segment.p_memsz, hash);
    }
    return 1;
}

} // namespace

Hash128 build_id() {
    static const Hash128 id = [] {
        Hash128 hash;
        dl_iterate_phdr(hash_own_notes, &hash);
        return hash;
    }();
    return id;
}

} // namespace tepui
