#include "panfrost/sim/memory.hpp"

#include <algorithm>

namespace tepui::mali::sim {

const DebugSwitch print_jobs("sim-jobs", "Print each descriptor and shader that the Mali model reads");

void throw_job_fault(JobStatus::Value status, fmt::string_view pattern, fmt::format_args arguments) {
    throw JobFault(status, fmt::vformat(pattern, arguments));
}

void Memory::find(uint64_t address, uint64_t size, Access access, const char* user) {
    const auto refuse_access = [&](const char* why) {
        constexpr JobStatus::Value codes[] = {JobStatus::read_fault, JobStatus::write_fault,
                                              JobStatus::bad_program_counter};
        throw JobFault(codes[static_cast<unsigned>(access)],
                       fmt::format("{}: the {} bytes at {:#x} are {}", user, size, address, why), address);
    };
    const auto after = std::ranges::upper_bound(mappings_, address, {}, &Mapping::address);
    if (after == mappings_.begin() || !after[-1].holds(address, size))
        refuse_access("not within one live buffer");
    if (!after[-1].listed)
        refuse_access("in a buffer that may be purged, and that the job doesn't list");
    if (access == Access::execute && !after[-1].executable)
        refuse_access("in a buffer that is not executable");
    recent_ = after[-1];
}

void Memory::inspect(const Layout& layout, const void* descriptor, uint64_t address) {
    Layout::Words words{};
    std::memcpy(words.data(), descriptor, layout.bytes);
    const auto where = [&] { return address != 0 ? fmt::format(" at {:#x}", address) : ""; };
    if (print_jobs) [[unlikely]]
        debug_print(fmt::format("{}{}{}", &layout == &desc::JobHeader::description ? "" : "  ",
                                layout.describe(words), where()));
    if (address % layout.alignment != 0)
        bad_data("the {}{} is not aligned to {} bytes", layout.name, where(), layout.alignment);
    Usage::Seen& seen = usage_.descriptors[layout.index];
    seen.layout = &layout;
    ++seen.reads;
    for (unsigned word = 0; word < layout.bytes / 4U; ++word) {
        if (const uint32_t unknown = words[word] & ~layout.known_bits[word])
            bad_data("the {}{} has the unknown bits {:#x} in word {}", layout.name, where(), unknown, word);
        seen.bits[word] |= words[word];
    }
}

} // namespace tepui::mali::sim
