// A context's own copy of the values of some programs, laid end to end as one variant reads them. Pipelines
// need it because they join programs, and variants that read GL state because other contexts may be drawing
// with the same program in another state. All other programs are drawn with in place.
#pragma once

#include <tsl/robin_map.h>

#include "gl/program/objects.hpp"

namespace tepui::gl {

// In pipeline order, each once, with nulls after them.
using Installations = std::array<const Installation*, nir::stage_count>;

// Those that do the context's present kind of work.
Installations installations_in_use(const Context& ctx);

class Assembly {
public:
    // Returns why they can't run together.
    std::string assemble(const Device& device, const Installations& programs, const VariantKey& key);
    // Copies words of a program's constants again, if it is one of the parts.
    void refresh_constants(const Installation& installed, size_t first, size_t count);

    ProgramValues values;
    const Variant* variant = nullptr; // null if nothing makes vertices or computes

private:
    struct Part {
        Ref<const Installation> installed;
        glsl::SlotCounts first;
    };

    glsl::SlotCounts size() const;
    void add_part(const Installation& installed);
    const Variant& find_variant(const Device& device, const VariantKey& key);
    Variant load_or_make(const Device& device, const VariantKey& key, Hash128 hash) const;
    Variant make(const Device& device, const VariantKey& key) const;

    std::vector<Part> parts_;
    tsl::robin_map<Hash128, std::unique_ptr<Variant>, BytewiseHash> variants_;
};

// Why the pipeline's programs don't make a whole; empty if they do.
std::string check_pipeline(const Pipeline& pipeline);
Installations installations_of(const Pipeline& pipeline, Work work);

} // namespace tepui::gl
